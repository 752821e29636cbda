"""What Windows would take for something else is refused by name, and nothing changes."""
import re

from wine import FORMS, WineTest

from support import Link, Tree, make_zip

OLD: Tree = {"readme": b"old"}
# By the words that give the cause.
BAD_NAMES = {
    "backslash": ["..\\x", "a\\b"],
    "colon": ["C:x", "readme:stream", ".shipdiff::$INDEX_ALLOCATION/x"],
    "device": ["NUL", "con.txt", "dir/Aux.tar.gz", "prn/x", "nul .txt", "COM1", "lpt9.log",
               "com\u00b9", "CONIN$"],
    "short name": ["PROGRA~1", "SHIPDI~1/x", "dir/readme~2.txt"],
    "dot or a space": ["dot.", "space ", "dir./x", "...", ".shipdiff./x", ".shipdiff /x"],
    "does not allow": ["a*", "a?", "a<", "a>", "a|", 'a"', "tab\t"],
    "not UTF-8": ["bad\udcff", "half\udced\udca0\udc80"],
}
GOOD_NAMES = ["console", "null", "com10", "com", "a.nul", "backup~", "a~b", "longer name~1",
              "a~1.json", " lead", ".hidden", "dir/.shipdiff"]


class NameTest(WineTest):
    def refusal(self, install: Tree, *options: str, status: int = 2) -> str:
        self.fresh("install", install)
        before = sorted(self.dir.iterdir())
        told = self.updater("apply", "patch", "install", *options, status=status).stderr
        self.assert_installed(install)
        self.assertEqual(sorted(self.dir.iterdir()), before)
        return told

    def assert_named(self, told: str, name: str, cause: str) -> None:
        shown = re.split("[\t\udc80-\udcff]", name)[0]
        self.assertRegex(told.replace("\\\\", "\\"), f'"{re.escape(shown)}.*{cause}')

    def test_names_that_are_added_or_deleted(self) -> None:
        for form, option in FORMS.items():
            for cause, names in BAD_NAMES.items():
                bad = {**dict.fromkeys(names, b"bad"), "readme": b"new"}
                for old, new in (OLD, bad), ({**bad, **OLD}, {"readme": b"new"}):
                    with self.subTest(form=form, cause=cause, added=new is bad):
                        self.prepare(old, new, option)
                        told = self.refusal(OLD)
                        for name in names:
                            self.assert_named(told, name, cause)

    def test_a_dry_run_refuses_too(self) -> None:
        self.prepare(OLD, {"NUL": b"bad"})
        self.assert_named(self.refusal(OLD, "--dry-run"), "NUL", "device")

    def test_names_that_only_look_alike_arrive(self) -> None:
        new = {**dict.fromkeys(GOOD_NAMES, b"good"), "a.pk3": make_zip({"NUL": b"2", "a:b": b"2"})}
        self.prepare({"a.pk3": make_zip({"NUL": b"1"})}, new, "--members")
        self.updater("apply", "patch", "install")
        self.assert_installed(new)

    def test_the_state_folder_in_other_letters(self) -> None:
        for name in ".SHIPDIFF", ".Shipdiff/backup/journal.xml":
            for action in f'<Add From="0.dat" To="{name}"/>', f'<Delete Where="{name}"/>':
                with self.subTest(action):
                    self.type_script(action)
                    self.assert_named(self.refusal(OLD), name, "shipdiff's own folder")

    def test_payloads(self) -> None:
        self.tree("outside", {"secret": b"secret"})
        # In a payload's path, the script's reader takes a backslash for a slash.
        self.type_script('<Add From="..\\..\\outside\\secret" To="copy"/>')
        self.assert_named(self.refusal(OLD), "../../outside/secret", "leads out")
        for name, cause in (("Z:secret", "colon"),
                            ("0.dat:stream", "colon"), ("NUL", "device"),
                            ("0.dat.", "dot"), ("PAYLOA~1.DAT", "short name")):
            with self.subTest(name):
                self.type_script(f'<Add From="{name}" To="copy"/>')
                self.assert_named(self.refusal(OLD), name, cause)

    def test_bases(self) -> None:
        """The patch copies a file that it leaves alone, so its name stands only as a base."""
        data = bytes(range(256)) * 40
        self.tree(".", {"outside": data})
        for name, cause in (("..\\outside", "backslash"), ("a:b", "colon"), ("NUL", "device"),
                            ("a.", "dot"), ("A~1", "short name"), (".SHIPDIFF/a", "own folder")):
            with self.subTest(name):
                self.prepare({name: data}, {name: data, "copy": data}, "--compact")
                self.assert_named(self.refusal(OLD), name, cause)

    def test_a_journal(self) -> None:
        self.tree(".", {"outside": b"mine"})
        self.prepare(OLD, {"readme": b"new"})
        self.updater("apply", "patch", "install", "--keep-backup")
        journal = self.install / ".shipdiff/backup/journal.xml"
        journal.write_text(journal.read_text().replace('"readme"', '"..\\outside"'))
        self.assert_named(self.updater("rollback", "install", status=2).stderr, "..\\outside",
                          "backslash")
        self.assertEqual((self.dir / "outside").read_bytes(), b"mine")

    def test_names_that_differ_only_in_case(self) -> None:
        self.prepare(OLD, {"logo": b"1", "LOGO": b"2"})
        self.assertIn("for one name", self.refusal(OLD))

    def test_a_symlink_where_none_can_be_made(self) -> None:
        for option in FORMS.values():
            self.prepare(OLD, {"readme": b"new", "latest": Link("readme")}, option)
            self.assertIn("latest: is a symlink, and none can be made", self.refusal(OLD))

    def test_a_wrong_base(self) -> None:
        for option in FORMS.values():
            self.prepare(OLD, {"readme": b"new"}, option)
            self.assertIn("readme", self.refusal({"readme": b"odd"}, status=1))


class JunctionTest(WineTest):
    """Wine makes no junctions, but shows the host's link to a folder as one."""

    INSTALL: Tree = {"data": Link("../outside"), "readme": b"old"}

    def setUp(self) -> None:
        super().setUp()
        self.tree("outside", {"a": b"old"})

    def assert_refused(self, install: Tree, name: str) -> None:
        self.fresh("install", install)
        self.assertIn(name, self.updater("apply", "patch", "install", status=(1, 2)).stderr)
        self.assert_installed(install)
        self.assert_tree("outside", {"a": b"old"})

    def test_nothing_is_changed_through_one(self) -> None:
        for new in {"data/a": b"new"}, {"data/a": b"old", "data/b": b"added"}:
            for option in FORMS.values():
                self.prepare({"data/a": b"old"}, new, option)
                self.assert_refused(self.INSTALL, "data")

    def test_deleting_one_spares_its_target(self) -> None:
        self.type_script('<Delete Where="data"/>')
        self.assert_refused(self.INSTALL, "data")

    def test_the_state_folder_is_none(self) -> None:
        self.prepare(OLD, {"readme": b"new"})
        self.assert_refused({**OLD, ".shipdiff": Link("../outside")}, ".shipdiff")

    def test_the_install_itself_may_be_one(self) -> None:
        self.prepare(OLD, {"readme": b"new"})
        self.tree(".", {"games": Link("install")})
        self.updater("apply", "patch", "games")
        self.assert_installed({"readme": b"new"})
