"""A split's files hold the right rows, and appear together or not at all."""
import gzip
import os
import random
import resource
import signal
import stat
import subprocess
import tempfile
import unittest

from harness import PENSTOCK, ProgramTest, whole_script
from tables import from_csv, random_mode, random_text, to_csv

FEW_DESCRIPTORS = (resource.RLIMIT_NOFILE, 12)


def split(more=""):
    return f"""object 'INPT' "in" {{ filename = "in.csv" }}; object 'OUTP' "out" {{ output_type = "split", input = "in",
        filename_column = "k", filename_prefix = "out/", create_directory = "true", delimiter = ",", {more} }};"""


class Split(ProgramTest):
    def files(self):
        return {str(path.relative_to(self.folder / "out")): path.read_bytes().decode() if path.is_file() else None
                for path in (self.folder / "out").rglob("*")}

    def start(self, objects, limit=None):
        self.write("job.int", whole_script(objects))
        return subprocess.Popen([PENSTOCK, "run", "-quiet", "job.int"], cwd=self.folder, stderr=subprocess.PIPE,
                                preexec_fn=limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1]))))

    def finish(self, run, status=0):
        log = run.communicate()[1].decode()
        self.assertEqual(run.returncode, status, log)
        return log

    def test_against_a_model(self):
        rng = random.Random(51)
        for round_number in range(20):
            pieces = rng.choice([["a", "bc"], ["a", "\n", ",", '"']])
            rows = [[f"{round_number}-{rng.randrange(most)}", random_text(rng, pieces, 4), str(n)]
                    for most in [rng.choice([1, 3, 60])] for n in range(rng.choice([1, 600]))]
            self.write("in.csv", to_csv([["k", "text", "n"], *rows]))
            self.run_objects(split('reportfile = "report.txt"'), "-memory", rng.choice(["1K", "9M", "1G"]),
                             mode=random_mode(rng))
            expected = {}
            for row in rows:
                expected.setdefault(row[0], [["k", "text", "n"]]).append(row)
            self.assertEqual({name: from_csv(text) for name, text in self.files().items()
                              if name.startswith(f"{round_number}-")}, expected)
            self.assertEqual(from_csv(self.read("report.txt"), "\t")[1:],
                             [[f"out/{name}", str(len(lines) - 1)] for name, lines in expected.items()])

    def test_a_thousand_files_with_a_dozen_descriptors(self):
        self.write("in.csv", "k,n\n" + "".join(f"{n % 1000},{n}\n" for n in range(2000)))
        self.finish(self.start(split(), FEW_DESCRIPTORS))
        self.assertEqual(self.files(), {str(n): f"k,n\n{n},{n}\n{n},{n + 1000}\n" for n in range(1000)})

    def test_each_file_is_compressed_on_its_own(self):
        self.write("in.csv", "k,n\na,1\nb,2\na,3\n")
        for _ in range(2):
            self.run_objects(split('filename_extension = ".csv.gz", append = "true"'))
        self.assertEqual(gzip.decompress((self.folder / "out/a.csv.gz").read_bytes()), b"k,n\na,1\na,3\na,1\na,3\n")

    def test_a_full_disk_leaves_every_old_file(self):
        """When appending, the last file fails only after the others have got their rows."""
        self.write("in.csv", "k,n\nnew,1\nold,2\n" + "big,3\n" * 1000)
        for more, limit in (("", 3000), ('append = "true"', 9000)):
            old = {"old": "k,n\nold,0\n", "big": "k,n\n" + "big,0\n" * 1000}
            for name, text in old.items():
                self.write(f"out/{name}", text)
            self.assertIn("out/big", self.finish(self.start(split(more), (resource.RLIMIT_FSIZE, limit)), status=1))
            self.assertEqual(self.files(), old)

    def test_what_a_kill_leaves_is_cleared_by_the_next_run(self):
        """A FIFO among the files holds the run still after it has staged the first."""
        self.write("out/old", "old\n")
        os.mkfifo(self.folder / "out/fifo")
        for attempt in range(3):
            self.write("in.csv", f"k,n\nold,1\nnew{attempt},2\n" + "fifo,3\n" * 50000)
            with self.start(split(), FEW_DESCRIPTORS) as run, open(self.folder / "out/fifo", "rb"):
                run.kill()
            left = self.files()
            self.assertEqual(left["old"], "old\n")
            self.assertEqual([name[-4:] for name in left if "new" in name], [f"new{attempt}"])
            self.assertEqual([name for name in left if name[0] != "."], [name for name in left if name in ("old", "fifo")])
        self.write("in.csv", "k,n\nold,1\n")
        self.run_objects(split())
        self.assertEqual(self.files(), {"old": "k,n\nold,1\n", "fifo": None})

    def test_a_request_to_end_leaves_nothing(self):
        self.write("out/old", "old\n")
        os.mkfifo(self.folder / "out/fifo")
        self.write("in.csv", "k,n\nold,1\nnew,2\n" + "fifo,3\n" * 50000)
        with self.start(split(), FEW_DESCRIPTORS) as run, open(self.folder / "out/fifo", "rb"):
            self.assertGreater(len(self.files()), 2)
            run.terminate()
            self.assertEqual(run.wait(), -signal.SIGTERM)
        self.assertEqual(self.files(), {"old": "old\n", "fifo": None})

    def test_runs_that_append_at_once_lose_nothing(self):
        self.write("in.csv", "k,n\n" + "".join(f"{n % 5},{n}\n" for n in range(5000)))
        first = self.start(split('append = "true"'))
        others = [subprocess.Popen(first.args, cwd=self.folder, stderr=subprocess.PIPE) for _ in range(3)]
        for run in [first, *others]:
            self.finish(run)
        self.assertEqual(self.files(), {str(k): "k,n\n" + "".join(f"{k},{n}\n" for n in range(k, 5000, 5)) * 4
                                        for k in range(5)})

    def test_permissions_and_links_survive_and_a_link_shares_its_file(self):
        elsewhere = tempfile.TemporaryDirectory(dir="/dev/shm")
        self.addCleanup(elsewhere.cleanup)
        self.write("out/a", "old\n").chmod(0o640)
        (self.folder / "out/b").symlink_to("a")
        (self.folder / "out/far").symlink_to(f"{elsewhere.name}/far")
        self.write("in.csv", "k,n\na,1\nb,2\nfar,3\n")
        self.run_objects(split())
        self.assertEqual(self.files(), {"a": "k,n\na,1\nb,2\n", "b": "k,n\na,1\nb,2\n", "far": "k,n\nfar,3\n"})
        self.assertEqual(stat.S_IMODE((self.folder / "out/a").stat().st_mode), 0o640)
        self.assertEqual(os.listdir(elsewhere.name), ["far"])

    @unittest.skipUnless(os.geteuid() == 0, "only root may give a directory to any group")
    def test_a_new_file_gets_the_group_of_its_own_directory(self):
        (self.folder / "out/ward").mkdir(parents=True)
        os.chown(self.folder / "out/ward", -1, 12345)
        (self.folder / "out/ward").chmod(0o2770)
        self.write("in.csv", "k,n\nward/a,1\n")
        self.run_objects(split())
        self.assertEqual((self.folder / "out/ward/a").stat().st_gid, 12345)

    def test_neither_a_linked_directory_nor_an_absolute_value_leads_out(self):
        self.write("outside/kept", "kept\n")
        (self.folder / "out").mkdir()
        (self.folder / "out/link").symlink_to("../outside")
        for value, objects in (("link/kept", split()), ("link/new/file", split()),
                               (self.folder / "outside/kept", split().replace('"out/"', '""'))):
            self.write("in.csv", f"k,n\n{value},1\n")
            self.assertIn("leads outside", self.run_objects(objects, status=1).log)
            self.assertEqual([path.read_text() for path in (self.folder / "outside").iterdir()], ["kept\n"])
