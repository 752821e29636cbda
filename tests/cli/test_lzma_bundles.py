"""A compact patch sees into Unity's LZMA blocks, whichever encoder made them."""
import lzma
import random
import shutil
import struct
import subprocess
import unittest
from typing import Callable

from compacting import CompactTest, edited, prose
from support import read_tree, samples

Encoder = Callable[[bytes], bytes]


def asset(size: int) -> bytes:
    """Text, records and runs, so that every kind of token is chosen somewhere."""
    rng = random.Random(size)
    records = b"".join(struct.pack("<IHH", n // 3, rng.randrange(4), rng.randrange(300))
                       + bytes(rng.choice([0, 0, 0, 4, 90])) for n in range(size // 60))
    return prose(size // 2) + records


def bundle(plain: bytes, encoder: Encoder) -> dict[str, bytes]:
    block = encoder(plain)
    directory = (bytes(16) + struct.pack(">iIIH", 1, len(plain), len(block), 0x41)
                 + struct.pack(">iqqI", 1, 0, len(plain), 0) + b"CAB-0123.resS\0")
    start, body = b"UnityFS\0\0\0\0\x065.x.x\x002019.4.0f1\0", directory + block
    return {"a.bundle": start + struct.pack(">qIII", len(start) + 20 + len(body), len(directory),
                                            len(directory), 0x40) + body}


def liblzma(**options: int) -> Encoder:
    def encode(plain: bytes) -> bytes:
        alone = lzma.compress(plain, lzma.FORMAT_ALONE,
                              filters=[{"id": lzma.FILTER_LZMA1, "dict_size": 1 << 19, **options}])
        return alone[:5] + alone[13:]
    return encode


class LzmaBundles(CompactTest):
    def assert_edit_costs_under(self, limit: int, encoder: Encoder, size: int = 100_000) -> None:
        plain = asset(size)
        self.assert_costs_under(limit, bundle(plain, encoder), bundle(edited(plain), encoder))

    def test_liblzma_needs_no_corrections(self) -> None:
        self.assert_edit_costs_under(350, liblzma())

    def test_content_far_longer_than_the_dictionary(self) -> None:
        self.assert_edit_costs_under(350, liblzma(dict_size=4096), 300_000)

    def test_other_properties(self) -> None:
        self.assert_edit_costs_under(350, liblzma(lc=1, lp=3, pb=4))

    @unittest.skipUnless(shutil.which("7zz"), "needs 7-Zip")
    def test_the_sdk_needs_no_corrections(self) -> None:
        def encode(plain: bytes) -> bytes:
            archive = self.dir / "a.7z"
            archive.unlink(missing_ok=True)
            subprocess.run(["7zz", "a", "-si", "-m0=LZMA:d=64k:fb=64", "-mmt=1", "-mhc=off",
                            "-mf=off", archive], input=plain, capture_output=True, check=True)
            data = archive.read_bytes()
            return b"\x5d\0\0\1\0" + data[32:32 + int.from_bytes(data[12:20], "little")]
        self.assert_edit_costs_under(350, encode)

    def test_an_unknown_encoder_is_corrected(self) -> None:
        encoder = liblzma(nice_len=20, mf=lzma.MF_HC4, depth=8)
        self.assert_edit_costs_under(len(encoder(asset(100_000))) // 3, encoder)

    def test_any_settings_come_back(self) -> None:
        rng = random.Random(1)
        old, new = {}, {}
        for n in range(24):
            encoder = liblzma(lc=rng.randrange(3), lp=rng.randrange(3), pb=rng.randrange(5),
                              mode=rng.choice([lzma.MODE_FAST, lzma.MODE_NORMAL]),
                              mf=rng.choice([lzma.MF_HC3, lzma.MF_BT2, lzma.MF_BT4]),
                              nice_len=rng.randint(4, 273), dict_size=4096)
            plain = rng.randbytes(n % 5 + 1) + asset(rng.choice([0, 100, 9000]))
            old[str(n)] = bundle(b"old", encoder)["a.bundle"]
            new[str(n)] = bundle(plain, encoder)["a.bundle"]
        self.round_trip(old, new)

    def test_an_odd_stream_ships_as_it_is(self) -> None:
        plain, encoder = asset(5000), liblzma()
        stream = encoder(edited(plain))
        odd = [stream + b"\0", stream[:-1], stream[:-1] + bytes([stream[-1] ^ 1]), stream[:500],
               stream[:3], b"\xff" + stream[1:]]
        self.round_trip(bundle(plain, encoder),
                        {str(n): bundle(edited(plain), lambda _: block)["a.bundle"]
                         for n, block in enumerate(odd)})

    def test_unity_2019(self) -> None:
        old, new = ({"ui": (samples("bundles") / f"u2019.4-lzma-ui-{side}.bundle").read_bytes()}
                    for side in ("old", "new"))
        self.assert_costs_under(400, old, new)

    def test_unity_5(self) -> None:
        pair = samples("engines") / "unity-lzma"
        self.assert_costs_under(30_000, read_tree(pair / "old"), read_tree(pair / "new"))
