"""A feed as the archive: FEED@VERSION as a side, and the feed as a list of versions."""
import hashlib
import os
import random
import re
import shutil
import struct
import subprocess
from typing import Any

from patching import noise
from support import PROGRAM, EmptyFolder, Executable, Link, ProgramTest, make_zip, needs

LARGE = noise(600_000)


def build(number: int, **more: Any) -> dict[str, Any]:
    text = b"version %d\n" % number
    return {"game": Executable(LARGE[:1000 * number] + text + LARGE[1000 * number:]),
            "data/ui.pk3": make_zip({"menu.lua": text * 40, "logo": LARGE[:30_000]}),
            "same": b"same\n", "empty": b"", "saves": EmptyFolder(), "run": Link("game"),
            f"only-{number}": text, **more}


@needs("minisign")
class FeedTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        subprocess.run(["minisign", "-G", "-W", "-p", "pub", "-s", "key"], cwd=self.dir,
                       check=True, capture_output=True)

    def publish(self, version: str, tree: dict[str, Any], *options: str) -> str:
        self.tree(version, tree)
        return self.shipdiff("publish", version, f"feed@{version}", "--sign", "key",
                             *options).stderr


class SideTest(FeedTest):
    def setUp(self) -> None:
        super().setUp()
        self.publish("1.0", build(0))
        self.publish("1.1", build(1))

    def diff(self, *arguments: str) -> str:
        return self.shipdiff("diff", *arguments, status=1).stdout

    def refusal(self, side: str) -> str:
        return self.shipdiff("diff", side, "1.1", status=2).stderr

    def test_a_version_compares_as_its_folder_does(self) -> None:
        self.assertEqual(self.shipdiff("diff", "feed@1.0", "1.0").stdout, "")
        for form in "--json", "--patch":
            expected = self.diff("1.0", "1.1", form)
            self.assertIn("data/ui.pk3/menu.lua", expected)
            for sides in ("feed@1.0", "1.1"), ("1.0", "feed@stable"), ("feed/@1.0", "feed@1.1"):
                self.assertEqual(self.diff(*sides, form), expected, sides)

    def test_a_patch_is_as_small_as_from_the_folders(self) -> None:
        self.shipdiff("build", "1.0", "1.1", "-o", "folders", "--compact")
        self.shipdiff("build", "feed@1.0", "feed@stable", "-o", "published", "--compact")
        self.assertEqual((self.dir / "published").read_bytes(), (self.dir / "folders").read_bytes())
        self.assertIn("+version 1",
                      self.shipdiff("show", "published", "--old", "feed@1.0", "--patch").stdout)

    def test_the_shipped_tree_has_the_old_bytes_of_what_is_held(self) -> None:
        self.shipdiff("build", "feed@1.0", "1.1", "-o", "patch", "--exclude", "game",
                      "--shipped", "shipped")
        self.assert_tree("shipped", build(1, game=build(0)["game"]))

    def test_a_version_against_lists(self) -> None:
        self.shipdiff("snapshot", "feed@1.0", "-o", "1.0.snapshot")
        self.shipdiff("diff", "1.0.snapshot", "1.0")
        self.shipdiff("diff", "feed@1.0", "1.0.snapshot")
        self.assertIn("M\tgame", self.diff("1.0.snapshot", "feed@1.1"))
        md5 = hashlib.md5(b"same\n").hexdigest()
        self.tree(".", {"VersionMD5.xml":
                        f'<Files><File FileName="same" MD5="{md5}" /></Files>'.encode()})
        against = [self.shipdiff("diff", "VersionMD5.xml", new, status=(0, 1)).stdout
                   for new in ("1.1", "feed@1.1")]
        self.assertEqual(against[0], against[1])

    def test_since_takes_a_version_or_a_channel(self) -> None:
        self.tree("next", build(1, same=b"other\n"))
        expected = self.diff("1.0", "next", "--since", "./1.1")
        shutil.rmtree(self.dir / "1.1")
        for name in "feed@1.1", "1.1", "stable":
            self.assertEqual(self.diff("feed@1.0", "next", "--since", name), expected)

    def test_a_real_path_keeps_its_meaning(self) -> None:
        self.tree("feed@1.0", build(1))
        self.shipdiff("diff", "feed@1.0", "1.1")
        self.shipdiff("diff", "feed/@1.0", "1.0")
        self.assertEqual(len(self.shipdiff("log", "feed", "game").stdout.splitlines()), 2)
        self.assertIn("No such file", self.refusal("1.0@1.1"))
        os.rename(self.dir / "feed", self.dir / "my@feed")
        self.shipdiff("diff", "my@feed@1.1", "1.1")

    def test_a_missing_version_is_explained(self) -> None:
        self.assertIn("feed has no version or channel \"1.7\"", self.refusal("feed@1.7"))
        self.assertIn("is a feed; name one of its versions", self.refusal("feed"))
        self.assertIn("a URL cannot be compared", self.refusal("http://127.0.0.1/feed@1.1"))
        self.publish("1.2", build(2))
        self.shipdiff("prune", "feed", "--last", "1", "--sign", "key")
        self.assertIn("version 1.0 was pruned", self.refusal("feed@1.0"))

    def test_damage_is_named_and_no_patch_is_written(self) -> None:
        for pack in (self.dir / "feed/objects").glob("*/*"):
            data = bytearray(pack.read_bytes())
            if len(data) > len(LARGE) // 2:
                data[len(data) // 2] ^= 1
                pack.chmod(0o644)
                pack.write_bytes(data)
        result = self.shipdiff("build", "feed@1.0", "1.1", "-o", "patch", "--compact", status=2)
        self.assertIn("damaged", result.stderr)
        self.assertFalse((self.dir / "patch").exists())


class VersionsTest(FeedTest):
    def logged(self) -> list[str]:
        return [line.split("\t")[0]
                for line in self.shipdiff("log", "feed", "a").stdout.splitlines()]

    def test_log_reads_into_packages(self) -> None:
        for number in 0, 1:
            self.publish(f"1.{number}", build(number))
        self.publish("1.2", build(1, same=b"other\n"))
        self.assertEqual(self.shipdiff("log", "feed", "data/ui.pk3/menu.lua").stdout,
                         "1.0\tA\tdata/ui.pk3/menu.lua\n1.1\tM\tdata/ui.pk3/menu.lua\n")
        self.assertIn("-same\n+other\n", self.shipdiff("log", "feed", "same", "--patch").stdout)

    def test_numbers_give_the_order_and_else_the_dates(self) -> None:
        self.publish("1.0", {"a": b"0"})
        self.assertEqual(self.logged(), ["1.0"])
        self.publish("2.0-beta", {"a": b"1"}, "--channel", "beta")
        self.publish("1.0.1", {"a": b"2"})
        self.assertEqual(self.logged(), ["1.0", "1.0.1", "2.0-beta"])
        self.publish("0fa3c1", {"a": b"3"})
        self.assertEqual(self.logged(), ["1.0", "2.0-beta", "1.0.1", "0fa3c1"])

    def test_a_build_that_loses_a_hotfix_is_warned_of(self) -> None:
        warning = "takes back what 1.0.1 brought"
        self.publish("1.0", {"a": b"bug\n", "b": b"0"})
        self.assertNotIn("takes back", self.publish("1.0.1", {"a": b"fixed\n", "b": b"0"}))
        self.assertIn(warning, self.publish("1.1", {"a": b"bug\n", "b": b"1"}))
        self.assertIn(warning, self.shipdiff("diff", "feed@1.0.1", "feed@1.1", status=1).stderr)
        self.assertEqual(self.shipdiff("diff", "feed@1.0.1", "feed@1.0", status=1).stderr, "")


class LargePackageTest(FeedTest):
    def test_its_blocks_are_not_read_again_for_each_member(self) -> None:
        """The pak outgrows the blocks that are cached, and its names are in no order."""
        rng, size, count = random.Random(1), 50_000, 2000
        body = b"".join(rng.randbytes(2000) * (size // 2000) for _ in range(count))
        directory = b"".join(struct.pack("<56sii", b"%d" % name, 12 + at * size, size)
                             for at, name in enumerate(rng.sample(range(count), count)))
        pak = struct.pack("<4sii", b"PACK", 12 + len(body), len(directory)) + body + directory
        self.publish("1", {"data.pak": pak})
        with open(self.dir / "1/data.pak", "r+b") as file:
            file.seek(12)
            file.write(b"edit")
        said = subprocess.run(["sh", "-c", '"$0" diff feed@1 1; cat /proc/$$/io', PROGRAM],
                              cwd=self.dir, env=self.env, check=True, capture_output=True).stdout
        self.assertIn(b"data.pak/", said)
        # The folder's pak is read twice: for its hash, and for its members.
        read_from_feed = int(re.findall(rb"rchar: (\d+)", said)[0]) - 2 * len(pak)
        self.assertLess(read_from_feed, 20_000_000)
