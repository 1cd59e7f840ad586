"""The Spectre language by example, and random windows against a naive model."""
import random
import re
import statistics
from decimal import Decimal

from harness import MODES, ProgramTest, penstock

# A column of each type, and N... for its null. U is unknown.
ROW = """
list-input {
  data \"\"\"
    i f r s b d t big Ni Nf Ns Nb Nd
    7 1.25 0.1 abc true 2024/03/01 "2024/03/01 13:05:09" 9223372036854775807 - - - - -
  \"\"\"
  nulls "-"
  column "i" type="integer"; column "f" type="fixed100"; column "r" type="double"; column "b" type="boolean"
  column "d" type="date"; column "t" type="datetime"; column "big" type="integer"
  column "Ni" type="integer"; column "Nf" type="fixed100"; column "Nb" type="boolean"; column "Nd" type="date"
  add "U" `1 / (value("i") - 7)`
  add "third" `1 / (value("i") - 4)`
}"""

# @x is value("x"). The result ? is unknown, and nothing is null.
EXAMPLES = """
1 + 2 * 3 - -4 → 11
@i + @f → 8.25
@i * @f → 8.75
@f * @f → 1.5625
@f * 4 → 5.00
@i / 2 → 3.5
@r + 0.2 → 0.3
@third * 3 → 1
@third = 1 / 3 → true
-@f → -1.25
@i / 0 → ?
@i / @Ni → ?
@Ni / 2 →
@Ni + 1 → 1
@Ni - @f → -1.25
@Ni + @Nf →
@Ni * 2 →
@s + "d" + @Ns → abcd
@big = 9223372036854775807 → true
@big > 9223372036854775806 → true
if(@b, @big, 0) → 9223372036854775807
@f = 1.25 → true
@Ni = 0 → false
@Ni <> 0 → true
@Ni < 1 and @Ni >= 0 → true
@Ni == null and @Ni <= null and not @Ni < null → true
@Ns = "" → true
"1" = "01" → false
"r9" < "R10" and "a02" < "a2" → true
@d > "2024/02/29" → true
@Nd < @d →
@Nd <= @Nd → true
@Nd != @d → true
@t > @d → true
@Nb and false → false
@Nb and true →
@Nb or true → true
not @Nb →
NOT true or TRUE → true
@U > 0 → ?
@U + 1 → ?
@U > 0 and false → false
@U > 0 or @b → true
@U > 0 or false → ?
not @U > 0 → ?
is_null(@U) → ?
if(@b, 1, @U) → 1
if(@U > 0, 1, 2) → ?
if(@Nb, 1, @f) → 1.25
coalesce(@U, 1) → ?
concat("a", @U) → ?
coalesce(@Ni, @i, 3) → 7
case(@i < 5, "low", @i < 9, "mid", "high") → mid
case(@i < 5, "low") →
switch(@s, "x", 1, "abc", 2, 3) → 2
match(@i, 5, 7, 9) + match(@i, 1) → 2
is_in(@s, "x", "abc") and is_in(@f, 1.25) and is_in(@d, "2024/03/01") and is_in(@i, @Ni, 7) → true
is_in(@Ni, 0) → false
between(@i, 7, 8) → true
min(@i, @Ni, @f) → 1.25
max("a9", "a10", @Ns) → a10
eval("1 + " + param("Two")) → 3
param_contains("List", "b") and not param_contains("List", "c") → true
file_contents("note.txt") → a note
value("I" + "") → 7
double("1.234,50") → 1234.5
fixed100(2.675) → 2.68
fixed100("-0.005") → -0.01
integer(-@f) + integer("12.9") + integer(@b) → 12
boolean(@i) and boolean("TRUE") and not boolean(0) → true
concat(@f * 2, " ", @b, " ", @d, " ", @t, @Nb, @Nd, null) → 2.50 true 2024/03/01 2024/03/01 13:05:09
@d + 31 → 2024/04/01
1 - @d → 2024/02/29
@d - date(2023, 3, 1) → 366
@Nd + 1 →
@t - @d → 47109
date(2023, 2, 29) → ?
date("01.02.03", "DD.MM.YY") → 2003/02/01
date(@t) → 2024/03/01
date(@Ns) →
datetime(@d, -1) → 2024/02/29 23:59:59
datetime("2024-03-01 10:00:00") + 60 → 2024/03/01 10:01:00
time_value("01:02:03") → 3723
date_number(@d) → 45352
date_from_date_number(45352) → 2024/03/01
concat(today(), " ", now()) → 2015/03/14 2015/03/14 09:26:53
concat(year(@d), quarter(@d), month(@t), day(@t), day_of_week(@d)) → 20241316
concat(hour(@t), ".", minute(@t), ".", second(@t)) → 13.5.9
concat(year("offset February", @d), quarter("offset February", @d), month("offset February", @d)) → 202512
day("standard", @t) → 1
day_name(@d) + month_name(@d) → FridayMarch
week_date(date(2021, 1, 3)) → 2020-W53-7
format_date(@d, "D MMMM YY") + format_date(@t, " hh:mm") → 1 March 24 13:05
offset(date(2024, 1, 31), "month", 1) → 2024/02/29
age(date(2000, 3, 2), @d) → 23
elapsed_time(datetime(@d, 0) - 86400 * 5, @t) → 133:05:09
elapsed_time("", "10:00:00", "", "09:30:00") → -00:30:00
elapsed_time("2024/03/01", "23:00:00", "2024/03/02", "01:00:00") → 02:00:00
elapsed_time("", "", "", "01:00:00") →
period("standard", "year-quarter", @d) - 1 → 2023/Q4
concat(period("standard", "year-half", @d), " ", period("standard", "year-tertile", @d + 200)) → 2024/1 2024/3
period("gregorian+9 month", @d) → 2024/12
period("iso8601 week", "2020-W53") + 1 → 2021-W01
period("iso 8601", "year", date(2021, 1, 3)) → 2020
period("standard", "year-month", "3/24", "M/YY") = "2024-3" → true
period("gregorian month", @d) - same_period(period("gregorian month", @d), "Jan 2023", "MMM YYYY") → 14
period_end(period("offset April", "year", @d)) → 2024/03/31
concat(year(period("gregorian month", @d)), quarter(period("gregorian month", @d + 31))) → 20242
abs(-@i) + round(2.5) + floor(-0.5) + ceil(0.5) → 10
concat(round(@f, 0.5), " ", floor(0.3, 0.1), " ", ceil(@i, 5)) → 1.5 0.3 10
concat(mod(-@i, 4), " ", mod(@f, 1), " ", pow(2, 10), " ", insert_decimal(@i, 2)) → -3 0.25 1024 0.07
sqrt(4) + ln(exp(1)) + log10(100) + sin(0) + cos(0) + tan(0) + arcsin(0) + arccos(1) + arctan(0) → 6
sqrt(-@i) → ?
sqrt(@Ni) →
mod(@i, 0) → ?
bit_get(@i, 2) and not bit_get(@i, 3) → true
concat(substr(@s, 2), "|", substr(@s, 0, 2), "|", substr(@s, -5, 2), "|", substr(@s, 3, 9)) → bc|a||c
concat(length("é"), length(@Ns), index(@s, "c"), upper(@s), lower("Q"), capitalize(@s)) → 103ABCqAbc
concat(trim(" a "), ltrim(" b"), rtrim("c "), replace(@s, "b", ""), lpad(@s, 4, "*"), rpad(@s, 4, "*")) → abcac*abcabc*
contains(@s, "b") and starts_with(@s, "a") and ends_with(@s, "c") and regexp(@s, "^a.c$") → true
"""

