#!/usr/bin/env python3
"""Rewrite the list of diagnostics in anyprof(1) from their table; with --check, only compare."""

import re
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TABLE = ROOT / "src/base/diagnostic_table.h"
PAGE = ROOT / "man/anyprof.1"
START, END = '.\\" Made by scripts/list-diagnostics.py.\n', '.\\" End of the made list.\n'
ENTRY = re.compile(
    r'^HEADING\("(?P<heading>.*)"\)'
    r'|^ROW\(\w+, "(?P<code>.*)", (?P<severity>\w+), (?P<gaps>.*),\n(?P<text>(?: +".*"\)?\n)+)',
    re.MULTILINE,
)
GAPS = {"GAP_TIME": "time", "GAP_CALLS": "calls", "GAP_STACKS": "stacks"}


def roff(text: str) -> str:
    """Text as lines of a manual, with options' hyphens kept as they are typed."""
    lines = textwrap.wrap(text, 96, break_on_hyphens=False)
    return re.sub(r"(?<!\S)-[-\w]+", lambda word: word[0].replace("-", "\\-"), "\n".join(lines))


def describe(entry: re.Match[str]) -> str:
    """The manual's form of a heading or a row."""
    if entry["heading"]:
        return f".SS {entry['heading']}\n"
    lacking = [word for gap, word in GAPS.items() if gap in entry["gaps"]]
    marks = entry["severity"].lower() + (f"; lacks {' and '.join(lacking)}" if lacking else "")
    text = "".join(re.findall(r'"(.*)"', entry["text"]))
    return f'.TP\n.BR {entry["code"]} " ({marks})"\n{roff(text)}\n'


def main() -> int:
    """Return the exit status."""
    old = PAGE.read_text()
    listing = "".join(describe(entry) for entry in ENTRY.finditer(TABLE.read_text()))
    new = old[: old.index(START)] + START + listing + old[old.index(END) :]
    if sys.argv[1:] == ["--check"]:
        return int(new != old)
    PAGE.write_text(new)
    return 0


if __name__ == "__main__":
    sys.exit(main())
