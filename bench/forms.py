"""Shorthands for writing one job for all three programs."""

SALES_TYPES = ("{'order_id': 'VARCHAR', 'order_date': 'VARCHAR', 'customer_id': 'VARCHAR', 'customer': 'VARCHAR', "
               "'region': 'VARCHAR', 'category': 'VARCHAR', 'product_id': 'VARCHAR', 'quantity': 'INTEGER', "
               "'price': '%s', 'freight': '%s', 'note': 'VARCHAR'}")


def chain(source: str, *processes: str, second: str = "", reading: str = "", writing: str = "") -> str:
    """The objects of a task that takes `source` through the processes to out.csv. `second` is one more file."""
    text = f"object 'INPT' \"p0\" {{ filename = \"{source}\", {reading} }};\n"
    if second:
        text += f"object 'INPT' \"second\" {{ filename = \"{second}\" }};\n"
    for number, process in enumerate(processes):
        link = f'{{ "p{number}", "second" }}' if second else f'"p{number}"'
        text += f"object 'PROC' \"p{number + 1}\" {{ input = {link}, {process} }};\n"
    return text + (f"object 'OUTP' \"out\" {{ input = \"p{len(processes)}\", filename = \"out.csv\", "
                   f"delimiter = \",\", {writing} }};\n")


def duckdb_forms(source: str, query: str) -> list[str]:
    """The query, in which `t` is a sales file: read as all text, with decimals, and with doubles."""
    options = "header = true, delim = ',', quote = '\"', escape = '\"'"
    readers = [f"read_csv('{source}', {options}, all_varchar = true)"] + [
        f"read_csv('{source}', {options}, auto_detect = false, columns = {SALES_TYPES % (kind, kind)})"
        for kind in ("DECIMAL(9, 2)", "DOUBLE")]
    return [f"COPY (WITH t AS NOT MATERIALIZED (FROM {reader}) {query}) TO 'out.csv'" for reader in readers]


def polars_forms(source: str, steps: str) -> list[str]:
    """The steps, applied to the file read as all text and with types; streamed, and in memory."""
    return [f"pl.scan_csv('{source}'{reading}){steps}{writing}('out.csv')"
            for reading in (", infer_schema=False", "")
            for writing in (".sink_csv", ".collect(engine='in-memory').write_csv")]
