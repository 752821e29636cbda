"""Ledgers as teams keep them: their attributes, their folders, and what is remembered."""
import struct
import xml.etree.ElementTree as ElementTree

from support import ProgramTest, read_tree
from test_unityfs import STORED, bundle, text

FOLDER = "root/Android"
LIST, NUMBERS = "VersionNum/VersionMD5.xml", "VersionNum/VersionNum.xml"
SETTINGS, SEAL = "VersionNum/shipdiff.xml", "VersionNum/VersionNum.assetbundle"
MD5_OF_1 = "c4ca4238a0b923820dcc509a6f75849b"


class TeamTest(ProgramTest):
    def step(self, name, *options, platform="Android", status=0):
        result = self.shipdiff("bundles", name, "root", "--platform", platform, *options,
                               status=status)
        return result.stdout + result.stderr

    def rows(self, path):
        return [{name: value for name, value in row.attrib.items() if name != "MD5"}
                for row in ElementTree.parse(self.dir / FOLDER / path).getroot()]

    def assert_settled(self, *options):
        before = read_tree(self.dir / "root")
        self.step("all", *options)
        self.assert_tree("root", before)


class Attributes(TeamTest):
    def inherit(self, attributes, name="FileName"):
        row = f'<File {name}="a" {attributes}'
        self.tree(FOLDER, {"a": b"1", LIST: f'<Files>{row} MD5="{MD5_OF_1}"/></Files>'.encode(),
                           NUMBERS: f'<VersionNum>{row} Num="4"/></VersionNum>'.encode()})

    def test_sizes_follow_the_bundles_in_both_lists_and_in_new_rows(self):
        self.inherit('fileSize="1" Tag="t"', name="FilePath")
        self.tree(FOLDER, {"a": b"22", "b": b"333"})
        self.step("all")
        a, b = {"FilePath": "a", "fileSize": "2", "Tag": "t"}, {"FilePath": "b", "fileSize": "3"}
        self.assertEqual(self.rows(LIST), [a, b])
        self.assertEqual(self.rows(NUMBERS), [{**a, "Num": "5"}, {**b, "Num": "1"}])
        self.assert_settled()

    def test_a_stale_size_is_corrected_without_a_bump(self):
        self.inherit('Size="777" Hash="h"')
        self.step("all")
        self.assertEqual(self.rows(LIST), [{"FileName": "a", "Size": "1", "Hash": "h"}])
        self.assertEqual(self.rows(NUMBERS), [{**self.rows(LIST)[0], "Num": "4"}])

    def test_checksums_are_not_carried_to_other_content(self):
        self.inherit('CRC="123" Hash="h"')
        self.tree(FOLDER, {"a": b"2"})
        self.assertIn("dropped the outdated Hash of a", self.step("all"))
        self.assertEqual(self.rows(LIST), [{"FileName": "a", "CRC": "0"}])
        self.assertEqual(self.rows(NUMBERS), [{"FileName": "a", "CRC": "0", "Num": "5"}])


class Platforms(TeamTest):
    def test_the_build_target_comes_from_the_name_or_else_the_bundles(self):
        for name, content, target in [("StandaloneLinux64", b"1", 24), ("iOS", b"1", 9),
                                      ("Steam", bundle([text("a", b"")], STORED), 19),
                                      ("Bare", b"1", -2)]:
            with self.subTest(name):
                self.tree(f"root/{name}", {"a": content})
                self.assertEqual("BuildTarget" in self.step("all", platform=name), target < 0)
                self.assertIn(struct.pack("<i", target) + b"\1",
                              (self.dir / "root" / name / SEAL).read_bytes())

    def test_a_platform_is_one_folder(self):
        self.tree(FOLDER, {"sub/a": b"1"})
        for name in ".", "..", "Android/sub":
            self.assertIn("one folder", self.step("all", platform=name, status=2))


class UnityVersion(TeamTest):
    def setUp(self):
        super().setUp()
        self.tree("Assets", {"a.txt": b"a"})

    def test_it_is_remembered_until_another_is_given(self):
        self.step("all", "--from", "Assets", "--unity", "2022.3")
        self.assert_settled("--from", "Assets")
        self.assert_settled()
        self.assertIn("6000.0 takes the place of 2022.3",
                      self.step("all", "--from", "Assets", "--unity", "6000.0"))
        self.assert_settled("--from", "Assets")
        self.assertEqual(self.rows(NUMBERS)[0]["Num"], "2")

    def test_a_ledger_without_the_record_has_the_version_of_its_bundles(self):
        for version in "2017.4", "2019.2", "2022.1", "2022.3.10f1", "6000.1":
            self.step("all", "--from", "Assets", "--unity", version)
            for options in ("--from", "Assets"), ():
                (self.dir / FOLDER / SETTINGS).unlink()
                report = self.step("all", *options)
                self.assertIn("0 bumped", report, version)
                self.assertIn("assetbundle is unchanged", report, version)

    def test_padding_is_flagged_only_where_that_does_not_mean_encryption(self):
        for version, padded in {"2020.3.33": False, "2021.2.19": False, "2021.3.1": False,
                                "2021.3.2": True, "2022.1": False, "2022.1.0f1": False,
                                "2022.1.1": True, "2022.2": True}.items():
            self.step("pack", "--from", "Assets", "--unity", version)
            data = (self.dir / FOLDER / "Assets.a.assetbundle").read_bytes()
            [flags] = struct.unpack_from(">I", data, data.index(b"\0", 18) + 17)
            self.assertEqual(flags, 0x243 if padded else 0x43, version)

    def test_a_damaged_record_stops_the_steps(self):
        for damaged in b"", b'<Settings Unity="x"/>', b"<Settings><Exclude/></Settings>":
            self.tree(FOLDER, {SETTINGS: damaged})
            self.assertIn(SETTINGS, self.step("all", "--from", "Assets", status=2))


class Excludes(TeamTest):
    def test_manifests_earn_a_note_and_patterns_add_up(self):
        self.tree(FOLDER, {"a": b"1", "a.manifest": b"2", "logs/x": b"3"})
        self.assertIn("--exclude '*.manifest'", self.step("all"))
        self.step("md5", "--exclude", "*.manifest")
        self.assertNotIn("note", self.step("all", "--exclude", "logs/"))
        self.assertEqual(self.rows(LIST), [{"FileName": "a"}])
        self.tree(FOLDER, {"b.manifest": b"4"})
        self.assert_settled()
        self.assert_settled("--exclude", "logs/")

    def test_with_resources_a_pattern_is_on_those(self):
        self.tree("Assets", {"a.txt": b"a"})
        self.step("all", "--from", "Assets", "--exclude", "*.assetbundle")
        self.assertEqual(self.rows(LIST), [{"FileName": "Assets.a.assetbundle"}])
