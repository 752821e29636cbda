"""The sweeps of tests/cli/test_faults.py, against the Windows updater.

Wine is slow to start a program, so each sweep strikes a share of the calls. Those of an apply take
turns, so that each call is struck by one of them. SHIPDIFF_EVERY_CALL=1 has all strike all.
"""
import os
from pathlib import Path
from typing import Any, Optional

from wine import HOOKED_UPDATER, WINE_ENV, require, under_wine

import test_disk_faults
import test_faults
from support import Tree
from test_faults import Check

TURNS = ("exit", "ENOSPC", "EIO", "ENOSPC+", "SIGINT")


class UnderWine(test_faults.SweepTest):
    """The trees have no symlinks, and names that change their spelling."""

    old_tree = test_disk_faults.OLD
    new_tree = {**test_disk_faults.NEW, "tool": b"#!/bin/sh\n"}
    old_save = {"Levels/player.sav": b"forty hours"}
    new_save = {"levels/player.sav": b"forty hours"}
    stride = 11

    def setUp(self) -> None:
        require(HOOKED_UPDATER)
        super().setUp()
        self.env.update(WINE_ENV)

    def hooked_command(self, *arguments: Any) -> list[Any]:
        if arguments[0] == "build":
            return super().hooked_command(*arguments)
        return under_wine(HOOKED_UPDATER, *arguments)

    def make_install(self, name: str = "install", tree: Optional[Tree] = None) -> Path:
        """Windows has no modes that a rollback could give back."""
        install = super().make_install(name, tree)
        (install / "folder-file/deep").chmod((install / "folder-file").stat().st_mode)
        return install

    def sweep(self, start: Path, command: tuple[str, ...], fault: str, check: Check) -> None:
        if not os.environ.get("SHIPDIFF_EVERY_CALL"):
            self.share = slice(TURNS.index(fault), None, self.stride)
        super().sweep(start, command, fault, check)


class Folder(UnderWine, test_faults.EveryForm):
    stride = len(TURNS)


class Compact(UnderWine):
    build_options = ("--compact",)
    test_killed = test_faults.EveryForm.test_killed
    test_full_disk_at_one_call = test_faults.EveryForm.test_full_disk_at_one_call


class CompactMax(UnderWine):
    build_options = ("--compact=max",)
    test_io_error_at_one_call = test_faults.EveryForm.test_io_error_at_one_call


class Backup(UnderWine, test_faults.BackupTest):
    pass


class Recover(UnderWine, test_faults.RecoverTest):
    pass


class Rollback(UnderWine, test_faults.RollbackTest):
    pass


Flushes = type("Flushes", (UnderWine,), test_disk_faults.SYNC_ORDER_TESTS)
