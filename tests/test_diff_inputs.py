"""What anyprof diff takes on each side, and what it refuses."""

from pathlib import Path

import pytest
from support.command import anyprof, build, codes, error, gnu_gprof, report, run, tool
from support.diff import diff, flat_report, pair, rows, timed_run
from support.gmon import Gmon
from support.recorder import needs_recorder
from support.saved import PROGRAM, write_stacks


@pytest.fixture(autouse=True)
def builds(work_in_a_fresh_folder):
    build("diff/solver.c", "-pg", "-g", output="old")
    build("diff/solver.c", "-pg", "-g", "-DPADDED", output="new")
    timed_run("old", "old.gmon", {"step": 100, "solve": 20})
    timed_run("new", "new.gmon", {"step": 150, "solve": 20})


def test_every_kind_of_base_gives_the_same_figures():
    anyprof("old", "old.gmon", "--format=json", "-o", "old.json")
    Path("old.txt").write_text(gnu_gprof("old", "old.gmon").stdout)
    Path("flat.txt").write_text(gnu_gprof("-p", "old", "old.gmon").stdout)
    timed_run("old", "folder/gmon.out", {"step": 100, "solve": 20})
    for base in (["old.gmon", "old"], ["old", "folder"], ["old.json"], ["old.txt"], ["flat.txt"]):
        document = diff("--fail-calls-over=0", *base, "--vs", "new", "new.gmon")
        assert document["verdict"] == "pass"
        assert pair(rows(document)["step"], "self") == pytest.approx((1, 1.5))
        assert pair(rows(document)["step"], "calls") == (100, 100)
    piped = diff("-", "old.txt", input=Path("old.json").read_text())
    assert pair(piped["total"], "self") == pytest.approx((1.2, 1.2))


@needs_recorder
def test_recordings_match_by_module():
    Path("lib.c").write_text("static void step(void) {} void library(void) { step(); step(); }\n")
    Path("main.c").write_text(
        "void library(void); static void step(void) {} int main(void) { step(); library(); }\n"
    )
    for side, version in (("a", 1), ("b", 2)):
        library = Path(f"libwork.so.{version}").resolve()
        run(tool("gcc"), "-pg", "-shared", "-fPIC", "lib.c", "-o", library)
        run(tool("gcc"), "-pg", "main.c", library, "-o", f"program-{side}")
        anyprof("record", "-o", side, "--", f"./program-{side}")
    steps = [row for row in diff("a", "b")["functions"] if row["name"] == "step"]
    assert {row["module"]: pair(row, "calls") for row in steps} == {
        "program-b": (1, 1),
        "libwork.so.2": (2, 2),
    }


def test_a_folder_is_one_trial_unless_its_processes_are_repeats():
    for number, ticks in enumerate([90, 100, 140]):
        timed_run("old", f"runs/gmon.out.{number}", {"step": ticks})
    anyprof("old", "runs", "--format=json", "-o", "runs.json")
    new = ["--vs", "new", "new.gmon"]
    apart = diff("old", *sorted(Path("runs").iterdir()), *new)
    assert apart["base"]["trials"] == 3
    assert rows(apart)["step"]["base"]["self"] == pytest.approx(1.1)
    for base in (["old", "runs"], ["runs.json"]):
        summed = diff(*base, *new)
        assert summed["base"]["trials"] == 1 and "unlike-trials" in codes(summed)
        assert rows(summed)["step"]["base"]["self"] == pytest.approx(3.3)
        assert diff("--trials=process", *base, *new)["functions"] == apart["functions"]


def test_a_side_borrows_only_an_executable_that_fits():
    timed_run("old", "again.gmon", {"step": 110})
    for operands in (["old", "old.gmon", "--vs"], ["old.gmon", "--vs", "old"]):
        assert pair(rows(diff(*operands, "again.gmon"))["step"], "self") == (1, 1.1)
    message = error("diff", "old", "old.gmon", "--vs", "new.gmon")
    assert "new.gmon" in message and "does not fit old" in message
    assert "names no executable" in error("diff", "old.gmon", "new.gmon")


