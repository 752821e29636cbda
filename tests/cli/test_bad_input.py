"""Bad input gets one line naming the path and the cause, exit status 2, and nothing half written."""
import os
import resource
import shutil
import signal
import stat
import subprocess
from typing import Any

from patching import PatchTest, noise
from support import PROGRAM, TIMEOUT_SECONDS, Link, make_zip, read_tree

OLD = {"data/a": b"one", "data/same": b"same"}
NEW = {"data/a": b"two", "data/same": b"same", "big": noise(100_000)}
BUILD = ("build", "old", "new", "-o", "patch")
NOBODY = 65534


def limit_file_size() -> None:
    """Writes past 50 KB then fail, as on a full disk."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))


class BadInputTest(PatchTest):
    def setUp(self) -> None:
        super().setUp()
        self.tree("old", OLD)
        self.tree("new", NEW)

    def assert_trouble(self, arguments: tuple[str, ...], path: str, cause: str, **run: Any) -> None:
        before = sorted(self.dir.rglob("*"))
        result = self.shipdiff(*arguments, status=2, **run)
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        self.assertIn(path, result.stderr)
        self.assertRegex(result.stderr, f"(?i){cause}")
        self.assertEqual(result.stdout, "")
        self.assertEqual(sorted(self.dir.rglob("*")), before)

    def assert_both_refuse(self, path: str, cause: str, **run: Any) -> None:
        self.assert_trouble(("diff", "old", "new"), path, cause, **run)
        self.assert_trouble(BUILD, path, cause, **run)

    def test_an_empty_folder_is_not_replaced_by_a_file_or_under_the_shell(self) -> None:
        here = self.tree("here", {})
        self.assert_trouble(("build", "old", "new", "-o", "here/", "--compact"), "here/",
                            "is a folder, and a compact patch is one file")
        for outputs in ("-o", "."), ("-o", "../patch", "--shipped", "."):
            self.assert_trouble(("build", "../old", "../new", *outputs), ".",
                                "is the current folder", cwd=here)
        self.shipdiff("build", "old", "new", "-o", "here")
        self.assertTrue((here / "update.xml").exists())

    def unprivileged(self) -> dict[str, Any]:
        """Options for a run that file modes can stop. They never stop root."""
        if os.geteuid() != 0:
            return {}
        self.dir.chmod(0o777)
        return dict(executable=shutil.copy(PROGRAM, self.dir), user=NOBODY, group=NOBODY,
                    extra_groups=[])

    def test_a_missing_tree(self) -> None:
        for side in "new", "old":
            shutil.rmtree(self.dir / side)
            self.assert_both_refuse(side, "no such")
            self.tree(side, {})

    def test_a_side_that_is_neither_folder_nor_package(self) -> None:
        self.assert_trouble(("diff", "old", "new/big"), "new/big", "package")

    def test_a_side_that_is_a_damaged_package(self) -> None:
        self.tree(".", {"side.zip": make_zip({"../a": b"1"})})
        self.assert_trouble(("diff", "old", "side.zip"), "side.zip", "cannot be unpacked")

    def test_an_install_that_is_no_folder(self) -> None:
        self.shipdiff(*BUILD)
        for command in ("apply", "patch"), ("recover",), ("rollback",):
            self.assert_trouble((*command, "absent"), "absent", "no such")
            self.assert_trouble((*command, "new/big"), "new/big", "not a directory")

    def test_an_update_that_is_larger_than_the_free_space(self) -> None:
        self.type_script('<Add From="0.dat" To="film"/>')
        os.truncate(self.dir / "patch/Resource/0.dat", shutil.disk_usage(self.dir).total + 1)
        self.assert_trouble(("apply", "patch", "old"), "old", "needs .* of free space",
                            preexec_fn=limit_file_size)

    def test_an_unreadable_file_or_folder(self) -> None:
        run = self.unprivileged()
        for path in "old/data/a", "new/data/same", "new/data", "new":
            with self.subTest(path):
                (self.dir / path).chmod(0)
                try:
                    self.assert_both_refuse(path, "permission denied", **run)
                finally:
                    (self.dir / path).chmod(0o755)

    def test_an_unreadable_added_file(self) -> None:
        (self.dir / "new/big").chmod(0)
        self.assert_trouble(BUILD, "new/big", "permission denied", **self.unprivileged())

    def test_a_fifo_in_a_tree(self) -> None:
        for path in "old/data/pipe", "new/data/pipe":
            os.mkfifo(self.dir / path)
            self.assert_both_refuse(path, "fifo|named pipe")
            (self.dir / path).unlink()

    def test_a_fifo_as_a_side(self) -> None:
        os.mkfifo(self.dir / "side")
        self.assert_trouble(("diff", "old", "side"), "side", "fifo|pipe|not a|neither")

    def test_a_device_in_a_tree(self) -> None:
        try:
            os.mknod(self.dir / "new/zero", stat.S_IFCHR | 0o644, os.makedev(1, 5))
        except PermissionError:
            self.skipTest("this user cannot make a device")
        self.assert_both_refuse("new/zero", "device")

    def test_an_output_inside_either_tree(self) -> None:
        self.tree(".", {"alias": Link("new/data")})
        for output in "old/out", "new/data/out", "alias/out", "old/../new/out":
            with self.subTest(output):
                self.assert_trouble(("build", "old", "new", "-o", output), output, "inside")
                self.assert_trouble((*BUILD, "--shipped", output), output, "inside")

    def test_an_output_that_is_a_tree(self) -> None:
        self.shipdiff("build", "old", "new", "-o", "new", "--overwrite", status=2)
        self.assert_tree("new", NEW)

    def test_an_output_in_a_missing_folder(self) -> None:
        self.assert_trouble(("build", "old", "new", "-o", "absent/patch"), "absent", "no such")

    def test_a_full_disk_during_build(self) -> None:
        self.assert_trouble(BUILD, "patch", "too large", preexec_fn=limit_file_size)

    def test_a_full_disk_while_writing_shipped(self) -> None:
        self.tree("old", {"big": NEW["big"]})
        self.assert_trouble((*BUILD, "--shipped", "target"), "target", "too large",
                            preexec_fn=limit_file_size)

    def test_a_full_disk_keeps_the_earlier_patch(self) -> None:
        self.shipdiff(*BUILD)
        earlier = read_tree(self.dir / "patch")
        self.assert_trouble((*BUILD, "--overwrite"), "patch", "too large", preexec_fn=limit_file_size)
        self.assert_tree("patch", earlier)

    def test_a_full_disk_during_apply(self) -> None:
        self.shipdiff(*BUILD)
        self.tree("install", OLD)
        self.assert_trouble(("apply", "patch", "install"), "big", "too large",
                            preexec_fn=limit_file_size)
        self.assert_tree("install", OLD)

    def test_a_damaged_payload(self) -> None:
        self.shipdiff(*BUILD)
        payload = self.element("Replace").attrib["From"]
        self.tree("patch/Resource", {payload: b"twO"})
        self.tree("install", OLD)
        self.assert_trouble(("apply", "patch", "install"), payload, "damaged|hash")
        self.assert_tree("install", OLD)

    def test_a_file_that_changes_between_compare_and_write(self) -> None:
        # Warnings of idle rules come between the two, and more than a pipe holds make build wait.
        (self.dir / "review").write_text("".join(f"exclude /idle{n}\n" for n in range(2000)))
        for path, content in [("new/data/a", b"twO"), ("new/data/a", b"longer"), ("new/big", b""),
                              ("old/data/a", b"onE")]:
            self.fresh("old", OLD)
            self.fresh("new", NEW)
            os.utime(self.dir / path, (1, 1))
            with self.subTest(path=path, content=content), subprocess.Popen(
                    [PROGRAM, *BUILD, "--review", "review"], cwd=self.dir, env=self.env, text=True,
                    stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, pipesize=4096) as build:
                self.assertIn("matches nothing", build.stderr.readline())
                (self.dir / path).write_bytes(content)
                message = build.stderr.read().splitlines()[-1]
                self.assertEqual(build.wait(TIMEOUT_SECONDS), 2, message)
                self.assertRegex(message, f"{path}.*changed")
                self.assertEqual(sorted(os.listdir(self.dir)), ["new", "old", "review"])
