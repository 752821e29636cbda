"""What the first release wrote, on containers that a later reading opens or opens otherwise.

A failure here means that patches in players' hands would break. Mend the code: a parser's change
belongs to current_reading alone. The fixtures are never made again.
"""
import json
import subprocess
import xml.etree.ElementTree as ElementTree

from compacting import LEVELS
from support import SOURCE, ProgramTest, read_tree

CONTAINERS = SOURCE / "tests/fixtures/format-1/containers"
OLD, NEW = read_tree(CONTAINERS / "old"), read_tree(CONTAINERS / "new")
# The options that ask for each form in format 1.
FORMS = {"Folder": [], **{form: [level, "--format", "1"] for form, level in LEVELS.items()}}
# Other versions may compress the same bytes differently.
COMPRESSORS = {"libzstd": "1.5.4", "liblzma": "5.4.1", "liblz4": "1.9.4", "zlib": "1.2.13"}


class Reading(ProgramTest):
    def test_each_form_applies(self) -> None:
        for form in FORMS:
            with self.subTest(form):
                install = self.tree(form, OLD)
                self.shipdiff("apply", CONTAINERS / f"{form}.patch", install)
                self.assert_tree(install, NEW)

    def test_each_form_is_shown(self) -> None:
        for form in FORMS:
            with self.subTest(form):
                shown = self.shipdiff("show", CONTAINERS / f"{form}.patch", "--old",
                                      CONTAINERS / "old").stdout.splitlines()
                self.assertEqual([name for name in NEW if f"M\t{name}" not in shown], [])

    def test_a_typed_script_composes_the_same_packages(self) -> None:
        composed = read_tree(CONTAINERS / "typed")
        self.tree("install", {name: OLD[name] for name in composed})
        self.shipdiff("apply", CONTAINERS / "Typed.patch", "install")
        self.assert_tree("install", composed)

    def test_a_typed_script_opens_no_more_than_it_did(self) -> None:
        self.tree("install", OLD)
        for name in ("plain.tar", "app.asar", "godot-3.pck", "godot-embedded.x86_64", "dot.zip",
                     "duplicate.zip", "deflate64.zip", "unreal.pak"):
            with self.subTest(name):
                self.tree("patch", {"update.xml": (
                    f'<VersionCompare><UpdateActions><PackageActions Package="{name}">'
                    '<Delete Where="a.txt"/></PackageActions></UpdateActions></VersionCompare>'
                ).encode()})
                refusal = self.shipdiff("apply", "patch", "install", status=2).stderr
                self.assertIn(f"package {name}: ", refusal)
                self.assert_tree("install", OLD)


class Writing(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        found = subprocess.run(["pkg-config", "--modversion", *COMPRESSORS], check=True,
                               capture_output=True, text=True).stdout.split()
        if found != list(COMPRESSORS.values()):
            self.skipTest(f"the fixtures were compressed by {COMPRESSORS}, not by {found}")

    def test_each_form_has_the_same_bytes(self) -> None:
        self.tree("old", OLD)
        self.tree("new", NEW)
        for form, options in FORMS.items():
            with self.subTest(form):
                self.shipdiff("build", "old", "new", *options, "-o", form)
                released = CONTAINERS / f"{form}.patch"
                if released.is_dir():
                    self.assert_tree(form, read_tree(released))
                else:
                    self.assertTrue((self.dir / form).read_bytes() == released.read_bytes(),
                                    "the patch differs from the released one")


class Stored(ProgramTest):
    """The archive holds the trees `old` and `new`, and what the first release made of them.

    `interrupted` was killed amid the renames of `update.patch`, and `backup` took that patch with
    --keep-backup. The browser wrote `browser.review`, from which `shipped` was built. `cdn` is
    `bundles all` of `Assets`, run again after b.txt was edited.
    """

    def setUp(self) -> None:
        super().setUp()
        subprocess.run(["tar", "-xzf", CONTAINERS.parent / "stored.tar.gz"], cwd=self.dir,
                       check=True)

    def assert_same(self, name: str, expected: str) -> None:
        self.assert_tree(name, read_tree(self.dir / expected))

    def test_an_interrupted_apply_is_finished(self) -> None:
        self.shipdiff("recover", "interrupted")
        self.assert_same("interrupted", "new")

    def test_an_interrupted_apply_is_undone(self) -> None:
        self.shipdiff("rollback", "interrupted")
        self.assert_same("interrupted", "old")

    def test_a_backup_outlasts_a_repeated_apply_and_is_restored(self) -> None:
        self.assertIn("already up to date", self.shipdiff("apply", "update.patch", "backup").stdout)
        self.shipdiff("rollback", "backup")
        self.assert_same("backup", "old")

    def test_the_review_gives_the_same_target(self) -> None:
        listed = self.shipdiff("diff", "old", "new", "--review", "browser.review", "--json",
                               status=1).stdout
        decisions = {row["path"]: row["decision"] for row in map(json.loads, listed.splitlines())}
        self.assertEqual(decisions["data/godot-3.pck"], "force")
        self.shipdiff("build", "old", "new", "--review", "browser.review", "--strict", "-o",
                      "patch")
        self.shipdiff("apply", "patch", "old")
        self.assert_same("old", "shipped")

    def test_the_snapshot_stands_for_its_tree(self) -> None:
        self.shipdiff("diff", "old.snapshot", "old")
        self.shipdiff("build", "old.snapshot", "new", "-o", "patch")
        self.shipdiff("apply", "patch", "old")
        self.assert_same("old", "new")

    def numbers_after_all_steps(self) -> list[int]:
        self.shipdiff("bundles", "all", "cdn", "--platform", "Android", "--from", "Assets")
        ledger = ElementTree.parse(self.dir / "cdn/Android/VersionNum/VersionNum.xml")
        numbers = {file.get("FileName"): file.get("Num") for file in ledger.iter("File")}
        return [int(numbers[f"Assets.{name}.assetbundle"]) for name in "ab"]

    def test_the_ledger_bumps_only_what_changes(self) -> None:
        self.assertEqual(self.numbers_after_all_steps(), [1, 2])
        (self.dir / "Assets/b.txt").write_text("three")
        self.assertEqual(self.numbers_after_all_steps(), [1, 3])
