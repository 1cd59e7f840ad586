"""dBase and FoxPro tables: public samples, and tables built here for the versions that those lack."""
import csv
import gzip
import json
import struct
from decimal import Decimal

from harness import MODES, SAMPLES, ProgramTest, needs_samples


def table(fields, records, version=3, code_page=0, count=None):
    """Fields are (name, type, length) or (name, type, length, flags). A record starts with its deletion mark."""
    described = b"".join(struct.pack("<11sc4xHB13x", name.encode(), kind.encode(), length, *flags or [0])
                         for name, kind, length, *flags in fields) + b"\r"
    top = struct.pack("<B3xIHH17xB2x", version, len(records) if count is None else count, 32 + len(described),
                      1 + sum(field[2] for field in fields), code_page)
    return top + described + b"".join(records) + b"\x1a"


class Dbf(ProgramTest):
    def load(self, name="t.dbf", reading="", **how):
        return self.run_objects(f"""
            object 'INPT' "in" {{ filename = "{name}", file_type = "DBF", {reading} }};
            object 'OUTP' "out" {{ input = "in", filename = "out.csv", delimiter = "," }};""", **how)

    def rows(self, name="t.dbf", reading=""):
        results = []
        for mode in MODES:
            self.load(name, reading, mode=mode)
            with open(self.folder / "out.csv", newline="", encoding="utf-8") as file:
                results.append(list(csv.reader(file)))
        self.assertEqual(results, results[:1] * len(MODES))
        return results[0]

    @needs_samples
    def test_public_samples(self):
        paths = sorted(SAMPLES.glob("dbf-*/*.dbf"))
        self.assertTrue(paths)
        for path in paths:
            expected = json.loads(path.with_suffix(".expected.json").read_text("utf-8"))
            header, *rows = self.rows(path)
            self.assertEqual(header, [field[0] for field in expected["fields"]])
            self.assertEqual(len(rows), len(expected["records"]))
            for row, record in zip(rows, expected["records"]):
                for cell, value, (_, kind, *_) in zip(row, record, expected["fields"]):
                    if value is None or kind in "CD":
                        self.assertEqual(cell, (value or "").replace("-", "/") if kind == "D" else (value or "").strip())
                    else:
                        self.assertEqual(cell in "TtYy" if kind == "L" else Decimal(cell),
                                         value if kind == "L" else Decimal(str(value)))

    def test_dbase_ii(self):
        top = struct.pack("<BH3xH", 2, 2, 8) + struct.pack("<11scB3x11scB3x", b"NAME", b"C", 4, b"QTY", b"N", 3) + b"\r"
        self.write("t.dbf", top.ljust(521, b"\0") + b" Ann  12*Bob   7\x1a" + b"leftovers of the sector")
        self.assertEqual(self.rows(), [["NAME", "QTY"], ["Ann", "12"]])

    def test_dbase_7(self):
        fields = b"".join(struct.pack("<32scB14x", *field) for field in ((b"A long name", b"I", 4), (b"B", b"O", 8)))
        top = struct.pack("<B3xIHH20x36s", 4, 2, 68 + 97, 13, b"DB437US0") + fields + b"\r"
        self.write("t.dbf", top + b" \x80\0\0\x05\xbf\xf8" + bytes(6) + b" \x7f\xff\xff\xff\x40\x07" + b"\xff" * 6)
        self.assertEqual(self.rows(), [["A long name", "B"], ["5", "1.5"], ["-1", "-1.5"]])

    def test_dbase_memos(self):
        fields, long = [("DAY", "D", 8), ("NOTE", "M", 10)], "two\r\nlines " * 90
        records = [b" 20240229         1", b" " + b" " * 18]
        expected = [["DAY", "NOTE"], ["2024/02/29", long], ["", ""]]
        self.write("t.dbf", table(fields, records, 0x83))
        self.assertIn("its memo file t.dbt is missing", self.load(status=1).log)
        self.assertEqual(self.rows(reading='aliases = "NOTE="'), [["DAY"], ["2024/02/29"], []])
        self.write("T.DBT", bytes(512) + long.encode() + b"\x1a\x1a")
        self.assertEqual(self.rows(), expected)
        self.write("T.DBT", bytes(512) + long.encode()[:600])
        self.assertIn("cut short", self.load(status=1).log)
        self.write("u.dbf.gz", gzip.compress(table(fields, records, 0x8B)))
        memos = struct.pack("<20xH42x", 64) + b"\xff\xff\x08\0" + struct.pack("<I", len(long) + 8) + long.encode()
        self.write("u.dbt.gz", gzip.compress(memos + b"junk"))
        self.assertEqual(self.rows("u.dbf.gz"), expected)

    def test_visual_foxpro(self):
        fields = [("N", "I", 4, 2), ("PAY", "Y", 8), ("X", "B", 8), ("AT", "T", 8), ("V", "V", 4, 2), ("Q", "Q", 2),
                  ("M", "M", 4), ("_NullFlags", "0", 1, 5)]
        records = [b" " + struct.pack("<iqdII4s2sIB", -7, -2**63, 0.1 + 0.2, 2460370, 45295999,
                                      b"\xe9t\0\2", b"\1\xfe", 8, 2),
                   b" " + struct.pack("<iqdII4s2sIB", 9, 125000, 0.1, 0, 0, b"full", b"\xab\1", 0, 1 | 4 | 8)]
        self.write("t.dbf", table(fields, records, 0x32, code_page=3))
        self.write("t.fpt", struct.pack(">6xH504xII", 64, 1, 3) + b"\x80 5")
        self.assertEqual(self.rows()[1:], [
            ["-7", "-922337203685477.5808", "0.30000000000000004", "2024/02/29 12:34:56", "ét", "01FE", "€ 5"],
            ["", "12.5", "0.1", "", "", "AB", ""]])

    def test_a_stated_encoding_overrides_the_code_page(self):
        self.write("t.dbf", table([("A", "C", 300)], [b" \x82".ljust(301)], code_page=1))
        self.assertEqual(self.rows(), [["A"], ["é"]])
        self.assertEqual(self.rows(reading='encoding = "cp866"'), [["A"], ["В"]])

    def test_damage_is_named(self):
        fields, records = [("A", "C", 2)], [b" ab", b" cd"]
        for content, cause in ((table(fields, records)[:-3], "cut short: its header counts 2 records, but it holds 1"),
                               (table(fields, records, count=1), "counts 1 records, but it holds 2"),
                               (table(fields, [b" ab", b"xcd"]), "damaged: a record starts with"),
                               (table([("A", "Z", 2)], records), "its type, Z of 2 bytes, is unknown"),
                               (table(fields, records)[:40], "cut short within its header"),
                               (b"a,b\n" * 20, "is not a DBF table")):
            self.write("t.dbf", content)
            self.assertIn(cause, self.load(status=1).log)
