"""What the tests share: where the program is, the ways in which it is run, and a scratch folder for each test."""
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PENSTOCK_BUILD", ROOT / "build"))
PENSTOCK = BUILD / "penstock"
SANITIZER = os.environ.get("PENSTOCK_SANITIZER", "")
SAMPLES = ROOT.parent / "shared" / "samples"

sys.path.append(str(ROOT / "bench"))
from job import whole_script  # noqa: E402

_AVX2 = "avx2" if " avx2 " in Path("/proc/cpuinfo").read_text() else "scalar"

# Name: (environment, options). Every mode must give the same bytes.
MODES = {
    "default": ({}, []),
    "tiny morsels": ({"PENSTOCK_MORSEL_BYTES": "7", "PENSTOCK_SIMD": _AVX2}, ["-threads", "3"]),
    "scalar": ({"PENSTOCK_SIMD": "scalar"}, ["-threads", "1"]),
    "spilling": ({"PENSTOCK_MORSEL_BYTES": "150"}, ["-threads", "2", "-memory", "1K"]),
}
if SANITIZER == "thread":
    MODES = {name: MODES[name] for name in ("tiny morsels", "spilling")}

needs_samples = unittest.skipUnless(SAMPLES.is_dir(), "the public sample files are not beside the checkout")
without_sanitizer = unittest.skipIf(SANITIZER, "a sanitizer changes what this measures")


def penstock(arguments, folder, mode=None, env=None, stdin=b"", timeout=120):
    """Runs the program. `mode` is a name in MODES, or an (environment, options) pair."""
    mode_env, options = MODES[mode] if isinstance(mode, str) else mode or ({}, [])
    done = subprocess.run([PENSTOCK, *arguments[:1], *options, *arguments[1:]], cwd=folder, input=stdin,
                          capture_output=True, timeout=timeout, env={**os.environ, **mode_env, **(env or {})})
    done.log = done.stderr.decode(errors="replace")
    assert done.returncode in range(4) and "Sanitizer" not in done.log and "runtime error:" not in done.log, \
        f"crashed with status {done.returncode}:\n{done.log}"
    return done


class ProgramTest(unittest.TestCase):
    """A test that runs the program in a folder of its own."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="penstock-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def run_objects(self, objects, *options, status=0, **how):
        """Runs one task made of the objects, and checks its exit status unless that is None."""
        self.write("job.int", whole_script(objects))
        done = penstock(["run", "job.int", *options], self.folder, **how)
        if status is not None:
            self.assertEqual(done.returncode, status, done.log)
        return done

    def peak_megabytes(self, objects, *options):
        self.write("job.int", whole_script(objects))
        done = subprocess.run(["/usr/bin/time", "-f", "%M", PENSTOCK, "run", "job.int", "-threads", "2", *options],
                              cwd=self.folder, capture_output=True, text=True, env={"TMPDIR": str(self.folder)})
        self.assertEqual(done.returncode, 0, done.stderr)
        return int(done.stderr.split()[-1]) / 1024
