"""Runs libFuzzer targets one after another, each for some seconds of CPU time.

A target's folder keeps its corpus from one run to the next, its log, and any input that failed.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
from pathlib import Path

from fuzz.cases import SANITIZER_OPTIONS
from fuzz.seeds import OWN_ELF, TARGETS

LIMITS = "-timeout=5", "-malloc_limit_mb=512", "-rss_limit_mb=2048"
SETTINGS = "-close_fd_mask=3", "-print_final_stats=1", "-reload=0"


def prepare(target, folder):
    """Returns the size of the largest seed."""
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    seeds = enumerate(TARGETS[target]())
    return max(Path("corpus", f"seed-{number}").write_bytes(seed) for number, seed in seeds)


def fuzz(fuzzer, target, folder, seconds):
    """Returns whether nothing was found."""
    room = prepare(target, folder) + 4096
    program = f"{fuzzer}-own-elf" if target == OWN_ELF else fuzzer
    places = f"-artifact_prefix={folder}/", folder / "corpus"
    with open("log", "w") as log:
        process = subprocess.Popen(
            [program, *LIMITS, *SETTINGS, f"-max_len={room}", *places],
            env={**os.environ, **SANITIZER_OPTIONS, "FUZZ_TARGET": target},
            stdin=subprocess.DEVNULL,
            stderr=log,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 60)),
        )
    _, status, usage = os.wait4(process.pid, 0)
    runs = re.search(r"executed_units: (\d+)", Path("log").read_text(errors="replace"))
    verdict = f"FAILED: see {folder / 'log'}" if status else "nothing found"
    used = usage.ru_utime + usage.ru_stime
    print(f"{target:14}{used:5.0f} s{runs[1] if runs else '?':>10} runs  {verdict}", flush=True)
    return not status


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuzzer", type=lambda path: Path(path).resolve())
    parser.add_argument("seconds", type=int)
    parser.add_argument("targets", nargs="*", help=f"any of: {' '.join(TARGETS)}")
    options = parser.parse_args()
    for target in set(options.targets) - set(TARGETS):
        parser.error(f"no target is called {target}; choose from {', '.join(TARGETS)}")
    work = options.fuzzer.with_name("work")
    targets = options.targets or TARGETS
    return all([fuzz(options.fuzzer, name, work / name, options.seconds) for name in targets])


sys.exit(not main())
