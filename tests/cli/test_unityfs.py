"""Unity bundles as packages: their objects are listed, but they ship whole."""
import collections
import csv
import hashlib
import json
import lzma
import struct
import xml.etree.ElementTree as ElementTree

from support import ProgramTest, make_zip, samples

STORED, LZMA, LZ4 = range(3)
TRANSFORM, TEXTURE, TEXT_ASSET = 4, 28, 49
FLAGS_FIELD, FIRST_BLOCK_SIZE_FIELD = 45, 69  # in what `bundle` makes


def padded(data: bytes, alignment: int) -> bytes:
    return data + bytes(-len(data) % alignment)


def overwritten(data: bytes, at: int, new: bytes) -> bytes:
    return data[:at] + new + data[at + len(new):]


def string(data: bytes) -> bytes:
    return padded(struct.pack("<i", len(data)) + data, 4)


def text(name: str, content: bytes) -> tuple[int, bytes]:
    return TEXT_ASSET, string(name.encode()) + string(content)


def serialize(objects: list[tuple[int, bytes]]) -> bytes:
    """A SerializedFile of format 21 without type trees. Path ids count from 1."""
    classes = sorted({class_id for class_id, _ in objects})
    metadata = b"2019.4.0f1\0" + struct.pack("<i?i", 19, False, len(classes))
    metadata += b"".join(struct.pack("<i?h16x", class_id, False, -1) for class_id in classes)
    metadata += struct.pack("<i", len(objects))
    data = b""
    for path_id, (class_id, content) in enumerate(objects, 1):
        metadata = padded(metadata, 4) + struct.pack("<qIIi", path_id, len(data), len(content),
                                                     classes.index(class_id))
        data += padded(content, 8)
    metadata += bytes(13)
    start = 20 + len(metadata)
    return struct.pack(">IIII4x", len(metadata), start + len(data), 21, start) + metadata + data


def compress(data: bytes, codec: int) -> bytes:
    if codec == LZMA:
        alone = lzma.compress(data, lzma.FORMAT_ALONE, preset=0)
        return alone[:5] + alone[13:]
    if codec == LZ4:  # one run of literals
        more, last = divmod(len(data) - 15, 255)
        return bytes([len(data) << 4] if more < 0 else [0xf0, *[255] * more, last]) + data
    return data


def bundle(objects: list[tuple[int, bytes]], codec: int = LZ4, raw: bytes = b"",
           stem: bytes = b"CAB-0123") -> bytes:
    return wrap(serialize(objects), codec, raw, stem)


def wrap(file: bytes, codec: int = LZ4, raw: bytes = b"", stem: bytes = b"CAB-0123") -> bytes:
    """A bundle whose blocks are so small that objects straddle them."""
    plain = file + raw
    parts = [plain[at:at + 50] for at in range(0, len(plain), 50)]
    blocks = [compress(part, codec) for part in parts]
    directory = bytes(16) + struct.pack(">i", len(blocks))
    for part, block in zip(parts, blocks):
        directory += struct.pack(">IIH", len(part), len(block), codec)
    directory += struct.pack(">iqqI", 2 if raw else 1, 0, len(file), 4) + stem + b"\0"
    if raw:
        directory += struct.pack(">qqI", len(file), len(raw), 0) + stem + b".resS\0"
    start, body = b"UnityFS\0\0\0\0\x065.x.x\x002019.4.0f1\0", directory + b"".join(blocks)
    return start + struct.pack(">qIII", len(start) + 20 + len(body), len(directory),
                               len(directory), 0x40) + body


OLD = [text("a", b"one\n"), text("b", b"two\n"), text("gone", b"moved\n"), text("same", b"s" * 300)]
NEW = [text("a", b"ONE\n"), text("b", b"TWO\n"), text("A", b"moved\n"), text("same", b"s" * 300)]
CHANGES = ["M\tx", "A\tx/TextAsset/A", "M\tx/TextAsset/a", "M\tx/TextAsset/b",
           "D\tx/TextAsset/gone"]


