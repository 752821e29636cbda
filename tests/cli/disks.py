"""Disks that take several spellings for one name: real exFAT, and tests/faults/disk_model.c."""
import os
import shutil
import subprocess
import tempfile
import unicodedata
import unittest
from pathlib import Path
from typing import Any, NamedTuple

from faults import HOOKED_PROGRAM
from support import Executable, ProgramTest, Tree, read_tree

IMAGE_BYTES = 256 << 20


class Disk(NamedTuple):
    """Either the options of an exFAT mount, or the traits of the model."""
    exfat: str = ""
    model: str = ""

    def fold(self, path: str) -> str:
        """What the paths share that this disk takes for one."""
        if self.exfat:
            return path.upper()
        return unicodedata.normalize("NFD", strip(path)).casefold()

    def stored(self, path: str) -> str:
        return strip(path) if "strips" in self.model else path


DISKS = {
    "Exfat": Disk(exfat="fmask=133"),
    "ExfatAllExecutable": Disk(exfat="fmask=0"),
    "Blind": Disk(model="blind"),
    "Fuse": Disk(model="blind,strips,inodes,executable,no-links,no-folder-sync"),
}


def strip(path: str) -> str:
    return "/".join(name.rstrip(". ") for name in path.split("/"))


def without_modes(tree: Tree) -> dict[str, Any]:
    return {path: content.data if isinstance(content, Executable) else content
            for path, content in tree.items()}


def run_or_skip(*command: Any) -> str:
    """For tools such as mount, which need root and a kernel that lets them."""
    if not shutil.which(command[0]):
        raise unittest.SkipTest(f"{command[0]} is not installed")
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        cause = " ".join(result.stderr.split())
        raise unittest.SkipTest(f"{command[0]} does not work here: {cause}")
    return result.stdout.strip()


def mount(test: unittest.TestCase, *command: Any) -> Path:
    """Runs a command whose last word is the mount point, and unmounts after the test."""
    run_or_skip(*command)
    test.addCleanup(subprocess.run, ["umount", command[-1]], check=True)
    return Path(command[-1])


def mount_exfat(test: unittest.TestCase, options: str) -> Path:
    if os.environ.get("SHIPDIFF_NO_EXFAT"):
        raise unittest.SkipTest("SHIPDIFF_NO_EXFAT is set")
    place = Path(tempfile.mkdtemp(prefix="shipdiff-test-", dir="/dev/shm"))
    test.addCleanup(shutil.rmtree, place)
    with open(place / "image", "wb") as image:
        image.truncate(IMAGE_BYTES)
    run_or_skip("mkfs.exfat", place / "image")
    device = run_or_skip("losetup", "--find", "--show", place / "image")
    test.addCleanup(subprocess.run, ["losetup", "--detach", device], check=True)
    os.mkdir(place / "disk")
    return mount(test, "mount.exfat-fuse", "-o", options, device, place / "disk")


class OnDisk(ProgramTest):
    """`self.disk_dir` is a folder on `disk`, and `self.on_disk` runs shipdiff there."""

    disk: Disk

    def setUp(self) -> None:
        super().setUp()
        self.disk_dir = mount_exfat(self, self.disk.exfat) if self.disk.exfat else self.dir
        self.install = self.disk_dir / "install"
        self.disk_env = {"FAULT_DISK": self.disk.model} if self.disk.model else {}

    def on_disk(self, *arguments: Any, status: Any = 0) -> "subprocess.CompletedProcess[str]":
        program = {"executable": HOOKED_PROGRAM} if self.disk.model else {}
        return self.shipdiff(*arguments, status=status, env={**self.env, **self.disk_env},
                             **program)

    def stored(self, tree: Tree) -> dict[str, Any]:
        return {self.disk.stored(path): content for path, content in without_modes(tree).items()}

    def put_install(self, tree: Tree) -> None:
        shutil.rmtree(self.install, ignore_errors=True)
        self.tree(str(self.install), self.stored(tree))

    def installed(self) -> dict[str, Any]:
        """By the spellings that the disk lists, and without a kept backup."""
        return {path: content for path, content in without_modes(read_tree(self.install)).items()
                if not path.startswith(".shipdiff/backup/")}

    def assert_installed(self, tree: Tree) -> None:
        self.assertEqual(self.installed(), self.stored(tree))


def on_each_disk(scope: dict[str, Any], *bases: type, names: Any = DISKS) -> None:
    """Defines a test class for each disk, in the module whose globals are `scope`."""
    for name in names:
        title = f"{name}{bases[0].__name__}Test"
        scope[title] = type(title, (*bases, OnDisk),
                            {"disk": DISKS[name], "__module__": scope["__name__"]})
