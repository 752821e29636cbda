"""`snapshot`, and snapshots as a side of `diff` and `build`."""
import os
import random
import resource
import shutil
from functools import partial
from typing import Any

from patching import PatchTest
from support import (EMPTY_FOLDER, SOURCE, Content, Executable, Link, Tree, make_zip, read_tree,
                     read_zip)

FORMAT_1 = (SOURCE / "tests/fixtures/snapshot-1.xml").read_text()
GAME = {"a & <b>.txt": b"", "bin/game": Executable(b"run"), os.fsdecode(b"caf\xe9\n"): b"odd",
        "latest": Link("bin/game"), "saves/slot": EMPTY_FOLDER}
OLD_PACK = make_zip({"menu.xml": b"<a/>", "same": b"same"})
NEW_PACK = make_zip({"menu.xml": b"<b/>", "same": b"same", "cheats.lua": b"god()"})


def random_tree(chance: random.Random, depth: int = 2) -> dict[str, Content]:
    leaves = [b"", b"one", b"two", Executable(b"one"), Link("a"), Link("b"), EMPTY_FOLDER]
    tree: dict[str, Content] = {}
    for name in chance.sample(["a", "a.b", "b", "c"], chance.randint(1, 4)):
        if depth and chance.random() < 0.4:
            tree.update({f"{name}/{path}": content
                         for path, content in random_tree(chance, depth - 1).items()})
        else:
            tree[name] = chance.choice(leaves)
    return tree


class SnapshotTest(PatchTest):
    def snapshot(self, name: str, tree: Tree) -> str:
        self.fresh(name, tree)
        self.shipdiff("snapshot", name, "-o", f"{name}.snap")
        return f"{name}.snap"

    def trouble(self, *arguments: Any, **options: Any) -> str:
        before = read_tree(self.dir)
        message = self.shipdiff(*arguments, status=2, **options).stderr
        self.assert_tree(".", before)
        return message


