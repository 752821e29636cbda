"""Building a patch in folder form when every file has changed."""
import os

from measure import Bench, Contender, remove_folder
from trees import FILES, rewritten_files, small_trees


def run(bench: Bench) -> None:
    old, new = bench.dataset(small_trees) / "old", bench.dataset(rewritten_files)
    out = bench.data / "build-output"

    def reset() -> None:
        remove_folder(out)
        os.sync()

    def holds_every_file(_: bytes) -> bool:
        return sum(name.endswith(".dat") for _, _, names in os.walk(out) for name in names) == FILES

    bench.race(f"{FILES:,} small files, all changed", [
        Contender("shipdiff build", [bench.program, "build", old, new, "-o", out], prepare=reset),
        Contender("cp -r", ["cp", "-r", new, out], prepare=reset),
    ], check=holds_every_file)
    reset()
