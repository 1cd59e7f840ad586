#!/usr/bin/env python3
"""Times each job on Penstock, DuckDB and Polars, checks that they agree, and prints a table."""
import argparse
import contextlib
import importlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import preview
import scaling
from bench import Bench, Timing
from job import Job

HERE = Path(__file__).resolve().parent
PEER_PACKAGES = ["duckdb-cli", "polars", "fastexcel", "xlsxwriter", "python"]
HEADLINE = ["calc", "squash-small", "squash-large", "lookup", "sort", "join", "quoted", "cbase-build", "dive"]


def lead(timings: dict[str, Timing]) -> float:
    """How many times as fast as the fastest peer; 0 if there is none."""
    peers = [timing.seconds for name, timing in timings.items() if name != "Penstock"]
    return min(peers, default=0) / timings["Penstock"].seconds


def row(job: Job, timings: dict[str, Timing]) -> str:
    def shown(name: str) -> str:
        return f"{timings[name].seconds:.3f} s, {timings[name].megabytes:.0f} MB" if name in timings else "-"
    ratio = lead(timings)
    others = "; ".join(f"{name} {shown(name)}" for name in job.others)
    verdict = f"{ratio:.{1 + (ratio < 1)}f}{'' if ratio >= job.target else ' (short)'}" if ratio else "-"
    return (f"| {job.name} | {job.what} | {shown('Penstock')} | {shown('DuckDB')} | {shown('Polars')} | {others} | "
            f"{verdict} | {job.target:g} |")


def compare(bench: Bench, jobs: list[Job], with_peers: bool) -> None:
    print("| Job | What it does | Penstock | DuckDB | Polars | Others | Times faster | Target |\n" + "|---" * 8 + "|")
    leads = {}
    for job in jobs:
        bench.make_inputs(job)
        with job.setting() if job.setting else contextlib.nullcontext():
            timings = bench.measure(job, with_peers)
        leads[job.name] = lead(timings)
        print(row(job, timings), flush=True)
    if all(leads.get(name) for name in HEADLINE):
        print(f"\nGeometric mean of the headline jobs: {statistics.geometric_mean(leads[name] for name in HEADLINE):.1f}")


def install_peers(peers: Path) -> None:
    if all(any(peers.glob(f"conda-meta/{package}-*")) for package in PEER_PACKAGES):
        return
    if not shutil.which("micromamba"):
        sys.exit("The benchmark installs DuckDB and Polars from conda-forge with micromamba, which is not on PATH.")
    subprocess.run(["micromamba", "create", "-q", "-y", "-p", str(peers), "-c", "conda-forge", *PEER_PACKAGES], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--peers", type=Path, help="where DuckDB and Polars are, or are to be, installed")
    parser.add_argument("--data", type=Path, help="a memory-backed folder in which to keep the files between runs")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--alone", action="store_true", help="time Penstock only")
    parser.add_argument("--threads", action="store_true", help="time Penstock on one thread and on two")
    parser.add_argument("--growth", action="store_true", help="time Penstock on ten times the rows, in the build folder")
    parser.add_argument("--preview", action="store_true", help="time the studio's preview")
    parser.add_argument("names", nargs="*", help='jobs, files in bench/jobs, or "headline"; by default all')
    options = parser.parse_args()
    build = options.build.resolve()
    peers = (options.peers or build / "peers").resolve()
    install_peers(peers)
    names = options.names + HEADLINE * ("headline" in options.names)
    jobs: list[Job] = [job for path in sorted((HERE / "jobs").glob("*.py"))
                       for job in importlib.import_module(f"jobs.{path.stem}").JOBS
                       if not names or job.name in names or path.stem in names]

    with tempfile.TemporaryDirectory(prefix="penstock-bench-", dir="/dev/shm") as scratch:
        os.makedirs(options.data or scratch, exist_ok=True)
        os.chdir(options.data or scratch)
        os.environ["PATH"] = f"{build}{os.pathsep}{os.environ['PATH']}"
        bench = Bench(build, peers, options.rounds)
        polars = subprocess.check_output([bench.python, "-c", "import polars; print(polars.__version__)"], text=True)
        print(f"DuckDB {bench.query('SELECT version()')}, Polars {polars.strip()}, {os.cpu_count()} processors\n")
        if options.threads:
            scaling.print_threads(bench, jobs)
        elif options.preview:
            preview.print_previews(bench, jobs)
        elif options.growth:
            scaling.print_growth(bench, jobs, build)
        else:
            compare(bench, jobs, not options.alone)


if __name__ == "__main__":
    main()
