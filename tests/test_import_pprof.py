"""Go's own profiles, judged by go tool pprof; folded stacks; and our exports, read back."""

import gzip
import json
import re
import zlib
from pathlib import Path

import pytest
from pytest import approx

from support.command import FIXTURES, anyprof, arcs, codes, error, run, self_times, snapshot, tool
from support.consumers import export
from support.scenario import CALLS, SECONDS, STACKS, TICKS, Scenario

CPU, HEAP = (FIXTURES / "imports" / f"{name}.pprof" for name in ("cpu", "heap"))
FOLDED = "main;solve(int, char) 7\nmain;solve(int, char);step 2 30\nmain 3\n"
FOLDED_SELF = {"solve(int, char)": 7, "step 2": 30, "main": 3}
INCLUSIVE = {"main": 2, "often": 0.26, "seldom": 1.7, "work": 1, "helper": 0.8}
CALLGRIND = "events: Ir\nfn=main\n1 500\ntotals: 500\n"


def save(name, text):
    Path(name).write_text(text)
    return name


def judged(path, *options, scale=1):
    """{function: flat} and {function: cumulative}, where they are not 0."""
    text = run(tool("go"), "tool", "pprof", "-top", "-nodefraction=0", *options, path).stdout
    rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(\S+)", text, re.M)
    assert rows
    flat = {name: int(own) / scale for own, _, name in rows if int(own)}
    return approx(flat), approx({name: int(whole) / scale for _, whole, name in rows})


def figures(document):
    """pprof has no row for samples without a stack."""
    named = [f for f in document["functions"] if f["symbol"] != "<unknown>"]
    totals = {f["symbol"]: f["self"] + f["children"] for f in named}
    flat = {f["symbol"]: f["self"] for f in named if f["self"]}
    return flat, {name: total for name, total in totals.items() if total}


def test_cpu_profile_with_inlined_frames():
    document = snapshot(CPU)
    assert figures(document) == judged(CPU, "-unit=ns", scale=1e9)
    assert "main.mix" in figures(document)[0]
    assert (document["unit"], document["samples"]) == ("seconds", round(document["total"] * 100))


def test_a_label_selects_a_thread():
    expected = judged(CPU, "-unit=ns", "-tagfocus=thread=second", scale=1e9)
    assert figures(snapshot("--thread=second", CPU)) == expected


def test_samples_without_a_label_are_one_more_thread():
    pprof = tool("go"), "tool", "pprof", "-proto", "-symbolize=none", "-output"
    run(*pprof, "plain", "-taghide=thread", CPU)
    run(*pprof, "mixed", CPU, "plain")
    expected = judged("mixed", "-unit=ns", "-tagfocus=thread=second", scale=1e9)
    assert figures(snapshot("--thread=second", "mixed")) == expected
    assert figures(snapshot("--thread=<no label>", "mixed")) == judged(CPU, "-unit=ns", scale=1e9)


@pytest.mark.parametrize("metric", ["inuse_space", "alloc_space", "inuse_objects", "alloc_objects"])
def test_each_type_of_a_heap_profile_is_a_metric(metric):
    is_size = metric.endswith("space")
    document = snapshot(f"--metric={metric}", HEAP)
    assert figures(document) == judged(HEAP, f"-sample_index={metric}", *["-unit=B"] * is_size)
    assert document["unit"] == ("bytes" if is_size else metric)


def test_a_heap_profile_shows_the_bytes_in_use():
    assert self_times(snapshot(HEAP))["main.hoard"] == 64 * 65536


def test_a_go_method_keeps_its_receiver():
    path = save("folded", "main.main;main.(*Tree).Walk 5\n")
    assert "main.(*Tree).Walk" in anyprof("--format=top", path).stdout


def test_unnamed_locations_are_named_from_the_program():
    scenario = Scenario(CALLS)
    options = "-proto", "-symbolize=none", "-output=bare"
    run(tool("go"), "tool", "pprof", *options, scenario.stacks(STACKS))
    assert b"helper" not in gzip.decompress(Path("bare").read_bytes())
    document = snapshot("program", "bare")
    assert figures(document) == (approx(SECONDS), approx(INCLUSIVE))
    assert codes(document, "warning") == set()
    alone = snapshot("bare")  # With no build id, the file at that path could be any build.
    assert (self_times(alone), codes(alone, "warning")) == ({"<program>": 2}, {"missing-module"})


