"""--require: unchanged files that tie a patch to its version."""
import hashlib
import json

from compacting import CompactTest
from patching import PatchTest

OLD = {"bin/game": b"engine 1", "bin/lib & co": b"lib", "bin/empty": b"", "fix.lua": b"bug",
       "a.ini": b"1"}
NEW = {**OLD, "fix.lua": b"mended"}


class EitherForm:
    def test_an_install_of_another_version_is_refused(self) -> None:
        self.round_trip(OLD, NEW, "--require", "bin/", "--require", "/a.ini")
        self.assertEqual(self.apply(NEW), NEW)
        self.assertIn("bin/game: is not the old file, and the patch requires it",
                      self.refused({**OLD, "bin/game": b"engine 0"}))
        self.assertIn("bin/empty: is missing", self.refused({k: v for k, v in OLD.items() if v}))
        self.assertIn("a.ini", self.refused({**NEW, "a.ini": b"2"}))

    def test_a_held_change_is_required_as_it_was(self) -> None:
        new = {**NEW, "bin/game": b"engine 2"}
        self.round_trip(OLD, new, "--exclude", "game", "--require", "game", target=NEW)
        self.assertIn("bin/game", self.refused({**OLD, "bin/game": b"engine 2"}))

    def test_changed_and_player_owned_files_are_passed_over(self) -> None:
        self.round_trip(OLD, NEW, "--keep", "*.ini", "--require", "*")
        self.assertEqual(self.apply({**OLD, "a.ini": b"mine"}), {**NEW, "a.ini": b"mine"})

    def test_a_pattern_must_match_an_unchanged_file(self) -> None:
        for pattern in "gmae", "fix.lua":
            said = self.build(OLD, NEW, "--require", "game", "--require", pattern, status=2).stderr
            self.assertIn(f"--require {pattern} matches no file", said)
            self.assertFalse((self.dir / "patch").exists())

    def test_the_old_side_may_be_a_list(self) -> None:
        self.build(OLD, NEW)
        self.shipdiff("snapshot", "old", "-o", "snapshot")
        rows = "".join(f'<File FileName="{name}" MD5="{hashlib.md5(OLD[name]).hexdigest()}"/>'
                       for name in ("a.ini", "fix.lua"))
        (self.dir / "VersionMD5.xml").write_text(f"<Files>{rows}</Files>")
        for old in "snapshot", "VersionMD5.xml":
            self.shipdiff("build", old, "new", "-o", "patch", "--overwrite", *self.form,
                          "--require", "a.ini")
            self.assertEqual(self.apply(OLD), NEW)
            self.assertIn("a.ini", self.refused({**OLD, "a.ini": b"2"}))

    def test_show_lists_them(self) -> None:
        self.build(OLD, NEW, "--require", "game")
        self.assertEqual(self.shipdiff("show", "patch").stdout, "M\tfix.lua\nrequires\tbin/game\n")
        rows = self.shipdiff("show", "patch", "--json").stdout.splitlines()
        self.assertEqual(json.loads(rows[-1]), {"action": "require", "path": "bin/game"})
        self.assertRegex(self.shipdiff("show", "patch", "--markdown").stdout,
                         r"Required unchanged\s+.*bin/game")
        self.fresh("old", {**OLD, "bin/game": b"engine 0"})
        self.assertIn("bin/game is not as the patch requires",
                      self.shipdiff("show", "patch", "--old", "old", "--strict", status=3).stderr)


class FolderTest(EitherForm, PatchTest):
    form = ()

    def test_a_typed_requirement_is_checked(self) -> None:
        digest = f'OldHash="{"0" * 64}"'
        for attributes, message in ((f'Where="../x" {digest}', "required path"),
                                    (f'Where="fix.lua" {digest}', "also named by an action"),
                                    ('Where="a.ini"', "lacks OldHash"),
                                    (f'Where="a.ini" Force="true" {digest}', "no attribute Force")):
            self.type_script('<Delete Where="fix.lua"/>')
            script = self.dir / "patch/update.xml"
            script.write_text(script.read_text().replace("\n", f"<Require {attributes}/>", 1))
            self.assert_bad_patch(OLD, message)

    def test_a_format_needs_the_compact_form(self) -> None:
        self.assertIn("add --compact", self.build(OLD, NEW, "--format", "1", status=2).stderr)


class OneFileTest(EitherForm, CompactTest):
    form = ("--compact",)

    def test_format_1_has_no_place_for_it(self) -> None:
        said = self.build(OLD, NEW, "--format", "1", "--require", "game", status=2).stderr
        self.assertIn("--require needs compact format 2", said)
