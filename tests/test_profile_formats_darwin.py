"""Darwin and gperftools profiles against Mach-O files."""

import plistlib
import shutil
from pathlib import Path

import pytest
from pytest import approx

from support.command import GPROF_LINK, arcs, codes, error, functions, report, run
from support.command import self_times, snapshot
from support.macho_run import LIBRARY_CALLS, MACHO, PROGRAM_CALLS, MachoRun
from support.profiles import Bsd, Darwin, Gperftools

LAYOUTS = {
    "i386": (4, "<"),
    "x86_64": (8, "<"),
    "arm64": (8, "<"),
    "arm64_32": (4, "<"),
    "ppc": (4, ">"),
    "ppc64": (8, ">"),
}
TICKS = {"leaf": 75, "helper": 25}
SECONDS = {"leaf": 0.75, "helper": 0.25}
LIBRARY_PATH, LIBRARY_BASE = "/opt/steps/libsteps.dylib", 0x7FFF82C47000


def darwin_profile(arch, profile=None, **options):
    program = MachoRun(arch)
    options.setdefault("exchanged", arch == "x86_64")
    profile = profile or Darwin(*LAYOUTS[arch])
    profile.histogram(*program.text, program.ticks(TICKS))
    return profile.arcs(program.arcs(PROGRAM_CALLS), **options)


def alone(name):
    """A copy of a fixture, away from the dSYMs and the library beside it."""
    return shutil.copy(MACHO / name, ".")


def check_program(document):
    assert arcs(document) == PROGRAM_CALLS
    assert self_times(document) == approx(SECONDS)
    assert not codes(document, "warning")


@pytest.mark.parametrize("ordered", [True, False])
@pytest.mark.parametrize("arch", LAYOUTS)
def test_every_width_and_byte_order(arch, ordered):
    check_program(snapshot(MACHO / arch, darwin_profile(arch, ordered=ordered).write()))


def test_x86_64_arcs_that_are_not_exchanged_stay_as_they_are():
    check_program(snapshot(MACHO / "x86_64", darwin_profile("x86_64", exchanged=False).write()))


@pytest.mark.parametrize("exchanged", [True, False])
@pytest.mark.parametrize("pair", PROGRAM_CALLS)
def test_one_arc_is_enough_to_tell_its_direction(pair, exchanged):
    program = MachoRun("x86_64")
    profile = Darwin().histogram(*program.text, {}).arcs(program.arcs({pair: 3}), exchanged)
    assert arcs(snapshot(program.path, profile.write())) == {pair: 3}


def test_a_repeated_range_is_added():
    program = MachoRun("i386")
    profile = darwin_profile("i386").histogram(*program.text, program.ticks({"leaf": 5})).arcs([])
    document = snapshot(program.path, profile.write())
    assert self_times(document) == approx({"leaf": 0.8, "helper": 0.25})


@pytest.mark.parametrize("shift, is_mismatch", [(0, False), (1, True)])
def test_a_jump_to_mcount_is_no_mismatch(shift, is_mismatch):
    """If leaf ended in one, its return address in helper would be recorded as a callee."""
    program = MachoRun("i386")
    arc = program.sites["main", "helper"], program.sites["helper", "leaf"] + shift, 12
    document = snapshot(
        "--allow-mismatch", program.path, darwin_profile("i386").arcs([arc]).write()
    )
    assert ("executable-mismatch" in codes(document)) == is_mismatch


def test_a_file_with_no_magic_number():
    program = MachoRun("ppc")
    profile = Bsd(4, ">").histogram(*program.text, program.ticks(TICKS))
    check_program(snapshot(alone("fat"), profile.arcs(program.arcs(PROGRAM_CALLS)).write()))


@pytest.mark.parametrize(
    "fat, arch",
    [("fat", arch) for arch in ("i386", "x86_64", "arm64", "ppc")]
    + [("fat64", "i386"), ("fat64", "x86_64")],
)
def test_the_profile_chooses_the_slice(fat, arch):
    document = snapshot(alone(fat), darwin_profile(arch).write())
    check_program(document)
    assert document["modules"][0]["arch"] == arch


def test_operands_may_be_swapped():
    profile = darwin_profile("x86_64").write()
    assert report("-b", profile, MACHO / "fat") == report("-b", MACHO / "x86_64", profile)


def test_a_tie_lists_the_slices_and_arch_settles_it():
    profile = darwin_profile("x86_64").write()
    message = error(MACHO / "fat-tie", profile)
    assert "x86_64h" in message and message.count("x86_64") >= 2 and "--arch" in message
    document = snapshot("--arch=x86_64h", MACHO / "fat-tie", profile)
    check_program(document)
    assert document["modules"][0]["arch"] == "x86_64h"


