"""Three versions of a small game, and running shipdiff with the hook of tests/faults/hook.c."""
import os
import shutil
import stat
import subprocess
from pathlib import Path
from typing import Any, NamedTuple, Optional

from support import (EMPTY_FOLDER, PROGRAM, TIMEOUT_SECONDS, Executable, Link, ProgramTest, Tree,
                     make_zip)

HOOKED_PROGRAM = PROGRAM.parent / "tests/faults/shipdiff"
HOOKED_UPDATER = PROGRAM.parent / "tests/faults/shipdiff-update"
STOPPED = 77
STATE = ".shipdiff"

OLD: Tree = {
    "data.pk3": make_zip({"same": b"same" * 50, "changed": b"one", "gone": b"gone"}),
    "cycle/a": b"first", "cycle/b": b"second", "cycle/c": b"third",
    "file-folder": b"file", "folder-file/deep/x": b"x",
    "file-link": b"file", "link-file": Link("same"),
    "folder-link/a": b"not cycle/a", "link-folder": Link("cycle"),
    "link": Link("cycle/a"), "tool": b"#!/bin/sh\n", "same": b"same",
    "empty-old": EMPTY_FOLDER, "levels/1": b"level",
}
NEW: Tree = {
    "data.pk3": make_zip({"same": b"same" * 50, "changed": b"two", "added": b"added"}),
    "cycle/a": b"second", "cycle/b": b"third", "cycle/c": b"first",
    "file-folder/deep/y": b"y", "folder-file": b"now a file",
    "file-link": Link("same"), "link-file": b"now a file",
    "folder-link": Link("cycle"), "link-folder/a": b"not cycle/a either",
    "link": Link("nowhere"), "tool": Executable(b"#!/bin/sh\n"), "same": b"same",
    "empty-new": EMPTY_FOLDER,
}
# It lies in a folder that the patch deletes.
SAVE: Tree = {"levels/player.sav": b"forty hours"}

# By path: the type and permissions, and the content or target.
Picture = dict[str, tuple[int, Any]]


class Call(NamedTuple):
    """The paths are relative to the install. Only a rename has two."""
    name: str
    paths: tuple[str, ...]


def picture(root: Path) -> Picture:
    """All that an install holds outside .shipdiff/, folders and their permissions too."""
    found: Picture = {}
    folders = [""]
    for folder in folders:
        for entry in list(os.scandir(f"{root}/{folder}")):
            path, mode, content = folder + entry.name, entry.stat(follow_symlinks=False).st_mode, None
            if path == STATE:
                continue
            if stat.S_ISDIR(mode):
                folders.append(path + "/")
            elif stat.S_ISLNK(mode):
                content = os.readlink(entry)
            else:
                with open(entry, "rb", buffering=0) as file:
                    content = file.read()
            found[path] = (mode, content)
    return found


def copy_install(source: Path, target: Path) -> Path:
    subprocess.run(["cp", "-a", source, target], check=True)
    return target


class FaultTest(ProgramTest):
    """`patch` leads from `old_tree` to `new_tree`, and `earlier-patch` from `oldest_tree`."""

    build_options: tuple[str, ...] = ("--members",)
    old_tree, new_tree = OLD, NEW
    old_save, new_save = SAVE, SAVE

    def setUp(self) -> None:
        super().setUp()
        self.oldest_tree = {**self.old_tree, "same": b"earlier"}
        for name, tree in (("0.9", self.oldest_tree), ("1.0", self.old_tree), ("1.1", self.new_tree)):
            self.tree(name, tree)
        for patch, old, new in (("earlier-patch", "0.9", "1.0"), ("patch", "1.0", "1.1")):
            self.hooked("build", old, new, "-o", patch, *self.build_options)
        self.oldest = picture(self.make_install("expected", self.oldest_tree))
        self.old = picture(self.make_install("expected"))
        self.new = picture(self.tree("expected-new", {**self.new_tree, **self.new_save}))

    def make_install(self, name: str = "install", tree: Optional[Tree] = None) -> Path:
        shutil.rmtree(self.dir / name, ignore_errors=True)
        install = self.tree(name, {**(tree or self.old_tree), **self.old_save})
        (install / "folder-file/deep").chmod(0o710)
        return install

    def make_install_with_backup(self) -> Path:
        install = self.make_install(tree=self.oldest_tree)
        self.hooked("apply", "earlier-patch", install, "--keep-backup")
        return install

    def hooked_command(self, *arguments: Any) -> list[Any]:
        return [HOOKED_PROGRAM, *arguments]

    def hooked(self, *arguments: Any, status: Optional[int] = 0,
               **hook: Any) -> "subprocess.CompletedProcess[str]":
        """Runs the hooked program, on one thread so that the calls have one order."""
        result = subprocess.run(self.hooked_command(*arguments, "--jobs=1"), cwd=self.dir,
                                env={**self.env, **{key: str(hook[key]) for key in hook}},
                                check=False, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
        if status is not None:
            self.assertEqual(result.returncode, status, f"{arguments}\n{result.stderr}")
        return result

    def trace(self, install: Path, *command: str, status: int = 0, **hook: Any) -> list[Call]:
        """The calls that the command would make. It runs on a copy."""
        copy, log = copy_install(install, self.dir / "traced"), self.dir / "calls"
        log.write_text("")
        self.hooked(*command, copy, status=status, FAULT_LOG=log, **hook)
        shutil.rmtree(copy)
        lines = [line.split("\t") for line in log.read_text().splitlines()]
        return [Call(name, tuple(os.path.relpath(path, copy) for path in paths))
                for name, *paths in lines]

    def interrupt(self, install: Path, before: str, *command: str) -> Path:
        """Ends the command just before it first renames something to the path `before`."""
        number = first_rename_to(self.trace(install, *command), before)
        self.hooked(*command, install, status=STOPPED, FAULT="exit", FAULT_AT=number)
        return install

    def assert_settled(self, install: Path, expected: Picture, backup: bool = False) -> None:
        self.assertEqual(picture(install), expected)
        state = install / STATE
        self.assertEqual(os.listdir(state) if state.exists() else None,
                         ["backup"] if backup else None)


def first_rename_to(calls: list[Call], path: str) -> int:
    """Its number, as the hook counts."""
    return next(number for number, call in enumerate(calls, 1) if call.paths[1:] == (path,))
