"""An edit in the studio changes only what was edited."""
import random
import tempfile
import unittest

from studio_server import Refused, StudioServer

SCRIPT = """// Nightly load
version "1";

object 'PARM' "parms" { parms = { { name = "depot", default = "north" } } };
object 'TSKL' "Main" { { "load" } };
object 'TASK' "load" { inputs = { "in" }, processes = { "sums" }, output = "out" };

object 'INPT' "in" {
\tFILENAME="data\\jan.txt" , // as the vendor sends it
\tfirst = 10,
\tAlias_Lines = { "a=A", /* keep */ "b=B", "c=C" } // three
};

object 'PROC' "sums" {
    process_type = "calc", input = "IN",
    calcs = {
        { column = "x", calc_str = "1" }, // first
        { name = "y", value = "2" },
    },
};

object 'OUTP' "out" { input = "sums", filename = "in" };
"""


def setting(object_id, attribute, value):
    return {"op": "set", "id": object_id, "attribute": attribute, "value": value}


class Edits(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.studio = StudioServer(folder)
        cls.addClassCleanup(cls.studio.close)

    def edited(self, *edits, text=SCRIPT):
        return self.studio.ask("outline", text=text, edits=edits)

    def assert_changes(self, edit, *changes):
        """`changes` are pairs of old and new text. Checked with either kind of line end."""
        expected = SCRIPT
        for old, new in changes:
            self.assertEqual(expected.count(old), 1, old)
            expected = expected.replace(old, new)
        for line_end in ("\n", "\r\n"):
            outline = self.edited(edit, text=SCRIPT.replace("\n", line_end))
            self.assertEqual(outline["text"], expected.replace("\n", line_end))

    def test_values_are_keyed_by_the_tables_names_and_setting_them_again_changes_nothing(self):
        objects = self.edited()["objects"]
        self.assertEqual(objects[3]["values"],
                         {"filename": "data\\jan.txt", "first": "10", "aliases": ["a=A", "b=B", "c=C"]})
        self.assertEqual([link["target"] for link in objects[4]["links"]], ["INPT:in"])
        edits = [setting(each["id"], name, value) for each in objects for name, value in each["values"].items()]
        self.assertEqual(self.edited(*edits)["text"], SCRIPT)

    def test_a_string(self):
        self.assert_changes(setting("INPT:in", "filename", 'a "b"\\\n'), ('"data\\jan.txt"', r'"a \"b\"\\\n"'))
        self.assert_changes(setting("INPT:in", "first", "25"), ("10", "25"))
        self.assert_changes(setting("INPT:in", "filename", "$(depot).csv"), ('"data\\jan.txt"', "`$(depot).csv`"))
        self.assert_changes(setting("INPT:in", "filename", "$(date).csv"), ("data\\jan.txt", "$(date).csv"))

    def test_an_attribute_comes_and_goes(self):
        self.assert_changes(setting("INPT:in", "prefix", "p"), (" // three\n", ', // three\n\tprefix = "p",\n'))
        self.assert_changes(setting("OUTP:out", "delimiter", "\t"), ('"in" };', '"in", delimiter = "\\t" };'))
        self.assert_changes(setting("INPT:in", "first", None), ("\tfirst = 10,\n", ""))
        self.assert_changes(setting("OUTP:out", "filename", None), (', filename = "in"', ""))

    def test_within_an_array(self):
        self.assert_changes(setting("INPT:in", "aliases", ["a=A", "b=Bee", "c=C"]), ("b=B", "b=Bee"))
        self.assert_changes(setting("INPT:in", "aliases", ["b=B", "c=C"]), ('"a=A", ', ""))
        self.assert_changes(setting("TSKL:Main", "tasks", ["first", "load"]), ('{ { "load"', '{ { "first", "load"'))
        x, y = {"name": "x", "value": "1"}, {"name": "y", "value": "2"}
        self.assert_changes(setting("PROC:sums", "calcs", [{**x, "value": "3", "update": "true"}, y]),
                            ('calc_str = "1"', 'calc_str = "3", update = "true"'))
        self.assert_changes(setting("PROC:sums", "calcs", [x, y, {"name": "z", "value": "3"}]),
                            ('"2" },\n', '"2" },\n        { name = "z", value = "3" },\n'))

    def test_a_rename_follows_references_and_nothing_else(self):
        self.assert_changes({"op": "rename", "id": "INPT:in", "name": "sales"},
                            ("'INPT' \"in\"", "'INPT' \"sales\""), ('{ "in" }', '{ "sales" }'), ('"IN"', '"sales"'))
        with self.assertRaisesRegex(Refused, "already"):
            self.edited({"op": "rename", "id": "INPT:in", "name": "sums"})

    def test_an_object_comes_and_goes(self):
        self.assert_changes({"op": "delete", "id": "OUTP:out"}, (', output = "out"', ""),
                            ("""\nobject 'OUTP' "out" { input = "sums", filename = "in" };\n""", ""))
        added = self.edited({"op": "add", "id": "INPT:more"}, setting("INPT:more", "filename", "f"))["text"]
        self.assertEqual(added, SCRIPT + """\nobject 'INPT' "more" {\n  filename = "f",\n};\n""")
        self.assertEqual(self.edited({"op": "delete", "id": "INPT:more"}, text=added)["text"], SCRIPT)

    def test_a_script_with_sections_is_text_only(self):
        text = SCRIPT + '#if $(depot) = "north"\n#endif\n'
        outline = self.edited(text=text)
        self.assertEqual((outline["hasDirectives"], outline["objects"]), (True, []))
        with self.assertRaisesRegex(Refused, "only as text"):
            self.edited(setting("INPT:in", "first", "1"), text=text)

    def test_any_value_reads_back_and_comments_survive(self):
        chance = random.Random(8)

        def text():
            return "".join(chance.choices([*'ab"\\`\n\ré},', "//", "$(depot)"], k=chance.randrange(3)))

        def value(depth):
            shape = chance.randrange(3) if depth else 0
            if shape == 2:
                return {key: value(depth - 1) for key in chance.sample("pqrs", chance.randint(1, 4))}
            return [value(depth - 1) for _ in range(chance.randrange(4))] if shape else text()

        def gap():
            return chance.choice(["", " ", "\n", "\n  ", " /*kept*/ "])

        def spell(item):
            """In a careless layout, with a comment or a line break anywhere between items."""
            if isinstance(item, str):
                return '"' + item.replace("\\", "\\\\").replace('"', '\\"').replace("\r", "\\r") + '"'
            items = [f"{key} = {spell(each)}" for key, each in item.items()] if isinstance(item, dict) else map(spell, item)
            inside = ",".join(gap() + each + gap() for each in items)
            return "{" + inside + ("," if inside and chance.random() < 0.5 else "") + gap() + "}"

        for _ in range(12):
            pairs = [(value(3), value(3)) for _ in range(30)]
            lists = [[[text() for _ in range(chance.randrange(5))] for _ in "ab"] for _ in range(10)]
            body = "".join(f"  _{i} = {spell(old)},\n" for i, (old, _) in enumerate(pairs))
            flat = "".join(f"  _{i} = {spell(old)}, //kept\n" for i, (old, _) in enumerate(lists))
            script = f"{SCRIPT}object 'INPT' \"a\" {{\n{body}}};\nobject 'INPT' \"b\" {{\n{flat}}};\n"
            outline = self.edited(*(setting(f"INPT:{name}", f"_{i}", new) for name, each in (("a", pairs), ("b", lists))
                                    for i, (_, new) in enumerate(each)), text=script)
            for found, wanted in zip(outline["objects"][-2:], (pairs, lists)):
                self.assertEqual(list(found["values"].values()), [new for _, new in wanted], script)
            self.assertTrue(outline["text"].startswith(SCRIPT))
            self.assertEqual(outline["text"].partition("'INPT' \"b\"")[2].count("kept"), flat.count("kept"))
