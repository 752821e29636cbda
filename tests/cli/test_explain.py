"""diff --explain: summaries, what is cosmetic, and a studio's own viewers."""
import random
from typing import Any

from support import EMPTY_FOLDER, Executable, ProgramTest, Tree, make_zip


class Explaining(ProgramTest):
    def explain(self, old: Tree, new: Tree, *options: str) -> dict[str, dict[str, Any]]:
        rows = self.diff_records(self.tree("old", old), self.tree("new", new), "--explain",
                                 *options)
        return {row["path"]: row for row in rows}

    def field(self, name: str, old: Tree, new: Tree, *options: str) -> dict[str, Any]:
        return {path: row.get(name) for path, row in self.explain(old, new, *options).items()}


class SummaryTest(Explaining):
    def test_every_kind_of_line_has_one(self) -> None:
        old = {"edit": b"a\nb\n", "gone": b"g\n", "from": b"moved", "run": b"x",
               "p.zip": make_zip({"m": b"1\n", "n": b"n"})}
        new = {"edit": b"a\nB\nC\nD\n", "added": b"1\n2\n", "to": b"moved", "run": Executable(b"x"),
               "p.zip": make_zip({"m": b"2\n"}), "saves": EMPTY_FOLDER, "void": b""}
        self.assertEqual(self.field("summary", old, new), {
            "edit": "+3 -1 lines", "added": "+2 lines", "gone": "-1 line",
            "to": "the same content", "run": "now executable", "saves": "an empty folder",
            "void": "an empty file", "p.zip": "1 member changed, 1 deleted",
            "p.zip/m": "+1 -1 lines", "p.zip/n": "-1 line"})

    def test_each_format_shows_them_only_when_asked(self) -> None:
        self.tree("old", {"a": b"1\n", "b": b"1\n"})
        self.tree("new", {"a": b"2\n", "b": b"1\r\n"})

        def report(*options: str) -> str:
            return self.shipdiff("diff", "old", "new", *options, status=1).stdout
        self.assertEqual(report("--explain"),
                         "M\ta\t+1 -1 lines\nM\tb\tonly line ends differ (cosmetic)\n")
        self.assertIn("  a  | +1 -1 lines\n", report("--explain", "--stat"))
        self.assertIn("| replace | b | only line ends differ | line-ends |\n",
                      report("--explain", "--markdown"))
        self.assertIn("- Cosmetic: 1 of 2\n", report("--markdown"))
        for plain in (), ("--stat",), ("--json",):
            self.assertNotRegex(report(*plain), "line|cosmetic")

    def test_a_side_without_bytes_says_so(self) -> None:
        self.shipdiff("snapshot", self.tree("old", {"a": b"1\n"}), "-o", "old.snapshot")
        row, = self.diff_records("old.snapshot", self.tree("new", {"a": b"1\r\n"}), "--explain")
        self.assertEqual((row["summary"], row.get("cosmetic")), ("cannot be compared", None))


