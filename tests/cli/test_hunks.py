"""The `hunks` rule, as the commands take it. tests/screen/test_hunks.py makes such rules."""
import hashlib
import subprocess
import zipfile

from cli.patching import PatchTest
from support import make_zip, needs, read_tree, read_zip

OLD = b"speed=1\n-\nsecret=0\n"
NEW = b"speed=22\n-\nsecret=1\n"
MENDED = b"speed=22\n-\nsecret=0\n"


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


SIDES = f"\tsha256={sha256(NEW)}\told={sha256(OLD)}"
FIELDS = f"{SIDES}\tship=0+8:0+9\theld=1\tresult={sha256(MENDED)}"


class HunksTest(PatchTest):
    def review(self, text: str) -> tuple[str, str]:
        (self.dir / "review").write_text(text + "\n")
        return "--review", "review"

    def test_the_reports_tell_of_the_composed_file(self) -> None:
        review = self.review(f"# only the mend\nhunks /a{FIELDS}")
        self.round_trip({"a": OLD}, {"a": NEW}, *review, "--strict", "--shipped", "next.xml",
                        target={"a": MENDED})
        self.shipdiff("diff", "next.xml", "install")
        (row,) = self.diff_records("old", "new", *review, "--explain")
        keys = ("decision", "hunks_shipped", "hunks_held", "summary")
        self.assertEqual([row[key] for key in keys], ["include", 1, 1, "+1 -1 lines"])

        def report(flag: str) -> str:
            return self.shipdiff("diff", "old", "new", *review, flag, status=1).stdout
        self.assertIn("a  (partly held)", report("--stat"))
        self.assertRegex(report("--markdown"), r"(?s)## Held back.*1 of 2 hunks.*only the mend")
        self.assertNotIn("secret=1", report("--patch"))

    @needs("git")
    def test_git_applies_the_patch_report_to_give_the_target(self) -> None:
        self.tree("old", {"a": OLD})
        self.tree("new", {"a": NEW})
        patch = self.shipdiff("diff", "old", "new", *self.review(f"hunks /a{FIELDS}"), "--patch",
                              status=1).stdout
        subprocess.run(["git", "apply"], input=patch.encode(), cwd=self.dir / "old", check=True,
                       env={**self.env, "GIT_CEILING_DIRECTORIES": str(self.dir)})
        self.assertEqual(read_tree(self.dir / "old"), {"a": MENDED})

    def test_a_change_of_either_side_holds_the_whole_file(self) -> None:
        review = self.review(f"hunks /a{FIELDS}")
        for old, new in (({"a": OLD + b"x"}, {"a": NEW}), ({"a": OLD}, {"a": NEW + b"x"}),
                         ({}, {"a": NEW}), ({"a": OLD}, {}), ({"a/b": OLD}, {"a/b": NEW})):
            with self.subTest(old=old, new=new):
                self.round_trip(old | {"z": b"1"}, new | {"z": b"2"}, *review,
                                target=old | {"z": b"2"})
                if "a/b" not in old:
                    self.assertIn("whole file is held back",
                                  self.shipdiff("diff", "old", "new", *review, "--strict",
                                                status=3).stderr)

    def test_a_member_of_a_nested_package_is_composed(self) -> None:
        old, new = ({"p.zip": make_zip({"q.zip": make_zip({"a": text}, zipfile.ZIP_STORED)})}
                    for text in (OLD, NEW))
        self.build(old, new, *self.review(f"hunks /p.zip/q.zip/a{FIELDS}"), "--strict")
        self.assertEqual(read_zip(read_zip(self.apply(old)["p.zip"])["q.zip"]), {"a": MENDED})

    def test_only_a_syntax_that_both_builds_keep_is_warned_of(self) -> None:
        old = b"<a>\n<x/>\n</a>\n"
        for new, status in (b"<b>\n<x/>\n</b>\n", 3), (b"<b>\n<x/>\n</c>\n", 1):
            for name, text in ("old", old), ("new", new):
                self.tree(name, {"d/p.zip": make_zip({"a.xml": text})})
            review = self.review(f"hunks /d/p.zip/a.xml\tsha256={sha256(new)}\told={sha256(old)}"
                                 "\tship=0+4:0+4\theld=1")
            said = self.shipdiff("diff", "old", "new", *review, "--strict", status=status).stderr
            self.assertEqual("a.xml: ships 1 of 2 hunks, and is then no valid XML" in said,
                             status == 3)

    def test_a_rejection_stands_while_any_hunk_ships(self) -> None:
        review = self.review(f"reject /a{SIDES}\nhunks /a{FIELDS}")
        self.assertIn("a: would ship, but was rejected",
                      self.build({"a": OLD}, {"a": NEW}, *review, status=1).stderr)

    def test_a_later_rule_wins_and_a_kept_package_cannot_be_split(self) -> None:
        self.round_trip({"a": OLD}, {"a": NEW}, *self.review(f"hunks /a{FIELDS}\ninclude *"))
        old, new = ({"p.zip": make_zip({"a": text})} for text in (OLD, NEW))
        result = self.build(old, new, *self.review(f"keep /p.zip\nhunks /p.zip/a{FIELDS}"),
                            status=(1, 2))
        self.assertIn("p.zip/a cannot be held back in part", result.stderr)

    def test_a_member_that_cannot_be_composed_does_not_pass_unnoticed(self) -> None:
        old, new = ({"p.zip": make_zip({"a": text, "b": text[:9]})} for text in (OLD, NEW))
        review = self.review(f"hunks /p.zip/a{FIELDS}")
        result = self.build(old, {"p.zip": new["p.zip"][:-9]}, *review)
        self.assertIn('"hunks /p.zip/a" cannot reach into it', result.stderr)
        self.fresh("new", new)
        self.shipdiff("snapshot", "old", "-o", "old.xml")
        result = self.shipdiff("build", "old.xml", "new", *review, "-o", "other", status=(1, 2))
        self.assertIn("p.zip ships whole or not at all", result.stderr)

    def test_held_hunks_that_ship_elsewhere_are_warned_of(self) -> None:
        result = self.build({"a": OLD}, {"a": NEW, "copy": NEW}, *self.review(f"hunks /a{FIELDS}"))
        self.assertIn("has hunks held back, but all of it ships as copy", result.stderr)

    def test_a_review_of_the_change_holds_for_its_patch(self) -> None:
        review = self.review(f"hunks /a{FIELDS}\nreviewed /a{SIDES}")
        self.build({"a": OLD}, {"a": NEW}, *review)
        self.assertIn('"review":"reviewed"',
                      self.shipdiff("show", "patch", *review, "--json", status=(0, 1)).stdout)

    def test_a_bad_rule_is_refused_by_name(self) -> None:
        for rule, message in (
                ("hunks /a", "needs the fields"), (f"hunks /a{SIDES}", "needs the fields"),
                (f"hunks *{FIELDS}", "one exact path"),
                (f"hunks /a{SIDES}\tship=0+8", "ship= takes byte ranges"),
                (f"hunks /a{SIDES}\tship=0+99999999999999999999:0+1", "ship= takes byte ranges"),
                (f"hunks /a{SIDES}\tship=0+8:0+9,4+1:9+1", "overlap"),
                (f"hunks /a{SIDES}\tship=0+8:0+99", "lies outside the file"),
                (f"hunks /a{FIELDS}\tends=0a", "ends= takes"),
                (f"hunks /a{FIELDS.replace('0+9', '0+8')}", "do not give its result=")):
            with self.subTest(rule=rule):
                result = self.build({"a": OLD}, {"a": NEW}, *self.review(rule), status=2)
                self.assertIn(message, result.stderr)
                self.assertFalse((self.dir / "patch").exists())
