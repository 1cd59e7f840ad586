"""The studio's server: its guards, its files, and what it asks of the engine."""
import json
import os
import signal
import tempfile
import time
from pathlib import Path

from harness import ProgramTest, penstock, whole_script
from studio_server import Refused, StudioServer


def copy_script(source="in.csv", target="out.csv", more=""):
    return whole_script(f"""object 'INPT' "in" {{ filename = "{source}", {more} }};
object 'OUTP' "out" {{ input = "in", filename = "{target}", delimiter = "," }};\n""")


class StudioTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.studio = self.serve(self.folder)

    def serve(self, *arguments):
        studio = StudioServer(*arguments)
        self.addCleanup(studio.close)
        return studio

    def logged(self, level="error"):
        return [entry for entry in self.studio.each("log") if entry["level"] == level]


class Guards(StudioTest):
    def status(self, method, path, **headers):
        body = json.dumps({"path": "made.int", "text": "x", "storage": {"encoding": "utf-8"}, "version": ""})
        with self.studio.send(method, path, body if method == "POST" else None, headers) as response:
            response.read()
            return response.status

    def test_listens_on_loopback_only(self):
        listeners = [line.split()[1] for table in ("tcp", "tcp6") if Path("/proc/net", table).exists()
                     for line in Path("/proc/net", table).read_text().splitlines()[1:] if line.split()[3] == "0A"]
        port = f":{self.studio.port:04X}"
        self.assertEqual([each for each in listeners if each.endswith(port)], ["0100007F" + port])

    def test_every_request_needs_the_token(self):
        prefix = self.studio.prefix
        self.assertRegex(prefix, "^/[0-9a-f]{32}/$")
        self.assertNotEqual(prefix, self.serve(self.folder).prefix)
        near_miss = prefix[:-2] + ("0" if prefix[-2] != "0" else "1") + "/"
        for start in ("/", near_miss, prefix[:-2] + "/", prefix[:-1]):
            for method, name in (("GET", ""), ("GET", "studio.js"), ("POST", "save"), ("POST", "cancel")):
                self.assertEqual(self.status(method, start + name), 403, start + name)
        self.assertEqual(self.status("GET", prefix + "save"), 404)
        self.assertEqual(os.listdir(self.folder), [])
        self.assertEqual(self.status("GET", prefix + "studio.js"), 200)

    def test_host_and_origin_must_be_its_own(self):
        port, save = self.studio.port, self.studio.prefix + "save"
        for headers in ({"Host": f"other.example:{port}"}, {"Host": "127.0.0.1"}, {"Origin": "null"},
                        {"Host": f"other.example:{port}", "Origin": f"http://other.example:{port}"},
                        {"Origin": "http://other.example"}, {"Origin": f"http://127.0.0.1:{port + 1}"}):
            self.assertEqual(self.status("POST", save, **headers), 403, headers)
        self.assertEqual(os.listdir(self.folder), [])
        self.assertEqual(self.status("POST", save, Host=f"localhost:{port}", Origin=f"http://localhost:{port}"), 200)
        self.assertEqual(self.read("made.int"), "x")

    def test_the_page_may_load_only_its_own_files(self):
        with self.studio.send("GET", self.studio.prefix) as response:
            self.assertIn("default-src 'none'; script-src 'self';", response.headers["Content-Security-Policy"])

    def test_a_bad_request_gets_an_error(self):
        with self.assertRaisesRegex(Refused, "not JSON"):
            self.studio.finish(self.studio.send("POST", self.studio.prefix + "open", "{"))
        with self.assertRaisesRegex(Refused, "no object INPT:none"):
            self.studio.ask("preview", text=copy_script(), id="INPT:none")

    def test_a_port_in_use_is_named(self):
        done = penstock(["studio", "-port", str(self.studio.port)], self.folder)
        self.assertEqual(done.returncode, 1)
        self.assertIn(f"cannot listen on port {self.studio.port}: Address already in use", done.log)


