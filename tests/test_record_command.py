"""The command, its folder, and that the program runs as it does unrecorded."""

import os
import re
import resource
import shutil
import signal
from pathlib import Path

import pytest

from support.command import ANYPROF, anyprof, build, codes, error, functions, report, run, snapshot
from support.recorder import (
    LIBRARY,
    SOURCES,
    environment,
    inclusive,
    near,
    needs_recorder,
    program,
    record,
    recordings,
)

pytestmark = needs_recorder


def leaf_calls(folder="prof"):
    return functions(snapshot(folder))["leaf"]["calls"]


def test_streams_arguments_and_status_are_the_programs():
    script = 'cat; printf "[%s]" "$@"; echo oops >&2; exit 42'
    result = anyprof("record", "sh", "-c", script, "sh", "-o", "a b", "", input="in", status=42)
    assert (result.stdout, result.stderr) == ("in[-o][a b][]", "oops\n")
    assert recordings("anyprof.out")


@pytest.mark.parametrize(
    "scene", ["block-all", "reset-all", "handle-urgent", "wait-urgent", "send-urgent", "own-timer"]
)
def test_signals_work_as_usual_and_do_not_stop_sampling(scene):
    built = program("signals.c")
    record(built, scene)
    assert inclusive(functions(snapshot("prof"))["work"]) == near(0.2)


def test_waiting_is_not_interrupted():
    record(program("signals.c"), "poll")
    assert inclusive(functions(snapshot("prof"))["polls"]) > 0.1


def test_no_descriptor_is_kept():
    built = program("lives.c")
    assert record(built, "list-descriptors").stdout == run(built, "list-descriptors").stdout


def test_a_program_that_reuses_every_descriptor():
    record(program("lives.c"), "close-descriptors")
    assert leaf_calls() == 3000
    assert Path("own").read_bytes() == b""


def test_a_program_built_with_address_sanitizer():
    record(program("calls.c", "-fsanitize=address"), 2, 1000)
    assert leaf_calls() == 2000


def test_a_static_program_runs_with_a_warning_where_perf_events_are_forbidden():
    forbid = build(SOURCES / "no_perf.c", output="no_perf")
    result = run(forbid, ANYPROF, "record", program("lives.c", "-static"), "many-sites")
    assert result.stdout == "done\n"
    assert "not recorded" in result.stderr and "statically" in result.stderr


@pytest.mark.parametrize("prefix, is_lost", [("", False), ("env -i", True)])
def test_the_time_of_an_unrecorded_child_is_reported(prefix, is_lost):
    record("sh", "-c", f'{prefix} "$0" return; true', program("lives.c"))
    lost = re.findall(r"(\S+) of the run's.*not recorded", anyprof("prof").stderr)
    assert list(map(float, lost)) == ([near(0.2)] if is_lost else [])


EXECS = "execv execve execvp execvpe fexecve execl execle execlp".split()


@pytest.mark.parametrize("function", EXECS)
@pytest.mark.parametrize("clears", [[], ["clear"]])
def test_becoming_an_unrecorded_program_is_reported(function, clears):
    echo = "echo" if "p" in function else shutil.which("echo")
    assert record(program("execs.c"), function, echo, *clears).stdout == "a b c\n"
    assert ("not-recorded" in codes(snapshot("prof"), "warning")) == bool(clears)


def test_becoming_a_static_program_is_reported():
    record("sh", "-c", 'exec "$0" many-sites', program("lives.c", "-static"))
    assert "not-recorded" in codes(snapshot("prof"), "warning")


def test_an_exec_that_fails_is_not_reported():
    record(program("execs.c"), "execl", "./absent", status=-signal.SIGKILL)
    assert "not-recorded" not in codes(snapshot("prof"))


def test_children_from_before_the_recording_are_not_missed():
    script = '"$1" return; exec "$0" record -o prof "$1" return'
    run("sh", "-c", script, ANYPROF, program("lives.c"))
    assert not codes(snapshot("prof"), "warning")


def test_a_set_id_program_runs_with_a_warning():
    built = program("lives.c")
    others = [65534] if os.getuid() == 0 else set(os.getgroups()) - {os.getgid()}
    if not others or os.statvfs(built).f_flag & os.ST_NOSUID:
        pytest.skip("cannot make a set-id program here")
    os.chown(built, -1, min(others))
    built.chmod(0o2755)
    result = anyprof("record", built, "many-sites")
    assert result.stdout == "done\n"
    assert "not recorded" in result.stderr and "set-id" in result.stderr
    assert not recordings("anyprof.out")


