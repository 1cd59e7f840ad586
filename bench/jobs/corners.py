"""Keys, formulas and scripts that tend to find the slow corners of an engine. The files have 2 million rows."""
from pathlib import Path

import data
from forms import chain, duckdb_forms, polars_forms
from job import Job

ROWS = 2_000_000
KEYS = {
    "sorted": "'K' || (10000000 + i)",
    "reversed": "'K' || (90000000 - i)",
    "equal": "'K'",
    "skewed": "'K' || (1000000 // (1 + draw(i, 1, 1000000)))",
    "prefixed": "'/wholesale/northern region/warehouse 12/aisle 7/bay/' || draw(i, 1, 500000)",
}


def job(name: str, what: str, file: str, maker: str, process: str | list[str], query: str, steps: str,
        ordered_by: list[str] | None = None) -> Job:
    processes = [process] if isinstance(process, str) else process
    return Job(name, what, needs=[file], makers={file: f"COPY ({maker}) TO '{file}'"}, ordered_by=ordered_by or [],
               penstock=chain(file, *processes), duckdb=duckdb_forms(file, query)[:1],
               polars=polars_forms(file, steps)[:1] if steps else [])


def keyed(shape: str) -> list[Job]:
    file, maker = f"{shape}-keys.csv", f"SELECT {KEYS[shape]} AS k, draw(i, 2, 1000) AS n FROM range({ROWS}) t(i)"
    return [job(f"sort-{shape}", f"two columns; sort on {shape} keys", file, maker,
                'process_type = "sort", sort_columns = k', "FROM t ORDER BY k", ".sort('k')", ["k"]),
            job(f"squash-{shape}", f"two columns; squash on {shape} keys", file, maker,
                'process_type = "squash", dimensions = k, summary = n', "SELECT k, sum(n::INT) AS n FROM t GROUP BY k",
                ".group_by('k').agg(pl.col('n').cast(pl.Int64).sum())")]


def calc(name: str, value: str) -> str:
    return f'process_type = "calc", calcs = {{ {{ name = {name}, value = "{value}" }} }}'


def on_sales(name: str, what: str, process: str | list[str], query: str, steps: str) -> Job:
    return job(name, what, "sales-2m.csv", data.sales(ROWS), process, query, steps)


def formula(name: str, value: str, sql: str, expression: str) -> Job:
    return on_sales(name, f"`{value}`".replace('\\"', '"'), calc("r", value), f"SELECT *, {sql} AS r FROM t",
                    expression and f".with_columns(r={expression})")


def write_iteration() -> None:
    Path("turns.csv").write_text("n\n" + "".join(f"{n}\n" for n in range(10000)))
    Path("turns.int").write_text("""version "1"; object 'PARM' "parms" { parms = { { name = n } } };
        object 'TSKL' "Main" { { "all" } }; object 'TASK' "all" { inputs = "turns", output = "each" };
        object 'INPT' "turns" { filename = "turns.csv" };
        object 'OUTP' "each" { output_type = "iterate", input = "turns", parameters = n, task = "one" };
        object 'TASK' "one" { inputs = "in", processes = "keep", output = "out" };
        object 'INPT' "in" { filename = "small.csv" };
        object 'PROC' "keep" { process_type = "qual", input = "in", qual_str = `quantity <= $n` };
        object 'OUTP' "out" { input = "keep", filename = "out.csv", delimiter = "," };""")


PRICE = "pl.col('price').cast(pl.Float64)"
JOBS = [each for shape in KEYS for each in keyed(shape)] + [
    formula("text", r'replace(lower(note), \"order\", customer)', "replace(lower(note), 'order', customer)",
            "pl.col('note').str.to_lowercase().str.split('order').list.join(pl.col('customer'))"),
    formula("arithmetic", "round(sqrt(price) / quantity, 3)", "round(sqrt(price::DOUBLE) / quantity::INT + 1e-12, 3)",
            f"({PRICE}.sqrt() / pl.col('quantity').cast(pl.Int64) + 1e-12).round(3)"),
    formula("logic", r'if(price > 250, region, \"none\")', "if(price::DOUBLE > 250, region, 'none')",
            f"pl.when({PRICE} > 250).then('region').otherwise(pl.lit('none'))"),
    on_sales("chain", "a chain of 200 calcs",
             [calc("quantity", "quantity + 1").replace(" } }", ", update = true } }")] * 200,
             "SELECT * REPLACE (quantity::INT" + " + 1" * 200 + " AS quantity) FROM t",
             ".with_columns(pl.col('quantity').cast(pl.Int64))" + ".with_columns(pl.col('quantity') + 1)" * 200),
    Job("iterate", "10,000 runs of a task on 100 rows", penstock=["run", "-quiet", "turns.int"],
        needs=["small.csv", "turns.int"], makers={"turns.int": write_iteration},
        polars=["for n in range(10000): t = pl.read_csv('small.csv', infer_schema=False); "
                "t.filter(pl.col('quantity').cast(pl.Int64) <= n).write_csv('out.csv')"]),
]
