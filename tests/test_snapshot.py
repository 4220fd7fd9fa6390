"""The snapshot: what it holds, and that every report can be made from it."""

import itertools
import json
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest

from support.command import FIXTURES, ROOT, anyprof, arcs, codes, error, functions, report, run
from support.command import build_and_run, snapshot, symbol_table, tool
from support.gmon import Gmon
from support.saved import ARCS, CALLS, ENCODINGS, PROFILE, PROGRAM, TICKS
from support.saved import run_namesakes, write_profile, write_stacks

SCHEMA = json.loads((ROOT / "docs/snapshot.schema.json").read_text())
MANUAL = (ROOT / "man/anyprof-snapshot.5").read_text()


def save(path, *arguments):
    anyprof("--format=json", "-o", path, *arguments)
    return path


def inputs_named(name):
    if name == "namesakes":
        return [run_namesakes("-g"), "gmon.out"]
    if name == "inlined":
        return [build_and_run("saved/inlined.cc", "-O2", "-g", compiler="g++"), "gmon.out"]
    if name == "stacks":
        return [PROGRAM, write_stacks()]
    if name == "processes":
        return [PROGRAM, PROFILE, write_profile("a", rate=1000), write_profile("b", {"fact": 3})]
    if name == "no samples":
        return [PROGRAM, write_profile(ticks={})]
    if name == "blocks":
        leaf = symbol_table(PROGRAM)["leaf"][0]
        return [PROGRAM, PROFILE, Gmon().blocks({leaf + 16: 2**60 + 1}).write()]
    return [next((FIXTURES / name).glob("program*")), FIXTURES / name / "gmon.out"]


INPUTS = ["elf/x86_64", "elf/mips", "elf/aarch64-O2", "pe/x86_64"]
INPUTS += ["namesakes", "inlined", "stacks", "processes", "no samples", "blocks"]

VIEWS = ["", "-T", "-l", "-l -T", "-C", "-C -l", "-pleaf -qhelper", "-e helper -k helper/leaf"]
VIEWS += ["-N leaf", "--no-demangle", "-L --inline-file-names"]
VIEWS += [f"--format=top --by={rows}" for rows in ["function", "line", "file", "module", "process"]]
VIEWS += [f"--format={name}" for name in "json csv markdown dot callgrind pprof folded".split()]
VIEWS += ["--format=html --no-source"]  # Instructions need the binary.


def outcome(view, *inputs):
    result = anyprof(*view.split(), *inputs, text=False)
    # A misspelt symspec gets suggestions from among the unused functions too.
    return result.stdout, re.sub(rb"; the nearest.*", b"", result.stderr)


@pytest.mark.parametrize("name", INPUTS)
def test_every_report_is_the_same_as_from_the_originals(name):
    inputs = inputs_named(name)
    save("run.json", *inputs)
    for view in VIEWS:
        assert outcome(view, "run.json") == outcome(view, *inputs), view


@pytest.mark.parametrize("name", INPUTS)
def test_the_schema_describes_it(name):
    document = snapshot("-z", *inputs_named(name))
    jsonschema.validate(document, SCHEMA)
    assert set(document) == set(SCHEMA["properties"])
    for key, rows in document.items():
        if isinstance(rows, list) and rows:
            assert set(rows[0]) <= set(SCHEMA["properties"][key]["items"]["properties"])


def test_the_manual_names_every_key():
    words = set(re.findall(r"\w+", "".join(re.findall(r"(?m)^\.(?:It )?Ic( .*)", MANUAL))))
    for key, value in SCHEMA["properties"].items():
        assert {key, *value.get("items", value).get("properties", [])} <= words


def test_the_manuals_examples():
    tool("jq")
    save("run.json", PROGRAM, write_profile(ticks={"leaf": 250, "helper": 50}))
    top, lines = re.findall(r"(?s)\.Bd [^\n]*\n(.*?)\.Ed", MANUAL.replace("\\e", "\\"))
    assert run("sh", "-c", top).stdout.startswith("2.5 leaf\n0.5 helper\n")
    rows = [line.split() for line in run("sh", "-c", lines).stdout.splitlines()]
    assert sum(float(time) for time, _ in rows) == pytest.approx(3)
    assert all(re.search(r"program\.c:\d+$", place) for _, place in rows)


