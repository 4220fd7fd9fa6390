"""Recording with sample and xctrace, and reading a .trace folder, against stand-ins for both."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import apple
from support.apple import by_name, near, save, stand_in_commands
from support.command import ANYPROF, anyprof, codes, error, functions, run, snapshot, tool
from support.gmon import Gmon
from support.macho_run import MACHO, MachoRun

REPORTS = {"sample": apple.SAMPLE, "xctrace": apple.export(apple.table(apple.time_profile()))}
EMPTY_REPORTS = {"sample": apple.sample_report(""), "xctrace": apple.export(apple.table(""))}
SAMPLES = {"sample": 95, "xctrace": 5}
AWAIT_TOOL = "until [ -e attached ]; do sleep 0.01; done"
AWAIT_TEST = "touch ready; until [ -e finish ]; do sleep 0.01; done"


@pytest.fixture(autouse=True)
def stand_ins(work_in_a_fresh_folder, monkeypatch):
    apple.install_stand_ins(monkeypatch)


@pytest.fixture(params=REPORTS)
def recorder(request):
    save(REPORTS[request.param], "report")
    return request.param


@pytest.fixture
def start():
    """Starts processes, each in a group of its own that does not outlive the test."""
    started = []

    def start_one(*words):
        started.append(subprocess.Popen(words, start_new_session=True))
        return started[-1]

    yield start_one
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def words_for(recorder, *more):
    return "record", f"--with={recorder}", "-o", "my prof", *more


def record(recorder, script=AWAIT_TOOL, options=(), **settings):
    return anyprof(*words_for(recorder, *options, "--", "sh", "-c", script), **settings)


def await_file(name):
    deadline = time.monotonic() + 60
    while not Path(name).exists():
        assert time.monotonic() < deadline, f"{name} never came"
        time.sleep(0.01)


def recorded_samples():
    return snapshot("my prof")["samples"]


def test_the_folder_gets_one_report(recorder):
    result = record(recorder, f"{AWAIT_TOOL}; printf $$ >pid")
    assert (result.stdout, result.stderr) == ("", "")
    assert len(os.listdir("my prof")) == 1 and recorded_samples() == SAMPLES[recorder]
    assert any(Path("pid").read_text() in command for command in stand_in_commands())


def test_the_program_keeps_its_streams_environment_and_status(recorder):
    script = f'{AWAIT_TOOL}; cat; echo "$GREETING" >&2; exit 7'
    settings = os.environ | {"GREETING": "two words"}
    result = record(recorder, script, input="typed\n", env=settings, status=7)
    assert (result.stdout, result.stderr) == ("typed\n", "two words\n")
    assert recorded_samples() == SAMPLES[recorder]


def test_the_program_inherits_no_descriptor_or_signal_setting_of_ours(recorder):
    script = f"{AWAIT_TOOL}; ls /proc/self/fd; exec grep -E '^Sig(Blk|Ign)' /proc/self/status"
    recorded = record(recorder, script).stdout
    assert recorded == subprocess.check_output(["sh", "-c", script], text=True)


def test_death_by_a_signal_is_passed_on(recorder):
    record(recorder, f"{AWAIT_TOOL}; kill -USR1 $$", status=-signal.SIGUSR1)
    assert recorded_samples() == SAMPLES[recorder]


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_reaches_the_program_once(recorder, start, send):
    # Signals are relayed in the order of their numbers, so a second HUP would precede the TERM.
    script = f"trap 'echo HUP >>seen' HUP; trap 'exit 3' TERM; {AWAIT_TOOL}; {AWAIT_TEST}"
    process = start(ANYPROF, *words_for(recorder, "--", "sh", "-c", script))
    await_file("ready")
    send(process.pid, signal.SIGHUP)
    await_file("seen")
    process.terminate()
    assert process.wait(60) == 3 and Path("seen").read_text() == "HUP\n"
    assert recorded_samples() == SAMPLES[recorder]


def test_an_app_runs_its_executable(recorder):
    program = Path("My App.app/Contents/MacOS/My App")
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\n{AWAIT_TOOL}; echo "$1"\n')
    program.chmod(0o755)
    assert anyprof(*words_for(recorder, "--", "My App.app", "a b")).stdout == "a b\n"
    assert recorded_samples() == SAMPLES[recorder]


def test_a_running_process_is_watched_for_a_time_and_left_alone(recorder, start):
    subject = start("sleep", "600")
    assert anyprof(*words_for(recorder, f"--pid={subject.pid}", "--duration=0.2")).stderr == ""
    assert subject.poll() is None and recorded_samples() == SAMPLES[recorder]


def test_an_interruption_ends_the_watch_and_keeps_the_report(recorder, start):
    subject = start("sleep", "600")
    process = start(ANYPROF, *words_for(recorder, f"--pid={subject.pid}"))
    await_file("attached")
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60) == 0
    assert subject.poll() is None and recorded_samples() == SAMPLES[recorder]


@pytest.mark.parametrize(
    "fault, advice",
    [("hardened", "get-task-allow"), ("late", "too short"), ("crash", "died of signal 9")],
)
def test_a_failure_is_explained_and_the_program_still_runs(recorder, monkeypatch, fault, advice):
    monkeypatch.setenv("FAULT", fault)
    result = record(recorder, "echo ran; exit 4", status=4)
    assert result.stdout == "ran\n" and result.stderr.count("\n") == 1
    assert "was not recorded" in result.stderr and advice in result.stderr
    assert os.listdir("my prof") == []


def test_a_report_without_samples_is_not_kept(recorder):
    save(EMPTY_REPORTS[recorder], "report")
    assert "was not recorded" in record(recorder).stderr
    assert os.listdir("my prof") == []


def test_a_refused_process_is_an_error(recorder, start, monkeypatch):
    monkeypatch.setenv("FAULT", "hardened")
    assert "needs sudo" in error(*words_for(recorder, f"--pid={start('sleep', '600').pid}"))


def test_a_recording_is_replaced_only_by_a_new_one(recorder, monkeypatch):
    record(recorder)
    (first,) = os.listdir("my prof")
    assert "holds an earlier recording" in error(*words_for(recorder, "--", "true"))
    monkeypatch.setenv("FAULT", "hardened")
    assert "the earlier recording is kept" in record(recorder, options=["--overwrite"]).stderr
    assert os.listdir("my prof") == [first]
    monkeypatch.delenv("FAULT")
    record(recorder, options=["--overwrite"])
    (second,) = os.listdir("my prof")
    assert second != first
    save(REPORTS[recorder].replace("812", "813"), "report")  # A copy would count only once.
    record(recorder, options=["--append"])
    assert recorded_samples() == 2 * SAMPLES[recorder]


def test_the_calls_of_a_universal_programs_last_slice_join_its_samples():
    program, arm = Path(shutil.copy(MACHO / "fat", "My App")).resolve(), MachoRun("arm64")
    last = run(tool("llvm-dwarfdump"), "--uuid", program).stdout.splitlines()[-1]
    uuid, leaf = last.split()[1], arm.inside("leaf")
    assert "(arm64)" in last
    counted = Gmon().calls_of(*arm.text, bytes.fromhex(uuid.replace("-", "")), bytes(program))
    counted.arc(arm.sites["helper", "leaf"], leaf, 12).write("calls")
    report = apple.stripped_sample(uuid, leaf - (1 << 32) + apple.BASE)
    save(report.replace("pid 812", "pid @PID@").replace("[812]", "[@PID@]"), "report")
    assert record("sample", f'{AWAIT_TOOL}; cp calls "$ANYPROF_CALLS_PREFIX.$$"').stderr == ""
    for operands in [program], []:
        document = snapshot(*operands, "my prof")
        row = functions(document)["leaf"]
        assert (row["calls"], row["self"], len(document["processes"])) == (12, document["total"], 1)
        assert not codes(document, "warning")
        program.unlink(missing_ok=True)


def test_sample_is_given_the_interval_and_its_run_is_measured():
    save(apple.SAMPLE, "report")
    record("sample", f"{AWAIT_TOOL}; sleep 0.3", options=["--frequency=100"])
    assert stand_in_commands()[0][3] == "10"
    assert "nominal-interval" not in codes(snapshot("my prof"))


@pytest.mark.parametrize(
    "fault, advice", [("no-xcode", "xcode-select"), ("licence", "xcodebuild -license")]
)
def test_without_xcode_nothing_runs(monkeypatch, fault, advice):
    monkeypatch.setenv("FAULT", fault)
    message = error(*words_for("xctrace", "--", "touch", "ran"))
    assert advice in message and "--with=sample" in message
    assert not Path("ran").exists() and not Path("my prof").exists()


def test_a_missing_tool_is_named(recorder):
    message = error(*words_for(recorder, "--", "/bin/true"), env={"PATH": "/nonexistent"})
    assert f"cannot find {recorder}" in message


def test_a_rate_that_the_tool_lacks_is_refused(recorder):
    message = error(*words_for(recorder, "--frequency=2000", "--", "true"))
    assert {"sample": "at most 1000", "xctrace": "fixed rate"}[recorder] in message


def test_a_trace_that_cannot_be_exported_is_left_for_instruments(monkeypatch):
    monkeypatch.setenv("FAULT", "export")
    message = record("xctrace").stderr
    (trace,) = Path("my prof").resolve().iterdir()
    assert "no template" in message and f"may still open {trace}" in message


def make_trace(*runs):
    for number in runs:
        Path(f"my run.trace/Trace{number}.run").mkdir(parents=True)
    return "my run.trace"


def test_a_trace_folder_is_exported_and_nothing_is_left():
    save(REPORTS["xctrace"], "report")
    Path("scratch").mkdir()
    document = snapshot(make_trace(1, 2), env=os.environ | {"TMPDIR": "scratch"})
    assert by_name(document, "self")["less<int>"] == near(0.0045)
    assert 'run[@number="2"]' in stand_in_commands()[0][-1] and os.listdir("scratch") == []


def test_a_trace_of_cycles_is_found():
    rows = apple.time_profile().replace("weight", "cycle-weight")
    save(apple.export(apple.table(rows, "cpu-profile")), "report")
    assert snapshot(make_trace(1))["unit"] == "cycles"


def test_a_trace_without_samples_is_an_error():
    save(apple.export(), "report")
    assert "has no samples" in error(make_trace(1))


def test_without_xctrace_the_command_is_printed(monkeypatch):
    command = "xcrun xctrace export --input 'my run.trace' --output profile.xml --xpath '/trace-toc"
    trace = make_trace(1)
    assert command in error(trace, env={"PATH": "/nonexistent"})
    monkeypatch.setenv("FAULT", "no-xcode")
    message = error(trace)
    assert command in message and "unable to find utility" in message
