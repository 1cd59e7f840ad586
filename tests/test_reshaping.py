"""Break, rotate, unrotate, multiply and expand against naive models, on seeded random tables, in and out of memory."""
import itertools
import random
from decimal import Decimal

from tables import from_csv, random_mode, random_text, to_csv
from test_operators import OperatorTest, printed, random_number, random_table

NAMES = ["k", "c", "n", "id"]
LABELS = ["x", "X", "a label of some length", "7"]


def grouped(rows, key):
    groups = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups.values()


def folding(is_exact):
    return (lambda text: text) if is_exact else str.lower


class Streaming(OperatorTest):
    def test_break(self):
        rng = random.Random(31)
        for _ in range(50):
            table, is_exact = random_table(rng, NAMES), rng.random() < 0.5
            if rng.random() < 0.7:
                table[1:] = sorted(table[1:], key=lambda row: row[0].lower())
            keys = [list(map(folding(is_exact), row[:2])) for row in table[1:]]
            asked = [label for label in ("first", "last", "index", "level") if rng.random() < 0.7]
            expected, index = [], 0
            for n, row in enumerate(table[1:]):
                level = 0 if n == 0 or keys[n][0] != keys[n - 1][0] else 1 + (keys[n] == keys[n - 1])
                index = index + 1 if level == 2 else 1
                labels = {"first": int(index == 1), "last": int(keys[n + 1:n + 2] != [keys[n]]), "index": index,
                          "level": level}
                expected.append(row + [str(labels[label]) for label in asked])
            self.assertEqual(self.apply(rng, f"""process_type = "break", input = "l", break_columns = {{ k, c }},
                case_sensitive = {is_exact}, {", ".join(f"{label}_column = {label}" for label in asked)}""", table),
                             expected)

    def test_rotate(self):
        rng = random.Random(32)
        for _ in range(25):
            table = random_table(rng, NAMES)
            entries = [[rng.choice(["c", "n", ""]) for _ in "uv"] for _ in range(rng.choice([1, 2, 9]))]
            kept = [name for name in NAMES if name not in itertools.chain(*entries)]
            rows = [{"": "", **dict(zip(NAMES, row))} for row in table[1:]]
            columns = ", ".join('{ "%s", "%s" }' % tuple(entry) for entry in entries)
            self.assertEqual(self.apply(rng, f"""process_type = "rotate", input = "l", new_horiz_column = label,
                new_value_columns = {{ u, v }}, horiz_values = {{ {", ".join(map(str, range(len(entries))))} }},
                horiz_columns = {{ {columns} }}""", table),
                             [[row[name] for name in kept] + [str(label)] + [row[name] for name in entry]
                              for row in rows for label, entry in enumerate(entries)])

    def test_expand(self):
        rng = random.Random(33)
        for _ in range(20):
            bounds = [(start, start + rng.choice([-3, -1, 0, 1, 4, 300]))
                      for start in rng.choices([-2, 0, 10**17], k=rng.choice([1, 40]))]
            self.assertEqual(self.apply(rng, 'process_type = "expand", input = "l", start_column = a, end_column = b,'
                                             'new_column = n', [["a", "b"], *bounds]),
                             [[str(start), str(end), str(n)] for start, end in bounds for n in range(start, end + 1)])

    def test_one_after_another(self):
        """Each of these gives several batches for one, which the next must keep in order."""
        rng = random.Random(34)
        for _ in range(10):
            ends = [rng.choice([0, 1, 2, 70]) for _ in range(30)]
            self.write("in.csv", to_csv([["id", "a", "b"]] + [[n, 1, end] for n, end in enumerate(ends)]))
            self.run_objects("""object 'INPT' "in" { filename = "in.csv" };
                object 'PROC' "e" { process_type = "expand", input = "in", start_column = a, end_column = b,
                    new_column = n };
                object 'PROC' "b" { process_type = "break", input = "e", break_column = id, last_column = last };
                object 'PROC' "r" { process_type = "rotate", input = "b", new_horiz_column = what, new_value_column = value,
                    horiz_columns = { n, last } };
                object 'PROC' "c" { process_type = "break", input = "r", break_column = id, index_column = index,
                    last_column = end };
                object 'OUTP' "out" { input = "c", filename = "out.csv", delimiter = ",", columns = { value, index, end } };
                """, mode=random_mode(rng))
            self.assertEqual(from_csv(self.read("out.csv"))[1:],
                             [list(map(str, row)) for end in ends for n in range(1, end + 1)
                              for row in ([n, 2 * n - 1, 0], [int(n == end), 2 * n, int(n == end)])])


