"""Real runs under perf record, judged by perf script and perf report."""

import gzip
import os
import re
import shutil
import struct
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

from support.command import FIXTURES, anyprof, build, built_with, codes, error, run, snapshot, tool
from support.consumers import export

SOURCES = FIXTURES / "imports"
PERIOD = 250_000
CLOCK = f"cpu-clock/period={PERIOD}/u"
FRAME_POINTERS, DWARF = ["-g"], ["--call-graph=dwarf,4096"]
FIELDS = "comm,pid,tid,time,period,event,ip,sym,dso"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    probe = run(tool("perf"), "record", "-NBe", CLOCK, "-o", folder / "probe", "true", status=None)
    if probe.returncode:
        pytest.skip("perf events are not available")
    flags = "-O1", "-g", "-pthread"
    build(SOURCES / "work.c", *flags, "-fno-omit-frame-pointer", output=folder / "work")
    build(SOURCES / "work.c", *flags, "-fomit-frame-pointer", output=folder / "bare")
    build(SOURCES / "sorting.cc", "-O2", "-g", compiler="g++", output=folder / "sorting")
    return folder


@pytest.fixture(autouse=True)
def empty_build_id_cache(monkeypatch):
    monkeypatch.setenv("HOME", os.getcwd())
    monkeypatch.delenv("DEBUGINFOD_URLS", raising=False)


def record(options, *command, event=CLOCK, output="perf.data"):
    """The buffer holds a whole run, so that a busy machine loses no samples."""
    words = "-q", "--no-bpf-event", "-m", "8M" if os.geteuid() == 0 else "512K", "-e", event
    result = run("perf", "record", *words, *options, "-o", output, *command, text=False)
    if output == "-":
        Path("perf.data").write_bytes(result.stdout)
    return "perf.data"


@pytest.fixture(scope="module")
def threads_run(programs):
    path = programs / "threads.data"
    record(["-Ng"], programs / "work", "threads", output=path)
    return path


def script(path, *options):
    return run("perf", "script", "--no-inline", "-i", path, *options).stdout


def frame_name(module, symbol, program):
    """A library's functions have aliases, and stubs are named in several ways."""
    is_own = Path(module).name == program and not re.search(r"@plt|^[<\[]|^_init$", symbol)
    return symbol if is_own else Path(module).name


def judged_stacks(path, program):
    """{(thread, frames from the leaf on): samples}, less the junk that ends a chain."""
    stacks = Counter()
    for sample in script(path, "--no-demangle", "-F", "tid,ip,sym,dso").strip().split("\n\n"):
        frames = re.findall(r"^\s+[0-9a-f]+ (.*) \((.*)\)$", sample, re.M)
        names = [frame_name(module, symbol, program) for symbol, module in frames]
        while len(names) > 1 and names[-1] in ("[unknown]", "[heap]", "[stack]"):
            names.pop()
        stacks[int(sample.split()[0]), tuple(names)] += 1
    return stacks


def our_stacks(document, program):
    def name_at(location):
        function = document["functions"][document["locations"][location]["function"]]
        module = document["modules"][function["module"]]["path"]
        return frame_name(module, function["symbol"], program)

    def callers(stack):
        while stack is not None:
            yield name_at(document["stacks"][stack]["location"])
            stack = document["stacks"][stack]["caller"]

    stacks = Counter()
    for series in document["series"]:
        thread = document["tracks"][series["track"]]["id"]
        for leaf, stack, count in zip(series["locations"], series["stacks"], series["counts"]):
            stacks[thread, (name_at(leaf), *callers(stack))] += count
    return stacks


def under_work(stacks):
    """Up to `work` or `main`. Beyond, perf's unwinder may give up, as it does after an exec."""
    inner = Counter()
    for (thread, frames), count in stacks.items():
        ends = [depth for depth, name in enumerate(frames) if name in ("work", "main")]
        if ends:
            inner[thread, frames[: ends[0] + 1]] += count
    return inner


def by_thread(stacks):
    return Counter(thread for thread, _ in stacks.elements())


def check_against_script(document, path, program):
    ours, judged = our_stacks(document, program), judged_stacks(path, program)
    assert by_thread(ours) == by_thread(judged)
    assert under_work(judged) - under_work(ours) == Counter()
    assert under_work(judged).total() > judged.total() / 2
    assert document["samples"] == judged.total()
    assert document["total"] == approx(judged.total() * PERIOD / 1e9)


