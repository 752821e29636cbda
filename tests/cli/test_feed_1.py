"""The feed that format 1 first wrote, in tests/fixtures/feed-1. Every release must read it."""
import hashlib
import shutil
from pathlib import Path

from support import EMPTY_FOLDER, SOURCE, Content, Executable, Link, ProgramTest, Tree, read_tree

FIXTURE = SOURCE / "tests/fixtures/feed-1"
FEED, KEY = FIXTURE / "feed", FIXTURE / "key.pub"


def version(number: int) -> dict[str, Content]:
    """What was published. Only version 5 has a symlink, so that Windows can take the others."""
    noise = hashlib.shake_128(b"feed").digest(8000)
    return {"game": Executable(noise[:1000 * number] + b"edit" + noise[1000 * number:]),
            "data/many-pieces": noise[:500] * 700 + b"%d" % (number // 3),
            "data/é": b"same", "empty": b"", "saves": EMPTY_FOLDER, "settings.ini": b"default",
            f"only/in-{number}": b"passing", **({"run": Link("game")} if number == 5 else {})}


def tiny_version(number: int) -> dict[str, Content]:
    return {f"{name}.json": b"%d" % (name if name else number) for name in range(100)}


def give_record(install: Path, record: Path) -> None:
    shutil.copytree(record, install / ".shipdiff/record", copy_function=shutil.copyfile)
    for folder in install / ".shipdiff", install / ".shipdiff/record":
        folder.chmod(0o755)  # `make distcheck` has made the source read-only


class Updates(ProgramTest):
    def update(self, *options: str) -> str:
        return self.shipdiff("update", FEED, "install", "--key", KEY, *options).stdout

    def assert_updated(self, expected: Tree) -> None:
        self.assertEqual({path: content for path, content in read_tree(self.dir / "install").items()
                          if not path.startswith(".shipdiff/")}, expected)

    def test_a_fresh_install_and_a_repair(self) -> None:
        self.update()
        self.assert_updated(version(4))
        self.tree("install", {"data/many-pieces": b"damaged", "settings.ini": b"mine"})
        self.update("--repair")
        self.assert_updated({**version(4), "settings.ini": b"mine"})

    def test_from_each_version_with_the_record_of_its_time(self) -> None:
        for number, way in (1, r"\(1 to 4\)"), (2, "in 2 patches"), (3, "in 1 patch"):
            shutil.rmtree(self.dir / "install", ignore_errors=True)
            give_record(self.tree("install", version(number)), FIXTURE / f"record-{number}")
            self.assertRegex(self.update(), way)
            self.assert_updated(version(4))

    def test_a_copy_of_the_pruned_version(self) -> None:
        self.tree("install", {**version(1), "mine": b"save"})
        self.update()
        self.assert_updated({**version(4), "mine": b"save"})


class Archive(ProgramTest):
    def test_each_version_is_a_side(self) -> None:
        sides = {"2": 2, "3": 3, "stable": 4, "beta": 5}
        for name, number in sides.items():
            tree = self.tree(str(number), version(number))
            self.assertEqual(self.shipdiff("diff", f"{FEED}@{name}", tree).stdout, "")
            self.shipdiff("build", self.tree("nothing", {}), f"{FEED}@{name}", "-o", f"to-{name}")
            self.shipdiff("apply", f"to-{name}", self.tree(f"from-{name}", {}))
            self.assert_tree(f"from-{name}", version(number))
        self.assertIn("pruned", self.shipdiff("diff", f"{FEED}@1", "2", status=2).stderr)

    def test_the_other_channel(self) -> None:
        self.shipdiff("update", FEED, "install", "--key", KEY, "--channel", "beta")
        shutil.rmtree(self.dir / "install/.shipdiff")
        self.assert_tree("install", version(5))

    def test_a_patch_backwards_and_a_repair_of_tiny_files(self) -> None:
        folder = FIXTURE / "taken-back"
        update = ("update", folder / "feed", "install", "--key", folder / "key.pub")
        give_record(self.tree("install", tiny_version(2)), folder / "record-2")
        self.assertIn("in 1 patch", self.shipdiff(*update).stdout)
        self.tree("install", {"7.json": b"8"})
        self.shipdiff(*update, "--repair")
        shutil.rmtree(self.dir / "install/.shipdiff")
        self.assert_tree("install", tiny_version(1))
