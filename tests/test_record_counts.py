"""Call counts are exact, in every thread, module and process, however it ends."""

import json
import platform
import shutil
import signal
from pathlib import Path

import pytest

from support.command import anyprof, arcs, build, codes, functions, run, snapshot
from support.recorder import (
    SOURCES,
    inclusive,
    library,
    near,
    needs_recorder,
    program,
    record,
    recordings,
)

pytestmark = needs_recorder

ON_X86 = platform.machine() == "x86_64"
STYLES = [("gcc", []), ("gcc", ["-no-pie"]), ("gcc", ["-O0"]), ("clang", ["-fuse-ld=lld"])]
STYLES += [("gcc", ["-mfentry"])] if ON_X86 else []


def test_four_threads_count_forty_million():
    record(program("calls.c"), 4, 10_000_000)
    assert functions(snapshot("prof"))["leaf"]["calls"] == 40_000_000
    assert not Path("gmon.out").exists()


@pytest.mark.parametrize("compiler, flags", STYLES)
def test_arguments_and_errno_pass_through(compiler, flags):
    # The C library's string functions would clear the upper halves of these vectors.
    widest = ["-march=native"] if ON_X86 else []
    record(program("arguments.c", *flags, *widest, compiler=compiler))
    counts = arcs(snapshot("prof"))
    assert [counts["main", name] for name in ("integers", "vectors", "variadic")] == [100000] * 3


@pytest.mark.parametrize(
    "scene, status", [("return", 0), ("_exit", 7), ("abort", -signal.SIGABRT), ("kill", -9)]
)
def test_recording_survives_every_ending(scene, status):
    record(program("lives.c"), scene, status=status)
    found = functions(snapshot("prof"))
    assert found["leaf"]["calls"] == 1000
    assert inclusive(found["work"]) == near(0.2)


@pytest.mark.parametrize(
    "scene, expected", [("fork", {200: 0.2, 3010: 0.1}), ("exec", {10: 0.3, 1000: 0.2})]
)
def test_each_process_has_its_own_file(scene, expected):
    record(program("lives.c"), scene)
    found = [functions(snapshot(path)) for path in recordings()]
    assert {f["leaf"]["calls"]: inclusive(f["work"]) for f in found} == {
        calls: near(seconds) for calls, seconds in expected.items()
    }
    both = snapshot("prof")
    assert functions(both)["leaf"]["calls"] == sum(expected)
    assert both["total"] == near(sum(expected.values()))


def test_a_child_with_no_stack_at_all_names_its_program():
    built = build(SOURCES / "lives.c", "-O2", "-pthread")
    record(built, "unsampled-child", options=["--cpu-only"])
    assert [bytes(built) in path.read_bytes() for path in recordings()] == [True, True]
    assert inclusive(functions(snapshot("prof"))["work"]) == near(0.1)


def test_moncontrol_pauses_counts_and_samples():
    record(program("lives.c"), "moncontrol")
    document = snapshot("prof")
    assert functions(document)["leaf"]["calls"] == 301
    assert inclusive(functions(document)["work"]) == near(0.2)
    assert all(note["code"] != "unsampled-time" for note in document["diagnostics"])


def test_brief_threads_are_counted_and_sampled_in_little_room():
    record(program("lives.c"), "brief-threads", options=["--cpu-only"])
    document = snapshot("prof")
    assert arcs(document)["work", "leaf"] == 5000
    assert arcs(document)["key_destructor", "leaf"] == 4000  # PTHREAD_DESTRUCTOR_ITERATIONS each
    assert inclusive(functions(document)["brief_thread"]) > 0.25  # of 0.5
    # Counters of its own for each thread would take 256,000 bytes.
    assert recordings()[0].stat().st_size < 100_000


def test_a_c11_thread_that_outlives_main():
    record(program("lives.c"), "outlive-main")
    found = functions(snapshot("prof"))
    assert found["leaf"]["calls"] == 1000
    assert inclusive(found["survivor"]) == near(0.2)


def test_calls_from_a_signal_handler_are_not_lost():
    made = int(record(program("signals.c"), "count-in-handler").stdout)
    assert arcs(snapshot("prof"))["count_once", "leaf"] == made


