"""Unity's objects field by field, and its textures as pictures."""
import random
import struct
from typing import Any, Sequence

from screen.tmux import ScreenTest
from support import samples
from cli.test_unityfs import STORED, UnityTest, bundle, overwritten, padded, string, wrap

GAME_OBJECT, TRANSFORM, TEXTURE, BEHAVIOUR, SCRIPT, SPRITE = 1, 4, 28, 114, 115, 213
HOLLOW = 9999
RGBA32, CRUNCH = 4, 28
BUILT_IN_M_NAME = 0x80000000 | 427
SIZES = {"bool": 1, "char": 1, "UInt8": 1, "int": 4, "float": 4, "SInt64": 8}

Field = tuple[Any, ...]  # a type, a name, and its children
Objects = Sequence[tuple[int, bytes]]


def vector(name: str, element: Field, kind: str = "vector") -> Field:
    return kind, name, ("Array", "Array", ("int", "size"), element)


def text(name: str) -> Field:
    return vector(name, ("char", "data"), "string")


def pointer(name: str) -> Field:
    return "PPtr<Object>", name, ("int", "m_FileID"), ("SInt64", "m_PathID")


TYPES = {
    GAME_OBJECT: [vector("m_Component", pointer("data")), ("int", "m_Layer"), text("m_Name")],
    BEHAVIOUR: [pointer("m_GameObject"), ("int", "m_Enabled"), pointer("m_Script"), text("m_Name"),
                pointer("m_Sprite"), ("Vector2f", "m_Size", ("float", "x"), ("float", "y")),
                vector("costs", ("pair", "data", text("first"), ("int", "second")), "map")],
    HOLLOW: [vector("items", ("Empty", "data"))],
    SCRIPT: [text("m_Name")],
    SPRITE: [text("m_Name")],
    TEXTURE: [text("m_Name"), ("int", "m_Width"), ("int", "m_Height"), ("int", "m_TextureFormat"),
              vector("image data", ("UInt8", "data")),
              ("StreamingInfo", "m_StreamData", ("int", "offset"), ("int", "size"), text("path"))],
}


def type_tree(fields: list[Field]) -> bytes:
    nodes, names = [], bytearray()

    def add(level: int, kind: str, name: str, *children: Field) -> None:
        is_array = kind == "Array"
        name_at = BUILT_IN_M_NAME if name == "m_Name" else len(names) + len(kind) + 1
        nodes.append(struct.pack("<HBBIIiiI8x", 1, level, is_array, len(names), name_at,
                                 SIZES.get(kind, -1), len(nodes), 0x4000 * is_array))
        names.extend(f"{kind}\0{name}\0".encode())
        for child in children:
            add(level + 1, *child)
    add(0, "Object", "Base", *fields)
    return struct.pack("<ii", len(nodes), len(names)) + b"".join(nodes) + names


def typed_file(objects: Objects) -> bytes:
    """A SerializedFile of format 21 with type trees, and one external. Path ids count from 1."""
    classes = sorted({class_id for class_id, _ in objects})
    metadata = b"2019.4.0f1\0" + struct.pack("<i?i", 19, True, len(classes))
    for class_id in classes:
        metadata += struct.pack("<i?h", class_id, False, -1)
        metadata += bytes(32 if class_id == BEHAVIOUR else 16)
        metadata += type_tree(TYPES[class_id]) + bytes(4)
    metadata += struct.pack("<i", len(objects))
    data = b""
    for path_id, (class_id, content) in enumerate(objects, 1):
        metadata = padded(metadata, 4) + struct.pack("<qIIi", path_id, len(data), len(content),
                                                     classes.index(class_id))
        data += padded(content, 8)
    metadata += struct.pack("<ii21x", 0, 1) + b"archive:/CAB-99/CAB-99\0" + bytes(5)
    start = 20 + len(metadata)
    return struct.pack(">IIII4x", len(metadata), start + len(data), 21, start) + metadata + data


def reference(path_id: int, file_id: int = 0) -> bytes:
    return struct.pack("<iq", file_id, path_id)


def panel(sprite: bytes = reference(4), width: float = 1.5, cost: int = 10,
          tail: bytes = b"") -> Objects:
    """The GameObject Start, with a Button, and two sprites."""
    button = (reference(1) + struct.pack("<i", 1) + reference(3) + string(b"") + sprite
              + struct.pack("<ffi", width, 2, 1) + string(b"sword") + struct.pack("<i", cost))
    return [(GAME_OBJECT, struct.pack("<i", 1) + reference(2) + bytes(4) + string(b"Start")),
            (BEHAVIOUR, button + tail), (SCRIPT, string(b"Button")),
            (SPRITE, string(b"red")), (SPRITE, string(b"blue"))]


