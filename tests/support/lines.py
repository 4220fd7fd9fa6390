"""Samples all of a program's code, and compares source positions with llvm-symbolizer's."""

import json
import re
from pathlib import Path

from .command import PROGRAMS, run, snapshot, tool
from .gmon import Gmon

SOURCES = PROGRAMS / "lines"


def build_steps(*flags, compiler="gcc", output="program"):
    """Two units of C that inline from a header. Objects and .dwo files stay in this folder."""
    for unit in ("first", "second"):
        run(tool(compiler), "-c", SOURCES / f"{unit}.c", "-pg", *flags)
    run(compiler, "first.o", "second.o", "-pg", *flags, "-o", output)
    return Path(output).resolve()


def sample_everything(program):
    """Write a profile with a tick in every two bytes of .text, and return its path."""
    listing = run(tool("llvm-readobj"), "--file-headers", program).stdout
    word = int(re.search(r"AddressSize: (\d+)", listing)[1]) // 8
    sections = run(tool("llvm-objdump"), "--section-headers", program).stdout
    size, low = (int(n, 16) for n in re.search(r" (?:\.|__)text +(\w+) (\w+)", sections).groups())
    low, high = low // 4 * 4, (low + size + 3) // 4 * 4
    ticks = dict.fromkeys(range(low, high, 2), 1)
    etext = re.search(r"(?m)^(\w+) \w _{0,2}etext$", run(tool("llvm-nm"), program).stdout)
    high = (int(etext[1], 16) + 3) // 4 * 4 if etext and "ElfHeader" in listing else high
    order = ">" if "BigEndian" in listing else "<"
    return (
        Gmon(word, order)
        .histogram(low, high, ticks, bins=(high - low) // 2)
        .write("everything.out")
    )


def chains(document):
    """{address: [(inlined function, file, line), ...]}, innermost first; empty if unknown."""
    result = {}
    for location in document["locations"]:
        chain, index = [], location["source"]
        while index is not None:
            source = document["sources"][index]
            chain.append((source["inlined"], source["file"], source["line"] or 0))
            index = source["caller"]
        result[int(location["address"], 16)] = without_unknown(chain)
    return result


def without_unknown(chain):
    return [] if len(chain) == 1 and not chain[0][2] else chain


def symbolize(program, addresses):
    """What `chains` should give, according to llvm-symbolizer."""
    command = tool("llvm-symbolizer"), f"--obj={program}", "--no-demangle", "--output-style=JSON"
    answers = run(*command, input="".join(f"{address:#x}\n" for address in addresses)).stdout
    result = {}
    for address, answer in zip(addresses, answers.splitlines()):
        frames = json.loads(answer)["Symbol"]
        names = [frame["FunctionName"] for frame in frames[:-1]] + [None]
        chain = [(name, f["FileName"] or None, f["Line"]) for name, f in zip(names, frames)]
        result[address] = without_unknown(chain)
    return result


def tidy(chains_by_address):
    """Releases of LLVM differ in whether they write a relative compilation folder twice."""
    return {
        address: [(name, file and re.sub(r"^(\./)+", "", file), line) for name, file, line in chain]
        for address, chain in chains_by_address.items()
    }


def lines_snapshot(program, *options, profile=None):
    return snapshot("-l", *options, program, profile or sample_everything(program))


def debug_codes(document):
    """{code: severity} of what was said about debug information."""
    said = document["diagnostics"]
    return {d["code"]: d["severity"] for d in said if d["code"].startswith("debug-")}


def assert_lines_agree(document, reference, inlined=False):
    ours = chains(document)
    assert tidy(ours) == tidy(symbolize(reference, list(ours)))
    assert len({chain[0] for chain in ours.values() if chain}) >= 8
    assert not inlined or any(len(chain) > 1 for chain in ours.values())


def assert_found(program, reference, *options, inlined=True, profile=None):
    """The program has the lines that LLVM reads from `reference`, without a complaint."""
    document = lines_snapshot(program, *options, profile=profile)
    assert debug_codes(document) == {}
    assert_lines_agree(document, reference, inlined)
    return document


def has_lines(document):
    return any(chains(document).values())
