"""What a file carries besides its bytes ends as it would after an ordinary copy over it."""
import os
import subprocess
import unittest
from pathlib import Path
from typing import Any

from patching import PatchTest
from support import Executable, Link, Tree, needs

OLD: Tree = {"plain/replaced": b"1", "shared/replaced": b"1", "shared/tool": b"same", "top": b"1"}
NEW: Tree = {"plain/replaced": b"2", "plain/added": b"a", "shared/replaced": b"2", "top": b"2",
             "shared/tool": b"same", "shared/added": b"a", "shared/run": Executable(b"r"),
             "shared/deep/added": b"a", "shared/link": Link("added"), "added": b"a"}
STAFF = 4242


def carried(root: Path) -> dict[str, Any]:
    found = {}
    for path in root.rglob("*"):
        status = path.lstat()
        found[str(path.relative_to(root))] = (
            oct(status.st_mode), status.st_uid, status.st_gid,
            {name: os.getxattr(path, name, follow_symlinks=False)
             for name in os.listxattr(path, follow_symlinks=False)})
    return found


class AttributeTest(PatchTest):
    def prepare(self, script: str) -> None:
        for name in "install", "copied":
            self.fresh(name, OLD)
            done = subprocess.run(["sh", "-ec", script], cwd=self.dir / name, check=False,
                                  capture_output=True, text=True, env=self.env)
            if "not supported" in done.stderr:
                self.skipTest("the scratch folder's disk has no ACLs")
            self.assertEqual(done.returncode, 0, done.stderr)

    def assert_as_copied(self, script: str, xattrs: Any = ()) -> None:
        for form in (), ("--compact",):
            self.build(OLD, NEW, *form)
            for path, content in NEW.items():
                if not isinstance(content, Link):
                    mode = 0o777 if isinstance(content, Executable) else 0o666
                    (self.dir / "new" / path).chmod(mode)
            self.prepare(script)
            for root in "install", "copied":
                for path, name, value in xattrs:
                    os.setxattr(self.dir / root / path, name, value)
            (self.dir / "copied/shared/deep").mkdir()
            subprocess.run(["cp", "-RT", "new", "copied"], cwd=self.dir, check=True)
            self.shipdiff("apply", "patch", "install")
            self.assertEqual(carried(self.dir / "install"), carried(self.dir / "copied"))
            self.assert_tree("install", NEW)
        (self.dir / "patch").unlink()

    def test_extended_attributes_stay(self) -> None:
        try:
            os.setxattr(self.dir, "user.trial", b"")
        except OSError:
            self.skipTest("the scratch folder's disk has no extended attributes")
        self.assert_as_copied("chmod 640 top", [("top", "user.origin", b"\0store"),
                                                ("plain/replaced", "user.empty", b"")])

    @needs("setfacl")
    def test_an_acl_stays_and_a_default_one_is_handed_down(self) -> None:
        self.assert_as_copied(f"setfacl -m u:{STAFF}:rw plain/replaced\n"
                              f"setfacl -d -m g:{STAFF}:rwx shared")

    @needs("setfacl")
    def test_the_default_acl_of_the_root_reaches_only_its_own_new_files(self) -> None:
        self.assert_as_copied(f"setfacl -d -m g:{STAFF}:rwx .")

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a folder to any group")
    def test_a_setgid_folder_hands_down_its_group(self) -> None:
        for folder in "shared", ".":
            with self.subTest(folder):
                self.assert_as_copied(f"chgrp {STAFF} {folder}; chmod g+s {folder}")
