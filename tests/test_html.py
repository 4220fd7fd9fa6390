"""The HTML report, used in headless Chromium. Any console message fails a test."""

import re
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from support.command import anyprof, gnu_gprof
from support.scenario import CALLS, SECONDS, STACKS, TICKS, Scenario

Keys = pytest.importorskip("selenium.webdriver.common.keys").Keys

HOSTILE = ["</script><img src=x>", "<!--", "=cmd()", "a;b", '"x|y"', "__proto__", "@DATA@", "a&b#%"]


def names(page):
    return [row["Function"] for row in page.grid("#functions")]


def figures(page, selector="#figures"):
    return dict(page.rows(f"{selector} > div"))


def frames(page):
    """(label, share of the width) of each frame, from the top down and left to right."""
    width = "e.offsetWidth / e.parentNode.clientWidth"
    return [
        (text, round(share, 2)) for text, share in page.map(".frame", f"[e.textContent, {width}]")
    ]


def url_values(page):
    return {k: v[0] for k, v in parse_qs(urlsplit(page.driver.current_url).fragment).items()}


@pytest.fixture
def scenario():
    return Scenario(CALLS)


@pytest.fixture
def estimated(page, scenario):
    return page.show(scenario.program, scenario.gmon(TICKS))


def test_summary_and_table_have_the_true_figures(estimated):
    assert estimated.text("h1") == "program"
    assert figures(estimated) == {
        "Time": "2.00 s",
        "Samples": "200",
        "Calls": "17",
        "Stacks": "Estimated",
    }
    assert estimated.rows("#functions .row") == [
        ["work", "50.0%", "1.00 s", "1.00 s", "10", "program.c:5"],
        ["helper", "40.0%", "0.80 s", "0.80 s", "4", "program.c:6"],
        ["often", "8.0%", "0.16 s", "1.06 s", "1", "program.c:3"],
        ["main", "2.0%", "0.04 s", "2.00 s", "–", "program.c:2"],
        ["seldom", "0.0%", "0.00 s", "0.90 s", "2", "program.c:4"],
    ]


def test_a_saved_flat_profile_has_no_totals(page, scenario):
    Path("flat.txt").write_text(
        gnu_gprof("-b", "-p", scenario.program, scenario.gmon(TICKS)).stdout
    )
    page.show("flat.txt")
    assert figures(page)["Stacks"] == "None"
    assert page.rows("#functions .row")[2][:4] == ["often", "8.0%", "0.16 s", "1"]
    assert list(figures(page, "#chosen .figures")) == ["Self", "Calls"]


def test_sorting_and_searching(estimated):
    estimated.find(".c-total button").click()
    assert names(estimated) == ["main", "often", "work", "seldom", "helper"]
    assert estimated.texts("[aria-sort=descending]") == ["~Total"]
    estimated.find(".c-total button").click()
    assert names(estimated) == ["helper", "seldom", "work", "often", "main"]
    estimated.find(".c-name button").click()
    assert names(estimated) == ["helper", "main", "often", "seldom", "work"]

    estimated.find("#search").send_keys("EL")
    assert names(estimated) == ["helper", "seldom"]
    assert estimated.text("#count") == "2 of 5 functions"
    assert estimated.texts(".frame:not(.unmatched)") == ["seldom", "helper"]
    estimated.press(" m.c dom")
    assert names(estimated) == ["seldom"]
    estimated.press("(")
    assert names(estimated) == []


def test_callers_and_callees_lead_on_and_the_back_button_returns(estimated):
    assert estimated.rows("#callers button") == [
        ["often", "9×", "", "0.90 s"],
        ["seldom", "1×", "", "0.10 s"],
    ]
    estimated.find("#callers .name", "seldom").click()
    assert estimated.texts("#callees .name") == ["helper", "work"]
    assert estimated.texts("#functions [aria-selected=true] .name") == ["seldom"]
    estimated.find("#functions .name", "main").click()
    assert url_values(estimated) == {"function": "main"}

    for move, name in [("back", "seldom"), ("back", "work"), ("forward", "seldom")]:
        getattr(estimated.driver, move)()
        estimated.wait(lambda: estimated.text("#chosen h2") == name)


def test_a_link_restores_what_was_on_the_screen(estimated):
    estimated.find(".frame", "seldom").click()
    estimated.find(".c-calls button").click()
    estimated.find("#theme").click()
    estimated.find("#search").send_keys("e")
    estimated.wait(lambda: "search" in url_values(estimated))
    seen = estimated.text("#page"), frames(estimated), estimated.map("html", "e.dataset.theme")
    estimated.open("report.html", urlencode(url_values(estimated)))
    assert seen == (estimated.text("#page"), frames(estimated), ["dark"])


