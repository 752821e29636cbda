"""Every player has a short way: after promotions, with their own files, and on a small disk."""
import os
import random
import shutil
import subprocess
from pathlib import Path
from typing import Any

from disks import mount
from faults import HOOKED_PROGRAM
from servers import start_nginx, wait_for
from support import TIMEOUT_SECONDS, Content, Executable, make_zip, needs, read_tree
from updating import UpdateTest

NOISE = random.Random(0).randbytes(100_000)


def version(number: int) -> dict[str, Content]:
    return {"big": NOISE[:1000 * number] + b"edit" + NOISE[1000 * number:],
            "game": b"version %d" % number, f"only/in-{number}": b"passing"}


@needs("minisign")
class RouteTest(UpdateTest):
    def signed(self, *arguments: Any, status: int = 0) -> str:
        result = self.shipdiff(*arguments, "--sign", "studio.key", status=status)
        return result.stdout + result.stderr

    def promote(self, name: str, channel: str = "stable", status: int = 0) -> str:
        return self.signed("promote", f"{self.feed}@{name}", "--channel", channel, status=status)

    def assert_patched(self, patches: int, tree: dict[str, Content], *options: str,
                       install: str = "game") -> None:
        result = self.update(*options, install=install)
        self.assertEqual(result.stderr, "")
        self.assertIn(f" in {patches} patch", result.stdout)
        self.assertEqual(self.installed(install), tree)

    def objects(self) -> set[Path]:
        return set(self.feed.glob("objects/*/*"))


class Promotions(RouteTest):
    def setUp(self) -> None:
        super().setUp()
        self.publish("1", version(1))
        self.update()
        self.publish("2", version(2), "--channel", "beta")
        self.publish("3", version(3), "--channel", "beta")

    def test_forwards_and_back_cost_the_patch(self) -> None:
        url, log = start_nginx(self, self.dir) + "/feed", self.dir / "access.log"
        for old, new in (1, 3), (3, 1), (1, 3), (3, 2):
            self.assertIn(f" from {old}, ", self.promote(str(new)))
            self.shipdiff("build", f"{self.feed}@{old}", f"{self.feed}@{new}", "--compact",
                          "-o", "patch", "--overwrite")
            log.write_text("")
            self.assertIn(" in 1 patch", self.update(feed=url).stdout)
            self.assertEqual(self.installed(), version(new))
            wait_for(lambda: len(log.read_text().splitlines()) >= 2)
            sizes = [int(line.split()[1]) for line in log.read_text().splitlines()]
            self.assertEqual(len(sizes), 2)
            self.assertLess(sum(sizes), (self.dir / "patch").stat().st_size + 2048)

    def test_a_new_channel_branches_off_from_stable(self) -> None:
        self.assert_patched(2, version(3), "--channel", "beta")
        for name, options, left in (("4", (), {"game": b"version 1"}),
                                    ("5", ("--from-scratch",), {})):
            said = self.signed("publish", "build", f"{self.feed}@{name}", "--channel", f"c{name}",
                               "--exclude", "game", *options)
            self.assertEqual("new channel c4 starts from 1" in said, not options)
            self.update("--channel", f"c{name}")
            self.assertEqual(self.installed(), {"big": version(3)["big"], "only/in-3": b"passing",
                                                **left})

    def test_a_route_leads_back_and_on_also_from_a_pruned_version(self) -> None:
        self.promote("3")
        self.update()
        self.promote("1")
        self.promote("1", "beta")
        self.publish("4", version(4))
        self.assertIn("Pruned 2 versions", self.signed("prune", self.feed, "--last", "1"))
        self.assertIn("\npatch 1 4 ", (self.feed / "channels/stable").read_text())
        self.assertIn("\npatch 3 1 ", (self.feed / "channels/beta").read_text())
        self.assert_patched(2, version(4))

    def test_promoting_again_keeps_the_patch_and_builds_none(self) -> None:
        self.promote("3")
        before = self.objects()
        self.assertIn(" from 1, ", self.promote("3"))
        self.assertEqual([path.read_bytes()[:16] for path in self.objects() - before],
                         [b"shipdiff-catalog"])

    def test_cancelling_leaves_the_channel(self) -> None:
        before = read_tree(self.feed)
        result = subprocess.run(
            [HOOKED_PROGRAM, "promote", f"{self.feed}@3", "--channel=stable", "--sign=studio.key"],
            cwd=self.dir, env={**self.env, "FAULT": "SIGINT", "FAULT_AT": "1"},
            capture_output=True, check=False, timeout=TIMEOUT_SECONDS)
        self.assertEqual((result.returncode, result.stderr), (2, b"shipdiff: cancelled\n"))
        self.assertEqual(read_tree(self.feed), before)


