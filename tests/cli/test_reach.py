"""What would stop the commit is found before it, by a dry run too; and so is a lack of room."""
import os
import shutil
import subprocess
from typing import Any

from disks import mount, run_or_skip
from patching import PatchTest, noise
from support import EMPTY_FOLDER, PROGRAM, Tree, make_zip, read_tree

NOBODY = 65534
OLD: Tree = {"a": b"1", "data/x": b"1", "data/old/gone": b"g", "levels/stays": b"s",
             "levels/deep/x": b"1", "levels/deep/gone": b"g"}
NEW: Tree = {"a": b"2", "data/x": b"2", "data/new/y": b"y", "levels/stays": b"s",
             "levels/deep/x": b"2"}


class ReachTest(PatchTest):
    def setUp(self) -> None:
        super().setUp()
        self.build(OLD, NEW)
        self.install = self.tree("install", OLD)

    def as_player(self) -> dict[str, Any]:
        """Options for a run that file modes can stop. They never stop root."""
        self.addCleanup(subprocess.run, ["chmod", "-R", "u+w", self.dir], check=True)
        if os.geteuid() != 0:
            return {}
        self.dir.chmod(0o755)
        subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", self.install], check=True)
        return dict(executable=shutil.copy(PROGRAM, self.dir), user=NOBODY, group=NOBODY,
                    extra_groups=[])

    def assert_found(self, message: str, **run: Any) -> None:
        before = read_tree(self.install)
        for options in ("--dry-run",), ():
            said = self.shipdiff("apply", "patch", "install", *options, status=2, **run).stderr
            self.assertRegex(said, message)
            self.assertIn("nothing was changed", said)
            self.assert_tree("install", before)

    def test_an_unwritable_folder(self) -> None:
        run = self.as_player()
        for folder in "", "data/", "data/old/", "levels/deep/":
            with self.subTest(folder):
                (self.install / folder).chmod(0o555)
                self.assert_found(f"install/{folder}: .*Permission denied", **run)
                (self.install / folder).chmod(0o755)

    def test_an_unwritable_folder_that_need_not_change(self) -> None:
        run = self.as_player()
        (self.install / "levels").chmod(0o555)
        self.shipdiff("apply", "patch", "install", **run)
        self.assert_tree("install", NEW)

    def test_an_unwritable_folder_above_one_that_goes(self) -> None:
        self.build({"up/stays": b"s", "up/empty": EMPTY_FOLDER}, {"up/stays": b"s"})
        self.fresh("install", read_tree(self.dir / "old"))
        run = self.as_player()
        (self.install / "up").chmod(0o555)
        self.assert_found("install/up/: .*Permission denied", **run)

    def test_a_rollback_checks_too(self) -> None:
        run = self.as_player()
        self.shipdiff("apply", "patch", "install", "--keep-backup", **run)
        (self.install / "data").chmod(0o555)
        before = read_tree(self.install)
        self.assertIn("nothing was changed",
                      self.shipdiff("rollback", "install", status=2, **run).stderr)
        self.assert_tree("install", before)

    def test_a_file_of_another_user_under_the_sticky_bit(self) -> None:
        if os.geteuid() != 0:
            self.skipTest("only root can give files away")
        run = self.as_player()
        for path in "data", "data/x":
            os.chown(self.install / path, 0, 0)
        (self.install / "data").chmod(0o1777)
        self.assert_found("data/x: belongs to another user", **run)

    def test_a_folder_on_another_mount(self) -> None:
        mount(self, "mount", "--bind", self.install / "data", self.install / "data")
        self.assert_found("install/data/(old/)?: is on another mount")

    def test_a_file_that_is_a_mount_point(self) -> None:
        mount(self, "mount", "--bind", self.install / "a", self.install / "a")
        self.assert_found("install/a: is a mount point")

    def test_a_read_only_disk(self) -> None:
        mount(self, "mount", "--bind", "-o", "ro", self.install, self.install)
        self.assert_found("Read-only file system")

    def test_an_immutable_file(self) -> None:
        run_or_skip("chattr", "+i", self.install / "a")
        self.addCleanup(subprocess.run, ["chattr", "-i", self.install / "a"], check=True)
        self.assert_found("install/a: is marked immutable")

    def test_a_name_that_is_too_long_in_a_new_folder(self) -> None:
        self.type_script(f'<Add From="0.dat" To="new/{"n" * 256}"/>')
        for options in ("--dry-run",), ():
            said = self.shipdiff("apply", "patch", "install", *options, status=2).stderr
            self.assertIn("too long", said)
            self.assert_tree("install", OLD)


class ScratchTest(PatchTest):
    """Two small zips, whose members take 20 MB each once they are laid open."""

    def setUp(self) -> None:
        super().setUp()
        self.old, self.new = ({"p.zip": make_zip({"m": noise(999, seed) + bytes(20 << 20)})}
                              for seed in (1, 2))
        self.build(self.old, self.new, "--compact")
        self.env["TMPDIR"] = str(self.dir / "absent")

    def test_it_lies_in_the_install_and_goes(self) -> None:
        self.fresh("install", self.old)
        self.shipdiff("apply", "patch", "install", "--dry-run")
        self.assert_tree("install", self.old)
        self.assertEqual(self.apply(self.old), self.new)

    def test_it_counts_towards_the_space_that_is_needed(self) -> None:
        mount(self, "mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", self.tree("install", {}))
        self.tree("install", self.old)
        for options in ("--dry-run",), ():
            self.assertRegex(self.shipdiff("apply", "patch", "install", *options, status=2).stderr,
                             r"needs at least 20\.\d MB of free space.*nothing was changed")
            self.assert_tree("install", self.old)

    def test_what_a_killed_run_left_is_removed(self) -> None:
        self.fresh("install", {**self.old, ".shipdiff/scratch/tree/a": b"left"})
        self.shipdiff("recover", "install")
        self.assert_tree("install", self.old)
