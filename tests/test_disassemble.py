"""--disassemble, judged by llvm-objdump and llvm-symbolizer."""

import re
from pathlib import Path

import pytest

from support.command import FIXTURES, anyprof, build, built_with, run, tool
from support.gmon import Gmon

pytestmark = pytest.mark.skipif(not built_with("CAPSTONE"), reason="built without Capstone")

ROW = re.compile(r"^ +([\d.]+ +[\d.]+%)? +(\^)? : +([0-9a-f]+)  (.*)$", re.M)


def listing(*arguments):
    """{address: (seconds, whether it shares a bin, text)}"""
    rows = ROW.findall(anyprof("--disassemble", *arguments).stdout)
    return {int(a, 16): (float((f or "0").split()[0]), bool(m), text) for f, m, a, text in rows}


def judged(program, symbol):
    """{address: text}"""
    options = ["--no-show-raw-insn", f"--disassemble-symbols={symbol}"]
    text = run(tool("llvm-objdump"), *options, program).stdout
    return {int(a, 16): t for a, t in re.findall(r"^ *([0-9a-f]+):\s+(.*)$", text, re.M)}


def profile(instructions, ticks, width=2, word=8):
    low = min(instructions) // 16 * 16
    high = low + (max(instructions) - low) // 16 * 16 + 16
    return Gmon(word).histogram(low, high, ticks, bins=(high - low) // width).write()


@pytest.mark.parametrize(
    "program, symbol",
    [
        ("elf/x86_64/program", "helper"),
        ("elf/aarch64/program", "helper"),
        ("macho/x86_64", "_helper"),
        ("macho/arm64", "_helper"),
        ("pe/x86_64/program.exe", "helper"),
    ],
)
def test_a_tick_stands_beside_its_instruction(program, symbol):
    expected = judged(FIXTURES / program, symbol)
    call = max(a for a, text in expected.items() if re.match(r"(callq|bl)\s.*leaf>", text))
    gmon = profile(expected, {call: 50})
    shown = listing(
        "--source=helper", "--load-offset=0", "--allow-mismatch", FIXTURES / program, gmon
    )
    assert shown[call][0] == sum(seconds for seconds, _, _ in shown.values()) == 0.5
    assert re.match(r"(callq|bl) .* <leaf>$", shown[call][2])
    assert len(shown) > 4
    for address, (_, _, text) in shown.items():
        assert text.split()[0][:3] == expected[address].split()[0][:3]


def assemble(code):
    lines = [".globl main", ".type main, @function", "main:", *code, "ret", ".size main, .-main"]
    Path("code.s").write_text("\n".join([".p2align 4", *lines, ".section .note.GNU-stack", ""]))
    program = build(Path("code.s").resolve())
    return program, judged(program, "main")


needs_x86 = pytest.mark.skipif(
    run("uname", "-m").stdout != "x86_64\n", reason="the layout is x86-64's"
)


@needs_x86
def test_a_bin_that_begins_inside_an_instruction_belongs_to_the_next():
    program, code = assemble(["movl $1, %eax", "cltd", "cltd", "movl $2, %eax"])
    first, second, third, fourth, _ = code
    shown = listing("--allow-mismatch", program, profile(code, {second: 100}, width=4))
    assert [shown[address][:2] for address in (first, second, third, fourth)] == [
        (0, False),
        (1, False),
        (0, True),
        (0, True),
    ]


@needs_x86
def test_bytes_that_are_no_instruction_are_not_guessed_at():
    program, code = assemble(["xorl %eax, %eax", ".byte 0x06", "movl $1, %eax"])
    shown = listing("--allow-mismatch", program, profile(code, {min(code) + 4: 100}))
    assert list(shown.values())[1:] == [(1, False, "(7 bytes that Capstone cannot decode)")]


def test_instructions_stand_under_their_lines():
    program = build("../../examples/primes.c", "-O1", "-g", "-pg", "-fno-inline", "-no-pie")
    code = judged(program, "is_prime")
    gmon = profile(code, dict.fromkeys(code, 1))
    line, lines = None, {}
    for row in anyprof("--disassemble", "--allow-mismatch", program, gmon).stdout.splitlines():
        if source := re.search(r"(\d+) \|", row):
            line = int(source[1])
        elif instruction := ROW.match(row):
            lines[int(instruction[3], 16)] = line
    places = run(tool("llvm-symbolizer"), f"--obj={program}", *map(hex, lines)).stdout
    assert list(lines.values()) == [int(n) for n in re.findall(r"primes\.c:(\d+)", places)]
    assert len(lines) > 10


def test_a_header_with_instructions_but_no_samples_is_shown():
    Path("part.h").write_text("static inline int scaled(int n)\n{\n    return n * 37 + 5;\n}\n")
    Path("main.c").write_text('#include "part.h"\nint main(int n)\n{\n    return scaled(n);\n}\n')
    program = build(Path("main.c").resolve(), "-O1", "-g", "-pg", "-no-pie", "-w")
    code = judged(program, "main")
    result = anyprof("--disassemble", program, profile(code, {min(code): 1}))
    assert "return n * 37 + 5;" in result.stdout and "missing-source" not in result.stderr


def test_a_snapshot_has_no_instructions():
    program = FIXTURES / "elf/x86_64/program"
    code = judged(program, "helper")
    gmon = profile(code, {min(code) + 4: 1})
    anyprof("--format=json", "-o", "saved.json", "--allow-mismatch", program, gmon)
    result = anyprof("--disassemble", "saved.json")
    assert "[no-instructions]" in result.stderr and not ROW.search(result.stdout)


def test_another_machine_is_named_as_the_reason():
    folder = FIXTURES / "elf/s390x"
    result = anyprof("--disassemble", "--source=leaf", folder / "program", folder / "gmon.out")
    assert "only x86 and AArch64" in result.stderr


def test_one_reason_is_given_once():
    Path("stacks.folded").write_text("main;hot 5\nmain;warm 3\nmain;cool 2\n")
    [warning] = anyprof("--disassemble", "stacks.folded").stderr.splitlines()
    assert "hot and 2 other functions" in warning and "[no-instructions]" in warning
