"""A VersionMD5.xml as the old side of a comparison."""
import hashlib
import json
from typing import Any

from patching import PatchTest, noise
from support import EMPTY_FOLDER, Executable, Link, make_zip

LIST = "VersionMD5.xml"
LISTED = {"same": b"same", "tool": b"tool", "changed": b"one", "gone": b"gone", "from/a": b"moves",
          "empty": b"", "p.zip": make_zip({"m": b"1"})}
OLD = {**LISTED, "tool": Executable(b"tool"), "game.xml": b"<a/>", "VersionNum/seal": b"1"}
NEW = {"same": b"same", "tool": Executable(b"tool"), "changed": b"two", "to/a": b"moves",
       "void": b"", "p.zip": make_zip({"m": b"2"}), "game.xml": b"gone", "VersionNum/seal": b"2"}


class Md5SideTest(PatchTest):
    def setUp(self) -> None:
        super().setUp()
        self.write_list(LIST, LISTED)
        self.tree("new", NEW)

    def write_list(self, name: str, files: dict[str, bytes]) -> None:
        rows = "".join(f'<File FileName="{path}" MD5="{hashlib.md5(data).digest().hex("-").upper()}"/>\r\n'
                       for path, data in files.items())
        (self.dir / name).write_text(f"\ufeff<Files>\r\n{rows}</Files>", encoding="utf-8")

    def build_from_list(self, *options: Any, status: int = 0) -> str:
        return self.shipdiff("build", LIST, "new", "-o", "patch", *options, status=status).stderr

    def test_a_folder_matches_its_list_whatever_the_list_leaves_out(self) -> None:
        self.tree("old", {**OLD, "same.meta": b"", "link": Link("same"), "saves": EMPTY_FOLDER})
        result = self.shipdiff("diff", LIST, "old")
        self.assertEqual(result.stdout, "")
        self.assertIn("did not check 5 such paths", result.stderr)

    def test_changes_and_moves_are_found_by_md5(self) -> None:
        lines = self.shipdiff("diff", LIST, "new", "--json", status=1).stdout.splitlines()
        changes = [json.loads(line) for line in lines]
        self.assertEqual({change["path"]: change["action"] for change in changes},
                         {"changed": "replace", "empty": "delete", "gone": "delete",
                          "p.zip": "replace", "to/a": "move", "void": "add"})
        self.assertFalse([change for change in changes if "old_size" in change])

    def test_a_large_file_is_compared_by_md5(self) -> None:
        large = noise(1000) * 9000
        self.write_list(LIST, {"a": large, "b": large})
        self.fresh("new", {"a": large, "b": large + b"!"})
        self.assertEqual(self.shipdiff("diff", LIST, "new", status=1).stdout, "M\tb\n")

    def test_bases_are_checked_by_md5_and_the_rest_ships_forced(self) -> None:
        said = self.build_from_list()
        self.assertIn("forced 2 such paths", said)
        self.assertIn("p.zip: ships whole", said)
        self.assertEqual({add.get("To") for add in self.script().iter("Add") if add.get("Force")},
                         {"game.xml", "VersionNum/seal"})
        self.assertEqual(self.script().find(".//Replace[@ToReplace='changed']").get("OldMD5"),
                         hashlib.md5(b"one").hexdigest())
        self.assertEqual(self.apply(OLD), NEW)
        self.assertIn("changed: has other content", self.refused({**OLD, "changed": b"else"}))

    def test_rules_reach_what_the_list_leaves_out(self) -> None:
        self.build_from_list("--exclude", "*", "--include", "game.xml", "--keep", "seal")
        self.assertEqual(self.apply(OLD), {**OLD, "game.xml": NEW["game.xml"]})

    def test_shipped_is_a_snapshot_of_the_patched_install(self) -> None:
        self.build_from_list("--shipped", "shipped", "--exclude", "void", "--exclude", "same")
        self.assertNotIn("void", self.apply(OLD))
        self.assertEqual(self.shipdiff("diff", "shipped", "install").stdout, "")

    def test_shipped_is_refused_where_the_list_tells_too_little(self) -> None:
        for held in "changed", "gone", "game.xml":
            with self.subTest(held):
                said = self.build_from_list("--shipped", "shipped", "--exclude", held, status=2)
                self.assertIn(f"{held} stays as it was", said)
                self.assertEqual(sorted(path.name for path in self.dir.iterdir()), [LIST, "new"])

    def test_two_lists(self) -> None:
        self.write_list("old.xml", {"a": b"1", "b": b"2", "c": b"3", "e": b""})
        self.write_list(LIST, {"a": b"1", "b": b"!", "d": b"3", "f": b""})
        self.assertEqual(self.shipdiff("diff", "old.xml", LIST, status=1).stdout,
                         "M\tb\nR\tc\td\nD\te\nA\tf\n")

    def test_a_list_is_labelled_by_its_folder_unless_it_was_renamed(self) -> None:
        for path, label in [(f"Android/VersionNum/{LIST}", "Android"), (f"1.0/{LIST}", "1.0"),
                            ("1.0/kept.xml", "kept.xml")]:
            with self.subTest(path):
                self.tree(".", {path: (self.dir / LIST).read_bytes()})
                self.shipdiff("build", path, "new", "-o", "patch", "--overwrite")
                self.assertEqual(self.element("Version").get("Old"), label)

    def test_a_damaged_list_is_refused_with_its_cause(self) -> None:
        row = f'<File FileName="{{}}" MD5="{"0" * 32}"/>'.format
        for rows, cause in [('<File FileName="a" ', "malformed XML"),
                            ("<Bundle/>", "unknown element <Bundle>"),
                            ("<File/>", "<File> lacks FileName"),
                            (row(".shipdiff/a"), "shipdiff's own folder"),
                            (row("a") + row(" a "), "a is listed twice"),
                            (row("a") + row("a/b"), '"a" is both a file and a folder')]:
            with self.subTest(cause):
                (self.dir / LIST).write_text(f"<Files>{rows}</Files>")
                self.assertRegex(self.build_from_list(status=2), f"{LIST}: .*{cause}")
                self.assertFalse((self.dir / "patch").exists())

    def test_where_a_list_cannot_stand(self) -> None:
        self.shipdiff("snapshot", "new", "-o", "snap")
        (self.dir / "cut.xml").write_bytes((self.dir / LIST).read_bytes()[:-20])
        for command, cause in [(["diff", "new", LIST], "can only be OLD"),
                               (["diff", LIST, "snap"], "a snapshot has no MD5s"),
                               (["build", LIST, LIST, "-o", "patch"], "an MD5 list holds no bytes"),
                               (["snapshot", LIST, "-o", "other"], "no bytes to record"),
                               (["diff", "cut.xml", "new"], "cut.xml")]:
            with self.subTest(command):
                self.assertIn(cause, self.shipdiff(*command, status=2).stderr)
