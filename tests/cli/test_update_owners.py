"""`update`: the player's files outlast other channels, and the versions that a chain passes."""
import random
import shutil
from typing import Any

from servers import start_nginx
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

    def promote(self, name: str, channel: str = "stable") -> str:
        return self.signed("promote", f"{self.feed}@{name}", "--channel", channel)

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
        self.notes = self.promote("1")

    def test_the_file_stays_the_players(self) -> None:
        self.assertIn("cfg stays player-owned", self.notes)
        self.assertNotIn("can be replaced", self.notes)
        self.assert_every_way_gives(build("1", EDITED))
        result = self.update()
        self.assertIn("in 1 patch", result.stdout)
        self.assertEqual(result.stderr, "")
        self.update("--check", "--repair")
        self.update(install="fresh")
        self.assertEqual(self.installed("fresh"), build("1", {"cfg": b"one"}))

    def test_a_prune_and_a_second_promotion_remember_it(self) -> None:
        self.signed("prune", self.feed, "--last", 1)
        self.promote("1")
        self.promote("1", "qa")
        self.signed("prune", self.feed, "--last", 1)
        self.assert_every_way_gives(build("1", EDITED), "--channel", "qa")
        self.assert_every_way_gives(build("1", EDITED))
        self.assertIn("in 1 patch", self.update().stdout)

    def test_a_chain_to_the_earlier_version_leaves_it(self) -> None:
        self.promote("2")
        self.release("3", {"cfg": b"two"})
        self.promote("1")
        self.assert_every_way_gives(build("1", EDITED))

    def test_the_next_version_leaves_it_to_the_player(self) -> None:
        notes = self.release("3", {"cfg": b"three"})
        self.assertIn("cfg stays player-owned", notes)
        self.assertNotIn("can be replaced", notes)
        self.assert_every_way_gives(build("3", EDITED))
        self.assertIn("in 2 patches", self.update().stdout)

    def test_so_does_one_that_is_held_forced_by_a_pattern_or_from_scratch(self) -> None:
        self.update()
        for name, options in (("3", ["--exclude", "cfg"]), ("4", ["--force", "*"]),
                              ("5", ["--from-scratch"]), ("6", ["--channel", "beta"])):
            self.release(name, {"cfg": b"new"}, *options)
            self.assert_every_way_gives(build(name, EDITED), *options * (name == "6"))
            self.promote("1")

    def test_a_rule_that_spells_its_path_takes_it_for_good(self) -> None:
        self.update()
        self.assertIn("can be replaced", self.release("3", {"cfg": b"one"}, "--force", "/cfg"))
        self.assert_every_way_gives(build("3", {"cfg": b"one"}))
        self.release("4", {"cfg": b"four"})
        self.promote("3")
        self.assert_every_way_gives(build("3", {"cfg": b"one"}))

    def test_so_does_promoting_a_version_that_had_that_rule(self) -> None:
        self.update()
        self.release("3", {"cfg": b"one"}, "--force", "/cfg", "--channel", "beta")
        self.assertIn("can be replaced", self.promote("3"))
        self.assert_every_way_gives(build("3", {"cfg": b"one"}))

    def test_a_step_forwards_that_ends_before_the_gift_leaves_it(self) -> None:
        self.release("3", {"cfg": b"three"}, "--force", "/cfg")
        self.release("4", {"cfg": b"four"}, "--keep", "/cfg")
        self.promote("1")
        self.update()
        self.promote("3")
        self.assert_every_way_gives(build("3", EDITED))

    def test_the_file_stays_if_it_is_dropped(self) -> None:
        self.release("3", {})
        self.assert_every_way_gives(build("3", EDITED))
        self.signed("prune", self.feed, "--last", 3)
        self.assert_every_way_gives(build("3", EDITED))

    def test_the_file_stays_if_it_is_the_players_again(self) -> None:
        self.assertNotIn("another version", self.release("3", {"cfg": b"one"}, "--keep", "/cfg"))
        self.assert_every_way_gives(build("3", EDITED))


class TakingBackElsewhereTest(OwnersTest):
    def test_a_beta_that_is_taken_back_gives_stable_nothing(self) -> None:
        self.release("1", {"cfg": b"one"})
        self.update()
        self.tree("game", {"cfg": b"damage"})
        self.release("2", {"cfg": b"two"}, "--channel", "beta", "--keep", "/cfg")
        self.promote("1", "beta")
        self.assertNotIn("stays player-owned", self.release("3", {"cfg": b"three"}))
        self.assert_every_way_gives(build("3", {"cfg": b"three"}))

    def test_a_tiny_file_does_not_put_its_neighbours_in_doubt(self) -> None:
        tiny = {f"{number}.json": b"%d" % number for number in range(200)}
        for name, options in ("1", []), ("2", ["--keep", "/cfg"]):
            self.publish(name, {**tiny, "cfg": name.encode()}, *options)
        self.update()
        self.promote("1")
        for feed in self.feed, start_nginx(self, self.dir) + "/feed":
            self.tree("game", EDITED)
            self.update("--repair", feed=feed)
            self.update("--check", "--repair", feed=feed)
            self.tree("game", {"7.json": b"8"})
            self.update("--check", "--repair", feed=feed, status=1)
            self.update("--repair", feed=feed)
            self.assertEqual(self.installed(), {**tiny, **EDITED})
            (self.dir / "game/cfg").unlink()
            self.update("--repair", feed=feed)
            self.assertEqual(self.installed(), {**tiny, "cfg": b"1"})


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
