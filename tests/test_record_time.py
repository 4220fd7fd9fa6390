"""Waiting, times, threads and parallel phases, against the programs' own clocks."""

import json
import signal
import subprocess
from pathlib import Path

import pytest

from support.command import ANYPROF, anyprof, build, codes, error, functions, report, snapshot
from support.recorder import (
    SOURCES,
    environment,
    inclusive,
    near,
    needs_recorder,
    record,
    time_of_anyprof,
)

pytestmark = needs_recorder


def waits():
    return build(SOURCES / "waits.c", "-O2", "-pthread")


def parts_of(scene, **keywords):
    """Records a scene, and returns the seconds that each of its parts took on the clock."""
    lines = record(waits(), scene, **keywords).stdout.splitlines()
    return {name: float(seconds) for name, seconds in map(str.split, lines)}


def seconds_in(*options):
    return {name: inclusive(f) for name, f in functions(snapshot(*options, "prof")).items()}


def first_thread():
    threads = snapshot("prof")["threads"]
    return f"--thread=^{max(threads, key=lambda thread: thread['total'])['id']}$"


def test_each_wait_goes_to_the_function_that_waited():
    parts = parts_of("each-kind")
    waiting = seconds_in("--metric=wait", first_thread())
    # On a busy machine, a part also stands in the run queue, and so does what it waits for.
    # The watcher may too, and the end of one wait then goes to the next.
    for name, asked in {"sleeps": 0.6, "locks": 0.4, "reads": 0.3}.items():
        assert asked / 2 < waiting[name] < parts[name] + 0.2
    assert waiting["sleeps"] == pytest.approx(0.6, abs=0.2)
    assert waiting.get("computes", 0) < 0.05
    assert snapshot("prof")["metric"] == "cpu"
    assert seconds_in()["computes"] == near(0.2)


def test_brief_waits_are_shared_by_length_and_not_by_number():
    lines = record(build(SOURCES / "naps.c", "-O2"), 4000).stdout.splitlines()
    blocked = {name: float(seconds) for name, seconds in map(str.split, lines)}
    waiting = seconds_in("--metric=wait")
    assert waiting["main"] == pytest.approx(sum(blocked.values()), rel=0.1)
    # A sixth by length and a half by number, from some 300 looks.
    share = blocked["short_nap"] / sum(blocked.values())
    assert waiting["short_nap"] / waiting["main"] == pytest.approx(share, abs=0.15)


def test_a_thread_that_blocks_all_the_time_keeps_its_time():
    used = float(record(build(SOURCES / "handoffs.c", "-O2", "-pthread"), 200_000).stdout)
    document = snapshot("prof")
    assert document["total"] == near(used - time_of_anyprof())
    assert not codes(document, "warning")


def test_wall_time_adds_up_to_the_threads_life():
    parts = parts_of("each-kind")
    life = max(process["elapsed"] for process in snapshot("prof")["processes"])
    assert life > sum(parts.values()) - 0.01
    wall = snapshot("--metric=wall", first_thread(), "prof")["total"]
    assert wall == pytest.approx(life, rel=0.05)


def test_top_points_to_the_wall_clock_when_waiting_dominates():
    parts_of("each-kind")
    text = report("--format=top", "prof")
    assert "elapsed" in text and "--metric=wall" in text


def test_cpu_only_records_no_waiting():
    parts_of("two-threads", options=["--cpu-only"])
    assert [metric["name"] for metric in snapshot("prof")["metrics"]] == ["cpu"]


@pytest.mark.parametrize("scene", ["drop-rights", "unshare"])
def test_waiting_adds_up_though_the_watcher_loses_its_sight(scene):
    parts = parts_of(scene)
    assert 0.1 < seconds_in("--metric=wait")["naps_before"] < parts["naps_before"] + 0.1
    life = snapshot("prof")["processes"][0]["elapsed"]
    assert 0.45 < snapshot("--metric=wait", "prof")["total"] < life + 0.01


def test_a_killed_process_that_was_refused_the_watcher_has_no_figure_and_the_reason():
    if "refused" in parts_of("unshare-kill", status=-signal.SIGKILL):
        assert snapshot("--metric=wait", "prof")["total"] > 0.25
    else:
        assert "refused the thread" in error("--metric=wall", "prof")


