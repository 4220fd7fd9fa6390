"""Each way that debug information is found outside the executable, and each refusal."""

import os
import re
import shutil
import struct
from pathlib import Path

import pytest

from support.command import FIXTURES, anyprof, functions, run, symbol_table, tool
from support.gmon import Gmon
from support.lines import (
    assert_found,
    assert_lines_agree,
    build_steps,
    chains,
    debug_codes,
    has_lines,
    lines_snapshot,
    sample_everything,
)

MACHO = FIXTURES / "macho"


def place(source, destination):
    Path(destination).parent.mkdir(parents=True, exist_ok=True)
    (shutil.copytree if Path(source).is_dir() else shutil.copy)(source, destination)
    return Path(destination)


def split_off(*flags, link=True, strip="--strip-all"):
    """Leaves bin/program stripped, and the original and its debug file in kept/."""
    original = place(build_steps("-g", "-O2", *flags, output="linked"), "kept/original")
    run("objcopy", "--only-keep-debug", original, "kept/symbols")
    place(original, "bin/program")
    run("strip", strip, "bin/program")
    if link:
        run("objcopy", "--add-gnu-debuglink=kept/symbols", "bin/program")
    return original


def build_id_path(root):
    digits = re.search(r"Build ID: (\w+)", run("readelf", "-n", "bin/program").stdout)[1]
    return f"{root}/.build-id/{digits[:2]}/{digits[2:]}.debug"


def assert_restored(original, *options, program="bin/program"):
    found = functions(assert_found(program, original, *options))
    assert int(found["hidden"]["address"], 16) == symbol_table(original)["hidden"][0]


def assert_refused(program, reason, *options):
    document = lines_snapshot(program, *options)
    assert debug_codes(document) == {"debug-mismatch": "warning"}
    assert sum(reason in d["message"] for d in document["diagnostics"]) == 1
    return document


@pytest.mark.parametrize(
    "path, options",
    [
        ("bin/symbols", []),
        ("bin/.debug/symbols", []),
        ("debug/symbols", ["--debug-dir=debug"]),
        ("debug/{here}/bin/symbols", ["--debug-dir=debug"]),
        ("root/usr/lib/debug/{here}/bin/symbols", ["--sysroot=root"]),
        ("usr/lib/debug/bin/symbols", ["--sysroot=."]),
    ],
)
def test_debug_link(path, options):
    original = split_off()
    place("kept/symbols", path.format(here=Path.cwd()))
    assert_restored(original, *options)


def test_missing_debug_file_is_named():
    split_off()
    (said,) = (d for d in lines_snapshot("bin/program")["diagnostics"] if "debug-" in d["code"])
    assert (said["code"], said["severity"]) == ("debug-missing", "note")
    assert "its debug file, symbols," in said["message"]


@pytest.mark.parametrize("name", ["elf/ppc/program", "elf/arm/program", "pe/x86_64/program.exe"])
def test_debug_link_on_other_machines(name):
    original = FIXTURES / name
    run(tool("llvm-objcopy"), "--only-keep-debug", original, "symbols")
    run("llvm-objcopy", "--strip-all", "--add-gnu-debuglink=symbols", original, "program")
    document = assert_found("program", original, inlined=False, profile=sample_everything(original))
    assert {"main", "ping"} <= set(functions(document))


def test_debug_link_of_a_program_reached_through_a_symbolic_link():
    original = split_off("-Wl,--build-id=none")
    place("kept/symbols", "bin/symbols")
    Path("shortcut").symlink_to("bin/program")
    assert_restored(original, program="shortcut")


@pytest.mark.parametrize(
    "root, option", [("debug", "--debug-dir=debug"), ("root/usr/lib/debug", "--sysroot=root")]
)
def test_build_id_folder(root, option):
    original = split_off(link=False)
    place("kept/symbols", build_id_path(root))
    assert_restored(original, option)


@pytest.mark.parametrize("name", ["program", "program.debug", "renamed.dbg"])
def test_debug_folder_without_a_link(name):
    original = split_off(link=False)
    place("kept/symbols", f"debug/{name}")
    assert_restored(original, "--debug-dir=debug")


