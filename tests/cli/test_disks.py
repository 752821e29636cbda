"""Updates on disks that ignore case, make modes up, or hold no links."""
import shutil
from typing import Any

from disks import on_each_disk
from servers import FaultyServer
from support import EMPTY_FOLDER, Executable, Link, Tree, make_zip, read_tree
from test_fetch import published

FORMS = ((), ("--compact",))
NFC, NFD = "caf\u00e9", "cafe\u0301"


class Spelling:
    """Mixed into OnDisk."""

    def build(self: Any, old: Tree, new: Tree, *options: str) -> None:
        for name, tree in (("old", old), ("new", new)):
            shutil.rmtree(self.dir / name, ignore_errors=True)
            self.tree(name, tree)
        shutil.rmtree(self.dir / "out", ignore_errors=True)
        (self.dir / "out").mkdir()
        self.shipdiff("build", "old", "new", "-o", "out/patch", *options)

    def check(self: Any, old: Tree, new: Tree, before: Any = None, after: Any = None,
              rules: tuple[str, ...] = ()) -> None:
        """A dry run, the update, the update again, and back, in both forms."""
        before, after = before or old, after or new
        for form in FORMS:
            with self.subTest(form=form):
                self.build(old, new, *form, *rules)
                self.put_install(before)
                foretold = self.on_disk("apply", "out/patch", self.install, "--dry-run").stdout
                self.assert_installed(before)
                told = self.on_disk("apply", "out/patch", self.install, "--keep-backup").stdout
                self.assertEqual(foretold.replace("Would update", "Updated"), told)
                self.assert_installed(after)
                whole = read_tree(self.install)
                self.assertIn("already up to date",
                              self.on_disk("apply", "out/patch", self.install).stdout)
                self.assertEqual(read_tree(self.install), whole)
                if "already up to date" not in told:
                    self.on_disk("rollback", self.install)
                self.assert_installed(before)

    def check_refused(self: Any, old: Tree, new: Tree, *words: str, status: int = 2) -> None:
        for form in FORMS:
            self.build(old, new, *form)
            self.put_install(old)
            for dry in ("--dry-run",), ():
                said = self.on_disk("apply", "out/patch", self.install, *dry, status=status).stderr
                for word in (*words, "nothing was changed"):
                    self.assertIn(word, said)
                self.assert_installed(old)

    def test_a_file_in_another_case(self: Any) -> None:
        self.check({"Logo.png": b"logo", "ui/\u00c9": b"e"},
                   {"logo.png": b"logo", "ui/\u00e9": b"e"})

    def test_a_file_in_another_case_with_an_edit(self: Any) -> None:
        self.check({"Logo.png": b"logo" * 99, "Run": Executable(b"1")},
                   {"logo.png": b"logo" * 99 + b"!", "run": Executable(b"2")})

    def test_folders_in_another_case(self: Any) -> None:
        self.check({"Data/a": b"a", "Data/Deep/B": b"b", "Data/gone": b"g", "Empty": EMPTY_FOLDER},
                   {"data/a": b"a", "data/deep/b": b"B", "data/new/c": b"c", "empty": EMPTY_FOLDER})

    def test_a_save_game_moves_with_its_folder(self: Any) -> None:
        self.check({"Data/a": b"a"}, {"data/a": b"A"},
                   before={"Data/a": b"a", "Data/save": b"forty hours"},
                   after={"data/a": b"A", "data/save": b"forty hours"})

    def test_unicode_form_and_trailing_dots_and_spaces(self: Any) -> None:
        self.check({NFC: b"1", "dot": b"2", "space /x": b"3", "both.": b"4"},
                   {NFD: b"1", "dot.": b"2", "space/x": b"3", "both ": b"four"})

    def test_a_change_of_type_and_case(self: Any) -> None:
        self.check({"A": b"file", "B/x": b"x", "C": EMPTY_FOLDER, "D": b"d"},
                   {"a/y": b"y", "b": b"file", "c/z": b"z", "d": EMPTY_FOLDER})

    def test_a_player_owned_file_keeps_its_content(self: Any) -> None:
        self.check({"Keys.ini": b"usual"}, {"keys.ini": b"usual"}, before={"Keys.ini": b"mine"},
                   after={"keys.ini": b"mine"}, rules=("--keep", "/keys.ini"))

    def test_an_install_that_is_spelled_otherwise(self: Any) -> None:
        old, new = make_zip({"m": b"one" * 99}), make_zip({"m": b"two" * 99})
        self.check({"data/a.zip": old, "data/gone": b"g"}, {"data/a.zip": new},
                   before={"DATA/A.ZIP": old, "DATA/gone": b"g"}, after={"DATA/A.ZIP": new},
                   rules=("--members",))

    def test_two_spellings_of_a_folder_share_it(self: Any) -> None:
        self.check({"x": b"x"}, {"Data/a": b"a", "data/b": b"b"},
                   after={"Data/a": b"a", "Data/b": b"b"})

    def test_dropping_one_of_two_spellings_spares_the_file(self: Any) -> None:
        self.build({"a": b"same", "A": b"same"}, {"a": b"same"})
        self.put_install({"a": b"same"})
        self.assertIn("a stays", self.on_disk("apply", "out/patch", self.install).stderr)
        self.assert_installed({"a": b"same"})

    def test_where_it_cannot_the_build_names_the_way_out(self: Any) -> None:
        for both, listed in ({"a": b"1", "A": b"1"}, "A"), ({"d/x": b"1", "D/x": b"1"}, "D/x"):
            stays = listed.lower()
            self.build(both, {stays: b"1"}, "--force", f"/{stays}", "--strict")
            self.assertIn(f"force {stays}", self.shipdiff("diff", "old", "new", "--strict",
                                                          status=3).stderr)
            self.put_install({listed: b"1"})
            self.on_disk("apply", "out/patch", self.install)
            self.assert_installed({stays: b"1"})

    def test_two_outputs_with_one_name_are_refused(self: Any) -> None:
        for old, new, words in (
                ({}, {"n/a": b"1", "n/A": b"2"}, ("n/a", "n/A")),
                ({}, {"N/a": b"1", "n/A": b"1"}, ("N/a", "n/A")),
                ({}, {"X": b"1", "x/y": b"2"}, ("X", "x/y")),
                ({"a": b"0"}, {"a": b"1", "A": b"2"}, ("A: ", " a ")),
                ({"a/0": b"0"}, {"a/y": b"1", "A": b"2"}, ("a/y", "A"))):
            with self.subTest(new=new):
                self.check_refused({**old, "stays": b"s"}, {**new, "stays": b"s"}, *words)

    def test_an_output_over_an_unchanged_file_is_refused(self: Any) -> None:
        self.check_refused({"a": b"1"}, {"a": b"1", "A": b"2"},
                           "A, which this disk takes for a: is to be added", status=1)

    def test_execute_bits(self: Any) -> None:
        self.check({"up": b"1", "down": Executable(b"2"), "edit": b"3"},
                   {"up": Executable(b"1"), "down": b"2", "edit": Executable(b"three")})


