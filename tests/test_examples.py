"""The tutorial, and the nightly load in examples/."""
import json
import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

from ftp_server import PASSWORD, USER, FtpServer
from harness import BUILD, ROOT, ProgramTest, penstock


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

    def test_tutorial(self):
        """Each sh block must succeed, and print the text block that follows it."""
        blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.MULTILINE | re.DOTALL)
        self.assertEqual([kind for kind, _ in blocks].count("text"), 2)
        for kind, text in blocks:
            if kind == "sh":
                done = subprocess.run(["sh", "-ec", text], cwd=self.folder, capture_output=True, text=True,
                                      env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
                self.assertEqual(done.returncode, 0, done.stderr)
            else:
                self.assertEqual(done.stdout, text)
