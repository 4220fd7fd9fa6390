"""What differs, and what must not, between the builds of make check-hosts."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.command import (
    ANYPROF,
    FIXTURES,
    ROOT,
    anyprof,
    arcs,
    build,
    build_and_run,
    built_with,
    is_configured,
    report,
    run,
    snapshot,
    tool,
)
from support.objects import profile_of

REFERENCE = os.environ.get("ANYPROF_REFERENCE")
IS_STATIC = is_configured("LINKED_STATICALLY")
PE = FIXTURES / "pe/x86_64"
RUNS = [(PE / "program.exe", PE / "gmon.out")] + [
    (FIXTURES / f"elf/{name}/program", FIXTURES / f"elf/{name}/gmon.out")
    for name in ("x86_64", "ppc")
]

needs_reference = pytest.mark.skipif(
    not REFERENCE, reason="there is no other build to compare with"
)
only_static = pytest.mark.skipif(not IS_STATIC, reason="not linked statically")


@pytest.fixture(autouse=True)
def plain_locale(monkeypatch):
    """An emulated host cannot read this one's locale files, and an empty root folder has none."""
    monkeypatch.setenv("LC_ALL", "C")


def only_without(library):
    return pytest.mark.skipif(built_with(library), reason=f"built with {library.lower()}")


@needs_reference
@pytest.mark.parametrize("operands", RUNS, ids=lambda operands: operands[0].parent.name)
@pytest.mark.parametrize(
    "options",
    ["-z", "-b -l", "-b -c", "-b -T", "--format=top --by=line"]
    + ["--format=html --no-source"]  # Instructions need Capstone.
    + [f"--format={name}" for name in "csv markdown json callgrind pprof dot folded".split()],
)
def test_every_build_writes_the_same_bytes(operands, options):
    assert_same_as_reference(options, operands)


@needs_reference
@pytest.mark.parametrize("folder", sorted((FIXTURES / "elf").iterdir()), ids=lambda path: path.name)
def test_either_elf_reader_gives_the_same_reports(folder):
    for options in "-b -z -l", "--format=json -z":
        assert_same_as_reference(options, (folder / "program", folder / "gmon.out"))


def assert_same_as_reference(options, operands):
    ours, theirs = (
        run(name, *options.split(), *operands, text=False) for name in (ANYPROF, REFERENCE)
    )
    assert ours.stdout and (ours.stdout, ours.stderr) == (theirs.stdout, theirs.stderr)


def test_either_demangler_agrees_with_cxxfilt():
    rows = [line.split() for line in (FIXTURES / "macho/cxx.nm").read_text().splitlines()]
    main = next(int(row[0], 16) for row in rows if row[-1] == "_main")
    found = snapshot("-z", FIXTURES / "macho/cxx", profile_of({main: 1}))["functions"]
    names = {f["symbol"]: f["name"] for f in found if f["symbol"].startswith("_Z")}
    assert names and list(names.values()) == run(tool("c++filt"), *names).stdout.splitlines()


@needs_reference
@only_without("LIBELF")
@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("elf/*")), ids=lambda folder: folder.name)
@pytest.mark.parametrize("is_stripped", [False, True])
def test_the_built_in_elf_reader_agrees_with_libelf(folder, is_stripped):
    program = folder / "program"
    if is_stripped:
        run(tool("llvm-objcopy"), "--strip-sections", program, "bare")
    for options in ("-b -z -c", "-b -z -l", "--format=json -z"):
        operands = ["--allow-mismatch", "bare"] if is_stripped else [program]
        assert_same_as_reference(options, [*operands, folder / "gmon.out"])


def test_our_elf_numbers_are_those_of_the_c_library():
    pairs = re.findall(r"(\w+) = (\w+),", (ROOT / "formats/object/elf_numbers.h").read_text())
    checks = "".join(f'_Static_assert({name} == {value}, "");\n' for name, value in pairs)
    assert len(pairs) > 100
    run(tool("gcc"), "-fsyntax-only", "-xc", "-", input=f"#include <elf.h>\n{checks}")


@only_without("ZSTD")
def test_sections_compressed_with_zstd_cost_only_the_lines():
    run("objcopy", "--compress-debug-sections=zstd", build_and_run("counted_calls.c", "-g"))
    result = anyprof("-b", "-p", "-l", "program")
    assert "zstd" in result.stderr and " 1234 " in result.stdout


@only_without("LIBPLIST")
def test_a_bundle_is_read_without_its_property_list():
    Path("Solver.app/Contents/MacOS").mkdir(parents=True)
    Path("Solver.app/Contents/Info.plist").write_text("<plist><dict/></plist>")
    shutil.copy(PE / "program.exe", "Solver.app/Contents/MacOS/Solver")
    assert report("-b", "Solver.app", PE / "gmon.out") == report("-b", *RUNS[0])


@only_without("RECORDER")
def test_record_says_why_it_is_absent():
    assert "not available" in anyprof("record", "true", status=None).stderr
    assert not os.listdir()


def alone(*arguments, **options):
    """Run the program in a root folder that holds nothing but it and the test's files."""
    if not Path("anyprof").exists():
        shutil.copy(ANYPROF, "anyprof")
    confine = [] if os.geteuid() == 0 else ["--map-root-user"]
    if run(tool("unshare"), *confine, "true", status=None).returncode:
        pytest.skip("this user cannot change the root folder")
    return run("unshare", *confine, "--root=.", "/anyprof", *arguments, **options)


@only_static
def test_the_static_program_needs_no_other_file():
    build_and_run("counted_calls.c", "-g")
    for options in (["-b"], ["-b", "-l"], ["--format=top"]):
        assert alone(*options, "program").stdout == report(*options, "program")


@only_static
def test_the_static_program_follows_the_locale(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    assert "█" in report("--format=top", *RUNS[0])


@only_static
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_the_static_program_reads_utf16_alone(encoding):
    text = report("-b", *RUNS[0]).replace("main", "größe_主")
    Path("saved.txt").write_text(text)
    expected = alone("-b", "saved.txt").stdout
    Path("saved.txt").write_text("\ufeff" + text, encoding)
    assert "größe_主" in expected and alone("-b", "saved.txt").stdout == expected
    Path("saved.txt").write_text("\ufeff" + text.replace("主", "\U0001d70b"), encoding)
    assert "save it as UTF-8" in alone("saved.txt", status=1).stderr


@only_static
def test_the_static_program_records_with_the_library_beside_it():
    program = build("counted_calls.c", "-pg")
    shutil.copy(ANYPROF, "anyprof")
    assert (
        "cannot find libanyprof-record.so" in run("./anyprof", "record", program, status=1).stderr
    )
    shutil.copy(ANYPROF.with_name("libanyprof-record.so"), ".")
    run("./anyprof", "record", program)
    assert arcs(snapshot("anyprof.out"))["main", "leaf"] == 1234
