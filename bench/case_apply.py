"""Applying a patch, synced: many small files, and one that is far larger than memory allows."""
import filecmp
import os
import random
import shutil
import subprocess
from pathlib import Path

from measure import Bench, Contender, remove_folder

FILES = 10_000
HUGE_BYTES = 5 << 30


def many_files(root: Path) -> None:
    """Every file differs between old and new. `empty` is the base of a patch that only adds."""
    rng = random.Random(2)
    (root / "empty").mkdir()
    for side in "old", "new":
        for number in range(FILES):
            path = root / side / f"set{number // 100:03}/asset{number:05}.dat"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(rng.randbytes(rng.randint(100, 4000)))


def huge_file(root: Path) -> None:
    block = random.Random(3).randbytes(1 << 20)
    (root / "empty").mkdir()
    (root / "new").mkdir()
    with open(root / "new/world.dat", "wb") as file:
        for _ in range(HUGE_BYTES // len(block)):
            file.write(block)


def race_with_cp(bench: Bench, title: str, root: Path, base: str) -> None:
    patch, install, new = root / "patch", root / "install", root / "new"
    subprocess.run([bench.program, "build", "-q", root / base, new, "-o", patch, "--overwrite"],
                   check=True)

    def reset() -> None:
        remove_folder(install)
        shutil.copytree(root / base, install)
        os.sync()

    def is_new(_: bytes) -> bool:
        return all(filecmp.cmp(path, install / path.relative_to(new), shallow=False)
                   for path in new.rglob("*.dat"))

    copy = ["sh", "-c", 'cp -r "$1/." "$2" && sync', "sh", new, install]
    bench.race(title, [
        Contender("shipdiff apply", [bench.program, "apply", patch, install], prepare=reset),
        Contender("cp -r && sync", copy, prepare=reset),
    ], check=is_new)
    remove_folder(install)
    remove_folder(patch)


def run(bench: Bench) -> None:
    many = bench.dataset(many_files)
    race_with_cp(bench, f"{FILES:,} small files added", many, "empty")
    race_with_cp(bench, f"{FILES:,} small files replaced", many, "old")
    race_with_cp(bench, "one file of 5 GiB added", bench.dataset(huge_file), "empty")
