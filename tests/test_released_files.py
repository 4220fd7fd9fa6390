"""What release 0.1 stored must give the reports that release 0.1 printed from it."""

import pytest

from support.command import FIXTURES, anyprof, error, snapshot

RELEASED = FIXTURES / "saved/release-0.1"
REPORTS = {
    "csv": ["--format=csv"],
    "lines.csv": ["--format=csv", "--by=line"],
    "folded": ["--format=folded"],
}


@pytest.mark.parametrize("name", ["ranks", "focus"])
@pytest.mark.parametrize("ending", REPORTS)
def test_a_snapshot_gives_the_same_figures_before_and_after_migration(name, ending):
    expected = (RELEASED / f"{name}.{ending}").read_text()
    anyprof("--format=json", "-o", "migrated.json", RELEASED / f"{name}.json")
    for path in RELEASED / f"{name}.json", "migrated.json":
        assert anyprof(*REPORTS[ending], path).stdout == expected


def test_a_snapshot_keeps_each_process_s_self_times():
    table = anyprof("--format=csv", "--by=process", RELEASED / "ranks.json").stdout
    assert table == (RELEASED / "ranks.processes.csv").read_text()


@pytest.mark.parametrize("selection", ["--by=thread", "--during=0..1", "--metric=wait"])
def test_what_version_1_did_not_store_is_not_invented(selection):
    assert "error" in error(selection, RELEASED / "ranks.json")


def test_shares_that_version_1_estimated_for_a_selection_are_not_shown():
    assert "version 1" in error("--by=process", RELEASED / "focus.json")
    assert len(snapshot(RELEASED / "focus.json")["processes"]) == 2


def test_a_sum_gives_the_same_report():
    text = anyprof("-b", FIXTURES / "elf/x86_64/program", RELEASED / "gmon.sum").stdout
    assert text == (RELEASED / "gmon.sum.txt").read_text()
