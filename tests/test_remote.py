"""Reading from and delivering to real servers on loopback."""
import gzip
import os
import socket
import subprocess
import unittest

from ftp_server import PASSWORD, USER, FtpServer
from harness import MODES, ProgramTest, penstock, whole_script
from secure_servers import HttpsServer, make_certificate
from sftp import SftpServer, make_ssh_key
from test_dbf import table as dbf_table

ROWS = "n,text\n" + "".join(f'{n},"line {n}\nand more"\n' for n in range(40000))
SMALL = "n,text\n1,a\n2,b\n"
TO_FILE = """object 'OUTP' "out" { input = "in", filename = "out.csv", delimiter = "," };"""


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


class RemoteTest(ProgramTest):
    """The server's files are in the folder "site"."""

    def setUp(self):
        super().setUp()
        self.site = self.folder / "site"
        self.site.mkdir()

    def keep(self, server):
        self.addCleanup(server.close)
        self.server = server
        return server

    def start_ftp(self, **options):
        port = self.keep(FtpServer(self.site, **options)).port
        self.url = f"ftp://{USER}:{PASSWORD}@127.0.0.1:{port}"
        self.login = f'server = "127.0.0.1", port = {port}, user = "{USER}", password = "{PASSWORD}"'

    def run_objects(self, objects, *options, env=None, **how):
        done = super().run_objects(objects, *options, env={"no_proxy": "*", **(env or {})}, **how)
        self.assertNotIn("s3cret", done.log)
        return done

    def fetch(self, attributes, more="", **how):
        self.log = self.run_objects(f"""{more} object 'INPT' "in" {{ input_type = "ftp", {attributes} }}; {TO_FILE}""",
                                    **how).log
        return self.read("out.csv")

    def assert_fetch_fails(self, attributes, *words, **how):
        self.write("out.csv", "old\n")
        self.assertEqual(self.fetch(attributes, status=1, **how), "old\n")
        for word in words:
            self.assertIn(word, self.log)

    def deliver(self, url, attributes="", text=SMALL, **how):
        self.write("in.csv", text)
        return self.run_objects(f"""object 'INPT' "in" {{ filename = "in.csv" }};
            object 'PROC' "p" {{ process_type = "qual", input = "in", qual_str = "n >= 0" }};
            object 'OUTP' "out" {{ input = "p", filename = `{url}`, delimiter = ",", {attributes} }};""", **how).log

    def assert_site_holds(self, files):
        found = {str(path.relative_to(self.site)): path.read_bytes().decode()
                 for path in self.site.rglob("*") if path.is_file()}
        self.assertEqual(sorted(found), sorted(files))
        self.assertTrue(found == files)

    def write_feed(self):
        self.write("site/in/b.CSV", "text,n\nc,3\nd,4\n")
        self.write("site/in/a #1.csv", SMALL)
        self.write("site/in/notes.txt", "other\n")
        self.write("site/in/folder.csv/c.csv", SMALL)
        return SMALL + "3,c\n4,d\n"


