"""The files of Apple's profilers. Each expected figure is a sum of the counts in its input."""

import re
from pathlib import Path

import pytest

from support import apple
from support.apple import by_name, export, near, row, save, table, totals, view
from support.command import anyprof, codes, error, run, snapshot, tool
from support.macho_run import MACHO

TIME_PROFILE = export(table(apple.time_profile()))
FILES = {
    "sample": apple.SAMPLE,
    "spindump": apple.SPINDUMP,
    "xctrace": TIME_PROFILE,
    "deep copy": apple.DEEP_COPY,
}
DEEPEST_STACK = 4096


def refusal(text):
    return error(save(text))


def cut_before(text, words):
    return text[: text.index(words)]


def test_sample_is_split_into_cpu_and_wait_by_the_leaf():
    document = view(apple.SAMPLE)
    assert totals(document, "metrics") == near({"cpu": 0.095, "wait": 0.105})
    assert by_name(document, "self") == near(
        {"step": 0.087, "solve(int, char)": 0.005, "main": 0.003}
    )
    assert {"inferred-wait", "nominal-interval"} <= codes(document, "note")
    waits = by_name(view(apple.SAMPLE, "--metric=wait"), "self")
    assert waits == near({"__psynch_cvwait": 0.08, "__semwait_signal": 0.025})


def test_wall_is_the_total_of_samples_own_threads():
    document = view(apple.SAMPLE, "--metric=wall")
    assert (document["samples"], document["total"]) == (200, near(0.2))
    assert {thread["id"]: thread["total"] for thread in document["threads"]} == near(
        {501: 0.1, 502: 0.1}
    )
    assert view(apple.SAMPLE, "--thread=worker")["total"] == near(0.02)


def test_a_programs_own_read_is_no_wait():
    tree = """
    10 Thread_1
      6 read  (in My App) + 4  [0x104001004]
      4 read  (in libsystem_kernel.dylib) + 8  [0x180001008]
    """
    assert totals(view(apple.sample_report(tree)), "metrics") == near({"cpu": 0.006, "wait": 0.004})


def test_a_measured_run_replaces_samples_interval():
    document = view(f"{apple.SAMPLE}\nSampled for: 0.150000 seconds\n", "--metric=wall")
    assert document["total"] == near(0.3) and "nominal-interval" not in codes(document)


def test_an_impossible_line_is_unknown_and_the_snapshot_opens():
    profile = save(apple.SAMPLE.replace("solve.cc:6", f"solve.cc:{2**32 - 1}"))
    anyprof("--format=json", "-o", "saved.json", profile)
    assert {source["line"] for source in snapshot("saved.json")["sources"]} == {None, 5, 9, 21, 22}


def test_a_snapshot_with_a_name_that_is_no_text_opens():
    Path("copy").write_bytes(apple.DEEP_COPY.encode().replace(b"main", b"s\xf4"))
    anyprof("--format=json", "-o", "saved.json", "copy")
    assert by_name(snapshot("saved.json"), "self")["s\\xf4"] == near(0.25)


def test_a_snapshot_of_a_timeline_with_an_impossible_interval_opens():
    text = apple.spindump(apple.spindump_process(apple.TIMELINE))
    anyprof("--format=json", "-o", "saved.json", save(text.replace("(10ms", "(10000000000ms")))
    assert by_name(snapshot("saved.json"), "self")["save"] == near(1e7)


def test_spindump_states_what_ran():
    document = view(apple.SPINDUMP)
    assert totals(document, "metrics") == near({"cpu": 1.41, "runnable": 0.1, "wait": 0.69})
    assert by_name(document, "self") == near(
        {"-[Solver (Fast) step:]": 0.5, "operator+(A, B)": 0.1, "load": 0.3, "save": 0.01}
        | {"solve": 0.5}
    )


def test_spindumps_timeline_gives_times():
    text = apple.spindump(apple.spindump_process(apple.TIMELINE))
    assert by_name(view(text, "--during=..0.35"), "self") == near({"load": 0.3})


