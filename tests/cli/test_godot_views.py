"""Godot's resources, settings, scripts and textures, as text and pictures."""
import random
import struct
import zlib
from typing import Any, Sequence

from compacting import ROW_BYTES, make_png
from support import ProgramTest, samples
from test_unityfs import overwritten, string

UID, UID_TEXT = 34 * 34 + 2 * 34 + 25, "uid://bc0"
PIXELS = bytes(at % 251 for at in range(4 * ROW_BYTES))


def words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}i", *numbers)


def name(text: str) -> bytes:
    """As a resource stores it."""
    return words(len(text) + 1) + text.encode() + b"\0"


def resource(kind: str, properties: dict[str, bytes], minor: int = 3, uid: int = UID) -> bytes:
    """It depends on res://a.png."""
    head = b"RSRC" + words(0, 0, 4, minor, 6) + name(kind) + struct.pack("<8xIq44x", 3, -1)
    head += words(len(properties)) + b"".join(map(name, properties))
    head += words(1) + name("Texture2D") + name("res://a.png") + struct.pack("<q", uid)
    head += words(1) + name("local://main")
    body = b"".join(words(index) + value for index, value in enumerate(properties.values()))
    return (head + struct.pack("<Q", len(head) + 8) + name(kind) + words(len(properties)) + body
            + b"RSRC")


def sword(damage: int = 12, **header: int) -> bytes:
    return resource("Resource", {
        "damage": words(3, damage), "reach": struct.pack("<iff", 10, 0.5, damage),
        "icon": words(24, 3, 0), "tags": words(30, 1, 5) + name("sharp")}, **header)


def scene(x: float) -> bytes:
    """The node Player beneath Level, with a position and a connection."""
    names = ["Level", "Node2D", "Player", "position", "died", "restart"]
    nodes = [-1, -1, 1, 0, -1, 0, 0] + [0, 0, 1, 2, -1, 1, 3, 0, 0]
    entries = {"names": words(34, len(names)) + b"".join(map(name, names)),
               "variants": words(30, 1) + struct.pack("<iff", 10, x, 2),
               "nodes": words(32, len(nodes), *nodes),
               "conns": words(32, 7, 1, 0, 4, 5, 2, 0, 0), "version": words(3, 3)}
    return resource("PackedScene", {"_bundled": words(26, len(entries)) + b"".join(
        words(5) + name(key) + value for key, value in entries.items())})


def compressed(file: bytes, block_size: int = 100) -> bytes:
    """Offsets count from after the signature, so a resource's one is made to."""
    at = file.index(b"local://main\0") + 13
    content = overwritten(file, at, struct.pack("<Q", at + 4))[4:]
    blocks = [zlib.compress(content[at:at + block_size])
              for at in range(0, len(content) + 1, block_size)]
    return (b"RSCC" + words(1, block_size, len(content), *map(len, blocks)) + b"".join(blocks)
            + b"RSCC")


def settings(width: int, list_type: int = 34) -> bytes:
    values = {"display/width": words(2, width), "name": words(4) + string(b"Game"),
              "gravity": struct.pack("<iff", 5, 0, 9.8),
              "features": words(list_type, 1) + string(b"2D\0")}
    return b"ECFG" + words(len(values)) + b"".join(
        words(len(key)) + key.encode() + words(len(value)) + value for key, value in values.items())


def script(constant: bytes, version: int = 101) -> bytes:
    """func jump():, and beneath it: return -CONSTANT"""
    tokens = [60, 2, 77, 78, 84 - (version == 100), 48, 23, 3]
    content = words(1, 1, 2, *[0] * (version == 100), len(tokens), 4)
    content += bytes(byte ^ 0xb6 for byte in "jump".encode("utf-32-le")) + constant
    content += words(0, 1, 5, 2) + words(0, 1, 5, 5)
    return b"GDSC" + words(version, 0) + content + b"".join(
        words(kind | 0x80, 1) if kind < 4 else struct.pack("<BI", kind, 1) for kind in tokens)


