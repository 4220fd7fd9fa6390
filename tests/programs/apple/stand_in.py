"""Stands in for sample or xcrun, whichever its first argument names.

It takes the options of their manuals and saves the file "report" as its result, with the process's
id for @PID@. It makes the file "attached" once it samples, and adds its arguments to "commands".
$FAULT chooses a way to fail.
"""

import argparse
import json
import os
import signal
import sys
import time
from pathlib import Path

FAULT = os.environ.get("FAULT")


def fail(message, status=1):
    print(message, file=sys.stderr)
    sys.exit(status)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def watch(pid, seconds, opening):
    interruptions = []
    signal.signal(signal.SIGINT, lambda *_: interruptions.append(True))
    print(opening, flush=True)
    Path("attached").touch()
    end = time.monotonic() + seconds
    while is_running(pid) and not interruptions and time.monotonic() < end:
        time.sleep(0.01)
    if FAULT == "crash":
        os.kill(os.getpid(), signal.SIGKILL)


def report_on(pid):
    return Path("report").read_text().replace("@PID@", str(pid))


def sample(words):
    parser = argparse.ArgumentParser()
    for name in "pid", "seconds", "milliseconds":
        parser.add_argument(name, type=int)
    parser.add_argument("-mayDie", action="store_true", required=True)
    parser.add_argument("-fullPaths", action="store_true")
    parser.add_argument("-file", required=True)
    given = parser.parse_args(words)
    if FAULT == "hardened":
        fail(f"sample cannot examine process {given.pid}; try running with `sudo`.", 255)
    if FAULT == "late":
        while is_running(given.pid):
            time.sleep(0.01)
        fail(f"sample cannot examine {given.pid}: it no longer appears to be running.", 255)
    watch(given.pid, given.seconds, f"Sampling process {given.pid} for {given.seconds} seconds")
    print("Sampling completed", flush=True)
    Path(given.file).write_text(report_on(given.pid))


def record(words):
    parser = argparse.ArgumentParser()
    parser.add_argument("--template", choices=["Time Profiler"], required=True)
    parser.add_argument("--no-prompt", action="store_true", required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--attach", type=int, required=True)
    parser.add_argument("--time-limit", default="infms")
    given = parser.parse_args(words)
    if given.output.suffix != ".trace" or given.output.exists():
        fail("the output must be a new .trace")
    if FAULT == "hardened":
        fail("Failed to attach to target process", 2)
    if FAULT == "late":
        fail(f"Cannot find process for provided pid: {given.attach}", 21)
    watch(given.attach, float(given.time_limit.removesuffix("ms")) / 1000, "Ctrl-C to stop")
    print("Recording completed", flush=True)
    (given.output / "Trace1.run").mkdir(parents=True)
    (given.output / "report").write_text(report_on(given.attach))
    sys.exit(54)  # Seen with whole traces.


def export(words):
    parser = argparse.ArgumentParser()
    for name in "--input", "--output", "--xpath":
        parser.add_argument(name, required=True)
    given = parser.parse_args(words)
    if FAULT == "export" or not Path(given.input).is_dir():
        fail("Export failed: no template")
    recorded = Path(given.input, "report")
    text = (recorded if recorded.exists() else Path("report")).read_text()
    has_table = f'<schema name="{given.xpath.split(chr(34))[-2]}">' in text
    Path(given.output).write_text(text if has_table else "<trace-query-result/>\n")


def xcrun(words):
    if FAULT == "no-xcode" or words[0] != "xctrace":
        fail(f'xcrun: error: unable to find utility "{words[0]}"', 72)
    if FAULT == "licence":
        fail("You have not agreed to the Xcode license.", 69)
    {"version": print, "record": record, "export": export}[words[1]](words[2:])


with open("commands", "a") as log:
    print(json.dumps(sys.argv[1:]), file=log)
{"sample": sample, "xcrun": xcrun}[sys.argv[1]](sys.argv[2:])
