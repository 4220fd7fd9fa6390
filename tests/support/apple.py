"""Writes files in the shapes that Apple's profilers save, and reads anyprof's view of them."""

import json
import os
import shlex
import sys
import textwrap
from pathlib import Path

import pytest

from .command import PROGRAMS, snapshot

UUID = "0A1B2C3D-0000-4000-8000-00000000000A"
BASE = 0x104000000
KERNEL_IMAGE = (
    "0x180000000 - 0x18003ffff  libsystem_kernel.dylib (11215) "
    "<0A1B2C3D-0000-4000-8000-00000000000B> /usr/lib/system/libsystem_kernel.dylib"
)


def indented(text, columns):
    return textwrap.indent(textwrap.dedent(text).strip("\n"), " " * columns) + "\n"


def save(text, name="profile"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def sample_report(tree, uuid=UUID, base=BASE, images="", interval="1 millisecond", pid=812):
    return f"""\
Analysis of sampling My App (pid {pid}) every {interval}
Process:         My App [{pid}]
Path:            /Users/USER/*/My App.app/Contents/MacOS/My App
Load Address:    {base:#x}
Code Type:       ARM64

Date/Time:       2026-03-04 10:20:30.400 +0100
Report Version:  7
Analysis Tool:   /usr/bin/sample
----

Call graph:
{indented(tree, 4)}
Total number in stack (recursive counted multiple, when >=5):
        7       never_counted  (in My App) + 4  [0x104003004]

Sort by top of stack, same collapsed (when >= 5):
        never_counted  (in My App)        7

Binary Images:
       {base:#x} -        {base + 0xffff:#x} +org.example.app (1.0 - 1) <{uuid}> \
/Users/*/My App.app/Contents/MacOS/My App
       {KERNEL_IMAGE}
{images}"""


SAMPLE = sample_report(
    """
    100 Thread_501   DispatchQueue_1: com.apple.main-thread  (serial)
    + 100 main  (in My App) + 40  [0x104001028]  main.c:9
    +   60 solve(int, char)  (in My App) + 16  [0x104002010]  solve.cc:21
    +   ! 45 step  (in My App) + 8,12,...  [0x104002108,0x10400210c,...]  solve.cc:5
    +   ! 10 step  (in My App) + 20  [0x104002114]  solve.cc:6
    +   25 __semwait_signal  (in libsystem_kernel.dylib) + 8  [0x180001008]
    +   12 solve(int, char)  (in My App) + 32  [0x104002020]  solve.cc:22
    +     12 step  (in My App) + 8  [0x104002108]  solve.cc:5
    100 Thread_502: worker: 1
      100 work  (in My App) + 4  [0x104002804]
        80 __psynch_cvwait  (in libsystem_kernel.dylib) + 8  [0x180002008]
        20 step  (in My App) + 8  [0x104002108]  solve.cc:5
    """
)


def spindump_process(threads, name="My App [812]", uuid=UUID):
    return f"""
Process:          {name}
Path:             /Users/USER/*/My App.app/Contents/MacOS/My App
Architecture:     arm64
Note:             1 idle work queue thread omitted

{indented(threads, 2)}
  Binary Images:
           0x104000000 -        0x10400ffff  org.example.app 1.0 (1) <{uuid}>  \
/Users/USER/*/My App.app/Contents/MacOS/My App
           {KERNEL_IMAGE}
   *0xffffff8000200000 - 0xffffff80009fffff  kernel (8020) \
<0A1B2C3D-0000-4000-8000-00000000000C>  /System/Library/Kernels/kernel

"""


def spindump(*processes, source="Stackshots"):
    return f"""\
Date/Time:        2026-03-04 10:20:30.400 +0100
Report Version:   35.1

Data Source:      {source}

Duration:         3.00s
Duration Sampled: 1.00s (process was unresponsive for 2 seconds before sampling)
Steps:            100 (10ms sampling interval)

Heaviest stack for the main thread of the target process:
  100  never_counted + 40 (My App + 4136) [0x104001028]

{"".join(processes)}
Spindump binary format
AAAA
"""


HEAVY = """
    Thread 0x1f5    DispatchQueue 1    100 samples (1-100)    priority 31 (base 31)
    100  main + 40 (main.c:9,5 in My App + 4136) [0x104001028]
      50  -[Solver (Fast) step:] + 8 (My App + 8456) [0x104002108] (running)
      40  mach_msg_trap + 10 (libsystem_kernel.dylib + 4106) [0x18000100a]
       *30  ipc_receive + 0 (kernel + 4096) [0xffffff8000201000]
       *10  ipc_receive + 9 (kernel + 4105) [0xffffff8000201009] (runnable)
      10  operator+(A, B) + 4 (My App + 8708) [0x104002204] (running)

    Thread 0x1f6    Thread name "9 samples"    20 samples (1-20)    priority 4 (base 4)
    <thread QoS background (requested default), IO tier 2>
    20  <truncated backtrace>
      20  read + 10 (libsystem_kernel.dylib + 8202) [0x18000200a] (blocked by a pipe)
"""
TIMELINE = """
    Thread 0x1f5    DispatchQueue "com.apple.main-thread"(1)    100 samples (1-100)    priority 31
    100  main + 40 (My App + 4136) [0x104001028] 1-100
      30  load + 8 (My App + 8456) [0x104002108] (running) 1-30
      1   save + 8 (My App + 8712) [0x104002208] (running) 41
      50  solve + 8 (My App + 8968) [0x104002308] (running) 42-91
"""
SPINDUMP = spindump(spindump_process(HEAVY), spindump_process(TIMELINE, "My App [900] (suspended)"))


def table(rows, schema="time-profile", run=1):
    return (
        f"<node xpath='//trace-toc[1]/run[{run}]/data[1]/table[2]'><schema name=\"{schema}\">"
        f"<col><mnemonic>time</mnemonic><name>Sample Time</name></col></schema>{rows}</node>"
    )


def export(*tables):
    return f'<?xml version="1.0"?>\n<trace-query-result>\n{"".join(tables)}</trace-query-result>\n'


def binary(uuid=UUID):
    return (
        f'<binary id="20" name="My App" UUID="{uuid}" arch="arm64" load-addr="{BASE:#x}" '
        'path="/Users/USER/My App.app/Contents/MacOS/My App"/>'
    )


THREAD = (
    '<thread id="2" fmt="Main Thread  0x1f5 (My App, pid: 812)"><tid id="3" fmt="0x1f5">501</tid>'
    '<process id="4" fmt="My App (812)"><pid id="5" fmt="812">812</pid></process></thread>'
    '<process ref="4"/><core id="7" fmt="CPU 2">2</core>'
    '<thread-state id="8" fmt="Running">Running</thread-state>'
)
SAME_THREAD = '<thread ref="2"/><process ref="4"/><core ref="7"/><thread-state ref="8"/>'
MILLISECOND = '<weight id="9" fmt="1.00 ms">1000000</weight>'


def row(stack, time=0, thread=THREAD, weight=MILLISECOND):
    return f"<row><sample-time>{time}</sample-time>{thread}{weight}{stack}</row>\n"


def plain_backtrace(number, frames):
    return f'<backtrace id="{number}">{frames}</backtrace>', f'<backtrace ref="{number}"/>'


def xcode26_backtrace(number, frames):
    inner = f'<backtrace id="{number + 1}">{frames}</backtrace><uint64 fmt="0">0</uint64>'
    return xcode27_backtrace(number, inner)


def xcode27_backtrace(number, frames):
    tag = "tagged-backtrace"
    return f'<{tag} id="{number}" fmt="a ← (b)">{frames}</{tag}>', f'<{tag} ref="{number}"/>'


def time_profile(backtrace=plain_backtrace):
    """less<int> under main for 2 ms, main for 1 ms, a recursion for 2.5 ms, and 1 ms of nothing."""
    first, again = backtrace(
        10,
        f'<frame id="12" name="less&lt;int&gt;" addr="0x104002109">{binary()}'
        '<source line="5"><path id="21">/src/main.c</path></source></frame>'
        '<frame id="13" name="main" addr="0x104001028"><binary ref="20"/>'
        '<source line="9"><path ref="21"/></source></frame>',
    )
    worker = (
        '<thread id="40" fmt="worker (1) (0x1f6) (My App, pid: 812)"><tid id="41">502</tid>'
        '<process ref="4"/></thread><process ref="4"/><thread-state ref="8"/>'
    )
    recursion = backtrace(50, '<frame ref="12"/><frame ref="12"/><frame ref="13"/>')[0]
    same = SAME_THREAD, '<weight ref="9"/>'
    return (
        row(first, 100_000_000)
        + row(again, 200_000_000, *same)
        + row(backtrace(30, '<frame ref="13"/>')[0], 300_000_000, *same)
        + row(recursion, 400_000_000, worker, '<weight id="42" fmt="3 ms">2500000</weight>')
        + row("<sentinel/>", 500_000_000, *same)
    )


def stripped_sample(uuid, address):
    frame = f"???  (in My App)  load address {BASE:#x} + {address - BASE:#x}"
    return sample_report(f"1 Thread_1\n  1 {frame}  [{address:#x}]", uuid)


def stripped_export(uuid, address):
    address += 1  # As xctrace prints a leaf.
    frame = f'<frame id="11" name="{address:#x}" addr="{address:#x}">{binary(uuid)}</frame>'
    return export(table(row(plain_backtrace(10, frame)[0]))).replace("arm64", "x86_64")


OLD_ROWS = row(
    '<backtrace id="10" fmt="step ← (2 other frames)"><process ref="4"/>'
    '<text-addresses id="11" fmt="frag 1">4096 8192</text-addresses><process ref="4"/>'
    '<text-addresses id="12" fmt="frag 2">12288 0</text-addresses></backtrace>'
) + row(
    '<backtrace id="13" fmt="0x1004 ← (1 other frames)"><text-addresses id="14">4100'
    '</text-addresses><text-addresses ref="12"/></backtrace>',
    thread=SAME_THREAD,
    weight='<weight ref="9"/>',
)

DEEP_COPY = """\
Weight\tSelf Weight\t\tSymbol Name
2.50 s  100.0%\t0 s\t \tMy App (812)
2.00 s   80.0%\t0 s\t \t Main Thread  0x1f5
2.00 s   80.0%\t250.00 ms\t \t  main
1.75 s   70.0%\t1.25 s\t \t   solve(int, char)
500.00 ms   20.0%\t500.00 ms\t \t    step
500.00 ms   20.0%\t0 s\t \t worker (0x1f6)
500.00 ms   20.0%\t499.50 ms\t \t  step
500.00 µs    0.0%\t500.00 µs\t \t   0x104002108
"""


def view(text, *options):
    return snapshot(*options, save(text))


def near(expected):
    return pytest.approx(expected, rel=1e-6)


def by_name(document, key):
    return {function["name"]: function[key] for function in document["functions"] if function[key]}


def totals(document, key):
    """Of "metrics", "threads" or "processes", by name."""
    return {item["name"]: item["total"] for item in document[key]}


def install_stand_ins(monkeypatch):
    """Puts a sample and an xcrun on the PATH; see programs/apple/stand_in.py."""
    folder = Path("tools").resolve()
    folder.mkdir()
    for name in "sample", "xcrun":
        words = shlex.join([sys.executable, "-S", str(PROGRAMS / "apple/stand_in.py"), name])
        (folder / name).write_text(f'#!/bin/sh\nexec {words} "$@"\n')
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


def stand_in_commands():
    return [json.loads(line) for line in Path("commands").read_text().splitlines()]
