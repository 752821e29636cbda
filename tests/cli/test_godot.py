"""Godot's packs of format 3 and 4, packs in executables, removals and repeated names."""
import hashlib
import struct
from typing import Iterable, Optional

from cli.packaged import HELD, NEW, OLD, Members, PackageTest
from support import make_zip
from cli.test_engine_packages import make_pck, overwritten, padded, read_pck

Records = Iterable[tuple[str, Optional[bytes]]]  # None is a removal


def make_pack(records: Records, version: int = 3, start: int = 0, relative: bool = True) -> bytes:
    """To lie at `start` in its file."""
    paths, contents = zip(*((padded(name.encode(), 4), data) for name, data in records))
    directory_size = 4 + sum(len(path) + (40 if version > 1 else 36) for path in paths)
    first = {1: 84 + directory_size, 2: 96 + directory_size}.get(version, 104)
    first += -(start + first) % 16
    body, directory = b"", struct.pack("<I", len(paths))
    for path, data in zip(paths, contents):
        offset = len(body) + (start + first if version == 1 else 0)
        directory += struct.pack("<I", len(path)) + path
        directory += struct.pack("<QQ", offset, len(data or b""))
        directory += hashlib.md5(data or b"").digest()
        directory += struct.pack("<I", 2 if data is None else 0) if version > 1 else b""
        body += padded(data or b"", 16)
    head = struct.pack("<4s4I", b"GDPC", version, 4, 5, 0)
    if version > 1:
        head += struct.pack("<IQ", 2, first) if relative else struct.pack("<IQ", 0, start + first)
    if version > 2:
        return (head + struct.pack("<Q", first + len(body))).ljust(first, b"\0") + body + directory
    return (head + bytes(64) + directory).ljust(first, b"\0") + body


def read_pack(file: bytes, start: int = 0) -> list[tuple[str, Optional[bytes]]]:
    """Checks each member's alignment and MD5."""
    magic, version, flags, base, at = struct.unpack_from("<4sI12xIQQ", file, start)
    assert magic == b"GDPC"
    base = 0 if version == 1 else base + (start if flags & 2 else 0)
    at = start + {1: 84, 2: 96}.get(version, at) + 4
    records: list[tuple[str, Optional[bytes]]] = []
    for _ in range(struct.unpack_from("<I", file, at - 4)[0]):
        length, = struct.unpack_from("<I", file, at)
        path, offset, size, md5 = struct.unpack_from(f"<{length}sQQ16s", file, at + 4)
        at += length + (40 if version > 1 else 36)
        data = file[base + offset:base + offset + size]
        assert (base + offset) % 16 == 0 and hashlib.md5(data).digest() == md5, path
        records.append((path.rstrip(b"\0").decode(),
                        None if version > 1 and file[at - 4] == 2 else data))
    return records


def make_program(kind: str, appended: int) -> bytes:
    """Of 520 bytes, with a section "pck" for what follows them."""
    names = b"\0.shstrtab\0pck\0"
    if kind == "pe":
        program = b"MZ".ljust(60, b"\0") + struct.pack("<I4sHH12xH18x", 64, b"PE", 0x8664, 2, 16)
        program += struct.pack("<8s32x8s4I16x", b".text", b"pck", 8, 0x2000, appended, 520)
    elif kind == "elf 64":
        program = struct.pack("<40sQ10x3H", b"\x7fELF\2\1\1", 80, 64, 3, 1) + names.ljust(80, b"\0")
        program += struct.pack("<II16xQQ24xII16xQQ24x", 1, 3, 64, len(names), 11, 1, 520, appended)
    elif kind == "elf 32":
        program = struct.pack("<32sI10x3H", b"\x7fELF\1\1\1", 68, 40, 3, 1) + names.ljust(56, b"\0")
        program += struct.pack("<II8xII16xII8xII16x", 1, 3, 52, len(names), 11, 1, 520, appended)
    else:
        program = b"\x7fELF"
    return program.ljust(520, b"\x90")


def make_game(members: Members, kind: str, version: int = 3, relative: bool = True) -> bytes:
    pack = make_pack(members.items(), version, 520, relative)
    pack += bytes(-(len(pack) + 12) % 8)
    return make_program(kind, len(pack) + 12) + pack + struct.pack("<Q4s", len(pack), b"GDPC")