@pytest.mark.parametrize("mode", ["alone", "threads", "fork"])
@pytest.mark.parametrize("program, options", [("work", FRAME_POINTERS), ("bare", DWARF)])
def test_each_stack_is_that_of_perf_script(programs, program, options, mode):
    path = record(["-N", *options], programs / program, mode)
    document = snapshot(path)
    check_against_script(document, path, program)
    assert "missing-module" not in codes(document)


def test_unwinding_through_templates_and_the_c_library(programs):
    path = record(["-N", *DWARF], programs / "sorting")
    document = snapshot(path)
    check_against_script(document, path, "sorting")
    from_library = (
        frames for _, frames in our_stacks(document, "sorting") if "compare" in frames[0]
    )
    assert {frames[-1] for frames in from_library} == {"_start"}


def test_unwinding_through_a_signal_handler(programs):
    path = record(["-N", "--call-graph=dwarf,16384"], programs / "bare", "signal")
    stacks = our_stacks(snapshot(path), "bare")
    handled = {frames for _, frames in stacks if frames[:2] == ("leaf", "handle")}
    assert handled and all("main" in frames for frames in handled)


def test_unwinding_ends_at_the_dynamic_linkers_entry(programs):
    """Only a fault on a new page of the stack ends early: the kernel has nothing to copy."""
    path = record(
        ["-N", "--call-graph=dwarf,16384"], programs / "bare", event="page-faults/period=1/u"
    )
    sizes = re.findall(r"ustack: size (\d+)", run("perf", "report", "-D", "-i", path).stdout)
    result = anyprof("--format=folded", path)
    roots = Counter()
    for line in result.stdout.splitlines():
        roots[re.split("[; ]", line)[0]] += int(line.split()[-1])
    assert roots.total() == len(sizes) > 20
    assert len(sizes) - roots["_start"] - roots["_dl_start_user"] == sizes.count("0")
    warned = re.findall(r"(\d+) of \d+ stacks end early", result.stderr)
    assert warned == [str(sizes.count("0"))] * (sizes.count("0") > len(sizes) // 20)


def test_unwinding_a_32_bit_program(programs):
    flags = "-m32", "-O1", "-nostdlib", "-static", "-fno-pie", "-fomit-frame-pointer"
    program = build(SOURCES / "stack_copy.c", *flags, "-fasynchronous-unwind-tables")
    path = record(["-N", *DWARF], program)
    in_leaf = script(path, "-G", "-F", "ip,sym").split().count("leaf")
    lines = anyprof("--format=folded", path).stdout.splitlines()
    assert f"_start;descend;descend;descend;with_array;leaf {in_leaf}" in lines


@pytest.mark.parametrize("options", [[], ["-z"]])
def test_the_folder_of_record_threads(programs, options):
    if options and not built_with("ZSTD"):
        pytest.skip("built without zstd")
    path = record(["-Ng", "--threads", *options], programs / "work", "fork")
    check_against_script(snapshot(path), path, "work")
    largest = max(Path(path).glob("data.*"), key=lambda part: part.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:-3])
    assert "truncated" in codes(snapshot(path), "warning")
    shutil.copy(Path(path, "data"), "alone")
    assert "only the index" in error("alone")


@pytest.mark.parametrize("program, options", [("work", FRAME_POINTERS), ("bare", DWARF)])
@pytest.mark.parametrize("form", ["pipe", "zstd"])
def test_other_forms(programs, program, options, form):
    if form == "zstd" and not built_with("ZSTD"):
        pytest.skip("built without zstd")
    options, output = (options, "-") if form == "pipe" else (["-z", *options], "perf.data")
    path = record(["-N", *options], programs / program, "threads", output=output)
    check_against_script(snapshot(path), path, program)


def test_standard_input_and_gzip(threads_run):
    Path("packed").write_bytes(gzip.compress(threads_run.read_bytes()))
    check_against_script(snapshot("packed"), threads_run, "work")
    for path in threads_run, "packed":
        document = snapshot("-", input=Path(path).read_bytes(), text=False)
        check_against_script(document, threads_run, "work")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_stacks_are_unwound_without_the_end_of_the_file_at_hand(programs, pack):
    path = record(["-N", *DWARF], programs / "bare", "threads")
    data = Path(path).read_bytes()
    check_against_script(snapshot("-", input=pack(data), text=False), path, "bare")
    start, size = struct.unpack_from("<2Q", data, 40)
    Path("cut").write_bytes(pack(data[: start + size]))
    check_against_script(snapshot("cut"), path, "bare")


