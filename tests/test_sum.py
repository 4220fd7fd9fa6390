"""-s: gmon.sum never wraps, GNU gprof reads it, and what it cannot hold is refused."""

import shutil
import json
import re
from pathlib import Path

import pytest
from pytest import approx

from support.command import FIXTURES, anyprof, arcs, gnu_gprof, report, self_times, snapshot
from support.command import symbol_table
from support.gmon import Gmon
from support.macho_run import PROGRAM_CALLS, MachoRun
from support.profiles import Bsd, Darwin, Gperftools
from support.real_run import LAYOUTS, RealRun


@pytest.fixture
def real():
    return RealRun("x86_64")


def profile(real, ticks=1, calls=1, **options):
    """Ticks in leaf, and calls to it from helper."""
    start, size = symbol_table(real.program)["helper"]
    arc = next(arc for arc in real.arcs if start <= arc[0] < start + size)
    return Gmon().histogram(*real.range, {real.leaf: ticks}, **options).arc(*arc[:2], calls)


def leaf_by_gnu(real, *options):
    row = re.search(r".* leaf$", gnu_gprof("-bp", *options, real.program, "gmon.sum").stdout, re.M)
    return float(row[0].split()[2]), int(row[0].split()[3])


def refusal(*arguments):
    Path("gmon.sum").write_text("earlier")
    message = anyprof("-s", *arguments, status=1).stderr
    assert "--format=json" in message
    assert [path.read_text() for path in Path().glob("*gmon.sum*")] == ["earlier"]
    return message


@pytest.mark.parametrize("arch", LAYOUTS)
def test_the_sum_of_one_real_profile_is_that_profile(arch):
    folder = FIXTURES / "elf" / arch
    assert report("-s", folder / "program", folder / "gmon.out") == ""
    # glibc may leave junk in the header's spare bytes.
    assert Path("gmon.sum").read_bytes()[20:] == (folder / "gmon.out").read_bytes()[20:]


def test_counts_spill_instead_of_wrapping(real):
    names = [profile(real, 40000, 3 * 10**9).write(name) for name in "ab"]
    report("-s", real.program, *names)
    document = snapshot(real.program, "gmon.sum")
    assert self_times(document) == {"leaf": 800}
    assert arcs(document) == {("helper", "leaf"): 6 * 10**9}
    assert leaf_by_gnu(real) == (800, 6 * 10**9)


@pytest.mark.parametrize("extra, records", [(0, 1), (1, 2)])
def test_a_count_spills_only_when_it_must(real, extra, records):
    full, rest = profile(real, 2**16 - 1, 2**32 - 1), profile(real, extra, extra)
    report("-s", real.program, full.write("a"), rest.write("b"))
    assert Path("gmon.sum").stat().st_size == 20 + records * (len(full.data) - 20)


def test_the_sum_may_be_one_of_its_inputs(real):
    report("-s", real.program, profile(real, 60000, 7).write())
    for _ in range(3):
        report("-s", real.program, "gmon.sum", "gmon.out")
    assert leaf_by_gnu(real) == (2400, 28)


def test_arcs_keep_their_addresses_and_their_order(real):
    first, second, expected = (Gmon().histogram(*real.range, {real.leaf: n}) for n in (1, 1, 2))
    for caller, callee, count in reversed(real.arcs):
        first.arc(caller, callee, count)
        expected.arc(caller, callee, 2 * count)
    for arc in real.arcs:
        second.arc(*arc)
    report("-s", real.program, first.write("a"), second.write("b"))
    assert Path("gmon.sum").read_bytes() == expected.data


def test_blocks_and_units_are_kept(real):
    def counted(times):
        gmon = profile(real, times, times, rate=1, unit=b"misses", letter=b"m")
        return gmon.blocks({real.leaf: 5 * times})

    anyprof("-s", real.program, counted(1).write("a"), counted(2).write("b"))
    assert Path("gmon.sum").read_bytes() == counted(3).data


