"""publish, promote and prune. The feed is read as shipdiff-feed(5) says."""
import fcntl
import hashlib
import os
import random
import re
import subprocess
from typing import Any

from faults import HOOKED_PROGRAM, STOPPED
from patching import PatchTest, noise
from support import (EMPTY_FOLDER, TIMEOUT_SECONDS, Executable, Link, Tree, make_zip, needs,
                     read_tree)

ONE: Tree = {"game": Executable(b"one"), "data/big": noise(50000), "gone": b"x",
             "link": Link("game"), "saves": EMPTY_FOLDER}
TWO: Tree = {"game": Executable(b"two"), "data/big": noise(50000) + b"!", "added": b"y",
             "link": Link("added")}
THREE: Tree = {"game": Executable(b"three"), "data/big": noise(50000, 3)}


@needs("minisign")
class FeedTest(PatchTest):
    def setUp(self) -> None:
        super().setUp()
        self.minisign("-G", "-W", "-p", "pub", "-s", "key")
        self.feed = self.dir / "feed"

    def minisign(self, *arguments: str) -> None:
        subprocess.run(["minisign", *arguments], cwd=self.dir, check=True, capture_output=True,
                       timeout=TIMEOUT_SECONDS)

    def signed(self, *arguments: Any, status: int = 0) -> str:
        result = self.shipdiff(*arguments, "--sign", "key", status=status)
        return result.stdout + result.stderr

    def publish(self, tree: Tree, version: str, *options: str, status: int = 0) -> str:
        self.fresh("build", tree)
        return self.signed("publish", "build", f"feed@{version}", *options, status=status)

    def assert_refused(self, cause: str, *arguments: Any, status: int = 2) -> None:
        before = read_tree(self.feed)
        self.assertIn(cause, self.shipdiff(*arguments, status=status).stderr)
        self.assert_tree("feed", before)

    def channel(self, name: str = "stable") -> dict[str, list[str]]:
        lines = (self.feed / "channels" / name).read_text().splitlines()[:-4]
        return {line.split()[0]: line.split()[1:] for line in lines}

    def object(self, line: list[str]) -> bytes:
        name, size = line[-2:]
        data = (self.feed / "objects" / name[:2] / name).read_bytes()
        self.assertEqual((hashlib.sha256(data).hexdigest(), len(data)), (name, int(size)))
        return data

    def catalog(self, channel: str = "stable") -> list[list[str]]:
        return [line.split() for line in
                self.object(self.channel(channel)["catalog"]).decode().splitlines()]

    def kept_versions(self, channel: str = "stable") -> list[str]:
        return [line[1] for line in self.catalog(channel)
                if line[0] == "version" and len(line) == 8]

    def assert_version(self, version: str, tree: Tree) -> None:
        """Reads every byte of it: a patch from nothing must make the tree."""
        for name in "nothing", "install":
            self.fresh(name, {})
        self.shipdiff("build", "nothing", f"feed@{version}", "-o", "whole", "--overwrite")
        self.shipdiff("apply", "whole", "install")
        self.assert_tree("install", tree)

    def assert_valid(self, trees: dict[str, Tree]) -> dict[str, str]:
        """Checks all that each channel names, and gives the channels' versions."""
        found = {path.name: self.channel(path.name)["version"][0]
                 for path in self.feed.glob("channels/[a-z]*")}
        for name in found:
            for line in [[key, *values] for key, values in self.channel(name).items()] + \
                    self.catalog(name):
                if line[0] in ("retired", "patch") or len(line) == 8:
                    self.object(line)
        for version in set(found.values()):
            self.assert_version(version, trees[version])
        return found


