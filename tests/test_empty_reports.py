"""An empty or misleading report says why it is so, and what to do."""

import shutil

import pytest
from support.command import FIXTURES, anyprof, build, build_and_run, codes, error, run, snapshot
from support.command import symbol_table
from support.gmon import Gmon
from support.gprof_output import flat


@pytest.mark.parametrize("flags", [[], ["-static"], ["-s"]])
def test_no_profile_because_the_linker_lacked_the_flag(flags):
    build("truth/builds.c", "-c", "-pg", output="main.o")
    run("gcc", "main.o", "-o", "program", *flags)
    assert "not linked with -pg; give -pg to the linker as well" in error("program")


def test_no_profile_because_both_steps_lacked_the_flag():
    assert "both the compiler and the linker" in error(build("truth/builds.c"), "gmon.out")


def test_no_profile_because_the_program_ended_abruptly():
    assert "_exit or a signal" in error(build_and_run("truth/builds.c", "-DQUICK_EXIT"))


def test_a_profile_of_another_name_is_suggested():
    build_and_run("truth/builds.c")
    shutil.move("gmon.out", "gmon.out.4242")
    assert "anyprof program gmon.out.4242" in error("program")


@pytest.mark.parametrize("arch", ["aarch64", "x86_64"])
def test_no_arcs_on_aarch64_may_be_due_to_clang(arch):
    program = FIXTURES / "elf" / arch / "program"
    leaf = symbol_table(program)["leaf"][0]
    message = anyprof("-b", program, Gmon().histogram(leaf, leaf + 4, {leaf: 1}).write()).stderr
    assert "[no-arcs]" in message and ("Clang" in message) == (arch == "aarch64")


def test_no_arcs_because_the_compiler_lacked_the_flag():
    build("truth/builds.c", "-c", output="main.o")
    run("gcc", "-pg", "main.o", "-o", "program")
    run("./program")
    result = anyprof("-b", "program")
    assert "-pg was missing when the program was compiled" in result.stderr
    assert flat(result.stdout)["work"]["calls"] is None
    assert "no call graph" in anyprof("-q", "program", status=1).stderr


def test_no_samples(regions):
    program, at = regions
    Gmon().histogram(at["hot"], at["hot"] + 64, {}).arc(at["main"] + 8, at["hot"], 1).write()
    result = anyprof("-b", program)
    assert " no time accumulated\n" in result.stdout
    assert "short, or asleep, or inside shared libraries" in result.stderr


def test_a_header_alone_prints_nothing_but_says_so(regions):
    result = anyprof(regions[0], Gmon().write())
    assert result.stdout == "" and "[no-samples]" in result.stderr


def test_a_rate_of_zero_gives_samples_and_not_seconds(regions):
    program, at = regions
    gmon = Gmon().histogram(at["hot"], at["hot"] + 64, {at["hot"]: 100}, rate=0)
    gmon.arc(at["main"] + 8, at["hot"] + 4, 7).write()
    result = anyprof("-b", program)
    assert "[zero-rate]" in result.stderr
    assert flat(result.stdout)["hot"]["self"] == 100
    assert not any(word in result.stdout for word in ("seconds", "inf", "nan"))


def test_different_units_are_not_added(regions):
    program, at = regions
    for unit in b"seconds", b"misses":
        Gmon().histogram(at["hot"], at["hot"] + 64, {}, unit=unit).write(unit.decode())
    assert "has misses and no cpu" in error(program, "seconds", "misses")


def test_bins_wider_than_the_functions(regions):
    program, at = regions
    Gmon().histogram(at["odd"], at["odd"] + 64, {at["odd"]: 100}, bins=1).write()
    assert "coarse-bins" in codes(snapshot(program), "warning")


@pytest.mark.parametrize(
    "ticks, calls, notes",
    [(100, 7, set()), (60000, 7, {"bin-wrap"}), (100, 4_000_000_000, {"count-wrap"})],
)
def test_counters_near_their_limit_get_a_note(regions, ticks, calls, notes):
    program, at = regions
    gmon = Gmon().histogram(at["hot"], at["hot"] + 64, {at["hot"]: ticks})
    gmon.arc(at["main"] + 8, at["hot"] + 4, calls).write()
    assert codes(snapshot(program)) & {"bin-wrap", "count-wrap"} == notes


@pytest.mark.parametrize("flags", [[], ["-static"], ["-static-pie"]])
def test_threads_are_noted_and_libraries_only_where_there_are_some(flags):
    notes = codes(snapshot(build_and_run("truth/one_thread.c", "-pthread", *flags)))
    assert "threads" in notes and ("library-time" in notes) == (not flags)


@pytest.mark.parametrize("callee", ["hot", "in_ram"])
def test_code_beyond_the_histogram_gets_a_note(regions, callee):
    program, at = regions
    gmon = Gmon().histogram(at["hot"], at["hot"] + 64, {at["hot"]: 1})
    gmon.arc(at["main"] + 8, at[callee] + 4, 7).write()
    assert ("unsampled-code" in codes(snapshot(program), "note")) == (callee == "in_ram")


def test_no_samples_because_main_lies_before_the_histogram():
    program = build("truth/builds.c", "-pg", "-O2")
    at = {name: place[0] for name, place in symbol_table(program).items()}
    assert at["main"] < at["_start"]
    Gmon().histogram(at["_start"], -(-at["etext"] // 4) * 4, {}).write()
    assert "outside the histogram's range" in anyprof(program).stderr
    run("strip", program)
    assert "short, or asleep" in anyprof(program).stderr


def test_no_arcs_because_all_lead_into_a_library():
    library = build("truth/in_library.c", "-pg", "-DLIBRARY", "-shared", "-fPIC", output="libw.so")
    program = build_and_run("truth/in_library.c", library, "-O2", "-fwhole-program")
    assert "only calls lead into a library" in anyprof(program).stderr
