"""Excel workbooks in and out, held to openpyxl and to public samples; and XML that tries to exhaust memory."""
import csv
import datetime
import io
import random
import resource
import subprocess
import sys
import zipfile

from harness import MODES, PENSTOCK, SAMPLES, ProgramTest, needs_samples, penstock, whole_script

# Debian's packages, for a Python that is not Debian's.
sys.path.append("/usr/lib/python3/dist-packages")
import openpyxl  # noqa: E402

LINK = '<Relationship Id="{0}" Type="http://x/{0}" Target="{1}"/>'
FORMATS = ["0.00", r"d\.m\.yyyy", "h:mm", "yyyy-mm-dd hh:mm", "[h]:mm:ss", "[Red]0 &quot;days&quot;", "[$-409]mmm"]
STYLES = ("<styleSheet><numFmts>"
          + "".join(f'<numFmt numFmtId="{164 + i}" formatCode="{code}"/>' for i, code in enumerate(FORMATS))
          + '</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs>'
          + "".join(f'<xf numFmtId="{164 + i}"/>' for i in range(len(FORMATS))) + "</cellXfs></styleSheet>")


class DocumentTest(ProgramTest):
    def table(self, attributes="", filename="in.xlsx", **how):
        done = self.run_objects(f"""
            object 'INPT' "in" {{ input_type = "excel", filename = "{filename}", {attributes} }};
            object 'OUTP' "out" {{ input = "in", filename = "-", delimiter = "," }};""", **how)
        return done.log if done.returncode else list(csv.reader(io.StringIO(done.stdout.decode(), newline="")))

    def save(self, rows):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(self.folder / "in.xlsx")

    def craft(self, cells, strings="", properties="", sheet="<worksheet><sheetData>%s</sheetData></worksheet>"):
        """A workbook whose sheet is exactly this XML."""
        with zipfile.ZipFile(self.folder / "in.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
            book.writestr("_rels/.rels", LINK.format("officeDocument", "/xl/workbook.xml"))
            book.writestr("xl/_rels/workbook.xml.rels",
                          "".join(LINK.format(name, f"../xl/{name}.xml") for name in ("sheet", "styles", "sharedStrings")))
            book.writestr("xl/workbook.xml",
                          f'<workbook><workbookPr {properties}/><sheet name="S" r:id="sheet"/></workbook>')
            book.writestr("xl/styles.xml", STYLES)
            book.writestr("xl/sharedStrings.xml", f"<sst>{strings}</sst>")
            book.writestr("xl/sheet.xml", sheet % cells)

    def column(self, cells, **how):
        self.craft("".join(f"<row>{cell}</row>" for cell in cells), **how)
        tables = [self.table('headers = "false"', mode=mode) for mode in MODES]
        self.assertEqual(tables[1:], tables[:-1])
        return [row[0] for row in tables[0][1:]]


class ExcelInput(DocumentTest):
    def test_numbers_and_dates(self):
        expected = {(0, "0.10299999999999999"): "0.103", (0, "5E-5"): "0.00005",
                    (0, "12345678901234567890"): "12345678901234567890",
                    (0, "-2.50"): "-2.5", (5, "3"): "3", (1, "1"): "1900/01/01", (1, "61"): "1900/03/01", (1, "60"): "60",
                    (6, "45000"): "2023/03/15", (1, "45000.5"): "2023/03/15 12:00:00", (3, "45000"): "2023/03/15 00:00:00",
                    (3, "45000.99999999999"): "2023/03/16 00:00:00", (2, "0.37500289351851852"): "09:00:00.25",
                    (4, "1.5"): "36:00:00", (1, "-1"): "-1", (1, "1e30"): "1" + "0" * 30}
        self.assertEqual(self.column(f'<c s="{style}"><v>{value}</v></c>' for style, value in expected),
                         list(expected.values()))
        self.assertEqual(self.column(['<c s="1"><v>0</v></c>', '<c s="1"><v>43538</v></c>'], properties='date1904="true"'),
                         ["1904/01/01", "2023/03/15"])

    def test_text_and_other_kinds_of_cell(self):
        strings = ("<si/><si><r><t>a</t></r><r><rPr><b/></rPr><t xml:space='preserve'> b</t></r><rPh><t>x</t></rPh></si>"
                   "<si><t>&lt;&#233;&#x1F600;_x000D_\r\n_x005F_x0041__xD83D__xDE00_</t></si>")
        expected = {'<c t="s"><v>1</v></c>': "a b", "<c t = 's' x='>'><v>2</v></c>": "<é😀\r\n_x0041_😀",
                    '<c t="inlineStr"><is><t>0<![CDATA[</row>&]]><!-- </row> -->7</t></is></c>': "0</row>&7",
                    '<c t="b"><v>1</v></c>': "TRUE", '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>': "#DIV/0!",
                    '<x:c t="str"><x:f>A1</x:f><x:v> 007</x:v></x:c>': " 007",
                    '<c t="d"><v>2024-02-29T08:00:00</v></c>': "2024/02/29 08:00:00"}
        blanks = ['<c t="s"><v>0</v></c>', '<c s="1"/>', '<c t="str"><f>""</f><v></v></c>']
        self.assertEqual(self.column([*blanks, *expected], strings=strings), list(expected.values()))

    def test_a_sheet_as_people_save_it(self):
        clean = [["Item", "Qty"], ["nut", "4"], ["bolt", ""]]
        for rows in ([["Item", "Qty"], ["nut", 4], [], ["bolt"]],
                     [["Stock report"], [" Item ", "Qty"], ["nut", 4], ["bolt"]],
                     [[], ["Stock"], [None, None, datetime.date(2024, 1, 1)], [], [None, "Item", "Qty"], [None, "nut", 4],
                      [None, "bolt"]]):
            self.save(rows)
            self.assertEqual(self.table(), clean)
        self.save([["Name"], ["Smith, John"]])
        self.assertEqual(self.table(), [["Name"], ["Smith, John"]])
        self.save([["Sales"], [], ["Region", 2023], ["North", 1, "unnamed"]])
        self.assertEqual(self.table(), [["Region", "2023", "Column_3"], ["North", "1", "unnamed"]])
        for rows in ([["Sales"], ["Region", 2023], ["North", 1]], [["Ward", "East"], list("abcd"), [1, 2, 3, 4]]):
            self.save(rows)
            self.assertIn("could be row 1 or row 2; state start_row", self.table(status=1))
            self.assertEqual(self.table("start_row = 2")[0], [str(name) for name in rows[1]])

    def test_a_decimal_comma_does_not_make_thousands_of_a_number(self):
        script = whole_script("""
            object 'INPT' "in" { input_type = "excel", filename = "in.xlsx" };
            object 'PROC' "twice" { process_type = "calc", input = "in", calcs = { { name = "m", value = "n * 2" } } };
            object 'OUTP' "out" { input = "twice", filename = "-", columns = "m" };""")
        self.write("job.int", script.replace("inputs =", 'decimal_mark = ",", inputs ='))
        self.save([["n"], [1.5], ["2,25"]])
        self.assertEqual(penstock(["run", "job.int"], self.folder).stdout, b"m\n3\n4.5\n")
        self.save([["n"], [1.234]])
        self.assertIn("ambiguous", penstock(["run", "job.int"], self.folder).log)

    def test_sheet_and_range(self):
        book = openpyxl.Workbook()
        book.active.append(["first"])
        book.create_sheet("1").append(["named 1"])
        sheet = book.create_sheet("R & D")
        for row in range(1, 6):
            sheet.append([f"{letter}{row}" for letter in "abcd"] + ["=1+1"])
        book.save(self.folder / "in.xlsx")
        self.assertEqual(self.table('sheet = "1"', filename="in"), [["named 1"]])
        self.assertEqual(self.table('sheet = "r & d", range = "B2:C3"'), [["b2", "c2"], ["b3", "c3"]])
        self.assertEqual(self.table('sheet = "3", range = "$C$4:D", headers = "false", first = 1'),
                         [["C", "D"], ["c4", "d4"]])
        self.assertIn("cell E1: its formula has no stored result", self.table('sheet = "3"', status=1))
        self.assertIn('no sheet "4"; it has "Sheet", "1", "R & D"', self.table('sheet = "4"', status=1))
        self.assertIn("is not a range", self.table('range = "C3:A1"', status=1))
        self.assertEqual(self.table(filename="-", stdin=(self.folder / "in.xlsx").read_bytes()), [["first"]])

    def test_many_rows_and_a_stray_cell(self):
        draw = random.Random(3)
        rows = [["a", "b", "c"]] + [[str(i), draw.choice(["", "x&y", "<é>"]), draw.choice(["", "7"])] for i in range(1500)]
        self.save(rows[:900] + [["1", "2", "3", "note"]] + rows[900:])
        for mode in MODES:
            self.assertIn("cell D901 lies outside the table", self.table(mode=mode, status=3))
            self.assertIn("D=note", self.read("job.int.rejects"))
            self.assertEqual(self.table('range = "A:C"', mode=mode), rows[:900] + [["1", "2", "3"]] + rows[900:])
            self.assertEqual(self.table("first = 899", mode=mode), rows[:900])

    def test_damage_is_named(self):
        one = "<row><c><v>1</v></c></row>"
        for cells, sheet, cause in [
                (one * 300, "<worksheet><sheetData>%s", "cut short"), (one, '<!DOCTYPE a><sheetData>%s</sheetData>', "DTD"),
                ('<row><c t="s"><v>9</v></c></row>', "%s", "string that the workbook lacks"),
                ('<row><c r="B1"/><c r="A1"/></row>', "%s", "out of order"), ('<row><c r="XFE1"/></row>', "%s", "limit"),
                ("<row><c><v>x</v></c></row>", "%s", "holds none"), ("<row><c><v>&bad;</v></c></row>", "%s", "well-formed"),
                (" " * 40_000_000, "%s", "expands past the limit")]:
            self.craft(cells, sheet=sheet)
            self.assertIn(cause, self.table(status=1))
        self.craft(one, strings=f"<si><t>{'x' * 200000}</t></si>")
        self.assertIn("32,767", self.table(status=1))
        self.craft(one)
        whole = (self.folder / "in.xlsx").read_bytes()
        checksum = whole.rindex(b"PK\1\2") + 16
        for content, cause in [(whole[:-30], "damaged"), (b"\xd0\xcf\x11\xe0" + whole, "encrypted"), (b"a,b\n", "filein"),
                               (whole[:checksum] + b"1234" + whole[checksum + 4:], "damaged")]:
            self.write("in.xlsx", content)
            self.assertIn(cause, self.table(status=1))

    def test_mangled_xml_never_crashes(self):
        draw = random.Random(11)
        good = ('<row r="1"><c r="A1" t="s"><v>0</v></c><c t="inlineStr"><is><t>a&amp;_x0041_</t></is></c></row>'
                '<row><c s="3"><f>1</f><v>45000.25</v></c><!-- c --><c t="d"><v><![CDATA[2024-01-01]]></v></c></row>')
        for _ in range(60):
            start, end = sorted(draw.sample(range(len(good)), 2))
            self.craft(good[:start] + draw.choice(["", "<", '"', "&", "9" * 30,
                                                   good[start:end]]) + good[draw.choice([start, end]):],
                       strings="<si><t>s</t></si>")
            result = self.table(status=None, mode=draw.choice(list(MODES)))
            self.assertTrue(isinstance(result, list) or "in.xlsx" in result, result)

    @needs_samples
    def test_public_samples(self):
        def expected(name):
            with open(SAMPLES / "xlsx2csv" / f"{name}.csv", newline="", encoding="utf-8") as file:
                return [row for row in csv.reader(file) if any(row)]

        def found(name, sheet=""):
            return self.table(f'headers = "false", sheet = "{sheet}"', SAMPLES / "xlsx2csv" / f"{name}.xlsx")[1:]
        for name in ("empty_row", "formatted_inline_string", "last-column-empty", "utf8"):
            self.assertEqual(found(name), expected(name))
        # The rest expect number formats applied, which we do not do.
        self.assertEqual(found("datetime"), [[expected("datetime")[0][0].replace("-", "/")]])
        self.assertEqual(found("float"), [[row[0].rstrip("0")] for row in expected("float")])
        self.assertEqual(found("percentage"), [["0.01234"], ["0.5"], ["0.005"], ["0.00005"]])
        self.assertEqual([row for number, name in enumerate("beda", 1)
                          for row in [[f"-------- {number} - {name}"], *found("sheets_order", number)]],
                         expected("sheets_order"))


class ExcelOutput(DocumentTest):
    def export(self, rows, attributes="", **how):
        with open(self.folder / "in.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
        return self.run_objects(f"""
            object 'INPT' "in" {{ filename = "in.csv", delimiter = "," }};
            object 'OUTP' "out" {{ output_type = "excel", input = "in", filename = "out", {attributes} }};""", **how).log

    def test_text_stays_text(self):
        rows = [["=name", "n"]] + [[text, "1"] for text in (
            "=1+1", "@SUM(A1)", "00420", " é😀 ", "a\r\nb", "<r>&</r>", "_x0041_", "\x01\0\uffff", "", "x" * 32767)]
        copies = set()
        for mode in MODES:
            self.export(rows, 'sheet = "R & D"', mode=mode, env={"SOURCE_DATE_EPOCH": "0"})
            copies.add((self.folder / "out.xlsx").read_bytes())
        self.assertEqual(len(copies), 1)
        self.assertEqual(self.table(filename="out.xlsx"), rows)
        book = openpyxl.load_workbook(self.folder / "out.xlsx")
        self.assertEqual(book.properties.created.year, 1970)
        self.assertEqual([(cell.value, cell.data_type) for cell in book["R & D"]["A"][:5]],
                         [(row[0], "s") for row in rows[:5]])

    def test_numbers_and_dates(self):
        self.export([["n", "a:b"], ["$1,234.50", "2023-03-15"], ["0.07", "1900/01/01"], ["", "1 Mar 1900 06:30"]],
                    'types = { "N: number", "a:b:date" }, headers = "false"')
        self.assertEqual(list(openpyxl.load_workbook(self.folder / "out.xlsx").active.values), [
            (1234.5, datetime.datetime(2023, 3, 15)), (0.07, datetime.datetime(1900, 1, 1)),
            (None, datetime.datetime(1900, 3, 1, 6, 30))])

    def test_what_does_not_fit_leaves_the_old_file(self):
        self.write("out.xlsx", "old")
        for value, attributes, cause in [
                ("😀" * 16384, "", "32,767"), ("1234567890123456", 'types = "v:number"', "15 digits"),
                ("12 kg", 'types = "v:number"', "not a number"), ("1899/12/31", 'types = "v:date"', "before 1900"),
                ("03/04/2024", 'types = "v:date"', "date_format"), ("x", 'sheet = "a/b"', "sheet's name"),
                ("x", 'types = "v:money"', ":number")]:
            self.assertIn(cause, self.export([["v"], [value]], attributes, status=1))
        self.assertIn("16,384", self.export([[f"c{i}" for i in range(16385)]], status=1))
        self.assertIn("1,048,576", self.export([["v", "w"]] + [["", "1"]] * 1048576, 'columns = "v"', status=1))
        self.assertEqual(self.read("out.xlsx"), "old")

    def test_scratch_files_that_are_cut_short_fail_the_task(self):
        self.export([["v"]] + [["x" * 50]] * 2000)
        with zipfile.ZipFile(self.folder / "out.xlsx") as book:
            size = book.getinfo("xl/worksheets/sheet1.xml").file_size
        for limit in (size // 2, size - 20):
            self.write("out.xlsx", "old")
            done = subprocess.run([PENSTOCK, "run", "job.int"], cwd=self.folder, capture_output=True, text=True,
                                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
            self.assertEqual((done.returncode, self.read("out.xlsx")), (1, "old"), done.stderr)
            self.assertIn("cannot write the workbook", done.stderr)


class XmlExpansion(ProgramTest):
    def test_is_refused(self):
        nested = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10))
        long = "x" * 100000
        for declarations, body in [('<!ENTITY e0 "ha">' + nested, "&e10;"), ('<!ENTITY e0 "ha">' + nested, '<r a="&e10;"/>'),
                                   (f'<!ENTITY e "{long}">', "<r>&e;</r>" * 100000),
                                   (f'<!ENTITY e "{long}">', '<r a="&e;"/>' * 100000),
                                   (f'<!ATTLIST r a CDATA "{long}">', "<r/>" * 100000),
                                   (f'<!ATTLIST r xmlns:a CDATA "urn:{long}">', "<r/>" * 100000)]:
            self.write("in.xml", f"<!DOCTYPE d [{declarations}]><d>{body}</d>")
            done = self.run_objects("""
                object 'INPT' "in" { input_type = "xml", filename = "in.xml", match = "/d", columns = "." };
                object 'OUTP' "out" { output_type = "test", input = "in" };""", status=1, timeout=20)
            self.assertIn("expand past the limit", done.log)
