"""Pairing 50,000 adds with 50,000 deletes whose names tell nothing, and a tenth as many."""
import json
import random
from pathlib import Path

from measure import Bench, Contender, scaled

FILES = scaled(50_000)
HEADING = b"every file of this build starts with the same words\n" * 4


def write_renamed(root: Path, files: int) -> None:
    """Each file is named by a hash, and is edited in one line."""
    rng = random.Random(files)
    for side in "old", "new":
        (root / side).mkdir()
    for _ in range(files):
        lines = [rng.randbytes(24).hex() for _ in range(20)]
        for side in "old", "new":
            lines[10] = rng.randbytes(24).hex()
            name = f"{rng.randbytes(16).hex()}.txt"
            (root / side / name).write_bytes(HEADING + "\n".join(lines).encode())


def renamed_files(root: Path) -> None:
    write_renamed(root, FILES)


def fewer_renamed_files(root: Path) -> None:
    write_renamed(root, FILES // 10)


def pairs_nearly_all_and_rightly(output: bytes) -> bool:
    rows = [json.loads(line) for line in output.splitlines()]
    paired = [row for row in rows if "pair" in row]
    return (len(paired) >= 0.99 * len(rows)
            and all(row["summary"] == "+1 -1 lines" for row in paired))


def run(bench: Bench) -> None:
    def explain(root: Path, files: int) -> Contender:
        return Contender(f"shipdiff diff --explain --json, {files:,} renamed files",
                         [bench.program, "diff", "-q", root / "old", root / "new", "--explain",
                          "--json"], status=1)

    bench.race("files named by hash, each edited", [
        explain(bench.dataset(renamed_files), FILES),
        explain(bench.dataset(fewer_renamed_files), FILES // 10),
    ], check=pairs_nearly_all_and_rightly)
