#!/usr/bin/python3
"""Measures what "anyprof record" costs and how much it accounts for, against its targets.

Costs are CPU time, from runs that take turns or share one CPU. The part "hour" takes that long,
so it runs only on request. Exits with 1 if a target is missed.
"""

import argparse
import contextlib
import ctypes
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable, Iterator, NamedTuple, Sequence

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ROOT / "tests" / "programs" / "record"
ANYPROF = os.path.abspath(os.environ.get("ANYPROF", ROOT / "anyprof"))
RECORD = [ANYPROF, "record", "--overwrite", "-o", "prof"]
PR_SET_CHILD_SUBREAPER = 36
SETTINGS = {
    "NO_AT_BRIDGE": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}

Command = Sequence[object]


class Row(NamedTuple):
    what: str
    result: str
    target: str = ""
    is_met: bool = True


def run(*command: object, timeout: int = 300) -> str:
    words = [str(word) for word in command]
    return subprocess.check_output(words, text=True, timeout=timeout)


def build(source: str, output: str, *flags: str, compiler: str = "gcc") -> str:
    run(compiler, "-O2", "-pthread", SOURCES / source, "-o", output, *flags)
    return f"./{output}"


def reap_orphans() -> None:
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def cpu_seconds(command: Command) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command)
    reap_orphans()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def interleaved(rounds: int, *commands: Command) -> list[list[float]]:
    """One list of times for each round."""
    return [[cpu_seconds(command) for command in commands] for _ in range(rounds)]


def folder_size() -> int:
    return sum(path.stat().st_size for path in Path("prof").rglob("*") if path.is_file())


def snapshot() -> Any:
    return json.loads(run(ANYPROF, "--format=json", "prof"))


def function(document: Any, symbol: str) -> Any:
    return next(found for found in document["functions"] if found["symbol"] == symbol)


def inclusive(document: Any, symbol: str) -> float:
    found = function(document, symbol)
    return float(found["self"] + found["children"])


def counts() -> Iterator[Row]:
    run(*RECORD, build("calls.c", "calls", "-pg"), 4, 10_000_000)
    calls = function(snapshot(), "leaf")["calls"]
    yield Row("4 threads, 10 million calls each", f"{calls:,}", "40,000,000", calls == 40_000_000)


def call_cost() -> Iterator[Row]:
    calls = 30_000_000
    plain, counted = build("calls.c", "plain"), build("calls.c", "calls", "-pg")
    rounds = interleaved(5, [plain, 0, calls], [counted, 0, calls], [*RECORD, counted, 0, calls])
    glibc, ours = (statistics.median(r[i] - r[0] for r in rounds) / calls * 1e9 for i in (1, 2))
    yield Row("cost of a call", f"{ours:.1f} ns", f"glibc's {glibc:.1f} ns", ours <= glibc)


def side_by_side(rounds: int, plain: Command, watched: Command) -> list[tuple[float, float]]:
    """The CPU seconds of both. They share one CPU at once, so the host's speed falls on both."""
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    pairs = []
    for _ in range(rounds):
        running = [
            subprocess.Popen([*pin, *map(str, command)], stdout=subprocess.DEVNULL)
            for command in (plain, watched)
        ]
        ends = [os.wait4(process.pid, 0) for process in running]
        if any(status for _, status, _ in ends):
            sys.exit(f"record.py: this failed: {watched}")
        first, second = (used.ru_utime + used.ru_stime for _, _, used in ends)
        pairs.append((first, second))
        reap_orphans()
    return pairs


def overhead(name: str, program: str, size: int) -> Iterator[Row]:
    """What a tool adds to an empty run is shown apart, as it does not grow with the run."""
    perf = "perf record -q -N -F 1000 -e task-clock --call-graph dwarf -o perf.data".split()
    gperftools = "env LD_PRELOAD=libprofiler.so.0 CPUPROFILE=cpu CPUPROFILE_FREQUENCY=1000".split()
    tools = {
        "anyprof": RECORD,
        "anyprof -F 1000": [*RECORD, "-F", "1000"],
        "perf record -F 1000": perf,
        "gperftools": ["sh", "-c", 'exec "$@" 2>/dev/null', "sh", *gperftools],
    }
    for tool, prefix in tools.items():
        empty, full = (side_by_side(3, [program, n], [*prefix, program, n]) for n in (0, size))
        plain = statistics.median(alone for alone, _ in full)
        fixed = statistics.median(watched - alone for alone, watched in empty)
        added = [100 * ((watched - fixed) / alone - 1) for alone, watched in full]
        low, middle, high = min(added), statistics.median(added), max(added)
        result = f"{middle:+.1f}% ({low:+.1f} to {high:+.1f}), and {1000 * fixed:.0f} ms"
        row = Row(f"{name}, {plain:.1f} s: {tool}", result)
        yield row._replace(target="under 3%", is_met=middle < 3) if tool == "anyprof" else row
    if not Path("cpu").exists():
        sys.exit("gperftools wrote no profile; is libprofiler.so.0 installed?")


