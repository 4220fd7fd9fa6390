"""The AArch64 recorder, cross-compiled and run under qemu-user."""

import os

import pytest

from support.command import ROOT, arcs, functions, run, snapshot, tool
from support.recorder import environment, inclusive, library, needs_recorder, program

pytestmark = needs_recorder

COMPILER = "aarch64-linux-gnu-gcc"


@pytest.fixture(scope="module")
def emulate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aarch64")
    (folder / "config.mk").write_text("RECORDER = yes\n")
    settings = [f"CC={tool(COMPILER)}", "CFLAGS=-Werror", f"BUILD={folder}", f"CONFIG={folder}"]
    # An outer make would pass on its own settings.
    run(
        "make",
        "-C",
        ROOT,
        "-f",
        "mk/build.mk",
        *settings,
        "recorder",
        env={"PATH": os.environ["PATH"]},
    )
    recorder = folder / "libanyprof-record.so"

    def start(*command, status=0):
        os.mkdir("prof")
        settings = environment(
            ANYPROF_RECORD_FOLDER=os.path.abspath("prof"),
            ANYPROF_RECORD_RUN="0",
            ANYPROF_RECORD_FREQUENCY="1000",
        )
        emulator = [tool("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu"]
        preload = ["-E", f"LD_PRELOAD={recorder}"]
        assert not run(*emulator, *preload, *command, env=settings, status=status).stderr
        return snapshot("prof")

    return start


def test_threads_count_exactly(emulate):
    document = emulate(program("calls.c", compiler=COMPILER), 4, 1_000_000)
    assert arcs(document)["worker", "leaf"] == 4_000_000


@pytest.mark.parametrize(
    "compiler, flag",
    [(COMPILER, "-mbranch-protection=standard"), ("clang", "--target=aarch64-linux-gnu")],
)
def test_arguments_pass_through(emulate, compiler, flag):
    counts = arcs(emulate(program("arguments.c", flag, compiler=compiler)))
    assert counts["main", "integers"] == counts["main", "variadic"] == 100000


@pytest.mark.parametrize("scene", ["recurses", "in_handler", "calls_back"])
@pytest.mark.parametrize("protection", ["none", "pac-ret"])
def test_stacks_reach_main(emulate, scene, protection):
    built = program("stacks.c", f"-mbranch-protection={protection}", compiler=COMPILER)
    found = functions(emulate(built, scene))
    assert inclusive(found[scene]) > 0.2 and inclusive(found["main"]) > 0.2


def test_a_recording_survives_sigkill(emulate):
    document = emulate(program("lives.c", compiler=COMPILER), "kill", status=-9)
    assert arcs(document)["work", "leaf"] == 1000


def test_plugins_take_turns(emulate):
    for name in ("alpha", "omega"):
        library("plugin.c", f"lib{name}.so", f"-DNAME={name}", compiler=COMPILER)
    host = program("plugin_host.c", "-Wl,-rpath,$ORIGIN", compiler=COMPILER)
    counts = arcs(emulate(host, 1, 3, 0))
    assert (counts["run", "alpha"], counts["run", "omega"]) == (30, 90)
