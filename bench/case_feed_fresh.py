"""A fresh install from nginx on loopback, beside `curl | tar --zstd -x` and a sync."""
import os
from functools import partial
from pathlib import Path

from case_compact import chosen_pairs
from feed_builds import chosen_builds
from feeds import Site
from measure import Bench, Contender

UNPACK = 'mkdir "$2" && curl -sSf "$1" | tar --zstd -x -C "$2" && sync -f "$2"'


def set_aside(folder: Path) -> None:
    """Not removed, since ext4 is slow to create files for a while after many were deleted."""
    if folder.exists():
        folder.rename(folder.with_name(f"used-{len(os.listdir(folder.parent))}"))
    os.sync()


def race(bench: Bench, site: Site, title: str, build: Path) -> None:
    def is_installed(name: str, _output: bytes) -> bool:
        site.check(name, build)
        return True

    site.publish(build, 0)
    site.pack(build)
    with site.serving() as url:
        ours = Contender("shipdiff update", site.update_command(url, "ours"),
                         prepare=partial(set_aside, site.folder / "ours"),
                         check=partial(is_installed, "ours"))
        peer = Contender("curl \\| tar --zstd -x; sync",
                         ["sh", "-c", UNPACK, "sh", f"{url}/{site.archive.name}",
                          site.folder / "tar"],
                         prepare=partial(set_aside, site.folder / "tar"))
        bench.race(f"{title}: a fresh install, whose ratio is to be at most 2", [ours, peer],
                   partial(is_installed, "tar"), warm_up=False)


def run(bench: Bench) -> None:
    if os.environ.get("BENCH_PAIRS"):
        for pair in chosen_pairs(bench):
            if (pair / "new").is_dir():
                with Site(bench) as site:
                    race(bench, site, pair.name, pair / "new")
        return
    for kind in chosen_builds():
        with Site(bench) as site:
            race(bench, site, kind.title, kind(site.folder / "build").root)
