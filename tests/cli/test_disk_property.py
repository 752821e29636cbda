"""The random trees and rules of test_property.py, with names that a disk takes for one."""
import os
import shutil
from typing import Any

from disks import Disk, on_each_disk, without_modes
from model import Conflict, Model, describe, folders, pack_tree
from support import Link, read_tree
from test_property import Generator, all_paths

NAMES = ["a", "A", "a.", "a ", "b", "B", "a.b", "A.b", "a-b", "\u00e9", "\u00c9", "e\u0301",
         "c.txt", "C.txt", "n" * 255, "N" * 255]


def clashes(disk: Disk, tree: dict[str, Any]) -> bool:
    paths = {*tree, *folders(tree)}
    return len({disk.fold(path) for path in paths}) < len(paths)


def fitting(disk: Disk, tree: dict[str, Any]) -> dict[str, Any]:
    """As much of the tree as the disk can hold."""
    kept: dict[str, Any] = {}
    for path, content in tree.items():
        if not isinstance(content, Link) and not clashes(disk, {**kept, path: content}):
            kept[path] = content
    return kept


class Property:
    """Mixed into OnDisk."""

    def test_applied_patch_gives_the_target(self: Any) -> None:
        first = int(os.environ.get("SHIPDIFF_SEED", 1))
        for seed in range(first, first + int(os.environ.get("SHIPDIFF_SEEDS", 20))):
            with self.subTest(seed=seed):
                self.check_seed(seed)
            shutil.rmtree(self.dir / "seed")

    def make_trees(self: Any, generator: Generator) -> tuple[dict[str, Any], dict[str, Any]]:
        rng = generator.rng
        generator.file_names = rng.sample(NAMES, 8)
        old = fitting(self.disk, generator.tree())
        respelled = {name: rng.choice([other for other in NAMES
                                       if self.disk.fold(other) == self.disk.fold(name)])
                     for name in rng.sample(NAMES, 8)}
        new = {"/".join(respelled.get(name, name) for name in path.split("/")): content
               for path, content in old.items()}
        return old, fitting(self.disk, generator.changed(new))

    def check_seed(self: Any, seed: int) -> None:
        generator = Generator(seed)
        old, new = self.make_trees(generator)
        paths = sorted(all_paths(old) | all_paths(new)) or ["absent"]
        rules = [generator.rule(paths) for _ in range(generator.rng.choice([0, 0, 1, 3]))]
        build = ["build", self.tree("seed/old", pack_tree(old)),
                 self.tree("seed/new", pack_tree(new)),
                 *(word for rule in rules for word in (f"--{rule.kind}", rule.pattern))]
        try:
            target = Model(rules).target(old, new)
        except Conflict:
            self.shipdiff(*build, "-o", "seed/patch", status=2)
            return
        self.shipdiff(*build, "-o", "seed/patch", "--members", "--shipped", "seed/shipped")
        self.shipdiff(*build, "-o", "seed/compact", "--compact", "--format", 1 + seed % 2)
        shipped = read_tree(self.dir / "seed/shipped")
        for path in sorted({*shipped, *target}):
            self.assertEqual(describe(shipped.get(path), target.get(path)), target.get(path), path)
        for patch in "seed/patch", "seed/compact":
            self.put_install(pack_tree(old))
            check = self.check_clashing if clashes(self.disk, shipped) else self.check_fitting
            check(patch, pack_tree(old), shipped)

    def check_fitting(self: Any, patch: str, old: dict[str, Any], shipped: dict[str, Any]) -> None:
        told = self.on_disk("apply", patch, self.install, "--keep-backup").stdout
        self.assert_installed(shipped)
        self.assertIn("already up to date", self.on_disk("apply", patch, self.install).stdout)
        if "already up to date" not in told:
            self.on_disk("rollback", self.install)
        self.assert_installed(old)

    def check_clashing(self: Any, patch: str, old: dict[str, Any], shipped: dict[str, Any]) -> None:
        """Held changes left two spellings. It is refused, or no name of the target is lost."""
        result = self.on_disk("apply", patch, self.install, status=(0, 1, 2))
        if result.returncode != 0:
            self.assertRegex(result.stderr, "(not match|cannot hold).*nothing was changed")
            self.assert_installed(old)
            return
        installed = self.installed()
        found = {self.disk.fold(path) for path in (*installed, *folders(installed))}
        self.assertEqual({self.disk.fold(path) for path in shipped} - found, set())
        allowed = {(self.disk.fold(path), data) for path, data in without_modes(shipped).items()}
        held = {(self.disk.fold(path), data) for path, data in installed.items()}
        self.assertEqual(held - allowed, set())


on_each_disk(globals(), Property)
