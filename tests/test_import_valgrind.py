"""Real runs under Callgrind and Cachegrind, judged by their own annotators and by the source."""

import gzip
import re
from collections import Counter
from pathlib import Path

import pytest

from support.command import FIXTURES, anyprof, arcs, build, codes, error, functions, report, run
from support.command import snapshot, tool
from support.consumers import annotate

STEPS = 90_000
OWN = "leaf", "often", "seldom", "work", "main"


def compile_work(output, *flags):
    source = FIXTURES / "imports" / "work.c"
    return build(source, "-O1", "-g", "-pthread", f"-DSTEPS={STEPS}", *flags, output=output)


def valgrind(program, output, *options, name="callgrind", arguments=()):
    words = f"--tool={name}", f"--{name}-out-file={output}", *options
    run(tool("valgrind"), "-q", *words, program, *arguments)
    return Path(output)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_work(tmp_path_factory.mktemp("valgrind") / "work")


@pytest.fixture(scope="module")
def base(program):
    return valgrind(program, program.with_name("base.out"))


def judged(text):
    """The total, and the cost of each function of work.c, from an annotator's first column."""
    text = text.replace(",", "")
    costs = Counter()
    for cost, name in re.findall(r"^ *(\d+) .*work\.c:([\w']+)", text, re.M):
        costs[name] += int(cost)
    return int(re.search(r"(\d+) .*PROGRAM TOTALS", text)[1]), costs


def own_costs(document, *keys):
    found = [f for f in document["functions"] if (f["file"] or "").endswith("work.c")]
    return +Counter({f["symbol"]: sum(f[key] for key in keys) for f in found})


def figures(document):
    return document["total"], own_costs(document, "self")


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--dump-instr=yes", "--collect-jumps=yes"],
        ["--compress-strings=no", "--compress-pos=no"],
        ["--separate-recs=1"],
    ],
)
def test_costs_are_those_of_callgrind_annotate(program, options):
    path = valgrind(program, "out", *options)
    document = snapshot(path)
    assert (document["unit"], codes(document, "warning")) == ("Ir", set())
    assert figures(document) == judged(annotate(path, "--auto=no"))
    inclusive = judged(annotate(path, "--auto=no", "--inclusive=yes"))[1]
    ours = own_costs(document, "self", "children")
    assert [ours[name] for name in OWN] == [inclusive[name] for name in OWN]


def test_deeper_levels_of_recursion_are_a_row_of_their_own(base):
    """As in callgrind_annotate. Its inclusive cost counts each level again, and ours does not."""
    document = snapshot(base)
    own, judged_own = own_costs(document, "self"), judged(annotate(base, "--auto=no"))[1]
    assert own["descend'2"] == judged_own["descend'2"] > 0
    totals = own_costs(document, "self", "children")
    assert totals["descend'2"] == totals["descend"] - own["descend"]


def test_calls_are_those_of_the_source(base):
    document = snapshot(base)
    calls = arcs(document)
    assert [calls[caller, "leaf"] for caller in ("often", "seldom")] == [9, 1]
    assert functions(document)["leaf"]["calls"] == 11
    assert document["inclusive"] == "measured"


def test_lines_are_those_of_callgrind_annotate(base):
    source = (FIXTURES / "imports" / "work.c").read_text().splitlines()
    loop = next(line for line in source if "MORE_STEPS; i++" in line)
    cost = re.search(r"([\d,]+) +" + re.escape(loop.strip()), annotate(base))[1].replace(",", "")
    rows = report("--format=csv", "--by=line", base).splitlines()
    (row,) = [row for row in rows if re.search(rf"work\.c[:,]{source.index(loop) + 1}\b", row)]
    assert cost in row.split(",")


def test_each_event_is_a_metric(program):
    path = valgrind(program, "out", "--cache-sim=yes", "--branch-sim=yes")
    # The annotator's total is the summary, which here has a few instructions that no line has.
    path.write_text(path.read_text().replace("summary:", "# summary:"))
    for event in "Ir", "Dw", "D1mr", "Bc":
        text = annotate(path, "--auto=no", f"--show={event}", f"--sort={event}")
        total, costs = judged(text)
        assert figures(snapshot(f"--metric={event}", path)) == (total, +costs)


def test_cachegrind(program):
    path = valgrind(program, "out", "--cache-sim=yes", name="cachegrind")
    text = run(tool("cg_annotate"), "--threshold=0", "--auto=no", "--show=Ir", path).stdout
    document = snapshot(path)
    assert figures(document) == judged(text)
    assert codes(document, "warning") == set()
    path.write_text(path.read_text().split("summary:")[0])
    assert "truncated" in codes(snapshot(path), "warning")


