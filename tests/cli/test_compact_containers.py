"""Format 2 opens every kind of container that the studio knows, and describes it in few bytes."""
import io
import random
import zipfile
from typing import Callable

from compacting import CompactTest, edited, make_gzip, prose
from test_asar import make_asar
from test_compact_lz4 import bundle
from test_godot import make_game, make_pack
from test_tar_packages import make_tar
from test_unreal import make_pak

Members = dict[str, bytes]
TEXT = prose(40_000)


def make_zip(members: Members,
             methods: Callable[[str], int] = lambda name: zipfile.ZIP_DEFLATED) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, methods(name))
    return out.getvalue()


HOLDERS: dict[str, Callable[[Members], bytes]] = {
    "asar": make_asar,
    "tar": lambda members: make_tar(*((name, data, {}) for name, data in members.items())),
    "pck 3": lambda members: make_pack(members.items(), 3),
    "pck 4": lambda members: make_pack(members.items(), 4),
    "pck in a program": lambda members: make_game(members, "elf 64"),
    "unreal, stored": lambda members: make_pak(members, level=0),
    "zip with bzip2": lambda members: make_zip(
        members, lambda name: zipfile.ZIP_BZIP2 if name == "first" else zipfile.ZIP_STORED),
}


class Containers(CompactTest):
    def assert_opens(self, limit: int, make: Callable[[bytes], bytes], text: bytes = TEXT) -> None:
        self.assert_costs_under(limit, {"x": make(text)}, {"x": make(edited(text))})

    def test_a_compressed_file_opens_in_any_package(self) -> None:
        for name, hold in HOLDERS.items():
            with self.subTest(name):
                self.assert_opens(900, lambda text: hold(
                    {"first": b"one", "text.gz": make_gzip(text), "last": b"two"}))

    def test_unreals_zlib_blocks_open(self) -> None:
        for version in 8, 11:
            with self.subTest(version=version):
                self.assert_opens(1500, lambda text: make_pak({"a": b"one", "b": text}, version),
                                  prose(150_000))

    def test_a_bundle_opens_behind_a_prefix(self) -> None:
        self.assert_opens(700, lambda text: bytes(range(1, 33)) + bundle(text, 9))

    def test_members_that_only_shift_cost_next_to_nothing(self) -> None:
        rng = random.Random(1)
        others = {f"{i}{'x' * rng.randrange(30)}": rng.randbytes(rng.randrange(1, 90))
                  for i in range(3000)}
        for name, hold in ("zip", make_zip), ("pck", HOLDERS["pck 3"]):
            with self.subTest(name):
                self.assert_costs_under(600, {"x": hold({"!": b"short", **others})},
                                        {"x": hold({"!": rng.randbytes(99), **others})})

    def test_a_container_past_the_frame_limit_still_opens(self) -> None:
        self.assert_opens(1200, lambda text: bytes(17 << 20) + make_zip({"text": text}))
