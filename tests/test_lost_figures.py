"""Each process counts once, what a writer lost is a lower bound, and a gate needs evidence."""

import os
import shutil
import struct
from pathlib import Path

import pytest

from support.command import anyprof, build, build_and_run, codes, error, functions, run
from support.command import self_times, snapshot, tool
from support.gmon import Gmon
from support.profiles import Gperftools
from support.real_run import RealRun
from support.recorder import module, needs_recorder, recording, sample

REAL = RealRun("x86_64")
BASE = 0x7F0000000000


def write_gmon(path, ticks):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return Gmon().histogram(*REAL.range, {REAL.leaf: ticks}).arc(*REAL.arcs[0]).write(path)


def write_recording(path, seconds, **header):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    program = module(REAL.program, BASE, BASE + 0x5000, BASE, flags=1)
    time = sample(1, BASE + REAL.leaf, int(seconds * 1e9))
    Path(path).write_bytes(recording(program, time, **header))
    return path


def gate_error(*inputs):
    return anyprof("diff", "--fail-over=5", *inputs, status=1).stderr


def test_a_profile_at_the_top_does_not_hide_those_below():
    for path, ticks in {"run/gmon.out": 1, "run/a/gmon.out": 20, "run/b/c/gmon.out": 300}.items():
        write_gmon(path, ticks)
    assert self_times(snapshot(REAL.program, "run"))["leaf"] == pytest.approx(3.21)


def test_a_merged_snapshot_beside_its_parts_doubles_nothing():
    for rank in 0, 1:
        write_recording(f"run/{rank}.anyprof", 1 + rank, rank=rank, pid=100 + rank)
    anyprof("--format=json", "-o", "all.json", "run")
    shutil.move("all.json", "run")
    assert snapshot("run")["total"] == pytest.approx(3)


def test_a_missing_rank_is_noticed_and_fails_a_gate():
    for rank in 0, 1, 3:
        write_recording(f"run/{rank}.anyprof", 1, rank=rank, pid=100 + rank)
    assert "missing-rank" in codes(snapshot("run"), "warning")
    assert "missing-rank" in gate_error("run", "run")


def test_a_forked_child_does_not_repeat_its_parent():
    program = build("truth/forks.c", "-pg")
    os.mkdir("run")
    run(program, env={**os.environ, "GMON_OUT_PREFIX": "run/gmon"})
    document = snapshot(program, "run")
    assert [functions(document)[name]["calls"] for name in ("before", "in_child")] == [1, 1]
    assert "forked-child" in codes(document, "warning")


def test_calls_of_a_threaded_program_are_lower_bounds():
    program = build_and_run("truth/openmp.c", "-fopenmp")
    result = anyprof("--format=top", "--limit=0", program, "gmon.out", env={"LC_ALL": "C.UTF-8"})
    assert "[threads]" in result.stderr and "record" in result.stderr
    assert "≥" in result.stdout
    anyprof("--format=json", "-o", "run.json", program, "gmon.out")
    refusal = anyprof("diff", "--fail-calls-over=5", "run.json", "run.json", status=1).stderr
    assert "threads" in refusal


def test_a_full_bin_is_a_lower_bound_and_fails_a_gate():
    anyprof("--format=json", "-o", "full.json", REAL.program, write_gmon("gmon.out", 65535))
    assert "full-bin" in codes(snapshot("full.json"), "warning")
    assert "full-bin" in gate_error("full.json", "full.json")


def test_bins_of_32_bits_are_read_whole():
    Path("game.s").write_text(".globl __start, hot\n__start: nop\nnop\nhot: nop\nnop\nnop\nnop\n")
    run(tool("clang"), "--target=mipsel-none-elf", "-mips2", "-c", "game.s")
    run(tool("ld.lld"), "-Ttext=0", "game.o", "-o", "game")
    header = struct.pack("<8I", 0, 24, 32 + 24, 0x51879, 1000, 0, 0, 0)
    Path("gmon.out").write_bytes(header + struct.pack("<6I", 0, 0, 0, 70000, 0, 0))
    assert self_times(snapshot("game", "gmon.out"))["hot"] == 70


def test_a_gate_refuses_time_that_was_not_sampled():
    write_recording("base.anyprof", 1, last_clock=10**9)
    write_recording("new.anyprof", 1, last_clock=3 * 10**9, pid=7)
    assert "unsampled-time" in gate_error("base.anyprof", "new.anyprof")


def test_a_gate_refuses_a_part_against_a_whole():
    Path("run.folded").write_text("main;solve 500\nmain;output 1500\n")
    anyprof("--format=json", "-o", "whole.json", "run.folded")
    anyprof("--format=json", "--focus=solve", "-o", "part.json", "run.folded")
    assert "unlike-selections" in gate_error("whole.json", "part.json")


def test_a_gate_refuses_a_library_that_only_one_side_can_name():
    program = build("empty.c")
    for side in "base", "new":
        os.mkdir(side)
        library = Path(side, "libwork.so").resolve()
        profile = Gperftools({(BASE + REAL.leaf,): 500}).mapping(BASE, BASE + 0x2000, 0, library)
        if side == "new":
            shutil.copy(REAL.program, library)
        anyprof("--format=json", "-o", f"{side}.json", program, profile.write(f"{side}.prof"))
    assert "unlike-modules" in gate_error("base.json", "new.json")


def test_a_repeated_by_is_an_error():
    assert "--by" in error("--by=file", "--by=line", REAL.program, write_gmon("gmon.out", 1))


LAUNCHER = 'for rank in 0 1 2 3; do SLURM_PROCID=$rank "$0"; done'


def record_over(*command, **options):
    job = {**os.environ, "SLURM_PROCID": "0", "SLURM_JOB_ID": "5"}
    anyprof("record", "--overwrite", "-o", "prof", "--", *command, env=job, **options)
    return set(Path("prof").glob("*.anyprof"))


@needs_recorder
def test_overwriting_replaces_every_rank_but_only_if_the_command_starts():
    command = "sh", "-c", LAUNCHER, build("truth/swapped.c")
    first, second = record_over(*command), record_over(*command)
    assert len(first) == len(second) >= 4 and not first & second
    assert record_over("./absent", status=127) == second


def test_the_page_marks_lower_bounds_too(page):
    page.show(REAL.program, write_gmon("gmon.out", 65535))
    assert page.grid("#functions")[0]["Self"] == "≥655.35 s"
    page.show(build_and_run("truth/openmp.c", "-fopenmp"), "gmon.out")
    assert {row["Calls"][0] for row in page.grid("#functions")} - {"–"} == {"≥"}
