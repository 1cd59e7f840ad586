"""Writes and reads tables with Python's csv module, and makes random ones."""
import csv
import io


def to_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    return text.getvalue()


def from_csv(text, delimiter=","):
    csv.field_size_limit(1 << 27)
    return [row or [""] for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)]


def random_text(rng, pieces, most):
    return "".join(rng.choices(pieces, k=rng.randrange(most + 1)))


def random_mode(rng):
    """A way to run the program that must not change its result."""
    return ({"PENSTOCK_MORSEL_BYTES": str(rng.choice([5, 33, 200, 1500, 60000]))},
            ["-threads", str(rng.randint(1, 4)), "-memory", rng.choice(["1G", "1G", "1K", "300K"])])
