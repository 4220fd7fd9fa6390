"""libanyprof-gmon in real programs. Their source gives the calls, and their clocks the times."""

import os
import re
import shlex
from pathlib import Path

import pytest

from support import apple
from support.command import (
    ANYPROF,
    ROOT,
    anyprof,
    arcs,
    build,
    built_with,
    codes,
    error,
    functions,
    gnu_gprof,
    report,
    run,
    self_times,
    snapshot,
    tool,
)

pytestmark = pytest.mark.skipif(not built_with("GMON"), reason="built without libanyprof-gmon")

FOLDER = ROOT / "build/release" if ANYPROF.parent == ROOT else ANYPROF.parent
HOOKS = {"gcc": "-finstrument-functions", "clang": "-finstrument-functions-after-inlining"}
EVERY_RUN = {"main": 1, "before_main": 1, "after_main": 1, "branch": 1, "leaf": 1236}


def library_flags():
    settings = os.environ | {"PKG_CONFIG_PATH": str(FOLDER / "pkgconfig")}
    return shlex.split(run(tool("pkg-config"), "--libs", "anyprof-gmon", env=settings).stdout)


def instrumented(source, *flags, compiler="gcc", **options):
    flags = "-O2", HOOKS[compiler], *flags, *library_flags()
    return build(f"gmon/{source}", *flags, compiler=compiler, **options)


def calls(document):
    return {name: row["calls"] for name, row in functions(document).items() if row["calls"]}


def gnu_calls(*operands):
    rows = (line.split() for line in gnu_gprof("-b", "-p", *operands).stdout.splitlines())
    return {row[6]: int(row[3]) for row in rows if len(row) == 7 and row[3].isdigit()}


@pytest.mark.parametrize("compiler", HOOKS)
@pytest.mark.parametrize("flag", ["-pie", "-no-pie", "-static", "-flto -fuse-ld=gold", "-O0"])
def test_calls_are_exact(compiler, flag):
    program = instrumented("known.c", *flag.split(), compiler=compiler)
    assert run(program).stderr == ""
    document = snapshot(program)
    assert calls(document) == EVERY_RUN
    assert arcs(document)["branch", "leaf"] == 1234
    # GNU gprof drops a call from outside the executable.
    assert gnu_calls(program) == (EVERY_RUN if flag == "-static" else {"branch": 1, "leaf": 1236})


def test_the_library_may_be_named_before_the_source():
    source = ROOT / "tests/programs/gmon/known.c"
    run(tool("gcc"), HOOKS["gcc"], *library_flags(), source, "-o", "program")
    run("./program")
    assert calls(snapshot("program")) == EVERY_RUN


@pytest.mark.parametrize("compiler", HOOKS)
def test_times_of_all_threads(compiler):
    program = instrumented("known.c", compiler=compiler, output="My App")
    run(program, "times")
    times = self_times(snapshot(program, "gmon.out"))
    assert (times["light"], times["heavy"]) == pytest.approx((0.2, 0.6), abs=0.1)


@pytest.mark.parametrize(
    "mode, threads, each", [("threads", 8, 2000000), ("brief-threads", 2000, 3)]
)
def test_threads_lose_no_call(mode, threads, each):
    program = instrumented("known.c")
    run(program, mode)
    more = {"worker": threads, "branch": threads + 1, "leaf": 1236 + threads * each}
    assert calls(snapshot(program)) == EVERY_RUN | more


def test_calls_from_the_c_library_count():
    program = instrumented("known.c")
    run(program, "handlers")
    more = {"on_signal": 1, "at_exit": 1, "branch": 2, "leaf": 1238}
    assert calls(snapshot(program)) == EVERY_RUN | more


@pytest.mark.parametrize("level", ["-O0", "-O2", "-O3"])
def test_what_gcc_inlines_or_clones_keeps_its_caller(level):
    program = instrumented("inlined.c", level)
    run(program)
    found = {pair: count for pair, count in arcs(snapshot(program)).items() if pair[1] != "main"}
    assert found == {("main", "outer"): 300, ("outer", "inner"): 3000, ("main", "scaled"): 600}


