"""The HTML report's source view."""

import re
from pathlib import Path

import pytest

from support.command import PROGRAMS, build, build_and_run, built_with, run, symbol_table
from support.command import tool
from support.consumers import annotate
from support.gmon import Gmon
from support.scenario import CALLS, STACKS, TICKS, Scenario


def lines(page):
    return {int(row["Line"]): row for row in page.grid("#source")}


def seconds(text):
    return float(text.removesuffix(" s") or 0)


def profile_sources(*paths):
    """Builds files that each define a function fN, and gives fN 100 - N samples."""
    Path("main.c").write_text("int main(void) { return 0; }\n")
    flags = "-g", "-w", "-no-pie", "-fno-pie", "-falign-functions=16"
    program = build(Path("main.c").resolve(), *paths, *flags)
    table = symbol_table(program)
    low, high = table["_init"][0], (table["_fini"][0] + 3) // 4 * 4
    ticks = {table[f"f{i}"][0]: 100 - i for i in range(len(paths))}
    return program, Gmon().histogram(low, high, ticks).write()


def test_lines_show_own_time_estimated_callees_and_calls(page):
    scenario = Scenario(CALLS)
    page.show(scenario.program, scenario.gmon(TICKS), function="often")
    page.find("#chosen .link").click()
    rows = lines(page)
    text = Path("program.c").read_text().splitlines()
    assert {n: row["Source"] for n, row in rows.items()} == {
        number: text[number - 1] for number in map(scenario.line, scenario.names)
    }
    row = rows[scenario.line("often")]
    assert (row["Self"], row["~Callees"], row["Calls made"]) == ("0.16 s", "0.90 s", "9")
    assert [number for number in rows if rows[number]["Self"]] == [scenario.line("often")]


def test_stacks_measure_a_line_and_count_recursion_once(page):
    scenario = Scenario({**CALLS, ("often", "often"): 1})
    stacks = {**STACKS, ("main", "often", "often", "often", "work"): 30}
    page.show(scenario.program, scenario.stacks(stacks), function="often", view="source")
    row = lines(page)[scenario.line("often")]
    assert (row["Self"], row["Callees"]) == ("0.16 s", "0.40 s")


@pytest.mark.skipif(not built_with("CAPSTONE"), reason="built without Capstone")
def test_instructions_stand_under_their_line_and_follow_the_selection(page):
    scenario = Scenario(CALLS)
    listing = run("objdump", "--disassemble=work", "--no-show-raw-insn", scenario.program).stdout
    addresses = re.findall(r"^ +([0-9a-f]+):", listing, re.M)
    hot = [address for address in addresses if int(address, 16) <= scenario.inside("work")][-1]
    operands = scenario.program, scenario.stacks(STACKS)

    def timed():
        rows = page.grid("#source")
        return [(r["Line"] or r["Source"].split()[0], r["Self"]) for r in rows if r["Self"]]

    page.show(*operands, view="source", function="work", narrow="hide function seldom", full=1)
    page.find("#code").click()
    assert timed() == [(str(scenario.line("work")), "0.10 s"), (hot, "0.10 s")]
    assert page.texts(".instruction .faint")[:8] == addresses[:8]

    page.show("--no-source", *operands, view="source", code=1)
    assert page.texts(".instruction, #code") == []
    run("strip", "--strip-debug", scenario.program)
    page.show(*operands, view="source")
    assert timed() == [(hot, "1.00 s")]


def test_inlined_time_shows_at_the_line_that_called_it_too(page):
    source = (PROGRAMS / "inlined_loop.cc").read_text().splitlines()
    hot, call = (next(i + 1 for i, s in enumerate(source) if m in s) for m in ("// hot", "// call"))
    page.show(build_and_run("inlined_loop.cc", "-O2", "-g", compiler="g++"), view="source")
    whole = seconds(page.grid("#functions")[0]["Self"])
    page.find("#full").click()
    rows = lines(page)
    assert seconds(rows[call]["Inlined"]) == pytest.approx(whole, rel=0.2)
    loop = seconds(rows[hot]["Self"]) + seconds(rows[hot - 1]["Self"])
    assert loop == pytest.approx(whole, rel=0.2) and loop > 0


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_source_as_editors_save_it_stays_text(page, newline):
    saved = {
        b"\xef\xbb\xbfvoid f0(void) { /* </script><!-- */": "void f0(void) { /* </script><!-- */",
        b"// caf\xe9 \x00": "// caf\\xe9 \\x00",
        "//é\tx\ty".encode(): "//é     x       y",
        b"//" + "é".encode() * 300: "//" + "é" * 199 + "…",
        b"": "",
        b"static int sink; sink++; }": "static int sink; sink++; }",
    }
    name = "<img src=x>\udce9.c"
    Path(name).write_bytes(newline.join(saved))
    page.show(*profile_sources(name), view="source")
    assert [row["Source"] for row in lines(page).values()] == list(saved.values())
    assert lines(page)[1]["Self"] == "1.00 s"
    assert page.text("#source-file") == "<img src=x>\\xe9.c"
    assert page.text("#source-problem") == ""


def test_missing_moved_and_shortened_source_is_explained(page):
    scenario = Scenario(CALLS)
    operands = scenario.program, scenario.gmon(TICKS)
    Path("moved").mkdir()
    moved = Path("program.c").rename("moved/program.c")
    page.show(*operands, view="source")
    assert "program.c was not found" in page.text("#source-problem")
    assert lines(page)[scenario.line("work")]["Self"] == "1.00 s"

    option = f"--source-map={Path.cwd()}=moved"
    page.show(option, *operands, view="source")
    assert "sink++" in lines(page)[scenario.line("work")]["Source"]
    moved.write_text("\n")
    page.show(option, *operands, view="source")
    assert "is not the file that was compiled" in page.text("#source-problem")


def test_the_coldest_source_is_left_out_when_there_is_too_much(page):
    for i in range(3):
        comment = f"// {'x' * 390}\n" * 4000
        Path(f"{i}.c").write_text(f"int v{i}; void f{i}(void) {{ v{i}++;\n{comment}}}\n")
    page.show(*profile_sources("0.c", "1.c", "2.c"), view="source", function="f1")
    assert "void f1" in lines(page)[1]["Source"]
    page.find("#functions .name", "f2").click()
    assert "2.c was left out" in page.text("#source-problem")
    assert lines(page)[1]["Self"] == "0.98 s"


def test_each_line_has_what_callgrind_measured_for_its_calls(page):
    source = """__attribute__((noinline)) void work(int n) { for (volatile int i = 0; i < n; i++); }
    int main(void) {
        work(10);
        work(100000);
        return 0;
    }"""
    Path("two.c").write_text(source)
    program = build(Path("two.c").resolve(), "-g", "-O1")
    run(tool("valgrind"), "-q", "--tool=callgrind", "--callgrind-out-file=out", program)
    judged = re.findall(r"([\d,]+) .*=> .*two.c:work", annotate("out", "--auto=yes"))
    page.show("out", function="main", view="source")
    assert [lines(page)[number]["Callees"] for number in (3, 4)] == [f"{n} Ir" for n in judged]
    assert "Estimated" in page.find("#figures").text