def test_a_stack_past_the_limit_is_refused():
    assert "limit" in error(save("deep", FOLDED + "f;" * 200_000 + "g 1\n"))


def test_pprof_unpacked_and_from_standard_input():
    expected = judged(CPU, "-unit=ns", scale=1e9)
    for data in CPU.read_bytes(), gzip.decompress(CPU.read_bytes()):
        assert figures(snapshot("-", input=data, text=False)) == expected


def cut_gzip(data):
    """Gzip data that stops just after these bytes."""
    packer = zlib.compressobj(wbits=31)
    return packer.compress(data) + packer.flush(zlib.Z_SYNC_FLUSH)


def check_is_cut(document, whole):
    assert "truncated" in codes(document, "warning")
    assert "cut short" in anyprof("diff", "--fail-over=1", whole, "cut", status=1).stderr


@pytest.mark.parametrize("pack", [bytes, cut_gzip])
@pytest.mark.parametrize("into_field", [0, 5])
def test_a_pprof_file_cut_in_its_names_keeps_the_earlier_ones(pack, into_field):
    data = gzip.decompress(CPU.read_bytes())
    end = data.index(b"\x32\x0cruntime.main")
    Path("cut").write_bytes(pack(data[: end + into_field]))
    document, flat = snapshot("cut"), judged(CPU, "-unit=ns", scale=1e9)[0].expected
    kept = {name: own for name, own in flat.items() if name.encode() in data[:end]}
    assert kept and {n: s for n, s in figures(document)[0].items() if n[0] != "<"} == approx(kept)
    assert document["total"] == approx(sum(flat.values()))
    check_is_cut(document, CPU)


@pytest.mark.parametrize("pack", [bytes, cut_gzip])
def test_a_pprof_file_cut_before_its_units_is_an_error(pack):
    data = gzip.decompress(HEAP.read_bytes())
    Path("cut").write_bytes(pack(data[: data.index(b"alloc_objects")]))
    assert "cut short" in error("cut")


@pytest.mark.parametrize("text, total", [(FOLDED, 40), (CALLGRIND, 500)])
def test_gzip_that_is_cut_at_the_end_of_a_line(text, total):
    Path("cut").write_bytes(cut_gzip(text.encode()))
    document = snapshot("cut")
    assert document["total"] == total
    check_is_cut(document, save("whole", text))


def test_a_gzipped_gmon_out():
    packed = gzip.compress(Path(Scenario(CALLS).gmon(TICKS)).read_bytes())
    Path("gmon.out.gz").write_bytes(packed)
    document = snapshot("program", "gmon.out.gz")
    assert (self_times(document), arcs(document)) == (approx(SECONDS), CALLS)


def test_inputs_are_unlike_only_if_a_function_is_listed_twice():
    text = "events: Ir\nob=/bin/solver\nfn=main\n1 {}\nob=???\nfn=0x10\n1 5\n"
    named, other = save("a", text.format(500)), save("b", text.format(400))
    assert codes(snapshot(named, other), "warning") == set()
    assert codes(snapshot(named, save("c", CALLGRIND)), "warning") == {"unlike-inputs"}


def test_folded_stacks_from_a_file_standard_input_and_gzip():
    packed = gzip.compress(FOLDED.encode())
    for document in snapshot(save("folded", FOLDED)), snapshot("-", input=packed, text=False):
        assert self_times(document) == FOLDED_SELF
        assert figures(document)[1] == {"main": 40, "solve(int, char)": 37, "step 2": 30}


@pytest.mark.parametrize("tail", ["main;sol", "main;solve(int, char) "])
def test_cut_folded_stacks_give_the_whole_lines_and_fail_the_gate(tail):
    document = snapshot(save("cut", FOLDED + tail))
    assert self_times(document) == FOLDED_SELF
    assert "truncated" in codes(document, "warning")
    result = anyprof("diff", "--fail-over=1", save("whole", FOLDED), "cut", status=1)
    assert "cut short" in result.stderr


SCRIPT = "work 7 1.5: 1000000 cpu-clock:\n\t11d1 leaf+0x8 (/work)\n\t1203 main+0x9 (/work)\n\n"


@pytest.mark.parametrize("end", [10, SCRIPT.index("\t11d1"), SCRIPT.index("\t1203"), -12])
def test_cut_text_of_perf_script_gives_the_whole_samples(end):
    document = snapshot(save("cut", SCRIPT * 3 + SCRIPT[:end]))
    assert figures(document) == (approx({"leaf": 0.003}), approx({"leaf": 0.003, "main": 0.003}))
    check_is_cut(document, save("whole", SCRIPT * 4))


