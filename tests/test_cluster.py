"""Runs the commands of docs/cluster.md on a real job of four local ranks."""

import os
import re
import shutil
from pathlib import Path

from support.command import ANYPROF, PROGRAMS, ROOT, built_with, run, tool
from support.mpi import LOCAL_JOB
from support.page_data import page_data
from support.scenario import csv_rows


def test_the_recipe_finds_the_overloaded_rank():
    tool("mpirun")
    shutil.copy(PROGRAMS / "ranks.c", "solver.c")
    environment = {**os.environ, **LOCAL_JOB, "PATH": f"{ANYPROF.parent}:{os.environ['PATH']}"}
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/cluster.md").read_text(), re.S)
    if not built_with("RECORDER"):
        blocks = ["" if "anyprof record" in block else block for block in blocks]
    _, recorded, direct, _, from_snapshot, stripped = (
        run("sh", "-ec", block, env=environment).stdout for block in blocks
    )

    if built_with("RECORDER"):
        assert "4 processes" in recorded and re.search(r"x +solver \(rank 2\) +relax", recorded)
    assert "4 processes" in direct
    assert re.search(r"x +gmon\.out\.rank2\.\d+ +relax", direct)
    assert from_snapshot.startswith(direct)
    [relax] = [row for row in csv_rows("--by=process", "run.json") if row["name"] == "relax"]
    assert float(relax["imbalance"]) > 1.5
    assert "relax" in str(page_data(Path("run.html").read_text()))
    assert re.search(r"solver\.c:\d+ +relax", stripped)
