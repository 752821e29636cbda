"""What the tests of compact patches share: the levels, and files with something compressed inside."""
import random
import struct
import subprocess
import zlib
from typing import Any

from patching import PatchTest
from support import Tree

LEVELS = {"Compact": "--compact", "CompactMax": "--compact=max"}
ROW_BYTES = 250  # of a PNG


def prose(size: int, seed: int = 0) -> bytes:
    """It deflates to about half, so a patch that cannot see inside it is large."""
    rng = random.Random(seed)
    words = [bytes(rng.choices(range(97, 123), k=rng.randint(3, 9))) for _ in range(2000)]
    return b" ".join(rng.choices(words, k=size // 4))[:size]


def edited(data: bytes) -> bytes:
    """A row comes in so early that all of the compressed form changes, and another goes."""
    middle = len(data) // 2
    return data[:100] + b"EDIT " * (ROW_BYTES // 5) + data[100:middle] + data[middle + ROW_BYTES:]


def make_png(pixels: bytes, chunk_bytes: int = 8192) -> bytes:
    """In grey, with the stream split over several chunks as libpng splits it."""
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = [b"\0" + pixels[at:at + ROW_BYTES] for at in range(0, len(pixels), ROW_BYTES)]
    stream = zlib.compress(b"".join(rows), 9)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIB4x", ROW_BYTES, len(rows), 8))
            + b"".join(chunk(b"IDAT", stream[at:at + chunk_bytes])
                       for at in range(0, len(stream), chunk_bytes)) + chunk(b"IEND", b""))


def make_gzip(data: bytes) -> bytes:
    compressor = zlib.compressobj(wbits=31)
    return compressor.compress(data) + compressor.flush()


class CompactTest(PatchTest):
    """`patch` is a file, built at `level`."""

    level = "--compact"

    def build(self, old: Tree, new: Tree, *options: Any,
              **run: Any) -> "subprocess.CompletedProcess[str]":
        (self.dir / "patch").unlink(missing_ok=True)
        return super().build(old, new, self.level, *options, **run)

    def patch(self) -> bytes:
        return (self.dir / "patch").read_bytes()

    def assert_costs_under(self, limit: int, old: Tree, new: Tree, *options: Any) -> None:
        self.round_trip(old, new, *options)
        self.assertLess(len(self.patch()), limit)
