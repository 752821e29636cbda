"""The sweeps of test_faults.py on other disks, with names that change their spelling."""
from pathlib import Path

import test_faults
from disks import OnDisk, on_each_disk
from faults import STATE, Call, first_rename_to
from support import EMPTY_FOLDER, Executable, Tree
from test_faults import APPLY, JOURNAL, MIDWAY, Check, SweepTest

TURNS = ("ENOSPC", "EIO", "ENOSPC+", "SIGINT")
OLD: Tree = {
    "Logo.png": b"logo", "Levels/Deep/1": b"level", "File-Folder": b"file", MIDWAY: b"1",
    "folder-file/deep/x": b"x", "tool": b"#!/bin/sh\n", "same": b"same", "empty-old": EMPTY_FOLDER,
}
NEW: Tree = {
    "logo.png": b"new logo", "levels/deep/1": b"level", "file-folder/y": b"y", MIDWAY: b"2",
    "folder-file": b"now a file", "tool": Executable(b"#!/bin/sh\n"), "same": b"same",
}


class Inside(OnDisk):
    """All of the test's files are on the disk."""

    def setUp(self) -> None:
        super().setUp()
        self.dir = self.disk_dir
        self.env.update(self.disk_env)
        if self.disk.exfat:
            self.sweep_folder = self.dir


class Respelled(SweepTest):
    old_tree, new_tree = OLD, NEW
    old_save = {"Levels/player.sav": b"forty hours"}
    new_save = {"levels/player.sav": b"forty hours"}

    def setUp(self) -> None:
        super().setUp()
        self.new["tool"] = self.old["tool"]  # These disks make the execute bit up.

    def sweep(self, start: Path, command: tuple[str, ...], fault: str, check: Check) -> None:
        """These disks are slow. A kill strikes each call; the other faults take turns."""
        self.share = slice(None) if fault == "exit" else slice(TURNS.index(fault), None, len(TURNS))
        super().sweep(start, command, fault, check)


class Folder(Respelled, test_faults.EveryForm):
    pass


class Compact(Respelled):
    build_options = ("--compact",)
    test_full_disk_at_one_call = test_faults.EveryForm.test_full_disk_at_one_call
    test_io_error_at_one_call = test_faults.EveryForm.test_io_error_at_one_call


class Backup(Respelled):
    test_killed = test_faults.BackupTest.test_killed_while_replacing_a_backup


class Recover(Respelled, test_faults.RecoverTest):
    pass


class Rollback(Respelled, test_faults.RollbackTest):
    pass


class SyncOrder(Respelled):
    """syncfs may do nothing there, so each file and folder needs a sync of its own."""

    def test_staged_files_are_synced_before_the_commit(self) -> None:
        calls = self.trace(self.make_install(), *APPLY)
        before = calls[:first_rename_to(calls, JOURNAL) - 1]
        written = {call.paths[0] for call in before
                   if call.name == "write" and call.paths[0].startswith(f"{STATE}/apply/")}
        self.assertEqual(len(written), 5)
        for path in (*written, f"{STATE}/apply/staged", f"{STATE}/apply", STATE, "."):
            last_change = max(at for at, call in enumerate(before)
                              if call.name in ("write", "create", "mkdir")
                              and path in (call.paths[0], call.paths[0].rpartition("/")[0] or "."))
            self.assertIn(Call("fsync", (path,)), before[last_change:])

    def test_folders_are_synced_before_the_update_ends(self) -> None:
        calls = self.trace(self.make_install(), *APPLY)
        calls = calls[first_rename_to(calls, JOURNAL):first_rename_to(calls, f"{STATE}/done") - 1]
        renames = [at for at, call in enumerate(calls) if call.name == "rename"]
        self.assertGreater(len(renames), 10)
        for at in renames:
            synced = {call.paths[0].lower() for call in calls[at:] if call.name == "fsync"}
            folder = calls[at].paths[1].rpartition("/")[0] or "."
            self.assertIn(folder.lower(), synced, calls[at])


for kind in Folder, Compact, Backup, Recover, Rollback, SyncOrder:
    on_each_disk(globals(), kind, Inside, names=("Exfat", "Fuse"))
SYNC_ORDER_TESTS = {name: test for name, test in vars(SyncOrder).items() if name[:5] == "test_"}
del kind, Folder, Compact, Backup, Recover, Rollback, SyncOrder, SweepTest
