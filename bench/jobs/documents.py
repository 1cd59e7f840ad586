"""Excel workbooks."""
import subprocess
from pathlib import Path

from data import sales
from job import Job

SAVE = """version "1"; object 'TSKL' "Main" { { "save" } }; object 'TASK' "save" { inputs = "in", output = "out" };
object 'INPT' "in" { filename = "workbook.csv" };
object 'OUTP' "out" { output_type = "excel", input = "in", filename = "sales.xlsx",
    types = { "order_id:number", "order_date:date", "quantity:number", "price:number", "freight:number" } };"""


def save_workbook() -> None:
    Path("save.int").write_text(SAVE)
    subprocess.run(["penstock", "run", "-quiet", "save.int"], check=True)


JOBS = [
    Job("excel-read", "a 200,000-row workbook to CSV", target=1, needs=["workbook.csv", "sales.xlsx"],
        makers={"workbook.csv": f"COPY ({sales(200_000)}) TO 'workbook.csv'", "sales.xlsx": save_workbook},
        penstock="""object 'INPT' "in" { input_type = "excel", filename = "sales.xlsx" };
            object 'OUTP' "out" { input = "in", filename = "out.csv", delimiter = "," };""",
        polars=["pl.read_excel('sales.xlsx').write_csv('out.csv', date_format='%Y/%m/%d')"]),
]
