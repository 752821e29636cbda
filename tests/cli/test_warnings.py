"""Warnings, stale decisions, --strict and the Markdown sign-off."""
import hashlib
import struct

from support import ProgramTest, make_zip


def with_signing_block(data: bytes) -> bytes:
    """The zip with an APK signing block before its directory."""
    block = struct.pack("<QQ", 24, 24) + b"APK Sig Block 42"
    directory = struct.unpack("<I", data[-6:-2])[0]
    return (data[:directory] + block + data[directory:-6]
            + struct.pack("<I", directory + len(block)) + data[-2:])


class WarningTest(ProgramTest):
    def warnings(self, old, new, *rules) -> list[str]:
        """Also checks that diff and build agree, and what --strict makes of them."""
        self.runs = getattr(self, "runs", 0) + 1
        trees = [self.tree(f"old{self.runs}", old), self.tree(f"new{self.runs}", new)]
        patch = f"patch{self.runs}"
        diff = self.shipdiff("diff", *trees, *rules, "--strict", status=(0, 1, 3))
        build = self.shipdiff("build", *trees, *rules, "--strict", "-o", patch, status=(0, 1))
        found = [[line.removeprefix("shipdiff: warning: ") for line in run.stderr.splitlines()
                  if line.startswith("shipdiff: warning: ")] for run in (diff, build)]
        self.assertEqual(found[0], found[1])
        self.assertEqual((diff.returncode == 3, build.returncode, (self.dir / patch).exists()),
                         (True, 1, False) if found[0] else (False, 0, True))
        return found[0]

    def assert_one(self, warnings: list[str], pattern: str) -> None:
        self.assertEqual(len(warnings), 1, warnings)
        self.assertRegex(warnings[0], pattern)

    def test_without_strict_a_warning_stops_nothing(self) -> None:
        trees = self.tree("old", {}), self.tree("new", {"a.pdb": b"x"})
        self.assertIn("junk", self.shipdiff("diff", *trees, status=1).stderr)
        self.assertIn("junk", self.shipdiff("build", *trees, "-o", "patch").stderr)

    def test_junk_that_ships(self) -> None:
        new = {"a/THUMBS.DB": b"1", ".DS_Store": b"2", "g.pdb": b"3", ".git/a": b"4", ".git/b": b"5",
               "p.zip": make_zip({"x/Thumbs.db": b"6"}), "same.pdb": b"7", "held.pdb": b"8"}
        found = self.warnings({"same.pdb": b"7", "gone.pdb": b"9"}, new, "--exclude", "held.pdb")
        self.assertEqual([line.split(":")[0] for line in found],
                         [".DS_Store", ".git", "a/THUMBS.DB", "g.pdb", "p.zip/x/Thumbs.db"])

    def test_names_that_collide(self) -> None:
        self.assert_one(self.warnings({"a": b"1"}, {"a": b"1", "A": b"2"}), "^A: collides with a ")
        self.assert_one(self.warnings({"d/a": b"1"}, {"d/a": b"1", "D/b": b"2"}), "^D: collides")
        self.assert_one(self.warnings({}, {"\u00e9": b"1", "e\u0301": b"2"}), "collides")
        self.assert_one(self.warnings({"Logo.png": b"1"}, {"logo.png": b"1"}), "deleted Logo.png")
        self.assert_one(self.warnings({"\u00e9": b"1"}, {"e\u0301": b"2"}), "normalisation")
        self.assertEqual(self.warnings({"a": b"1"}, {"a": b"1", "A": b"2"}, "--exclude", "A"), [])

    def test_names_that_windows_forbids(self) -> None:
        bad = ["a:b", "aux.txt", "Com1", "dot.", "space ", "x\ty"]
        good = ["auxiliary.txt", "com10", "con-1.txt", ".hidden"]
        found = self.warnings({}, {name: name.encode() for name in bad + good + ["q?/a", "q?/b"]})
        self.assertEqual(len(found), len(bad) + 1, found)
        self.assertTrue(all("Windows forbids" in line for line in found))

    def test_half_of_a_move(self) -> None:
        old, new = {"a1": b"moved"}, {"a2": b"moved"}
        self.assert_one(self.warnings(old, new, "--exclude", "a2"), "^a2: half of a move.*a1.*neither")
        self.assert_one(self.warnings(old, new, "--exclude", "a1"), "^a1: half of a move.*a2.*both")
        self.assertEqual(self.warnings(old, new, "--exclude", "a?"), [])

    def test_half_of_a_pair_that_differs_in_digits(self) -> None:
        old, new = {"lib-1.9.jar": b"old"}, {"lib-1.10.jar": b"newer"}
        self.assert_one(self.warnings(old, new, "--exclude", "*1.10*"), "only in digits.*neither")
        self.assert_one(self.warnings(old, new, "--exclude", "*1.9*"), "only in digits.*both")
        self.assertEqual(self.warnings(old, new), [])

    def test_signed_packages_that_are_curated(self) -> None:
        before, after = {"a": b"1", "b": b"2"}, {"a": b"33", "b": b"444"}
        signature = {"META-INF/CERT.RSA": b"signature"}
        for new, expected in [(make_zip({**after, **signature}), 1), (make_zip(after), 0),
                              (with_signing_block(make_zip(after)), 1)]:
            trees = {"p": make_zip(before)}, {"p": new}
            found = self.warnings(*trees, "--exclude", "/p/a")
            self.assertEqual([line[:12] for line in found], ["p: is signed"] * expected)
            self.assertEqual(self.warnings(*trees), [])

    def test_held_content_that_ships_elsewhere(self) -> None:
        new = {"secret": b"cheats", "other": b"unique", "p.zip": make_zip({"copy": b"cheats"})}
        self.assert_one(self.warnings({}, new, "--exclude", "secret"), "^secret: .*as p.zip/copy$")
        self.assert_one(self.warnings({}, new, "--exclude", "copy"), "^p.zip/copy: .*as secret$")
        self.assertEqual(self.warnings({}, new, "--exclude", "p.zip"), [])

    def test_most_of_the_tree_deleted(self) -> None:
        old = {name: name.encode() for name in "abcdefg"}
        self.assert_one(self.warnings(old, {name: old[name] for name in "abc"}), "4 of its 7")
        self.assertEqual(self.warnings(old, {name: old[name] for name in "abcd"}), [])
        self.assertEqual(self.warnings(old, {f"moved/{name}": old[name] for name in old}), [])

    def test_an_anchored_rule_that_matches_nothing(self) -> None:
        self.assert_one(self.warnings({}, {"a": b"1"}, "--exclude", "/b", "--exclude", "c"), "/b")

    def test_only_changed_content_makes_a_decision_stale(self) -> None:
        stamp = hashlib.sha256(b"seen").hexdigest()
        (self.dir / "review").write_text("".join(
            f"{rule}\tsha256={stamp}\n" for rule in ["exclude /a", "reviewed /b", "reviewed /c"]))
        new = {"a": b"rebuilt", "b": b"rebuilt too", "c": b"seen"}
        found = self.warnings({}, new, "--review", "review")
        self.assertEqual([line[:8] for line in found], ["a: stale", "b: stale"])
        arguments = "diff", "old1", "new1", "--review", "review"
        self.assertEqual(self.shipdiff(*arguments, status=1).stdout, "A\tb\nA\tc\n")
        self.assertIn("- Reviewed: 1 of 3, with 2 stale\n",
                      self.shipdiff(*arguments, "--markdown", status=1).stdout)


