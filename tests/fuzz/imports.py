"""Cases for other profilers' files and for kept names, from the real writers where they run."""

import gzip
import shutil
from pathlib import Path

import pytest

from fuzz.cases import MERGES, REPORTS, Case, among, gnu, recorder, saved
from support import apple
from support.command import FIXTURES, anyprof, build, built_with, run, tool

SOURCES = FIXTURES / "imports"
SELECTIONS = ["--by=thread {}", "--format=tree --during=0..0.01 {}", "--format=top --thread=i {}"]


def case(data, **others):
    data = data.encode() if isinstance(data, str) else data
    return Case("input", data, "input", others, reports=REPORTS + MERGES + SELECTIONS)


def work(steps):
    flags = "-O1", "-g", "-pthread", "-fno-omit-frame-pointer", f"-DSTEPS={steps}"
    return build(SOURCES / "work.c", *flags, output="work")


def perf_record(*options, mode="threads", output="perf.data"):
    """Without the records and features that would make a seed too large to mutate well."""
    words = "-qN", "--no-bpf-event", "--synth=no", "-e", "cpu-clock/period=1000000/u", *options
    if run(tool("perf"), "record", *words[:5], "-o", "probe", "true", status=None).returncode:
        pytest.skip("perf events are not available")
    result = run("perf", "record", *words, "-o", output, "./work", mode, text=False)
    return result.stdout if output == "-" else Path(output).read_bytes()


def perf_data():
    program = work(500000)
    beside = {str(program).lstrip("/"): program}  # Where --sysroot=. looks for it.
    yield case(perf_record("-g"), **beside)
    yield case(perf_record("--call-graph=dwarf,256"), **beside)
    if built_with("ZSTD"):
        yield case(perf_record("-gz", mode="fork"), **beside)
    yield case(perf_record("-e", "{task-clock:u,page-faults:u}:S", mode="", output="-"), **beside)


def unwind_tables():
    """The program is what changes, under stacks that need its .eh_frame."""
    program = work(500000)
    files = {"input": perf_record("-B", "--call-graph=dwarf,256"), str(program)[1:]: program}
    return [among(files, str(program)[1:], "input", reports=["--format=folded {}"])]


def perf_script():
    work(500000)
    for options in ["-g"], []:
        perf_record(*options)
        for fields in [], ["-F", "+pid,+srcline"]:
            yield case(run("perf", "script", "-i", "perf.data", *fields).stdout)
    yield case(
        "work 7          3 cpu_core/cycles/u:     7f16880bf308 data (//anon)\n"
        "\t115d step+0x14 (inlined)\n\t115d outer+0x14 (/work)\n\t27304 start (inlined)\n"
        "\tffffffffffffffff [unknown] ([unknown])\n\n"
    )


def exports(format):
    return [each.data for each in saved([list(gnu())[-1], *recorder()[:1]], f"--format={format}")]


def pprof():
    packed = [path.read_bytes() for path in sorted(SOURCES.glob("*.pprof"))] + exports("pprof")
    return [*map(case, map(gzip.decompress, packed)), case(packed[0])]


def callgrind():
    program = work(9)
    only_ours = "--collect-atstart=no", "--toggle-collect=work"
    for options in (
        ["--cache-sim=yes"],
        ["--dump-instr=yes", "--collect-jumps=yes"],
        ["--dump-before=seldom", "--combine-dumps=yes"],
    ):
        words = "--tool=callgrind", "--callgrind-out-file=out", *only_ours, *options
        run(tool("valgrind"), *words, program)
        yield case(Path("out").read_bytes())
    yield case("desc: I1 cache: 1\ncmd: a\nevents: Ir Dr\nfl=a.c\nfn=main\n3 9 2\nsummary: 9 2\n")
    yield from map(case, exports("callgrind"))


def folded():
    return map(case, ["main;read_[k];a\\x3bb 7\nmain;leaf(int, char) 30\n", *exports("folded")])


def sample_report():
    return [case(apple.SAMPLE)]


def spindump():
    return [case(apple.SPINDUMP)]


def deep_copy():
    return [case(apple.DEEP_COPY)]


def xctrace():
    shapes = apple.plain_backtrace, apple.xcode26_backtrace, apple.xcode27_backtrace
    tables = [*map(apple.time_profile, shapes), apple.OLD_ROWS]
    return [case(apple.export(apple.table(rows))) for rows in tables]


def kept_names():
    """The program is not among the files, so its names come from the folder. They are unpacked,
    or a checksum would stop each mutation. The libraries load slowly, so they get other names and
    ids."""
    shutil.rmtree("run", ignore_errors=True)
    program = work(5000000)
    anyprof("record", "-o", "run", program)
    program.unlink()
    (path,) = Path("run").glob("*.anyprof")
    data = path.read_bytes().replace(b".so.", b".no.")
    for library in Path("run").glob("anyprof-names/*.so.*"):
        build_id = bytes.fromhex(library.stem.rpartition("-")[2])
        data = data.replace(build_id, build_id[::-1])
    files = {str(path): data}
    (names,) = Path("run").glob("anyprof-names/work*")
    files[str(names)] = gzip.decompress(names.read_bytes())
    return [among(files, str(names), "run", reports=REPORTS)]


IMPORTS = {
    kind.__name__: kind
    for kind in (perf_data, unwind_tables, perf_script, pprof, callgrind, folded)
    + (sample_report, spindump, deep_copy, xctrace, kept_names)
}
