"""A profile is matched to its executable, or the mismatch is named."""

import shutil
import struct
from pathlib import Path

import pytest
from support.command import (
    FIXTURES,
    anyprof,
    arcs,
    build,
    build_and_run,
    codes,
    error,
    functions,
    gnu_gprof,
    report,
    run,
    snapshot,
    symbol_table,
)
from support.gmon import Gmon
from support.gprof_output import flat

TARGETS = sorted((FIXTURES / "elf").iterdir())


def shifted(data, offset, word="Q", order="<"):
    """A glibc profile of one histogram and arcs, with `offset` added to its addresses."""
    pair = struct.Struct(order + 2 * word)
    result = bytearray(data)
    (bins,) = struct.unpack_from(order + "I", data, 21 + pair.size)
    for at in [21, *range(46 + pair.size + 2 * bins, len(data), pair.size + 5)]:
        pair.pack_into(result, at, *(address + offset for address in pair.unpack_from(data, at)))
    return result


@pytest.mark.parametrize(
    "flags, evidence",
    [
        (["-pg", "-DLONGER"], "ended at"),
        (["-pg", "-DSWAPPED"], "do not match its instructions"),
        (["-pg", "-O2"], "ended at"),
        (["-pg", "-no-pie"], "outside its code"),
        (["-pg", "-static"], "outside its code"),
        (["-pg", "-DLONGER", "-s"], "ended at"),
        ([], "nor was it linked with -pg"),
    ],
)
def test_another_build_is_a_mismatch(flags, evidence):
    build_and_run("truth/builds.c")
    other = build("truth/builds.c", *flags, output="other")
    message = error("-b", other)
    assert "[executable-mismatch]" in message and evidence in message
    assert "[executable-mismatch]" in anyprof("--allow-mismatch", other).stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "flags",
    [
        "-O0",
        "-O2 -fno-inline",
        "-no-pie -fno-pie",
        "-static",
        "-mfentry",
        "-fuse-ld=gold",
        "-fuse-ld=lld",
        "-fcf-protection -Wl,-z,now",
        "-s",
        "-static -s",
    ],
)
def test_the_build_that_ran_is_no_mismatch(compiler, flags):
    program = build_and_run("truth/builds.c", *flags.split(), compiler=compiler)
    document = snapshot(program)
    assert not codes(document) & {"executable-mismatch", "load-offset", "unverified"}
    assert 30 in [function["calls"] for function in document["functions"]]
    assert ("stripped" in codes(document, "warning")) == ("-s" in flags.split())


@pytest.mark.parametrize("linking", ["-pie", "-no-pie", "-static"])
@pytest.mark.parametrize("end", ["edata", "etext+4096"])
def test_a_range_given_to_monstartup_is_no_mismatch(linking, end):
    build("truth/own_range.c", "-c", "-pg", "-w", f"-DEND={end}", output="main.o")
    run("gcc", linking, "main.o", "-o", "program")
    run("./program")
    document = snapshot("program")
    assert not codes(document) & {"executable-mismatch", "load-offset"}
    assert arcs(document) == {("main", "work"): 30}