@pytest.mark.parametrize(
    "header, names, advised",
    [
        ("", ["daemon [5]"], ["daemon"]),
        ("", ["daemon [5]", "solver [9]"], []),
        ("PID:  9\n", ["daemon [5]", "solver [9]"], ["solver"]),
    ],
)
def test_spindump_asks_only_for_the_dsym_of_its_subject(header, names, advised):
    thread = "Thread 0x1    1 sample (1)\n1  ??? (My App + 4136) [0x104001028] (running)"
    processes = (
        apple.spindump_process(thread, name).replace("My App", name.split()[0]) for name in names
    )
    said = anyprof(save(header + apple.spindump(*processes))).stderr
    assert re.findall(r"frames of (\w+) have no name", said) == advised


def test_a_long_thread_name_leaves_one_space_before_the_count():
    text = apple.SPINDUMP.replace('"9 samples"    20', '"9 samples" 20')
    assert totals(view(text, "--metric=wall"), "threads")["9 samples"] == near(0.2)


def test_the_kernel_is_one_module_under_every_process():
    thread = """
    Thread 0x1    10 samples (1-10)
    10  <truncated backtrace>
     *10  ipc_receive + 0 (kernel + 4096) [0xffffff8000201000]
    """
    wide = apple.spindump_process(thread)
    narrow = apple.spindump_process(thread, "old [5]").replace("arm64", "i386")
    own = re.sub("Path: .*", "Path: /kernel", apple.spindump_process(thread, "kernel_task [0]"))
    rows = view(apple.spindump(wide, narrow, own), "--metric=wall")["functions"]
    assert [(row["name"], row["self"]) for row in rows if row["self"]] == [
        ("ipc_receive", near(0.3))
    ]


@pytest.mark.parametrize(
    "shape", [apple.plain_backtrace, apple.xcode26_backtrace, apple.xcode27_backtrace]
)
def test_every_shape_of_xctraces_stacks(shape):
    document = view(export(table(apple.time_profile(shape))))
    assert (document["samples"], document["total"]) == (5, near(0.0065))
    times = by_name(document, "self")
    assert (times["less<int>"], times["main"]) == near((0.0045, 0.001))
    assert by_name(document, "children") == near({"main": 0.0045})


def test_xctraces_oldest_shape_names_only_the_leaf():
    document = view(export(table(apple.OLD_ROWS)))
    assert (document["total"], by_name(document, "self")["step"]) == near((0.002, 0.001))
    assert "unnamed-callers" in codes(document)


def test_xctrace_keeps_threads_and_times():
    assert view(TIME_PROFILE, "--thread=worker")["total"] == near(0.0025)
    assert by_name(view(TIME_PROFILE, "--during=0.25..0.35"), "self") == near({"main": 0.001})


def test_a_blocked_thread_waits():
    text = TIME_PROFILE.replace('fmt="Running">Running', 'fmt="Blocked">Blocked')
    assert totals(view(text), "metrics") == near({"wait": 0.0065})


@pytest.mark.parametrize(
    "text, cycles",
    [
        (
            export(table(apple.time_profile().replace("weight", "cycle-weight"), "cpu-profile")),
            6.5e6,
        ),
        ("Weight\tSelf Weight\t\tSymbol Name\n1.50 Gc  100.0%\t1.50 Gc\t \tmain\n", 1.5e9),
    ],
    ids=["xctrace", "deep copy"],
)
def test_cycles_are_not_seconds(text, cycles):
    document = view(text)
    assert (document["unit"], document["total"]) == ("cycles", cycles)
    assert "seconds" not in anyprof("-b", "-p", save(text)).stdout


def test_a_deep_copy_sums_its_self_weights():
    document = view(apple.DEEP_COPY)
    times = by_name(document, "self")
    assert (document["total"], document["samples"]) == (near(2.5), None)
    assert (times["main"], times["solve(int, char)"], times["step"]) == near((0.25, 1.25, 0.9995))


def test_each_heading_of_a_deep_copy_needs_its_own_columns():
    assert "no Self Weight column" in refusal(f"{apple.DEEP_COPY}Weight\tSymbol Name\n")


def test_a_cut_deep_copy_is_marked_as_too_low():
    text = cut_before(apple.DEEP_COPY, "500.00 ms   20.0%\t0 s")
    assert "incomplete-report" in codes(view(text), "warning")


