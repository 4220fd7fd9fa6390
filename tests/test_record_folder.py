"""A folder names its own addresses, so it needs none of the binaries."""

import shutil
import signal
import struct
from pathlib import Path

import pytest

from support.command import build, codes, functions, report, run, snapshot
from support.recorder import (
    SOURCES,
    inclusive,
    library,
    names_of_two_builds,
    near,
    needs_recorder,
    program,
    record,
    recordings,
)

pytestmark = needs_recorder

VIEWS = [["--format=folded"], ["--format=csv"], ["--format=csv", "--by=line"], ["-b"]]


def travel(*binaries):
    for binary in binaries:
        Path(binary).unlink()
    shutil.move("prof", "copy")
    return "copy"


def test_reports_are_the_same_without_the_binaries():
    libraries = [library("plugin.c", f"lib{n}.so", "-g", f"-DNAME={n}") for n in ("alpha", "omega")]
    host = program("plugin_host.c", "-g", "-Wl,-rpath,$ORIGIN")
    record(host, 1, 1, 0.005)
    before = [report(*view, "prof") for view in VIEWS]
    assert "omega" in before[0] and "plugin.c" in before[2]
    folder = travel(host, *libraries)
    assert [report(*view, folder) for view in VIEWS] == before


@pytest.mark.parametrize("flag", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_a_run_keeps_its_names_after_a_rebuild_in_place(flag):
    record(program("lives.c", flag), "return")
    build(SOURCES / "calls.c", "-pthread", flag)
    assert inclusive(functions(snapshot("prof"))["work"]) == near(0.2)


@pytest.mark.parametrize("replace", ["mv", "cp"])
def test_each_build_at_a_path_keeps_its_names(replace):
    assert names_of_two_builds(replace) >= {"alpha", "omega"}


@pytest.mark.parametrize("stripping", ["--strip-all", "--strip-debug"])
def test_lines_are_kept_and_not_missed_when_only_the_debug_file_is_gone(stripping):
    built = program("lives.c", "-g")
    run("objcopy", "--only-keep-debug", built, "lives.debug")
    run("objcopy", stripping, "--add-gnu-debuglink=lives.debug", built)
    record(built, "return")
    document = snapshot(travel("lives.debug"))
    assert "debug-missing" not in codes(document)
    assert "work.h" in report("--format=csv", "--by=line", "copy")


def test_a_killed_program_has_its_names():
    built = program("lives.c", "-g")
    record(built, "kill", status=-signal.SIGKILL)
    assert inclusive(functions(snapshot(travel(built)))["work"]) == near(0.2)


def test_a_process_that_has_written_only_its_header_adds_nothing():
    record(program("lives.c"), "return")
    before = report("-b", "prof")
    header = bytearray(recordings()[0].read_bytes()[:472])
    struct.pack_into("<Q", header, 16, len(header))  # size
    header[48:88], header[160:176] = bytes(40), bytes(16)  # The clocks and the identity.
    Path("prof/other.anyprof").write_bytes(header)
    assert report("-b", "prof") == before


def test_names_are_kept_once_for_all_processes_and_without_source():
    record("sh", "-c", '"$0" return; "$0" return; true', program("lives.c", "-g"))
    [names] = Path("prof").glob("*/program-*.names")
    assert b"KEEP void" not in names.read_bytes()


def test_a_child_that_no_sample_reached_needs_no_executable():
    record(build(SOURCES / "deaf_child.c", "-O2"), options=["--cpu-only"])
    assert [m["is_program"] for m in snapshot("prof")["modules"]].count(True) == 1