def test_counts_never_wrap():
    program = build("gmon/large_counts.c", "-iquote", ROOT / "src", FOLDER / "libanyprof-gmon.a")
    run(program)
    leaf = functions(snapshot(program, "large.out"))["leaf"]
    assert (leaf["calls"], leaf["self"]) == (10**10, 2000)
    assert not codes(snapshot(program, "large.out"), "warning")
    assert gnu_calls(program, "large.out") == {"leaf": 10**10}


def test_a_child_writes_its_own_calls_to_its_own_file():
    program = instrumented("known.c")
    run(program, "fork")
    (child,) = Path().glob("gmon.out.*")
    assert calls(snapshot(program, "gmon.out")) == EVERY_RUN
    assert calls(snapshot(program, child)) == {"branch": 1, "leaf": 8, "after_main": 1}


def test_a_spawned_program_inherits_no_clock():
    run(instrumented("known.c"), "spawn")
    assert sorted(os.listdir()) == ["gmon.out", "program"]


def test_a_prefix_names_the_file():
    program = instrumented("known.c")
    Path("my runs").mkdir()
    assert run(program, env=os.environ | {"GMON_OUT_PREFIX": "my runs/one"}).stderr == ""
    (written,) = Path("my runs").glob("one.[0-9]*")
    assert not Path("gmon.out").exists() and calls(snapshot(program, written)) == EVERY_RUN


def test_a_second_run_is_not_taken_for_a_child():
    program = instrumented("known.c")
    for mode, name in ("handlers", "gmon.out.2"), ("none", "gmon.out.1"):
        run(program, mode)
        Path("gmon.out").rename(name)
    document = snapshot(program, "gmon.out.1", "gmon.out.2")
    assert calls(document)["leaf"] == 1236 + 1238 and "forked-child" not in codes(document)


def test_the_mark_and_not_a_symbol_says_that_threads_lose_no_call():
    program = instrumented("known.c")
    run(program, "threads")
    run(tool("strip"), program)
    assert codes(snapshot(program), "warning") == {"stripped"}
    anyprof("--sum", program)
    assert codes(snapshot(program, "gmon.sum"), "warning") == {"stripped"}
    Path("gmon.out").write_bytes(Path("gmon.out").read_bytes().replace(b"anyp", bytes(4), 1))
    assert codes(snapshot(program), "warning") == {"stripped", "threads"}


def test_the_same_code_with_another_build_id_is_refused():
    run(instrumented("known.c", "-Wl,--build-id=0x0102030405060708"))
    anyprof("--sum", "program")
    other = instrumented("known.c", "-Wl,--build-id=0x0102030405060709", output="other")
    for profile in "gmon.out", "gmon.sum":
        assert "the build ids differ." in error(other, profile)
    assert calls(snapshot("--allow-mismatch", other)) == EVERY_RUN


def test_runs_add_up_in_gmon_sum():
    program = instrumented("known.c")
    for name in "one", "two":
        run(program)
        Path("gmon.out").rename(name)
    anyprof("--sum", program, "one", "two")
    assert calls(snapshot(program, "gmon.sum")) == {name: 2 * n for name, n in EVERY_RUN.items()}
    assert gnu_calls(program, "gmon.sum") == {"branch": 2, "leaf": 2472}


def test_a_program_with_no_build_id_is_read():
    program = instrumented("known.c", "-Wl,--build-id=none")
    run(program)
    assert calls(snapshot(program)) == EVERY_RUN


def record_beside(tool_name, monkeypatch, *words):
    """Records known.c. The report has one sample, in leaf(), and hides the program's path."""
    program = instrumented("known.c", f"-Wl,--build-id=0x{apple.UUID.replace('-', '')}")
    leaf = apple.BASE + int(re.search(r"(\w+) . leaf$", run("nm", program).stdout, re.M)[1], 16)
    write = {"sample": apple.stripped_sample, "xctrace": apple.stripped_export}[tool_name]
    text = write(apple.UUID, leaf).replace("My App", "program")
    apple.install_stand_ins(monkeypatch)
    apple.save(re.sub(r"\b812\b", "@PID@", text), "report")
    assert report("record", f"--with={tool_name}", "-o", "prof", *words, program, "fork") == ""
    assert not list(Path().glob("gmon.out*"))
    return program


