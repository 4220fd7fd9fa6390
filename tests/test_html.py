"""The HTML report, used in headless browsers. Any console message fails a test."""

import re
from pathlib import Path
from urllib.parse import urlencode

import pytest

from support.command import anyprof, gnu_gprof
from support.page_marks import in_both_browsers
from support.scenario import CALLS, SECONDS, STACKS, TICKS, Scenario

Keys = pytest.importorskip("selenium.webdriver.common.keys").Keys

HOSTILE = ["</script><img src=x>", "<!--", "=cmd()", "a;b", '"x|y"', "__proto__", "@DATA@", "a&b#%"]


def names(page):
    return [row["Function"] for row in page.grid("#functions")]


@pytest.fixture
def scenario():
    return Scenario(CALLS)


@pytest.fixture
def estimated(page, scenario):
    return page.show(scenario.program, scenario.gmon(TICKS))


def test_summary_and_table_have_the_true_figures(estimated):
    assert estimated.text("h1") == "program"
    assert estimated.figures() == {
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
    assert page.figures()["Stacks"] == "None"
    assert page.rows("#functions .row")[2][:4] == ["often", "8.0%", "0.16 s", "1"]
    assert list(page.figures("#chosen .figures")) == ["Self", "Calls"]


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
    assert estimated.choices() == {"function": "main"}

    for move, name in [("back", "seldom"), ("back", "work"), ("forward", "seldom")]:
        getattr(estimated.driver, move)()
        estimated.wait(lambda: estimated.text("#chosen h2") == name)


def test_a_link_restores_what_was_on_the_screen(estimated):
    estimated.find(".frame", "seldom").click()
    estimated.find(".c-calls button").click()
    estimated.find("#theme").click()
    estimated.find("#search").send_keys("e")
    estimated.wait(lambda: "search" in estimated.choices())
    seen = estimated.text("#page"), estimated.frames(), estimated.map("html", "e.dataset.theme")
    estimated.open("report.html", urlencode(estimated.choices()))
    assert seen == (estimated.text("#page"), estimated.frames(), ["dark"])


def test_a_stale_link_says_what_it_could_not_find(estimated):
    estimated.open("report.html", "function=gone&view=constructor&file=%zz&zoom=main%0Aleft")
    assert estimated.texts(".notice:not(:empty)") == [
        "This page has no function gone.",
        "There is no frame left here to zoom to.",
    ]
    assert estimated.text("#chosen") == "Choose a function."
    assert len(estimated.frames()) == 7
    estimated.open("report.html", "metric=wait&during=1..2&tracks=t&narrow=hide+library+z.so")
    lacks = "metric wait", "range 1..2", "track t", "library z.so"
    assert estimated.text(".notice") == " ".join(f"This profile has no {what}." for what in lacks)


def test_a_link_zooms_to_the_same_function_in_a_new_recording(estimated, scenario):
    estimated.find(".frame", "seldom").click()
    link = estimated.choices()
    estimated.show(scenario.program, scenario.gmon({"helper": 90, "work": 10}), **link)
    assert estimated.frames()[:4] == [("all", 1), ("main", 1), ("seldom", 1), ("helper", 0.99)]


@in_both_browsers
def test_back_undoes_a_search_but_not_the_zoom_or_the_theme(estimated):
    estimated.find(".frame", "seldom").click()
    estimated.find("#search").send_keys("help")
    estimated.find("#theme").click()
    estimated.back()
    assert estimated.choices() == {"zoom": "main\nseldom", "function": "seldom", "theme": "dark"}
    assert (len(names(estimated)), len(estimated.frames())) == (5, 5)
    estimated.back()
    estimated.find("#search").send_keys("w")
    estimated.back()
    assert (estimated.choices(), len(names(estimated))) == ({"theme": "dark"}, 5)


def test_matches_outside_the_zoom_are_counted_and_can_be_reached(estimated):
    estimated.find(".frame", "often").click()
    estimated.find("#search").send_keys("el")
    assert estimated.text("#matches") == "2 matches, none in this zoom"
    assert estimated.texts(".frame.unmatched") == []
    for name in "seldom", "helper", "seldom":
        estimated.find("#next-match").click()
        assert estimated.texts(".frame:not(.above)")[0] == name
    assert estimated.text("#matches") == "2 matches"


@in_both_browsers
def test_a_double_click_acts_once(page):
    """In both places the first click brings another function under the pointer."""
    Path("deep.folded").write_text(";".join(f"f{i}" for i in range(60)) + " 5\n")
    page.show("deep.folded")
    page.double_click(page.find(".frame", "f6"))
    assert page.choices()["zoom"].endswith("\nf6")
    page.double_click(page.find("#callers .name", "f5"))
    assert page.text("#chosen h2") == "f5"


def test_the_share_is_of_what_the_table_is_sorted_by(estimated):
    estimated.find(".c-total button").click()
    assert [row["Total share"] for row in estimated.grid("#functions")][:2] == ["100.0%", "53.0%"]
    widths = estimated.map("#functions .bar i", "parseFloat(e.style.width)")
    assert widths == [100, 53, 50, 45, 40]


def test_without_stacks_focus_gives_figures_that_are_marked_as_estimates(estimated):
    assert estimated.texts("#timeline, #metrics") == []
    estimated.find("#functions .name", "seldom").click()
    estimated.find("#focus-function").click()
    rows = {row["Function"]: row["~Self"] for row in estimated.grid("#functions")}
    assert rows == {"helper": "0.80 s", "work": "0.10 s", "main": "0.00 s", "seldom": "0.00 s"}
    assert estimated.figures() == {"~Time": "0.90 s", "Stacks": "Estimated"}


def test_a_flame_graph_from_arcs_is_called_an_estimate_and_zooms(estimated):
    assert estimated.texts("#flame-view .badge") == ["Estimate"]
    assert estimated.frames() == [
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
    assert estimated.frames()[2:] == [("seldom", 1), ("helper", 0.89), ("work", 0.11)]
    assert estimated.text("#chosen h2") == "seldom"
    estimated.find("#reset-zoom").click()
    assert len(estimated.frames()) == 7


def test_stacks_give_measured_times_and_no_call_counts(page, scenario):
    page.show(scenario.program, scenario.stacks(STACKS))
    assert page.texts("#flame-view .badge") == ["Measured"]
    assert page.frames()[2:5] == [("seldom", 0.85), ("work", 0.45), ("helper", 0.4)]
    assert page.texts(".frame.split") == []
    assert page.rows("#callers button") == [["seldom", "", "0.90 s"], ["often", "", "0.10 s"]]
    assert "Calls" not in page.grid("#functions")[0]


@in_both_browsers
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
    assert estimated.frames() == [("all", 1), ("main", 1), ("seldom", 1), ("helper", 1)]
    estimated.press(Keys.ESCAPE)
    assert len(estimated.frames()) == 7

    estimated.find("#flame-tab").send_keys(Keys.RIGHT)
    assert focused() == "tree-tab"
    assert estimated.map("[role=tabpanel]", "e.id") == ["tree-view"]


def test_cycles_and_recursion_are_named_rather_than_given_time(page):
    calls = {("main", "ping"): 1, ("ping", "pong"): 5, ("pong", "ping"): 4, ("ping", "ping"): 7}
    scenario = Scenario(calls)
    page.show(scenario.program, scenario.gmon({"ping": 30, "pong": 10}))
    assert page.rows("#callers button") == [
        ["main", "1×", "", "0.40 s"],
        ["ping", "7×", "", "recursion"],
        ["pong", "4×", "", "in cycle"],
    ]
    assert page.figures("#chosen dl")["Calls"] == "5 + 7 to itself"
    assert page.frames()[2:] == [("cycle", 1), ("ping", 0.75), ("pong", 0.25)]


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
    assert ("often", 0.53) in page.frames()
    page.find("#source-tab").click()
    assert ("No source lines" in page.text("#source-problem")) == (kind == "gprof text")


@pytest.mark.parametrize("calls", [CALLS, {}])
def test_a_profile_with_no_samples_says_so_in_every_view(page, calls):
    scenario = Scenario(calls)
    page.show(scenario.program, scenario.gmon({}))
    assert "no-samples" in page.texts("#diagnostics .badge")
    assert len(names(page)) == (5 if calls else 0)
    for view in "flame", "tree", "source", "processes":
        page.find(f"#{view}-tab").click()
        assert page.text("[role=tabpanel]")
        assert not re.search("NaN|undefined|null|Infinity", page.text("#page"))


def test_focus_narrows_the_page(page, scenario):
    page.show("--focus=seldom", scenario.program, scenario.stacks(STACKS))
    assert page.figures()["Time"] == "1.70 s"
    assert "often" not in names(page)

    page.show("--focus=seldom", scenario.program, scenario.gmon(TICKS), function="main")
    assert page.texts("#functions [aria-selected=true] .c-self") == ["–"]
    assert page.figures("#chosen dl")["Self"].strip() == "left out"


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
    for view in "flame", "tree", "source", "processes":
        estimated.find(f"#{view}-tab").click()
        assert estimated.map("html", "e.scrollWidth <= e.clientWidth") == [True]
    assert estimated.map("#functions .row .c-name", "e.offsetWidth > 120") == [True] * 5


def test_in_a_narrow_window_nothing_jumps_away_or_scrolls_off(page, scenario):
    in_view = "e.getBoundingClientRect().top >= 0 && e.getBoundingClientRect().top < innerHeight"
    files = [scenario.gmon(TICKS, f"gmon.out.rank{i}") for i in range(8)]
    page.resize(390, 700)
    page.show(scenario.program, *files, view="processes")
    assert page.texts("#heat thead .heat") == files
    assert set(page.map("#heat thead .heat", "e.scrollWidth <= e.clientWidth")) == {True}
    page.script("document.getElementById('heat-box').scrollLeft = 400")
    assert min(page.map("#heat th:first-child", "e.getBoundingClientRect().left")) > 0
    page.find("#chosen .link").click()
    assert page.map("#source-tab, #source", in_view) == [True, True]

    page.open("report.html")
    page.find("#search").send_keys("w")
    page.script("document.getElementById('search').scrollIntoView({block: 'center'})")
    place = page.map("#search", "e.getBoundingClientRect().top")
    page.press(Keys.BACKSPACE)
    page.wait(lambda: not page.choices())
    assert page.map("#search", "e.getBoundingClientRect().top") == place
    assert page.script("return scrollY") > 0


@in_both_browsers
def test_a_file_that_was_cut_short_says_so(estimated):
    text = Path("report.html").read_text()
    for end in text.index("<style>") + 99, text.index('<script type="module"') - 99, -999:
        Path("cut.html").write_text(text[:end])
        estimated.open("cut.html")
        assert estimated.text("body").startswith("This file was cut short.")


def test_a_damaged_page_says_so(estimated):
    text = Path("report.html").read_text()
    Path("damaged.html").write_text(re.sub(r'(type="text/plain">\s*.{40}).{40}', r"\1", text))
    estimated.open("damaged.html")
    assert "the file is damaged" in estimated.text("#status")
    assert estimated.console()


def test_a_share_is_rounded_as_the_summary_rounds_it(page):
    Path("folded").write_text("main;a 15\nmain;b 1\n")
    page.show("folded")
    assert [row["Self share"] for row in page.grid("#functions")[:2]] == ["93.8%", "6.2%"]
