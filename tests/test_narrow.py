"""--focus and --ignore."""

from pathlib import Path

import pytest
from pytest import approx

from support.command import anyprof, codes, error, snapshot
from support.consumers import export
from support.page_data import page_data
from support.scenario import CALLS, STACKS, TICKS, Scenario, column, csv_rows, folded


@pytest.mark.parametrize(
    "focus, ignore", [("seldom", None), (None, "often"), ("work", "seldom"), ("help|oft", None)]
)
def test_with_stacks_whole_samples_are_chosen(focus, ignore):
    options = [f"--focus={focus}"] * bool(focus) + [f"--ignore={ignore}"] * bool(ignore)
    expected = {
        stack: ticks
        for stack, ticks in STACKS.items()
        if any(word in name for name in stack for word in (focus or "").split("|"))
        and ignore not in stack
    }
    path = Scenario(CALLS).stacks(STACKS)
    assert folded(*options, "program", path) == expected
    [process] = snapshot(*options, "program", path)["processes"]
    assert process["total"] == approx(sum(expected.values()) / 100)


def test_without_stacks_focus_keeps_callees_whole_and_inflates_nothing():
    operands = "--focus=seldom", "program", Scenario(CALLS).gmon(TICKS)
    rows = csv_rows(*operands)
    assert [row["name"] for row in rows] == ["work", "helper", "seldom"]
    assert column(rows, "self") == {"work": 1, "helper": 0.8}
    assert column(rows, "children") == approx({"seldom": 0.9})
    assert column(rows, "calls") == {"work": 10, "helper": 4, "seldom": 2}
    assert {stack[1:]: count for stack, count in folded(*operands).items()} == {
        ("main", "seldom", "helper"): 80,
        ("main", "seldom", "work [split]"): 10,
        ("<left out>", "work [split]"): 90,
    }
    assert "left out 0.20 of 2.00 seconds (10.0%)" in anyprof("--format=top", *operands).stdout


def test_without_stacks_ignore_drops_what_only_the_ignored_calls():
    rows = csv_rows("--ignore=seldom", "program", Scenario(CALLS).gmon(TICKS))
    assert column(rows, "self") == {"work": 1, "often": 0.16, "main": 0.04}
    assert column(rows, "children") == approx({"often": 0.9, "main": 1.06})


@pytest.mark.parametrize("format", ["csv", "callgrind", "dot", "folded", "json", "html"])
def test_every_format_is_narrowed(format):
    scenario = Scenario({("main", "wanted"): 1, ("main", "unwelcome"): 1})
    path = scenario.gmon({"wanted": 5, "unwelcome": 5})
    text = anyprof(f"--format={format}", "--ignore=unwel", "program", path).stdout
    text = str(page_data(text)) if format == "html" else text
    assert "wanted" in text and "unwelcome" not in text


@pytest.mark.parametrize("has_stacks", [False, True])
def test_a_narrowed_snapshot_is_consistent(has_stacks):
    scenario = Scenario(CALLS)
    write, ticks = (scenario.stacks, STACKS) if has_stacks else (scenario.gmon, TICKS)
    path = export("json", "--focus=seldom", "program", write(ticks, "one"), write(ticks, "two"))
    document = snapshot(path)
    each = 1.7 if has_stacks else 1.8
    assert [process["total"] for process in document["processes"]] == approx([each, each])
    assert document["total"] == approx(2 * each) and "narrowed" in codes(document)


@pytest.mark.parametrize("pattern", ["_ZN4Grid", r"step\(int\)", "Grid<d", "^Grid::step$"])
def test_a_pattern_may_use_any_form_of_the_name(pattern):
    symbol = "_ZN4GridIdE4stepEi"
    path = Scenario({("main", symbol): 1}).gmon({"main": 1, symbol: 2})
    rows = csv_rows(f"--focus={pattern}", "program", path)
    assert column(rows, "self") == {"Grid<double>::step(int)": 0.02}


@pytest.mark.parametrize("option", ["--focus", "--ignore"])
def test_a_useless_pattern_is_reported(option):
    operands = "--format=top", "program", Scenario(CALLS).gmon(TICKS)
    assert f"{option}=absent matches no function" in anyprof(f"{option}=absent", *operands).stderr
    assert "not a regular expression" in error(f"{option}=work(", *operands)
    assert "empty" in error(f"{option}=", *operands)


@pytest.mark.parametrize("option", ["--focus", "--ignore"])
def test_a_repeated_expression_means_either(option):
    scenario = Scenario(CALLS)
    operands = "--format=csv", "program", scenario.stacks(STACKS)
    both = anyprof(f"{option}=seldom", f"{option}=often", *operands).stdout
    assert both == anyprof(f"{option}=seldom|often", *operands).stdout
    assert both != anyprof(f"{option}=often", *operands).stdout


def test_a_library_is_not_on_every_stack_though_its_first_function_has_its_name():
    start = "\t1 __libc_start_main (/lib/libc.so.6)\n\n"
    own, library = "\t2 main (/bin/app)\n", "\t3 qsort (/lib/libc.so.6)\n"
    stacks = own + start, own + start, library + own + start
    Path("script").write_text("".join("app 7 1.0: cycles:\n" + stack for stack in stacks))
    assert snapshot("--ignore=libc", "script")["total"] == 2
    assert snapshot("--focus=libc", "script")["total"] == 1
