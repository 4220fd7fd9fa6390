"""What a recording's stacks add to the layouts of gprof."""

import re
from pathlib import Path

import pytest

from support.command import build, functions, report, run, snapshot, tool
from support.recorder import SOURCES, needs_recorder, record

pytestmark = needs_recorder

RECURSIVE = """#include "work.h"
KEEP void leaf(void) { burn(0.05); }
KEEP void descend(int depth) {
    leaf();
    if (depth) descend(depth - 1);
    BARRIER();
}
int main(void) { descend(3); }
"""


@pytest.fixture
def recorded():
    Path("deep.c").write_text(RECURSIVE)
    record(build(Path("deep.c").resolve(), "-O1", "-g", f"-I{SOURCES}"))


def test_a_recursive_line_has_the_time_of_its_calls_once(recorded):
    rows = re.findall(r"(\d+\.\d+) +(\d+) \|", report("--source=descend", "prof"))
    called = {int(line): float(seconds) for seconds, line in rows}
    assert (called[4], called[5]) == pytest.approx((0.2, 0.15), abs=0.025)


MUTUAL = """#include "work.h"
KEEP void leaf(double seconds) { burn(seconds); }
KEEP void ping(int depth);
KEEP void pong(int depth) { leaf(0.05); ping(depth - 1); BARRIER(); }
KEEP void ping(int depth) { if (depth) pong(depth); BARRIER(); }
KEEP void other(int depth) { if (depth) other(depth - 1); else leaf(0.3); BARRIER(); }
int main(void) { ping(2); other(2); }
"""


@pytest.mark.parametrize("flags", [[], ["-pg"]])
def test_gprof2dot_reads_a_measured_call_graph(flags):
    Path("mutual.c").write_text(MUTUAL)
    record(build(Path("mutual.c").resolve(), "-O1", f"-I{SOURCES}", *flags))
    text = report("prof")
    assert "Ts/call" not in text
    ring = re.search(r"ping <cycle (\d+)>", text)[1]
    whole = re.search(rf"([\d.]+) +[\d.]+ +[\d.]+ +<cycle {ring} as a whole>", text)[1]
    assert float(whole) == pytest.approx(25, abs=6)
    result = run(tool("gprof2dot"), "-n0", "-e0", input=text)
    assert result.stderr == ""
    shares = {n: float(p) for n, p in re.findall(r'label="(\w+)\\n([\d.]+)%', result.stdout)}
    assert shares["main"] > 90
    if not flags:  # With counts, gprof2dot makes gprof's estimate.
        assert (shares["ping"], shares["other"]) == pytest.approx((25, 75), abs=8)


def test_samples_in_a_saved_call_graph_are_not_read_as_calls(recorded):
    Path("saved.txt").write_text(report("prof"))
    saved = snapshot("saved.txt")
    assert functions(saved)["leaf"]["self"] > 0.15
    assert not any(function["calls"] for function in saved["functions"])