def test_text_of_perf_script_needs_no_last_blank_line():
    document = snapshot(save("trimmed", (SCRIPT * 4).rstrip()))
    assert (document["samples"], codes(document, "warning")) == (4, set())


def test_a_snapshot_of_a_process_that_perf_could_not_tell_reads_back():
    text = ":-1 -1/-1 1.5: 1000000 cpu-clock:\n\t11d1 leaf+0x8 (/work)\n\n"
    assert self_times(snapshot(export("json", save("script", text)))) == {"leaf": 0.001}


def test_a_snapshot_of_an_event_whose_name_is_not_utf_8_reads_back():
    Path("script").write_bytes(b"work 7/7 1.5: 25 cpu/caf\xe9/:\n\t11d1 leaf+0x8 (/work)\n\n")
    document = snapshot(export("json", "script"))
    assert (document["metric"], document["total"]) == ("cpu/caf\\xe9/", 25)


def test_a_snapshot_reads_back_with_any_escapes_and_spelling_of_numbers():
    names = {'caf\u00e9 "a/b"': 700, "\u20ac\U0001f600": 3}
    Path("folded").write_bytes("".join(f"main;{n} {c}\n" for n, c in names.items()).encode())
    text = json.dumps(snapshot("folded"), indent="\t").replace("a/b", "a\\/b")
    text = re.sub(r"\b700\b", "0.7E+3", text).replace('"symbol"', '"\\u0073ymbol"')
    assert text.isascii() and self_times(snapshot(save("again", text))) == names


def test_a_snapshot_that_nests_past_the_limit_is_refused():
    assert "too deep" in error(save("deep", '{"anyprof": 2, "more": ' + "[" * 10**6))


@pytest.mark.parametrize("call", ["", "cfn=f\ncalls=1 1\n"])
def test_a_callgrind_cost_past_64_bits_is_refused(call):
    text = f"events: Ir\nfn=f\n1 7\nfn=main\n1 5\n{call}1 {10**21}\n"
    assert f"line {len(text.splitlines())}" in error(save("costs", text))


def test_the_largest_callgrind_cost_keeps_its_size():
    cost = 2**64 - 2
    text = f"events: Ir\nfn=main\ncfn=f\ncalls=0 1\n1 {cost}\nfn=f\n1 {cost}\n"
    total = re.search(r"([\d,]+) Ir", anyprof("--format=top", save("costs", text)).stdout)[1]
    assert int(total.replace(",", "")) == approx(cost)
    assert anyprof("--function-ordering", "costs").stdout.split() == ["main", "f"]


def test_a_callgrind_export_of_mutual_recursion_reads_back():
    stacks = "main;even 1\nmain;even;odd 2\nmain;even;odd;even 4\nmain;even;odd;even;odd;leaf 8\n"
    anyprof("--format=callgrind", "-o", "out", save("stacks", stacks))
    assert figures(snapshot("out"))[1] == approx({"main": 15, "even": 15, "odd": 14, "leaf": 8})


@pytest.mark.parametrize("format, scale", [("folded", 100), ("pprof", 1), ("callgrind", 1)])
def test_an_export_of_stacks_reads_back(format, scale):
    """Folded stacks hold samples, and no unit."""
    document = snapshot(export(format, "program", Scenario(CALLS).stacks(STACKS)))
    for ours, expected in zip(figures(document), (SECONDS, INCLUSIVE)):
        assert ours == approx({name: value * scale for name, value in expected.items()})
    assert document["inclusive"] == "measured"
    assert {function["calls"] for function in document["functions"]} == {None}


@pytest.mark.parametrize("format, scale", [("folded", 100), ("pprof", 1), ("callgrind", 1)])
def test_an_export_of_estimates_does_not_come_back_as_measured(format, scale):
    document = snapshot(export(format, "program", Scenario(CALLS).gmon(TICKS)))
    assert self_times(document) == approx({name: own * scale for name, own in SECONDS.items()})
    assert document["inclusive"] != "measured"
    assert arcs(document) == (CALLS if format == "callgrind" else {})


@pytest.mark.parametrize("format", ["pprof", "callgrind"])
@pytest.mark.parametrize("path, unit, scale", [(CPU, "ns", 1e9), (HEAP, "B", 1)])
def test_an_export_of_an_import_reads_back(format, path, unit, scale):
    document = snapshot(export(format, path))
    assert figures(document) == judged(path, f"-unit={unit}", scale=scale)
    assert document["unit"] == {"ns": "seconds", "B": "bytes"}[unit]


