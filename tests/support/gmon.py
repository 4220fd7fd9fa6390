"""Writes GNU gmon.out files, independently of anyprof's own writer."""

import struct
from pathlib import Path


class Gmon:
    def __init__(self, word=8, order="<"):
        self.order = order
        self.word = "Q" if word == 8 else "I"
        self.data = bytearray(b"gmon" + self.pack("I12x", 1))

    def pack(self, layout, *values):
        """struct.pack in the file's byte order, where W is an address."""
        return struct.pack(self.order + layout.replace("W", self.word), *values)

    def calls_of(self, low, high, build_id, path):
        """Makes it the file that libanyprof-gmon leaves for anyprof record."""
        self.data[8:12] = b"anyc"
        self.data += self.pack("QQB", low, high, len(build_id)) + build_id + path + b"\0"
        return self

    def histogram(self, low, high, ticks, rate=100, bins=None, unit=b"seconds", letter=b"s"):
        """`ticks` maps addresses to counts. Bins are 4 bytes wide unless `bins` is given."""
        bins = bins or (high - low) // 4
        counts = [0] * bins
        for address, count in ticks.items():
            counts[(address - low) * bins // (high - low)] += count
        self.data += self.pack(f"BWWII15sc{bins}H", 0, low, high, bins, rate, unit, letter, *counts)
        return self

    def arc(self, caller, callee, count):
        self.data += self.pack("BWWI", 1, caller, callee, count)
        return self

    def blocks(self, counts):
        self.data += self.pack("BI", 2, len(counts))
        for address, count in counts.items():
            self.data += self.pack("WW", address, count)
        return self

    def write(self, path="gmon.out"):
        Path(path).write_bytes(self.data)
        return path
