"""`update`: the player's files outlast other channels, and the versions that a chain passes."""
import random
import shutil
from typing import Any

from support import Content, Tree
from updating import UpdateTest

BALLAST = random.Random(0).randbytes(50_000)
SAVE = {"saves/slot1": b"mine"}
EDITED = {"cfg": b"edited"}


def build(name: str, files: Tree) -> dict[str, Content]:
    return {"ballast": BALLAST, "game": name.encode(), **files}


class OwnersTest(UpdateTest):
    def release(self, name: str, files: Tree, *options: str) -> str:
        """Gives the notes."""
        shutil.rmtree(self.dir / "build", ignore_errors=True)
        return self.signed("publish", self.tree("build", build(name, files)),
                           f"{self.feed}@{name}", *options)

    def signed(self, *arguments: Any) -> str:
        return self.shipdiff(*arguments, "--sign", "studio.key").stderr

    def assert_every_way_gives(self, tree: Tree, *options: str, unknown: bool = True) -> None:
        for way in ["usual", "repair", "damaged"] + ["unknown"] * unknown:
            with self.subTest(way=way):
                shutil.rmtree(self.dir / "copy", ignore_errors=True)
                shutil.copytree(self.dir / "game", self.dir / "copy")
                if way == "damaged":
                    self.tree("copy", {"game": b"damage"})
                if way == "unknown":
                    shutil.rmtree(self.dir / "copy/.shipdiff")
                self.update(*options, *["--repair"] * (way == "repair"), install="copy")
                self.assertEqual(self.installed("copy"), tree)


class ChannelsTest(OwnersTest):
    def test_a_stray_file_in_a_beta_costs_no_save(self) -> None:
        self.release("1", {"old": b"1"})
        self.update()
        self.tree("game", SAVE)
        self.release("2", {"saves/slot1": b"stray"}, "--channel", "beta")
        self.release("3", {})
        self.assert_every_way_gives(build("3", SAVE))
        self.release("4", {}, "--channel", "beta")
        self.signed("promote", f"{self.feed}@4", "--channel", "stable")
        self.signed("prune", self.feed, "--last", 1)
        self.assert_every_way_gives(build("4", SAVE))

    def test_nor_does_a_chain_that_forces_it(self) -> None:
        self.release("1", {})
        self.update()
        self.tree("game", SAVE)
        self.release("2", {"saves/slot1": b"stray"}, "--channel", "beta", "--force", "saves")
        self.release("3", {}, "--channel", "beta")
        self.signed("promote", f"{self.feed}@3", "--channel", "next")
        self.assert_every_way_gives(build("3", SAVE), "--channel", "next")

    def test_a_new_channel_has_the_past_of_stable_until_then(self) -> None:
        self.release("1", {"old": b"1"})
        self.update()
        self.tree("game", SAVE)
        self.release("2", {})
        self.release("3", {}, "--channel", "beta")
        self.release("4", {"saves/slot1": b"stray"})
        self.release("5", {}, "--channel", "beta")
        self.assert_every_way_gives(build("5", SAVE), "--channel", "beta")

    def test_an_install_that_comes_back_from_a_beta_ends_clean(self) -> None:
        self.release("1", {})
        self.update()
        self.release("2", {"saves/slot1": b"stray"}, "--channel", "beta")
        self.release("3", {"tools/debug": b"3"}, "--channel", "beta")
        self.update("--channel", "beta")
        self.tree("game", SAVE)
        self.release("4", {}, "--channel", "beta")
        self.release("5", {})
        self.assert_every_way_gives(build("5", SAVE), unknown=False)
        for _ in range(2):
            self.signed("prune", self.feed, "--last", 1)
        self.assert_every_way_gives(build("5", SAVE), unknown=False)

    def test_what_a_dropped_channel_gave_to_players_stays_theirs(self) -> None:
        self.release("1", {"cfg": b"one"})
        self.release("2", {"cfg": b"two"}, "--channel", "beta", "--keep", "/cfg")
        self.update("--channel", "beta")
        self.tree("game", EDITED)
        self.signed("prune", self.feed, "--drop-channel", "beta")
        self.release("3", {})
        self.assert_every_way_gives(build("3", EDITED))


class TakingBackTest(OwnersTest):
    def setUp(self) -> None:
        super().setUp()
        self.release("1", {"cfg": b"one"})
        self.release("2", {"cfg": b"two"}, "--keep", "/cfg")
        self.update()
        self.tree("game", EDITED)
        self.assertIn("cfg is player-owned in another version",
                      self.signed("promote", f"{self.feed}@1", "--channel", "stable"))

    def test_the_next_version_is_warned_of_too(self) -> None:
        self.assertIn("cfg is player-owned in another version but not in 3",
                      self.release("3", {"cfg": b"one"}))
        self.assertIn("in 2 patches", self.update().stdout)
        self.assertEqual(self.installed(), build("3", {"cfg": b"one"}))

    def test_the_file_stays_if_it_is_dropped(self) -> None:
        self.release("3", {})
        self.assert_every_way_gives(build("3", EDITED))
        self.signed("prune", self.feed, "--last", 3)
        self.assert_every_way_gives(build("3", EDITED))

    def test_the_file_stays_if_it_is_the_players_again(self) -> None:
        self.assertNotIn("another version", self.release("3", {"cfg": b"one"}, "--keep", "/cfg"))
        self.assert_every_way_gives(build("3", EDITED))


class ObstaclesTest(OwnersTest):
    def assert_blocked(self, cause: str, *options: str) -> None:
        before = self.installed()
        said = self.update(*options, status=2).stderr
        self.assertIn(cause, said)
        self.assertIn("1 path of version 2 cannot be installed; move away what is in the way", said)
        self.assertNotIn("patch", said)
        self.assertEqual(self.installed(), before)

    def test_a_save_in_a_folder_that_becomes_a_file(self) -> None:
        self.release("1", {"d/a": b"1"})
        self.update()
        self.tree("game", {"d/save": b"mine"})
        self.release("2", {"d": b"2"})
        for options in [], ["--repair"]:
            self.assert_blocked("d: d/save stands in the way", *options)
        (self.dir / "game/d/save").rename(self.dir / "game/save")
        self.update()
        self.assertEqual(self.installed(), build("2", {"d": b"2", "save": b"mine"}))

    def test_a_folder_that_became_a_symlink(self) -> None:
        self.release("2", {"d/a": b"2"})
        self.update()
        (self.dir / "game/d").rename(self.dir / "moved")
        (self.dir / "game/d").symlink_to("../moved")
        self.assert_blocked("d/a: leads through the symlink d", "--repair")
