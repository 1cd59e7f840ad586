"""Building a cBase, and reading all of it back. The peers work with their own Parquet files."""
from forms import SALES_TYPES
from job import Job, run_task

TYPED = (SALES_TYPES % ("DECIMAL(9, 2)", "DECIMAL(9, 2)")).replace("'order_id': 'VARCHAR'", "'order_id': 'BIGINT'")
READ_SALES = f"read_csv('sales.csv', header = true, delim = ',', auto_detect = false, columns = {TYPED})"


def build(output: str) -> str:
    """No column is given a type, so all are detected."""
    return (f"""object 'INPT' "in" {{ filename = "sales.csv" }};
        object 'OUTP' "out" {{ output_type = "cbase", input = "in", output = "{output}" }};""")


def make_cbase() -> None:
    run_task(build("sales.cbase"))


JOBS = [
    Job("cbase-build", "text to a cBase or Parquet file", target=3, penstock=build("out.parquet"),
        output="out.parquet", read_back="read_parquet('out.parquet')",
        duckdb=[f"COPY (FROM {reader}) TO 'out.parquet'" for reader in (READ_SALES, "'sales.csv'")],
        polars=[f"pl.scan_csv('sales.csv').sink_parquet('out.parquet', compression='{codec}')"
                for codec in ("snappy", "lz4")]),
    Job("cbase-export", "a whole cBase or Parquet file to text", target=2,
        needs=["sales.csv", "sales.cbase", "sales.parquet"],
        makers={"sales.cbase": make_cbase, "sales.parquet": f"COPY (FROM {READ_SALES}) TO 'sales.parquet'"},
        penstock="""object 'INPT' "in" { input_type = "cbase", cbase = "sales.cbase" };
            object 'OUTP' "out" { input = "in", filename = "out.csv", delimiter = "," };""",
        duckdb=["COPY (FROM 'sales.parquet') TO 'out.csv'"],
        polars=["pl.scan_parquet('sales.parquet').sink_csv('out.csv')"]),
]
