"""Listings and pieces: what a feed stores twice, and what an unknown copy downloads."""
import random
import re
import subprocess

from disks import mount
from servers import start_nginx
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

    def test_tiny_files_cost_no_more_than_a_tar_and_are_still_repaired(self) -> None:
        tree: dict[str, Content] = {
            f"{i:04}.json": b'{"id": "%s"}' % NOISE[i * 9:][:9].hex().encode() for i in range(1000)}
        self.publish("1", tree)
        tar = subprocess.run(["tar", "--sort=name", "-I", "zstd -9", "-cf", "-", "build"],
                             cwd=self.dir, check=True, capture_output=True).stdout
        self.assertLess(self.downloaded(), 1.15 * len(tar))
        self.update("--check", "--repair")
        game = self.dir / "game"
        untouched = (game / "0002.json").stat().st_ino
        for damage in (lambda path: path.write_bytes(path.read_bytes()[::-1]),
                       lambda path: path.chmod(0o755), lambda path: path.unlink()):
            damage(game / "0001.json")
            self.update("--check", "--repair", status=1)
            self.update("--repair")
            self.assertEqual(self.installed(), tree)
        self.assertEqual((game / "0002.json").stat().st_ino, untouched)

        self.tree("unknown", tree)
        before = self.feed_bytes()
        self.publish("2", {**tree, "0500.json": b"{}"})
        self.assertLess(self.feed_bytes() - before, before / 3)
        self.assertEqual(self.shipdiff("diff", f"{self.feed}@2", "build").stdout, "")
        self.update(install="unknown")
        self.assertEqual(self.installed("unknown"), {**tree, "0500.json": b"{}"})

    def test_scattered_edits_store_only_their_pieces(self) -> None:
        versions = [NOISE[:MB]]
        for at in 100 * KB, 210 * KB, 650 * KB, 900 * KB:
            versions.append(versions[-1][:at] + b"edit" + versions[-1][at:])
        versions.append(versions[0])  # whose whole blocks overlap the narrowed ones
        for number, content in enumerate(versions):
            self.publish(str(number), {"pak": content})
            if number == 4:
                self.assertLess(self.feed_bytes(), 1.5 * MB)
        self.assertLess(self.downloaded(), 1.15 * MB)
        self.assertEqual(self.installed(), {"pak": versions[-1]})

    def test_a_repair_does_not_download_a_large_listing_again(self) -> None:
        tree = {NOISE[i * 100:][:100].hex(): b"" for i in range(200)}
        self.publish("1", tree)
        self.assertGreater(self.downloaded(), 16 * KB)
        (self.dir / "game" / min(tree)).unlink()
        self.assertLess(self.downloaded("--repair"), 2 * KB)
        kept = self.dir / "game/.shipdiff/record/listing"
        kept.write_bytes(kept.read_bytes()[::-1])
        (self.dir / "game" / min(tree)).unlink()
        self.assertGreater(self.downloaded("--repair"), 16 * KB)
        self.assertEqual(self.installed(), tree)

    def test_a_fresh_install_needs_no_room_for_its_download(self) -> None:
        tree = {"a": NOISE, "b": NOISE[::-1], "copy": NOISE[:MB // 4]}
        mount(self, "mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", self.tree("game", {}))
        self.publish("1", tree)
        for feed in start_nginx(self, self.dir) + "/feed", self.feed:
            self.update("--repair", "--jobs=1", feed=feed)  # each lane holds on to a block or two
            self.assertEqual(self.installed(), tree)
            for name in tree:
                (self.dir / "game" / name).unlink()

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