class Fence(StudioTest):
    def setUp(self):
        super().setUp()
        outside = tempfile.TemporaryDirectory(prefix=self.folder.name)  # its name starts as the project's does
        self.addCleanup(outside.cleanup)
        self.outside = Path(outside.name)
        (self.outside / "private.csv").write_text("name\nhidden\n")
        (self.folder / "door").symlink_to(self.outside)
        (self.folder / "link.csv").symlink_to(self.outside / "private.csv")
        (self.folder / "dangling.csv").symlink_to(self.outside / "new.csv")
        self.write("in.csv", "name\nshown\n")
        (self.folder / "inner.csv").symlink_to("in.csv")
        self.ways_in = [f"../{self.outside.name}/private.csv", f"{self.outside}/private.csv", "door/private.csv",
                        "link.csv", "absent/../link.csv"]
        self.ways_out = [*self.ways_in, "dangling.csv", "door/new/new.csv"]

    def assert_untouched(self):
        self.assertEqual({path.name: path.read_text() for path in self.outside.iterdir()},
                         {"private.csv": "name\nhidden\n"})

    def test_the_studio_stays_in_the_project(self):
        for path in self.ways_out:
            for name in ("open", "save", "list"):
                with self.assertRaisesRegex(Refused, "outside the project", msg=f"{name} {path}"):
                    self.studio.ask(name, path=path, text="x", version="")
        self.assertEqual({entry["name"] for entry in self.studio.ask("list", path="")}, {"in.csv", "inner.csv"})
        self.assertEqual(self.studio.ask("open", path="inner.csv")["text"], "name\nshown\n")
        self.assert_untouched()

    def test_so_does_a_script(self):
        scripts = [copy_script(path) for path in [*self.ways_in, "LINK.CSV"]]
        for script in [*scripts, copy_script("li*.csv").replace("filename", "starname", 1)]:
            self.assertEqual(self.studio.ask("preview", text=script, id="INPT:in")["rows"], [], script)
            self.assertIn("outside the project", self.logged()[0]["message"])
        for path in self.ways_out:
            self.assertTrue(self.studio.ask("run", text=copy_script(target=path), id="TSKL:Main")["hasFailed"], path)
        self.assert_untouched()

    def test_so_does_the_rejects_file(self):
        self.write("in.csv", "a,b\n1,2\nshort\n")
        (self.folder / "job.int.rejects").symlink_to(self.outside / "new.csv")
        with self.assertRaisesRegex(Refused, "outside the project"):
            self.studio.ask("run", text=copy_script(), id="TSKL:Main")
        self.assert_untouched()

    def test_an_alias_admits_a_folder(self):
        studio = self.serve(self.folder, "-alias", f"/data={self.outside}")
        self.assertEqual(studio.ask("preview", text=copy_script("/data/private.csv"), id="INPT:in")["rows"], [["hidden"]])


class Saving(StudioTest):
    def test_no_edit_changes_no_byte_and_an_edit_keeps_the_encoding(self):
        script = 'version "1"; {}\r\n// Größe\r\nobject \'INPT\' "in" {{ prefix = "{}" }};\n\t'
        for signature, charset, encoding in ((b"", "", "utf-8"), (b"", "", "latin-1"), (b"", "charset 1252;", "cp1252"),
                                             (b"", "charset 1208;", "utf-8"), (b"\xef\xbb\xbf", "", "utf-8"),
                                             (b"\xff\xfe", "", "utf-16-le"), (b"\xfe\xff", "charset 1252;", "utf-16-be")):
            before, after = (signature + script.format(charset, prefix).encode(encoding) for prefix in "äé")
            path = self.write("job.int", before)
            opened = self.studio.ask("open")
            self.assertEqual(opened["text"], script.format(charset, "ä"))
            self.assertFalse(self.studio.ask("save", **opened)["isConflict"])
            self.assertEqual(path.read_bytes(), before)
            self.studio.ask("save", **opened, edits=[{"op": "set", "id": "INPT:in", "attribute": "prefix", "value": "é"}])
            self.assertEqual(path.read_bytes(), after)

    def test_a_character_that_does_not_fit_is_refused(self):
        path = self.write("job.int", b'version "1"; // \xe9')
        opened = self.studio.ask("open")
        with self.assertRaisesRegex(Refused, "€"):
            self.studio.ask("save", **{**opened, "text": opened["text"] + "€"})
        self.assertEqual(path.read_bytes(), b'version "1"; // \xe9')

    def test_a_file_changed_on_disk_is_not_overwritten(self):
        path = self.write("job.int", "one")
        opened, facts = self.studio.ask("open"), path.stat()
        path.write_text("two")
        os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns))
        refusal = self.studio.ask("save", text="mine", version=opened["version"])
        self.assertTrue(refusal["isConflict"])
        self.assertTrue(self.studio.ask("save", text="mine", version="")["isConflict"])
        self.assertEqual(path.read_text(), "two")
        self.assertFalse(self.studio.ask("save", text="mine", version=refusal["version"])["isConflict"])
        self.assertEqual(path.read_text(), "mine")

    def test_a_save_replaces_the_file_whole(self):
        path = self.write("job.int", "old")
        path.chmod(0o640)
        version = self.studio.ask("open")["version"]
        with path.open() as reader:
            saves = [self.studio.start("save", text=f"new {number}", version=version) for number in range(4)]
            winners = [number for number, save in enumerate(saves) if not self.studio.finish(save)["isConflict"]]
            self.assertEqual(reader.read(), "old")
        self.assertEqual([f"new {number}" for number in winners], [path.read_text()])
        self.assertEqual((path.stat().st_mode & 0o777, os.listdir(self.folder)), (0o640, ["job.int"]))


