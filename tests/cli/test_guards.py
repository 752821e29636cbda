"""No path leaves the install, and no payload path leaves the patch."""
import os
from pathlib import Path

from patching import PatchTest
from support import Link, make_zip

OUTSIDE = {"file": b"secret", "p.zip": make_zip({"m": b"secret"})}
INSTALL = {"a": b"old", "p.zip": make_zip({"m": b"old"})}
FILE_ACTIONS = ['<Add From="0.dat" To="{}"/>', '<Add From="0.dat" To="{}" Force="true"/>',
                '<Replace From="0.dat" ToReplace="{}"/>', '<Keep From="0.dat" To="{}"/>',
                '<Delete Where="{}"/>', '<Link To="{}" Target="a"/>', '<Folder To="{}"/>',
                '<DeleteFolder Where="{}"/>', '<Mode Where="{}" Executable="true"/>']
PACKAGE = '<PackageActions Package="{}"><Add From="0.dat" To="{}"/></PackageActions>'.format


def stamps(folder: Path) -> list[tuple[int, int]]:
    return [(status.st_atime_ns, status.st_ctime_ns)
            for status in (os.stat(folder / name) for name in (".", *OUTSIDE))]


class GuardTest(PatchTest):
    def setUp(self) -> None:
        super().setUp()
        self.outside = self.tree("outside", OUTSIDE)
        # Even under relatime, a read moves an access time this old.
        for name in ".", *OUTSIDE:
            os.utime(self.outside / name, (1, 1))
        self.stamps = stamps(self.outside)

    def tearDown(self) -> None:
        self.assertEqual(stamps(self.outside), self.stamps)
        self.assert_tree("outside", OUTSIDE)
        self.assertLessEqual(set(os.listdir(self.dir)), {"install", "outside", "patch"})

    def test_paths_that_leave_the_install(self) -> None:
        for path, cause in [("../outside/file", r'"\.\."'), ("b/../../outside/file", r'"\.\."'),
                            (" ..\\outside\\file", r'"\.\."'), (self.outside / "file", "absolute"),
                            ("C:\\outside", "absolute"), (".shipdiff", "own folder"),
                            ("./.ShipDiff/journal", "own folder")]:
            for action in FILE_ACTIONS:
                with self.subTest(action.format(path)):
                    self.type_script(action.format(path))
                    self.assert_bad_patch(INSTALL, f"line 3: .*{cause}")
            self.type_script("", PACKAGE(path, "m"))
            self.assert_bad_patch(INSTALL, f"line 5: .*{cause}")

    def test_percent_encoding_hides_nothing(self) -> None:
        for path in "%2e%2e%2foutside%2ffile", "%2eshipdiff/x", "a%00b", f"%2F{str(self.outside)[1:]}/file":
            with self.subTest(path):
                self.type_script(f'<Add From="0.dat" To="{path}" Encoded="true"/>')
                self.assert_bad_patch(INSTALL, "line 3: ")

    def test_member_names_that_leave_the_package(self) -> None:
        for name in "../outside/file", self.outside / "file":
            self.type_script("", PACKAGE("p.zip", name))
            self.assert_bad_patch(INSTALL, "line 5: the path")

    def test_a_doctype(self) -> None:
        url = (self.outside / "file").as_uri()
        for doctype in "", f'SYSTEM "{url}"', '[<!ENTITY e "a">]', f'[<!ENTITY % e SYSTEM "{url}">%e;]':
            with self.subTest(doctype):
                self.fresh("patch", {"update.xml":
                                     f"<!DOCTYPE VersionCompare {doctype}><VersionCompare/>".encode()})
                self.assert_bad_patch(INSTALL, "DOCTYPE")

    def test_a_path_through_a_symlink_in_the_install(self) -> None:
        install = {**INSTALL, "door": Link("../outside")}
        for action in FILE_ACTIONS:
            with self.subTest(action):
                self.type_script(action.format("door/file"))
                self.assertIn("leads through the symlink door", self.refused(install))
        self.type_script("", PACKAGE("door/p.zip", "m"))
        self.assertIn("leads through the symlink door", self.refused(install))

    def test_a_path_through_a_symlink_that_the_patch_adds(self) -> None:
        link = '<Link To="door" Target="../outside"/>'
        for action in FILE_ACTIONS:
            action = action.format("door/file")
            # Deletes that come first clear the way for the link; see the next test.
            for script in [link + action] + [action + link] * ("Delete" not in action):
                with self.subTest(script):
                    self.type_script(script)
                    self.assert_bad_patch(INSTALL, "through the symlink that line 3 makes")

    def test_a_delete_that_cleared_the_way_does_not_follow_the_link_later(self) -> None:
        self.type_script('<Delete Where="door/file"/><Link To="door" Target="../outside"/>')
        for install in {"door/file": b"old"}, {"door": Link("../outside")}:
            self.assertEqual(self.apply(install), {"door": Link("../outside")})

    def test_a_symlink_at_the_path_itself_is_not_followed(self) -> None:
        self.type_script('<Replace From="0.dat" ToReplace="a"/><Delete Where="b"/>')
        self.assertEqual(self.apply({"a": Link("../outside/file"), "b": Link("../outside")}),
                         {"a": b"new"})
        for script in ('<Mode Where="a" Executable="true"/>', ""), ("", PACKAGE("a", "m")):
            self.type_script(*script)
            self.assertIn("a: is a symlink", self.refused({"a": Link("../outside/p.zip")}))

    def test_a_symlink_for_the_state_folder(self) -> None:
        self.type_script(FILE_ACTIONS[0].format("b"))
        self.assert_bad_patch({".shipdiff": Link("../outside")}, r"\.shipdiff")

    def test_payloads_outside_the_patch(self) -> None:
        payloads = {"link": Link("../../outside/file"), "door": Link("../../outside"), "sub/a": b""}
        for path, cause in [("../../outside/file", r'"\.\."'), (self.outside / "file", "absolute"),
                            ("link", "is a symlink"), ("door/file", "through a symlink"),
                            ("sub", "not a regular file")]:
            add = f'<Add From="{path}" To="b"/>'
            for script in [(add, ""), ("", f'<PackageActions Package="p.zip">{add}</PackageActions>'),
                           ("", f'<PackageActions Package="p.zip" Layout="{path}"/>')]:
                with self.subTest(script):
                    self.type_script(*script, payloads)
                    self.assert_bad_patch(INSTALL, f"line [35]: .*{cause}")

    def test_a_resource_folder_outside_the_patch(self) -> None:
        for path, cause in ("../outside", r'"\.\."'), (self.outside, "absolute"), ("DOOR", "symlink"):
            with self.subTest(path):
                self.fresh("patch", {"door": Link("../outside"), "update.xml": f"""
                    <VersionCompare><Resource Path="{path}"/><UpdateActions><FileActions>
                    <Add From="file" To="b"/></FileActions></UpdateActions></VersionCompare>""".encode()})
                self.assert_bad_patch(INSTALL, cause)

    def test_a_script_that_is_a_symlink(self) -> None:
        self.fresh("patch", {"update.xml": Link("../outside/file")})
        self.assert_bad_patch(INSTALL, "update.xml.*(symlink|symbolic link)")
