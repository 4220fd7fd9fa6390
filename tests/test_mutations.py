"""The command, run over inputs of every kind with a few bytes damaged. The seed is fixed."""

import os
import random
import re
from pathlib import Path

import pytest

from fuzz.cases import KINDS, SANITIZER_OPTIONS
from fuzz.imports import IMPORTS
from support.command import anyprof

TRIALS = int(os.environ.get("ANYPROF_MUTATIONS", 25))
CONTROL = re.compile(rb"[\0-\x08\x0b\x0e-\x1f\x7f]|\r(?!\n)|\xc2[\x80-\x9f]")
FIELDS = b"\0" * 8, b"\xff" * 8, b"\xff\xff\xff\x7f", b"\x7f\xff\xff\xff", b"\x80", b"\x01"
ESCAPES = b"\x1b[2J", b"\x07", b"\r", b"\xc2\x9b"
NUMBERS = b"0", b"-1", b"4294967295", b"18446744073709551615", b"1e308", b"null"


def places(pattern, data):
    return [match.span() for match in re.finditer(pattern, data)] or [(0, 0)]


def overwrite(data, at, replacement):
    return data[:at] + replacement + data[at + len(replacement) :]


def cut_short(data, chance):
    return data[: chance.randrange(len(data) + 1)]


def spoil_field(data, chance):
    at, _ = chance.choice(places(rb"[^\0]{1,8}", data))
    return overwrite(data, at, chance.choice([*FIELDS, chance.randbytes(1)]))


def spoil_number(data, chance):
    start, end = chance.choice(places(rb"\d[\d.]*", data))
    return data[:start] + chance.choice(NUMBERS) + data[end:]


def spoil_name(data, chance):
    name = chance.choice([b"leaf", b"main", b"program", b"library", b"seconds"])
    return data.replace(name, overwrite(name, 0, chance.choice(ESCAPES)))


def mutate(data, chance):
    usual = spoil_field if b"\0" in data else spoil_number
    for _ in range(chance.randint(1, 3)):
        data = chance.choice([usual] * 6 + [spoil_field, spoil_name, cut_short])(data, chance)
    return data


def check_run(command):
    result = anyprof(*command.split(), status=None, text=False, env=os.environ | SANITIZER_OPTIONS)
    lines = result.stderr.splitlines()
    errors = [line for line in lines if not re.match(rb"anyprof( diff)?: warning: ", line)]
    assert (result.returncode, len(errors)) in ((0, 0), (1, 1)), (command, result.stderr)
    assert all(re.match(rb"anyprof( diff)?: error: ", line) for line in errors)
    assert not CONTROL.search(result.stderr), command
    assert "pprof" in command or not CONTROL.search(result.stdout), command
    return result.returncode


@pytest.mark.parametrize("kind", KINDS | IMPORTS)
def test_damage_gives_a_report_or_one_line(kind, monkeypatch):
    """After a failure, the damaged file is left in the test's folder."""
    cases, top = list((KINDS | IMPORTS)[kind]()), Path.cwd()
    for number, case in enumerate(cases):
        case.lay_out(top / str(number))
        monkeypatch.chdir(top / str(number))
        assert check_run(case.commands()[0]) == 0, "the undamaged input must be sound"
    chance = random.Random(kind)
    for trial in range(TRIALS):
        case = cases[trial % len(cases)]
        monkeypatch.chdir(top / str(trial % len(cases)))
        Path(case.path).write_bytes(mutate(case.data, chance))
        check_run(chance.choice(case.commands()))
