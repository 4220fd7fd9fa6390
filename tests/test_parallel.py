"""Own work against the time of MPI, OpenMP and TBB: on made-up stacks, and on the real run-times
against the programs' own clocks."""

import csv
import re
from pathlib import Path

import pytest
from pytest import approx

from support.command import ANYPROF, PROGRAMS, anyprof, build, run, snapshot, tool
from support.mpi import LOCAL_JOB
from support.recorder import environment, near, needs_recorder, record

SOURCES = PROGRAMS / "parallel"
ACTIVITIES = "own", "mpi", "openmp", "tbb", "unplaced"
LIBRARIES = {
    "c": "libc.so.6",
    "kernel": "[kernel.kallsyms]",
    "mpi": "libmpi.so.40",
    "pal": "libopen-pal.so.40",
    "gomp": "libgomp.so.1",
    "tbb": "libtbb.so.12",
}


def write_run(*threads):
    """Each is (process, thread, {stack: samples of 10 ms}). A frame is [library:]function."""
    lines = []
    for process, thread, stacks in threads:
        for stack, count in stacks.items():
            frames = ""
            for frame in reversed(stack.split()):
                library, _, name = frame.rpartition(":")
                file = LIBRARIES.get(library, f"lib{library}.so") if library else "app"
                frames += f"\t1000 {name}+0x1 ({file if file[0] == '[' else '/opt/' + file})\n"
            head = f"app {process}/{thread} 50.000000: 10000000 cpu-clock: "
            lines += [f"{head}\n{frames}\n"] * count
    Path("run.txt").write_text("".join(lines))
    return "run.txt"


def rows(by, *arguments, kind=None):
    text = anyprof("--format=csv", f"--by={by}", *arguments).stdout
    return [row for row in csv.DictReader(text.splitlines()) if row["kind"] == (kind or by)]


def meanwhile(function, path):
    text = anyprof("--format=top", f"--focus=^{function}$", path).stdout
    return sum(map(float, re.findall(r"other threads worked for ([\d.]+) seconds", text)))


def seconds(row, column):
    return float(row[column])


@pytest.mark.parametrize(
    "stack, activity",
    [
        ("main c:memcpy", "own"),
        ("main mpir:mpn_mul", "own"),
        ("main mpi:MPI_Wait c:memcpy", "mpi"),
        ("main mpi:MPI_Wait pal:progress c:sched_yield kernel:schedule", "mpi"),
        ("main mpi:MPI_Init hwloc:load c:read", "mpi"),
        ("main mpi:MPI_Allreduce add_cells m:exp", "own"),
        ("main petsc:norm mpi:MPI_Allreduce petsc:add", "own"),
        ("c:start_thread pal:engine event:loop c:epoll_wait", "mpi"),
        ("main gomp:GOMP_parallel region", "own"),
        ("main gomp:GOMP_parallel region gomp:GOMP_barrier kernel:futex_wait", "openmp"),
        ("main gomp:GOMP_parallel region mpi:MPI_Send", "mpi"),
        ("main gomp:GOMP_parallel c:memset kernel:page_fault", "own"),
        ("main gomp:GOMP_parallel c:pthread_create c:mmap", "openmp"),
        ("c:start_thread tbb:steal c:sched_yield", "tbb"),
        ("c:start_thread tbb:dispatch task", "own"),
        ("c:memcpy", "unplaced"),
        ("main c:sched_yield", "unplaced"),
    ],
)
def test_a_stack_says_whose_time_it_is(stack, activity):
    path = write_run((1, 1, {stack: 10, "main mpi:MPI_Barrier": 1}))
    [row] = rows("process", path)
    expected = {name: 0.1 * (name == activity) + 0.01 * (name == "mpi") for name in ACTIVITIES}
    assert {name: float(row[name]) for name in ACTIVITIES} == approx(expected)
    assert snapshot(path)["processes"][0]["activities"] == approx(expected)
    assert snapshot(path)["threads"][0]["activities"] == approx(expected)


def test_a_static_runtime_is_known_by_its_names():
    stacks = {"main MPI_Wait poll_queue": 3, "main GOMP_parallel gomp_wait": 2}
    [row] = rows("process", write_run((1, 1, {**stacks, "main GOMP_parallel region": 5})))
    assert [float(row[name]) for name in ACTIVITIES] == approx([0.05, 0.03, 0.02, 0, 0])


def test_the_spin_loop_of_a_static_libomp_is_not_own_work():
    spin = "main __kmp_barrier _ZN11kmp_flag_64ILb0ELb1EE4waitEP8kmp_infoi"
    [row] = rows("process", write_run((1, 1, {spin: 9, "main region": 1})))
    assert [float(row[name]) for name in ACTIVITIES] == approx([0.01, 0, 0.09, 0, 0])


def job(*work):
    """Each rank waits in MPI for a little longer than the slowest works."""
    waits = [max(work) - own + 1 + 20 * (own < max(work)) for own in work]
    return write_run(
        *(
            (rank, rank, {"main solve relax": own, "main solve mpi:MPI_Wait pal:spin": wait})
            for rank, (own, wait) in enumerate(zip(work, waits), 1)
        )
    )


