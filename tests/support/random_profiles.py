"""Seeded random profiles with exact bins, on which GNU gprof is right."""

import random
from pathlib import Path

from support.gmon import Gmon

BASE = 0x1000000


class RandomProfile:
    """Writes a symbol list and profiles with cycles, recursion and many ties."""

    def __init__(self, seed, counts=(2, 3, 5, 8, 13, 40)):
        self.random = rng = random.Random(seed)
        count = rng.choice(counts)
        self.names = rng.sample(sorted({self.make_name() for _ in range(8 * count)}), count)
        self.starts = [BASE]
        for _ in self.names:
            self.starts.append(self.starts[-1] + rng.choice([8, 16, 18, 32, 50, 64]))
        kinds = "T" + "".join(rng.choices("TTt", k=count - 1)) + "T"
        symbols = zip(self.starts, kinds, self.names + ["the_end"])
        Path("symbols").write_text("".join(f"{a:016x} {k} {n}\n" for a, k, n in symbols))
        self.rate = rng.choice([100, 100, 60, 1000, 1000000])
        self.bin_width = rng.choice([2, 4, 4, 8])
        self.files = [self.write(f"gmon.{n}") for n in range(rng.choice([1, 1, 2, 3]))]

    def make_name(self):
        word = "".join(self.random.choices("abcXY", k=self.random.choice([1, 2, 5, 24])))
        return self.random.choice([word, word, "_" + word, f"_Z{len(word)}{word}iPKc"])

    def inside(self, index):
        return self.random.randrange(self.starts[index] + 1, self.starts[index + 1])

    def write(self, path):
        rng, count = self.random, len(self.names)
        high = -(-self.starts[-1] // self.bin_width) * self.bin_width
        last_whole_bin = self.starts[-1] // self.bin_width * self.bin_width - 1
        ticks = {
            min(self.inside(index), last_whole_bin): rng.choice([1, 1, 2, 3, 10, 77, 4000])
            for index in rng.choices(range(count), k=rng.choice([0, 1, count, 2 * count]))
        }
        gmon = Gmon().histogram(BASE, high, ticks, self.rate, (high - BASE) // self.bin_width)
        backwards = rng.choice([0, 0.1, 0.5])
        for _ in range(rng.choice([1, count, 3 * count])):
            ends = sorted(rng.choices(range(count), k=2), reverse=rng.random() < backwards)
            calls = rng.choice([1, 1, 1, 2, 3, 7, 100, 123456789])
            gmon.arc(self.inside(ends[0]), self.inside(ends[1]), calls)
        return gmon.write(path)
