"""recover, rollback, --keep-backup and --dry-run, as an operator uses them."""
import json
import os
import shutil
import stat
import unittest
from pathlib import Path

from faults import OLD, STATE, FaultTest, picture
from support import EMPTY_FOLDER, PROGRAM, SOURCE, Link, read_tree

PLAYER = 12345
AS_ROOT = unittest.skipUnless(os.geteuid() == 0, "only root can act for another user")


class InstallTest(FaultTest):
    def kept(self) -> Path:
        install = self.make_install()
        self.hooked("apply", "patch", install, "--keep-backup")
        return install

    def interrupted(self, before: str = "file-link") -> Path:
        return self.interrupt(self.make_install(), before, "apply", "patch")

    def refused(self, *command: str, status: int = 1) -> str:
        """Checks that the command changes nothing, not even in .shipdiff/. Returns the message."""
        before = read_tree(self.dir / "install")
        result = self.shipdiff(*command, "install", status=status)
        self.assert_tree("install", before)
        return result.stderr


class DryRunTest(InstallTest):
    def test_it_makes_no_call_that_writes(self) -> None:
        for install in (self.make_install("plain"), self.make_install_with_backup()):
            self.assertEqual(self.trace(install, "apply", "patch", "--dry-run"), [])

    def test_it_foretells_the_summary(self) -> None:
        self.make_install()
        foretold = self.shipdiff("apply", "patch", "install", "--dry-run").stdout
        told = self.hooked("apply", "patch", "install").stdout
        self.assertTrue(foretold.startswith("Would update install (1.0 to 1.1)"))
        self.assertEqual(foretold.replace("Would update", "Updated"), told)

    def test_it_finds_a_wrong_base_and_a_damaged_payload(self) -> None:
        self.make_install(tree={**OLD, "cycle/a": b"modded"})
        self.assertIn("cycle/a", self.refused("apply", "patch", "--dry-run"))
        self.make_install()
        (self.dir / "patch/Resource/0.dat").write_bytes(b"damaged")
        self.assertIn("0.dat", self.refused("apply", "patch", "--dry-run", status=2))

    def test_it_does_not_settle_an_interrupted_apply(self) -> None:
        self.interrupted()
        self.assertIn("run `recover`", self.refused("apply", "patch", "--dry-run", status=2))