class FormatTest(SnapshotTest):
    def test_format_1_is_written_at_any_thread_count(self) -> None:
        self.tree("game-1.0", {**GAME, ".shipdiff/journal": b"ignored"})
        for jobs in (1, 5):
            self.shipdiff("snapshot", "game-1.0/", "-o", "out", "--jobs", jobs)
            self.assertEqual((self.dir / "out").read_text(), FORMAT_1)

    def test_format_1_is_read_however_it_was_saved(self) -> None:
        self.tree("game", GAME)
        lines = FORMAT_1.splitlines(keepends=True)
        for data in (FORMAT_1.encode(), FORMAT_1.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
                     FORMAT_1.replace("UTF-8", "UTF-16").encode("utf-16"),
                     FORMAT_1.replace("ShipdiffSnapshot", "shipdiffsnapshot").encode(),
                     FORMAT_1.replace("<Folder", '<Folder xmlns:x="urn:x" x:note="mine"').encode(),
                     FORMAT_1.replace("<Folder", '<Folder Path=".shipdiff/a"/><Folder').encode(),
                     "".join(lines[:2] + lines[-2:1:-1] + lines[-1:]).encode()):
            (self.dir / "any.zip").write_bytes(data)
            self.assertEqual(self.shipdiff("diff", "any.zip", "game").stdout, "")

    def test_the_declared_encoding_holds_unless_a_mark_says_utf_8(self) -> None:
        self.snapshot("game", {"caf\u00e9": b""})
        text = (self.dir / "game.snap").read_text(encoding="utf-8")
        for declared in "ISO-8859-1", "GBK":
            for saved in declared, "utf-8-sig":
                with self.subTest(declared=declared, saved=saved):
                    (self.dir / "saved").write_bytes(text.replace("UTF-8", declared).encode(saved))
                    self.assertEqual(self.shipdiff("diff", "saved", "game").stdout, "")
        (self.dir / "saved").write_bytes(text.replace("UTF-8", "GBK").encode().replace(b"caf", b"\xff"))
        self.assertRegex(self.trouble("diff", "saved", "game"), r"saved: (line [1-9]: )?malformed XML")

    def test_damage_is_refused_with_its_cause(self) -> None:
        self.tree("game", GAME)
        for good, bad, cause in (
                ('Format="1"', 'Format="2"', "Format 2 is newer"),
                (' Format="1"', "", "lacks Format"),
                ("</ShipdiffSnapshot>", "", "malformed XML"),
                ("<ShipdiffSnapshot ", "<!DOCTYPE a><ShipdiffSnapshot ", "DOCTYPE"),
                ("<Folder", "<Drawer", "line 7: unknown element <Drawer>"),
                ("Executable", "Exec", "unknown attribute Exec"),
                (' Size="0"', "", "lacks Size"),
                ('Hash="e3', 'Hash="', "not 64 hex digits"),
                ('Target="bin/game"', 'Target=""', "no symlink"),
                ('Hash="e3', 'Hash="00e3', "not 64 hex digits"),
                ('Executable="true"', 'Executable="yes"', "neither true nor false"),
                ('Encoded="true"', 'Encoded="1"', "neither true nor false"),
                ('Format="1"', 'Format="one"', "not a whole number"),
                ("<Folder", "text<Folder", "stray text"),
                ("<Folder", "<![CDATA[text]]><Folder", "stray text"),
                ('slot"/>', 'slot"><Folder Path="a"/></Folder>', "inside another entry"),
                ("saves/slot", "../slot", "../slot"),
                ('"latest"', '"bin/game"', "twice"),
                ("saves/slot", "latest/slot", "both a file and a folder")):
            with self.subTest(cause):
                (self.dir / "bad").write_text(FORMAT_1.replace(good, bad))
                self.assertIn(cause, self.trouble("diff", "bad", "game"))

    def test_a_package_is_recorded_as_its_contents(self) -> None:
        members = {"bin/game": Executable(b"run"), "l": Link("bin"), "e": EMPTY_FOLDER,
                   "ui.pk3": OLD_PACK}
        (self.dir / "game.zip").write_bytes(make_zip(members))
        self.shipdiff("snapshot", "game.zip", "-o", "out")
        self.shipdiff("diff", "out", self.tree("game", members))
        self.shipdiff("diff", "out", "game.zip")

    def test_only_a_snapshot_outside_the_tree_is_replaced(self) -> None:
        self.snapshot("game", GAME)
        self.tree(".", {"notes": b"mine", "folder": EMPTY_FOLDER, "way-in": Link("game/bin")})
        for output in ("game/out", "way-in/out"):
            self.assertIn("lies inside game", self.trouble("snapshot", "game", "-o", output))
        for output in ("notes", "folder"):
            self.assertIn("not a snapshot", self.trouble("snapshot", "game", "-o", output))
        self.assertIn("-o FILE", self.trouble("snapshot", "game"))
        self.assertIn("snapshot already", self.trouble("snapshot", "game.snap", "-o", "out"))
        self.shipdiff("diff", self.snapshot("game", {}), "folder")

    def test_a_failed_write_keeps_the_earlier_snapshot(self) -> None:
        self.snapshot("game", {})
        self.tree("game", GAME)
        small_files = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (200, 200))
        self.assertIn("game.snap: cannot write: File too large",
                      self.trouble("snapshot", "game", "-o", "game.snap", preexec_fn=small_files))

    def test_a_link_that_no_disk_can_hold_is_refused(self) -> None:
        for target in "", "a\0b", "a" * 4096:
            self.tree(".", {"game.zip": make_zip({"l": Link(target)})})
            self.assertIn("game.zip/l: no symlink can have this target",
                          self.trouble("snapshot", "game.zip", "-o", "out"))


