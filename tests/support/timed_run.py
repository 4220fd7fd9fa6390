"""Random samples with threads, times, libraries and two events, as `perf script` prints them."""

import random
from collections import Counter, namedtuple
from pathlib import Path

MODULES = {
    "start": "libc.so",
    "main": "app",
    "alpha": "app",
    "beta": "app",
    "pack": "libz.so",
    "copy": "libc.so",
}
EVENTS = {"cpu": "10000000 cpu-clock", "page-faults": "3 page-faults"}

# The stack has its outermost frame first.
Sample = namedtuple("Sample", "process thread milliseconds metric stack")


def write_run(samples, path="run.txt"):
    with open(path, "w") as out:
        for process, thread, milliseconds, metric, stack in samples:
            # Half a millisecond more keeps the reader's rounding off the edges.
            time = 50 + (milliseconds + 0.5 * bool(milliseconds)) / 1000
            out.write(f"t{thread} {process}/{thread} {time:.6f}: {EVENTS[metric]}: \n")
            out.writelines(f"\t1000 {name} (/opt/{MODULES[name]})\n" for name in reversed(stack))
            out.write("\n")
    return Path(path).name


def random_run():
    chance, samples = random.Random(1), []
    for tick in range(400):
        process = chance.choice([100, 200])
        calls = chance.choices(["alpha", "beta", "pack", "copy"], k=chance.randint(1, 4))
        metric = "page-faults" if tick % 4 == 3 else "cpu"
        thread = process + chance.randrange(2)
        samples.append(Sample(process, thread, 7 * tick, metric, ("start", "main", *calls)))
    return samples


def self_and_total(samples):
    """{function: (self, total)}, in samples."""
    own = Counter(sample.stack[-1] for sample in samples)
    totals = Counter(name for sample in samples for name in set(sample.stack))
    return {name: (own[name], total) for name, total in totals.items()}
