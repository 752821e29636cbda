"""The memory and disk space that `update` takes on the game of 10 GB. It needs 55 GB of disk."""
import os
import shutil
import threading
from pathlib import Path
from typing import Optional

from case_compact_game import whole_game
from feeds import MB, Cost, Site, bytes_in, flip_byte, heading, row
from measure import Bench

MOST_MIB = 128


def disk_use(folder: Path) -> int:
    """Files come and go meanwhile, and one that is moved may be met twice."""
    sizes = {}
    for parent, _, names in os.walk(folder):
        for name in names:
            try:
                status = os.lstat(os.path.join(parent, name))
            except FileNotFoundError:
                continue
            sizes[status.st_ino] = status.st_blocks * 512
    return sum(sizes.values())


def watched_update(site: Site, build: Path, *options: str) -> tuple[Cost, int]:
    """Also gives the most that the install's folder grew by, in samples."""
    install, ended = site.folder / "game", threading.Event()
    uses = [disk_use(install)]

    def watch() -> None:
        while not ended.wait(0.2):
            uses.append(disk_use(install))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        cost = site.update("game", *options)
    finally:
        ended.set()
        watcher.join()
    uses.append(disk_use(install))
    site.check("game", build)
    return cost, max(uses) - uses[0]


def report(way: str, measured: tuple[Cost, int], changed: int,
           most_sent: Optional[int] = None) -> None:
    cost, growth = measured
    row(f"{way}: bytes, in {cost.requests:,} requests and {cost.sample.seconds:.0f} s", cost.sent,
        most_sent)
    row("peak memory, MiB", cost.sample.peak_kib // 1024, MOST_MIB)
    row(f"peak extra space, over the {changed:,} bytes of the files that change", growth / changed)


def run(bench: Bench) -> None:
    game = bench.dataset(whole_game)
    old, new = game / "old", game / "new"
    with Site(bench) as site:
        heading(f"A game of {bytes_in(old) / 1e9:.2g} GB, one run, with "
                f"{shutil.disk_usage(site.folder).free / 1e9:.0f} GB free")
        site.publish(old, 0)
        report("nothing", watched_update(site, old), bytes_in(old))
        space_of_one = bytes_in(site.feed)
        site.publish(new, 1)
        row("the space of two versions, over that of one", bytes_in(site.feed) / space_of_one)
        report("the version before", watched_update(site, new), bytes_in(new),
               site.patch_bytes() + 8192)
        damaged = site.folder / "game/pak0.pak"
        flip_byte(damaged)
        report("one wrong byte, with `--repair`", watched_update(site, new, "--repair"),
               damaged.stat().st_size, 2 * MB)
