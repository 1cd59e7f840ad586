"""The sql input, output and process, on SQLite, PostgreSQL and MariaDB."""
import contextlib
import csv
import io
import random
import sqlite3
import subprocess
import tempfile
import time

from harness import MODES, ProgramTest, penstock, whole_script

import postgres  # from bench, which the harness puts on the path

AWKWARD = ["it's", 'say "hi"', "back\\slash", "(a,b)", "two\nlines\r\n", " padded ", "Zoë 😀", "", "NULL", "{a}",
           "'); DROP TABLE t; --",
           '""', "\\", "?{fn x}", "é" * 40000]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


class AnyDatabase:
    """What must hold whichever database it is. A subclass gives `connect`, `execute` and `rows`."""
    refusal, yes = 'row {} of "in": the row was not written', "true"

    def select(self, attributes, **how):
        done = self.run_objects(f"""
            object 'INPT' "in" {{ input_type = "sql", connect_string = "{self.connect}", {attributes} }};
            object 'OUTP' "out" {{ input = "in", filename = "-", delimiter = "," }};""", **how)
        return done.log if done.returncode else list(csv.reader(io.StringIO(done.stdout.decode(), newline="")))

    def load(self, rows, attributes="", table="t", **how):
        self.write("in.csv", as_csv(rows))
        return self.run_objects(f"""
            object 'INPT' "in" {{ filename = "in.csv", delimiter = "," }};
            object 'OUTP' "out" {{ output_type = "sqlout", input = "in", connect_string = "{self.connect}",
                                  sql_table = "{table}", {attributes} }};""", **how).log

    def with_data(self, value, objects, status=0):
        """Runs the objects with the array parameter `v`, whose one element comes from a file."""
        self.write("v.txt", value + "\n")
        self.write("job.int",
                   whole_script(objects) + """object 'PARM' "parms" { parms = { { name = "v", type = "array" } } };""")
        done = penstock(["run", "job.int", "-define", "v=v.txt"], self.folder)
        self.assertEqual(done.returncode, status, done.log)
        return done

    def query_with_data(self, value, query, status=0):
        return self.with_data(value, f"""
            object 'INPT' "in" {{ input_type = "sql", connect_string = "{self.connect}", sql_query = `{query}` }};
            object 'OUTP' "out" {{ input = "in", filename = "-", file_type = "standard" }};""", status)

    def test_awkward_and_long_text_goes_in_and_comes_out(self):
        self.execute('CREATE TABLE t (id integer, "Käse ""x""" text)')
        rows = [["id", 'Käse "x"']] + [[str(i), text] for i, text in enumerate(AWKWARD)]
        for mode in MODES:
            self.load(rows, 'mode = "replace"', table="T", mode=mode)
            self.assertEqual(self.select('sql_table = "t"', mode=mode), rows)
        self.assertEqual(self.rows('SELECT length("Käse ""x""") FROM t ORDER BY id'), [[str(len(text))] for text in AWKWARD])

    def test_many_rows_keep_their_order(self):
        self.execute("CREATE TABLE t (id integer, note text)")
        draw = random.Random(7)
        rows = [["id", "note"]] + [[str(i), "x" * draw.choice([0, 5, 5, 5, draw.randrange(400, 700), 4096])]
                                   for i in range(4300)]
        self.assertIn("4300 rows written", self.load(rows))
        self.assertEqual(self.select('sql_query = { "SELECT * FROM t -- all", "ORDER BY id DESC;" }'),
                         rows[:1] + rows[:0:-1])
        self.assertEqual(self.select('sql_table = "t", first = 2, keep_columns = "id"'), [["id"], ["0"], ["1"]])

    def test_columns_of_bounded_size(self):
        self.execute("CREATE TABLE t (id integer, name varchar(9), amount decimal(18,2), f double precision)")
        rows = [["id", "name", "amount", "f"]] + [[str(i), "😀" * (i % 10), f"-{i}.25", f"{i}.5"] for i in range(2100)]
        self.load(rows)
        self.assertEqual(self.select('sql_table = "t"'), rows)

    def test_typed_values(self):
        self.execute(f"CREATE TABLE t (n integer, d numeric(9,2), r real, day date, at timestamp, clock time, c char(4), "
                     f"b {self.binary}, ok boolean)")
        head = ["N", "D", "r", "day", "at", "clock", "c", "b", "ok"]
        self.load([head,
                   ["12.0", "$1,234.25", "0.5", "2024/02/29", "2024-03-01T10:00:00.250", "9:05", "ab", "00fF", self.yes],
                   ["", " ", "", "", "", "", "", "", ""],
                   ["(7)", "-0.01", "1e3", "5 Mar 2024", "2024/03/01", "23:59:59.5", "abcd", "41", "0"]])
        self.assertEqual(self.select('sql_table = "t"')[1:], [
            ["12", "1234.25", "0.5", "2024/02/29", "2024/03/01 10:00:00.25", "09:05:00", "ab", "00FF", "1"], [""] * 9,
            ["-7", "-0.01", self.thousand, "2024/03/05", "2024/03/01 00:00:00", "23:59:59.5", "abcd", "41", "0"]])
        self.assertEqual(self.rows("SELECT count(n), count(d), count(day), count(c), count(b), count(ok) FROM t"),
                         [["2", "2", "2", "3", "2", "2"]])

    def test_values_that_would_change_are_refused(self):
        self.execute("CREATE TABLE t (n integer, d numeric(5,2), f double precision, day date, at timestamp(0), "
                     "s varchar(3))")
        for column, value, reason in [
                ("n", "1.5", "would be rounded"), ("d", "1.005", "would be rounded"), ("d", "1000", "too large"),
                ("d", "1." + "0" * 40 + "1", "would be rounded"), ("d", "1,200", "ambiguous"), ("n", "N/A", "not a number"),
                ("f", "9007199254740993", "would be rounded"), ("day", "2024/01/02 08:00", "time of day would be lost"),
                ("day", "03/04/2024", "date_format"), ("day", "2023/02/29", "not a date"),
                ("at", "2024/01/02 08:00:00.5", "seconds would be rounded"), ("at", "2024-01-02T08:00:00+02:00", "offset"),
                ("s", "abcd", "too long"), ("s", "abc ", "too long"), ("s", "a\0b", "NUL")]:
            log = self.load([[column], [""], [value]], status=1)
            self.assertIn(reason, log)
            self.assertIn('row 2 of "in"', log)
        self.assertIn('no column "amount"', self.load([["amount"], ["1"]], status=1))
        self.assertEqual(self.rows("SELECT count(*) FROM t"), [["0"]])
        self.load([["s", "f"], ["äöü", "0.30000000000000004"]])

    def test_a_failed_replace_leaves_the_old_rows_and_names_the_row(self):
        self.execute("CREATE TABLE t (id integer PRIMARY KEY)", "INSERT INTO t VALUES (-1)")
        for bad in (2, 157, 1234):
            rows = [["id"]] + [[str(1 if i == bad else i)] for i in range(1, 1300)]
            self.assertIn(self.refusal.format(bad), self.load(rows, 'mode = "replace"', status=1))
            self.assertEqual(self.rows("SELECT * FROM t"), [["-1"]])
        self.load([["id"], ["5"]], 'mode = "replace"')
        self.assertEqual(self.rows("SELECT * FROM t"), [["5"]])

    def test_upsert(self):
        self.execute("CREATE TABLE t (day date, k integer, v text, kept text)")
        rows = [["k", "v", "day"], ["1", "a", "2024/01/01"], ["3", "b", "2024/01/01"], ["3", "c", "2024/01/01"],
                ["1", "d", "2024/01/02"]]
        for mode in MODES:
            self.execute("DELETE FROM t",
                         "INSERT INTO t VALUES ('2024-01-01', 1, 'old', 'x'), ('2024-01-01', 2, 'old', 'y')")
            self.load(rows, 'mode = "upsert", key_columns = { K, day }', mode=mode)
            self.assertEqual(self.rows("SELECT k, v, kept FROM t ORDER BY day, k"),
                             [["1", "a", "x"], ["2", "old", "y"], ["3", "c", ""], ["1", "d", ""]])
        self.assertIn("is blank", self.load([["k", "v"], ["", "z"]], 'mode = "upsert", key_columns = k', status=1))
        self.assertIn("needs key_columns", self.load(rows, 'mode = "upsert"', status=1))

    def test_a_table_can_replace_itself(self):
        self.execute("CREATE TABLE t (id integer)", "INSERT INTO t VALUES (1), (2), (3)")
        self.run_objects(f"""
            object 'INPT' "in" {{ input_type = "sql", connect_string = "{self.connect}", sql_table = "t",
                                 where = {{ "id = 1 OR id = 3 -- odd", " ", "id > 1;" }} }};
            object 'OUTP' "out" {{ output_type = "sql", input = "in", connect_string = "{self.connect}", sql_table = "t",
                                  mode = "replace" }};""")
        self.assertEqual(self.rows("SELECT * FROM t"), [["3"]])

    def test_statements_share_a_transaction_and_run_first(self):
        action = f"""object 'PROC' "make" {{ process_type = "sql", connect_string = "{self.connect}", sql_statements = {{
            "CREATE TABLE t (id integer);", "INSERT INTO t VALUES (1)", "SELECT * FROM t", %s }} }};
            object 'INPT' "in" {{ input_type = "sql", connect_string = "{self.connect}", sql_file = "q.sql" }};
            object 'OUTP' "out" {{ input = "in", filename = "-" }};"""
        self.write("q.sql", "\ufeffSELECT id, '$(x)' AS x FROM t;\r\n")
        self.assertIn("statement 4 failed", self.run_objects(action % '"INSERT INTO missing VALUES (2)"', status=1).log)
        self.assertIn("cannot read the table", self.select('sql_table = "t"', status=1))
        self.assertEqual(self.run_objects(action % '""').stdout, b"id\tx\n1\t$(x)\n")

    def test_data_stays_data(self):
        for value in ("O'Hara", "x' OR '1'='1", "a\\' --"):
            done = self.query_with_data(value, "SELECT /* it's */ 'it''s $(v)' -- '")
            self.assertEqual(done.stdout.decode(), f"it's {value}\n")
        self.assertEqual(self.query_with_data("-2", "SELECT 5-$(v)").stdout, b"7\n")
        for query in ("SELECT $(v)", 'SELECT 1 AS "\'$(v)"', "SELECT 1 -- '$(v)'", "SELECT 1 /* /* */ '$(v)' */",
                      "SELECT 'a'$(v)'b'", "SELECT [it's], $(v)"):
            self.assertIn("plain name or number", self.query_with_data("1 OR 1=1", query, status=1).log)


