"""Other formats and encodings, in and out."""
import shutil
import struct
from dataclasses import replace
from pathlib import Path

import data
from forms import chain
from job import Job

ROWS = 2_000_000
KEEP = 'process_type = "qual", qual_str = "quantity > 40"'
WRITING = "columns = { order_id, customer, price, note }"
QUERY = "COPY (SELECT order_id, customer, price, note FROM {} WHERE quantity::INT > 40) TO 'out.csv'"
STEPS = (".filter(pl.col('quantity').cast(pl.Int64) > 40).select('order_id', 'customer', 'price', 'note')"
         ".sink_csv('out.csv')")
CSV = "header = true, delim = ',', quote = '\"', escape = '\"', all_varchar = true"
WIDTHS = {"order_id": 8, "order_date": 10, "customer_id": 8, "customer": 28, "region": 10, "category": 8,
          "product_id": 7, "quantity": 4, "price": 8, "freight": 6, "note": 28}
STARTS = {name: sum(list(WIDTHS.values())[:number]) for number, name in enumerate(WIDTHS)}
DICTIONARY = ("object 'DICT' \"layout\" { columns = { "
              + ", ".join(f"{{ name = {name}, length = {width} }}" for name, width in WIDTHS.items()) + " } };")
PADDED = " || ".join(f"rpad({name}::VARCHAR, {width}, ' ')" for name, width in WIDTHS.items())
CUT = ", ".join(f"rtrim(substr(line, {STARTS[name] + 1}, {width})) AS {name}" for name, width in WIDTHS.items())
SLICED = ", ".join(f"{name}=pl.col('line').str.slice({STARTS[name]}, {width}).str.strip_chars_end(' ')"
                   for name, width in WIDTHS.items())
FIXED_MAKER = f"COPY (SELECT {PADDED} FROM ({data.sales(ROWS)})) TO 'fixed.txt' (FORMAT csv, HEADER false)"
FIXED_FORMS = ([f"(SELECT {CUT} FROM read_csv('fixed.txt', header = false, auto_detect = false, delim = '|', "
                "columns = {line: 'VARCHAR'}))"],
               ["pl.scan_csv('fixed.txt', has_header=False, separator='|', quote_char=None, "
                f"schema=dict(line=pl.String)).select({SLICED})"])
LINES = "read_csv('out.txt', header = false, auto_detect = false, delim = '|', quote = '', columns = {line: 'VARCHAR'})"
SALES = {"sales-2m.csv": f"COPY ({data.sales(ROWS)}) TO 'sales-2m.csv'"}
XML_ROW = "  <row>" + "".join(f"<{name}>{{}}</{name}>" for name in WIDTHS) + "</row>"
JSON_TYPES = "{order_id: 'BIGINT', customer: 'VARCHAR', quantity: 'INT', price: 'DOUBLE', note: 'VARCHAR'}"
JSON_SCHEMA = "dict(order_id=pl.Int64, customer=pl.String, quantity=pl.Int64, price=pl.Float64, note=pl.String)"


def recode(name: str, encoding: str) -> None:
    with open("accented.csv", encoding="utf-8") as source, open(name, "w", encoding=encoding) as target:
        shutil.copyfileobj(source, target)


def write_dbf() -> None:
    """Each line of the fixed-width file is a record, whose line end becomes the next one's deletion mark."""
    fields = b"".join(struct.pack("<11sc4xH14x", name[:10].encode(), b"C", width) for name, width in WIDTHS.items()) + b"\r"
    top = struct.pack("<B3xIHH20x", 3, ROWS, 32 + len(fields), 1 + sum(WIDTHS.values()))
    Path("s.dbf").write_bytes(top + fields + b" " + Path("fixed.txt").read_bytes()[:-1].replace(b"\n", b" "))


def reading(name: str, what: str, file: str, attributes: str, duckdb: list[str], polars: list[str],
            target: float = 2, objects: str = "") -> Job:
    """Filters the file and writes four columns. Each peer's forms are its ways to read the file."""
    sales = data.sales(ROWS)
    accented = f"SELECT * REPLACE (replace(replace(customer, 'or', 'ör'), 'el', 'él') AS customer) FROM ({sales})"
    return Job(name, what, target=target, needs=["accented.csv", file],
               makers={"accented.csv": f"COPY ({accented}) TO 'accented.csv'",
                       "latin1.csv": lambda: recode(file, "latin-1"), "utf16.csv": lambda: recode(file, "utf-16"),
                       "fixed.txt": FIXED_MAKER,
                       **{other: f"COPY ({sales}) TO '{other}'" for other in ("s.jsonl", "s.csv.gz", "s.csv.zst")}},
               penstock=objects + chain(file, KEEP, reading=attributes, writing=f'{WRITING}, encoding = "utf-8"'),
               duckdb=[QUERY.format(form) for form in duckdb], polars=[form + STEPS for form in polars])


