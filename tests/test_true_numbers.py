"""Cases in which GNU gprof's figures are wrong. The truth is known from the source."""

import struct
from pathlib import Path

import pytest
from support.command import (
    FIXTURES,
    anyprof,
    arcs,
    build,
    build_and_run,
    codes,
    functions,
    report,
    run,
    snapshot,
    symbol_table,
)
from support.gmon import Gmon
from support.gprof_output import flat, flat_calls, flat_rows, graph_entries

FIXTURE_CALLS = {"leaf": 36, "helper": 12, "ping": 32, "pong": 24, "fact": 1}
FIXTURE_ARCS = {
    ("main", "helper"): 12,
    ("main", "ping"): 8,
    ("main", "fact"): 1,
    ("helper", "leaf"): 12,
    ("pong", "leaf"): 24,
    ("ping", "pong"): 24,
    ("pong", "ping"): 24,
    ("fact", "fact"): 5,
}


def self_times(*arguments):
    document = snapshot(*arguments)
    return {name: f["self"] for name, f in functions(document).items() if f["self"]}


@pytest.mark.parametrize("folder", sorted((FIXTURES / "elf").iterdir()), ids=lambda path: path.name)
def test_real_runs_of_every_architecture_give_exact_counts(folder):
    operands = folder / "program", folder / "gmon.out"
    assert flat_calls(report("-b", *operands)) == FIXTURE_CALLS
    document = snapshot(*operands)
    assert arcs(document) == FIXTURE_ARCS
    assert "unverified" not in codes(document)
    assert sum(f["self"] for f in document["functions"]) == pytest.approx(document["total"])


@pytest.mark.parametrize(
    "clone", ["isra.0", "part.0", "cold", "constprop.0", "lto_priv.0", "llvm.123", "localalias"]
)
def test_a_clone_is_a_function(clone):
    program = build_and_run("truth/clones.c", f'-DCLONE="busy.{clone}"')
    rows = flat(report("-b", "-p", program))
    assert rows[f"busy.{clone}"]["calls"] == 50
    assert rows[f"busy.{clone}"]["percent"] > 80
    assert "idle" not in rows and "frame_dummy" not in rows


def test_an_openmp_region_is_a_function():
    document = snapshot(build_and_run("truth/openmp.c", "-O2", "-fopenmp"))
    assert functions(document)["harmonic._omp_fn.0"]["self"] > 0.8 * document["total"]
    assert "threads" in codes(document, "warning")


def test_a_stripped_static_is_unknown_code_and_not_its_neighbour():
    program = build_and_run("truth/clones.c", '-DCLONE="busy"')
    address, _ = symbol_table(program)["busy"]
    run("strip", "-x", program)
    rows = flat(report("-b", "-p", program))
    assert rows[f"<unknown {address:#x}>"]["calls"] == 50
    assert "idle" not in rows


def test_hidden_statics_go_to_the_function_before_them():
    program = build_and_run("truth/clones.c", '-DCLONE="busy"')
    assert flat_calls(report("-b", "-p", "-a", program)) == {"idle": 51}


def test_bins_map_to_addresses_as_glibc_mapped_them():
    assert set(self_times(build_and_run("truth/far_loop.c", "-O1"))) == {"loop"}


@pytest.mark.parametrize("offset", [0, 40, 996])
def test_a_bin_of_uneven_width_counts_once(regions, offset):
    program, at = regions
    Gmon().histogram(at["hot"], at["hot"] + 1000, {at["hot"] + offset: 1000}, bins=252).write()
    [row] = flat_rows(anyprof("-b", program).stdout)
    assert (row["name"], row["percent"], row["self"]) == ("hot", 100, 10)


def test_a_bin_is_shared_by_overlap_and_padding_gets_none(regions):
    program, at = regions
    Gmon().histogram(at["odd"], at["outer"], {at["odd"] + 16: 100, at["odd"] + 24: 1000}).write()
    assert self_times(program) == {"odd": 0.25, "even": 10.75}


def test_frame_dummy_gets_no_share_of_its_neighbours_bin():
    program = build("truth/builds.c", "-fcf-protection=none")
    first = symbol_table(program)["brief"][0]
    assert symbol_table(program)["frame_dummy"][0] > first - 16
    Gmon().histogram(first - 2, first + 14, {first: 100}).write()
    assert self_times(program) == {"brief": 1}


def test_a_tick_outside_all_code_is_counted_under_its_address(regions):
    program, at = regions
    gmon = Gmon().histogram(at["hot"], at["hot"] + 64, {at["hot"]: 100})
    gmon.histogram(0x7F000000, 0x7F000040, {0x7F000010: 50}).write()
    assert self_times(program) == {"hot": 1, "<unknown 0x7f000000>": 0.5}


def test_labels_and_nested_functions(regions):
    program, at = regions
    ticks = {at["a_label"]: 1, at["inner"]: 2, at["inner"] + 16: 4, at["bare_label"]: 8}
    Gmon().histogram(at["outer"], at["bare_label"] + 16, ticks).write()
    assert self_times(program) == {"outer": 0.05, "inner": 0.02, "bare_label": 0.08}
    assert "bare_label" not in self_times("-D", program)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_rounded_call_site_goes_to_the_function_that_calls(compiler):
    flags = ["-Os", "-mfentry", "-fno-pie", "-no-pie", "-fno-optimize-sibling-calls"]
    flags += ["-fno-toplevel-reorder"] if compiler == "gcc" else []
    found = arcs(snapshot(build_and_run("truth/tiny_callers.c", *flags, compiler=compiler)))
    callers = {caller: count for (caller, callee), count in found.items() if callee == "target"}
    assert callers == {"first": 1, "second": 1, "indirect": 1}
    run("objcopy", "--only-keep-debug", "program", "symbols")
    assert "ambiguous-caller" in codes(snapshot("symbols"))


