"""Work that multiplies rows, files or runs does not multiply memory."""
from harness import ProgramTest, without_sanitizer


@without_sanitizer
class Growth(ProgramTest):
    def test_large_results_stay_within_the_limit(self):
        self.write("in.csv", "k,h,v\n" + "".join(f"{n // 2},{n % 2},{n:0200}\n" for n in range(400000)))
        self.write("wide.csv", "k,a,b,v\n1,1,1000," + "x" * 200000 + "\n")
        self.write("sparse.csv", "k,h,v\n" + "".join(f"{n},{n % 2000},1\n" for n in range(6000)))
        for source, process in [
                ("sparse.csv", '"unrotate", horiz_column = h, value_column = v, discover_columns = true'),
                ("in.csv", '"unrotate", horiz_column = h, value_column = v, discover_columns = true'),
                ("in.csv", '"multiply", break_column = k, multiply_columns = { { source_column = h, new_column = g } }'),
                ("wide.csv", '"expand", start_column = a, end_column = b, new_column = n')]:
            self.assertLess(self.peak_megabytes(f"""object 'INPT' "in" {{ filename = "{source}" }};
                object 'PROC' "p" {{ input = "in", process_type = {process} }};
                object 'OUTP' "out" {{ input = "p", filename = "/dev/null" }};""", "-memory", "32M"), 64, process)
        self.assertLess(self.peak_megabytes("""object 'INPT' "in" { filename = "in.csv" }; object 'OUTP' "out" {
            output_type = "split", input = "in", filename_column = h };""", "-memory", "32M"), 64)

    def test_ten_thousand_iterations_take_no_more_than_a_hundred(self):
        """Each sets a long value, which would add up to 40 MB if it were kept. The second space after `object` keeps
        one out of the outer task."""
        def peak(count):
            self.write("in.csv", "n\n" + "".join(f"{n}\n" for n in range(count)))
            return self.peak_megabytes(f"""object 'INPT' "in" {{ filename = "in.csv" }};
                object 'OUTP' "out" {{ output_type = "iterate", input = "in", parameters = n, task = "inner" }};
                object  'PARM' "parms" {{ parms = {{ {{ name = n }}, {{ name = long }} }} }};
                object  'TASK' "inner" {{ inputs = "one", output = "set" }};
                object  'INPT' "one" {{ input_type = "list", columns = long, column_values = `$(n){"x" * 4000}` }};
                object  'OUTP' "set" {{ output_type = "setparm", input = "one" }};""", "-quiet")
        self.assertLess(peak(10000), peak(100) + 4)