def test_self_and_total_are_those_of_perf_report(threads_run):
    options = "--stdio", "--children", "-g", "none", "-n", "-s", "sym", "--no-inline"
    text = run("perf", "report", "-i", threads_run, *options).stdout
    rows = {row[2]: row for row in re.findall(r"([\d.]+)% +[\d.]+% +(\d+) +\[\.\] (\w+)", text)}
    document = snapshot(threads_run)
    ours = {function["name"]: function for function in document["functions"]}
    for name in "leaf", "seldom", "descend", "work":
        assert ours[name]["self"] == approx(int(rows[name][1]) * PERIOD / 1e9)
        share = 100 * (ours[name]["self"] + ours[name]["children"]) / document["total"]
        assert share == approx(float(rows[name][0]), abs=0.006)


def test_threads_have_their_names_and_can_be_selected(threads_run):
    document = snapshot(threads_run)
    ids = {thread["name"]: thread["id"] for thread in document["threads"]}
    assert set(ids) == {"work", "first", "second worker"}
    judged = by_thread(judged_stacks(threads_run, "work"))
    assert snapshot("--thread=second", threads_run)["samples"] == judged[ids["second worker"]]


def test_each_event_is_a_metric(programs):
    path = record(["-N", "-e", "page-faults/period=1/u"], programs / "work")
    events = Counter(re.findall(r"cpu-clock|page-faults", script(path, "-F", "event")))
    assert snapshot(path)["samples"] == events["cpu-clock"]
    faults = snapshot("--metric=page-faults", path)
    assert (faults["unit"], faults["total"]) == ("page-faults", events["page-faults"])


def test_a_library_that_enters_the_kernel_is_not_taken_for_another_build(programs):
    path = record(["-NBg"], programs / "work", "system", event=CLOCK.removesuffix("u"))
    document = snapshot(path)
    assert "libc" not in str(document["diagnostics"])
    assert document["samples"] == len(script(path, "-F", "tid").split())


def test_a_rebuilt_program_comes_from_the_build_id_cache(programs):
    shutil.copy(programs / "work", "work")
    path = record(["-g"], "./work")
    os.unlink("work")
    shutil.copy(programs / "bare", "work")
    check_against_script(snapshot(path), path, "work")
    shutil.rmtree(".debug")
    result = anyprof("--format=top", path, status=None)
    assert "build ids differ" in result.stderr and "seldom" not in result.stdout


def test_an_unpacked_perf_archive(programs):
    shutil.copy(programs / "bare", "bare")
    path = record(DWARF, "./bare")
    expected = under_work(judged_stacks(path, "bare"))
    run("perf", "archive", path)
    shutil.rmtree(".debug")
    os.unlink("bare")
    os.mkdir("elsewhere")
    run("tar", "xf", "perf.data.tar.bz2", "-C", "elsewhere")
    document = snapshot(shutil.move(path, "elsewhere"))
    assert expected and expected - under_work(our_stacks(document, "bare")) == Counter()
    assert "missing-module" not in codes(document)


@pytest.mark.parametrize("options", [["-F", FIELDS], [], ["--header", "-F", "+pid,+srcline"]])
def test_the_text_of_perf_script(threads_run, options):
    check_against_script(snapshot("-", input=script(threads_run, *options)), threads_run, "work")


def test_the_text_of_perf_script_without_stacks(programs):
    path = record(["-N"], programs / "work")
    leaves = Counter(script(path, "-F", "ip,sym").split())
    document = snapshot("-", input=script(path))
    ours = {function["name"]: function["self"] for function in document["functions"]}
    for name in "leaf", "seldom":
        assert ours[name] == approx(leaves[name] * PERIOD / 1e9)


def test_a_cut_file_gives_its_whole_samples_and_fails_the_gate(threads_run):
    """perf's dump of the whole file says where each record lies."""
    dump = run("perf", "report", "-D", "-i", threads_run).stdout
    starts = sorted(
        int(at, 16) for at in re.findall(r"(0x\w+) \[0x\w+\]: PERF_RECORD_SAMPLE", dump)
    )
    whole = len(starts) // 2
    Path("cut").write_bytes(threads_run.read_bytes()[: starts[whole] + 20])
    document = snapshot("cut")
    assert document["samples"] == whole
    assert "truncated" in codes(document, "warning")
    result = anyprof("diff", "--fail-over=1", threads_run, "cut", status=1)
    assert "cut short" in result.stderr


