"""GNU gprof's options on real C, C++ and Fortran programs."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from support.command import (
    FIXTURES,
    PROGRAMS,
    anyprof,
    build,
    build_and_run,
    error,
    gnu_gprof,
    report,
    run,
    symbol_table,
    tool,
)
from support.gmon import Gmon
from support.gprof_output import flat_calls, flat_rows, graph_entries

LANGUAGES = {
    "c": (FIXTURES / "src/program.c", "gcc"),
    "c++": ("truth/sorting.cc", "g++"),
    "fortran": ("truth/heat.f90", "gfortran"),
}


@pytest.fixture(scope="module", params=LANGUAGES)
def unoptimised(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    source, compiler = LANGUAGES[request.param]
    # GNU gprof 2.40 names the wrong file for some DWARF 5 lines.
    flags = ["-gdwarf-4", "-pg", "-falign-functions=16", "-DROUNDS=40"]
    run(tool(compiler), *flags, PROGRAMS / source, "-o", "program", cwd=folder)
    run(folder / "program", cwd=folder)
    return folder / "program", folder / "gmon.out"


@pytest.fixture(scope="module")
def optimised(tmp_path_factory):
    folder = tmp_path_factory.mktemp("optimised")
    program = build("truth/sorting.cc", "-O2", "-g", "-pg", compiler="g++", output=folder / "p")
    run(program, cwd=folder)
    return program, folder / "gmon.out"


def both(*arguments):
    return anyprof("-b", *arguments).stdout, gnu_gprof("-b", *arguments).stdout


def line_of(source, marker):
    lines = (PROGRAMS / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if marker in line)


@pytest.mark.parametrize(
    "options", ["", "--no-demangle", "--inline-file-names", "-L --inline-file-names", "-l", "-c"]
)
def test_counts_equal_gnus(unoptimised, options):
    ours, theirs = both(*options.split(), *unoptimised)
    assert flat_calls(ours) == flat_calls(theirs) != {}
    our_entries = graph_entries(ours)
    for name, entry in graph_entries(theirs).items():
        if entry["calls"]:
            assert our_entries[name]["calls"] == entry["calls"]
            assert our_entries[name]["self_calls"] == entry["self_calls"]
        if entry["calls"] and options != "-l":
            counted = {who: n for who, n in our_entries[name]["callers"].items() if n}
            assert counted == {who: n for who, n in entry["callers"].items() if n}


def test_times_are_near_gnus(unoptimised):
    """GNU's bins drift by a few bytes, which moves samples between neighbours only."""
    ours, theirs = map(flat_rows, both("-p", *unoptimised))
    totals = [sum(row["self"] for row in rows) for rows in (ours, theirs)]
    assert totals[0] == pytest.approx(totals[1], rel=0.05, abs=0.01 * len(ours))
    hottest = theirs[0]
    assert {row["name"]: row["self"] for row in ours}[hottest["name"]] == pytest.approx(
        hottest["self"], abs=0.15 * totals[0] + 0.01
    )


@pytest.mark.parametrize("options", ["-C", "-C -l", "-i"])
def test_listings_equal_gnus(unoptimised, options):
    ours, theirs = both(*options.split(), *unoptimised)
    assert ours == theirs != ""


@pytest.mark.parametrize(
    "options", ["-A", "-A -m 13 -t 2", "-A -t0", "-Aleaf", "-Jleaf", "-A -l -x"]
)
def test_annotated_source_equals_gnus_but_for_the_lines_executed(options):
    program = build_and_run(FIXTURES / "src/program.c", "-g")
    texts = [re.sub(r".* executed\n", "", text) for text in both(*options.split(), program)]
    assert texts[0] == texts[1] != ""


def test_a_function_that_never_ran_is_not_executed():
    text = anyprof("-A", build_and_run("truth/branches.c", "-g")).stdout
    assert "4   Executable lines" in text and " 2   Lines executed\n    50.00" in text