class GodotTest(PackageTest):
    def test_formats_3_and_4(self) -> None:
        for version in 3, 4:
            with self.subTest(version):
                self.assertEqual(
                    self.held(make_pack(OLD.items(), version), make_pack(NEW.items(), version)),
                    make_pack(HELD.items(), version))

    def test_an_upgrade_of_the_engine(self) -> None:
        held = read_pack(self.held(make_pck(OLD, 2), make_pack(NEW.items())))
        self.assertEqual({name.removeprefix("res://"): data for name, data in held}, HELD)

    def test_a_pack_in_an_executable(self) -> None:
        for form in (("elf 64", 3, True), ("elf 32", 1, False), ("pe", 2, False), ("pe", 2, True),
                     ("no sections", 4, True)):
            with self.subTest(form):
                held = self.held(make_game(OLD, *form), make_game(NEW, *form))
                self.assertEqual(dict(read_pack(held, 520)), HELD)
                self.assertEqual(held, make_game(HELD, *form))

    def test_a_pack_that_was_appended_as_it_is(self) -> None:
        for version in 1, 2:
            packs = (make_pck(members, version) for members in (OLD, NEW))
            held = self.held(*(b"\x7fELF".ljust(64) + pack + struct.pack("<Q4s", len(pack), b"GDPC")
                               for pack in packs))
            self.assertEqual(read_pck(held[64:]), HELD)

    def test_an_executable_that_is_compressed_in_a_zip(self) -> None:
        old, new = (make_zip({"game.exe": make_game({"a": data}, "pe")}) for data in (b"1", b"2"))
        self.assertIn("M game.exe/a", self.changes(old, new))

    def test_a_change_to_the_program_alone_ships(self) -> None:
        old = make_game(OLD, "pe")
        new = old.replace(b"\x90" * 9, b"\xcc" * 9, 1)
        self.assertEqual(self.shipped(old, new), new)

    def test_two_executables_as_sides_are_compared_whole(self) -> None:
        old = make_game(OLD, "pe")
        self.tree(".", {"one": old, "two": old.replace(b"\x90" * 9, b"\xcc" * 9, 1)})
        self.assertEqual(self.shipdiff("diff", "one", "two", status=1).stdout, "M\ttwo\n")

    def test_the_last_record_of_a_name_counts(self) -> None:
        for version in 2, 3:
            old = make_pack([("a.cfg", b"second"), *OLD.items()], version)
            new = make_pack([("empty", b"no"), ("a.cfg", None), *NEW.items()], version)
            self.assertEqual(read_pack(self.held(old, new)), list(HELD.items()))

    def test_a_removal_stays_unless_its_file_is_held(self) -> None:
        new = make_pack([("gone.dat", b"x"), *NEW.items(), ("gone.dat", None), ("other", None)])
        self.assertEqual(read_pack(self.held(make_pack(OLD.items()), new)),
                         [*HELD.items(), ("other", None)])

    def test_a_member_of_a_pack_within_a_pack(self) -> None:
        old, new = (make_pack([("dlc.pck", make_pck(members, 2))]) for members in (OLD, NEW))
        (_, inner), = read_pack(self.shipped(old, new, "--exclude", "a.cfg"))
        self.assertEqual(read_pck(inner or b""), {**NEW, "a.cfg": b"one"})

    def test_what_is_not_understood(self) -> None:
        pack, game = make_pack([("a", b"1234")]), make_game({"a": b"1234"}, "pe")
        self.assert_plain(overwritten(pack, 20, 3), "encrypted")
        self.assert_plain(overwritten(pack, 20, 6), "flags 0x4 are not supported")
        self.assert_plain(pack[:-1], "ends within its directory")
        self.assert_plain(overwritten(pack, 36, 0xffffffff), "ends within its directory")
        self.assert_plain(overwritten(pack, 32, 8), "directory overlaps its header")
        self.assert_plain(overwritten(pack, 24, 128), "overlaps the directory")
        self.assert_plain(overwritten(game, len(game) - 12, 99), "no PCK starts where")
        self.assert_plain(overwritten(game, len(game) - 8, 1), "no PCK starts where")
        self.assertNotIn("plain file", self.build({}, {"p": make_program("pe", 0)}).stderr)
