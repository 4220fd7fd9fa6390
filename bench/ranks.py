#!/usr/bin/env python3
"""Measures one report on 410 and on 4,096 ranks of recordings.

The ranks are copies of real recordings, each with a rank, process id and identity of its own. They
are of anyprof itself on a generated workload, or those in the folder that --job names. It fails
if a report takes over 1 GB, or over fifteen times as long on the larger job.
"""

import argparse
import shutil
import struct
import sys
import tempfile
from pathlib import Path

from speed import HERE, MOST_GROWTH, Timing, prepare, run

SIZES = 410, 4096
REPORTS = "-b", "--format=top", "--by=process", "--by=thread", "--format=html"
MOST_MEGABYTES = 1000
# Offsets in the header, from anyprof-recording(5).
PROCESS_AND_RANK, IDENTITY, RANK_COUNT = 32, 168, 200


def record_some(anyprof: Path, job: Path) -> None:
    """Record four real runs of about a second."""
    folder = prepare(HERE.parent / "build/bench", "200k")
    command = [anyprof, "--format=csv", "-o", "/dev/null", "program", "gmon.out"]
    for _ in range(4):
        run(anyprof, "record", "--append", "-o", job, "--", *command, folder=folder)


def multiply(job: Path, count: int, folder: Path) -> int:
    """Write a job of so many ranks, and return its size in bytes."""
    originals = [path.read_bytes() for path in sorted(job.glob("*.anyprof"))]
    shutil.copytree(job / "anyprof-names", folder / "anyprof-names")
    size = 0
    for rank in range(count):
        data = bytearray(originals[rank % len(originals)])
        struct.pack_into("<II", data, PROCESS_AND_RANK, 1000 + rank, rank)
        struct.pack_into("<Q", data, IDENTITY, 1 + rank)
        struct.pack_into("<I", data, RANK_COUNT, count)
        size += (folder / f"rank{rank}.anyprof").write_bytes(data)
    return size


def main() -> int:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--job", type=Path, help="a folder of recordings to copy")
    parser.add_argument("--only", default="", help="run only the reports with this in their name")
    options = parser.parse_args()
    anyprof, all_met = HERE.parent / "anyprof", True
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        if not options.job:
            record_some(anyprof, work / "job")
        sizes = [multiply(options.job or work / "job", n, work / str(n)) for n in SIZES]
        heads = (f"{n:,} ranks, {size / 1e6:.0f} MB" for n, size in zip(SIZES, sizes))
        print(f"| Report | {' | '.join(heads)} | Growth |\n|---|---|---|---|")
        for report in (report for report in REPORTS if options.only in report):
            small, large = (Timing([str(anyprof), report, str(n)], work) for n in SIZES)
            for timing in small, large:
                timing.warm_up()
                timing.take_turn()
            growth = large.seconds / small.seconds
            is_met = growth <= MOST_GROWTH and large.megabytes < MOST_MEGABYTES
            missed = "" if is_met else " MISSED"
            print(f"| `{report}` | {small} | {large} | {growth:.1f} |{missed}", flush=True)
            all_met &= is_met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
