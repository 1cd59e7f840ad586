"""A value reaches a command whole, and never as syntax, wherever it stands."""
import random
import signal
import subprocess

from harness import PENSTOCK, ProgramTest, penstock, whole_script
from tables import random_text, to_csv

PIECES = ["'", '"', "\\", "`touch ran`", "$(touch ran)", "; touch ran", "\ntouch ran\n", "\nEND\n", "$HOME", "${x}", "*",
          " ", "\t", "#", "&", "|", ")", "}", "é", "-n", "~", "$(v)", "a"]

# A command in which @ is the value, and what it prints.
CONTEXTS = [
    ("printf '<%s>' @", "<@>"),
    ("printf '<%s>' a@@b", "<a@@b>"),
    ('printf "<%s>" "a @ it\'s"', "<a @ it's>"),
    ("printf '<%s>' 'a \"@\\'", '<a "@\\>'),
    ("printf '<%s>' \\' \\\" @", "<'><\"><@>"),
    ("printf '<%s>' \"$(printf %s. @ '@' \"@\")\"", "<@.@.@.>"),
    ("x=`printf %s. @ '@' \"@\"`; printf '<%s>' \"$x\"", "<@.@.@.>"),
    ("printf '<%s>' \"`printf %s. @ '@'`\"", "<@.@.>"),
    ("printf '<%s>' ${unset:-@}. \"${unset:-'@'}\" ${unset:-'@'}.", "<@.><'@'><@.>"),
    ("x=ab@; printf '<%s>' \"${x%@}\"", "<ab>"),
    ("printf '<%s>' \"$(case a in a) printf %s. @;; esac)\"", "<@.>"),
    ("f() { printf '<%s>' @; }; (f) # it's @\nprintf '<%s>' a#'@'", "<@><a#@>"),
    ("printf '<%s>' \"\\@\" $((1 << 2))@", "<\\@><4@>"),
    ("cat <<END; cat <<-'TWO'\nit's \"@\"\nEND\n\tit's\n\tTWO\nprintf '<%s>' @", "it's \"@\"\nit's\n<@>"),
    ("case @ in @) printf same;; esac; case other in @) printf pattern;; esac", "same"),
]


def awkward_values():
    rng = random.Random(41)
    return ["", *PIECES] + [random_text(rng, PIECES, 6) for _ in range(12)]


def spelt(command, quote):
    """As a string of the script, with the value as $(v). In a parameter string, the shell's own $ is doubled."""
    command = command.replace("\\", "\\\\").replace(quote, "\\" + quote)
    return quote + (command.replace("$", "$$") if quote == "`" else command).replace("@", "$(v)") + quote


class Quoting(ProgramTest):
    def setUp(self):
        super().setUp()
        self.values = awkward_values()
        self.write("in.csv", to_csv([["v", "other"]] + [[value, "x"] for value in self.values]))

    def assert_printed(self, text, contexts):
        self.assertFalse((self.folder / "ran").exists())
        self.assertEqual(text, "".join(result.replace("@", value) for value in self.values for _, result in contexts))

    def iterate(self, inner):
        self.write("job.int", f"""version "1"; object 'PARM' "parms" {{ parms = {{ {{ name = "v" }} }} }};
            object 'TSKL' "Main" {{ {{ "outer" }} }}; object 'TASK' "outer" {{ inputs = "in", output = "each" }};
            object 'INPT' "in" {{ filename = "in.csv" }};
            object 'OUTP' "each" {{ output_type = "iterate", input = "in", parameters = "v", task = "inner" }};
            object 'INPT' "one" {{ input_type = "list", columns = "a", column_values = "column" }}; {inner}""")
        done = penstock(["run", "job.int"], self.folder)
        self.assertEqual(done.returncode, 0, done.log)
        return done

    def test_a_column_in_execrows(self):
        commands = ", ".join(spelt(command, '"') for command, _ in CONTEXTS)
        self.run_objects(f"""object 'INPT' "in" {{ filename = "in.csv" }}; object 'OUTP' "out" {{ input = "in",
            output_type = "execrows", output_file = "out.txt", commands = {{ {commands} }} }};""")
        self.assert_printed(self.read("out.txt"), CONTEXTS)

    def test_a_parameter_in_execute(self):
        self.iterate(f"""object 'TASK' "inner" {{ processes = "p" }}; object 'PROC' "p" {{ process_type = "execute",
            output_file = "out.txt", append_output = true,
            commands = {{ {", ".join(spelt(command, "`") for command, _ in CONTEXTS)} }} }};""")
        self.assert_printed(self.read("out.txt"), CONTEXTS)

    def test_a_parameter_in_pipe(self):
        done = self.iterate(f"""object 'TASK' "inner" {{ inputs = "one", output = "out" }};
            object 'OUTP' "out" {{ output_type = "pipe", input = "one", command = {spelt(CONTEXTS[5][0], "`")} }};""")
        self.assert_printed(done.stdout.decode(), CONTEXTS[5:6])

    def test_a_parameter_is_not_searched_for_columns_or_marks(self):
        self.values = ["$a", "$(a)", "&", "-"]
        self.write("in.csv", to_csv([["v"]] + [[value] for value in self.values]))
        self.iterate("""object 'TASK' "inner" { inputs = "one", output = "out" }; object 'OUTP' "out" { input = "one",
            output_type = "execrows", output_file = "out.txt", append_output = true, command = `echo $a $(v)` };""")
        self.assert_printed(self.read("out.txt"), [("", "column @\n")])


class Children(ProgramTest):
    def test_no_more_than_64_run_in_the_background(self):
        self.write("in.csv", "n\n" + "".join(f"{n}\n" for n in range(100)))
        self.run_objects("""object 'INPT' "in" { filename = "in.csv" }; object 'OUTP' "out" { output_type = "execrows",
            input = "in", output_file = "out.txt", command = "echo 1; sleep 0.3; echo -1 &" };""")
        running, most = 0, 0
        for step in self.read("out.txt").split():
            running += int(step)
            most = max(most, running)
        self.assertEqual((len(self.read("out.txt").split()), running), (200, 0))
        self.assertIn(most, range(2, 65))

    def test_much_output_reaches_the_log_file_in_order(self):
        self.run_objects("""object 'PROC' "p" { process_type = "execute", commands = { "seq 1 30000", "seq 30001 30005" } };
            """, "-log", "run.log", "-quiet")
        self.assertEqual([int(line) for line in self.read("run.log").splitlines() if line.isdigit()], list(range(1, 30006)))

    def test_a_command_may_stop_reading(self):
        self.write("in.csv", "n\n" + "".join(f"{n}\n" for n in range(200000)))
        done = self.run_objects("""object 'INPT' "in" { filename = "in.csv" };
            object 'OUTP' "out" { output_type = "pipe", input = "in", command = "head -2" };""")
        self.assertEqual(done.stdout, b"0\n1\n")

    def test_a_failure_is_seen_though_our_starter_ignores_its_children(self):
        self.write("job.int", whole_script("""object 'PROC' "p" { process_type = "execute", command = "exit 6" };"""))
        done = subprocess.run([PENSTOCK, "run", "job.int"], cwd=self.folder, capture_output=True,
                              preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
        self.assertIn(b"failed with status 6", done.stderr)
