"""Excel workbooks and XML documents."""
import subprocess
from pathlib import Path

from data import sales
from job import Job, whole_script

ROWS = {"workbook.csv": f"COPY ({sales(200_000)}) TO 'workbook.csv'"}
READ_ROWS = """object 'INPT' "in" { filename = "workbook.csv" };"""
WRITE_ROWS = """object 'OUTP' "out" { input = "in", filename = "out.csv", delimiter = "," };"""
TYPES = '"order_id:number", "quantity:number", "price:number", "freight:number"'
XML_COLUMNS = ["order_id", "customer", "price", "note"]
# Neither peer reads XML.
READ_WITH_ELEMENT_TREE = f"""
import csv, xml.etree.ElementTree as tree
with open("out.csv", "w") as out:
    writer = csv.writer(out, lineterminator="\\n")
    writer.writerow({XML_COLUMNS})
    writer.writerows([row.findtext(name) for name in {XML_COLUMNS}] for row in tree.parse("sales.xml").getroot())
"""


def saving(settings: str) -> str:
    return f"""{READ_ROWS} object 'OUTP' "out" {{ input = "in", {settings} }};"""


def save(settings: str) -> None:
    Path("save.int").write_text(whole_script(saving(settings)))
    subprocess.run(["penstock", "run", "-quiet", "save.int"], check=True)


JOBS = [
    Job("excel-read", "a 200,000-row workbook to CSV", needs=[*ROWS, "sales.xlsx"],
        makers={**ROWS, "sales.xlsx": lambda: save(
            f'output_type = "excel", filename = "sales.xlsx", types = {{ {TYPES}, "order_date:date" }}')},
        penstock="""object 'INPT' "in" { input_type = "excel", filename = "sales.xlsx" };""" + WRITE_ROWS,
        polars=["pl.read_excel('sales.xlsx').write_csv('out.csv', date_format='%Y/%m/%d')"]),
    Job("excel-write", "200,000 rows to a workbook", needs=list(ROWS), makers={**ROWS}, output="out.xlsx",
        to_text="pl.read_excel('out.xlsx').write_csv('out.csv')",
        penstock=saving(f'output_type = "excel", filename = "out.xlsx", types = {{ {TYPES} }}'),
        polars=["pl.read_csv('workbook.csv').write_excel('out.xlsx')"]),
    Job("xml-read", "four columns of a 200,000-row document to CSV", needs=[*ROWS, "sales.xml"],
        makers={**ROWS, "sales.xml": lambda: save('filename = "sales.xml", file_type = xml')},
        penstock=f"""object 'INPT' "in" {{ input_type = "xml", filename = "sales.xml", match = "/data/row",
            columns = {{ {", ".join(XML_COLUMNS)} }} }};""" + WRITE_ROWS,
        others={"ElementTree": ["/usr/bin/python3", "-c", READ_WITH_ELEMENT_TREE]}),
]
