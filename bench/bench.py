"""Runs and times one job on Penstock and its peers, and checks that they agree."""
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import data
from job import Job, whole_script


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

    def time(self, command: list[str], output: str = "", most_seconds: float = 0) -> Timing:
        """Whole-process time and peak memory. GNU time, being small, keeps our own memory out of the peak."""
        limit = ["timeout", "--signal=KILL", "--foreground", str(most_seconds)] if most_seconds else []
        if output:
            shutil.rmtree(output) if os.path.isdir(output) else Path(output).unlink(missing_ok=True)
        start = time.perf_counter()
        done = subprocess.run(["/usr/bin/time", "-qf", "%M", "-o", "peak.txt", *limit, *command], stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        if not most_seconds or seconds < most_seconds:
            done.check_returncode()
        return Timing(seconds, int(Path("peak.txt").read_text()) / 1024)

    def best(self, command: list[str], output: str) -> Timing:
        """Runs follow at once, since a virtual machine's host takes back idle memory and is slow to return it."""
        return min((self.time(command, output) for _ in range(self.rounds)), key=lambda timing: timing.seconds)

    def fastest(self, commands: list[list[str]], output: str) -> list[str]:
        """A form is stopped once it has lost."""
        best, least = commands[0], 0.0
        for command in commands if len(commands) > 1 else []:
            seconds = self.time(command, output, least).seconds
            if not least or seconds < least:
                best, least = command, seconds
        return best

    def digest(self, job: Job) -> str:
        """Depends on every cell, but not on the order of the rows or on how a number is spelt."""
        if job.to_text:
            subprocess.run([self.python, "-c", f"import polars as pl\n{job.to_text}"], check=True)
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
        forms = {"Penstock": [self.penstock_command(job)]}
        if with_peers:
            forms["DuckDB"] = [[self.duckdb, "-c", sql] for sql in job.duckdb]
            forms["Polars"] = [[self.python, "-c", f"import polars as pl\n{code}"] for code in job.polars]
            forms.update({name: [command] for name, command in job.others.items()})
        chosen = {name: self.fastest(commands, job.output) for name, commands in forms.items() if commands}
        best: dict[str, Timing] = {}
        digests: dict[str, str] = {}
        by_checksum: dict[bytes, str] = {}
        for name, command in chosen.items():
            best[name] = self.best(command, job.output)
            if with_peers:
                checksum = subprocess.check_output(["cksum", job.output]) if os.path.isfile(job.output) else name.encode()
                digests[name] = by_checksum[checksum] = by_checksum.get(checksum) or self.digest(job)
        if len(set(digests.values())) > 1:
            sys.exit(f"{job.name}: the results differ: {digests}")
        if "Polars" in best and not job.counts_import:
            best["Polars"] = Timing(best["Polars"].seconds - self.import_seconds, best["Polars"].megabytes)
        return best