class Sqlite(AnyDatabase, ProgramTest):
    binary, thousand = "blob", "1000.0"

    def setUp(self):
        super().setUp()
        self.connect = f"Driver=SQLite3;Database={self.folder}/test.db;SyncPragma=OFF"
        self.database = sqlite3.connect(self.folder / "test.db", isolation_level=None)
        self.addCleanup(self.database.close)
        self.database.execute("PRAGMA synchronous = OFF")

    def execute(self, *statements):
        for statement in statements:
            self.database.execute(statement)

    def rows(self, query):
        return [["" if value is None else str(value) for value in row] for row in self.database.execute(query)]

    def test_data_source_and_connect_file(self):
        self.execute("CREATE TABLE t AS SELECT 1 AS id")
        self.write("odbc.ini", f"[Stock]\nDriver=SQLite3\nDatabase={self.folder}/test.db\n")
        self.assertEqual(penstock(["run", "-save_connect_file", "db.con"], self.folder,
                                  stdin=self.connect.encode()).returncode, 0)
        objects = """object 'INPT' "in" { input_type = "sql", %s, sql_table = "t" };
                     object 'OUTP' "out" { input = "in", filename = "-" };"""
        for way in ('sql_source = "Stock"', 'connect_file = "db.con"'):
            self.assertEqual(self.run_objects(objects % way, env={"ODBCINI": str(self.folder / "odbc.ini")}).stdout,
                             b"id\n1\n")
        for scrambled in (b"\x8f\x01=\xfe", b"RFNOPVN0b2NrOw=="):
            self.write("db.con", scrambled)
            self.assertIn("save it again", self.run_objects(objects % 'connect_file = "db.con"', status=1).log)

    def test_check_does_not_connect(self):
        connect = f'connect_string = "Driver=SQLite3;Database={self.folder}/new.db"'
        self.write("job.int", whole_script(f"""
            object 'PROC' "make" {{ process_type = "sql", {connect}, statement = "CREATE TABLE t (id)" }};
            object 'INPT' "in" {{ input_type = "sql", {connect}, sql_table = "t" }};
            object 'OUTP' "out" {{ output_type = "sql", input = "in", {connect}, sql_table = "t", mode = "upsert",
                                  key_columns = id }};"""))
        done = penstock(["check", "job.int"], self.folder)
        self.assertEqual(done.returncode, 0, done.log)
        self.assertFalse((self.folder / "new.db").exists())

    def test_text_that_is_not_utf8_needs_its_encoding(self):
        self.execute("CREATE TABLE t (s text)", "INSERT INTO t VALUES (CAST(x'5A6FEB' AS text))")
        self.assertIn('row 1 of "in": column "s"', self.select('sql_table = "t"', status=1))
        self.run_objects(f"""
            object 'INPT' "in" {{ input_type = "sql", connect_string = "{self.connect}", sql_table = "t",
                encoding = "latin1" }};
            object 'OUTP' "out" {{ input = "in", filename = "out.txt", encoding = "utf-8" }};""")
        self.assertEqual(self.read("out.txt"), "s\nZoë\n")

    def test_a_type_that_sqlite_does_not_know(self):
        self.execute("CREATE TABLE t (a string, b varchar2(9))")
        self.assertIn("stored as a number", self.load([["a"], ["00420"]], status=1))
        self.load([["a", "b"], ["420", "00420"]])
        self.assertEqual(self.rows("SELECT * FROM t"), [["420", "00420"]])

    def test_data_cannot_add_to_a_connect_string(self):
        done = self.with_data("a.db;LoadExt=x", """object 'PROC' "p" { process_type = "sql", statement = "SELECT 1",
            connect_string = `Driver=SQLite3;Database=$(v)` };""", status=1)
        self.assertIn("cannot put ;", done.log)