def test_a_mismatched_executable_is_an_error():
    anyprof("--allow-mismatch", "old", "new.gmon", "--format=json", "-o", "wrong.json")
    timed_run("old", "mixed/gmon.out.1", {"step": 1})
    timed_run("new", "mixed/gmon.out.2", {"step": 1})
    for side in (["old", "new.gmon"], ["wrong.json"], ["old", "mixed"]):
        assert "executable-mismatch" in error("diff", "old", "old.gmon", "--vs", *side)
        assert "executable-mismatch" in error("diff", *side, "--vs", "old", "old.gmon")


def test_a_damaged_profile_is_a_warning_and_fails_a_gate():
    whole = Path("new.gmon").read_bytes()
    Path("cut.gmon").write_bytes(whole[:-3])
    timed_run("new", "runs/gmon.out.1", {"step": 1})
    Path("runs/gmon.out.2").write_bytes(b"")
    Path("cut.txt").write_text("".join(report("-b", "new", "new.gmon").splitlines(True)[:6]))
    for side in (["new", "cut.gmon"], ["new", "runs"], ["cut.txt"]):
        operands = ["diff", "old", "old.gmon", "--vs", *side]
        assert side[-1] in anyprof(*operands).stderr
        assert anyprof(*operands, "--strict", status=1).stdout == ""
        for gate in ("--fail-over=10", "--fail-calls-over=10"):
            assert side[-1] in error(*operands, gate)


def test_an_empty_profile_never_passes():
    Gmon().write("empty.gmon")
    Path("nothing").write_bytes(b"")
    for name in ("empty.gmon", "nothing"):
        operands = ["diff", "--fail-over=10", "old", "old.gmon", "--vs", "new", name]
        assert name in anyprof(*operands, status=1).stderr.splitlines()[-1]


def test_a_side_without_samples_is_inconclusive():
    timed_run("new", "idle.gmon", {})
    operands = ["diff", "--fail-over=500", "old", "old.gmon", "--vs", "new", "idle.gmon"]
    result = anyprof(*operands, "--fail-inconclusive", status=3)
    assert "idle.gmon" in result.stderr and "the new side has no samples" in result.stdout


def test_a_side_without_counts_cannot_be_gated_on_calls():
    operands = [flat_report("base.txt", {"step": 1.0}), "--vs", "new", "new.gmon"]
    step = rows(diff(*operands))["step"]
    assert pair(step, "calls") == (None, 100) and step["calls_change"] is None
    result = anyprof("diff", "--fail-calls-over=1", *operands, status=1)
    assert "base.txt: has no call counts" in result.stderr


def test_rates_are_compared_as_time_and_units_must_agree():
    timed_run("new", "fast.gmon", {"step": 1000}, rate=1000)
    document = diff("--noise=0", "old", "old.gmon", "--vs", "new", "fast.gmon")
    step = rows(document)["step"]
    assert pair(step, "self") == (1, 1)
    assert step["time_change"]["uncertainty"] == pytest.approx(1.96 * 0.011**0.5, rel=1e-4)
    timed_run("new", "cycles.gmon", {"step": 5}, unit=b"cycles", letter=b"c")
    message = error("diff", "old", "old.gmon", "--vs", "new", "cycles.gmon")
    assert "old.gmon is measured in seconds and cycles.gmon in cycles" in message


def test_focus_and_ignore():
    operands = ["old", "old.gmon", "--vs", "new", "new.gmon"]
    assert set(rows(diff("--focus=^solve$", *operands))) == {"solve", "step", "descend"}
    document = diff("--ignore=step", *operands)
    assert "step" not in rows(document) and pair(document["total"], "self") == (0.2, 0.2)
    assert anyprof("diff", "--ignore=absent", *operands).stderr.count("no-match") == 1
    anyprof("diff", "--focus=absent", "--fail-over=10", *operands, status=1)
    assert "regular expression" in error("diff", "--focus=(", *operands)


def test_a_pattern_may_match_on_one_side_only():
    flat_report("base.txt", {"f": 1.0, "g": 1.0}, {"f": 1, "g": 1})
    flat_report("new.txt", {"f": 1.0}, {"f": 1})
    assert "pass" in report("diff", "--ignore=^g$", "--fail-calls-over=0", "base.txt", "new.txt")


