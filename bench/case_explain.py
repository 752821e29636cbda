"""Explaining every change of a release, beside diffoscope.

BENCH_PAIRS and BENCH_ONLY choose the pairs, as for `compact`. diffoscope takes minutes on programs,
so there is one round, and no untimed one.
"""
import shutil
import sys
from pathlib import Path

from case_compact import chosen_pairs
from measure import Bench, Contender


def race(bench: Bench, pair: Path) -> None:
    sizes: list[int] = []

    def says_something(output: bytes) -> bool:
        sizes.append(len(output))
        return len(output) > 0

    old, new = pair / "old", pair / "new"
    Bench(bench.program, bench.data, runs=1).race(pair.name, [
        Contender("shipdiff diff --patch", [bench.program, "diff", "-q", old, new, "--patch"], 1),
        Contender("diffoscope", ["diffoscope", "--exclude-directory-metadata=recursive",
                                 "--text", "-", old, new], 1),
    ], check=says_something, warm_up=False)
    print(f"\nThey print {sizes[0]:,} and {sizes[1]:,} bytes.", flush=True)


def run(bench: Bench) -> None:
    if not shutil.which("diffoscope"):
        sys.exit("diffoscope is not on PATH")
    for pair in chosen_pairs(bench):
        race(bench, pair)
