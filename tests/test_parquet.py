"""Parquet files and cBases: against DuckDB in both directions, against public files, and when damaged."""
import json
import random
import subprocess
import unittest
from decimal import Decimal

from harness import MODES, ROOT, SAMPLES, ProgramTest, needs_samples, without_sanitizer
from tables import from_csv, random_mode, random_text, to_csv

DUCKDB = ROOT / "tests" / "duckdb"
PUBLIC = SAMPLES / "parquet-testing"
GROUP_ROWS = 1 << 17
CLOCK = {"SOURCE_DATE_EPOCH": "1800000000", "TZ": "UTC"}

needs_duckdb = unittest.skipUnless((DUCKDB / "node_modules").is_dir(), "`make test` installs DuckDB")


class ParquetTest(ProgramTest):
    def duckdb(self, *statements):
        """Each statement's rows."""
        done = subprocess.run(["node", DUCKDB / "query.mjs"], input=json.dumps(statements), cwd=self.folder,
                              capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def store(self, settings, *options, **how):
        """Takes in.csv to the output that the settings describe."""
        return self.run_objects(f"""object 'INPT' "in" {{ filename = "in.csv", delimiter = "," }};
            object 'OUTP' "out" {{ input = "in", {settings} }};""", *options, env=CLOCK, **how)

    def export(self, path, settings="", **how):
        return self.run_objects(f"""object 'INPT' "in" {{ input_type = "parquet", filename = "{path}", {settings} }};
            object 'OUTP' "out" {{ input = "in", filename = "out.csv", delimiter = "," }};""", **how)

    def load(self, path, settings="", **how):
        self.export(path, settings, **how)
        return from_csv(self.read("out.csv"))

    def assert_rows(self, found, expected, what=""):
        self.assertEqual(len(found), len(expected), what)
        for number, (row, wanted) in enumerate(zip(found, expected)):
            self.assertEqual(row, wanted, f"{what} row {number}")


def plain(number):
    return format(Decimal(number).normalize(), "f")


def random_day(rng):
    return f"{rng.randint(1, 9999):04}/{rng.randint(1, 12):02}/{rng.randint(1, 28):02}"


# For each column: its type, a maker of values as we print them, and DuckDB's type and way to print the same.
TYPED_COLUMNS = {
    "few": ("string", lambda rng: rng.choice(["Ost", "Süd", "a,b", "007"]), "VARCHAR", "few"),
    "many": ("string", lambda rng: "x" + random_text(rng, "abcdé€\n\"", 30), "VARCHAR", "many"),
    "whole": ("integer", lambda rng: str(rng.getrandbits(rng.randint(1, 63)) * rng.choice([1, -1])), "BIGINT", "whole"),
    "money": ("fixed100", lambda rng: f"{Decimal(rng.randint(-10**9, 10**9) // 7) / 100:.2f}", "DECIMAL(18,2)", "money"),
    "rate": ("decimal(5)", lambda rng: f"{Decimal(rng.randrange(10**18) // 10**rng.randrange(18)) / 10**5:.5f}",
             "DECIMAL(18,5)", "rate"),
    "ratio": ("double", lambda rng: plain(repr(round(rng.uniform(1, 900), rng.choice([1, 4, 17])))), "DOUBLE",
              r"regexp_replace(ratio::VARCHAR, '\.0$', '')"),
    "flag": ("boolean", lambda rng: rng.choice(["true", "false"]), "BOOLEAN", "flag"),
    "born": ("date", random_day, "DATE", "replace(born::VARCHAR, '-', '/')"),
    "seen": ("datetime", lambda rng: f"{random_day(rng)} {rng.randrange(24):02}:{rng.randrange(60):02}:07", "TIMESTAMP",
             "replace(seen::VARCHAR, '-', '/')"),
}
TYPES = "types = { " + ", ".join(f'"{name}:{column[0]}"' for name, column in TYPED_COLUMNS.items()) + " }"
AS_TEXT = ", ".join(f"coalesce(({column[3]})::VARCHAR, '')" for column in TYPED_COLUMNS.values())


def typed_rows(rng, count):
    """Stretches with no nulls, some, and nothing else."""
    return [list(TYPED_COLUMNS)] + [
        ["" if rng.random() < (0, 0.3, 1, 0.01)[(row // 4500 + place) % 4] and place else column[1](rng)
         for place, column in enumerate(TYPED_COLUMNS.values())] for row in range(count)]


@needs_duckdb
class AgainstDuckDB(ParquetTest):
    def test_duckdb_reads_every_type_that_we_write(self):
        rows = typed_rows(random.Random(1), 14000)
        self.write("in.csv", to_csv(rows))
        self.store(f'output_type = "parquet", filename = "a", {TYPES}')
        self.store(f'output_type = "cbase", output = "b", {TYPES}')
        for name in ("a.parquet", "b.cbase"):
            types, found, chosen = self.duckdb(
                f"SELECT column_type FROM (DESCRIBE FROM read_parquet('{name}'))",
                f"SELECT {AS_TEXT} FROM read_parquet('{name}')",
                f"SELECT count(*) FROM read_parquet('{name}') WHERE few = 'Süd' AND money < 0")
            self.assertEqual(types, [[column[2]] for column in TYPED_COLUMNS.values()])
            self.assert_rows(found, rows[1:], name)
            self.assertEqual(int(chosen[0][0]), sum(row[0] == "Süd" and row[3].startswith("-") for row in rows))
            self.assert_rows(self.load(name), rows, name)

    def test_we_read_every_codec_and_version_that_duckdb_writes(self):
        rng = random.Random(2)
        rows = typed_rows(rng, 5000)
        self.write("in.csv", to_csv(rows))
        columns = {name: column[2] for name, column in TYPED_COLUMNS.items()}
        ways = [(codec, f"V{1 + place % 2}") for place, codec in
                enumerate(["uncompressed", "uncompressed", "snappy", "gzip", "zstd", "lz4_raw", "brotli"])]
        self.duckdb(f"CREATE TABLE t AS FROM read_csv('in.csv', header = true, auto_detect = false, columns = {columns})",
                    *(f"COPY t TO '{codec}{version}.parquet' (COMPRESSION '{codec}', PARQUET_VERSION {version}, "
                      "ROW_GROUP_SIZE 2048)" for codec, version in ways))
        for codec, version in ways:
            self.assert_rows(self.load(codec + version, mode=random_mode(rng)), rows, codec + version)

    def test_types_that_only_other_writers_have(self):
        values = {
            "18446744073709551615::UBIGINT": "18446744073709551615", "4294967295::UINTEGER": "4294967295",
            "(-128)::TINYINT": "-128", "(-9223372036854775808)::BIGINT": "-9223372036854775808",
            "'-1234567890123456789012345678.0123456780'::DECIMAL(38, 10)": "-1234567890123456789012345678.0123456780",
            "1.5::DECIMAL(4, 3)": "1.500", "0.1::FLOAT": "0.1", "16777216::FLOAT": "16777216", "1e300": "1e+300",
            "5e-324": "5e-324", "0.1::DOUBLE + 0.2": "0.30000000000000004", "'nan'::DOUBLE": "nan", "'-inf'::DOUBLE": "-inf",
            "TIME '23:59:58.25'": "23:59:58.25", "TIMESTAMP '1850-01-02 03:04:05.000001'": "1850/01/02 03:04:05.000001",
            "TIMESTAMP_NS '2024-02-29 10:00:00.123456789'": "2024/02/29 10:00:00.123456789",
            "TIMESTAMP_MS '1969-12-31 23:59:59.5'": "1969/12/31 23:59:59.5", "'\\xFF\\x00'::BLOB": "FF00",
            "'0f8fad5b-d9cb-469f-a165-70867728950e'::UUID": "0f8fad5b-d9cb-469f-a165-70867728950e", "NULL::DATE": ""}
        self.duckdb(f"COPY (SELECT {', '.join(f'{value} AS c{i}' for i, value in enumerate(values))}) TO 'a.parquet'",
                    "COPY (SELECT 1 AS a, {'x': 1, 'y': [2]} AS s, INTERVAL 1 DAY AS i, 'z' AS z) TO 'b.parquet'",
                    "COPY (SELECT DATE 'infinity' AS d) TO 'c.parquet'", "COPY (SELECT 1 AS a LIMIT 0) TO 'd.parquet'")
        self.assertEqual(self.load("a")[1], list(values.values()))
        self.assertEqual(self.load("b", "keep_columns = { z, a }"), [["z", "a"], ["z", "1"]])
        self.assertIn('column "s" is nested', self.export("b", status=1).log)
        self.assertIn('column "i" has a type', self.export("b", "remove_columns = s", status=1).log)
        self.assertIn("outside the years 1 to 9999", self.export("c", status=1).log)
        self.assertEqual(self.load("d"), [["a"]])

    def test_detected_types_roles_and_facts(self):
        columns = {  # values, and the type that they make
            "a": (["1", "-9223372036854775808", ""], "integer"), "b": (["1", "2.5", "-.25"], "fixed100"),
            "c": (["1.5", "0.125", "3"], "double"), "d": (["12", "007", "3"], "string"), "e": (["", "", ""], "string"),
            "f": (["12,5", "3", "0,75"], "fixed100"), "g": (["1,200", "3", "4"], "string"),
            "h": (["1.5", "2,5", "1"], "string"), "i": (["0.1234567890123456", "1", "2"], "string"),
            "j": (["9223372036854775808", "1", "2"], "string"), "k": (["2024/01/02", "", ""], "string"),
            "l": (["1e5", "2", "3"], "string"), "m": (["12345678901234567", "0.5", "1"], "string"),
            "total": (["$1,234.50", "(2)", "15%"], "fixed100"), "count": (["1.00", "007", ""], "integer"),
            "code": (["1", "2", "3"], "string"), "name": (["4", "5", "6"], "string")}
        self.write("in.csv", to_csv([list(columns), *zip(*(values for values, _ in columns.values()))]))
        self.store("""output_type = "cbase", output = "t", columns = { %s }, dimensions = code, info = "name:code",
            summary = { total, count }, sort = "code:name", comments = "nightly", extract_time = "2024/03/01",
            column_properties = { { name = a, label = "First", sort_natural = false } }""" % ", ".join(columns))
        keys, numbers = self.duckdb("SELECT decode(key), decode(value) FROM parquet_kv_metadata('t.cbase')",
                                    "SELECT b::VARCHAR, c, f::VARCHAR, total::VARCHAR FROM read_parquet('t.cbase')")
        keys = {key.removeprefix("penstock."): value for key, value in keys}
        self.assertEqual({name: keys[f"column.{i}.type"] for i, name in enumerate(columns)},
                         {name: kind for name, (_, kind) in columns.items()})
        self.assertEqual(numbers, [["1.00", 1.5, "12.50", "1234.50"], ["2.50", 0.125, "3.00", "-2.00"],
                                   ["-0.25", 3, "0.75", "0.15"]])
        self.assertLessEqual({
            "format": "1", "table.build-description": "job.int", "table.build-time": "2027-01-15 08:00:00",
            "table.extract-time": "2024-03-01 12:00:00", "table.comments": "nightly", "column.0.property.label": "First",
            "column.0.property.sort-natural": "false", "column.15.property.suggested-dimension": "true",
            "column.15.property.sort-by": "name", "column.16.property.required-dimension": "code"}.items(), keys.items())

    @needs_samples
    def test_public_files(self):
        def canonical(text):
            try:
                return float(text)
            except ValueError:
                return text
        paths = [path for path in sorted(PUBLIC.glob("*.parquet")) if "nested" not in path.name]
        self.assertGreater(len(paths), 10)
        schemas = self.duckdb(*(f"SELECT column_name, column_type FROM (DESCRIBE FROM '{path}')" for path in paths))
        spellings = {"BLOB": 'hex("{}")', "TIMESTAMP": "replace(\"{}\"::VARCHAR, '-', '/')"}
        tables = self.duckdb(*("SELECT " + ", ".join(f"""coalesce({spellings.get(kind, '"{}"').format(name)}::VARCHAR, '')"""
                                                     for name, kind in schema) + f" FROM '{path}'"
                               for path, schema in zip(paths, schemas)))
        for path, schema, expected in zip(paths, schemas, tables):
            found = self.load(path)[1:]
            if any(kind in ("FLOAT", "DOUBLE") for _, kind in schema):
                found, expected = ([list(map(canonical, row)) for row in table] for table in (found, expected))
            self.assert_rows(found, expected, path.name)


class PublicFiles(ParquetTest):
    @needs_samples
    def test_against_their_expected_values(self):
        for name in ("delta_binary_packed", "delta_encoding_optional_column"):
            expected = from_csv((PUBLIC / f"{name}_expect.csv").read_text())[1:]
            for mode in MODES:
                self.assert_rows(self.load(PUBLIC / name, mode=mode)[1:], expected, name)
        self.assertEqual(self.load(PUBLIC / "nested_lists.snappy.parquet", "keep_columns = b"), [["b"], ["1"], ["1"], ["1"]])


class ManyRowGroups(ParquetTest):
    def test_the_last_row_can_change_a_type_and_no_mode_changes_a_byte(self):
        spellings = ["1.50", "-0", "0.0", "-.5", "12", "", "3,25", "-0.00", "0.000001", "9223372036854775807", "0"]
        rows = [[spellings[i % 11], str(i - 7), str(i % 9), "x" if i == 0 else str(i)] for i in range(2 * GROUP_ROWS + 9)]
        rows.append(["text", "0.25", "0.125", "1"])
        self.write("in.csv", to_csv([["a", "b", "c", "d"], *rows]))
        files = set()
        for mode in (None, ({"PENSTOCK_MORSEL_BYTES": "3000"}, ["-threads", "3", "-memory", "1K"]),
                     ({"PENSTOCK_MORSEL_BYTES": "30000000"}, ["-threads", "1"])):
            self.store('output_type = "cbase", output = "t"', mode=mode)
            self.store('output_type = "parquet", filename = "t", types = "b:fixed100"', mode=mode)
            files.add(((self.folder / "t.cbase").read_bytes(), (self.folder / "t.parquet").read_bytes()))
        self.assertEqual(len(files), 1)
        expected = [["a", "b", "c", "d"]] + [[a, b if "." in b else b + ".00", c, d] for a, b, c, d in rows]
        self.assertTrue(self.load("t.cbase") == expected)
        self.assertTrue(self.load("t.parquet", mode=({}, ["-threads", "3"])) == expected)

    def test_a_type_may_change_in_any_row_group_and_a_pipe_gets_the_same_bytes(self):
        count = 3 * GROUP_ROWS
        (self.folder / "pipe.cbase").symlink_to("/dev/stdout")
        for first in (5, GROUP_ROWS + 50000, count - 1):
            rows = [["" if i < first else str(i), "0.5" if i == first else str(i % 7), f"k{i % 11}"] for i in range(count)]
            self.write("in.csv", to_csv([["a", "b", "c"], *rows]))
            self.store('output_type = "cbase", output = "t"', "-threads", "3")
            piped = self.store('output_type = "cbase", output = "pipe"', "-memory", "1M").stdout
            self.assertTrue(piped == (self.folder / "t.cbase").read_bytes(), first)
            self.assertTrue(self.load("t.cbase")[1:] == [[a, f"{float(b):.2f}", c] for a, b, c in rows], first)

    def test_a_column_may_stop_repeating_at_any_row(self):
        count = GROUP_ROWS + 60000
        rows = [[["", "é", f"k{i % 700}"][i % 3] if i < GROUP_ROWS - 50000 else f"u{i}",
                 str(i % 50) if i < GROUP_ROWS + 777 else ["", f"k{i % 9}"][i % 2],
                 f"k{i % 6000}" if i < GROUP_ROWS else f"k{i % 9000}" * (i < GROUP_ROWS + 9000)] for i in range(count)]
        self.write("in.csv", to_csv([["a", "b", "c"], *rows]))
        files = set()
        for mode in (None, ({"PENSTOCK_MORSEL_BYTES": "3000"}, ["-threads", "3"]), ({}, ["-memory", "1K"]),
                     ({"PENSTOCK_MORSEL_BYTES": "30000000"}, ["-threads", "1"])):
            self.store('output_type = "cbase", output = "t"', mode=mode)
            files.add((self.folder / "t.cbase").read_bytes())
        self.assertEqual(len(files), 1)
        self.assertTrue(self.load("t.cbase")[1:] == rows)

    @without_sanitizer
    def test_a_table_larger_than_the_memory_limit(self):
        rng = random.Random(3)
        notes = [rng.randbytes(50_000).hex() for _ in range(50)]
        self.write("in.csv", "n,note\n" + "".join(f"{i},{i}x{notes[i % 50]}\n" for i in range(1000)))
        self.store('output_type = "cbase", output = "t"', "-memory", "64M")
        self.export("t.cbase")
        self.assertTrue((self.folder / "out.csv").read_bytes() == (self.folder / "in.csv").read_bytes())


def mutate(rng, data):
    """Half of the changes fall near the end, where the footer is."""
    data = bytearray(data)
    at = rng.randrange(len(data)) if rng.random() < 0.5 else len(data) - 1 - rng.randrange(min(len(data), 1500))
    kind = rng.randrange(8)
    if kind == 0:
        del data[at:]
    elif kind == 1:
        del data[at]
    elif kind == 2:
        data[at:at + 8] = rng.choice([b"\0", b"\xFF"]) * len(data[at:at + 8])
    else:
        data[at] ^= rng.choice([1 << rng.randrange(8), rng.randrange(1, 256)])
    return bytes(data)


class Damage(ParquetTest):
    def test_our_files_give_the_right_rows_or_an_error(self):
        rng = random.Random(4)
        rows = typed_rows(rng, 40)
        self.write("in.csv", to_csv(rows))
        self.store(f'output_type = "cbase", output = "t", {TYPES}')
        whole, refused = (self.folder / "t.cbase").read_bytes(), 0
        for attempt in range(250):
            self.write("bad.cbase", mutate(rng, whole))
            done = self.export("bad.cbase", status=None)
            if done.returncode:
                self.assertRegex(done.log, "bad.cbase.* (damaged|is empty)", attempt)
                refused += 1
            else:
                self.assert_rows(from_csv(self.read("out.csv")), rows, attempt)
        self.assertGreater(refused, 230)

    @needs_samples
    def test_files_without_checksums_never_crash_the_reader(self):
        rng = random.Random(5)
        for path in sorted(PUBLIC.glob("*.parquet")):
            for _ in range(20):
                self.write("bad.parquet", mutate(rng, path.read_bytes()))
                done = self.export("bad.parquet", status=None)
                self.assertTrue(done.returncode == 0 or "bad.parquet" in done.log, done.log)
