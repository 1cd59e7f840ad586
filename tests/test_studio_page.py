"""The studio's page, in headless Chromium. The steps are in web/tests/."""
import subprocess

from ftp_server import PASSWORD, USER, FtpServer
from harness import ROOT, ProgramTest, penstock, whole_script, without_sanitizer
from studio_server import StudioServer


@without_sanitizer
class Page(ProgramTest):
    def drive(self, steps, opened, *arguments):
        studio = StudioServer(opened)
        self.addCleanup(studio.close)
        done = subprocess.run(["node", ROOT / "web" / "tests" / steps, studio.url, *arguments],
                              capture_output=True, text=True, timeout=300)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_flow_built_from_nothing(self):
        self.write("server/daily/orders.csv", "sku,qty,unit price,note,batch\n00420,3,19.99,<img src=x onerror=boom()>,x\n"
                                              "subtotal\nA-7,10,0.10,,y\n")
        project = self.folder / "project"
        project.mkdir()
        expected = "sku,note,Quantity,unit price,Total\n00420,<img src=x onerror=boom()>,3,19.99,60\nA-7,,10,0.10,1\n"
        with FtpServer(self.folder / "server") as server:
            self.drive("build-a-flow.js", project, str(server.port), USER, PASSWORD)
            self.assertEqual(self.read("project/totals.csv"), expected)
            (project / "totals.csv").unlink()
            done = penstock(["run", "orders.int"], project)
        self.assertEqual((done.returncode, self.read("project/totals.csv")), (3, expected))
        self.assertNotIn("does not list", done.log)

    def test_the_text_view_a_changed_file_and_a_spectre_filter(self):
        self.run_objects("""object 'INPT' "in" { input_type = "list", columns = "Item", column_values = { "nut", "bolt" } };
            object 'OUTP' "out" { output_type = "cbase", input = "in", output = "stock.cbase" };""")
        self.write("stock.int", whole_script("""object 'INPT' "stock" { input_type = "cbase", cbase = "stock.cbase" };"""))
        before = (whole_script("") + "// Größe\n").replace("\n", "\r\n").encode("latin-1")
        path = self.write("job.int", before)
        self.write("sections.int", whole_script('#if "a" = "a"\n#endif\n'))
        self.drive("edit-scripts.js", path, path)
        self.assertEqual(path.read_bytes(), before + b"// theirs\r\n// mine\r\n")
