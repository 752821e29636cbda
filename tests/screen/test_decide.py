"""Deciding in bulk, filtering, reviewing, warnings and rescanning, from the keyboard."""
import shutil

from screen.tmux import ScreenTest
from support import make_zip

VOICES = {"a.ogg": b"first voice", "b.ogg": b"second voice", "en/c.ogg": b"third voice"}
OLD = {"data/a.txt": b"1", "data/b.txt": b"2", "data/big.png": b"3", "gone.txt": b"gone",
       "ui.pk3": make_zip({"menu.xml": b"<a/>", "ok.png": b"old"}),
       **{f"audio/vo/{name}": content for name, content in VOICES.items()}}
NEW = {"data/a.txt": b"one", "data/b.txt": b"two", "data/big.png": b"x" * 50000,
       "ui.pk3": make_zip({"menu.xml": b"<b/>", "ok.png": b"new"}),
       **{f"sound/voice/{name}": content for name, content in VOICES.items()}}


class DecideTest(ScreenTest):
    def setUp(self):
        super().setUp()
        self.tree("old", OLD)
        self.tree("new", NEW)

    def browse(self, *arguments, size=(80, 30)):
        self.start("old", "new", "--review", "review", *arguments, size=size)
        self.see("3 Plan", "q quit")

    def ask(self, key, text):
        self.press(key)
        self.enter(text)

    def fingerprints(self):
        review = self.dir / "review"
        return review.read_text().count("\tsha256=") if review.exists() else 0

    def test_a_range_is_one_undo_step(self):
        self.browse()
        self.press("v", "j")
        self.see("Range of 2 rows")
        self.press("Space")
        self.expect_rules("exclude /data/a.txt", "exclude /data/b.txt")
        self.press("u")
        self.expect_rules()

    def test_a_range_that_ends_inside_a_package_leaves_the_rest_of_it(self):
        self.browse()
        self.press("G", "k", "v", "k", "Space")
        self.expect_rules("exclude /ui.pk3/menu.xml")

    def test_patterns_say_what_they_matched(self):
        self.browse()
        self.ask("-", "*")
        self.see("* matches 9 changes, now held back")
        self.ask("+", "*.png")
        self.see("*.png matches 2 changes, now in the patch")
        self.ask("+", "*.wav")
        self.see("*.wav matches no change")
        self.expect_rules("exclude *", "include *.png")
        self.press("w")
        self.see("─ [x] replace data/big.png", "[x] replace ui.pk3/ok.png", "[ ] replace data/a.txt")
        self.press("q")
        self.press("u")
        self.expect_rules("exclude *")

    def test_player_owned_files_and_reasons(self):
        self.browse()
        self.press("p")
        self.ask("#", "settings")
        self.see("[P] replace data/a.txt", "settings")
        self.expect_rules("# settings", "keep /data/a.txt")
        self.press("u")
        self.expect_rules("keep /data/a.txt")
        self.press("p", "G", "p")
        self.see("A member cannot belong to the player")
        self.expect_rules()

    def test_keys_that_can_do_nothing_say_why(self):
        self.tree("old", {"same": b"="})
        self.tree("new", {"same": b"="})
        self.browse()
        for keys, said in (("u", "Nothing to undo"), ("C-r", "Nothing to redo"),
                           ("n", "Press / and type"), ("!", "No warnings"),
                           ("g [", "No change before this"), ("G ]", "No change after this"),
                           ("/ z z Enter", "No name matches zz"), ("- \\ Enter", "\\: "),
                           ("/ s a m e Enter Space", "Nothing has changed here"),
                           ("r", "no line here to mark"), ("3 g h d", "a file, not a folder"),
                           ("& z z Enter #", "nothing here to decide"),
                           ("3", "No line matches the filter")):
            self.press(*keys.split())
            self.see(said)
        self.quit()
        self.assertEqual((self.dir / "review").read_text(), "format 1\n")

    def test_comments_outlive_the_rules_beneath_them(self):
        (self.dir / "review").write_text("# first\n\n# why\nexclude /data/a.txt\n\n# second\n\n"
                                         "exclude /data/b.txt\n")
        self.browse()
        self.press("Space")
        self.expect_rules("# first", "# second", "exclude /data/b.txt")
        self.press("j", "Space")
        self.expect_rules("# first", "# second")
        self.press("u", "u")
        self.expect_rules("# first", "# why", "exclude /data/a.txt", "# second",
                          "exclude /data/b.txt")

    def test_a_failed_rescan_keeps_the_plan_and_the_decisions(self):
        self.browse()
        self.press("Space")
        self.wait_until(lambda: self.fingerprints() == 1, "the fingerprint")
        (self.dir / "new").rename(self.dir / "away")
        self.press("R")
        self.see("new: ", "No such file", "[ ] replace data/a.txt")
        (self.dir / "away").rename(self.dir / "new")
        (self.dir / "new/data/a.txt").unlink()
        (self.dir / "old/data/a.txt").unlink()
        self.press("R")
        self.see("Scanned again: 8 changes", ">[x] replace data/b.txt")
        self.expect_rules("exclude /data/a.txt")
        self.press("u")
        self.expect_rules()

    def test_a_decision_on_a_file_that_has_gone_is_saved(self):
        self.browse()
        (self.dir / "new/data/a.txt").unlink()
        self.press("Space")
        self.see("data/a.txt: ", "No such file")
        self.expect_rules("exclude /data/a.txt")

    def test_a_filter_limits_a_decision_on_a_folder(self):
        self.browse()
        self.ask("&", "replace TXT")
        self.see("filter: replace TXT")
        self.assertNotIn("big.png", self.screen())
        self.assertNotIn("gone.txt", self.screen())
        self.press("h", "Space")
        self.expect_rules("exclude /data/a.txt", "exclude /data/b.txt")
        self.ask("&", "forced")
        self.see("No line matches")
        self.press("Space", "r", "v", "j", "s", "s")
        self.ask("&", "")
        self.see("[x] replace data/big.png", "2 held")

    def test_reviewed_lines_leave_the_unreviewed_filter(self):
        self.browse()
        self.ask("&", "unreviewed")
        self.press("r", "r")
        self.see("2/9 reviewed", ">[x] replace data/big.png")
        self.expect_rules("reviewed /data/a.txt", "reviewed /data/b.txt")

    def test_sorting_by_cost_keeps_rows_in_place_while_deciding(self):
        self.browse()
        self.press("s")
        self.see("by cost", "1 of 8", ">[x] replace data/big.png", "data/ 9")
        self.press("Space")
        self.see("1 of 8", ">[ ] replace data/big.png")

    def test_a_moved_folder_is_one_row(self):
        self.browse(size=(160, 40))
        self.see("[x] move {audio/vo → sound/voice}/", "3 files")
        self.assertNotIn("a.ogg", self.screen())
        self.find("sound/voice")
        self.press("3", "Space")
        self.see("[ ] move {audio/vo → sound/voice}/", "3 held")
        self.press("l", "j", "Space")
        self.see("[~] move {audio/vo → sound/voice}/", "[x] move {audio/vo → sound/voice}/a.ogg")

    def test_only_what_was_rebuilt_goes_stale(self):
        self.browse()
        self.press("Space", "v", "G", "r", "g", "j")
        self.see("9/9 reviewed")
        self.wait_until(lambda: self.fingerprints() == 10, "fingerprints")
        shutil.rmtree(self.dir / "new")
        self.tree("new", {**NEW, "a new file": b"first", "data/a.txt": b"ONE",
                          "ui.pk3": make_zip({"menu.xml": b"<c/>", "ok.png": b"new"})})
        self.press("R")
        self.see("7/10 reviewed", "2 stale", "[ ] replace data/a.txt stale",
                 ">[x] replace data/b.txt ok", "menu.xml stale", "ok.png ok")
        self.quit()
        self.browse()
        self.see("2 stale")
        self.press("j", "r")
        self.see("1 stale", "[ ] replace data/a.txt ok")
        self.press("G", "k", "Space")
        self.see("[ ] replace menu.xml")
        self.wait_until(lambda: "stale" not in self.screen(), "nothing stale")

    def test_saving_the_review_clears_a_dead_draft(self):
        self.tree(".", {".shipdiff-draft-1": b"x"})
        self.browse()
        self.press("Space")
        self.expect_rules("exclude /data/a.txt")
        self.assertFalse((self.dir / ".shipdiff-draft-1").exists())

    def test_a_rule_that_cannot_reach_is_a_warning_or_a_note(self):
        self.tree("new", {"broken.zip": make_zip({"a": b"1"})[:-30]})
        self.browse("--exclude", "cheats.gd", "--exclude", "/broken.zip/a", size=(80, 24))
        self.see("1 warning ", "1 note ", "broken.zip (!)")
        self.press("!")
        self.see("Warning 1 of 1", "/broken.zip/a")
        self.press("!")
        self.see("Note 1 of 1", "cheats.gd")
        self.ask("-", "*.gd")
        self.see("*.gd matches no change, and cannot reach into broken.zip; no rule was added.")
        self.press("w")
        self.see("warning: broken.zip: ships unopened", '"exclude cheats.gd" cannot reach into it')

    def test_warnings_can_be_stepped_through_and_stop_a_strict_write(self):
        self.tree("new", {"Thumbs.db": b"junk"})
        self.browse("--strict", "-o", "patch", "--exclude", "/absent")
        self.see("2 warnings", "Thumbs.db (!)")
        self.press("G", "!")
        self.see("Warning 1 of 2", "/absent")
        self.press("!")
        self.see("Warning 2 of 2", ">[x] add Thumbs.db")
        self.press("Space")
        self.see("1 warning ")
        self.press("w", "Enter")
        self.see("warning: ", "/absent", "With --strict, nothing is written")
        self.assertFalse((self.dir / "patch").exists())
