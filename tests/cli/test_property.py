"""Random trees and rules: the applied patch must give the target that model.py works out.

SHIPDIFF_SEED is the first seed and SHIPDIFF_SEEDS how many to run. A failure names its seed.
"""
import os
import random
import shutil
from typing import Any

from compacting import LEVELS
from model import Composed, Conflict, Model, Rule, Zip, describe, folders, pack_tree
from support import EMPTY_FOLDER, Executable, Link, ProgramTest, read_tree

MEMBER_NAMES = ["a", "b", "A", "a.b", "a-b", "c.txt", "d.txt", "e.pk3", "two words", "\u00e9",
                "e\u0301", "日本", "<&\">'", "100%41", "*", "[x]", "#1", "!x", "-f", " edge "]
FILE_NAMES = MEMBER_NAMES + ["new\nline", "tab\t", "back\\slash", "\x01\x1b[2J", "\udcff\udcfe",
                             "\u202egpj", "\uffff", "...", "update.xml", "n" * 255]


def literal(name: str) -> str:
    return "".join(chr(byte) if bytes([byte]).isalnum() else f"\\x{byte:02x}"
                   for byte in os.fsencode(name))


def all_paths(tree: dict[str, Any]) -> set[str]:
    inside = {f"{path}/{member}" for path, content in tree.items() if isinstance(content, Zip)
              for member in all_paths(dict(content.members))}
    return {*tree, *folders(tree), *inside}


def put(tree: dict[str, Any], path: str, content: Any) -> None:
    """Whatever stands in the way goes, which is how files and folders swap."""
    for other in list(tree):
        if other.startswith(path + "/") or path.startswith(other + "/"):
            del tree[other]
    tree[path] = content


class Generator:
    """Few names and few contents, so that paths collide and contents move. `depth` counts zips."""

    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        self.file_names = rng.sample(FILE_NAMES, 7)
        self.member_names = rng.sample(MEMBER_NAMES, 5)
        self.blobs = [b"", b"text\n" * 900, rng.randbytes(70_000), *(rng.randbytes(9) for _ in range(5))]

    def path(self, depth: int) -> str:
        names = self.member_names if depth else self.file_names
        return "/".join(self.rng.choices(names, k=self.rng.randint(1, 3)))

    def content(self, depth: int) -> Any:
        roll = self.rng.random()
        if roll < 0.2 and depth < 3:
            return Zip(tuple(self.tree(depth + 1).items()))
        if roll < 0.3:
            return Link(self.rng.choice([".", "nowhere", "../a", self.path(1)]))
        if roll < 0.4:
            return Executable(self.rng.choice(self.blobs))
        if roll < 0.5 and depth == 0:
            return EMPTY_FOLDER
        return self.rng.choice(self.blobs)

    def tree(self, depth: int = 0) -> dict[str, Any]:
        tree: dict[str, Any] = {}
        for _ in range(self.rng.randint(0, 6 if depth else 20)):
            put(tree, self.path(depth), self.content(depth))
        return tree

    def edited(self, content: Any, depth: int) -> Any:
        if isinstance(content, Zip) and self.rng.random() < 0.7:
            members = self.changed(dict(content.members), depth + 1)
            return Zip(tuple(members.items()), self.rng.choice([1, 6, 6, 9]))
        if isinstance(content, Executable) and self.rng.random() < 0.3:
            return content.data
        if isinstance(content, bytes) and self.rng.random() < 0.3:
            return self.rng.choice([Executable(content), content[:-1], content + b"more"])
        return content

    def changed(self, old: dict[str, Any], depth: int = 0) -> dict[str, Any]:
        rng = self.rng
        new = {path: self.edited(content, depth) for path, content in old.items()}
        for _ in range(rng.randint(0, 4 if depth else 9)):
            step = rng.choice(["add", "delete", "move", "cycle", "swap", "deepen"]) if new else "add"
            path = rng.choice(list(new)) if new else ""
            if step == "add":
                put(new, self.path(depth), self.content(depth))
            elif step == "delete":
                del new[path]
            elif step == "move":
                put(new, self.path(depth), new.pop(path))
            elif step == "cycle":
                ring = rng.sample(list(new), min(3, len(new)))
                new.update(zip(ring, [new[other] for other in ring[1:] + ring[:1]]))
            elif step == "swap":
                put(new, rng.choice([path, path.rpartition("/")[0] or path]), self.content(depth))
            else:
                put(new, f"{path}/{self.path(depth)}", self.content(depth))
        return new

    def rule(self, paths: list[str]) -> Rule:
        kind = self.rng.choice(["exclude", "exclude", "include", "force", "keep"])
        at = tuple(self.rng.choice(paths).split("/"))
        exact = "/" + "/".join(map(literal, at))
        shapes = [
            (exact, lambda names: names == at, True),
            (literal(at[-1]), lambda names: names[-1] == at[-1]),
            ("**/" + literal(at[-1]), lambda names: names[-1] == at[-1]),
            (exact + "/*", lambda names: names[:-1] == at),
            (exact + "/**", lambda names: names[:len(at)] == at and len(names) > len(at)),
            ("*.txt", lambda names: names[-1].endswith(".txt")),
            ("[ab]", lambda names: names[-1] in ("a", "b")),
            ("*", lambda names: True),
            (exact + "/*.txt", lambda names: names[:-1] == at and names[-1].endswith(".txt")),
            ("/*/*.txt", lambda names: len(names) == 2 and names[-1].endswith(".txt")),
            (exact + "/**/*.txt",
             lambda names: names[:-1][:len(at)] == at and names[-1].endswith(".txt")),
        ]
        return Rule(kind, *self.rng.choices(shapes, [14, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1])[0])


