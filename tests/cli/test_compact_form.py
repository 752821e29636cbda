"""The compact file as a container: its copies, checks, signature and options."""
import hashlib
import itertools
import json
import random
import resource
import shutil
import subprocess
from typing import Any

from support import (EmptyFolder, Executable, Link, ProgramTest, Tree, make_zip, needs,
                     read_tree, read_zip)


def noise(seed: int, size: int = 20_000) -> bytes:
    return random.Random(seed).randbytes(size)


OLD: Tree = {"game": noise(1), "same": noise(2), "from": noise(3), "gone": noise(4), "tool": b"t",
             "turns": b"file", "link": Link("game"), "void": EmptyFolder()}
NEW: Tree = {"game": noise(1) + b"more", "same": noise(2), "to": noise(3), "copy": noise(2),
             "renamed": b"v2" + noise(4), "a/twin": noise(5), "b/twin": noise(5), "empty": b"",
             "tool": Executable(b"t"), "turns/inner": b"x", "link": Link("same")}


def colliding_contents() -> tuple[bytes, bytes]:
    """Two contents whose SHA-256s have the same first four bytes."""
    seen: dict[bytes, bytes] = {}
    for number in itertools.count():
        content = b"%d" % number
        other = seen.setdefault(hashlib.sha256(content).digest()[:4], content)
        if other != content:
            return other, content
    raise AssertionError


