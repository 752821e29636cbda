"""Unity's files outside bundles, bundles behind a prefix, and aligned ones of version 6."""
import struct

from support import make_zip, read_tree, samples
from test_unityfs import (CHANGES, LZMA, NEW, OLD, STORED, UnityTest, bundle, overwritten, padded,
                          serialize)


def header_end(data):
    return data.index(b"\0", 18) + 21


def aligned(data):
    """A bundle of version 6, with its header padded."""
    end = header_end(data)
    data = padded(data[:end], 16) + data[end:]
    return overwritten(data, end - 20, struct.pack(">q", len(data)))


def node_of(data):
    """The SerializedFile of a real bundle that is not compressed."""
    end = header_end(data)
    [directory_size] = struct.unpack_from(">I", data, end - 12)
    start = data.index(bytes(8) + b"\0\0\0\x16" + bytes(8), end + directory_size)
    [size] = struct.unpack_from(">q", data, start + 24)
    return data[start:start + size]


KINDS = {"bare": serialize,
         "prefixed": lambda objects: bytes(32) + bundle(objects),
         "longest prefix": lambda objects: b"xUnityFS\0".ljust(1024) + bundle(objects, LZMA),
         "aligned": lambda objects: aligned(bundle(objects, STORED))}


class UnityFiles(UnityTest):
    def assert_ships(self, old, new):
        self.pair(old, new)
        for number, form in enumerate([(), ("--members",), ("--compact",)]):
            self.shipdiff("build", "old", "new", "-o", f"patch{number}", "--overwrite", *form)
            self.tree("install", {"x": old})
            self.shipdiff("apply", f"patch{number}", "install")
            self.assertEqual(read_tree(self.dir / "install")["x"], new)

    def test_objects_are_compared_and_the_file_ships_as_one(self):
        for kind, make in KINDS.items():
            with self.subTest(kind):
                self.assert_ships(make(OLD), make(NEW))
                self.assertEqual(self.changes(), CHANGES)
                self.shipdiff("build", "old", "new", "-o", "no", "--exclude", "/x/TextAsset/a",
                              status=2)

    def test_inside_a_zip(self):
        for kind, make in KINDS.items():
            self.pair(make_zip({"in": make(OLD)}), make_zip({"in": make(NEW)}))
            self.assertIn("M\tx/in/TextAsset/a", self.changes(), kind)

    def test_settings_are_named_without_type_trees(self):
        self.pair(serialize([(129, b"1.0\0")]), serialize([(129, b"1.1\0")]))
        self.assertEqual(self.changes(), ["M\tx", "M\tx/PlayerSettings/#1"])

    def test_other_files_are_not_claimed(self):
        for data in (bytes(11) + b"\x16" + bytes(99), struct.pack(">4I", 1, 64, 17, 32) + bytes(48),
                     bytes(32) + bundle(NEW) + b"more", bytes(1025) + bundle(NEW),
                     b"The signature is UnityFS\0"):
            self.pair(b"old", data)
            [record] = self.records()
            self.assertNotIn("note", record)

    def test_what_is_not_understood_is_a_plain_file_with_a_note(self):
        for data, cause in [(serialize(NEW)[:-40], "runs past its end"),
                            (serialize(NEW)[:40], "cut short"),
                            (bytes(11) + b"\x17" + bytes(36) + b"7000.0.1f1\0", "format 23"),
                            (bytes(32) + bundle(NEW).replace(b"\x065.x", b"\x095.x"), "version 9")]:
            self.pair(serialize(OLD), data)
            [record] = self.records()
            self.assertIn(cause, record["note"])

    def assert_reads_as(self, originals, convert):
        self.pair(*originals)
        expected = self.changes()
        self.assertGreater(len(expected), 1)
        self.assert_ships(*map(convert, originals))
        self.assertEqual(self.changes(), expected)

    def test_the_editor_s_serialized_files(self):
        names = "u2020.3-raw-text-old.bundle", "u2021.3-raw-text-new.bundle"
        self.assert_reads_as([(samples("bundles") / name).read_bytes() for name in names], node_of)

    def test_yooasset_s_bundles_behind_its_offset(self):
        folder = samples("engines") / "yooasset"
        self.assert_reads_as([next((folder / side).glob("*.bundle")).read_bytes()
                              for side in ("old", "new")], lambda data: bytes(32) + data)

    def test_the_editor_s_version_6_aligned(self):
        data = (samples("bundles") / "u2019.3-lz4hc-text.bundle").read_bytes()
        self.tree(".", {"plain": data, "aligned": aligned(data)})
        self.assertNotEqual(aligned(data), data)
        self.assertEqual(self.members("aligned"), self.members("plain"))
        self.assert_ships(data, aligned(data))
