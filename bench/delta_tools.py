"""How each delta tool builds and applies a patch between two trees, and how its result is checked."""
import hashlib
import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from measure import CORES, Command

# xdelta3 is slow on a base much smaller than its window, and misses matches in a larger one.
SMALLEST_WINDOW, LARGEST_WINDOW = 1 << 19, 1 << 30


def files(root: Path) -> set[Path]:
    """Regular files only, since no peer carries symlinks."""
    return {path.relative_to(root) for path in root.rglob("*")
            if path.is_file() and not path.is_symlink()}


def digests(root: Path) -> dict[Path, bytes]:
    def digest(path: Path) -> bytes:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    return {name: digest(root / name) for name in sorted(files(root))}


def new_contents(old: Path, new: Path) -> dict[Path, bytes]:
    """The files whose content is nowhere in `old`: moves and copies are free."""
    known = set(digests(old).values())
    return {name: digest for name, digest in digests(new).items() if digest not in known}


def is_whole_tree(_old: Path, new: Path, out: Path) -> bool:
    return digests(out) == digests(new)


def has_new_contents(old: Path, new: Path, out: Path) -> bool:
    return digests(out) == new_contents(old, new)


@dataclass(frozen=True)
class Tool:
    """`build` and `apply` may prepare, untimed, and return the command to time."""
    label: str
    build: Callable[[Path, Path, Path], Command]  # old, new, patch
    apply: Callable[[Path, Path, Path], Command]  # old, patch, out
    in_place: bool = False  # `out` starts as a copy of `old`
    is_right: Callable[[Path, Path, Path], bool] = is_whole_tree  # old, new, out


def shipdiff_levels(program: Path) -> list[Tool]:
    def level(flag: str) -> Tool:
        return Tool(f"shipdiff {flag}",
                    lambda old, new, patch: [program, "build", "-q", flag, old, new, "-o", patch],
                    lambda _old, patch, out: [program, "apply", "-q", patch, out], in_place=True)
    return [level("--compact"), level("--compact=max")]


def synced(command: Command, out: Path) -> Command:
    return ["sh", "-c", '"$@" && sync -f "$0"', out, *command]


def file_by_file(label: str, encode: str, decode: str) -> Tool:
    """For a tool that takes one file and its base. An added file is compressed by zstd instead.

    Finding the changed files is not timed, and the size holds no list of them. Peak memory is that
    of the largest process.
    """
    def on_every_core(names: list[Path], old: Path, source: Path, target: Path, with_base: str,
                      alone: str) -> Command:
        bases, jobs = files(old), target.with_suffix(".jobs")
        with open(jobs, "wb") as file:
            for name in sorted(names, key=lambda name: -(source / name).stat().st_size):
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                base_size = (old / name).stat().st_size if name in bases else 0
                words = [word.format(base=old / name, source=source / name, target=target / name,
                                     window=min(max(base_size, SMALLEST_WINDOW), LARGEST_WINDOW))
                         for word in (with_base if base_size else alone).split()]
                file.write(os.fsencode(shlex.join(words)) + b"\0")
        return ["xargs", "-0", "-r", "-a", jobs, "-n1", f"-P{CORES}", "sh", "-c"]

    def build(old: Path, new: Path, patch: Path) -> Command:
        return on_every_core(list(new_contents(old, new)), old, new, patch, encode,
                             "zstd -q -19 {source} -o {target}")

    def apply(old: Path, patch: Path, out: Path) -> Command:
        out.mkdir()
        return synced(on_every_core(sorted(files(patch)), old, patch, out, decode,
                                    "zstd -q -d {source} -o {target}"), out)

    return Tool(label, build, apply, is_right=has_new_contents)


PEERS = {
    "zstd": file_by_file("zstd -19 --patch-from", "zstd -q -19 --patch-from={base} {source} -o {target}",
                         "zstd -q -d --long=31 --patch-from={base} {source} -o {target}"),
    "xdelta3": file_by_file("xdelta3 -9",
                            "xdelta3 -e -9 -A -D -B {window} -s {base} {source} {target}",
                            "xdelta3 -d -D -R -s {base} {source} {target}"),
    "bsdiff": file_by_file("bsdiff", "bsdiff {base} {source} {target}",
                           "bspatch {base} {target} {source}"),
    "hdiffz": Tool("hdiffz -m-6 -SD -c-lzma2-9-64m",
                   lambda old, new, patch: ["hdiffz", "-m-6", "-SD", "-c-lzma2-9-64m", f"-p-{CORES}",
                                            "-d", old, new, patch],
                   lambda old, patch, out: synced(["hpatchz", old, patch, out], out)),
}


def chosen_peers() -> list[Tool]:
    names = os.environ.get("BENCH_PEERS", "").split() or [name for name in PEERS if shutil.which(name)]
    if names == ["none"]:
        return []
    for name in names:
        if name not in PEERS:
            sys.exit(f"there is no peer {name}; there are: {', '.join(PEERS)}, none")
        if not shutil.which(name):
            sys.exit(f"{name} is not on PATH")
    return [PEERS[name] for name in names]
