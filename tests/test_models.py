"""Models against a naive model of them; their index; damage; and the file that the first format version wrote."""
import random
import re
import shutil
import subprocess
from collections import defaultdict
from decimal import Decimal

from harness import PENSTOCK, ROOT, ProgramTest, penstock, without_sanitizer
from tables import from_csv, random_mode, random_text, to_csv
from test_operators import KEY_PIECES, printed, random_number


class ModelTest(ProgramTest):
    def build(self, rows, attributes, **how):
        self.write("in.csv", to_csv(rows))
        self.run_objects(f"""object 'INPT' "in" {{ filename = "in.csv" }};
            object 'OUTP' "b" {{ output_type = "builder", input = "in", output = "m", {attributes} }};""", **how)

    def fetch(self, attributes="", status=0, **how):
        self.done = self.run_objects(f"""object 'INPT' "m" {{ input_type = "model", model = "m", {attributes} }};
            object 'OUTP' "o" {{ input = "m", filename = "out.csv", delimiter = "," }};""", status=status, **how)
        return from_csv(self.read("out.csv"))[1:] if self.done.returncode == 0 else None


class Properties(ModelTest):
    def test_core_rows(self):
        rng = random.Random(11)
        for _ in range(24):
            keys = [random_text(rng, KEY_PIECES, 3) for _ in range(rng.choice([1, 30]))]
            digits, count = rng.choice([3, 17, 28]), rng.choice([0, 1, 300])
            rows = [[rng.choice(keys), rng.choice("xX"), random_number(rng, digits)] for _ in range(count)]
            squash, nullable, detail = (rng.random() < 0.5 for _ in range(3))
            self.build([["k", "c", "n"]] + rows, f"dimensions = {{ k, c }}, summary = n, squash = {squash}, "
                       f"nullable = {nullable}, detail = {detail}", mode=random_mode(rng))
            groups = defaultdict(list)
            for number, (k, c, n) in enumerate(rows):
                groups[k, c, 0 if squash else number] += [Decimal(n)] if n else []
            expected = [[k, c, printed(sum(numbers, Decimal(0))) if numbers or not nullable else ""]
                        for (k, c, _), numbers in sorted(groups.items())]
            self.assertEqual(self.fetch(mode=random_mode(rng)), expected)
            self.assertEqual(self.fetch("dimension = k"), [[k] for k in sorted({row[0] for row in rows})])

    def test_the_values_of_an_info_field_that_outgrow_a_hash_table(self):
        notes = [f"{n * 7919 % 30000:05}" + "." * 500 for n in range(60000)]
        self.build([["k", "note"]] + [["a", note] for note in notes], "dimensions = k, detail_info = note")
        self.assertTrue(self.fetch("detail = true, dimension = note") == [[note] for note in sorted(set(notes))])

    def test_filters(self):
        rng = random.Random(12)
        pools = [[f"a{n}" for n in range(7)] + [""], [f"b{n}" for n in range(4000)], ["x", "X", "é"]]
        rows = [[rng.choice(pool) for pool in pools] + [str(n)] for n in range(20000)]
        self.build([["a", "b", "c", "id"]] + rows, "dimensions = { a, b }, detail_dimensions = c, detail_info = id",
                   mode=({}, ["-threads", "3", "-memory", "300K"]))
        rows.sort(key=lambda row: row[:3])
        self.assertEqual(self.fetch("detail = true"), rows)
        for _ in range(30):
            wanted = [None if rng.random() < 0.4 else rng.sample(pool + ["absent"], rng.choice([1, 3])) for pool in pools]
            values = ", ".join("{" + ", ".join(f'"{value}"' for value in each or ["All Values"]) + "}" for each in wanted)
            self.assertEqual(self.fetch(f"filter_columns = {{ a, b, c }}, filter_values = {{ {values} }}"),
                             [row for row in rows if all(not each or cell in each for cell, each in zip(row, wanted))])

    def test_data_types(self):
        cells = {"Integer": "-2147483648", "Long Integer": "2147483648", "Decimal Integer": "21474836.47",
                 "Decimal Long Integer": "21474836.48", "Double": "0.001"}
        self.build([["k", *cells], ["a", *cells.values()]],
                   "dimensions = k, summary = {" + ", ".join(f'"{name}"' for name in cells) + "}")
        self.assertEqual(self.fetch('metadata = true, keep_columns = { "Field Name", "Data Type" }')[1:],
                         [[name, name] for name in cells])

    def test_dates_can_be_built_again_from_either_form(self):
        self.build([["d"], ["31.12.1903"], ["01.03.2024"]], 'dimensions = d, dates = "d:DD.MM.YYYY"')
        for formats in (True, False):
            self.run_objects(f"""object 'INPT' "m" {{ input_type = "model", model = "m", format_dates = {formats} }};
                object 'OUTP' "b" {{ output_type = "builder", input = "m", output = "m", dimensions = d,
                    dates = "d:DD.MM.YYYY" }};""")
            self.assertEqual(self.fetch(), [["1461"], ["45352"]])