class CosmeticTextTest(Explaining):
    def test_only_what_is_proved(self) -> None:
        text = "größe=1\nb\n"
        plain = text.encode()
        cases = {
            "crlf": (plain, plain.replace(b"\n", b"\r\n"), "line-ends"),
            "cr": (plain, plain.replace(b"\n", b"\r"), "line-ends"),
            "bom": (plain, text.encode("utf-8-sig"), "encoding"),
            "wide": (plain, text.encode("utf-16"), "encoding"),
            "last end": (plain, plain[:-1], None),
            "blank line": (plain, plain + b"\n", None),
            "blank": (plain, plain.replace(b"b", b"b "), None),
            "latin": (plain, text.encode("latin-1"), None),
            "script": (b"#!/bin/sh\nx\n", b"#!/bin/sh\r\nx\r\n", None),
            "mode too": (plain, Executable(plain.replace(b"\n", b"\r\n")), None),
        }
        old, new, expected = ({name: case[i] for name, case in cases.items()} for i in range(3))
        self.assertEqual(self.field("cosmetic", old, new), expected)

    def test_one_meaningful_byte_is_never_cosmetic(self) -> None:
        rng = random.Random(4)
        old, new = {}, {}
        for number in range(150):
            letters = rng.choices("ab é\t\n", k=rng.randint(1, 40))
            old[str(number)] = "".join(letters).encode()
            at = rng.randrange(len(letters))
            letters[at] = rng.choice([letter for letter in "ab é\t\n" if letter != letters[at]])
            new[str(number)] = ("".join(letters).replace("\n", rng.choice(["\n", "\r\n", "\r"]))
                                .encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
        self.assertEqual(self.field("cosmetic", old, new), dict.fromkeys(old))


class OwnViewersTest(Explaining):
    SIDES = ({"maps/a.lvl": b"\0spawn=1"}, {"maps/a.lvl": b"\0spawn=2"})

    def setUp(self) -> None:
        super().setUp()
        self.tree("my tools", {"dump": Executable(b'#!/bin/sh\necho "$1" "$2"; tr -d "\\0" <"$2"')})
        self.env["TMPDIR"] = str(self.tree("scratch", {}))
        self.env["HOME"] = str(self.dir)

    def patch(self, viewers: bytes, sides: tuple[Tree, Tree] = SIDES, status: int = 1) -> str:
        self.tree("config", {"shipdiff/viewers": viewers})
        result = self.shipdiff("diff", self.tree("old", sides[0]), self.tree("new", sides[1]),
                               "--patch", status=status)
        self.assert_tree("scratch", {})
        return result.stdout + result.stderr

    def test_the_file_as_people_save_it(self) -> None:
        text = "# ours\n\n*.lvl false\n  maps/*.lvl\t~/'my tools/dump' \"a b\"  \n"
        for saved in (text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"),
                      text.encode("utf-16"), text.rstrip().encode()):
            with self.subTest(saved):
                self.assertIn("@@\n a b copy.lvl\n-spawn=1\n+spawn=2\n", self.patch(saved))

    def test_members_get_them_and_names_reach_no_command(self) -> None:
        old, new = ({"p.zip": make_zip({"$(x) -a.l v": word})} for word in (b"\0a", b"\0b"))
        self.assertIn(" - copy\n-a\n+b\n", self.patch(b"'*.l v' ~/my\\ tools/dump -", (old, new)))

    def test_a_command_that_fails_leaves_the_bytes_and_its_cause(self) -> None:
        for command, cause in ((b"absent-tool", "cannot run absent-tool: No such file"),
                               (b"sh -c 'echo bad header >&2; exit 1'", "sh failed: bad header"),
                               (b"cat", "its viewer printed no text")):
            with self.subTest(command):
                self.assertIn(f"note: The old file is not shown: {cause}",
                              self.patch(b"*.lvl " + command))

    def test_a_fault_in_the_file_names_its_line(self) -> None:
        for line, cause in ((b"*.lvl", "a command must follow"), (b"*.lvl 'a", "the quote '"),
                            (b"*.lvl a | b", "no shell reads"), (b"!x cat", "")):
            with self.subTest(line):
                self.assertIn(f"shipdiff/viewers:2: {cause}", self.patch(b"\n" + line, status=2))
        self.shipdiff("diff", "old", "new", status=1)

    def test_a_tree_cannot_name_a_command(self) -> None:
        planted = {"shipdiff/viewers": b"* touch ran", ".config/shipdiff/viewers": b"* touch ran"}
        self.tree("old", {**planted, "a": b"1"})
        self.tree("new", {**planted, "a": b"2"})
        self.env["XDG_CONFIG_HOME"] = "."
        self.shipdiff("diff", "../old", ".", "--patch", status=1, cwd=self.dir / "new")
        self.assertEqual(list(self.dir.rglob("ran")), [])
