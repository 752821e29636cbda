"""A finished patch in the browser's panes."""
from screen.tmux import ScreenTest
from support import make_zip


class ShowScreenTest(ScreenTest):
    def setUp(self) -> None:
        super().setUp()
        self.tree("1.0", {"game.ini": b"speed=1\n", "p.zip": make_zip({"m.txt": b"before\n"})})
        self.tree("1.1", {"game.ini": b"speed=22\n", "p.zip": make_zip({"m.txt": b"after\n"})})
        self.shipdiff("build", "1.0", "1.1", "-o", "patch")

    def test_nothing_can_be_decided_or_written(self) -> None:
        self.start("show", "patch", "--review", "review")
        self.see("1.0 → 1.1", "read-only", "game.ini ?", "[x] replace game.ini")
        self.press("Space", "f", "p", "w", "R", "-", "G")
        self.see("p.zip/m.txt is in the patch", "[x] replace game.ini")
        self.assertNotRegex(self.screen(), "Space|force|write")
        self.press("?")
        self.see("next match")
        self.assertNotRegex(self.screen(), "hold back|force:|write the patch")
        self.press("q")
        self.quit()
        self.assertNotIn("shipdiff build", self.screen())
        self.assertEqual((self.dir / "review").read_text(), "format 1\n")

    def test_the_old_tree_gives_full_diffs(self) -> None:
        self.start("show", "patch", "--old", "1.0")
        self.see("game.ini 8")
        self.press("G", "Enter")
        self.see("before", "after")

    def test_without_the_old_tree_the_new_side_still_shows(self) -> None:
        self.start("show", "patch")
        self.see("read-only")
        self.press("Enter")
        self.see("No bytes on the old side", "speed=22", "r reviewed")
        self.assertNotIn("Space", self.screen())

    def test_marks_and_reasons_reach_the_sign_off_until_the_content_changes(self) -> None:
        self.start("show", "patch", "--old", "1.0", "--review", "review")
        self.see("r reviewed # reason")
        self.press("r", "g", "#")
        self.enter("agreed")
        self.see("agreed")
        self.quit()
        sign_off = ("show", "patch", "--review", "review")
        self.assertIn("Reviewed: 1 of 2\n", self.shipdiff(*sign_off, "--markdown").stdout)
        self.assertIn("agreed", self.shipdiff(*sign_off, "--markdown").stdout)
        (self.dir / "1.1/game.ini").write_text("speed=99\n")
        self.shipdiff("build", "1.0", "1.1", "-o", "patch", "--overwrite")
        self.assertIn("Reviewed: 0 of 2, with 1 stale",
                      self.shipdiff(*sign_off, "--markdown").stdout)

    def test_a_wrong_base_is_named(self) -> None:
        self.tree("other", {"game.ini": b"speed=3\n"})
        self.start("show", "patch", "--old", "other")
        self.see("game.ini does not match the patch's base")
        self.quit()
        self.see("p.zip does not match the patch's base: in other it is missing")

    def test_the_review_is_not_saved_into_the_patch(self) -> None:
        self.start("show", "patch", "--review", "patch/review")
        self.see("the review file is inside the patch", "[exit 2")
