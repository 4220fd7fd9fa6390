"""A program that runs without the recorder runs with it, and is recorded."""

import os
import platform
import signal
import subprocess
from pathlib import Path

import pytest

from support.command import ANYPROF, arcs, build, codes, functions, run, snapshot, tool
from support.recorder import LIBRARY, SOURCES, inclusive, near, needs_recorder, program, record

pytestmark = needs_recorder


def fragile(*flags, **options):
    return build(SOURCES / "fragile.c", "-O2", "-pthread", *flags, **options)


def seconds_of_work():
    return inclusive(functions(snapshot("prof"))["work"])


@pytest.mark.parametrize(
    "scene", ["small-signal-stack", "small-fiber", "ppoll", "sigset", "masked-handler", "like-go"]
)
@pytest.mark.parametrize("flags", [[], ["-pg"]])
def test_signals_and_small_stacks(scene, flags):
    record(fragile(*flags), scene)
    assert seconds_of_work() == near(0.2)


def test_go_gets_its_preemption_signals_and_has_whole_stacks():
    no_tables = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
    record(build(SOURCES / "like_go.c", "-O2", "-fno-omit-frame-pointer", *no_tables))
    assert seconds_of_work() == near(0.31)
    assert not codes(snapshot("prof"), "warning")


def test_time_with_the_signal_blocked_goes_to_no_function():
    record(fragile(), "hide")
    document = snapshot("prof")
    assert (document["total"], seconds_of_work()) == (near(0.2), near(0.2))
    assert "unsampled-time" in codes(document, "warning")


def test_a_child_of_bare_fork_has_its_own_counters():
    record(program("fragile.c"), "_Fork")
    assert arcs(snapshot("prof"))["call_leaf", "leaf"] == 3_000_000
    assert seconds_of_work() == near(0.2)


def test_the_watcher_does_not_keep_a_process_alive():
    record(fragile(), "thread-exit", status=7, timeout=20)
    assert seconds_of_work() == near(0.2)


def test_strict_seccomp():
    record(fragile(), "strict", status=7, timeout=20)
    assert seconds_of_work() == near(0.2)


def test_a_seccomp_filter_that_kills_for_the_watchers_scheduling_calls():
    forbid = build(SOURCES / "no_scheduling.c", output="no_scheduling")
    record(forbid, fragile(), "threads")
    assert seconds_of_work() == near(0.2)


def test_a_child_under_valgrind():
    command = [tool("valgrind"), "-q", "--tool=none", "echo", "done"]
    assert record("sh", "-c", '"$@"; echo $?', "sh", *command).stdout == "done\n0\n"


def status_with_errors_to(descriptor, *command):
    words = [ANYPROF, "record", "-o", "prof", *command]
    with open(descriptor, "wb") as errors:
        return subprocess.run(words, stderr=errors, timeout=60).returncode


def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return writer


@pytest.mark.parametrize("script", ["env true; exit $?", "exec env true"])
@pytest.mark.parametrize("is_pipe", [False, True])
def test_a_warning_that_cannot_be_written_raises_no_signal(script, is_pipe):
    errors = closed_pipe() if is_pipe else "errors"
    assert status_with_errors_to(errors, "sh", "-c", f"ulimit -f 0; {script}") == 0


def test_a_warning_before_the_program_starts_raises_no_signal():
    Path("seven.c").write_text("int main(void) { return 7; }")
    built = build(Path("seven.c").resolve(), "-static")
    assert status_with_errors_to(closed_pipe(), "--with=preload", built) == 7


def test_a_program_built_with_thread_sanitizer():
    # Its older run-times cannot cope with the address randomisation of newer kernels.
    record("setarch", platform.machine(), "-R", fragile("-fsanitize=thread"), "threads")
    assert seconds_of_work() == near(0.2)


@pytest.mark.parametrize("scene", ["threads", "ppoll", "masked-handler"])
def test_a_musl_program(scene):
    record(fragile(compiler="musl-gcc"), scene)
    assert seconds_of_work() == near(0.2)


def test_the_recorder_brings_in_nothing_but_the_c_library_of_any_version():
    lines = run("readelf", "-dW", LIBRARY).stdout.splitlines()
    needed = {line.split()[-1] for line in lines if "NEEDED" in line}
    assert needed == {"[libc.so.6]", "[libpthread.so.0]", "[libdl.so.2]"}
    assert not [line for line in lines if "VERNEED" in line]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the old C library is x86-64's")
def test_a_program_on_glibc_2_17():
    tools = os.environ.get("TOOLS", Path.home() / ".cache/anyprof/tools")
    root = Path(f"{tools}-glibc/x86_64-conda-linux-gnu/sysroot")
    loader = tool(f"{root}/lib64/ld-linux-x86-64.so.2")
    old = [f"--sysroot={root}", f"-B{root}/usr/lib64", f"-L{root}/lib64", "-ldl"]
    built = fragile(*old, f"-Wl,--dynamic-linker={loader},--disable-new-dtags,-rpath,{root}/lib64")
    record(built, "threads")
    assert seconds_of_work() == near(0.2)
    assert any(module["path"].endswith("libc-2.17.so") for module in snapshot("prof")["modules"])


def test_memory_is_bounded_and_the_total_exact_however_varied_the_stacks():
    threads, megabyte = 50, 1024
    built = build(SOURCES / "varied.c", "-O2", "-pthread")
    peak = int(record(built, threads, 3).stdout)
    assert peak < 64 * megabyte + 100 * threads
    assert snapshot("prof")["total"] == pytest.approx(3, rel=0.05)


def test_a_child_without_the_environment_is_reported_though_the_parent_is_killed():
    script = 'env -i "$0" threads; kill -TERM $$'
    record("sh", "-c", script, fragile(), status=-signal.SIGTERM)
    assert "not-recorded" in codes(snapshot("prof"), "warning")


def unusual(*flags, **options):
    return build(SOURCES / "unusual.c", "-O2", "-pthread", *flags, "-ldl", **options)


@pytest.mark.parametrize("scene", ["dlerror", "plugin", "interrupt"])
def test_the_loader_and_an_interrupted_call_behave_as_ever(scene):
    unusual("-DPLUGIN", "-shared", "-fPIC", output="plugin.so")
    assert record(unusual(), scene, timeout=30).returncode == 0


@pytest.mark.parametrize("way", ["_Exit", "quick_exit"])
def test_children_are_recorded_however_they_exit(way):
    record(unusual(), way)
    assert len(snapshot("prof")["processes"]) == 21


def test_a_very_deep_stack_keeps_its_time():
    record(unusual(), "depths")
    found = functions(snapshot("prof"))
    assert inclusive(found["descend"]) == pytest.approx(0.25, abs=0.08)


def test_time_spent_stopped_is_no_later_wait():
    record(unusual(), "stopped")
    found = functions(snapshot("--metric=wait", "prof"))
    assert inclusive(found["nap"]) < 0.5 < inclusive(found["<not sampled>"])
