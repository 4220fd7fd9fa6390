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
