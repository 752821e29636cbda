"""Past a limit a patch is refused, and a package is a plain file with a note."""
import os
import struct

from patching import PatchTest
from support import make_zip

MIB = 1 << 20
DELETE = '<Delete Where="{}"/>'.format


def claiming(size: int) -> bytes:
    """A zip whose one member says that it unpacks to this size."""
    data = bytearray(make_zip({"zeros": bytes(999)}))
    struct.pack_into("<I", data, 22, size)
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, size)
    return bytes(data)


def nested(depth: int, content: bytes) -> bytes:
    return nested(depth - 1, make_zip({"z": content})) if depth else content


class ScriptLimitTest(PatchTest):
    def test_the_length_and_depth_of_a_path(self) -> None:
        longest, deepest = "/".join(["n" * 255] * 16), "/".join("d" * 1000)
        self.type_script(DELETE(longest) + DELETE(deepest))
        self.assertEqual(self.apply({}), {})
        for path, limit in ("x/" + longest[1:], "4095 bytes"), (deepest + "/d", "1000 folders"):
            self.type_script(DELETE(path))
            self.assert_bad_patch({}, f"line 3: .*limit of {limit}")

    def test_a_name_that_the_file_system_cannot_hold(self) -> None:
        for path in "n" * 256, "absent/" + "n" * 256:
            self.type_script(f'<Add From="0.dat" To="a"/><Add From="0.dat" To="{path}"/>')
            self.assert_bad_patch({}, "too long")

    def test_paths_that_imply_too_many_folders(self) -> None:
        self.type_script("\n".join(DELETE(str(n) + "/abc" * 999) for n in range(40)))
        self.assert_bad_patch({}, r"line \d+: .*folders.*limit of 64 MB")

    def test_the_size_of_the_script(self) -> None:
        self.type_script("")
        os.truncate(self.dir / "patch/update.xml", 513 * MIB)
        self.assert_bad_patch({}, "larger than the limit")

    def test_the_size_of_an_element(self) -> None:
        self.type_script("<Delete " + " ".join(f'a{n}=""' for n in range(50_000)) + "/>")
        self.assert_bad_patch({}, "limit of 256 KB")

    def test_attributes_in_a_namespace_count(self) -> None:
        self.type_script('<Delete Where="a" xmlns:x="urn:x" '
                         + " ".join(f'x:a{n}=""' for n in range(64)) + "/>")
        self.assert_bad_patch({}, "more than 64 attributes")

    def test_nested_elements(self) -> None:
        self.type_script('<Delete Where="a">' * 100 + "</Delete>" * 100)
        self.assert_bad_patch({}, "line 3: .*inside an action")

    def test_members_of_an_installed_bomb(self) -> None:
        self.type_script("", f'<PackageActions Package="p.zip">{DELETE("m")}</PackageActions>')
        self.assert_bad_patch({"p.zip": claiming(4000 * MIB)}, "p.zip.*limit")


class PackageLimitTest(PatchTest):
    def assert_plain(self, old: bytes, new: bytes, note: str) -> None:
        self.assertRegex(self.build({"p": old}, {"p": new}).stderr, note)
        self.assertEqual(self.apply({"p": old}), {"p": new})

    def test_nesting(self) -> None:
        result = self.build({"p": nested(8, b"old")}, {"p": nested(8, b"new")})
        self.assertNotIn("plain file", result.stderr)
        self.assert_plain(nested(40, b"old"), nested(40, b"new"),
                          "p(/z){8}: taken as a plain file: .*limit of 8")

    def test_a_bomb_on_either_side(self) -> None:
        for sides in (nested(1, b"a"), claiming(4000 * MIB)), (claiming(4000 * MIB), nested(1, b"a")):
            self.assert_plain(*sides, "p: taken as a plain file: .*unpacks past the limit")

    def test_a_member_that_is_larger_than_it_says(self) -> None:
        self.assert_plain(nested(1, b"a"), claiming(9), "p: taken as a plain file: .*zeros")

    def test_nested_bombs_share_one_limit(self) -> None:
        self.assert_plain(b"", make_zip({name: claiming(300 * MIB) for name in "ab"}),
                          "p/b: taken as a plain file: unpacks past the limit")

    def test_member_names(self) -> None:
        for name, limit in ("n" * 4096, "4095 bytes"), ("/".join("d" * 1001), "1000 folders"):
            self.assert_plain(nested(1, b"a"), make_zip({name: b"a"}), f"plain file: .*{limit}")

    def test_members_that_imply_too_many_folders(self) -> None:
        self.assert_plain(nested(1, b"a"), make_zip({str(n) + "/d" * 999: b"" for n in range(120)}),
                          "plain file: .*too many folders")