@pytest.mark.parametrize("strip", ["--discard-all", "--strip-debug"])
def test_partly_stripped(strip):
    original = split_off(strip=strip)
    assert_restored(original, "--debug-dir=kept")


def test_debug_file_gives_the_report_of_the_unstripped_program():
    original = split_off()
    run(original.resolve())
    sections = run("readelf", "-SW", original).stdout
    plt = int(re.search(r" \.plt +\w+ +(\w+)", sections)[1], 16)
    end = symbol_table(original)["etext"][0] // 4 * 4 + 4
    profile = Gmon().histogram(0, end, dict.fromkeys(range(plt, end - 4, 4), 1)).write("all.out")
    assert "@plt" in anyprof("-b", original, profile).stdout
    for path in (profile, "gmon.out"):
        expected = anyprof("-b", "-z", "-c", original, path).stdout
        assert anyprof("-b", "-z", "-c", "--debug-dir=kept", "bin/program", path).stdout == expected


def test_guess_without_a_build_id_is_said():
    original = split_off("-Wl,--build-id=none", link=False)
    place("kept/symbols", "bin/program.debug")
    document = lines_snapshot("bin/program")
    assert debug_codes(document) == {"debug-unverified": "note"}
    assert_lines_agree(document, original)
    place(build_steps("-g", "-O0", "-Wl,--build-id=none"), "bin/program.debug")
    assert not has_lines(assert_refused("bin/program", "layout differs"))


@pytest.mark.parametrize("build_id", ["none", "sha1"])
def test_other_crc_is_refused(build_id):
    split_off(f"-Wl,--build-id={build_id}")
    Path("bin/symbols").write_bytes(Path("kept/symbols").read_bytes() + b"\0")
    document = assert_refused("bin/program", "CRC differs")
    assert not has_lines(document) and "hidden" not in functions(document)


def test_other_build_id_is_refused_unless_the_right_file_is_found_too():
    original = split_off()
    place(build_steps("-g", "-O1"), build_id_path("debug"))
    document = assert_refused("bin/program", "build id differs", "--debug-dir=debug")
    assert not has_lines(document) and "hidden" not in functions(document)
    assert_restored(original, "--debug-dir=debug", "--debug-dir=kept")


def test_debug_file_that_is_cut_short_or_a_pipe():
    split_off()
    Path("bin/symbols").write_bytes(Path("kept/symbols").read_bytes()[:500])
    assert debug_codes(lines_snapshot("bin/program")) == {"debug-unreadable": "warning"}
    Path("bin/symbols").unlink()
    os.mkfifo("bin/symbols")
    assert not has_lines(lines_snapshot("bin/program"))


def dwarf_of(name):
    return MACHO / f"{name}.dSYM/Contents/Resources/DWARF/{name}"


@pytest.mark.parametrize("name", ["dwarf4-O0", "dwarf4-O2", "dwarf5-O0", "dwarf5-O2"])
def test_dsym_beside_the_program(name):
    assert_found(MACHO / name, dwarf_of(name))


@pytest.mark.parametrize("arch", ["x86_64", "arm64"])
@pytest.mark.parametrize("program, dsym", [("fat", "fat"), ("fat", "thin"), ("thin", "fat")])
def test_fat_and_thin_dsyms(arch, program, dsym):
    place(MACHO / program.replace("thin", arch), "program")
    place(MACHO / f"{dsym.replace('thin', arch)}.dSYM", "program.dSYM")
    profile = sample_everything(MACHO / arch)
    assert_found("program", dwarf_of(arch), f"--arch={arch}", inlined=False, profile=profile)


@pytest.mark.parametrize(
    "program, dsym, options",
    [
        ("My App.app/Contents/MacOS/tool", "My App.app.dSYM", []),
        ("Phone.app/tool", "Phone.app.dSYM", []),
        ("My App.app/Contents/MacOS/tool", "debug/My App.app.dSYM", ["--debug-dir=debug"]),
        ("tool", "debug/tool.dSYM", ["--debug-dir=debug"]),
        ("tool", "debug/renamed.dSYM", ["--debug-dir=debug"]),
        ("tool", "debug/renamed.dSYM", ["--debug-dir=debug/renamed.dSYM/"]),
    ],
)
def test_dsym_restores_a_stripped_program(program, dsym, options):
    place(MACHO / "stripped", program)
    place(MACHO / "x86_64.dSYM", dsym)
    found = functions(assert_found(program, dwarf_of("x86_64"), *options, inlined=False))
    assert {"main", "leaf", "ping", "pong"} <= set(found)


