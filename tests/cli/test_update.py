"""`update`: the way that it takes, what it remembers, and what it refuses."""
import itertools
import json
import os
import random
import shutil
import subprocess

from faults import HOOKED_PROGRAM, STOPPED
from servers import start_nginx, wait_for
from support import EMPTY_FOLDER, Content, Executable, Link, needs, read_tree
from updating import UpdateTest

NOISE = random.Random(0).randbytes(200_000)


def version(number: int) -> dict[str, Content]:
    return {"data/big": NOISE[:1000 * number] + b"edit" + NOISE[1000 * number:],
            "same": NOISE[::-1], "game": Executable(b"version %d" % number),
            f"only/in-{number}": b"passing"}


@needs("minisign")
class WaysTest(UpdateTest):
    def setUp(self) -> None:
        super().setUp()
        self.publish("1", version(1))
        self.assertIn("Updated game (1): 4 written, 0 removed", self.update().stdout)
        self.publish("2", version(2))

    def test_requests_to_nginx(self) -> None:
        url, log = start_nginx(self, self.dir) + "/feed", self.dir / "access.log"

        def sizes(count: int) -> list[int]:
            wait_for(lambda: len(log.read_text().splitlines()) >= count)
            lines = log.read_text().splitlines()
            log.write_text("")
            self.assertEqual(len(lines), count, lines)
            return [int(line.split()[1]) for line in lines]

        self.assertRegex(self.update(feed=url).stdout, r"\(1 to 2\): .* in 1 patch\n")
        self.assertLess(sum(sizes(2)), 4096)
        self.assertEqual(self.update(feed=url).stdout, "game is already up to date (2)\n")
        self.assertLess(sum(sizes(1)), 2048)
        for number in 3, 4, 5:
            self.publish(str(number), version(number))
        self.assertRegex(self.update(feed=url).stdout, r"\(2 to 5\): .* in 3 patches\n")
        self.assertLess(sum(sizes(5)), 8192)
        self.assertEqual(self.installed(), version(5))
        self.update(feed=url, install="fresh")
        self.assertEqual(self.installed("fresh"), version(5))
        self.assertEqual(os.listdir(self.dir / "fresh/.shipdiff"), ["record"])

    def test_patches_that_cost_more_than_a_fresh_install_are_left(self) -> None:
        self.publish("3", {"other": random.Random(3).randbytes(50_000)})
        self.publish("4", {"small": b"all that is left"})
        self.assertRegex(self.update().stdout, r"downloaded [\d.]+ (B|KB)\n")
        self.assertEqual(self.installed(), {"small": b"all that is left"})

    def test_a_damaged_base_is_fetched(self) -> None:
        for number in 2, 4:
            self.tree("game", {"data/big": NOISE[:-5] + b"wrong", "mine": b"save"})
            self.assertIn("every file was checked", self.update().stderr)
            self.assertEqual(self.installed(), {**version(number), "mine": b"save"})
            if number == 2:
                self.publish("3", version(3))
                self.publish("4", version(4))

    def test_only_repair_checks_files_that_do_not_change(self) -> None:
        self.tree("game", {"same": b"damaged"})
        self.update()
        self.update("--check")
        self.assertEqual(self.installed()["same"], b"damaged")
        self.update("--check", "--repair", status=1)
        self.assertIn("1 written", self.update("--repair").stdout)
        self.assertEqual(self.installed(), version(2))
        self.update("--check", "--repair")

    def test_check_changes_nothing(self) -> None:
        before = read_tree(self.dir / "game")
        self.assertEqual(self.update("--check", status=1).stdout, "game can be updated to 2\n")
        self.assertEqual(read_tree(self.dir / "game"), before)
        self.update("--check", install="absent", status=1)
        self.assertFalse((self.dir / "absent").exists())
        self.tree("copy", version(2))
        self.update("--check", install="copy")
        self.assert_tree("copy", version(2))

    def test_json_progress(self) -> None:
        def lines(*options: str, status: int = 0) -> list[dict[str, object]]:
            text = self.update("--progress=json", *options, status=status).stdout
            return [json.loads(line) for line in text.splitlines()]

        self.assertEqual(lines("--check", status=1)[-1]["result"], "available")
        *progress, last = lines()
        self.assertEqual(list(dict.fromkeys(line["phase"] for line in progress)),
                         ["download", "check", "stage", "commit"])
        self.assertEqual(last["result"], "updated")
        self.assertEqual(lines()[-1]["result"], "current")

    def test_rollback_and_apply_are_noticed(self) -> None:
        self.update("--keep-backup")
        self.shipdiff("rollback", "game")
        self.update("--check", status=1)
        self.update()
        self.assertEqual(self.installed(), version(2))
        self.shipdiff("build", self.tree("2", version(2)), self.tree("9", version(9)),
                      "-o", "patch")
        self.shipdiff("apply", "patch", "game")
        self.update()
        self.assertEqual(self.installed(), {**version(2), "only/in-9": b"passing"})

    def test_a_release_is_taken_back(self) -> None:
        self.update()
        self.shipdiff("promote", f"{self.feed}@1", "--channel", "stable", "--sign", "studio.key")
        self.assertIn("(2 to 1)", self.update().stdout)
        self.assertEqual(self.installed(), version(1))

    def test_the_record_stays_true_wherever_an_update_is_killed(self) -> None:
        self.publish("3", version(3))
        start = (self.dir / "game").rename(self.dir / "start")
        for call in range(1, 1000):
            shutil.rmtree(self.dir / "game", ignore_errors=True)
            shutil.copytree(start, self.dir / "game")
            killed = subprocess.run(
                [HOOKED_PROGRAM, "update", self.feed, "game", "--key", "studio.pub", "--jobs=1"],
                cwd=self.dir, env={**self.env, "FAULT": "exit", "FAULT_AT": str(call)},
                check=False, capture_output=True)
            if killed.returncode != STOPPED:
                break
            self.shipdiff("recover" if call % 2 else "rollback", "game", status=(0, 1))
            self.assertIn(self.installed(), (version(1), version(3)), call)
            self.update()
            self.assertEqual(self.installed(), version(3), call)
        self.assertEqual(killed.returncode, 0, killed.stderr)
        self.assertGreater(call, 20)

    def assert_refused(self, cause: str) -> None:
        before = read_tree(self.dir / "game")
        for options in (), ("--check",):
            self.assertRegex(self.update(*options, status=2).stderr, cause)
            self.assertEqual(read_tree(self.dir / "game"), before)

    def test_another_channels_file(self) -> None:
        self.publish("3", version(3), "--channel", "beta")
        shutil.copy(self.feed / "channels/beta", self.feed / "channels/stable")
        self.assert_refused("channels/stable: .*beta")

    def test_an_older_signed_file(self) -> None:
        older = (self.feed / "channels/stable").read_bytes()
        self.publish("3", version(3))
        self.update()
        (self.feed / "channels/stable").write_bytes(older)
        self.assert_refused("is older than one that game has seen")

    def test_each_channel_counts_for_itself(self) -> None:
        self.publish("3", version(3), "--channel", "beta")
        for channel, number in ("stable", 2), ("beta", 3), ("stable", 2):
            self.update("--channel", channel)
            self.assertEqual(self.installed(), version(number))

    def test_a_wrong_key_or_none(self) -> None:
        self.make_key("other")
        shutil.copy(self.dir / "other.pub", self.dir / "studio.pub")
        self.assert_refused("channels/stable: .*key")
        self.assertIn("needs --key", self.shipdiff("update", self.feed, "game", status=2).stderr)