class Publishing(FeedTest):
    def test_versions_keep_their_bytes_and_the_patch_leads_between_them(self) -> None:
        self.assertIn("Published feed@1 to stable", self.publish(ONE, "1"))
        self.assertNotIn("patch", self.channel())
        self.assertIn("from 1", self.publish(TWO, "2"))
        self.assert_version("1", ONE)
        self.assert_version("2", TWO)
        self.assertEqual(self.channel()["patch"][:2], ["1", "2"])
        (self.dir / "patch").write_bytes(self.object(self.channel()["patch"]))
        self.assertLess((self.dir / "patch").stat().st_size, 1000)
        self.assertEqual(self.apply(ONE), TWO)
        self.assertEqual(sorted(os.listdir(self.feed)), ["channels", "objects"])

    def test_minisign_verifies_a_channel_file_of_the_longest_names(self) -> None:
        name = "c" * 64
        self.publish(ONE, "1" * 64, "--channel", name)
        self.publish(TWO, "2" * 64, "--channel", name, "--compact=max")
        text = (self.feed / "channels" / name).read_bytes()
        self.assertLess(len(text), 2000)
        lines = text.splitlines(keepends=True)
        (self.dir / "fields").write_bytes(b"".join(lines[:-4]))
        (self.dir / "fields.minisig").write_bytes(b"".join(lines[-4:]))
        self.minisign("-V", "-p", "pub", "-m", "fields")

    def test_the_target_is_published_and_the_next_version_starts_from_it(self) -> None:
        self.publish(ONE, "1")
        self.assertNotIn("--shipped", self.publish(TWO, "1.1", "--exclude", "game"))
        hotfix = {**TWO, "game": ONE["game"]}
        self.assert_version("1.1", hotfix)
        self.publish(TWO, "2")
        (self.dir / "patch").write_bytes(self.object(self.channel()["patch"]))
        self.assertEqual(self.apply(hotfix), TWO)

    def test_an_archive_an_unchanged_build_and_a_path_with_an_at_sign(self) -> None:
        (self.dir / "build.zip").write_bytes(make_zip({"a": b"a"}))
        (self.dir / "me@host").mkdir()
        for version in "12":
            self.signed("publish", "build.zip", f"me@host/feed@{version}")
        self.feed.symlink_to("me@host/feed")
        self.assert_version("2", {"a": b"a"})

    def test_the_gates_of_build_hold(self) -> None:
        self.publish(ONE, "1")
        self.fresh("build", TWO)
        (self.dir / "review").write_text("reject game\n")
        command = "publish", "build", "feed@2", "--sign", "key"
        self.assert_refused("rejected", *command, "--review", "review", status=1)
        self.assert_refused("unreviewed", *command, "--require-review", status=1)
        self.tree("build", {"Added": b"clashes on Windows"})
        self.assert_refused("--strict", *command, "--strict", status=1)

    def test_refusals_change_nothing(self) -> None:
        self.publish(ONE, "1")
        self.minisign("-G", "-W", "-p", "other.pub", "-s", "other")
        self.shipdiff("snapshot", "build", "-o", "snapshot")
        (self.dir / "empty/logs").mkdir(parents=True)
        for cause, command in (
            ("never used twice", "publish build feed@1 --channel beta --sign key"),
            ("another key", "publish build feed@2 --channel beta --sign other"),
            ("another key", "promote feed@1 --channel beta --sign other"),
            ("another key", "prune feed --last 1 --sign other"),
            ("needs --sign", "publish build feed@2"),
            ("needs --channel", "promote feed@1 --sign key"),
            ("needs --last", "prune feed --sign key"),
            ("as in feed@1.0", "publish build feed --sign key"),
            ("no version's name", "publish build feed@../2 --sign key"),
            ("no version's name", f"publish build feed@{'2' * 65} --sign key"),
            ("no channel's name", "publish build feed@2 --channel ../up --sign key"),
            ("no channel's name", "promote feed@1 --channel Beta --sign key"),
            ('has no version or channel "7"', "promote feed@7 --channel beta --sign key"),
            ("is a channel's name", "publish build feed@Stable --channel beta --sign key"),
            ("is a channel's name", "publish build feed@beta --channel beta --sign key"),
            ("publish BUILD feed@VERSION --channel beta", "publish build feed@beta --sign key"),
            ("add --channel stable", "publish build feed@public-test --sign key"),
            ("is a version's name", "promote feed@1 --channel 1 --sign key"),
            ("would have no files", "publish empty feed@2 --sign key"),
            ("has no channel beta", "prune feed --drop-channel beta --sign key"),
            ("its only channel", "prune feed --drop-channel stable --sign key"),
            ("is a feed, not an install", "update feed feed --key pub"),
            ("no bytes", "publish snapshot feed@2 --channel beta --sign key"),
            ("lies inside build", "publish build build/feed@2 --sign key"),
            ("is not a feed", "publish feed build@2 --sign key"),
            ("is not a feed", "prune build --last 1 --sign key"),
        ):
            with self.subTest(command):
                self.assert_refused(cause, *command.split())
        self.assert_tree("build", ONE)

    def test_only_a_name_like_a_channels_needs_its_channel(self) -> None:
        for slip in "beta", "Beta", "NIGHTLY", "Closed_Alpha":
            refusal = self.publish(ONE, slip, status=2)
            self.assertIn("looks like a channel", refusal)
            self.assertIn(f"@VERSION --channel {slip.lower()}.", refusal)
        self.assertFalse(self.feed.exists())
        meant = ["beta2"], ["Aurora"], ["a+b"], ["contest"], ["Beta", "--channel", "stable"]
        for name, *options in meant:
            self.publish(ONE, name, *options)
            self.assertEqual(self.channel()["version"][0], name)

    def test_a_locked_feed_is_refused(self) -> None:
        self.publish(ONE, "1")
        folder = os.open(self.feed, os.O_RDONLY)
        self.addCleanup(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX)
        for command in "publish build feed@2", "promote feed@1 --channel a", "prune feed --last 1":
            self.assert_refused("another command", *command.split(), "--sign", "key")

    def test_a_wrong_channel_file_is_named_with_its_cause(self) -> None:
        self.publish(ONE, "1")
        self.signed("promote", "feed@1", "--channel", "beta")
        path = self.feed / "channels/stable"
        good = path.read_bytes()
        fields = b"".join(good.splitlines(keepends=True)[:-4])
        (self.dir / "fields").write_bytes(fields)
        self.minisign("-S", "-s", "key", "-m", "fields", "-t", "shipdiff patch\told:1\tnew:2")
        for cause, text in (
            ("is empty", b""),
            ("web page", b"\n<!DOCTYPE html>"),
            ("not a shipdiff channel", b"hello"),
            ("cut short", good[:-20]),
            ("changed after signing", good.replace(b"counter 1", b"counter 9")),
            ("newer shipdiff", good.replace(b"-channel 1", b"-channel 2")),
            ("of channel beta", (self.feed / "channels/beta").read_bytes()),
            ("not that of a channel", fields + (self.dir / "fields.minisig").read_bytes()),
        ):
            with self.subTest(cause):
                path.write_bytes(text)
                self.assert_refused(cause, "prune", "feed", "--last", "1", "--sign", "key")
        path.write_bytes(b"\xef\xbb\xbf" + good.replace(b"\n", b"\r\n"))
        self.publish(TWO, "2")


