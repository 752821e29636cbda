"""Format 2 opens the deflate streams of every encoder, and never calls zlib's."""
import struct
import subprocess
import zlib
from typing import Callable

from compacting import ROW_BYTES, CompactTest, edited, make_gzip, make_png, prose
from support import make_zip, needs

TEXT = prose(60_000)  # about 25,000 bytes while it stays closed
NO_DEFLATE = """
#include <unistd.h>
int deflate(void) { _exit(99); }
int deflateInit_(void) { _exit(99); }
int deflateInit2_(void) { _exit(99); }
int compress2(void) { _exit(99); }
"""


def flushed(mode: int, wbits: int) -> Callable[[bytes], bytes]:
    def pack(data: bytes) -> bytes:
        writer = zlib.compressobj(wbits=wbits)
        return b"".join(writer.compress(data[at:at + 9000]) + writer.flush(mode)
                        for at in range(0, len(data), 9000)) + writer.flush()
    return pack


def png_by(compress: Callable[[bytes], bytes], pixels: bytes) -> bytes:
    rows = [b"\0" + pixels[at:at + ROW_BYTES] for at in range(0, len(pixels), ROW_BYTES)]
    stream = compress(b"".join(rows))
    chunks = [(b"IHDR", struct.pack(">IIB4x", ROW_BYTES, len(rows), 8)),
              *((b"IDAT", stream[at:at + 128 * 50]) for at in range(0, len(stream), 128 * 50)),
              (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks)


class Encoders(CompactTest):
    def assert_opens(self, limit: int, name: str, pack: Callable[[bytes], bytes]) -> None:
        self.assert_costs_under(limit, {name: pack(TEXT)}, {name: pack(edited(TEXT))})

    def by(self, command: str) -> Callable[[bytes], bytes]:
        def pack(data: bytes) -> bytes:
            (self.dir / "plain").write_bytes(data)
            return subprocess.run([*command.split(), "plain"], cwd=self.dir, check=True,
                                  capture_output=True).stdout
        return pack

    def assert_levels_open(self, limit: int, command: str, *levels: int) -> None:
        for level in levels:
            with self.subTest(level):
                self.assert_opens(limit, "a.gz", self.by(command.format(level)))

    def test_flushed_streams(self) -> None:
        for mode in zlib.Z_PARTIAL_FLUSH, zlib.Z_SYNC_FLUSH, zlib.Z_FULL_FLUSH:
            with self.subTest(mode):
                self.assert_opens(400, "a.gz", flushed(mode, 31))

    def test_a_flushed_png(self) -> None:
        self.assert_opens(400, "a.png", lambda data: png_by(flushed(zlib.Z_SYNC_FLUSH, 15), data))

    @needs("gzip")
    def test_gnu_gzip(self) -> None:
        self.assert_levels_open(300, "gzip -nc -{}", 1, 9)

    @needs("pigz")
    def test_pigz(self) -> None:
        self.assert_levels_open(400, "pigz -nc -b 32 -{}", 6)

    @needs("7z")
    def test_7_zip(self) -> None:
        self.assert_levels_open(1200, "7z a -tgzip -so -mx{} a.gz", 1, 5, 9)

    @needs("libdeflate-gzip")
    def test_libdeflate(self) -> None:
        self.assert_levels_open(2000, "libdeflate-gzip -c -{}", 1, 6, 12)

    @needs("zopfli")
    def test_zopfli(self) -> None:
        self.assert_levels_open(1200, "zopfli -c --i{}", 1)
        compress = self.by("zopfli -c --i1 --zlib")
        self.assert_opens(1200, "a.png", lambda data: png_by(compress, data))

    def test_zlibs_deflate_is_never_called(self) -> None:
        without = self.with_other_zlib(NO_DEFLATE)
        old, new = ({"a.zip": make_zip({"text": data, "inner.gz": make_gzip(data[::-1])}),
                     "a.png": make_png(data.upper())} for data in (TEXT, edited(TEXT)))
        self.build(old, new, "--format", "1", env=without, status=99)
        self.assert_costs_under(1000, old, new)
        usual = self.patch()
        self.build(old, new, env=without)
        self.assertEqual(self.patch(), usual)
        self.fresh("install", old)
        self.shipdiff("apply", "patch", "install", env=without)
        self.assert_tree("install", new)