@pytest.mark.parametrize("how", ["-I", "GPROF_PATH", "--source-map"])
def test_moved_sources_are_found_and_annotated_apart(how, monkeypatch):
    Path("old").mkdir()
    program = build_and_run(Path(shutil.copy(PROGRAMS / "truth/builds.c", "old")).resolve(), "-g")
    expected = report("-A", program).split("\n", 1)[1]
    Path("old").rename("new")
    source = Path("new/builds.c")
    source.write_bytes(b"\xef\xbb\xbf" + source.read_bytes().replace(b"\n", b"\r\n"))
    assert "could not locate" in anyprof("-A", program).stderr
    options = {"-I": ["-I", "x:new"], "--source-map": [f"--source-map={Path.cwd()}/old=new"]}
    monkeypatch.setenv("GPROF_PATH", "new" if how == "GPROF_PATH" else "")
    assert report("-A", "-y", *options.get(how, []), program) == ""
    assert Path("builds.c-ann").read_text() == expected


def test_one_source_line_is_one_row():
    program = build_and_run("truth/builds.c", "-g")
    names = [row["name"] for row in flat_rows(report("-b", "-l", "-p", "-z", program))]
    places = Counter(name.split(" @ ")[0] for name in names)
    assert places[f"work (builds.c:{line_of('truth/builds.c', 'i < 2000000')}"] == 1
    assert max(places.values()) == 1


def test_lines_of_optimised_code_add_up_and_can_be_the_users_own(optimised):
    by_function = sum(row["self"] for row in flat_rows(report("-b", *optimised)))
    innermost = flat_rows(report("-b", "-l", "-p", *optimised))
    assert sum(row["self"] for row in innermost) == pytest.approx(by_function, abs=0.05)
    assert "sorting.cc" not in innermost[0]["name"]
    own = flat_rows(report("-b", "-l", "-p", "--inlined-line=own", *optimised))[0]["name"]
    assert f"(sorting.cc:{line_of('truth/sorting.cc', 'counting line')} @" in own
    report("-s", *optimised)
    assert report("-b", "-l", optimised[0], "gmon.sum") == report("-b", "-l", *optimised)


def test_source_shows_time_at_the_users_line(optimised):
    text = report("--source", *optimised)
    share = re.search(r"([\d.]+)% .*\| .*counting line", text)
    assert float(share[1]) > 70 and "long sum = 0;" in text and "#include" not in text
    assert "counting line" not in report("--source=shop::twice", *optimised)


def test_inlined_fortran_is_more_than_its_main_program():
    program = build_and_run("truth/heat.f90", "-O3", "-g", compiler="gfortran")
    assert flat_rows(anyprof("-b", "-l", "-p", program).stdout)[0]["name"].startswith("relax (")
    assert re.search(r"\d\.\d\d +\d+ \| +call relax", anyprof("--source", program).stdout)


def test_lines_without_debug_information_are_explained():
    assert "compile with -g" in anyprof("-l", build_and_run("truth/builds.c")).stderr


@pytest.mark.parametrize(
    "symspec, name",
    [
        ("_ZN4shop5twiceIiEET_S1_", "int shop::twice<int>(int)"),
        ("shop::twice", "int shop::twice<int>(int)"),
        ("shop::twice<int>", "int shop::twice<int>(int)"),
        ("int shop::twice<int>(int)", "int shop::twice<int>(int)"),
        ("sorting.cc:shop::twice", "int shop::twice<int>(int)"),
        ("shop::operator/", "shop::operator/(shop::Price, long)"),
    ],
)
def test_a_symspec_matches_a_demangled_name(optimised, symspec, name):
    assert flat_calls(report("-b", f"-p{symspec}", *optimised)) == {name: 4}
    assert list(graph_entries(report("-b", f"-q{symspec}", *optimised))) == [name]


@pytest.mark.parametrize("options", ["-pprogram.c", "-pprogram.c:helper", "-P:leaf", "-p{line}"])
def test_symspecs_of_files_and_lines_select_what_gnus_do(options):
    operands = FIXTURES / "elf/x86_64/program", FIXTURES / "elf/x86_64/gmon.out"
    line = re.search(r":(\d+): \(ping", gnu_gprof("-C", *operands).stdout)[1]
    ours, theirs = both(options.format(line=line), *operands)
    assert flat_calls(ours) == flat_calls(theirs) != {}


def test_a_symspec_that_matches_nothing_gets_the_nearest_names(optimised):
    result = anyprof("-b", "-ptwise", *optimised)
    assert "'twise' matches no" in result.stderr and "shop::twice<int>" in result.stderr
    assert result.stdout == report("-b", "-p", *optimised)
    assert "CALLER/CALLEE" in anyprof("-k", "main", *optimised).stderr


