"""Whichever call fails, and wherever the process ends, the install settles as old or as new."""
import os
import shutil
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable, Iterable

from faults import (HOOKED_PROGRAM, HOOKED_UPDATER, STATE, STOPPED, Call, FaultTest, copy_install,
                    first_rename_to, picture)
from support import EMPTY_FOLDER, PROGRAM, TIMEOUT_SECONDS, Link

# The build options of each form of patch. Each gets its own copy of the tests in `EveryForm`.
FORMS = {"Folder": ("--members",), "Compact": ("--compact",), "CompactMax": ("--compact=max",),
         "CompactFormat1": ("--compact", "--format", "1")}
# The compact forms differ in decoding, not in how they write, so they take turns at the calls.
SHARES = {"Compact": slice(0, None, 3), "CompactMax": slice(1, None, 3),
          "CompactFormat1": slice(2, None, 3)}

APPLY = ("apply", "patch")
APPLY_AND_KEEP = (*APPLY, "--keep-backup")
JOURNAL = f"{STATE}/apply/journal.xml"
# Halfway through putting the new files in place.
MIDWAY = "file-link"
# A sweep makes and removes thousands of files, which is much quicker in memory.
SCRATCH = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
CAUSES = {"ENOSPC": "No space left on device", "EIO": "Input/output error"}

# Is given the install, how the command ended, and the number of the call that was struck.
Check = Callable[[Path, "subprocess.CompletedProcess[str]", int], None]


class SweepTest(FaultTest):
    share = slice(None)

    def hooked_command(self, *arguments: Any) -> list[Any]:
        """The players' program has the same commands, and starts in half the time."""
        return [HOOKED_PROGRAM if arguments[0] == "build" else HOOKED_UPDATER, *arguments]

    def sweep(self, start: Path, command: tuple[str, ...], fault: str, check: Check) -> None:
        """Strikes each of the command's calls in turn, each time on a new copy of `start`."""
        calls = self.trace(start, *command)
        self.assertGreater(len(calls), 20)

        def attempt(number: int) -> None:
            install = copy_install(start, Path(scratch, str(number)))
            result = self.hooked(*command, install, status=None, FAULT=fault, FAULT_AT=number)
            try:
                self.assertIn(result.returncode, (STOPPED,) if fault == "exit" else (0, 2))
                check(install, result, number)
            except AssertionError as failure:
                raise AssertionError(f"{fault} at call {number}, {calls[number - 1]}: "
                                     f"exit {result.returncode}\n{result.stderr}") from failure
            # FUSE keeps a file that was just read for a moment, under a hidden name.
            shutil.rmtree(install, ignore_errors=True)

        folder = getattr(self, "sweep_folder", SCRATCH)
        with tempfile.TemporaryDirectory(prefix="shipdiff-test-", dir=folder) as scratch, \
                ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(attempt, range(1, len(calls) + 1)[self.share]))

    def recover(self, install: Path) -> None:
        if (install / STATE).exists():
            self.hooked("recover", install)

    def sweep_apply(self, start: Path, command: tuple[str, ...], fault: str) -> None:
        had_backup, keeps = (start / STATE).exists(), command == APPLY_AND_KEEP
        commit = first_rename_to(self.trace(start, *command), JOURNAL)

        def check(install: Path, result: "subprocess.CompletedProcess[str]", number: int) -> None:
            is_new = number > commit if fault == "exit" else result.returncode == 0
            if fault in CAUSES:
                self.assertEqual(picture(install), self.new if is_new else self.old)
                self.assertTrue(is_new or CAUSES[fault] in result.stderr)
            # Only a failure while tidying up may leave files behind, and then the user is told.
            if fault == "exit" or fault.endswith("+") or "`recover`" in result.stderr:
                self.recover(install)
            if fault.endswith("+") and not is_new:
                is_new = number > commit
            backup = keeps if is_new else had_backup
            self.assert_settled(install, self.new if is_new else self.old, backup)
            if backup:
                self.hooked("rollback", install)
                self.assert_settled(install, self.old if is_new else self.oldest)

        self.sweep(start, command, fault, check)


