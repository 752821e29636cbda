"""Pictures, textures and sounds: their summaries, and which changes to them are cosmetic."""
import os
import random
import struct
from typing import Any, Callable

from cli.media import (RATE, apng, bmp, dds, encoded, gif, jpeg, ktx, ktx2, png, png_chunk,
                       riff_chunk, tga, tone, wav, webp)
from support import ProgramTest

Pairs = dict[str, tuple[bytes, bytes]]
RGBA8, DXT1_RED = 0x8058, b"\0\xf8" + bytes(6)


class MediaTest(ProgramTest):
    def write(self, pairs: Pairs) -> None:
        for side, name in enumerate(("old", "new")):
            self.tree(name, {path: pair[side] for path, pair in pairs.items()})

    def explain(self, field: str, pairs: Pairs) -> dict[str, Any]:
        self.write(pairs)
        return {row["path"]: row.get(field) for row in self.diff_records("old", "new", "--explain")}

    def assert_summaries(self, cases: dict[str, tuple[bytes, bytes]]) -> None:
        """Each pair is under the summary that it should get."""
        found = self.explain("summary", {str(i): pair for i, pair in enumerate(cases.values())})
        self.assertEqual([found[str(i)] for i in range(len(cases))], list(cases))

    def patch(self, old: bytes, new: bytes, name: str = "file") -> str:
        self.write({name: (old, new)})
        return self.shipdiff("diff", "old", "new", "--patch", status=1).stdout


class PictureTest(MediaTest):
    def test_other_codings_and_remarks_are_cosmetic(self) -> None:
        offsets = png_chunk(b"grAb", bytes(8))
        pairs = {
            "level.png": (png(b"rgba" * 9, offsets), png(b"rgba" * 9, offsets, level=0)),
            "text.png": (png(b"rgba"), png(b"rgba", png_chunk(b"tEXt", b"Software\0x"))),
            "opaque.png": (png(b"rgb\xff"), png(b"rgb", channels=3)),
            "widened.png": (png(b"rgba"), png(b"rrggbbaa", bits=16)),
            "a.gif": (gif(b"abc", b"def"), gif(b"abc", b"def", comment=b"new")),
            "a.jpg": (jpeg(), jpeg(comment=b"new")),
            "a.bmp": (bmp(b"abc"), bmp(b"abc", b"x")),
            "a.tga": (tga(b"bgra"), tga(b"bgra", run=True)),
            "a.webp": (webp(b"rgba"), webp(b"rgba", extra=riff_chunk(b"XMP ", b"new"))),
            "a.dds": (dds(DXT1_RED, b"DXT1"), dds(DXT1_RED, b"DXT1", writer=b"IMAGEMAGICK")),
            "a.ktx": (ktx(RGBA8, bytes(64)), ktx(RGBA8, bytes(64), KTXwriter="new")),
            "a.ktx2": (ktx2(37, bytes(64)), ktx2(37, bytes(64), KTXwriter="new"))}
        self.assertEqual(self.explain("cosmetic", pairs), dict.fromkeys(pairs, "pixels"))

    def test_what_differs_besides_the_pixels_is_named(self) -> None:
        def with_chunk(kind: bytes, body: bytes) -> tuple[bytes, bytes]:
            return png(b"rgba"), png(b"rgba", png_chunk(kind, body))
        same = "the same pixels"
        self.assert_summaries({
            f"{same}; changed: grAb offsets": with_chunk(b"grAb", bytes(8)),
            f"{same}; changed: gamma": with_chunk(b"gAMA", bytes(4)),
            f"{same}; changed: colour profile": with_chunk(b"iCCP", b"x\0\0"),
            f"{same}; changed: chunk npTc": with_chunk(b"npTc", b"nine"),
            f"{same}; changed: EXIF orientation": (jpeg(), jpeg(orientation=6)),
            f"{same}; changed: bytes after the end": (png(b"rgba"), png(b"rgba") + b"save"),
            f"{same}; changed: KTXswizzle, bytes after the end":
                (ktx2(37, bytes(64)), ktx2(37, bytes(64), KTXswizzle="bgra") + b"save"),
            f"{same}; changed: damage": (png(b"rgba"), png(b"rgba")[:-1] + b"x"),
            f"{same}; other bytes differ": (png(b"rgba"), webp(b"rgba")),
            f"{same}; colours under transparent pixels differ": (webp(b"abc\0"), webp(b"xyz\0")),
            f"{same} at 8 of 16 bits; the lower bits differ":
                (png(b"r1g1b1a1", bits=16), png(b"r2g1b1a1", bits=16)),
            f"{same} in the first frame; changed: frames": (apng(b"abcd"), apng(b"wxyz")),
            f"{same} in the first frame; changed: later frames":
                (webp(b"rgba", b"abcd"), webp(b"rgba", b"wxyz")),
            f"{same}; changed: other mips or layers":
                (ktx2(37, bytes(64), b"a" * 16), ktx2(37, bytes(64), b"b" * 16))})
        self.assertEqual([row for row in self.diff_records("old", "new", "--explain")
                          if "cosmetic" in row], [])

    def test_damage_that_a_decoder_forgives_is_not_cosmetic(self) -> None:
        def with_swap(file: bytes, old: bytes, new: bytes) -> tuple[bytes, bytes]:
            return file, file.replace(old, new, 1)
        pairs = {"no table.jpg": with_swap(jpeg(5), b"\0" + b"\x08" * 64, b"\1" + b"\x08" * 64),
                 "exif.jpg": with_swap(jpeg(orientation=6), b"MM\0*", b"MM\0+"),
                 "grey.tga": with_swap(tga(b"bgra"), b"\2", b"\3")}
        self.assertEqual(self.explain("cosmetic", pairs), dict.fromkeys(pairs))

    def test_offsets_are_spelled(self) -> None:
        old, new = (png(b"rgba", png_chunk(b"grAb", struct.pack(">ii", x, 40))) for x in (12, -3))
        self.assertIn("-grAb offsets: 12, 40\n+grAb offsets: -3, 40\n", self.patch(old, new))

    def test_one_meaningful_byte_is_never_cosmetic(self) -> None:
        kinds: dict[str, tuple[int, Callable[[bytes], bytes]]] = {
            "png": (8, png),
            "clear.png": (3, lambda part: png(part + b"\0")),
            "deep.png": (8, lambda part: png(part, bits=16)),
            "grab.png": (8, lambda part: png(b"rgba", png_chunk(b"grAb", part))),
            "frame.png": (4, apng),
            "delay.png": (1, lambda part: apng(b"rgba", part[0])),
            "gif": (6, lambda part: gif(part[:3], part[3:])),
            "jpg": (1, lambda part: jpeg(part[0])),
            "turned.jpg": (1, lambda part: jpeg(orientation=part[0])),
            "bmp": (3, bmp),
            "tga": (5, lambda part: tga(part[:4], part[4])),
            "webp": (4, webp),
            "frames.webp": (8, lambda part: webp(part[:4], part[4:])),
            "dds": (20, lambda part: dds(part, dxgi=28, size=2, levels=2)),
            "float.dds": (16, lambda part: dds(part, dxgi=2, size=1)),
            "ktx": (20, lambda part: ktx(RGBA8, part[:16], part[16:], size=2)),
            "ktx2": (20, lambda part: ktx2(37, part[:16], part[16:], size=2, zstd=True)),
            "wav": (64, wav)}
        chance = random.Random(int(os.environ.get("SHIPDIFF_SEED", 1)))
        pairs = {}
        for kind, (size, make) in kinds.items():
            for turn in range(8):
                part = bytearray(chance.choices(range(64), k=size))
                old = make(bytes(part))
                part[chance.randrange(size)] ^= 1 << chance.randrange(6)
                pairs[f"{turn}.{kind}"] = (old, make(bytes(part)))
        self.assertEqual(self.explain("cosmetic", pairs), dict.fromkeys(pairs))