class FtpInput(RemoteTest):
    def test_a_file_arrives_unchanged_in_every_mode(self):
        self.write("site/big.csv", ROWS)
        self.write("site/cr.csv", 'n,text\r\n1,"a\rb"\r\n')
        self.start_ftp()
        for mode in MODES:
            if mode != "tiny morsels":
                self.assertTrue(self.fetch(f'{self.login}, filename = "big.csv"', mode=mode) == ROWS)
            self.assertEqual(self.fetch(f'url = "{self.url}/cr.csv"', mode=mode), 'n,text\n1,"a\rb"\n')
        self.assertEqual(self.server.commands("TYPE A"), [])

    def test_patterns_ignore_case_skip_directories_and_share_a_connection(self):
        feed = self.write_feed()
        for options in ({}, {"no_mlsd": True, "no_epsv": True}):
            self.start_ftp(**options)
            self.assertEqual(self.fetch(f'{self.login}, directory = "in", starname = "*.csv"'), feed)
            self.assertEqual(len(self.server.commands("USER")), 1)
            self.assertEqual(bool(self.server.commands("NLST")), bool(self.server.commands("PASV")))
            self.assertEqual(self.fetch(f'url = "{self.url}/in/?*.c?v"'), feed)
            self.assertEqual(self.fetch(f'{self.login}, directory = "in/folder.csv", starnames = {{ "/in/A*", "../B*" }}'),
                             feed)

    def test_first_counts_in_each_file_and_the_file_name_has_no_password(self):
        self.write_feed()
        self.write("site/in/c.csv", ROWS * 8)
        self.start_ftp()
        shown = self.url.replace(PASSWORD, "****")
        rows = 'n,text,from\n1,a,{0}/a #1.csv\n3,c,{0}/b.CSV\n0,"line 0\nand more",{0}/c.csv\n'
        options = 'first = 1, filename_column = "from"'
        self.assertEqual(self.fetch(f'url = "{self.url}/in/*.csv", {options}'), rows.format(f"{shown}/in"))
        self.assertEqual(self.fetch(f'{self.login}, directory = "in", starname = "*.csv", {options}'), rows.format("in"))

    def test_the_rejects_file_has_no_password(self):
        self.write("site/a.csv", SMALL + "short\n")
        self.start_ftp()
        self.assertEqual(self.fetch(f'url = "{self.url}/a.csv"', status=3), SMALL)
        self.assertIn(f"ftp://ann:****@127.0.0.1:{self.server.port}/a.csv", self.read("job.int.rejects"))
        self.assertNotIn("s3cret", self.read("job.int.rejects"))

    def test_a_list_of_names_can_feed_another_object(self):
        feed = self.write_feed()
        self.start_ftp()
        self.assertEqual(self.fetch(f'url = "{self.url}/in/*", list = "true"'), "Filename\na #1.csv\nb.CSV\nnotes.txt\n")
        self.assertEqual(self.fetch(f'url = "{self.url}/in/*", list = "true", first = 1'), "Filename\na #1.csv\n")
        names = f"""object 'INPT' "names" {{ input_type = "ftp", {self.login}, starname = "in/*.csv", list = "true" }};"""
        self.assertEqual(self.fetch(f'{self.login}, file_list_input = "names"', names), feed)

    def test_missing_files(self):
        self.write("site/a.csv", SMALL)
        self.start_ftp()
        self.assert_fetch_fails(f'{self.login}, filenames = {{ "a.csv", "b.csv" }}', "cannot read b.csv", '"550 ')
        self.assert_fetch_fails(f'{self.login}, starname = "*.txt"', "no file matches *.txt")
        self.assert_fetch_fails(f'{self.login}, filename = "b.csv", list = "true"', "cannot open b.csv")
        self.assert_fetch_fails(f'{self.login}, filename = "in/"', "names a directory")
        self.assert_fetch_fails(f'{self.login}, starname = "no/*", require_files = "false"', "cannot list no/")
        self.assertEqual(self.fetch(f'{self.login}, filenames = {{ "b.csv", "a.csv" }}, require_files = "false"'), SMALL)

    def test_logins(self):
        self.write("site/a b.csv", SMALL)
        self.start_ftp()
        address = f"127.0.0.1:{self.server.port}"
        self.assertEqual(self.fetch(f'url = "FTP://{address}/a%20b.csv", server = "", password = ""'), SMALL)
        self.assertEqual(self.fetch(f'url = "ftp://ann:s3cret%40pass@{address}/a b.csv"'), SMALL)
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            self.write("secret", f"{PASSWORD}\r\nmore\r\n".encode(encoding))
            self.assertEqual(self.fetch(f'url = "ftp://ann@{address}/a b.csv", password_file = "secret"'), SMALL)
        self.assert_fetch_fails(f'url = "ftp://ann:s3cret-not@{address}/a b.csv"', '"530 ', "check the user and password")
        self.assertEqual(self.server.commands("USER"), ["USER anonymous"] + ["USER ann"] * 5)

    @unittest.skipUnless(has_ipv6(), "loopback has no IPv6 address")
    def test_ipv6(self):
        self.write("site/a.csv", SMALL)
        self.start_ftp(host="::1")
        self.assertEqual(self.fetch(f'server = "::1", port = {self.server.port}, filename = "a.csv"'), SMALL)
        self.assertEqual(self.fetch(f'url = "ftp://[::1]:{self.server.port}/a.csv"'), SMALL)

    def test_ascii_mode_is_asked_for_only_where_it_does_no_harm(self):
        self.write("site/a.csv", SMALL)
        self.write("site/wide.csv", SMALL.encode("utf-16"))
        self.write("site/packed.csv.gz", gzip.compress(ROWS.encode()))
        self.start_ftp()
        self.assertTrue(self.fetch(f'url = "{self.url}/packed.csv.gz", mode = "ascii"') == ROWS)
        self.assertEqual(self.server.commands("TYPE"), ["TYPE I"])
        self.assertEqual(self.fetch(f'url = "{self.url}/a.csv", mode = "ascii"'), SMALL)
        self.assertEqual(self.server.commands("TYPE"), ["TYPE I", "TYPE A"])
        self.assertEqual(self.fetch(f'url = "{self.url}/wide.csv", mode = "ascii"'), SMALL)

    def test_other_formats(self):
        self.write("site/in/t.dbf", dbf_table([("NOTE", "M", 10)], [b"          1"] * 50000, 0x83))
        self.write("site/a.jsonl", '{"n": 1}\n{"text": "\\u00e9"}\n')
        self.write("site/fixed", "1a\n2b\n")
        self.start_ftp()
        table = f'url = "{self.url}/in/t.dbf", file_type = "dbf", mode = "ascii"'
        self.assert_fetch_fails(table, "memo file t.dbt is missing")
        self.write("site/in/T.DBT", bytes(512) + b"a\nb\x1a\x1a")
        self.assertTrue(self.fetch(table) == "NOTE\n" + '"a\nb"\n' * 50000)
        self.assertEqual(self.fetch(f'url = "{self.url}/a.jsonl", file_type = "jsonl"'), "n,text\n1,\n,é\n")
        layout = """object 'DICT' "d" { type = "fixed", columns = { { name = "n", start = 1, length = 1 },
                                                                    { name = "text", start = 2, length = 1 } } };"""
        self.assertEqual(self.fetch(f'url = "{self.url}/fixed", dictobj = "d"', layout), SMALL)

    def test_names_follow_the_encoding(self):
        self.write(os.fsdecode("site/été/CAFÉ.csv".encode("latin-1")), "n\né\n".encode("latin-1"))
        self.write("site/année.csv", "n\né\n".encode("latin-1"))
        self.start_ftp()

        def fetch(attributes):
            script = whole_script(f"""object 'INPT' "in" {{ input_type = "ftp", {self.login}, encoding = "latin1",
                                      filename_column = "from", {attributes} }}; {TO_FILE}""")
            self.write("job.int", "\ufeff" + script)
            done = penstock(["run", "job.int"], self.folder)
            return done.log if done.returncode else self.read("out.csv")
        self.assertEqual(fetch('directory = "été", starname = "café*"'), "n,from\né,été/CAFÉ.csv\n")
        self.assertEqual(fetch('filename = "été/CAFÉ.csv"'), "n,from\né,été/CAFÉ.csv\n")
        self.assertEqual(fetch('starname = "ANNÉE*", name_encoding = "utf-8"'), "n,from\né,année.csv\n")
        self.assertIn("holds a character that", fetch('filename = "€.csv"'))

    def test_check_does_not_connect(self):
        self.start_ftp()
        self.write("job.int", whole_script(f"""object 'INPT' "in" {{ input_type = "ftp", url = "{self.url}/*" }};
            object 'OUTP' "out" {{ input = "in", columns = "any", filename = "{self.url}/out.csv" }};"""))
        self.assertEqual(penstock(["check", "job.int"], self.folder).returncode, 0)
        self.assertEqual(self.server.commands(), [])

    def test_a_line_break_from_data_is_not_sent(self):
        self.write("names.csv", 'filename\n"a.csv\r\nDELE a.csv"\n')
        self.start_ftp()
        self.assert_fetch_fails(f'{self.login}, file_list_input = "names"', "holds a line break",
                                more="""object 'INPT' "names" { filename = "names.csv" };""")
        self.assertEqual(self.server.commands(), [])