def test_arch_must_name_a_slice_that_can_have_written_the_profile():
    profile = darwin_profile("x86_64").write()
    assert "i386" in error("--arch=sparc", MACHO / "fat", profile)
    assert "64-bit" in error("--arch=i386", MACHO / "fat", profile)
    assert "executable-mismatch" in error("--arch=arm64", MACHO / "fat", profile)


def test_a_profile_that_no_slice_can_have_written():
    message = error(MACHO / "fat64", darwin_profile("ppc").write())
    assert "gmon.out" in message and "big" in message


def test_a_bundle_stands_for_its_executable():
    contents = Path("My App.app/Contents")
    (contents / "MacOS").mkdir(parents=True)
    (contents / "Info.plist").write_bytes(plistlib.dumps({"CFBundleExecutable": "My App"}))
    shutil.copy(MACHO / "fat", contents / "MacOS" / "My App")
    darwin_profile("x86_64").write()
    expected = report("-b", alone("x86_64"))
    assert run(GPROF_LINK, "-b", "My App.app").stdout == expected
    assert run(GPROF_LINK, "-b", contents / "MacOS" / "My App", "gmon.out").stdout == expected
    assert "My App.app" in error("gmon.out")


def profile_with_library(slides=False):
    library = MachoRun("libsteps.dylib", LIBRARY_BASE)
    profile = Darwin().images({LIBRARY_PATH: LIBRARY_BASE, "/opt/idle.dylib": 0x200000000}, slides)
    darwin_profile("x86_64", profile)
    profile.histogram(*library.text, library.ticks({"step": 30, "library_leaf": 10}))
    profile.arcs(library.arcs(LIBRARY_CALLS), exchanged=True)
    return profile.histogram(0x200000100, 0x200000200, {}).arcs([]).write()


def check_library(document):
    assert arcs(document) == {**PROGRAM_CALLS, **LIBRARY_CALLS}
    assert self_times(document) == approx({**SECONDS, "step": 0.3, "library_leaf": 0.1})
    assert not codes(document, "warning")


@pytest.mark.parametrize("slides", [True, False])
def test_a_library_is_found_under_the_sysroot(slides):
    Path("root/opt/steps").mkdir(parents=True)
    shutil.copy(MACHO / "libsteps.dylib", "root/opt/steps")
    program = alone("fat")
    check_library(snapshot("--sysroot=root", program, profile_with_library(slides)))


def test_a_library_can_be_named():
    library, program = MACHO / "libsteps.dylib", alone("fat")
    check_library(snapshot(f"--library={library}", program, profile_with_library()))


def test_a_library_is_found_beside_the_executable():
    check_library(snapshot(MACHO / "fat", profile_with_library()))


@pytest.mark.parametrize("slides", [True, False])
def test_a_missing_library_is_one_row(slides):
    document = snapshot(alone("fat"), profile_with_library(slides))
    (row,) = (f for f in document["functions"] if f["module"] and f["self"])
    assert "libsteps.dylib" in row["name"] and row["self"] == approx(0.4)
    assert document["total"] == approx(1.4)
    assert "missing-module" in codes(document)
    assert "executable-mismatch" not in codes(document)


@pytest.mark.parametrize("arch, slide", [("arm64", 0x2F4000), ("x86_64", 0)])
def test_gperftools_on_macos(arch, slide):
    """As in real files: segments downwards, and a trampoline and a doubtful frame in stacks."""
    program, base = MachoRun(arch, slide), 0x100000000 + slide
    in_helper, to_leaf = program.sites["main", "helper"], program.sites["helper", "leaf"]
    dyld = 0x18E000100
    stacks = {
        (program.inside("leaf"), to_leaf, in_helper, dyld): 75,
        (program.inside("helper"), to_leaf, in_helper, dyld): 25,
        (0x18F000100, 0x18F000200, program.sites["main", "fact"], dyld): 10,
    }
    profile = Gperftools(stacks).mapping(base + 0x4000, base + 0x8000, 0x4000, "/Users/me/app")
    profile.mapping(base, base + 0x4000, 0, "/Users/me/app")
    profile.mapping(slide, base, 0, "/Users/me/app")
    profile.mapping(0x18F000000, 0x18F010000, 0x3C000, "/usr/lib/libm.dylib")
    document = snapshot(MACHO / "fat", profile.write("cpu.prof"))
    rows = functions(document)
    assert document["modules"][0]["arch"] == arch and document["inclusive"] == "measured"
    assert (rows["helper"]["self"], rows["helper"]["children"]) == approx((0.25, 0.75))
    assert not codes(document, "warning") and "<unknown>" not in rows
    assert rows["main"]["children"] == approx(1.1) and rows["leaf"]["calls"] is None
    assert "executable-mismatch" not in codes(document)