def computing() -> Iterator[Row]:
    yield from overhead("CPU-bound", build("callers.c", "callers"), 12_000)


def waiting() -> Iterator[Row]:
    yield from overhead("a million waits", build("handoffs.c", "handoffs"), 1_000_000)


def hour() -> Iterator[Row]:
    run(*RECORD, build("server.c", "server"), 16, 3600, timeout=4000)
    size = folder_size() / 1e6
    yield Row("an hour of 16 threads, no two stacks alike", f"{size:.1f} MB", "50 MB", size < 50)


def callers() -> Iterator[Row]:
    run(*RECORD, build("callers.c", "callers", "-pg"), 20000)
    document = snapshot()
    ratio = inclusive(document, "heavy") / inclusive(document, "light")
    yield Row("callers with work of 1:100", f"1:{ratio:.0f}", "1:60 to 1:160", 60 < ratio < 160)


def accounting(name: str, output: str) -> Iterator[Row]:
    """The output is each process's CPU seconds according to getrusage."""
    used, document = sum(map(float, output.split())), snapshot()
    share = 100 * document["total"] / used
    yield Row(f"{name}: accounted for", f"{share:.1f}% of {used:.1f} s", "95%", share >= 95)
    yield Row(f"{name}: under main", f"{100 * inclusive(document, 'main') / used:.1f}%")
    yield Row(f"{name}: size", f"{folder_size() / 1000:.0f} kB")


def gtk() -> Iterator[Row]:
    flags = run("pkg-config", "--cflags", "--libs", "gtk+-3.0").split()
    window = build("window.c", "window", "-pg", *flags)
    yield from accounting("GTK 3", run("xvfb-run", "-a", *RECORD, window, 100))


def mpi() -> Iterator[Row]:
    build("kernels.c", "libkernels.so", "-pg", "-fPIC", "-shared")
    flags = ["-pg", "-L.", "-lkernels", "-Wl,-rpath,$ORIGIN"]
    solver = build("solver.c", "solver", *flags, compiler="mpicc")
    launch = "mpirun --oversubscribe --mca btl self,vader -np 4".split()
    yield from accounting("Open MPI, 4 ranks", run(*launch, *RECORD, solver, 400))


def stress() -> Iterator[Row]:
    for name, level in (("libodd.so", "-O2"), ("libeven.so", "-O0")):
        build("stress_plugin.cc", name, "-pg", "-fPIC", "-shared", level, compiler="g++")
    program = build("stress.cc", "stress", "-pg", compiler="g++")
    sound = 0
    for number in range(200):
        try:
            run(*RECORD, "--frequency", 10000 if number % 2 else 1000, program, 200, timeout=60)
            sound += (
                sum(f["calls"] for f in snapshot()["functions"] if f["symbol"] == "fail") == 800
            )
        except subprocess.SubprocessError as error:
            print(error, file=sys.stderr)
    yield Row("stress runs that end, counted exactly", str(sound), "200", sound == 200)


PARTS: list[Callable[[], Iterator[Row]]] = [
    counts,
    call_cost,
    computing,
    waiting,
    callers,
    gtk,
    mpi,
    stress,
    hour,
]


def main() -> int:
    names = [part.__name__ for part in PARTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=names, help="run only this part")
    chosen = parser.parse_args().only or [name for name in names if name != "hour"]
    if not Path(ANYPROF).with_name("libanyprof-record.so").exists():
        print("record is not available in this build, so it is not measured")
        return 0
    if not all(map(shutil.which, ("xvfb-run", "mpirun"))) and {"gtk", "mpi"} & set(chosen):
        sys.exit('xvfb-run or mpirun is missing. Run "make bench-deps".')
    os.environ.update(SETTINGS)
    # The process that writes the names is an orphan, whose time would otherwise not be counted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    all_met = True
    print("| Measure | Result | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for row in (row for part in PARTS if part.__name__ in chosen for row in part()):
            missed = "" if row.is_met else ": MISSED"
            print(f"| {row.what} | {row.result} | {row.target}{missed} |", flush=True)
            all_met &= row.is_met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