class CompactFormTest(ProgramTest):
    def build(self, old: Tree, new: Tree, *options: str, status: int = 0) -> str:
        self.tree("old", old)
        self.tree("new", new)
        return self.shipdiff("build", "--compact", "old", "new", "-o", "patch", *options,
                             status=status).stderr

    def apply(self, install: Tree, *options: str, **settings: Any) -> str:
        shutil.rmtree(self.dir / "install", ignore_errors=True)
        self.tree("install", install)
        return self.shipdiff("apply", "patch", "install", *options, **settings).stderr

    def assert_refused(self, install: Tree, message: str, *options: str, status: int = 1) -> None:
        self.assertRegex(self.apply(install, *options, status=status), message)
        self.assert_tree("install", install)

    def test_only_new_bytes_are_shipped_and_only_once(self) -> None:
        self.build(OLD, NEW, "--shipped", "shipped")
        self.assertLess((self.dir / "patch").stat().st_size, 21_000)
        self.assert_tree("shipped", NEW)
        self.apply(OLD, "--dry-run")
        self.assert_tree("install", OLD)
        for install in OLD, NEW, {**OLD, "a/twin": noise(5), "to": noise(3)}:
            self.apply(install)
            self.assert_tree("install", NEW)

    def test_equal_trees_give_a_patch_that_does_nothing(self) -> None:
        self.build(OLD, OLD)
        self.apply(OLD)
        self.assert_tree("install", OLD)

    def test_a_base_that_is_needed_is_named(self) -> None:
        self.build(OLD, NEW)
        self.assert_refused({**OLD, "same": b"edited"}, "same: is not the old file")
        self.assert_refused({k: v for k, v in OLD.items() if k != "gone"}, "gone: is missing")
        self.assert_refused({**{k: v for k, v in OLD.items() if k != "gone"}, "game": NEW["game"]},
                            "gone: is missing")

    def test_only_format_1_needs_the_base_of_a_file_that_is_already_new(self) -> None:
        self.build(OLD, NEW)
        self.apply({**OLD, "game": NEW["game"]})
        self.assert_tree("install", NEW)
        self.shipdiff("build", "--compact", "--format", "1", "old", "new", "-o", "patch",
                      "--overwrite")
        self.assert_refused({**OLD, "game": NEW["game"]}, "game: is not the old file")

    def test_a_repair_needs_no_base_and_spares_the_players_file(self) -> None:
        self.build(OLD, NEW, "--force", "to", "--keep", "copy")
        self.apply({**NEW, "to": b"broken", "copy": b"mine"})
        self.assert_tree("install", {**NEW, "copy": b"mine"})

    def test_a_file_with_the_right_short_hash_is_not_deleted(self) -> None:
        real, lookalike = colliding_contents()
        self.build({"f": real, "stays": b""}, {"stays": b""})
        self.assert_refused({"f": lookalike, "stays": b""}, "old files do not have the hash")

    def test_a_file_with_the_right_short_hash_is_not_taken_as_new(self) -> None:
        real, lookalike = colliding_contents()
        self.build({"stays": b""}, {"f": real, "g": b"g", "stays": b""})
        self.assert_refused({"f": lookalike}, "new files do not have the hash")
        self.assert_refused({"f": lookalike, "g": b"g"}, "new files do not have the hash")

    def test_old_and_new_with_one_short_hash_must_be_forced(self) -> None:
        old, new = colliding_contents()
        self.assertIn("begin alike", self.build({"f": old}, {"f": new}, status=2))
        self.shipdiff("build", "--compact", "old", "new", "-o", "patch", "--force", "f")
        self.apply({"f": old})
        self.assert_tree("install", {"f": new})

    def test_a_truncated_or_altered_patch_changes_nothing(self) -> None:
        self.build(OLD, NEW)
        whole = (self.dir / "patch").read_bytes()
        for at in 4, 5, len(whole) // 2, len(whole) - 30, len(whole) - 18, len(whole) - 1:
            for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 2]) + whole[at + 1:]:
                (self.dir / "patch").write_bytes(damaged)
                self.assert_refused(OLD, "patch: .*damaged", status=2)

    def test_damage_under_a_right_checksum_changes_nothing(self) -> None:
        self.build(OLD, NEW)
        whole = (self.dir / "patch").read_bytes()
        start = len(whole) - 20 - int.from_bytes(whole[-20:-16], "little")
        header, delta, manifest = whole[:5], whole[5:start], whole[start:-20]
        for message, new_delta, new_manifest in [
            ("its manifest has an impossible size", delta, b""),
            ("its manifest cannot be read", delta, manifest[:-1]),
            ("its manifest cannot be read", delta, b"\xff" + manifest),
            ("its deltas do not have the sizes that it lists", delta + b"x", manifest),
            ("a/twin: the delta is damaged", bytes(4) + delta[4:], manifest),
            ("a/twin: the delta is damaged", delta[:8] + b"\xff" + delta[9:], manifest),
        ]:
            with self.subTest(message):
                body = header + new_delta + new_manifest + len(new_manifest).to_bytes(4, "little")
                (self.dir / "patch").write_bytes(body + hashlib.sha256(body).digest()[:16])
                self.assert_refused(OLD, f"^shipdiff: patch: (damaged: )?{message}", status=2)

    def test_the_sides_may_be_packages(self) -> None:
        old = {f"{n}": noise(n).hex().encode() for n in range(9)}
        new = {name: data + b"more" for name, data in old.items()}
        self.tree(".", {"old.zip": make_zip(old), "new.zip": make_zip(new)})
        self.shipdiff("build", "--compact", "old.zip", "new.zip", "-o", "patch")
        self.assertLess((self.dir / "patch").stat().st_size, 1000)
        self.apply(old)
        self.assert_tree("install", new)
        self.assertEqual(self.shipdiff("show", "patch", "--old", "old.zip").stderr, "")

    def test_no_room_for_scratch_files(self) -> None:
        old = {"p.zip": make_zip({"m": b"one" * 99})}
        self.build(old, {"p.zip": make_zip({"m": b"two" * 99})})
        self.env["TMPDIR"] = str(self.dir / "absent")
        self.apply(old)
        self.assert_tree("install", {"p.zip": make_zip({"m": b"two" * 99})})
        result = self.shipdiff("build", "--compact", "old", "new", "-o", "second", status=2)
        self.assertRegex(result.stderr, "absent.*TMPDIR")
        self.assertFalse((self.dir / "second").exists())

    def test_show_names_a_wrong_file_that_is_only_copied(self) -> None:
        self.build(OLD, NEW)
        self.tree("old", {"same": b"tampered"})
        self.assertEqual(self.shipdiff("show", "patch", "--old", "old").stderr,
                         "shipdiff: same does not match the patch's base: in old it has other content\n")

    def test_a_composed_package_ships(self) -> None:
        self.build({"p.zip": make_zip({"a": b"1", "b": b"1"})},
                   {"p.zip": make_zip({"a": b"2", "b": b"2"})}, "--exclude", "p.zip/b")
        self.apply(read_tree(self.dir / "old"))
        self.assertEqual(read_zip((self.dir / "install/p.zip").read_bytes()),
                         {"a": b"2", "b": b"1"})

    def test_a_snapshot_gives_no_bases(self) -> None:
        self.tree("old", OLD)
        self.tree("new", NEW)
        self.shipdiff("snapshot", "old", "-o", "snap")
        result = self.shipdiff("build", "snap", "new", "-o", "patch", "--compact")
        self.assertIn("no bytes to make deltas from", result.stderr)
        self.apply({k: v for k, v in OLD.items() if k != "gone"})
        self.assert_tree("install", NEW)

    def test_many_bases_need_few_descriptors(self) -> None:
        old: Tree = {f"d{i}/f": noise(i, 100) for i in range(400)}
        new: Tree = {f"d{i}/f": noise(i, 100) + b"!" for i in range(400)}
        self.build(old, new)
        self.apply(old, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)))
        self.assert_tree("install", new)

    def test_show_lists_it_with_and_without_the_old_tree(self) -> None:
        self.build(OLD, NEW)
        expected = self.shipdiff("diff", "old", "new", status=1).stdout
        for options in [], ["--old", "old"]:
            self.assertEqual(self.shipdiff("show", "patch", *options).stdout, expected)
        lines = self.shipdiff("show", "patch", "--json").stdout.splitlines()
        sizes = {line["path"]: line.get("new_size") for line in map(json.loads, lines)}
        self.assertEqual(sizes["game"], 20_004)

    def test_the_level_is_only_taken_after_an_equals_sign(self) -> None:
        self.assertIn("=max", self.build(OLD, NEW, "--compact=best", status=2))
        self.shipdiff("build", "old", "new", "-o", "patch", "--compact=max")
        self.apply(OLD)
        self.assert_tree("install", NEW)

    def test_overwrite_replaces_either_form_with_the_other(self) -> None:
        self.build(OLD, NEW)
        again = "build", "old", "new", "-o", "patch"
        self.assertIn("--overwrite", self.shipdiff(*again, status=2).stderr)
        self.shipdiff(*again, "--overwrite")
        self.assertTrue((self.dir / "patch").is_dir())
        self.shipdiff(*again, "--overwrite", "--compact")
        self.assertTrue((self.dir / "patch").is_file())
        self.assertEqual(list(self.dir.glob(".*")), [])

    @needs("minisign")
    def test_the_signature_lies_beside_it_and_goes_with_it(self) -> None:
        def minisign(*arguments: str) -> None:
            subprocess.run(["minisign", *arguments], cwd=self.dir, check=True, capture_output=True)

        minisign("-G", "-W", "-p", "pub", "-s", "key")
        self.build(OLD, NEW, "--sign", "key")
        self.tree(".", {"other.minisig": b"mine"})
        refused = self.shipdiff("build", "old", "new", "-o", "other", "--compact", "--sign", "key",
                                status=2)
        self.assertIn("other.minisig: already exists", refused.stderr)
        self.assertEqual((self.dir / "other.minisig").read_bytes(), b"mine")
        minisign("-V", "-p", "pub", "-m", "patch")
        self.apply(OLD, "--key", "pub")
        self.assert_tree("install", NEW)
        signature = (self.dir / "patch.minisig").read_bytes()
        self.shipdiff("build", "old", "new", "-o", "patch", "--compact", "--overwrite",
                      "--new-version", "other")
        self.assert_refused(OLD, "not signed", "--key", "pub", status=2)
        (self.dir / "patch.minisig").write_bytes(signature)
        self.assert_refused(OLD, "signature|signed", "--key", "pub", status=2)
