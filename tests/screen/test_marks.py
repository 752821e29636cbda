"""Reviewing and rejecting from the keyboard, and merging what two reviewers saved."""
import re
import subprocess

from screen.tmux import ScreenTest
from support import needs

OLD = {"a.txt": b"a1\n", "b.txt": b"b1\n", "c.txt": b"c1\n", "gone.txt": b"gone\n"}
NEW = {"a.txt": b"a2\n", "b.txt": b"b2\n", "c.txt": b"c2\n", "new.txt": b"new\n"}
# All that the first release takes in a line. It keeps the fields that it does not know.
FIRST_GRAMMAR = re.compile(r"format 1|(#.*)?|(include|exclude|force|keep|reviewed) [^\t#]+"
                           r"(\tsha256=[0-9a-f]{64})?(\t(?!sha256=)[^\s#=]+=[^\s#]*)*")


class MarksTest(ScreenTest):
    def setUp(self):
        super().setUp()
        self.tree("old", OLD)
        self.tree("new", NEW)

    def browse(self, user, *flags):
        self.start("old", "new", "--review", "review", *flags, SHIPDIFF_USER=user)
        self.see("3 Plan", "q quit")
        self.press("3", "g")

    def test_r_goes_on_and_signs_in_the_first_grammar(self):
        self.browse("Qa #1", "--require-review")
        self.see("5 to review")
        self.press("j", "r")
        self.see("1/5 reviewed (4 left)", ">[x] replace c.txt")
        self.press("r", "r", "r")
        self.see("(1 left)", ">[x] replace a.txt")
        self.press("Enter", "r")
        self.see("Nothing is left to review")
        self.press("i")
        self.see("Reviewed by Qa #1 at 2")
        self.press("Escape")
        self.see("5/5 reviewed")
        self.quit()
        for line in (self.dir / "review").read_text().splitlines():
            self.assertTrue(FIRST_GRAMMAR.fullmatch(line), line)
        for row in self.diff_records("old", "new", "--review", "review", "--require-review"):
            self.assertEqual(row["by"], "Qa #1")
            self.assertRegex(row["at"], r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")
        self.tree("hotfix", {**OLD, "b.txt": b"mended\n"})
        rows = self.diff_records("hotfix", "new", "--review", "review")
        self.assertEqual([row["path"] for row in rows if row["review"] == "stale"], ["b.txt"])

    def see_bar(self, bar):
        self.wait_until(lambda: " ".join(self.screen().splitlines()[-1].split()) == bar, repr(bar))

    def test_the_key_bar_offers_the_marks_while_a_review_is_under_way(self):
        plain = "Space in/out f force u undo Enter inspect / find w write ? help q quit"
        reviewing = "Space in/out r reviewed X reject Enter inspect w write ? help q quit"
        self.browse("qa")
        self.see_bar(plain)
        self.press("r")
        self.see_bar(reviewing)
        self.press("u")
        self.see_bar(plain)
        self.press("Space", "Enter", "X")
        self.see_bar("Space in/out s hunk r reviewed X reject J next file x hex ? help q back")
        self.press("q")
        self.see_bar(reviewing)
        self.quit()
        self.browse("qa")
        self.see_bar(reviewing)

    def test_the_marks_displace_no_more_keys_than_they_must(self):
        self.browse("qa", "--require-review")
        self.see_bar("Space in/out r reviewed X reject Enter inspect w write ? help q quit")
        self.tmux("resize-window", "-x", 100)
        self.see_bar("Space in/out f force r reviewed X reject u undo Enter inspect / find w write "
                     "? help q quit")
        self.tmux("resize-window", "-x", 44)
        self.see_bar("Space in/out r reviewed ? help q quit")

    def test_a_rejection_stops_the_write_and_no_review_overrules_it(self):
        self.browse("qa", "-o", "patch")
        self.press("X", "#")
        self.enter("crashes")
        self.see("1 rejected", "a.txt rejected")
        self.expect_rules("# crashes", "reject /a.txt")
        self.press("r")
        self.see("X takes that back")
        self.press("w")
        self.see("a.txt: would ship, but was rejected by qa: crashes")
        self.press("Enter")
        self.see("Nothing is written while a rejected change")
        self.assertFalse((self.dir / "patch").exists())
        self.press("Escape")
        self.see("3 Plan")
        self.press("&")
        self.enter("rejected")
        self.wait_until(lambda: "b.txt" not in self.screen(), "the filter")
        self.press("X")
        self.expect_rules()

    def git(self, *arguments):
        subprocess.run(["git", "-c", "user.name=ci", "-c", "user.email=ci@example.invalid",
                        *arguments], cwd=self.dir, env=self.env, check=True, capture_output=True)

    def review_on_branches(self, *visits):
        self.git("add", "review")
        self.git("commit", "--allow-empty", "-m", "base")
        for user, keys in visits:
            self.git("checkout", "-B", user, "base")
            self.browse(user)
            self.press(*keys)
            self.quit()
            self.git("commit", "-am", user)
        self.git("checkout", "base")
        for user, _ in visits:
            self.git("merge", "--no-edit", user)

    @needs("git")
    def test_two_reviewers_merge_round_after_round(self):
        self.git("init", "-b", "base")
        (self.dir / "review").write_text("format 1\nexclude *.pdb\nexclude *.log\nkeep *.ini\n")
        self.review_on_branches(("qa1", "rr"), ("qa2", "jX"))
        self.review_on_branches(("qa1", "jjr"), ("qa2", "Gr"))
        said = self.shipdiff("diff", "old", "new", "--review", "review", "--require-review",
                             status=3)
        self.assertEqual(re.findall(r"(\S+): would ship, but (.*)", said.stderr),
                         [("b.txt", "was rejected by qa2"), ("gone.txt", "is not reviewed")])

    @needs("git")
    def test_reviewers_with_sections_merge_marks_and_holds(self):
        self.git("init", "-b", "base")
        (self.dir / "review").write_text(
            "# reviewer-section: qa1\n#Reviewer-Section:  QA2 \n# reviewer-section: qa\n")
        self.review_on_branches(("qa1", " "), ("qa2", "j "), ("qa", "jjru"))
        self.review_on_branches(("qa1", "jjX"), ("qa2", "Gr"), ("qa", "Gkr"))
        lines = [line.split("\t")[0] for line in (self.dir / "review").read_text().splitlines()]
        self.assertEqual([line for line in lines if line], [
            "format 1", "# reviewer-section: qa1", "exclude /a.txt", "reject /c.txt",
            "#Reviewer-Section:  QA2 ", "exclude /b.txt", "reviewed /new.txt",
            "# reviewer-section: qa", "reviewed /gone.txt"])

    @needs("git")
    def test_sections_serve_a_file_with_crlf_and_typed_rules_beneath_them(self):
        self.git("init", "-b", "base")
        typed = ["# reviewer-section: qa1", "# reviewer-section: qa2", "exclude /c.txt",
                 "exclude *.log", ""]
        (self.dir / "review").write_bytes("\r\n".join(typed).encode())
        self.review_on_branches(("qa1", " "), ("qa2", "j "))
        self.review_on_branches(("qa1", (*"G#why", "Enter")), ("qa2", (*"Gk#x", "Enter")))
        text = (self.dir / "review").read_bytes().decode()
        self.assertEqual([line.split("\t")[0] for line in text.split("\r\n") if line], [
            "format 1", typed[0], "exclude /a.txt", "# why", "include /new.txt", *typed[1:4],
            "exclude /b.txt", "# x", "include /gone.txt"])
        self.assertIn("exclude /c.txt\r\n", text)

    def test_a_decision_stays_behind_the_rule_that_it_overrules(self):
        (self.dir / "review").write_text(
            "# reviewer-section: qa1\n# reviewer-section: qa2\n\nexclude *.txt\n")
        self.browse("qa1")
        self.press("Space")
        self.quit()
        self.assertRegex((self.dir / "review").read_text(), r"exclude \*.txt\ninclude /a.txt\t")

    @needs("git")
    def test_a_union_merge_serves_an_empty_file(self):
        self.git("init", "-b", "base")
        (self.dir / ".gitattributes").write_text("review merge=union\n")
        (self.dir / "review").write_text("format 1\n")
        self.review_on_branches(("qa1", "X"), ("qa2", "r"))
        self.shipdiff("diff", "old", "new", "--review", "review", status=3)
