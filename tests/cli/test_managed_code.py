"""The views of .NET assemblies and Java classes."""
import functools
import random
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from support import ProgramTest, make_zip, needs

GAME = """
[assembly: System.Reflection.AssemblyVersion("1.0.0.0")]
namespace Game {
  public class Player {
    public const int Lives = 3;
    int health;
    /* more */
    public void Hit(int force) { health -= force * 20; }
    public string Greet() {
      try { return "hello " + health; } catch (System.FormatException) { return null; }
    }
    [System.Obsolete("use Hit")]
    public System.Collections.Generic.IEnumerable<T[,]> Walk<T>() { yield return null; }
  }
}
"""


@functools.lru_cache(maxsize=None)
def assembly(before: str = "", after: str = "") -> bytes:
    """GAME with one text replaced."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Game.cs").write_text(GAME.replace(before, after))
        subprocess.run(["mcs", "-target:library", "-warn:0", "Game.cs"], cwd=folder, check=True)
        return Path(folder, "Game.dll").read_bytes()


def stamp_offsets(dll: bytes) -> list[int]:
    """The bytes of the link time, the checksum and the module's id."""
    header, = struct.unpack_from("<I", dll, 0x3c)
    root = dll.index(b"BSJB")
    guids = root + struct.unpack_from("<I", dll, dll.index(b"#GUID", root) - 8)[0]
    return [*range(header + 8, header + 12), *range(header + 88, header + 92),
            *range(guids, guids + 16)]


def flipped(data: bytes, *offsets: int) -> bytes:
    changed = bytearray(data)
    for at in offsets:
        changed[at] ^= 1
    return bytes(changed)


def java_class(greeting: str = "hello", force: int = 20, lives: int = 3, line: int = 7,
               unused_constants: int = 0) -> bytes:
    """game.Player, with the constant LIVES and the methods hit and greet."""
    pool: list[bytes] = [b"\x03\0\0\0\0"] * unused_constants

    def constant(item: bytes) -> bytes:
        pool.append(item)
        return struct.pack(">H", len(pool))

    def text(words: str) -> bytes:
        return constant(struct.pack(">BH", 1, len(words)) + words.encode())

    def one_attribute(name: str, content: bytes) -> bytes:
        return b"\0\1" + text(name) + struct.pack(">I", len(content)) + content

    def method(name: str, descriptor: str, code: bytes) -> bytes:
        lines = one_attribute("LineNumberTable", struct.pack(">3H", 1, 0, line))
        body = struct.pack(">HHI", 2, 2, len(code)) + code + b"\0\0" + lines
        return b"\0\1" + text(name) + text(descriptor) + one_attribute("Code", body)

    string = constant(b"\x08" + text(greeting))
    load = b"\x13" + string if string[0] else b"\x12" + string[1:]
    rest = (b"\0\x21" + constant(b"\x07" + text("game/Player"))
            + constant(b"\x07" + text("java/lang/Object")) + b"\0\0"
            + b"\0\1\0\x19" + text("LIVES") + text("I")
            + one_attribute("ConstantValue", constant(struct.pack(">Bi", 3, lives)))
            + b"\0\2" + method("hit", "(I[J)I", bytes([0x1b, 0x10, force, 0x68, 0xac]))
            + method("greet", "()Ljava/lang/String;", load + b"\xb0")
            + one_attribute("SourceFile", text("Player.java")))
    return b"\xca\xfe\xba\xbe" + struct.pack(">3H", 0, 52, len(pool) + 1) + b"".join(pool) + rest


class Viewing(ProgramTest):
    def field(self, name: str, old: bytes, news: dict[str, bytes]) -> dict[str, Any]:
        rows = self.diff_records(self.tree("old", dict.fromkeys(news, old)),
                                 self.tree("new", dict(news)), "--explain")
        return {row["path"]: row.get(name) for row in rows}

    def patch(self, name: str, old: bytes, new: bytes) -> str:
        return self.shipdiff("diff", self.tree("old", {name: old}), self.tree("new", {name: new}),
                             "--patch", status=1).stdout


