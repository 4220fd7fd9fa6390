"""Seeded properties of the selections, on random samples whose truth is known here."""

import csv
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.command import FIXTURES, anyprof, error, snapshot

TICK = 0.01
MODULES = {"alpha": "app", "beta": "app", "gamma": "app", "pack": "libz.so", "start": "app"}
SEEDS = range(6)


@dataclass
class Sample:
    process: int
    thread: int
    tick: int
    stack: tuple  # Outermost first.

    def __str__(self):
        frames = [f"\t1000 {name}+0x1 (/opt/{MODULES[name]})\n" for name in reversed(self.stack)]
        head = f"t{self.thread} {self.process}/{self.thread} {50 + self.tick * TICK:.6f}"
        return f"{head}: 10000000 cpu-clock: \n{''.join(frames)}\n"


def write_samples(seed, path="run.txt"):
    chance, samples = random.Random(seed), []
    for tick in range(300):
        process = chance.choice([100, 200, 200, 300])
        calls = chance.choices(["alpha", "beta", "gamma", "pack"], k=chance.randint(1, 4))
        samples.append(Sample(process, process + chance.randrange(3), tick, ("start", *calls)))
    Path(path).write_text("".join(map(str, samples)))
    return samples


def rows(*arguments):
    return list(csv.DictReader(anyprof("--format=csv", *arguments).stdout.splitlines()))


def ticks(*seconds):
    return round(sum(map(float, seconds)) / TICK)


def stacks(*arguments):
    lines = anyprof("--format=folded", *arguments).stdout.splitlines()
    return {tuple(path.split(";")): int(count) for path, count in map(str.split, lines)}


def assert_shows(samples, *arguments):
    assert stacks(*arguments) == Counter(sample.stack for sample in samples)
    shown = {row["name"]: ticks(row["self"], row["children"]) for row in rows(*arguments)}
    assert +Counter(shown) == Counter(name for sample in samples for name in set(sample.stack))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_parts_of_a_split_are_the_whole(seed):
    samples = write_samples(seed)
    for process in 100, 200, 300:
        part = [sample for sample in samples if sample.process == process]
        assert_shows(part, f"--process={process}", "run.txt")
    for thread in {sample.thread for sample in samples}:
        part = [sample for sample in samples if sample.thread == thread]
        assert_shows(part, f"--thread=^t{thread}$", "run.txt")
    cuts = [0, *sorted(random.Random(seed).sample(range(20, 280, 20), 3)), 400]
    for first, end in zip(cuts, cuts[1:]):
        window = f"--during={max(first - 0.5, 0) * TICK:.3f}..{(end - 0.5) * TICK:.3f}"
        assert_shows(samples[first:end], window, "run.txt")


@pytest.mark.parametrize("seed", SEEDS)
def test_selections_combine_from_inputs_and_from_a_snapshot(seed):
    samples = write_samples(seed)
    anyprof("--format=json", "-o", "run.json", "run.txt")
    selection = "--process=200", "--during=0.495..2.495", "--focus=^beta$", "--ignore=libz.so"
    kept = [s for s in samples[50:250] if s.process == 200 and "beta" in s.stack]
    for source in "run.txt", "run.json":
        assert_shows([s for s in kept if "pack" not in s.stack], *selection, source)
    for view in "function", "module", "process", "thread":
        assert rows(f"--by={view}", "run.json") == rows(f"--by={view}", "run.txt")


@pytest.mark.parametrize("seed", SEEDS)
def test_each_thread_has_its_own_time_inside_a_function(seed):
    samples = write_samples(seed)
    table = rows("--by=thread", "--focus=^gamma$", "run.txt")
    shown = {int(row["thread_id"]): ticks(row["self"]) for row in table if row["kind"] == "thread"}
    assert +Counter(shown) == Counter(s.thread for s in samples if "gamma" in s.stack)


def test_a_diff_applies_a_selection_to_both_sides():
    base, new = write_samples(1, "base.txt"), write_samples(2, "new.txt")
    text = anyprof("diff", "--format=csv", "--thread=^t201$", "base.txt", "new.txt").stdout
    row = next(row for row in csv.DictReader(text.splitlines()) if row["name"] == "alpha")
    for side, samples in ("base", base), ("new", new):
        leaves = [sample.stack[-1] for sample in samples if sample.thread == 201]
        assert ticks(row[f"{side}_self"]) == leaves.count("alpha")


@pytest.mark.parametrize("option", ["--thread=main", "--during=0..1", "--metric=wait"])
def test_a_selection_that_the_input_cannot_support_is_an_error(option):
    folder = FIXTURES / "elf/x86_64"
    assert option.split("=")[0] in error(option, folder / "program", folder / "gmon.out")


def test_weights_hold_more_than_a_century_without_loss():
    Path("big.folded").write_text(f"start;alpha {10**18}\nstart;beta 1\n")
    Path("big.json").write_text(anyprof("--format=json", "big.folded").stdout)
    assert stacks("big.json") == {("start", "alpha"): 10**18, ("start", "beta"): 1}
    assert snapshot("big.json")["anyprof"] == 2
