"""Programs that use signals, threads and children in earnest give the same results recorded."""

import os
import sys
from pathlib import Path

import pytest

from support.command import run, snapshot, tool
from support.recorder import needs_recorder, record

pytestmark = needs_recorder

JAVA = """
public class Main {
    public static void main(String[] arguments) throws Exception {
        Thread thread = new Thread(() -> System.out.println("thread"));
        thread.start();
        thread.join();
        try {
            arguments[0] = null;
        } catch (RuntimeException caught) {
            System.out.println(new ProcessBuilder("false").start().waitFor());
        }
    }
}
"""

MAKEFILE = """
SHELL = bash
all: a b c
\t@cat $^; rm $^
a b c:
\t@trap 'echo trapped >$@' USR1; kill -USR1 $$$$; sleep 0.1 & wait; echo $@ | cat >>$@
"""


@pytest.mark.parametrize(
    "part",
    [
        "test_threading.ThreadJoinOnShutdown",
        "test_signal.PosixTests",
        "test_signal.WakeupSignalTests",
        "test_subprocess.ContextManagerTests",
    ],
)
def test_pythons_own_tests(part):
    # A job in the background inherits an ignored SIGINT, which these tests need.
    record(
        "sh",
        "-c",
        'env --default-signal "$0" -m unittest "$1" 2>log',
        sys.executable,
        f"test.{part}",
    )
    assert Path("log").read_text().splitlines()[-1].startswith("OK")


def test_java():
    Path("Main.java").write_text(JAVA)
    assert record(tool("java"), "-XX:TieredStopAtLevel=1", "Main.java").stdout == "thread\n1\n"
    assert any("libjvm" in module["path"] for module in snapshot("prof")["modules"])


def test_make_and_bash():
    Path("Makefile").write_text(MAKEFILE)
    alone = {"PATH": os.environ["PATH"]}  # An outer make would pass on its own settings.
    expected = "".join(f"trapped\n{name}\n" for name in "abc")
    assert record("make", "-j3", env=alone).stdout == run("make", env=alone).stdout == expected


def test_no_thread_keeps_a_group_that_the_program_gave_up():
    group = 65534 if os.getuid() == 0 else os.getgid()
    script = f"""import glob, os
os.setgid({group})
for path in glob.glob("/proc/self/task/*/status"):
    print(open(path).read().split("Gid:")[1].split()[0])"""
    assert record(sys.executable, "-c", script).stdout.split() == [str(group)] * 2
