"""The proof that a package differs only in its packing."""
import gzip
import io
import os
import random
import struct
import tarfile
import zipfile
from typing import Any, Optional

import test_unityfs as unity
from support import ProgramTest
from test_asar import make_asar
from test_engine_packages import make_pak
from test_godot import make_game, make_pack
from test_tar_packages import make_tar

MEMBERS = {"first": b"one " * 50, "run.sh": b"two " * 70, "third": b"CONTENT"}
REVERSED = dict(reversed(MEMBERS.items()))
OBJECTS = [unity.text(name, data) for name, data in MEMBERS.items()]


class Pipe(io.BytesIO):
    """Makes zipfile write data descriptors."""

    def seek(self, *_: Any) -> int:
        raise OSError


def zipped(members: dict[str, bytes], method: int, year: int, out: io.BytesIO) -> bytes:
    with zipfile.ZipFile(out, "w") as archive:
        archive.comment = b"COMMENT"
        for name, data in members.items():
            info = zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0))
            info.comment, info.external_attr = b"REMARK", 0o100644 << 16
            info.extra = struct.pack("<HHBIHH5s", 0x5455, 5, 1, year, 0x7777, 5, b"EXTRA")
            archive.writestr(info, data, method)
    return b"#!STUB\n" + out.getvalue()


def tarred(members: dict[str, bytes], time: float, **fields: Any) -> bytes:
    fields = {"mtime": time, "uname": "owner", "pax_headers": {"comment": "PAX"}, **fields}
    return make_tar((".", b"", {"type": tarfile.DIRTYPE, "mtime": int(time)}),
                    *((name, data, fields) for name, data in members.items()))


def gzipped(level: int, time: int) -> bytes:
    out = io.BytesIO()
    with gzip.GzipFile("NAME", "w", level, out, time) as file:
        file.write(b"".join(MEMBERS.values()) * 400)
    return out.getvalue()


# Two packings, and runs of bytes in the second that matter.
KINDS = {
    "zip": (zipped(MEMBERS, zipfile.ZIP_DEFLATED, 2001, Pipe()),
            zipped(REVERSED, zipfile.ZIP_STORED, 2002, io.BytesIO()),
            [b"#!STUB\n", b"COMMENT", b"REMARK", b"EXTRA", b"\xa4\x81", b"run.sh"]),
    "tar": (tarred(MEMBERS, 1.5), tarred(REVERSED, 2000.25), [b"PAX", b"CONTENT"]),
    "pak": (make_pak(MEMBERS), make_pak(REVERSED), [b"CONTENT", b"run.sh"]),
    **{f"pck{version}": (make_pack(MEMBERS.items(), version), make_pack(REVERSED.items(), version),
                         [struct.pack("<3I", 4, 5, 0), b"CONTENT"]) for version in (1, 2, 3)},
    "exe": (make_game(MEMBERS, "elf"), make_game(REVERSED, "elf"),
            [make_game(MEMBERS, "elf")[:520], struct.pack("<3I", 4, 5, 0)]),
    "asar": (make_asar(MEMBERS), make_asar(REVERSED, indent=1),
             [b"executable", b"SHA256", b"CONTENT"]),
    "bundle": (unity.bundle(OBJECTS, unity.LZMA), unity.bundle(OBJECTS, 0),
               [b"5.x.x", b"2019.4.0f1", b"\0\0\0\4CAB-0123", unity.serialize(OBJECTS)]),
    "gz": (gzipped(9, 1), gzipped(0, 2), [b"NAME", b"CONTENT"]),
}


class RepackedTest(ProgramTest):
    def marks(self, pairs: dict[str, tuple[bytes, bytes]]) -> dict[str, Optional[str]]:
        for side, name in enumerate(("old", "new")):
            self.tree(name, {path: pair[side] for path, pair in pairs.items()})
        return {record["path"]: record.get("cosmetic")
                for record in self.diff_records("old", "new", "--explain")
                if record["path"] in pairs}

    def test_compression_order_and_times_are_cosmetic(self) -> None:
        self.assertEqual(self.marks({kind: (old, new) for kind, (old, new, _) in KINDS.items()}),
                         dict.fromkeys(KINDS, "repacked"))

    def test_one_meaningful_byte_is_never_cosmetic(self) -> None:
        first = int(os.environ.get("SHIPDIFF_SEED", 1))
        pairs = {}
        for seed in range(first, first + int(os.environ.get("SHIPDIFF_SEEDS", 40))):
            chance = random.Random(seed)
            for kind, (old, new, runs) in KINDS.items():
                run = chance.choice(runs)
                at = chance.choice((new.index(run), new.rindex(run))) + chance.randrange(len(run))
                changed = bytes([new[at] ^ 1 << chance.randrange(8)])
                pairs[f"{kind}-{seed}-{at}"] = old, unity.overwritten(new, at, changed)
        self.assertEqual(self.marks(pairs), dict.fromkeys(pairs))

    def test_what_members_do_not_show_still_matters(self) -> None:
        pairs = {field: (tarred(MEMBERS, 1), tarred(MEMBERS, 1, **{field: value}))
                 for field, value in (("uid", 7), ("gname", "staff"), ("mode", 0o664))}
        pairs["removal"] = make_pack(MEMBERS.items()), make_pack([*MEMBERS.items(), ("x", None)])
        pairs["trailer"] = make_pak(MEMBERS), make_pak(MEMBERS) + b"more"
        for name, kind, at in (("needed version", "zip", len(b"#!STUB\nPK34")),
                               ("stated size", "bundle", 36), ("block flag", "bundle", 77)):
            old, new, _ = KINDS[kind]
            pairs[name] = old, unity.overwritten(new, at, bytes([new[at] ^ 0x80]))
        whole = gzipped(9, 1)
        pairs["gzip"] = whole, whole + gzip.compress(b"hidden") + whole
        self.assertEqual(self.marks(pairs), dict.fromkeys(pairs))
