"""Code that a JIT compiler makes, and code that a program moves or maps again."""

import os
from pathlib import Path

import pytest

from support.command import PROGRAMS, anyprof, build, codes, report, run, self_times, snapshot
from support.command import symbol_table, tool
from support.profiles import Gperftools
from support.recorder import environment, module, needs_recorder, record, recording, recordings
from support.recorder import sample

SOURCES = PROGRAMS / "names"
BASE = 0x7F0000000000


@pytest.fixture
def program():
    return build(SOURCES / "moved.c", "-O2", "-no-pie", "-fno-omit-frame-pointer")


def perf_record(*command, **options):
    words = tool("perf"), "record", "-qNBg", "--no-bpf-event", "-e", "cpu-clock:u"
    if run(*words, "-o", "probe", "true", status=None).returncode:
        pytest.skip("perf events are not available")
    return run(*words, "-o", "perf.data", *command, **options)


def hottest(document):
    return max(document["functions"], key=lambda function: function["self"])


def hottest_generated(document):
    paths = [each["path"] for each in document["modules"]]
    functions = [f for f in document["functions"] if paths[f["module"]] == "[jit]"]
    return hottest({"functions": functions})["name"]


def remove_map():
    [path] = recordings()
    os.unlink(f"/tmp/perf-{path.name.split('-')[-2]}.map")


def spelled_out(map_text, *offsets):
    """A second at each offset in anonymous memory, with this map beside the recording."""
    modules = module("[vdso]", 0x1000, 0x2000, flags=1), module("[anonymous]", BASE, BASE + 4096)
    samples = [sample(2, BASE + offset, 10**9) for offset in offsets]
    Path("run.anyprof").write_bytes(recording(*modules, *samples, pid=2**31 - 1))
    if map_text is not None:
        Path(f"perf-{2**31 - 1}.map").write_text(map_text)
    return "run.anyprof"


@pytest.mark.parametrize(
    "lines, expected",
    [
        ("7f0000000000 10 one\n7f0000000010 10 two words\n", {"one": 1, "two words": 1}),
        ("0x00007f0000000000 0x0000000000000020 int A.f()\r\n", {"int A.f()": 2}),
        ("7f0000000010 10 twice\n7f0000000000 18 twice\n", {"twice": 2}),
        ("7f0000000000 20 old\n7f0000000010 10 new\n", {"old": 1, "<anonymous>": 1}),
        ("7f0000000000 10 RegExp:a\nb c\n7f0000000010 10 cut", {"RegExp:a": 1, "<anonymous>": 1}),
        ("7f0000000000 ffffffffffffffff wraps\n7f0000000000 0 empty\n", {"<anonymous>": 2}),
    ],
)
def test_a_map_names_only_what_it_is_sure_of(lines, expected):
    document = snapshot(spelled_out(lines, 0, 16))
    assert self_times(document) == expected and not codes(document, "warning")


def test_without_a_map_the_warning_has_the_flags_that_write_one():
    result = anyprof("--format=top", spelled_out(None, 0))
    assert "--perf-basic-prof" in result.stderr and "-XX:+DumpPerfMapAtExit" in result.stderr
    assert "<anonymous>" in result.stdout and "[anonymous]>" not in result.stdout


@needs_recorder
def test_the_folder_keeps_the_sampled_part_of_a_map(program):
    text = "%lx 1000 compiled\n1000 10 unsampled\n"
    process = record(program, "generated", env=environment(MAP=text)).stdout.strip()
    os.unlink(f"/tmp/perf-{process}.map")
    assert hottest(snapshot("prof"))["name"] == "compiled"
    [kept] = Path("prof/anyprof-names").glob("*.map")
    assert "unsampled" not in kept.read_text()
    Path("run.json").write_text(report("--format=json", "prof"))
    assert hottest(snapshot("run.json", "--focus=compiled"))["name"] == "compiled"


def test_perf_data_is_named_from_the_map(program):
    process = perf_record(program, "generated", env=environment(MAP="%lx 1000 compiled\n")).stdout
    document = snapshot("perf.data")
    os.unlink(f"/tmp/perf-{process.strip()}.map")
    assert hottest(document)["name"] == "compiled"


@needs_recorder
def test_node():
    result = record(tool("node"), "--perf-basic-prof", "--no-turbo-inlining", SOURCES / "hot.js")
    remove_map()
    assert result.stdout == "84963700\n"
    assert f"steps {SOURCES}/hot.js:1" in hottest_generated(snapshot("prof"))


@needs_recorder
def test_java():
    run(tool("javac"), "-d", ".", SOURCES / "Hot.java")
    flags = "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit", "-XX:-Inline", "-Xbatch"
    record(tool("java"), *flags, "Hot")
    remove_map()
    assert hottest_generated(snapshot("prof")) == "long Hot.steps(long)"


@needs_recorder
@pytest.mark.parametrize("scene", ["huge_pages", "second_mapping"])
def test_the_recorder_names_moved_code(program, scene):
    record(program, scene)
    document = snapshot("prof")
    assert hottest(document)["name"] == "hot"
    assert "[anonymous]" not in [each["path"] for each in document["modules"]]


@needs_recorder
def test_the_recorder_names_a_library_on_huge_pages():
    library = build(SOURCES / "moved.c", "-O2", "-shared", "-fPIC", output="libmoved.so")
    record(build(library), "huge_pages")
    document = snapshot("prof")
    assert hottest(document)["name"] == "hot"
    assert "[anonymous]" not in [each["path"] for each in document["modules"]]


def test_perf_data_names_code_on_huge_pages(program):
    perf_record(program, "huge_pages")
    assert hottest(snapshot("perf.data"))["name"] == "hot"


def test_a_hole_in_the_program_s_mappings_is_its_code(program):
    hot, start = (symbol_table(program)[name][0] for name in ("hot", "__executable_start"))
    profile = Gperftools({(hot,): 100, (BASE,): 50}).mapping(start, hot, 0, program)
    profile.mapping(hot, hot + 4096, 0, "").mapping(BASE, BASE + 4096, 0, "").write("cpu.prof")
    assert self_times(snapshot("cpu.prof")) == {"hot": 1, "<anonymous>": 0.5}
