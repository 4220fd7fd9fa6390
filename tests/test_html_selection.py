"""Selecting in the page: the figures are those of the samples, and of the command line."""

import re
from collections import Counter
from pathlib import Path

import pytest

from support.command import anyprof, build
from support.page_marks import in_both_browsers
from support.scenario import CALLS, STACKS, Scenario, csv_rows
from support.timed_run import Sample, random_run, self_and_total, write_run

Keys = pytest.importorskip("selenium.webdriver.common.keys").Keys

WORTHS = {"cpu": 0.01, "page-faults": 3}


def number(text):
    return 0 if text == "–" else float(text.split()[0].replace(",", ""))


def shown_range(page):
    return re.search(r"During (\S+) s", page.text("#trail"))[1]


def within(samples, during):
    first, end = (round(1000 * float(seconds)) for seconds in during.split(".."))
    return [sample for sample in samples if first <= sample.milliseconds < end]


def assert_shows(page, samples, *options, metric="cpu"):
    def count(amount):
        return round(amount / WORTHS[metric])

    samples = [sample for sample in samples if sample.metric == metric]
    rows = page.grid("#functions")
    shown = {r["Function"]: (count(number(r["Self"])), count(number(r["Total"]))) for r in rows}
    assert shown == self_and_total(samples) != {}
    assert page.figures()["Samples"] == str(len(samples))
    assert shown == {
        row["name"]: (count(float(row["self"])), count(float(row["self"]) + float(row["children"])))
        for row in csv_rows(*options, f"--metric={metric}", "run.txt")
    }
    chosen = page.text("#chosen h2")
    calls = Counter(call for s in samples for call in set(zip(s.stack, s.stack[1:])))
    callers = {name: time for name, _, time in page.rows("#callers button") if name != chosen}
    assert {name: count(number(time)) for name, time in callers.items()} == {
        caller: n for (caller, callee), n in calls.items() if callee == chosen != caller
    }
    under_main = Counter(sample.stack[2] for sample in samples)
    labels = page.map(".frame[aria-level='4']", "e.ariaLabel.split(', ')")
    assert {name: count(number(time)) for name, time, *_ in labels} == under_main


@pytest.fixture
def samples():
    made = random_run()
    write_run(made)
    return made


@in_both_browsers
def test_a_range_tracks_and_a_metric_filter_every_view(page, samples):
    page.show("run.txt")
    page.drag("#lanes .row .lane", 0.6, 0.2)
    during = shown_range(page)
    assert [float(end) for end in during.split("..")] == pytest.approx([0.56, 1.68], abs=0.03)
    options, samples = [f"--during={during}"], within(samples, during)
    assert_shows(page, samples, *options)

    page.find("#lanes .name", "t101 (101)").click()
    page.find("#lanes .name", "t200 (200)").click()
    options.append("--thread=101|200")
    samples = [sample for sample in samples if sample.thread in (101, 200)]
    assert_shows(page, samples, *options)
    page.find("#metrics button", "page-faults").click()
    assert_shows(page, samples, *options, metric="page-faults")

    page.find("#processes-tab").click()
    faults = Counter(sample.process for sample in samples if sample.metric == "page-faults")
    cells = page.rows("#heat tbody tr")[0][1:3]
    assert [number(cell) for cell in cells] == [3 * faults[100], 3 * faults[200]]


def test_a_process_is_all_its_threads_and_the_keyboard_chooses_too(page, samples):
    page.show("run.txt")
    page.find("#lanes").send_keys(Keys.DOWN, Keys.DOWN, Keys.SPACE)
    page.find("#from").send_keys(Keys.BACKSPACE, "1.003", Keys.TAB)
    assert shown_range(page) == "1..2.8"
    samples = [sample for sample in within(samples, "1..2.8") if sample.process == 100]
    assert_shows(page, samples, "--during=1..2.8", "--process=100")


def test_a_page_of_a_range_offers_nothing_outside_it(page, samples):
    page.show("--during=0.503..1.999", "run.txt")
    page.drag("#lanes .row .lane", 0.5, 0.999)
    assert_shows(page, within(samples, shown_range(page)), f"--during={shown_range(page)}")


def test_focus_and_hide_leave_a_trail_that_undoes_them(page, samples):
    page.show("run.txt", function="alpha")
    page.find("#focus-function").click()
    focused = [sample for sample in samples if "alpha" in sample.stack]
    assert_shows(page, focused, "--focus=alpha")

    # Every stack starts in this library, which is no reason to hide it.
    page.find("#functions .name", "copy").click()
    page.find("#hide-library").click()
    assert page.texts(".chip") == ["Focus alpha", "Hide libc.so"]
    left = [sample for sample in focused if "copy" not in sample.stack]
    assert_shows(page, left, "--focus=alpha", "--ignore=libc.so")
    page.find(".chip").click()
    assert_shows(page, [s for s in samples if "copy" not in s.stack], "--ignore=libc.so")
    page.back()
    page.find("#trail .link", "Clear all").click()
    assert_shows(page, samples)