def texture(levels: Sequence[bytes], storage: int = 1, size: tuple[int, int] = (ROW_BYTES, 4),
            form: int = 0) -> bytes:
    head = b"GST2" + words(1, *size, 0, 0, 0, 0, 0, storage) + struct.pack("<HH", *size)
    return head + words(len(levels) - 1, form) + b"".join(
        words(len(level)) * bool(storage) + level for level in levels)


def old_texture(png: bytes) -> bytes:
    return b"GDST" + words(ROW_BYTES, 4, 0, 1 << 20, 1, len(png) + 4) + b"PNG " + png


def imported(path: str) -> bytes:
    return f'[remap]\n\nimporter="texture"\npath="{path}"\n\0'.encode()


def uids(uid: int) -> bytes:
    return struct.pack("<iqi", 1, uid, 11) + b"res://a.png"


class ViewTest(ProgramTest):
    def view(self, old: bytes, new: bytes, path: str = "x") -> list[str]:
        """The lines of --patch, from the summary on."""
        self.tree("old", {path: old})
        self.tree("new", {path: new})
        return self.shipdiff("diff", "old", "new", "--patch", status=1).stdout.splitlines()[1:]

    def assert_shows(self, lines: list[str], summary: str, *expected: str) -> None:
        self.assertEqual(lines[0], f"summary: {summary}")
        for line in expected:
            self.assertIn(line, lines)

    def row(self, old: bytes, new: bytes) -> dict[str, Any]:
        [row] = self.diff_records(self.tree("old", {"x": old}), self.tree("new", {"x": new}),
                                  "--explain")
        return row


class Text(ViewTest):
    def test_a_resource_plain_or_compressed(self) -> None:
        for store in bytes, compressed:
            self.assert_shows(self.view(store(sword()), store(sword(14))), "damage, reach",
                              "-  damage = 12", "+  damage = 14", "+  reach = Vector2(0.5, 14)",
                              '   icon = ExtResource("res://a.png")', f"   uid = {UID_TEXT}")

    def test_the_version_and_uids_are_named_only_if_nothing_else_changed(self) -> None:
        for new, summary in [(sword(minor=5), "Godot version"), (sword(uid=1), "uids"),
                             (sword(minor=5, uid=1), "Godot version, uids"),
                             (sword(1, minor=5, uid=1), "damage, reach")]:
            self.assert_shows(self.view(sword(), new), summary)

    def test_a_scene_is_its_nodes(self) -> None:
        self.assert_shows(self.view(scene(1), scene(3)), "Player.position",
                          " [node Player: Node2D]", "+  position = Vector2(3, 2)",
                          " [connection died of Player to restart of ., flags 2]")

    def test_the_settings_of_godot_3_and_4(self) -> None:
        for list_type in 23, 34:
            self.assert_shows(self.view(settings(800, list_type), settings(1024, list_type)),
                              "display/width", "+display/width = 1024", ' name = "Game"',
                              " gravity = Vector2(0, 9.8)", " features = [")

    def test_a_script_is_its_source(self) -> None:
        for version in 100, 101:
            lines = self.view(script(words(2, 5), version),
                              script(struct.pack("<if", 3, 5), version))
            self.assert_shows(lines, "jump", " func jump():", "-    return -5", "+    return -5.0")

    def test_imports_and_uids(self) -> None:
        self.assert_shows(self.view(imported("a"), imported("b"), "a.png.import"), "path",
                          '+path="b"')
        self.assertIn(f"+res://a.png = {UID_TEXT}", self.view(uids(1), uids(UID), "uid_cache.bin"))

    def test_what_cannot_be_read_is_bytes_with_the_cause(self) -> None:
        packed, png = compressed(sword()), texture([make_png(PIXELS)])
        for old, new, cause in [
                (sword(), sword()[:-20], "damaged or cut short"),
                (sword(), overwritten(sword(), 20, b"\x63"), "unknown format 99"),
                (sword(), resource("R", {"a": words(999)}), "unknown type 999"),
                (sword(), resource("R", {"a": words(30, 1) * 99}), "nests past the limit"),
                (packed, overwritten(packed, 4, b"\0"), "compression mode 0"),
                (packed, overwritten(packed, 40, b"\xff\xff"), "cannot be decoded"),
                (settings(1), settings(1)[:-3], "damaged or cut short"),
                (script(words(2, 5)), b"GDSC" + words(13, 0), "version 13"),
                (png, texture([b"basis"], 3), "Basis Universal"), (png, png[:-9], "cut short")]:
            self.assertRegex("\n".join(self.view(old, new)),
                             rf"(?s)is not shown: [^\n]*{cause}.*\n-0000")


