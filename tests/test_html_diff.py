"""The page of anyprof diff."""

import re

import pytest

from support.page_marks import in_both_browsers
from support.scenario import CALLS, STACKS, Scenario

HOSTILE = "</script><img src=x>"
BASE = {"work": 1000, "helper": 2000, "often": 500}
NEW = {"work": 3000, "helper": 1000, "often": 502, HOSTILE: 400}


@pytest.fixture
def operands():
    """Three trials a side. The new side has one more function, and calls `work` twice as often."""
    words = []
    more = {**CALLS, ("main", HOSTILE): 1, ("often", "work"): 19}
    for side, calls, ticks in ("base", CALLS, BASE), ("new", more, NEW):
        scenario = Scenario(calls)
        words += ["--vs"] * bool(words) + [scenario.program.rename(side)]
        for i in -1, 0, 1:
            words.append(
                scenario.gmon({n: t + 10 * i for n, t in ticks.items()}, f"{side}.{i + 1}")
            )
    return words


def test_it_shows_what_grew_and_shrank_and_the_verdict(page, operands):
    page.show("diff", "--fail-over=10", *operands, status=2)
    assert page.text("#verdict.regression h2").startswith("Verdict: regression.")
    assert page.text("h1") == "base → new"
    reasons = [re.sub(" ± .*%", "", text) for text in page.texts("#verdict li")]
    assert reasons == [
        "work: self time grew by 200.0%, past --fail-over=10",
        f"{HOSTILE}: self time grew from nothing, past --fail-over=10",
        "Total: time grew by 40.1%, past --fail-over=10",
    ]
    assert page.texts(".of-time .values") == [
        "9.90 s, 10.00 s, 10.10 s",
        "29.90 s, 30.00 s, 30.10 s",
    ]
    totals = page.figures()
    assert (totals["Base"], totals["New"]) == ("35.00 s", "49.02 s")
    assert totals["Change"].startswith("+40.1% ± ")
    assert page.texts("#grew .name") == ["work", HOSTILE, "often"]
    assert page.texts("#shrank .name") == ["helper"]
    tones = page.map(".changes .c-change", "e.classList[1]")
    assert tones == ["grew", "grew", "unclear", "shrank"]

    work, added, helper, *_ = page.rows("#functions .row")
    assert work[:3] == ["workregression", "10.00 s", "30.00 s"]
    assert work[4:] == ["+200.0%", "+20.00 s", "+100.0%"]
    assert re.fullmatch(r"\+20\.00 s ± [01]\.\d\d s", work[3])
    assert added[:3] == [f"{HOSTILE}regressionnew", "–", "4.00 s"]
    assert helper[3].startswith("−10.00 s ± ") and helper[4] == "−50.0%"


def test_it_sorts_searches_and_selects(page, operands):
    page.show("diff", *operands)
    assert not re.search("verdict|pass|regression", page.text("#page"), re.I)
    page.find(".c-growth button").click()
    assert page.texts("#functions .name")[:3] == [HOSTILE, "work", "often"]
    page.find("#search").send_keys("help")
    assert page.texts("#functions .name") == ["helper"]
    page.find("#grew .name", "often").click()
    assert "within the noise" in page.text("#chosen")
    page.driver.back()
    page.wait(lambda: page.text("#chosen h2") == "work")


def test_a_regression_in_calls_alone_leads_with_calls(page, operands):
    page.show("diff", "--fail-calls-over=10", *operands, status=2)
    assert page.text("#grew-measure") == "calls"
    assert page.rows("#grew button")[0] == ["work", "", "+10"]


@in_both_browsers
def test_stacks_show_through_which_caller_it_grew(page):
    scenario = Scenario(CALLS)
    changes = {("main", "often", "work"): 110, ("main", "seldom", "helper"): 0}
    base = [scenario.stacks(STACKS, f"base{i}") for i in range(2)]
    new = scenario.stacks({k: n for k, n in {**STACKS, **changes}.items() if n}, "new")
    page.show("diff", scenario.program, *base, "--vs", scenario.program, new, view="flame")
    assert page.text("h1") == "program"
    assert {row["Function"]: row["With callees"] for row in page.grid("#functions")} == {
        "main": "+0.200 s",
        "often": "+1.000 s",
        "seldom": "−0.800 s",
        "work": "+1.000 s",
        "helpervanished": "−0.800 s",
    }
    assert page.rows("#callers button") == [
        ["often", "0.100 s → 1.100 s", "+1.000 s"],
        ["seldom", "0.900 s → 0.900 s", "0.000 s"],
    ]
    assert page.frames()[2:] == [("often", 0.57), ("work", 0.5), ("seldom", 0.41), ("work", 0.41)]
    assert page.texts(".frame.more") == ["main", "often", "work"]
    page.find("#widths option[value=base]").click()
    page.find("#invert").click()
    assert page.map(".frame[aria-level='2']", "e.ariaLabel")[:3] == [
        "work, 1.000 s → 2.000 s (+1.000 s, +100.0%)",
        "helper, 0.800 s → 0.000 s (−0.800 s, −100.0%)",
        "often, 0.160 s → 0.160 s (0.000 s, 0.0%)",
    ]


def test_badges_keep_their_words_in_a_narrow_window(page, operands):
    page.resize(390, 700)
    page.show("diff", "--fail-over=10", *operands, status=2)
    assert page.map("#functions .badge", "e.scrollWidth <= e.clientWidth") == [True] * 3
    assert page.map("html", "e.scrollWidth <= e.clientWidth") == [True]


def test_shares_and_a_limit(page, operands):
    page.show("diff", "--normalize", "--limit=2", *operands)
    rows = [(row["Function"], row["Base"], row["New"]) for row in page.grid("#functions")]
    assert rows == [("helper", "57.1%", "20.4%"), ("work", "28.6%", "61.2%")]
    assert "--limit left out" in page.text("#verdict")


def test_profiles_with_no_samples_are_inconclusive(page):
    scenario = Scenario(CALLS)
    side = scenario.program, scenario.gmon({})
    page.show("diff", "--fail-over=10", *side, "--vs", *side)
    assert "no samples" in page.text("#verdict.inconclusive h2")
    assert not re.search("NaN|undefined|null|Infinity", page.text("#page"))
