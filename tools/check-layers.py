#!/usr/bin/env python3
"""Fails if a folder of src/ includes a header from a layer above its own."""
import re
import sys
from pathlib import Path

LAYERS = ["base", "value", "io", "flow", "expr", "format", "ops", "script", "store", "objects", "run", "studio", "cli"]


def main() -> int:
    source = Path(__file__).resolve().parent.parent / "src"
    faults = 0
    for path in sorted(source.rglob("*.[ch]")):
        layer = path.relative_to(source).parts[0]
        for included in re.findall(r'^#include "(\w+)/', path.read_text(encoding="utf-8"), re.MULTILINE):
            if LAYERS.index(included) > LAYERS.index(layer):
                print(f"{path}: {layer} must not use {included}")
                faults += 1
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
