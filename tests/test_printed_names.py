"""What reports call a function: distinct, explained, and accepted by every option."""

import re
from pathlib import Path

import pytest

from support.command import PROGRAMS, anyprof, build, build_and_run, functions, report, run
from support.diff import diff, pair, rows
from support.command import self_times, snapshot, symbol_table, tool
from support.profiles import Gperftools
from support.recorder import needs_recorder, record
from support.scenario import csv_rows

BASE = 0x7F0000000000
NAMESAKES = PROGRAMS / "names/namesakes.cc"


def compile_text(name, text, *flags, **options):
    Path(name).write_text(text)
    return build(Path(name).resolve(), *flags, **options)


def namesakes(*flags):
    """A profile in which each function's number of samples is its own. Returns those numbers."""
    for folder, define in ("one", "-DFIRST"), ("two", "-DSECOND"):
        Path(folder).mkdir()
        source, options = NAMESAKES.read_text(), {"compiler": "g++", "output": f"{folder}.o"}
        compile_text(f"{folder}/part.cc", source, "-c", "-std=c++17", define, *flags, **options)
    run("g++", "-no-pie", "one.o", "two.o", "-o", "program")
    rows = [line.split() for line in run("nm", "-P", "program").stdout.splitlines()]
    addresses = sorted({int(row[2], 16) for row in rows if row[1] in "tTW" and "_Z" in row[0]})
    Gperftools({(address,): n for n, address in enumerate(addresses, 1)}).write("cpu.prof")
    return range(1, len(addresses) + 1)


def flat_samples(*arguments):
    rows = re.findall(r"^ *[\d.]+ +[\d.]+ +([\d.]+) ", report("-b", *arguments), re.M)
    return {round(100 * float(seconds)) for seconds in rows}


def focused_samples(*arguments):
    return {round(100 * float(row["self"])) for row in csv_rows(*arguments)}


@pytest.mark.parametrize("flags", [["-g"], []])
def test_every_printed_name_is_distinct_and_selects_its_function(flags):
    numbers, inputs = namesakes(*flags), ("program", "cpu.prof")
    lines = (line.rsplit(" ", 1) for line in report("--format=folded", *inputs).splitlines())
    labels = {label: int(samples) for label, samples in lines}
    assert sorted(labels.values()) == list(numbers)
    rows = csv_rows(*inputs)
    assert len({(row["name"], row["file"]) for row in rows}) == len(numbers)
    wholes = [(row["name"], round(100 * float(row["self"]))) for row in rows]
    for name, samples in [*labels.items(), *wholes[::4]]:
        chosen = flat_samples(f"-p{name}", *inputs), focused_samples(f"--focus={name}", *inputs)
        assert all(samples in each for each in chosen), name
        if re.search(r" \[(?!clone)", name) and "~" not in name:
            assert chosen[0] == {samples}, name


@pytest.mark.parametrize("anchors", ["{}", "^{}$"])
def test_an_operator_selects_only_itself(anchors):
    signs = "()", "[]", "*=", "++", "||", "^", "->*", "%"
    lines = [f"Grid::operator{sign} {n}\n" for n, sign in enumerate(signs, 1)]
    Path("stacks").write_text("".join(lines))
    for samples, sign in enumerate(signs, 1):
        focus = "--focus=" + anchors.format(f"Grid::operator{sign}")
        assert snapshot(focus, "stacks")["total"] == samples
    assert snapshot("--focus=operator|absent", "stacks")["total"] == sum(range(len(signs) + 1))


def test_namesakes_without_addresses_are_told_apart():
    Path("run.folded").write_text("_ZN1AD0Ev 1\n_ZN1AD2Ev 2\n")
    lines = [line.rsplit(" ", 1) for line in report("--format=folded", "run.folded").splitlines()]
    assert len(lines) == 2
    for label, samples in lines:
        [row] = csv_rows(f"--focus={label}", "run.folded")
        assert row["self"] == samples


@pytest.fixture
def aliased():
    source = (
        'void PMPI_Send(void) {}\nvoid MPI_Send(void) __attribute__((weak, alias("PMPI_Send")));'
    )
    library = compile_text(
        "mpi.c", source + "void other(void) {}", "-shared", "-g", output="lib.so"
    )
    table = symbol_table(library)
    profile = Gperftools({(BASE + table["MPI_Send"][0],): 100, (BASE + table["other"][0],): 50})
    profile.mapping(BASE, BASE + 0x2000, 0, library).write("cpu.prof")
    inputs = build("empty.c"), "cpu.prof"
    Path("run.json").write_text(report("--format=json", *inputs))
    return {"profile": inputs, "snapshot": ["run.json"]}


@pytest.mark.parametrize("kind", ["profile", "snapshot"])
@pytest.mark.parametrize("name", ["MPI_Send", "PMPI_Send"])
def test_any_alias_matches(aliased, kind, name):
    inputs = aliased[kind]
    assert self_times(snapshot(f"--focus=^{name}$", *inputs)) == {"MPI_Send": 1}
    assert self_times(snapshot(f"--ignore=^{name}$", *inputs)) == {"other": 0.5}
    assert flat_samples(f"-p{name}", *inputs) == {100}
    assert "Source of 1 function," in report(f"--source={name}", *inputs)


