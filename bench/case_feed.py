"""What a feed costs in requests, bytes and space, each beside its target. nginx's log counts.

With BENCH_PAIRS, it publishes those pairs in place of the generated builds.
"""
import os
import random
from pathlib import Path

from case_compact import chosen_pairs
from feed_builds import Build, SmallFiles, chosen_builds
from feeds import KB, MB, Site, bytes_in, flip_byte, heading, row
from measure import Bench, scaled

BEHIND = 10


def current_and_one_behind(site: Site, build: Path) -> None:
    cost = site.checked_update("one-behind", build)
    row("the version before: requests", cost.requests, 4)
    row(f"bytes beyond the patch's {site.patch_bytes():,}", cost.sent - site.patch_bytes(), 8 * KB)
    cost = site.update("one-behind")
    row("the current version: requests", cost.requests, 1)
    row("bytes", cost.sent, 2 * KB)


def first_version(site: Site, build: Path, install: str) -> None:
    site.publish(build, 0)
    row("nothing, at the first version: ratio to `tar` with `zstd -9`",
        site.checked_update(install, build).sent / site.pack(build), 1.15)


def last_version(site: Site, build: Path, has_small_files: bool = False) -> int:
    cost, packed = site.checked_update("fresh", build), site.pack(build)
    row(f"nothing, at the last version: ratio to the tar's {packed:,}", cost.sent / packed, 1.15)
    row("requests", cost.requests, 1999 if has_small_files else None)
    row("the ratio from a server without Range",
        site.checked_update("no-range", build, ranges=False).sent / packed)
    return cost.sent


def history(site: Site, build: Build) -> None:
    heading(f"{build.title}; {BEHIND + 1} versions that change 2% each")
    first_version(site, build.root, "ten-behind")
    space_of_one, patches = bytes_in(site.feed), 0
    for version in range(1, BEHIND + 1):
        if version == BEHIND:
            row("the space of ten versions, over that of one",
                bytes_in(site.feed) / space_of_one, 2)
            site.update("one-behind")
        build.change()
        site.publish(build.root, version)
        patches += site.patch_bytes()
    fresh = last_version(site, build.root, isinstance(build, SmallFiles))
    current_and_one_behind(site, build.root)
    cost = site.checked_update("ten-behind", build.root)
    row(f"ten behind: ratio to the ten patches' {patches:,}", cost.sent / patches, 1.1)
    row("ratio to a fresh install", cost.sent / fresh, 1)


def repair(site: Site) -> None:
    build = site.folder / "build"
    build.mkdir()
    (build / "world").write_bytes(random.Random(1).randbytes(scaled(100 * MB)))
    site.publish(build, 0)
    heading(f"One wrong byte in a file of {scaled(100 * MB) / MB:.0f} MB, with `--repair`")
    (site.folder / "copy").mkdir()
    for figure, ranges in ("bytes", True), ("bytes from a server without Range", False):
        (site.folder / "copy/world").write_bytes((build / "world").read_bytes())
        flip_byte(site.folder / "copy/world")
        row(figure, site.checked_update("copy", build, "--repair", ranges=ranges).sent,
            2 * MB if ranges else None)


def real_pair(site: Site, pair: Path) -> None:
    heading(pair.name)
    first_version(site, pair / "old", "one-behind")
    site.publish(pair / "new", 1)
    last_version(site, pair / "new")
    current_and_one_behind(site, pair / "new")


def run(bench: Bench) -> None:
    if os.environ.get("BENCH_PAIRS"):
        for pair in chosen_pairs(bench):
            if (pair / "old").is_dir():
                with Site(bench) as site:
                    real_pair(site, pair)
        return
    for kind in chosen_builds():
        with Site(bench) as site:
            history(site, kind(site.folder / "build"))
    with Site(bench) as site:
        repair(site)
