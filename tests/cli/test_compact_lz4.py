"""Compact patches of Unity bundles in LZ4, whatever compressed them and whatever the player has."""
import ctypes
import ctypes.util
import shutil
import struct
import subprocess

from compacting import CompactTest, edited, prose

BLOCK_BYTES = 1 << 17
PLAIN_LZ4 = 0
NO_COMPRESSORS = """
#include <unistd.h>
int LZ4_compress_default(void) { _exit(99); }
int LZ4_compress_fast(void) { _exit(99); }
int LZ4_compress_HC(void) { _exit(99); }
int LZ4_compress_HC_extStateHC(void) { _exit(99); }
"""


def compress(data: bytes, level: int) -> bytes:
    library = ctypes.CDLL(ctypes.util.find_library("lz4"))
    out = ctypes.create_string_buffer(library.LZ4_compressBound(len(data)))
    size = (library.LZ4_compress_default(data, out, len(data), len(out)) if level == PLAIN_LZ4
            else library.LZ4_compress_HC(data, out, len(data), len(out), level))
    return out.raw[:size]


def bundle(plain: bytes, level: int) -> bytes:
    parts = [plain[at:at + BLOCK_BYTES] for at in range(0, len(plain), BLOCK_BYTES)]
    blocks = [compress(part, level) for part in parts]
    directory = bytes(16) + struct.pack(">i", len(blocks))
    for part, block in zip(parts, blocks):
        directory += struct.pack(">IIH", len(part), len(block), 3)
    directory += struct.pack(">iqqI", 1, 0, len(plain), 0) + b"CAB-0123.resS\0"
    start, body = b"UnityFS\0\0\0\0\x065.x.x\x002019.4.0f1\0", directory + b"".join(blocks)
    return start + struct.pack(">qIII", len(start) + 20 + len(body), len(directory),
                               len(directory), 0x40) + body


class Lz4(CompactTest):
    def pair(self, level: int) -> tuple[dict[str, bytes], dict[str, bytes]]:
        plain = prose(BLOCK_BYTES + 20000)
        return {"x": bundle(plain, level)}, {"x": bundle(edited(plain), level)}

    def test_a_small_edit_is_a_small_patch_at_any_level(self) -> None:
        for level, limit in (PLAIN_LZ4, 600), (3, 600), (9, 600), (10, 3000), (12, 600):
            with self.subTest(level=level):
                self.assert_costs_under(limit, *self.pair(level))

    def test_only_format_1_calls_the_players_compressors(self) -> None:
        if not shutil.which("cc"):
            self.skipTest("no C compiler")
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", "none.so"],
                       input=NO_COMPRESSORS, text=True, cwd=self.dir, check=True)
        env = {**self.env, "LD_PRELOAD": str(self.dir / "none.so"),
               "ASAN_OPTIONS": self.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}
        for level in PLAIN_LZ4, 12:
            with self.subTest(level=level):
                old, new = self.pair(level)
                self.build(old, new, "--format", "1")
                self.fresh("install", old)
                self.shipdiff("apply", "patch", "install", env=env, status=99)
                self.build(old, new, env=env)
                self.assertLess(len(self.patch()), 600)
                self.fresh("install", old)
                self.shipdiff("apply", "patch", "install", env=env)
                self.assert_tree("install", new)
