"""Runs the commands that the manual shows.

Those of cluster.md, ci.md and install.md need more of a stage, and have tests of their own.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.command import ANYPROF, FIXTURES, ROOT, build, run, tool
from support.recorder import needs_recorder

pytestmark = needs_recorder

PAGES = ["README.md", *(f"docs/{name}.md" for name in ("record", "reports", "html", "debug-info"))]
# These install, need a Mac, or name a process. Other tests do the like.
NOT_RUN = re.compile(r'^(sudo )?make |^git clone |-- "My App.app"|--pid=4711|anyprof-gmon')


def blocks(page):
    return re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S)


def shell(commands, **options):
    path = f"{ANYPROF.parent}:{os.environ['PATH']}:{Path('tools').resolve()}"
    return run(
        "bash", "-ec", f"set -o pipefail; {commands}", env={**os.environ, "PATH": path}, **options
    ).stdout


def test_the_tutorial_finds_the_line_and_gates_the_fix():
    tool("valgrind")
    shutil.copy(ROOT / "examples/distinct.c", ".")
    top, source, fixed, gate = map(shell, blocks("docs/tutorial.md"))
    assert re.search(r"Hottest path: main \W+ \w*strcmp", top)
    called = {int(n): float(t) for t, n in re.findall(r"(\d+\.\d+) +(\d+) \|", source)}
    assert max(called, key=called.get) == 26
    assert float(re.search(r"(-[\d.]+)% .*\(total\)", fixed)[1]) < -50
    assert re.search(r"REGRESSION +\w*strcmp", gate) and gate.endswith("status 2\n")


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    """A folder with everything that the examples name."""
    folder = tmp_path_factory.mktemp("stage")
    build("manual.c", "-O2", "-g", "-pg", "-pthread", "-lm", output=folder / "solver")
    shutil.copy(FIXTURES / "pe/x86_64/program.exe", folder / "solver.exe")
    commands = """
        ./solver
        mkdir -p symbols tools 'My App.app/Contents/MacOS'
        cp solver 'My App.app/Contents/MacOS/My App'
        for rank in 0 1 2; do PMI_RANK=$rank anyprof record --append -o job -- ./solver; done
        cp -r job prof && cp -r job base && cp -r job new
        anyprof prof --format=folded >perf.data
        anyprof --format=callgrind -o base.out solver && cp base.out new.out
        ln -s $(command -v cat) tools/flamegraph.pl
    """
    shell(commands, cwd=folder)
    return folder


@pytest.mark.parametrize("page", PAGES)
def test_each_command_succeeds(page, stage):
    shutil.copytree(stage, ".", dirs_exist_ok=True, symlinks=True)
    lines = [line for block in blocks(page) for line in block.splitlines() if line]
    commands = [line for line in lines if not NOT_RUN.search(line)]
    assert commands
    for command in commands:
        if "record -o prof" in command:
            shutil.rmtree("prof")
        if "solver.exe" in command:
            shutil.copy(FIXTURES / "pe/x86_64/gmon.out", ".")
        shell(command)