def test_the_rank_that_works_is_named_and_not_the_one_that_spins():
    path = job(40, 147, 40)
    text = anyprof("--by=process", path).stdout
    assert "Most loaded: app (pid 2), with 1.94x the mean of own work." in text
    assert re.search(r"0\.40 +0\.40 +1\.47 +! 1\.94x +app \(pid 2\) +<own work>", text)
    assert re.search(r" - +app \(pid 1\) +spin", text)
    totals = anyprof("--by=process", "--sort=total", path).stdout
    assert re.search(r"! 1\.94x +app \(pid 2\) +solve", totals)
    markdown = anyprof("--by=process", "--format=markdown", path).stdout
    assert "| Own work | MPI |" in markdown and "| ! 1.94x | `app (pid 2)` | `relax` |" in markdown
    marked = rows("process", path) + rows("process", path, kind="function")
    assert [row["name"] for row in marked if row["stands_out"]] == ["app (pid 2)", "relax"]
    assert "Own work 46.9%, MPI 53.1%. --by=process" in anyprof("--format=top", path).stdout


@pytest.mark.parametrize(
    "work, is_marked",
    [
        ([22] + [2] * 7, True),
        ([6] + [2] * 7, False),
        ([100] * 8, False),
        ([116, 91, 104, 88, 97, 109, 100, 95], False),
        ([3, 0], False),
        ([160, 80], True),
    ],
)
def test_only_what_noise_cannot_explain_is_marked(work, is_marked):
    text = anyprof("--by=process", job(*work)).stdout
    assert ("Most loaded" in text, "! " in text) == (is_marked, is_marked)


@pytest.mark.parametrize("work", [[22] + [2] * 7, [6] + [2] * 7, [3, 0], [160, 80]])
def test_the_page_marks_what_the_summary_does(page, work):
    path = job(*work)
    page.show(path, view="processes")
    is_marked = max(work) > 20
    assert ("Most loaded" in anyprof("--by=process", path).stdout) == is_marked
    imbalance = f"{max(work) * len(work) / sum(work):.2f}×"
    assert page.texts("#heat mark") == [imbalance] * 2 * is_marked


def test_the_page_judges_own_work_in_any_selection(page):
    def rank(number, work, wait):
        copy = {"main solve c:memcpy": 10, "main solve mpi:MPI_Wait c:memcpy": wait}
        stacks = {"main solve relax": work, "main mpi:MPI_Barrier pal:spin": wait, **copy}
        return number, number, stacks

    path = write_run(rank(1, 30, 80), rank(2, 190, 1), (3, 3, {"main c:poll": 1}))
    page.show(path, view="processes")
    assert page.rows("#heat tbody tr") == [
        ["Own work", "0.40 s", "2.00 s", "0.01 s", "1.67×"],
        ["relax", "0.30 s", "1.90 s", "0.00 s", "1.73×"],
        ["memcpy", "0.10 s", "0.10 s", "0.00 s", "1.00×"],
        ["poll", "0.00 s", "0.00 s", "0.01 s", "–"],
        ["spin", "0.80 s", "0.01 s", "0.00 s", "–"],
    ]
    page.show(path, view="processes", narrow="hide function relax")
    assert page.rows("#heat tbody tr")[0] == ["Own work", "0.10 s", "0.10 s", "0.01 s", "1.00×"]


def test_the_page_judges_own_work_without_stacks(page):
    for rank, (work, wait) in enumerate([(100, 210), (300, 10)], 1):
        Path(f"callgrind.out.{rank}").write_text(
            f"# callgrind format\npid: {rank}\ncmd: app\nevents: Ir\n"
            f"ob=/opt/app\nfn=main\n1 {work}\n"
            f"cob=/opt/libmpi.so.40\ncfn=MPI_Wait\ncalls=1 1\n1 {wait}\n"
            f"ob=/opt/libmpi.so.40\nfn=MPI_Wait\n1 {wait}\ntotals: {work + wait}\n"
        )
    page.show("callgrind.out.1", "callgrind.out.2", view="processes")
    shown = [(row[0], row[-1]) for row in page.rows("#heat tbody tr")]
    assert shown == [("Own work", "1.50×"), ("main", "1.50×"), ("MPI_Wait", "–")]


def test_the_threads_of_mpi_do_not_lower_the_mean():
    workers = [(rank, rank, {"main relax": 200}) for rank in (10, 20)]
    helpers = [(rank, rank + 1, {"c:start_thread pal:engine mpi:poll": 5}) for rank in (10, 20)]
    text = anyprof("--by=thread", write_run(*workers, *helpers)).stdout
    assert "the most is 1.00x the mean" in text and "2 helper threads" in text


