"""Scripts as people type them: no Format, no hashes, no Layout."""
import codecs
import xml.etree.ElementTree as ET
from typing import Any

from patching import PatchTest
from support import Executable, make_zip, read_tree, read_zip, samples

SCRIPT = """<?xml version="1.0" encoding="UTF-8"?>
<VersionCompare>
  <Version Old="1.0" New="1.1"/>
  <Resource Path="./Resource/"/>
  <UpdateActions>
    <FileActions>
      <Add From="0.dat" To="sky/café.png"/>
      <Delete Where="sky/old.jpg"/>
      <Replace From="1.dat" ToReplace="game"/>
    </FileActions>
    <PackageActions Package="maps/a.sgp">
      <Add From="0.dat" To="terrain/block.tga"/>
      <Delete Where="gone.dat"/>
      <Replace From="1.dat" ToReplace="a.xml"/>
    </PackageActions>
  </UpdateActions>
</VersionCompare>
"""
PAYLOADS = {"Resource/0.dat": b"zero" * 99, "Resource/1.dat": b"one"}
OLD = {"sky/old.jpg": b"old", "game": Executable(b"old"), "save": b"mine",
       "maps/a.sgp": make_zip({"a.xml": b"old", "gone.dat": b"gone", "same": b"same"})}
ADD = '<Add From="0.dat" To="{}"/>'.format