class SideTest(SnapshotTest):
    def test_snapshots_give_the_results_of_their_folders(self) -> None:
        for seed in range(20):
            with self.subTest(seed):
                chance = random.Random(seed)
                old, new = random_tree(chance), random_tree(chance)
                rules = [word for flag in ("--exclude", "--force") if chance.random() < 0.6
                         for word in (flag, chance.choice(["a", "b", "c", "/a/b"]))]
                self.snapshot("old", old)
                self.snapshot("new", new)
                expected = self.diff_records("old", "new", *rules)
                for sides in ("old", "new.snap"), ("old.snap", "new"), ("old.snap", "new.snap"):
                    self.assertEqual(self.diff_records(*sides, *rules), expected)
                self.check_patches_agree(old, rules)

    def check_patches_agree(self, old: Tree, rules: list[str]) -> None:
        shutil.rmtree(self.dir / "out", ignore_errors=True)
        for name in ("patch", "from-folder"):
            shutil.rmtree(self.dir / name, ignore_errors=True)
        (self.dir / "out").mkdir()
        # What stops a build is a warning of diff's.
        warnings = self.shipdiff("diff", "old", "new", *rules, status=(0, 1)).stderr
        status = 2 if " cannot be " in warnings else 0
        builds = [self.shipdiff("build", base, "new", "-o", patch, "--shipped", shipped, *rules,
                                status=status)
                  for base, patch, shipped in (("old", "from-folder", "out/new"),
                                               ("old.snap", "patch", "out/shipped"))]
        if status != 0:
            self.assertIn("cannot be honoured", builds[0].stderr)
            self.assertEqual(builds[1].stderr, builds[0].stderr)
            return
        self.assert_tree("patch", read_tree(self.dir / "from-folder"))
        self.assertEqual(self.apply(old), read_tree(self.dir / "out/new"))
        self.shipdiff("snapshot", "out/new", "-o", "out/expected")
        self.assertEqual((self.dir / "out/shipped").read_text(),
                         (self.dir / "out/expected").read_text())

    def test_one_changed_byte_of_a_large_file_is_found(self) -> None:
        large = bytes(9 << 20)
        self.snapshot("old", {"a": large, "b": large})
        self.tree("new", {"a": large, "b": large[:-1] + b"x"})
        for sides in (("old.snap", "new"), ("new", "old.snap")):
            self.assertEqual(self.shipdiff("diff", *sides, status=1).stdout, "M\tb\n")

    def test_new_cannot_be_a_snapshot(self) -> None:
        self.snapshot("game", GAME)
        self.assertIn("no bytes to ship", self.trouble("build", "game", "game.snap", "-o", "patch"))


class PackageTest(SnapshotTest):
    OLD = {"ui.pk3": OLD_PACK, "same.pk3": OLD_PACK}
    NEW = {"ui.pk3": NEW_PACK, "same.pk3": OLD_PACK, "added.pk3": NEW_PACK}

    def setUp(self) -> None:
        super().setUp()
        self.words = ["build", self.snapshot("old", self.OLD), self.tree("new", self.NEW),
                      "-o", "patch", "--members", "--shipped", "shipped"]

    def check_install(self, *rules: str) -> dict[str, Any]:
        self.shipdiff(*self.words, *rules)
        install = self.apply(self.OLD)
        self.shipdiff("diff", "shipped", "install")
        return install

    def test_a_changed_package_ships_whole_and_says_so(self) -> None:
        for sides in (("old.snap", "new"), ("old", self.snapshot("new", self.NEW))):
            self.assertEqual(self.shipdiff("diff", *sides, status=1).stdout,
                             "A\tadded.pk3\nM\tui.pk3\n")
        self.assertIn("ui.pk3: ships whole", self.shipdiff(*self.words).stderr)
        self.assertEqual(self.file_actions(), [("Add", "added.pk3"), ("Replace", "ui.pk3")])
        self.assertEqual(self.apply(self.OLD), self.NEW)
        self.assertIn("ui.pk3", self.refused({**self.OLD, "ui.pk3": b"damaged"}))

    def test_a_held_member_is_a_conflict(self) -> None:
        self.assertIn("ui.pk3/cheats.lua cannot be held back",
                      self.trouble(*self.words, "--exclude", "cheats.lua"))

    def test_a_held_package_stays_and_an_added_one_is_composed(self) -> None:
        install = self.check_install("--exclude", "ui.pk3", "--exclude", "cheats.lua")
        self.assertEqual(install["ui.pk3"], OLD_PACK)
        self.assertEqual(list(read_zip(install["added.pk3"])), ["menu.xml", "same"])

    def test_a_forced_member_ships_its_unchanged_package_whole(self) -> None:
        self.assertEqual(self.check_install("--exclude", "*", "--force", "/same.pk3/same"), self.OLD)
        self.assertEqual(self.file_actions(), [("Replace", "same.pk3")])
