#!/usr/bin/env python3
"""Times anyprof beside GNU gprof, and checks how its time grows with the input.

The tables are Markdown. The exit status is 1 if a figure misses its target.
"""

import argparse
import json
import shlex
import shutil
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
GOOGLETEST = Path("/usr/src/googletest")
GOOGLETEST_SOURCES = (
    "googletest/src/gtest-all.cc",
    "googlemock/src/gmock-all.cc",
    "googlemock/src/gmock_main.cc",
    "googlemock/test/gmock-actions_test.cc",
    "googlemock/test/gmock-matchers-containers_test.cc",
)
WORKLOADS = {
    "2k": "2000 --ranks 1024",
    "20k": "20000 --ranks 64",
    "200k": "200000",
    "cycle": "100000 --shape cycle",
    "chain": "100000 --shape chain",
}
SCALED_REPORTS = (
    "-b",
    "-b -l",
    "-b -T",
    "-b -c",
    "-C",
    "-r",
    "--source",
    "--format=top",
    "--format=csv",
    "--format=markdown",
    "--format=json",
    "--format=html",
    "--format=dot",
    "--format=callgrind",
    "--format=pprof",
    "--format=folded",
    "diff program gmon.out --vs",
)
MOST_GROWTH = 15
ROUNDS = 3
SECONDS_PER_TURN = 1.5


@dataclass
class Case:
    """One command line, with its targets. A ratio of 0 leaves GNU gprof out."""

    title: str
    folder: str
    arguments: str
    least_ratio: float
    most_seconds: float = float("inf")
    most_megabytes: float = float("inf")


CASES = (
    Case("a small program", "small", "program gmon.out", 1),
    Case("`-b`, 20,000 functions", "20k", "-b program gmon.out", 6),
    Case("`-b`, 200,000", "200k", "-b program gmon.out", 20, most_megabytes=200),
    Case("`-b -p`, 200,000", "200k", "-b -p program gmon.out", 15),
    Case("`-b -l -p`, 20,000", "20k", "-b -l -p program gmon.out", 60),
    Case("`-s`, 64 ranks of 20,000", "20k", "-s program gmon.out.*", 60),
    Case("`-b`, 1,024 ranks of 2,000", "2k", "-b program gmon.out.*", 5, most_megabytes=200),
    Case("`-b`, GoogleMock's tests", "real", "-b program gmon.out", 1),
    Case("one cycle of 100,000", "cycle", "-b program gmon.out", 0, most_seconds=2),
    Case("one chain of 100,000", "chain", "-b program gmon.out", 0, most_seconds=2),
)


def run(*command: object, folder: Path) -> None:
    """Run a command whose output is of no interest."""
    subprocess.run([str(word) for word in command], cwd=folder, check=True, capture_output=True)


def build_real_program(folder: Path) -> None:
    """Build GoogleMock's own tests with -pg, and run them."""
    parts = ("googletest", "googletest/include", "googlemock", "googlemock/include")
    compiler = ["g++", "-g", "-pg", *(f"-I{GOOGLETEST / part}" for part in parts)]

    def compile_source(source: str) -> None:
        run(*compiler, "-c", GOOGLETEST / source, folder=folder)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(compile_source, GOOGLETEST_SOURCES))
    run(*compiler, *folder.glob("*.o"), "-o", "program", folder=folder)
    # Death tests fork, and one other test passes only the first time.
    tests = "--gtest_filter=-*Death*:*GetWorksForMoveOnlyIfSet"
    run("./program", "--gtest_repeat=20", tests, folder=folder)


def prepare(work: Path, name: str) -> Path:
    """Return the folder of a workload, which is made once."""
    folder = work / name
    if (folder / "ready").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    if name == "real":
        build_real_program(folder)
    elif name == "small":
        run("cc", "-g", "-pg", HERE.parent / "examples/primes.c", "-o", "program", folder=folder)
        run("./program", folder=folder)
    else:
        run(sys.executable, HERE / "workload.py", *WORKLOADS[name].split(), ".", folder=folder)
    (folder / "ready").touch()
    return folder


