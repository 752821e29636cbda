"""A delete and an add that are one file, as one row of the browser."""
from screen.tmux import ScreenTest
from support import make_zip

OLD = {"a-1.0.jar": make_zip({"same": b"s\n", "edited": b"speed 1\n", "gone": b"farewell\n"}),
       "b-1.0.txt": b"gravity 9\n", "c": b"before\n"}
NEW = {"a-1.1.jar": make_zip({"same": b"s\n", "edited": b"speed 2\n", "fresh": b"welcome\n"}),
       "b-1.1.txt": b"gravity 10\n", "c": b"after\n"}


class PairsTest(ScreenTest):
    def browse(self, old: dict, new: dict, *options: str) -> None:
        self.start(self.tree("old", old).name, self.tree("new", new).name, "--review", "review",
                   *options)
        self.see("3 Plan", "q quit")

    def test_a_pair_is_one_row_and_is_decided_together(self) -> None:
        self.browse(OLD, NEW)
        self.see("[x] pair a-{1.0 → 1.1}.jar", "[x] pair b-{1.0 → 1.1}.txt")
        self.assertNotIn("] delete", self.screen())
        self.assertRegex(self.screen(), r" b-1\.0\.txt +10 B │ ~ +b-1\.1\.txt +11 B")
        self.press("j", "Space")
        self.see("[ ] pair b-{1.0 → 1.1}.txt")
        self.expect_rules("exclude /b-1.1.txt", "exclude /b-1.0.txt")
        self.press("u")
        self.see("[x] pair b-{1.0 → 1.1}.txt")
        self.expect_rules()
        self.press("r")
        self.expect_rules("reviewed /b-1.1.txt", "reviewed /b-1.0.txt")

    def test_ends_that_are_decided_apart_are_two_rows(self) -> None:
        self.browse(OLD, NEW, "--exclude", "b-1.0.txt")
        self.see("[ ] delete b-1.0.txt", "[x] add b-1.1.txt", "[x] pair a-{1.0 → 1.1}.jar")

    def test_packages_unfold_and_a_member_decides_the_pair(self) -> None:
        self.browse(OLD, NEW)
        self.press("l")
        self.see("replace edited", "add fresh", "delete gone")
        self.assertNotIn("same", self.screen())
        self.press("j", "Space")
        self.see("[ ] pair a-{1.0 → 1.1}.jar")
        self.expect_rules("exclude /a-1.1.jar", "exclude /a-1.0.jar")

    def test_the_inspector_steps_through_both_ends_at_once(self) -> None:
        self.browse(OLD, NEW)
        self.press("l")
        self.see("replace edited")
        self.press("j", "Enter")
        self.see("- speed 1", "+ speed 2")
        for texts in (["+ welcome"], ["- farewell"], ["- gravity 9", "+ gravity 10"], ["+ after"]):
            self.press("J")
            self.see(*texts)

    def test_a_deleted_member_in_a_folder_is_shown_in_the_old_tree(self) -> None:
        self.browse({"a-1.0.jar": make_zip({"in/same": b"s\n", "in/gone": b"farewell\n"})},
                    {"a-1.1.jar": make_zip({"in/same": b"s\n"})})
        self.press("l")
        self.see("delete in/gone")
        self.press("j")
        self.see(">- gone 9 B")

    def test_the_filter_word(self) -> None:
        self.browse(OLD, NEW)
        self.see("replace c")
        self.press("&")
        self.enter("pair")
        self.wait_until(lambda: "replace" not in self.screen(), "the filter")
        self.see("pair a-{1.0 → 1.1}.jar", "pair b-{1.0 → 1.1}.txt")

    def test_many_pairs_arrive_from_the_background(self) -> None:
        self.browse({f"f{n:04}-1.0": b"old %d\n" % n for n in range(600)},
                    {f"f{n:04}-1.1": b"new %d\n" % n for n in range(600)})
        self.see("pair f0000-{1.0 → 1.1}", "pair f0001-{1.0 → 1.1}")
        self.see(">[x] pair f0000")
        self.press("Enter")
        self.see("- old 0", "+ new 0")
        self.press("q")
        self.quit()