class EveryForm:
    """Mixed into a SweepTest for each of FORMS."""

    def test_full_disk_at_one_call(self) -> None:
        self.sweep_apply(self.make_install(), APPLY, "ENOSPC")

    def test_io_error_at_one_call(self) -> None:
        self.sweep_apply(self.make_install(), APPLY, "EIO")

    def test_disk_that_stays_full(self) -> None:
        self.sweep_apply(self.make_install(), APPLY, "ENOSPC+")

    def test_killed(self) -> None:
        self.sweep_apply(self.make_install(), APPLY, "exit")

    def test_ctrl_c(self) -> None:
        start = self.make_install()
        self.sweep_apply(start, APPLY, "SIGINT")
        self.hooked(*APPLY, start, status=2, FAULT="SIGINT", FAULT_AT=1)


for form, options in FORMS.items():
    globals()[f"{form}FormTest"] = type(f"{form}FormTest", (EveryForm, SweepTest),
                                        {"build_options": options,
                                         "share": SHARES.get(form, SweepTest.share)})


class BackupTest(SweepTest):
    def test_killed_while_keeping_a_backup(self) -> None:
        self.sweep_apply(self.make_install(), APPLY_AND_KEEP, "exit")

    def test_killed_while_replacing_a_backup(self) -> None:
        self.sweep_apply(self.make_install_with_backup(), APPLY_AND_KEEP, "exit")

    def test_failure_while_replacing_a_backup(self) -> None:
        self.sweep_apply(self.make_install_with_backup(), APPLY_AND_KEEP, "EIO")

    def test_killed_while_dropping_a_backup(self) -> None:
        self.sweep_apply(self.make_install_with_backup(), APPLY, "exit")


class RecoverTest(SweepTest):
    def test_killed(self) -> None:
        def check(install: Path, _result: object, _number: int) -> None:
            self.recover(install)
            self.assert_settled(install, self.new)

        start = self.interrupt(self.make_install(), MIDWAY, *APPLY)
        self.sweep(start, ("recover",), "exit", check)

    def test_failure(self) -> None:
        def check(install: Path, result: "subprocess.CompletedProcess[str]", _number: int) -> None:
            expected = self.new if result.returncode == 0 else self.old
            self.assertEqual(picture(install), expected)
            self.recover(install)
            self.assert_settled(install, expected)

        start = self.interrupt(self.make_install(), MIDWAY, *APPLY)
        self.sweep(start, ("recover",), "ENOSPC", check)


class RollbackTest(SweepTest):
    def sweep_rollback(self, start: Path, fault: str) -> None:
        """Its first call is the rename that decides; from then on, `recover` goes on undoing."""
        def check(install: Path, result: "subprocess.CompletedProcess[str]", number: int) -> None:
            if result.returncode == 0:
                self.assertEqual(picture(install), self.old)
            self.hooked("recover" if number > 1 or result.returncode == 0 else "rollback", install)
            self.assert_settled(install, self.old)

        self.sweep(start, ("rollback",), fault, check)

    def kept(self) -> Path:
        install = self.make_install()
        self.hooked(*APPLY_AND_KEEP, install)
        return install

    def test_killed_undoing_a_kept_apply(self) -> None:
        self.sweep_rollback(self.kept(), "exit")

    def test_failure_undoing_a_kept_apply(self) -> None:
        self.sweep_rollback(self.kept(), "EIO")

    def test_failure_undoing_an_interrupted_apply(self) -> None:
        self.sweep_rollback(self.interrupt(self.make_install(), MIDWAY, *APPLY), "ENOSPC")

    def test_killed_and_repeated_it_spares_the_earlier_backup(self) -> None:
        def check(install: Path, _result: object, _number: int) -> None:
            if os.listdir(install / STATE) != ["backup"]:
                self.hooked("rollback", install)
            self.assert_settled(install, self.old, backup=True)

        start = self.interrupt(self.make_install_with_backup(), MIDWAY, *APPLY)
        self.sweep(start, ("rollback",), "exit", check)

    def test_after_an_apply_killed_anywhere(self) -> None:
        start = self.make_install()
        done = first_rename_to(self.trace(start, *APPLY), f"{STATE}/done")

        def check(install: Path, _result: object, number: int) -> None:
            # The first two calls make the folder that shows that an apply has begun.
            self.hooked("rollback", install, status=0 if 2 < number <= done else 1)
            self.assert_settled(install, self.old if number <= done else self.new)

        self.sweep(start, APPLY, "exit", check)