def test_a_file_for_each_thread(program):
    valgrind(program, "out", "--separate-threads=yes", arguments=["threads"])
    paths = sorted(Path().glob("out-*"))
    totals = [judged(annotate(path, "--auto=no"))[0] for path in paths]
    document = snapshot(*paths)
    assert sorted(thread["total"] for thread in document["threads"]) == sorted(totals)
    assert functions(document)["leaf"]["calls"] == 33
    Path("run.json").write_text(report("--format=json", *paths))
    for inputs in paths, ["run.json"], ["run.json", *paths]:
        text = anyprof("--by=thread", *inputs).stdout
        assert "(1 process)" in text and f"{sum(totals):,} Ir" in text


@pytest.mark.parametrize("combine", ["yes", "no"])
def test_parts_add_up_to_the_whole_run(program, base, combine):
    valgrind(program, "out", "--dump-before=seldom", f"--combine-dumps={combine}")
    document, whole = snapshot(*Path().glob("out*")), judged(annotate(base, "--auto=no"))[1]
    assert own_costs(document, "self") == whole
    inclusive = judged(annotate(base, "--auto=no", "--inclusive=yes"))[1]
    assert own_costs(document, "self", "children")["work"] == inclusive["work"]
    assert functions(document)["work"]["calls"] == 1
    assert "(1 process)" in report("--by=process", *Path().glob("out*"))


def test_two_runs_with_one_process_id_stay_two(base):
    Path("again").write_text("# Another run.\n" + base.read_text())
    Path("first").write_text(base.read_text())
    assert "(2 processes)" in report("--by=process", "first", "again")


def test_standard_input_and_gzip(base):
    expected, packed = judged(annotate(base, "--auto=no")), gzip.compress(base.read_bytes())
    Path("packed").write_bytes(packed)
    assert figures(snapshot("packed")) == expected
    for data in base.read_bytes(), packed:
        assert figures(snapshot("-", input=data, text=False)) == expected


def test_the_callgrind_export_keeps_measured_costs(base):
    anyprof("--format=callgrind", "-o", "again", base)
    inclusive = judged(annotate(base, "--auto=no", "--inclusive=yes"))[1]
    document = snapshot("again")
    assert (document["unit"], figures(document)) == ("Ir", judged(annotate(base, "--auto=no")))
    assert document["inclusive"] == "measured"
    ours = own_costs(document, "self", "children")
    assert [ours[name] for name in OWN] == [inclusive[name] for name in OWN]
    assert arcs(document)["often", "leaf"] == 9
    report("diff", "--fail-over=1", base, "again")


def test_stacks_are_marked_as_estimated(base):
    lines = anyprof("--format=folded", base).stdout.splitlines()
    assert {line.split(";")[0] for line in lines} == {"<estimated from call counts>"}


def test_the_gate_passes_a_rerun(program, base):
    assert "pass" in report("diff", "--fail-over=1", base, valgrind(program, "out")).lower()


def test_the_gate_fails_on_two_percent_and_names_the_function(base):
    """A turn of seldom's loop is about a quarter of what one step costs the whole program."""
    new = valgrind(compile_work("work", f"-DMORE_STEPS={STEPS * 85 // 1000}"), "out")
    before, after = (judged(annotate(path, "--auto=no"))[0] for path in (base, new))
    assert 1.015 < after / before < 1.025
    result = anyprof("diff", "--fail-over=1", base, new, status=2)
    assert "seldom" in result.stdout and "in 1 function" in result.stdout


@pytest.mark.parametrize("extra", [0, 4], ids=["between lines", "within a line"])
def test_a_cut_file_gives_its_whole_lines_and_fails_the_gate(base, extra):
    text = base.read_text()
    end = re.compile(r"\n[-+*\d]+ \d{5,}\n").search(text, text.index("work.c")).start() + 1
    Path("lines").write_text(text[:end].replace("summary:", "# summary:"))
    Path("cut").write_text(text[: end + extra])
    document = snapshot("cut")
    assert "truncated" in codes(document, "warning")
    assert document["total"] == judged(annotate("lines", "--auto=no"))[0]
    assert "cut short" in anyprof("diff", "--fail-over=1", base, "cut", status=1).stderr


def test_a_lost_line_is_an_error(base):
    Path("damaged").write_text(re.sub(r"(\nfn=.*\n)\d+ \d+\n", r"\1", base.read_text(), count=1))
    assert "do not add up" in error("damaged")


def test_the_source_of_a_function_with_no_prologue_is_shown():
    lines = "volatile int sink;", "int main(void)", "{", "    sink = 7;", "    return 0;", "}"
    Path("plain.c").write_text("\n".join(lines) + "\n")
    path = valgrind(build(Path("plain.c").resolve(), "-O2", "-g"), "out")
    assert "sink = 7;" in report("--source=main", path)
