"""Files that we did not write, held to independent readers."""
import collections
import csv
import json

from harness import ROOT, SAMPLES, MODES, ProgramTest, needs_samples, penstock


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


class RealData(ProgramTest):
    def test_registry_demo_agrees_with_python(self):
        # Python keeps the spaces around a field that has no quotes, so it is asked which those are.
        source = "/usr/share/ieee-data/oui.csv"
        with open(source, newline="", encoding="utf-8") as file:
            quoted_text = file.read()
        names = [row["Organization Name"] for row in read_csv(source)]
        kept = {name for name in set(names)
                if name != name.strip(" ") and '"' + name.replace('"', '""') + '"' in quoted_text}
        counts = collections.Counter(name if name in kept else name.strip(" ") for name in names)
        self.assertGreater(len(names), 30000)
        for mode in (None, ({"PENSTOCK_MORSEL_BYTES": "4099"}, ["-threads", "4"])):
            done = penstock(["run", str(ROOT / "examples/registry/blocks.int"), "-define",
                             f"out={self.folder}/blocks.csv"], self.folder, mode)
            self.assertEqual(done.returncode, 0, done.log)
            found = [(row["Organisation"], int(row["Blocks"])) for row in read_csv(self.folder / "blocks.csv")]
            self.assertEqual(found, counts.most_common())

    @needs_samples
    def test_csv_spectrum(self):
        paths = sorted((SAMPLES / "csv-spectrum" / "csvs").glob("*.csv"))
        self.assertTrue(paths)
        for path in paths:
            expected = json.loads((SAMPLES / "csv-spectrum" / "json" / f"{path.stem}.json").read_text("utf-8"))
            for mode in MODES:
                self.run_objects(f"""
                    object 'INPT' "in" {{ filename = "{path}" }};
                    object 'OUTP' "out" {{ input = "in", filename = "out.csv", delimiter = "," }};""", mode=mode)
                self.assertEqual(read_csv(self.folder / "out.csv"), expected, f"{path.name}, {mode}")
