"""Rotate, unrotate, break and split."""
from data import ROWS, sales
from forms import chain, duckdb_forms
from job import Job

REGIONS = ["North", "South", "East", "West", "Central", "Coast", "Islands", "Highlands"]
LISTED = ", ".join(f"'{region}'" for region in REGIONS)
MEASURES = ["quantity", "price", "freight"]
TALL = """COPY (SELECT 'C' || (1000000 + i // 8) AS customer_id, [%s][1 + i %% 8] AS region,
    ((50 + draw(i, 7, 49950)) / 100)::DECIMAL(9, 2) AS amount FROM range(8000000) t(i) WHERE draw(i, 1, 8) < 5
    ORDER BY hash(i)) TO 'tall.csv'""" % LISTED


def text_of(source: str) -> str:
    return f"pl.scan_csv('{source}', infer_schema=False)"


def written(frame: str) -> list[str]:
    """Streamed, and in memory."""
    return [f"{frame}.sink_csv('out.csv')", f"{frame}.collect(engine='in-memory').write_csv('out.csv')"]


def pivots(source: str, value: str, aggregate: str) -> list[str]:
    """Polars's pivot, and the same as a group-by."""
    cells = ", ".join(f"pl.when((pl.col('region') == '{region}').any()).then({value}.filter(pl.col('region') == "
                      f"'{region}').{aggregate}()).alias('{region}')" for region in REGIONS)
    absent = "None" if aggregate == "first" else "pl.when(pl.element().count() > 0).then(pl.element().sum())"
    return [f"{text_of(source)}.group_by('customer_id').agg({cells}).sink_csv('out.csv')",
            f"{text_of(source)}.select('customer_id', 'region', v={value}).collect().pivot('region', index='customer_id', "
            f"values='v', aggregate_function={absent}).select('customer_id', {LISTED}).write_csv('out.csv')"]


def split(name: str, what: str, source: str, column: str, maker: str = "") -> Job:
    return Job(name, what, output="parts", needs=[source], makers={source: maker} if maker else {},
               read_back="read_csv('parts/**/*.csv', all_varchar = true, header = true, delim = ',', "
                         "hive_partitioning = false)",
               penstock=f"""object 'INPT' "in" {{ filename = "{source}" }};
                   object 'OUTP' "out" {{ output_type = "split", input = "in", filename_column = "{column}",
                   filename_prefix = "parts/", filename_extension = ".csv", create_directory = true, delimiter = "," }};""",
               duckdb=[f"SET partitioned_write_max_open_files = 5000; COPY (FROM read_csv('{source}', all_varchar = true)) "
                       f"TO 'parts' (FORMAT csv, PARTITION_BY {column}, WRITE_PARTITION_COLUMNS true)"],
               polars=[f"{text_of(source)}.sink_csv(pl.PartitionBy('parts', key='{column}', include_key=True), mkdir=True)",
                       f"import os; os.mkdir('parts')\nfor (key,), part in {text_of(source)}.collect()"
                       f".partition_by('{column}', as_dict=True).items(): part.write_csv(f'parts/{{key}}.csv')"])


JOBS = [
    Job("rotate", "rotate three columns into 15 million rows",
        penstock=chain("sales.csv", f"""process_type = "rotate", new_horiz_column = measure, new_value_column = value,
            horiz_columns = {{ {", ".join(MEASURES)} }}""", writing="columns = { order_id, order_date, measure, value }"),
        duckdb=duckdb_forms("sales.csv", f"""SELECT order_id, order_date, measure, value
            FROM t UNPIVOT INCLUDE NULLS (value FOR measure IN ({", ".join(MEASURES)}))""")[:1],
        polars=written(f"{text_of('sales.csv')}.unpivot({MEASURES}, index=['order_id', 'order_date'], "
                       "variable_name='measure')")),
    Job("unrotate", "unrotate 5 million rows into 1 million of 8 columns", needs=["tall.csv"],
        makers={"tall.csv": TALL},
        penstock=chain("tall.csv", f"""process_type = "unrotate", horiz_column = region, value_column = amount,
            horiz_values = {{ {", ".join(REGIONS)} }}"""),
        duckdb=[f"COPY (PIVOT read_csv('tall.csv'{reading}) ON region IN ({LISTED}) USING first(amount)) TO 'out.csv'"
                for reading in ("", ", all_varchar = true")],
        polars=pivots("tall.csv", "pl.col('amount')", "first")),
    Job("unrotate-total", "the same from the sales file, totalling duplicates",
        penstock=chain("sales.csv", f"""process_type = "unrotate", dimensions = customer_id, horiz_column = region,
            value_column = quantity, horiz_values = {{ {", ".join(REGIONS)} }}, duplicates = total"""),
        duckdb=duckdb_forms("sales.csv", f"""FROM (PIVOT t ON region IN ({LISTED}) USING sum(quantity::INT)
            GROUP BY customer_id)""")[:2],
        polars=pivots("sales.csv", "pl.col('quantity').cast(pl.Int64)", "sum")),
    Job("break", "mark the first and last row of each run, write all",
        penstock=chain("sales.csv", 'process_type = "break", break_column = region, first_column = first, '
                                    'last_column = last'),
        duckdb=duckdb_forms("sales.csv", """SELECT *, (region IS DISTINCT FROM lag(region) OVER ())::INT AS first,
            (region IS DISTINCT FROM lead(region) OVER ())::INT AS last FROM t""")[:1],
        polars=written(f"{text_of('sales.csv')}.with_columns(" + ", ".join(
            f"{name}=pl.col('region').ne_missing(pl.col('region').shift({step})).cast(pl.Int8)"
            for name, step in (("first", 1), ("last", -1))) + ")")),
    split("split-few", "split into 8 files", "sales.csv", "region"),
    split("split-many", "split into 5,000 files", "stores.csv", "store",
          f"COPY (SELECT 'S' || draw(order_id, 11, 5000) AS store, * FROM ({sales(ROWS)})) TO 'stores.csv'"),
]