class RecoverTest(InstallTest):
    def test_it_says_what_it_did_and_needs_no_patch(self) -> None:
        self.interrupted(f"{STATE}/apply/journal.xml")
        self.assertEqual(self.hooked("recover", "install").stdout,
                         "Discarded the update of install\n")
        install = self.interrupted()
        shutil.rmtree(self.dir / "patch")
        self.assertEqual(self.hooked("recover", "install").stdout,
                         "Finished the update of install (1.0 to 1.1)\n")
        self.assertEqual(self.hooked("recover", "install").stdout,
                         "install has no interrupted update\n")
        self.assert_settled(install, self.new)

    def test_apply_settles_first(self) -> None:
        install = self.interrupted()
        self.assertEqual(self.hooked("apply", "patch", "install").stdout,
                         "Finished an earlier update of install\n"
                         "install is already up to date (1.0 to 1.1)\n")
        self.assert_settled(install, self.new)

    def test_a_file_made_since_the_crash_is_not_overwritten(self) -> None:
        install = self.interrupted()
        (install / "link-folder/a").write_bytes(b"mine")
        for _ in range(2):
            self.assertIn("link-folder", self.hooked("recover", install, status=2).stderr)
        (install / "link-folder/a").rename(self.dir / "mine")
        self.hooked("recover", install)
        self.assert_settled(install, self.old)

    def test_a_newer_or_damaged_journal_is_left_alone(self) -> None:
        journal = self.interrupted() / STATE / "apply/journal.xml"
        text = journal.read_text()
        for changed, cause in ((text.replace('Format="1"', 'Format="3"'), "(?i)format.*3"),
                               (text[:len(text) // 2], "journal.xml"),
                               (text.replace("Journal", "Diary"), "not a journal"),
                               (text.replace("<Make", "<Mend"), "unknown element <Mend>"),
                               (text.replace(' In="', ' In="x'), "a damaged <Swap>"),
                               (text.replace(" Slot=", " Place="), "a damaged <Swap>"),
                               (text.replace(' Mode="', ' Mode="x'), "Mode"),
                               (text.replace('Path="cycle', 'Path="../cycle'), "leads out")):
            journal.write_text(changed)
            for command in (("recover",), ("rollback",), ("apply", "patch")):
                self.assertRegex(self.refused(*command, status=2), cause)


class RollbackTest(InstallTest):
    def test_a_backup_serves_once(self) -> None:
        install = self.kept()
        self.assertEqual(self.shipdiff("rollback", "install").stdout,
                         "Rolled back the update of install (1.0 to 1.1)\n")
        self.assert_settled(install, self.old)
        self.assertIn("nothing to roll back", self.refused("rollback"))

    def test_there_is_one_backup(self) -> None:
        install = self.make_install_with_backup()
        self.hooked("apply", "patch", install, "--keep-backup")
        self.hooked("rollback", install)
        self.assert_settled(install, self.old)
        self.refused("rollback")

    def test_an_apply_that_changes_nothing_leaves_the_backup(self) -> None:
        install = self.kept()
        self.assertEqual(self.trace(install, "apply", "patch"), [])
        self.assertEqual(self.trace(install, "recover"), [])
        (install / "same").write_bytes(b"modded")
        self.refused("apply", "earlier-patch")

    def test_later_changes_refuse_it_and_are_all_named(self) -> None:
        install = self.kept()
        changed = ("cycle/a", "levels/1", "file-folder/deep/notes")
        for path in changed:
            (install / path).write_bytes(b"mine")
        (install / "link").unlink()
        (install / "file-folder/mods").mkdir()
        message = self.refused("rollback")
        for path in (*changed, "link", "file-folder/mods"):
            self.assertIn(f" {path}: ", message)

    def test_a_folder_that_the_player_removed_comes_back_for_its_old_files(self) -> None:
        self.hooked("build", self.tree("a", {"mods/old": b"1", "mods/same": b"2"}),
                    self.tree("b", {"mods/same": b"2"}), "-o", "a-to-b")
        self.hooked("apply", "a-to-b", "a", "--keep-backup")
        shutil.rmtree(self.dir / "a/mods")
        self.hooked("rollback", "a")
        self.assert_tree("a", {"mods/old": b"1"})

    def test_a_later_file_that_is_in_nobodys_way_stays(self) -> None:
        install = self.kept()
        (install / "empty-new/save").write_bytes(b"mine")
        self.hooked("rollback", install)
        self.assertEqual((install / "empty-new/save").read_bytes(), b"mine")
        shutil.rmtree(install / "empty-new")
        self.assert_settled(install, self.old)


class OwnerTest(InstallTest):
    def players_install(self) -> Path:
        install = self.make_install()
        for path in ("", *picture(install)):
            os.lchown(install / path, PLAYER, PLAYER)
        return install

    def owners(self, install: Path) -> set[tuple[int, int]]:
        statuses = [(install / path).lstat() for path in picture(install)]
        return {(status.st_uid, status.st_gid) for status in statuses}

    def test_permissions_are_kept(self) -> None:
        install = self.make_install()
        for path, mode in (("cycle/a", 0o600), ("data.pk3", 0o444), ("tool", 0o640)):
            (install / path).chmod(mode)
        before = picture(install)
        self.hooked("apply", "patch", install, "--keep-backup")
        self.assertEqual([stat.S_IMODE((install / path).stat().st_mode)
                          for path in ("cycle/a", "data.pk3", "tool")], [0o600, 0o444, 0o750])
        self.hooked("rollback", install)
        self.assert_settled(install, before)

    @AS_ROOT
    def test_what_root_writes_belongs_to_the_player(self) -> None:
        install = self.players_install()
        for command in (("apply", "patch", "--keep-backup"), ("rollback",)):
            self.hooked(*command, install)
            self.assertEqual(self.owners(install), {(PLAYER, PLAYER)})

    @AS_ROOT
    def test_an_owner_that_cannot_be_stored_fails_the_update(self) -> None:
        install = self.players_install()
        calls = self.trace(install, "apply", "patch")
        numbers = [number for number, call in enumerate(calls, 1) if call.name == "access"]
        self.assertGreater(len(numbers), 10)
        for number in numbers:
            self.hooked("apply", "patch", install, status=2, FAULT="ENOSPC", FAULT_AT=number)
            self.assert_settled(install, self.old)
            self.assertEqual(self.owners(install), {(PLAYER, PLAYER)})

    @AS_ROOT
    def test_a_file_that_cannot_keep_its_owner_loses_set_user_id(self) -> None:
        file = self.players_install() / "cycle/a"
        os.chown(file, 0, 0)
        file.chmod(0o4644)
        self.dir.chmod(0o755)
        self.shipdiff("apply", "patch", "install", user=PLAYER, group=PLAYER,
                      executable=shutil.copy(PROGRAM, self.dir))
        self.assert_settled(self.dir / "install", self.new)
        self.assertEqual(file.stat().st_uid, PLAYER)

    @AS_ROOT
    def test_a_folder_that_the_player_may_not_write(self) -> None:
        install = self.players_install()
        os.chown(install / "cycle", 0, 0)
        self.dir.chmod(0o755)
        result = self.shipdiff("apply", "patch", install, status=2, user=PLAYER, group=PLAYER,
                               executable=shutil.copy(PROGRAM, self.dir))
        self.assertRegex(result.stderr, "cycle/.*Permission denied")
        self.assert_settled(install, self.old)


class StoredFormatTest(InstallTest):
    """Installs as format 1 left them. Never regenerate these: players have such installs."""

    def settle(self, fixture: str, command: str, expected: str) -> None:
        stored = json.loads((SOURCE / f"tests/fixtures/journal-1/{fixture}.json").read_text())
        trees = {name: {path: EMPTY_FOLDER if value is None
                        else Link(value["link"]) if isinstance(value, dict)
                        else "\n".join(value).encode() if isinstance(value, list)
                        else value.encode() for path, value in tree.items()}
                 for name, tree in stored.items()}
        self.hooked(command, self.tree("install", trees["install"]))
        self.assert_tree("install", trees[expected])

    def test_an_interrupted_apply_is_finished(self) -> None:
        self.settle("interrupted", "recover", "new")

    def test_an_interrupted_apply_is_undone(self) -> None:
        self.settle("interrupted", "rollback", "old")

    def test_a_backup_is_restored(self) -> None:
        self.settle("backup", "rollback", "old")
