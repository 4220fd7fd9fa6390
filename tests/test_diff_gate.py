"""The gate's rule and exit statuses. unit/test_gate.c measures its error rates."""

import math
import re
from pathlib import Path

import pytest
from scipy import stats
from support.command import anyprof, build, build_and_run, report
from support.diff import diff, flat_report, pair, rows, sides, timed_run


def verdict(base, new, *options):
    document = diff(*options, *sides(base, new), status=None)
    return document["verdict"], {row["name"] for row in document["functions"] if row["regression"]}


def test_measured_noise_gives_welchs_test():
    base, new = [40.1, 61.7, 52.3, 45.0], [70.2, 49.9, 88.8, 61.0, 95.5, 57.4]
    document = diff(*sides([{"f": x} for x in base], [{"f": x} for x in new]), "--noise=0")
    change = rows(document)["f"]["time_change"]
    a, b = stats.sem(base) ** 2, stats.sem(new) ** 2
    freedom = (a + b) ** 2 / (a**2 / 3 + b**2 / 5)
    assert change["uncertainty"] == pytest.approx(stats.t.ppf(0.975, freedom) * math.sqrt(a + b))
    # The assumed noise adds a degree of freedom to each side.
    t = stats.ttest_ind(new, base, equal_var=False).statistic
    assert change["p_value"] == pytest.approx(
        stats.t.sf(t, (a + b) ** 2 / (a**2 / 4 + b**2 / 6))
    )
    document = diff(*sides([{"f": x} for x in base], [{"f": x} for x in new]), "--noise=90")
    welch = stats.ttest_ind(new, base, equal_var=False, alternative="greater")
    assert rows(document)["f"]["time_change"]["p_value"] == pytest.approx(welch.pvalue)


def test_few_samples_get_the_exact_test():
    document = diff(*sides([{"f": 0.01, "g": 1.0}] * 9, [{"f": 0.05, "g": 1.0}]))
    exact = stats.binom.sf(4, 14, 0.1)
    assert rows(document)["f"]["time_change"]["p_value"] >= exact * (1 - 1e-9)


def test_equal_trials_are_still_as_uncertain_as_poisson_says():
    document = diff("--fail-over=10", *sides([{"f": 0.2}] * 3, [{"f": 0.25}] * 3))
    assert document["verdict"] == "inconclusive"
    assert rows(document)["f"]["time_change"]["uncertainty"] > 1.96 * math.sqrt(45 / 3) / 100


def test_a_doubling_is_caught_from_one_run_each():
    base = {name: 1.0 for name in "abcdefghij"}
    assert verdict([base], [{**base, "c": 2.0}], "--fail-over=10") == ("regression", {"c"})
    assert verdict([base], [{**base, "c": 1.5}], "--fail-over=10") == ("inconclusive", set())
    assert verdict([base], [{**base, "c": 2.0}], "--fail-over=10", "--noise=40")[1] == set()
    assert verdict([{**base, "c": 2.0}], [base], "--fail-over=10")[1] == set()


@pytest.mark.parametrize(
    "new, threshold, expected",
    [
        ({"mid": 1200}, "10", {"mid"}),
        ({"mid": 1200}, "20%", set()),  # Exactly the threshold is not over it.
        ({"mid": 1200}, "19.9", {"mid"}),
        ({"small": 90}, "10", set()),  # Under 1% of the time.
        ({"low": 280}, "10", set()),  # The growth is under 1% of the total.
        ({"added": 300}, "10", {"added"}),
    ],
)
def test_a_growth_must_be_large_enough(new, threshold, expected):
    base = {"big": 9000, "mid": 1000, "low": 200, "small": 10}
    found = verdict([base] * 5, [{**base, **new}] * 5, f"--fail-over={threshold}")
    assert found == ("regression" if expected else "pass", expected)


def test_the_total_can_regress_with_no_function():
    base, new = ({f"f{i}": seconds for i in range(200)} for seconds in (1.0, 1.3))
    document = diff("--fail-over=10", *sides([base] * 3, [new] * 3), status=2)
    assert document["total"]["regression"]
    assert not any(row["regression"] for row in document["functions"])


def test_normalize_sees_through_a_slower_machine():
    base, slower = {"f": 20, "g": 80}, {"f": 40, "g": 160}
    assert verdict([base] * 5, [slower] * 5, "--fail-over=10") == ("regression", {"f", "g"})
    options = ["--fail-over=10", "--normalize"]
    assert verdict([base] * 5, [slower] * 5, *options) == ("pass", set())
    assert verdict([base] * 5, [{"f": 60, "g": 160}] * 5, *options) == ("regression", {"f"})
    assert verdict([{"f": 100}] * 5, [{"f": 900}] * 5, *options) == ("inconclusive", set())


