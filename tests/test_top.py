"""--format=top, csv and markdown."""

import fcntl
import os
import pty
import re
import statistics
import struct
import subprocess
import termios
import unicodedata
from pathlib import Path

import pytest
from pytest import approx

from support.command import ANYPROF, PROGRAMS, anyprof, build_and_run, error, report
from support.consumers import export, markdown_rows
from support.diff import flat_report
from support.scenario import CALLS, SECONDS, STACKS, TICKS, Scenario, column, csv_rows


def top(*arguments):
    return anyprof("--format=top", *arguments).stdout


def words(text, name):
    """The cells of the row that names `name`, less its bar."""
    [line] = [line for line in text.splitlines() if name in line.split() and ": " not in line]
    return re.sub("[#\u2588-\u258f]|\\+-|\u00b1", "", line).split()


def on_terminal(columns, lines, *arguments, **variables):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))
    environment = {"TERM": "xterm", "PAGER": "cat", "LC_ALL": "C.UTF-8", **variables}
    with subprocess.Popen([ANYPROF, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        screen = b""
        with pytest.raises(OSError):
            while True:
                screen += os.read(ours, 65536)
    os.close(ours)
    return screen.decode()


def width(text):
    return sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in text)


def test_a_row_has_share_self_error_total_and_calls():
    text = report("--format=top", "program", Scenario(CALLS).gmon(TICKS))
    assert "2.00 seconds in 200 samples" in text and "estimated from call counts" in text
    assert words(text, "work") == ["50.0%", "1.00", "0.10", "1.00", "10", "work", "program.c:5"]
    assert words(text, "often")[:5] == ["8.0%", "0.16", "0.04", "1.06", "1"]
    assert "\033" not in text


def test_totals_are_measured_where_there_are_stacks():
    path = Scenario(CALLS).stacks(STACKS)
    text = top("program", path)
    assert "measured from stacks" in text and "Calls" not in text
    assert words(text, "often")[:4] == ["8.0%", "0.16", "0.04", "0.26"]
    assert {row["calls"] for row in csv_rows("program", path)} == {""}
    lines = {row["line"]: row for row in csv_rows("--by=line", "program", path)}
    assert (lines["4"]["self"], lines["4"]["children"]) == ("0", "1.7")


def test_the_three_formats_have_the_same_rows():
    path = Scenario(CALLS).gmon(TICKS)
    rows = csv_rows("program", path)
    assert list(rows[0])[:7] == "name module file line self children calls".split()
    assert column(rows, "self") == approx(SECONDS)
    assert column(rows, "children") == approx({"main": 1.96, "often": 0.9, "seldom": 0.9})
    order = ["work", "helper", "often", "main", "seldom"]
    assert [row["name"] for row in rows] == order
    assert [row[5] for row in markdown_rows(export("markdown", "program", path))[1:]] == order
    assert re.findall(r"(\w+) +program\.c", top("program", path)) == order


@pytest.mark.parametrize("by", ["line", "file", "module"])
def test_every_grouping_adds_up(by):
    rows = csv_rows(f"--by={by}", "program", Scenario(CALLS).gmon(TICKS))
    assert sum(float(row["self"]) for row in rows) == approx(2)
    assert len(rows) == (4 if by == "line" else 1)


def test_limit_says_what_it_left_out():
    path = Scenario(CALLS).gmon(TICKS)
    assert "10.0% is in 3 more functions" in top("--limit=2", "program", path)
    assert len(csv_rows("--limit=2", "program", path)) == 2


@pytest.mark.parametrize(
    "options",
    [
        ("--format=folded", "--limit=3"),
        ("--format=dot", "--by=line"),
        ("--format=json", "--by=file"),
    ],
)
def test_an_option_that_a_format_cannot_obey_is_refused(options):
    assert options[1].split("=")[0] in error(*options, "program", Scenario(CALLS).gmon(TICKS))


def test_the_profiler_s_time_is_overhead():
    path = Scenario(CALLS, ["__mcount_internal"]).gmon({**TICKS, "__mcount_internal": 50})
    text = top("program", path)
    assert "2.00 seconds in 200 samples, plus 0.50 of profiler overhead (20.0% of all)" in text
    assert "mcount" not in text


def test_statics_of_one_name_are_told_apart():
    for name in "ab":
        Path(name).mkdir()
        source = (
            f"static int helper(int n) {{ return n * n; }} int {name}() {{ return helper(2); }}"
        )
        Path(name, "util.c").write_text(source)
    Path("main.c").write_text("int a(), b(); int main() { return a() - b(); }")
    build_and_run(Path("main.c").resolve(), "-g", "a/util.c", "b/util.c")
    assert {"helper [a/util.c]", "helper [b/util.c]"} == set(
        re.findall(r"helper \S+", top("program"))
    )
    build_and_run(Path("main.c").resolve(), "a/util.c", "b/util.c")
    assert len(set(re.findall(r"helper \[\S+\]", top("program")))) == 2


def test_a_line_is_the_user_s_own_and_names_its_inlined_function():
    build_and_run("inlined_loop.cc", "-O2", "-g", compiler="g++")
    text = top("program")
    assert "Grid<int>::step" in text and "Grid<long>::step" in text and "numerics" not in text
    rows = csv_rows("--by=line", "program")
    assert {Path(row["file"]).name for row in rows} == {"inlined_loop.cc"}
    assert "stir<5000>" in rows[0]["inlined"] and rows[0]["functions"] == "2"
    assert re.search(r"stir inlined in Grid\S*::step \+1", top("--by=line", "program"))
    [outermost, *_] = csv_rows("--by=line", "--inlined-line=outermost", "program")
    source = (PROGRAMS / "inlined_loop.cc").read_text().splitlines()
    assert source[int(outermost["line"]) - 1].endswith("// call")


def test_samples_at_a_lower_rate_have_a_larger_error():
    scenario = Scenario(CALLS)
    paths = scenario.gmon({"work": 9}, "slow", 100), scenario.gmon({"work": 1600}, "fast", 1000)
    assert column(csv_rows("program", *paths), "error") == approx({"work": 0.05})


@pytest.mark.parametrize("columns", [50, 80, 160])
def test_the_summary_fits_the_terminal(columns):
    names = ["function_" + "\u95a2\u6570\u540d" * i + f"_{i}" for i in range(1, 40)]
    path = Scenario({("main", name): 1 for name in names}).gmon(dict.fromkeys(names, 5))
    screen = on_terminal(columns, 24, "--format=top", "program", path)
    plain = re.sub("\033\\[\\d+m", "", screen)
    assert plain != screen
    assert plain == on_terminal(columns, 24, "--format=top", "program", path, NO_COLOR="1")
    assert 18 <= len(plain.splitlines()) < 24
    assert columns - 2 <= max(width(line) for line in plain.splitlines()) <= columns


def test_names_that_are_cut_still_differ():
    names = ["a_long_start_" * 4 + word + "_and_a_long_end" * 4 for word in ("left", "right")]
    path = Scenario({("main", name): 1 for name in names}).gmon(dict.fromkeys(names, 5))
    screen = on_terminal(80, 24, "--format=top", "program", path)
    assert "left_and" in screen and "right_and" in screen and "\u2588" in screen


def test_binary_output_is_not_written_to_a_terminal():
    screen = on_terminal(80, 24, "--format=pprof", "program", Scenario(CALLS).gmon(TICKS))
    assert "binary" in screen and screen.count("\n") == 1


def test_the_spread_over_processes_counts_absent_ones_as_zero():
    scenario = Scenario(CALLS)
    work, helper = [10, 70, 20, 40], [0, 0, 0, 12]
    for i in range(4):
        scenario.gmon({"work": work[i], "helper": helper[i]}, f"gmon.out.{i}")
    rows = csv_rows("--by=process", "program", *Path().glob("gmon.out.*"))
    totals = column([row for row in rows if row["kind"] == "process"], "self")
    assert totals == approx({f"gmon.out.{i}": (work[i] + helper[i]) / 100 for i in range(4)})
    for row, ticks in zip(rows[4:], (work, helper), strict=True):
        figures = [100 * float(row[key]) for key in ("minimum", "median", "maximum")]
        assert figures == approx([min(ticks), statistics.median(ticks), max(ticks)])
        assert float(row["imbalance"]) == approx(max(ticks) / statistics.mean(ticks))
        assert row["process"] == f"gmon.out.{ticks.index(max(ticks))}"
    text = top("--by=process", "program", *Path().glob("gmon.out.*"))
    assert words(text, "work") == "92.1% 0.10 0.30 0.70 ! 2.00x gmon.out.1 work".split()


def test_a_thousand_processes_fit_one_screen():
    scenario = Scenario(CALLS)
    Path("run").mkdir()
    for i in range(1024):
        scenario.gmon({"work": {700: 90, 300: 1}.get(i, 50)}, f"run/gmon.out.{i}")
    screen = on_terminal(80, 24, "--by=process", "program", "run", NO_COLOR="1")
    assert len(screen.splitlines()) < 24
    assert "1,024 processes" in screen and "gmon.out.700" in screen and "gmon.out.300" in screen
    assert top("--by=process", "--limit=0", "program", "run").count("gmon.out.") == 1024 + 2


@pytest.mark.parametrize("kind", ["counts", "no counts", "cachegrind"])
def test_a_flat_profile_has_no_totals(kind):
    flat_report("flat.txt", {"main": 1.0, "work": 2.0}, {"work": 5} if kind == "counts" else None)
    if kind == "cachegrind":
        costs = "fl=a.c\nfn=main\n1 1\nfn=work\n2 2\n"
        Path("flat.txt").write_text(f"cmd: ./a.out\nevents: Ir\n{costs}summary: 3\n")
    assert "Total" not in anyprof("--format=top", "flat.txt").stdout
    assert [(row["self"], row["children"]) for row in csv_rows("flat.txt")] == [
        ("2", ""),
        ("1", ""),
    ]
