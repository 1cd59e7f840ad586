"""Sort, join, squash, lookup and arithmetic against naive models, on seeded random tables, in and out of memory."""
import datetime
import decimal
import itertools
import random
import statistics
from decimal import Decimal

from harness import ProgramTest
from tables import from_csv, random_mode, random_text, to_csv

decimal.getcontext().prec = 120
KEY_PIECES = ["a", "A", "b", "é", "É", "\x01", "1", "a long common prefix that outruns two words ", " "]


def printed(number):
    return "0" if number == 0 else f"{number.normalize():f}"


def random_number(rng, most_digits=9):
    digits = rng.randint(1, most_digits)
    return "" if rng.random() < 0.1 else f"{Decimal(rng.randrange(-10**digits, 10**digits)).scaleb(-rng.randrange(5)):f}"


def random_table(rng, names, most_digits=9):
    """Two text keys, a number, and a last column that tells the rows apart."""
    keys = [random_text(rng, KEY_PIECES, 3) for _ in range(rng.choice([1, 4, 200]))]
    return [names] + [[rng.choice(keys), rng.choice(["x", "X", ""]), random_number(rng, most_digits),
                       str(n) + "." * rng.choice([0, 0, 0, 300])] for n in range(rng.choice([0, 1, 40, 500]))]


class OperatorTest(ProgramTest):
    def apply(self, rng, process, *tables):
        inputs = ""
        for name, table in zip("lr", tables):
            self.write(f"{name}.csv", to_csv(table))
            inputs += f"object 'INPT' \"{name}\" {{ filename = \"{name}.csv\" }};"
        self.run_objects(f"""{inputs} object 'PROC' "p" {{ {process} }};
            object 'OUTP' "out" {{ input = "p", filename = "out.csv", delimiter = "," }};""", mode=random_mode(rng))
        return from_csv(self.read("out.csv"))[1:]


class LargeGroups(OperatorTest):
    def test_groups_that_outgrow_their_blocks(self):
        rng = random.Random(17)
        rows = [[rng.choice("ab"), rng.randrange(10**6)] for _ in range(300000)]
        self.write("in.csv", to_csv([["k", "n"]] + [[key, str(n)] for key, n in rows]))
        groups = {key: [Decimal(n) for k, n in rows if k == key] for key in dict.fromkeys(k for k, _ in rows)}
        for memory in ("1G", "4M"):
            self.run_objects("""object 'INPT' "in" { filename = "in.csv" };
                object 'PROC' "p" { process_type = "squash", input = "in", dimensions = k, aggregates = {
                    { name = m, function = median, column = n }, { name = d, function = count_distinct, column = n } } };
                object 'OUTP' "out" { input = "p", filename = "out.csv", delimiter = "," };""",
                             mode=({}, ["-threads", "2", "-memory", memory]))
            self.assertEqual(from_csv(self.read("out.csv"))[1:],
                             [[key, printed(statistics.median(all)), str(len(set(all)))] for key, all in groups.items()])


class Ordering(OperatorTest):
    def test_sort(self):
        rng = random.Random(3)
        for _ in range(60):
            table = random_table(rng, ["k", "c", "n", "id"], rng.choice([2, 30]))
            exact, descends = rng.random() < 0.5, rng.random() < 0.5
            rows = sorted(table[1:], key=lambda row: (row[0], row[1]))
            rows.sort(key=lambda row: row[1] if exact else row[1].lower())
            rows.sort(key=lambda row: Decimal(row[2] or 0), reverse=not descends)
            rows.sort(key=lambda row: row[0] if exact else row[0].lower(), reverse=descends)
            self.assertEqual(self.apply(rng, f"""process_type = "sort", input = "l", sort_columns = {{ k, n, c }},
                numeric_columns = n, reverse_columns = {"k" if descends else "n"}, case_sensitive = {exact}""", table),
                             rows)

    def test_sort_of_many_rows_in_few_ranges(self):
        rng = random.Random(10)
        for alphabet in ["0123456789", "ab", "AZaz!~09", "aé\x01"]:
            table = [["k", "id"]] + [["".join(rng.choices(alphabet, k=rng.choice([2, 9, 20]))), str(n)]
                                     for n in range(30000)]
            self.write("in.csv", to_csv(table))
            self.run_objects("""object 'INPT' "in" { filename = "in.csv" };
                object 'PROC' "p" { process_type = "sort", input = "in", sort_columns = k, case_sensitive = true };
                object 'OUTP' "out" { input = "p", filename = "out.csv", delimiter = "," };""")
            self.assertTrue(from_csv(self.read("out.csv"))[1:] == sorted(table[1:], key=lambda row: row[0]), alphabet)

    def test_sort_of_one_column(self):
        rng = random.Random(15)
        for _ in range(10):
            rows = [["." + random_text(rng, [*KEY_PIECES, "\x02"], 4) + "."] for _ in range(500)]
            self.assertEqual(self.apply(rng, 'process_type = "sort", input = "l", sort_columns = k, case_sensitive = true',
                                        [["k"]] + rows), sorted(rows))

    def test_sort_of_keys_that_differ_only_far_in(self):
        rng = random.Random(16)
        for _ in range(6):
            keys = ["x" * rng.randrange(20, 200) + rng.choice("aAz") + "x" * rng.randrange(40) for _ in range(30)]
            rows = [[rng.choice(keys), str(n)] for n in range(1500)]
            self.assertTrue(self.apply(rng, 'process_type = "sort", input = "l", sort_columns = k', [["k", "id"]] + rows) ==
                            sorted(rows, key=lambda row: (row[0].lower(), row[0])))

    def test_sort_keeps_rows_of_every_size(self):
        rng = random.Random(11)
        for _ in range(4):
            sizes = [*range(220, 260), *range(65490, 65540)]
            table = [["k", "a", "b", "c"]] + [[str(rng.random()), "x" * size, "", "z"] for size in sizes]
            self.assertTrue(self.apply(rng, 'process_type = "sort", input = "l", sort_columns = k, case_sensitive = true',
                                       table) == sorted(table[1:]))

    def test_join(self):
        rng = random.Random(4)
        for kind in ["inner", "left outer", "right outer", "outer", "merge"] * 8:
            left, right = random_table(rng, ["k", "c", "n", "id"]), random_table(rng, ["K", "d", "m", "other"])[:90]
            expected = []
            for key in sorted({(row[0].lower(), row[1].lower()) for row in left[1:] + right[1:]}):
                ours, theirs = ([row for row in side[1:] if (row[0].lower(), row[1].lower()) == key]
                                for side in (left, right))
                crossed = ours and theirs and kind != "merge"
                for a, b in itertools.product(ours, theirs) if crossed else itertools.zip_longest(ours, theirs):
                    if (a or kind not in ("inner", "left outer")) and (b or kind not in ("inner", "right outer")):
                        expected.append((a or [b[0], "", "", ""]) + (b or [""] * 4)[1:])
            self.assertEqual(self.apply(rng, f"""process_type = "join", input = {{ l, r }}, join_type = "{kind}",
                multijoins = {{ {{ k, k }}, {{ c, d }} }}""", left, right), expected)


