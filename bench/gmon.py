#!/usr/bin/python3
"""Measures what a call costs with libanyprof-gmon, beside glibc's mcount.

Costs are CPU time above that of a plain build, from interleaved runs. Exits with 1 on a miss.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LIBRARY = ROOT / "build" / "release" / "libanyprof-gmon.a"
HOOKS = {"gcc": "-finstrument-functions", "clang": "-finstrument-functions-after-inlining"}
CALLS, ROUNDS, TARGET = 40_000_000, 5, 1.5
# Functions, and whether one call site reaches them all through a pointer.
SHAPES = {"one function": (1, False), "2,000 functions": (2000, False), "one pointer": (16, True)}


def write_program(count: int, by_pointer: bool) -> None:
    names = [f"f{i}" for i in range(count)]
    text = "static volatile int sink;\n"
    text += "".join(
        f"__attribute__((noinline)) void {name}(void) {{ sink = 1; }}\n" for name in names
    )
    text += f"void (*volatile table[])(void) = {{{', '.join(names)}}};\n"
    if by_pointer:
        loop = f"for (unsigned i = 0; i < {CALLS}; i++) table[i % {count}]();"
    else:
        loop = f"for (int i = 0; i < {CALLS // count}; i++) {{ {'(); '.join(names)}(); }}"
    Path("calls.c").write_text(f"{text}int main(void) {{ {loop} }}\n")


def cpu_seconds(program: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([f"./{program}"], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def nanoseconds_a_call(compiler: str) -> tuple[float, float]:
    hooks = [HOOKS[compiler], str(LIBRARY)]
    builds: dict[str, list[str]] = {"plain": [], "glibc": ["-pg"], "ours": hooks}
    for name, flags in builds.items():
        subprocess.run([compiler, "-O2", "calls.c", *flags, "-o", name], check=True)
    rounds = [[cpu_seconds(name) for name in builds] for _ in range(ROUNDS)]
    plain, glibc, ours = (min(times) * 1e9 / CALLS for times in zip(*rounds))
    return glibc - plain, ours - plain


def main() -> int:
    all_met = True
    print("| Calls | Compiler | mcount | libanyprof-gmon | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for shape, (count, by_pointer) in SHAPES.items():
            write_program(count, by_pointer)
            for compiler in HOOKS:
                glibc, ours = nanoseconds_a_call(compiler)
                is_met = ours <= TARGET * glibc
                ratio = f"{ours / glibc:.2f}{'' if is_met else ': MISSED'}"
                print(f"| {shape} | {compiler} | {glibc:.1f} ns | {ours:.1f} ns | {ratio} |")
                all_met &= is_met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