@pytest.mark.parametrize(
    "words, cause",
    [
        ("", "two sides"),
        ("old old.gmon new.gmon", "two sides"),
        ("old old.gmon --vs", "two sides"),
        ("--vs old old.gmon", "two sides"),
        ("old --vs new new.gmon", "no profile"),
        ("old new old.gmon --vs new new.gmon", "both executables"),
        ("old old.gmon --vs new new.gmon --vs new", "twice"),
        ("old old.gmon --vs new absent", "absent"),
        ("a b --fail-over=ten", "not a percentage"),
        ("a b --fail-over=-1", "not a percentage"),
        ("a b --fail-over=nan", "not a percentage"),
        ("a b --fail-over=", "not a percentage"),
        ("a b --fail-inconclusive", "needs --fail-over"),
        ("a b --trials=3", "operand or process"),
        ("a b --format=gprof", "markdown"),
        ("old old.gmon --vs new new.gmon -o new.gmon", "is an input"),
        ("old old.gmon --vs new new.gmon -o old", "is an input"),
    ],
)
def test_mistakes_are_named(words, cause):
    assert cause in error("diff", *words.split())


def record_library_work():
    """Records a -pg program that spends its time in the C library."""
    Path("busy.c").write_text(
        "#include <stdlib.h>\n#include <time.h>\n"
        "void work(void) { for (int i = 0; i < 100000; i++) random(); }\n"
        "int main(void) { while (clock() < CLOCKS_PER_SEC / 5) work(); }\n"
    )
    build(Path("busy.c").resolve(), "-pg", output="busy")
    anyprof("record", "-o", "recording", "--", "./busy")
    return "recording"


@needs_recorder
def test_calls_into_the_c_library_are_unknown_and_not_zero():
    found = diff(record_library_work(), "recording")["functions"]
    assert {row["new"]["calls"] for row in found if row["module"].startswith("libc.")} == {None}
    assert next(row for row in found if row["name"] == "work")["new"]["calls"] > 0


def test_text_saved_from_stacks_is_a_whole_baseline():
    Path("stacks.txt").write_text(report(PROGRAM, write_stacks()))
    assert "[stacks-lost]" in anyprof("stacks.txt").stderr
    operands = ["--strict", "--fail-over=10", "stacks.txt", "--vs", PROGRAM, "cpu.prof"]
    found = rows(diff(*operands))
    assert pair(found["leaf"], "self") == (0.03, 0.03)
    assert pair(found["helper"], "self") == (0.01, 0.01)
    assert "[stacks-lost]" in anyprof("diff", "--focus=helper", *operands, status=1).stderr


def test_an_executable_beside_a_snapshot_must_be_its_own():
    anyprof("old", "old.gmon", "--format=json", "-o", "old.json")
    assert report("old", "old.json") == report("old.json")
    assert "[executable-mismatch]" in anyprof("new", "old.json").stderr
    assert "executable-mismatch" in error("diff", "old.json", "--vs", "new", "old.json")


def test_an_option_that_one_side_cannot_obey_is_refused():
    anyprof("old", "old.gmon", "--format=json", "-o", "old.json")
    assert "old.json is a snapshot" in error("diff", "-a", "old.json", "--vs", "new", "new.gmon")


@needs_recorder
def test_sides_that_measure_different_things_get_a_warning():
    recording = record_library_work()
    Path("busy.txt").write_text(report(recording))
    timed_run("busy", "busy.gmon", {"work": 5})
    assert "unlike-profilers" in codes(diff("busy", "busy.gmon", "--vs", recording), "warning")
    assert "unlike-profilers" not in codes(diff("busy.txt", recording))

    for number in range(3):
        timed_run("old", f"runs/gmon.out.{number}", {"step": 100})
    operands = ["old", "runs", "--vs", "new", "new.gmon"]
    assert "unlike-trials" in codes(diff(*operands), "note")
    assert "unlike-trials" in codes(diff("--fail-over=10", *operands, status=2), "warning")


def test_a_folder_of_empty_folders_is_an_error():
    Path("run/node1").mkdir(parents=True)
    assert "holds no profile" in error("diff", "old", "run", "--vs", "new", "new.gmon")


def test_a_text_report_is_not_taken_for_one_process():
    for number in range(3):
        timed_run("old", f"runs/gmon.out.{number}", {"step": 100})
    Path("sum.txt").write_text(report("old", "runs"))
    document = diff("--strict", "--fail-calls-over=0", "sum.txt", "--vs", "old", "runs")
    assert pair(document["total"], "self") == pytest.approx((3, 3))