def test_a_stale_or_mistyped_link_shows_the_usual_page(estimated):
    seen = estimated.text("#page")
    for zoom in "99", "-1", "1.5", "length":
        estimated.open("report.html", f"function=gone&view=constructor&file=%zz&zoom={zoom}")
        assert estimated.text("#page") == seen


def test_a_flame_graph_from_arcs_is_called_an_estimate_and_zooms(estimated):
    assert estimated.texts("#flame-view .badge") == ["Estimate"]
    assert frames(estimated) == [
        ("all", 1),
        ("main", 1),
        ("often", 0.53),
        ("work", 0.45),
        ("seldom", 0.45),
        ("helper", 0.4),
        ("work", 0.05),
    ]
    assert estimated.texts(".frame.split") == ["work", "work"]
    estimated.find(".frame", "seldom").click()
    assert frames(estimated)[2:] == [("seldom", 1), ("helper", 0.89), ("work", 0.11)]
    assert estimated.text("#chosen h2") == "seldom"
    estimated.find("#reset-zoom").click()
    assert len(frames(estimated)) == 7


def test_stacks_give_measured_times_and_no_call_counts(page, scenario):
    page.show(scenario.program, scenario.stacks(STACKS))
    assert page.texts("#flame-view .badge") == ["Measured"]
    assert frames(page)[2:5] == [("seldom", 0.85), ("work", 0.45), ("helper", 0.4)]
    assert page.texts(".frame.split") == []
    assert page.rows("#callers button") == [["seldom", "", "0.90 s"], ["often", "", "0.10 s"]]
    assert "Calls" not in page.grid("#functions")[0]


def test_the_keyboard_alone_reaches_everything(estimated):
    def focused():
        return estimated.driver.switch_to.active_element.get_attribute("id")

    estimated.press("/")
    estimated.press("l", Keys.ENTER)
    estimated.press(Keys.DOWN)
    assert (focused(), estimated.text("#chosen h2")) == ("functions", "seldom")
    current = estimated.find("#functions").get_attribute("aria-activedescendant")
    assert estimated.text(f"#{current} .name") == "seldom"

    for _ in range(20):
        if focused() != "flame":
            estimated.press(Keys.SHIFT, Keys.TAB)
    estimated.press(Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.DOWN, Keys.ENTER)
    assert frames(estimated) == [("all", 1), ("main", 1), ("seldom", 1), ("helper", 1)]
    estimated.press(Keys.ESCAPE)
    assert len(frames(estimated)) == 7

    estimated.find("#flame-tab").send_keys(Keys.RIGHT)
    assert focused() == "source-tab"
    assert estimated.map("[role=tabpanel]", "e.id") == ["source-view"]


def test_cycles_and_recursion_are_named_rather_than_given_time(page):
    calls = {("main", "ping"): 1, ("ping", "pong"): 5, ("pong", "ping"): 4, ("ping", "ping"): 7}
    scenario = Scenario(calls)
    page.show(scenario.program, scenario.gmon({"ping": 30, "pong": 10}))
    assert page.rows("#callers button") == [
        ["main", "1×", "", "0.40 s"],
        ["ping", "7×", "", "recursion"],
        ["pong", "4×", "", "in cycle"],
    ]
    assert figures(page, "#chosen dl")["Calls"] == "5 + 7 to itself"
    assert frames(page)[2:] == [("cycle", 1), ("ping", 0.75), ("pong", 0.25)]


def test_only_the_rows_in_view_are_drawn(page):
    many = {f"leaf{i:03}": 400 - i for i in range(300)}
    scenario = Scenario({("main", name): 1 for name in many})
    page.show(scenario.program, scenario.gmon(many))
    assert len(names(page)) < 40
    page.find("#functions").send_keys(Keys.END)
    assert names(page)[-3:] == ["leaf298", "leaf299", "main"]
    page.find("#callees .link", "Show 200 more").click()
    assert page.texts("#callees .name") == list(many)


@pytest.mark.parametrize("count", [1, 4])
def test_a_few_processes_get_a_cell_each(page, scenario, count):
    files = [scenario.gmon({"work": 100 * 3**i, "helper": 50}, f"gmon.{i}") for i in range(count)]
    page.show(scenario.program, *files, view="processes")
    header, _, work, helper = page.rows("#heat tr")
    assert header[1 : count + 1] == files
    assert work[: count + 1] == ["work"] + [f"{3 ** i}.00 s" for i in range(count)]
    assert helper[: count + 1] == ["helper"] + ["0.50 s"] * count
    if count > 1:
        assert (work[-1], helper[-1]) == ("2.70×", "1.00×")
        assert page.texts("#heat mark") == ["2.62×", "2.70×"]


