"""What a benchmark job is. Each file in jobs/ lists some in JOBS."""
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, ContextManager


@dataclass(frozen=True)
class Job:
    """All three programs run in the data folder, and write `output` there."""

    name: str
    what: str
    # The objects of one task, or else the arguments of a whole command.
    penstock: str | list[str]
    # Each peer's forms of the job. The fastest counts. `pl` is Polars.
    duckdb: list[str] = field(default_factory=list)
    polars: list[str] = field(default_factory=list)
    # Other programs to compare with, by name.
    others: dict[str, list[str]] = field(default_factory=dict)
    target: float = 1
    # The files that the job reads, as keys of data.MAKERS or of `makers`: DuckDB statements, or a function.
    needs: list[str] = field(default_factory=lambda: ["sales.csv"])
    makers: dict[str, str | Callable[[], None]] = field(default_factory=dict)
    output: str = "out.csv"
    # DuckDB's way to read the output back as text, to see that all agree.
    read_back: str = "read_csv('out.csv', all_varchar = true, header = true, delim = ',', quote = '\"', escape = '\"')"
    # Polars code that first turns an output that DuckDB cannot read into one that it can.
    to_text: str = ""
    # Columns whose order of rows must agree too.
    ordered_by: list[str] = field(default_factory=list)
    counts_import: bool = False
    # Holds a server open while the job runs.
    setting: Callable[[], ContextManager[None]] | None = None


def whole_script(objects: str) -> str:
    """A script whose one task, "job", uses all of the objects."""
    def names(kind: str) -> str:
        return ", ".join(re.findall(rf"object '{kind}' (\"[^\"]*\")", objects))
    return (f"version \"1\"; object 'TSKL' \"Main\" {{ {{ \"job\" }} }}; object 'TASK' \"job\" {{ "
            f"inputs = {{ {names('INPT')} }}, processes = {{ {names('PROC')} }}, output = {{ {names('OUTP')} }} }};\n"
            + objects)


def run_task(objects: str) -> None:
    """For making a job's input with Penstock itself."""
    Path("make.int").write_text(whole_script(objects))
    subprocess.run(["penstock", "run", "-quiet", "make.int"], check=True)