@pytest.mark.parametrize(
    "kind, words",
    [("sample", "Call graph"), ("sample", "    +   25"), ("spindump", "operator+")]
    + [("xctrace", "<sentinel"), ("xctrace", "</trace-query-result>")],
)
def test_a_cut_file_is_refused(kind, words):
    assert "cut short" in refusal(cut_before(FILES[kind], words))


@pytest.mark.parametrize(
    "text, message",
    [
        (apple.SAMPLE.replace("60 solve", "600 solve"), "more than the 100"),
        (apple.SAMPLE.replace("+   60 solve", "+      60 solve"), "indentation"),
        (apple.spindump(source="Microstackshots"), "too sparse"),
        (export(table(row("<sentinel/>"), "time-sample")), "time-profile"),
        (export(table(row('<backtrace ref="99"/>'))), "99"),
    ],
    ids=["count", "indentation", "microstackshots", "raw table", "reference"],
)
def test_what_would_give_wrong_figures_is_refused(text, message):
    assert message in refusal(text)


def deep_sample(depth):
    return apple.sample_report(
        "\n".join(["1 Thread_1", *(f"{'  ' * n}  1 f" for n in range(depth))])
    )


def deep_export(depth):
    frames = '<frame id="11" name="f" addr="0x1000"/>' + '<frame ref="11"/>' * (depth - 1)
    return export(table(row(apple.plain_backtrace(10, frames)[0])))


@pytest.mark.parametrize("write", [deep_sample, deep_export])
def test_the_limit_on_a_stacks_depth(write):
    assert by_name(view(write(DEEPEST_STACK)), "self") == near({"f": 0.001})
    assert f"limit of {DEEPEST_STACK}" in refusal(write(DEEPEST_STACK + 1))


def test_the_limits_on_xml():
    entity = '<!DOCTYPE trace-query-result [<!ENTITY a "b">]>\n<trace-query-result>'
    assert "not expanded" in refusal(TIME_PROFILE.replace("<trace-query-result>", entity))
    assert "limit of 32" in refusal(export(table(row("<a>" * 40 + "</a>" * 40))))
    assert "limit of 4 MiB" in refusal(export(table(row(f"<a>{'x' * (5 << 20)}</a>"))))


def uuid_of(name):
    return run(tool("llvm-dwarfdump"), "--uuid", MACHO / name).stdout.split()[1]


def address_in(name, file):
    """Where the fixture's first code from this file is when it is loaded at apple.BASE."""
    rows = (line.split("\t") for line in (MACHO / f"{name}.lines").read_text().splitlines())
    return next(int(row[0], 16) for row in rows if row[2] == file) - (1 << 32) + apple.BASE


@pytest.mark.parametrize("write", [apple.stripped_sample, apple.stripped_export])
def test_a_dsym_of_the_same_uuid_gives_names_and_lines(write):
    profile = save(write(uuid_of("dwarf5-O2"), address_in("dwarf5-O2", "mix.h")))
    assert "unnamed-frames" in codes(snapshot(profile), "warning")
    document = snapshot(MACHO / "dwarf5-O2.dSYM", profile)
    assert by_name(document, "self") == near({"fill": 0.001}) and not codes(document, "warning")
    lines = anyprof("--format=csv", "--by=line", MACHO / "dwarf5-O2.dSYM", profile).stdout
    assert re.search(r"mix\.h\W+6\b", lines)


@pytest.mark.parametrize("write", [apple.stripped_sample, apple.stripped_export])
def test_a_dsym_of_another_uuid_names_nothing(write):
    profile = save(write(apple.UUID, address_in("dwarf5-O2", "mix.h")))
    document = snapshot(MACHO / "dwarf5-O2.dSYM", profile)
    (name,) = by_name(document, "self")
    assert name.startswith("My App+0x")
    assert codes(document, "warning") == {"executable-mismatch", "unnamed-frames"}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_compares_equal_to_its_snapshot(kind):
    profile = save(FILES[kind])
    anyprof("--format=json", profile, "-o", "saved.json")
    assert by_name(snapshot("saved.json"), "self") == by_name(snapshot(profile), "self")
    assert "main" in anyprof("--format=top", profile).stdout
    anyprof("diff", "saved.json", profile, "--fail-over=1")