class FtpFaults(RemoteTest):
    def setUp(self):
        super().setUp()
        self.write("site/a.csv", ROWS)

    def test_a_retry_neither_repeats_nor_drops_a_row(self):
        for how, cuts in (("close", [700001, 300000]), ("hang up", [12345])):
            self.start_ftp(cuts=cuts, how=how)
            self.assertTrue(self.fetch(f'url = "{self.url}/a.csv"') == ROWS)
            self.assertEqual(len(self.server.commands("RETR")), len(cuts) + 1)
            self.assertIn("retry 1 of 3", self.log)

    def test_a_transfer_that_is_always_cut_short_fails(self):
        self.start_ftp(cuts=[ROWS.index("30000,")] * 9)
        self.assert_fetch_fails(f'url = "{self.url}/a.csv", retries = 1', "cut short")
        self.assertEqual(len(self.server.commands("RETR")), 2)

    def test_a_dropped_connection_is_not_the_end_of_an_ascii_file(self):
        self.start_ftp(cuts=[ROWS.index("30000,")], how="hang up")
        self.assert_fetch_fails(f'url = "{self.url}/a.csv", mode = "ascii", retries = 0', "cannot read")

    def test_a_file_that_changes_between_attempts_fails(self):
        for changed in (ROWS.replace("line 7\n", "line 8\n"), ROWS + "1,more\n", ""):
            self.write("site/a.csv", ROWS)
            self.start_ftp(cuts=[500000], then_becomes=self.write("new.csv", changed))
            self.assert_fetch_fails(f'url = "{self.url}/a.csv"', "changed on 127.0.0.1 while it was being read")

    def test_a_stalled_transfer_times_out(self):
        self.start_ftp(cuts=[1000], how="stall")
        self.assert_fetch_fails(f'url = "{self.url}/a.csv", timeout = 1', "silent for 1 second")

    def test_a_silent_server_times_out_and_an_absent_one_fails(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            self.assert_fetch_fails(f'url = "ftp://127.0.0.1:{silent.getsockname()[1]}/a.csv", timeout = 1', "timed out")
        with socket.socket() as not_listening:
            not_listening.bind(("127.0.0.1", 0))
            self.assert_fetch_fails(f'url = "ftp://127.0.0.1:{not_listening.getsockname()[1]}/a.csv", retries = 0',
                                    "connect")


class FtpWithTls(RemoteTest):
    def test_tls_is_used_when_offered(self):
        feed = self.write_feed()
        self.start_ftp(certificate=make_certificate(self.folder), needs_tls=True)
        self.assertEqual(self.fetch(f'url = "{self.url}/in/*.csv", ca_file = "server.pem"'), feed)
        self.assertEqual(len(self.server.commands("USER")), 1)

    def test_the_end_of_an_upload_is_not_lost(self):
        self.start_ftp(certificate=make_certificate(self.folder), needs_tls=True)
        for number in range(5):  # it was a race
            self.deliver(f"{self.url}/{number}.csv", 'ca_file = "server.pem"', ROWS)
            self.assertTrue(self.read(f"site/{number}.csv") == ROWS)

    def test_the_password_is_not_sent_to_a_server_that_is_not_trusted(self):
        self.write("site/a.csv", SMALL)
        self.start_ftp(certificate=make_certificate(self.folder))
        self.assert_fetch_fails(f'url = "{self.url}/a.csv"', "certificate", "ca_file")
        self.assert_fetch_fails(f'url = "{self.url.replace("127.0.0.1", "localhost")}/a.csv", ca_file = "server.pem"',
                                "certificate")
        self.assertEqual(set(self.server.commands()), {"AUTH TLS"})
        self.assertEqual(self.fetch(f'url = "{self.url}/a.csv", tls = "off"'), SMALL)

    def test_required_fails_before_the_login(self):
        self.start_ftp()
        self.assert_fetch_fails(f'url = "{self.url}/a.csv", tls = "required"', "does not offer TLS")
        self.assertEqual(self.server.commands("USER"), [])


class FtpDelivery(RemoteTest):
    def test_the_file_takes_its_name_only_when_it_is_whole(self):
        self.write("site/out/a b.csv", "old\n").chmod(0o600)
        self.start_ftp(cuts=[1000])
        self.assertIn("retry 1 of 3", self.deliver(f"{self.url}/out/a b.csv", text=ROWS))
        self.assert_site_holds({"out/a b.csv": ROWS})
        self.assertEqual((self.site / "out/a b.csv").stat().st_mode & 0o777, 0o600)
        self.assertRegex("\n".join(self.server.commands("STOR")), r"^(STOR \.penstock-\w+\.part\n?){2}$")

    def test_a_failure_leaves_the_old_file_and_nothing_else(self):
        self.write("site/a.csv", "old\n")
        self.start_ftp(cuts=[1000])
        self.deliver(f"{self.url}/a.csv", text=ROWS + "bad,row\n", status=1)
        self.assertEqual(self.server.commands(), [])
        self.assertIn("cannot write ftp://ann:****@", self.deliver(f"{self.url}/a.csv", "retries = 0", ROWS, status=1))
        self.assertIn('"550 ', self.deliver(f"ftp://127.0.0.1:{self.server.port}/a.csv", status=1))
        self.assert_site_holds({"a.csv": "old\n"})

    def test_an_upload_that_arrives_short_is_not_put_in_place(self):
        self.write("site/a.csv", "old\n")
        self.start_ftp(keeps_bytes=11)
        self.assertIn("15 bytes were sent, but the server has 11", self.deliver(f"{self.url}/a.csv", status=1))
        self.assert_site_holds({"a.csv": "old\n"})

    def test_a_server_that_will_not_rename_over_a_file(self):
        self.write("site/a.csv", "old\n")
        self.start_ftp(no_rename_of=".part")
        self.assertIn("Will not rename", self.deliver(f"{self.url}/a.csv", status=1))
        self.assert_site_holds({"a.csv": "old\n"})
        self.start_ftp(no_overwrite=True)
        self.deliver(f"{self.url}/a.csv")
        self.assert_site_holds({"a.csv": SMALL})

    def test_directories(self):
        self.start_ftp()
        self.assertIn("create_directory", self.deliver(f"{self.url}/x/y/a.csv", status=1))
        self.deliver(f"{self.url}/x/y/a.csv", 'create_directory = "true"')
        self.assertIn("it is a directory", self.deliver(f"{self.url}/x/y", status=1))
        self.assert_site_holds({"x/y/a.csv": SMALL})

    def test_the_name_chooses_compression_and_is_reported_without_the_password(self):
        self.start_ftp()
        self.deliver(f"{self.url}/a.csv.gz", 'reportfile = "report.txt"')
        self.assertEqual(self.read("report.txt"),
                         f"Filename\tRecord Count\n{self.url.replace(PASSWORD, '****')}/a.csv.gz\t2\n")
        self.assertEqual(gzip.decompress((self.site / "a.csv.gz").read_bytes()).decode(), SMALL)


class Sftp(RemoteTest):
    def start_sftp(self, passphrase=""):
        server = self.keep(SftpServer(self.site, self.folder / "keys", passphrase))
        self.url = f"sftp://{server.user}@127.0.0.1:{server.port}"
        self.keys = 'key_file = "keys/key", known_hosts = "keys/known_hosts"'

    def test_reading(self):
        feed = self.write_feed()
        self.write("site/big.csv", ROWS)
        self.start_sftp()
        self.assertEqual(self.fetch(f'url = "{self.url}/~/in/*.csv", {self.keys}'), feed)
        self.assertEqual(len(self.server.sessions), 1)
        self.assertTrue(self.fetch(f'url = "{self.url}{self.site}/big.csv", {self.keys}') == ROWS)
        login = f'protocol = "sftp", server = "127.0.0.1", port = {self.server.port}, user = "{self.server.user}"'
        self.assertEqual(self.fetch(f'{login}, {self.keys}, starname = "BIG*", first = 1'), ROWS[:ROWS.index("1,")])
        self.assert_fetch_fails(f'{login}, {self.keys}, filename = "none.csv"', "No such file")

    def test_the_host_must_be_known(self):
        self.write("site/a.csv", SMALL)
        self.start_sftp(PASSWORD)
        attributes = f'url = "{self.url}/~/a.csv", key_file = "keys/key", password = "{PASSWORD}"'
        home = {"HOME": str(self.folder)}
        self.assert_fetch_fails(attributes, "has no key for this server", env=home)
        self.write(".ssh/known_hosts", f"[127.0.0.1]:{self.server.port} {make_ssh_key(self.folder / 'other')}")
        self.assert_fetch_fails(attributes, "not the one in known_hosts", env=home)
        self.write(".ssh/known_hosts", self.read("keys/known_hosts"))
        self.assertEqual(self.fetch(attributes, env=home), SMALL)
        self.assert_fetch_fails(attributes.replace("keys/key", "other"), "check the user and key_file", env=home)

    def test_known_hosts_as_ssh_keeps_it(self):
        self.write("site/a.csv", SMALL)
        self.start_sftp()
        attributes = f'url = "{self.url}/~/a.csv", {self.keys}'
        ours = self.read("keys/known_hosts")
        key = ours.split(" ", 1)[1]
        other = make_ssh_key(self.folder / "other", kind="ecdsa")
        hosts = self.write("keys/known_hosts", f"# hosts\nother.test {other}{ours}")
        subprocess.run(["ssh-keygen", "-H", "-f", hosts], check=True, capture_output=True)
        self.assertEqual(self.fetch(attributes), SMALL)
        self.write(hosts, f"@cert-authority * {other}a.test,127.0.0.?\t{key}".replace("\n", "\r\n"))
        self.assertEqual(self.fetch(attributes), SMALL)
        for text in (f"{ours}@revoked * {key}", f"*,!*127.0.0.1* {key}", f"[127.0.0.1]:1 {key}"):
            self.write(hosts, text)
            self.assert_fetch_fails(attributes, "has no key for this server")

    def test_delivery(self):
        self.start_sftp()
        self.deliver(f'{self.url}/~/x/a "b".csv', f'{self.keys}, create_directory = "true"')
        self.assert_site_holds({'x/a "b".csv': SMALL})
        delivered = self.site / 'x/a "b".csv'
        delivered.chmod(0o660)
        self.deliver(f"{self.url}{delivered}", self.keys, ROWS)
        self.assertEqual(delivered.stat().st_mode & 0o777, 0o660)
        self.assertIn("it is a directory", self.deliver(f"{self.url}/~/x", self.keys, status=1))
        self.assert_site_holds({'x/a "b".csv': ROWS})


class Https(RemoteTest):
    def setUp(self):
        super().setUp()
        self.write("site/a b.csv", ROWS)
        self.keep(HttpsServer(self.site, make_certificate(self.folder)))
        self.url = f"https://127.0.0.1:{self.server.port}"
        self.file = f'url = "{self.url}/a b.csv", ca_file = "server.pem"'

    def test_the_certificate_is_checked(self):
        self.assert_fetch_fails(f'url = "{self.url}/a b.csv"', "certificate", "ca_file")
        self.assertEqual(self.server.requests, [])
        self.assertTrue(self.fetch(self.file) == ROWS)

    def test_a_login_and_a_query_are_sent_but_not_shown(self):
        self.assertIn(f"{self.url}/a b.csv\n", self.fetch(f"""url = "{self.url}/a b.csv?signature=s3cret%2F", user = "u",
            password = "pw", ca_file = "server.pem", first = 1, filename_column = "from" """))
        self.assertEqual(self.server.requests, [("/a%20b.csv?signature=s3cret%2F", "Basic dTpwdw==")])
        self.assert_fetch_fails(f'url = "{self.url}/*?signature=s3cret%2F", port = 1', "port conflicts")

    def test_a_redirect_a_busy_server_and_a_cut_are_got_over(self):
        self.server.answers += [(302, {"Location": "/a%20b.csv"}, b"moved"),
                                (200, {"Content-Length": len(ROWS)}, ROWS[:99999].encode())]
        self.assertTrue(self.fetch(self.file) == ROWS)
        self.server.answers.append((503, {}, b"busy"))
        self.assertTrue(self.fetch(self.file) == ROWS)

    def test_nothing_but_the_file_is_read_as_data(self):
        for status, headers, words in ((404, {}, '"404 '), (206, {}, '"206"'), (302, {}, '"302"'),
                                       (302, {"Location": self.url.replace("https", "http")}, "only to https")):
            self.server.answers.append((status, headers, SMALL.encode()))
            self.assert_fetch_fails(self.file, words)

    def test_a_missing_file_may_be_allowed(self):
        login = f'protocol = "https", server = "127.0.0.1", port = {self.server.port}, ca_file = "server.pem"'
        self.assertTrue(self.fetch(f'{login}, filenames = {{ "no.csv", "a b.csv" }}, require_files = "false"') == ROWS)
        self.assert_fetch_fails(f'{login}, starname = "*"', "cannot list")
