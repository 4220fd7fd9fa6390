"""Seeds for each target, in the form that targets.c describes."""

import re
import struct
from functools import partial
from pathlib import Path

from fuzz.cases import ELF, KINDS, MACHO
from fuzz.imports import IMPORTS
from support.command import FIXTURES, ROOT, build, run, tool

SOURCES = FIXTURES / "src"
OWN_ELF = "own_elf"  # The one target that runs in the fuzzer without libelf.


def command_seeds(kind):
    for number, case in enumerate(kind()):
        folder = Path("cases", str(number))
        case.lay_out(folder)
        commands = [f"anyprof {command}" for command in case.commands()]
        (folder / "commands").write_text("\n".join([case.path, *commands]))
        # Each command once and each case once; mutation makes the other pairs.
        for report in range(len(commands)) if number == 0 else [number]:
            yield bytes([number, report]) + case.data


def section(name, contents):
    return f"\nSECTION {name}\0".encode() + contents


def sections(path, word=8, order="<"):
    data, seed = Path(path).read_bytes(), bytes([word | (order == ">")])
    listing = run(tool("llvm-readobj"), "--sections", path).stdout
    for entry in listing.split("Section {")[1:]:
        fields = dict(re.findall(r"(\w+): (\S*)", entry))
        name = re.sub("_offs$", "_offsets", fields["Name"].replace("__", "."))
        if name.startswith(".debug_"):
            offset, size = int(fields["Offset"], 0), int(fields["Size"], 0)
            seed += section(name, data[offset : offset + size])
    return seed


def compiled(*flags):
    return sections(build(SOURCES / "lines.c", SOURCES / "checksum.c", "-O2", "-w", *flags))


def dwarf():
    yield from (sections(ELF / "s390x/program", 8, ">"), sections(ELF / "mips/program", 4, ">"))
    yield from map(sections, sorted(MACHO.glob("dwarf*.dSYM/Contents/Resources/DWARF/*")))
    for flags in "-gdwarf-2", "-gdwarf-4 -flto", "-gdwarf-5 -gdwarf64", "-g -gsplit-dwarf":
        yield compiled(*flags.split())


def stabs():
    """Written out, since compilers no longer do: a header, a folder, files, a function, lines."""
    strings = b"\0/src/\0a.c\0b.h\0f:F1\0"
    entries = [(0, 0, 7, len(strings)), (1, 0x64, 0, 0), (7, 0x64, 0, 0), (15, 0x24, 0, 0x1000)]
    entries += [(0, 0x44, 3, 0), (11, 0x84, 0, 0), (0, 0x44, 9, 0x88), (0, 0x64, 0, 0)]
    table = b"".join(struct.pack("<IBxHI", *entry) for entry in entries)
    yield b"\10" + section(".stab", table) + section(".stabstr", strings)


def names():
    """The strings of the unit tests, a few at a time."""
    for test in "demangle", "short_names", "match_names":
        source = (ROOT / "tests" / "unit" / f"test_{test}.c").read_text()
        texts = re.findall(r'"([^"\n]+)"', source)
        for first in range(0, len(texts), 4):
            for style in b"\7", bytes([8 + first % 6]):
                yield style + "\n".join(["", *texts[first : first + 4]]).encode()


def perf_map():
    yield b"1000 20 JS:*f a.js:1:1\n0x1010 0x30 int A.g()\r\n1000 8 JS:*f a.js:1:1\n2000 8 cut"


def response_file():
    yield b"-b \"two words\" 'and more'\r\nback\\ slash @absent"
    yield b"-p @more"


TARGETS = {name: partial(command_seeds, kind) for name, kind in {**KINDS, **IMPORTS}.items()}
TARGETS[OWN_ELF] = TARGETS["elf"]
TARGETS.update({seeds.__name__: seeds for seeds in (dwarf, stabs, names, perf_map, response_file)})
