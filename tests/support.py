"""What the program tests share: running shipdiff, and trees and zips as plain values.

A tree is a dict from paths to contents:

    {"bin/game": Executable(b"..."), "readme.txt": b"hello", "latest": Link("bin/game"),
     "saves": EMPTY_FOLDER, "data.pk3": make_zip({"a.txt": b"a"})}

Paths are str, with bytes that are not UTF-8 spelled as os.fsdecode spells them.
"""
import io
import json
import os
import shutil
import signal
import stat
import subprocess
import tempfile
import unittest
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping, Union

SOURCE = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("SHIPDIFF", SOURCE / "_build/shipdiff")).resolve()
TIMEOUT_SECONDS = 60


def give_children_default_signals() -> None:
    """Undoes, for the programs that tests start, what `&`, nohup or a launcher did to signals.

    An ignored or blocked signal stays so across exec, but a caught one gets its default action.
    A handler that does nothing thus leaves this process as deaf as it was asked to be.
    """
    for number in signal.valid_signals():
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


give_children_default_signals()


@dataclass(frozen=True)
class Executable:
    data: bytes


@dataclass(frozen=True)
class Link:
    target: str


@dataclass(frozen=True)
class EmptyFolder:
    pass


EMPTY_FOLDER = EmptyFolder()
Content = Union[bytes, Executable, Link, EmptyFolder]
Tree = Mapping[str, Content]


def write_tree(root: Path, tree: Tree) -> Path:
    root.mkdir(parents=True, exist_ok=True)
    for name, content in tree.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, EmptyFolder):
            path.mkdir(exist_ok=True)
        elif isinstance(content, Link):
            path.symlink_to(content.target)
        elif isinstance(content, Executable):
            path.write_bytes(content.data)
            path.chmod(0o755)
        else:
            path.write_bytes(content)
    return root


def read_tree(root: Path) -> dict[str, Content]:
    """The inverse of write_tree. It ignores nothing, not even .shipdiff/."""
    tree: dict[str, Content] = {}
    for path in sorted(root.iterdir()):
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            tree[path.name] = Link(os.readlink(path))
        elif stat.S_ISDIR(mode):
            inside = {f"{path.name}/{name}": content for name, content in read_tree(path).items()}
            tree.update(inside or {path.name: EMPTY_FOLDER})
        elif stat.S_ISREG(mode):
            data = path.read_bytes()
            tree[path.name] = Executable(data) if mode & stat.S_IXUSR else data
        else:
            raise ValueError(f"{path} is not a file, folder or link")
    return tree


def make_zip(members: Tree, method: int = zipfile.ZIP_DEFLATED, level: int = 6) -> bytes:
    """A zip of these members, in this order. Equal arguments give equal bytes."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            if isinstance(content, EmptyFolder):
                name, mode, data = name + "/", stat.S_IFDIR | 0o755, b""
            elif isinstance(content, Link):
                mode, data = stat.S_IFLNK | 0o777, os.fsencode(content.target)
            elif isinstance(content, Executable):
                mode, data = stat.S_IFREG | 0o755, content.data
            else:
                mode, data = stat.S_IFREG | 0o644, content
            info = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            info.external_attr = mode << 16
            archive.writestr(info, data, method if data else zipfile.ZIP_STORED, level)
    return out.getvalue()


def read_zip(data: bytes) -> dict[str, Content]:
    """The inverse of make_zip: the members, in the zip's order."""
    members: dict[str, Content] = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for info in archive.infolist():
            mode, content = info.external_attr >> 16, archive.read(info)
            if info.is_dir():
                members[info.filename[:-1]] = EMPTY_FOLDER
            elif stat.S_ISLNK(mode):
                members[info.filename] = Link(os.fsdecode(content))
            else:
                members[info.filename] = Executable(content) if mode & stat.S_IXUSR else content
    return members


def needs(program: str) -> Any:
    """Skips a test or a class where `scripts/setup test` has not installed this."""
    return unittest.skipUnless(shutil.which(program), f"{program} is not installed")


def samples(folder: str) -> Path:
    """A folder of real files under $SHIPDIFF_SAMPLES. Without that, the test is skipped."""
    root = os.environ.get("SHIPDIFF_SAMPLES")
    if not root:
        raise unittest.SkipTest("SHIPDIFF_SAMPLES is not set")
    return Path(root).resolve() / folder


class ProgramTest(unittest.TestCase):
    """Each test has a scratch folder, `self.dir`, which is the program's working directory."""

    maxDiff = 4000

    def setUp(self) -> None:
        self.dir = Path(tempfile.mkdtemp(prefix="shipdiff-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.dir)
        self.env = {**os.environ, "XDG_STATE_HOME": str(self.dir / "state"), "LC_ALL": "C.UTF-8",
                    "XDG_CONFIG_HOME": str(self.dir / "config")}

    def tree(self, name: str, tree: Tree) -> Path:
        return write_tree(self.dir / name, tree)

    def shipdiff(self, *arguments: Any, status: Union[int, tuple[int, ...]] = 0,
                 **options: Any) -> "subprocess.CompletedProcess[str]":
        """Runs the program and checks its exit status: this one, or one of these.

        `options` go to subprocess.run.
        """
        defaults = dict(cwd=self.dir, env=self.env, timeout=TIMEOUT_SECONDS,
                        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                        encoding="utf-8", errors="surrogateescape")
        command = [str(word) for word in (PROGRAM, *arguments)]
        result = subprocess.run(command, check=False, **{**defaults, **options})
        self.assertIn(result.returncode, status if isinstance(status, tuple) else (status,),
                      f"{command[1:]}\n{result.stderr}")
        return result

    def diff_records(self, *arguments: Any) -> list[dict[str, Any]]:
        """What `diff --json` lists. Its exit status must agree with that."""
        result = self.shipdiff("diff", *arguments, "--json", status=(0, 1))
        records = [json.loads(line) for line in result.stdout.splitlines()]
        ships = any(record["decision"] in ("include", "force") for record in records)
        self.assertEqual(result.returncode, 1 if ships else 0, records)
        return records

    def assert_tree(self, name: Union[str, Path], expected: Tree) -> None:
        """Compares a folder with a tree, and shows only the paths that differ."""
        actual = read_tree(self.dir / name)
        wrong = [f"{path!r}: {actual.get(path)!r:.120}, expected {expected.get(path)!r:.120}"
                 for path in sorted({*actual, *expected}) if actual.get(path) != expected.get(path)]
        if wrong:
            self.fail("\n  ".join([f"{name} differs:", *wrong]))
