"""An output is whole or untouched, whatever happens to the run."""
import os
import resource
import signal
import stat
import subprocess

from harness import BUILD, PENSTOCK, ProgramTest, whole_script, without_sanitizer

ROWS = "n,text\n" + "".join(f"{n},some text to fill the line\n" for n in range(100000))


def copy(source="in.csv", target="out.csv", writing=""):
    return f"""object 'INPT' "in" {{ filename = "{source}" }};
        object 'PROC' "p" {{ process_type = "calc", input = "in", calcs = {{ {{ name = "n", value = "n + 0",
            update = "true" }} }} }};
        object 'OUTP' "out" {{ input = "p", filename = "{target}", delimiter = ",", {writing} }};"""


class Outputs(ProgramTest):
    def start(self, objects, **how):
        self.write("job.int", whole_script(objects))
        return subprocess.Popen([PENSTOCK, "run", "job.int"], cwd=self.folder, stderr=subprocess.PIPE, **how)

    def assert_untouched(self, old):
        self.assertEqual(self.read("out.csv"), old)
        self.assertEqual({path.name for path in self.folder.iterdir()} - {"in.csv"}, {"job.int", "out.csv"})

    def test_a_late_failure_leaves_the_old_file(self):
        self.write("in.csv", ROWS + "bad,row\n")
        for writing in ("", 'append = "true"'):
            self.write("out.csv", "n,text\n1,old\n")
            self.assertIn("row 100001", self.run_objects(copy(writing=writing), status=1).log)
            self.assert_untouched("n,text\n1,old\n")

    def test_a_kill_leaves_the_old_file_and_nothing_else(self):
        self.write("out.csv", "old\n")
        for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT):
            with self.start(copy("-"), stdin=subprocess.PIPE,
                            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
                run.stdin.write(ROWS.encode())
                run.stdin.flush()
                run.send_signal(number)
                self.assertEqual(run.wait(), -number)
            self.assert_untouched("old\n")

    def test_a_full_disk_leaves_the_old_file(self):
        self.write("in.csv", ROWS)
        for writing, old, limit in (("", "old\n", len(ROWS) // 2), ('append = "true"', ROWS, len(ROWS) * 3 // 2)):
            self.write("out.csv", old)
            with self.start(copy(writing=writing),
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))) as run:
                self.assertIn(b"cannot write out.csv", run.stderr.read())
                self.assertEqual(run.wait(), 1)
            self.assert_untouched(old)

    def test_permissions_and_links_survive(self):
        self.write("in.csv", "n,text\n1,a\n")
        self.write("real/file.csv", "old\n").chmod(0o640)
        (self.folder / "out.csv").symlink_to("real/file.csv")
        self.run_objects(copy())
        self.assertTrue((self.folder / "out.csv").is_symlink())
        self.assertEqual(self.read("real/file.csv"), "n,text\n1,a\n")
        self.assertEqual(stat.S_IMODE((self.folder / "real/file.csv").stat().st_mode), 0o640)

    def test_runs_that_append_at_once_lose_nothing(self):
        self.write("in.csv", ROWS)
        self.write("job.int", whole_script(copy(writing='append = "true"')))
        runs = [subprocess.Popen([BUILD / "integ", "-quiet", "job"], cwd=self.folder) for _ in range(4)]
        self.assertEqual([run.wait() for run in runs], [0] * 4)
        self.assertTrue(self.read("out.csv") == ROWS + ROWS.removeprefix("n,text\n") * 3)

    def test_a_fifo_is_written_directly(self):
        self.write("in.csv", ROWS)
        os.mkfifo(self.folder / "pipe")
        with self.start(copy(target="pipe")) as run:
            self.assertTrue(self.read("pipe") == ROWS)
            self.assertEqual(run.wait(), 0)

    def test_a_closed_pipe_ends_the_run_quietly(self):
        self.write("in.csv", ROWS)
        with self.start(copy(target="-"), stdout=subprocess.PIPE) as run:
            self.assertEqual(run.stdout.readline(), b"n,text\n")
            run.stdout.close()
            self.assertNotIn(b"Error", run.stderr.read())
            self.assertEqual(run.wait(), 0)

    def test_an_earlier_rejects_file_is_kept_and_a_new_one_is_private(self):
        self.write("in.csv", "n,text\n1,a\nshort\n")
        for _ in range(3):
            self.run_objects(copy(), status=3)
        files = list(self.folder.glob("job.int.rejects*"))
        self.assertEqual([stat.S_IMODE(path.stat().st_mode) for path in files], [0o600] * 3)


class Memory(ProgramTest):
    @without_sanitizer
    def test_large_jobs_stay_within_the_limit_and_give_the_same_bytes(self):
        self.write("in.csv", "n,text\n" + "".join(f"{n * 7919 % 1000003},{'filler ' * 14}{n}\n" for n in range(1000000)))
        self.assertLess(self.peak_megabytes(copy()), 32)
        for process in ('"sort", input = "in", sort_columns = "n"',
                        '"squash", input = "in", dimensions = "n", other_columns = "text"',
                        '"join", input = { "in", "in" }, multijoins = { { n, n }, { text, text } }',
                        '"lookup", input = { "in", "in" }, joins = { n, n }'):
            objects = f"""object 'INPT' "in" {{ filename = "in.csv" }}; object 'PROC' "p" {{ process_type = {process} }};
                          object 'OUTP' "out" {{ input = "p", filename = "out.csv" }};"""
            self.assertGreater(self.peak_megabytes(objects), 100)
            in_memory = (self.folder / "out.csv").read_bytes()
            self.assertLess(self.peak_megabytes(objects, "-memory", "32M"), 64, process)
            self.assertTrue((self.folder / "out.csv").read_bytes() == in_memory, process)
            self.assertEqual(len(list(self.folder.iterdir())), 3)