MISTAKES = """
@big + 1 → too large for its type
@i * 999999999999999999 → too large for its type
@d + 9999999 → outside the years 1 to 9999
date(@s) → "abc"
integer(@s) → "abc" is not a number
double("1,200") → decimal mark is not clear
@d > "soon" → "soon" is not a date
@s = 1 → = cannot take string and integer
@i and true → and cannot take integer and boolean
if(@b, 1, "a") → if cannot take boolean, integer and string
period("gregorian month", @d) < period("gregorian quarter", @d) → < cannot take standard year-month period and
period("iso 8601", "year-month", @d) → the iso 8601 calendar has no period type year-month
format_date(@d, @s) → argument 2 of format_date must be the same in every row
uper(@s) → did you mean "upper"?
upper() → upper does not take 0 arguments
Branch = 1 → a column is written value("Branch")
(1 + → at the end of the formula
value(@s) → value needs a string that is the same in every row
"""

# Over x = 2, 4, null, 4, 10 and y = 1, 3, 5, 2, 9.
SUMMARIES = """
concat(sum(@x), " ", kahan_sum(@x), " ", mul(@x), " ", count(), " ", dimcount("x"), " ", dimcount(@y > 2)) → 20 20 320 5 4 2
concat(average(@x), " ", median(@x), " ", min(@x), " ", max(@x), " ", hyperloglog(8, @x, @y > 0)) → 5 4 2 10 4
concat(round(geomean(@x), 0.0001), " ", round(harmean(@x), 0.0001), " ", round(stddev(@x), 0.0001)) → 4.2295 3.6364 3.4641
concat(round(skewness(@x), 0.0001), " ", round(kurtosis(@x), 0.0001)) → 1.5396 2.8889
concat(round(slope(@y, @x), 0.0001), " ", round(intercept(@y, @x), 0.0001)) → 1.0278 -1.3889
concat(first(@x), " ", last(@x), " ", filter(first(@x), @y > 4), "|", filter(info(@x), @x = 4)) → 2 10 |4
concat(min(concat("r", @x)), " ", max(concat("r", @x))) → r r10
info(@x) → ?
filter(stddev(@x), @y = 1) → ?
filter(skewness(@x), @x = 4) → ?
filter(sum(@x), @y = 5) →
filter(average(@x), false) →
filter(count(), false) + filter(dimcount("x"), false) → 0
sum(1 / (@y - 1)) → ?
filter(sum(1 / (@y - 1)), @y > 2) → 0.875
"""


