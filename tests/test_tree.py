"""The call tree, the summary's outline of it, and the pager."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from support.command import ANYPROF, FIXTURES, anyprof, error

STACKS = """start;main;assemble;cell;dot 300
start;main;assemble 100
start;main;solve;iterate;dot 350
start;main;solve;iterate 200
start;main;output 50
"""


@pytest.fixture(autouse=True)
def stacks(work_in_a_fresh_folder, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    Path("run.folded").write_text(STACKS)


def branches(*options):
    """Each row's share, depth and names."""
    text = anyprof(*options, "run.folded").stdout
    column = next(line for line in text.splitlines() if "Share" in line).index("Function")
    rows = [line for line in text.splitlines() if re.match(r" *[\d.]+%", line)]
    return [(float(line.split("%")[0]), line[column:]) for line in rows]


def test_the_tree_collapses_chains():
    assert branches("--format=tree") == [
        (100, "start -> main"),
        (55, "  solve -> iterate"),
        (35, "    dot"),
        (40, "  assemble"),
        (30, "    cell -> dot"),
        (5, "  output"),
    ]


def test_the_inverted_tree_leads_to_callers():
    assert branches("--invert", "--limit=3") == [
        (65, "dot"),
        (35, "  iterate <- solve <- main <- start"),
        (30, "  cell <- assemble <- main <- start"),
    ]
    assert "3 more branches" in anyprof("--invert", "--limit=3", "run.folded").stdout
    assert "--invert" in error("--invert", "--format=top", "run.folded")


def test_a_tree_without_stacks_says_that_it_is_estimated():
    folder = FIXTURES / "elf/x86_64"
    text = anyprof("--format=tree", folder / "program", folder / "gmon.out").stdout
    assert "~Total is estimated" in text


def test_the_summary_has_the_phases_and_the_hottest_path():
    text = anyprof("--format=top", "run.folded").stdout
    assert "Phases: solve 55%, assemble 40%, output 5% (under main)" in text
    assert "Hottest path: main -> solve -> iterate -> dot (35%)" in text


def summary_of(stacks, *options):
    Path("run.folded").write_text(stacks)
    return anyprof("--format=top", *options, "run.folded").stdout


def test_phases_are_found_beside_other_threads_and_within_a_dominant_one():
    text = summary_of(
        "clone;task 30\nstart;main;init 10\nstart;main;run;solve 35\nstart;main;run;write 25\n"
    )
    assert "Phases: run 60%, init 10% (under main); solve 35%, write 25% (under run)\n" in text


def test_the_hottest_path_leads_from_its_phase_to_the_hottest_function():
    text = summary_of("main;solve;x 30\nmain;solve;y 30\nmain;write;a;b;c;d;e;zip 40\n")
    assert "Hottest path: write -> (3 more) -> d -> e -> zip (40%)\n" in text


def test_a_chain_ends_where_a_small_branch_is_shown():
    Path("run.folded").write_text("main;run;solve 995\nmain;init 5\n")
    assert branches("--format=tree") == [(100, "main"), (99.5, "  run -> solve"), (0.5, "  init")]


def test_an_inverted_chain_keeps_its_nearest_caller():
    assert (35, "  iterate <- solve <- (2 more)") in branches("--invert")


def test_names_need_only_differ_from_those_shown():
    Path("run.folded").write_text("main;a::Grid::step(int) 90\nmain;b::Grid::step(int) 10\n")
    assert branches("--format=tree", "--limit=2") == [(100, "main"), (90, "  Grid::step")]


def on_terminal(pager, *arguments):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "ANYPROF_PAGER": pager, "TERM": "xterm"}
    with subprocess.Popen([ANYPROF, *arguments], stdout=theirs, env=environment) as process:
        os.close(theirs)
        text = b""
        try:
            while block := os.read(ours, 1 << 16):
                text += block
        except OSError:  # Linux ends a terminal's output so.
            pass
    os.close(ours)
    assert process.returncode == 0
    return text.decode().replace("\r\n", "\n")


def test_only_a_terminal_gets_the_pager_and_the_pointer_to_the_summary(monkeypatch):
    Path("long.folded").write_text("".join(f"main;f{n} 1\n" for n in range(3000)))
    monkeypatch.setenv("ANYPROF_PAGER", "cat >paged")
    piped = anyprof("-b", "long.folded").stdout
    assert on_terminal("cat >paged", "-b", "long.folded") == ""
    paged = Path("paged").read_text()
    assert paged.startswith(piped) and "--format=top" in paged[len(piped) :]
    assert on_terminal("head -n 1", "-b", "long.folded") == "Flat profile:\n"


def test_a_missing_pager_loses_nothing():
    assert on_terminal("no-such-pager", "-b", "run.folded") == anyprof("-b", "run.folded").stdout