def expect_one_process(*operands):
    document = snapshot(*operands)
    assert (len(document["processes"]), document["samples"]) == (1, 1)
    assert calls(document) == EVERY_RUN and not codes(document, "warning") - {"repeated-process"}
    (leaf,) = (row for row in document["functions"] if row["name"] == "leaf")
    assert leaf["self"] == document["total"] == document["processes"][0]["total"]


@pytest.mark.parametrize("tool_name", ["sample", "xctrace"])
def test_calls_and_a_tools_samples_are_one_process(tool_name, monkeypatch):
    program = record_beside(tool_name, monkeypatch, "--", "env")
    expect_one_process("prof")
    expect_one_process(program, "prof")
    program.unlink()
    expect_one_process(Path("prof").rename("moved"))


def test_a_process_in_two_files_counts_once_beside_its_snapshot(monkeypatch):
    record_beside("sample", monkeypatch, "--")
    counted, sampled = sorted(Path("prof").glob("*.anyprof*"))
    anyprof("--format=json", "-o", "all.json", "prof")
    anyprof("--format=json", "-o", "calls.json", counted)
    expect_one_process("all.json", "prof")
    expect_one_process("prof", "all.json")
    expect_one_process(sampled, "calls.json")
    assert "holds only the samples" in error(sampled, "all.json")


def test_calls_are_left_out_if_the_samples_may_cover_less(monkeypatch):
    record_beside("sample", monkeypatch, "--duration=1", "--")
    assert len(os.listdir("prof")) == 1 and calls(snapshot("prof")) == {}


@pytest.mark.skipif(not built_with("RECORDER"), reason="built without the recorder")
@pytest.mark.parametrize("compiler", HOOKS)
def test_calls_stand_beside_the_stacks_of_the_recorder(compiler):
    report("record", "-o", "prof", "--", instrumented("known.c", compiler=compiler), "times")
    document = snapshot("prof")
    assert calls(document) == EVERY_RUN | {"light": 1, "heavy": 2}
    assert arcs(document)["branch", "leaf"] == 1234
    assert functions(document)["main"]["children"] > 0 and not Path("gmon.out").exists()


@pytest.mark.skipif(not built_with("RECORDER"), reason="built without record")
def test_the_recorder_knows_a_function_that_is_inlined_into_itself():
    Path("fib.c").write_text(
        """static inline int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        int main(void) { int (*volatile call)(int) = fib; return call(20) != 6765; }"""
    )
    flags = "-O2", HOOKS["gcc"], *library_flags()
    report("record", "-o", "prof", "--", build(Path("fib.c").resolve(), *flags))
    found = arcs(snapshot("prof"))
    assert (found["main", "fib"], found["fib", "fib"]) == (1, 21890)


def test_a_program_that_takes_the_signal_gets_no_times():
    program = instrumented("known.c")
    assert "has no times" in run(program, "own-clock").stderr
    assert "0 histogram records" in gnu_gprof("-i", program).stdout
    assert calls(snapshot(program)) == EVERY_RUN


def test_a_file_that_cannot_be_written_is_reported():
    Path("gmon.out").mkdir()
    assert "cannot write gmon.out: Is a directory" in run(instrumented("known.c")).stderr


def test_a_copy_in_a_shared_library_leaves_the_file_to_the_program():
    library = instrumented("inlined.c", "-shared", "-fPIC", "-Dmain=other", output="libother.so")
    run("true", env=os.environ | {"LD_PRELOAD": str(library)})
    assert not Path("gmon.out").exists()
    program = instrumented("known.c")
    run(program, env=os.environ | {"LD_PRELOAD": str(library)})
    assert calls(snapshot(program)) == EVERY_RUN


def test_the_report_is_gprofs():
    program = instrumented("known.c", compiler="clang")
    run(program, "times")
    assert "Call graph" in anyprof(program, "gmon.out").stdout