def test_windows_counts_lose_their_junk():
    folder = FIXTURES / "pe" / "x86_64"
    report("-s", folder / "program.exe", folder / "gmon.out")
    before, after = (snapshot(folder / "program.exe", p) for p in (folder / "gmon.out", "gmon.sum"))
    assert arcs(after) == arcs(before) and self_times(after) == approx(self_times(before))


@pytest.mark.parametrize("name, rate", [("4.4bsd", 100), ("bsd", 100), ("bsd", 1000)])
def test_bsd_sums_are_those_that_gnu_gprof_writes_and_reads(real, name, rate):
    source = Bsd().histogram(*real.range, {real.leaf: 3 * rate}, rate).arcs(real.arcs).write()
    gnu_gprof("-s", "-O", name, real.program, source, source)
    by_gnu = Path("gmon.sum").rename("by-gnu")
    assert self_times(snapshot(real.program, by_gnu)) == {"leaf": 6}
    report("-s", "-O", name, real.program, source, shutil.copy(source, "second"))
    assert leaf_by_gnu(real) == (6, 72)
    histogram_size = 20 + (real.range[1] - real.range[0]) // 2
    ours, theirs = Path("gmon.sum").read_bytes(), by_gnu.read_bytes()
    assert ours[:20] == theirs[:20] and ours[40:histogram_size] == theirs[40:histogram_size]


def test_one_wide_counter_does_not_fill_the_disk(real):
    source = Bsd().histogram(*real.range, {real.leaf: 2**31 - 1}, spare=(-32, 0, 0), kind="i")
    assert "far larger" in refusal(real.program, source.arcs(real.arcs).write())


def test_a_bsd_bin_cannot_spill(real):
    source = Bsd().histogram(*real.range, {real.leaf: 40000}).arcs(real.arcs).write()
    assert "65535" in refusal("-O", "4.4bsd", real.program, source, shutil.copy(source, "b"))


@pytest.mark.parametrize("options, reason", [({"rate": 1000}, "rates"), ({"bins": 64}, "widths")])
def test_histograms_that_differ_are_refused(real, options, reason):
    names = profile(real).write("a"), profile(real, **options).write("other")
    message = refusal(real.program, *names)
    assert reason in message and "other" in message


def test_units_that_differ_are_refused(real):
    names = profile(real).write("a"), profile(real, unit=b"misses").write("b")
    assert "misses" in anyprof("-s", real.program, *names, status=1).stderr
    assert not Path("gmon.sum").exists()


def test_overlapping_histograms_are_refused(real):
    source = profile(real).histogram(real.range[0] + 16, real.range[1], {}).write()
    assert "overlapping" in refusal(real.program, source)


def test_stacks_are_refused(real):
    assert "stacks" in refusal(real.program, Gperftools({(real.leaf,): 1}).write())


def test_a_load_offset_is_taken_off(real):
    offset = 0x55AA00000000
    low, high = real.range
    moved = Gmon().histogram(low + offset, high + offset, {real.leaf + offset: 1})
    expected = Gmon().histogram(low, high, {real.leaf: 1})
    for caller, callee, count in real.arcs:
        moved.arc(caller + offset, callee + offset, count)
        expected.arc(caller, callee, count)
    report("-s", real.program, moved.write())
    assert Path("gmon.sum").read_bytes() == expected.data


def darwin_with_library(program, library_ticks):
    base = 0x7FFF82C47000
    darwin = Darwin().images({"/usr/lib/libSystem.B.dylib": base})
    darwin.histogram(*program.text, program.ticks({"leaf": 75}))
    darwin.arcs(program.arcs(PROGRAM_CALLS), exchanged=True)
    return darwin.histogram(base + 64, base + 128, {base + 80: library_ticks}).arcs([]).write()


def test_darwin_arcs_are_put_right_and_idle_libraries_left_out():
    program = MachoRun("x86_64")
    report("-s", program.path, darwin_with_library(program, 0))
    document = json.loads(report("--format=json", program.path, "gmon.sum"))
    assert arcs(document) == PROGRAM_CALLS and self_times(document) == {"leaf": 0.75}


def test_time_in_a_library_is_refused():
    program = MachoRun("x86_64")
    assert "libSystem" in refusal(program.path, darwin_with_library(program, 1))
