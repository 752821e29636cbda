"""Quake PAK and Godot PCK as packages, against writers and readers of the tests' own."""
import hashlib
import struct
from functools import partial
from typing import Callable, NamedTuple

from cli.patching import PatchTest, actions, noise
from support import make_zip, read_zip, samples

Members = dict[str, bytes]


def make_pak(members: Members) -> bytes:
    body, directory = bytearray(), bytearray()
    for name, data in members.items():
        directory += struct.pack("<56sii", name.encode(), 12 + len(body), len(data))
        body += data
    return struct.pack("<4sii", b"PACK", 12 + len(body), len(directory)) + body + directory


def read_pak(pak: bytes) -> Members:
    magic, start, size = struct.unpack_from("<4sii", pak)
    assert magic == b"PACK" and start + size == len(pak)
    return {name.split(b"\0")[0].decode(): pak[offset:offset + length]
            for name, offset, length in struct.iter_unpack("<56sii", pak[start:])}


def padded(data: bytes, multiple: int) -> bytes:
    return data + bytes(-len(data) % multiple)


def make_pck(members: Members, version: int, scheme: str = "res://", align: int = 16) -> bytes:
    paths = [padded((scheme + name).encode(), 4) for name in members]
    flags = bytes(4 if version == 2 else 0)
    first = (100 if version == 2 else 88) + sum(len(path) + 36 + len(flags) for path in paths)
    first += -first % align
    head = bytearray(struct.pack("<4s4I", b"GDPC", version, version + 2, 2, 0))
    head += struct.pack("<IQ", 0, first) if version == 2 else b""
    head += bytes(64) + struct.pack("<I", len(members))
    body = bytearray()
    for path, data in zip(paths, members.values()):
        offset = len(body) + (0 if version == 2 else first)
        head += struct.pack("<I", len(path)) + path + struct.pack("<QQ", offset, len(data))
        head += hashlib.md5(data).digest() + flags
        body += padded(data, align)
    return padded(bytes(head), align) + body


def read_pck(pck: bytes, scheme: str = "res://", align: int = 16) -> Members:
    """Checks each member's scheme, alignment and MD5."""
    magic, version = struct.unpack_from("<4sI", pck)
    assert magic == b"GDPC"
    base, at = (struct.unpack_from("<Q", pck, 24)[0], 100) if version == 2 else (0, 88)
    members = {}
    for _ in range(struct.unpack_from("<I", pck, at - 4)[0]):
        length, = struct.unpack_from("<I", pck, at)
        path, offset, size, md5 = struct.unpack_from(f"<{length}sQQ16s", pck, at + 4)
        at += length + (40 if version == 2 else 36)
        name, data = path.rstrip(b"\0").decode(), pck[base + offset:base + offset + size]
        assert name.startswith(scheme) and (base + offset) % align == 0, name
        assert hashlib.md5(data).digest() == md5, name
        members[name[len(scheme):]] = data
    return members


class Format(NamedTuple):
    make: Callable[[Members], bytes]
    read: Callable[[bytes], Members]


FORMATS = {
    "pak": Format(make_pak, read_pak),
    "pck 1": Format(partial(make_pck, version=1), read_pck),
    "pck 2": Format(partial(make_pck, version=2), read_pck),
    "pck 2, bare paths, aligned to 64": Format(partial(make_pck, version=2, scheme="", align=64),
                                               partial(read_pck, scheme="", align=64)),
}
OLD = {"big.dat": noise(100_001), "empty": b"", "a.cfg": b"one", "gone.dat": b"gone"}
NEW = {"maps/e1.bsp": b"added", "big.dat": OLD["big.dat"], "empty": b"", "a.cfg": b"second"}


def overwritten(data: bytes, at: int, number: int) -> bytes:
    return data[:at] + struct.pack("<I", number) + data[at + 4:]


