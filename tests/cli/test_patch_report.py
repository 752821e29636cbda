"""diff --patch: text that git applies, and views that it passes over."""
import random
import subprocess

from support import Executable, Link, ProgramTest, Tree, make_zip, needs

BOM = b"\xef\xbb\xbf"


def random_text(rng: random.Random, lines: list[bytes], end: bytes) -> bytes:
    text = b"".join(line + end for line in lines)
    return text if rng.random() < 0.7 else text.removesuffix(end)


def edited(rng: random.Random, lines: list[bytes]) -> list[bytes]:
    lines = list(lines)
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(lines))
        lines[at:at + rng.randint(0, 2)] = rng.choices(
            [b"", b"-- a/x", b"++ b/x", b"@@ -1 +1 @@", b"\ttab ", b"caf\xe9", "é".encode()],
            k=rng.randint(0, 3))
    return lines or [b"only"]


class PatchReportTest(ProgramTest):
    def patch(self, old: Tree, new: Tree, *options: str) -> str:
        return self.shipdiff("diff", self.tree("old", old), self.tree("new", new), "--patch",
                             *options, status=1).stdout

    def apply_with_git(self, *options: str) -> None:
        patch = self.shipdiff("diff", "old", "new", "--patch", *options, status=1, encoding=None,
                              errors=None).stdout
        result = subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, check=False,
                                cwd=self.dir / "old", capture_output=True,
                                env={**self.env, "GIT_CEILING_DIRECTORIES": str(self.dir)})
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_an_edit_is_spelled_as_git_spells_it(self) -> None:
        self.assertEqual(self.patch({"a b": b"1\n2\n3"}, {"a b": b"1\nII\n3"}),
                         "diff --git a/a b b/a b\n--- a/a b\t\n+++ b/a b\t\n@@ -1,3 +1,3 @@\n"
                         " 1\n-2\n+II\n 3\n\\ No newline at end of file\n")

    @needs("git")
    def test_git_applies_any_edit_of_text_with_equal_line_ends(self) -> None:
        rng = random.Random(14)
        old, new = {}, {}
        for number in range(200):
            lines = [b"line %d" % rng.randrange(9) for _ in range(rng.randint(2, 30))]
            end, mark = rng.choice([b"\n", b"\r\n"]), rng.choice([b"", b"", BOM])
            name = rng.choice(["plain", "with space", 'q"uote', "größe", "d/e"]) + str(number)
            old[name] = mark + random_text(rng, lines, end)
            new[name] = mark + random_text(rng, edited(rng, lines), end)
        self.tree("old", old)
        self.tree("new", new)
        self.apply_with_git()
        self.assert_tree("old", new)

    @needs("git")
    def test_git_applies_adds_deletes_moves_modes_and_links(self) -> None:
        new = {"added": b"new\n", "empty": b"", "to": b"moved\n", "run": Executable(b"x\n"),
               "link": Link("added"), "retyped": Link("run"), "both": Executable(b"2\n"),
               "marked": BOM + b"text\n"}
        self.tree("old", {"gone": b"old\n", "from": b"moved\n", "run": b"x\n", "link": Link("gone"),
                          "retyped": b"file\n", "both": b"1\n", "void": b""})
        self.tree("new", new)
        self.apply_with_git()
        self.assert_tree("old", new)

    @needs("git")
    def test_git_passes_over_views_and_what_is_held(self) -> None:
        old = {"a": b"1\n", "b.bin": b"\0\1", "c.zip": make_zip({"m": b"-- x\n"}), "held": b"1\n",
               "z": b"1\n"}
        new = {"a": b"2\n", "b.bin": b"\0\2", "c.zip": make_zip({"m": b"++ y\n"}), "held": b"2\n",
               "z": b"2\n"}
        text = self.patch(old, new)
        self.assertIn("view a/c.zip/m b/c.zip/m\nsummary: +1 -1 lines\n", text)
        self.assertIn("@@ old 1 new 1 @@\n--- x\n+++ y\n", text)
        self.apply_with_git("--exclude", "held")
        self.assert_tree("old", {**old, "a": b"2\n", "z": b"2\n"})

    def test_an_edit_shows_alone_among_any_changed_line_ends(self) -> None:
        for end, name in (b"\r\n", "CRLF"), (b"\r", "CR"):
            with self.subTest(name):
                text = self.patch({"f": b"a\nb\nc\n"}, {"f": end.join([b"a", b"B", b"c", b""])})
                self.assertIn(f"summary: +1 -1 lines; LF became {name}\n", text)
                self.assertTrue(text.endswith("@@\n a\n-b\n+B\n c\n"), text)

    def test_a_stated_encoding_decodes_text_without_a_mark(self) -> None:
        for encoding in "GBK", "UTF-16LE", "UTF-16BE", "UTF-32LE", "SHIFT_JIS":
            with self.subTest(encoding):
                old, new = ({"f": text.encode(encoding), "ascii": word}
                            for text, word in (("名=勇者\n", b"one\n"), ("名=魔王\n", b"two\n")))
                text = self.patch(old, new, "--encoding", encoding)
                self.assertIn("\n-名=勇者\n+名=魔王\n", text)
                self.assertIn("\n-one\n+two\n", text)

    def test_bytes_that_are_not_utf_8_earn_a_note_that_names_the_flag(self) -> None:
        old, new = ({"f": text.encode("gbk")} for text in ("名=勇者\n", "名=魔王\n"))
        result = self.shipdiff("diff", self.tree("old", old), self.tree("new", new), "--patch",
                               status=1)
        self.assertIn("note: The text is not UTF-8. --encoding", result.stdout)
        self.assertIn("+" + new["f"].decode(errors="surrogateescape"), result.stdout)

    def test_what_would_steer_a_terminal_is_spelled_out(self) -> None:
        text = self.patch({"a": b"x\n", "b\x1b": b"x\n"},
                          {"a": b"\x1b[2Jx\n", "b\x1b": "\u202ex\n".encode()})
        self.assertIn("+\\x1b[2Jx\n", text)
        self.assertIn("+\\xe2\\x80\\xaex\n", text)
        self.assertNotRegex(text, "[\x1b\u202e]")

    def test_show_prints_the_same_given_the_old_tree(self) -> None:
        expected = self.patch({"a": b"1\n", "gone": b"x\n"}, {"a": b"2\n", "added": b"y\n"})
        for form in (), ("--compact",):
            with self.subTest(form):
                self.shipdiff("build", "old", "new", "-o", f"patch{len(form)}", *form)
                shown = self.shipdiff("show", f"patch{len(form)}", "--old", "old", "--patch")
                self.assertEqual(shown.stdout, expected)
        self.assertIn("note: No bytes on the old side",
                      self.shipdiff("show", "patch0", "--patch").stdout)