class UnityTest(ProgramTest):
    def pair(self, old: bytes, new: bytes) -> None:
        self.tree("old", {"x": old})
        self.tree("new", {"x": new})

    def changes(self, *rules: str) -> list[str]:
        result = self.shipdiff("diff", "old", "new", *rules, status=(0, 1))
        self.assertEqual(result.returncode, 1 if result.stdout else 0)
        return result.stdout.splitlines()

    def records(self) -> list[dict]:
        lines = self.shipdiff("diff", "old", "new", "--json", status=1).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def members(self, path: object) -> dict[str, str]:
        """The SHA-256 of each member."""
        self.shipdiff("snapshot", path, "-o", "list")
        root = ElementTree.parse(self.dir / "list").getroot()
        return {file.attrib["Path"]: file.attrib["Hash"] for file in root.iter("File")}


class Objects(UnityTest):
    def test_each_codec_shows_the_changed_objects_and_no_moves(self) -> None:
        for codec in STORED, LZMA, LZ4:
            with self.subTest(codec=codec):
                self.pair(bundle(OLD, codec), bundle(NEW, codec))
                self.assertEqual(self.changes(), CHANGES)

    def test_names_and_contents(self) -> None:
        objects = [text("a/b#%", b"1"), text("..", b"2"), text("twin", b"3"), text("twin", b"4"),
                   (TRANSFORM, b"5555"), (TEXTURE, string(b"twin")), (9999, b"7777")]
        expected = {"TextAsset/a%2Fb%23%25": b"1", "TextAsset/%2E%2E": b"2",
                    "TextAsset/twin#3": b"3", "TextAsset/twin#4": b"4", "Transform/#5": b"5555",
                    "Texture2D/twin": string(b"twin"), "Class9999/#7": b"7777", "CAB.resS": b"raw"}
        for codec in STORED, LZMA, LZ4:
            self.tree(".", {"x": bundle(objects, codec, b"raw")})
            self.assertEqual(self.members("x"), {name: hashlib.sha256(data).hexdigest()
                                                 for name, data in expected.items()})

    def test_raw_nodes_pair_up_under_another_hash(self) -> None:
        self.pair(bundle(OLD, raw=b"old"), bundle(OLD, raw=b"new", stem=b"CAB-4567"))
        self.assertEqual(self.changes(), ["M\tx", "M\tx/CAB.resS"])

    def test_what_is_not_understood_is_a_plain_file_with_a_note(self) -> None:
        whole, stored = bundle(NEW), bundle(NEW, STORED)
        packed = bundle([text("a", b"1")], LZMA)
        file = stored.index(b"CAB-0123\0") + 9
        first_block = packed.index(b"CAB-0123\0") + 9
        first_object = stored.index(struct.pack("<qI", 1, 0), file)
        for data, cause in [(whole[:-9], "cut short"),
                            (whole.replace(b"\0\x065.x", b"\0\x095.x"), "UnityFS version 9"),
                            (overwritten(whole, FLAGS_FIELD, b"\0\0\4\x40"), "is encrypted"),
                            (overwritten(whole, FIRST_BLOCK_SIZE_FIELD, b"\1"), "does not decode"),
                            (overwritten(packed, first_block, b"\xff"), "does not decode"),
                            (overwritten(packed, first_block + 5, b"\xff"), "does not decode"),
                            (overwritten(stored, file + 11, b"\x17"), "unknown format 23"),
                            (overwritten(stored, file, b"\1"), '"CAB-0123" is cut short'),
                            (overwritten(stored, file + 39, b"\1"), "too many types"),
                            (overwritten(stored, first_object + 11, b"\1"), "runs past its end"),
                            (bundle([(TEXT_ASSET, string(b"a") + b"\xff" * 4)]), "TextAsset")]:
            with self.subTest(cause=cause):
                self.pair(bundle(OLD), data)
                [record] = self.records()
                self.assertIn(cause, record["note"])