class Limits:
    build, check_refused = Spelling.build, Spelling.check_refused

    def test_a_symlink_is_refused_by_name(self: Any) -> None:
        self.check_refused({"a": b"1"}, {"a": b"2", "latest": Link("a")}, "latest: is a symlink")

    def test_a_name_that_the_disk_lacks_or_takes_for_ours(self: Any) -> None:
        name = "new/what?" if self.disk.exfat else ".shipdiff./x"
        self.check_refused({"a": b"1"}, {"a": b"2", name: b"x"}, name)


class Building:
    def test_both_forms_are_written_there_too(self: Any) -> None:
        old = self.tree(str(self.disk_dir / "old"), {"a": b"1", "Logo": b"logo"})
        new = self.tree(str(self.disk_dir / "new"), {"a": b"2", "logo": b"logo"})
        for number, form in enumerate(FORMS):
            patch, shipped = self.disk_dir / f"patch{number}", self.disk_dir / f"shipped{number}"
            for again in (), ("--overwrite",):
                self.on_disk("build", old, new, "-o", patch, *form, *again)
            self.on_disk("build", old, new, "-o", patch, *form, "--overwrite", "--shipped", shipped)
            self.put_install(read_tree(old))
            self.on_disk("apply", patch, self.install)
            self.assert_installed(read_tree(shipped))
            self.assert_installed(read_tree(new))


class Fetching:
    def fetch(self: Any, bundles: dict[str, bytes], status: int = 0) -> str:
        server = FaultyServer(self)
        server.files = published(bundles)
        self.env["no_proxy"] = "127.0.0.1"
        result = self.on_disk("bundles", "fetch", server.url, self.install, status=status)
        return result.stdout + result.stderr

    def test_bundles_in_another_case(self: Any) -> None:
        new = {"hero": b"same", "map": b"edited", "ui/menu": b"m"}
        self.put_install(published({"Hero": b"same", "Map": b"map", "UI/menu": b"m"}))
        self.fetch(new)
        self.assert_installed(published(new))
        self.assertIn("already up to date", self.fetch(new))

    def test_two_bundles_with_one_name_are_refused(self: Any) -> None:
        for old in {}, {"hero": b"1"}:
            self.put_install(published(old))
            self.assertIn("for one name", self.fetch({"hero": b"1", "Hero": b"2"}, status=2))
            self.assert_installed(published(old))


on_each_disk(globals(), Spelling)
on_each_disk(globals(), Fetching, names=("Exfat", "Fuse"))
on_each_disk(globals(), Limits, names=("Exfat", "Fuse"))
on_each_disk(globals(), Building, names=("Exfat", "Fuse"))
