"""Comparing one huge file, which the cores must share."""
from functools import partial
from pathlib import Path

from measure import Bench, scaled
from trees import gnu_diff, has_lines, shipdiff_diff, write_both_sides, write_large

HUGE_MIB = scaled(2048)


def one_huge_file(root: Path) -> None:
    write_both_sides(partial(write_large, 1, HUGE_MIB), root)


def run(bench: Bench) -> None:
    root = bench.dataset(one_huge_file)
    bench.race(f"one file of {HUGE_MIB:,} MiB, one byte changed", [
        shipdiff_diff(bench, root),
        shipdiff_diff(bench, root, "--jobs", "1"),
        gnu_diff(root),
    ], check=has_lines(1))
