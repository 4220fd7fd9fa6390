"""Writes a perf.data of one event, for the machines and sizes that cannot be recorded here."""

import struct
from pathlib import Path

PID, PERIOD = 7, 1_000_000
FORK, SAMPLE, MMAP2, FINISHED_ROUND, COMPRESSED = 7, 9, 10, 68, 81
IN_USER, HAS_BUILD_ID = 2, 1 << 14
USUAL_FIELDS, COPIES_STACK = 0x127, 0x3000  # Address, thread, time, chain and period.
FEATURE_HOST, FEATURE_ARCH = 3, 6


class PerfFile:
    def __init__(self, order="<", arch="x86_64", registers=0):
        self.order, self.arch, self.registers, self.data = order, arch, registers, bytearray()

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def add(self, kind, body=b"", flags=IN_USER):
        self.data += self.pack("IHH", kind, flags, 8 + len(body)) + body

    def map(self, path, start, size, build_id=b"", process=PID):
        place = self.pack("IIQQQ", process, process, start, size, 0)
        place += self.pack("B3x20sII", len(build_id), build_id, 5, 2)
        flags = IN_USER | HAS_BUILD_ID * bool(build_id)
        self.add(MMAP2, place + str(path).encode().ljust(512, b"\0"), flags)

    def sample(self, nanoseconds, chain, copy=b""):
        """`chain` is from the leaf on."""
        words = nanoseconds, PERIOD, len(chain), *chain
        self.add(SAMPLE, self.pack(f"QII{len(words)}Q", chain[0], PID, PID, *words) + copy)

    def save(self, path="perf.data"):
        fields = USUAL_FIELDS | COPIES_STACK * bool(self.registers)
        event = self.pack("IIQQQ48xQ8x16x", 1, 96, 0, PERIOD, fields, self.registers)
        start = 104 + len(event)
        features = 1 << FEATURE_HOST | 1 << FEATURE_ARCH
        sections = 104, len(event), 104, len(event), start, len(self.data), 0, 0, features
        header = self.pack("10Q24x", int.from_bytes(b"PERFILE2", "little"), *sections)
        end = start + len(self.data) + 32
        table = self.pack("4Q", end, 68, end + 68, 68)
        texts = self.pack("I64sI64s", 64, b"host", 64, self.arch.encode())
        Path(path).write_bytes(header + event + self.data + table + texts)
        return path