def test_libraries_are_shown_and_searched(page, samples):
    page.show("run.txt", search="libc")
    rows = {row["Function"]: row["Library"] for row in page.grid("#functions")}
    assert rows == {"copy": "libc.so", "start": "libc.so"}


def test_the_call_tree_opens_by_key_and_turns_over(page):
    def rows():
        levels = page.map("#tree .row", "e.ariaLevel")
        cells = ((row["Function"], row["Total"], row["Self"]) for row in page.grid("#tree"))
        return [(int(level), *row) for level, row in zip(levels, cells)]

    scenario = Scenario(CALLS)
    page.show(scenario.program, scenario.stacks(STACKS), view="tree")
    assert page.texts("#timeline, #metrics") == []
    page.find("#tree").send_keys(Keys.LEFT, Keys.LEFT, Keys.DOWN, Keys.RIGHT)
    assert rows() == [
        (1, "main", "2.00 s", "0.04 s"),
        (2, "seldom", "1.70 s", "–"),
        (2, "often", "0.26 s", "0.16 s"),
        (3, "work", "0.10 s", "0.10 s"),
    ]
    page.find("#invert").click()
    page.find("#tree .twist").click()
    assert rows()[:4] == [
        (1, "work", "1.00 s", "1.00 s"),
        (2, "seldom", "0.90 s", "–"),
        (2, "often", "0.10 s", "–"),
        (1, "helper", "0.80 s", "0.80 s"),
    ]
    page.find("#flame-tab").click()
    assert page.frames()[1:5] == [("work", 0.5), ("seldom", 0.45), ("main", 0.45), ("often", 0.05)]


def test_source_lines_follow_the_selection(page):
    scenario = Scenario(CALLS)
    choices = {"view": "source", "function": "work", "narrow": "hide function seldom"}
    page.show(scenario.program, scenario.stacks(STACKS), **choices)
    assert [row["Self"] for row in page.grid("#source") if row["Self"]] == ["0.10 s"]


def test_a_recording_has_waits_and_agrees_with_the_command_line(page):
    Path("nap.c").write_text(
        "#include <time.h>\n#include <unistd.h>\n"
        "int main(void) { usleep(300000); while (clock() < CLOCKS_PER_SEC / 10) {} }\n"
    )
    anyprof("record", "-o", "nap.rec", "--", build(Path("nap.c").resolve(), "-g"))
    page.show("nap.rec", metric="wall")
    assert page.texts("#lane-key .key") == ["running", "waiting"]
    page.drag("#lanes .row .lane", 0.1, 0.9)
    rows = csv_rows("--metric=wall", f"--during={shown_range(page)}", "nap.rec")
    expected = [float(row["self"]) for row in rows]
    shown = page.grid("#functions")[0]
    half_a_digit = 0.51 / 10 ** len(shown["Self"].split()[0].split(".")[1])
    assert number(shown["Self"]) == pytest.approx(max(expected), abs=half_a_digit)
    assert number(page.figures()["Wall time"]) == pytest.approx(sum(expected), abs=half_a_digit)


def test_the_rank_that_runs_on_shows_among_a_thousand(page):
    stack = "start", "main"
    ticks = [(tick, rank) for tick in range(4) for rank in range(1000)]
    ticks += [(tick, 750) for tick in range(4, 8)]
    page.show(write_run(Sample(r + 1, r + 1, 10 * tick, "cpu", stack) for tick, r in ticks))
    assert "1,000 processes" in page.text("#lane-map-ends")
    (alphas,) = page.map(
        "#lane-map",
        "[...e.getContext('2d').getImageData(e.width - 1, 0, 1, e.height).data]"
        ".filter((_, i) => i % 4 == 3)",
    )
    assert [row / len(alphas) for row, alpha in enumerate(alphas) if alpha] == [0.75]


def test_past_its_bound_the_page_prunes_light_stacks_and_keeps_the_totals(page):
    middle = ";".join(["down"] * 2100)
    lines = [f"main;f{i};{middle};leaf{i % 2} {1000 if i == 7 else 1}\n" for i in range(1000)]
    Path("deep.folded").write_text("".join(lines))
    page.show("deep.folded", sort="-total", function="f7")
    assert "the lightest stacks were pruned" in page.text("#selection-notice")
    rows = [(r["Function"], number(r["Self"]), number(r["Total"])) for r in page.grid("#functions")]
    assert set(rows[:5]) == {
        ("main", 0, 1999),
        ("down", 0, 1999),
        ("leaf1", 1499, 1499),
        ("f7", 0, 1000),
        ("leaf0", 500, 500),
    }
    page.find("#focus-function").click()
    totals = {row["Function"]: number(row["~Total"]) for row in page.grid("#functions")}
    assert totals == dict.fromkeys(["main", "f7", "down", "leaf1"], 1000)