class Textures(ViewTest):
    def test_each_storage_is_a_picture(self) -> None:
        half = bytes(byte ^ 1 for byte in PIXELS[:2 * ROW_BYTES]) + PIXELS[2 * ROW_BYTES:]
        for make in (lambda pixels: texture([pixels], 0),
                     lambda pixels: texture([make_png(pixels)]),
                     lambda pixels: old_texture(make_png(pixels))):
            self.assertEqual(self.row(make(PIXELS), make(half))["summary"], "50% of pixels")

    def test_only_equal_pixels_in_every_level_are_cosmetic(self) -> None:
        png, recoded, other = make_png(PIXELS), make_png(PIXELS, 9), make_png(PIXELS[::-1])
        old = texture([png, png])
        self.assertEqual(self.row(old, texture([recoded, recoded]))["cosmetic"], "pixels")
        self.assertEqual(self.row(old_texture(png), old_texture(recoded))["cosmetic"], "pixels")
        for new, summary in [(texture([recoded, other]), "smaller levels"),
                             (old + b"\0", "smaller levels"),
                             (overwritten(old, 16, b"\1"), "flags")]:
            row = self.row(old, new)
            self.assertEqual((row["summary"], row.get("cosmetic")), (summary, None))


KINDS = {"sword.res": sword(), "packed.res": compressed(sword()), "level.scn": scene(1),
         "project.binary": settings(800), "jump.gdc": script(words(2, 5)),
         "a.png.import": imported("a"), "uid_cache.bin": uids(UID),
         "raw.ctex": texture([bytes(16), bytes(4)], 0, (2, 2), 5),
         "png.ctex": texture([make_png(PIXELS)] * 2), "png.stex": old_texture(make_png(PIXELS))}


class Property(ViewTest):
    def test_a_changed_byte_is_never_cosmetic(self) -> None:
        chance = random.Random(1)
        old, new = {}, {}
        for kind, data in KINDS.items():
            for number in range(25):
                at = chance.randrange(len(data) if number % 2 else min(len(data), 56))
                old[f"{number}/{kind}"] = data
                new[f"{number}/{kind}"] = overwritten(
                    data, at, bytes([data[at] ^ chance.randrange(1, 256)]))
        for number in range(10):  # a pixel of either level, in a sound file
            at, levels = chance.randrange(len(PIXELS)), [make_png(PIXELS, 9)] * 2
            levels[number % 2] = make_png(overwritten(PIXELS, at, bytes([PIXELS[at] ^ 1])))
            old[f"{number}/pixel"], new[f"{number}/pixel"] = KINDS["png.ctex"], texture(levels)
        rows = self.diff_records(self.tree("old", old), self.tree("new", new), "--explain")
        self.assertEqual(len(rows), len(old))
        self.assertEqual([row for row in rows if row.get("cosmetic")], [])


class Samples(ViewTest):
    def test_an_export_by_4_3_and_by_4_5(self) -> None:
        sides = [samples("engines") / "godot" / side for side in ("old", "new")]
        patch = self.shipdiff("diff", *sides, "--patch", status=1).stdout
        self.assertNotRegex(patch, "is not shown|\n[-+]0000")
        for line in ("+physics/common/physics_interpolation = true",
                     "+  position = Vector2(90, 636.5)", '+@warning_ignore("unused_signal")',
                     '-uid="uid://bjjywmvba0sve"', "-  uid = uid://bjjywmvba0sve"):
            self.assertIn(line, patch.splitlines())
