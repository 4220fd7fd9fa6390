"""Operands, options, output files and errors."""

import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.command import (
    ANYPROF,
    FIXTURES,
    GPROF_LINK,
    PROGRAMS,
    ROOT,
    anyprof,
    build_and_run,
    error,
    gnu_gprof,
    report,
    run,
)
from support.gmon import Gmon
from support.gprof_output import flat_calls


@pytest.fixture(autouse=True)
def expected(work_in_a_fresh_folder):
    shutil.copy(FIXTURES / "elf/x86_64/program", ".")
    shutil.copy(FIXTURES / "elf/x86_64/gmon.out", ".")
    text = report("-b", "program", "gmon.out")
    assert flat_calls(text)["leaf"] == 36
    return text


def test_operands_may_come_in_any_order(expected):
    assert report("gmon.out", "-b", "program") == expected
    assert report("-b", "--", "program") == expected


def test_the_defaults_are_a_out_and_gmon_out(expected):
    os.rename("program", "a.out")
    assert report("-b") == report("-b", "gmon.out") == expected


def test_freebsds_name_for_the_profile_is_a_default_too(expected):
    os.rename("gmon.out", "program.gmon")
    assert report("-b", "program") == expected


def test_a_profile_alone_names_the_executable_that_fits():
    os.rename("program", "my program")
    shutil.copy(FIXTURES / "elf/aarch64/program", "a.out")
    shutil.copy(FIXTURES / "elf/riscv64/program", "another")
    message = run(GPROF_LINK, "gmon.out", status=1).stderr
    assert "gmon.out is a GNU gmon.out profile, not an executable" in message
    assert message.endswith("gprof 'my program' gmon.out\n")


def test_a_profile_alone_with_nothing_that_fits():
    os.remove("program")
    assert "anyprof PROGRAM gmon.out" in error("gmon.out")


def test_under_gprofs_name_there_are_no_commands(expected):
    os.rename("program", "diff")
    assert run(GPROF_LINK, "diff", "-b").stdout == expected


@pytest.mark.parametrize("piped", ["gmon.out", "program"])
def test_a_dash_is_standard_input(expected, piped):
    other = "program" if piped == "gmon.out" else "gmon.out"
    output = report("-b", other, "-", input=Path(piped).read_bytes(), text=False)
    assert output.decode() == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_response_file_holds_words(expected, encoding):
    os.rename("program", "my program")
    Path("inner").write_bytes("'my program'\r\n".encode(encoding))
    Path("outer").write_bytes('-b @inner "gmon".out\r\n'.encode(encoding))
    assert report("@outer") == expected


def test_response_files_that_cannot_be_expanded():
    assert "@absent: No such file" in error("@absent")
    Path("loop").write_text("@loop")
    assert "without end" in error("@loop")


def test_every_abbreviation_that_gnu_accepts_keeps_its_meaning():
    for word, same in {
        "--b": "-b",
        "--li": "-l",
        "--st": "-c",
        "--ig": "-D",
        "--ignore": "-D",
    }.items():
        gnu_gprof(word, "program")
        assert report(word, "program") == report(same, "program")
    assert anyprof("--deb", "program").stderr.startswith("[profile]")


@pytest.mark.parametrize(
    "words, message",
    [
        ("--frobnicate", "unknown option --frobnicate"),
        ("-G", "unknown option -G"),
        ("--no", "ambiguous"),
        ("-w", "-w needs a value"),
        ("--brief=yes", "--brief takes no value"),
        ("-w wide", "'wide' is not a whole number"),
        ("-m 1x", "'1x' is not a whole number"),
        ("-t -1", "'-1' is not a whole number"),
        ("-dx", "'x' is not a whole number"),
        ("--load-offset=zero", "not an address"),
        ("--demangle=cobol", "unknown style 'cobol'"),
        ("--format=xml", "unknown format 'xml'"),
        ("--format=json --by=line", "--by applies to"),
        ("--format=json -A", "cannot be a part of"),
        ("-s --focus=leaf", "take no selection"),
        ("--by=line --by=file", "given twice"),
        ("--during=3..1", "ends before it starts"),
        ("-O prof", "not supported"),
        ("-O 4.4bsd", "-O asks for"),
        ("-r -R map", "either"),
        ("-S absent", "absent: No such file"),
        ("--sysroot=absent", "not a folder"),
        ("--library=gmon.out", "no library"),
        ("--arch=arm64", "has no arm64 slice"),
        ("absent", "absent: No such file"),
        ("program", "both executables"),
    ],
)
def test_a_bad_command_line_is_a_one_line_error(words, message):
    assert message in error("program", *words.split())


@pytest.mark.parametrize(
    "contents, message",
    [
        (b"", "empty"),
        (b"hello, world\n" * 9, "text"),
        (b"\x1f\x8b\x08" + bytes(30), "gzip"),
        (bytes(range(1, 200)), "other data"),
        (bytes(Gmon().data) + b"\x00\x01\x02", "cut short"),
        (bytes(Gmon().data) + b"\x09" * 50, "tag"),
    ],
)
def test_a_bad_file_is_named_with_what_it_seems_to_be_and_the_offset(contents, message):
    Path("bad").write_bytes(contents)
    for operands in ["program", "bad"], ["bad", "gmon.out"]:
        found = error(*operands)
        assert "bad: " in found and message in found and "offset" in found


