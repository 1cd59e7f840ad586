"""A detail Model beside a sorted Parquet file."""
from job import Job, run_task

KEYS = "category, order_date, product_id"
REST = "quantity, price, order_id, customer"


def building(output: str) -> str:
    return f"""object 'INPT' "in" {{ filename = "sales.csv" }};
        object 'OUTP' "out" {{ output_type = "builder", input = "in", output = "{output}", dimensions = {{ {KEYS} }},
            summary = {{ quantity, price }}, detail_info = {{ order_id, customer }} }};"""


def sorting(output: str, options: str = "all_varchar = true") -> str:
    return (f"COPY (SELECT {KEYS}, {REST} FROM read_csv('sales.csv', {options}) ORDER BY {KEYS}) "
            f"TO '{output}' (FORMAT parquet)")


def make_model() -> None:
    run_task(building("sales.mdl"))


def reading(name: str, what: str, attributes: str, query: str, target: float) -> Job:
    return Job(name, what, target=target, needs=["sales.csv", "sales.mdl", "sorted.parquet"],
               makers={"sales.mdl": make_model, "sorted.parquet": sorting("sorted.parquet")},
               penstock=f"""object 'INPT' "in" {{ input_type = "model", model = "sales.mdl", {attributes} }};
                   object 'OUTP' "out" {{ input = "in", filename = "out.csv", delimiter = "," }};""",
               duckdb=[f"COPY ({query}) TO 'out.csv'"])


def fetching(name: str, what: str, column: str, value: str, target: float) -> Job:
    return reading(name, what, f'filter_columns = {column}, filter_values = "{value}"',
                   f"FROM 'sorted.parquet' WHERE {column} = '{value}'", target)


JOBS = [
    Job("model-build", "build a detail Model; the peers write sorted Parquet", target=2, output="out.mdl",
        read_back="read_parquet('out.mdl')", penstock=building("out.mdl"),
        duckdb=[sorting("out.mdl"), sorting("out.mdl", "header = true")],
        polars=[f"pl.scan_csv('sales.csv'{types}).select({(KEYS + ', ' + REST).split(', ')})"
                f".sort({KEYS.split(', ')}){writing}('out.mdl', compression='snappy')"
                for types in (", infer_schema=False", "") for writing in (".sink_parquet", ".collect().write_parquet")]),
    fetching("model-first", "fetch one value of the first Dimension (50,000 rows)", "category", "Dept 42", 3),
    fetching("model-second", "fetch one value of the second Dimension (2,700 rows)", "order_date", "2022-06-15", 2),
    fetching("model-third", "fetch one value of the third Dimension (50 rows)", "product_id", "P154321", 2),
    reading("model-values", "list a Dimension's 1,826 values", "dimension = order_date",
            "SELECT DISTINCT order_date FROM 'sorted.parquet' ORDER BY 1", 1),
]
