"""Comparing two zips in which nearly every member has the same stored bytes."""
import random
import zipfile
from pathlib import Path

from measure import Bench, Contender, scaled
from trees import (FILES_PER_FOLDER, MIB, file_name, folder_name, shipdiff_diff,
                   with_last_byte_changed, write_both_sides)

CHANGED = 10
MEMBERS = CHANGED * scaled(20_000)


def write_zip(side: Path) -> None:
    """Members of 100 to 2,000 bytes of text, deflated."""
    rng = random.Random(6)
    words = [bytes(rng.choices(range(97, 123), k=rng.randint(2, 9))) for _ in range(200)]
    text = b" ".join(rng.choices(words, k=MIB // 4))
    with zipfile.ZipFile(side / "data.zip", "w") as archive:
        for number in range(MEMBERS):
            start = rng.randrange(MIB)
            content = text[start:start + rng.randint(100, 2000)]
            if side.name == "new" and number % (MEMBERS // CHANGED) == 0:
                content = with_last_byte_changed(content)
            name = f"{folder_name(number // FILES_PER_FOLDER)}/{file_name(number)}"
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def many_members(root: Path) -> None:
    write_both_sides(write_zip, root)


def run(bench: Bench) -> None:
    root = bench.dataset(many_members)
    bench.race(f"a zip of {MEMBERS:,} members, {CHANGED} changed", [
        shipdiff_diff(bench, root),
        Contender("unzip -tq", ["unzip", "-tq", root / "new/data.zip"],
                  check=lambda output: output.startswith(b"No errors")),
    ], check=lambda output: output.count(b"/asset") == CHANGED)
