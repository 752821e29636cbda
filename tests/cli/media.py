"""Small pictures, textures and sounds, written from their specifications."""
import ctypes
import math
import struct
import tempfile
import zlib
from typing import Sequence

RATE = 8000


def png_chunk(kind: bytes, body: bytes = b"") -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(row: bytes, before: bytes = b"", after: bytes = b"", *, bits: int = 8, channels: int = 4,
        level: int = 6) -> bytes:
    """One row high, with chunks before and after its pixels."""
    header = struct.pack(">IIBB3x", len(row) * 8 // bits // channels, 1, bits, 4 * channels - 10)
    return (b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", header) + before
            + png_chunk(b"IDAT", zlib.compress(b"\0" + row, level)) + after + png_chunk(b"IEND"))


def apng(second: bytes, delay: int = 1) -> bytes:
    def control(number: int) -> bytes:
        return png_chunk(b"fcTL", struct.pack(">5IHH2x", number, 1, 1, 0, 0, delay, 100))
    frame = png_chunk(b"fdAT", struct.pack(">I", 2) + zlib.compress(b"\0" + second))
    return png(b"rgba", png_chunk(b"acTL", struct.pack(">II", 2, 0)) + control(0),
               control(1) + frame)


def gif(*colours: bytes, comment: bytes = b"-") -> bytes:
    frames = (b",\0\0\0\0\1\0\1\0\x80" + colour * 2 + b"\2\2D\1\0" for colour in colours)
    return (b"GIF89a\1\0\1\0\0\0\0!\xfe" + bytes([len(comment)]) + comment + b"\0"
            + b"".join(frames) + b";")


def jpeg(shade: int = 0, orientation: int = 1, comment: bytes = b"") -> bytes:
    """One grey block, in 64 shades."""
    def segment(marker: int, body: bytes) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIH6x", 8, 1, 0x112, 3, 1, orientation)
    one_code = b"\1" + bytes(15)
    return (b"\xff\xd8" + segment(0xE1, exif) + segment(0xFE, comment)
            + segment(0xDB, b"\0" + b"\x08" * 64) + segment(0xC0, b"\x08\0\x08\0\x08\1\1\x11\0")
            + segment(0xC4, b"\0" + one_code + b"\7\x10" + one_code + b"\0")
            + segment(0xDA, b"\1\1\0\0\x3f\0") + bytes([64 + shade]) + b"\x7f\xff\xd9")


def bmp(bgr: bytes, padding: bytes = b"\0") -> bytes:
    return struct.pack("<2sI4xIIiiHH24x", b"BM", 58, 54, 40, 1, 1, 1, 24) + bgr + padding


def tga(bgra: bytes, left: int = 0, run: bool = False) -> bytes:
    header = struct.pack("<2xB5x4HBB", 10 if run else 2, left, 0, 2, 1, 32, 8)
    return header + (b"\x81" + bgra if run else bgra * 2)


def riff_chunk(kind: bytes, body: bytes) -> bytes:
    return kind + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def webp(*colours: bytes, extra: bytes = b"") -> bytes:
    """One lossless pixel for each frame."""
    def frame(rgba: bytes) -> bytes:
        codes = sum((5 | rgba[channel] << 3) << 11 * at for at, channel in enumerate((1, 0, 2, 3)))
        bits = 1 << 28 | (codes | 1 << 44) << 35
        return riff_chunk(b"VP8L", b"/" + bits.to_bytes(12, "little"))
    body = frame(colours[0])
    if len(colours) > 1:
        body = (riff_chunk(b"VP8X", b"\x12" + bytes(9)) + riff_chunk(b"ANIM", bytes(6))
                + b"".join(riff_chunk(b"ANMF", bytes(16) + frame(rgba)) for rgba in colours))
    return riff_chunk(b"RIFF", b"WEBP" + body + extra)


def dds(data: bytes, code: bytes = b"", *, dxgi: int = 0, masks: Sequence[int] = (0,) * 5,
        size: int = 4, levels: int = 1, writer: bytes = b"") -> bytes:
    """`masks` begins with the bits of a pixel."""
    code = b"DX10" if dxgi else code
    header = struct.pack("<4s7I44sII4s5II16x", b"DDS ", 124, 0x21007, size, size, 0, 0, levels,
                         writer, 32, 4 if code else 0x41, code, *masks, 0x1000)
    return header + struct.pack("<5I", dxgi, 3, 0, 1, 0) * bool(dxgi) + data


def ktx_keys(keys: dict[str, str]) -> bytes:
    pairs = [f"{key}\0{value}\0".encode() for key, value in keys.items()]
    return b"".join(struct.pack("<I", len(pair)) + pair + bytes(-len(pair) % 4) for pair in pairs)


def ktx(opengl: int, *levels: bytes, size: int = 4, **keys: str) -> bytes:
    pairs = ktx_keys(keys)
    return (b"\xabKTX 11\xbb\r\n\x1a\n"
            + struct.pack("<13I", 0x04030201, 0, 1, 0, opengl, 0, size, size, 0, 0, 1, len(levels),
                          len(pairs))
            + pairs + b"".join(struct.pack("<I", len(level)) + level for level in levels))


def ktx2(vulkan: int, *levels: bytes, size: int = 4, zstd: bool = False, **keys: str) -> bytes:
    pairs, start = ktx_keys(keys), 80 + 24 * len(levels)
    index, data = b"", b""
    for level in levels:
        frame = b"\x28\xb5\x2f\xfd\0\0" + (len(level) << 3 | 1).to_bytes(3, "little")
        stored = frame * zstd + level
        index += struct.pack("<3Q", start + len(pairs) + len(data), len(stored), len(level))
        data += stored
    return (b"\xabKTX 20\xbb\r\n\x1a\n"
            + struct.pack("<13I16x", vulkan, 1, size, size, 0, 0, 1, len(levels), 2 * zstd, 0, 0,
                          start, len(pairs)) + index + pairs + data)


def tone(seconds: float, level: float = 0.25, hertz: int = 1000) -> bytes:
    samples = [round(32767 * level * math.sin(2 * math.pi * hertz * i / RATE))
               for i in range(round(seconds * RATE))]
    return struct.pack(f"<{len(samples)}h", *samples)


def wav(samples: bytes, rate: int = RATE, extra: bytes = b"") -> bytes:
    form = riff_chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, rate, 2 * rate, 2, 16))
    return riff_chunk(b"RIFF", b"WAVE" + form + extra + riff_chunk(b"data", samples))


def encoded(samples: bytes, sndfile_format: int) -> bytes:
    """Written by libsndfile, under its number for a container and a coding."""
    library, writing = ctypes.CDLL("libsndfile.so.1"), 0x20
    library.sf_open.restype = ctypes.c_void_p
    info = ctypes.create_string_buffer(struct.pack("q5i4x", 0, RATE, 1, sndfile_format, 0, 0))
    with tempfile.NamedTemporaryFile() as file:
        sound = ctypes.c_void_p(library.sf_open(file.name.encode(), writing, info))
        library.sf_write_short(sound, samples, ctypes.c_int64(len(samples) // 2))
        library.sf_close(sound)
        return file.read()
