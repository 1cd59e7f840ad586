"""penstock help, in each of its formats."""
import re
import subprocess

from harness import ProgramTest, penstock


class HelpTest(ProgramTest):
    def help(self, *arguments, status=0):
        done = penstock(["help", *arguments], self.folder)
        self.assertEqual(done.returncode, status, done.log)
        return " ".join((done.stdout.decode() + done.log).split())

    def test_topics(self):
        for topic, *expected in [
            ("squash", 'process_type = "squash"', "dimensions", "[list; required]", "aggregates.function"),
            ("SUBSTR()", "substr(s, start [, count])"),
            ("pow", "exp(x [, y])"),
            ("concat", "concat (process)", "concat(a, ...)"),
            ("run", "penstock run [options] SCRIPT", "-threads N"),
            ("spectre-functions", "Summaries"),
            ("DICT", "object 'DICT'"),
            ("task", "date_format"),
            ("inputs", "filein", "keep_columns"),
            ("count_column", "In the squash process:"),
        ]:
            for text in expected:
                self.assertIn(text, self.help(topic), topic)
        self.assertIn("functions", self.help())
        self.assertNotIn("#print_date", self.help("functions"))
        self.assertEqual(penstock(["run", "-help"], self.folder).stdout, penstock(["help", "run"], self.folder).stdout)

    def test_mistakes(self):
        self.assertIn('did you mean "squash"?', self.help("sqash", status=2))
        self.assertIn("no help on", self.help("#n", status=2))
        self.assertIn("-format is text", self.help("-format", "pdf", status=2))

    def test_markdown_tables_keep_their_columns(self):
        chapters = re.findall(r"\]\(([\w-]+)\.md\)", self.help("-format", "markdown"))
        self.assertIn("outputs", chapters)
        for chapter in chapters:
            text = penstock(["help", "-format", "markdown", chapter], self.folder).stdout.decode()
            tables = re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE)
            self.assertTrue(tables, chapter)
            for table in tables:
                self.assertEqual(len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}), 1, table)
                self.assertNotIn("|  |", table, "an entry has no help line")

    def test_man_page_holds_only_its_own_requests(self):
        text = penstock(["help", "-format", "man"], self.folder).stdout.decode()
        self.assertEqual(set(re.findall(r"^[.']\S*", text, re.MULTILINE)), {".TH", ".SH", ".SS", ".PP", ".TP", ".B"})
        self.assertIn(r"\e1 to \e9", text)

    def test_completion(self):
        script = self.write("penstock.bash", penstock(["help", "-format", "bash"], self.folder).stdout)
        for line, expected in [("penstock prev", "preview"), ("penstock run -thr", "-threads"),
                               ("integ -mem", "-memory"), ("penstock help squa", "squash"), ("penstock run x", "")]:
            words = line.split()
            done = subprocess.run(["bash", "-c", f". {script}; COMP_WORDS=({line}); COMP_CWORD={len(words) - 1}; "
                                   f"_penstock {words[0]}; echo ${{COMPREPLY[*]}}"], capture_output=True, text=True)
            self.assertEqual(done.stdout.strip() + done.stderr, expected, line)
