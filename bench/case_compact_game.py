"""A compact patch for a game of 10 GB, and for one of a tenth the size. It needs 45 GB of disk."""
import random
import struct
from pathlib import Path
from typing import BinaryIO, Iterable, NamedTuple

from case_compact import compare_tools
from delta_tools import shipdiff_levels
from measure import Bench, scaled

PAKS = 8
MEMBERS = 400_000
MEAN_BYTES = 25_000
TOUCHED = 0.02  # of the members: a third each are edited, moved to another pak, and replaced


class Member(NamedTuple):
    name: str
    seed: int
    is_edited: bool = False


def content(member: Member) -> bytes:
    """As incompressible as a game's assets. An edit inserts some bytes and overwrites others."""
    rng = random.Random(member.seed)
    data = bytearray(rng.randbytes(1 + int(rng.expovariate(1 / MEAN_BYTES))))
    for _ in range(5 if member.is_edited else 0):
        at = rng.randrange(len(data))
        data[at:at + rng.randrange(16)] = rng.randbytes(16)
    return bytes(data)


def write_pak(file: BinaryIO, members: Iterable[Member]) -> None:
    directory = bytearray()
    file.seek(12)
    for member in members:
        data = content(member)
        directory += struct.pack("<56sii", member.name.encode(), file.tell(), len(data))
        file.write(data)
    header = struct.pack("<4sii", b"PACK", file.tell(), len(directory))
    file.write(directory)
    file.seek(0)
    file.write(header)


def write_game(root: Path, count: int) -> None:
    rng = random.Random(6)
    old = [[Member(f"assets/{number % 97}/{number}.bin", number)
            for number in range(pak, count, PAKS)] for pak in range(PAKS)]
    new = [list(pak) for pak in old]
    for turn in range(round(count * TOUCHED)):
        pak = rng.choice([pak for pak in new if pak])
        at = rng.randrange(len(pak))
        if turn % 3 == 0:
            pak[at] = pak[at]._replace(is_edited=True)
        elif turn % 3 == 1:
            member, other = pak.pop(at), rng.choice(new)
            other.insert(rng.randint(0, len(other)), member)
        else:
            pak[at] = pak[at]._replace(seed=count + turn)
    for side, paks in ("old", old), ("new", new):
        (root / side).mkdir()
        for number, members in enumerate(paks):
            with open(root / side / f"pak{number}.pak", "wb") as file:
                write_pak(file, members)


def small_game(root: Path) -> None:
    write_game(root, scaled(MEMBERS // 10))


def whole_game(root: Path) -> None:
    write_game(root, scaled(MEMBERS))


def run(bench: Bench) -> None:
    first_level = shipdiff_levels(bench.program)[:1]
    for generate, count in (small_game, scaled(MEMBERS // 10)), (whole_game, scaled(MEMBERS)):
        title = f"{count * MEAN_BYTES / 1e9:.2g} GB in {PAKS} paks, {count:,} members, one run"
        compare_tools(bench, title, bench.dataset(generate), first_level, runs=1)