def test_help_and_version():
    assert re.fullmatch(r"anyprof \d+\.\d+\.\d+\n", report("-v"))
    text = report("--help")
    assert max(map(len, text.splitlines())) <= 80
    assert text.split("\nUsage: anyprof")[0].count("\n  anyprof ") == 5


def test_the_manual_has_every_option_and_diagnostic_code():
    manual = "".join(page.read_text() for page in ROOT.glob("man/*.1")).replace("\\-", "-")
    assert not [name for name in re.findall(r"--[a-z-]+", report("-h")) if name not in manual]
    run(ROOT / "scripts/list-diagnostics.py", "--check", cwd=ROOT)


def test_output_goes_to_a_file(expected):
    assert report("-b", "-o", "report", "program") == ""
    assert Path("report").read_text() == expected


@pytest.mark.parametrize("target", ["gmon.out", "./program", "link"])
def test_output_never_replaces_an_input(target):
    os.symlink("gmon.out", "link")
    before = Path(target).read_bytes()
    assert "is an input" in error("-o", target, "program")
    assert Path(target).read_bytes() == before


@pytest.mark.parametrize(
    "option, target",
    [("-A", "own.c"), ("--source=work", "own.c"), ("--format=html", "own.c"), ("-l", "own.debug")],
)
def test_output_never_replaces_a_source_or_debug_file(option, target):
    shutil.copy(PROGRAMS / "truth/builds.c", "own.c")
    program = build_and_run(Path("own.c").resolve(), "-g", output="own")
    run("objcopy", "--only-keep-debug", program, "own.debug")
    run("objcopy", "--strip-debug", "--add-gnu-debuglink=own.debug", program)
    before = Path(target).read_bytes()
    assert "choose another name" in anyprof(option, "-o", target, program, status=1).stderr
    assert Path(target).read_bytes() == before


def test_a_report_does_not_replace_the_sum_made_with_it():
    assert "another name" in error("-s", "-p", "-o", "./gmon.sum", "program")


def test_a_failed_write_is_an_error_and_leaves_the_old_file():
    with open("/dev/full", "w") as full:
        result = subprocess.run([ANYPROF, "program"], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1 and b"No space left" in result.stderr
    Path("report").write_text("old")
    limited = run("sh", "-c", f"ulimit -f 1; exec '{ANYPROF}' -o report program", status=1)
    assert "cannot write" in limited.stderr
    assert Path("report").read_text() == "old"
    assert sorted(os.listdir()) == ["gmon.out", "program", "report"]


@pytest.mark.parametrize("options", ["-b", "-T", "-C", "-r", "-d", "--no-demangle", "-pnosuch"])
def test_names_never_reach_the_terminal_as_control_characters(options):
    data = Path("program").read_bytes()
    Path("program").write_bytes(data.replace(b"helper\0", b"\x1b[2J\x9b\x07\0"))
    result = anyprof(options, "program", text=False)
    assert b"\\x1b[2J\\x9b\\x07" in result.stdout + result.stderr
    assert not set(result.stdout + result.stderr) & {0x1B, 0x9B, 0x07}


@pytest.mark.parametrize("no_colour, is_coloured", [("", True), ("1", False)])
def test_colour_is_for_terminals_and_honours_no_color(no_colour, is_coloured):
    primary, secondary = pty.openpty()
    environment = {**os.environ, "NO_COLOR": no_colour, "TERM": "xterm"}
    subprocess.run([ANYPROF, "absent"], stderr=secondary, env=environment)
    assert (b"\x1b[1;31m" in os.read(primary, 4096)) == is_coloured
    assert "\x1b" not in error("absent")


def test_slow_work_shows_progress_on_a_terminal():
    primary, secondary = pty.openpty()
    command = [ANYPROF, "-o", "report", "program", "-"]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=secondary, env=environment
    ) as slow:
        assert os.read(primary, 4096).startswith(b"\rReading")
        slow.communicate(Path("gmon.out").read_bytes())
    assert slow.returncode == 0


def test_progress_makes_way_for_a_warning():
    primary, secondary = pty.openpty()
    command = [ANYPROF, "-pabsent", "program", "-"]
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "1"}
    with open("report", "w") as out, subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=out, stderr=secondary, env=environment
    ) as slow:
        shown = os.read(primary, 4096)
        slow.communicate(Path("gmon.out").read_bytes())
    while b"\n" not in shown:
        shown += os.read(primary, 4096)
    assert re.match(rb"(\r[^\r]+\x1b\[K)+\r\x1b\[Kanyprof: warning: [^\r]+\r\n", shown)


@pytest.mark.parametrize("line", ["0", "4294967296"])
def test_a_line_that_cannot_exist_does_not_select_everything(line):
    assert "[unmatched-symspec]" in anyprof(f"-P{line}", "program").stderr
