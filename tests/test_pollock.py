"""The Pollock benchmark's damaged files: each is read right, or has rows set aside, or is refused."""
import csv

from harness import MODES, SAMPLES, ProgramTest, needs_samples

FOLDER = SAMPLES / "pollock"
REFUSED = {
    "file_field_delimiter_0x20": "seem to be parted by spaces",
    "file_header_multirow_2": "seems to take two lines",
    "file_multitable_less": "too many rows were set aside",
    "file_no_header": "seems to have no header",
}


def read_table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return [[cell.strip(" ") for cell in row] for row in csv.reader(file)]


@needs_samples
class Pollock(ProgramTest):
    def test_no_file_is_silently_misread(self):
        paths, source = sorted((FOLDER / "csv").glob("*.csv")), read_table(FOLDER / "clean" / "source.csv")
        self.assertTrue(paths)
        for path, mode in ((path, mode) for path in paths for mode in MODES):
            done = self.run_objects(f"""
                object 'INPT' "in" {{ filename = "{path}" }};
                object 'OUTP' "out" {{ input = "in", filename = "out.csv", delimiter = "," }};""", mode=mode, status=None)
            if path.stem in REFUSED:
                self.assertEqual(done.returncode, 1, path.name)
                self.assertIn(REFUSED[path.stem], done.log)
                continue
            self.assertIn(done.returncode, (0, 3), done.log)
            aside = self.read("job.int.rejects").splitlines()[1:] if done.returncode == 3 else []
            lines = {int(line.split("\t")[3]) for line in aside}
            self.assertLessEqual(len(lines), 1 if path.stem.startswith("row_") else 6 * ("escape" in path.stem))
            # A damaged row that is kept must be the row as it was before the damage.
            expected = source if path.stem.startswith("row_") else read_table(FOLDER / "clean" / path.name)
            self.assertEqual(read_table(self.folder / "out.csv"),
                             [row for number, row in enumerate(expected, 1) if number not in lines], path.name)
