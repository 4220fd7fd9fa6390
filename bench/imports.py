#!/usr/bin/env python3
"""Measures the peak memory of reading a perf.data of 100 MB, and one of 1 GB with the same stacks.

The files are synthetic: eight threads, sampled 32,000 times a second in all, in stacks of 16
frames within anyprof's own code. It fails if a report of the larger takes over 300 MB.
"""

import argparse
import os
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ANYPROF = Path(__file__).resolve().parents[1] / "anyprof"
TARGET_MEGABYTES = 300
REPORTS = "top", "folded", "html", "json", "top --during=10..100", "top --focus=main"
BASE, PID, THREADS, DEPTH, PERIOD, ROUND = 0x550000000000, 100, 8, 16, 250_000, 4096
MMAP, COMM, SAMPLE, FINISHED_ROUND, IN_USER = 1, 3, 9, 68, 2
IP, TID, TIME, CALLCHAIN, HAS_PERIOD = 1, 2, 4, 32, 256


def record(kind: int, body: bytes) -> bytes:
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, IN_USER, 8 + len(body)) + body


def header(data_size: int) -> bytes:
    """One event, cpu-clock, and no features."""
    event = struct.pack("<IIQQQ", 1, 64, 0, PERIOD, IP | TID | TIME | CALLCHAIN | HAS_PERIOD)
    sections = struct.pack("<8Q", 104, 80, 104, 80, 184, data_size, 0, 0)
    return b"PERFILE2" + sections + bytes(32) + event.ljust(80, b"\0")


def return_addresses() -> list[int]:
    listing = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", ANYPROF], text=True)
    rows = [line.split() for line in listing.splitlines() if ":\t" in line]
    after_calls = (after for row, after in zip(rows, rows[1:]) if row[1] in ("call", "bl"))
    return [BASE + int(row[0].rstrip(":"), 16) for row in after_calls]


def make_stacks(count: int) -> list[bytes]:
    """Each shares its outer frames with an earlier one, as in a real call tree."""
    chance, sites = random.Random(1), return_addresses()
    stacks = [chance.choices(sites, k=DEPTH)]
    while len(stacks) < count:
        own = chance.randint(1, 4)
        stacks.append(chance.choices(sites, k=own) + chance.choice(stacks)[own:])
    return [struct.pack(f"<{1 + DEPTH}Q", DEPTH, *stack) for stack in stacks]


def write_profile(path: Path, size: int, stacks: list[bytes]) -> None:
    chance, number = random.Random(2), 0
    fields = struct.Struct("<IHH8sIIQQ")
    place = struct.pack("<IIQQQ", PID, PID, BASE, 1 << 20, 0)
    with path.open("wb") as file:
        file.write(header(0) + record(COMM, struct.pack("<II", PID, PID) + b"anyprof\0"))
        file.write(record(MMAP, place + os.fsencode(ANYPROF) + b"\0"))
        while file.tell() < size:
            for stack in chance.choices(stacks, k=ROUND):
                number += 1
                head = SAMPLE, IN_USER, fields.size + len(stack), stack[8:16]
                when = PID, PID + number % THREADS, number * PERIOD // THREADS, PERIOD
                file.write(fields.pack(*head, *when) + stack)
            file.write(record(FINISHED_ROUND, b""))
        data_size = file.tell() - len(header(0))
        file.seek(0)
        file.write(header(data_size))


def measure(report: str, path: Path) -> tuple[float, float]:
    """Peak megabytes and processor seconds. A direct child's peak would include this script's."""
    command = ["time", "-f", "%M %U %S", str(ANYPROF), *f"--format={report}".split(), str(path)]
    result = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    peak, user, system = map(float, result.stderr.split()[-3:])
    return peak * 1024 / 10**6, user + system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="*", default=REPORTS)
    parser.add_argument("--stacks", type=int, default=10_000)
    options = parser.parse_args()
    stacks, most = make_stacks(options.stacks), 0.0
    with tempfile.TemporaryDirectory() as folder:
        for size in 100, 1000:
            write_profile(Path(folder, "perf.data"), size * 10**6, stacks)
            for report in options.reports:
                peak, seconds = measure(report, Path(folder, "perf.data"))
                print(f"{size:5} MB  {report:22}{peak:6.0f} MB{seconds:7.1f} s", flush=True)
                most = max(most, peak)
    if most > TARGET_MEGABYTES:
        sys.exit(f"A report took over {TARGET_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
