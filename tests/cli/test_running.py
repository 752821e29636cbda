"""A running program, by Windows' rule that Wine lacks: no folder above it can be renamed."""
import os
from pathlib import Path
from typing import Any

from faults import STATE, picture
from support import Executable
from test_faults import APPLY, APPLY_AND_KEEP, SweepTest


class RunningTest(SweepTest):
    old_tree = {"game": Executable(b"one"), "folder-file/deep/x": b"x", "same": b"same"}
    new_tree = {"game": Executable(b"two"), "folder-file": b"file", "same": b"same"}

    def setUp(self) -> None:
        super().setUp()
        self.env["FAULT_DISK"] = "running"

    @staticmethod
    def start_game(install: Path) -> Path:
        os.utime(install / "game", (0, 0))
        return install

    def test_it_is_replaced_and_cleared_once_it_has_ended(self) -> None:
        install = self.start_game(self.make_install())
        self.assertEqual(self.hooked(*APPLY, install).stderr, "")
        self.assertEqual(picture(install), self.new)
        self.assertEqual(os.listdir(install / STATE), ["running"])
        os.utime(install / STATE / "running/0")
        self.hooked("recover", install)
        self.assert_settled(install, self.new)

    def test_a_rollback_while_both_versions_run(self) -> None:
        install = self.start_game(self.make_install())
        self.hooked(*APPLY_AND_KEEP, install)
        self.assertEqual(self.hooked("rollback", self.start_game(install)).stderr, "")
        self.assertEqual(picture(install), self.old)

    def test_killed_anywhere_it_can_be_undone(self) -> None:
        def check(install: Path, _result: Any, _number: int) -> None:
            if picture(install) != self.old:
                self.hooked("rollback", install)
            self.assertEqual(picture(install), self.old)

        self.sweep(self.start_game(self.make_install()), APPLY_AND_KEEP, "exit", check)
