#!/usr/bin/env python3
"""Times anyprof beside each format's own tool, on real recordings at two sizes.

The programs are the Go compiler, which keeps frame pointers, and clang, which does not. The first
run of each pair must give the same figures. The table is Markdown, and the exit status is 1 if a
figure misses its target or a peer is missing.
"""

import argparse
import csv
import io
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from speed import GOOGLETEST, shown

HERE = Path(__file__).resolve().parent
SIZES = 1, 10
MOST_RUNS, SECONDS_PER_COMMAND, FUNCTIONS_COMPARED = 9, 2, 20
INFERNO = "inferno-collapse-perf"
RECORD = "perf record -qN --no-bpf-event -m 8M -e cpu-clock:u -o {out}"
GTEST = f"-I{GOOGLETEST}/googletest -I{GOOGLETEST}/googletest/include"

# A sampled input is ten times the size by its rate, and Callgrind's by keeping callers apart.
RECIPES = {
    "go.data": "GOCACHE=$PWD/cache "
    + RECORD
    + " -g -F $((1200 * {size})) go build go/types; rm -r cache",
    "clang.data": f"{RECORD} --call-graph dwarf -F $((600 * {{size}})) clang++ -O1 -c {GTEST} "
    f"{GOOGLETEST}/googletest/src/gtest-all.cc -o /dev/null",
    "go.txt": "perf script -i {size}-go.data >{out}",
    "go.pprof": "anyprof --format=pprof -o exported {size}-go.data && "
    "go tool pprof -proto -symbolize=none exported >{out}; rm exported",
    "go.json": "anyprof --format=json {size}-go.pprof >{out}",
    "clang.callgrind": "valgrind -q --tool=callgrind --callgrind-out-file={out} {detail} "
    f"clang -O2 -c {HERE.parent}/examples/primes.c -o /dev/null",
}


def shell(command: str, folder: Path) -> str:
    result = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"peers.py: {command}: {result.stderr}")
    return result.stdout


def prepare(work: Path, size: int) -> None:
    detail = "--dump-instr=yes --separate-callers=2" if size > 1 else ""
    for name, recipe in RECIPES.items():
        if not (work / f"{size}-{name}").exists():
            print(f"Making {size}-{name}", file=sys.stderr)
            shell("set -e; " + recipe.format(out="new", size=size, detail=detail), work)
            (work / "new").rename(work / f"{size}-{name}")


def our_rows(path: str, work: Path) -> list[tuple[str, float, float]]:
    """Each function's symbol, self and total."""
    rows = csv.DictReader(io.StringIO(shell(f"anyprof --format=csv {path}", work)))
    return [(r["symbol"], float(r["self"]), float(r["self"]) + float(r["children"])) for r in rows]


def check_heaviest(
    ours: list[tuple[float, ...]], theirs: list[tuple[float, ...]], by: float
) -> None:
    """By rank, since the tools shorten and qualify names in their own ways."""
    pairs = list(zip(sorted(ours, reverse=True), sorted(theirs, reverse=True)))
    pairs = pairs[:FUNCTIONS_COMPARED]
    if not pairs or any(abs(a - b) > by for mine, other in pairs for a, b in zip(mine, other)):
        sys.exit(f"peers.py: the figures differ: {pairs}")


def check_perf_report(path: str, _: str, theirs: str, work: Path) -> None:
    """perf lists a function once for each command, and code with no symbol by address."""
    rows = our_rows(path, work)
    whole = sum(own for _, own, _ in rows)
    judged: dict[str, list[tuple[float, ...]]] = {}
    for total, own, name in re.findall(r"^ +([\d.]+)% +([\d.]+)% .*?\[\.\] (.*?) *$", theirs, re.M):
        judged.setdefault(name, []).append((float(own), float(total)))
    named = [figures for name, each in judged.items() if name[:2] != "0x" for figures in each]
    if "go." in path:
        rows = [row for row in rows if len(judged.get(row[0], [])) == 1]
        named = [judged[name][0] for name, _, _ in rows]
    ours = [(100 * own / whole, 100 * total / whole) for name, own, total in rows if name[0] != "<"]
    # anyprof gets a frame or two further than perf in about 1% of the stacks that were copied.
    for column, by in enumerate([0.011, 0.011 if "go." in path else 0.5]):
        check_heaviest([(row[column],) for row in ours], [(row[column],) for row in named], by)


def leaf_shares(folded: str) -> list[tuple[float, ...]]:
    leaves: Counter[str] = Counter()
    for line in folded.splitlines():
        stack, _, count = line.rpartition(" ")
        leaves[re.sub(r" \[\w+\]$", "", stack.rpartition(";")[2])] += int(count)
    return [(100 * count / leaves.total(),) for count in leaves.values()]


def check_folded(_: str, ours: str, theirs: str, work: Path) -> None:
    check_heaviest(leaf_shares(ours), leaf_shares(theirs), 0.011)


def check_pprof(path: str, _: str, theirs: str, work: Path) -> None:
    rows = re.findall(r"^ *([\d.]+)(?:ms)? +\S+% +\S+% +([\d.]+)ms ", theirs, re.M)
    judged: list[tuple[float, ...]] = [(float(own), float(total)) for own, total in rows]
    ours = [(round(1e3 * own, 2), 1e3 * total) for _, own, total in our_rows(path, work)]
    check_heaviest(list(ours), judged, 0.011)


