"""The progress bar appears on a terminal, and nowhere else."""
import os
import pty
import subprocess
import time

from harness import PENSTOCK, ProgramTest, whole_script

COPY = """object 'INPT' "in" { filename = "in.csv" }; object 'OUTP' "out" { input = "in", filename = "-" };"""


class Terminal(ProgramTest):
    def log_of_slow_run(self, reader, writer):
        """The run lasts as long as we take to read its output."""
        self.write("in.csv", "a,b\n" + "1,some text\n" * 400000)
        self.write("job.int", whole_script(COPY))
        with subprocess.Popen([PENSTOCK, "run", "job.int", "-threads", "1"], cwd=self.folder, stdout=subprocess.PIPE,
                              stderr=writer) as run:
            os.close(writer)
            run.stdout.read(1)
            time.sleep(0.7)
            run.stdout.read()
        log = b""
        while b"Finished" not in log:
            log += os.read(reader, 4096)
        os.close(reader)
        return log.decode()

    def test_a_terminal_gets_a_bar_that_is_then_removed(self):
        self.assertRegex(self.log_of_slow_run(*pty.openpty()), r"\r  \[[# ]{20}\] +\d+%  \d+ MB/s  \d+:\d\d left\x1b\[K"
                                                               r"(.|\r)*\r\x1b\[K  in: 400000 rows read")

    def test_a_pipe_gets_none(self):
        self.assertNotIn("\r", self.log_of_slow_run(*os.pipe()))
