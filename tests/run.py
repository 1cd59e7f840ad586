#!/usr/bin/env python3
"""Runs the case files, the Python tests and the unit tests, on all processors."""
import argparse
import multiprocessing
import os
import subprocess
import sys
import time
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
GROUPS = []


class UnitTest(unittest.TestCase):
    def __init__(self, program):
        super().__init__()
        self.program = program

    def id(self):
        return f"unit/{self.program.name}"

    def runTest(self):
        done = subprocess.run([self.program], capture_output=True, text=True, errors="replace", timeout=300)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


def flatten(suite):
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


def collect(build, words):
    """The tests of one class stay together, since they may share a server."""
    from case_files import load_cases
    by_class = {}
    for test in flatten(unittest.defaultTestLoader.discover(str(HERE))):
        by_class.setdefault(type(test), []).append(test)
    units = [UnitTest(build / "unit" / source.stem) for source in sorted((HERE / "unit").glob("*_test.c"))]
    groups = [*by_class.values(), *([test] for test in [*units, *load_cases()])]
    groups = [[test for test in group if not words or any(word in test.id() for word in words)] for group in groups]
    return [group for group in groups if group]


def run_group(index):
    result, start = unittest.TestResult(), time.monotonic()
    unittest.TestSuite(GROUPS[index]).run(result)
    failures = {getattr(test, "test_case", test).id(): trace for test, trace in result.failures + result.errors}
    passed = max(result.testsRun - len(failures) - len(result.skipped), 0)
    return passed, failures, len(result.skipped), time.monotonic() - start, GROUPS[index][0].id()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--sanitizer", default="")
    parser.add_argument("--times", action="store_true", help="list the groups that take over a second")
    parser.add_argument("words", nargs="*", help="run only the tests whose names hold one of these")
    options = parser.parse_args()
    os.environ.update(PENSTOCK_BUILD=str(options.build.resolve()), PENSTOCK_SANITIZER=options.sanitizer)
    GROUPS.extend(collect(options.build.resolve(), options.words))

    passed = failed = skipped = 0
    with multiprocessing.get_context("fork").Pool() as pool:
        for good, failures, left_out, seconds, first in pool.imap_unordered(run_group, range(len(GROUPS))):
            passed, failed, skipped = passed + good, failed + len(failures), skipped + left_out
            for name, trace in failures.items():
                print(f"FAILED {name}\n{trace[:6000]}", flush=True)
            if options.times and seconds > 1:
                print(f"{seconds:6.1f} s  {first}")
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
