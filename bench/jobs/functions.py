"""Functions applied to every row."""
from forms import chain, duckdb_forms, polars_forms
from job import Job

DAY = "pl.col('order_date').str.to_date('%Y-%m-%d')"

JOBS = [
    Job("dates", "parse, offset and format a date on every row, write all", target=3,
        penstock=chain("sales.csv", r"""process_type = "calc", calcs = { { name = due,
            value = "format_date(date_offset(date(order_date, \"YYYY-MM-DD\"), 1, \"month\"), \"DD.MM.YYYY\")" } }"""),
        duckdb=[duckdb_forms("sales.csv", f"SELECT *, strftime({day} + INTERVAL 1 MONTH, '%d.%m.%Y') AS due FROM t")[0]
                for day in ("order_date::DATE", "strptime(order_date, '%Y-%m-%d')")],
        polars=polars_forms("sales.csv", f".with_columns(due={DAY}.dt.offset_by('1mo').dt.strftime('%d.%m.%Y'))")[:2]),
]
