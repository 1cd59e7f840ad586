#!/usr/bin/env python3
"""Times each job on Penstock, DuckDB and Polars, checks that they agree, and prints a table."""
import argparse
import contextlib
import importlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import data
from job import Job, whole_script

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, build: Path, peers: Path, rounds: int) -> None:
        self.penstock = str(build / "penstock")
        self.duckdb = str(peers / "bin" / "duckdb")
        self.python = str(peers / "bin" / "python")
        self.rounds = rounds
        self.import_seconds = min(self.time([self.python, "-c", "import polars"]).seconds for _ in range(5))

    def query(self, sql: str) -> str:
        return subprocess.run([self.duckdb, "-csv", "-noheader", "-c", sql], check=True, stdout=subprocess.PIPE,
                              text=True).stdout.strip()

    def time(self, command: list[str], output: str = "") -> Timing:
        """Whole-process time and peak memory. GNU time, being small, keeps our own memory out of the peak."""
        if output:
            shutil.rmtree(output) if os.path.isdir(output) else Path(output).unlink(missing_ok=True)
        start = time.perf_counter()
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", "peak.txt", *command], check=True, stdout=subprocess.DEVNULL)
        return Timing(time.perf_counter() - start, int(Path("peak.txt").read_text()) / 1024)

    def digest(self, job: Job) -> str:
        """Depends on every cell, but not on the order of the rows or on how a number is spelt."""
        cells = "coalesce((round(try_cast(COLUMNS(*) AS DOUBLE), 4) + 0)::VARCHAR, COLUMNS(*)::VARCHAR, '')"
        digest = self.query(f"SELECT count(*), sum(hash(r)) FROM (SELECT {cells} FROM {job.read_back}) r")
        if not job.ordered_by:
            return digest
        keys = ", ".join(job.ordered_by)
        return digest + self.query(f"SELECT sum(hash(n, {keys})) FROM (SELECT row_number() OVER () AS n, {keys} "
                                   f"FROM {job.read_back})")

    def penstock_command(self, job: Job) -> list[str]:
        if isinstance(job.penstock, list):
            return [self.penstock, *job.penstock]
        Path(f"{job.name}.int").write_text(whole_script(job.penstock))
        return [self.penstock, "run", "-quiet", f"{job.name}.int"]

    def make_inputs(self, job: Job) -> None:
        for name in job.needs:
            maker = job.makers.get(name) or data.MAKERS[name]
            if not os.path.exists(name):
                self.query(data.MACROS + maker) if isinstance(maker, str) else maker()

    def measure(self, job: Job, with_peers: bool) -> dict[str, Timing]:
        """The best of several rounds, in which the programs take turns."""
        forms = {"Penstock": [self.penstock_command(job)]}
        if with_peers:
            forms["DuckDB"] = [[self.duckdb, "-c", sql] for sql in job.duckdb]
            forms["Polars"] = [[self.python, "-c", f"import polars as pl\n{code}"] for code in job.polars]
            forms.update({name: [command] for name, command in job.others.items()})
        chosen = {name: min(commands, key=lambda command: self.time(command, job.output).seconds)
                  for name, commands in forms.items() if commands}
        timings: dict[str, list[Timing]] = {name: [] for name in chosen}
        digests = {}
        for number in range(self.rounds):
            for name, command in chosen.items():
                timings[name].append(self.time(command, job.output))
                if number == 0 and with_peers:
                    digests[name] = self.digest(job)
        if len(set(digests.values())) > 1:
            sys.exit(f"{job.name}: the results differ: {digests}")
        best = {name: min(each, key=lambda timing: timing.seconds) for name, each in timings.items()}
        if "Polars" in best and not job.counts_import:
            best["Polars"] = Timing(best["Polars"].seconds - self.import_seconds, best["Polars"].megabytes)
        return best


def row(job: Job, timings: dict[str, Timing]) -> str:
    def shown(name: str) -> str:
        return f"{timings[name].seconds:.3f} s, {timings[name].megabytes:.0f} MB" if name in timings else "-"
    peers = [timing.seconds for name, timing in timings.items() if name != "Penstock"]
    ratio = min(peers, default=0) / timings["Penstock"].seconds
    others = "; ".join(f"{name} {shown(name)}" for name in job.others)
    verdict = f"{ratio:.1f}{'' if ratio >= job.target else ' (short)'}" if peers else "-"
    return (f"| {job.name} | {job.what} | {shown('Penstock')} | {shown('DuckDB')} | {shown('Polars')} | {others} | "
            f"{verdict} | {job.target:g} |")


def install_peers(peers: Path) -> None:
    if (peers / "bin" / "duckdb").exists():
        return
    if not shutil.which("micromamba"):
        sys.exit("The benchmark installs DuckDB and Polars from conda-forge with micromamba, which is not on PATH.")
    subprocess.run(["micromamba", "create", "-q", "-y", "-p", str(peers), "-c", "conda-forge", "duckdb-cli", "polars",
                    "fastexcel", "python"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--peers", type=Path, help="where DuckDB and Polars are, or are to be, installed")
    parser.add_argument("--data", type=Path, help="a memory-backed folder in which to keep the files between runs")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--alone", action="store_true", help="time Penstock only")
    parser.add_argument("names", nargs="*", help="jobs, or files in bench/jobs, to run; by default all")
    options = parser.parse_args()
    build = options.build.resolve()
    peers = (options.peers or build / "peers").resolve()
    install_peers(peers)
    jobs: list[Job] = [job for path in sorted((HERE / "jobs").glob("*.py"))
                       for job in importlib.import_module(f"jobs.{path.stem}").JOBS
                       if not options.names or job.name in options.names or path.stem in options.names]

    with tempfile.TemporaryDirectory(prefix="penstock-bench-", dir="/dev/shm") as scratch:
        os.makedirs(options.data or scratch, exist_ok=True)
        os.chdir(options.data or scratch)
        os.environ["PATH"] = f"{build}{os.pathsep}{os.environ['PATH']}"
        bench = Bench(build, peers, options.rounds)
        polars = subprocess.check_output([bench.python, "-c", "import polars; print(polars.__version__)"], text=True)
        print(f"DuckDB {bench.query('SELECT version()')}, Polars {polars.strip()}, {os.cpu_count()} processors\n")
        print("| Job | What it does | Penstock | DuckDB | Polars | Others | Times faster | Target |\n" + "|---" * 8 + "|")
        for job in jobs:
            bench.make_inputs(job)
            with job.setting() if job.setting else contextlib.nullcontext():
                print(row(job, bench.measure(job, not options.alone)), flush=True)


if __name__ == "__main__":
    main()
