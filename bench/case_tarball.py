"""Comparing two builds that come as .tar.zst, beside unpacking both and comparing the folders."""
import random
import shutil
import subprocess
from pathlib import Path

from measure import Bench, Contender, remove_folder, scaled
from trees import (FILES_PER_FOLDER, MIB, has_lines, is_changed, never, with_last_byte_changed,
                   write_both_sides, write_folder)

FOLDERS = scaled(50)
LARGE_FILES = 8
LARGE_MIB = scaled(64)
UNPACK_AND_DIFF = """
tar --zstd -xf "$1/old/build.tar.zst" -C "$2/old" &
tar --zstd -xf "$1/new/build.tar.zst" -C "$2/new" && wait $! || exit 2
diff -rq "$2/old" "$2/new"
"""


def write_tarball(side: Path) -> None:
    """Large files compress to about half. One of them changes, in its last byte."""
    build = side / "build"
    for folder in range(FOLDERS):
        write_folder(build, is_changed if side.name == "new" else never, folder)
    sixteen_values = bytes(range(16)) * 16
    for number in range(LARGE_FILES):
        content = random.Random(number).randbytes(LARGE_MIB * MIB).translate(sixteen_values)
        if side.name == "new" and number == 0:
            content = with_last_byte_changed(content)
        (build / f"world{number}.dat").write_bytes(content)
    subprocess.run(["tar", "--zstd", "-cf", side / "build.tar.zst", "-C", build, "."], check=True)
    shutil.rmtree(build)


def tarballs(root: Path) -> None:
    write_both_sides(write_tarball, root)


def run(bench: Bench) -> None:
    root = bench.dataset(tarballs)
    scratch = root / "unpacked"

    def clear() -> None:
        remove_folder(scratch)
        for side in "old", "new":
            (scratch / side).mkdir(parents=True)

    files = f"{FOLDERS * FILES_PER_FOLDER:,} small files and {LARGE_FILES} of {LARGE_MIB} MiB"
    bench.race(f"two .tar.zst of {files}", [
        Contender("shipdiff diff",
                  ["env", f"TMPDIR={scratch}", bench.program, "diff", root / "old/build.tar.zst",
                   root / "new/build.tar.zst"], status=1, prepare=clear),
        Contender("tar -x, twice at once; diff -rq",
                  ["sh", "-c", UNPACK_AND_DIFF, "sh", root, scratch], status=1, prepare=clear),
    ], check=has_lines(FOLDERS + 1))
    remove_folder(scratch)
