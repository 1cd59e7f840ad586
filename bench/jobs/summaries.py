"""Summaries in dives, on 5 million rows. The peers query their own Parquet files."""
from pathlib import Path

from forms import chain
from job import Job, run_task
from jobs.cbase import READ_SALES

# A weight has three decimals, and a unit price all the digits that a division gives.
DOUBLES = """process_type = "calc", calcs = { { name = unit, value = "price / quantity" },
    { name = weight, value = "freight * 0.1" } }"""
PEER_DOUBLES = f"""COPY (SELECT *, (price / quantity)::DOUBLE AS unit, (freight * 0.1)::DOUBLE AS weight FROM {READ_SALES})
    TO 'doubles.parquet'"""
QUANTITY, PRICE, UNIT = "pl.col('quantity')", "pl.col('price').cast(pl.Float64)", "pl.col('unit')"


def make_doubles() -> None:
    building = 'output_type = "cbase", output = "doubles.cbase", dates = order_date'
    run_task(chain("sales.csv", DOUBLES).replace('filename = "out.csv", delimiter = ","', building))


def diving(name: str, what: str, summary: str, sql: str, expression: str, by: str = "region") -> Job:
    def write_dive() -> None:
        Path(f"{name}.dive").write_text(f'dive {{\ncbase-input "doubles.cbase"\nwindow {{\ndimension "{by}"\n'
                                        f'column "r" `{summary}`\n}}\n}}\n')
    return Job(f"dive-{name}", what, needs=["sales.csv", "doubles.cbase", "doubles.parquet", f"{name}.dive"],
               makers={"doubles.cbase": make_doubles, "doubles.parquet": PEER_DOUBLES, f"{name}.dive": write_dive},
               penstock=f"""object 'INPT' "in" {{ input_type = "cbase", dive = "{name}.dive" }};
                   object 'OUTP' "out" {{ input = "in", filename = "out.csv", delimiter = "," }};""",
               duckdb=[f"COPY (SELECT {by}, {sql} AS r FROM 'doubles.parquet' GROUP BY ALL ORDER BY 1) TO 'out.csv'"],
               polars=[f"pl.scan_parquet('doubles.parquet').group_by('{by}').agg(r={expression}).sort('{by}')"
                       f".collect(engine='{engine}').write_csv('out.csv')" for engine in ("streaming", "in-memory")])


JOBS = [
    diving("many", "a sum for each of 1 million groups", 'sum(value("quantity"))', "sum(quantity)", f"{QUANTITY}.sum()",
           by="customer_id"),
    diving("product", "`sum(price * quantity)`", 'sum(value("price") * value("quantity"))', "sum(price * quantity)",
           f"(pl.col('price') * {QUANTITY}).sum()"),
    diving("dates", "a sum of the rows of one year", 'filter(sum(value("quantity")), year(value("order_date")) = 2022)',
           "sum(quantity) FILTER (order_date LIKE '2022%')",
           f"{QUANTITY}.filter(pl.col('order_date').str.starts_with('2022')).sum()"),
    diving("dimcount", "`dimcount` of 1 million values", 'dimcount("customer_id")', "count(DISTINCT customer_id)",
           "pl.col('customer_id').n_unique()"),
    diving("median", "`median` of amounts", 'median(value("price"))', "median(price::DOUBLE)", f"{PRICE}.median()"),
    diving("weights", "`average` of doubles with three decimals", 'average(value("weight"))', "avg(weight)",
           "pl.col('weight').mean()"),
    diving("doubles", "`average` of doubles with 15 digits", 'average(value("unit"))', "avg(unit)", f"{UNIT}.mean()"),
    diving("quotient", "`average(price / quantity)`", 'average(value("price") / value("quantity"))',
           "avg(price / quantity)", f"({PRICE} / {QUANTITY}).mean()"),
    diving("stddev", "`stddev` of doubles with 15 digits", 'stddev(value("unit"))', "stddev(unit)", f"{UNIT}.std()"),
    diving("slope", "`slope(price, quantity)`", 'slope(value("price"), value("quantity"))', "regr_slope(price, quantity)",
           f"pl.cov({PRICE}, {QUANTITY}) / {QUANTITY}.var()"),
]
