#!/usr/bin/env python3
"""Runs the fuzzer on each parser in turn, starting from the inputs that the test cases hold."""
import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from case_files import CASES, content, load_cases  # noqa: E402
from harness import ROOT, SAMPLES, whole_script  # noqa: E402

# The endings of the files that each target starts from.
TARGETS = {"script": ".int", "calc": ".calc", "qual": ".qual", "delimited": ".csv", "dictionary": ".dic", "dbf": ".dbf",
           "jsonl": ".jsonl", "xlsx": ".xlsx", "parquet": (".parquet", ".cbase"), "spectre": ".dive",
           "model": ".mdl", "studio": ".request"}
EDITS = [{"op": "set", "id": "INPT:in", "attribute": "aliases", "value": ["a=b", {"name": "c"}]},
         {"op": "rename", "id": "INPT:in", "name": "x"}, {"op": "add", "id": "PROC:p"}, {"op": "delete", "id": "OUTP:out"}]


def known_inputs():
    for case in load_cases():
        script = whole_script("".join(body for kind, _, body in case.sections if kind == "objects"))
        yield "job.int", script.encode()
        yield ".request", json.dumps({"path": "job.int", "text": script, "edits": EDITS}).encode()
        for kind, argument, body in case.sections:
            if kind in ("file", "script"):
                name, data = content(argument, body)
                yield name or "job.int", data
    for path in CASES.rglob("*.case"):
        text = path.read_text(encoding="utf-8")
        yield from ((".calc", formula.encode()) for formula in re.findall(r"^(.*)→", text, re.MULTILINE))
        yield from ((".qual", test.encode()) for test in re.findall(r'qual_str = "([^"]*)"', text))
    for path in [*SAMPLES.rglob("*.*"), *(ROOT / "tests" / "fixtures").rglob("*.*")]:
        yield path.name, path.read_bytes()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--seconds", default="600", help="for each target")
    parser.add_argument("targets", nargs="*", default=list(TARGETS))
    options = parser.parse_args()
    build, inputs, failed = options.build.resolve(), list(known_inputs()), []
    for target in options.targets:
        corpus = build / "corpus" / target
        corpus.mkdir(parents=True, exist_ok=True)
        for name, data in inputs:
            if name.endswith(TARGETS[target]) and len(data) <= 20000:
                (corpus / hashlib.sha1(data).hexdigest()).write_bytes(data)
        # The studio's answers are not freed, so its fuzzer is restarted now and then.
        options_for_leaks = ["-fork=1", "-detect_leaks=0"] * (target == "studio")
        env = {**os.environ, "FUZZ_TARGET": target, "ASAN_OPTIONS": f"detect_leaks={int(not options_for_leaks)}"}
        with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
            done = subprocess.run([build / "fuzz", corpus, f"-max_total_time={options.seconds}", "-timeout=20",
                                   f"-artifact_prefix={build}/{target}-", *options_for_leaks], cwd=scratch,
                                  capture_output=True, text=True, errors="replace", env=env)
        print(f"{target}:", "\n".join(done.stderr.splitlines()[-70 if done.returncode else -1:]), flush=True)
        failed += [target] * bool(done.returncode)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