class TextureTest(MediaTest):
    def test_each_format_decodes_to_its_colour(self) -> None:
        red, half_one = b"\xff\0\0\xff", b"\0\x3c"
        bc7 = 1 << 6 | 0x3FFF << 7 | 0x3FFF << 49 | 3 << 63
        bc6h = 3 | 0x3FF << 5 | 0x3FF << 35
        cases = {
            "565": (dds(b"\0\xf8" * 16, masks=(16, 0xF800, 0x7E0, 0x1F, 0)), red),
            "4444": (dds(b"\x23\x41" * 16, dxgi=115), b"\x11\x22\x33\x44"),
            "bgra": (dds(b"bgra" * 16, dxgi=87), b"rgba"),
            "alpha": (dds(b"a" * 16, dxgi=65), b"\xff\xff\xffa"),
            "half": (dds((half_one + b"\0\x34\0\xbc" + half_one) * 16, dxgi=10), b"\xff@\0\xff"),
            "float": (dds(struct.pack("<4f", 9, 0.25, -1, 1) * 16, dxgi=2), b"\xff@\0\xff"),
            "9e5": (dds(struct.pack("<I", 16 << 27 | 64 << 9 | 256) * 16, dxgi=67), b"\xff@\0\xff"),
            "dxt1": (dds(DXT1_RED, b"DXT1"), red),
            "dxt3": (dds(b"\x44" * 8 + DXT1_RED, b"DXT3"), b"\xff\0\0\x44"),
            "dxt5": (dds(b"a" + bytes(7) + DXT1_RED, b"DXT5"), b"\xff\0\0a"),
            "bc5": (dds(b"r" + bytes(7) + b"g" + bytes(7), b"ATI2"), b"rg\0\xff"),
            "bc5s": (dds(b"\x7f" + bytes(15), b"BC5S"), b"\xff\x80\x80\xff"),
            "bc6h": (dds(bc6h.to_bytes(16, "little"), dxgi=95), red),
            "bc7": (dds(bc7.to_bytes(16, "little"), dxgi=98), b"\xff\1\1\xff"),
            "etc1": (ktx(0x8D64, b"\xff" + bytes(7)), b"\xff\2\2\xff"),
            "etc2": (ktx2(151, b"a" + bytes(7) + b"\xff" + bytes(7)), b"\xff\2\2a"),
            "eac": (ktx2(153, b"\xff\xf0" + b"\xff" * 6), red),
            "astc": (ktx2(165, b"\xfc\xfd" + b"\xff" * 8 + bytes(4) + b"\xff\xff", zstd=True), red)}
        found = self.explain("summary", {name: (ktx(RGBA8, colour * 16), texture)
                                         for name, (texture, colour) in cases.items()})
        for name, summary in found.items():
            self.assertRegex(summary, "^the same pixels.*; changed: format", name)
        self.assertEqual(found.keys(), cases.keys())

    def test_rows_are_unpadded_and_turned_over(self) -> None:
        upper, lower = b"abcdef", b"uvwxyz"
        self.assert_summaries({"the same pixels; changed: format, KTXorientation": (
            ktx2(23, upper + lower, size=2),
            ktx(0x8051, lower + b"--" + upper + b"--", size=2, KTXorientation="S=r,T=u"))})

    def test_lines_tell_format_size_and_mips(self) -> None:
        text = self.patch(dds(DXT1_RED, b"DXT1"), dds(bytes(96), dxgi=99, size=8, levels=3))
        for line in ("-format: DXT1 in DDS", "+format: BC7 sRGB in DDS", "+size: 8x8",
                     "+mip levels: 3"):
            self.assertIn(line + "\n", text)

    def test_what_is_not_shown_says_why(self) -> None:
        good = dds(DXT1_RED, b"DXT1")
        self.assertIn("cut short", self.patch(good, good[:-1]))
        self.assertIn("format cannot be decoded", self.patch(good, dds(b"?", b"PVRT")))
        self.assertIn("65536x65536 is past the limit", self.patch(good, ktx2(37, b"?", size=65536)))