def test_other_uuid_is_refused():
    place(MACHO / "stripped", "program")
    place(MACHO / "dwarf4-O0.dSYM", "program.dSYM")
    document = assert_refused("program", "UUID differs")
    assert not has_lines(document) and "fill" not in functions(document)


def assert_matches_listing(program, listing, *options):
    rows = (line.split("\t") for line in Path(f"{listing}.lines").read_text().splitlines())
    expected = {int(row[0], 16): (row[2], int(row[3])) for row in rows if row[3] not in "0??"}
    document = lines_snapshot(program, *options)
    ours = {a: (Path(c[0][1]).name, c[0][2]) for a, c in chains(document).items() if c}
    shared = ours.keys() & expected.keys()
    assert {a: ours[a] for a in shared} == {a: expected[a] for a in shared}
    assert shared >= {address for address in expected if address % 2 == 0}
    return document


@pytest.mark.parametrize("name", ["debug-map/ld64", "debug-map/lld", "stabs"])
def test_debug_map_and_stabs(name):
    document = assert_matches_listing(MACHO / name, MACHO / name)
    assert debug_codes(document) == {}
    inlined = {chain[0][0] for chain in chains(document).values() if chain}
    assert inlined == ({None} if name == "stabs" else {None, "mix"})


def mapped_program(modified=0):
    """A copy of the program with a debug map, which records this time for lines.o."""
    data = bytearray((MACHO / "debug-map/lld").read_bytes())
    entry = re.search(rb"\x66[\x00\x03]\x01\x00\x00{8}", data)
    struct.pack_into("<Q", data, entry.start() + 4, modified)
    Path("bin").mkdir(exist_ok=True)
    Path("bin/program").write_bytes(data)
    return "bin/program"


def place_objects(folder):
    for name in ("lines.o", "libchecksum.a"):
        place(MACHO / "debug-map" / name, f"{folder}/{name}")


@pytest.mark.parametrize("option", ["--debug-dir=moved", "--sysroot=moved"])
def test_moved_objects(option):
    program = mapped_program()
    assert debug_codes(lines_snapshot(program)) == {"debug-missing": "note"}
    place_objects("moved")
    assert debug_codes(assert_matches_listing(program, MACHO / "debug-map/lld", option)) == {}


def test_object_compiled_again_is_refused():
    program = mapped_program(modified=1_000_000)
    place_objects(".")
    found = functions(assert_refused(program, "lines.o has changed"))
    assert found["fill"]["file"] is None and found["checksum"]["file"]
    os.utime("lines.o", (1_000_000, 1_000_000))
    assert debug_codes(assert_matches_listing(program, MACHO / "debug-map/lld")) == {}


def test_copied_object_with_a_new_time_is_used_with_a_warning():
    program = mapped_program(modified=1_000_000)
    place_objects("bin")
    document = assert_matches_listing(program, MACHO / "debug-map/lld")
    assert debug_codes(document) == {"debug-unverified": "warning"}


def test_object_with_other_functions_is_refused():
    program = mapped_program()
    place_objects("bin")
    Path("other.c").write_text("void fill(void) {}\nint main(void) { return 0; }\n")
    run("clang", "-target", "x86_64-apple-macos11", "-g", "-c", "other.c", "-o", "bin/lines.o")
    assert functions(assert_refused(program, "lines.o has changed"))["fill"]["file"] is None


def test_universal_archive():
    program = mapped_program()
    place_objects("bin")
    thin = Path("bin/libchecksum.a").read_bytes()
    header = struct.pack(">7I", 0xCAFEBABE, 1, 0x01000007, 3, 32, len(thin), 3).ljust(32, b"\0")
    Path("bin/libchecksum.a").write_bytes(header + thin)
    assert debug_codes(assert_matches_listing(program, MACHO / "debug-map/lld")) == {}
