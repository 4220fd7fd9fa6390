"""Recording from outside: a static program, and one that already runs."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from support.command import (
    ANYPROF,
    anyprof,
    build,
    codes,
    error,
    functions,
    report,
    run,
    snapshot,
    tool,
)
from support.recorder import SOURCES, inclusive, names_of_two_builds, needs_recorder, record

pytestmark = needs_recorder

KERNEL = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))


@pytest.fixture(scope="module")
def perf_events(tmp_path_factory):
    probe = tmp_path_factory.mktemp("perf") / "has_perf"
    if run(build(SOURCES / "has_perf.c", output=probe), status=None).returncode:
        pytest.skip("perf events are forbidden here")


def waits(*flags):
    return build(SOURCES / "waits.c", "-O2", "-pthread", *flags)


@contextlib.contextmanager
def running():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([waits(), "until-told"], **pipes) as process:
        process.stdout.readline()
        yield process
        assert process.poll() is None
    assert process.returncode == 0


def test_a_static_program(perf_events):
    record(waits("-static"), "two-threads")
    totals = {thread["name"]: thread["total"] for thread in snapshot("prof")["threads"]}
    # An event also runs while a hypervisor has the processor, which the program's clock does not.
    assert (totals["light"], totals["heavy"]) == pytest.approx((0.15, 0.45), rel=0.25)
    assert inclusive(functions(snapshot("prof"))["named_worker"]) == pytest.approx(0.6, rel=0.25)
    assert not {"partial-stacks", "not-recorded"} & codes(snapshot("prof"))


def test_stacks_larger_than_the_copy_are_reported(perf_events):
    record(waits("-static"), "large-frame")
    assert "partial-stacks" in codes(snapshot("prof"), "warning")


def test_a_child_that_outlives_the_command_is_reported(perf_events):
    command = [ANYPROF, "record", "-o", "prof", waits("-static"), "leave-child"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as recorder:
        assert recorder.wait(timeout=60) == 0
        assert b"a child runs on" in recorder.communicate()[1]
    assert "not-recorded" in codes(snapshot("prof"), "warning")


@pytest.mark.skipif(KERNEL < (5, 12), reason="this kernel tells no build ids")
def test_each_build_at_a_path_keeps_its_names(perf_events):
    assert names_of_two_builds("mv", "--with=perf") >= {"alpha", "omega"}


def test_a_static_program_has_no_figure_for_waiting_and_the_reason(perf_events):
    record(waits("-static"), "two-phases")
    assert "tell only root" in report("--format=top", "prof")
    for metric in ("wait", "wall"):
        assert "tell only root" in error(f"--metric={metric}", "prof")


def test_a_static_program_keeps_its_status(perf_events):
    record(build(SOURCES / "lives.c", "-O2", "-pg", "-pthread", "-static"), "_exit", status=7)


def test_samples_that_the_kernel_dropped_are_reported(perf_events):
    """The program ends on another CPU, so no later record in the full ring brings the news."""
    cpus = os.sched_getaffinity(0)
    command = [ANYPROF, "record", "-o", "prof", "-F", "10000", waits("-static"), "on-request"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as recorder:
        program = int(recorder.stdout.readline())
        os.sched_setaffinity(program, {min(cpus)})
        recorder.send_signal(signal.SIGSTOP)
        recorder.stdin.write(b"\n")
        recorder.stdin.flush()
        recorder.stdout.readline()
        os.sched_setaffinity(program, {max(cpus)})
        recorder.send_signal(signal.SIGCONT)
        recorder.communicate(b"\n", timeout=60)
    assert "lost-samples" in codes(snapshot("prof"), "warning")


def test_a_static_program_keeps_its_limit_on_descriptors(perf_events):
    Path("limit.c").write_text("#include <unistd.h>\nint main(void) { return getdtablesize(); }")
    built = build(Path("limit.c").resolve(), "-static")
    run("sh", "-c", 'ulimit -Sn 99; exec "$0" record "$1"', ANYPROF, built, status=99)


def test_a_go_program(perf_events):
    Path("long.go").write_text("package p\n" + "func  f( ) { g( 1,2 ) }\n" * 20000)
    assert record(tool("gofmt"), "long.go").stdout == run("gofmt", "long.go").stdout
    assert snapshot("prof")["total"] > 0.02


def test_a_running_program_is_recorded_and_runs_on(perf_events):
    with running() as process:
        assert not anyprof("record", "-o", "prof", f"--pid={process.pid}", "--duration=1").stderr
    document = snapshot("prof")
    assert inclusive(functions(document)["until_told"]) > 0.9 * document["total"] > 0
    assert document["total"] <= document["processes"][0]["elapsed"] + 0.01


def test_where_perf_events_are_forbidden_the_error_says_what_to_change():
    forbid = build(SOURCES / "no_perf.c", output="no_perf")
    with running() as process:
        result = run(forbid, ANYPROF, "record", f"--pid={process.pid}", "--duration=1", status=1)
    assert "perf_event" in result.stderr
