"""The updater that scripts/build-portable makes, in a root that holds only it and the C library.

SHIPDIFF_PORTABLE names it. Changing the root needs the superuser.
"""
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from support import TIMEOUT_SECONDS, ProgramTest, make_zip, needs

PORTABLE = os.environ.get("SHIPDIFF_PORTABLE", "")
TEXT = b"".join(b"line %d\n" % number for number in range(5000))
OLD = {"game": TEXT, "gone": b"x", "data.zip": make_zip({"a": TEXT + b"old"})}
NEW = {"game": TEXT + b"more", "added": b"y", "data.zip": make_zip({"a": TEXT + b"new"})}


@needs("minisign")
@unittest.skipUnless(PORTABLE and os.geteuid() == 0, "needs SHIPDIFF_PORTABLE, and root")
class PortableTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(PORTABLE, self.dir / "updater")
        loaded = self.run_tool("ldd", "updater").split()
        self.libraries = [Path(word) for word in loaded if word.startswith("/")]
        for library in self.libraries:
            self.assertRegex(library.name, r"^(libc|libm|libdl|libpthread|ld-linux.*)\.so\.\d+$")
            shutil.copy(library, self.inside(library))

    def inside(self, path: Path) -> Path:
        copy = self.dir / path.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        return copy

    def run_tool(self, *command: str, status: int = 0) -> str:
        done = subprocess.run(command, cwd=self.dir, capture_output=True, encoding="utf-8",
                              check=False, timeout=TIMEOUT_SECONDS)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def apply(self, *arguments: str, status: int = 0) -> str:
        return self.run_tool("chroot", ".", "/updater", "apply", *arguments, status=status)

    def test_a_signed_compact_patch(self) -> None:
        self.tree("old", OLD)
        self.tree("new", NEW)
        for key in "ours", "other":
            self.run_tool("minisign", "-G", "-W", "-p", f"{key}.pub", "-s", f"{key}.key")
        for number, level in enumerate(["--compact", "--compact=max"]):
            with self.subTest(level):
                patch, install = f"patch{number}", f"install{number}"
                self.shipdiff("build", "old", "new", "-o", patch, level, "--sign", "ours.key")
                self.tree(install, OLD)
                self.assertIn("signed with another key",
                              self.apply(patch, install, "--key", "other.pub", status=2))
                self.assert_tree(install, OLD)
                self.apply(patch, install, "--key", "ours.pub")
                self.assert_tree(install, NEW)

    def test_scripts_in_other_encodings(self) -> None:
        # The C library loads its converters when they are asked for.
        libc = next(library for library in self.libraries if library.name.startswith("libc."))
        converters = libc.resolve().parent / "gconv"
        shutil.copytree(converters, self.inside(converters))
        for encoding, name in [("UTF-16", "更新"), ("GBK", "更新"), ("Shift_JIS", "ソ表"),
                               ("windows-1252", "€é")]:
            with self.subTest(encoding):
                self.tree(f"{encoding}/old", {"kept": b""})
                self.tree(f"{encoding}/new", {"kept": b"", name: b"x"})
                self.shipdiff("build", f"{encoding}/old", f"{encoding}/new", "-o", f"{encoding}/p")
                script = self.dir / encoding / "p/update.xml"
                script.write_text(script.read_text("utf-8").replace("UTF-8", encoding), encoding)
                self.apply(f"{encoding}/p", f"{encoding}/old")
                self.assert_tree(f"{encoding}/old", {"kept": b"", name: b"x"})