class PlayersFiles(RouteTest):
    def setUp(self) -> None:
        super().setUp()
        self.publish("1", self.build(1), "--keep", "*.ini", "--keep", "mod.zip")
        self.update()
        self.tree("game", {"edited.ini": b"mine", "mod.zip": b"mine too"})
        (self.dir / "game/deleted.ini").unlink()
        self.mine: dict[str, Content] = {"edited.ini": b"mine", "mod.zip": b"mine too"}

    def build(self, number: int) -> dict[str, Content]:
        default = b"default %d" % number
        return {**version(number), "edited.ini": default, "deleted.ini": default,
                "mod.zip": make_zip({"member": default})}

    def test_they_stay_the_players_without_the_rule_on_every_way(self) -> None:
        for name in "chain", "pieces":
            shutil.copytree(self.dir / "game", self.dir / name)
        self.tree("next", self.build(2))
        self.assertIn("deleted.ini and 2 more stay player-owned, as published before",
                      self.signed("publish", "next", f"{self.feed}@2"))
        self.assert_patched(1, {**self.build(2), **self.mine})
        self.publish("3", self.build(3), "--exclude", "/edited.ini")
        self.publish("4", self.build(4))
        self.assert_patched(3, {**self.build(4), **self.mine}, install="chain")
        self.update("--repair", install="pieces")
        self.assertEqual(self.installed("pieces"), {**self.build(4), **self.mine})
        self.promote("1")
        self.assert_patched(1, {**self.build(1), **self.mine, "deleted.ini": b"default 4"},
                            install="chain")

    def test_they_stay_the_players_from_scratch(self) -> None:
        self.publish("2", self.build(2), "--from-scratch", "--force", "/mod.zip")
        self.update()
        self.assertEqual(self.installed(), {**self.build(2), "edited.ini": b"mine"})

    def test_they_stay_the_players_on_a_channel_that_starts_from_nothing(self) -> None:
        self.publish("2", self.build(2), "--from-scratch", "--channel", "beta")
        self.update("--channel", "beta")
        self.assertEqual(self.installed(), {**self.build(2), **self.mine})

    def test_only_a_rule_with_the_path_takes_one_back(self) -> None:
        self.tree("next", self.build(2))
        self.assertIn("edited.ini is player-owned in another version but not in 2",
                      self.signed("publish", "next", f"{self.feed}@2", "--force", "*.zip",
                                  "--force", "/edited.ini"))
        self.assert_patched(1, {**self.build(2), "mod.zip": b"mine too"})

    def test_a_release_that_is_taken_back_leaves_what_it_gave_the_player(self) -> None:
        self.publish("2", {**self.build(2), "save": b"empty"}, "--keep", "save", "--keep", "game")
        self.update()
        self.tree("game", {"save": b"level 9", "game": Executable(b"modded")})
        mine = {**self.mine, "deleted.ini": b"default 2", "save": b"level 9",
                "game": Executable(b"modded")}
        self.assertIn("game stays player-owned", self.promote("1"))
        self.assert_patched(1, {**self.build(1), **mine})
        self.publish("3", {**self.build(3), "save": b"empty"})
        self.assert_patched(1, {**self.build(3), **mine})


class Damage(RouteTest):
    def publish_and_find_pack(self, name: str, tree: dict[str, Content], *options: str) -> Path:
        before = self.objects()
        self.publish(name, tree, *options)
        return max((path for path in self.objects() - before
                    if not path.read_bytes().lower().startswith(b"shipdiff")),
                   key=lambda path: path.stat().st_size)

    def test_publish_names_the_way_past_a_damaged_pack(self) -> None:
        for damage in os.unlink, lambda path: path.write_bytes(bytes(path.stat().st_size)):
            shutil.rmtree(self.feed, ignore_errors=True)
            shutil.rmtree(self.dir / "game", ignore_errors=True)
            pack = self.publish_and_find_pack("1", version(1))
            self.update()
            damage(pack)
            self.assertRegex(
                self.signed("publish", self.tree("next", version(2)), f"{self.feed}@2", status=2),
                rf"{pack.name}.*restore that object.*--from-scratch")
            self.publish("2", version(2), "--from-scratch")
            self.update()
            self.assertEqual(self.installed(), version(2))
            self.publish("3", version(3))
            self.assert_patched(1, version(3))

    def test_a_damaged_release_is_taken_back_but_none_is_promoted(self) -> None:
        self.publish("1", version(1))
        pack = self.publish_and_find_pack("2", version(2), "--from-scratch")
        self.update()
        pack.write_bytes(bytes(pack.stat().st_size))
        self.assertIn("no patch from 2 could be built", self.promote("1"))
        self.update()
        self.assertEqual(self.installed(), version(1))
        self.assertIn(f"{pack.name}: is damaged", self.promote("2", status=2))
        self.update("--check")


class Disks(RouteTest):
    def test_the_parents_of_a_new_install_are_made(self) -> None:
        self.publish("1", version(1))
        for install in "a/b/game", "c//d/", str(self.dir / "e/f"):
            self.update(install=install)
            self.assertEqual(self.installed(install), version(1))
        self.assertIn("studio.pub/g", self.update(install="studio.pub/g/h", status=2).stderr)

    def test_a_chain_that_the_disk_has_no_room_for_gives_way_to_pieces(self) -> None:
        def build(number: int) -> dict[str, Content]:
            return {"big": NOISE * 10 + b"%d" % number, "ballast": NOISE[::-1]}

        disk = mount(self, "mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", self.tree("game", {}))
        self.publish("1", build(1))
        self.update()
        for number in 2, 3, 4:
            self.publish(str(number), build(number))
        self.assertRegex(self.update().stderr, r"disk lacks the 1\.9 MB that the versions between")
        self.assertEqual(self.installed(), build(4))
        for number in 5, 6:
            self.publish(str(number), build(number))
        (disk / "mine").write_bytes(bytes(1_500_000))
        self.assertRegex(self.update(status=2).stderr, "needs at least .* of free space")
        self.assertEqual(self.installed()["big"], build(4)["big"])
