"""On random profiles our output equals GNU gprof's, byte for byte."""

import os
import re
from pathlib import Path

import pytest
from support.command import FIXTURES, anyprof, error, gnu_gprof
from support.random_profiles import RandomProfile

SEEDS = int(os.environ.get("ANYPROF_SEEDS", 8))
EXECUTABLE = FIXTURES / "elf/x86_64/program"
# The one intended difference here: a caller with no time and no calls has an entry of its own.
IDLE_CALLER = re.compile(
    r"^(?: +<spontaneous>\n|(?: {12}.*\n)+)\[\d+\] +0\.0 +0\.00 +0\.00 {17}\S.*\n"
    r"(?: {12}.*\n)+\n?-{47}\n\n??(?=[^\n]|\Z)",
    re.MULTILINE,
)

OPTIONS = [
    "",
    "-z",
    "-p",
    "-q",
    "-P",
    "-Q",
    "-P -Q",
    "-p -P",
    "-P -p",
    "-B",
    "-J",
    "-Z",
    "-x -y",
    "-a",
    "-a -z",
    "-D",
    "-l",
    "-L --inline-file-names",
    "-w 1",
    "-w 40",
    "--width=200",
    "--no-demangle",
    "--demangle=gnu-v3",
    "-T",
    "-T -z",
    "-T -p",
    "-T -q -e {0}",
    "-p{0}",
    "-p{0} -p{1} -q",
    "-P{0}",
    "-P{0} -q -z",
    "-q{0}",
    "-q{0} -Q{1}",
    "-Q{0}",
    "-q{0}/{1} -p",
    "-Q{0}/{1}",
    "-e {0}",
    "-e {0} -e {1} -z",
    "-f {0}",
    "-f {0} -e {1}",
    "-f {0} -z",
    "-E {0}",
    "-F {0}",
    "-F {0} -E {1}",
    "-n {0}",
    "-N {0}",
    "-n {0} -N {1}",
    "--no-time={0} --time=:{0}",
    "-k {0}/{1}",
    "-C",
    "-C -z",
    "-C{0}",
    "-Z{0} -z",
    "-C -p -q",
    "-i",
    "-i -p",
    "-O magic",
    "--flat --gr --li --br",
]


def without_idle_callers(ours, theirs):
    return IDLE_CALLER.sub(lambda entry: entry[0] if entry[0] in theirs else "", ours)


@pytest.mark.parametrize("options", OPTIONS)
def test_output_equals_gnu(options):
    for seed in range(SEEDS):
        profile = RandomProfile(f"{options}{seed}")
        words = options.format(*profile.random.sample(profile.names, 2)).split()
        arguments = ["-b", "-S", "symbols", *words, EXECUTABLE, *profile.files]
        theirs = gnu_gprof(*arguments).stdout
        ours = anyprof(*arguments).stdout
        assert without_idle_callers(ours, theirs) == theirs, (seed, arguments)


@pytest.fixture
def large_profile():
    """Enough functions and calls for threads to share the work, and for sorts to go by radix."""
    profile = RandomProfile(9, counts=[6000])
    assert Path(profile.files[0]).stat().st_size > 300_000
    return ["-b", "-S", "symbols", EXECUTABLE, *profile.files]


@pytest.mark.parametrize("options", ["", "-p", "-p -z", "-p -a", "-T -p"])
def test_a_large_profile_equals_gnu_on_any_number_of_threads(large_profile, options, monkeypatch):
    theirs = gnu_gprof(*options.split(), *large_profile).stdout
    for threads in "1", "2", "7":
        monkeypatch.setenv("ANYPROF_THREADS", threads)
        ours = anyprof(*options.split(), *large_profile).stdout
        assert without_idle_callers(ours, theirs) == theirs, threads


def test_an_error_while_names_are_demangled_ends_the_run(large_profile, monkeypatch):
    monkeypatch.setenv("ANYPROF_THREADS", "4")
    Path("gmon.bad").write_bytes(b"gmon\1" + bytes(15) + b"\7")
    assert "gmon.bad" in error(*large_profile, "gmon.bad")
