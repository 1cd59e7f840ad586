"""The nightly load in examples/, from an FTP server to a table and a cBase."""
import json
import shutil
import sqlite3
from contextlib import closing

from ftp_server import PASSWORD, USER, FtpServer
from harness import ROOT, ProgramTest, penstock


class Examples(ProgramTest):
    def test_admissions(self):
        shutil.copytree(ROOT / "examples/admissions", self.folder, dirs_exist_ok=True)
        server = FtpServer(self.folder / "site")
        self.addCleanup(server.close)
        self.write("password.txt", PASSWORD)
        self.write("warehouse.con", f"Driver=SQLite3;Database={self.folder}/warehouse.db")
        with closing(sqlite3.connect(self.folder / "warehouse.db")) as database:
            database.execute("CREATE TABLE visits (visit text, ward text, admitted timestamp, hours integer, "
                             "charge decimal(9, 2))")
        for _ in range(2):  # The second night brings the same rows, which must not count twice.
            done = penstock(["run", "load.int", "-lock", "-summary", "run.json", "-define", "host=127.0.0.1",
                             "-define", f"port={server.port}", "-define", f"user={USER}"], self.folder)
            self.assertEqual(done.returncode, 3, done.log)
        self.assertIn("see note", self.read("load.int.rejects"))
        self.assertEqual(len(json.loads(self.read("run.json"))["tasks"]), 3)
        self.assertEqual(self.read("site/wards.csv"), "ward,charge,median hours,latest\n"
                         "Cardiology,1650.05,49,2024/03/02 12:00:00\nMaternity,310.1,,2024/03/01 22:30:00\n"
                         ",95.2,12,2024/03/02 07:00:00\n")
        stored = self.run_objects("""object 'INPT' "in" { input_type = "parquet", filename = "visits.cbase" };
            object 'OUTP' "out" { input = "in", filename = "-", delimiter = ",", columns = { visit, hours } };""")
        self.assertEqual(stored.stdout, b"visit,hours\n000101,74\n000102,\n000103,12\n000201,24\n")
