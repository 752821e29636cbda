"""Comparing two trees of many small files."""
from measure import Bench, Contender
from trees import CHANGED, SMALL_TITLE, gnu_diff, has_lines, shipdiff_diff, small_trees


def run(bench: Bench) -> None:
    root = bench.dataset(small_trees)
    old, new = root / "old", root / "new"
    bench.race(SMALL_TITLE, [
        shipdiff_diff(bench, root),
        shipdiff_diff(bench, root, "--jobs", "1"),
        Contender("git diff --no-index", ["git", "diff", "--no-index", "--name-status", old, new],
                  status=1),
        Contender("rsync -rnc", ["rsync", "-rnc", "--out-format=%n", f"{new}/", old]),
        gnu_diff(root),
    ], check=has_lines(CHANGED))
