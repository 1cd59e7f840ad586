"""What a scheduler needs of a run: conditions, restarts, a lock, a summary, and other spellings."""
import json
import subprocess

from harness import PENSTOCK, ProgramTest, penstock

SCRIPT = """version "1";
object 'PARM' "parms" { parms = { { name = "mode", default = "delta" }, { name = "feed", default = "in.csv" } } };
object 'TSKL' "Main" { { "first", "rest" } }; object 'TSKL' "rest" { { "full", "last" } };
object 'TASK' "first" { inputs = "in", output = "out" };
object 'TASK' "full" { inputs = "in", output = "out", when = "mode == 'full'" };
object 'TASK' "last" { inputs = "in", output = "out" };
object 'TASK' "spare" { };
object 'INPT' "in" { filename = `$feed` };
object 'OUTP' "out" { input = "in", filename = "out.txt" };"""


class Operations(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("job.int", SCRIPT)
        self.write("in.csv", "a,b\n1,2\nshort\n")

    def summary(self, *options):
        done = penstock(["run", "job.int", "-summary", "summary.json", *options], self.folder)
        summary = json.loads(self.read("summary.json"))
        self.assertEqual(summary["exit_status"], done.returncode)
        return summary

    def outcomes(self, *options):
        return [task["outcome"] for task in self.summary(*options)["tasks"]]

    def test_the_summary_gives_each_task(self):
        summary = self.summary()
        self.assertEqual(summary["exit_status"], 3)
        self.assertEqual([(task["task"], task["outcome"], task["rows_read"], task["rows_written"], task["rejects"])
                          for task in summary["tasks"]],
                         [("first", "completed", 1, 1, 1), ("full", "skipped", 0, 0, 0), ("last", "completed", 1, 1, 1)])

    def test_the_summary_gives_a_failure(self):
        summary = self.summary("-define", 'feed=no "such"\tfile.csv')
        self.assertEqual([task["outcome"] for task in summary["tasks"]], ["failed"])
        self.assertIn('cannot open no "such"\tfile.csv', summary["errors"][0]["message"])

    def test_when_and_from_choose_the_tasks(self):
        self.assertEqual(self.outcomes("-define", "mode=full"), ["completed"] * 3)
        self.assertEqual(self.outcomes("-define", "mode=full", "-from", "rest"), ["skipped", "completed", "completed"])
        self.assertEqual(self.outcomes("-define", "mode=full", "-from", "last"), ["skipped", "skipped", "completed"])
        self.assertIn("not among the tasks", self.summary("-from", "spare")["errors"][0]["message"])

    def test_a_lock_refuses_an_overlapping_run(self):
        with subprocess.Popen([PENSTOCK, "run", "job", "-lock", "-task", "first", "-define", "feed=-"], cwd=self.folder,
                              stdin=subprocess.PIPE, stderr=subprocess.PIPE) as holder:
            self.assertIn(b"Running", holder.stderr.readline())
            refused = penstock(["run", "job.int", "-lock"], self.folder)
            holder.communicate(b"a\n1\n")
        self.assertEqual(refused.returncode, 1)
        self.assertIn("another run of job.int holds the lock", refused.log)
        self.assertEqual(penstock(["run", "job.int", "-lock"], self.folder).returncode, 3)

    def test_check_drafts_the_synonyms_that_make_a_script_run(self):
        self.write("clean.csv", "a\nxyz\n")
        objects = """object 'INPT' "in" { file_name = "clean.csv" };
            object 'PROC' "p" { process_type = "calcs", input = "in", calcs = { { name = n, value = "lenght(a)" } } };
            object 'OUTP' "out" { input = "p", filename = "-" };"""
        self.write("names.txt", "")
        for expected in ("# attribute file_name = filename\n# type calcs = calc\n", "# function lenght = length\n"):
            draft = self.run_objects(objects, "-check", "-synonyms", "names.txt", status=1).stdout.decode()
            self.assertEqual(sorted(draft.splitlines()[1:]), expected.splitlines())
            self.write("names.txt", self.read("names.txt") + expected.replace("# ", ""))
        self.assertEqual(self.run_objects(objects, "-synonyms", "names.txt").stdout, b"a\tn\nxyz\t3\n")

    def test_a_connect_file_is_private(self):
        self.write("db.connect", "old").chmod(0o644)
        done = penstock(["run", "-save_connect_file", "db.connect"], self.folder, stdin=b"DSN=x;PWD=y\r\n")
        self.assertEqual((done.returncode, self.read("db.connect")), (0, "DSN=x;PWD=y\n"))
        self.assertEqual((self.folder / "db.connect").stat().st_mode & 0o777, 0o600)
