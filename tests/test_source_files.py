"""Finding sources that have moved, through -A."""

import os
from pathlib import Path

import pytest

from support.command import anyprof, run

SOURCE = "void work(void) {} /* MARK */\nint main(void)\n{\n    work();\n}\n"


def profile_recorded_as(path):
    """A program whose debug information names `path`, which does not exist."""
    quoted = "".join(f"\\{byte:03o}" for byte in os.fsencode(path))
    flags = "-g", "-pg", "-xc", "-", "-fdebug-compilation-dir=."
    run("clang", *flags, "-o", "program", input=f'#line 1 "{quoted}"\n{SOURCE}')
    run("./program")


def write_source(path, mark):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(SOURCE.replace("MARK", mark))


def listing(*options, **settings):
    return anyprof("-A", *options, "program", status=None, **settings).stdout


@pytest.mark.parametrize(
    "recorded, actual, option",
    [
        ("/gone/build/src/a.c", "new/src/a.c", "--source-map=/gone/build=new"),
        ("/gone/build/src/a.c", "new/src/a.c", "--source-map=/gone/build/=new/"),
        ("/gone/build/src/a.c", "new/b.c", "--source-map=/gone/build/src/a.c=new/b.c"),
        ("/gone/n=4/a.c", "n=8/a.c", "--source-map=/gone/n=4=n=8"),
        ("C:\\Work\\src\\a.c", "new/src/a.c", "--source-map=c:\\work=new"),
        ("C:\\Work\\src\\a.c", "new/src/a.c", "--source-map=C:/Work=new"),
        ("/gone/src/a.c", "root/gone/src/a.c", "--sysroot=root"),
        ("src/a.c", "tree/src/a.c", "-Itree"),
        ("/gone/src/a.c", "flat/a.c", "-Iflat"),
        ("C:\\Work\\a.c", "flat/a.c", "-Iflat"),
        ("C:\\src\\x86.c", "flat/x86.c", "-Iflat"),
        ("/gone/caf\udce9.c", "flat/caf\udce9.c", "-Iflat"),
        ("C:\\x64\\caf\udce9.c", "new/caf\udce9.c", "--source-map=C:\\x64=new"),
    ],
)
def test_moved_source(recorded, actual, option):
    profile_recorded_as(recorded)
    write_source(actual, "found")
    assert "/* found */" not in listing()
    assert "/* found */" in listing(option)


def test_map_matches_whole_components():
    profile_recorded_as("/gone/builder/a.c")
    write_source("new/er/a.c", "wrong")
    write_source("newer/a.c", "wrong")
    assert "wrong" not in listing("--source-map=/gone/build=new")


def test_order_of_places():
    profile_recorded_as("src/a.c")
    places = ["mapped/a.c", "src/a.c", "given/src/a.c", "path/src/a.c", "given/a.c", "path/a.c"]
    for place in places:
        write_source(place, place)
    environment = {**os.environ, "GPROF_PATH": "path"}
    for place in places:
        assert f"/* {place} */" in listing("--source-map=src=mapped", "-Igiven", env=environment)
        Path(place).unlink()


def test_pipe_in_place_of_a_source_is_passed_over():
    profile_recorded_as("a.c")
    os.mkfifo("a.c")
    write_source("flat/a.c", "found")
    assert "/* found */" in listing("-Iflat")
