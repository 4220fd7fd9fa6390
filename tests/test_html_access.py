"""Both pages pass axe-core's accessibility rules, in every view and in both themes."""

import os
from pathlib import Path

import pytest

from support.scenario import CALLS, STACKS, TICKS, Scenario
from support.timed_run import random_run, write_run

RUN_AXE = """const done = arguments[0];
    axe.run({resultTypes: ["violations"]}).then(({violations}) => done(violations.flatMap(
        ({id, nodes}) => nodes.map(node => `${id}: ${node.html} ${node.failureSummary}`))))"""


@pytest.fixture(scope="module")
def axe():
    tools = os.environ.get("TOOLS", Path.home() / ".cache/anyprof/tools")
    path = Path(f"{tools}-axe/node_modules/axe-core/axe.min.js")
    if not path.exists():
        pytest.skip("axe-core is not installed")
    return path.read_text()


def violations(page, axe, *views):
    """Each view is seen in the theme that the one before it was not."""
    page.script(axe)
    found = []
    for view in views:
        page.find(f"#{view}-tab").click()
        page.find("#theme").click()
        found += page.driver.execute_async_script(RUN_AXE)
    return found


def test_a_profile_with_a_timeline(page, axe):
    choices = {"during": "1..2", "narrow": "hide function pack", "search": "a", "zoom": "start"}
    page.show(write_run(random_run()), **choices, function="alpha", tracks="t100")
    page.find("#help").click()
    assert violations(page, axe, "flame", "flame", "tree", "processes") == []


def test_an_estimate_with_source(page, axe):
    scenario = Scenario(CALLS)
    page.resize(390, 700)
    page.show(scenario.program, scenario.gmon(TICKS))
    assert violations(page, axe, "source", "source", "flame") == []


def test_a_comparison(page, axe):
    scenario = Scenario(CALLS)
    base = scenario.program, scenario.stacks(STACKS)
    new = scenario.program, scenario.stacks({**STACKS, ("main", "often"): 900}, "new")
    page.show("diff", "--fail-over=10", *base, "--vs", *new, status=2)
    assert violations(page, axe, "changes", "flame", "flame") == []
