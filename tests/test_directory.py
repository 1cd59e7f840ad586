"""What the directory input says of entries that a case file cannot make."""
import os
import unittest

from harness import ProgramTest
from tables import from_csv


def listing(more):
    return f"""object 'INPT' "in" {{ input_type = "directory", directory = "in", walk = "true", {more} }};
        object 'OUTP' "out" {{ input = "in", filename = "-", delimiter = "," }};"""


class Directory(ProgramTest):
    def test_size_and_local_time(self):
        os.utime(self.write("in/a.tar.gz", "12345"), (0, 1709251199))
        done = self.run_objects(listing(""), env={"TZ": "EET-2"})
        self.assertEqual(from_csv(done.stdout.decode())[1:],
                         [["in/a.tar.gz", "a.tar.gz", "in", "gz", "file", "5", "2024/03/01", "01:59:59"]])

    def test_links_are_not_followed(self):
        self.write("in/file", "")
        (self.folder / "in/loop").symlink_to(".")
        (self.folder / "in/nowhere").symlink_to("absent")
        os.mkfifo(self.folder / "in/pipe")
        done = self.run_objects(listing('keep_columns = { "Filename", "File Type" }'))
        self.assertEqual(from_csv(done.stdout.decode())[1:],
                         [["file", "file"], ["loop", "link"], ["nowhere", "link"], ["pipe", "other"]])

    def test_a_name_must_be_valid_where_text_is_needed(self):
        self.write(os.fsdecode(b"in/caf\xe9"), "")
        self.assertIn(b"in/caf\xe9,", self.run_objects(listing("")).stdout)
        self.assertIn("the name of a file", self.run_objects(listing(""), "-encoding", "utf-8", status=1).log)

    @unittest.skipIf(os.geteuid() == 0, "root may read any directory")
    def test_an_unreadable_subdirectory_fails_the_task(self):
        (self.folder / "in/closed").mkdir(0o000, parents=True)
        self.assertIn("cannot list the directory in/closed", self.run_objects(listing(""), status=1).log)
