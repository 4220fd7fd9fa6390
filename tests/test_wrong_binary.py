"""A binary or a symbol list that is not the one that ran gives no figures."""

import os
from pathlib import Path

import pytest

from support.command import anyprof, build, build_and_run, codes, error, functions, run
from support.command import self_times, snapshot, symbol_table
from support.page_data import page_data
from support.profiles import Gperftools
from support.real_run import RealRun

BASE = 0x7F0000000000
MARKED_FORMATS = "flat top markdown html callgrind dot folded csv json".split()


@pytest.fixture
def swapped():
    build_and_run("truth/swapped.c", output="ran")
    return build("truth/swapped.c", "-pg", "-DSWAP", output="rebuilt")


def test_a_rebuild_of_the_same_size_is_refused(swapped):
    assert symbol_table("ran")["busy"] == symbol_table(swapped)["idle"]
    assert functions(snapshot("ran", "gmon.out"))["busy"]["calls"] == 200
    assert "executable-mismatch" in error(swapped, "gmon.out")


@pytest.mark.parametrize("name", MARKED_FORMATS)
def test_a_mismatch_that_is_allowed_is_marked(swapped, name):
    option = "-p" if name == "flat" else f"--format={name}"
    text = anyprof("--allow-mismatch", option, swapped, "gmon.out").stdout
    text = str(page_data(text)) if name == "html" else text.replace("\\l", "")
    assert any(mark in text.lower() for mark in ("executable-mismatch", "not the executable that"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_saved_report_keeps_its_mark(swapped, encoding):
    text = anyprof("--allow-mismatch", "-p", swapped, "gmon.out").stdout
    Path("saved.txt").write_text(text, encoding=encoding)
    assert "[executable-mismatch]" in anyprof("saved.txt").stderr


def test_a_gate_never_accepts_a_mismatch(swapped):
    anyprof("--allow-mismatch", "--format=json", "-o", "new.json", swapped, "gmon.out")
    anyprof("--format=json", "-o", "base.json", "ran", "gmon.out")
    result = anyprof("diff", "--fail-over=5", "base.json", "new.json", status=1)
    assert "executable-mismatch" in result.stderr


@pytest.mark.parametrize("link", [[], ["-no-pie", "-Wl,--defsym=__executable_start=_start"]])
def test_a_build_without_pg_is_refused(link):
    build_and_run("truth/swapped.c", *link, output="ran")
    later = build("truth/swapped.c", "-DGROWN", *link[:1], output="later")
    assert "executable-mismatch" in error(later, "gmon.out")


def profile_of_library():
    """Stacks with the return address that objdump finds in a library with no build id."""
    flags = "-DLIBRARY", "-shared", "-fPIC", "-Wl,--build-id=none", "-Wl,-Bsymbolic"
    library = build("truth/in_library.c", *flags, output="libwork.so")
    listing = run("objdump", "-d", "--disassemble=outer_work", library).stdout.splitlines()
    after_call = next(b for a, b in zip(listing, listing[1:]) if "<inner_work>" in a)
    stack = symbol_table(library)["inner_work"][0] + 8, int(after_call.split(":")[0], 16)
    profile = Gperftools({tuple(BASE + address for address in stack): 50})
    profile.mapping(BASE, BASE + 0x2000, 0, library).write("cpu.prof")
    return library, flags


def test_a_rebuilt_library_with_no_build_id_is_one_row():
    program, (library, flags) = build("empty.c"), profile_of_library()
    assert self_times(snapshot(program, "cpu.prof"))["inner_work"] == 0.5
    build("truth/in_library.c", *flags, "-O1", "-falign-functions=64", output=library.name)
    document = snapshot(program, "cpu.prof")
    assert [name for name, time in self_times(document).items() if time] == ["<libwork.so>"]
    assert "missing-module" in codes(document, "warning")


def test_a_library_is_used_whatever_its_file_is_called():
    program, (library, _) = build("empty.c"), profile_of_library()
    os.rename(library, "kept.bin")
    document = snapshot("--library=kept.bin", program, "cpu.prof")
    assert self_times(document)["inner_work"] == 0.5
    assert "missing-module" not in codes(document)


@pytest.mark.parametrize("anonymous", [0x1234000, 0x5678000])
def test_samples_in_no_file_are_warned_of_with_their_share(anonymous):
    program = build("empty.c")
    main = BASE + symbol_table(program)["main"][0]
    profile = Gperftools({(main,): 75, (0x1234000,): 25}).mapping(BASE, BASE + 0x2000, 0, program)
    profile.mapping(anonymous, anonymous + 0x1000, 0, "")
    warning = anyprof("--format=top", program, profile.write("cpu.prof")).stderr
    assert "unmapped-samples" in warning and "25" in warning


def test_a_symbol_list_without_statics_moves_no_time():
    real = RealRun("x86_64")
    Path("globals").write_text(run("nm", "-g", "-n", real.program).stdout)
    profile = real.program.with_name("gmon.out")
    truth = self_times(snapshot(real.program, profile))
    listed = self_times(snapshot("-S", "globals", real.program, profile))
    named = {name: time for name, time in listed.items() if time and "+0x" not in name}
    assert named and named == {name: truth[name] for name in named}


def test_a_symbol_list_of_sizes_is_refused():
    real = RealRun("x86_64")
    Path("sizes").write_text(run("nm", "--size-sort", real.program).stdout)
    assert "size" in error("-S", "sizes", real.program, real.program.with_name("gmon.out"))
