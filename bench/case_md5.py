"""Listing the MD5 of a platform's bundles."""
import random
from pathlib import Path

from measure import Bench, Contender

BUNDLES = 128
BUNDLE_BYTES = 16 << 20


def bundles(root: Path) -> None:
    block = random.Random(4).randbytes(BUNDLE_BYTES)
    (root / "Android").mkdir()
    for number in range(BUNDLES):
        (root / f"Android/{number:03}.assetbundle").write_bytes(block[number:] + block[:number])


def run(bench: Bench) -> None:
    root = bench.dataset(bundles)
    bench.race(f"{BUNDLES} bundles, {BUNDLES * BUNDLE_BYTES >> 30} GiB", [
        Contender("shipdiff bundles md5", [bench.program, "bundles", "md5", root, "--platform", "Android"]),
        Contender("md5sum", ["md5sum", *sorted(root.glob("Android/*.assetbundle"))]),
    ], check=lambda output: b"%d bundles" % BUNDLES in output or len(output.splitlines()) == BUNDLES)