class Inspecting(StudioTest):
    def test_a_problem_names_its_attribute_even_in_an_unconnected_object(self):
        self.write("in.csv", "qty\n1\n")
        stray = """object 'PROC' "c" { process_type = "calc", input = "in", calcs = {
            { name = "é", value = "1" }, { column = "é2", calc_str = "1 + qtty" } } };"""
        self.studio.ask("check", text=copy_script() + stray, task="TASK:job", objects=["PROC:c"])
        [problem] = self.logged()
        self.assertEqual((problem["id"], problem["path"]), ("PROC:c", ["calcs", 1, "value"]))
        self.assertRegex(problem["message"], 'at position 5.*did you mean "qty"')

    def test_a_parameter_among_the_aliases_draws_a_warning(self):
        self.write("in.csv", "a,b\n1,2\n")
        script = copy_script(more='Alias_Lines = { `$(more)`, "a=A" }') + \
            """object 'PARM' "parms" { parms = { { name = "more", type = "array", default = { "b=B" } } } };"""
        self.studio.ask("check", text=script, task="TASK:job", objects=["INPT:in"])
        [warning] = self.logged("warning")
        self.assertEqual((warning["id"], warning["path"], self.logged()), ("INPT:in", ["aliases", 0], []))
        self.assertIn('"$(more)" is not of the form', warning["message"])

    def test_a_preview_says_when_it_is_partial_and_writes_nothing(self):
        self.write("in.csv", "n\n" + "1\n" * 100001 + "short,long\n")
        script = whole_script("""object 'INPT' "in" { filename = "in.csv", delimiter = "," };
            object 'PROC' "all" { process_type = "squash", input = "in", dimensions = { "n" }, count_column = "rows" };
            object 'OUTP' "out" { input = "all", filename = "out.csv" };""")
        part = self.studio.ask("preview", text=script, id="OUTP:out")
        self.assertEqual((part["rows"], part["inputRowLimit"]), ([["1", "100000"]], 100000))
        whole = self.studio.ask("preview", text=script, id="OUTP:out", readsAll=True)
        self.assertEqual((whole["rows"], whole["inputRowLimit"]), ([["1", "100001"]], 0))
        self.assertEqual(os.listdir(self.folder), ["in.csv"])

    def test_a_query_waits_for_permission(self):
        script = whole_script("""object 'INPT' "in" { input_type = "sql",
            connect_string = "DRIVER=no", sql_query = "x" };""")
        for name in ("preview", "columns"):
            self.assertEqual(self.studio.ask(name, text=script, id="INPT:in")["state"], "needsPermission")
            self.assertEqual(self.studio.ask(name, text=script, id="INPT:in", allowsQueries=True)["state"], "failed")
        self.studio.ask("check", text=script, task="TASK:job", objects=["INPT:in"])
        self.assertEqual(self.logged(), [])