def pairs(text):
    return [(re.sub(r"@(\w+)", r'value("\1")', formula.strip()), result.strip())
            for formula, result in (line.split("→") for line in text.strip().splitlines())]


class Expressions(ProgramTest):
    def dive(self, source, window, formulas):
        columns = "".join(f'column "v{n}" `{formula}`\ncolumn "u{n}" `is_unknown({formula})`\n'
                          for n, formula in enumerate(formulas))
        self.write("note.txt", "a note\r\n")
        self.write("x.dive", f'dive {{ take-parameter "Two" take-parameter "List" default="a, b"\n'
                             f'{source}\n{window} {{\n{columns} }} }}')
        return penstock(["dive", "x.dive", "-p", "two=2"], self.folder,
                        env={"SOURCE_DATE_EPOCH": "1426325213", "TZ": "UTC"})

    def check(self, source, window, examples):
        done = self.dive(source, window, [formula for formula, _ in pairs(examples)])
        self.assertEqual(done.returncode, 0, done.log)
        cells = done.stdout.decode().split("\n")[1].split("\t")
        found = [value + "?" * (unknown == "true") for value, unknown in zip(cells[::2], cells[1::2])]
        self.assertEqual(len(found), len(pairs(examples)))
        self.assertEqual([(*pair, got) for pair, got in zip(pairs(examples), found) if pair[1] != got], [])

    def test_examples(self):
        self.check(ROW, "detail-window", EXAMPLES)

    def test_summaries(self):
        self.check('list-input delimiter="," data="x,y\\n2,1\\n4,3\\n,5\\n4,2\\n10,9"', "window", SUMMARIES)

    def test_mistakes(self):
        for formula, message in pairs(MISTAKES):
            done = self.dive(ROW, "detail-window", [formula])
            self.assertEqual(done.returncode, 1, formula)
            self.assertIn(message, done.log)

    def test_limits(self):
        for formula in ("(" * 2000 + "1" + ")" * 2000, "1" + "+1" * 2000, "not " * 2000 + "true"):
            self.assertIn("limit of 1,000", self.dive(ROW, "detail-window", [formula]).log)
        calcs = "".join(f'calc "c{n}" `calc("c{n + 1}") + calc("c{n + 1}")`\n' for n in range(60))
        self.assertIn("limit of 100,000", self.dive(f'cplan {{ {ROW}\n{calcs} }}', "window", ['calc("c0")']).log)


def present(rows, name):
    return [row[name] for row in rows if row[name] is not None]


def of_present(function, name):
    return lambda rows, _: function(present(rows, name)) if present(rows, name) else None


def natural(text):
    return [(1, int(part), "") if part.isdigit() else (2, 0, part.lower())
            for part in re.findall(r"\d+|\D", text)], text


