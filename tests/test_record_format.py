"""The reader of recordings, on files spelled out from the manual and on one made by version 1."""

import functools
import random
import re
from pathlib import Path

import pytest

from support.command import (
    FIXTURES,
    anyprof,
    arcs,
    codes,
    error,
    functions,
    report,
    snapshot,
    symbol_table,
)
from support.recorder import arc, frame, inclusive, module, near, recording, sample

PROGRAM = FIXTURES / "recorder" / "lives"
VERSION_1 = FIXTURES / "recorder" / "version-1.anyprof"
SLIDE = 0x7F00_0000_0000
BUILD_ID = bytes.fromhex("46197d6e2422ac2fcd9f1182f48c860f2887fce2")  # From readelf -n.
MODULE = module(PROGRAM, SLIDE, SLIDE + 0x9150, SLIDE, BUILD_ID, flags=1)


@functools.cache
def address(name):
    start, size = symbol_table(PROGRAM)[name]
    return SLIDE + start + size // 2


def saved(data):
    Path("saved").write_bytes(data)
    return "saved"


def test_version_1_still_opens():
    document = snapshot(PROGRAM, VERSION_1)
    assert arcs(document)["work", "leaf"] == 1000
    assert inclusive(functions(document)["main"]) == near(0.2)


def test_records_mean_what_the_manual_says():
    data = recording(
        MODULE,
        frame(1, address("main")),
        bytes(16),
        sample(1, address("work"), 750_000_000, caller=1),
        sample(1, address("main"), 250_000_000),
        arc(1, address("work"), 1, address("leaf"), 2**40),
        arc(1, address("work"), 1, address("leaf"), 1),
        rank=5,
    )
    document = snapshot(saved(data + bytes(100)))
    found = functions(document)
    assert (found["main"]["self"], found["main"]["children"]) == (0.25, 0.75)
    assert found["leaf"]["calls"] == 2**40 + 1
    assert [(p["host"], p["rank"]) for p in document["processes"]] == [("node7", 5)]


def test_fractions_of_a_sample_add_up():
    data = recording(MODULE, *[sample(1, address("work"), 400_000)] * 1000)
    assert snapshot(saved(data))["total"] == 0.4


@pytest.mark.parametrize(
    "sampled, warnings", [(10**7, []), (4 * 10**6, ["0.30 of the run's 0.50"])]
)
def test_time_that_brief_processes_lose_is_added_up(sampled, warnings):
    Path("prof").mkdir()
    for i in range(50):
        data = recording(MODULE, sample(1, address("work"), sampled), last_clock=10**7, pid=i + 1)
        Path(f"prof/{i}.anyprof").write_bytes(data)
    assert re.findall(r"\S+ of the run's \S+", anyprof("prof").stderr) == warnings


@pytest.mark.parametrize("nanoseconds", [400_000, 1_600_000])
def test_fractions_of_a_sample_add_up_over_processes(nanoseconds):
    Path("prof").mkdir()
    for pid in range(1000, 1200):
        data = recording(MODULE, sample(1, address("work"), nanoseconds), pid=pid)
        Path(f"prof/{pid}.anyprof").write_bytes(data)
    assert snapshot("prof")["total"] == pytest.approx(200 * nanoseconds / 1e9, rel=0.05)


def test_a_refused_rate_is_noted_once_for_all_processes():
    for pid, name in enumerate("abc", 1):
        data = recording(MODULE, sample(1, address("work"), 10**9), flags=7, pid=pid)
        Path(name).write_bytes(data)
    [note] = snapshot(*"abc")["diagnostics"]
    assert note["code"] == "sampling-rate" and "250 Hz and not at 1000 Hz" in note["message"]


def test_records_that_a_kill_left_unfinished_are_ignored():
    whole = [MODULE, sample(1, address("work"), 10**9)]
    for unfinished in (MODULE, frame(1, 1), sample(1, 1, 1), arc(1, 1, 1, 1, 1)):
        data = recording(*whole, unfinished[:8].ljust(len(unfinished), b"\0"))
        assert snapshot(saved(data))["total"] == 1


def test_an_address_without_a_module_is_not_the_programs():
    document = snapshot(saved(recording(MODULE, sample(0, address("work"), 10**9))))
    assert document["total"] == 1 and "work" not in functions(document)


def test_a_file_that_is_cut_short():
    data = recording(
        MODULE, sample(1, address("work"), 10**9), sample(1, address("main"), 10**9)
    )
    for lost in (1, 24):
        document = snapshot(saved(data[:-lost]))
        assert document["total"] == 1 and "truncated" in codes(document, "warning")
    assert "cut short" in error(saved(data[:100]))


@pytest.mark.parametrize(
    "data, words",
    [
        (recording(version=3), "version 3"),
        (recording(version=2), "sizes are impossible"),
        (recording(frequency=0), "rate"),
        (recording(b"\x09" + bytes(7)), "no known kind"),
        (recording(MODULE, frame(1, 8, caller=1)), "not there"),
        (recording(MODULE, frame(2, 8)), "not there"),
        (recording(MODULE, arc(9, 8, 1, 8, 1)), "not there"),
        (recording(MODULE, *[frame(1, 8, caller=n) for n in range(514)]), "more frames"),
        (recording(MODULE, *[sample(1, 8, 2**63)] * 2), "centuries"),
        (recording(MODULE[:-8]), "past the end"),
        (recording(MODULE[:32] + b"\xff" * 8 + MODULE[40:]), "malformed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(data, words):
    assert words in error(saved(data))


def test_random_damage_never_crashes():
    generator = random.Random(1)
    for _ in range(100):
        data = bytearray(VERSION_1.read_bytes())
        for _ in range(3):
            data[generator.randrange(8, len(data))] = generator.choice([0, 1, 2, 3, 4, 128, 255])
        assert anyprof("-b", PROGRAM, saved(data), status=None).returncode in (0, 1)


def test_a_process_is_named_by_its_program_and_rank():
    for rank, name in enumerate("ab"):
        data = recording(MODULE, sample(1, address("work"), 10**9), pid=rank + 1, rank=rank)
        Path(name).write_bytes(data)
    names = [process["name"] for process in snapshot("a", "b")["processes"]]
    assert names == ["lives (rank 0)", "lives (rank 1)"]


def test_the_title_is_the_program_even_if_it_has_no_samples():
    library = module("[vdso]", 0x1000, 0x2000)
    data = recording(MODULE, library, sample(2, 0x1800, 10**9))
    assert report("--format=top", saved(data)).startswith("lives (")


@pytest.mark.parametrize("layout", ["top", "dot", "callgrind"])
def test_the_title_is_the_program_that_did_the_work(layout):
    library = module("[vdso]", 0x1000, 0x2000)
    shell = module("/-/wrapper", 0x3000, 0x4000, flags=1)
    Path("shell").write_bytes(recording(shell, sample(1, 0x3800, 10**8)))
    data = recording(
        MODULE, library, frame(1, address("main")), sample(2, 0x1800, 10**9, caller=1)
    )
    text = anyprof(f"--format={layout}", "shell", saved(data)).stdout
    assert re.search("lives|wrapper", text)[0] == "lives"
