"""Fails the Nth allocation, read, write, sync and rename, for every N, in typical jobs; and kills the run there."""
import itertools
import os
import shutil
import subprocess

from harness import BUILD, PENSTOCK, ProgramTest, whole_script, without_sanitizer

ROWS = "k,n\n" + "".join(f"key {n * 7 % 40},{n}\n" for n in range(400))
OLD = b"k,n\nold,1\n"
READ = """object 'INPT' "in" { filename = "in.csv" };"""


def job(process, writing='filename = "out.csv", delimiter = ","'):
    return f"""{READ} object 'PROC' "p" {{ process_type = {process} }}; object 'OUTP' "out" {{ input = "p", {writing} }};"""


CALC = '"calc", input = "in", calcs = { { name = n, value = "n * 2", update = true } }'
JOBS = {
    "replace": job(CALC),
    "append": job(CALC, 'filename = "out.csv", delimiter = ",", append = true'),
    "encode": job(CALC, 'filename = "out.csv", encoding = "unicode"'),
    "sort": job('"sort", input = "in", sort_columns = k'),
    "squash": job('"squash", input = "in", dimensions = k, summary = n'),
    "lookup": job('"lookup", input = { "in", "in" }, joins = { n, n }'),
    "cbase": job(CALC, 'output_type = "cbase", output = "out.csv"'),
    "model": job(CALC, 'output_type = "builder", output = "out.csv", journal = "", dimensions = k, detail_summary = n'),
}


@without_sanitizer
class Faults(ProgramTest):
    def attempt(self, fault=""):
        """Returns the finished run, and whether the fault struck."""
        mark = self.folder / "struck"
        done = subprocess.run([PENSTOCK, "run", "work/job.int", "-threads", "2", "-memory", "64K"], cwd=self.folder,
                              capture_output=True, text=True, timeout=60,
                              env={"LD_PRELOAD": str(BUILD / "libfaults.so"), "FAULT": fault, "FAULT_MARK": str(mark),
                                   "TMPDIR": str(self.folder / "work"), "PENSTOCK_MORSEL_BYTES": "2000",
                                   "SOURCE_DATE_EPOCH": "0"})
        struck = mark.exists()
        mark.unlink(missing_ok=True)
        return done, struck

    def lay_out(self, objects):
        shutil.rmtree(self.folder / "work", ignore_errors=True)
        self.write("work/job.int", whole_script(objects))
        self.write("work/in.csv", ROWS)
        self.write("work/out.csv", OLD)

    def output(self):
        return (self.folder / "work/out.csv").read_bytes()

    def each_fault(self, kinds, suffix=""):
        for name, objects in JOBS.items():
            self.lay_out(objects)
            self.assertEqual(self.attempt()[0].returncode, 0, name)
            right = self.output()
            for kind in kinds:
                for n in itertools.count(1):
                    self.lay_out(objects)
                    done, struck = self.attempt(f"{kind}:{n}{suffix}")
                    if not struck:
                        self.assertTrue(n > 1 or (name, kind) == ("append", "rename"), f"{name} makes no {kind} call")
                        break
                    yield f"{name}, {kind} {n}:\n{done.stderr}", done, right

    def assert_no_litter(self, where):
        self.assertEqual(sorted(os.listdir(self.folder / "work")), ["in.csv", "job.int", "out.csv"], where)

    def test_a_failed_call_gives_the_right_result_or_an_error_and_the_old_file(self):
        for where, done, right in self.each_fault(["allocate", "read", "write", "sync", "rename"]):
            self.assertIn(done.returncode, (0, 1), where)
            self.assertEqual("Error" in done.stderr, done.returncode == 1, where)
            if "out of memory" in done.stderr:  # which ends the process as a kill does
                self.assert_recovers(where, right)
                continue
            self.assertEqual(self.output(), OLD if done.returncode else right, where)
            self.assert_no_litter(where)

    def assert_recovers(self, where, right):
        """The next run finds the old file or the new one, whole, and clears up."""
        self.write("work/job.int", whole_script(job('"alias", input = "in"', 'filename = "out.csv", min_rows = 999')))
        self.attempt()
        self.assertIn(self.output(), (OLD, right), where)
        self.write("work/job.int", whole_script(JOBS["replace"]))
        self.assertEqual(self.attempt()[0].returncode, 0, where)
        self.assert_no_litter(where)

    def test_the_run_after_a_kill_finds_a_whole_file(self):
        for where, done, right in self.each_fault(["write", "sync", "rename"], ":kill"):
            self.assertEqual(done.returncode, -9, where)
            self.assert_recovers(where, right)


class ChangingFiles(ProgramTest):
    def test_an_input_that_is_cut_while_it_is_read_fails_the_task(self):
        path = self.write("in.csv", "k,n\n" + "some key,12345\n" * 1000000)
        self.write("job.int", whole_script(job('"alias", input = "in"', 'filename = "-"')))
        with subprocess.Popen([PENSTOCK, "run", "job.int", "-threads", "2"], cwd=self.folder, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as run:
            run.stdout.read(100)
            os.truncate(path, 8000000)
            log = run.communicate()[1].decode()
        self.assertEqual(run.returncode, 1)
        self.assertIn("in.csv was cut short while it was being read", log)

    def test_runs_that_replace_one_file_at_once_leave_one_of_theirs(self):
        for name in "abcd":
            self.write(f"{name}.csv", "k\n" + f"{name}\n" * 100000)
            self.write(f"{name}.int", whole_script(job('"alias", input = "in"').replace("in.csv", f"{name}.csv")))
        runs = [subprocess.Popen([PENSTOCK, "run", "-quiet", name], cwd=self.folder) for name in "abcd" * 3]
        self.assertEqual({run.wait() for run in runs}, {0})
        self.assertIn(self.read("out.csv"), [self.read(f"{name}.csv") for name in "abcd"])
        self.assertEqual(len(os.listdir(self.folder)), 9)