def order(value):
    return (0,) if value is None else (1, natural(value) if isinstance(value, str) else value)


FILTERS = [
    ("true", lambda row: True),
    ('value("id") >= 120 and value("id") < 350', lambda row: 120 <= row["id"] < 350),
    ('value("n") <= 0', lambda row: (row["n"] or 0) <= 0),
    ('is_in(value("a"), "a9", "B") or value("m") > 20.5', lambda row: row["a"] in ("a9", "B") or (row["m"] or 0) > 20.5),
    ('upper(value("a")) != "A10" and value("n") = 2', lambda row: (row["a"] or "").upper() != "A10" and row["n"] == 2),
]

CALCS = [
    ("count()", lambda rows, _: len(rows)),
    ('calc("m")', of_present(sum, "m")),
    ('min(value("n"))', of_present(min, "n")),
    ('max(value("a"))', of_present(lambda texts: max(texts, key=natural), "a")),
    ('median(value("m"))', of_present(statistics.median, "m")),
    ('dimcount("n")', lambda rows, _: len({row["n"] for row in rows})),
    ('last(value("a"))', lambda rows, _: rows[-1]["a"] if rows else None),
    ('info(value("b"))', lambda rows, _: rows[0]["b"] if len({row["b"] for row in rows}) == 1 else None),
    ('filter(first(value("id")), value("n") > 0)',
     lambda rows, _: next((row["id"] for row in rows if (row["n"] or 0) > 0), None)),
    ("parent(count()) - count()", lambda rows, window: len(window) - len(rows)),
    ('filter(count(), value("id") > average(value("id")))',
     lambda rows, _: sum(row["id"] * len(rows) > sum(present(rows, "id")) for row in rows)),
]