class PropertyTest(ProgramTest):
    def test_applied_patch_gives_the_target(self) -> None:
        first = int(os.environ.get("SHIPDIFF_SEED", 1))
        for seed in range(first, first + int(os.environ.get("SHIPDIFF_SEEDS", 40))):
            with self.subTest(seed=seed):
                self.check_seed(seed)
            for folder in self.dir.glob("*/"):
                if folder.is_dir():
                    shutil.rmtree(folder)

    def test_held_change_of_type_comes_last_in_a_composed_package(self) -> None:
        old = {"p": Zip((("a", Link("x")), ("gone", b"1"), ("b", b"old")))}
        new = {"p": Zip((("a", b"file"), ("b", b"new")))}
        build = ["build", self.tree("old", pack_tree(old)), self.tree("new", pack_tree(new)),
                 "--exclude", "/p/a", "--exclude", "/p/gone"]
        target = {"p": Composed((("b", b"new"), ("a", Link("x")), ("gone", b"1")))}
        self.check_patch(build, pack_tree(old), target)

    def check_seed(self, seed: int) -> None:
        generator = Generator(seed)
        rng = generator.rng
        old = generator.tree()
        new = generator.changed(old)
        paths = sorted(all_paths(old) | all_paths(new)) or ["absent"]
        rules = [generator.rule(paths) for _ in range(rng.choice([0, 2, 4, 8]))]

        in_file = rng.randint(0, len(rules))
        lines = [f"{rule.kind} {rule.pattern}\n" for rule in rules[:in_file]]
        (self.dir / "review").write_text("".join(lines))
        build = ["build", self.tree("old", pack_tree(old)), self.tree("new", pack_tree(new)),
                 "--review", "review",
                 *(word for rule in rules[in_file:] for word in (f"--{rule.kind}", rule.pattern)),
                 *(flag for flag in ("--members", "--no-recompress") if rng.random() < 0.4)]
        try:
            target = Model(rules).target(old, new)
        except Conflict:
            self.shipdiff(*build, "-o", "patch", "--shipped", "shipped", status=2)
            self.assertEqual(sorted(os.listdir(self.dir)), ["new", "old", "review"])
        else:
            self.check_patch(build, pack_tree(old), target)
            # Each seed has both levels and both formats, paired in one of the two ways.
            for level, number in zip(LEVELS.values(), rng.sample((1, 2), 2)):
                self.check_compact([*build, level, "--format", number], pack_tree(old))
        self.assert_tree("old", pack_tree(old))
        self.assert_tree("new", pack_tree(new))

    def check_patch(self, build: list[Any], old: dict[str, Any], target: dict[str, Any]) -> None:
        self.shipdiff(*build, "-o", "patch", "--shipped", "shipped", "--jobs", 4)
        shipped = read_tree(self.dir / "shipped")
        for path in sorted({*shipped, *target}):
            self.assertEqual(describe(shipped.get(path), target.get(path)), target.get(path), path)

        self.shipdiff(*build, "-o", "again", "--jobs", 1)
        self.assert_tree("again", read_tree(self.dir / "patch"))

        self.tree("install", old)
        for _ in range(2):
            self.shipdiff("apply", "patch", "install")
            self.assert_tree("install", shipped)

    def check_compact(self, build: list[Any], old: dict[str, Any]) -> None:
        """It must give what the folder form shipped."""
        self.shipdiff(*build, "-o", "compact", "--jobs", 4)
        shutil.rmtree(self.dir / "install")
        self.tree("install", old)
        for _ in range(2):
            self.shipdiff("apply", "compact", "install")
            self.assert_tree("install", read_tree(self.dir / "shipped"))
        (self.dir / "compact").unlink()