def test_a_file_cut_before_any_sample_is_an_error(threads_run):
    Path("cut").write_bytes(threads_run.read_bytes()[:400])
    assert "cut short" in error("cut")


def test_chains_without_the_user_s_callers_are_no_stacks(programs):
    document = snapshot(record(["-Ng", "--kernel-callchains"], programs / "work", "threads"))
    assert document["inclusive"] != "measured" and "partial-stacks" in codes(document, "warning")
    assert document["samples"] == len(script("perf.data", "-G", "-F", "tid").split())


def test_chains_that_the_kernel_cut_are_warned_of(programs, threads_run):
    record(["-Ng"], programs / "work", "threads", event="cpu-clock/max-stack=2/u")
    assert "partial-stacks" in codes(snapshot("perf.data"), "warning")
    assert "partial-stacks" not in codes(snapshot(threads_run))


def module_times(document):
    times = Counter()
    for function in document["functions"]:
        times[Path(document["modules"][function["module"]]["path"]).name] += function["self"]
    return times


def test_inlined_frames_of_perf_script_have_their_module(programs):
    path = record(["-N", *DWARF], programs / "sorting")
    text = run("perf", "script", "-i", path).stdout
    inlined = r"\t +(\w+) .*\(inlined\)\n(?:.*\(inlined\)\n)*?"
    leaves = re.findall(rf"^\S.*\n{inlined}\t +\1 .*/sorting\)", text, re.M)
    plain = re.findall(r"^\S.*\n\t.*/sorting\)$", text, re.M)
    times = module_times(snapshot("-", input=text))
    assert leaves and "inlined" not in times
    assert times["sorting"] == approx((len(leaves) + len(plain)) * PERIOD / 1e9)


@pytest.mark.parametrize("options", [FRAME_POINTERS, ["--call-graph=dwarf,1024"]])
def test_text_of_stacks_that_were_cut_is_warned_of(programs, threads_run, options):
    source = """void down(int n) {
        if (n) down(n - 1); else for (volatile int i = 0; i < 3e7; i++);
    }
    int main(void) { down(200); }"""
    Path("deep.c").write_text(source)
    path = record(["-N", *options], build(Path("deep.c").resolve(), "-O0"))
    assert "partial-stacks" in codes(snapshot("-", input=script(path)), "warning")
    assert "partial-stacks" not in codes(snapshot("-", input=script(threads_run)))


def test_an_event_without_stacks_has_no_totals_though_another_has_stacks(programs):
    faults = "-e", "page-faults/period=1,call-graph=fp/u"
    path = record(["-N", *faults], programs / "work")
    for document in snapshot(path), snapshot("-", input=script(path)):
        assert document["inclusive"] != "measured"
        assert "partial-stacks" in codes(document, "warning")


def test_the_events_of_each_kind_of_core_add_up(programs):
    def named(name):
        return f"cpu-clock/period={PERIOD},name={name}/u"

    names = {"x" * 18: "cpu_atom/cycles/Pu", "y" * 18: "cpu_core/cycles/Pu"}
    path = record(["-N", "-e", named("x" * 18)], programs / "work", event=named("y" * 18))
    for old, new in names.items():
        Path(path).write_bytes(Path(path).read_bytes().replace(old.encode(), new.encode()))
    text = script(path)
    assert all(name in text for name in names.values())
    for document in snapshot(path), snapshot(export("json", path)), snapshot("-", input=text):
        assert (document["metric"], document["samples"]) == ("cycles", len(text.splitlines()))


@pytest.mark.parametrize("stacks", [[], FRAME_POINTERS])
@pytest.mark.parametrize(
    "fields", ["+addr", "comm,tid,period,event,ip,sym,dso", "comm,period,event,ip,sym,dso"]
)
def test_other_fields_of_perf_script_change_no_figure(programs, stacks, fields):
    path = record(["-Nd", *stacks], programs / "work", event="page-faults/period=3/u")
    expected = Counter(
        re.findall(r"^ *page-faults\S*\s+\w+ (\S+)", script(path, "-F", "event,ip,sym"), re.M)
    )
    expected.pop("[unknown]", None)
    found = Counter()
    for function in snapshot("-", input=script(path, "-F", fields))["functions"]:
        found[function["symbol"]] += function["self"]
    assert expected and {name: found.get(name) for name in expected} == {
        name: 3 * count for name, count in expected.items()
    }
