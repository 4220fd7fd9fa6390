"""perf.data of other machines, of long runs and past the limits, written by the tests."""

import gzip
import re
import zlib
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

from support.command import ANYPROF, FIXTURES, anyprof, build, built_with, codes, error, report
from support.command import run, self_times, snapshot, tool
from support.perf_file import COMPRESSED, FINISHED_ROUND, FORK, PID, PerfFile

SOURCE = FIXTURES / "imports" / "stack_copy.c"
FLAGS = "-O1 -nostdlib -static -fomit-frame-pointer -fasynchronous-unwind-tables -Wl,--build-id"
CALLERS = "_start;descend;descend;descend;with_array;leaf"
MILLISECOND = 1_000_000


@pytest.mark.parametrize("order, emulator", [("<", "qemu-aarch64"), (">", "qemu-aarch64_be")])
def test_unwinding_a_real_stack_of_aarch64(order, emulator):
    flags = *FLAGS.split(), "-mbig-endian" if order == ">" else "-mlittle-endian"
    program = build(SOURCE, *flags, compiler="aarch64-linux-gnu-gcc")
    state = run(tool(emulator), program, text=False).stdout
    registers, stack = state[: 33 * 8], state[33 * 8 :]
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", program).stdout)[1]
    file = PerfFile(order, "aarch64", registers=(1 << 33) - 1)
    file.map(program, 0x400000, 0x10000, bytes.fromhex(build_id))
    size = file.pack("Q", len(stack))
    counter = int.from_bytes(registers[-8:], "big" if order == ">" else "little")
    file.sample(1, [counter], file.pack("Q", 2) + registers + size + stack + size)
    assert report("--format=folded", file.save()) == f"{CALLERS} 1\n"


def test_a_big_endian_file_is_read_as_perf_reads_it():
    file = PerfFile(">", "s390x")
    file.map("/gone/libfirst.so", 0x10000, 0x1000)
    file.map("/gone/libsecond.so", 0x20000, 0x1000)
    for number in range(1, 31):
        file.sample(number * MILLISECOND, [0x10010, 0x20020] if number % 3 else [0x20030])
    text = run(tool("perf"), "script", "-G", "-F", "ip,dso", "-i", file.save()).stdout
    judged = Counter(re.findall(r"lib\w+\.so", text))
    assert judged.total() == 30
    expected = {f"<{name}>": count / 1000 for name, count in judged.items()}
    assert self_times(snapshot("perf.data")) == approx(expected)


def long_run_data(times):
    file = PerfFile()
    file.map("/gone/libwork.so", 0x10000, 0x1000)
    for time in times:
        file.sample(10**9 + time * MILLISECOND, [0x10010])
    return file.save()


def long_run_text(times):
    sample = "work 7 {:.6f}: 1000000 cpu-clock:\n\t11d1 leaf+0x8 (/work)\n\n"
    # Half a millisecond keeps rounding away from the edges.
    Path("text").write_text("".join(sample.format(1 + (t + 0.5 * bool(t)) / 1e3) for t in times))
    return "text"


@pytest.mark.parametrize("write", [long_run_data, long_run_text])
def test_slices_grow_with_a_run_but_during_stays_exact(write):
    times = range(0, 100_000, 7)
    path = write(times)
    whole = snapshot(path)
    assert whole["processes"][0]["time_step"] == 32
    assert sum(len(series["times"]) for series in whole["series"]) == 100_000 // 32
    for start, end in (1, 99_990), (50_001, 50_016), (7, 14), (90_005, 10**6):
        part = snapshot(f"--during={start / 1e3}..{end / 1e3}", path)
        assert part["samples"] == sum(start <= time < end for time in times)
    assert "ended after 99.995 seconds" in anyprof("--during=200..", path, status=1).stderr


def test_a_busy_run_keeps_a_bounded_number_of_sums():
    """300 places in each of 4,000 milliseconds would be 1.2 million."""
    file = PerfFile()
    file.map("/gone/libwork.so", 0x10000, 0x1000)
    head, file.data = file.data, bytearray()
    for place in range(300):
        file.sample(0x1122334455667788, [0x10010 + place])
    file.add(FINISHED_ROUND)
    marker, one = file.pack("Q", 0x1122334455667788), bytes(file.data)
    times = (file.pack("Q", (1 + time) * MILLISECOND) for time in range(4000))
    file.data = head + b"".join(one.replace(marker, time) for time in times)
    document = snapshot("--during=0.001..3.999", file.save())
    assert document["samples"] == 300 * 3998
    assert document["processes"][0]["time_step"] == 2


def test_zstd_past_the_limit_is_refused():
    """A frame of blocks that each repeat one byte: records of type 0x50505050, to be ignored."""
    if not built_with("ZSTD"):
        pytest.skip("built without zstd")
    block = ((128 << 10) << 3 | 2).to_bytes(3, "little") + b"\x50"
    file = PerfFile()
    file.add(COMPRESSED, b"\x28\xb5\x2f\xfd\x00\x38" + block * 2000)
    assert "5000 times its size, which is the limit" in error(file.save())


def test_gzip_past_the_limit_is_refused():
    comments = gzip.compress((b"#" * 4095 + b"\n") * 1024)
    Path("packed").write_bytes(gzip.compress(b"main;leaf 1\n") + comments * 40)
    assert "500 times its size, which is the limit" in error("packed")


def test_a_pipe_is_read_as_it_comes():
    """It never ends, so only a reader that does not wait for the end sees the fault."""
    script = f"(yes 'main;leaf 1' | head -n 100000; yes fault) | {ANYPROF} -"
    assert "line 100001 does not end" in run("sh", "-c", script, status=1).stderr


def test_cut_gzip_gives_the_whole_samples():
    data = Path(long_run_data(range(100))).read_bytes()
    packer, sample_size, features_size = zlib.compressobj(wbits=31), 56, 168
    kept = data[: -features_size - 10 * sample_size + 20]
    Path("cut").write_bytes(packer.compress(kept) + packer.flush(zlib.Z_SYNC_FLUSH))
    document = snapshot("cut")
    assert document["samples"] == 90
    assert "truncated" in codes(document, "warning")


def test_a_process_that_ran_before_the_recording_is_its_own_program():
    parent, made_up = PID + 1, 1 << 13
    file = PerfFile()
    file.map("/bin/shell", 0x10000, 0x1000, process=parent)
    file.add(FORK, file.pack("IIIIQ", PID, parent, PID, parent, 0), made_up)
    file.map("/bin/work", 0x20000, 0x1000)
    file.sample(1, [0x20010])
    assert [m["path"] for m in snapshot(file.save())["modules"] if m["is_program"]] == ["/bin/work"]
