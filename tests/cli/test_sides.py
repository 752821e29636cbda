"""Paths that are given as trees, and the scratch space that reading them takes."""
import os
import zipfile
from typing import Any

from patching import PatchTest, noise
from support import Link, make_zip


class SideTest(PatchTest):
    def assert_no_tree(self, side: str, message: str, **run: Any) -> None:
        self.tree("good", {"a": b"1"})
        before = sorted(self.dir.iterdir())
        for command in (["build", side, "good", "-o", "out"], ["build", "good", side, "-o", "out"],
                        ["snapshot", side, "-o", "out"]):
            with self.subTest(command):
                self.assertRegex(self.shipdiff(*command, status=2, **run).stderr, message)
                self.assertEqual(sorted(self.dir.iterdir()), before)

    def test_the_wrong_kind_of_path_is_told_the_way_out(self) -> None:
        self.tree(".", {"latest": Link("gone"), "p.zip": make_zip({"d/a": b""}), "text": b"notes"})
        for side, message in [("latest", "is a symlink that leads nowhere; mend it"),
                              ("text/d", "leads through a file that is no archive; give a folder"),
                              ("text", "neither a folder nor .*; give the folder"),
                              ("/dev/null", "is a device; give a folder")]:
            self.assert_no_tree(side, f"{side}: {message}")

    def test_a_pipe_from_the_shell_is_not_called_missing(self) -> None:
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        self.assert_no_tree(f"/dev/fd/{reader}", "is a FIFO; give a folder", pass_fds=[reader])

    def test_a_damaged_member_is_neither_shipped_nor_recorded(self) -> None:
        for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
            for name, content in ("a", b"hello"), ("d/b", b"hello"), ("l", Link("hello")):
                whole = make_zip({name: content}, method, level=0)
                self.tree(".", {"p.zip": whole.replace(b"hello", b"jello")})
                self.assert_no_tree("p.zip", f"p.zip/{name}: damaged: its CRC is wrong")

    def test_damage_that_both_sides_share_is_found_when_its_bytes_are_written(self) -> None:
        whole = make_zip({"d/a": b"hello"}, zipfile.ZIP_STORED)
        self.tree(".", {"p.zip": whole.replace(b"hello", b"jello")})
        for options in ["--force", "*"], ["--keep", "/d/"], ["--shipped", "tree"]:
            result = self.shipdiff("build", "p.zip", "p.zip", "-o", "out", *options, status=2)
            self.assertIn("p.zip/d/a: damaged: its CRC is wrong", result.stderr)
        self.assertEqual(os.listdir(self.dir), ["p.zip"])

    def test_a_large_inner_package_is_unpacked_in_tmpdir(self) -> None:
        large = noise(1000) * 9000
        old, new = ({"p": make_zip({"in": make_zip({"large": large, "a": a}, zipfile.ZIP_STORED)})}
                    for a in (b"1", b"2"))
        self.tree("old", old)
        self.tree("new", new)
        self.env["TMPDIR"] = str(self.dir / "scratch")
        self.assertIn("scratch: cannot make a scratch file (set TMPDIR)",
                      self.shipdiff("diff", "old", "new", status=2).stderr)
        self.tree("scratch", {})
        self.assertIn("M\tp/in/a\n", self.shipdiff("diff", "old", "new", status=1).stdout)
        self.assert_tree("scratch", {})
