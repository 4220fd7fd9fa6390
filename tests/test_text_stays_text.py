"""Text from an input is kept as it is, and no report lets it act on a terminal."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from support.command import PROGRAMS, anyprof, build_and_run, functions, snapshot

CONTROL = re.compile(rb"[\0-\x08\x0b\x0e-\x1f\x7f]|\xc2[\x80-\x9f]")
CLEAR_SCREEN = "\x1b[2J"
FREE_TEXT = {"path", "file", "symbol", "name", "command", "host", "inlined", "build_id", "queue"}
FORMATS = "json top markdown html callgrind dot folded csv".split()
REPORTS = [f"--format={name}" for name in FORMATS] + ["-b", "-blL", "-bT", "-C", "-r", "--source"]
REPORTS += [
    f"--format={name} --by={rows}"
    for name in ("top", "csv", "markdown")
    for rows in ("line", "file", "module", "process", "thread")
]
PERF_SCRIPT = "".join(
    f"app {process}/{process + 1} 1.{n}: 1000000 cpu-clock: \n\t10 f{n}+0x1 (/lib{n}.so)\n\n"
    for n, process in enumerate([10, 10, 20])
)


def spoilt(value, key=None):
    if isinstance(value, dict):
        return {name: spoilt(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [spoilt(item, key) for item in value]
    return value + CLEAR_SCREEN if isinstance(value, str) and key in FREE_TEXT else value


def with_lines():
    return snapshot(build_and_run("truth/swapped.c", "-g"), "gmon.out")


def with_threads():
    Path("run.txt").write_text(PERF_SCRIPT)
    return snapshot("run.txt")


@pytest.mark.parametrize("source", [with_lines, with_threads])
def test_no_report_writes_a_control_character(source):
    document = source()
    tables = {key: spoilt(rows) for key, rows in document.items() if key != "metrics"}
    Path("spoilt.json").write_text(json.dumps({**document, **tables}))
    commands = [f"{words} spoilt.json" for words in REPORTS]
    commands += [f"diff --format={name} spoilt.json spoilt.json" for name in ("top", "markdown")]
    results = {words: anyprof(*words.split(), status=None, text=False) for words in commands}
    assert [
        words for words, out in results.items() if CONTROL.search(out.stdout + out.stderr)
    ] == []
    assert b"\\x1b[2J" in results["--format=top spoilt.json"].stdout


def test_a_file_name_in_latin_1_is_one_name_in_profiles_and_snapshots():
    source = Path(os.fsdecode(b"caf\xe9.c")).resolve()
    shutil.copy(PROGRAMS / "truth/swapped.c", source)
    program = build_and_run(source, "-g")
    anyprof("--format=json", "-o", "run.json", program, "gmon.out")
    assert functions(snapshot("run.json"))["busy"]["file"].endswith("/caf\\xe9.c")
    for inputs in [program, "gmon.out"], ["run.json"]:
        assert "busy (caf\\xe9.c:" in anyprof("-b", "--inline-file-names", *inputs).stdout
        assert "DEFINE(busy)" in anyprof("-A", *inputs).stdout