class Postgresql(AnyDatabase, ProgramTest):
    binary, thousand = "bytea", "1000"

    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.server = stack.enter_context(postgres.running())

    def setUp(self):
        super().setUp()
        self.connect = self.server.connect_string()
        self.execute("SET client_min_messages = error", "DROP SCHEMA public CASCADE", "CREATE SCHEMA public")

    def execute(self, *statements):
        self.server.psql(*statements)

    def rows(self, query):
        return [line.split("|") for line in self.server.psql(query).splitlines()]

    def test_its_own_types(self):
        self.execute("CREATE DOMAIN cents AS numeric(7,2)", 'CREATE SCHEMA "Ward"', 'CREATE TABLE "Ward"."order" '
                     "(n numeric, s varchar, c cents, m money, r real, u uuid, j json, z timestamptz, a integer[])")
        digits = "1234567890" * 5 + ".1234567890"
        self.load([list("nscmrujza"),
                   [digits, "x" * 300, "1.25", "2.5", "0.1", "", "", "2024-01-01T12:00:00+02:00", "{1,2}"]],
                  'sql_owner = "Ward"', table="order")
        self.assertEqual(self.rows("""SELECT z = '2024-01-01 10:00Z', u IS NULL, j IS NULL FROM "Ward"."order" """),
                         [["t"] * 3])
        self.assertEqual(self.select('sql_table = "Ward.order", remove_columns = z')[1],
                         [digits, "x" * 300, "1.25", "2.50", "0.1", "", "", "{1,2}"])
        for column, value in (("c", "1.255"), ("m", "0.001"), ("r", "16777217")):
            self.assertIn("would be rounded", self.load([[column], [value]], table="Ward.order", status=1))
        self.assertEqual(self.select("""sql_query = "SELECT 'infinity'::date, '0044-03-15 BC'::date" """)[1],
                         ["infinity", "0044/03/15 BC"])

    def test_a_statement_that_is_no_subquery_is_fetched_by_column(self):
        self.execute("CREATE TABLE t (id integer, note text, day date, b bytea)")
        query = ("INSERT INTO t SELECT i, repeat('é', i), '2024-01-02', decode(repeat('0a', i), 'hex') "
                 "FROM generate_series(0, 1100) i RETURNING *")
        self.assertIn('can alter the dates in column "day"', self.run_objects(f"""
            object 'INPT' "in" {{ input_type = "sql", connect_string = "{self.connect}", sql_query = "{query}" }};
            object 'OUTP' "out" {{ input = "in", filename = "-" }};""", status=1).log)
        self.assertEqual(self.select(f'sql_query = "{query[:-1]} id, note, day::text, b"')[1:],
                         [[str(i), "é" * i, "2024-01-02", "0A" * i] for i in range(1101)])
        self.assertEqual(self.rows("SELECT count(*) FROM t"), [["1101"]])

    def test_a_preview_changes_nothing(self):
        self.execute("CREATE TABLE t AS SELECT 4321 AS id")
        self.write("job.int", whole_script(f"""object 'INPT' "in" {{ input_type = "sql", connect_string = "{self.connect}",
            sql_query = "WITH gone AS (DELETE FROM t RETURNING id) SELECT * FROM gone" }};"""))
        self.assertIn(b"4321", penstock(["preview", "job.int", "in"], self.folder).stdout)
        self.assertEqual(self.rows("SELECT * FROM t"), [["4321"]])

    def test_latin1_database_through_either_driver(self):
        self.execute("CREATE DATABASE old ENCODING 'LATIN1' TEMPLATE template0")
        self.server.psql("CREATE TABLE t (s text)", database="old")
        for driver in ("PostgreSQL ANSI", "PostgreSQL Unicode"):
            self.connect = self.server.connect_string(driver, "old")
            self.load([["s"], ["Zoë"]], 'mode = "replace"', env={"LC_ALL": "C"})
            self.assertEqual(self.server.psql("SELECT s, length(s) FROM t", database="old"), "Zoë|3\n")
            self.assertEqual(self.select('sql_table = "t"', env={"LC_ALL": "C"}), [["s"], ["Zoë"]])
            self.assertIn("no equivalent", self.load([["s"], ["😀"]], status=1))

    def test_backslashes_in_data(self):
        value = "a\\' OR 1=1 --"
        self.assertEqual(self.query_with_data(value, "SELECT E'$(v)'").stdout.decode(), value + "\n")
        self.assertIn("plain name", self.query_with_data(value, "SELECT $$$$'$(v)'$$$$", status=1).log)
        self.connect += ";pqopt={options='-c standard_conforming_strings=off'}"
        self.assertEqual(self.query_with_data(value, "SELECT '$(v)'").stdout.decode(), value + "\n")

    def test_a_dropped_connection_fails_the_task(self):
        self.write("out.txt", "old")
        for ending in ("pg_terminate_backend(pg_backend_pid())", "1 / (i - 9000) = 0"):
            log = self.run_objects(f"""
                object 'INPT' "in" {{ input_type = "sql", connect_string = "{self.connect}", sql_query =
                    "SELECT i, CASE WHEN i = 9000 THEN {ending} END FROM generate_series(1, 20000) i" }};
                object 'OUTP' "out" {{ input = "in", filename = "out.txt" }};""", status=1).log
            self.assertIn("reading stopped after", log)
            self.assertEqual(self.read("out.txt"), "old")

        self.execute("CREATE TABLE t (id integer "
                     "CHECK (CASE WHEN id = 1500 THEN pg_terminate_backend(pg_backend_pid()) END))",
                     "INSERT INTO t VALUES (-1)")
        self.load([["id"]] + [[str(i)] for i in range(3000)], 'mode = "replace"', status=1)
        self.assertEqual(self.rows("SELECT * FROM t"), [["-1"]])

    def test_a_failed_commit_fails_the_task(self):
        self.execute("CREATE TABLE t (id integer UNIQUE DEFERRABLE INITIALLY DEFERRED)")
        self.assertIn("cannot commit", self.load([["id"], ["1"], ["1"]], status=1))

    def test_no_message_shows_the_password(self):
        password = self.server.password
        # The server repeats the name of a database that it lacks.
        self.connect = self.server.connect_string(database=password)
        self.write("db.con", self.connect)
        logs = [self.select('sql_table = "t"', status=1), self.select('sql_tabel = "t"', status=1),
                self.run_objects("""object 'PROC' "p" { process_type = "sql", connect_file = "db.con", statement = "" };""",
                                 status=1).log]
        self.assertIn("does not exist", logs[2])
        for log in logs:
            self.assertNotIn(password, log)


