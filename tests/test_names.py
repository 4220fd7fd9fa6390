"""Names from MiniDebugInfo and debuginfod, among aliases, and of Fortran and blocks."""

import os
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest

from support.command import PROGRAMS, anyprof, build, build_and_run, built_with, codes, functions
from support.command import run, self_times, snapshot, symbol_table, tool
from support.profiles import Gperftools
from support.recorder import module, recording, sample

BASE = 0x7F0000000000
needs_lzma = pytest.mark.skipif(not built_with("LZMA"), reason="built without liblzma")
needs_client = pytest.mark.skipif(not built_with("DEBUGINFOD"), reason="built without debuginfod")


@pytest.fixture
def stripped():
    shutil.copy(PROGRAMS / "truth/swapped.c", ".")
    os.mkdir("served")
    build_and_run(Path("swapped.c").resolve(), "-g", output="served/program")
    run("strip", "-o", "program", "served/program")
    return "program"


def add_mini_debug_info(program, damage=lambda data: data):
    run("objcopy", "--only-keep-debug", "served/program", "names")
    run("objcopy", "-S", "--keep-symbol=busy", "--keep-symbol=main", "names")
    run(tool("xz"), "names")
    Path("names.xz").write_bytes(damage(Path("names.xz").read_bytes()))
    run("objcopy", "--add-section", ".gnu_debugdata=names.xz", program)


@needs_lzma
def test_mini_debug_info_names_a_stripped_program(stripped):
    add_mini_debug_info(stripped)
    assert functions(snapshot(stripped, "gmon.out"))["busy"]["calls"] == 200


@needs_lzma
def test_damaged_mini_debug_info_is_left_out(stripped):
    add_mini_debug_info(stripped, lambda data: data[:-40])
    document = snapshot(stripped, "gmon.out")
    assert "busy" not in functions(document) and "debug-unreadable" in codes(document, "warning")


def listening_socket():
    listener = socket.socket()
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    return listener


def use_server(monkeypatch, port):
    monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(Path("cache").resolve()))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def serves(url):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).status == 200
    except OSError:
        return False


@pytest.fixture
def server(stripped, monkeypatch):
    with listening_socket() as probe:
        port = probe.getsockname()[1]
    command = tool("debuginfod"), "-F", "-p", str(port), "-d", ":memory:", "served"
    build_id = snapshot("served/program", "gmon.out")["modules"][0]["build_id"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while not serves(f"http://127.0.0.1:{port}/buildid/{build_id}/debuginfo"):
            assert process.poll() is None
            time.sleep(0.05)
        use_server(monkeypatch, port)
        yield
        process.kill()


@needs_client
def test_debuginfod_gives_names_and_lines_only_when_it_is_set(stripped, server, monkeypatch):
    busy = functions(snapshot(stripped, "gmon.out"))["busy"]
    assert (busy["calls"], Path(busy["file"]).name) == (200, "swapped.c")
    monkeypatch.delenv("DEBUGINFOD_URLS")
    assert "busy" not in functions(snapshot(stripped, "gmon.out"))


@needs_client
def test_debuginfod_gives_sources(stripped, server):
    text = anyprof("--format=json", stripped, "gmon.out").stdout
    Path("run.json").write_text(text)
    source = Path("swapped.c").resolve()
    build_id = snapshot("run.json")["modules"][0]["build_id"]
    run(tool("debuginfod-find"), "source", build_id, source)
    source.unlink()  # The server reads it from the same place, so it must be in the cache by now.
    assert "DEFINE(busy)" in anyprof("-A", stripped, "gmon.out").stdout


@needs_client
def test_debuginfod_gives_an_executable_that_is_gone(stripped, server):
    build_id = run("readelf", "-n", stripped).stdout.split("Build ID: ")[1].split()[0]
    gone = module("/gone/solver", BASE, BASE + 0x5000, BASE, bytes.fromhex(build_id), flags=1)
    busy = sample(1, BASE + symbol_table("served/program")["busy"][0], 10**9)
    Path("run.anyprof").write_bytes(recording(gone, busy))
    document = snapshot("run.anyprof")
    assert self_times(document) == {"busy": 1} and not codes(document, "warning")
    assert document["modules"][0]["path"] == "/gone/solver"
    assert Path("cache", build_id, "executable").read_bytes() == Path("served/program").read_bytes()


@needs_client
def test_a_server_that_never_answers_costs_one_warning(stripped, monkeypatch):
    with listening_socket() as silent:
        use_server(monkeypatch, silent.getsockname()[1])
        result = anyprof("-b", "-l", stripped, "gmon.out")
    assert result.stderr.count("[debug-server]") == 1 and "Flat profile" in result.stdout


@pytest.mark.parametrize("names", [("exp", "expf64", "expf32x"), ("MPI_Send", "PMPI_Send")])
def test_of_a_library_s_aliases_the_one_that_people_write_is_shown(names):
    *aliases, last = names
    lines = [f'void {name}(void) __attribute__((weak, alias("{last}")));' for name in aliases]
    Path("aliases.c").write_text("\n".join([f"void {last}(void) {{}}", *lines]))
    library = build(Path("aliases.c").resolve(), "-w", "-shared", "-fPIC", output="libaliases.so")
    profile = Gperftools({(BASE + symbol_table(library)[last][0],): 100})
    profile.mapping(BASE, BASE + 0x2000, 0, library).write("cpu.prof")
    assert self_times(snapshot(build("empty.c"), "cpu.prof"))[names[0]] == 1


@pytest.mark.parametrize(
    "symbol, name",
    [
        ("__heat_MOD_step", "heat::step"),
        ("__heat_MOD_step._omp_fn.0", "heat::step._omp_fn.0"),
        ("_QMheatPstep", "heat::step"),
        ("_QMheatFstepPinner", "heat::step::inner"),
        ("_QFPinner", "inner"),
        ("_QMheatSimplPpriv", "heat::impl::priv"),
        ("_QMheatPstep..omp_par", "heat::step..omp_par"),
        ("_QQmain", "MAIN"),
        ("heat_mp_step_", "heat::step"),
        ("step_IP_inner_", "step::inner"),
        ("__main_block_invoke", "main::{block#1}"),
        ("___ZN4Grid4fillEv_block_invoke_2", "Grid::fill()::{block#2}"),
        ("__9-[A_add:]_block_invoke", "-[A_add:]::{block#1}"),
        ("gmp_mp_alloc", "gmp_mp_alloc"),
        ("__libc_malloc", "__libc_malloc"),
    ],
)
def test_fortran_and_blocks_are_demangled_but_not_in_gprof_s_layout(symbol, name):
    Path("run.folded").write_text(f"main;{symbol} 5\n")
    assert {row["symbol"]: row["name"] for row in snapshot("run.folded")["functions"]}[
        symbol
    ] == name
    assert symbol in anyprof("-b", "-p", "run.folded").stdout


@pytest.mark.parametrize(
    "symbol, wanted",
    [
        ("_ZN6Step4014LaplaceProblemILi2EE15assemble_systemEv", "LaplaceProblem::assemble_system"),
        ("_ZN12_GLOBAL__N_11fEv", "(anonymous namespace)::f"),
        ("_ZN12_GLOBAL__N_11fEv", "f"),
        ("__heat_MOD_step", "heat::step"),
    ],
)
def test_a_symspec_takes_a_name_as_the_summary_prints_it(symbol, wanted):
    Path("run.folded").write_text(f"{symbol} 5\nother 7\n")
    result = anyprof("-b", "--no-demangle", f"-p{wanted}", "run.folded")
    assert symbol in result.stdout and "other" not in result.stdout and not result.stderr