class PromotingAndPruning(FeedTest):
    def test_a_release_is_taken_back_with_a_higher_counter(self) -> None:
        self.publish(ONE, "1")
        self.publish(TWO, "2")
        self.signed("promote", "feed@1", "--channel", "stable")
        self.assertEqual((self.channel()["version"][0], self.channel()["counter"]), ("1", ["3"]))
        self.publish(THREE, "3")
        self.assertEqual(self.channel()["patch"][:2], ["1", "3"])

    def test_pruning_frees_space_and_keeps_channels_names_and_foreign_files(self) -> None:
        self.publish(THREE, "0", "--channel", "old")
        self.publish({"big": noise(200000, 9)}, "1")
        self.publish(ONE, "2")
        self.publish(TWO, "3")
        self.tree("feed", {"index.html": b"", "objects/00/.htaccess": b""})
        self.assertIn("Pruned 2 versions", self.signed("prune", "feed", "--last", "1"))
        self.assertEqual(self.assert_valid({"0": THREE, "3": TWO}), {"old": "0", "stable": "3"})
        self.assertEqual(self.kept_versions("old"), ["0", "3"])
        self.assertEqual(self.channel()["patch"][:2], ["2", "3"])
        self.assertLess(sum(path.stat().st_size for path in self.feed.glob("objects/*/*")), 200000)
        self.assertTrue((self.feed / "objects/00/.htaccess").exists())
        self.assert_refused("has pruned version 1", "publish", "build", "feed@1", "--sign", "key")
        self.assert_refused("was pruned", "promote", "feed@1", "--channel", "a", "--sign", "key")
        before = read_tree(self.feed)
        self.assertIn("removed 0 objects", self.signed("prune", "feed", "--last", "1"))
        self.assert_tree("feed", before)

    def test_a_mistyped_channel_is_dropped_and_its_version_stays(self) -> None:
        self.publish(ONE, "1")
        self.publish(TWO, "2", "--channel", "bta")
        self.assertIn("feed@2 to the new", self.signed("promote", "feed@bta", "--channel", "qa"))
        counter = int(self.channel("qa")["counter"][0])
        for name in "bta", "qa":
            self.assertIn(f"channel {name}", self.signed("prune", "feed", "--drop-channel", name))
        self.assertEqual(self.assert_valid({"1": ONE}), {"stable": "1"})
        self.assertGreater(int(self.channel()["counter"][0]), counter)
        self.assert_version("2", TWO)

    def test_a_channel_promoted_from_stable_by_that_name_has_its_past(self) -> None:
        self.publish({**ONE, "dropped": b"only in 1"}, "1")
        self.publish(TWO, "2")
        self.signed("promote", "feed@stable", "--channel", "qa")
        self.assertEqual(self.channel("qa").get("retired"), self.channel()["retired"])

    def test_the_public_key_may_be_pasted(self) -> None:
        self.publish(ONE, "1")
        self.shipdiff("update", "feed", "game", "--key", (self.dir / "pub").read_text().split()[-1])
        self.minisign("-G", "-W", "-p", "other.pub", "-s", "other")
        other = (self.dir / "other.pub").read_text().split()[-1]
        self.assert_refused("another key", "update", "feed", "game", "--key", other)

    def test_a_damaged_feed_is_neither_promoted_nor_pruned(self) -> None:
        self.publish(ONE, "1")
        listing = self.channel()["version"][-2]
        max(self.feed.glob("objects/*/*"), key=lambda path: path.stat().st_size).unlink()
        self.assert_refused("is missing", "promote", "feed@1", "--channel", "a", "--sign", "key")
        (self.feed / "objects" / listing[:2] / listing).write_bytes(b"")
        self.assert_refused("is damaged", "prune", "feed", "--last", "1", "--sign", "key")

    def test_a_random_history_keeps_every_channel_whole(self) -> None:
        chance = random.Random(17)
        trees: dict[str, Tree] = {}
        expected: dict[str, str] = {}
        for step in range(14):
            channel, action = chance.choice(["stable", "beta"]), chance.random()
            if not trees or action < 0.55:
                expected[channel] = version = str(step)
                trees[version] = {name: noise(9000, chance.randrange(4))
                                  for name in chance.sample(["a", "b/c", "b/d", "e"], 3)}
                self.publish(trees[version], version, "--channel", channel)
            elif action < 0.8:
                expected[channel] = chance.choice(self.kept_versions(max(
                    expected, key=lambda name: int(self.channel(name)["counter"][0]))))
                self.signed("promote", f"feed@{expected[channel]}", "--channel", channel)
            else:
                self.signed("prune", "feed", "--last", chance.randint(1, 3))
            self.assertEqual(self.assert_valid(trees), expected)