@dataclass
class Timing:
    """The runs of one command."""

    command: list[str]
    folder: Path
    times: list[float] = field(default_factory=list)
    megabytes: float = 0
    runs_per_turn: int = 1

    @property
    def seconds(self) -> float:
        """The median wall time."""
        return statistics.median(self.times)

    def warm_up(self) -> None:
        """Run it once, for its peak memory and for how many runs fit in a turn."""
        result = subprocess.run(
            ["time", "-f", "%e %M", *self.command],
            cwd=self.folder,
            check=True,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        seconds, kilobytes = map(float, result.stderr.split()[-2:])
        self.megabytes = kilobytes * 1024 / 1e6
        self.runs_per_turn = max(1, int(SECONDS_PER_TURN / max(seconds, 0.005)))

    def take_turn(self) -> None:
        """Add some runs under hyperfine."""
        options = ["-N", f"--runs={self.runs_per_turn}", "--export-json=times.json"]
        run("hyperfine", *options, shlex.join(self.command), folder=self.folder)
        self.times += json.loads((self.folder / "times.json").read_text())["results"][0]["times"]

    def __str__(self) -> str:
        return f"{shown(self.seconds)}, {self.megabytes:.0f} MB"


def timing_of(program: Path, arguments: str, folder: Path) -> Timing:
    """Expand the arguments' wildcards, since no shell runs between hyperfine and the program."""
    words = [str(program)]
    for word in arguments.split():
        words += sorted(path.name for path in folder.glob(word)) if "*" in word else [word]
    return Timing(words, folder)


def measure(timings: list[Timing]) -> None:
    """Time the commands in turns, so that a slow spell of the machine falls on all of them."""
    for timing in timings:
        timing.warm_up()
    for _ in range(ROUNDS):
        for timing in timings:
            timing.take_turn()


def shown(seconds: float) -> str:
    """Three figures, with a unit."""
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"


def compare(case: Case, anyprof: Path, rivals: list[Path], work: Path) -> bool:
    """Print one row of the comparison, and return whether it meets its targets."""
    folder = prepare(work, case.folder)
    programs = [anyprof, *rivals] if case.least_ratio else [anyprof]
    ours, *others = (timing_of(program, case.arguments, folder) for program in programs)
    measure([ours, *others])
    row = [case.title, "not run", str(ours), ""]
    is_met = ours.seconds < case.most_seconds and ours.megabytes < case.most_megabytes
    if others:
        theirs = min(others, key=lambda timing: timing.seconds)
        row = [case.title, str(theirs), str(ours), f"{theirs.seconds / ours.seconds:.3g}"]
        is_met &= theirs.seconds / ours.seconds >= case.least_ratio
    print("| " + " | ".join(row) + " |" + ("" if is_met else " MISSED"), flush=True)
    return is_met


def check_growth(report: str, anyprof: Path, work: Path) -> bool:
    """Print one report's time on 20,000 and on 200,000 functions."""
    arguments = f"{report} program gmon.out"
    timings = [timing_of(anyprof, arguments, prepare(work, name)) for name in ("20k", "200k")]
    measure(timings)
    small, large = (timing.seconds for timing in timings)
    is_met = large / small <= MOST_GROWTH
    title = report.split()[0] if report.startswith("diff") else report
    row = f"| `{title}` | {shown(small)} | {shown(large)} | {large / small:.1f} |"
    print(row + ("" if is_met else " MISSED"), flush=True)
    return is_met


def find_rivals(tools: Path) -> list[Path]:
    """Return the system's GNU gprof and conda-forge's, as far as they are installed."""
    triplet = subprocess.check_output(["cc", "-dumpmachine"], text=True).strip()
    system = shutil.which(f"{triplet}-gprof") or shutil.which("gprof")
    rivals = [*([Path(system)] if system else []), *tools.glob("bin/*-gprof")]
    for rival in rivals:
        print(subprocess.check_output([rival, "-v"], text=True).splitlines()[0])
    return rivals


def main() -> int:
    """Print both tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--anyprof", type=Path, default=HERE.parent / "anyprof")
    parser.add_argument("--work", type=Path, default=HERE.parent / "build/bench")
    parser.add_argument("--tools", type=Path, default=Path.home() / ".cache/anyprof/tools-bench")
    parser.add_argument("--only", default="", help="run only the rows with this in their title")
    options = parser.parse_args()
    anyprof, work = options.anyprof.resolve(), options.work.resolve()
    rivals = find_rivals(options.tools)
    if not rivals:
        sys.exit("speed.py: no GNU gprof to compare with; run make bench-deps")
    print("\n| Case | GNU gprof | anyprof | Times as fast |\n|---|---|---|---|")
    met = [compare(case, anyprof, rivals, work) for case in CASES if options.only in case.title]
    print("\n| Report | 20,000 | 200,000 | Growth |\n|---|---|---|---|")
    met += [check_growth(r, anyprof, work) for r in SCALED_REPORTS if options.only in r]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
