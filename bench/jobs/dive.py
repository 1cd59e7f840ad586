"""A dive on a cBase. The peers query their own Parquet files."""
from jobs.cbase import READ_SALES, make_cbase

from job import Job

JOBS = [
    Job("dive", "a filtered summary by two dimensions", target=2,
        needs=["sales.csv", "sales.cbase", "sales.parquet"],
        makers={"sales.cbase": make_cbase, "sales.parquet": f"COPY (FROM {READ_SALES}) TO 'sales.parquet'"},
        penstock="""object 'INPT' "in" { input_type = "cbase", cbase = "sales.cbase", filter = `value("quantity") > 40`,
                dimensions = { "region", "category" }, other_columns = { "quantity", "price" } };
            object 'OUTP' "out" { input = "in", filename = "out.csv", delimiter = "," };""",
        duckdb=["""COPY (SELECT region, category, sum(quantity) AS quantity, sum(price) AS price FROM 'sales.parquet'
            WHERE quantity > 40 GROUP BY ALL ORDER BY ALL) TO 'out.csv'"""],
        polars=["pl.scan_parquet('sales.parquet').filter(pl.col('quantity') > 40).group_by('region', 'category')"
                f".agg(pl.col('quantity', 'price').sum()).sort('region', 'category').collect(engine='{engine}')"
                ".write_csv('out.csv')" for engine in ("streaming", "in-memory")]),
]
