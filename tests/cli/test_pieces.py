"""Listings and pieces: what a feed stores twice, and what an unknown copy downloads."""
import random
import re

from support import EMPTY_FOLDER, Content, Executable, Link, Tree, needs
from updating import UpdateTest

KB, MB = 1 << 10, 1 << 20
NOISE = random.Random(0).randbytes(4 * MB)


@needs("minisign")
class PiecesTest(UpdateTest):
    def downloaded(self, *options: str) -> float:
        found = re.search(r"downloaded ([\d.]+) (\w+)", self.update(*options).stdout)
        assert found
        return float(found[1]) * {"B": 1, "KB": KB, "MB": MB}[found[2]]

    def feed_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.feed.glob("objects/*/*"))

    def test_one_wrong_byte_costs_one_block(self) -> None:
        self.publish("1", {"big": NOISE})
        for offset in 0, 2 * MB, len(NOISE) - 1:
            damaged = bytearray(NOISE)
            damaged[offset] ^= 1
            self.tree("game", {"big": bytes(damaged)})
            self.assertLess(self.downloaded("--repair"), 1.2 * MB)
            self.assertEqual(self.installed(), {"big": NOISE})

    def test_moved_copied_and_shifted_bytes_are_not_downloaded(self) -> None:
        moved, copied, shifted = NOISE[:MB // 2], NOISE[MB // 2:MB], NOISE[MB:]
        old = {"a": moved, "b": copied, "c": shifted}
        new = {"moved/a": moved, "b": copied, "copy": copied, "c": shifted}
        self.publish("1", old)
        before = self.feed_bytes()
        self.publish("2", new)
        self.assertLess(self.feed_bytes() - before, 8 * KB)
        self.tree("game", old)
        self.assertLess(self.downloaded(), 8 * KB)
        self.assertEqual(self.installed(), new)
        self.tree("game", {"c": b"shift" + shifted})
        self.assertLess(self.downloaded("--repair"), 1.2 * MB)
        self.assertEqual(self.installed(), new)

    def test_a_fresh_install_carries_little_of_earlier_versions(self) -> None:
        tree = {f"file-{i:03}": NOISE[i * 4 * KB:][:4 * KB] for i in range(100)}
        self.publish("1", tree)
        tree = {path: data[::-1] if path[-1] in "036" else data for path, data in tree.items()}
        self.publish("2", tree)
        self.assertLess(self.downloaded(), 1.15 * 400 * KB)
        self.assertEqual(self.installed(), tree)

    def test_the_players_files_stay(self) -> None:
        self.publish("1", {"settings": b"1", "save": b"1", "old": b"1"},
                     "--keep", "settings", "--keep", "save")
        self.publish("2", {"settings": b"2", "new": b"2"}, "--keep", "settings")
        players = {"settings": b"mine", "save": b"mine", "mods/a": b"mine"}
        self.tree("game", {**players, "old": b"damaged"})
        self.update()
        self.assertEqual(self.installed(), {**players, "new": b"2"})
        self.update(install="fresh")
        self.assertEqual(self.installed("fresh"), {"settings": b"2", "new": b"2"})

    def test_a_damaged_pack_is_not_built_upon(self) -> None:
        self.publish("1", {"big": NOISE[:MB]})
        pack = max(self.feed.glob("objects/*/*"), key=lambda path: path.stat().st_size)
        size = pack.stat().st_size
        pack.unlink()
        pack.write_bytes(bytes(size))
        self.assertIn(pack.name, self.update(status=2).stderr)
        refusal = self.shipdiff("publish", "build", f"{self.feed}@2", "--sign", "studio.key",
                                "--channel", "beta", status=2)
        self.assertIn(pack.name, refusal.stderr)

    def test_every_kind_of_path_becomes_every_other(self) -> None:
        shapes: list[Tree] = [{}, {"": b""}, {"": b"text"}, {"": Executable(b"text")},
                              {"": Link("there")}, {"": Link("elsewhere")}, {"": EMPTY_FOLDER},
                              {"/a": b"inner"}, {"/a/b": EMPTY_FOLDER}, {"/a": Link("..")}]
        trees: list[dict[str, Content]] = [{}, {}]
        for i, first in enumerate(shapes):
            for j, second in enumerate(shapes):
                for tree, shape in zip(trees, (first, second)):
                    tree.update({f"{i}-{j}{path}": item for path, item in shape.items()})
        self.publish("1", trees[0])
        self.publish("2", trees[1])
        self.tree("game", trees[0])
        self.update()
        self.assertEqual(self.installed(), trees[1])
        self.update("--check", "--repair")
