"""libanyprof-gmon in real programs. Their source gives the calls, and their clocks the times."""

import os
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


@pytest.mark.parametrize(
    "variable, histograms", [("GMON_OUT_PREFIX", 1), ("ANYPROF_CALLS_PREFIX", 0)]
)
def test_a_prefix_names_the_file(variable, histograms):
    program = instrumented("known.c")
    Path("my runs").mkdir()
    assert run(program, env=os.environ | {variable: "my runs/one"}).stderr == ""
    (written,) = Path("my runs").glob("one.[0-9]*")
    assert not Path("gmon.out").exists() and calls(snapshot(program, written)) == EVERY_RUN
    assert f"{histograms} histogram record" in gnu_gprof("-i", program, written).stdout


def record_with_sample(monkeypatch, program, *options):
    apple.install_stand_ins(monkeypatch)
    apple.save(apple.SAMPLE, "report")
    assert report("record", "--with=sample", "-o", "prof", *options, "--", program, "fork") == ""
    assert not list(Path().glob("gmon.out*"))


def test_calls_stand_beside_the_stacks_of_sample(monkeypatch):
    program = instrumented("known.c")
    record_with_sample(monkeypatch, program)
    document = snapshot(program, "prof")
    assert len(os.listdir("prof")) == 2
    assert (calls(document), document["samples"]) == (EVERY_RUN, 95)


def test_calls_are_left_out_if_the_samples_may_cover_less(monkeypatch):
    record_with_sample(monkeypatch, instrumented("known.c"), "--duration=1")
    assert len(os.listdir("prof")) == 1 and calls(snapshot("prof")) == {}


@pytest.mark.skipif(not built_with("RECORDER"), reason="built without the recorder")
@pytest.mark.parametrize("compiler", HOOKS)
def test_calls_stand_beside_the_stacks_of_the_recorder(compiler):
    report("record", "-o", "prof", "--", instrumented("known.c", compiler=compiler), "times")
    document = snapshot("prof")
    assert calls(document) == EVERY_RUN | {"light": 1, "heavy": 2}
    assert arcs(document)["branch", "leaf"] == 1234
    assert functions(document)["main"]["children"] > 0 and not Path("gmon.out").exists()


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