def texture(pixels: bytes, form: int = RGBA32) -> tuple[int, bytes]:
    """Of 2x2 pixels. Without any, they are the first 16 bytes of the .resS node."""
    stream = bytes(12) if pixels else struct.pack("<ii", 0, 16) + string(b"a/CAB-0123.resS")
    return TEXTURE, string(b"icon") + struct.pack("<3i", 2, 2, form) + string(pixels) + stream


def untyped_texture(pixels: bytes, year: int) -> tuple[int, bytes]:
    head = struct.pack("<8x3i", 2, 2, 16) + bytes(4 * (year >= 2020))
    head += struct.pack("<3i", RGBA32, 1, 1) + bytes(8 * (year >= 2022))
    head += struct.pack("<5if5i", 0, 1, 2, 1, 1, 0, 1, 1, 1, 0, 1) + bytes(4 * (year >= 2020))
    return TEXTURE, string(b"icon") + head + string(pixels) + bytes(16 if year >= 2020 else 12)


def transform(x: float) -> tuple[int, bytes]:
    return TRANSFORM, (reference(1) + struct.pack("<10fi", 0, 0, 0, 1, x, 0, 0, 1, 1, 1, 0)
                       + reference(0))


PLAYER = GAME_OBJECT, bytes(8) + string(b"Player") + b"\0\0\1"
PIXELS = bytes(range(240, 256))
RETOUCHED = b"\0" + PIXELS[1:]
QUARTER = "25% of pixels; changed: image data"


class ViewTest(UnityTest):
    def patch(self, old: Any = "old", new: Any = "new") -> str:
        return self.shipdiff("diff", old, new, "--patch", "--explain", status=1).stdout

    def summaries(self, old: Any = "old", new: Any = "new") -> dict[str, str]:
        return {row["path"]: row["summary"] for row in self.diff_records(old, new, "--explain")}


class Fields(ViewTest):
    def test_a_component_goes_by_its_game_object_and_script(self) -> None:
        for make in typed_file, lambda objects: wrap(typed_file(objects)):
            self.pair(make(panel()), make(panel(reference(5), 0.1, -3)))
            self.assertEqual(self.summaries()["x/MonoBehaviour/#2"],
                             "Start: m_Sprite, m_Size, costs[sword]")
            patch = self.patch()
            for line in ("name: Start (Button)",
                         '-  m_Sprite: Sprite "red"', '+  m_Sprite: Sprite "blue"',
                         "+  m_Size: {x: 0.1, y: 2}", '+    "sword": -3',
                         '   m_Script: MonoScript "Button"'):
                self.assertIn(line, patch.splitlines())

    def test_a_bundle_may_be_a_side(self) -> None:
        self.pair(wrap(typed_file(panel())), wrap(typed_file(panel(cost=11))))
        self.assertEqual(self.summaries("old/x", "new/x"),
                         {"MonoBehaviour/#2": "Start: costs[sword]"})

    def test_references_that_have_no_name(self) -> None:
        for target, name in [(reference(0), "none"), (reference(77), "#77, which is missing"),
                             (reference(4, 1), "#4 in CAB-99"), (reference(4, 2), "#4 in file 2")]:
            self.pair(typed_file(panel()), typed_file(panel(target)))
            self.assertIn(f"+  m_Sprite: {name}\n", self.patch())

    def test_common_classes_need_no_type_tree(self) -> None:
        self.pair(bundle([PLAYER, transform(1)]), bundle([PLAYER, transform(2.5)]))
        self.assertEqual(self.summaries()["x/Transform/#2"], "Player: m_LocalPosition")
        self.assertIn("+  m_LocalPosition: {x: 2.5, y: 0, z: 0}\n", self.patch())

    def test_what_cannot_be_read_is_bytes_with_the_cause(self) -> None:
        whole = typed_file(panel())
        endless = overwritten(whole, whole.index(string(b"sword")) - 4, b"\xff\xff\xff\x7f")
        for old, new, cause in [
                (whole, typed_file(panel(tail=b"more")), "leaves 4 bytes unexplained"),
                (whole, endless, "ends within its field"),
                (typed_file([(HOLLOW, b"\1\0\0\0")]), typed_file([(HOLLOW, b"\xff" * 4)]),
                 "far more fields than bytes"),
                (bundle([(SPRITE, string(b"a") + b"\0")]), bundle([(SPRITE, string(b"a") + b"\1")]),
                 "built without type trees")]:
            self.pair(old, new)
            self.assertRegex(self.patch(), rf"(?s)object is not shown: [^\n]*{cause}.*\n\+0000")


