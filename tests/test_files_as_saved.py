"""Outputs that are interrupted or linked, and inputs as other systems save them."""

import os
import plistlib
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.command import ANYPROF, FIXTURES, anyprof, built_with, error, self_times, snapshot
from support.scenario import CALLS, TICKS, Scenario

PROGRAM, PROFILE = (FIXTURES / "elf/x86_64" / name for name in ("program", "gmon.out"))


def test_output_goes_through_a_dangling_link():
    Path("links").mkdir()
    Path("links/first").symlink_to("second")
    Path("links/second").symlink_to("../report.txt")
    anyprof(PROGRAM, PROFILE, "-o", "links/first")
    assert Path("links/first").is_symlink() and Path("links/second").is_symlink()
    assert Path("report.txt").read_text() == anyprof(PROGRAM, PROFILE).stdout
    Path("loop").symlink_to("loop")
    assert "cannot write loop" in error(PROGRAM, PROFILE, "-o", "loop")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupted_output_leaves_nothing(number):
    scenario = Scenario(CALLS)
    operands = scenario.program, scenario.gmon(TICKS)
    Path("out").mkdir()
    # With -y it opens this pipe after its report, and waits there for a reader.
    os.mkfifo("program.c-ann")
    process = subprocess.Popen(
        [ANYPROF, "-A", "-y", "-o", "out/report", *operands],
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    while not os.listdir("out"):
        assert process.poll() is None
    os.killpg(process.pid, number)
    process.communicate()
    assert (process.returncode, os.listdir("out")) == (-number, [])


def bundle_with(plist):
    programs = Path("My.app/Contents/MacOS")
    programs.mkdir(parents=True)
    shutil.copy(PROGRAM, programs / "café")
    (programs / "helper").write_text("")
    Path("My.app/Contents/Info.plist").write_bytes(plist)
    return "My.app"


@pytest.mark.skipif(not built_with("LIBPLIST"), reason="built without libplist")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_property_list_with_a_byte_order_mark(encoding):
    text = plistlib.dumps({"CFBundleExecutable": "café"}).decode()
    text = text.replace("UTF-8", encoding[:6].upper())
    bundle = bundle_with(("\ufeff" + text).encode(encoding))
    assert anyprof(bundle, PROFILE).stdout == anyprof(PROGRAM, PROFILE).stdout


@pytest.mark.skipif(not built_with("LIBPLIST"), reason="built without libplist")
def test_oversized_property_list_names_the_limit():
    assert "limit of 1 MiB" in error(bundle_with(b" " * (2 << 20)), PROFILE)


def test_snapshot_with_an_accent_in_a_path():
    shutil.copy(PROGRAM, "café")
    anyprof("café", PROFILE, "--format=json", "-o", "s.json")
    assert "café" in Path("s.json").read_text()
    assert self_times(snapshot("s.json")) == self_times(snapshot("café", PROFILE))


XTENSA = """\
Flat profile:
                                         self      total
     cumulative       self             cycles     cycles
  %      cycles     cycles    calls     /call      /call  name
           (K)        (K)                (K)        (K)
90.00    900.00     900.00      100      9.00       9.00  filter
10.00   1000.00     100.00        1    100.00    1000.00  main

index    %      self  children    called     name
                (K)     (K)
                                                 <spontaneous>
[1]    100.0  100.00   900.00       1         main [1]
              900.00     0.00     100/100         filter [2]
-----------------------------------------------
              900.00     0.00     100/100         main [1]
[2]     90.0  900.00     0.00     100         filter [2]
-----------------------------------------------
"""


@pytest.mark.parametrize("start", [0, XTENSA.index("index")])
def test_xtensa_report_in_thousands_of_cycles(start):
    Path("report.txt").write_text(XTENSA[start:])
    document = snapshot("report.txt")
    assert document["unit"] == "cycles"
    assert self_times(document) == {"filter": 900_000, "main": 100_000}
    assert [arc["count"] for arc in document["arcs"]].count(100) == 1
