"""Delimited files of awkward shapes. Each job keeps 60% of the rows and writes all columns."""
import itertools
from pathlib import Path
from typing import Callable

import data
from forms import chain
from job import Job

ROWS = 2_000_000
SALES = f"({data.sales(ROWS)})"


def cut_into_files() -> None:
    Path("parts").mkdir()
    with open("sales.csv", encoding="utf-8") as sales:
        header = sales.readline()
        for number in range(5000):
            Path(f"parts/{number:04}.csv").write_text(header + "".join(itertools.islice(sales, 100)))


def shape(name: str, what: str, maker: str | Callable[[], None], options: str = "", quote: str = '"',
          trims: bool = False) -> Job:
    """`quote` is what the peers are told. With `trims` they strip each cell, as Penstock always does."""
    file, pattern = (f"{name}.csv", f"{name}.csv") if isinstance(maker, str) else (name, f"{name}/*.csv")
    reader = f"read_csv('{pattern}', header = true, delim = ',', quote = '{quote}', escape = '{quote}', all_varchar = true)"
    return Job(name, what, needs=[file] if isinstance(maker, str) else ["sales.csv", file],
               makers={file: f"COPY ({maker}) TO '{file}' (FORMAT csv{options})" if isinstance(maker, str) else maker},
               penstock=chain(pattern, 'process_type = "qual", qual_str = "quantity > 40"',
                              reading='encoding = "utf-8"').replace("filename", "starname", 1),
               duckdb=[f"COPY (SELECT {'trim(COLUMNS(*))' if trims else '*'} FROM {reader} WHERE quantity::INT > 40) "
                       "TO 'out.csv'"],
               polars=[f"pl.scan_csv('{pattern}', infer_schema=False, quote_char={quote or None!r})"
                       + (".select(pl.all().str.strip_chars(' '))" if trims else "")
                       + ".filter(pl.col('quantity').cast(pl.Int64) > 40).sink_csv('out.csv')"])


JOBS = [
    shape("accents", "accented UTF-8", f"SELECT * REPLACE (replace(customer, 'e', 'é') AS customer) FROM {SALES}"),
    shape("chinese", "Chinese UTF-8", "SELECT * REPLACE (translate(customer, 'aeiounrsl', '张王李赵刘陈杨黄周') AS customer, "
          f"translate(note, 'abcdefgiklmnoprt ', '请放在码头先打电话易碎重复订单礼品') AS note) FROM {SALES}"),
    shape("all-quoted", "every field quoted", f"FROM {SALES}", ", FORCE_QUOTE *"),
    shape("padded", "cells padded with spaces", f"SELECT ' ' || COLUMNS(*) || '   ' FROM {SALES}", trims=True),
    shape("crlf", "CRLF line ends", f"FROM {SALES}", ", NEW_LINE '\\r\\n'"),
    shape("wide", "300 columns", "SELECT 1 + draw(i, 6, 100) AS quantity, "
          + ", ".join(f"draw(i, {100 + n}, {10 ** (1 + n % 6)}) AS c{n}" for n in range(299))
          + f" FROM range({ROWS // 16}) t(i)"),
    shape("long-cells", "cells of 10 kB", data.sales(ROWS // 100, "repeat(remark(i) || ', ', 500) || 'end'")),
    shape("stray-quotes", "a stray quote every 1,000 rows",
          data.sales(ROWS, "CASE WHEN i % 1000 = 7 THEN '3\" bolt' ELSE remark(i) END"), ", QUOTE ''", quote=""),
    shape("parts", "5,000 files of 100 rows", cut_into_files),
]
