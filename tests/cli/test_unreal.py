"""Unreal's paks are looked into, and ship whole."""
import hashlib
import struct
import zlib
from typing import Any

from patching import PatchTest, noise
from support import samples

BLOCK = 1 << 16
OLD = {"Content/a.uasset": b"one" * 50_000, "Content/\u5730\u56fe/b.umap": noise(70_000),
       "gone.ini": b"gone", "empty": b""}
NEW = {"Content/a.uasset": b"one" * 49_999 + b"two", "Content/\u5730\u56fe/b.umap": noise(70_000),
       "added.ini": b"added", "empty": b""}
CHANGES = ["M\tp.pak", "M\tp.pak/Content/a.uasset", "A\tp.pak/added.ini", "D\tp.pak/gone.ini"]


def string(text: str) -> bytes:
    if text.isascii():
        return struct.pack("<i", len(text) + 1) + text.encode() + b"\0"
    return struct.pack("<i", -len(text) - 1) + (text + "\0").encode("utf-16-le")


def record(offset: int, data: bytes, blocks: list[bytes], narrow: bool, flags: int) -> bytes:
    head = struct.pack("<QQQ" + "IB"[narrow], offset, len(b"".join(blocks) or data), len(data),
                       bool(blocks)) + hashlib.sha1(data).digest()
    if blocks:
        head += struct.pack("<I", len(blocks))
        start = len(head) + 16 * len(blocks) + 5
        for block in blocks:
            head += struct.pack("<QQ", start, start + len(block))
            start += len(block)
    return head + struct.pack("<BI", flags, BLOCK if blocks else 0)


def split_index(entries: list[tuple[str, int, bytes]], start: int) -> tuple[bytes, bytes]:
    """The first entry is a loose one, and the others are packed."""
    packed, folders = b"", struct.pack("<I", len(entries))
    for number, (name, offset, _) in enumerate(entries):
        folder, _, leaf = name.rpartition("/")
        folders += string(folder + "/") + struct.pack("<I", 1) + string(leaf)
        folders += struct.pack("<i", len(packed) if number else -1)
        packed += struct.pack("<IIQ", 0x3f, BLOCK, offset) if number % 2 else \
            struct.pack("<II", 1 << 31, offset)
    tail = struct.pack("<I", len(packed)) + packed + struct.pack("<I", 1) + entries[0][2]
    return struct.pack("<QIIQQ20x", 0, 0, 1, start + 52 + len(tail), len(folders)) + tail, folders


def make_pak(files: dict[str, bytes], version: int = 11, level: int = 6, method: str = "Zlib",
             narrow: bool = False, flags: int = 0, encrypted: bool = False) -> bytes:
    body, entries = b"", []
    for name, data in files.items():
        blocks = [zlib.compress(data[at:at + BLOCK], level)
                  for at in range(0, len(data) if level else 0, BLOCK)]
        entries.append((name, len(body), record(len(body), data, blocks, narrow, flags)))
        body += record(0, data, blocks, narrow, flags) + (b"".join(blocks) or data)
    index, folders = string("../../../Game/") + struct.pack("<I", len(files)), b""
    if version < 10:
        index += b"".join(string(name) + whole for name, _, whole in entries)
    else:
        rest, folders = split_index(entries, len(body) + len(index))
        index += rest
    footer = struct.pack("<16xBIIQQ", encrypted, 0x5A6F12E1, version, len(body), len(index))
    names = method.encode().ljust(0 if version < 8 else 128 if narrow else 160, b"\0")
    return (body + index + folders + footer + hashlib.sha1(index).digest() + b"\0" * (version == 9)
            + names)


class UnrealTest(PatchTest):
    def diff(self, old: bytes, new: bytes, *options: str) -> Any:
        self.fresh("old", {"p.pak": old})
        self.fresh("new", {"p.pak": new})
        return self.shipdiff("diff", "old", "new", *options, status=1)

    def test_each_version_stored_and_compressed(self) -> None:
        for shape in (dict(version=8, narrow=True), *(dict(version=n) for n in (8, 9, 10, 11))):
            for old_level, new_level in (0, 0), (6, 6), (1, 9), (0, 6):
                with self.subTest(shape=shape, levels=(old_level, new_level)):
                    result = self.diff(make_pak(OLD, level=old_level, **shape),
                                       make_pak(NEW, level=new_level, **shape))
                    self.assertEqual(result.stdout.splitlines(), CHANGES)

    def test_it_stands_as_a_side_with_its_contents(self) -> None:
        self.tree(".", {"p.pak": make_pak(NEW)})
        self.assertEqual(self.shipdiff("diff", self.tree("loose", NEW), "p.pak").stdout, "")

    def test_it_ships_whole_in_both_forms(self) -> None:
        for form in ("--members",), ("--compact",):
            self.round_trip({"p.pak": make_pak(OLD)}, {"p.pak": make_pak(NEW)}, *form)

    def test_a_member_cannot_be_held_alone(self) -> None:
        said = self.build({"p.pak": make_pak(OLD)}, {"p.pak": make_pak(NEW)},
                          "--exclude", "/p.pak/added.ini", status=2).stderr
        self.assertIn("p.pak", said)
        self.assertFalse((self.dir / "patch").exists())

    def test_what_is_not_understood_is_a_plain_file_with_a_note(self) -> None:
        whole = make_pak(NEW)
        for cause, pak in (("index is encrypted", make_pak(NEW, encrypted=True)),
                           ('a.uasset" is encrypted', make_pak(NEW, flags=1)),
                           ("compressed with Oodle", make_pak(NEW, method="Oodle")),
                           ("version 7 is not", make_pak(NEW, version=7, level=0, method="")),
                           ("version 12 is not", make_pak(NEW, version=12)),
                           ("leads out", make_pak({"../up": b"x"}, version=9)),
                           ("damaged", whole[:120] + b"\xff" * 8 + whole[128:]),
                           ("damaged", whole[:500] + whole[900:])):
            with self.subTest(cause):
                result = self.diff(make_pak(OLD), pak)
                self.assertEqual(result.stdout, "M\tp.pak\n")
                self.assertRegex(result.stderr, f"taken as a plain file: .*{cause}")

    def test_real_paks_hold_the_same_files(self) -> None:
        stored, *compressed = sorted(samples("engines/unreal").glob("*.pak"))
        self.assertEqual(len(compressed), 2)
        for pak in compressed:
            self.assertEqual(self.shipdiff("diff", stored, pak).stdout, "")
            self.round_trip({"p.pak": stored.read_bytes()}, {"p.pak": pak.read_bytes()})
        self.assertEqual(self.shipdiff("diff", self.tree("none", {}), stored, status=1).stdout,
                         "A\tdirectory/nested.txt\nA\ttest.png\nA\ttest.txt\nA\tzeros.bin\n")
