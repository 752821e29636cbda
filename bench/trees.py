"""The generated trees that several cases share, and the commands that compare them."""
import os
import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Callable

from measure import Bench, Contender, scaled

FILES_PER_FOLDER = 100
FOLDERS = scaled(1000)
FILES = FOLDERS * FILES_PER_FOLDER
CHANGED = FOLDERS
MIB = 1 << 20
LARGE_FILES = 8
LARGE_MIB = scaled(256)
LARGE_TITLE = f"{LARGE_FILES} files of {LARGE_MIB} MiB"
SMALL_TITLE = f"{FILES:,} small files, {CHANGED:,} changed"


def folder_name(folder: int) -> str:
    return f"area{folder // 32:02}/set{folder:04}"


def file_name(number: int) -> str:
    return f"asset{number:06}.dat"


def is_changed(number: int) -> bool:
    """One file in each folder, at a place that varies."""
    folder, place = divmod(number, FILES_PER_FOLDER)
    return place == folder % FILES_PER_FOLDER


def with_last_byte_changed(content: bytes) -> bytes:
    """The size stays, so only reading to the end finds the change."""
    return content[:-1] + bytes([content[-1] ^ 1])


def write_folder(root: Path, changes: Callable[[int], bool], folder: int) -> None:
    """Files of 100 to 4,000 bytes, which depend only on their number and on `changes`."""
    rng = random.Random(folder)
    path = root / folder_name(folder)
    path.mkdir(parents=True)
    parent = os.open(path, os.O_RDONLY)
    for number in range(folder * FILES_PER_FOLDER, (folder + 1) * FILES_PER_FOLDER):
        content = rng.randbytes(rng.randint(100, 4000))
        file = os.open(file_name(number), os.O_WRONLY | os.O_CREAT, 0o644, dir_fd=parent)
        os.write(file, with_last_byte_changed(content) if changes(number) else content)
        os.close(file)
    os.close(parent)


def never(_number: int) -> bool:
    return False


def always(_number: int) -> bool:
    return True


def write_small(root: Path, changes: Callable[[int], bool], folders: int) -> None:
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(write_folder, root, changes), range(folders), chunksize=32))


def write_small_pair(root: Path, folders: int) -> None:
    write_small(root / "old", never, folders)
    write_small(root / "new", is_changed, folders)


def write_both_sides(write: Callable[[Path], None], root: Path) -> None:
    sides = [root / "old", root / "new"]
    for side in sides:
        side.mkdir()
    with ProcessPoolExecutor(len(sides)) as pool:
        list(pool.map(write, sides))


def write_large(files: int, mib: int, side: Path) -> None:
    """No two files are equal. The new side differs in the last byte of the last file."""
    for number in range(files):
        block = random.Random(number).randbytes(MIB)
        differs = side.name == "new" and number == files - 1
        with open(side / f"world{number}.dat", "wb") as file:
            for _ in range(mib - 1):
                file.write(block)
            file.write(with_last_byte_changed(block) if differs else block)


def small_trees(root: Path) -> None:
    write_small_pair(root, FOLDERS)


def rewritten_files(root: Path) -> None:
    """One tree: the old side of `small_trees` with every file changed."""
    write_small(root, always, FOLDERS)


def large_files(root: Path) -> None:
    write_both_sides(partial(write_large, LARGE_FILES, LARGE_MIB), root)


def has_lines(count: int) -> Callable[[bytes], bool]:
    return lambda output: len(output.splitlines()) == count


def shipdiff_diff(bench: Bench, root: Path, *options: str) -> Contender:
    return Contender(" ".join(["shipdiff diff", *options]),
                     [bench.program, "diff", *options, root / "old", root / "new"], status=1)


def gnu_diff(root: Path) -> Contender:
    return Contender("diff -rq", ["diff", "-rq", root / "old", root / "new"], status=1)
