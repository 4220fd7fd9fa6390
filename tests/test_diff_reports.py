"""The formats of anyprof diff, and the recipe in docs/ci.md."""

import csv
import html
import io
import os
import re
import shutil
from pathlib import Path

import pytest
from support.command import ANYPROF, PROGRAMS, ROOT, anyprof, report, run, tool
from support.diff import diff, flat_report, rows, sides

BASE = {"solve": 100.0, "steady": 50.0, "gone": 5.0}
NEW = {"solve": 125.0, "steady": 50.0, "added": 0.5}


def test_top():
    operands = sides([BASE] * 3, [NEW] * 3, calls={"solve": 7})
    lines = anyprof("diff", "--fail-over=20", *operands, status=2).stdout.splitlines()
    cells = [line.split() for line in lines]
    assert cells[1][:3] + cells[1][-1:] == ["155.00", "175.50", "+13.2%", "(total)"]
    assert cells[2][:3] == ["100.00", "125.00", "+25.0%"]
    assert cells[2][4:] == ["7", "7", "0%", "REGRESSION", "solve"]
    assert cells[3][:3] + cells[3][-2:] == ["5.00", "-", "-100.0%", "vanished", "gone"]
    assert lines[-1] == "Verdict: regression. The CPU time grew by more than 20% in 1 function."


def test_csv():
    text = report("diff", "--format=csv", *sides([BASE], [NEW], calls={"solve": 7}))
    table = {row["name"]: row for row in csv.DictReader(io.StringIO(text))}
    assert list(table) == ["solve", "gone", "added", "steady"]
    keys = ["base_self", "new_self", "change", "growth", "new_calls", "status", "regression"]
    assert [table["solve"][key] for key in keys] == ["100", "125", "25", "0.25", "7", "", "false"]
    assert [table["added"][key] for key in keys[:4]] == ["", "0.5", "0.5", ""]
    assert table["added"]["status"] == "new"


def test_a_limit_never_hides_a_regression():
    base = {f"f{i}": 100.0 for i in range(30)}
    operands = sides([base] * 3, [{**base, "f3": 200.0, "f4": 200.0, "f5": 1.0}] * 3)
    assert len(rows(diff(*operands))) == 30
    assert list(rows(diff("--limit=1", *operands))) == ["f3"]
    assert list(rows(diff("--limit=1", "--fail-over=10", *operands, status=2))) == ["f3", "f4"]
    assert "10 more functions" in report("diff", *operands)


def test_a_failing_gate_still_writes_its_file_and_says_why():
    operands = sides([BASE] * 3, [NEW] * 3)
    result = anyprof("diff", "--fail-over=10", "-o", "out.txt", *operands, status=2)
    assert result.stdout == "" and "regression" in result.stderr
    assert "solve" in Path("out.txt").read_text()


def test_names_stay_text():
    names = ["operator|(A, B)", "f<script>x</script>", "=cmd(1)", "*a*_b_`c`"]
    flat_report("<b>old.txt", dict.fromkeys(names, 1.0))
    operands = ["<b>old.txt", "<b>old.txt"]
    assert set(rows(diff(*operands))) == set(names)
    assert "'=cmd(1)" in report("diff", "--format=csv", *operands)
    markdown = report("diff", "--format=markdown", *operands)
    page = run(tool("cmark-gfm"), "--unsafe", "-e", "table", input=markdown).stdout
    assert page.count("<tr>") == len(names) + 2
    assert not re.search("<(script|b|em)>", page) and "Base: <b>old.txt" in html.unescape(page)


def test_every_option_is_in_the_manual():
    manual = "".join((ROOT / "man" / "anyprof-diff.1").read_text().split())
    own_options = report("diff", "--help").split("\nInput")[0]
    for option in re.findall(r"--([a-z][a-z-]+)", own_options):
        assert f"Fl-{option}" in manual


@pytest.mark.parametrize("steps, status", [(100, 0), (150, 2)])
def test_the_ci_recipe(steps, status):
    (recipe,) = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "ci.md").read_text(), re.S)
    for folder, count in (("base", 100), ("new", steps)):
        Path(folder).mkdir()
        shutil.copy(PROGRAMS / "diff" / "solver.c", folder)
        Path(folder, "Makefile").write_text(f"CPPFLAGS = -DSTEPS={count} -fno-inline\n")
    Path("bin").mkdir()
    Path("bin/anyprof").symlink_to(ANYPROF)
    Path("bin/gh").write_text('#!/bin/sh\necho "$@" >asked; cp "$5" posted\n')
    Path("bin/gh").chmod(0o755)
    environment = {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}", "PULL_REQUEST": "7"}
    run("sh", "-ec", recipe, env=environment, status=status)
    assert Path("asked").read_text().startswith("pr comment 7 --body-file ")
    posted = Path("posted").read_text()
    assert re.search(rf"\| 100 \| {steps} \|.*`step`", posted) and "10 trials" in posted
    assert ("regression" in posted) == bool(status)


def test_a_stray_sample_does_not_make_a_function_new_or_vanished():
    # Six samples all fall on one side once in 64 times, and seven once in 128.
    flat_report("base", {"f": 1.0, "stray": 0.06, "gone": 0.07}, {"f": 1})
    flat_report("new", {"f": 1.0, "seen": 0.01, "added": 0.07, "called": 0}, {"f": 1, "called": 1})
    table = csv.DictReader(report("diff", "--format=csv", "base", "new").splitlines())
    marks = {row["name"]: row["status"] for row in table if row["status"]}
    assert marks == {"gone": "vanished", "added": "new", "called": "new"}
