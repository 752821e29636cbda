"""A release manager's desk at 80x24: summaries, find, the shipped tree and earlier decisions."""
from screen.tmux import ScreenTest
from support import make_zip


class DeskTest(ScreenTest):
    def browse(self, old: dict, new: dict, size: tuple[int, int] = (80, 24)) -> None:
        self.tree("old", old)
        self.tree("new", new)
        self.start("old", "new", size=size)
        self.see("3 Plan", "q quit")

    def see_status(self, *texts: str) -> None:
        self.wait_until(lambda: all(text in self.screen().splitlines()[-2] for text in texts),
                        f"{texts} in the status line")


class SummaryTest(DeskTest):
    def test_the_status_line_sums_up_the_entry(self) -> None:
        long = "z/" + "folder/" * 12 + "last.txt"
        self.browse({"a.txt": b"1\n", "b.zip": make_zip({"m": b"1\n"}), long: b"1\n"},
                    {"a.txt": b"2\n3\n", "b.zip": make_zip({"m": b"2\n"}), long: b"1\r\n"})
        self.see_status("a.txt is in the patch. Space holds it back.", "+2 -1 lines")
        self.press("j")
        self.see_status("b.zip is in the patch.", "1 member changed")
        self.press("G")
        self.see_status("/last.txt is in the patch.", "line ends")

    def test_a_preview_has_the_summary_instead(self) -> None:
        self.browse({"a.txt": b"1\n"}, {"a.txt": b"2\n3\n"}, size=(132, 36))
        self.see("+2 -1 lines")
        self.assertEqual(self.screen().count("+2 -1 lines"), 1)
        self.tmux("resize-window", "-x", 132, "-y", 14)
        self.see_status("+2 -1 lines")

    def test_the_inspectors_title_keeps_both_path_and_summary(self) -> None:
        path = "data/config/characters/enemies/bosses/final/weapon_tables.txt"
        self.browse({path: b"1\n2\n"}, {path: b"1\r\n3\r\n"})
        self.press("Enter")
        self.see(f"[x] {path} +1 -1 lines; LF became CRLF")


class FindTest(DeskTest):
    def test_changed_entries_come_first_wherever_the_cursor_is(self) -> None:
        same = {"a_gun": b"a", "d_gun": b"d"}
        self.browse(same | {"b_gun": b"1", "c": b"2", "e_gun": b"3"},
                    same | {"b_gun": b"4", "c": b"5", "e_gun": b"6"})
        self.press("j", "/")
        self.enter("gun")
        self.see_status("e_gun is")
        for key, names in ("n", "bdae"), ("N", "adbe"):
            for name in names:
                self.press(key)
                self.see_status(f"{name}_gun is")


class ShippedTest(DeskTest):
    def setUp(self) -> None:
        super().setUp()
        self.browse({"a": b"1", "b": b"2"}, {"a": b"3", "b": b"4"})

    def test_it_is_proposed_only_while_something_is_held(self) -> None:
        self.press("w")
        self.see("Shipped tree not written")
        self.press("q", " ", "w")
        self.see("Shipped tree shipped-new")
        self.press("q", " ", "w")
        self.see("Shipped tree not written")

    def test_it_goes_beside_the_patch_under_a_free_name(self) -> None:
        self.tree("out", {"shipped-new/mine": b"kept"})
        self.press(" ", "w", "o", "C-u")
        self.enter("out/patch/")
        self.see("Shipped tree out/shipped-new-2")
        self.press("Enter")
        self.see("wrote the shipped tree out/shipped-new-2")
        self.assertEqual({path.name: path.read_bytes() for path in self.dir.glob("out/shipped*/*")},
                         {"a": b"1", "b": b"4", "mine": b"kept"})

    def test_once_declined_it_is_not_proposed_again(self) -> None:
        self.press(" ", "w", "t", "C-u", "Enter", "q", "w")
        self.see("Shipped tree not written", "t writes it")
        self.press("Enter")
        self.see("The patch is written")
        self.assertEqual(list(self.dir.glob("shipped*")), [])

    def test_a_snapshot_as_the_old_side_gives_a_snapshot(self) -> None:
        self.shipdiff("snapshot", "old", "-o", "old.snapshot")
        self.start("old.snapshot", "new")
        self.see("3 Plan", "q quit")
        self.press(" ", "w", "Enter")
        self.see("wrote the shipped tree shipped-new.snapshot")
        self.shipdiff("diff", "shipped-new.snapshot", self.tree("target", {"a": b"1", "b": b"4"}))


class EarlierTest(DeskTest):
    def setUp(self) -> None:
        super().setUp()
        self.tree("old", {"a": b"1", "b": b"2", "c": b"3"})
        self.tree("rc1", {"a": b"4", "b": b"5", "c": b"6"})
        self.tree("rc2", {"a": b"4", "b": b"5", "c": b"7"})
        self.open("old", "rc1")
        self.press("g", " ", "g", "j", "r", "G", "r")
        self.quit()
        [self.first] = self.dir.glob("state/shipdiff/*.review")

    def open(self, *arguments: str) -> None:
        self.start(*arguments)
        self.see("3 Plan", "q quit")

    def test_one_key_takes_them_and_changed_content_is_stale(self) -> None:
        before = self.first.read_bytes()
        self.open("old", "rc2")
        self.see("rc1, with the same old side, has 3 decisions. y takes them.", "[x] replace a")
        self.press("w")
        self.see("The decisions made for rc1 are not taken.")
        self.press("q", "y")
        self.see("Took 3 decisions from rc1: 1 stale.", "[ ] replace a", "b ok", "c stale")
        self.press("u")
        self.see("[x] replace a")
        self.press("C-r")
        self.see("[ ] replace a", "c stale")
        self.quit()
        self.open("old", "rc2")
        self.see("Resumed 3 earlier decisions", "[ ] replace a", "c stale")
        self.assertEqual(self.first.read_bytes(), before)

    def test_what_is_decided_here_wins(self) -> None:
        self.open("old", "rc2", "--force", "/a")
        self.press("y")
        self.see("Took 3 decisions", "[F] replace a", "b ok")

    def test_the_latest_review_with_decisions_is_offered(self) -> None:
        self.tree("rc3", {"a": b"8"})
        for keys, offered in (("y", "u"), "rc1"), (("y",), "rc2"):
            self.open("old", "rc2")
            self.press(*keys)
            self.quit()
            self.open("old", "rc3")
            self.see(f"{offered}, with the same old side")

    def test_nothing_is_offered_for_another_old_side_or_a_named_file(self) -> None:
        for arguments in ("rc1", "rc2"), ("old", "rc2", "--review", "review"):
            self.open(*arguments)
            self.press("y")
            self.see("No earlier decisions are on offer.")

    def test_a_damaged_review_is_named_and_stops_nothing(self) -> None:
        self.first.write_text("nonsense\n")
        self.open("old", "rc2")
        self.see("The decisions made for rc1 cannot be offered:", "[x] replace a")