class EnginePackageTest(PatchTest):
    def test_only_changed_members_travel_and_build_names_the_need(self) -> None:
        for name, (make, _) in FORMATS.items():
            with self.subTest(name):
                said = self.build({"p": make(OLD)}, {"p": make(NEW)}).stderr
                self.assertIn("PackageActions on a format other than zip (p)", said)
                self.assertEqual(actions(self.element("PackageActions")),
                                 [("Add", "maps/e1.bsp"), ("Delete", "gone.dat"), ("Replace", "a.cfg")])
                self.assertEqual(self.apply({"p": make(OLD)}), {"p": make(NEW)})
        self.assertNotIn("other than zip", self.build({"p": make_zip(OLD)}, {"p": make_zip(NEW)}).stderr)

    def test_held_and_forced_members(self) -> None:
        for name, (make, read) in FORMATS.items():
            with self.subTest(name):
                self.build({"p": make(OLD)}, {"p": make(NEW)}, "--exclude", "/p/a.cfg",
                           "--exclude", "gone.dat", "--force", "/p/empty")
                self.assertEqual(self.element("Replace").get("Force"), "true")
                self.assertEqual(list(read(self.apply({"p": make(OLD)})["p"]).items()),
                                 list({**NEW, "a.cfg": b"one", "gone.dat": b"gone"}.items()))

    def test_a_member_is_held_across_pck_formats(self) -> None:
        self.build({"p": make_pck(OLD, 1)}, {"p": make_pck(NEW, 2)}, "--exclude", "a.cfg")
        self.assertEqual(read_pck(self.apply({"p": make_pck(OLD, 1)})["p"]), {**NEW, "a.cfg": b"one"})

    def test_a_member_is_held_in_nested_packages(self) -> None:
        def nest(members: Members) -> Members:
            return {"z": make_zip({"pck": make_pck({"pak": make_pak(members)}, 2)})}
        self.build(nest(OLD), nest(NEW), "--exclude", "/z/pck/pak/a.cfg")
        pck = read_zip(self.apply(nest(OLD))["z"])["pck"]
        self.assertEqual(read_pak(read_pck(pck)["pak"]), {**NEW, "a.cfg": b"one"})

    def test_members_that_only_shift_cost_little_layout(self) -> None:
        members = {f"art/{n:04}.txt": noise(20 + n % 97, n) for n in range(2000)}
        for name, (make, _) in FORMATS.items():
            for changed, limit in ("art/0007.txt", 1000), ("added.txt", 4000):
                with self.subTest(name, changed=changed):
                    self.round_trip({"p": make(members)}, {"p": make({**members, changed: bytes(999)})})
                    layout = self.payloads()[self.element("PackageActions").attrib["Layout"]]
                    self.assertLess(len(layout), limit)

    def test_a_package_as_a_side(self) -> None:
        self.tree("new", NEW)
        for name, (make, _) in FORMATS.items():
            with self.subTest(name):
                (self.dir / "p").write_bytes(make(OLD))
                self.assertEqual(self.shipdiff("diff", "p", "new", status=1).stdout,
                                 "M\ta.cfg\nD\tgone.dat\nA\tmaps/e1.bsp\n")

    def test_a_script_typed_by_hand(self) -> None:
        self.type_script("", '<PackageActions Package="p"><Add From="0.dat" To="maps\\e1.bsp"/>'
                         '<Delete Where="gone.dat"/><Replace From="1.dat" ToReplace="a.cfg"/>'
                         "</PackageActions>", {"0.dat": b"added", "1.dat": b"second"})
        for name, (make, read) in FORMATS.items():
            with self.subTest(name):
                self.assertEqual(read(self.apply({"p": make(OLD)})["p"]), NEW)

    def test_a_name_that_a_pak_cannot_hold_is_refused(self) -> None:
        for name, cause in ("n" * 56, "longer than the 55 bytes"), ("maps/", "holds only files"):
            self.type_script("", f'<PackageActions Package="p"><Add From="0.dat" To="{name}"/>'
                             "</PackageActions>", {"0.dat": b""})
            self.assert_bad_patch({"p": make_pak(OLD)}, cause)

    def test_what_is_not_understood_is_a_plain_file_with_a_note(self) -> None:
        pak, pck = make_pak({"a": b"1234"}), make_pck({"ab": b"1234"}, 2)
        for cause, data in [
            ("directory is not within the file", pak[:-1]),
            ("64-byte records", overwritten(pak, 8, 63)),
            ("overlaps the header or the directory", overwritten(pak, len(pak) - 4, 5)),
            ("name has no end", make_pak({"n" * 56: b""})),
            ("the member name", make_pak({"../a": b""})),
            ("PCK format 5 is not supported, only 1 to 4", overwritten(pck, 4, 5)),
            ("encrypted", overwritten(pck, 20, 1)),
            ("encrypted", overwritten(pck, 144, 1)),
            ("flags 0x4 are not supported", overwritten(pck, 144, 4)),
            ("ends within its directory", pck[:120]),
            ("overlaps the directory", overwritten(pck, 24, 0)),
            ("runs past the end", pck[:-14]),
            ("runs past the end", overwritten(pck, 116, 1)),
            ("ends within its directory", pck[:50]),
            ("path has 0 bytes", overwritten(pck, 100, 0)),
        ]:
            with self.subTest(cause):
                said = self.build({"p": b"old"}, {"p": data}).stderr
                self.assertRegex(said, f"p: taken as a plain file: .*{cause}")
                self.assertEqual(self.apply({"p": b"old"}), {"p": data})

    def test_text_that_starts_with_a_signature_earns_no_note(self) -> None:
        texts = [b"PACK", b"PACKAGE LIST\n1. maps\n", b"PACK\n\n\n\n\t\t\t\t", b"GDPC is a magic\n"]
        new = {f"{n}.txt": text for n, text in enumerate(texts)}
        self.assertNotIn("plain file", self.build({}, new).stderr)

    def test_a_pack_that_godot_wrote(self) -> None:
        real = (samples("pck") / "godot3.2-v1.pck").read_bytes()
        self.round_trip({"p": make_pck({"a.txt": b"hello\n"}, 1)}, {"p": real})
        self.assertEqual(actions(self.element("PackageActions")), [("Add", "data/b.json")])
        self.assertIn(b'{"n":1}', self.payloads().values())