def test_inconclusive_says_how_many_trials_would_do():
    def compare(trials, *options, **more):
        return diff("--fail-over=10", *options, *sides(*[[{"f": 1.0}] * trials] * 2), **more)

    needed = compare(3)["trials_needed"]
    assert compare(needed - 1, "--fail-inconclusive", status=3)["verdict"] == "inconclusive"
    enough = compare(needed, "--fail-inconclusive")
    assert enough["verdict"] == "pass" and enough["trials_needed"] is None
    text = report("diff", "--fail-over=10", *sides(*[[{"f": 1.0}] * 3] * 2))
    assert f"about {needed} trials a side" in text


@pytest.mark.parametrize("trials", [1, 4])
def test_the_smallest_change_is_where_the_gate_begins_to_fail(trials):
    base = [{"f": 10.0}] * trials
    text = report("diff", *sides(base, base))
    growth = float(re.search(r"could have shown is ([\d.]+)%", text)[1]) / 100
    assert verdict(base, [{"f": 10 * (1 + growth * 0.97)}] * trials, "--fail-over=1")[1] == set()
    assert verdict(base, [{"f": 10 * (1 + growth * 1.03)}] * trials, "--fail-over=1")[1] == {"f"}


def test_without_a_gate_nothing_fails():
    assert verdict([{"f": 1.0}], [{"f": 99.0}]) == ("pass", set())


def test_calls_are_exact():
    build("diff/solver.c", "-pg")
    operands = ["program", timed_run("program", "a", {"step": 1}), "--vs"]
    timed_run("program", "b", {"step": 1}, 110)
    assert diff("--fail-calls-over=10", *operands, "b")["verdict"] == "pass"
    document = diff("--fail-calls-over=9.9", *operands, "b", status=2)
    assert [row["name"] for row in document["functions"] if row["regression"]] == ["step"]
    assert diff("--fail-calls-over=0", *operands, "a")["verdict"] == "pass"


def test_recursion_counts_as_calls():
    build("diff/solver.c", "-pg", output="old")
    build("diff/solver.c", "-pg", "-DDEPTH=9", output="new")
    operands = ["old", timed_run("old", "a", {}), "--vs", "new", timed_run("new", "b", {})]
    descend = rows(diff("--fail-calls-over=50", *operands, status=2))["descend"]
    assert (pair(descend, "calls"), pair(descend, "self_calls")) == ((1, 1), (5, 9))
    assert descend["regression"]


def test_a_new_function_is_held_against_all_calls():
    flat_report("base", {"f": 1.0}, {"f": 1000})
    for count, status in ((50, 0), (51, 2)):
        flat_report("new", {"f": 1.0, "g": 0.0}, {"f": 1000, "g": count})
        anyprof("diff", "--fail-calls-over=5", "base", "new", status=status)


def test_calls_that_vary_must_grow_clearly():
    def compare(base, new):
        names = [flat_report(f"{i}.txt", {"f": 1.0}, {"f": n}) for i, n in enumerate(base + new)]
        names.insert(len(base), "--vs")
        return diff("--fail-calls-over=5", *names, status=None)["verdict"]

    assert compare([1000, 1010, 990], [1200, 1190, 1210]) == "regression"
    assert compare([1000, 1010, 990], [1200]) == "regression"
    assert compare([1000, 1010, 990], [1020, 1030, 1010]) == "pass"
    assert compare([1000, 1400, 600], [1200, 800, 1600]) == "inconclusive"


def test_normalize_does_not_pass_a_large_function_that_doubles():
    base = [{"f": 900, "g": 100}] * 5
    options = ["--fail-over=10", "--normalize"]
    text = report("diff", *options, *sides(base, [{"f": 1800, "g": 100}] * 5))
    assert "inconclusive" in text and "from 90.0% to 94.7%: either it grew by 100%" in text
    assert verdict(base, [{"f": 981, "g": 100}] * 5, *options) == ("pass", set())
    assert verdict(base, [{"f": 999, "g": 100}] * 5, *options) == ("inconclusive", set())
    assert verdict(base, [{"f": 1800, "g": 100}] * 5, "--normalize") == ("pass", set())


def test_calls_that_one_build_does_not_count_are_not_a_change():
    Path("calls.c").write_text(
        "ATTRIBUTE void helper(void) { for (volatile int i = 0; i < 3000000; i++); }\n"
        "void other(void) {}\n"
        "int main(void) { other(); for (int i = 0; i < 100; i++) helper(); }\n"
    )
    for side, attribute in ("base", "__attribute__((no_instrument_function))"), ("new", ""):
        program = build_and_run(Path("calls.c").resolve(), f"-DATTRIBUTE={attribute}")
        anyprof("--format=json", "-o", f"{side}.json", program, "gmon.out")
    assert (
        "REGRESSION" not in anyprof("diff", "--fail-calls-over=10", "base.json", "new.json").stdout
    )