class HandTypedTest(PatchTest):
    def assert_second_apply_changes_nothing(self) -> None:
        before = read_tree(self.dir / "install")
        self.assertIn("already up to date", self.shipdiff("apply", "patch", "install").stdout)
        self.assert_tree("install", before)

    def assert_applies(self, script: bytes) -> None:
        self.fresh("patch", {"update.xml": script, **PAYLOADS})
        install = self.apply(OLD)
        self.assertEqual(list(read_zip(install.pop("maps/a.sgp")).items()),
                         [("a.xml", b"one"), ("same", b"same"), ("terrain/block.tga", b"zero" * 99)])
        self.assertEqual(install, {"sky/café.png": b"zero" * 99, "game": Executable(b"one"),
                                   "save": b"mine"})

    def test_files_and_members_arrive_once(self) -> None:
        self.assert_applies(SCRIPT.encode())
        self.assert_second_apply_changes_nothing()

    def test_the_ways_of_saving_and_typing_it(self) -> None:
        bare = SCRIPT.partition("\n")[2]
        for name, script in {
            "BOM and CRLF": codecs.BOM_UTF8 + SCRIPT.replace("\n", "\r\n").encode(),
            "UTF-16": SCRIPT.replace("UTF-8", "UTF-16").encode("utf-16"),
            "UTF-16, declared otherwise": SCRIPT.encode("utf-16"),
            "UTF-16, undeclared": codecs.BOM_UTF16_BE + bare.encode("utf-16-be"),
            "a declared code page": SCRIPT.replace("UTF-8", "windows-1252").encode("cp1252"),
            "letter case": bare.lower().encode(),
            "blank lines": ("\n \n" + SCRIPT.replace("\n", "\n\n")).encode(),
            "BOM and blank lines": codecs.BOM_UTF8 + ("\r\n" + SCRIPT).encode(),
            "spaces in values": bare.replace('="', ' = " ').replace('"/>', ' "/>').encode(),
            "backslashes": bare.replace("y/", "y\\").replace("s/", "s\\").replace("n/", "n\\")
                               .replace("./Resource/", ".\\Resource\\").encode(),
            "comments": bare.replace("<Delete", "<!-- <Delete Where='save'/> --><Delete").encode(),
        }.items():
            with self.subTest(name):
                self.assert_applies(script)

    def test_blank_lines_at_the_top_count_as_lines(self) -> None:
        for wrong, line in ("<Remove", 10), ("<Delete &", 10):
            self.fresh("patch", {"update.xml": ("\n\n" + SCRIPT.replace("<Delete", wrong)).encode()})
            self.assert_bad_patch(OLD, f"line {line}:")

    def test_the_sample(self) -> None:
        script = (samples("scripts") / "hand-typed.xml").read_bytes()

        def sides(group: ET.Element) -> tuple[dict[str, Any], dict[str, Any]]:
            old, new = {"untouched": b"same"}, {"untouched": b"same"}
            for action in group:
                path = (action.get("to") or action.get("toreplace") or action.attrib["where"]).strip()
                if action.tag != "Add":
                    old[path] = b"old"
                if action.tag != "Delete":
                    new[path] = action.attrib["from"].encode()
            return old, new

        root = ET.fromstring(script)
        old, new = sides(next(root.iter("Fileactions")))
        packages = {group.attrib["package"]: sides(group) for group in root.iter("Packageactions")}
        self.fresh("patch", {"update.xml": script,
                             **{f"Resource/{n}.dat": b"%d.dat" % n for n in range(30)}})
        install = self.apply({**old, **{path: make_zip(pair[0]) for path, pair in packages.items()}})
        for path, (_, members) in packages.items():
            self.assertEqual(read_zip(install.pop(path)), members)
        self.assertEqual(install, new)
        self.assert_second_apply_changes_nothing()

    def test_without_hashes_it_overwrites(self) -> None:
        self.type_script(ADD("there") + '<Replace From="0.dat" ToReplace="absent"/><Delete Where="no"/>')
        self.assertEqual(self.apply({"there": b"other"}), {"there": b"new", "absent": b"new"})

    def test_a_path_that_is_not_there_earns_a_note(self) -> None:
        self.type_script('<Replace From="0.dat" ToReplace="gmae"/>\n<Delete Where="odl"/>\n'
                         '<Delete Where="forced" Force="true"/><Delete Where="old"/>' + ADD("new"))
        self.fresh("install", {"game": b"old", "old": b"old"})
        for options in ["--dry-run"], []:
            self.assertEqual(self.shipdiff("apply", "patch", "install", *options).stderr,
                             "shipdiff: line 3: there is no gmae to replace, so it is added\n"
                             "shipdiff: line 4: there is no odl to delete\n")
        self.assertEqual(self.shipdiff("apply", "patch", "install").stderr, "")

    def test_a_member_that_is_not_there_earns_a_note(self) -> None:
        in_package = '<PackageActions Package="maps/a.sgp">{}</PackageActions>'.format
        self.type_script("", in_package(
            '<Replace From="0.dat" ToReplace="a.xlm"/>\n<Delete Where="gnoe.dat"/>\n'
            '<Delete Where="forced" Force="true"/><Delete Where="same"/>' + ADD("new")))
        self.fresh("install", OLD)
        for options in ["--dry-run"], []:
            self.assertEqual(
                self.shipdiff("apply", "patch", "install", *options).stderr,
                "shipdiff: line 5: there is no a.xlm in maps/a.sgp to replace, so it is added\n"
                "shipdiff: line 6: there is no gnoe.dat in maps/a.sgp to delete\n")
        self.type_script("", in_package('<Delete Where="gnoe.dat"/>'))
        self.assertIn("no gnoe.dat in", self.shipdiff("apply", "patch", "install").stderr)

    def test_files_and_folders_swap(self) -> None:
        self.type_script(ADD("a/b") + '<Delete Where="a"/>' + ADD("c") + '<Delete Where="c/d"/>')
        self.assertEqual(self.apply({"a": b"old", "c/d": b"old"}), {"a/b": b"new", "c": b"new"})
        self.assert_second_apply_changes_nothing()

    def test_mistakes_are_refused_with_their_line(self) -> None:
        for second, message in [
            (ADD("a"), "already named on line 3"),
            ('<Delete Where=" ./a"/>', "already named on line 3"),
            (ADD("a/b"), "the file that line 3 makes"),
            ('<Add From="9.dat" To="b"/>', "9.dat is missing"),
            (f'<Add From="{"9" * 300}" To="b"/>', "cannot be read: File name too long"),
            ('<Add To="b"/>', "lacks From"),
            ('<Add From="0.dat" To=""/>', "is empty"),
            ('<Rename From="a" To="b"/>', "unknown element <Rename>"),
            ('<Delete Where="b" OldHsah="00"/>', "OldHsah"),
            ('<Delete Where="b" where="c"/>', "where twice"),
            ('<Delete Where="b" Force="yes"/>', "neither true nor false"),
            ('<Delete Where="b&c"/>', "malformed"),
            ('<Delete Where="b" OldHash="00"/>', "OldHash is not a SHA-256 in hex"),
            ('<Delete Where="b" OldMD5="xy"/>', "OldMD5 is not an MD5 in hex"),
            ('<Link To="b"/>', "needs a Target"),
            ('<Link To="b" Target="%0" Encoded="true"/>', "Target"),
            ('<Mode Where="game"/>', "lacks Executable"),
            ('<Delete Where="b"><Add/></Delete>', "<Add> inside an action"),
            ('</FileActions><Add/><FileActions>', "<Add> at this place"),
            ('</FileActions><FileActions Package="p.zip">', "no attribute Package"),
        ]:
            with self.subTest(second):
                self.type_script(f"{ADD('a')}\n{second}")
                self.assert_bad_patch(OLD, f"update.xml: line 4: .*{message}")

    def test_mistakes_in_members_are_refused_with_their_line(self) -> None:
        for second, message in [
            ('<Delete Where="m"/>', "already named on line 5"),
            ('<Add From="9.dat" To="n"/>', "9.dat is missing"),
            (f'<Delete Where="same" OldHash="{"0" * 64}"/>', "no attribute OldHash"),
            ('<Link To="n" Target="m"/>', "unknown element <Link>"),
            ('</PackageActions><PackageActions Package="maps/a.sgp">', "already named on line 5"),
            (ADD("same/n"), "both a file and a folder"),
        ]:
            with self.subTest(second):
                self.type_script(ADD("a"), f'<PackageActions Package="maps/a.sgp">{ADD("m")}\n'
                                           f"{second}</PackageActions>")
                self.assert_bad_patch(OLD, f"line [56]: .*{message}")

    def test_a_package_that_is_absent_or_is_none(self) -> None:
        self.type_script(ADD("a"), f'<PackageActions Package="p">{ADD("m")}</PackageActions>')
        self.assertIn("p: is missing", self.refused(OLD))
        self.assert_bad_patch({"p": b"text"}, "line 5: package p: not a package")

    def test_a_script_that_cannot_be_taken_whole(self) -> None:
        for script, message in [
            (SCRIPT[:SCRIPT.index("</Update")], "line .*malformed"),
            (SCRIPT.replace("<VersionCompare", '<VersionCompare Format="99"'), "Format 99 is newer"),
            (SCRIPT.replace("<Resource", '<Version Old="2"/><Resource'), "line 4: a second <Version>"),
            (SCRIPT.replace("<Resource", '<Resource Path="."/><Resource'), "a second <Resource>"),
            (SCRIPT.replace('Path="./Resource/"', ""), "line 4: .*lacks Path"),
            (SCRIPT.replace("VersionCompare", "Files"), "not an update script: its root is <Files>"),
            ("", "update.xml"),
        ]:
            with self.subTest(message):
                self.fresh("patch", {"update.xml": script.encode(), **PAYLOADS})
                self.assert_bad_patch(OLD, message)

    def test_the_ways_of_naming_a_patch(self) -> None:
        script = SCRIPT.replace("./Resource/", ".").encode()
        self.fresh("patch", {"UPDATE.xml": script, "0.dat": b"zero", "1.dat": b"one"})
        for path in "patch", "patch//", "patch/UPDATE.xml":
            self.fresh("install", OLD)
            self.shipdiff("apply", path, "install")
            self.assertEqual((self.dir / "install/game").read_bytes(), b"one")
        self.assertIn("ptach: No such file", self.shipdiff("apply", "ptach", "install", status=2).stderr)
        self.tree("patch", {"Update.xml": script})
        self.assert_bad_patch(OLD, "several names there differ .* only in letter case")
