"""Recording programs, and spelling out recordings as anyprof-recording(5) describes them."""

import os
import struct
from pathlib import Path

import pytest

from support.command import ANYPROF, PROGRAMS, anyprof, build, built_with, functions, snapshot

SOURCES = PROGRAMS / "record"
LIBRARY = ANYPROF.with_name("libanyprof-record.so")

needs_recorder = pytest.mark.skipif(not built_with("RECORDER"), reason="built without record")


def program(name, *flags, **options):
    """Build a program under tests/programs/record, with -pg."""
    return build(SOURCES / name, "-O2", "-pg", "-pthread", *flags, **options)


def library(name, output, *flags, **options):
    return program(name, "-fPIC", "-shared", *flags, output=output, **options)


def record(*command, options=(), **keywords):
    """Record into prof. A healthy run adds nothing to standard error."""
    result = anyprof("record", "-o", "prof", *options, "--", *command, **keywords)
    assert result.stderr == ""
    return result


def recordings(folder="prof"):
    return sorted(Path(folder).glob("*.anyprof"))


def names_of_two_builds(replace, *options):
    """Records two builds at one path, and returns the functions that the folder alone names."""
    for name in ("alpha", "omega"):
        build(SOURCES / "rebuilt.c", "-O2", "-Wl,--build-id", f"-DNAME={name}", output=name)
    # The first must stay until the preloaded recorder has named it.
    named = "true" if options else "ls prof/*/alpha-*.names >/dev/null 2>&1"
    script = f"./alpha; until {named}; do sleep 0.02; done; {replace} omega alpha; ./alpha"
    record("sh", "-c", script, options=options)
    Path("alpha").unlink()
    return set(functions(snapshot("prof")))


def time_of_anyprof():
    """What the processes' CPU clocks show of "anyprof record" before exec, and of the watcher."""
    first_clock, watcher_time = 48, 192
    return sum(
        struct.unpack_from("<Q", path.read_bytes(), offset)[0] / 1e9
        for path in recordings()
        for offset in (first_clock, watcher_time)
    )


def environment(**variables):
    return {**os.environ, **variables}


def inclusive(function):
    return function["self"] + function["children"]


def near(seconds):
    """A time that a program burnt by its own CPU clock, give or take a few kernel ticks."""
    return pytest.approx(seconds, rel=0.1, abs=0.04)


def module(path, start, end, slide=0, build_id=b"", flags=0):
    text = build_id + os.fsencode(path) + b"\0"
    text += bytes(-len(text) % 8)
    return (
        struct.pack("<BBHI4Q", 1, flags, 0, 40 + len(text), start, end, slide, len(build_id)) + text
    )


def frame(module_number, address, caller=0):
    return struct.pack("<BBHIQ", 2, 0, module_number, caller, address)


def sample(module_number, address, nanoseconds, caller=0):
    return struct.pack("<BBHIQQ", 3, 0, module_number, caller, address, nanoseconds)


def arc(from_module, from_address, to_module, to_address, count):
    return struct.pack("<BBHI3Q", 4, 0, to_module, from_module, from_address, to_address, count)


def recording(
    *records, version=1, flags=3, frequency=1000, rank=0xFFFFFFFF, last_clock=0, pid=4242
):
    body = b"".join(records)
    sizes = struct.pack("<8sIIQ", b"\x7fanyprof", version, 160, 160 + len(body))
    process = struct.pack("<6I", flags, 62, pid, rank, frequency, 250)
    return sizes + process + struct.pack("<5Q72s", 0, last_clock, 0, 0, 0, b"node7") + body
