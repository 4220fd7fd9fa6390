"""Threads and processes too brief to be sampled keep their time, by their own clocks."""

import pytest

from support.command import anyprof, build, functions, snapshot
from support.recorder import SOURCES, inclusive, needs_recorder, record

pytestmark = needs_recorder


def blocked_and_computed(scene, count):
    output = record(build(SOURCES / "brief.c", "-O2", "-pthread"), scene, count).stdout
    return map(float, output.split())


def about(seconds):
    """A program cannot time its own start and end, so the recording may have more."""
    return pytest.approx(1.3 * seconds, abs=0.55 * seconds)


def outside_wait(*options):
    """The total of a report, less that of the parent's wait()."""
    stacks = anyprof("--format=folded", *options, "prof").stdout.splitlines()
    weights = [(";wait" in line, int(line.split()[-1])) for line in stacks]
    share = sum(weight for waits, weight in weights if not waits) / sum(w for _, w in weights)
    return share * snapshot(*options, "prof")["total"]


def test_the_time_of_brief_threads_goes_to_their_start_routines():
    blocked, computed = blocked_and_computed("threads", 200)
    waiting = snapshot("--metric=wait", "prof")
    assert inclusive(functions(waiting)["napper"]) == about(blocked)
    assert inclusive(functions(snapshot("prof"))["worker"]) == about(computed)
    assert len(waiting["threads"]) > 150
    stacks = anyprof("--format=folded", "--metric=wait", "prof").stdout.splitlines()
    assert len({line.split("napper")[0] for line in stacks if "napper" in line}) == 1


def test_threads_that_the_exit_ends_keep_their_cpu_time():
    _, computed = blocked_and_computed("pool", 200)
    assert inclusive(functions(snapshot("prof"))["idler"]) == about(computed)


def test_brief_children_keep_their_time():
    blocked, computed = blocked_and_computed("children", 100)
    assert outside_wait("--metric=wait") > 0.75 * blocked
    processes = sorted(process["total"] for process in snapshot("prof")["processes"])
    assert sum(processes[:-1]) > 0.75 * computed


def test_waiting_before_exec_is_kept():
    blocked, _ = blocked_and_computed("execs", 50)
    assert outside_wait("--metric=wait") > 0.75 * blocked


def test_past_a_number_brief_threads_are_one():
    blocked_and_computed("crowd", 120)
    threads = snapshot("--metric=wall", "prof")["threads"]
    assert 4000 < len(threads) < 6000
    assert "further threads" in {thread["name"] for thread in threads}