def test_a_build_that_is_shorter_by_a_page_is_not_taken_as_relocated():
    program = build("truth/builds.c", "-pg")
    at = {name: place[0] for name, place in symbol_table(program).items()}
    end = -(-at["etext"] // 4) * 4 + 4096
    Gmon().histogram(at["_start"], end, {at["work"] + 8: 100}).write()
    assert "executable-mismatch" in error(program)


def test_the_symbol_list_of_another_build_is_a_mismatch():
    other = build("truth/builds.c", "-pg", "-DLONGER", output="other")
    program = build_and_run("truth/builds.c")
    for name, source in ("own.nm", program), ("other.nm", other):
        Path(name).write_text(run("nm", source).stdout)
    run("strip", program)
    assert "executable-mismatch" not in codes(snapshot("-S", "own.nm", program))
    assert "the symbol list is not from the executable" in error("-Sother.nm", program)


def test_gnu_gprofs_sum_is_no_mismatch():
    program = build_and_run("truth/builds.c", "-g")
    gnu_gprof("-s", program, "gmon.out", "gmon.out")
    document = snapshot(program, "gmon.sum")
    assert not codes(document, "warning") and "lost-clones" not in codes(document)
    assert arcs(document) == {("main", "brief"): 2, ("main", "work"): 60}


def test_gnu_gprofs_sum_of_clones_gets_a_note():
    program = build_and_run("truth/clones.c", '-DCLONE="busy.isra.0"')
    assert "lost-clones" not in codes(snapshot(program))
    gnu_gprof("-s", program)
    assert "lost-clones" in codes(snapshot(program, "gmon.sum"), "note")


@pytest.mark.parametrize("folder", TARGETS, ids=lambda path: path.name)
def test_moved_callees_are_a_mismatch_on_every_architecture(folder):
    header = (folder / "program").read_bytes()
    word, order = " IQ"[header[4]], " <>"[header[5]]
    original = (folder / "gmon.out").read_bytes()
    histogram_header = 21 + 2 * struct.calcsize(word)
    moved = shifted(original, 8, word, order)
    Path("gmon.out").write_bytes(original[:histogram_header] + moved[histogram_header:])
    assert "executable-mismatch" in error(folder / "program")


def test_a_library_is_not_taken_for_the_program():
    build_and_run("truth/builds.c")
    library = build("truth/regions.c", "-shared", "-fPIC", output="libother.so")
    assert "executable-mismatch" in error(library)
    assert anyprof("gmon.out", status=1).stderr.endswith("anyprof program gmon.out\n")


def test_another_width_or_byte_order_is_an_error():
    program = FIXTURES / "elf/x86_64/program"
    assert "32-bit little-endian" in error(program, FIXTURES / "elf/i686/gmon.out")
    assert "64-bit big-endian" in error(program, FIXTURES / "elf/s390x/gmon.out")


def test_a_pie_profile_with_run_time_addresses_is_recovered():
    folder = FIXTURES / "elf/x86_64"
    Path("gmon.out").write_bytes(shifted((folder / "gmon.out").read_bytes(), 0x55D0C0DE1000))
    expected = report("-b", folder / "program", folder / "gmon.out")
    assert report("-b", folder / "program") == expected
    assert report("-b", "--load-offset=0x55d0c0de1000", folder / "program") == expected
    assert "load-offset" in codes(snapshot(folder / "program"), "note")
    assert "--load-offset is wrong" in error("--load-offset=4096", folder / "program")


def test_a_relocated_range_of_the_programs_choosing_is_guessed_aloud():
    program = build("truth/regions.c")
    at = {name: 0x7F0000000000 + place[0] for name, place in symbol_table(program).items()}
    gmon = Gmon().histogram(at["hot"], at["hot"] + 64, {at["hot"] + 8: 100})
    gmon.arc(at["main"] + 8, at["hot"] + 4, 7).write()
    result = anyprof("-b", program)
    assert (flat(result.stdout)["hot"]["self"], flat(result.stdout)["hot"]["calls"]) == (1, 7)
    assert "0x7f0000000000" in result.stderr and "[load-offset]" in result.stderr


def test_relocated_firmware_is_found_by_its_calls_to_mcount():
    Path("mcount.s").write_text(".globl mcount\n.type mcount,@function\nmcount: ret\n")
    flags = ["-c", "-pg", "-fno-pie", "-fno-ident", "-fcf-protection=none"]
    build("truth/builds.c", *flags, output="main.o")
    run("as", "mcount.s", "-o", "mcount.o")
    run("ld", "-e", "main", "-Ttext=0x8000", "main.o", "mcount.o", "-o", "firmware")
    listing = run("objdump", "-d", "firmware").stdout.splitlines()
    offset = 0x20000104

    def returns_from(name):
        calls = [line for line in listing if "call" in line and line.endswith(f"<{name}>")]
        return [int(line.split(":")[0], 16) + 5 + offset for line in calls]

    in_brief, in_work, _ = returns_from("mcount")
    gmon = Gmon().histogram(offset + 0x7F00, offset + 0x8400, {in_work + 8: 50})
    gmon.arc(*returns_from("brief"), in_brief, 1).arc(*returns_from("work"), in_work, 30).write()
    document = snapshot("firmware")
    assert arcs(document) == {("main", "brief"): 1, ("main", "work"): 30}
    assert functions(document)["work"]["self"] == 0.5
    assert codes(document, "warning") == {"load-offset"}


def test_calls_into_a_library_are_noted_and_shown_on_request():
    library = build("truth/in_library.c", "-pg", "-DLIBRARY", "-shared", "-fPIC", output="libw.so")
    program = build_and_run("truth/in_library.c", library)
    plain = snapshot(program)
    assert {"library-calls", "library-time"} <= codes(plain, "note")
    assert arcs(plain) == {("main", "wrapper"): 1}
    document = snapshot("--library", library, program)
    assert arcs(document) == {("main", "wrapper"): 1, ("wrapper", "outer_work"): 9}
    module = document["modules"][functions(document)["outer_work"]["module"]]
    assert module["path"] == str(library)


def test_a_library_that_was_not_called_is_named():
    library = build("truth/in_library.c", "-pg", "-DLIBRARY", "-shared", "-fPIC", output="libw.so")
    assert "libw.so" in anyprof("--library", library, build_and_run("truth/builds.c")).stderr


class TestFolders:
    @pytest.fixture(autouse=True)
    def run_folder(self):
        self.program = FIXTURES / "elf/x86_64/program"
        Path("run").mkdir()
        for process in 9, 10, 11:
            shutil.copy(FIXTURES / "elf/x86_64/gmon.out", f"run/gmon.out.{process}")

    def leaf_calls(self, *operands):
        return functions(snapshot(self.program, *operands))["leaf"]["calls"]

    def test_a_folder_stands_for_its_raw_profiles_only(self):
        shutil.copy(self.program, "run")
        Path("run/job.log").write_text("done\n")
        report("-s", "-o", "run/gmon.sum", self.program, "run")
        report("--format=json", "-o", "run/all.json", self.program, "run")
        report("-o", "run/report.txt", self.program, "run")
        assert report(self.program, "run") == report(self.program, *Path().glob("run/gmon.out.*"))
        names = [process["name"] for process in snapshot(self.program, "run")["processes"]]
        assert names == ["run/gmon.out.9", "run/gmon.out.10", "run/gmon.out.11"]
        for path in Path().glob("run/gmon.out.*"):
            path.unlink()
        assert self.leaf_calls("run") == 3 * 36

    @pytest.mark.parametrize("kind", ["empty", "cut", "text", "other width", "other program"])
    def test_one_bad_file_is_named_and_left_out(self, kind):
        contents = {
            "empty": b"",
            "cut": Path("run/gmon.out.9").read_bytes()[:100],
            "text": b"Killed\n",
            "other width": (FIXTURES / "elf/arm/gmon.out").read_bytes(),
            "other program": (FIXTURES / "elf/aarch64/gmon.out").read_bytes(),
        }
        Path("run/gmon.out.1").write_bytes(contents[kind])
        result = anyprof("-b", self.program, "run")
        assert "left out run/gmon.out.1" in result.stderr and result.stderr.count("\n") == 1
        assert flat(result.stdout)["leaf"]["calls"] == 3 * 36

    def test_a_damaged_file_is_known_by_its_neighbours_names(self):
        shutil.copy("run/gmon.out.9", "run/rank.70")
        Path("run/rank.71").touch()
        Path("run/log.72").touch()
        warnings = anyprof(self.program, "run").stderr
        assert "left out run/rank.71" in warnings and "log.72" not in warnings

    def test_a_folder_in_which_nothing_fits_is_an_error(self):
        assert "executable-mismatch" in error(FIXTURES / "elf/aarch64/program", "run")

    def test_an_empty_folder_is_an_error(self):
        Path("nothing").mkdir()
        assert "holds no profile" in error(self.program, "nothing")

    def test_the_number_of_threads_changes_nothing(self, monkeypatch):
        for process in range(100, 200):
            shutil.copy("run/gmon.out.9", f"run/gmon.out.{process}")
        outputs = set()
        for threads in "1", "7":
            monkeypatch.setenv("ANYPROF_THREADS", threads)
            outputs.add(report("--format=json", self.program, "run"))
        assert len(outputs) == 1 and self.leaf_calls("run") == 103 * 36
