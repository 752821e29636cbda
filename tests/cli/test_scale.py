"""Very deep and very wide trees, from diff to rollback, with few file descriptors."""
import os
import resource
import subprocess
import unittest
from typing import Any

from support import ProgramTest, Tree, make_zip

DESCRIPTORS = 256
DEPTH = 900
WIDTH = 600


def limit_descriptors() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))


def deep(version: str) -> Tree:
    """One chain of folders stays, and each version has another of its own."""
    return {"d/" * DEPTH + "changed": version.encode(), "d/" * DEPTH + "same": b"same",
            f"{version}/" + "e/" * (DEPTH - 1) + "leaf": f"only in {version}".encode()}


def wide(version: str) -> Tree:
    """Each folder holds a changed package and a changed file."""
    tree = {}
    for number in range(WIDTH):
        changed = f"{version} {number}".encode()
        same = b"".join(b"%d " % (word * word * (number + 1)) for word in range(40))
        tree[f"set{number}/data.zip"] = make_zip({"same": same, "changed": changed})
        tree[f"set{number}/changed"] = b"loose " + changed
    return tree


class ScaleTest(ProgramTest):
    """Python's own mkdir, rmtree and walk recurse, and would run out of stack at this depth."""

    def setUp(self) -> None:
        super().setUp()
        self.addCleanup(self.tool, "find", ".", "-mindepth", "1", "-delete")

    def tool(self, *command: str) -> None:
        result = subprocess.run(command, cwd=self.dir, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, (result.stdout + result.stderr)[-2000:])

    def limited(self, *arguments: Any, status: int = 0) -> str:
        return self.shipdiff(*arguments, status=status, preexec_fn=limit_descriptors).stdout

    def assert_same(self, left: str, right: str) -> None:
        self.tool("diff", "-rq", "--exclude=.shipdiff", left, right)

    def round_trip(self, old: Tree, new: Tree) -> None:
        for side, tree in ("old", old), ("new", new):
            self.tool("mkdir", "-p", *{os.path.dirname(f"{side}/{path}") for path in tree})
            self.tree(side, tree)
        changed = {path for path in {*old, *new} if old.get(path) != new.get(path)}
        self.limited("snapshot", "old", "-o", "old.snapshot")
        for base in "old", "old.snapshot":
            lines = self.limited("diff", base, "new", status=1).splitlines()
            self.assertEqual(changed - {line.split("\t")[1] for line in lines}, set())
        self.tool("cp", "-r", "old", "install")
        for form, options in ("folder", []), ("compact", ["--compact"]):
            with self.subTest(form):
                self.limited("build", "old", "new", "-o", form, "--shipped", f"{form}-shipped",
                             "--members", *options)
                self.assert_same(f"{form}-shipped", "new")
                self.limited("apply", form, "install", "--keep-backup")
                self.assert_same("install", "new")
                self.limited("rollback", "install")
                self.assert_same("install", "old")

    def test_deep_trees(self) -> None:
        self.round_trip(deep("1"), deep("2"))

    def test_more_packages_and_folders_than_descriptors(self) -> None:
        self.round_trip(wide("1"), wide("2"))


if __name__ == "__main__":
    unittest.main()
