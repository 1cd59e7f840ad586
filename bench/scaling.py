"""How Penstock's time changes with threads, and with ten times the rows on disk."""
import os
import shutil
import tempfile
from pathlib import Path

from bench import Bench
from job import Job

TIMES = 10


def copy_rows(source: Path, target: Path, times: int) -> None:
    with source.open("rb") as rows, target.open("wb") as copy:
        copy.write(rows.readline())
        start = rows.tell()
        for _ in range(times):
            rows.seek(start)
            shutil.copyfileobj(rows, copy, 1 << 24)
        os.fsync(copy.fileno())


def writing_share(bench: Bench, job: Job, command: list[str], seconds: float) -> float:
    """The part of the time that goes when the output is thrown away."""
    Path(job.output).unlink()
    os.symlink(os.devnull, job.output)
    unwritten = bench.best(command, "").seconds
    Path(job.output).unlink()
    return max(1 - unwritten / seconds, 0)


def print_threads(bench: Bench, jobs: list[Job]) -> None:
    """By Amdahl's law, a serial share s lets two threads go 2 / (1 + s) times as fast as one."""
    print("| Job | 1 thread | 2 threads | Gain | Serial share | Writing |\n" + "|---" * 6 + "|")
    for job in jobs:
        bench.make_inputs(job)
        alone, paired = ([*bench.penstock_command(job), "-threads", count] for count in "12")
        one, two = (bench.best(command, job.output).seconds for command in (alone, paired))
        print(f"| {job.name} | {one:.3f} s | {two:.3f} s | {one / two:.2f} | {max(2 * two / one - 1, 0):.0%} | "
              f"{writing_share(bench, job, alone, one):.0%} |", flush=True)


def print_growth(bench: Bench, jobs: list[Job], disk: Path) -> None:
    """Each job's first input is repeated, and any other stays as it is."""
    print("| Job | 5 million rows | 50 million | Times as long | Peak memory |\n" + "|---" * 5 + "|")
    source = Path.cwd()
    with tempfile.TemporaryDirectory(dir=disk) as scratch:
        os.environ["TMPDIR"] = scratch
        for job in jobs:
            os.chdir(source)
            bench.make_inputs(job)
            timings = []
            for size in ("small", "large"):
                os.makedirs(Path(scratch, size), exist_ok=True)
                os.chdir(Path(scratch, size))
                for name in (name for name in job.needs if not os.path.exists(name)):
                    copy_rows(source / name, Path(name), TIMES if size == "large" and name == job.needs[0] else 1)
                timings.append(bench.best([*bench.penstock_command(job), "-memory", "1G"], job.output))
            small, large = timings
            print(f"| {job.name} | {small.seconds:.2f} s | {large.seconds:.2f} s | {large.seconds / small.seconds:.1f} | "
                  f"{large.megabytes:.0f} MB |", flush=True)
        os.chdir(source)