def test_during_picks_a_phase():
    parts = parts_of("two-phases")
    [process] = snapshot("prof")["processes"]
    asleep = process["elapsed"] - parts["computes_later"] - parts["sleeps"] / 2
    early, late = seconds_in(f"--during=..{asleep}"), seconds_in(f"--during={asleep}..")
    assert (early["computes"], early.get("computes_later", 0)) == (near(0.2), 0)
    assert (late.get("computes", 0), late["computes_later"]) == (0, near(0.3))


def test_during_counts_from_each_trial_s_own_start():
    parts_of("two-phases")
    anyprof("record", "--append", "-o", "prof", "./program", "two-phases")
    elapsed = max(process["elapsed"] for process in snapshot("prof")["processes"])
    by_process = "diff", "--format=json", "--trials=process", f"--during=..{elapsed + 0.1}"
    document = json.loads(anyprof(*by_process, "prof", "prof").stdout)
    assert document["total"]["base"]["self"] == near(0.5)


def test_each_thread_has_its_name_and_time():
    parts_of("two-threads")
    totals = {thread["name"]: thread["total"] for thread in snapshot("prof")["threads"]}
    assert (totals["light"], totals["heavy"]) == (near(0.15), near(0.45))
    text = report("--by=thread", "prof")
    assert text.index("heavy") < text.index("light")
    assert seconds_in("--thread=light")["named_worker"] == near(0.15)


def test_many_threads_on_few_cpus_keep_their_own_time():
    record(build(SOURCES / "varied.c", "-O2", "-pthread"), 100, 2)
    totals = sorted(thread["total"] for thread in snapshot("prof")["threads"])
    assert totals[-100:] == [pytest.approx(0.02, abs=0.015)] * 100


def test_a_recording_is_read_while_its_program_runs():
    command = [ANYPROF, "record", "-o", "prof", waits(), "on-request"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdin.write(b"\n")
        process.stdin.flush()
        process.stdout.readline()
        document = snapshot("prof")
        process.communicate(b"\n", timeout=60)
    assert inclusive(functions(document)["computes"]) == near(0.2)
    assert not codes(document, "warning")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_work_of_openmp_threads_belongs_to_its_phase(compiler):
    built = build(SOURCES / "phases.c", "-O2", "-fopenmp", compiler=compiler)
    record(built, env=environment(OMP_WAIT_POLICY="passive", OMP_DYNAMIC="false"))
    found = seconds_in()
    assert (found["diffusion"], found["reaction"]) == (near(0.3), near(0.75))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_region_has_its_work_though_its_opener_only_waits_or_is_a_worker(compiler):
    built = build(SOURCES / "uneven_phases.c", "-O2", "-fopenmp", compiler=compiler)
    record(built, env=environment(OMP_WAIT_POLICY="passive", OMP_DYNAMIC="false"))
    found = seconds_in()
    phases = [found[name] for name in ("even", "lopsided", "from_worker", "nested")]
    assert phases == [near(0.2), near(0.3), near(0.4), near(0.4)]


def test_the_gate_fails_a_build_that_has_lost_its_parallel_loop():
    """The loop waits, so its threads overlap however few CPUs are free."""
    source = (SOURCES / "fetches.c").read_text()
    texts = {"parallel": source, "serial": source.replace("#pragma omp parallel for", "//")}
    for name, text in texts.items():
        Path(name).mkdir()
        Path(name, "fetches.c").write_text(text)
        build(
            Path(name, "fetches.c").resolve(),
            "-O2",
            "-fopenmp",
            f"-I{SOURCES}",
            output=f"{name}/fetches",
        )
    settings = environment(OMP_WAIT_POLICY="passive", OMP_DYNAMIC="false")
    for name in texts:
        anyprof("record", "-o", f"{name}/prof", f"{name}/fetches", env=settings)
    gate = ["diff", "--fail-over=50", "--format=json", "parallel/prof", "serial/prof"]
    document = json.loads(anyprof(*gate, status=2).stdout)
    assert document["elapsed"]["new"]["self"] > 4.8
    assert document["elapsed"]["time_change"]["regression"]
    assert not document["total"]["time_change"]["regression"]