def test_focus_counts_what_others_did_while_its_thread_was_not_seen_elsewhere():
    task, spin = "c:start_thread tbb:dispatch task", "c:start_thread tbb:steal"
    moments = [
        (2, {task: 1}),
        (1, {"main assemble": 1}),
        (2, {task: 20, spin: 40}),
        (1, {"main assemble": 1}),
        (1, {"main solve": 1}),
        (2, {task: 80}),
        (1, {"main assemble": 1}),
    ]
    text = ""
    for second, (thread, stacks) in enumerate(moments, 50):
        text += Path(write_run((1, thread, stacks))).read_text().replace(" 50.", f" {second}.")
    Path("run.txt").write_text(text)
    assert meanwhile("assemble", "run.txt") == 0.2


def test_a_serial_run_has_no_split():
    path = write_run((1, 1, {"main relax": 5, "c:memcpy": 5}))
    assert "wn work" not in anyprof("--by=process", path).stdout
    assert "own" not in rows("process", path)[0]


@pytest.fixture(scope="module")
def ranks(tmp_path_factory):
    output = tmp_path_factory.mktemp("ranks") / "ranks"
    return build(SOURCES / "waiting_ranks.c", "-O2", compiler="mpicc", output=output)


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    output = tmp_path_factory.mktemp("pool") / "pool"
    return build(SOURCES / "pool.cc", "-O2", "-ltbb", compiler="g++", output=output)


def perf_record():
    """The command. The buffer holds a whole run, so that a busy machine loses no samples."""
    words = [tool("perf"), "record", "-qN", "--no-bpf-event", "-e", "cpu-clock/period=5000000/"]
    if run(*words, "-m", "8M", "-o", "probe", "true", status=None).returncode:
        pytest.skip("perf events are not available")
    return [*words, "-m", "8M", "--call-graph=dwarf,16384", "-o", "perf.data"]


def roughly(seconds):
    """The same as `near`, for perf's fewer samples."""
    return approx(seconds, rel=0.25, abs=0.06)


@needs_recorder
def test_open_mpi(ranks):
    command = tool("mpirun"), "-n", 2, ANYPROF, "record", "-o", "job", "--", ranks, 0.6
    printed = run(*command, env=environment(**LOCAL_JOB)).stdout
    in_mpi = {rank: float(time) for rank, time in map(str.split, printed.splitlines())}
    heavy, light = rows("process", "job")
    assert (heavy["rank"], heavy["stands_out"], light["stands_out"]) == ("1", "yes", "")
    assert (seconds(heavy, "own"), seconds(light, "own")) == (near(0.6), near(0.15))
    assert (seconds(heavy, "mpi"), seconds(light, "mpi")) == (near(in_mpi["1"]), near(in_mpi["0"]))


def test_a_selection_without_mpi_keeps_idle_ranks_and_no_launcher_in_the_mean():
    ranks = [(n, n, {"main work": 30 * (n == 1), "main mpi:MPI_Barrier": 5}) for n in (1, 2, 3)]
    text = Path(write_run(*ranks, (9, 9, {"main poll": 2}))).read_text()
    Path("run.txt").write_text(text.replace("app 9/9", "mpirun 9/9"))
    assert re.search(r" 3\.00x .*<all>", anyprof("--by=process", "--focus=work", "run.txt").stdout)


def test_equal_ranks_and_their_launcher_under_perf(ranks):
    run(*perf_record(), tool("mpirun"), "-n", 2, ranks, 0.15, env=environment(**LOCAL_JOB))
    found = [row for row in rows("process", "perf.data") if row["name"].startswith("ranks")]
    assert [seconds(row, "own") for row in found[:2]] == [roughly(0.15)] * 2
    text = anyprof("--by=process", "perf.data").stdout
    assert float(re.search(r"No process stands out.* ([\d.]+)x", text)[1]) < 1.4


@needs_recorder
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_openmp(compiler):
    built = build(SOURCES / "waiting_threads.c", "-O2", "-fopenmp", compiler=compiler)
    settings = environment(OMP_WAIT_POLICY="active", OMP_DYNAMIC="false")
    spun = float(record(built, env=settings).stdout)
    heavy, light = rows("thread", "prof")
    assert (heavy["thread"], heavy["stands_out"]) == ("heavy", "yes")
    assert (seconds(heavy, "own"), seconds(light, "own")) == (near(0.6), near(0.15))
    assert seconds(light, "openmp") == near(spun)


@needs_recorder
def test_tbb(pool):
    record(pool)
    [worker] = [row for row in rows("thread", "prof") if row["thread"] == "worker"]
    assert seconds(worker, "own") == near(0.4)
    assert seconds(worker, "tbb") == near(seconds(worker, "self") - 0.4)
    assert meanwhile("assemble", "prof") == roughly(0.4)
    assert meanwhile("trickle", "prof") < 0.08


def test_tbb_under_perf(pool):
    run(*perf_record(), pool)
    [worker] = [row for row in rows("thread", "perf.data") if row["thread"] == "worker"]
    assert seconds(worker, "own") == roughly(0.4)
    assert meanwhile("assemble", "perf.data") == roughly(0.4)
