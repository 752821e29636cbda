"""Reviews and rejections, and the gate that they make of diff, build and show."""
import hashlib
import itertools
import json

from support import SOURCE, Executable, Link, ProgramTest, make_zip

# As the browser wrote it. Never make it again.
STORED = (SOURCE / "tests/fixtures/marks.review").read_text()
OLD = {"a": b"a1", "b": b"b1", "gone": b"gone"}
NEW = {"a": b"a2", "b": b"b2", "added": b"added"}
KEYS = SOURCE / "tests/fixtures/format-1"


def mark(kind, path, old, new):
    hashes = [hashlib.sha256(side).hexdigest() if side else "none" for side in (new, old)]
    return f"{kind} /{path}\tsha256={hashes[0]}\told={hashes[1]}\tby=qa\tat=2026-01-31T09:30:00Z\n"


class Marks(ProgramTest):
    def setUp(self):
        super().setUp()
        self.pairs = 0

    def given(self, review, old=OLD, new=NEW):
        self.pairs += 1
        (self.dir / "review").write_text(review)
        self.sides = (self.tree(f"old{self.pairs}", old), self.tree(f"new{self.pairs}", new))

    def run_on(self, command, *flags, status):
        return self.shipdiff(command, *self.sides, "--review", "review", *flags, status=status)

    def rows(self, *flags, status):
        listed = self.run_on("diff", "--json", *flags, status=status).stdout
        return {row["path"]: row for row in map(json.loads, listed.splitlines())}

    def marks(self, *flags, status):
        return {path: row["review"] for path, row in self.rows(*flags, status=status).items()
                if "review" in row}

    def test_a_rejection_stops_the_patch_until_it_is_held(self):
        self.given(STORED)
        rows = self.rows(status=3)
        self.assertEqual([rows["a"][key] for key in ("review", "by", "at")],
                         ["reviewed", "Qa One", "2026-01-31T09:30:00Z"])
        self.assertEqual((rows["b"]["review"], rows["b"]["decision"]), ("rejected", "include"))
        refused = self.run_on("build", "-o", "patch", status=1)
        self.assertIn("b: would ship, but was rejected by qa2: crashes", refused.stderr)
        self.assertFalse((self.dir / "patch").exists())
        for flag in ("--force", "--keep"):
            self.run_on("build", "-o", "patch", flag, "/b", status=1)
        self.run_on("build", "-o", "patch", "--exclude", "/b", "--strict", "--require-review",
                    status=0)

    def test_another_old_side_ends_a_review_but_no_rejection(self):
        self.given(STORED, old={"a": b"mended", "b": b"mended", "gone": b"mended", "added": b"x"})
        self.assertEqual(self.marks(status=3),
                         {"a": "stale", "added": "stale", "gone": "stale", "b": "rejected"})

    def test_another_new_side_ends_both(self):
        self.given(STORED, new={**NEW, "a": b"a3", "b": b"b3"})
        self.assertEqual(self.marks(status=1),
                         {"a": "stale", "added": "reviewed", "gone": "reviewed", "b": "stale"})
        self.assertIn("after it was rejected", self.run_on("diff", "--strict", status=3).stderr)

    def test_deleting_rejected_content_is_not_rejected(self):
        self.given(mark("reject", "x", None, b"bad"), old={"x": b"bad"}, new={"y": b"y"})
        self.assertEqual(self.marks(status=1), {"x": "stale"})

    def test_earlier_and_typed_marks_ignore_the_old_side(self):
        self.given(f"reviewed /a\tsha256={hashlib.sha256(b'a2').hexdigest()}\nreviewed b\told=?\n",
                   old={**OLD, "a": b"mended"})
        self.assertEqual(self.marks(status=1), {"a": "reviewed", "b": "reviewed"})

    def test_a_file_that_became_a_link_is_marked_on_both(self):
        self.given(mark("reviewed", "x", b"file", b"to"), {"x": b"file"}, {"x": Link("to")})
        self.run_on("diff", "--require-review", status=1)
        self.given(mark("reviewed", "x", b"file", b"to"), {"x": b"file"}, {"x": Link("other")})
        self.run_on("diff", "--require-review", status=3)

    def test_no_order_loses_a_rejection_or_a_review(self):
        lines = [mark("reject", "b", b"b1", b"b2") + mark("reviewed", "a", b"a1", b"a2"),
                 mark("reject", "b", b"b1", b"b0") + mark("reviewed", "a", b"a0", b"a2"),
                 mark("reviewed", "b", b"b1", b"b2") + mark("reject", "a", b"a1", b"a0")]
        for order in itertools.permutations(lines):
            self.given("".join(order))
            self.assertEqual(self.marks(status=3), {"a": "reviewed", "b": "rejected"})

    def test_a_conflict_says_how_to_settle_it(self):
        self.given("<<<<<<< HEAD\nreject /a\n=======\nreject /b\n>>>>>>> other\n")
        self.assertIn("keep both sides", self.run_on("diff", status=2).stderr)

    def test_rejections_reach_what_has_no_line(self):
        old = {"from": b"moved content", "p.zip": make_zip({"m": b"1"})}
        new = {"to": b"moved content", "p.zip": make_zip({"m": b"2"}),
               "new.zip": make_zip({"cheat": b"1", "fine": b"2"})}
        for path in ("from", "to", "p.zip", "p.zip/m", "new.zip/cheat"):
            with self.subTest(path):
                self.given(f"reject /{path}\n", old, new)
                self.assertIn("was rejected", self.run_on("diff", status=3).stderr)
                self.run_on("diff", "--exclude", f"/{path}", status=1)

    def test_a_mistyped_rejection_is_a_warning(self):
        self.given("reject /B\n")
        self.assertIn("matches nothing", self.run_on("diff", "--strict", status=3).stderr)

    def test_required_review_names_a_screenful(self):
        self.given("reviewed /00\n", {}, {f"{number:02}": b"%d" % number for number in range(30)})
        self.run_on("diff", status=1)
        said = self.run_on("diff", "--require-review", status=3).stderr
        self.assertIn("01: would ship, but is not reviewed", said)
        self.assertIn("and 9 more not reviewed", said)
        self.assertIn("29 unreviewed changes",
                      self.run_on("build", "-o", "patch", "--require-review", status=1).stderr)

    def test_show_is_the_same_gate_in_both_forms(self):
        accepted = STORED.replace("reject", "reviewed") + mark("reviewed", "x", b"x", b"x")
        for form, force in itertools.product(([], ["--compact"]), ([], ["--force", "/a*"])):
            with self.subTest(form=form, force=force):
                self.given("", {**OLD, "x": b"x"}, {**NEW, "x": Executable(b"x")})
                self.run_on("build", "-o", f"p{self.pairs}", *form, *force, status=0)
                show = ("show", f"p{self.pairs}", "--review", "review")
                self.shipdiff(*show, "--require-review", status=3)
                for review, flags, status in (
                        (accepted, ["--require-review", "--strict"], 0), (STORED, [], 3),
                        (mark("reviewed", "b", b"other", b"b2"), [], 0),
                        (mark("reviewed", "b", b"other", b"b2"), ["--strict"], 3)):
                    (self.dir / "review").write_text(review)
                    self.shipdiff(*show, *flags, status=status)
                    self.shipdiff(*show, *flags, "--old", self.sides[0], status=status)

    def test_show_checks_the_signature(self):
        self.shipdiff("show", KEYS / "patch", "--key", KEYS / "key.pub")
        self.given("")
        self.run_on("build", "-o", "patch", status=0)
        refused = self.shipdiff("show", "patch", "--key", KEYS / "key.pub", status=(1, 2))
        self.assertEqual(refused.stdout, "")
        self.assertIn("sign", refused.stderr)