def test_a_plt_stub_is_named_after_its_target():
    program = build("truth/builds.c", "-pg", "-DQUICK_EXIT")
    listing = run("objdump", "-d", program).stdout.splitlines()
    stub = next(int(line.split()[0], 16) for line in listing if line.endswith("<_exit@plt>:"))
    end = -(-symbol_table(program)["etext"][0] // 4) * 4
    Gmon().histogram(0, end, {stub: 64}).write()
    assert self_times(program) == {"_exit@plt": 0.64}


@pytest.mark.parametrize("has_text", [True, False])
def test_code_in_any_section_is_counted(regions, has_text):
    program, at = regions
    run("objcopy", *([] if has_text else ["--rename-section", ".text=.flash"]), program, "copy")
    gmon = Gmon().histogram(at["in_ram"], at["in_ram"] + 64, {at["in_ram"] + 8: 100})
    gmon.arc(at["main"] + 8, at["in_ram"] + 4, 7).write()
    [row] = flat_rows(report("-b", "copy"))
    assert (row["name"], row["self"], row["calls"]) == ("in_ram", 1, 7)


@pytest.mark.parametrize("files", [("slow", "fast"), ("fast", "slow")])
def test_different_rates_add_up_as_seconds(regions, files):
    program, at = regions
    for name, rate in ("slow", 100), ("fast", 1000):
        Gmon().histogram(at["hot"], at["hot"] + 64, {at["hot"]: rate}, rate).write(name)
    assert flat(anyprof("-b", program, *files).stdout)["hot"]["self"] == 2


def test_different_rates_in_one_file_add_up_as_seconds(regions):
    program, at = regions
    gmon = Gmon().histogram(at["hot"], at["hot"] + 64, {at["hot"]: 100}, 100)
    gmon.histogram(at["warm"], at["warm"] + 64, {at["warm"]: 500}, 1000).write()
    assert self_times(program) == {"hot": 1, "warm": 0.5}


def test_sums_do_not_wrap(regions):
    program, at = regions
    gmon = Gmon().histogram(at["hot"], at["hot"] + 64, {at["hot"]: 40000})
    gmon.arc(at["main"] + 8, at["hot"] + 4, 3_000_000_000).write()
    gmon.write("second")
    anyprof("-s", program, "gmon.out", "second")
    for profiles in ["gmon.out", "second"], ["gmon.sum"]:
        row = flat(anyprof("-b", program, *profiles).stdout)["hot"]
        assert (row["self"], row["calls"]) == (800, 6_000_000_000)


def test_a_caller_with_no_time_has_an_entry(regions):
    program, at = regions
    Gmon().arc(at["main"] + 8, at["hot"] + 4, 7).write()
    text = anyprof("-b", program).stdout
    assert graph_entries(text)["main"]["callees"] == {"hot": 7}
    assert "nan" not in text


def test_mcount_is_left_out_of_the_text_but_not_of_the_snapshot():
    program = build("truth/builds.c", "-pg", "-static")
    at = {name: address for name, (address, _) in symbol_table(program).items()}
    ticks = {at["work"] + 16: 30, at["__mcount_internal"] + 16: 70}
    Gmon().histogram(0x400000, -(-at["etext"] // 4) * 4, ticks).write()
    [row] = flat_rows(anyprof("-b", program).stdout)
    assert (row["name"], row["percent"]) == ("work", 100)
    assert snapshot(program)["total"] == 1


@pytest.mark.parametrize("style", ["--demangle", "--no-demangle"])
def test_names_do_not_depend_on_which_thread_made_them(style):
    count, base = 20_000, 0x1000000
    symbols = [f"_Z{len(str(i)) + 1}f{i}i" for i in range(count)]
    lines = [f"{base + 16 * i:x} T {symbol}\n" for i, symbol in enumerate([*symbols, "end"])]
    Path("symbols").write_text("".join(lines))
    gmon = Gmon().histogram(base, base + 16, {base: 1})
    for i in range(1, count):
        gmon.arc(base + 4, base + 16 * i, i)
    text = report("-b", "-p", style, "-S", "symbols", FIXTURES / "elf/x86_64/program", gmon.write())
    names = symbols if style == "--no-demangle" else [f"f{i}(int)" for i in range(count)]
    assert flat_calls(text) == {names[i]: i for i in range(1, count)}


@pytest.mark.parametrize("shape", ["wide", "chain", "ring"])
def test_huge_graphs_finish(shape):
    count, base = 150_000, 0x1000000
    Path("symbols").write_text("".join(f"{base + 16 * i:x} T f{i}\n" for i in range(count + 2)))
    gmon = Gmon().histogram(base + 16 * count, base + 16 * count + 16, {base + 16 * count: 100})
    for i in range(1, count + 1):
        caller = 0 if shape == "wide" else i - 1
        gmon.data += struct.pack("<BQQI", 1, base + 16 * caller + 4, base + 16 * i, 1)
    if shape == "ring":
        gmon.arc(base + 16 * count + 4, base + 16, 1)
    text = report("-b", "-q", "-S", "symbols", FIXTURES / "elf/x86_64/program", gmon.write())
    assert "100.0    0.00    1.00                 f0 [" in text
    assert text.count("-" * 47) == count + 1 + (shape == "ring")
