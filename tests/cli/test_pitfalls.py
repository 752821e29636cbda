"""Updates that have gone wrong in other updaters."""
import io
import itertools
import os
import shutil
import subprocess
import zipfile
from pathlib import Path
from typing import Any

from patching import PatchTest, noise
from support import EMPTY_FOLDER, Executable, Link, make_zip, needs, read_tree


class Unseekable(io.BytesIO):
    """zipfile writes data descriptors where it cannot go back to the header."""

    def seek(self, *arguments: Any) -> int:
        raise OSError


def odd_zip(members: dict[str, bytes], descriptors: bool, stub: bytes, zip64: bool) -> bytes:
    out = Unseekable() if descriptors else io.BytesIO()
    out.write(stub)
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(data)
    return out.getvalue()


class PitfallTest(PatchTest):
    def test_a_name_changes_its_letter_case(self) -> None:
        self.round_trip({"Logo.png": b"logo"}, {"logo.png": b"logo"})
        self.assertEqual(self.file_actions(), [("Delete", "Logo.png"), ("Add", "logo.png")])
        self.round_trip({"Art/a": b"a"}, {"art/a": b"a"})

    def test_every_change_of_type(self) -> None:
        beside = {"other/a": b"untouched"}
        shapes = [{"x": b"file"}, {"x/a": b"inner"}, {"x": EMPTY_FOLDER}, {"x": Link("other")},
                  {"x": Link("other/a")}]
        for old, new in itertools.permutations(shapes, 2):
            with self.subTest(old=old, new=new):
                self.round_trip({**beside, **old}, {**beside, **new})
                self.shipdiff("apply", "patch", "install")
                self.assert_tree("install", {**beside, **new})

    def test_symlinks_empty_files_and_empty_folders_arrive(self) -> None:
        self.round_trip({"emptied": b"text"}, {"emptied": b"", "empty": b"", "a/b/c": EMPTY_FOLDER,
                                               "link": Link("empty"), "dangling": Link("nowhere")})

    def test_an_executable_stays_one_and_keeps_its_other_bits(self) -> None:
        self.build({"game": Executable(b"1")}, {"game": Executable(b"2")})
        game = self.tree("install", {"game": b"1"}) / "game"
        game.chmod(0o750)
        self.shipdiff("apply", "patch", "install")
        self.assertEqual((game.read_bytes(), game.stat().st_mode & 0o7777), (b"2", 0o750))

    def test_a_file_shrinks_and_two_swap_contents(self) -> None:
        self.round_trip({"big": noise(99_000), "a": b"first", "b": b"second"},
                        {"big": noise(99_000)[:10], "a": b"second", "b": b"first"})

    def test_a_hard_link_to_a_replaced_file_keeps_the_old_content(self) -> None:
        self.build({"a": b"old"}, {"a": b"new"})
        os.link(self.tree("install", {"a": b"old"}) / "a", self.dir / "install/mine")
        self.shipdiff("apply", "patch", "install")
        self.assert_tree("install", {"a": b"new", "mine": b"old"})

    def test_a_save_in_a_deleted_folder_stays(self) -> None:
        old = {"dlc/deep/level": b"1", "slots": EMPTY_FOLDER}
        saves = {"dlc/deep/save": b"mine", "slots/1": b"mine"}
        self.build(old, {})
        self.assertEqual(self.apply({**old, **saves}), saves)

    def test_a_save_in_the_way_refuses_even_a_forced_file(self) -> None:
        self.build({"x/a": b"1"}, {"x": b"2"}, "--force", "*")
        self.assertIn("x/save stands in the way", self.refused({"x/a": b"1", "x/save": b"mine"}))

    def test_the_player_has_a_file_for_a_folder_or_a_folder_for_a_file(self) -> None:
        folder, unexpected = {"x/save": b"mine"}, "x: is a folder, which the patch does not expect"
        for old, new, install, words in [
                ({}, {"x/a": b"1"}, {"x": b"mine"}, "x/a: x stands in the way"),
                ({}, {"x": b"1"}, folder, unexpected), ({"x": b"1"}, {}, folder, unexpected),
                ({"x": b"1"}, {"x": Executable(b"1")}, folder, unexpected),
                ({}, {"x": Link("a")}, {"x": b"mine"}, "x: is to be added, but something else")]:
            with self.subTest(old=old, new=new):
                self.build(old, new)
                self.assertIn(words, self.refused(install))

    def test_a_wrong_base_names_every_file_and_the_version(self) -> None:
        old = {name: b"old" for name in ("flipped", "missing", "deleted", "right")}
        new = {name: b"new" for name in ("flipped", "missing", "added", "right")}
        self.build({**old, "p.zip": make_zip({"m": b"1"})}, {**new, "p.zip": make_zip({"m": b"2"})},
                   "--old-version", "1.4.2")
        message = self.refused({"flipped": b"olD", "deleted": b"mine", "added": b"mine",
                                "right": b"old", "p.zip": make_zip({"m": b"3"})})
        for part in "flipped:", "missing:", "deleted:", "added:", "p.zip:", "5 paths", "version 1.4.2":
            self.assertIn(part, message)
        self.assertNotIn("right", message)

    def test_the_same_size_and_time_hide_no_change(self) -> None:
        for name, data in ("old", b"one"), ("new", b"two"), ("install", b"one"), ("wrong", b"six"):
            os.utime(self.tree(name, {"a": data}) / "a", (1, 1))
        self.shipdiff("build", "old", "new", "-o", "patch")
        self.shipdiff("apply", "patch", "wrong", status=1)
        self.shipdiff("apply", "patch", "install")
        self.assert_tree("install", {"a": b"two"})

    def test_composed_and_decomposed_names_are_two(self) -> None:
        self.round_trip({"\u00e9": b"1"}, {"e\u0301": b"1"})
        self.round_trip({"\u00e9": b"1"}, {"\u00e9": b"2", "e\u0301": b"3"})

    @needs("/usr/sbin/locale-gen")
    def test_another_locale_gives_the_same_patch_and_install(self) -> None:
        new = {name: name.encode() for name in ("a", "B", "_c", "I", "\u0131", "\u00e9", "z")}
        self.build({}, new)
        patch = read_tree(self.dir / "patch")
        for locale in "C", "ISO-8859-9", "UTF-8":
            if locale == "C":
                self.env["LC_ALL"] = locale
            else:
                self.use_turkish(locale)
            self.round_trip({}, new)
            self.assert_tree("patch", patch)

    @needs("/usr/sbin/locale-gen")
    def test_letter_case_is_ignored_also_where_I_is_not_i(self) -> None:
        self.use_turkish("ISO-8859-9")
        self.tree("root/IOS", {"a": b"1"})
        self.assertIn("IOS: md5: added a",
                      self.shipdiff("bundles", "md5", "root", "--platform", "ios").stdout)
        self.tree("typed", {"Resource/a": b"1", "update.xml": (
            b'<VERSIONCOMPARE><UPDATEACTIONS><FILEACTIONS><ADD FROM="a" TO=".SHIPDIFF/a"/>'
            b'</FILEACTIONS></UPDATEACTIONS></VERSIONCOMPARE>')})
        self.assertIn(".SHIPDIFF", self.shipdiff("apply", "typed", "root", status=2).stderr)
        self.assertFalse((self.dir / "root/.SHIPDIFF").exists())

    def use_turkish(self, charset: str) -> None:
        subprocess.run(["localedef", "-i", "tr_TR", "-f", charset, self.dir / charset], check=True)
        # glibc's setlocale leaks its copy of LOCPATH.
        self.tree(".", {"known-leak": b"leak:argz_add_sep\n"})
        self.env.update(LOCPATH=str(self.dir), LC_ALL=charset,
                        LSAN_OPTIONS=f"suppressions={self.dir}/known-leak:print_suppressions=0")

    def test_odd_zips_are_rebuilt_exactly(self) -> None:
        for shape in itertools.product((False, True), (b"", b"MZ" + noise(500)), (False, True)):
            with self.subTest(descriptors=shape[0], stub=len(shape[1]), zip64=shape[2]):
                old, new = ({"p.zip": odd_zip({"same": noise(999), "m": data}, *shape)}
                            for data in (b"old" * 99, b"new" * 99))
                self.round_trip(old, new, "--members")
                self.assertEqual(self.element("Replace").attrib["ToReplace"], "m")

    def test_the_players_zlib_compresses_differently(self) -> None:
        player = self.with_other_zlib()
        old, new = ({"a": text, "p.zip": make_zip({"m": text * 999})} for text in (b"old", b"new"))
        self.build(old, new, "--members")
        self.tree("install", old)
        result = self.shipdiff("apply", "patch", "install", env=player, status=2)
        self.assertRegex(result.stderr, "p.zip.*--no-recompress")
        self.assert_tree("install", old)
        self.build(old, new, "--members", "--no-recompress")
        self.shipdiff("apply", "patch", "install", env=player)
        self.assert_tree("install", new)

    def test_the_game_is_running(self) -> None:
        old = {"cat": Executable(Path(str(shutil.which("cat"))).read_bytes())}
        new = {"cat": Executable(b"new")}
        self.build(old, new)
        with subprocess.Popen([self.tree("install", old) / "cat"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as game:
            self.shipdiff("apply", "patch", "install")
            self.assertEqual(game.communicate(b"still running")[0], b"still running")
        self.assertEqual(game.returncode, 0)
        self.assert_tree("install", new)