class SyncOrderTest(FaultTest):
    """Killing a process keeps the page cache, so only the order of calls shows a missing sync."""

    SYNC_ALL = Call("syncfs", (".",))

    def assert_between(self, calls: list[Call], earlier: Iterable[int], sync: Call,
                       later: Iterable[int]) -> None:
        self.assertIn(sync, calls[max(earlier) + 1:min(later)])

    @staticmethod
    def changes(calls: list[Call]) -> list[int]:
        """Where the install itself is changed."""
        return [at for at, call in enumerate(calls) if "sync" not in call.name
                and not all(path.startswith(STATE) for path in call.paths)]

    def assert_halves_are_synced(self, calls: list[Call]) -> None:
        renames = [at for at in self.changes(calls) if calls[at].name == "rename"]
        self.assert_between(calls, (at for at in renames if calls[at].paths[1].startswith(STATE)),
                            self.SYNC_ALL,
                            (at for at in renames if calls[at].paths[0].startswith(STATE)))

    def test_apply(self) -> None:
        for command, end in ((APPLY, "done"), (APPLY_AND_KEEP, "kept")):
            calls = self.trace(self.make_install_with_backup(), *command)
            commit = first_rename_to(calls, JOURNAL) - 1
            ended = first_rename_to(calls, f"{STATE}/{end}") - 1
            self.assertEqual(calls[commit - 1], self.SYNC_ALL)
            self.assertFalse({"create", "write", "symlink", "folder-symlink"}
                             & {call.name for call in calls[commit:]})
            self.assert_between(calls, [commit], Call("fsync", (f"{STATE}/apply",)),
                                self.changes(calls))
            self.assert_halves_are_synced(calls)
            self.assert_between(calls, self.changes(calls), self.SYNC_ALL, [ended])
            self.assertEqual(calls[ended + 1], Call("fsync", (STATE,)))

    def test_rollback(self) -> None:
        install = self.make_install()
        self.hooked(*APPLY_AND_KEEP, install)
        calls = self.trace(install, "rollback")
        begun = first_rename_to(calls, f"{STATE}/undo") - 1
        ended = calls.index(Call("remove", (f"{STATE}/undo/journal.xml",)))
        self.assert_between(calls, [begun], Call("fsync", (STATE,)), self.changes(calls))
        self.assert_halves_are_synced(calls)
        self.assert_between(calls, self.changes(calls), self.SYNC_ALL, [ended])
        self.assertEqual(calls[ended + 1], Call("fsync", (f"{STATE}/undo",)))


class HookTest(FaultTest):
    def test_a_second_updater_is_refused(self) -> None:
        install = self.make_install()
        midway = first_rename_to(self.trace(install, *APPLY), MIDWAY)
        with subprocess.Popen([HOOKED_PROGRAM, *APPLY, install, "-q", "-j1"], cwd=self.dir,
                              env={**self.env, "FAULT": "SIGSTOP", "FAULT_AT": str(midway)}) as first:
            try:
                os.waitpid(first.pid, os.WUNTRACED)
                before = picture(install)
                for command in (APPLY, (*APPLY, "--dry-run"), ("recover",), ("rollback",)):
                    self.assertIn("locked", self.shipdiff(*command, install, status=2).stderr)
                self.assertEqual(picture(install), before)
            finally:
                first.send_signal(signal.SIGCONT)
            self.assertEqual(first.wait(TIMEOUT_SECONDS), 0)
        self.assert_settled(install, self.new)

    def test_links_to_folders_are_told_apart_as_windows_needs(self) -> None:
        targets = {"../kept": True, "../added/deep/": True, "../empty": True, "..": True,
                   "./../chain": True, "../kept/file": False, "../was-folder": False,
                   "../../outside": False, "/": False, "nowhere": False, "link": False}
        old = {"kept/file": b"same", "was-folder/a": b"a", "chain": Link("kept")}
        for target, is_folder in targets.items():
            new = {"kept/file": b"same", "was-folder": b"file", "added/deep/b": b"b",
                   "empty": EMPTY_FOLDER, "chain": Link("added"), "z/link": Link(target)}
            for name, tree in ("a", old), ("b", new):
                shutil.rmtree(self.dir / name, ignore_errors=True)
                self.tree(name, tree)
            self.shipdiff("build", "a", "b", "-o", "links", "--overwrite")
            made = [call.name for call in self.trace(self.dir / "a", "apply", "links")
                    if "symlink" in call.name]
            self.assertEqual(made[-1], "folder-symlink" if is_folder else "symlink", target)

    def test_the_real_program_has_no_hook(self) -> None:
        self.assertTrue(b"FAULT_AT" in HOOKED_PROGRAM.read_bytes())
        self.assertFalse(b"FAULT_AT" in PROGRAM.read_bytes())
