"""A folder of versions: the list, and the history of an entry."""
import os
import shutil
import tarfile

from screen.tmux import ScreenTest
from support import Executable, Link, make_zip


def pack(script: bytes, level: int = 6) -> bytes:
    inner = make_zip({"deep.txt": script})
    return make_zip({"ui/menu.lua": script * 50, "inner.zip": inner, "fixed": b"x"}, level=level)


class ReleasesTest(ScreenTest):
    def open_newest(self) -> None:
        self.start("browse", "all", size=(100, 30))
        self.see("Versions in all")
        self.press("Enter")
        self.see("3 Plan")

    def history(self, path: str, *rows: str) -> None:
        self.find(path)
        self.press("H")
        self.see(f"History of {path}", " versions.", *rows)
        self.press("q")
        self.see("3 Plan")

    def test_versions_are_listed_in_natural_order(self) -> None:
        names = ["1.1-dev", "1.1a2", "1.1-Beta", "1.1-rc2", "1.1-rc10.zip", "1.1.zip", "1.1a",
                 "1.1.1", "v1.2", "1.09", "1.10.snapshot", "1.99999999999999999999999", "2\x1b[m"]
        self.tree("all", {"notes.txt": b"hello", "feed.xml": b"<Feed/>", ".git/HEAD": b"",
                          "latest": Link("v1.2"), "gone": Link("nowhere")})
        os.mkfifo(self.dir / "all/pipe")
        for name in names:
            if name.endswith(".zip"):
                self.tree("all", {name: make_zip({"a": b"a"})})
            elif name.endswith(".snapshot"):
                self.shipdiff("snapshot", "all/1.1a", "-o", f"all/{name}")
            else:
                self.tree(f"all/{name}", {"a": b"a"})
        self.start("browse", "all")
        self.see("13 of 13", "1.1.zip package", "1.10.snapshot snapshot", "old 1.999", "> new 2")
        rows = self.screen().splitlines()[1:1 + len(names)]
        self.assertEqual([row[7:].split()[0].lower() for row in rows],
                         [name.replace("\x1b", "\\x1b").lower() for name in names])
        self.quit()

    def test_tarballs_are_versions(self) -> None:
        self.tree("all", {})
        for version in "1.1-rc1", "1.1", "1.1a":
            with tarfile.open(self.dir / f"all/{version}.tar.gz", "w:gz") as archive:
                archive.add(self.tree(version, {"a": version.encode()}), f"game-{version}")
        self.start("browse", "all")
        self.see("old 1.1.tar.gz", "new 1.1a.tar.gz")
        self.press("Enter")
        self.see("3 Plan", "game-1.1a")
        self.press("!")
        self.see("top folders differ", "all/1.1.tar.gz/game-1.1", "all/1.1a.tar.gz/game-1.1a")

    def test_a_folder_in_an_archive_is_a_side(self) -> None:
        self.tree(".", {"a.zip": make_zip({"v1/notes": b"before\n"})})
        with tarfile.open(self.dir / "b.txz", "w:xz") as archive:
            archive.add(self.tree("v2", {"notes": b"after\n"}), "v2")
        self.start("browse", "a.zip/v1", "b.txz/v2")
        self.see("3 Plan", "notes")
        self.press("Enter")
        self.see("before", "after")

    def test_any_two_open_and_q_comes_back(self) -> None:
        for folder in ("all/1.8", "all/1.9", "elsewhere"):
            self.tree(folder, {"version": folder.encode()})
        self.tree("all", {"1.10": Link("../elsewhere")})
        self.open_newest()
        self.see("1.9 → 1.10", "version is ", "q back")
        self.press("Space")
        self.see("1 held")
        self.press("q")
        self.see("Enter compares 1.9 with 1.10.")
        self.press("Enter")
        self.see("Resumed 1 earlier decision")
        self.press("q")
        self.see("Versions in all")
        self.press("o")
        self.see("Enter compares 1.10 with 1.9, a downgrade.")
        self.press("g", "Space")
        self.see("Enter compares 1.8 with 1.9.")
        self.press("G", "n", "Enter")
        self.see("1.8 → 1.10", "[x] replace version")
        self.press("q")
        self.see("Versions in all")
        self.quit()
        self.see("shipdiff build all/1.8 all/1.10 -o patch-1.8-to-1.10 --new-version 1.10")

    def test_a_pair_that_cannot_open_leaves_the_list_usable(self) -> None:
        for version in ("1", "2", "3"):
            self.tree(f"all/{version}", {"a": version.encode()})
        self.start("browse", "all")
        self.see("Versions in all")
        shutil.rmtree(self.dir / "all/3")
        self.press("Enter")
        self.see("all/3: No such file or directory")
        self.press("k", "Space", "Enter")
        self.see("1 → 2", "3 Plan")
        self.history("a", "1 present", "2 ~ changed", "3 ? unknown all/3: No such file")
        self.press("C-c")
        self.see("[exit 0 restored]")

    def test_unsaved_decisions_outlive_the_next_pair(self) -> None:
        for version in ("1", "2", "3"):
            self.tree(f"all/{version}", {"a": version.encode()})
        self.open_newest()
        self.tree("state", {"shipdiff": b"no folder"})
        self.press("Space")
        self.see("NOT SAVED")
        self.press("q")
        self.see("They will be listed on exit")
        (self.dir / "state/shipdiff").unlink()
        self.press("k", "Space", "Enter")
        self.see("1 → 2", "3 Plan")
        self.press("C-c")
        self.see("not saved: exclude /a", "[exit 0 restored]")

    def test_history_of_files_and_folders_goes_by_content(self) -> None:
        self.tree("all/v1", {"bin": Link("../v2/bin")})
        self.tree("all/v2", {"bin/run": b"one"})
        self.tree("all", {"v3.zip": make_zip({"bin/run": b"one"})})
        self.shipdiff("snapshot", self.tree("four", {"bin/run": b"two"}), "-o", "all/v4.snap")
        self.tree("all/v5", {"bin/run": Executable(b"two")})
        self.tree("all/v6", {"bin/other": b""})
        self.tree("all/v7", {"bin/run": Link("two")})
        os.mkfifo(self.dir / "all/v2/a-scan-would-refuse-this")
        self.open_newest()
        self.history("bin/run", "v1 absent", "v2 + added 3 B 7692c3ad", "v3.zip same",
                     "v4.snap ~ changed", "v5 * mode", "old v6 - removed",
                     "new v7 + added 3 B symlink", "5 changes in 7 versions.")
        self.press("h", "H")
        self.see("History of bin ", "v1 present", "v2 ~ changed 3 B folder", "v3.zip same",
                 "v4.snap ~ changed", "v5 * mode", "v6 ~ changed", "v7 ~ changed")

    def test_history_of_members(self) -> None:
        self.tree("all/v1", {"data.pk3": b"not a package yet"})
        self.tree("all/v2", {"data.pk3": pack(b"one")})
        self.tree("all", {"v3.zip": make_zip({"data.pk3": pack(b"one", level=0)})})
        self.shipdiff("snapshot", "all/v2", "-o", "all/v4.snap")
        self.tree("all/v5", {"data.pk3": pack(b"one")})
        self.tree("all/v6", {"data.pk3": pack(b"two")})
        self.open_newest()
        for member in ("data.pk3/ui/menu.lua", "data.pk3/inner.zip/deep.txt"):
            self.history(member, "v1 absent", "v2 + added", "v3.zip same", "v5 same",
                         "v4.snap ? unknown a snapshot does not list", "v6 ~ changed", "1 unknown")

    def test_history_of_two_trees_says_how_to_get_it(self) -> None:
        self.start(self.tree("old", {"a": b"1"}), self.tree("new", {"a": b"2"}))
        self.see("3 Plan")
        self.press("H")
        self.see("shipdiff browse RELEASES")

    def test_what_is_no_folder_of_versions_is_refused(self) -> None:
        self.tree("all", {"1.0/a": b"", "notes.txt": b""})
        for operand, cause in (("all", "all: holds only one version"),
                               ("all/notes.txt", "Not a directory"), ("none", "No such file")):
            self.start("browse", operand)
            self.see(cause, "[exit 2 restored]")