def test_the_keys_for_scripts():
    document = snapshot(PROGRAM, write_profile())
    assert (document["anyprof"], document["unit"], document["total"]) == (2, "seconds", 3.05)
    assert document["inclusive"] == "estimated"
    assert [(p["name"], p["total"]) for p in document["processes"]] == [("gmon.out", 3.05)]
    found = functions(document)
    assert {name: f["self"] * 100 for name, f in found.items() if f["self"]} == pytest.approx(TICKS)
    assert {name: f["calls"] for name, f in found.items()} == {**CALLS, "main": 0}
    assert found["fact"]["self_calls"] == 5
    assert found["helper"]["children"] == pytest.approx(2.23 * 12 / 36)
    assert found["helper"]["file"].endswith("program.c")
    assert int(found["leaf"]["address"], 16) == symbol_table(PROGRAM)["leaf"][0]
    assert arcs(document) == ARCS
    ends = [(arc["caller"], arc["callee"]) for arc in document["arcs"]]
    assert ends == sorted(ends)


def test_calls_are_null_where_they_were_not_counted():
    document = snapshot(PROGRAM, write_stacks())
    assert document["inclusive"] == "measured"
    assert {f["calls"] for f in document["functions"]} == {None}
    assert arcs(document) == {("main", "helper"): None, ("helper", "leaf"): None}


@pytest.mark.parametrize("name", ["elf/x86_64", "inlined"])
def test_unused_functions(name):
    inputs = inputs_named(name)
    save("all.json", "-z", *inputs)
    for view in ["-z", "", "-z -T", "-z --format=json", "--format=json", "-l", "-lz", "-r"]:
        assert outcome(view, "all.json") == outcome(view, *inputs), view
    assert "unused functions" in anyprof("-z", save("used.json", *inputs)).stderr


def test_options_leave_the_exact_data_alone():
    inputs = inputs_named("namesakes")
    options = ["-pmain", "-k", "main/_Z5otherv", "-N", "_Z5otherv", "--no-demangle", "-qnosuch"]
    save("narrow.json", *options, *inputs)
    assert report("--format=json", "narrow.json") == report("--format=json", *inputs)


def test_warnings_about_the_data_come_back():
    Path("damaged").write_bytes(PROFILE.read_bytes()[:100])
    Path("run").mkdir()
    shutil.move("damaged", "run/gmon.out.1")
    shutil.copy(PROFILE, "run/gmon.out.2")
    original = anyprof("--format=json", "-o", "run.json", PROGRAM, "run").stderr
    assert "gmon.out.1" in original
    assert anyprof("run.json").stderr == original
    anyprof("--strict", "run.json", status=1)


def test_a_version_1_file_still_opens():
    path = FIXTURES / "saved/version-1.json"
    document = snapshot(path)
    jsonschema.validate(document, SCHEMA)
    assert arcs(document) == ARCS
    seconds = {name: f["self"] for name, f in functions(document).items() if f["self"]}
    assert seconds == pytest.approx({"leaf": 2.26, "helper": 0.72, "pong": 0.09, "fact": 0.02})
    assert "leaf (program.c:24 @ " in anyprof("-l", path).stdout


def three_nodes():
    """Snapshots with different functions, rates, orders of calls and diagnostics."""
    write_profile("a", {"leaf": 5}, {("main", "helper"): 1, ("helper", "leaf"): 2})
    write_profile("b", {"fact": 7}, dict(reversed(ARCS.items())), rate=1000)
    write_profile("c", {}, {("ping", "pong"): 3})
    return [save(f"{name}.json", PROGRAM, name) for name in "abc"]


def assert_merge_in_any_way(files):
    expected = anyprof("--format=json", *files).stdout
    for first, second, third in itertools.permutations(files):
        assert anyprof("--format=json", first, second, third).stdout == expected
        assert anyprof("--format=json", save("pair.json", first, second), third).stdout == expected
    return json.loads(expected)


def test_snapshots_merge_in_any_order_and_grouping():
    document = assert_merge_in_any_way(three_nodes())
    assert document["total"] == pytest.approx(0.057)
    assert arcs(document)["main", "helper"] == 13
    assert [process["name"] for process in document["processes"]] == ["a", "b", "c"]
    assert "executable-mismatch" not in codes(document)


