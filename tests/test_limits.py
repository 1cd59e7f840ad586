"""Each limit admits what is just within it, and names itself past that, under a cap on time and memory."""
import gzip
import resource
import subprocess

from harness import PENSTOCK, SANITIZER, ProgramTest, whole_script

LIST = """object 'INPT' "p0" { input_type = "list", columns = "x", column_values = "1" };"""


def write(last):
    return f"""object 'OUTP' "out" {{ input = "{last}", filename = "out.txt" }};"""


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (60 if SANITIZER else 10,) * 2)
    if not SANITIZER:
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30,) * 2)


class Limits(ProgramTest):
    def outcome(self, script, *options):
        self.write("job.int", script)
        done = subprocess.run([PENSTOCK, "run", "job.int", "-threads", "2", *options], cwd=self.folder,
                              capture_output=True, preexec_fn=cap)
        return done.returncode, done.stderr.decode(errors="replace")[-3000:]

    def check_limit(self, make_script, within, past, message):
        status, log = self.outcome(make_script(within))
        self.assertEqual(status, 0, log)
        for size in past:
            status, log = self.outcome(make_script(size))
            self.assertEqual(status, 1, log)
            self.assertIn(message, log)

    def test_columns(self):
        def script(count):
            self.write("in.csv", ",".join(f"c{n % 60000}" for n in range(count)) + "\n" + ",".join("1" * count) + "\n")
            return whole_script("""object 'INPT' "in" { filename = "in.csv", rename_duplicates = true };""" + write("in"))
        self.check_limit(script, 65535, [65536], "the limit is 65,535")

    def test_script_size(self):
        self.check_limit(lambda size: whole_script(LIST + write("p0")).ljust(size), 64 << 20, [(64 << 20) + 1], "64 MiB")

    def test_nesting_of_blocks(self):
        def script(depth):
            return whole_script(LIST.replace('"1"', "{" * (depth - 1) + "1" + "}" * (depth - 1)) + write("p0"))
        self.check_limit(script, 100, [101, 100000], "the limit of 100")

    def test_nesting_of_conditions(self):
        self.check_limit(lambda depth: whole_script(LIST + write("p0")) + "\n#if 1" * depth + "\n#endif" * depth,
                         100, [101], "the limit of 100")

    def test_nesting_of_task_lists(self):
        def script(depth):
            names = ["Main", *(f"list {n}" for n in range(depth - 1)), "job"]
            return whole_script(LIST + write("p0")).replace("'TSKL' \"Main\"", "'TSKL' \"unused\"") + "".join(
                f"object 'TSKL' \"{name}\" {{ {{ \"{inner}\" }} }};" for name, inner in zip(names, names[1:]))
        self.check_limit(script, 100, [101], "the limit of 100")

    def test_nesting_of_formulas(self):
        for process, opening, inner in (('"calc", calcs = { { name = y, value = "%s" } }', "if(x, 1 + x, ", "x"),
                                        ('"qual", qual_str = "%s"', "(x = 2 OR ", "x = 1")):
            def script(depth):
                formula = opening * depth + inner + ")" * depth
                return whole_script(LIST + f"object 'PROC' \"p\" {{ input = p0, process_type = {process % formula} }};"
                                    + write("p"))
            self.check_limit(script, 1000, [1001, 100000], "the limit of 1,000")

    def test_objects(self):
        def script(count):
            return whole_script(LIST + write(f"p{count - 2}") + "".join(
                f"""object 'PROC' "p{n + 1}" {{ process_type = "calc", input = "p{n}",
                    calcs = {{ {{ name = x, value = "x + 1", update = true }} }} }};""" for n in range(count - 2)))
        self.check_limit(script, 1000, [1001, 20000], "the limit of 1,000 objects")
        self.outcome(script(1000))
        self.assertEqual(self.read("out.txt"), "x\n999\n")

    def test_a_compressed_file_that_expands_past_memory(self):
        for start, piece, attributes, message in [
                (b"x\n", b"x", "", "limit of 64 MiB"), (b'x\n"', b"x\n", "", "limit of 64 MiB"),
                (b'{"x": 1}\n{"x": "', b"x", "file_type = jsonl", "limit of 64 MiB"),
                (b"<d>", b"<r/>", 'input_type = xml, match = "/d", columns = "."', "limit of 100 MiB")]:
            self.write("in.gz", gzip.compress(start) + gzip.compress(piece * (4 << 20)) * 1000)
            objects = f"""object 'INPT' "in" {{ filename = "in.gz", {attributes} }};""" + write("in")
            status, log = self.outcome(whole_script(objects), "-memory", "100M")
            self.assertEqual(status, 1, log)
            self.assertIn(message, log)
