"""Comparing a few large files."""
from measure import Bench
from trees import LARGE_TITLE, gnu_diff, has_lines, large_files, shipdiff_diff


def run(bench: Bench) -> None:
    root = bench.dataset(large_files)
    bench.race(f"{LARGE_TITLE}, one byte changed", [shipdiff_diff(bench, root), gnu_diff(root)],
               check=has_lines(1))
