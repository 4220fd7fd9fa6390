"""Mach-O files and bundles. The listings beside the fixtures give the expected values."""

import plistlib
import shutil
import struct
from pathlib import Path

import pytest
from support.command import FIXTURES, built_with, codes, error, snapshot
from support.objects import listed_functions, names_at, profile_of

MACHO = FIXTURES / "macho"
LAYOUTS = {"i386": (4, "<"), "arm64_32": (4, "<"), "ppc": (4, ">"), "ppc64": (8, ">")}

needs_libplist = pytest.mark.skipif(not built_with("LIBPLIST"), reason="built without libplist")


def nm_functions(name):
    rows = (line.split(" ", 2) for line in (MACHO / f"{name}.nm").read_text().splitlines())
    found = {r[2].removeprefix("_"): int(r[0], 16) for r in rows if r[0] and r[1] in "tT"}
    found.pop("_mh_execute_header", None)
    return found


def our_functions(program, listing, *options):
    word, order = LAYOUTS.get(listing, (8, "<"))
    address = nm_functions(listing)["main"]
    return listed_functions(MACHO / program, address, *options, word=word, order=order)


@pytest.mark.parametrize("name", ["x86_64", "x86_64h", "arm64", "objc", "cxx", *LAYOUTS])
def test_functions_are_those_of_nm(name):
    assert our_functions(name, name) == nm_functions(name)


@pytest.mark.parametrize(
    "program, arch",
    [("fat", "i386"), ("fat", "arm64"), ("fat", "ppc"), ("fat64", "i386"), ("fat64", "x86_64")],
)
def test_each_slice_is_its_thin_file(program, arch):
    assert our_functions(program, arch, f"--arch={arch}") == nm_functions(arch)


@pytest.mark.parametrize("name", ["x86_64", "arm64", "i386"])
def test_stubs_are_where_the_calls_go(name):
    calls = [line.split("\t") for line in (MACHO / f"{name}.calls").read_text().splitlines()]
    (stub,) = {int(call[2], 16) for call in calls if "mcount" in call[3]}
    word = LAYOUTS.get(name, (8, "<"))[0]
    assert names_at(MACHO / name, [stub + 2], word=word) == ["mcount@plt"]


def test_function_starts_divide_a_stripped_file():
    starts = sorted(nm_functions("x86_64").values())
    names = names_at(MACHO / "stripped", [start + 8 for start in starts])
    assert names == [f"<unknown {start:#x}>" for start in starts]


def main_profile():
    return profile_of({nm_functions("x86_64")["main"]: 1})


def test_a_java_class_is_not_a_universal_file():
    Path("Main.class").write_bytes(struct.pack(">IHH", 0xCAFEBABE, 0, 52) + bytes(100))
    assert "Java class file" in error("Main.class", main_profile())


def test_a_universal_archive_is_named():
    archive = (MACHO / "debug-map/libchecksum.a").read_bytes()
    header = struct.pack(">7I", 0xCAFEBABE, 1, 0x01000007, 3, 28, len(archive), 0)
    Path("libfat.a").write_bytes(header + archive)
    message = error("libfat.a", main_profile())
    assert "x86_64 slice" in message and "archive" in message


def test_a_damaged_slice_is_reported_and_the_others_are_used():
    data = bytearray((MACHO / "fat64").read_bytes())
    (i386_at,) = struct.unpack_from(">Q", data, 16)
    data[i386_at] = 0
    Path("fat").write_bytes(data)
    document = snapshot("fat", main_profile())
    assert document["modules"][0]["arch"] == "x86_64"
    assert "unreadable-slice" in codes(document, "warning")
    assert "cannot use its i386 slice" in error("--arch=i386", "fat", main_profile())


def make_bundle(files, declared=None, form=plistlib.FMT_XML, contents="Contents", code="MacOS"):
    folder = Path("My App.app", contents, code)
    folder.mkdir(parents=True)
    for name in files:
        shutil.copy(MACHO / "x86_64", folder / name)
    if declared:
        plist = plistlib.dumps({"CFBundleName": "x", "CFBundleExecutable": declared}, fmt=form)
        Path("My App.app", contents, "Info.plist").write_bytes(plist)


def program_of(bundle="My App.app"):
    return Path(snapshot(bundle, main_profile())["modules"][0]["path"]).name


@needs_libplist
@pytest.mark.parametrize("form", [plistlib.FMT_XML, plistlib.FMT_BINARY])
@pytest.mark.parametrize("layout", [{}, {"contents": "", "code": ""}])
def test_info_plist_names_the_executable(form, layout):
    make_bundle(["My App", "R&D é"], "R&D é", form, **layout)
    assert program_of() == program_of("My App.app/") == "R&D é"


@pytest.mark.parametrize("declared", [None, "$(EXECUTABLE_NAME)"])
@pytest.mark.parametrize("files", [["My App", "helper"], ["alone"]])
def test_without_a_declaration_convention_decides(files, declared):
    make_bundle(files, declared)
    assert program_of("My App.app/") == files[0]


def test_a_bundle_with_several_candidates_is_an_error():
    make_bundle(["one", "two"])
    assert "cannot tell which" in error("My App.app", main_profile())


@needs_libplist
def test_a_damaged_info_plist_is_not_guessed_at():
    make_bundle(["My App", "real"], "real")
    plist = Path("My App.app/Contents/Info.plist")
    plist.write_bytes(plist.read_bytes()[:200])
    assert "Info.plist is damaged" in error("My App.app", main_profile())


@needs_libplist
def test_a_declared_name_that_holds_a_nul_is_damage():
    make_bundle(["My App", "real"])
    plist = plistlib.dumps({"CFBundleExecutable": "réal\0more"}, fmt=plistlib.FMT_BINARY)
    Path("My App.app/Contents/Info.plist").write_bytes(plist)
    assert "Info.plist is damaged" in error("My App.app", main_profile())


@needs_libplist
def test_a_binary_plist_that_expands_without_end_is_refused():
    make_bundle(["My App", "real"])
    pairs = []
    for _ in range(40):
        pairs = [pairs, pairs]
    plist = plistlib.dumps({"CFBundleExecutable": "real", "x": pairs}, fmt=plistlib.FMT_BINARY)
    Path("My App.app/Contents/Info.plist").write_bytes(plist)
    assert "passes the limit" in error("My App.app", main_profile())


@needs_libplist
@pytest.mark.parametrize("declared", ["../../../outside", "absent"])
def test_a_declared_executable_must_be_in_the_bundle(declared):
    make_bundle(["My App"], declared)
    shutil.copy(MACHO / "x86_64", "outside")
    assert declared in error("My App.app", main_profile())