@needs("mcs")
class AssemblyTest(Viewing):
    def test_the_summary_names_what_changed_and_not_what_was_renumbered(self) -> None:
        self.assertEqual(self.field("summary", assembly(), {
            "code": assembly("20", "25"),
            "constant": assembly("= 3", "= -4"),
            "added": assembly("/* more */", 'void Ask() { System.Console.Write("?"); }'),
            "version": assembly("1.0.0.0", "1.2.0.0"),
        }), {
            "code": "1 method changed: Player.Hit",
            "constant": "1 constant changed: Player.Lives",
            "added": "1 method added, 1 string added: Player.Ask",
            "version": "no method changed; assembly version 1.0.0.0 became 1.2.0.0",
        })

    def test_a_name_is_said_once(self) -> None:
        more = "void Ask(int times = 2) {} void Bid() {} void Cut() {} void Cut(int a) {}"
        summary = self.field("summary", assembly(), {"a": assembly("/* more */", more)})["a"]
        self.assertEqual(summary.split(": ")[1], "Player.Ask, Player.Bid, Player.Cut")

    def test_a_string_is_shown_under_its_type(self) -> None:
        patch = self.patch("Game.dll", assembly(), assembly("hello ", "größe\\u001b"))
        self.assertIn("@@ Game.Player\n-method Greet() string: public ", patch)
        self.assertIn('-string "hello "\n', patch)
        self.assertIn('+string "größe\\x1b"\n', patch)

    def test_the_fields_for_stamps_are_cosmetic(self) -> None:
        dll = assembly()
        header, = struct.unpack_from("<I", dll, 0x3c)
        signed = bytearray(dll + b"a signature.....")
        struct.pack_into("<II", signed, header + 152, len(dll), 16)
        self.assertEqual(self.field("cosmetic", dll, {
            "stamped": flipped(dll, *stamp_offsets(dll)), "signed": bytes(signed),
            "longer": dll + b"no signature....", "version": assembly("1.0.0.0", "1.2.0.0"),
        }), {"stamped": "stamp", "signed": "stamp", "longer": None, "version": None})

    def test_a_restamped_one_in_a_pair_says_so_and_is_not_cosmetic(self) -> None:
        dll = assembly()
        stamped = flipped(dll, *stamp_offsets(dll))
        old = self.tree("old", {"a-1.0.dll": dll, "b-1.0.zip": make_zip({"B.dll": dll})})
        new = self.tree("new", {"a-1.1.dll": stamped, "b-1.1.zip": make_zip({"B.dll": stamped})})
        patch = self.shipdiff("diff", old, new, "--patch", status=1).stdout
        self.assertEqual(patch.count("summary: only its build stamp differs\n"), 2)
        self.assertNotIn("cosmetic:", patch)

    def test_one_meaningful_byte_is_never_cosmetic(self) -> None:
        dll = assembly()
        stamps = stamp_offsets(dll)
        # Zeros are mostly padding, but also the empty fields for a signature and other times.
        meaningful = [at for at, byte in enumerate(dll) if byte and at not in stamps]
        beside = [at + step for at in stamps for step in (-1, 1) if at + step not in stamps]
        news = {str(at): flipped(dll, at, *stamps)
                for at in random.Random(5).sample(meaningful, 250) + beside}
        self.assertEqual(self.field("cosmetic", dll, news), dict.fromkeys(news))

    def test_a_damaged_one_is_bytes_with_the_cause(self) -> None:
        patch = self.patch("Game.dll", assembly(), assembly().replace(b"BSJB", b"XXXX"))
        self.assertIn("The new .NET assembly is not shown: its metadata has no signature", patch)
        self.assertIn("58 58 58 58", patch)


class ClassTest(Viewing):
    def test_the_summary_names_what_changed_and_not_what_was_renumbered(self) -> None:
        self.assertEqual(self.field("summary", java_class(), {
            "code": java_class(force=25, unused_constants=300),
            "constant": java_class(lives=-4),
            "string": java_class(greeting="bye"),
            "lines": java_class(line=8),
            "renumbered": java_class(unused_constants=300),
        }), {
            "code": "1 method changed: hit",
            "constant": "1 constant changed: LIVES",
            "string": "1 method changed, 1 string added, 1 removed: greet",
            "lines": "no method changed; line numbers changed",
            "renumbered": "no method changed; bytes that are not listed differ",
        })

    def test_one_in_a_jar(self) -> None:
        patch = self.patch("game.jar", make_zip({"Player.class": java_class()}),
                           make_zip({"Player.class": java_class(force=25, lives=-4)}))
        self.assertIn("@@ game.Player\n-method hit(int, long[]) int: public 4 instructions", patch)
        self.assertIn("+constant LIVES: -4\n", patch)
        self.assertNotIn("greet", patch)

    def test_no_byte_is_cosmetic(self) -> None:
        old = java_class()
        news = {str(at): flipped(old, at) for at in range(len(old))}
        self.assertEqual(self.field("cosmetic", old, news), dict.fromkeys(news))

    def test_a_damaged_one_is_bytes_with_the_cause(self) -> None:
        self.assertIn("The new Java class is not shown: other bytes follow its end",
                      self.patch("Player.class", java_class(), java_class() + b"\0"))