class Decisions(UnityTest):
    def setUp(self) -> None:
        super().setUp()
        self.pair(bundle(OLD), bundle(NEW))

    def test_it_ships_as_a_plain_replace_without_warnings(self) -> None:
        self.shipdiff("build", "old", "new", "-o", "patch", "--strict", "--members")
        actions = ElementTree.parse(self.dir / "patch/update.xml").findall("UpdateActions//*")
        self.assertEqual([action.tag for action in actions], ["FileActions", "Replace"])
        self.shipdiff("apply", "patch", "old")
        self.assert_tree("old", {"x": bundle(NEW)})

    def test_patterns_do_not_reach_objects(self) -> None:
        for pattern in "a", "TextAsset/", "/*/TextAsset/a", "**/x/TextAsset/a", "/**/b":
            self.assertEqual(self.changes("--exclude", pattern), CHANGES, pattern)
        self.assertEqual(self.changes("--exclude", "x", "--include", "a"), [])

    def test_a_stale_decision_is_one_warning_however_many_objects_changed(self) -> None:
        (self.dir / "review").write_text(f"exclude /x\tsha256={'0' * 64}\n")
        result = self.shipdiff("diff", "old", "new", "--review", "review", "--strict", status=3)
        self.assertRegex(result.stderr, r"\Ashipdiff: warning: x: stale: .*\n\Z")

    def test_a_rule_that_would_split_it_stops_the_write(self) -> None:
        for *rules, wish in [("--exclude", "/x/TextAsset/a", "be held back"),
                             ("--exclude", "/x/TextAsset", "be held back"),
                             ("--exclude", "*", "--include", "/x/TextAsset/a", "ship alone"),
                             ("--force", "/x/TextAsset/a", "be forced alone")]:
            result = self.shipdiff("build", "old", "new", "-o", "patch", *rules, status=2)
            self.assertIn(f"x/TextAsset/a cannot {wish}", result.stderr)
            self.assertFalse((self.dir / "patch").exists())

    def test_inside_a_zip_it_is_one_member(self) -> None:
        old, new = make_zip({"in": bundle(OLD, LZMA)}), make_zip({"in": bundle(NEW, LZMA)})
        self.pair(old, new)
        self.assertIn("M\tx/in/TextAsset/a", self.changes())
        self.shipdiff("build", "old", "new", "-o", "no", "--exclude", "/x/in/TextAsset/a", status=2)
        self.shipdiff("build", "old", "new", "-o", "patch", "--members")
        self.shipdiff("apply", "patch", "old")
        self.assert_tree("old", {"x": new})


class Samples(UnityTest):
    def setUp(self) -> None:
        self.folder = samples("bundles")
        super().setUp()
        self.objects = collections.defaultdict(list)
        with open(self.folder / "OBJECTS.tsv", encoding="utf-8") as table:
            for row in csv.DictReader(table, delimiter="\t"):
                self.objects[row["file"]].append(row)

    def test_they_list_as_the_table_says(self) -> None:
        self.tree("empty", {})
        for name, rows in self.objects.items():
            with self.subTest(name):
                self.shipdiff("build", "empty", self.folder / name, "-o", f"{name}.patch")
                install = self.tree(name, {})
                self.shipdiff("apply", f"{name}.patch", install)
                found = {path: hashlib.md5(path.read_bytes()).hexdigest()
                         for path in install.glob("*/**/*") if path.is_file()}
                self.assertCountEqual(found.values(),
                                      [row["text_md5"] or row["object_md5"] for row in rows])
                for row in rows:
                    if row["text_md5"]:
                        self.assertEqual(found[install / "TextAsset" / row["text_name"]],
                                         row["text_md5"])

    def test_pairs_show_their_changed_objects(self) -> None:
        for old, new in [("u2019.4-lzma-ui", "u2019.4-lzma-ui"),
                         ("u2020.3-raw-text", "u2021.3-raw-text"),
                         ("u2022.3-lz4hc-13texts", "u2022.3-lz4hc-13texts")]:
            with self.subTest(new):
                old, new = f"{old}-old.bundle", f"{new}-new.bundle"
                self.pair((self.folder / old).read_bytes(), (self.folder / new).read_bytes())
                before = {row["path_id"]: row["object_md5"] for row in self.objects[old]}
                changed = [row for row in self.objects[new]
                           if before.get(row["path_id"]) != row["object_md5"]]
                self.assertTrue(changed)
                self.assertEqual([line[0] for line in self.changes()[1:]], ["M"] * len(changed))