class Mariadb(AnyDatabase, ProgramTest):
    """The engine knows nothing of this database, so here it goes by plain ODBC alone."""
    binary, thousand = "blob", "1000"
    refusal, yes = 'row 1 of "in": this row or one of the next 1298 was not written', "1"
    # CREATE TABLE commits at once here.
    test_statements_share_a_transaction_and_run_first = None

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="penstock-mariadb-", dir="/dev/shm")
        cls.addClassCleanup(folder.cleanup)
        cls.socket = f"{folder.name}/socket"
        server = subprocess.Popen(
            ["/usr/sbin/mariadbd", "--no-defaults", f"--datadir={folder.name}", f"--socket={cls.socket}", "--user=root",
             "--skip-networking", "--skip-grant-tables", "--innodb-log-file-size=8M", "--character-set-server=utf8mb4",
             "--lower-case-table-names=1", "--sql-mode=STRICT_ALL_TABLES,REAL_AS_FLOAT"], stderr=subprocess.DEVNULL)
        cls.addClassCleanup(server.wait)
        cls.addClassCleanup(server.kill)
        while server.poll() is None and cls.client("SELECT 1").returncode:
            time.sleep(0.05)

    @classmethod
    def client(cls, sql):
        return subprocess.run(["mariadb", "--no-defaults", "-NB", "--default-character-set=utf8mb4", "-S", cls.socket,
                               "-e", f"SET sql_mode = 'ANSI'; {sql}"], capture_output=True, encoding="utf-8")

    def setUp(self):
        super().setUp()
        self.connect = f"Driver={{MariaDB Unicode}};Socket={self.socket};Database=d;User=etl"
        self.assertEqual(self.client("DROP DATABASE IF EXISTS d; CREATE DATABASE d").stderr, "")

    def execute(self, *statements):
        self.rows("; ".join(statements).replace(" text", " mediumtext").replace("timestamp,", "datetime(6),")
                  .replace("time,", "time(6),"))

    def rows(self, query):
        done = self.client(f"USE d; {query}".replace("length(", "char_length("))
        self.assertEqual(done.stderr, "")
        return [line.replace("NULL", "").split("\t") for line in done.stdout.splitlines()]
