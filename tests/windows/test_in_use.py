"""Files that run, files that other programs hold open, and a second updater."""
import contextlib
from typing import Any

from wine import BYSTANDER, HOOKED_UPDATER, UPDATER, WineTest, require

from support import Tree, read_tree

OLD: Tree = {"a": b"old", "data/level": b"old", "z": b"old"}
NEW: Tree = dict.fromkeys(OLD, b"new")
IN_USE = "(?i){}: .*another program has it open"


class RunningTest(WineTest):
    def setUp(self) -> None:
        super().setUp()
        self.game = self.install / "bin/game.exe"
        self.versions = [{"bin/game.exe": BYSTANDER.read_bytes() + version, "data": version}
                         for version in (b"1", b"2", b"3")]
        self.prepare(self.versions[1], self.versions[2])
        (self.dir / "patch").rename(self.dir / "next")
        self.prepare(self.versions[0], self.versions[1])

    def quietly(self, *arguments: Any, **options: Any) -> str:
        result = self.updater(*arguments, **options)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def left(self) -> list[Any]:
        return list(read_tree(self.install / ".shipdiff").values())

    def test_the_game_runs_through_two_updates(self) -> None:
        with self.running(program=self.game):
            self.quietly("apply", "patch", "install", "--dry-run")
            self.quietly("apply", "patch", "install")
            self.assert_installed(self.versions[1], but_for_state=True)
            self.assertEqual(self.left(), [self.versions[0]["bin/game.exe"]])
            self.assertIn("no interrupted", self.quietly("recover", "install"))
            with self.running(program=self.game):
                self.quietly("apply", "next", "install")
                self.assertEqual(len(self.left()), 2)
            self.assertIn("already up to date", self.quietly("apply", "next", "install"))
            self.assertEqual(len(self.left()), 1)
        self.assertIn("no interrupted", self.quietly("recover", "install"))
        self.assert_installed(self.versions[2])

    def test_a_backup_that_runs_is_replaced(self) -> None:
        with self.running(program=self.game):
            self.quietly("apply", "patch", "install", "--keep-backup")
            self.quietly("apply", "next", "install", "--keep-backup")
        self.quietly("recover", "install")
        self.assertEqual([path.name for path in self.install.glob(".shipdiff/*")], ["backup"])
        with self.running(program=self.game):
            self.quietly("rollback", "install")
        self.quietly("recover", "install")
        self.assert_installed(self.versions[1])

    def test_the_updater_replaces_itself(self) -> None:
        old, new = ({"update.exe": UPDATER.read_bytes() + version} for version in (b"1", b"2"))
        self.prepare(old, new, "--compact")
        self.quietly("apply", "patch", "install", program=self.install / "update.exe")
        self.assert_installed(new, but_for_state=True)
        self.quietly("recover", "install", program=self.install / "update.exe")
        self.assert_installed(new)


class HeldTest(WineTest):
    def assert_held(self, old: Tree, path: str, *command: str) -> None:
        told = self.updater(*(command or ("apply", "patch", "install")), status=2).stderr
        self.assertRegex(told, IN_USE.format(path))
        self.assertNotIn("rolled back", told)
        self.assert_installed(old, but_for_state=command[:1] == ("rollback",))

    def test_a_held_file_is_named_before_the_commit(self) -> None:
        for how in "alone", "reading", "sharing":
            self.prepare(OLD, NEW)
            with self.subTest(how), self.running(how, "install/data/level"):
                self.assert_held(OLD, "data/level")

    def test_a_dry_run_and_a_rollback_find_it(self) -> None:
        self.prepare(OLD, NEW, "--compact")
        with self.running("reading", "install/z"):
            self.assert_held(OLD, "z", "apply", "patch", "install", "--dry-run")
        self.updater("apply", "patch", "install", "--keep-backup")
        with self.running("reading", "install/z"):
            self.assert_held(NEW, "z", "rollback", "install")

    def test_a_held_file_in_a_folder_that_is_renamed(self) -> None:
        self.prepare({"Data/level": b"1"}, {"data/level": b"1"})
        self.tree("install", {"Data/saves/mine": b"mine"})
        with self.running("reading", "install/Data/saves/mine"):
            self.assert_held({"Data/level": b"1", "Data/saves/mine": b"mine"}, "Data/saves/mine")

    def test_what_the_update_leaves_alone_may_be_held(self) -> None:
        self.prepare({**OLD, "logs/old": b"gone"}, NEW)
        self.tree("install", {"logs/mine": b"mine"})
        with self.running("alone", "install/logs/mine"), self.running("inside", "install/logs"), \
                self.running("inside", "install"):
            self.updater("apply", "patch", "install")
        self.assert_installed({**NEW, "logs/mine": b"mine"})


class ScannerTest(WineTest):
    """The hook plays a virus scanner, which lets go after the updater has paused so many times."""

    def setUp(self) -> None:
        require(HOOKED_UPDATER)
        super().setUp()

    def scanned(self, status: int = 0, **pauses: int) -> Any:
        self.prepare(OLD, NEW)
        return self.updater("apply", "patch", "install", "-j1", program=HOOKED_UPDATER,
                            status=status, **pauses)

    def test_reading_checking_renaming_and_removing_wait(self) -> None:
        result = self.scanned(FAULT_SCAN_READ=2, FAULT_SCAN_MOVE=2)
        self.assertEqual(result.stderr, "")
        self.assertGreater(result.stdout.count("scanning"), 6 * len(OLD))
        self.assert_installed(NEW)

    def test_the_check_has_one_limit_for_all_files(self) -> None:
        self.assertRegex(self.scanned(2, FAULT_SCAN_MOVE=30).stderr, IN_USE.format("z"))
        self.assert_installed(OLD)

    def test_a_file_that_is_opened_during_the_staging(self) -> None:
        self.prepare(OLD, NEW)
        with contextlib.ExitStack() as holder:
            with self.running("apply", "patch", "install", program=HOOKED_UPDATER, status=2,
                              FAULT="SIGSTOP", FAULT_AT=6, FAULT_LOG=self.dir / "calls"):
                holder.enter_context(self.running("reading", "install/a"))
        self.assertNotIn("rename", (self.dir / "calls").read_text())
        self.assert_installed(OLD)


class LockTest(WineTest):
    def test_one_updater_at_a_time_for_each_install(self) -> None:
        require(HOOKED_UPDATER)
        self.prepare(OLD, NEW)
        self.tree("other", OLD)
        with self.running("apply", "patch", "install", program=HOOKED_UPDATER, FAULT="SIGSTOP",
                          FAULT_AT=1):
            for command in (("apply", "patch", "install"), ("recover", "INSTALL\\"),
                            ("apply", "patch", self.install, "--dry-run"), ("rollback", "install")):
                self.assertIn("locked by another update", self.updater(*command, status=2).stderr)
            self.assert_installed(OLD)
            self.updater("apply", "patch", "other")
        self.assert_installed(NEW)
