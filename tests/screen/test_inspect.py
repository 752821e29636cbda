"""The inspector: text, bytes, pictures, details and the diff tool."""
import hashlib
import struct
import zlib

from screen.tmux import ScreenTest
from support import Executable, make_zip

RED, BLUE, CLEAR = b"\xff\0\0\xff", b"\0\0\xff\xff", b"\0\0\0\0"


def png(width: int, height: int, rows: list[bytes], bits: int = 8, xcode: bool = False) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    header = struct.pack(">IIBB3x", width, height, bits, 6)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"CgBI\x50\0\x20\2") * xcode + chunk(b"IHDR" + header)
            + chunk(b"IDAT" + (data[2:] if xcode else data)) + chunk(b"IEND"))


SPRITES = [{"a.png": png(2, 2, [RED + CLEAR, RED + last])} for last in (RED, BLUE)]


class InspectTest(ScreenTest):
    def inspect(self, old: dict, new: dict, **options) -> None:
        self.tree("old", old)
        self.tree("new", new)
        self.start("old", "new", "--review", "review", **options)
        self.see("3 Plan", "q quit")
        self.press("Enter")

    def styled(self) -> str:
        return self.tmux("capture-pane", "-p", "-e")

    def test_text_is_marked_searched_and_unified(self) -> None:
        filler = b"filler\n" * 50
        text = b"speed=%s;\n" + filler + b"a Needle\n" + filler + b"x " * 99 + b"%s\n"
        self.inspect({"a": text % (b"10", b"far")}, {"a": text % (b"12", b"away")}, NO_COLOR="1")
        self.see("+2 -2 lines in 2 places", "1 - speed=10; │ 1 + speed=12;")
        self.assertIn("speed=\x1b[7m12\x1b", self.styled())
        self.press("t")
        self.see("1 - speed=10; 1 + speed=12; 2 2 filler")
        self.press("]")
        self.see("x far", "x away")
        self.press("]")
        self.see("No change after this")
        self.press("/")
        self.enter("needle")
        self.see("52 52 a Needle")

    def test_invisible_differences_are_named_from_file_to_file(self) -> None:
        self.inspect({"a": b"x\n", "b": b"x\n", "c": "größe=1\n".encode("utf-16")},
                     {"a": b"x\r\n", "b": b"\xef\xbb\xbfx\n", "c": "größe=2\n".encode("utf-16")})
        self.see("only line ends differ", "(CRLF)")
        self.press("J")
        self.see("only the BOM differs")
        self.press("Space", "J")
        self.see("- größe=1", "+ größe=2")
        self.press("J")
        self.see("no file after this")
        self.press("K")
        self.see("b is held back")
        self.expect_rules("exclude /b")

    def test_hex_jumps_within_a_compressed_member(self) -> None:
        gap = bytes(0x180000)
        self.inspect(*({"p.zip": make_zip({"m": gap + word + gap + word})}
                       for word in (b"AA", b"BB")))
        self.see("p.zip")
        self.find("p.zip/m")
        self.press("Enter")
        self.see("differs at 0x180000", ">180000 41 41 00", "42 42 00")
        self.press("]")
        self.see("differs at 0x300002", ">300000 00 00 41 41")
        self.press("]")
        self.see("no later difference")
        self.press("[")
        self.see(">180000 41 41 00")

    def test_hex_is_aligned_searched_and_gone_to(self) -> None:
        noise = b"".join(hashlib.sha256(b"%d" % i).digest() for i in range(64))
        rest = noise[256:1024] + "größe".encode("utf-16-le") + noise[1024:] + b"\xde\xad\xbe\xef"
        self.inspect({"a": noise[:256] + rest + b"1"}, {"a": noise[:256] + b"inserted" + rest + b"2"})
        self.see("differs at 0x100", "│0100 69 6e 73 65 72 74 65 64 inserted")
        row = noise[256:264].hex(" ")
        self.see(f"0100 {row}", f"│0108 {row}")
        self.press("]")
        self.see("differs at 0x816")
        for keys, typed, shown in (
                (":", "0x20", "at 0x20 of"), ("/", "größe", "found at 0x408"),
                ("/", "de ad beef", "found at 0x812"), ("n", "", "no later match"),
                ("/", "inserted", "no later match"), ("N", "", "found at 0x100"),
                (":", "1000", "at 0x3e8 of"), (":", "x", "An offset is a number")):
            self.press(keys)
            if typed:
                self.enter(typed)
            self.see(shown)

    def test_text_past_the_limit_shows_as_hex(self) -> None:
        self.inspect({"a": b"a\n"}, {"a": b"b" * (16 << 20) + b"\n"})
        self.see("Too large to compare line by line", "62 62 62")

    def test_pictures_in_colour(self) -> None:
        self.inspect(*SPRITES, TERM="xterm-256color")
        self.see("Old 2x2", "New 2x2", "Difference", "1 of 4 pixels changed")
        for red_or_blue in (196, 21):
            self.assertIn(f"48;5;{red_or_blue}m", self.styled())
        self.press("x")
        self.see("89 50 4e 47")

    def test_pictures_in_plain_ascii(self) -> None:
        self.inspect(*SPRITES, NO_COLOR="1", LC_ALL="C")
        self.see("1 of 4 pixels changed", "....XXXX", "####++++")
        self.assertNotIn("48;5", self.styled())

    def test_gif_tga_and_bmp(self) -> None:
        def pictures(colour: bytes) -> dict:
            return {
                "a.gif": b"GIF89a\1\0\1\0\x80\0\0" + colour * 2
                         + b",\0\0\0\0\1\0\1\0\0\2\2D\1\0;",
                "b.TGA": struct.pack("<2xB9xHHBx", 2, 2, 1, 24) + colour * 2,
                "c.bmp": struct.pack("<2sI4xIIiiHH24x", b"BM", 66, 54, 40, 4, -1, 1, 24) + colour * 4}
        self.inspect(pictures(b"abc"), pictures(b"xyz"))
        self.see("1 of 1 pixels changed in the first frame")
        self.press("J")
        self.see("2 of 2 pixels changed")
        self.press("J")
        self.see("4 of 4 pixels changed")

    def test_xcode_and_16_bit_pngs(self) -> None:
        self.inspect({"a.png": png(2, 1, [RED + b"\xff\0\0\x80"]),
                      "b.png": png(1, 1, [b"\xff" * 8], bits=16)},
                     {"a.png": png(2, 1, [BLUE + b"\0\0\x80\x80"], xcode=True),
                      "b.png": png(1, 1, [b"\xff\0" * 4], bits=16)})
        self.see("a.png the same pixels ─")
        self.press("J")
        self.see("b.png the same pixels at 8 of 16 bits")

    def test_what_cannot_be_compared_says_why(self) -> None:
        self.tree("bin", {"diff": Executable(b"#!/bin/sh\necho 1c1\n")})
        for path, cause in (("nowhere", "diff is not installed (install diffutils)"),
                            ("bin", "it must be GNU diff")):
            self.inspect({"a": b"1\n2\n", "b": b"1\n"}, {"a": b"2\n1\n", "b": b"2\n"},
                         PATH=str(self.dir / path))
            self.see(cause)
        (self.dir / "new/b").unlink()
        self.press("J")
        self.see("new/b: ", "No such file")

    def test_an_evident_edit_starts_no_program(self) -> None:
        self.inspect({"a": b"1\nsame\n2\nsame\n"}, {"a": b"one\nsame\nsame\nend\n"},
                     PATH=str(self.dir / "nowhere"))
        self.see("+2 -2")

    def test_it_closes_when_the_filter_has_no_file_left(self) -> None:
        self.inspect({"a": b"1\n"}, {"a": b"2\n"})
        self.press("q", "&")
        self.enter("unreviewed")
        self.press("Enter", "r")
        self.see("1/1 reviewed", "No line matches")

    def test_a_shown_patch_has_one_side_and_stays_as_built(self) -> None:
        self.shipdiff("build", self.tree("old", {"a": b"one\n"}), self.tree("new", {"a": b"two\n"}),
                      "-o", "patch")
        self.start("show", "patch")
        self.see("3 Plan")
        self.press("Enter", "Space")
        self.see("No bytes on the old side", "+ two", "read-only")

    def test_bad_pictures_fall_back_to_hex(self) -> None:
        self.inspect({**SPRITES[0], "b.png": SPRITES[0]["a.png"]},
                     {"a.png": png(5000, 5000, []), "b.png": SPRITES[1]["a.png"][:45]})
        self.see("The new picture is not shown: 5000x5000 is past the limit", "89 50 4e 47")
        self.press("J")
        self.see("it is damaged", "89 50 4e 47")

    def test_details(self) -> None:
        self.inspect({"a": b"one"}, {"a": b"three"})
        self.press("i")
        self.see("Old 3 bytes", "New 5 bytes", "B to the patch",
                 f"Old SHA-256 {hashlib.sha256(b'one').hexdigest()}",
                 f"New SHA-256 {hashlib.sha256(b'three').hexdigest()}")

    def test_the_diff_tool_gets_copies(self) -> None:
        name = "-a $(b)"
        (self.dir / "my tool").write_text('stat -c %a "$1"; cat "$1" "$2"; chmod u+w "$2"; '
                                          'echo spoilt > "$2"; echo asking; read -r answer')
        (self.dir / "scratch").mkdir()
        self.inspect({name: b"one\n"}, {name: b"two\n"}, SHIPDIFF_DIFFTOOL="sh 'my tool'",
                     TMPDIR=str(self.dir / "scratch"))
        self.press("d")
        self.see("400 one two asking")
        self.press("C-c")
        self.see("+ two", "q back")
        self.assert_tree("new", {name: b"two\n"})
        self.wait_until(lambda: not any((self.dir / "scratch").iterdir()), "the copies to go")
        self.press("q")
        self.quit()

    def test_trouble_with_the_diff_tool_is_named(self) -> None:
        for tool, scratch, cause in (
                ("./absent", ".", "SHIPDIFF_DIFFTOOL: cannot run ./absent"),
                ("diff | less", ".", "no shell reads it"), (" ", ".", "names no program"),
                ("sh -c 'exit 3'", ".", "sh ended with status 3"),
                ("sh -c 'kill -KILL $$'", ".", "sh was stopped: Killed"),
                ("true", "absent", "cannot make a folder for the diff tool")):
            with self.subTest(tool):
                self.inspect({"a": b"1"}, {"a": b"2"}, SHIPDIFF_DIFFTOOL=tool,
                             TMPDIR=str(self.dir / scratch))
                self.press("d")
                self.see(cause)
                self.assertEqual(list(self.dir.glob("shipdiff-*")), [])
