"""Patches that were built and signed on Linux give the new tree on Windows."""
import os
import shutil
import subprocess
from typing import Any

from wine import FORMS, WineTest, dos_path, without_modes

from compacting import LEVELS, edited, make_gzip, make_png, prose
from model import folders, pack_tree
from support import EMPTY_FOLDER, SOURCE, Executable, Link, make_zip, needs, read_tree
from test_property import Generator

NAMES = ["a", "A", "b", "B", "a.b", "A.b", "two words", " edge", "\u00e9", "\u00c9", "日本",
         "\U0001f3ae", "100%41", "[x]&'", "-f", "game.exe", "console", "update.xml", "n" * 255]


def fitting(tree: dict[str, Any]) -> dict[str, Any]:
    """As much of the tree as Windows can hold."""
    kept: dict[str, Any] = {}
    for path, content in tree.items():
        paths = {*kept, path, *folders({**kept, path: content})}
        if not isinstance(content, Link) and len({each.upper() for each in paths}) == len(paths):
            kept[path] = content
    return kept


@needs("minisign")
class SignedTest(WineTest):
    def setUp(self) -> None:
        super().setUp()
        self.make_key("key")

    def make_key(self, name: str) -> None:
        subprocess.run(["minisign", "-G", "-W", "-p", f"{name}.pub", "-s", f"{name}.key"],
                       cwd=self.dir, check=True, capture_output=True)

    def test_random_trees(self) -> None:
        first = int(os.environ.get("SHIPDIFF_SEED", 1))
        for seed in range(first, first + int(os.environ.get("SHIPDIFF_SEEDS", 12))):
            generator = Generator(seed)
            generator.file_names = generator.rng.sample(NAMES, 8)
            old = fitting(generator.tree())
            respelled = {path.replace("a", "A").replace("B", "b"): old[path] for path in old}
            new = fitting(generator.changed(fitting(respelled) if seed % 2 else old))
            for form, option in FORMS.items():
                with self.subTest(seed=seed, form=form):
                    self.check_pair(pack_tree(old), pack_tree(new), option)

    def check_pair(self, old: dict[str, Any], new: dict[str, Any], option: str) -> None:
        self.prepare(old, new, option, "--sign", "key.key")
        self.updater("apply", "patch", "install", "--key", "key.pub", "--keep-backup")
        self.assert_installed(new, but_for_state=True)
        if without_modes(old) != without_modes(new):
            self.updater("rollback", "install")
        self.assert_installed(old)

    def test_what_is_compressed_inside_files_is_made_again(self) -> None:
        old, new = ({"a.png": make_png(text), "a.gz": make_gzip(text),
                     "a.pk3": make_zip({"text": text}), "lines": text.replace(b" ", b"\r\n\x1a\n")}
                    for text in (prose(50_000), edited(prose(50_000))))
        for option in FORMS.values():
            self.check_pair(old, new, option)

    def test_another_key_is_refused(self) -> None:
        self.make_key("other")
        for option in FORMS.values():
            self.prepare({"a": b"old"}, {"a": b"new"}, option, "--sign", "other.key")
            result = self.updater("apply", "patch", "install", "--key", "key.pub", status=2)
            self.assertIn("key", result.stderr)
            self.assert_installed({"a": b"old"})


class PathTest(WineTest):
    def test_long_and_wide_paths(self) -> None:
        deep = "/".join(["セーブ \U0001f3ae" + "x" * 60] * 6)
        old = {f"{deep}/changed": b"old", f"{deep}/gone/file": b"gone"}
        new = {f"{deep}/changed": b"new", f"{deep}/{'n' * 255}": b"added"}
        self.prepare(old, new)
        self.install = self.tree(f"{deep}/install", old)
        shutil.move(self.dir / "patch", self.dir / deep)
        self.updater("apply", f"{deep}/patch", self.install, "--keep-backup")
        self.assert_installed(new, but_for_state=True)
        self.updater("rollback", f"{deep}/install")
        self.assert_installed(old)

    def test_spellings_of_a_users_path(self) -> None:
        self.prepare({"a": b"old"}, {"a": b"new"})
        whole = dos_path(self.install)
        for spelling in (".\\install\\", "old/../INSTALL/", whole.replace("\\", "/"), whole[2:],
                         "Z:install", "\\\\?\\" + whole):
            with self.subTest(spelling):
                self.fresh("install", {"a": b"old"})
                self.updater("apply", "patch\\", spelling)
                self.assert_installed({"a": b"new"})

    def test_network_path(self) -> None:
        self.prepare({"a": b"old"}, {"a": b"new"}, "--compact")
        host = self.env["WINEPREFIX"] + "/dosdevices/unc/" + self.dir.name
        os.makedirs(host)
        self.addCleanup(shutil.rmtree, host)
        os.symlink(self.dir, host + "/games")  # Wine's stand-in for a share.
        server = self.dir.name
        self.updater("apply", f"//{server}/games/patch", f"\\\\{server}\\games\\install")
        self.assert_installed({"a": b"new"})

    def test_what_is_missing_is_named(self) -> None:
        self.assertIn("nowhere é: No such file or directory",
                      self.updater("recover", "nowhere é", status=2).stderr)


class StoredPatchTest(WineTest):
    def test_format_2(self) -> None:
        fixtures = SOURCE / "tests/fixtures/format-2"
        for form in LEVELS:
            with self.subTest(form):
                self.fresh("install", read_tree(fixtures / "old"))
                shutil.copy(fixtures / f"{form}.patch", self.dir)
                self.updater("apply", f"{form}.patch", "install")
                self.assert_installed(read_tree(fixtures / "new"))


class NameAndModeTest(WineTest):
    def test_case_only_renames(self) -> None:
        old = {"Logo.png": b"0", "Levels/Deep/1": b"1", "Levels/2": b"2", "Empty": EMPTY_FOLDER}
        new = {path.lower(): content for path, content in old.items()}
        for option in FORMS.values():
            self.prepare(old, new, option)
            self.tree("install", {"Levels/player.sav": b"mine"})
            self.updater("apply", "patch", "install")
            self.assert_installed({**new, "levels/player.sav": b"mine"})

    def test_the_execute_bit_is_no_change(self) -> None:
        for option in FORMS.values():
            self.prepare({"on": b"1", "off": Executable(b"2")},
                         {"on": Executable(b"1"), "off": b"2"}, option)
            self.assertIn("already up to date", self.updater("apply", "patch", "install").stdout)

    def attrib(self, *arguments: str) -> str:
        return self.updater(*arguments, program="attrib").stdout

    def test_read_only_and_hidden_files_are_replaced_and_stay_so(self) -> None:
        new = {"locked": b"new", "hidden": b"new", "plain": b"new"}
        self.prepare({**dict.fromkeys(new, b"old"), "folder/gone": b"old"}, new)
        for mark, path in ("+r", "locked"), ("+h", "hidden"), ("+r", "folder\\gone"):
            self.attrib(mark, f"install\\{path}")
        (self.install / "folder").chmod(0o555 if os.geteuid() == 0 else 0o755)

        def marks() -> list[set[str]]:
            return [set(self.attrib(f"install\\{name}").partition("Z:")[0]) & set("RH")
                    for name in new]

        self.assertEqual(marks(), [{"R"}, {"H"}, set()])
        self.assertEqual(self.updater("apply", "patch", "install").stderr, "")
        self.assert_installed(new)
        self.assertEqual(marks(), [{"R"}, {"H"}, set()])