class Files(ModelTest):
    def bytes_read(self, attributes):
        """A shell's count includes that of its finished children."""
        self.fetch(attributes)
        counts = subprocess.check_output(["sh", "-c", f"'{PENSTOCK}' run -quiet job.int; cat /proc/$$/io"],
                                         cwd=self.folder, text=True)
        return int(re.search(r"rchar: (\d+)", counts)[1])

    @without_sanitizer
    def test_a_value_that_is_on_many_pages(self):
        rows = [[f"{n:06}", f"b{n // 2048 % 3}"] for n in range(150000)]
        self.build([["a", "b"]] + rows, "dimensions = a, detail_dimensions = b", mode=({}, ["-threads", "3"]))
        for value in ("b0", "b1", "b2"):
            self.assertTrue(self.fetch(f'detail = true, filter_columns = b, filter_values = "{value}"') ==
                            [row for row in rows if row[1] == value], value)

    def test_only_the_pages_that_can_match_are_read(self):
        rng = random.Random(14)
        rows = [[f"a{n % 2}", f"b{n % 999}", rng.randbytes(30).hex()] for n in range(100000)]
        self.build([["a", "b", "id"]] + rows, "dimensions = { a, b }, detail_info = id")
        whole = self.bytes_read("detail = true")
        for query in ('filter_columns = b, filter_values = "b77"', "dimension = b", "metadata = true"):
            self.assertLess(self.bytes_read(query), whole / 8, query)

    def test_a_cut_model_is_reported(self):
        self.build([["k"], ["a"]], "dimensions = k")
        self.write("m.mdl", (self.folder / "m.mdl").read_bytes()[:-9])
        self.assertEqual(self.fetch('metadata = true, keep_columns = "Model Status"'), [["Model was not finished"]])
        self.fetch(status=1)

    def test_damage_gives_an_error_or_rows_but_no_crash(self):
        rng = random.Random(13)
        whole = (ROOT / "tests/fixtures/format-1.mdl").read_bytes()
        failures = 0
        for _ in range(150):
            damaged = bytearray(whole)
            damaged[rng.randrange(len(whole))] = rng.choice(b"\x00\xff129")
            self.write("m.mdl", bytes(damaged))
            query = rng.choice(["", "dimension = Title", 'filter_columns = Title, filter_values = "Emma"'])
            failures += self.fetch(query, status=None) is None
        self.assertGreater(failures, 10)

    def test_format_1_opens_whole(self):
        shutil.copy(ROOT / "tests/fixtures/format-1.mdl", self.folder / "m.mdl")
        self.assertEqual(self.fetch(), [["", "Kim", "3", "", "Kipling"], ["45352", "Emma", "3", "4.75", "Austen"],
                                        ["45353", "Émile", "0", "", "Rousseau"]])
        self.assertEqual(self.fetch('filter_columns = Clerk, filter_values = "b", format_dates = true'),
                         [["01.03.2024", "Emma", "b", "2", "0.25", "Austen"],
                          ["02.03.2024", "Émile", "b", "", "", "Rousseau"]])
        self.assertEqual(self.fetch("dimension = Title"), [["Emma", "Austen"], ["Kim", "Kipling"], ["Émile", "Rousseau"]])
        self.assertEqual(self.fetch("metadata = true")[3],
                         ["m", "Fine", "Summary", "", "", "Decimal Integer", "", "", "4", "Total, Maximum", "", "Built",
                          "2027/01/02 00:00:00", "A footer", "A comment", "job.int", "3",
                          str((self.folder / "m.mdl").stat().st_size), "true", "0:00:00", "true"])

    def test_the_tunnel_example(self):
        shutil.copytree(ROOT / "examples/tunnel", self.folder, dirs_exist_ok=True)
        self.assertEqual(penstock(["run", "build.int"], self.folder).returncode, 0)
        self.write("customers.txt", "Harbour Inn\n")
        done = penstock(["run", "invoices.int", "-define", "Month=months.txt", "-define", "Customer=customers.txt"],
                        self.folder)
        self.assertEqual(from_csv(done.stdout.decode(), "\t"), [
            ["Month", "Product", "Customer", "Cases", "Amount", "Invoice"],
            ["2024/02", "Lager", "Harbour Inn", "6", "150.00", "1004"],
            ["2024/02", "Stout", "Harbour Inn", "1", "31.05", "1005"],
            ["2024/03", "Cider", "Harbour Inn", "8", "192.00", "1006"]], done.log)