class Running(StudioTest):
    def start_endless_run(self):
        """Gives the response and the child's process id, once the child is reading a pipe that never ends."""
        self.write("out.csv", "old")
        os.mkfifo(self.folder / "in.csv")
        response = self.studio.start("run", text=copy_script(), id="TSKL:Main")
        self.addCleanup((self.folder / "in.csv").open("w").close)
        [child] = [int(pid) for pid in os.listdir("/proc") if pid.isdigit() and parent_of(pid) == self.studio.process.pid]
        return response, child

    def test_a_run_gives_counts_a_log_and_its_rows_set_aside(self):
        self.write("in.csv", "a,b\n1,2\nshort\n3,4\n")
        self.assertEqual(self.studio.ask("run", text=copy_script(), id="TSKL:Main"), {"hasFailed": False, "setAside": 1})
        self.assertEqual(self.studio.each("counts")[-1]["rows"], {"in": 2, "out": 2})
        self.assertEqual(self.logged("warning")[0]["object"], "in")
        self.assertEqual(self.read("out.csv"), "a,b\n1,2\n3,4\n")

    def test_counts_are_those_of_the_flow_as_drawn_though_filters_move(self):
        self.write("in.csv", "n\n1\n2\n3\n4\n")
        self.studio.ask("run", id="TSKL:Main", text=whole_script("""
            object 'INPT' "in" { filename = "in.csv", aliases = { "n=m" } };
            object 'PROC' "calc" { process_type = "calc", input = "in", calcs = { { name = "x", value = "m * 2" } } };
            object 'PROC' "some" { process_type = "qual", input = "calc", qual_str = "m > 1" };
            object 'PROC' "sort" { process_type = "sort", input = "some", sort_columns = { "m" } };
            object 'PROC' "none" { process_type = "qual", input = "sort", qual_str = "m > 9" };
            object 'OUTP' "out" { input = "none", filename = "out.csv" };"""))
        self.assertEqual(self.studio.each("counts")[-1]["rows"],
                         {"in": 4, "calc": 4, "some": 3, "sort": 3, "none": 0, "out": 0})

    def test_a_run_has_its_own_clock(self):
        self.write("in.csv", "n\n1\n")
        script = whole_script("""object 'INPT' "in" { filename = "in.csv" };
            object 'PROC' "calc" { process_type = "calc", input = "in", calcs = { { name = "t", value = "now()" } } };""")
        first = self.studio.ask("preview", text=script, id="PROC:calc")["rows"]
        time.sleep(1.1)
        self.assertNotEqual(self.studio.ask("preview", text=script, id="PROC:calc")["rows"], first)

    def test_standard_output_is_shown(self):
        self.write("in.csv", 'a\n{"result":1}\n')
        self.assertFalse(self.studio.ask("run", text=copy_script(target="-"), id="TASK:job")["hasFailed"])
        self.assertEqual("".join(self.studio.each("output")), 'a\n"{""result"":1}"\n')

    def test_a_run_can_be_cancelled_and_blocks_only_another_run(self):
        response, _ = self.start_endless_run()
        self.assertEqual(self.studio.ask("open", path="out.csv")["text"], "old")
        with self.studio.start("run", text=copy_script(), id="TSKL:Main") as second:
            self.assertEqual(second.status, 409)
        self.studio.ask("cancel")
        self.assertEqual(self.studio.finish(response), {"cancelled": True})
        self.assertEqual((self.read("out.csv"), sorted(os.listdir(self.folder))), ("old", ["in.csv", "out.csv"]))

    def test_the_server_outlives_a_child(self):
        response, child = self.start_endless_run()
        os.kill(child, signal.SIGKILL)
        with self.assertRaisesRegex(Refused, "stopped unexpectedly"):
            self.studio.finish(response)
        self.assertEqual(self.studio.ask("open", path="out.csv")["text"], "old")

    def test_a_child_ends_when_its_page_has_gone(self):
        response, child = self.start_endless_run()
        response.close()
        self.assert_ends(child)

    def test_cancelling_ends_the_scripts_commands(self):
        os.mkfifo(self.folder / "pid")
        response = self.studio.start("run", id="TSKL:Main", text=whole_script(
            """object 'PROC' "wait" { process_type = "execute", commands = { "echo $$ >pid; exec sleep 100" } };"""))
        command = int(self.read("pid"))
        self.studio.ask("cancel")
        self.assertEqual(self.studio.finish(response), {"cancelled": True})
        self.assert_ends(command)

    def assert_ends(self, pid):
        deadline = time.monotonic() + 30
        while parent_of(pid) is not None and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertIsNone(parent_of(pid))


def parent_of(pid):
    """None if the process has ended."""
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return None
    return None if state == "Z" else int(parent)
