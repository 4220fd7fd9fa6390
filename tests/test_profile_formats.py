"""Profiles of the BSDs, Solaris, Windows, LD_PROFILE and gperftools, and files that are none."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
import zipfile
from pathlib import Path

import pytest
from pytest import approx

from support.command import FIXTURES, anyprof, arcs, build, codes, error, functions, run
from support.command import self_times, snapshot, symbol_table, tool
from support.gmon import Gmon
from support.macho_run import PROGRAM_CALLS
from support.profiles import Bsd, Gperftools, Solaris
from support.real_run import LAYOUTS, RealRun

X86_64 = FIXTURES / "elf" / "x86_64"


def check(document, seconds):
    assert arcs(document) == PROGRAM_CALLS
    assert self_times(document) == approx({"leaf": seconds})
    assert not codes(document, "warning")


@pytest.mark.parametrize("arch", LAYOUTS)
def test_bsd44(arch):
    real = RealRun(arch)
    profile = Bsd(*real.layout).histogram(*real.range, {real.leaf: 4064}, rate=8128)
    check(snapshot(real.program, profile.arcs(real.arcs).write()), 0.5)


@pytest.mark.parametrize("arch", LAYOUTS)
def test_old_bsd_notes_that_its_rate_is_assumed(arch):
    real = RealRun(arch)
    profile = Bsd(*real.layout).old_histogram(*real.range, {real.leaf: 50})
    document = snapshot(real.program, profile.arcs(real.arcs).write())
    check(document, 0.5)
    assert "assumed-rate" in codes(document, "note")


def test_freebsd_wide_counters():
    real = RealRun("x86_64")
    profile = Bsd().histogram(*real.range, {real.leaf: 5 * 10**9}, 10**9, (-64, 0, 0), "q")
    check(snapshot(real.program, profile.arcs(real.arcs).write("program.gmon")), 5)


def test_mingw_counts_leave_out_the_junk_beside_them():
    folder = FIXTURES / "pe" / "x86_64"
    assert any((folder / "gmon.out").read_bytes()[-4:])
    document = snapshot(folder / "program.exe", folder / "gmon.out")
    assert {pair: arcs(document)[pair] for pair in PROGRAM_CALLS} == PROGRAM_CALLS
    assert not codes(document, "warning")


@pytest.mark.parametrize("arch", LAYOUTS)
def test_solaris(arch):
    real = RealRun(arch)
    profile = Solaris(real.layout[1]).samples({real.leaf: 30}).samples({real.leaf: 20})
    document = snapshot(real.program, profile.arcs(real.arcs).write())
    assert self_times(document) == approx({"leaf": 0.5})
    assert {f: row["calls"] for f, row in functions(document).items() if row["calls"]} == {
        "leaf": 36,
        "helper": 12,
        "ping": 32,
        "pong": 24,
        "fact": 1,
    }


def build_with_library(*flags):
    Path("lib").mkdir()
    shared = "-DLIBRARY", "-shared", "-fPIC", "-Wl,-soname,libspin.so"
    library = build("profiled_library.c", *shared, output="lib/libspin.so")
    return build("profiled_library.c", library, f"-Wl,-rpath,{library.parent}", *flags), library


def test_solaris_shared_object():
    program, library = build_with_library("-no-pie")
    base = 0x7F0000200000
    own = {name: place[0] for name, place in symbol_table(program).items()}
    shared = {name: base + place[0] for name, place in symbol_table(library).items()}
    profile = Solaris().module("/export/libspin.so", base, base + 0x2000)
    profile.samples({own["own_work"] + 8: 10, shared["library_inner"] + 8: 30})
    profile.arcs([(own["main"] + 20, shared["library_outer"] + 8, 5)]).write()

    document = snapshot(f"--library={library}", program)
    assert self_times(document) == approx({"own_work": 0.1, "library_inner": 0.3})
    assert arcs(document) == {("main", "library_outer"): 5}
    document = snapshot(program)
    assert "missing-module" in codes(document)
    assert sorted(self_times(document).values()) == approx([0.1, 0.3])


def test_real_ld_profile_adds_up_its_runs():
    program, library = build_with_library()
    for _ in range(2):
        run(program, env={**os.environ, "LD_PROFILE": "libspin.so", "LD_PROFILE_OUTPUT": "."})
    document = snapshot(library, "libspin.so.profile")
    rows = functions(document)
    assert (rows["library_outer"]["calls"], rows["library_inner"]["calls"]) == (10, 30)
    assert arcs(document)["library_outer", "library_inner"] == 30
    assert rows["library_inner"]["self"] > document["total"] / 2
    assert "shared library" in error(program, "libspin.so.profile")
    assert not codes(document, "warning")


@pytest.mark.parametrize("flags", [["-pie"], ["-no-pie"]])
def test_real_gperftools_profile_agrees_with_pprof(flags):
    pprof = tool("google-pprof")
    program, _ = build_with_library(*flags, "-Wl,--no-as-needed", "-l:libprofiler.so.0")
    run(program, env={**os.environ, "CPUPROFILE": "cpu.prof"})
    listing = run(pprof, "--text", program, "cpu.prof").stdout
    ticks = {r[5]: (int(r[0]), int(r[3])) for r in map(str.split, listing.splitlines()[1:])}
    document = snapshot(program, "cpu.prof")
    assert document["total"] * 100 == approx(int(re.match(r"Total: (\d+)", listing)[1]))
    assert document["inclusive"] == "measured" and not codes(document, "warning")
    for name in "main", "own_work", "library_outer", "library_inner":
        row = functions(document)[name]
        assert (row["self"] * 100, (row["self"] + row["children"]) * 100) == approx(ticks[name])
        assert row["calls"] is None


def test_a_profile_cut_short_gives_its_whole_records():
    data = (X86_64 / "gmon.out").read_bytes()
    Path("gmon.out").write_bytes(data[:-5])
    whole, part = snapshot(X86_64 / "program", X86_64 / "gmon.out"), snapshot(X86_64 / "program")
    assert part["total"] == whole["total"] and len(part["arcs"]) == len(whole["arcs"]) - 1
    warning = anyprof(X86_64 / "program").stderr
    assert "gmon.out" in warning and f"offset {len(data) - 21}" in warning

    Path("gmon.out").write_bytes(data[:100])
    assert re.search("gmon.out.*GNU.*offset 20", error(X86_64 / "program"))


def test_a_profile_of_the_other_width_is_named_as_such():
    assert "32-bit" in error(X86_64 / "program", FIXTURES / "elf" / "i686" / "gmon.out")


def test_a_unit_other_than_seconds_is_kept():
    real = RealRun("x86_64")
    Gmon().histogram(*real.range, {real.leaf: 7}, rate=1, unit=b"misses", letter=b"m").write()
    document = snapshot(real.program)
    assert (document["unit"], document["total"]) == ("misses", 7)


def archived(open_archive, add):
    def convert(data):
        Path("member").write_bytes(data)
        with open_archive("archive", "w") as archive:
            add(archive, "member")
        return Path("archive").read_bytes()

    return convert


MISTAKES = {
    "empty": lambda data: b"",
    "all zeros": lambda data: bytes(len(data)),
    "gzip": lambda data: gzip.compress(data[::-1]),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zip archive": archived(zipfile.ZipFile, zipfile.ZipFile.write),
    "tar archive": archived(tarfile.open, tarfile.TarFile.add),
    "ar archive": lambda data: (FIXTURES / "macho/debug-map/libchecksum.a").read_bytes(),
    "Git LFS": lambda data: b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\n",
    ".libs": lambda data: b"#! /bin/sh\n# Generated by libtool\n",
    "plain text": lambda data: b"gmon.out was here\n",
    "UTF-16": lambda data: data.decode("latin-1").encode("utf-16"),
    "copied as text": lambda data: Gmon().arc(1, 2, 10).arc(1, 2, 3).data.replace(b"\n", b"\r\n"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_file_passed_by_mistake_is_named(name):
    Path("mistake").write_bytes(MISTAKES[name]((X86_64 / "gmon.out").read_bytes()))
    message = error(X86_64 / "program", "mistake")
    assert "mistake" in message and name in message


def test_stacks_with_a_period_of_zero_are_counted_as_samples():
    real = RealRun("x86_64")
    document = snapshot(real.program, Gperftools({(real.leaf,): 7}, microseconds=0).write())
    assert (document["unit"], document["total"]) == ("samples", 7)
    assert "zero-rate" in codes(document, "warning")
