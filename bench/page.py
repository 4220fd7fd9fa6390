#!/usr/bin/env python3
"""Measures the size of HTML reports, and how long they take to open and to answer in Chromium.

Without operands for anyprof, it makes two profiles: 200,000 distinct stacks in 64 threads, and a
gmon.out of 100,000 functions. It fails if the first page misses a target, or if the second takes
too long to open. It needs the packages of "make test-deps".
"""

import argparse
import importlib
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
MOST_MEGABYTES, MOST_OPENING_SECONDS, MOST_ANSWER_SECONDS = 10, 2, 0.2
STACKS, THREADS, FUNCTIONS, LAYERS, SAMPLES = 200_000, 64, 6000, 30, 400_000
# Runs a statement, and answers in milliseconds since `start` once the next frame is on screen.
TIMED = """const done = arguments[0], start = %s; %s;
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)))"""
TYPE = """{{ const box = document.getElementById("{}"); box.value = "{}";
    for (const type of ["input", "change"]) box.dispatchEvent(new Event(type)) }}"""
CLICK = 'document.querySelector("{}").click()'
USUAL_STEPS = {
    "search": TYPE.format("search", "e 1"),
    "clear the search": TYPE.format("search", ""),
    "choose a function": CLICK.format("#functions .row:nth-child(2)"),
    "sort by name": CLICK.format(".c-name button"),
}
STACK_STEPS = {
    "choose a range": TYPE.format("from", "0.5"),
    "list the tracks": CLICK.format("#as-map"),
    "choose a thread": CLICK.format("#lanes .row:nth-child(2)"),
    "all threads": CLICK.format("#lanes .row"),
    "choose a metric": CLICK.format("#metrics button:last-child"),
    "first metric": CLICK.format("#metrics button"),
    "invert": CLICK.format("#invert"),
    "range, inverted": TYPE.format("from", "1"),
    "call tree": CLICK.format("#tree-tab"),
    "flame graph": CLICK.format("#flame-tab"),
    **USUAL_STEPS,
    "hide a function": CLICK.format("#hide-function"),
    "undo it": CLICK.format(".chip + .chip"),
}


def distinct_stacks(chance: random.Random) -> list[str]:
    """Walks of 8 to 30 frames down a layered call graph, as `perf script` prints them."""
    width = FUNCTIONS // LAYERS
    callees = [
        [(caller // width + 1) * width + chance.randrange(width) for _ in range(4)]
        for caller in range(FUNCTIONS)
    ]
    lines = [
        f"\t1000 stage{i // width}::handle_{i} (/opt/lib{i % 7}.so)\n" for i in range(FUNCTIONS)
    ]
    stacks: dict[str, None] = {}
    while len(stacks) < STACKS:
        path = [0]
        for turn in chance.choices(range(4), (80, 12, 5, 3), k=chance.randrange(7, LAYERS)):
            path.append(callees[path[-1]][turn])
        stacks["".join(lines[function] for function in reversed(path))] = None
    return list(stacks)


def make_stacks(folder: Path) -> list[str]:
    chance = random.Random(1)
    stacks = distinct_stacks(chance)
    samples = stacks + [stacks[int(STACKS * chance.random() ** 6)] for _ in range(SAMPLES - STACKS)]
    chance.shuffle(samples)
    with open(folder / "perf.txt", "w") as out:
        for i, stack in enumerate(samples):
            thread, time = 100 + i % THREADS, 50 + i / THREADS / 1000
            event = "1000000 cpu-clock" if i % 11 else f"{chance.randrange(1, 999)} page-faults"
            out.write(f"worker 100/{thread} {time:.6f}: {event}: \n{stack}\n")
    return [str(folder / "perf.txt")]


def make_functions(folder: Path) -> list[str]:
    generator, made = str(ROOT / "bench" / "workload.py"), str(folder / "workload")
    subprocess.run([sys.executable, generator, "100000", made, "--called", "1"], check=True)
    return [f"{made}/program", f"{made}/gmon.out"]


def processor_seconds(browser: Any) -> float:
    """Used by the page's main thread, so other work on the machine adds little."""
    metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return float(next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime"))


def measure_once(page: Path, steps: dict[str, str]) -> dict[str, tuple[float, float]]:
    """Each step's seconds on the clock and on the processor."""
    sys.path.append(str(ROOT / "tests"))
    browser = importlib.import_module("support.browser").Chromium()
    try:
        browser.driver.execute_cdp_cmd("Performance.enable", {})
        browser.open(page)
        run = browser.driver.execute_async_script
        seconds = {"open": (run(TIMED % ("0", "")) / 1000, processor_seconds(browser))}
        for name, statement in steps.items():
            before = processor_seconds(browser)
            elapsed = run(TIMED % ("performance.now()", statement)) / 1000
            seconds[name] = elapsed, processor_seconds(browser) - before
        if messages := browser.console():
            sys.exit("\n".join(messages))
        return seconds
    finally:
        browser.driver.quit()


def measure(page: Path, operands: list[str], steps: dict[str, str], count: int) -> dict[str, float]:
    """Prints the figures, and returns the size and each step's median time."""
    subprocess.run([str(ROOT / "anyprof"), "--format=html", "-o", page, *operands], check=True)
    figures = {"size": page.stat().st_size / 1e6}
    print(f"{page.stem}: {figures['size']:.1f} MB")
    runs = [measure_once(page, steps) for _ in range(count)]
    for name in runs[0]:
        times, used = zip(*(run[name] for run in runs))
        figures[name] = statistics.median(times)
        print(
            f"  {name:20}{figures[name]:6.3f} s  ({min(times):.3f} to {max(times):.3f});"
            f" main thread {statistics.median(used):.3f} s"
        )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("operands", nargs="*")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.operands:
            measure(folder / "report.html", options.operands, USUAL_STEPS, options.runs)
            return
        stacks = measure(folder / "stacks.html", make_stacks(folder), STACK_STEPS, options.runs)
        flat = measure(folder / "functions.html", make_functions(folder), USUAL_STEPS, options.runs)
    targets = {"size": MOST_MEGABYTES, "open": MOST_OPENING_SECONDS}
    misses = [key for key, got in stacks.items() if got > targets.get(key, MOST_ANSWER_SECONDS)]
    misses += ["open the functions"] * (flat["open"] > MOST_OPENING_SECONDS)
    if misses:
        sys.exit(f"Over the target: {', '.join(misses)}.")


if __name__ == "__main__":
    main()