def plugin_host():
    Path("plugins").mkdir()
    for name in ("alpha", "omega"):
        library("plugin.c", f"plugins/lib{name}.so", f"-DNAME={name}")
    return program("plugin_host.c", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/plugins")


def test_plugins_that_take_turns_at_one_address():
    reuses = int(record(plugin_host(), 1, 2, 0.005).stdout)
    assert reuses > 0
    document = snapshot("prof")
    counts, found = arcs(document), functions(document)
    assert (counts["run", "alpha"], counts["run", "omega"]) == (20, 60)
    assert (counts["on_load", "alpha"], counts["on_unload", "omega"]) == (2, 2)
    assert (inclusive(found["alpha"]), inclusive(found["omega"])) == (near(0.1), near(0.3))


def test_plugins_that_threads_load_and_unload_at_once():
    record(plugin_host(), 4, 500, 0)
    counts = arcs(snapshot("prof"))
    assert (counts["run", "alpha"], counts["run", "omega"]) == (20000, 60000)


def test_a_counted_library_under_a_plain_program():
    plugin_host()
    record(build(SOURCES / "plugin_host.c", "-Wl,-rpath,$ORIGIN/plugins", output="plain"), 1, 1, 0)
    assert arcs(snapshot("prof"))["run", "omega"] == 30


@pytest.mark.parametrize("scene, calls", [("dlopen", 1), ("deepbind", None), ("dlmopen", None)])
def test_a_library_that_binds_to_another_mcount_is_reported(scene, calls):
    library("plugin.c", "libalpha.so", "-DNAME=alpha")
    record(build(SOURCES / "isolating_host.c", "-O2"), scene)
    document = snapshot("prof")
    assert functions(document)["run"]["calls"] == calls
    assert codes(document, "warning") == (set() if calls else {"uncounted-calls"})


def test_diff_does_not_take_uncounted_calls_for_none():
    library("plugin.c", "libalpha.so", "-DNAME=alpha")
    host = program("isolating_host.c")
    for scene in ("deepbind", "dlopen"):
        anyprof("record", "-o", scene, host, scene)
    rows = json.loads(anyprof("diff", "--format=json", "deepbind", "dlopen").stdout)["functions"]
    entry = next(row for row in rows if row["name"] == "run")
    assert (entry["base"]["calls"], entry["new"]["calls"]) == (None, 1)


def test_a_rebuilt_library_keeps_its_old_names():
    record(plugin_host(), 1, 1, 0.002)
    library("plugin.c", "plugins/libomega.so", "-DNAME=impostor")
    document = snapshot("prof")
    assert not codes(document, "warning")
    assert "impostor" not in functions(document)
    assert arcs(document)["run", "omega"] == 30


def test_a_rebuilt_library_is_detected_without_the_kept_names():
    record(plugin_host(), 1, 1, 0.002)
    library("plugin.c", "plugins/libomega.so", "-DNAME=impostor")
    Path("bare").mkdir()
    for path in recordings():
        shutil.copy(path, "bare")
    document = snapshot("bare")
    warnings = [d["message"] for d in document["diagnostics"] if d["severity"] == "warning"]
    assert len(warnings) == 1 and "libomega.so" in warnings[0]
    assert "impostor" not in functions(document)
    assert arcs(document)["run", "alpha"] == 10


def test_modules_carry_their_build_ids():
    built = program("calls.c", "-Wl,--build-id=0x0123456789abcdef")
    record(built, 0, 1)
    assert bytes.fromhex("0123456789abcdef") + bytes(built) in recordings()[0].read_bytes()
    assert "0123456789abcdef" in run("readelf", "-n", built).stdout


def test_allocation_exceptions_dlopen_and_fork_at_once():
    library("stress_plugin.cc", "libodd.so", compiler="g++")
    library("stress_plugin.cc", "libeven.so", "-O0", compiler="g++")
    stress = program("stress.cc", compiler="g++")
    for _ in range(5):
        record(stress, 200, options=["--append", "--frequency=10000"])
    calls = [f["calls"] for f in snapshot("prof")["functions"] if f["symbol"] == "fail"]
    assert calls == [5 * 4 * 100] * 2


@pytest.mark.parametrize("selection", ["--focus=^first$", "--ignore=^second$"])
def test_a_selection_by_stacks_divides_calls_or_leaves_them_out(selection):
    record(program("shared_callees.c", "-fno-optimize-sibling-calls"))
    Path("part.json").write_text(json.dumps(snapshot(selection, "prof")))
    for document in snapshot(selection, "prof"), snapshot("part.json"):
        calls = {name: function["calls"] for name, function in functions(document).items()}
        assert [calls[name] for name in ("first", "shared", "own", "leaf")] == [1, 3, 2, None]
    gate = anyprof("diff", "--fail-calls-over=10", selection, "prof", "prof", status=1)
    assert "cannot tell how many calls of leaf" in gate.stderr
