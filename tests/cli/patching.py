"""Building and applying a patch between two trees, and reading its script."""
import random
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ET
from typing import Any, Optional

from support import SOURCE, TIMEOUT_SECONDS, Content, ProgramTest, Tree, read_tree

PATH_ATTRIBUTES = ("To", "ToReplace", "Where")
OTHER_ZLIB = """
#define _GNU_SOURCE
#include <dlfcn.h>
typedef int Init(void *, int, int, int, int, int, const char *, int);
int deflateInit2_(void *stream, int level, int method, int bits, int memory, int strategy,
                  const char *version, int size)
{
    const int huffman_only = 2;
    Init *real = (Init *)dlsym(RTLD_NEXT, "deflateInit2_");
    return real(stream, level, method, bits, memory, huffman_only, version, size);
}
"""


def noise(size: int, seed: int = 0) -> bytes:
    """Bytes that do not compress."""
    return random.Random(seed).randbytes(size)


def actions(group: ET.Element) -> list[tuple[str, str]]:
    return [(action.tag, action.attrib[name]) for action in group for name in PATH_ATTRIBUTES
            if name in action.attrib]


class PatchTest(ProgramTest):
    """The trees are `old` and `new`, the patch `patch`, and the install `install`."""

    def fresh(self, name: str, tree: Tree) -> None:
        shutil.rmtree(self.dir / name, ignore_errors=True)
        self.tree(name, tree)

    def build(self, old: Tree, new: Tree, *options: Any,
              **run: Any) -> "subprocess.CompletedProcess[str]":
        self.fresh("old", old)
        self.fresh("new", new)
        shutil.rmtree(self.dir / "patch", ignore_errors=True)
        return self.shipdiff("build", "old", "new", "-o", "patch", *options, **run)

    def apply(self, install: Tree) -> dict[str, Content]:
        self.fresh("install", install)
        self.shipdiff("apply", "patch", "install")
        return read_tree(self.dir / "install")

    def round_trip(self, old: Tree, new: Tree, *options: Any, target: Optional[Tree] = None) -> None:
        self.build(old, new, *options)
        self.apply(old)
        self.assert_tree("install", new if target is None else target)

    def refused(self, install: Tree) -> str:
        """Checks that the patch refuses this install and changes nothing. Returns the message."""
        self.fresh("install", install)
        result = self.shipdiff("apply", "patch", "install", status=1)
        self.assert_tree("install", install)
        return result.stderr

    def with_other_zlib(self, source: str = OTHER_ZLIB) -> dict[str, str]:
        """The environment of a player whose zlib makes other bytes."""
        if not shutil.which("cc"):
            self.skipTest("no C compiler")
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", "other.so", "-ldl"],
                       input=source, text=True, cwd=self.dir, check=True)
        return {**self.env, "LD_PRELOAD": str(self.dir / "other.so"),
                "ASAN_OPTIONS": self.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}

    def plain_update(self, install: Tree) -> dict[str, Content]:
        self.fresh("install", install)
        subprocess.run([sys.executable, SOURCE / "tests/plain-updater", "patch", "install"],
                       cwd=self.dir, check=True, timeout=TIMEOUT_SECONDS)
        return read_tree(self.dir / "install")

    def script(self) -> ET.Element:
        return ET.parse(self.dir / "patch/update.xml").getroot()

    def element(self, tag: str) -> ET.Element:
        """The script's only element of this name."""
        found = list(self.script().iter(tag))
        self.assertEqual(len(found), 1, f"<{tag}> elements")
        return found[0]

    def file_actions(self) -> list[tuple[str, str]]:
        return [action for group in self.script().iter("FileActions") for action in actions(group)]

    def payloads(self) -> dict[str, bytes]:
        return {file.name: file.read_bytes() for file in self.dir.glob("patch/Resource/*")}

    def type_script(self, files: str, packages: str = "", payloads: Optional[Tree] = None) -> None:
        """A patch as typed by hand, whose first file action is on line 3."""
        self.fresh("patch", {
            "update.xml": f"<VersionCompare>\n<UpdateActions><FileActions>\n{files}\n</FileActions>\n"
                          f"{packages}</UpdateActions></VersionCompare>\n".encode(),
            **{f"Resource/{name}": data for name, data in (payloads or {"0.dat": b"new"}).items()}})

    def assert_bad_patch(self, install: Tree, message: str) -> None:
        """Checks that the patch is trouble, for a reason that matches, and that nothing changes."""
        self.fresh("install", install)
        self.assertRegex(self.shipdiff("apply", "patch", "install", status=2).stderr, message)
        self.assert_tree("install", install)