class Interruptions(FeedTest):
    """Each command is ended before each call that changes what a reader can see."""

    trees = {"1": ONE, "2": TWO, "3": THREE}

    def hooked(self, command: str, **hook: str) -> int:
        return subprocess.run([HOOKED_PROGRAM, *command.split(), "--sign=key", "--jobs=1"],
                              cwd=self.dir, env={**self.env, **hook}, capture_output=True,
                              check=False, timeout=TIMEOUT_SECONDS).returncode

    def interrupt_everywhere(self, command: str, after: dict[str, str]) -> None:
        self.publish(ONE, "1")
        self.publish(TWO, "2")
        self.signed("promote", "feed@2", "--channel", "beta")
        self.fresh("build", THREE)
        before, start = self.assert_valid(self.trees), read_tree(self.feed)
        self.assertEqual(self.hooked(command, FAULT_LOG="calls"), 0)
        self.assertEqual(self.assert_valid(self.trees), after)
        calls = (self.dir / "calls").read_text().splitlines()
        numbers = [number for number, call in enumerate(calls, 1)
                   if re.match(r"(rename|remove).*/feed/(objects/../|channels/)[^./]+$", call)]
        self.assertGreater(len(numbers), 1)
        for number in numbers:
            self.fresh("feed", start)
            self.assertEqual(self.hooked(command, FAULT="exit", FAULT_AT=str(number)), STOPPED)
            self.assertEqual(self.assert_valid(self.trees), before)
            self.signed(*command.split())
            self.assertEqual(self.assert_valid(self.trees), after)
            self.assertEqual(list(self.feed.glob("**/.shipdiff-draft*")), [])

    def test_publish(self) -> None:
        self.interrupt_everywhere("publish build feed@3", {"stable": "3", "beta": "2"})

    def test_promote(self) -> None:
        self.interrupt_everywhere("promote feed@1 --channel stable", {"stable": "1", "beta": "2"})

    def test_prune(self) -> None:
        self.interrupt_everywhere("prune feed --last 1", {"stable": "2", "beta": "2"})
