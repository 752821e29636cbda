"""Taking a snapshot of a few large files, beside the hash alone."""
import subprocess
import sys
from pathlib import Path

from measure import Bench, Contender
from trees import LARGE_FILES, LARGE_TITLE, has_lines, large_files


def run(bench: Bench) -> None:
    tree, snapshot = bench.dataset(large_files) / "old", bench.data / "large.snapshot"
    files = sorted(tree.iterdir())
    sha256 = [sys.executable, "-S", Path(__file__).with_name("sha256.py")]

    def matches_tree(_: bytes) -> bool:
        return subprocess.run([bench.program, "diff", "-q", snapshot, tree], check=False).returncode == 0

    bench.race(LARGE_TITLE, [
        Contender("shipdiff snapshot", [bench.program, "snapshot", tree, "-o", snapshot],
                  prepare=lambda: snapshot.unlink(missing_ok=True), check=matches_tree),
        Contender("OpenSSL, reading the files", [*sha256, *files]),
        Contender("OpenSSL alone", [*sha256, "--no-read", *files]),
    ], check=has_lines(LARGE_FILES))