def check_callgrind(path: str, _: str, theirs: str, work: Path) -> None:
    """The annotator splits a function by its inlined files, so only those without one will do."""
    rows = re.findall(r"^ *([\d,]+) \(.*?\)  \?\?\?:(.*) \[\S+\]$", theirs, re.M)
    judged = {name: float(cost.replace(",", "")) for cost, name in rows}
    ours = [(own,) for name, own, _ in our_rows(path, work) if name in judged]
    check_heaviest(list(ours), [(cost,) for cost in judged.values()], 0)


@dataclass
class Case:
    title: str
    input: str
    format: str
    peer: str
    check: Callable[[str, str, str, Path], None]
    least_ratio: float


PERF_REPORT = "perf report --stdio -i {size}-"
PPROF = "go tool pprof -top -unit=ms {size}-go.pprof"
CASES = (
    Case(
        "perf.data, frame pointers", "go.data", "top", PERF_REPORT + "go.data", check_perf_report, 5
    ),
    Case(
        "perf.data, DWARF",
        "clang.data",
        "top",
        PERF_REPORT + "clang.data --no-inline",
        check_perf_report,
        10,
    ),
    Case(
        "perf.data to folded",
        "go.data",
        "folded",
        "perf script -i {size}-go.data | " + INFERNO,
        check_folded,
        10,
    ),
    Case(
        "`perf script` to folded", "go.txt", "folded", INFERNO + " {size}-go.txt", check_folded, 1
    ),
    Case("pprof", "go.pprof", "top", PPROF, check_pprof, 5),
    Case("its snapshot", "go.json", "top", PPROF, check_pprof, 5),
    Case(
        "Callgrind",
        "clang.callgrind",
        "top",
        "callgrind_annotate --auto=no {size}-clang.callgrind",
        check_callgrind,
        30,
    ),
)


@dataclass
class Timing:
    """The runs of one command line."""

    command: str
    work: Path
    clock: str
    times: list[float] = field(default_factory=list)
    megabytes: float = 0

    def run(self, keeps_output: bool = False) -> str:
        with tempfile.TemporaryFile("w+", errors="replace") as out:
            start, before = time.perf_counter(), os.times()
            result = subprocess.run(
                ["time", "-f", "%M", "sh", "-c", self.command],
                cwd=self.work,
                stdout=out if keeps_output else subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                check=True,
            )
            used = sum(os.times()[2:4]) - sum(before[2:4])
            self.times.append(used if self.clock == "cpu" else time.perf_counter() - start)
            self.megabytes = int(result.stderr.split()[-1]) * 1024 / 1e6
            out.seek(0)
            return out.read()

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    def __str__(self) -> str:
        return f"{shown(self.seconds)}, {self.megabytes:.0f} MB"


def take_turns(timings: list[Timing]) -> None:
    """So that a slow spell of the machine falls on all of them. A slow peer runs only once."""
    for _ in range(MOST_RUNS - 1):
        for timing in timings:
            if sum(timing.times) < SECONDS_PER_COMMAND:
                timing.run()


def compare(case: Case, size: int, work: Path, clock: str) -> bool:
    """Print one row, and return whether it meets its targets."""
    path, peer = f"{size}-{case.input}", case.peer.format(size=size)
    shell(f"cat {path} >/dev/null", work)
    floor = Timing(f"cat {path}", work, clock)
    ours = Timing(f"anyprof --format={case.format} {path}", work, clock)
    row = [case.title, f"{(work / path).stat().st_size / 1e6:.3g} MB"]
    if INFERNO in peer and not shutil.which(INFERNO):
        # A pipeline takes at least as long as its first command.
        peer = peer.partition(" | ")[0] if " | " in peer else ""
        row[0] += " (no inferno)"
    theirs = Timing(peer, work, clock)
    if peer == case.peer.format(size=size):
        case.check(path, ours.run(True), theirs.run(True), work)
    take_turns([floor, ours, theirs] if peer else [floor, ours])
    ratio = theirs.seconds / ours.seconds if peer else 0
    figures = [str(theirs), str(ours), f"{ratio:.3g}"] if peer else ["not run", str(ours), ""]
    row += [shown(floor.seconds), *figures, f"{case.least_ratio:g}"]
    is_met = ratio >= case.least_ratio and ours.megabytes <= theirs.megabytes
    print("| " + " | ".join(row) + " |" + ("" if is_met else " MISSED"), flush=True)
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=HERE.parent / "build/bench/peers")
    parser.add_argument("--tools", type=Path, default=Path.home() / ".cache/anyprof/tools")
    parser.add_argument("--only", default="", help="run only the rows with this in their title")
    parser.add_argument("--sizes", type=int, nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--clock", choices=("wall", "cpu"), default="wall", help="cpu, if busy")
    options = parser.parse_args()
    folders = HERE.parent, options.tools / "bin", f"{options.tools}-inferno/bin", os.environ["PATH"]
    os.environ["PATH"] = os.pathsep.join(map(str, folders))
    options.work.mkdir(parents=True, exist_ok=True)
    for size in options.sizes:
        prepare(options.work, size)
    print("| Work | Input | Floor | Peer | anyprof | Times as fast | Target |\n" + "|---" * 7 + "|")
    cases = [(case, size) for case in CASES if options.only in case.title for size in options.sizes]
    met = [compare(case, size, options.work, options.clock) for case, size in cases]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
