"""Compact patches beside other delta tools: size, and the time and memory to build and to apply.

BENCH_PAIRS is a folder of NAME/old and NAME/new; without it, one pair is generated.
BENCH_ONLY names the pairs to run, and BENCH_PEERS the other tools, or `none`.
"""
import gzip
import os
import random
import struct
import subprocess
import sys
from pathlib import Path

from delta_tools import Tool, chosen_peers, shipdiff_levels
from measure import Bench, Contender, Sample, remove_folder, run_once


def linked(functions: dict[int, tuple[bytes, int]]) -> bytes:
    """Like machine code: each body ends in a call, whose distance changes as code is added."""
    starts, size = {}, 0
    for number, (body, _) in sorted(functions.items()):
        starts[number], size = size, size + len(body) + 5
    return b"".join(body + b"\xe8" + struct.pack("<i", starts[callee] - starts[number] - len(body) - 5)
                    for number, (body, callee) in sorted(functions.items()))


def generated_release(root: Path) -> None:
    """A program with moved addresses, renamed and edited scripts, and compressed text."""
    rng = random.Random(4)
    opcodes = [rng.randbytes(rng.randint(1, 5)) for _ in range(500)]
    words = [bytes(rng.choices(range(97, 123), k=rng.randint(2, 9))) for _ in range(3000)]

    def function() -> tuple[bytes, int]:
        return b"".join(rng.choices(opcodes, k=12)), 2 * rng.randrange(2000) * 50

    def line() -> bytes:
        return b" ".join(rng.choices(words, k=8)) + b"\n"

    functions = {2 * number: function() for number in range(100_000)}
    texts = [[line() for _ in range(1000)] for _ in range(40)]
    for version, side in enumerate(("old", "new")):
        (root / side).mkdir()
        (root / side / "game").write_bytes(linked(functions))
        for number, text in enumerate(texts):
            if number % 4:
                (root / side / f"script{number}-1.{version}.lua").write_bytes(b"".join(text))
            else:
                (root / side / f"level{number}.gz").write_bytes(gzip.compress(b"".join(text), mtime=0))
            for _ in range(20):
                text[rng.randrange(len(text))] = line()
        functions.update({2 * rng.randrange(100_000) + 1: function() for _ in range(500)})


def chosen_pairs(bench: Bench) -> list[Path]:
    folder = os.environ.get("BENCH_PAIRS")
    if not folder:
        return [bench.dataset(generated_release)]
    pairs = {old.parent.name: old.parent for old in sorted(Path(folder).resolve().glob("*/old"))}
    names = os.environ.get("BENCH_ONLY", "").split() or list(pairs)
    if not names or set(names) - set(pairs):
        sys.exit(f"the pairs in {folder} are: {', '.join(pairs) or 'none'}")
    return [pairs[name] for name in names]


def size_of(patch: Path) -> int:
    return sum(path.stat().st_size for path in (patch, *patch.rglob("*")) if path.is_file())


def columns(samples: list[Sample]) -> str:
    return (f"{min(sample.seconds for sample in samples):.2f} s "
            f"| {max(sample.peak_kib for sample in samples) / 1024:.0f} MiB")


def build_and_apply(tool: Tool, pair: Path, scratch: Path) -> tuple[int, Sample, Sample]:
    """Ends the benchmark unless the patch gives the new tree."""
    old, new, patch, out = pair / "old", pair / "new", scratch / "patch", scratch / "out"
    remove_folder(scratch)
    scratch.mkdir(parents=True)
    built = run_once(Contender(tool.label, tool.build(old, new, patch)))
    if tool.in_place:
        subprocess.run(["cp", "-a", "--reflink=auto", old, out], check=True)
    applied = run_once(Contender(tool.label, tool.apply(old, patch, out), prepare=os.sync))
    if not tool.is_right(old, new, out):
        sys.exit(f"{tool.label} did not reproduce {new}")
    size = size_of(patch)
    remove_folder(scratch)
    return size, built, applied


def compare_tools(bench: Bench, title: str, pair: Path, tools: list[Tool], runs: int) -> None:
    """The tools take turns, so that a busy moment does not fall on one alone."""
    rounds = [[build_and_apply(tool, pair, bench.data / "compact") for tool in tools]
              for _ in range(runs)]
    print(f"\n{title}\n\n| tool | bytes | build | peak memory | apply | peak memory |\n"
          "|---|--:|--:|--:|--:|--:|")
    for tool, results in zip(tools, zip(*rounds)):
        sizes, builds, applies = map(list, zip(*results))
        print(f"| `{tool.label}` | {max(sizes):,} | {columns(builds)} | {columns(applies)} |",
              flush=True)


def run(bench: Bench) -> None:
    tools = shipdiff_levels(bench.program) + chosen_peers()
    for pair in chosen_pairs(bench):
        compare_tools(bench, pair.name, pair, tools, bench.runs)