@needs("minisign")
class HistoryTest(UpdateTest):
    """Random publishes, promotions and prunes on two channels, with files that players own.

    After each, every version so far goes to the changed channel's, once whole and once damaged.
    SHIPDIFF_HISTORIES says how many histories to try.
    """

    SETTINGS = ("settings/keys", "settings/video")
    PATHS = ("a", "a/b", "a/b/c", "a/d", "a.txt", "e", "e/f", "g")

    def next_tree(self, chance: random.Random, tree: dict[str, Content]) -> dict[str, Content]:
        tree = dict(tree)
        for path in chance.sample(self.PATHS, 3):
            old = tree.pop(path, None)
            donor = chance.choice([old, *tree.values()])
            data = donor.data if isinstance(donor, Executable) else donor
            data = data[:300] if isinstance(data, bytes) else chance.randbytes(300)
            edited = chance.randbytes(5) + data
            content = chance.choice([None, data, edited, edited, Executable(data), b"",
                                     Link(chance.choice("xy")), EMPTY_FOLDER])
            if content is not None:
                tree = {other: kept for other, kept in tree.items()
                        if not other.startswith(path + "/") and not path.startswith(other + "/")}
                tree[path] = content
        return tree

    def damage(self, chance: random.Random, tree: dict[str, Content]) -> None:
        path = chance.choice([path for path in tree if isinstance(tree[path], (bytes, Executable))])
        file = self.dir / "game" / path
        if chance.random() < 0.3:
            file.unlink()
        else:
            file.write_bytes(file.read_bytes()[:chance.randrange(400)] + b"damage")

    def remember(self, channel: str, origin: str, tree: dict[str, Content]) -> None:
        inherited = self.past["stable"] if self.channels.get("stable") == origin else set()
        self.past[channel] = self.past.get(channel, inherited) | tree.keys()

    def owned_on(self, channel: str) -> set[str]:
        return self.kept[self.channels.get(channel, "")] | self.still_owned.get(channel, set())

    def find_still_owned(self, channel: str, name: str) -> set[str]:
        """What stays the player's if the channel goes to a version that does not say so."""
        if channel not in self.channels:
            follows_stable = self.channels.get("stable") == name
            return self.still_owned["stable"] if follows_stable else set()
        had = self.channels[channel]
        dropped = self.past[channel] - self.trees[had].keys()
        paths = self.owned_on(channel) | dropped & set().union(*self.kept.values())
        later = [other for other in self.trees if other and int(other) > int(name)]
        if int(name) > int(had) and set(later) <= set(self.listed):
            paths &= set().union(*(self.kept[other] for other in later))
        return paths & self.trees[name].keys() - self.kept[name]

    def add_version(self, chance: random.Random, name: str, channel: str) -> None:
        base = self.channels.get(channel, self.channels.get("stable", ""))
        tree = {**self.next_tree(chance, self.trees[base]), "version": name.encode()}
        kept, options = self.owned_on(channel if channel in self.channels else "stable"), []
        path, action = chance.choice(self.SETTINGS), chance.random()
        owned = [path in self.kept[other] for other in self.trees if path in self.trees[other]]
        returns = action < 0.75 and path not in tree and any(owned)
        if action < 0.75:
            tree[path] = b"default of " + name.encode()
        if returns and all(owned):
            kept.add(path)
        elif returns or action < 0.45:
            kept.add(path)
            options = ["--keep", path]
        elif action < 0.55:
            kept.discard(path)
            options = ["--force", "/" + path]
        elif action > 0.8 and path in kept:
            kept.remove(path)
            del tree[path]
        self.publish(name, tree, "--channel", channel, *options)
        self.remember(channel, base, tree)
        self.trees[name], self.kept[name] = tree, kept
        self.still_owned[channel], self.born_on[name] = set(), channel
        self.listed.append(name)
        self.update("--channel", channel, install=f"installs/{name}")
        self.assertEqual(self.installed(f"installs/{name}"), tree)

    def change_feed(self, chance: random.Random, step: int) -> str:
        """Gives the channel that changed."""
        channel, action = chance.choice(["stable", "beta"]), chance.random()
        if step < 3 or action < 0.45:
            self.add_version(chance, str(step), channel)
            self.channels[channel] = str(step)
        elif action < 0.85:
            name = chance.choice(self.listed)
            self.still_owned[channel] = self.find_still_owned(channel, name)
            self.remember(channel, name, self.trees[name])
            self.channels[channel] = name
            self.shipdiff("promote", f"{self.feed}@{self.channels[channel]}", "--channel", channel,
                          "--sign", "studio.key")
        else:
            last = chance.randint(1, 3)
            self.shipdiff("prune", self.feed, "--last", last, "--sign", "studio.key")
            self.listed = [name for name in self.listed
                           if name in self.listed[-last:] or name in self.channels.values()]
            channel = chance.choice(sorted(self.channels))
        return channel

    def play(self, chance: random.Random, name: str, channel: str, edited: set[str]) -> None:
        shutil.rmtree(self.dir / "game", ignore_errors=True)
        shutil.copytree(self.dir / "installs" / name, self.dir / "game", symlinks=True)
        self.saves = {path: b"save" for path in ("mine", "a.txt", "g")
                      if path not in self.past[channel] and path not in self.trees[name]}
        self.tree("game", {**self.saves, **dict.fromkeys(edited, b"edited")})
        for path in sorted(self.kept[name]):
            if chance.random() < 0.3:
                (self.dir / "game" / path).unlink()
            else:
                self.tree("game", {path: b"edited"})

    def assert_reached(self, before: dict[str, Content], old: str, channel: str, owned: set[str],
                       case: str) -> None:
        new = self.channels[channel]
        expected = {**self.trees[new], **self.saves}
        # A folder that the player has emptied may stay.
        for path in before.keys() - self.trees[old].keys():
            while (path and path not in expected and before.get(path, EMPTY_FOLDER) == EMPTY_FOLDER
                   and self.installed().get(path) == EMPTY_FOLDER):
                (self.dir / "game" / path).rmdir()
                path = os.path.dirname(path)
        found = self.installed()
        for path in self.SETTINGS:
            stays = path in self.owned_on(channel) or (path not in expected and path in owned)
            if stays and path in before:
                expected[path] = before[path]
            elif path not in expected and any(path in kept for kept in self.kept.values()):
                found.pop(path, None)  # It is the player's in some version, so it may stay.
        self.assertEqual({path: (found.get(path), expected.get(path)) for path in found | expected
                          if found.get(path) != expected.get(path)}, {}, case)

    def check_history(self, seed: int) -> None:
        chance = random.Random(seed)
        self.trees: dict[str, dict[str, Content]] = {"": {"ballast": NOISE[:30_000]}}
        self.kept: dict[str, set[str]] = {"": set()}
        self.still_owned: dict[str, set[str]] = {}
        self.born_on: dict[str, str] = {}
        self.past: dict[str, set[str]] = {}
        self.channels: dict[str, str] = {}
        self.listed: list[str] = []
        for step in range(8):
            had, had_owned = dict(self.channels), dict(self.still_owned)
            channel = self.change_feed(chance, step)
            new = self.channels[channel]
            for old, is_damaged in itertools.product(list(self.trees)[1:], (False, True)):
                case = f"seed {seed}, step {step}, {old} to {new}, damaged: {is_damaged}"
                edited = self.still_owned[channel] & self.trees[old].keys()
                if old == had.get(channel) and self.born_on[old] == channel:
                    edited |= had_owned[channel]
                owned = self.kept[old] | edited
                self.play(chance, old, channel, edited - self.kept[old])
                if is_damaged:
                    self.damage(chance, {path: content for path, content in self.trees[old].items()
                                         if path not in owned})
                before = self.installed()
                result = self.update("--channel", channel)
                if is_damaged:
                    self.update("--channel", channel, "--repair")
                else:
                    self.assertEqual(result.stderr, "", case)
                # Only an install that knows the channel takes the patch that is made for it.
                has_patch = self.born_on[old] == channel or not self.still_owned[channel]
                if not is_damaged and has_patch and had.get(channel) == old != new:
                    self.assertRegex(result.stdout, r" in \d+ patch", case)
                if not is_damaged and old == new:
                    self.assertEqual(self.installed(), before, case)
                else:
                    self.assert_reached(before, old, channel, owned, case)

    def test_each_version_reaches_each_other_one(self) -> None:
        for seed in range(int(os.environ.get("SHIPDIFF_HISTORIES", 3))):
            with self.subTest(seed=seed):
                for folder in self.feed, self.dir / "installs":
                    shutil.rmtree(folder, ignore_errors=True)
                self.check_history(seed)
