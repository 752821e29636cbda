"""The browser with --since, and the inspector from an entry's history."""
import hashlib

from cli.test_log import script
from cli.test_since import OLD, RC1, RC2
from screen.tmux import ScreenTest
from support import make_zip


class SinceTest(ScreenTest):
    def setUp(self) -> None:
        super().setUp()
        for name, tree, text in ("1.0", OLD, b"a"), ("1.1-rc1", RC1, b"b"), ("1.1-rc2", RC2, b"a"):
            self.tree(f"all/{name}", {**tree, "z/q.zip": make_zip({"back": text})})

    def open(self) -> None:
        self.start("all/1.0", "all/1.1-rc2", "--since", "1.1-rc1", "--review", "review")
        self.see("Only what differs from 1.1-rc1", "replace again", "replace fresh",
                 "undone undone", "undone back", "1 more only in it")

    def test_the_view_narrows_and_widens(self) -> None:
        self.open()
        self.assertNotRegex(self.screen(), "replace +(seen|same)")
        self.press("Enter")
        self.see("Candidate 1.1-rc1")
        self.assertRegex(self.screen(), r"- ?1\b")
        self.press("S")
        self.see("Old 1.0")
        self.press("q")
        self.see("replace seen", "replace same")
        self.assertNotRegex(self.screen(), "Only what|undone")
        self.press("S", "G", "Enter")
        self.see("z/q.zip/back", "Candidate 1.1-rc1")
        self.press("q", "O")
        self.see("debug.txt", "oops", "nothing is decided here")
        self.press("q")
        self.see("3 Plan")
        self.tree("all/1.1-rc2", {"same": b"3\n"})
        self.press("R")
        self.see("Only what differs", "replace same")
        self.quit()

    def test_decisions_and_the_patch_are_the_whole_ones(self) -> None:
        self.open()
        self.press("Space")
        self.expect_rules("exclude /again")
        self.press("j", "Space")
        self.expect_rules("exclude /again", "exclude /p.zip/fresh")
        self.press("w")
        self.see("Enter write")
        self.press("Enter")
        self.wait_until((self.dir / "patch-1.0-to-1.1-rc2").exists, "the patch")
        self.assertEqual(self.shipdiff("show", "patch-1.0-to-1.1-rc2").stdout,
                         "M\tp.zip\nM\tp.zip/seen\nM\tsame\n")

    def test_a_new_package_lists_the_members_that_differ(self) -> None:
        for version, text in ("1.1-rc1", b"before"), ("1.1-rc2", b"after"):
            self.tree(f"all/{version}", {"a.zip": make_zip({"edited": text, "steady": b"s"})})
        self.open()
        self.see("add a.zip", "add edited")
        self.assertNotIn("steady", self.screen())
        self.press("j", "Enter")
        self.see("Candidate 1.1-rc1", "before", "after")
        self.press("q", "k", "r")
        self.expect_rules("reviewed /a.zip")

    def test_the_details_are_of_the_candidate_too(self) -> None:
        self.tree("all/1.1-rc1", {"again": b"first try\n"})
        old, candidate = (hashlib.sha256(text).hexdigest() for text in (b"0\n", b"first try\n"))
        self.open()
        self.press("Enter", "i")
        self.see("Candidate 10 bytes", "New 2 bytes", f"Cand. SHA {candidate}", "to the patch")
        self.press("S")
        self.see("Old 2 bytes", f"Old SHA-256 {old}")
        self.press("S")
        self.see("Candidate 10 bytes", f"Cand. SHA {candidate}")

    def test_the_diff_tool_gets_the_candidate_too(self) -> None:
        (self.dir / "tool").write_text(
            'for file; do echo "${file#*/scratch/*/} has $(cat "$file")"; done; read -r _')
        self.env.update(SHIPDIFF_DIFFTOOL="sh tool", TMPDIR=str(self.tree("scratch", {})))
        self.open()
        for keys, sides in ((("d",), "candidate/again has 1 new/again has 2"),
                            (("G", "d"), "candidate/back has b new/back has a"),
                            (("g", "S", "d"), "old/again has 0 new/again has 2")):
            self.press(*keys)
            self.see(sides)
            self.press("Enter")
            self.see("3 Plan")

    def test_the_inspectors_help_has_each_heading_once(self) -> None:
        self.open()
        self.tmux("resize-window", "-y", 50)
        self.press("Enter", "?")
        self.see("S since the candidate, or all", "draw the screen again")
        self.assertEqual(self.screen().count("Look"), 1)

    def test_the_list_has_facts_and_takes_a_version_as_candidate(self) -> None:
        self.start("all", "--since", "1.1-rc2")
        self.see("1.0 folder", "5 files", "6 files")
        self.assertRegex(self.screen(), r"1\.1-rc1 +folder +\d+ B +6 files +\d{4}-\d\d-\d\d")
        self.press("Enter")
        self.see("Nothing in the plan differs from the candidate")
        self.press("S")
        self.see("replace again")


class TrailTest(ScreenTest):
    def test_history_follows_a_file_and_opens_the_inspector(self) -> None:
        for version, (name, damage) in enumerate([("a", 1), ("b", 2), ("c", 2), ("c", 3)], 1):
            self.tree(f"all/{version}", {f"{name}.lua": script(damage)})
        self.start("all")
        self.see("Versions in all")
        self.press("Enter")
        self.see("3 Plan")
        self.press("H")
        self.see("3 changes in 4 versions", "2 ~ changed", "was a.lua", "moved", "was b.lua")
        self.press("k", "Enter")
        self.see("It only moved")
        self.press("k", "Enter")
        self.see("Old 1", "New 2", "damage = 1", "damage = 2")
        self.press("Space", "r", "q")
        self.see("Here it is b.lua")
        self.press("q")
        self.see("[x] replace c.lua")
        self.press("C-c")
        self.see("[exit 0 restored]")
