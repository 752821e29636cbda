"""How soon the browser answers a key, and with how many bytes, on a million entries."""
import hashlib
import os
import random
import select
import statistics
import sys
import tempfile
import time
from pathlib import Path

from measure import Bench
from trees import FILES_PER_FOLDER

sys.path.append(str(Path(__file__).parent.parent / "tests" / "screen"))
from rawpty import CURSOR_MOVE, FIRST_SCREEN, PATIENCE_SECONDS, SCROLL, Pty  # noqa: E402

ENTRIES = 1_000_000
CHANGES = 200_000
STEPS = 120  # of a walk: across several folders


def million_snapshots(root: Path) -> None:
    """Of ten changes, one is an add, one a delete, one a move, and the rest are replaces."""
    changed = random.Random(1).sample(range(ENTRIES), CHANGES)
    kinds = {number: index % 10 for index, number in enumerate(changed)}

    def line(number: int, stem: str, version: int) -> str:
        folder = number // FILES_PER_FOLDER
        digest = hashlib.sha256(b"%d %d" % (number, version)).hexdigest()
        return (f'<File Path="area{folder // 100:02}/set{folder:04}/{stem}{number:06}.dat" '
                f'Size="{100 + number * 7919 % 100_000}" Hash="{digest}"/>\n')

    with open(root / "old.xml", "w") as old, open(root / "new.xml", "w") as new:
        for file in old, new:
            file.write('<ShipdiffSnapshot Format="1" Name="game">\n')
        for number in range(ENTRIES):
            kind = kinds.get(number, -1)
            if kind != 0:
                old.write(line(number, "asset", 0))
            if kind != 1:
                new.write(line(number, "moved" if kind == 2 else "asset", kind > 2))
        for file in old, new:
            file.write("</ShipdiffSnapshot>\n")


def answer_time(pty: Pty, key: str) -> float:
    """Milliseconds to the first byte of the answer: a screen is sent only once it is complete."""
    start = time.perf_counter()
    pty.write(key)
    if not select.select([pty.master], [], [], PATIENCE_SECONDS)[0]:
        sys.exit(f"{key!r} got no answer")
    return (time.perf_counter() - start) * 1000


def play_round(pty: Pty, times: dict[str, list[float]]) -> None:
    def timed(label: str, key: str, typed: str = "") -> None:
        pty.press(typed)
        times.setdefault(label, []).append(answer_time(pty, key))
        pty.settle()

    timed("move to the end", "G")
    timed("move to the top", "g")
    for _ in range(4):
        timed("move down", "j")
        timed("hold back, put in", " ")
        timed("mark as reviewed", "r")
        timed("undo", "u")
    pty.write(" ")
    time.sleep(0.03)
    pty.drain()
    times.setdefault("decide 30 ms after deciding", []).append(answer_time(pty, " "))
    pty.settle()
    timed("find the last folder", "\r", "/\x15set9999")
    timed("filter by text", "\r", "&\x15asset12")
    timed("decide while filtered", " ", "3")
    timed("filter by state", "\r", "&\x15unreviewed")
    timed("mark a line out of the filter", "r")
    pty.press("s")
    timed("the same while sorted", "r")
    pty.press("s")
    timed("drop the filter", "\r", "&\x15")
    timed("sort by cost", "s")
    timed("decide while sorted", " ")
    timed("sort by path", "s")
    timed("exclude all", "\r", "-*")
    timed("decide after exclude all", " ", "3")
    pty.press("uu")


def count_bytes(pty: Pty) -> list[tuple[str, int, list[int]]]:
    """Each kind of answer, its limit and its sizes. The browser has just come to rest."""
    start = len(pty.sent)
    panes = len(pty.press("\f"))
    moves, scrolls = [], []
    for pane in "123":
        pty.press(pane + "g")
        for key in "jk":
            moved, scrolled = pty.walk(key * STEPS)
            moves += moved
            scrolls += scrolled
    return [("first screen", FIRST_SCREEN, [panes]),
            ("the same, with the progress shown before it", FIRST_SCREEN, [start]),
            ("cursor move", CURSOR_MOVE, moves), ("scroll", SCROLL, scrolls)]


def run(bench: Bench) -> None:
    root = bench.dataset(million_snapshots)
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory(dir=bench.data) as scratch:
        command = [bench.program, root / "old.xml", root / "new.xml", "--review", "review"]
        pty = Pty(command, Path(scratch), {**os.environ, "TERM": "xterm-256color",
                                           "LC_ALL": "C.UTF-8"})
        start = time.perf_counter()  # it has just been forked
        try:
            pty.see("Comparing")
            times["first screen"] = [(time.perf_counter() - start) * 1000]
            pty.see("in/out")
            pty.settle()
            answers = count_bytes(pty)
            for _ in range(bench.runs):
                play_round(pty, times)
        finally:
            pty.close()
    print(f"\nThe browser on {ENTRIES:,} entries, {CHANGES:,} changed\n\n"
          "| key | median | worst |\n|---|--:|--:|")
    for label, samples in times.items():
        print(f"| {label} | {statistics.median(samples):.1f} ms | {max(samples):.1f} ms |")
    print("\n| bytes sent | limit | median | worst |\n|---|--:|--:|--:|")
    for label, limit, sizes in answers:
        print(f"| {label} | {limit:,} | {statistics.median_low(sizes):,} | {max(sizes):,} |")