class Matching(OperatorTest):
    def test_lookup(self):
        rng = random.Random(5)
        for _ in range(50):
            left, right = random_table(rng, ["k", "c", "n", "id"]), random_table(rng, ["k", "c", "m", "other"])
            exact, folded = {}, {}
            for row in right[1:]:
                exact.setdefault((row[0], row[1]), row[2:])
                folded.setdefault((row[0].lower(), row[1].lower()), row[2:])
            expected = [row + (exact.get((row[0], row[1])) or folded.get((row[0].lower(), row[1].lower()), ["", ""]))
                        for row in left[1:]]
            self.assertEqual(self.apply(rng, """process_type = "lookup", inputs = { l, r },
                multijoins = { { k, k }, { c, c } }""", left, right), expected)

    def test_ranged_lookup(self):
        rng = random.Random(6)
        for _ in range(30):
            left = random_table(rng, ["k", "c", "n", "id"], 3)
            right = [["c", "low", "high", "band"]] + [
                [rng.choice(["x", ""]), random_number(rng, 3), random_number(rng, 3), str(n)] for n in range(25)]
            expected = [row + next((band[1:] for band in right[1:] if row[2] and band[0] == row[1].lower()
                                    and Decimal(band[1] or "-inf") <= Decimal(row[2]) <= Decimal(band[2] or "inf")),
                                   ["", "", ""]) for row in left[1:]]
            self.assertEqual(self.apply(rng, """process_type = "lookup", inputs = { l, r }, joins = { c, c },
                range_column = n, range_start_column = low, range_end_column = high""", left, right), expected)