@pytest.mark.parametrize(
    "options, left",
    [("-k main/brief -k main/work", {}), ("-k main/", {}), ("-k /work", {"brief": 1})],
)
def test_every_dropped_arc_is_dropped(options, left):
    program = build_and_run("truth/builds.c")
    assert flat_calls(report("-b", "-p", *options.split(), program)) == left
    report("-s", *options.split(), program)
    assert flat_calls(anyprof("-b", "-p", program, "gmon.sum").stdout) == left


def test_static_calls_are_found_in_both_directions():
    text = anyprof("-b", "-q", "-c", build_and_run("truth/branches.c")).stdout
    assert graph_entries(text)["main"]["callees"] == {"taken": 1, "below": 0, "above": 0}


@pytest.mark.parametrize("folder", sorted((FIXTURES / "elf").iterdir()), ids=lambda path: path.name)
def test_static_calls_on_every_architecture(folder):
    header = (folder / "program").read_bytes()
    profile = Gmon(4 * header[4], " <>"[header[5]]).write()
    entries = graph_entries(anyprof("-b", "-q", "-c", folder / "program", profile).stdout)
    thunk = {"__x86.get_pc_thunk.bx": 0} if folder.name == "i686" else {}
    assert entries["main"]["callees"] == {"helper": 0, "ping": 0, "fact": 0, **thunk}
    assert entries["pong"]["callees"] == {"leaf": 0, "ping": 0, **thunk}


def test_block_counts_of_the_other_byte_order():
    program = FIXTURES / "elf/ppc/program"
    leaf = symbol_table(program, tool("llvm-nm"))["leaf"][0]
    Gmon(4, ">").blocks({leaf: 7}).write()
    assert f"(leaf:{leaf:#x}) 7 executions\n" in anyprof("-l", "-C", program).stdout
    assert "[unused-blocks]" in anyprof(program).stderr


def test_function_order_puts_hot_pairs_together_and_unused_last():
    operands = FIXTURES / "elf/x86_64/program", FIXTURES / "elf/x86_64/gmon.out"
    order = report("-r", *operands).split()
    assert set(order[:6]) == {"main", "helper", "leaf", "ping", "pong", "fact"}
    assert abs(order.index("ping") - order.index("pong")) == 1
    assert set(order) <= set(gnu_gprof("-r", *operands).stdout.split()) and "unused" in order


def test_file_order_puts_objects_that_ran_first():
    build("truth/regions.c", "-c", "-Dmain=spare", output="cold.o")
    build("truth/in_library.c", "-c", "-pg", "-DLIBRARY", output="the work.o")
    build("truth/in_library.c", "-c", "-pg", output="main.o")
    objects = ["cold.o", "the work.o", "main.o"]
    run("gcc", "-pg", *objects, "-o", "program")
    run("./program")
    Path("map").write_text(run("nm", "-g", "-v", "--print-file-name", *objects).stdout)
    assert anyprof("-R", "map", "program").stdout.splitlines() == ["main.o", "the work.o", "cold.o"]
    Path("map").write_text("not a map\n")
    assert "map: line 1" in error("-R", "map", "program")


def test_debug_output_shows_the_records_and_leaves_the_report_alone():
    operands = FIXTURES / "elf/x86_64/program", FIXTURES / "elf/x86_64/gmon.out"
    result = anyprof("-d", *operands)
    assert result.stdout == report(*operands)
    assert re.search(r"\[arc\] 0x\w+ \(main\+\d+\) to 0x\w+ \(helper\+\d+\): 12\n", result.stderr)


@pytest.mark.parametrize("options", [[], ["-b"]])
def test_gprof2dot_reads_the_default_output(unoptimised, options):
    text = anyprof(*options, *unoptimised).stdout
    result = run(tool("gprof2dot"), "-n0", "-e0", input=text)
    assert result.stderr == ""
    for calls in flat_calls(text).values():
        assert f"{calls}\u00d7" in result.stdout
    edges = sum(len(e["callees"]) for name, e in graph_entries(text).items() if "whole" not in name)
    assert result.stdout.count(" -> ") == edges
