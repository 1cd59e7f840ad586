"""Random tables in each format and encoding, held to Python's own readers and writers."""
import csv
import gzip
import io
import json
import random
from xml.etree import ElementTree

from harness import ProgramTest

NAMES = ["a", "b", "c"]
# Odd sizes put a boundary inside every kind of character and record.
SIZES = [None, ({"PENSTOCK_MORSEL_BYTES": "331"}, ["-threads", "3"])]
LAYOUT = ", ".join(f"{{ name = {name}, length = 40 }}" for name in NAMES)


def random_rows(alphabet, count=2500, seed=1):
    draw = random.Random(seed)
    alphabets = ["abc 123", "abc 123" * 5 + alphabet, alphabet]
    return [["".join(draw.choices(draw.choice(alphabets), k=draw.randrange(41))).strip(" ") for _ in NAMES]
            for _ in range(count)]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows([NAMES, *rows])
    return text.getvalue()


class Formats(ProgramTest):
    def copy(self, reading, writing='filename = "out.csv", delimiter = ",", encoding = "utf-8"', more="", **how):
        return self.run_objects(f"""{more} object 'INPT' "in" {{ {reading} }};
            object 'OUTP' "out" {{ input = "in", {writing} }};""", **how)

    def assert_reads(self, reading, rows, **how):
        for mode in SIZES:
            self.copy(reading, mode=mode, **how)
            self.assertEqual(list(csv.reader(io.StringIO(self.read("out.csv")))), [NAMES, *rows], reading)

    def test_encodings(self):
        for name, codec, alphabet in (("latin1", "latin-1", "éÿ\x80"), ("cp1251", "cp1251", "жЯ€"),
                                      ("unicode-le", "utf-16-le", "é中😀\u0100\u0a0d"), ("auto", "utf-16", "é😀"),
                                      ("unicode-be", "utf-16-be", "é中😀\u0100"), ("gb18030", "gb18030", "é中丂😀À"),
                                      ("shift_jis", "shift_jis", "表ソ"), ("utf-8", "utf-8", "é中😀\ud7ff\U0010ffff")):
            rows = random_rows(alphabet + '",\n')
            self.write("in.csv", as_csv(rows).encode(codec))
            self.write("in.gz", gzip.compress((as_csv(rows) + "END\n").encode(codec), 1))
            self.assert_reads(f'filename = "in.csv", encoding = "{name}"', rows)
            self.assert_reads(f'filename = "in.gz", encoding = "{name}", skip_trailer = 1', rows)
            self.assert_reads(f'filename = "-", encoding = "{name}"', rows, stdin=as_csv(rows).encode(codec))

    def test_invalid_bytes_are_placed(self):
        text = "k,v\n" + "é,some text\n" * 20000
        utf8 = [b"\xc0\x80", b"\xe0\x9f\xbf", b"\xed\xa0\x80", b"\xf0\x8f\xbf\xbf", b"\xf4\x90\x80\x80", b"\x80",
                b"\xf5\x80\x80\x80", b"\xe4\xb8", b"\xf0\x9f\x98", b"\xc3"]
        for name, bad in (("cp1252", b"\x81"), ("utf-16le", b"\x00\xd8"), ("utf-16le", b"\x00\xdc"),
                          *(("utf-8", bad) for bad in utf8)):
            self.write("in.csv", text.encode(name) + bad + (",x\n" + "y,z\n" * 40).encode(name))
            for mode in SIZES:
                log = self.copy(f'filename = "in.csv", encoding = "{name}"', status=1, mode=mode).log
                self.assertRegex(log, r"line 20002\b")
                self.assertIn("is not valid", log)

    def test_fixed_width_both_ways(self):
        rows = random_rows('éß",\t')
        lines = ["".join(cell.ljust(40) for cell in row) for row in rows]
        self.write("in.csv", as_csv(rows))
        for layout, encoding, text in (("", "utf-8", "\n".join(lines) + "\n"), ("", "latin1", "\n".join(lines) + "\n"),
                                       ("record_size = 120,", "latin1", "".join(lines))):
            self.copy('filename = "in.csv", encoding = "utf-8"',
                      f'filename = "f.gz", dictobj = "d", dictfile = "f.dic", encoding = "{encoding}"',
                      f"object 'DICT' \"d\" {{ {layout} columns = {{ {LAYOUT} }} }};")
            self.assertEqual(gzip.decompress((self.folder / "f.gz").read_bytes()), text.encode(encoding))
            self.assert_reads('filename = "f.gz", dictfile = "f.dic"', rows)

    def test_json_lines_in(self):
        rows, draw = random_rows('é😀"\\/\n\t\x01'), random.Random(2)
        lines = [json.dumps(dict(zip(NAMES, rows[0])))] + [
            json.dumps({name: cell or None for name, cell in draw.sample(list(zip(NAMES, row)), 3)
                        if cell or draw.random() < 0.5},
                       ensure_ascii=draw.random() < 0.5, separators=draw.choice([(",", ":"), (", ", ": ")]))
            for row in rows[1:]]
        self.assert_reads('filename = "-", file_type = "jsonl"', rows, stdin="\n".join(lines).encode())

    def test_json_lines_that_break_a_run_of_alike_ones(self):
        rows, draw, lines = random_rows('é"\\'), random.Random(4), []
        for number, row in enumerate(rows):
            members = dict(zip(NAMES, row))
            whole = json.dumps(members)
            if number and draw.random() < 0.04:
                missing = draw.randrange(3)
                row[missing] = ""
                del members[NAMES[missing]]
            if draw.random() < 0.04:
                lines.append(draw.choice(["", whole[:-1], whole + "}", whole[:-1] + ', "a": 1}', whole.replace('"c"', "c")]))
            lines.append(json.dumps(members))
        self.write("in.jsonl", "\n".join(lines))
        reading = 'filename = "in.jsonl", file_type = "jsonl"'
        self.assert_reads(reading, rows, status=3)
        self.assert_reads(reading + ", first = 1000", rows[:1000], status=3)

    def test_json_lines_that_python_refuses_are_set_aside(self):
        draw, whole = random.Random(3), '{"a":-10.5e+3,"b":"x\\n\\u00e9","c":[true,{"k":null},0]}'
        lines = [whole]
        for _ in range(3000):
            at = draw.randrange(len(whole))
            lines.append(whole[:at] + draw.choice(["", *'{}[]",:\\0-. e']) + whole[at + draw.randrange(2):])

        def is_good(line):
            try:
                return isinstance(json.loads(line), dict)
            except ValueError:
                return False
        self.write("in.jsonl", "\n".join(lines))
        self.copy('filename = "in.jsonl", file_type = "jsonl", max_rejects = "100%"', status=3)
        refused = [int(line.split("\t")[3]) for line in self.read("job.int.rejects").splitlines()[1:]]
        self.assertEqual(refused, [number for number, line in enumerate(lines, 1) if not is_good(line)])

    def test_json_lines_and_xml_out(self):
        rows = random_rows('é😀\ufffd"\\&<>]\r\n\t')
        self.write("in.csv", as_csv(rows))
        self.copy('filename = "in.csv"', 'filename = "out.jsonl", file_type = "jsonl"')
        self.assertEqual([list(json.loads(line).values()) for line in self.read("out.jsonl").split("\n")[:-1]], rows)
        for encoding in ("auto", "unicode"):
            self.copy('filename = "in.csv"', f'filename = "out.xml", file_type = "xml", encoding = "{encoding}"')
            self.assertEqual([[cell.text or "" for cell in row]
                              for row in ElementTree.parse(self.folder / "out.xml").getroot()], rows)