class Totals(OperatorTest):
    def test_squash(self):
        rng = random.Random(7)
        for _ in range(60):
            table, adjacent = random_table(rng, ["k", "c", "n", "id"], rng.choice([4, 18, 30])), rng.random() < 0.3
            groups = {}
            for run, (key, rows) in enumerate(itertools.groupby(table[1:], lambda row: (row[0], row[1]))):
                groups.setdefault((*key, run * adjacent), []).extend(rows)
            found = self.apply(rng, f"""process_type = "squash", input = "l", dimensions = {{ k, c }}, summary = n,
                min_columns = n, max_columns = n, std_dev_columns = n, average_columns = n, other_columns = id,
                count_column = rows, adjacent = {adjacent}""", table)
            self.assertEqual(len(found), len(groups))
            for row, (key, rows) in zip(found, groups.items()):
                numbers = [Decimal(each[2]) for each in rows if each[2]]
                extremes = [printed(pick(numbers)) if numbers else "" for pick in (min, max)]
                self.assertEqual(row[:5] + row[7:], [*key[:2], printed(sum(numbers)), *extremes, rows[0][3],
                                                     str(len(rows))])
                if not numbers:
                    self.assertEqual(row[5:7], ["", ""])
                    continue
                deviation = statistics.stdev(numbers) if len(numbers) > 1 else 0
                for text, exact in zip(row[5:7], (deviation, sum(numbers) / len(numbers))):
                    self.assertLessEqual(abs(Decimal(text) - exact), abs(exact) * Decimal("1e-14"))

    def test_named_aggregates(self):
        rng = random.Random(9)
        wanted = [("min", "n"), ("max", "n"), ("median", "n"), ("count", "n"), ("count_distinct", "k"), ("min", "k"),
                  ("first", "id"), ("last", "id"), ("max", "day")]
        aggregates = ", ".join(f"{{ name = a{n}, function = {f}, column = {c} }}" for n, (f, c) in enumerate(wanted))
        for _ in range(40):
            table, groups = [["k", "c", "n", "id", "day"]], {}
            for row in random_table(rng, [], 3)[1:]:
                day = datetime.date(2024, 1, 1) + datetime.timedelta(rng.randrange(5000))
                table.append(["k" + row[0], *row[1:], day.strftime("%d %b %Y")])
                groups.setdefault(row[1], []).append([*table[-1], day])
            expected = []
            for key, rows in groups.items():
                numbers = sorted((Decimal(row[2]), row[2]) for row in rows if row[2])
                figures = [numbers[0][1], numbers[-1][1], printed(statistics.median(n for n, _ in numbers))] \
                    if numbers else ["", "", ""]
                expected.append([key, *figures, str(len(numbers)), str(len({row[0] for row in rows})),
                                 min(row[0] for row in rows), rows[0][3], rows[-1][3], max(rows, key=lambda row: row[5])[4]])
            self.assertEqual(self.apply(rng, f'''process_type = "squash", input = "l", dimensions = c,
                aggregates = {{ {aggregates} }}''', table), expected)

    def test_a_million_dimes_total_exactly(self):
        self.write("in.csv", "amt\n" + "0.10\n" * 1000000)
        done = self.run_objects("""object 'INPT' "in" { filename = "in.csv" };
            object 'PROC' "p" { process_type = "squash", input = "in", dimensions = {}, summary = "amt" };
            object 'OUTP' "out" { input = "p", filename = "-" };""")
        self.assertEqual(done.stdout, b"amt\n100000\n")

    def test_numbers_of_one_scale_add_exactly_up_to_18_digits(self):
        rng = random.Random(10)

        def result(number, scale):
            return printed(number if abs(number.scaleb(scale)) < 10**18 else Decimal(f"{number:.14e}"))

        for scale, extreme in itertools.product((0, 2), (0, 1, 10**18 - 1, 1 - 10**18)):
            pairs = [(rng.randrange(-10**9, 10**9), rng.randrange(-10**9, 10**9)) for _ in range(99)]
            pairs[rng.randrange(99)] = (extreme, 1)
            pairs = [[Decimal(units).scaleb(-scale) for units in pair] for pair in pairs]
            table = [["a", "b"]] + [[f"{a:f}", f"{b:f}"] for a, b in pairs]
            one = Decimal(1).scaleb(-scale)
            found = self.apply(rng, f"""process_type = "calc", input = "l", calcs = {{ {{ name = s, value = "a + b" }},
                {{ name = d, value = "a - b" }}, {{ name = c, value = "a - {one:f}" }} }}""", table)
            self.assertEqual([row[2:] for row in found],
                             [[result(number, scale) for number in (a + b, a - b, a - one)] for a, b in pairs])

    def test_the_median_and_the_distinct_count_of_long_values(self):
        rng = random.Random(11)
        for _ in range(10):
            numbers = [rng.choice([1, -1]) * rng.randrange(10**rng.choice([3, 17, 18, 18, 18])) for _ in range(101)]
            texts = ["x" * rng.choice([1, 254, 255, 256, 700]) + str(rng.randrange(9)) * rng.randrange(2) for _ in numbers]
            table = [["n", "t"], *zip(map(str, numbers), texts), *[["999999999999999999", "x"]] * 60]
            self.assertEqual(self.apply(rng, """process_type = "squash", input = "l", dimensions = {}, aggregates = {
                { name = m, function = median, column = n }, { name = d, function = count_distinct, column = t } }""",
                                        table), [[str(sorted(numbers)[80]), str(len({*texts, "x"}))]])

    def test_arithmetic_is_exact(self):
        rng = random.Random(8)
        for _ in range(8):
            table = [["a", "b"]] + [[random_number(rng), random_number(rng)] for _ in range(400)]
            expected, running = [], 0
            for row in table[1:]:
                a, b = (Decimal(text or 0) for text in row)
                running += a
                results = [a + b, a - b, a * b, a.quantize(Decimal("0.01"), decimal.ROUND_HALF_UP),
                           Decimal(a.__floor__()), b if a > 0 else -b, running]
                expected.append(row + [printed(result) for result in results] + [printed(a % b) if b else ""])
            self.assertEqual(self.apply(rng, """process_type = "calc", input = "l", calcs = {
                { name = s, value = "a + b" }, { name = d, value = "a - b" }, { name = p, value = "a * b" },
                { name = r, value = "round(a, 2)" }, { name = f, value = "floor(a)" },
                { name = i, value = "if(a > 0, b * 1, -b)" }, { name = t, value = "t + a", persistent = true },
                { name = m, value = "mod(a, b)" } }""", table), expected)
