"""Generated builds for the feed's cases, and the ways in which they change by 2%."""
import os
import random
import sys
from pathlib import Path

from case_compact_game import MEAN_BYTES, Member, write_pak
from measure import scaled

CHANGED = 0.02
WORDS = [bytes(random.Random(seed).choices(range(97, 123), k=2 + seed % 8)) for seed in range(3000)]


class Build:
    """Writes itself into a folder. Each `change` makes it the next version."""
    title: str

    def __init__(self, root: Path) -> None:
        self.root = root
        self.rng = random.Random(17)
        root.mkdir(exist_ok=True)

    def change(self) -> None:
        raise NotImplementedError


class Files(Build):
    """A change rewrites 2% of the files, anywhere."""
    count: int

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        for number in range(self.count):
            self.write(number)

    def content(self, number: int) -> bytes:
        raise NotImplementedError

    def write(self, number: int) -> None:
        path = self.root / f"set{number // 100:04}/asset{number:06}"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(self.content(number))

    def change(self) -> None:
        for number in self.rng.sample(range(self.count), max(1, round(self.count * CHANGED))):
            self.write(number)


class LooseFiles(Files):
    count = scaled(1000)
    title = f"{count:,} files of about 100 KB, a third of them text"

    def content(self, number: int) -> bytes:
        size = 1 + int(random.Random(number).expovariate(1 / 100_000))
        if number % 3:
            return self.rng.randbytes(size)
        return b" ".join(self.rng.choices(WORDS, k=size // 6))


class SmallFiles(Files):
    count = scaled(100_000)
    title = f"{count:,} small files of JSON, about 200 bytes each"

    def content(self, number: int) -> bytes:
        text = b" ".join(self.rng.choices(WORDS, k=self.rng.randint(5, 40)))
        return b'{"id": %d, "weight": %d, "text": "%s"}\n' % (number, self.rng.randrange(999), text)


class Paks(Build):
    """A change edits or replaces 2% of the members, anywhere."""
    count = scaled(4000)
    title = f"{count * MEAN_BYTES / 1e6:.0f} MB in one pak of {count:,} incompressible members"

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.members = [Member(f"assets/{number}.bin", number) for number in range(self.count)]
        self.write()

    def write(self) -> None:
        with open(self.root / "game.pak", "wb") as file:
            write_pak(file, self.members)

    def change(self) -> None:
        chosen = self.rng.sample(range(self.count), max(1, round(self.count * CHANGED)))
        for turn, at in enumerate(chosen):
            member = self.members[at]
            self.members[at] = (member._replace(is_edited=not member.is_edited) if turn % 2
                                else member._replace(seed=self.rng.getrandbits(60)))
        self.write()


def chosen_builds() -> list[type[Build]]:
    builds: dict[str, type[Build]] = {"loose": LooseFiles, "small": SmallFiles, "pak": Paks}
    names = os.environ.get("BENCH_ONLY", "").split() or list(builds)
    if set(names) - set(builds):
        sys.exit(f"the generated builds are: {', '.join(builds)}")
    return [builds[name] for name in names]
