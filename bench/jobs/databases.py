"""PostgreSQL on loopback, through its ODBC driver, beside its own client."""
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import postgres
from data import sales
from job import Job

COLUMNS = """order_id bigint, order_date date, customer_id varchar(10), customer varchar(40), region varchar(20),
    category varchar(20), product_id varchar(10), quantity integer, price numeric(9, 2), freight numeric(9, 2), note text"""
MAKERS = {"million.csv": f"COPY ({sales(1_000_000)}) TO 'million.csv'"}
LOAD = "\\copy sales from million.csv csv header"
TOTALS = "SELECT count(*), sum(price), sum(length(customer || note)) AS letters, max(order_date::text) FROM sales"
REPLACE = f"""version "1"; object 'TSKL' "Main" {{ {{ "load", "total" }} }};
object 'TASK' "load" {{ inputs = "rows", output = "table" }};
object 'INPT' "rows" {{ filename = "million.csv" }};
object 'OUTP' "table" {{ output_type = "sql", input = "rows", connect_file = "postgres.con", sql_table = "sales",
                        mode = "replace" }};
object 'TASK' "total" {{ inputs = "totals", output = "out" }};
object 'INPT' "totals" {{ input_type = "sql", connect_file = "postgres.con", sql_query = "{TOTALS}" }};
object 'OUTP' "out" {{ input = "totals", filename = "out.csv", delimiter = "," }};"""


@contextlib.contextmanager
def sales_table() -> Iterator[None]:
    with postgres.running() as server:
        server.psql(f"CREATE TABLE sales ({COLUMNS})", LOAD, "VACUUM FREEZE ANALYZE sales")
        Path("postgres.con").write_text(server.connect_string())
        Path("replace.int").write_text(REPLACE)
        os.environ["BENCH_POSTGRES"] = server.uri()
        yield


def psql(arguments: str) -> list[str]:
    return ["sh", "-c", f'exec {postgres.program("psql")} -Xq "$BENCH_POSTGRES" {arguments}']


JOBS = [
    Job("postgres-read", "1 million rows from PostgreSQL to CSV", target=0.5, needs=list(MAKERS), makers={**MAKERS},
        penstock="""object 'INPT' "in" { input_type = "sql", connect_file = "postgres.con", sql_table = "sales" };
            object 'OUTP' "out" { input = "in", filename = "out.csv", delimiter = "," };""",
        others={"psql \\copy": psql("-c '\\copy sales to out.csv csv header'")}, setting=sales_table,
        # The two spell dates differently.
        read_back="(SELECT * REPLACE (replace(order_date, '/', '-') AS order_date) "
                  "FROM read_csv('out.csv', all_varchar = true))"),
    Job("postgres-write", "replace 1 million rows in PostgreSQL, and total them", target=0.5, needs=list(MAKERS),
        makers={**MAKERS}, penstock=["run", "-quiet", "replace.int"], setting=sales_table,
        others={"psql \\copy": psql(f"-1 -c 'DELETE FROM sales' -c '{LOAD}' -c '\\copy ({TOTALS}) to out.csv csv header'")}),
]