class Gathering(OperatorTest):
    def test_multiply(self):
        rng = random.Random(35)
        for _ in range(30):
            table, is_exact = random_table(rng, NAMES)[:120], rng.random() < 0.5
            sets = grouped(table[1:], lambda row: tuple(map(folding(is_exact), row[:2])))
            self.assertEqual(self.apply(rng, f"""process_type = "multiply", input = "l", break_columns = {{ k, c }},
                case_sensitive = {is_exact}, multiply_columns = {{ {{ source_column = id, new_column = other }},
                {{ source_column = k, new_column = spelt }} }}""", table),
                             [row + [other[3], other[0]] for rows in sets for row in rows for other in rows])

    def test_unrotate(self):
        rng = random.Random(36)
        for _ in range(40):
            wide = [[f"{n} {random_text(rng, ['é', 'key'], 2)}".strip(), random_text(rng, "ab", 12)]
                    + [random_text(rng, ["1", "é", "a longer piece"], 9) for _ in range(2 * len(LABELS))]
                    for n in range(rng.choice([1, 5, 150]))]
            tall = [[row[0], row[1], label, *row[2 + 2 * n:4 + 2 * n]] for row in wide for n, label in enumerate(LABELS)
                    for _ in range(rng.choice([0, 1, 1, 3]))]
            rng.shuffle(tall)
            expected = []
            for rows in grouped(tall, lambda row: row[0]):
                cells = {row[2]: row[3:] for row in rows}
                expected.append(rows[0][:2] + [cell for label in LABELS for cell in cells.get(label, ["", ""])])
            self.assertEqual(self.apply(rng, f"""process_type = "unrotate", input = "l", other_columns = o,
                horiz_column = h, value_columns = {{ u, v }}, horiz_values = {{ "{'", "'.join(LABELS)}" }}""",
                                        [["k", "o", "h", "u", "v"], *tall]), expected)

    def test_unrotate_totals_what_it_discovers(self):
        rng = random.Random(37)
        for _ in range(40):
            most_digits = rng.choice([3, 14, 17, 30])
            tall = [[row[0], rng.choice(LABELS), random_number(rng, most_digits)] for row in random_table(rng, NAMES)[1:]]
            labels = sorted({row[1] for row in tall}, key=lambda label: (label.lower(), label))
            expected = []
            for rows in grouped(tall, lambda row: row[0]):
                cells = [[Decimal(row[2] or 0) for row in rows if row[1] == label] for label in labels]
                expected.append([rows[0][0]] + [printed(sum(values)) if values else "" for values in cells])
            self.assertEqual(self.apply(rng, """process_type = "unrotate", input = "l", horiz_column = h, value_column = v,
                discover_columns = true, duplicates = total""", [["k", "h", "v"], *tall]), expected)

    def test_a_clash_gives_one_message_however_the_work_is_shared(self):
        rng = random.Random(38)
        tall = [[rng.randrange(3), rng.choice("ab"), random_text(rng, "mn", 12)] for _ in range(400)]
        self.write("in.csv", to_csv([["k", "h", "v"], *tall]))
        values = [row[2] for row in tall if row[:2] == [tall[0][0], "a"]]
        for _ in range(12):
            done = self.run_objects("""object 'INPT' "in" { filename = "in.csv" };
                object 'PROC' "p" { process_type = "unrotate", input = "in", horiz_column = h, value_column = v,
                    horiz_values = { a, b } };
                object 'OUTP' "out" { output_type = "test", input = "p" };""", status=1, mode=random_mode(rng))
            self.assertIn(f'"a" would get both "{min(values)}" and "{max(values)}" in the group "{tall[0][0]}"', done.log)