class MarkdownTest(ProgramTest):
    def sign_off(self, old, new, review: str) -> str:
        (self.dir / "review").write_text(review)
        return self.shipdiff("diff", self.tree("1.0", old), self.tree("1.1", new), "--markdown",
                             "--review", "review", status=1).stdout

    def test_sections(self) -> None:
        new = {"same": b"s", "big_file": bytes(50_000), "a.ini": b"2", "b.pdb": b"3"}
        text = self.sign_off({"same": b"s"}, new,
                             "# staging\n# server\nexclude *.ini\n# repair\nforce /same\n")
        self.assertEqual([line for line in text.splitlines() if line.startswith("#")], [
            "# Sign-off: 1.0 → 1.1", "## Digests", "## Heaviest changes", "## Held back",
            "## Forced", "## Warnings", "## Not reviewed"])
        for part in ["- Changes: 2 added, 1 replaced; 1 held, 1 forced\n", "--:|\n| add | big_file | 48.9 KB |",
                     "| add | a.ini | \\*.ini | staging server |", "| replace | same |  | repair |",
                     "- b.pdb: ships, but is likely junk"]:
            self.assertIn(part, text)

    def rows(self, text: str, heading: str) -> list[str]:
        return text.split(f"## {heading}\n")[1].split("\n## ")[0].strip().splitlines()[2:]

    def bundle(self, data: bytes) -> bytes:
        self.shipdiff("bundles", "pack", "out", "--platform", "Mac", "--from",
                      self.tree("Assets", {"a.txt": data}))
        return (self.dir / "out/Mac/Assets.a.assetbundle").read_bytes()

    def test_a_bundle_stands_for_its_objects(self) -> None:
        old, new = (dict.fromkeys(("held", "forced"), self.bundle(data)) for data in (b"1", b"2"))
        text = self.sign_off(old, new, "exclude /held\n# repair\nforce /forced\n")
        self.assertEqual(self.rows(text, "Held back"), ["| replace | held |  |  |"])
        self.assertEqual(self.rows(text, "Forced"), ["| replace | forced |  | repair |"])
        self.assertNotIn("Included", text)

    def test_only_an_include_gives_the_reason_for_including(self) -> None:
        old, new = ({name: make_zip({"a": data, "b": data * 2}) for name in ("forced", "mixed")}
                    for data in (b"1", b"2"))
        text = self.sign_off(old, new, "# repair\nforce /forced\n# late\nexclude /mixed\n"
                                       "# urgent\ninclude /mixed/a\n")
        self.assertEqual(self.rows(text, "Included, with a reason"),
                         ["| replace | mixed/a |  | urgent |"])

    def test_a_conflict_is_among_the_warnings(self) -> None:
        text = self.sign_off({"x/a": b"1"}, {"x": b"2"}, "exclude /x/a\n")
        self.assertIn("- Warnings: 1\n", text)
        self.assertIn("\n- x cannot be added while the delete of x/a is held\n", text)

    def test_a_move_shows_both_paths(self) -> None:
        self.assertIn("| move | a → &#32;b | ", self.sign_off({"a": b"1"}, {" b": b"1"}, ""))

    def test_names_and_reasons_stay_text(self) -> None:
        text = self.sign_off({}, {"a|b\n# <i>*x*": b"1", "1. _y_.pdb": b"2"},
                             "# [a](http://b) `c` &amp; www.d.e\nexclude a*\n")
        self.assertIn(r"| add | a\|b\\n\# \<i\>\*x\* | a\* | "
                      r"\[a\](http\://b) \`c\` \&amp; www\.d.e |", text)
        self.assertIn("\n- 1\\. \\_y\\_.pdb: ships", text)
