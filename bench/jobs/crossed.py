"""Awkward files, keys and numbers, through the processes."""
from dataclasses import replace

import data
from forms import chain, duckdb_forms, polars_forms
from job import Job
from jobs import shapes
from jobs.corners import PRICE, ROWS, calc, job, on_sales


def on_shape(shape: str, name: str, what: str, process: str, query: str, steps: str,
             ordered_by: list[str] | None = None) -> Job:
    base = next(each for each in shapes.JOBS if each.name == shape)
    file = base.needs[0]
    return replace(base, name=f"{name}-{shape}", what=f"{base.what}; {what}", ordered_by=ordered_by or [],
                   penstock=chain(file, process, reading='encoding = "utf-8"'), duckdb=duckdb_forms(file, query)[:1],
                   polars=polars_forms(file, steps)[:2])


def sorting(shape: str, key: str) -> Job:
    return on_shape(shape, "sort", "sort, write all", f'process_type = "sort", sort_columns = {key}',
                    f"FROM t ORDER BY {key}", f".sort('{key}')")


def squashing(shape: str) -> Job:
    return on_shape(shape, "squash", "squash to 15,000 groups",
                    'process_type = "squash", dimensions = customer, summary = quantity',
                    "SELECT customer, sum(quantity::INT) AS quantity FROM t GROUP BY ALL",
                    ".group_by('customer').agg(pl.col('quantity').cast(pl.Int64).sum())")


def shouting(shape: str) -> Job:
    return on_shape(shape, "upper", "`upper(substr(customer, 3, 12))`", calc("r", "upper(substr(customer, 3, 12))"),
                    "SELECT *, upper(substr(customer, 3, 12)) AS r FROM t",
                    ".with_columns(r=pl.col('customer').str.slice(2, 12).str.to_uppercase())")


def totalling(name: str, what: str, spelling: str, sql: str, expression: str) -> Job:
    """`spelling` writes the number `x`, and the last two read it back."""
    maker = f"SELECT category, {spelling} AS x FROM (SELECT category, price * quantity AS x FROM ({data.sales(ROWS)}))"
    return job(name, what, f"{name}.csv", maker, 'process_type = "squash", dimensions = category, summary = x',
               f"SELECT category, sum({sql}::DECIMAL(9, 2)) AS x FROM t GROUP BY ALL",
               f".group_by('category').agg(pl.col('x'){expression}.cast(pl.Decimal(18, 2)).sum())")


def matching(name: str, what: str, process: str, left: str, right: str, key: str, kind: str) -> Job:
    return Job(name, what, needs=[left, right],
               penstock=chain(left, f'process_type = "{process}", joins = {{ {key}, {key} }}', second=right),
               duckdb=duckdb_forms(left, f"FROM t {kind} JOIN read_csv('{right}', all_varchar = true) USING ({key})")[:1],
               polars=polars_forms(left, f".join(pl.scan_csv('{right}', infer_schema=False), on='{key}', how='{kind}')")[:2])


JOBS = [
    sorting("accents", "customer"), sorting("chinese", "customer"), sorting("wide", "c5"), sorting("long-cells", "note"),
    squashing("accents"), squashing("chinese"), squashing("all-quoted"),
    shouting("accents"), shouting("chinese"),
    totalling("dollars", "total amounts such as $1,234.50", "'$' || format('{:,.2f}', x::DOUBLE)",
              "replace(x[2:], ',', '')", ".str.slice(1).str.replace(',', '', literal=True)"),
    totalling("commas", "total amounts such as 1234,50", "replace(x::VARCHAR, '.', ',')",
              "replace(x, ',', '.')", ".str.replace(',', '.', literal=True)"),
    on_sales("sort-numeric", "sort on a number, falling; write all",
             'process_type = "sort", sort_columns = price, numeric_columns = price, reverse_columns = price',
             "FROM t ORDER BY price::DOUBLE DESC", f".sort({PRICE}, descending=True)"),
    on_sales("distinct-rows", "squash on four text columns that seldom repeat",
             'process_type = "squash", dimensions = { order_date, customer, category, note }',
             "SELECT DISTINCT order_date, customer, category, note FROM t",
             ".select('order_date', 'customer', 'category', 'note').unique()"),
    matching("lookup-large", "lookup in 4 million rows, write all", "lookup", "shuffled.csv", "shipments.csv", "order_id",
             "left"),
    matching("join-small", "join 5 million rows with 100,000, write all", "join", "sales.csv", "products.csv",
             "product_id", "inner"),
]
