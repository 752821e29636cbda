"""How the time and memory of a comparison grow with ten times the files."""
from dataclasses import replace
from pathlib import Path

from measure import Bench
from trees import CHANGED, FILES, FOLDERS, has_lines, shipdiff_diff, small_trees, write_small_pair

GROWTH = 10


def million_files(root: Path) -> None:
    write_small_pair(root, GROWTH * FOLDERS)


def run(bench: Bench) -> None:
    many, few = bench.dataset(million_files), bench.dataset(small_trees)
    bench.race("small files, 1% changed", [
        replace(shipdiff_diff(bench, many), label=f"shipdiff diff, {GROWTH * FILES:,} files",
                check=has_lines(GROWTH * CHANGED)),
        replace(shipdiff_diff(bench, few), label=f"shipdiff diff, {FILES:,} files"),
    ], check=has_lines(CHANGED))
