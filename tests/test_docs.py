"""Runs the commands that the manual shows.

Those of cluster.md, ci.md and install.md need more of a stage, and have tests of their own.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.command import ANYPROF, FIXTURES, ROOT, build, report, run, tool
from support.perf_file import PerfFile
from support.recorder import needs_recorder

pytestmark = needs_recorder

PAGES = ["README.md", *(f"docs/{name}.md" for name in ("record", "reports", "html", "debug-info"))]
# These install, need what is installed, or name a process. Other tests do the like.
NOT_RUN = re.compile(r"^(sudo )?make |--pid=4711|anyprof-gmon")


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
        anyprof --format=callgrind -o base.out solver && cp base.out new.out
        ln -s $(command -v cat) tools/flamegraph.pl
    """
    shell(commands, cwd=folder)
    recorded = PerfFile()
    recorded.sample(0, [0x1000, 0x2000])
    recorded.save(folder / "perf.data")
    return folder


def lines_shown(page):
    if page == "--help":
        opening = report("--help").split("Usage:")[0]
        return re.findall(r"^  (anyprof .*?)  ", opening.replace("./program", "./solver"), re.M)
    return [line for block in blocks(page) for line in block.splitlines() if line]


@pytest.mark.parametrize("page", [*PAGES, "--help"])
def test_each_command_succeeds(page, stage):
    shutil.copytree(stage, ".", dirs_exist_ok=True, symlinks=True)
    lines = lines_shown(page)
    commands = [line for line in lines if not NOT_RUN.search(line)]
    assert commands
    for command in commands:
        if "record -o prof" in command:
            shutil.rmtree("prof")
        if "solver.exe" in command:
            shutil.copy(FIXTURES / "pe/x86_64/gmon.out", ".")
        shell(command)
