"""Compact patches between files far larger than memory allows. It needs 20 GB of disk."""
import random
from pathlib import Path

from case_compact import compare_tools
from delta_tools import shipdiff_levels
from measure import Bench

MEGABYTE = 1_000_000
MEGABYTES = 5000
INSERTED_AFTER = 3


def huge_pair(root: Path) -> None:
    """No block repeats, so that only the right place in the base matches."""
    rng = random.Random(5)
    for side in "old", "new":
        (root / side).mkdir()
    with open(root / "old/world.dat", "wb") as old, open(root / "new/world.dat", "wb") as new:
        for number in range(MEGABYTES):
            if number == INSERTED_AFTER:
                new.write(rng.randbytes(MEGABYTE))
            block = rng.randbytes(MEGABYTE)
            old.write(block)
            new.write(block)


def run(bench: Bench) -> None:
    compare_tools(bench, "1 MB inserted near the start of 5 GB, one run", bench.dataset(huge_pair),
                  shipdiff_levels(bench.program), runs=1)
