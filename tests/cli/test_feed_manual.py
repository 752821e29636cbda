"""What `publish` writes is what shipdiff-feed(5) says, as read by plain_feed.py."""
import base64
import random
import time
import zipfile

from plain_feed import (EXECUTABLE, FILE, FOLDER, HAD_FILE, HAD_FOLDER, NO_MODE, OWNED, SYMLINK,
                        TINY, WAS_OWNED, Block, Entry, Feed, cut, sha256)
from support import EMPTY_FOLDER, Content, Executable, Link, Tree, needs
from updating import UpdateTest

KB = 1 << 10
NOISE = random.Random(0).randbytes(600 * KB)


def content_of(entry: Entry) -> Content:
    if entry.flags & 3 == FILE:
        return Executable(entry.data) if entry.flags & EXECUTABLE else entry.data
    return EMPTY_FOLDER if entry.flags & 3 == FOLDER else Link(entry.target)


@needs("minisign")
@needs("zstd")
class FeedManualTest(UpdateTest):
    def setUp(self) -> None:
        super().setUp()
        self.reader = Feed(self.feed, self.dir / "studio.pub")

    def channel(self, name: str = "stable") -> dict[str, list[str]]:
        return self.reader.channel(name, self.dir)

    def rebuild(self, tree: Tree) -> tuple[dict[str, Entry], list[Block]]:
        """Reads the version of stable, which must be this tree and have the stated measures."""
        _, _, size, count, download, *listing = self.channel()["version"]
        entries, blocks = self.reader.listing(*listing)
        self.assertEqual(list(entries), sorted(tree))
        self.assertEqual([path for path in tree if content_of(entries[path]) != tree[path]], [])
        files = [entry for entry in entries.values() if entry.flags & 3 == FILE]
        links = [entry.target.encode() for entry in entries.values() if entry.flags & 3 == SYMLINK]
        self.assertEqual(int(size), sum(len(file.data) for file in files) + sum(map(len, links)))
        self.assertEqual(int(count), len(files) + len(links))
        self.assertEqual(int(download), int(listing[1]) + sum(b.stored_size for b in blocks))
        self.assertEqual([file.sizes for file in files], [cut(file.data) for file in files])
        return entries, blocks

    def test_every_kind_of_entry(self) -> None:
        tree: Tree = {"a.b": b"", "a/b": Executable(b"run"), "a0": Link("a/b"), "é": EMPTY_FOLDER,
                      "copy": b"run", "own": b"settings", "own-link": Link("own"),
                      "pak": NOISE + bytes(300 * KB) + NOISE[::-1]}
        self.publish("1", tree, "--keep", "own*")
        entries, blocks = self.rebuild(tree)
        self.assertEqual([entry.flags for entry in entries.values()],
                         [FILE, EXECUTABLE, SYMLINK, FILE, OWNED, SYMLINK + OWNED, FILE, FOLDER])
        self.assertIn(256 * KB, entries["pak"].sizes)
        self.assertGreater(len(blocks), 1)

    def test_a_file_without_a_mode(self) -> None:
        with zipfile.ZipFile(self.dir / "windows.zip", "w") as archive:
            member = zipfile.ZipInfo("game.exe")
            member.create_system, member.external_attr = 0, 0x20
            archive.writestr(member, b"MZ")
        self.shipdiff("publish", "windows.zip", f"{self.feed}@1", "--sign", "studio.key")
        self.assertEqual(self.rebuild({"game.exe": b"MZ"})[0]["game.exe"].flags, NO_MODE)

    def test_tiny_files_in_several_blocks(self) -> None:
        tree: dict[str, Content] = {}
        for version, folder in enumerate("ba"):
            tree.update({f"{folder}/{i:03}": f"{folder} is {i * i}".encode() for i in range(200)})
            self.publish(str(version), tree)
        entries, _ = self.rebuild(tree)
        self.assertEqual(len({file.blocks[0] for file in entries.values() if file.flags & TINY}), 2)

    def test_blocks_that_are_shared_and_narrowed(self) -> None:
        self.publish("1", {"pak": NOISE})
        (first,) = self.rebuild({"pak": NOISE})[1]
        edited = NOISE[:100 * KB] + b"edit" + NOISE[100 * KB:]
        self.publish("2", {"pak": edited})
        shared = [block for block in self.rebuild({"pak": edited})[1] if block.pack == first.pack]
        self.assertEqual(len(shared), 2)

    def test_channels_catalog_and_paths_through_a_history(self) -> None:
        start = int(time.time())
        self.publish("1", {"a": b"1", "gone": b"1", "empty": EMPTY_FOLDER, "own": b"1"},
                     "--keep", "own")
        first = self.channel()["version"]
        self.publish("2", {"a": b"2", "own": b"1"})
        self.publish("3", {"a": b"3", "own": b"1", "bad": b"3"})
        self.shipdiff("promote", f"{self.feed}@2", "--channel", "stable", "--sign", "studio.key")
        channel = self.channel()
        key = base64.b64decode((self.dir / "studio.pub").read_text().splitlines()[1])
        self.assertEqual(list(channel), ["shipdiff-channel", "channel", "key", "counter", "version",
                                         "catalog", "retired", "patch"])
        self.assertEqual(list(channel.values())[:4],
                         [["1"], ["stable"], [key[2:10].hex(), key[10:].hex()], ["4"]])
        self.assertLessEqual(abs(int(channel["version"][1]) - start), 3600)
        self.assertEqual(self.reader.retired(*channel["retired"]),
                         {"bad": HAD_FILE, "empty": HAD_FOLDER, "gone": HAD_FILE})

        catalog = self.reader.catalog(*channel["catalog"])
        self.assertEqual(catalog[:4], [["shipdiff-catalog", "1"], ["counter", "4"],
                                       ["version", *first], ["version", *channel["version"]]])
        self.assertEqual([line[:3] for line in catalog[5:8]],
                         [["patch", "1", "2"], ["patch", "2", "3"], ["back", "3", "2"]])
        self.assertEqual(catalog[7][1:], channel["patch"])
        self.assertEqual([line[0] for line in catalog[8:]], ["owned"])
        self.assertEqual(self.reader.retired(*catalog[8][1:]), {"own": WAS_OWNED})

        self.tree(".", {"back.patch": self.reader.object(*channel["patch"][2:])})
        self.shipdiff("apply", "back.patch", "build")
        self.assertEqual(self.installed("build"), {"a": b"2", "own": b"1"})

        self.update()
        record = self.dir / "game/.shipdiff/record"
        self.assertEqual((record / "version").read_text(),
                         "shipdiff-version 1\n{} {} 2\n".format(*channel["version"][5:]))
        self.assertEqual([path.name for path in record.glob("seen-*")],
                         [f"seen-{sha256(key[10:] + b'stable').hex()[:32]}-4"])

        self.shipdiff("prune", self.feed, "--last", "1", "--sign", "studio.key")
        catalog = self.reader.catalog(*self.channel()["catalog"])
        self.assertEqual(catalog[2], ["version", *first[:5]])
        pruned, = (line for line in catalog if line[0] == "pruned")
        self.assertEqual(pruned[1:3], first[5:])
        self.assertEqual(self.reader.retired(*pruned[3:]),
                         {"a": HAD_FILE, "empty": HAD_FOLDER, "gone": HAD_FILE,
                          "own": HAD_FILE + WAS_OWNED})
        self.rebuild({"a": b"2", "own": b"1"})
