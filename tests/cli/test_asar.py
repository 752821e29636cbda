"""Electron's asar as a package, against a writer of the tests' own."""
import hashlib
import json
import struct
from typing import Any, Mapping

from packaged import HELD, NEW, OLD, PackageTest
from support import make_zip

BLOCK = 4 << 20


def integrity(data: bytes) -> dict[str, Any]:
    blocks = [hashlib.sha256(data[at:at + BLOCK]).hexdigest()
              for at in range(0, len(data) + 1, BLOCK)]
    return {"algorithm": "SHA256", "hash": hashlib.sha256(data).hexdigest(), "blockSize": BLOCK,
            "blocks": blocks}


def framed(text: str, body: bytes = b"") -> bytes:
    size, padding = len(text.encode()), -len(text.encode()) % 4
    return (struct.pack("<4I", 4, size + padding + 8, size + padding + 4, size) + text.encode()
            + bytes(padding) + body)


def make_asar(members: Mapping[str, Any], **style: Any) -> bytes:
    """A member is its bytes, or a whole record. Those named *.sh are executable."""
    root: dict[str, Any] = {"files": {}}
    body = b""
    for path, record in members.items():
        *folders, name = path.split("/")
        folder = root
        for part in folders:
            folder = folder["files"].setdefault(part, {"files": {}})
        if isinstance(record, bytes):
            data, record = record, {"size": len(record), "offset": str(len(body)),
                                    "integrity": integrity(record)}
            record.update({"executable": True} if name.endswith(".sh") else {})
            body += data
        folder["files"][name] = record
    style = style or {"separators": (",", ":"), "ensure_ascii": False}
    return framed(json.dumps(root, **style), body)


def read_asar(asar: bytes) -> dict[str, bytes]:
    """The files at its top. Checks their integrity."""
    base, size = struct.unpack_from("<4xI4xI", asar)
    files = {}
    for name, record in json.loads(asar[16:16 + size])["files"].items():
        start = 8 + base + int(record["offset"])
        files[name] = asar[start:start + record["size"]]
        assert record["integrity"] == integrity(files[name]), name
    return files


def unpacked(data: bytes) -> dict[str, Any]:
    return {"size": len(data), "unpacked": True, "integrity": integrity(data)}


ODD = {"run.sh": b"#!/bin/sh", "void": {"files": {}}, "lib/l": {"link": "a.cfg"},
       "lib/x.node": unpacked(b"native"), 'files/"link":{': b"odd", "地图": {"link": 'q"}'}}


class AsarTest(PackageTest):
    def test_all_kinds_of_record_stay_when_members_are_held(self) -> None:
        self.assertEqual(self.held(make_asar({**ODD, **OLD}), make_asar({**ODD, **NEW})),
                         make_asar({**ODD, **HELD}))

    def test_a_header_in_another_style(self) -> None:
        old, new = (make_asar({**ODD, **files}, indent=1, sort_keys=True) for files in (OLD, NEW))
        self.assertEqual(self.changes(old, new), ["M a.cfg", "D gone.dat", "A maps/e1.bsp"])

    def test_links_and_unpacked_files_are_members(self) -> None:
        changed = {**ODD, "lib/l": {"link": "run.sh"}, "lib/x.node": unpacked(b"NATIVE"), "n": b""}
        old, new = make_asar(ODD), make_asar(changed)
        self.assertEqual(self.changes(old, new), ["M lib/l", "M lib/x.node", "A n"])
        self.assertEqual(self.shipped(old, new, "--exclude", "l", "--exclude", "x.node"),
                         make_asar({**ODD, "n": b""}))

    def test_the_executable_bit_is_a_change(self) -> None:
        old = make_asar({"a.sh": b"1"})
        self.assertRegex(*self.changes(old, old.replace(b"true", b"null")), " a.sh$")

    def test_a_composed_member_gets_new_hashes(self) -> None:
        old, new, held = (make_asar({"big": bytes(BLOCK), **files}) for files in (OLD, NEW, HELD))
        before, after = ({"p": make_asar({"in": inner, "z": b"z"})} for inner in (old, new))
        self.build(before, after, "--exclude", "a.cfg", "--exclude", "gone.dat")
        self.assertEqual([read_asar(payload) for payload in self.payloads().values()],
                         [{"in": held, "z": b"z"}])

    def test_one_that_ends_in_a_zip(self) -> None:
        last = {"last.zip": make_zip({"x": b"x"})}
        held = self.held(make_asar({**OLD, **last}), make_asar({**NEW, **last}))
        self.assertEqual(held, make_asar({**NEW, "a.cfg": b"one", **last, "gone.dat": b"gone"}))

    def test_what_is_not_understood(self) -> None:
        asar = make_asar({"a": b"1234"})
        self.assert_plain(asar[:-1], "runs past the end")
        self.assert_plain(asar[:40], "ends within its directory")
        self.assert_plain(framed('{"files":{'), "is not JSON")
        self.assert_plain(framed('{"files":{"a":{"files":{}},"a":{"files":{}}}}'), "duplicate")
        self.assert_plain(framed("[]"), 'has no "files"')
        self.assert_plain(make_asar({"..": b""}), "the member name")
        self.assert_plain(make_asar({"a": b"12", "b": {"size": 2, "offset": "1"}, "c": b"3"}),
                          "overlaps")
        for record in 7, {"size": -1, "offset": "0"}, {"size": 0, "offset": "-1"}, {"link": 1}:
            self.assert_plain(make_asar({"a": record}), 'the record of "a" is not understood')
