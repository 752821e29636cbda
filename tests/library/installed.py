"""libshipdiff as `make install` leaves it, and programs that are built against that."""
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from support import PROGRAM, SOURCE, TIMEOUT_SECONDS, ProgramTest, Tree, make_zip, needs

HERE = SOURCE / "tests/library"
BUILD = PROGRAM.parent
TEXT = b"".join(b"line %d\n" % number for number in range(400))
OLD: Tree = {"game": TEXT, "gone/file": b"gone", "données.zip": make_zip({"a": TEXT, "b": b"b"})}
NEW: Tree = {"game": TEXT + b"more", "new/file": b"new",
             "données.zip": make_zip({"a": b"first" + TEXT, "b": b"b"})}


def configured(variable: str) -> list[str]:
    found = re.search(rf"(?m)^{variable} =(.*)", (BUILD / "Makefile").read_text())
    assert found
    return shlex.split(found[1])


SANITIZERS = [flag for flag in configured("CFLAGS") if "sanitize" in flag]


@needs("minisign")
class LibraryTest(ProgramTest):
    """`patch` leads from OLD to NEW, and is signed for `key.pub`. `install` holds OLD."""

    root: Path
    library: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.root = Path(tempfile.mkdtemp(prefix="shipdiff-prefix-"))
        cls.addClassCleanup(shutil.rmtree, cls.root)
        subprocess.run(["make", "-C", BUILD, f"DESTDIR={cls.root}", "install-libLTLIBRARIES",
                        "install-includeHEADERS", "install-nodist_pkgconfigDATA"],
                       env={**os.environ, "MAKEFLAGS": ""}, check=True, capture_output=True)
        cls.library = next(cls.root.rglob("libshipdiff.so"))

    def setUp(self) -> None:
        super().setUp()
        self.env["LD_LIBRARY_PATH"] = str(self.library.parent)
        for name, tree in ("old", OLD), ("new", NEW), ("install", OLD):
            self.tree(name, tree)
        self.run_program("minisign", "-G", "-W", "-p", "key.pub", "-s", "key.secret")
        self.shipdiff("build", "old", "new", "-o", "patch", "--compact", "--sign", "key.secret")

    def publish(self, version: str, tree: Tree, *options: str) -> None:
        self.shipdiff("publish", self.tree(version, tree), f"feed@{version}",
                      "--sign", "key.secret", *options)

    def run_program(self, *command: Any, status: int = 0, **env: str) -> str:
        """Gives what it printed. Nothing may come on its standard error."""
        result = subprocess.run(command, cwd=self.dir, env={**self.env, **env}, encoding="utf-8",
                                capture_output=True, timeout=TIMEOUT_SECONDS, check=False)
        self.assertEqual((result.returncode, result.stderr), (status, ""), result.stdout)
        return result.stdout

    def compile(self, source: Path, *more: Any) -> Path:
        """With only what pkg-config gives, and the sanitizers that the library itself needs."""
        program = self.root / source.stem
        if not program.exists():
            flags = self.run_program("pkg-config", "--cflags", "--libs", "shipdiff",
                                     PKG_CONFIG_PATH=str(self.library.parent / "pkgconfig"),
                                     PKG_CONFIG_SYSROOT_DIR=str(self.root),
                                     PKG_CONFIG_ALLOW_SYSTEM_CFLAGS="1",
                                     PKG_CONFIG_ALLOW_SYSTEM_LIBS="1")
            self.run_program(*configured("CC"), *SANITIZERS, "-Wall", "-Wextra", source, *more,
                             *shlex.split(flags), "-o", program)
        return program