class Windows(ProgramTest):
    def test_against_a_model(self):
        draw = random.Random(5)
        table = [{"id": number, "a": draw.choice(["a9", "a10", "A10", "B", "b", None]), "b": draw.choice("xxxxxy"),
                  "n": draw.choice([-3, 0, 2, 11, None]),
                  "m": draw.choice([None, Decimal(draw.randrange(-5000, 5000)) / 100])} for number in range(400)]
        lines = [table[0].keys(), *(["" if cell is None else str(cell) for cell in row.values()] for row in table)]
        self.write("t.txt", "".join("\t".join(line) + "\n" for line in lines))
        self.write("t.build", 'build { text-input "t.txt" output "t" }')
        self.assertEqual(penstock(["build", "t.build"], self.folder).returncode, 0)
        for number in range(24):
            dimensions = draw.sample(["a", "b", "n"], draw.randrange(1, 4))
            condition, holds = draw.choice(FILTERS)
            calcs, least = draw.sample(CALCS, 4), draw.choice([0, 3, 10])
            self.write("x.dive", f'dive {{ cplan "t.cbase" filter `{condition}` window {{\n'
                       + "".join(f'dimension "{name}"\n' for name in dimensions)
                       + "".join(f'column "c{n}" `{formula}`\n' for n, (formula, _) in enumerate(calcs))
                       + f'column "k" `count()` filter `value("k") > {least}` remove "k" aux-table "All" }} }}')
            records, groups = list(filter(holds, table)), {}
            for row in records:
                groups.setdefault(tuple(row[name] for name in dimensions), []).append(row)
            kept = {key: groups[key] for key in sorted(groups, key=lambda key: list(map(order, key)))
                    if len(groups[key]) > least}
            behind = sorted((row for rows in kept.values() for row in rows), key=lambda row: row["id"])
            expected = [[*key, *(calc(rows, records) for _, calc in calcs)] for key, rows in kept.items()]
            expected.append(["All", *[None] * (len(dimensions) - 1), *(calc(behind, behind) for _, calc in calcs)])
            done = penstock(["dive", "x.dive"], self.folder, list(MODES)[number % len(MODES)])
            found = [[None if not cell else Decimal(cell) if cell[-1].isdigit() and cell[0] not in "aA" else cell
                      for cell in line.split("\t")] for line in done.stdout.decode().splitlines()[1:]]
            self.assertEqual(found, expected, self.read("x.dive") + done.log)

    def test_columns_without_nulls_compare_and_total_as_any_others(self):
        rows = [(n % 41 - 20, Decimal(n % 601 - 300) / 100, 9 * 10**17 + n) for n in range(9000)]
        self.write("t.txt", "n\tm\tbig\n" + "".join(f"{n}\t{m}\t{big}\n" for n, m, big in rows))
        self.write("t.build", 'build { text-input "t.txt" output "t" }')
        self.assertEqual(penstock(["build", "t.build"], self.folder).returncode, 0)
        for column, constant in [(0, "7"), (0, "2.5"), (1, "2"), (1, "2.5"), (1, "2.505"), (2, "900000000000000100")]:
            for sign, orders in {"=": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1]}.items():
                kept = [row for row in rows if Decimal(row[column]).compare(Decimal(constant)) in orders]
                condition = f'value("{["n", "m", "big"][column]}") {sign} {constant}'
                done = self.run_objects(f"""
                    object 'INPT' "in" {{ input_type = "cbase", cbase = "t.cbase", filter = `{condition}` }};
                    object 'PROC' "p" {{ process_type = "squash", input = "in", dimensions = {{}}, summary = {{ n, m }} }};
                    object 'OUTP' "out" {{ input = "p", filename = "-" }};""")
                self.assertEqual([Decimal(cell) for cell in done.stdout.decode().split()[2:]],
                                 [sum(row[i] for row in kept) for i in (0, 1) if kept], condition)
        done = self.run_objects("""object 'INPT' "in" { input_type = "cbase", cbase = "t.cbase" };
            object 'PROC' "p" { process_type = "squash", input = "in", dimensions = {}, summary = big };
            object 'OUTP' "out" { input = "p", filename = "-" };""")
        self.assertEqual(done.stdout.decode(), f"big\n{sum(row[2] for row in rows)}\n")

    def test_a_branch_that_takes_every_code(self):
        rng = random.Random(18)
        cells = [rng.choice(["Ab", "c", "def"]) for _ in range(500)]
        self.write("in.csv", "\n".join(["s", *cells]))
        self.run_objects("""object 'INPT' "in" { filename = "in.csv" };
            object 'OUTP' "out" { output_type = "cbase", input = "in", output = "t" };""")
        self.write("x.cplan", 'cplan { cbase-input "t.cbase" {\n'
                              'add "r" `if(starts_with(value("s"), "z"), upper(value("s")), value("s"))` } }')
        self.assertEqual(penstock(["dive", "x.cplan"], self.folder).stdout.decode().splitlines()[1:],
                         [f"{cell}\t{cell}" for cell in cells])

    def test_row_groups_are_skipped_and_codes_keep_unknown(self):
        count = 300_000
        self.write("t.txt", "id\tkind\n" + "".join(f"{n}\t{'ab'[n % 2] * (1 + n // 200_000)}\n" for n in range(count)))
        self.write("t.build", 'build { text-input "t.txt" output "t" }')
        self.write("u.build", 'build { cbase-input "t.cbase" add "q" `2 / (length(value("kind")) - 1)`\n'
                              'add "s" `concat(value("q"))` add "b" `value("q") > 1` output "u" }')
        for name in ("t.build", "u.build"):
            self.assertEqual(penstock(["build", name], self.folder).returncode, 0)
        for condition, rows, skips in [
                ('value("id") >= 299990', 10, True), ('5 > value("id")', 5, True),
                ('is_in(value("kind"), "bb", "zz")', 50_000, True), ('value("id") < 5 or value("id") = 299999', 6, False),
                ('not value("id") > 4', 5, False), ('value("q") = 2 and value("b")', 100_000, False),
                ('is_unknown(value("q")) and is_unknown(value("s")) and is_unknown(value("b"))', 200_000, False)]:
            self.write("x.dive", f'dive {{ cplan "u.cbase" filter `{condition}` window {{ column "n" `count()` }} }}')
            done = penstock(["dive", "x.dive"], self.folder)
            self.assertEqual(done.stdout.decode(), f"n\n{rows}\n", condition)
            if skips:
                self.assertLess(int(re.search(r"(\d+) rows read", done.log)[1]), count, condition)
        self.write("x.dive", 'dive { cplan "t.cbase" detail-window { column "s" `concat(1 / (length(value("kind")) - 1))`\n'
                             'column "q" `1 / (length(value("kind")) - 1)` limit-rows 1 } }')
        self.assertEqual(penstock(["dive", "x.dive"], self.folder).stdout, b"s\tq\n\t\n")
