"""A sound input of every kind, with the commands that read it, for fuzzing and mutation tests."""

import plistlib
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from support.command import FIXTURES, ROOT, anyprof, symbol_table, tool
from support.gmon import Gmon
from support.macho_run import LIBRARY_CALLS, MACHO, PROGRAM_CALLS, MachoRun
from support.profiles import Bsd, Darwin, Gperftools, Solaris, Writer
from support.real_run import LAYOUTS, RealRun
from support.recorder import arc, frame, module, recording, sample

ELF, PE, DEBUG_MAP = FIXTURES / "elf", FIXTURES / "pe", MACHO / "debug-map"
MACHO_LAYOUTS = {"x86_64": (8, "<"), "i386": (4, "<"), "arm64": (8, "<"), "ppc": (4, ">")}
BASE = 0x7F0000000000
SANITIZER_OPTIONS = {
    "LSAN_OPTIONS": f"suppressions={ROOT}/tests/fuzz/leaks.supp:print_suppressions=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}

# {} stands for a case's own words.
FORMATS = "json top markdown html callgrind pprof dot folded".split()
REPORTS = [f"--format={name} {{}}" for name in FORMATS] + [
    "-b {}",
    "-b -l {}",
    "-b -T -z -L --inline-file-names {}",
    "-b -eleaf -Nhelper -kping/pong {}",
    "--format=csv --by=line {}",
    "--by=file --focus=p --ignore=leaf {}",
    "--by=module {}",
    "--by=process {}",
    "-C -r {}",
    "-A -x {}",
    "--source {}",
]
RAW_REPORTS = REPORTS + ["-b -c -a {}", "-i {}", "-s {}"]
MERGES = ["--format=json {} {}", "diff {} --vs {}", "diff --format=json {} {} --vs {} {}"]


@dataclass
class Case:
    path: str  # The file to damage.
    data: bytes
    words: str
    others: dict = field(default_factory=dict)  # Paths to contents, or to a fixture.
    reports: list = field(default_factory=lambda: RAW_REPORTS)

    def lay_out(self, folder):
        for name, contents in {**self.others, self.path: self.data}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            is_fixture = isinstance(contents, Path)
            (folder / name).write_bytes(contents.read_bytes() if is_fixture else contents)

    def commands(self):
        """Damage often proves a mismatch, and the reports behind that refusal must run too."""
        words = f"--sysroot=. --allow-mismatch {self.words}"
        return [report.replace("{}", words) for report in self.reports]


def among(files, path, words="program gmon.out", **options):
    data = files[path].read_bytes() if isinstance(files[path], Path) else bytes(files[path])
    return Case(path, data, words, files, **options)


def real_files(folder):
    return {"program": next(folder.glob("program*")), "gmon.out": folder / "gmon.out"}


def darwin_files(name, layout=(8, "<"), calls=None, program=None, **options):
    run = MachoRun(name)
    ticks = {site: 5 for site in run.sites.values()}
    arcs = run.arcs(calls) if calls else []
    profile = Darwin(*layout).histogram(*run.text, ticks).arcs(arcs, **options)
    return {"program": MACHO / (program or name), "gmon.out": profile.data}


def profile_case(program, profile, **others):
    return among({"program": program, "gmon.out": profile.data, **others}, "gmon.out")


def elf():
    return [among(real_files(folder), "program") for folder in sorted(ELF.iterdir())]


def macho():
    files = [darwin_files(arch, layout, PROGRAM_CALLS) for arch, layout in MACHO_LAYOUTS.items()]
    files += [darwin_files("x86_64", program=name) for name in ("fat64", "stripped")]
    files += [darwin_files("cxx"), darwin_files("objc"), darwin_files("stabs", (4, "<"))]
    dsym = "program.dSYM/Contents/Resources/DWARF/program"
    with_dsym = {**files[0], dsym: MACHO / "x86_64.dSYM/Contents/Resources/DWARF/x86_64"}
    return [among(each, "program") for each in files] + [among(with_dsym, dsym)]


def pe():
    program = PE / "i686" / "program.exe"
    leaf = symbol_table(program, tool("llvm-nm"))["_leaf"][0] & ~3
    profile = Bsd(4).histogram(leaf - 64, leaf + 512, {leaf + 16: 5})
    narrow = {"program": program, "gmon.out": profile.data}
    return [among(real_files(PE / "x86_64"), "program"), among(narrow, "program")]


def debug_map():
    objects = {name: DEBUG_MAP / name for name in ("lines.o", "libchecksum.a")}
    files = {**darwin_files("debug-map/ld64"), **objects}
    reports = ["-b -l {}", "--format=callgrind {}"]
    return [among(files, path, reports=reports) for path in ("program", *objects)]


def symbol_list():
    files = darwin_files("x86_64", calls=PROGRAM_CALLS)
    plain = (MACHO / "x86_64.nm").read_bytes()
    sized = plain.replace(b" T ", b" 0000000000000020 T ") + b"                 U mcount\n"
    words = "-S list program gmon.out"
    return [among({**files, "list": text}, "list", words) for text in (plain, sized)]


def file_ordering():
    names = "main helper leaf ping pong fact".split()
    text = "".join(f"{name[0]}.o:00000010 T {name}\n" for name in names).encode()
    files = {**real_files(ELF / "x86_64"), "map": text}
    return [among(files, "map", reports=["--file-ordering map {}"])]


def plist():
    files = darwin_files("i386", (4, "<"))
    files["A.app/main"] = files.pop("program")
    declared = {"CFBundleExecutable": "main", "List": [1, 2.5, True, b"data", {"é": "<&>"}]}
    for form in plistlib.FMT_XML, plistlib.FMT_BINARY:
        files = {**files, "A.app/Info.plist": plistlib.dumps(declared, fmt=form)}
        yield among(files, "A.app/Info.plist", "A.app gmon.out", reports=["-b -p {}"])


def gnu():
    yield from (among(real_files(folder), "gmon.out") for folder in sorted(ELF.iterdir()))
    for real in map(RealRun, LAYOUTS):
        counted = Gmon(*real.layout).calls_of(*real.range, b"", b"program")
        yield profile_case(real.program, counted.arc(*real.arcs[0]))
        profile = Gmon(*real.layout).histogram(*real.range, {real.leaf: 9}, bins=8)
        yield profile_case(real.program, profile.arc(*real.arcs[0]).blocks({real.leaf: 3}))


def bsd():
    yield among(real_files(PE / "x86_64"), "gmon.out")
    for real in map(RealRun, LAYOUTS):
        histogram = *real.range, {real.leaf: 50}
        for profile in (
            Bsd(*real.layout).histogram(*histogram),
            Bsd(*real.layout).histogram(*histogram, spare=(-32, 0, 0), kind="i"),
            Bsd(*real.layout).old_histogram(*histogram),
        ):
            yield profile_case(real.program, profile.arcs(real.arcs))


def darwin():
    for arch, layout in MACHO_LAYOUTS.items():
        yield among(darwin_files(arch, layout, PROGRAM_CALLS, "fat", ordered=False), "gmon.out")
    program, library = MachoRun("x86_64"), MachoRun("libsteps.dylib", BASE)
    for slides, address in (False, 1 << 32), (True, 0):
        profile = Darwin().images({"program": address, "library": BASE}, slides)
        for run, calls in (program, PROGRAM_CALLS), (library, LIBRARY_CALLS):
            profile.histogram(*run.text, {run.text[0] + 8: 5}).arcs(run.arcs(calls), True)
        yield profile_case(program.path, profile, library=library.path)


def solaris():
    for real in map(RealRun, LAYOUTS):
        profile = Solaris(real.layout[1]).module("library", 1 << 30, 1 << 31)
        profile.samples({real.leaf: 3, (1 << 30) + real.leaf: 2}).arcs(real.arcs)
        yield profile_case(real.program, profile, library=real.program)


def as_library(real):
    """The program with a DT_SONAME in place of the flag that makes it an executable."""
    writer = Writer(*real.layout)
    is_pie, has_name = writer.pack("WW", 0x6FFFFFFB, 0x8000000), writer.pack("WW", 14, 1)
    return real.program.read_bytes().replace(is_pie, has_name)


def ld_profile():
    for real in map(RealRun, LAYOUTS):
        profile, (low, high) = Writer(*real.layout), real.range
        header = 0x1FFFF, 0, low, high, (high - low) // 4, 100, b"seconds", b"s"
        profile.data += b"gmon" + profile.pack("I12xIWWII15sc", *header)
        profile.data += profile.counters(low, high, {real.leaf: 5})
        profile.data += profile.pack("II", 1, len(real.arcs))
        for caller, callee, count in real.arcs:
            profile.data += profile.pack("WWI", caller - low, callee - low, count)
        yield profile_case(as_library(real), profile)


def stacks_of(real, base):
    """An arc's callee address follows a call to mcount, so it passes for a return address."""
    sites = [base + callee for _, callee, _ in real.arcs]
    return {(base + real.leaf, *sites[n : n + 4] * 2): n + 1 for n in range(len(sites))}


def gperftools():
    for real in map(RealRun, LAYOUTS):
        profile = Gperftools({**stacks_of(real, 1 << 28), **stacks_of(real, 1 << 29)}, *real.layout)
        profile.mapping(1 << 28, 3 << 27, 0, "program").mapping(1 << 29, 3 << 28, 0, "library")
        yield profile_case(real.program, profile, library=real.program)


def recorder():
    real = RealRun("x86_64")
    records = [module("program", BASE, BASE + 0x5000, BASE, flags=1)]
    records += [module("library", 2 * BASE, 2 * BASE + 0x5000, 2 * BASE)]
    for n, (caller, callee, count) in enumerate(real.arcs):
        number = 1 + n % 2
        caller, callee = number * BASE + caller, number * BASE + callee
        records += [frame(number, callee, n), sample(number, callee, 10**7, n + 1)]
        records += [arc(number, caller, number, callee, count)]
    data = recording(*records)
    files = {"program": real.program, "library": real.program, "gmon.out": data}
    return [among(files, "gmon.out", words) for words in ("gmon.out", "program gmon.out")]


def saved(sources, *options):
    """Our own reports of these cases, as inputs."""
    for source in sources:
        folder = Path("source")
        source.lay_out(folder)
        text = anyprof(*options, *source.words.split(), cwd=folder, text=False).stdout
        shutil.rmtree(folder)
        yield Case("saved", text, "saved", reports=REPORTS + MERGES)


def snapshot():
    return saved([list(gnu())[-1], list(darwin())[-1], recorder()[0]], "--format=json")


def gprof_text():
    for options in "-b", "-bp", "-bq", "-bl", "-bT", "-bz", "-L", "-b --inline-file-names":
        yield from saved([among(real_files(ELF / "x86_64"), "gmon.out")], *options.split())


KINDS = {
    kind.__name__: kind
    for kind in (elf, macho, pe, debug_map, symbol_list, file_ordering, plist)
    + (gnu, bsd, darwin, solaris, ld_profile, gperftools, recorder, snapshot, gprof_text)
}