def test_stacks_and_estimates_merge_in_any_way():
    files = [save("stacks.json", PROGRAM, write_stacks())] + three_nodes()[:2]
    assert assert_merge_in_any_way(files)["inclusive"] == "estimated"


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_different_builds_are_not_merged_in_silence(build_id):
    flags = ["-g", f"-Wl,--build-id={build_id}"]
    files = [
        save(f"{size}.json", run_namesakes(*flags, f"-falign-functions={size}", "-O1"), "gmon.out")
        for size in (1, 64, 256)
    ]
    assert "executable-mismatch" in codes(assert_merge_in_any_way(files), "warning")


@pytest.mark.parametrize("options", ["-b", "-bp"])
def test_a_snapshot_and_a_raw_profile_of_another_build_without_ids(options):
    flags = "-g", "-O1", "-Wl,--build-id=none"
    saved = save("old.json", run_namesakes(*flags, "-falign-functions=1"), "gmon.out")
    program = run_namesakes(*flags, "-falign-functions=256")
    for profiles in itertools.permutations([saved, "gmon.out"]):
        assert "different builds" in anyprof(options, program, *profiles).stderr


def test_a_program_with_no_build_id_may_have_another_path_on_each_node():
    run(tool("objcopy"), "-R", ".note.gnu.build-id", PROGRAM, "program")
    Path("node").mkdir()
    shutil.copy("program", "node")
    shutil.copy(PROFILE, "second.out")
    files = [save("a.json", "program", PROFILE), save("b.json", "node/program", "second.out")]
    document = snapshot(*files)
    assert [module["build_id"] for module in document["modules"]] == [None]
    assert arcs(document) == {arc: 2 * count for arc, count in ARCS.items()}
    assert not codes(document, "warning")


def test_a_snapshot_adds_to_raw_profiles():
    first = save("first.json", PROGRAM, write_profile())
    document = snapshot(first, PROGRAM, shutil.copy("gmon.out", "second.out"))
    assert arcs(document) == {arc: 2 * count for arc, count in ARCS.items()}
    assert (document["total"], len(document["modules"])) == (6.1, 1)
    assert not codes(document, "warning")


def test_a_merged_snapshot_among_its_parts_counts_each_once():
    parts = three_nodes()
    assert "repeated-process" not in codes(snapshot(save("all.json", *parts)))
    document = snapshot("all.json")
    for files in itertools.permutations(["all.json", *parts[:2]]):
        merged = snapshot(*files)
        assert "repeated-process" in codes(merged, "note")
        assert {**merged, "diagnostics": []} == {**document, "diagnostics": []}


def test_a_node_that_left_an_empty_snapshot_is_named():
    Path("nodes").mkdir()
    save("nodes/alpha.json", PROGRAM, write_profile())
    Path("nodes/settings.json").write_text('{"steps": 10}')
    assert report("nodes") == report("nodes/alpha.json")
    Path("nodes/beta.json").touch()
    assert re.search(r"left out nodes/beta\.json.*empty.*skipped-file", anyprof("nodes").stderr)


def test_units_do_not_mix():
    cycles = save("cycles.json", PROGRAM, write_profile(unit=b"cycles", letter=b"c"))
    assert "cycles" in error(save("seconds.json", PROGRAM, PROFILE), cycles)


def with_floats(text):
    return json.dumps(json.loads(text, parse_int=float))


def through_jq(text):
    return subprocess.check_output([tool("jq"), "-S", "."], input=text, text=True)


REWRITES = {
    **ENCODINGS,
    "jq": lambda text: through_jq(text).encode(),
    "python": lambda text: json.dumps(json.loads(text), indent=4, sort_keys=True).encode(),
    "reversed": lambda text: json.dumps(dict(reversed(json.loads(text).items()))).encode(),
    "floats": lambda text: with_floats(text).encode(),
    "new keys": lambda text: text.replace("{", '{"later":[1,{"a":null}],').encode(),
}


@pytest.mark.parametrize("rewrite", REWRITES)
def test_64_bits_survive_other_tools(rewrite):
    shutil.copy(PROGRAM, "prögram€")
    document = snapshot("prögram€", *inputs_named("blocks")[1:])
    assert document["blocks"][0]["count"] == str(2**60 + 1)
    document["call_sites"][0]["count"] = document["track_calls"][0]["counts"][0] = str(2**62 + 1)
    Path("run.json").write_text(json.dumps(document))
    text = report("--format=json", "run.json")
    assert max(arc["count"] for arc in json.loads(text)["arcs"]) == 2**62 + 1
    Path("rewritten.json").write_bytes(REWRITES[rewrite](text))
    assert report("--format=json", "rewritten.json") == text


