"""Comparing two trees of many small files."""
import random
from pathlib import Path

from measure import Bench, Contender

FILES = 100_000
FILES_PER_FOLDER = 100
CHANGED = FILES // 100


def small_files(root: Path) -> None:
    """Files of 100 to 4,000 bytes. A changed one keeps its size, so only reading finds it."""
    rng = random.Random(1)
    changed = set(rng.sample(range(FILES), CHANGED))
    for number in range(FILES):
        old = rng.randbytes(rng.randint(100, 4000))
        new = old[:-1] + bytes([old[-1] ^ 1]) if number in changed else old
        folder = number // FILES_PER_FOLDER
        for side, content in ("old", old), ("new", new):
            path = root / side / f"area{folder // 32:02}/set{folder:04}/asset{number:06}.dat"
            if number % FILES_PER_FOLDER == 0:
                path.parent.mkdir(parents=True)
            path.write_bytes(content)


def run(bench: Bench) -> None:
    root = bench.dataset(small_files)
    trees = [root / "old", root / "new"]
    bench.race(f"{FILES:,} small files, {CHANGED:,} changed", [
        Contender("shipdiff diff", [bench.program, "diff", *trees], status=1),
        Contender("shipdiff diff --jobs 1", [bench.program, "diff", "--jobs", "1", *trees], status=1),
        Contender("diff -rq", ["diff", "-rq", *trees], status=1),
    ], check=lambda output: len(output.splitlines()) == CHANGED)
