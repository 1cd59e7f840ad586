"""Properties of the delimited reader and writer, on seeded random text."""
import random
import re

from harness import ProgramTest
from tables import from_csv, random_mode, random_text, to_csv

QUOTED = re.compile(r' *"((?:[^"]|"")*)"(?!") *(?=[,\r\n]|\Z)')
PLAIN = re.compile(r"[^,\r\n]*")
CUT_OFF = re.compile(r' *"(?:[^"\r\n]|"")*\Z')


def model_records(text):
    """The quoting rule, one field at a time. Yields (line, raw record, fields), with no fields if it is cut off."""
    at = 0
    while at < len(text):
        start, fields = at, []
        while True:
            if CUT_OFF.match(text, at):
                at, fields = len(text), None
                break
            quoted = QUOTED.match(text, at)
            match = quoted or PLAIN.match(text, at)
            plain = match[0].strip(" ")
            fields.append(quoted[1].replace('""', '"') if quoted
                          else plain[1:].removesuffix('"') if plain.startswith('"') else plain)
            at = match.end()
            if not text.startswith(",", at):
                break
            at += 1
        yield len(re.findall(r"\r\n?|\n", text[:start])) + 1, text[start:at], fields
        at += 2 if text.startswith("\r\n", at) else 1


def copy(source, target, reading="", writing='delimiter = ","'):
    return f"""object 'INPT' "in" {{ filename = "{source}", {reading} }};
               object 'OUTP' "out" {{ input = "in", filename = "{target}", {writing} }};"""


class Delimited(ProgramTest):
    def test_reader_follows_the_quoting_rule_on_any_text(self):
        rng = random.Random(1)
        for round_number in range(150):
            pieces = ["a", "bc", "é", ",", ",", "x,y,z\n", "\n", "\r\n", '"q,\n""r"', "\r", " ", '"']
            text = "a,b,c\n1,2,3\n" + random_text(rng, pieces[:rng.randint(7, 12)], 300)
            rows, rejects = [], []
            for line, raw, fields in model_records(text):
                if fields and len(fields) == 3:
                    rows.append(fields)
                elif raw.strip(" "):
                    reason = "Unclosed quote" if not fields else f"Too {'few' if len(fields) < 3 else 'many'} fields"
                    rejects.append([str(line), reason, raw])
            self.write("in.csv", text)
            from_pipe = round_number % 3 == 0
            self.run_objects(copy("-" if from_pipe else "in.csv", "out.csv", 'delimiter = ",", max_rejects = "100%"'),
                             status=3 if rejects else 0, mode=random_mode(rng), stdin=text.encode() * from_pipe)
            self.assertEqual(from_csv(self.read("out.csv")), rows, repr(text))
            if rejects:
                self.assertEqual([row[3:] for row in from_csv(self.read("job.int.rejects"), "\t")[1:]], rejects)

    def test_what_is_written_reads_back_with_default_settings(self):
        rng = random.Random(2)
        pieces = ["a", "12", "é", "a longer stretch of plain text", " ", ",", ";", "|", "\t", '"', "\n", "\r", "sep="]
        for _ in range(120):
            usable, width = pieces[:rng.randint(4, len(pieces))], rng.randint(1, 4)
            header = [random_text(rng, usable, 3) + f"h{n}" for n in range(width)]
            rows = [header] + [[random_text(rng, usable, 3) for _ in header] for _ in range(rng.randrange(30))]
            style = f'delimiter = "{rng.choice(",;|" + chr(9))}", newline = "{rng.choice(["lf", "crlf", "cr"])}"'
            self.write("in.csv", to_csv(rows))
            self.run_objects(copy("in.csv", "middle.txt", 'delimiter = ","', style), mode=random_mode(rng))
            self.run_objects(copy("middle.txt", "out.csv"), mode=random_mode(rng))
            self.assertEqual(from_csv(self.read("out.csv")), rows, repr(self.read("middle.txt")))

    def test_quotes_are_written_only_where_needed_however_the_fields_came(self):
        rng = random.Random(3)
        pieces = ["a", "12", "é", "twenty plain letters", " ", ",", ";", "\t", '"', "\n", "\r\n"]

        def quoted(cell):
            return '"' + cell.replace('"', '""') + '"'

        def written(cell, delimiter):
            special = delimiter + "\r\n" + '"' * (delimiter != "\t")
            return quoted(cell) if set(cell) & set(special) or cell != cell.strip(" ") or cell[:1] == '"' else cell

        def read(cell):
            if written(cell, ",") != cell or rng.random() < 0.4:
                return quoted(cell)
            return " " * (rng.random() < 0.1) + cell

        for _ in range(60):
            usable, delimiter, most = pieces[:rng.randint(4, len(pieces))], rng.choice(",;\t"), rng.choice([2, 4, 12])
            rows = [["a", "b", "c"]] + [[random_text(rng, usable, most) for _ in range(3)] for _ in range(200)]
            text = "".join(",".join(map(read, row)) + "\n" for row in rows)
            self.write("in.csv", text + "short\n")
            self.run_objects(copy("in.csv", "out.txt", 'delimiter = ","', f'delimiter = "{delimiter}"'), status=3,
                             mode=random_mode(rng))
            self.assertEqual(self.read("out.txt"),
                             "".join(delimiter.join(written(cell, delimiter) for cell in row) + "\n" for row in rows))
            self.assertEqual(from_csv(self.read("job.int.rejects"), "\t")[1][3], str(text.count("\n") + 1))

    def test_a_parallel_read_never_splits_inside_quotes(self):
        text = "id,note\n" + "".join(f'{n},"top\n9,fake"\n' for n in range(200000))
        self.write("in.csv", text)
        for threads in ("1", "2", "7"):
            self.run_objects(copy("in.csv", "out.csv"), "-threads", threads)
            self.assertTrue(self.read("out.csv") == text)

    def test_a_record_may_span_many_morsels_up_to_the_limit(self):
        text = "id,note\n1,a\n2,\"" + "line\n" * 1000000 + "\"\n3,c\n"
        self.write("in.csv", text)
        self.run_objects(copy("in.csv", "out.csv"))
        self.assertTrue(self.read("out.csv") == text)
        self.write("in.csv", "id,note\n1,a\n2," + "x" * (65 << 20) + "\n")
        self.assertIn("line 3: a record is longer than the limit of 64 MiB",
                      self.run_objects(copy("in.csv", "out.csv"), status=1).log)

    def test_the_ceiling_on_rows_set_aside_is_ten_or_five_percent(self):
        for good, bad, status in [(10, 10, 3), (10, 11, 1), (209, 11, 3), (208, 11, 1)]:
            self.write("in.csv", "a,b\n" + "1,2\n" * good + "1\n" * bad)
            self.run_objects(copy("in.csv", "out.csv"), status=status)
