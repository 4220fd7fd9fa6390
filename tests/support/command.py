"""Running anyprof, GNU gprof and the compilers."""

import functools
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
PROGRAMS = ROOT / "tests" / "programs"
ANYPROF = Path(os.environ.get("ANYPROF", ROOT / "anyprof"))
GPROF_LINK = ANYPROF.with_name("gprof")


def is_configured(macro):
    """Whether config.h defines it for the program under test."""
    beside = ANYPROF.with_name("config.h")
    return f"#define {macro} " in (beside if beside.exists() else ROOT / "config.h").read_text()


def built_with(library):
    return is_configured(f"HAVE_{library}")


def run(*command, status=0, **options):
    """Run a command and check its exit status, unless that is None."""
    options.setdefault("timeout", 90)
    if options.setdefault("text", True):
        options.setdefault("errors", "surrogateescape")
    result = subprocess.run([str(word) for word in command], capture_output=True, **options)
    assert status is None or result.returncode == status, result.stderr
    return result


def anyprof(*arguments, **options):
    result = run(ANYPROF, *arguments, **options)
    assert "Sanitizer" not in str(result.stderr) and "runtime error" not in str(result.stderr)
    return result


def report(*arguments, **options):
    """The output of a healthy run, which says nothing on standard error."""
    result = anyprof(*arguments, **options)
    assert not result.stderr
    return result.stdout


def error(*arguments, **options):
    """The one-line message of a run that must fail and print no report."""
    result = anyprof(*arguments, status=1, **options)
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def snapshot(*arguments, **options):
    return json.loads(anyprof("--format=json", *arguments, **options).stdout)


def functions(document):
    """A snapshot's functions by symbol."""
    return {function["symbol"]: function for function in document["functions"]}


def self_times(document):
    """A snapshot's self times by name, where they are not zero."""
    return {f["name"]: f["self"] for f in document["functions"] if f["self"]}


def arcs(document):
    """A snapshot's call counts by (caller, callee) symbols."""
    symbols = [function["symbol"] for function in document["functions"]]
    return {(symbols[a["caller"]], symbols[a["callee"]]): a["count"] for a in document["arcs"]}


def codes(document, severity=None):
    return {d["code"] for d in document["diagnostics"] if severity in (None, d["severity"])}


def tool(name):
    """The path of a program that a test needs. Its absence skips the test, but fails it in CI."""
    path = shutil.which(name)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


@functools.cache
def gnu_gprof_path():
    # The name with the host's triplet cannot be an installed link to anyprof.
    triplet = run("gcc", "-dumpmachine").stdout.strip()
    return shutil.which(f"{triplet}-gprof") or tool("gprof")


def gnu_gprof(*arguments, **options):
    return run(gnu_gprof_path(), *arguments, **options)


def build(source, *flags, compiler="gcc", output="program"):
    """Compile a file under tests/programs, or any absolute path, into the current folder."""
    run(tool(compiler), PROGRAMS / source, "-o", output, *flags)
    return Path(output).resolve()


def build_and_run(source, *flags, **options):
    """Build with -pg and run, which leaves gmon.out."""
    program = build(source, "-pg", *flags, **options)
    run(program)
    return program


def symbol_table(program, nm="nm"):
    """{name: (address, size)} according to nm."""
    rows = (line.split() for line in run(nm, "-P", "--defined-only", program).stdout.splitlines())
    return {r[0]: (int(r[2], 16), int(r[3], 16) if len(r) > 3 else 0) for r in rows if len(r) > 2}