def refusal(document):
    text = document if isinstance(document, str) else json.dumps(document)
    Path("bad.json").write_text(text)
    message = error("bad.json")
    assert "bad.json" in message
    return message


@pytest.fixture
def document():
    return json.loads((FIXTURES / "saved/version-1.json").read_text())


def test_a_newer_version_is_named_whatever_else_changed(document):
    del document["anyprof"]
    assert "newer anyprof" in refusal({**document, "samples": "packed", "anyprof": 3})


@pytest.mark.parametrize(
    "section, key, value, fault",
    [
        ("functions", "module", 9, "not there"),
        ("functions", "address", "11c9", "not an address"),
        ("functions", "symbol", None, "not text"),
        ("functions", "symbol", "a\0b", "not text"),
        ("functions", "is_local", 1, "neither true nor false"),
        ("functions", "symbol_rank", 10**6, "symbol_count"),
        ("sources", "caller", 0, "does not come before"),
        ("stacks", "caller", 0, "does not come before"),
        ("stacks", "location", 10**6, "not there"),
        ("locations", "function", 10**6, "not there"),
        ("locations", "source", 2**32, "out of range"),
        ("samples", "stack", 10**6, "not there"),
        ("samples", "weight", -1, "not a whole number"),
        ("samples", "weight", 0.5, "not a whole number"),
        ("samples", "weight", 2**53, "rounded"),
        ("samples", "weight", str(2**64), "64 bits"),
        ("samples", "rate", 0, "out of range"),
        ("samples", "rate", 10**6, "does not fit"),
        ("call_sites", "callee", 10**6, "not there"),
        ("call_sites", "count", None, "not a whole number"),
        ("blocks", "location", 10**6, "not there"),
        ("processes", "calls", [], "different lengths"),
        ("processes", "functions", [0, 0], "out of order"),
        ("processes", "weight", 1, "weighs less"),
    ],
)
def test_a_bad_value_is_named(document, section, key, value, fault):
    document[section][0][key] = value
    message = refusal(document)
    assert f"{section}[0]" in message and fault in message


def test_edits_that_void_the_indexes(document):
    by_time = sorted(document["functions"], key=lambda function: function["self"])
    assert "out of order" in refusal({**document, "functions": by_time})
    assert "add up" in refusal({**document, "samples": []})
    assert "add up" in refusal({**document, "processes": document["processes"][1:]})
    assert "is not an array" in refusal({**document, "functions": {}})
    del document["locations"]
    assert 'no "locations"' in refusal(document)


@pytest.mark.parametrize("key", ["self", "calls"])
def test_an_edit_to_a_derived_figure_is_not_ignored(document, key):
    functions(document)["leaf"][key] *= 2
    assert f'"{key}"' in refusal(document)
    del functions(document)["leaf"][key]
    Path("lean.json").write_text(json.dumps(document))
    leaf = functions(snapshot("lean.json"))["leaf"]
    assert (leaf["self"], leaf["calls"]) == (pytest.approx(2.26), 36)


def test_broken_json(document):
    text = json.dumps(document, indent=1)
    for end in range(20, len(text), len(text) // 40):
        assert "cut short" in refusal(text[:end])
    assert "more follows" in refusal(text + text)
    assert "comes before" in refusal("anyprof: warning: no samples\n" + text)
    assert "line 3 " in refusal(text.replace('"seconds"', "seconds"))
    assert "twice" in refusal(text.replace('"blocks"', '"samples"'))


def test_only_diagnostics_about_the_data_are_given_again():
    run(tool("strip"), "-g", "-o", "program", PROGRAM)
    options = ["-l", "-pabsent", "--ignore=absent"]
    first = snapshot(*options, "program", write_profile(ticks={}))
    assert codes(first, "warning") == {"no-lines", "unmatched-symspec", "no-match", "no-samples"}
    Path("first.json").write_text(json.dumps(first))
    merged = snapshot("first.json", save("second.json", "program", write_profile()))
    assert codes(merged) == {"library-time", "narrowed"}
