"""Comparing trees whose contents must come from the disk. Folders and inodes stay cached."""
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from measure import Bench
from trees import gnu_diff, has_lines, shipdiff_diff


def evict(tree: Path) -> None:
    """Only pages that are already on the disk go, and `Bench.dataset` has synced them all."""
    for _, _, names, folder in os.fwalk(tree):
        for name in names:
            file = os.open(name, os.O_RDONLY, dir_fd=folder)
            os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
            os.close(file)


def race_cold(bench: Bench, title: str, root: Path, changed: int) -> None:
    def evict_both() -> None:
        with ProcessPoolExecutor(2) as pool:
            list(pool.map(evict, [root / "old", root / "new"]))

    counts = (os.environ.get("BENCH_JOBS") or "1 2 4 8 16").split()
    contenders = [*(shipdiff_diff(bench, root, "--jobs", jobs) for jobs in counts),
                  shipdiff_diff(bench, root), gnu_diff(root)]
    bench.race(f"{title}, cold cache", [replace(each, prepare=evict_both) for each in contenders],
               check=has_lines(changed), warm_up=False)
