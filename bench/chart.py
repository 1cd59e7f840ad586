#!/usr/bin/env python3
"""Draws the "Times faster" column of docs/performance.md as docs/performance.svg."""
import math
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
ROW = re.compile(r"^\| (\S+) \|.*\| ([\d.]+)( \(short\))? \| [\d.]+ \|$", re.MULTILINE)
PARITY_X, DOUBLING_WIDTH, ROW_HEIGHT, TOP = 370, 70, 14, 44


def x_of(ratio: float) -> float:
    return PARITY_X + DOUBLING_WIDTH * math.log2(ratio)


def main() -> None:
    rows = sorted(ROW.findall((DOCS / "performance.md").read_text()), key=lambda row: -float(row[1]))
    height = TOP + ROW_HEIGHT * len(rows) + 10
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {height}" font-family="sans-serif" font-size="11">',
             '<rect width="100%" height="100%" fill="white"/>',
             '<text x="8" y="16" font-size="13">Times as fast as the fastest peer. Orange is short of its target.</text>']
    for tick in (0.1, 0.2, 0.5, 1, 2, 5, 10, 20):
        parts.append(f'<path d="M{x_of(tick):.0f} {TOP - 4}V{height - 8}" stroke="#ccc"/>'
                     f'<text x="{x_of(tick):.0f}" y="{TOP - 8}" text-anchor="middle">{tick}</text>')
    for number, (name, ratio, short) in enumerate(rows):
        y, (left, right) = TOP + ROW_HEIGHT * number, sorted([PARITY_X, x_of(float(ratio))])
        parts.append(f'<text x="8" y="{y + 10}">{name}</text><text x="{right + 4:.0f}" y="{y + 10}">{ratio}</text>'
                     f'<rect x="{left:.0f}" y="{y + 1}" width="{right - left:.0f}" height="11" '
                     f'fill="{"#d9730d" if short else "#2b6cb0"}"/>')
    (DOCS / "performance.svg").write_text("\n".join(parts) + "\n</svg>\n")


if __name__ == "__main__":
    main()
