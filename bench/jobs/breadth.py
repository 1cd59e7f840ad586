"""The families of functions, aggregates and objects that no other job uses. The files have 2 million rows."""
import data
from forms import chain, duckdb_forms, polars_forms
from job import Job
from jobs.corners import PRICE, ROWS, formula, on_sales

SALES = {"sales-2m.csv": f"COPY ({data.sales(ROWS)}) TO 'sales-2m.csv'"}
TEXT = "read_csv('sales-2m.csv', all_varchar = true)"
SCAN = "pl.scan_csv('sales-2m.csv', infer_schema=False)"
BANDS = """COPY (SELECT i * 5 AS low, (i * 5 + 4.99)::DECIMAL(9, 2) AS high, 'B' || i AS band FROM range(100) t(i))
    TO 'bands.csv'"""
STAYS = "COPY (SELECT person(i) AS patient, i AS a, i + 99 AS b FROM range(20000) t(i)) TO 'stays.csv'"


def aggregate(function: str, column: str, sql: str, expression: str) -> Job:
    return on_sales(function.replace("_", "-"), f"squash to 100 groups with {function}",
                    f"""process_type = "squash", dimensions = category,
                    aggregates = {{ {{ name = r, function = {function}, column = {column} }} }}""",
                    f"SELECT category, {sql} AS r FROM t GROUP BY ALL", f".group_by('category').agg(r={expression})")


JOBS = [
    formula("regexp", r'regexp_value(note, \"[a-z]+ ([a-z]+)\", 1)', "regexp_extract(note, '[a-z]+ ([a-z]+)', 1)",
            "pl.col('note').str.extract('[a-z]+ ([a-z]+)', 1)"),
    formula("search", r'index(customer, \"er\")', "instr(customer, 'er')",
            "(pl.col('customer').str.find('er', literal=True) + 1).fill_null(0)"),
    formula("digest", "md5(customer)", "md5(customer)", ""),
    formula("format", r'format_number(price * quantity, \"0.00\")', "price::DECIMAL(9, 2) * quantity::INT",
            "pl.col('price').cast(pl.Decimal(9, 2)) * pl.col('quantity').cast(pl.Int64)"),
    formula("greatest", "max(price, freight, quantity)", "greatest(price::DOUBLE, freight::DOUBLE, quantity::DOUBLE)",
            "pl.max_horizontal(pl.col('price', 'freight', 'quantity').cast(pl.Float64))"),
    aggregate("count_distinct", "customer_id", "count(DISTINCT customer_id)", "pl.col('customer_id').n_unique()"),
    aggregate("median", "price", "median(price::DOUBLE)", f"{PRICE}.median()"),
    aggregate("max", "order_date", "max(order_date)", "pl.col('order_date').max()"),
    Job("ranged", "lookup in 100 ranges, write all", needs=[*SALES, "bands.csv"], makers={**SALES, "bands.csv": BANDS},
        penstock=chain("sales-2m.csv", """process_type = "lookup", range_column = price, range_start_column = low,
            range_end_column = high""", second="bands.csv"),
        duckdb=duckdb_forms("sales-2m.csv", "FROM t ASOF JOIN 'bands.csv' ON price::DOUBLE >= low")[:1],
        polars=polars_forms("sales-2m.csv", f".with_columns(p={PRICE}).sort('p').join_asof(pl.scan_csv('bands.csv')"
                            ".with_columns(p=pl.col('low').cast(pl.Float64)), on='p').drop('p')")[:1]),
    Job("expand", "expand 20,000 rows into 2 million", needs=["stays.csv"],
        makers={"stays.csv": STAYS},
        penstock=chain("stays.csv", 'process_type = "expand", start_column = a, end_column = b, new_column = day'),
        duckdb=["COPY (SELECT *, unnest(range(a, b + 1)) AS day FROM 'stays.csv') TO 'out.csv'"],
        polars=["pl.scan_csv('stays.csv').with_columns(day=pl.int_ranges('a', pl.col('b') + 1))"
                ".explode('day', empty_as_null=False).sink_csv('out.csv')"]),
    Job("concat", "the file twice, one after the other", needs=list(SALES), makers={**SALES},
        penstock=chain("sales-2m.csv", 'process_type = "concat"', second="sales-2m.csv"),
        duckdb=[f"COPY (FROM {TEXT} UNION ALL FROM {TEXT}) TO 'out.csv'"],
        polars=[f"pl.concat([{SCAN}, {SCAN}]).sink_csv('out.csv')"]),
    on_sales("multiply", "pair each row with its customer's others, 6 million in all",
             """process_type = "multiply", break_column = customer_id,
             multiply_columns = { { source_column = order_id, new_column = other } }""",
             "FROM t JOIN (SELECT customer_id, order_id AS other FROM t) USING (customer_id)",
             f".join({SCAN}.select('customer_id', other='order_id'), on='customer_id')"),
    Job("parquet-read", "DuckDB's Parquet file to text", needs=[*SALES, "sales-2m.parquet"],
        makers={**SALES, "sales-2m.parquet": f"COPY (FROM {TEXT}) TO 'sales-2m.parquet'"},
        penstock=chain("sales-2m.parquet", reading='input_type = "parquet"'),
        duckdb=["COPY (FROM 'sales-2m.parquet') TO 'out.csv'"],
        polars=["pl.scan_parquet('sales-2m.parquet').sink_csv('out.csv')"]),
    Job("parquet-write", "text to a Parquet file with zstd", needs=list(SALES), makers={**SALES},
        output="out.parquet", read_back="read_parquet('out.parquet')",
        penstock="""object 'INPT' "in" { filename = "sales-2m.csv" };
            object 'OUTP' "out" { output_type = "parquet", input = "in", filename = "out.parquet" };""",
        duckdb=[f"COPY (FROM {TEXT}) TO 'out.parquet' (COMPRESSION zstd, COMPRESSION_LEVEL 1)"],
        polars=[f"{SCAN}.sink_parquet('out.parquet', compression='zstd', compression_level=1)"]),
]
