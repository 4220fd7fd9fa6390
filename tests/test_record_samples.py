"""Samples have whole stacks and true weights."""

import gzip
import json
import platform
import sys
from pathlib import Path

import pytest

from support.command import ANYPROF, anyprof, build, codes, functions, report, run, snapshot, tool
from support.recorder import (
    SOURCES,
    environment,
    inclusive,
    library,
    near,
    needs_recorder,
    program,
    record,
    recordings,
    time_of_anyprof,
)

pytestmark = needs_recorder


def test_callers_are_charged_by_work_and_not_by_calls():
    record(program("callers.c"), 4000)
    document = snapshot("prof")
    found = functions(document)
    assert document["inclusive"] == "measured"
    assert found["light"]["calls"] == found["heavy"]["calls"] == 4000
    # At 250 Hz light expects only four samples, so no lower bound would be safe.
    assert inclusive(found["light"]) < inclusive(found["heavy"]) / 20
    assert inclusive(found["heavy"]) > 0.9 * document["total"]


@pytest.mark.parametrize(
    "scene", ["recurses", "in_handler", "realigns", "calls_back", "generates_code"]
)
@pytest.mark.parametrize("flags", [["-pg"], ["-fomit-frame-pointer"]])
def test_stacks_reach_main(scene, flags):
    record(build(SOURCES / "stacks.c", "-O2", *flags), scene)
    document = snapshot("prof")
    found = functions(document)
    for name in ("work", scene, "main"):
        assert inclusive(found[name]) == pytest.approx(0.3, abs=0.06)
    assert found["work"]["calls"] == (1 if "-pg" in flags else None)
    assert not codes(document, "warning")


def test_frame_pointers_stand_in_for_unwind_tables():
    record(program("stacks.c", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"), "recurses")
    assert inclusive(functions(snapshot("prof"))["recurses"]) == pytest.approx(0.3, abs=0.06)


def test_the_stack_of_a_constructor_is_whole():
    Path("early.c").write_text(
        '#include "work.h"\n__attribute__((constructor)) void early(void) { burn(0.2); }'
    )
    build(Path("early.c").resolve(), "-O2", f"-I{SOURCES}", "-fPIC", "-shared", output="early.so")
    record(program("calls.c", "-Wl,--no-as-needed", "./early.so"), 0, 1)
    document = snapshot("prof")
    assert inclusive(functions(document)["early"]) == near(0.2)
    assert not codes(document, "warning")


def test_a_fiber_with_a_small_stack():
    record(program("stacks.c"), "in_fiber")
    assert inclusive(functions(snapshot("prof"))["work"]) == near(0.3)


def test_a_damaged_stack_is_reported_and_harmless():
    record(program("stacks.c"), "damages_stack")
    document = snapshot("prof")
    assert inclusive(functions(document)["damages_stack"]) == near(0.3)
    assert codes(document, "warning") == {"partial-stacks"}


@pytest.mark.parametrize("perf_events", [True, False])
def test_time_in_the_kernel_goes_to_the_caller(perf_events):
    prefix = [] if perf_events else [build(SOURCES / "no_perf.c", output="no_perf")]
    result = run(*prefix, ANYPROF, "record", "-o", "prof", program("stacks.c"), "alternates")
    document = snapshot("prof")
    assert document["total"] == near(1)
    share = inclusive(functions(document)["in_kernel"]) / document["total"]
    assert share == pytest.approx(float(result.stdout), abs=0.2)


def test_a_rate_that_the_kernel_refuses_is_noted():
    forbid = build(SOURCES / "no_perf.c", output="no_perf")
    run(forbid, ANYPROF, "record", "-o", "prof", "-F", 5000, program("lives.c"), "return")
    document = snapshot("prof")
    assert "sampling-rate" in codes(document, "note")
    assert inclusive(functions(document)["work"]) == near(0.2)


@pytest.mark.parametrize("frequency", [50, 10000])
def test_time_does_not_depend_on_the_frequency(frequency):
    record(program("lives.c"), "return", options=[f"--frequency={frequency}"])
    assert snapshot("prof")["total"] == near(0.2)


def test_time_is_right_across_the_change_to_a_lower_rate():
    record(build(SOURCES / "varied.c", "-O2", "-pthread"), 1, 1.5)
    document = snapshot("prof")
    assert inclusive(functions(document)["wander"]) == near(1.5)
    assert not codes(document, "warning")


def test_time_in_mcount_is_overhead_with_a_stack():
    record(program("calls.c"), 0, 50_000_000)
    document = snapshot("prof")
    ours = [i for i, module in enumerate(document["modules"]) if module["is_profiler"]]
    overhead = sum(f["self"] for f in document["functions"] if f["module"] in ours)
    assert overhead > 0.2 * document["total"]
    assert not codes(document, "warning")


def test_time_that_no_sample_saw_is_reported():
    record(program("signals.c"), "hide")
    assert "unsampled-time" in codes(snapshot("prof"), "warning")


def test_a_program_that_was_not_built_for_it():
    script = "import time\nwhile time.process_time() < 0.3: pass"
    record(sys.executable, "-c", script)
    assert snapshot("prof")["total"] + time_of_anyprof() == near(0.3)


@pytest.mark.parametrize(
    "layout", "gprof top json csv markdown html dot callgrind folded pprof".split()
)
def test_every_report_reads_a_recording(layout):
    record(program("lives.c"), "return")
    output = report(f"--format={layout}", "prof", text=False)
    assert b"work" in (gzip.decompress(output) if layout == "pprof" else output)


def test_diff_reads_recordings():
    built = program("calls.c")
    for folder, count in (("base", 1000), ("new", 3000)):
        anyprof("record", "-o", folder, built, 0, count)
    result = anyprof("diff", "--format=json", "base", "new", status=None)
    leaf = next(f for f in json.loads(result.stdout)["functions"] if f["name"] == "leaf")
    assert (leaf["base"]["calls"], leaf["new"]["calls"]) == (1000, 3000)


def test_gtk_is_accounted_for():
    gtk = run(tool("pkg-config"), "--cflags", "--libs", "gtk+-3.0", status=None)
    if gtk.returncode:
        tool("libgtk-3-dev")  # No such program, so this skips or fails as for any missing tool.
    window = program("window.c", *gtk.stdout.split())
    command = [tool("xvfb-run"), "-a", ANYPROF, "record", "-o", "prof", window, 20]
    used = float(run(*command, env=environment(NO_AT_BRIDGE="1")).stdout)
    document = snapshot("prof")
    used -= time_of_anyprof()
    assert document["total"] > 0.95 * used
    assert inclusive(functions(document)["main"]) > 0.6 * used
    assert any("libgtk-3" in module["path"] for module in document["modules"])


def test_four_mpi_ranks_are_accounted_for():
    library("kernels.c", "libkernels.so")
    solver = program("solver.c", "-L.", "-lkernels", "-Wl,-rpath,$ORIGIN", compiler="mpicc")
    settings = environment(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    launch = [tool("mpirun"), "--oversubscribe", "--mca", "btl", "self,vader", "-np", 4]
    result = run(*launch, ANYPROF, "record", "-o", "prof", "--", solver, 50, env=settings)
    document = snapshot("prof")
    assert document["total"] > 0.95 * (sum(map(float, result.stdout.split())) - time_of_anyprof())
    assert {process["rank"] for process in document["processes"]} == {0, 1, 2, 3}
    assert {process["host"] for process in document["processes"]} == {platform.node()}
    assert functions(document)["relax"]["calls"] == 200
    assert sum(path.stat().st_size for path in recordings()) < 1_000_000