def compressed(extension: str) -> Job:
    file = f"s.csv.{extension}"
    return reading(extension, f".{extension}: filter, write four columns", file, "", [f"read_csv('{file}', {CSV})"],
                   [f"pl.scan_csv('{file}', infer_schema=False)"], target=1)


JOBS = [
    reading("fixed", "fixed width: filter, write four columns", "fixed.txt", "dictobj = layout", *FIXED_FORMS,
            objects=DICTIONARY),
    replace(reading("dbf", "the same from a dBase table; the peers read fixed width", "fixed.txt", "", *FIXED_FORMS),
            needs=["fixed.txt", "s.dbf"], makers={"fixed.txt": FIXED_MAKER, "s.dbf": write_dbf},
            penstock=chain("s.dbf", KEEP, reading='file_type = "DBF"', writing=WRITING)),
    reading("latin1", "Latin-1: filter, write four columns", "latin1.csv", "encoding = latin1",
            [f"read_csv('latin1.csv', {CSV}, encoding = 'latin-1')"],
            ["pl.read_csv('latin1.csv', encoding='latin-1', infer_schema=False).lazy()"]),
    reading("utf16", "UTF-16: filter, write four columns", "utf16.csv", "",
            [f"read_csv('utf16.csv', {CSV}, encoding = 'utf-16')"],
            ["pl.read_csv('utf16.csv', encoding='utf-16', infer_schema=False).lazy()"]),
    reading("jsonl", "JSON Lines: filter, write four columns", "s.jsonl", "file_type = jsonl",
            [f"read_ndjson('s.jsonl', columns = {JSON_TYPES})"], [f"pl.scan_ndjson('s.jsonl', schema={JSON_SCHEMA})"]),
    compressed("gz"),
    compressed("zst"),
    Job("jsonl-out", "write all as JSON Lines", output="out.jsonl", read_back="read_ndjson('out.jsonl')",
        penstock=chain("sales.csv", writing="file_type = jsonl").replace("out.csv", "out.jsonl"),
        duckdb=[f"COPY (FROM read_csv('sales.csv', {CSV})) TO 'out.jsonl'"],
        polars=["pl.scan_csv('sales.csv', infer_schema=False).sink_ndjson('out.jsonl')"]),
    Job("fixed-out", "write all as fixed width", output="out.txt", read_back=LINES, needs=list(SALES), makers={**SALES},
        penstock=DICTIONARY + chain("sales-2m.csv").replace('"out.csv", delimiter = ","', '"out.txt", dictobj = layout'),
        duckdb=[f"COPY (SELECT {PADDED} FROM read_csv('sales-2m.csv', {CSV})) TO 'out.txt' (FORMAT csv, HEADER false)"],
        polars=[f"pl.scan_csv('sales-2m.csv', infer_schema=False).select(pl.concat_str(pl.col(name).str.pad_end(width) "
                f"for name, width in {WIDTHS}.items())).sink_csv('out.txt', include_header=False)"]),
    Job("xml-out", "write all as XML; the peers join strings, and escape nothing", output="out.txt", needs=list(SALES),
        makers={**SALES}, read_back=f"(FROM {LINES} WHERE line LIKE '%<row>%')",
        penstock=chain("sales-2m.csv").replace('"out.csv", delimiter = ","', '"out.txt", file_type = xml'),
        duckdb=[f"COPY (SELECT format('{XML_ROW}', {', '.join(WIDTHS)}) FROM read_csv('sales-2m.csv', {CSV})) "
                "TO 'out.txt' (FORMAT csv, HEADER false)"],
        polars=[f"pl.scan_csv('sales-2m.csv', infer_schema=False).select(pl.format('{XML_ROW}', *{list(WIDTHS)}))"
                ".sink_csv('out.txt', include_header=False)"]),
    Job("gz-out", "write all as .gz", output="out.csv.gz", read_back=f"read_csv('out.csv.gz', {CSV})",
        penstock=chain("sales.csv").replace("out.csv", "out.csv.gz"),
        duckdb=[f"COPY (FROM read_csv('sales.csv', {CSV})) TO 'out.csv.gz'"]),
]