def stripped_library():
    """Time in a static function of a stripped library, which `entry` calls."""
    source = "static void inner(void) {}\nvoid entry(void) { inner(); }"
    library = compile_text("inner.c", source, "-shared", "-fPIC", output="libinner.so.1")
    table = symbol_table(library)
    run("strip", library)
    inner, (entry, size) = table["inner"][0], table["entry"]
    profile = Gperftools({(BASE + inner, BASE + entry + size - 3): 100, (BASE + entry,): 50})
    profile.mapping(BASE, BASE + 0x2000, 0, library).write("cpu.prof")
    return f"libinner.so.1+{inner:#x}", (build("empty.c"), "cpu.prof")


def test_code_without_a_symbol_has_its_library_and_its_way_in():
    name, inputs = stripped_library()
    text = report("--format=top", *inputs)
    assert f"{name}, under entry" in text and "--debug-dir" in text
    for typed in name, f"{name}, under entry":
        assert self_times(snapshot(f"--focus={typed}", *inputs)) == {name: 1}
        assert flat_samples(f"-p{typed}", *inputs) == {100}
    assert name.replace("libinner.so.1+", "<unknown ") in report("-b", "-p", *inputs)


def test_a_comparison_names_such_code_as_the_reports_do():
    name, inputs = stripped_library()
    assert f" {name}\n" in report("diff", *inputs, "--vs", *inputs)
    assert pair(rows(diff(*inputs, "--vs", *inputs))[name], "self") == (1, 1)
    Path("old.json").write_text(report("--format=json", *inputs))
    moved = Path("old.json").read_text().replace(f"<unknown {name.split('+')[1]}>", "<unknown 0x9>")
    Path("new.json").write_text(moved)
    assert " libinner.so.1+0xN\n" in report("diff", "old.json", "new.json")


@needs_recorder
def test_the_summary_names_the_debug_package():
    source = """#include <zlib.h>
    unsigned char in[1 << 24], out[1 << 20];
    int main(void) { uLongf size = sizeof out; return compress(out, &size, in, sizeof in); }"""
    record(compile_text("pack.c", source, "-lz"))
    [library] = [m["path"] for m in snapshot("prof")["modules"] if "libz." in m["path"]]
    package = run(tool("dpkg"), "-S", Path(library).name).stdout.split(":")[0]
    text = report("--format=top", "prof")
    assert re.search(r"libz\.so[.\d]+\+0x\w+, under deflate", text)
    assert f"install {package}-dbgsym, or set DEBUGINFOD_URLS" in text


def partly_instrumented():
    work = '#include "work.h"\nvoid plain(void) { burn(0.2); }'
    compile_text("plain.c", work, "-c", "-O1", f"-I{PROGRAMS}/record", output="plain.o")
    main = "void plain(void);\nvoid counted(void) { plain(); }\nint main(void) { counted(); }"
    Path("main.c").write_text(main)
    return build_and_run(Path("main.c").resolve(), "plain.o")


def test_code_without_pg_has_no_count():
    program = partly_instrumented()
    Path("run.json").write_text(report("--format=json", program, "gmon.out"))
    for inputs in [program, "gmon.out"], ["run.json"]:
        rows = functions(snapshot(*inputs))
        assert [rows[name]["calls"] for name in ("main", "counted", "plain")] == [0, 1, None]


@needs_recorder
def test_a_folder_remembers_which_code_had_no_pg():
    record(program := partly_instrumented())
    program.unlink()
    text = report("--format=top", "prof")
    assert re.search(r" - +plain ", text) and "built without -pg" in text
    assert functions(snapshot("prof"))["counted"]["calls"] == 1


# As Clang 22 mangles the declarations on the right.
NEW_CXX = {
    "_Z5twiceITk5SmalliET_S0_": "twice",  # template <Small T> T twice(T)
    "_Z5konstITnDaLi3EEiv": "konst",  # template <auto N> int konst()
    "_Z4halfIdET_S0_Qsr3stdE14floating_pointIS0_E": "half",  # T half(T) requires ...
    "_ZNH1S1fERS_": "S::f",  # int S::f(this S &)
}


def test_current_clang_s_names_come_from_its_demangler():
    tool("llvm-cxxfilt-19")
    Path("run.folded").write_text("".join(f"{symbol} 1\n" for symbol in NEW_CXX))
    assert set(report("--format=folded", "run.folded").split()) == {*NEW_CXX.values(), "1"}
    text = report("-b", "-ptwice", "run.folded")
    assert [symbol in text for symbol in NEW_CXX] == [True, False, False, False]


@pytest.mark.parametrize(
    "script, name",
    [
        ("read -r symbol; echo 'work()'", "work()"),
        ("echo 'work()'; exit 1", "$s4main4workyyF"),
        ("echo one; echo two", "$s4main4workyyF"),
        ("printf 'a\\033b\\n'", "a\\x1bb"),
    ],
)
def test_swift_s_demangler_is_believed_only_if_it_answers_in_full(script, name):
    """Against a stand-in."""
    Path("swift-demangle").write_text(f"#!/bin/sh\n{script}\n")
    Path("swift-demangle").chmod(0o755)
    Path("run.folded").write_text("main;$s4main4workyyF 1\n")
    assert list(self_times(snapshot("run.folded", env={"PATH": str(Path.cwd())}))) == [name]
    assert "$s4main" in anyprof("--format=top", "run.folded", env={"PATH": ".:"}).stdout