@pytest.mark.parametrize("limit, outcome", [(100, "not recorded"), (70000, "incomplete")])
def test_a_file_that_cannot_grow(limit, outcome):
    def set_limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    built = program("lives.c")
    result = anyprof("record", "-o", "prof", built, "many-sites", preexec_fn=set_limit)
    assert result.stdout == "done\n"
    assert result.stderr.count("\n") == 1 and outcome in result.stderr
    if outcome == "incomplete":
        assert "incomplete-recording" in codes(snapshot("prof"), "warning")
    else:
        assert not recordings()


@pytest.mark.parametrize("size", ["size=64k", "nr_inodes=1"])
def test_a_full_disk(size):
    Path("disk").mkdir()
    mount = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o {size} none disk && exec "$@"', "sh"]
    if not shutil.which("unshare") or run(*mount, "true", status=None).returncode:
        pytest.skip("cannot mount a small file system here")
    result = run(*mount, ANYPROF, "record", "-o", "disk/prof", program("lives.c"), "many-sites")
    assert result.stdout == "done\n"
    # Where it runs unrecorded, the C library's mcount has its own say.
    [warning] = [line for line in result.stderr.splitlines() if line.startswith("anyprof")]
    assert "no space left" in warning.lower()


def test_an_earlier_recording_is_kept_unless_asked():
    built = program("calls.c")
    record(built, 0, 10)
    Path("prof/notes.txt").write_text("mine")
    assert "earlier recording" in error("record", "-o", "prof", built, 0, 200)
    anyprof("record", "-o", "prof", "--overwrite", "./mistyped", status=127)
    assert leaf_calls() == 10
    record(built, 0, 200, options=["--append"])
    assert leaf_calls() == 210
    record(built, 0, 3000, options=["--overwrite"])
    assert leaf_calls() == 3000
    assert Path("prof/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "rank, job",
    [
        ("OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE"),
        ("SLURM_PROCID", "SLURM_STEP_ID"),
        ("PMI_RANK", "PMI_SIZE"),
    ],
)
def test_ranks_of_one_job_share_a_folder(rank, job):
    def start(number, name, *options, status=0):
        settings = environment(**{rank: str(number), job: name})
        anyprof("record", "-o", "prof", *options, built, 0, 10, env=settings, status=status)

    def ranks():
        return sorted(process["rank"] for process in snapshot("prof")["processes"])

    built = program("calls.c")
    start(11, "16")
    start(1, "16")
    start(1, "16", status=1)
    start(2, "32", status=1)
    assert ranks() == [1, 11]
    start(2, "32", "--overwrite")
    start(3, "32", "--overwrite")
    assert ranks() == [2, 3]


@pytest.mark.parametrize(
    "arguments, words",
    [
        ([], "needs a command"),
        (["-o"], "needs a value"),
        (["--frequency=0", "true"], "1 to 10000"),
        (["--frequency=1k", "true"], "1 to 10000"),
        (["--append", "--overwrite", "true"], "not both"),
        (["--bogus", "true"], "--bogus"),
        (["-o", "file", "true"], "Not a directory"),
    ],
)
def test_mistakes_are_explained(arguments, words):
    Path("file").touch()
    assert words in error("record", *arguments)
    assert os.listdir() == ["file"]


def test_a_command_that_cannot_run():
    Path("text").touch()
    assert "absent" in anyprof("record", "absent", status=127).stderr
    assert "Permission denied" in anyprof("record", "./text", status=126).stderr


def test_help_names_every_option():
    text = report("record", "--help")
    assert all(word in text for word in ("--output", "--frequency", "--append", "--overwrite"))


def test_a_prefix_that_was_moved_to_a_path_with_a_space():
    for path, folder in ((ANYPROF, "my tools/bin"), (LIBRARY, "my tools/lib/anyprof")):
        os.makedirs(folder)
        shutil.copy(path, folder)
    Path("link").symlink_to("my tools/bin/anyprof")
    assert not run("./link", "record", "-o", "a/b c", program("calls.c"), 0, 10).stderr
    assert leaf_calls("a/b c") == 10