class SoundTest(MediaTest):
    def test_summaries(self) -> None:
        old = wav(tone(2))
        loop = riff_chunk(b"smpl", struct.pack("<28xI12xII8x", 1, 10, 99))
        self.assert_summaries({
            "0.4 s longer, 3 dB louder": (old, wav(tone(2.4, 0.25 * 2 ** 0.5))),
            "0.5 s shorter": (old, wav(tone(1.5))),
            "differs from 1.2 s to 1.5 s": (old, wav(tone(1.2) + tone(0.3, -0.25) + tone(0.5))),
            "differs throughout": (old, wav(tone(2, -0.25))),
            "now silent": (old, wav(tone(2, 0))),
            "6 dB quieter": (wav(tone(0.1, 0.5)), wav(tone(0.1))),
            "8000 Hz became 16000": (wav(bytes(2 * RATE)), wav(bytes(4 * RATE), 2 * RATE)),
            "the same samples; changed: loop": (old, wav(tone(2), extra=loop))})

    def test_each_container_is_read(self) -> None:
        formats = {"AIFF, Signed 16 bit PCM": 0x20002, "FLAC, Signed 16 bit PCM": 0x170002,
                   "OGG, Vorbis": 0x200060, "OGG, Opus": 0x200064,
                   "MPEG-1/2, MPEG Layer III": 0x230082}
        pairs = {f"{number}.mp3": (encoded(tone(1), number), encoded(tone(1, 0.5), number))
                 for number in formats.values()}
        for path, summary in self.explain("summary", pairs).items():
            self.assertRegex(summary, r"^(5\.[5-9]|6|6\.[1-5]) dB louder$", path)
        for name, number in formats.items():
            self.assertIn(f"+format: {name}\n", self.patch(wav(tone(1)), pairs[f"{number}.mp3"][0],
                                                           "file.mp3"))

    def test_one_sample_is_found_in_an_hour(self) -> None:
        half = bytes(2 * 100 * 1800)
        self.assert_summaries({"no longer silent, differs from 30:00 to 30:00.016": (
            wav(half + half, 100), wav(half + b"\1" + half[1:], 100))})

    def test_a_full_sine_has_the_standards_loudness(self) -> None:
        text = self.patch(wav(tone(1)), wav(tone(1, 1)))
        self.assertRegex(text, r"\+peak: -?0\.0 dBFS\n\+loudness: -3\.0 LUFS\n")

    def test_damage_falls_back_to_bytes(self) -> None:
        self.assertIn("The new sound is not shown: it is damaged",
                      self.patch(wav(tone(0.1)), wav(b"")[:20]))