@pytest.mark.parametrize("command", ["sum", "diff"])
@pytest.mark.parametrize("pair", ["time heap", "time Ir", "samples Ir", "time samples"])
def test_different_units_neither_add_nor_compare(command, pair):
    inputs = {
        "time": (CPU, "seconds"),
        "heap": (HEAP, "bytes"),
        "Ir": (save("a", CALLGRIND), "Ir"),
        "samples": (save("b", FOLDED), "samples"),
    }
    paths, names = zip(*map(inputs.get, pair.split()))
    result = anyprof(*["diff"] * (command == "diff"), *paths, status=1)
    message = re.sub(r"/\S+", "", result.stderr.split("error: ")[1])
    assert [name in message for name in names] == [True, True]
    assert not result.stdout


@pytest.mark.parametrize("order", ["uk", "ku"])
def test_neither_half_of_cpu_time_passes_for_the_whole(order):
    text = "".join(SCRIPT.replace("cpu-clock", f"cpu-clock:{half}") for half in order)
    metrics = snapshot(save("script", text))["metrics"]
    assert {metric["name"] for metric in metrics} == {"cpu-clock:u", "cpu-clock:k"}


def test_folded_periods_are_not_counts_of_samples():
    document = snapshot(save("periods", "main;a 12012012\nmain;b 14014014\nmain 1\n"))
    assert (document["unit"], document["total"], document["samples"]) == ("counts", 26026027, None)


def test_a_folded_stack_may_begin_like_a_comment():
    assert self_times(snapshot(save("folded", "# a; b 5\nmain;a 10\n#1 worker;b 30\n"))) == {
        "a": 10,
        "b": 30,
    }


def test_folded_stacks_with_two_counts_are_refused():
    assert "anyprof diff" in error(save("both", "main;a 10 20\nmain;b 30 5\n"))


UNWINDER = "libunwind.rs:93 - backtrace::backtrace::libunwind::trace"
HANDLER = "<pprof::backtrace::backtrace_rs::Trace as pprof::backtrace::Trace>::trace"


@pytest.mark.parametrize("inner, leaf", [([HANDLER, UNWINDER], "hot"), ([UNWINDER], UNWINDER)])
def test_only_the_handler_of_rusts_profiler_is_trimmed(inner, leaf):
    frames = "start", "std::sys::backtrace::__rust_begin_short_backtrace", "hot", *inner
    # An export shortens names, so these get theirs afterwards.
    marks = [letter * len(name) for letter, name in zip("ABCDE", frames)]
    data = gzip.decompress(
        Path(export("pprof", save("folded", ";".join(marks) + " 7\n"))).read_bytes()
    )
    for mark, name in zip(marks, frames):
        data = data.replace(mark.encode(), name.encode())
    Path("rust.pb").write_bytes(data)
    assert self_times(snapshot("rust.pb")) == {leaf: 7}


def test_a_metric_named_wall_holds_its_cpu_time_already():
    text = SCRIPT + SCRIPT.replace("1000000 cpu-clock", "4 wall")
    assert snapshot("--metric=wall", save("script", text))["total"] == 4


def test_the_limit_of_events_holds_for_all_parts_of_a_callgrind_file():
    parts = (f"events: e{number}\nfn=main\n1 5\n" for number in range(300))
    assert "256 events" in error(save("many", "".join(parts)))


def test_a_snapshot_keeps_a_default_metric_whose_name_is_not_utf_8():
    text = SCRIPT.replace("cpu-clock", "caf\xe9") + SCRIPT.replace(
        "1000000 cpu-clock", "5 branches"
    )
    Path("script").write_bytes(text.encode("latin-1"))
    assert snapshot(export("json", "script"))["total"] == 1000000


def test_a_snapshot_opens_though_a_count_of_samples_is_full():
    types = "0a04 0801 1002 0a04 0803 1004"
    sample = "1208 10 8080808010 1005"  # 2**32 samples and 5 nanoseconds.
    names = b"", b"samples", b"count", b"cpu", b"nanoseconds"
    strings = b"".join(bytes([0x32, len(name)]) + name for name in names)
    Path("full.pb").write_bytes(bytes.fromhex(types + sample) + strings)
    assert snapshot(export("json", "full.pb"))["total"] == approx(5e-9)