def test_one_slow_process_shows_among_1024(page, scenario):
    usual = Path(scenario.gmon(TICKS)).read_bytes()
    Path("ranks").mkdir()
    for rank in range(1024):
        Path(f"ranks/gmon.out.{rank}").write_bytes(usual)
    scenario.gmon({**TICKS, "helper": 800}, "ranks/gmon.out.777")
    page.show(scenario.program, "ranks", view="processes")
    assert ["helper", "", "0.80 s", "0.80 s", "8.00 s", "9.91×", "gmon.out.777"] in page.rows("tr")
    strip = page.find("[aria-label='helper by process']")
    assert strip.get_attribute("style").count("/ 1.000)") == 1
    strip.send_keys(Keys.RIGHT)
    assert page.text("#heat-detail span") == "0.80 s in gmon.out.778"


@pytest.mark.parametrize("kind", ["snapshot", "gprof text"])
def test_saved_results_need_no_executable(page, scenario, kind):
    operands = scenario.program, scenario.gmon(TICKS)
    saved = anyprof("--format=json", *operands) if kind == "snapshot" else gnu_gprof(*operands)
    Path("saved").write_text(saved.stdout)
    scenario.program.unlink()
    page.show("saved")
    times = {row["Function"]: row["Self"] for row in page.grid("#functions")}
    assert times == {name: f"{SECONDS.get(name, 0):.2f} s" for name in scenario.names}
    assert ("often", 0.53) in frames(page)
    page.find("#source-tab").click()
    assert ("No source lines" in page.text("#source-problem")) == (kind == "gprof text")


@pytest.mark.parametrize("calls", [CALLS, {}])
def test_a_profile_with_no_samples_says_so_in_every_view(page, calls):
    scenario = Scenario(calls)
    page.show(scenario.program, scenario.gmon({}))
    assert "no-samples" in page.texts("#diagnostics .badge")
    assert len(names(page)) == (5 if calls else 0)
    for view in "flame", "source", "processes":
        page.find(f"#{view}-tab").click()
        assert page.text("[role=tabpanel]")
        assert not re.search("NaN|undefined|null|Infinity", page.text("#page"))


def test_focus_narrows_the_page(page, scenario):
    page.show("--focus=seldom", scenario.program, scenario.stacks(STACKS))
    assert figures(page)["Time"] == "1.70 s"
    assert "often" not in names(page)

    page.show("--focus=seldom", scenario.program, scenario.gmon(TICKS), function="main")
    assert page.texts("#functions [aria-selected=true] .c-self") == ["–"]
    assert figures(page, "#chosen dl")["Self"].strip() == "left out"


def test_names_stay_text(page):
    symbols = [*HOSTILE, "caf\udce9"]
    shown = [*HOSTILE, "caf\\xe9"]
    scenario = Scenario({("main", symbol): 1 for symbol in symbols})
    program = scenario.program.rename("<img src=y>")
    page.show(program, scenario.gmon({s: 50 - i for i, s in enumerate(symbols)}, "<!--<script>"))
    assert page.text("h1") == "<img src=y>"
    assert names(page) == [*shown, "main"]
    assert page.texts(".frame") == ["all", "main", *shown]
    for name in shown:
        page.open("report.html", urlencode({"function": name, "search": name, "view": "processes"}))
        assert (page.text("#chosen h2"), names(page)) == (name, [name])
    assert page.texts("#heat .name") == shown
    assert page.script("return document.images.length") == 0


def test_the_page_asks_for_nothing_and_its_policy_forbids_it(estimated):
    text = Path("report.html").read_text()
    assert re.findall(r'(?:src|href)="([^"]*)"', text) == ["data:,"]
    assert "://" not in text and "default-src 'none'" in text
    assert estimated.script("return performance.getEntriesByType('resource')") == []


def test_a_narrow_window_needs_no_sideways_scrolling(estimated):
    estimated.resize(380, 700)
    for view in "flame", "source", "processes":
        estimated.find(f"#{view}-tab").click()
        assert estimated.map("html", "e.scrollWidth <= e.clientWidth") == [True]
    assert estimated.map("#functions .row .c-name", "e.offsetWidth > 120") == [True] * 5


def test_a_damaged_page_says_so(estimated):
    text = Path("report.html").read_text()
    Path("damaged.html").write_text(re.sub(r'(type="text/plain">\s*.{40}).{40}', r"\1", text))
    estimated.open("damaged.html")
    assert "the file is damaged" in estimated.text("#status")
    assert estimated.console()
