"""Turns the files under cases/ into tests. docs/testing.md describes their sections."""
import codecs
import re
import shlex
import shutil

from harness import MODES, ROOT, ProgramTest, penstock, whole_script

CASES = ROOT / "tests" / "cases"


def parse_sections(text):
    parts = re.split(r"^--- (\S+) ?(.*)\n", text, flags=re.MULTILINE)
    return [(kind, argument, re.sub(r"\n+\Z", "\n", body) if body.strip("\n") else "")
            for kind, argument, body in zip(parts[1::3], parts[2::3], parts[3::3])]


def content(argument, body):
    """The file's name and bytes. After the word "escaped", only C escapes end lines."""
    name = argument.removesuffix("escaped").strip()
    if name == argument:
        return name, body.encode()
    return name, codecs.escape_decode(body.replace("\n", "").encode())[0]


def formula_sections(body):
    """Each line is FORMULA → RESULT. Quoted text is also fed in as a column, so that nothing is folded."""
    pairs = [line.split("→") for line in body.splitlines() if "→" in line]
    cells, calcs, results = [], [], []

    def as_column(match):
        if "\\" in match[0]:
            return match[0]
        cells.append(match[0])
        return f"[cell {len(cells)}]"
    for formula, result in pairs:
        for spelling in (formula, re.sub(r'"(?:[^"\\]|\\.)*"', as_column, formula)):
            escaped = spelling.strip().replace("\\", "\\\\").replace('"', '\\"')
            name = f"{len(calcs)}: {formula.strip()}".replace("\\", "/").replace('"', "'")
            calcs.append(f'{{ name = "{name}", value = "{escaped}" }}')
            results.append((name, result.strip().removeprefix("«").removesuffix("»")))
    columns = ", ".join(f'"cell {n}"' for n in range(len(cells) + 1))
    names = ", ".join(f'"{name}"' for name, _ in results)
    objects = f"""
        object 'INPT' "cells" {{ input_type = "list", columns = {{ {columns} }},
                                values = {{ {{ "", {", ".join(cells)} }} }} }};
        object 'PROC' "calc" {{ process_type = "calc", input = "cells", calcs = {{ {", ".join(calcs)} }},
                               trace_after = {{ verbose = "false", columns = {{ {names} }} }} }};
        object 'OUTP' "out" {{ output_type = "test", input = "calc" }};"""
    return [("objects", "", objects), ("stdout", "", "".join(f"{name}: {text}\n" for name, text in results) + "\n")]


class Case(ProgramTest):
    maxDiff = None

    def __init__(self, name, sections):
        super().__init__()
        self.name = name
        self.sections = [new for kind, argument, body in sections
                         for new in (formula_sections(body) if kind == "formulas" else [(kind, argument, body)])]

    def id(self):
        return self.name

    def last(self, kind, default):
        return next((argument for each, argument, _ in reversed(self.sections) if each == kind), default)

    def lay_out(self):
        shutil.rmtree(self.folder)
        self.folder.mkdir()
        objects = "".join(body for kind, _, body in self.sections if kind == "objects")
        if objects:
            self.write("job.int", whole_script(objects))
        for kind, argument, body in self.sections:
            if kind == "script":
                self.write("job.int", content(argument, body)[1])
            elif kind == "file":
                self.write(*content(argument, body))

    def check(self, done, mode):
        where = f"in mode {mode}, with this log:\n{done.log}"
        expects_error = any(kind == "error" for kind, _, _ in self.sections)
        self.assertEqual(done.returncode, int(self.last("exit", int(expects_error))), where)
        checks = 0
        for kind, argument, body in self.sections:
            checks += kind in ("expect", "stdout", "absent", "log", "error")
            if kind in ("expect", "stdout"):
                name, expected = content(argument, body)
                found = (self.folder / name).read_bytes() if kind == "expect" else done.stdout
                self.assertEqual(found.decode(errors="backslashreplace"), expected.decode(errors="backslashreplace"),
                                 f"{name or kind} {where}")
            elif kind == "absent":
                self.assertFalse((self.folder / argument).exists(), f"{argument} exists {where}")
            elif kind in ("log", "error"):
                for line in filter(None, [argument, *body.splitlines()]):
                    self.assertEqual(line.removeprefix("!") in done.log, not line.startswith("!"), f"{line!r} {where}")
            else:
                self.assertIn(kind, ("script", "objects", "file", "stdin", "command", "before", "env", "exit"))
        self.assertTrue(checks, "the case expects nothing")

    def runTest(self):
        env = dict(pair.split("=", 1) for pair in shlex.split(self.last("env", "")))
        stdin = b"".join(content(argument, body)[1] for kind, argument, body in self.sections if kind == "stdin")
        for mode in MODES:
            self.lay_out()
            for kind, argument, _ in self.sections:
                if kind == "before":
                    done = penstock(shlex.split(argument), self.folder, mode, env)
                    self.assertEqual(done.returncode, 0, done.log)
            self.check(penstock(shlex.split(self.last("command", "run job.int")), self.folder, mode, env, stdin), mode)


def load_cases():
    for path in sorted(CASES.rglob("*.case")):
        name = str(path.relative_to(CASES).with_suffix(""))
        shared, *rest = re.split(r"^=== (.*)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
        if not rest:
            yield Case(name, parse_sections(shared))
        for title, text in zip(rest[::2], rest[1::2]):
            yield Case(f"{name}: {title}", parse_sections(shared) + parse_sections(text))