class Browser(ScreenTest):
    def test_a_component_has_its_name_in_the_inspector_s_title(self) -> None:
        self.start(self.tree("old", {"x": wrap(typed_file(panel()))}).name,
                   self.tree("new", {"x": wrap(typed_file(panel(cost=11)))}).name)
        self.see("Start (Button)")
        self.press("G", "Enter")
        self.see("x hex", "x/MonoBehaviour/Start (Button)")


class Textures(ViewTest):
    def test_pixels_in_the_object(self) -> None:
        self.pair(typed_file([texture(PIXELS)]), typed_file([texture(RETOUCHED)]))
        self.assertEqual(self.summaries()["x/Texture2D/icon"], QUARTER)

    def test_pixels_in_a_raw_node(self) -> None:
        file = typed_file([texture(b"")])
        self.pair(wrap(file, raw=PIXELS), wrap(file, raw=RETOUCHED))
        self.assertEqual(self.summaries()["x/CAB.resS"], "the data of icon")
        self.assertIn('+Texture2D "icon": 2x2 RGBA32, 16 B, sha256 ', self.patch())
        self.pair(bundle([PLAYER]), wrap(file, raw=PIXELS))
        self.assertEqual(self.summaries()["x/Texture2D/icon"], "2x2 pixels")

    def test_without_type_trees(self) -> None:
        for year in 2019, 2020, 2022:
            self.pair(*(bundle([untyped_texture(pixels, year)]) for pixels in (PIXELS, RETOUCHED)))
            self.assertEqual(self.summaries()["x/Texture2D/icon"], QUARTER, year)

    def test_the_fields_show_where_the_picture_cannot(self) -> None:
        for new, cause in [(texture(PIXELS, CRUNCH), "texture format 28 is not supported"),
                           (texture(b""), "its pixels are not in this file")]:
            self.pair(typed_file([texture(PIXELS)]), typed_file([new]))
            self.assertIn(f"+No picture: {cause}\n", self.patch())


class Property(ViewTest):
    def test_a_changed_byte_of_an_object_is_never_cosmetic(self) -> None:
        chance = random.Random(1)
        old, new = {}, {}
        for number in range(150):
            objects = [*panel(), texture(PIXELS if number % 2 else b"")]
            old[f"{number}"] = wrap(typed_file(objects), STORED, PIXELS)
            index = chance.randrange(len(objects) + 1)
            class_id, content = (*objects, (0, PIXELS))[index]
            at = chance.randrange(len(content))
            content = overwritten(content, at, bytes([content[at] ^ chance.randrange(1, 256)]))
            if class_id:
                objects[index] = class_id, content
            new[f"{number}"] = wrap(typed_file(objects), STORED, PIXELS if class_id else content)
        rows = self.diff_records(self.tree("old", old), self.tree("new", new), "--explain")
        self.assertEqual({row["path"].split("/")[0] for row in rows}, set(old))
        self.assertEqual([row for row in rows if row.get("cosmetic")], [])


class Samples(ViewTest):
    def test_a_prefab_s_new_sprite(self) -> None:
        sides = [samples("engines") / "unity-prefab" / side for side in ("old", "new")]
        summaries = self.summaries(*sides)
        self.assertIn("Image: m_Sprite", summaries.values())
        self.assertEqual(summaries["loginpanel.bundle/Texture2D/logo"], "773x225 pixels")
        self.assertIn('+  m_Sprite: Sprite "logo"\n', self.patch(*sides))

    def test_a_mended_path(self) -> None:
        patch = self.patch(*(samples("bundles") / f"u2019.4-lzma-ui-{side}.bundle"
                             for side in ("old", "new")))
        self.assertIn('-    "assets/builresources/ui/prefabs/testui.prefab":\n'
                      '+    "assets/buildresources/ui/prefabs/testui.prefab":\n', patch)

    def test_every_object_of_every_version_is_read(self) -> None:
        empty, count = self.tree("empty", {}), 0
        for path in samples("bundles").glob("*.bundle"):
            for name, summary in self.summaries(empty, path).items():
                if "/" in name and "TextAsset/" not in name:
                    count += 1
                    self.assertNotRegex(summary, r"^[\d.]+ [KM]?B$", name)
        self.assertGreater(count, 300)
