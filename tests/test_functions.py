"""Functions against Python's own on seeded random cells, and the messages for cells that they refuse."""
import calendar
import datetime
import operator
import random
import re
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal

from harness import ProgramTest
from tables import from_csv, random_mode, random_text, to_csv

PIECES = ["a", "b", "ab", "Z", "7", " ", "-", "é", "É", "ñ", "日", "😀", "a long run of plain letters"]


class FunctionTest(ProgramTest):
    def compute(self, formulas, table, **how):
        self.write("in.csv", to_csv(table))
        calcs = ", ".join('{ name = c%d, value = "%s" }' % (n, formula.replace("\\", "\\\\").replace('"', '\\"'))
                          for n, formula in enumerate(formulas))
        return self.run_objects(f"""object 'INPT' "in" {{ filename = "in.csv" }};
            object 'PROC' "p" {{ process_type = "calc", input = "in", calcs = {{ {calcs} }} }};
            object 'OUTP' "out" {{ input = "p", filename = "out.csv", delimiter = "," }};""", **how)

    def compare(self, rng, names, rows, models):
        self.compute(models, [[*names, "n"], *([*row, n] for n, row in enumerate(rows))], mode=random_mode(rng))
        results = from_csv(self.read("out.csv"))[1:]
        self.assertEqual(len(results), len(rows))
        for row, result in zip(rows, results):
            for (formula, model), found in zip(models.items(), result[len(names) + 1:]):
                self.assertEqual(found, str(model(*row)), f"{formula} of {row}")

    def test_text(self):
        def field(s, t, k):
            fields = re.split(f"[{re.escape(t)}]", s) if t else [s]
            return fields[k - (k > 0)] if 0 < abs(k) <= len(fields) else ""

        def translated(s, t, u):
            return "".join(u[t.index(c):][:1] if c in t else c for c in s)

        rng = random.Random(1)
        rows = [[random_text(rng, rng.choice([PIECES, PIECES[:7] + PIECES[-1:], PIECES[:10]]), rng.choice([3, 12, 60])),
                 random_text(rng, PIECES, 2), random_text(rng, PIECES, 2), rng.randint(-6, rng.choice([5, 70]))]
                for _ in range(3000)]
        self.compare(rng, "stuk", rows, {
            "length(s)": lambda s, t, u, k: len(s),
            "substr(s, k, 35)": lambda s, t, u, k: s[k - (k > 0):][:35],
            "right(s, k)": lambda s, t, u, k: s[-k:] if k > 0 else "",
            "upper(s)": lambda s, t, u, k: s.upper(),
            "lower(s)": lambda s, t, u, k: s.lower(),
            "capitalize(s)": lambda s, t, u, k: re.sub(r"\w+", lambda word: word[0].capitalize(), s),
            "concat(s, t, u)": lambda s, t, u, k: s + t + u,
            "trim(s)": lambda s, t, u, k: s.strip(),
            "trim(s, t)": lambda s, t, u, k: s.strip(t),
            "lpad(s, k)": lambda s, t, u, k: s.rjust(k),
            "rpad(s, k, t)": lambda s, t, u, k: s + (t * k)[:max(k - len(s), 0)],
            "reverse(s)": lambda s, t, u, k: s[::-1],
            "index(s, t, k)": lambda s, t, u, k: s.find(t, max(k - 1, 0)) + 1 if t else 0,
            "rindex(s, t)": lambda s, t, u, k: s.rfind(t) + 1 if t else 0,
            "contains(s, t)": lambda s, t, u, k: int(t in s),
            "ends_with(s, t)": lambda s, t, u, k: int(s.endswith(t)),
            "replace(s, t, u)": lambda s, t, u, k: s.replace(t, u) if t else s,
            "translate(s, t, u)": lambda s, t, u, k: translated(s, t, u),
            "scan(s, k, t)": lambda s, t, u, k: field(s, t, k),
            's = "ab"': lambda s, t, u, k: int(s == "ab"),
            'regexp_replace(s, concat("(", t, ")."), "<\\1>")': lambda s, t, u, k: re.sub(f"({t}).", r"<\1>", s),
            "url_decode(url_encode(base64_decode(base64_encode(s))))": lambda s, t, u, k: s,
        })

    def test_numbers(self):
        def number():
            digits = rng.choice([1, 1, 3, 7, 12])
            return f"{Decimal(rng.randrange(-10**digits, 10**digits)).scaleb(-rng.choice([0, 1, 2, 3, 17])):f}"

        def shown(value):
            return f"{value.normalize():f}" if value else "0"

        def cents(value, rounding):
            return value.quantize(Decimal("0.01"), rounding) + 0

        def quotient(x, y):
            return Context(15).create_decimal(float(x) / float(y))

        def comparison(test):
            return lambda x, y: int(test(Decimal(x or "-inf"), Decimal(y)))

        rng = random.Random(2)
        rows = [[number() if rng.random() < 0.9 else "", number()] for _ in range(3000)]
        tests = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne, ">": operator.gt}
        self.compare(rng, "xy", rows, {
            **{f"x {symbol} number(y)": comparison(test) for symbol, test in tests.items()},
            "2.5 >= x": lambda x, y: int(Decimal("2.5") >= Decimal(x or "-inf")),
            "round(y, 2)": lambda x, y: shown(cents(Decimal(y), ROUND_HALF_UP)),
            "y / 7": lambda x, y: f"{float(y) / 7:.15g}" if 0 < abs(float(y) / 7) < 1e-15 else shown(quotient(y, 7)),
            "round(y / 8, 2)": lambda x, y: shown(cents(quotient(y, 8), ROUND_HALF_UP)),
            'format_number(y, "#,##0.00")': lambda x, y: f"{cents(Decimal(y), ROUND_HALF_EVEN):,f}",
            "x < y": lambda x, y: int(Decimal(x or "-inf") < Decimal(y)),
            "max(x, y)": lambda x, y: max(filter(None, [x, y]), key=Decimal),
        })

    def test_dates(self):
        def months_on(text, count):
            date = day(text)
            year, month = divmod(date.year * 12 + date.month - 1 + count, 12)
            return f"{date.replace(year, month + 1, min(date.day, calendar.monthrange(year, month + 1)[1])):%Y/%m/%d}"

        day = datetime.date.fromisoformat
        rng = random.Random(3)
        rows = [[str(datetime.date(1850, 1, 1) + datetime.timedelta(rng.randrange(100000))), rng.randint(-500, 500)]
                for _ in range(2000)]
        self.compare(rng, "dk", rows, {
            "date_offset(d, k)": lambda d, k: f"{day(d) + datetime.timedelta(k):%Y/%m/%d}",
            'date_offset(d, k, "month")': months_on,
            "week(d)": lambda d, k: int(f"{day(d):%U}") + (day(d).replace(month=1, day=1).weekday() != 6),
            "week_date(d)": lambda d, k: f"{day(d):%G-W%V-%u}",
            'format_date(date(d, "YYYY-MM-DD"), "DD.MM.YY")': lambda d, k: f"{day(d):%d.%m.%y}",
            'format_date(d, if(k > 0, "MMM D", "AAAA"))': lambda d, k: day(d).strftime("%b %-d" if k > 0 else "%A"),
        })

    def test_refusals_name_the_cause(self):
        for formula, cell, *expected in [
            ("year(x)", "03/04/2024", 'calc "c0"', "row 1", '"03/04/2024" in column "x"', "date(x, format)"),
            ("year(x)", "2023/02/29", "not a date that the calendar has"),
            ("year(x)", "2024", "standard_date"),
            ("date(x)", "240315", "date(x, format)"),
            ("age(x)", "06151990", "date(x, format)"),
            ("age(x)", "31 Feb 1990", "not a date that the calendar has"),
            ('date(x, "DD.MM.YYYY")', "31.04.2024", 'not a real date in the format "DD.MM.YYYY"'),
            ('date(x, "DD.MM")', "01.04", "needs YYYY or YY"),
            ('date(x, "MM/MM/YY")', "01/04/24", "same part twice"),
            ('date(x, "YY[30]")', "24", "YY[1930]"),
            ("date_offset(x, 1)", "9999/12/31", "outside the years 1 to 9999"),
            ('date_offset(x, 1e30, "years")', "2024/01/01", "outside the years 1 to 9999"),
            ('date_offset(x, 1, "moon")', "2024/01/01", 'unknown period "moon"', "day, week, month"),
            ("date_offset(today(), 1, x)", "moon", 'unknown period "moon"', "row 1"),
            ("date_offset(x)", "2024/01/01", "date_offset takes 2 to 4 arguments"),
            ("timestamp(x)", "2024/03/15 99:00:00", "not a date that the calendar has"),
            ("hour(x)", "0730", "time(x, format)"),
            ("timestamp_diff(x, x)", "2024-03-15T08:00:00+01:00", "utc_timestamp"),
            ('format_number(x, "000-000")', "1", "digits must stand together"),
            ('format_number(x, "0#")', "1", "# cannot follow 0"),
            ('format_number(x, "0.00")', "N/A", '"N/A"'),
            ("max(x, 1)", "N/A", '"N/A"'),
            ('regexp("a", x)', "(", "bad regular expression", "missing closing parenthesis"),
            ('regexp(x, "^(a|aa)+$")', "a" * 70 + "b", "match limit"),
            ('regexp_value(x, "(a)", 2)', "a", "no group 2"),
            ("base64_decode(x)", "Zm=vdw==", "not padded Base64"),
            ("base64_decode(x)", "/w==", "does not decode to UTF-8"),
            ("url_decode(x)", "100%", "two hexadecimal digits"),
            ("file_contents(x)", "absent.txt", "cannot open absent.txt"),
        ]:
            with self.subTest(formula=formula, cell=cell):
                log = self.compute([formula], [["x"], [cell]], status=1).log
                for text in expected:
                    self.assertIn(text, log)
