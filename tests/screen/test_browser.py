"""The browser, from the keyboard."""
import hashlib
import shlex
import shutil

from screen.tmux import ScreenTest
from support import make_zip, read_tree, read_zip

SAME = {"bin/guard.dll": b"\0guard", "packs/same.pk3": make_zip({"deep/hidden.cfg": b"1\n"})}
OLD = {**SAME, "bin/game.exe": b"\0one", "game.ini": b"host=live\nport=1\n", "vo/a.ogg": b"voice",
       "packs/ui.pk3": make_zip({"menu.xml": b"<a/>"})}
NEW = {**SAME, "bin/game.exe": b"\0two", "game.ini": b"host=staging\nport=1\n",
       "voice/a.ogg": b"voice", "bin/game.pdb": b"symbols",
       "packs/ui.pk3": make_zip({"menu.xml": b"<b/>", "cheats.lua": b"god()"})}


class BrowserTest(ScreenTest):
    def setUp(self):
        super().setUp()
        self.tree("old", OLD)
        self.tree("new", NEW)

    def browse(self, *arguments, **options):
        self.start("old", "new", "--review", "review", *arguments, **options)
        self.see("3 Plan", "q quit")

    def test_curated_patch_equals_that_of_build_and_repairs_an_install(self):
        self.browse("-o", "patch")
        for path, key in (("game.ini", "Space"), ("ui.pk3/cheats.lua", "Space"), ("guard.dll", "f")):
            self.find(path)
            self.press(key)
        self.see("2 held 1 forced", "[~] package packs/ui.pk3")
        self.press("w")
        self.see("[F] replace bin/guard.dll", "[ ] replace game.ini",
                 "[ ] add packs/ui.pk3/cheats.lua", "not the new tree")
        self.press("Enter")
        self.see("The patch is written")
        self.press("q")
        self.quit()

        self.shipdiff("build", "old", "new", "--review", "review", "-o", "again")
        self.assert_tree("patch", read_tree(self.dir / "again"))
        self.tree("install", {**OLD, "bin/guard.dll": b"damaged"})
        self.shipdiff("apply", "patch", "install")
        install = read_tree(self.dir / "install")
        self.assertEqual(read_zip(install["packs/ui.pk3"]), {"menu.xml": b"<b/>"})
        self.assertEqual(install, {**NEW, "game.ini": OLD["game.ini"],
                                   "packs/ui.pk3": install["packs/ui.pk3"]})

    def test_replay_has_what_was_edited_and_overwriting_asks(self):
        self.shipdiff("build", "old", "new", "-o", "my patch")
        self.browse()
        self.press("Space", "w", "o", "C-u")
        self.enter("my patch")
        self.press("2", "C-u")
        self.enter("2.0 beta")
        self.press("Enter")
        self.see("Overwrite it?")
        self.press("y")
        self.see("The patch is written")
        self.press("q")
        self.quit()
        written = read_tree(self.dir / "my patch")
        self.assertIn(b'New="2.0 beta"', written["update.xml"])
        shutil.rmtree(self.dir / "my patch")
        replay = next(line for line in self.screen().splitlines()
                      if line.startswith("shipdiff build"))
        self.shipdiff(*shlex.split(replay)[1:])
        self.assert_tree("my patch", written)

    def test_what_stops_a_write_is_named(self):
        self.browse("-o", "new/patch")
        self.press("w", "Enter")
        self.see("new/patch: ", "inside")
        self.press("o", "Home", "DC", "DC", "DC", "Right", "BSpace", "Enter")
        self.see("Output patch ")
        (self.dir / "new/game.ini").unlink()
        self.press("Enter")
        self.see("─ Notes ─", "game.ini: ", "No such file", "Nothing is held back")
        self.assertFalse((self.dir / "patch").exists())

    def test_decisions_that_conflict_stop_a_write(self):
        self.tree("new", {"vo": b"a file now"})
        self.browse("-o", "patch", "--exclude", "/vo/a.ogg")
        self.press("w", "Enter")
        self.see("cannot be honoured", "vo/a.ogg", "settle the conflicts first")
        self.assertFalse((self.dir / "patch").exists())

    def test_equal_trees_show_what_they_hold(self):
        self.start("old", "old")
        self.see("The two trees are the same", "game.ini")
        self.press("3")
        self.see("The plan is empty")
        self.press(".")
        self.see("Unchanged entries are hidden")
        self.press("Tab", "Tab", "j", "Enter", ".")
        self.see("Unchanged entries are shown", "game.ini")
        self.quit()

    def test_replay_has_the_build_options_that_were_given(self):
        self.browse("--strict", "--members", "--no-recompress", "--overwrite", "-o", "out",
                    "--shipped", "target", "--old-version", "a", "--new-version", "b")
        self.quit()
        self.see("shipdiff build old new -o out --review review "
                 "--old-version a --new-version b --shipped target "
                 "--members --no-recompress --strict --overwrite")

    def test_an_encoding_is_asked_for_and_replayed(self):
        for side in "old", "new":
            self.tree(side, {"p": make_zip({"QQ": side.encode()}).replace(b"QQ", b"\x95\x5c")})
        self.browse("-o", "out")
        self.press("w")
        self.see("without --encoding")
        self.press("q")
        self.quit()
        self.browse("-o", "out", "--encoding", "CP932")
        self.see("replace 表")
        self.quit()
        self.see("shipdiff build old new -o out --encoding CP932")

    def test_a_package_that_ships_does_not_cite_the_rule_that_was_overruled(self):
        self.browse("--exclude", "*", "--include", "*.xml", "--include", "*.lua")
        self.see("[ ] add bin/game.pdb exclude *", "[x] package packs/ui.pk3")
        self.assertRegex(self.screen(), r"\[x\] package packs/ui.pk3 .* 2 changes")

    def test_rules_do_not_pile_up_and_undo_retraces_them(self):
        self.browse("--exclude", "*.pdb")
        self.find("voice/a.ogg")
        self.press("Space")
        self.see("[ ] move {vo → voice}/a.ogg")
        held = ["exclude *.pdb", "exclude /voice/a.ogg", "exclude /vo/a.ogg"]
        self.expect_rules(*held)
        self.press("Space")
        self.see("[x] move {vo → voice}/a.ogg")
        self.expect_rules(*held[:1])
        self.press("u")
        self.see("Undid", "[ ] move {vo → voice}/a.ogg")
        self.expect_rules(*held)
        self.press("C-r")
        self.see("Redid", "[x] move")
        self.expect_rules(*held[:1])

    def test_a_folder_replaces_the_rules_beneath_it(self):
        self.browse()
        self.press("Space", "h")
        self.see("bin is partly held back")
        self.press("Space")
        self.see("bin is held back")
        self.expect_rules("exclude /bin")

    def test_decisions_are_fingerprinted_and_resumed_and_flags_appended_once(self):
        self.browse("--exclude", "*.pdb")
        self.find("game.pdb")
        self.press("Space")
        self.quit()
        self.assertIn(hashlib.sha256(b"symbols").hexdigest(), (self.dir / "review").read_text())
        self.browse("--exclude", "*.pdb")
        self.see("Resumed 2 earlier decisions", "[x] add bin/game.pdb")
        self.expect_rules("exclude *.pdb", "include /bin/game.pdb")

    def test_a_failed_save_shows_and_the_replay_keeps_the_decision(self):
        self.browse()
        (self.dir / "review").mkdir()
        self.press("Space")
        self.see("NOT SAVED", "review: not a regular file")
        self.quit()
        self.see("--exclude /bin/game.exe")

    def test_review_file_inside_a_tree_is_refused(self):
        self.start("old", "new", "--review", "new/review")
        self.see("inside the new tree", "[exit 2 restored]")
        self.assert_tree("new", NEW)

    def test_find_and_force_inside_an_unchanged_package(self):
        self.browse()
        self.find("hidden.cfg")
        self.press("f")
        self.see("1 forced")
        self.expect_rules("force /packs/same.pk3/deep/hidden.cfg")

    def test_unchanged_entries_folding_text_and_help(self):
        self.browse()
        self.assertNotIn("guard.dll", self.screen())
        self.press(".")
        self.see("guard.dll")
        self.find("packs/ui.pk3")
        self.press("h")
        self.see("▸ ui.pk3")
        self.assertNotIn("cheats.lua", self.screen())
        self.find("game.ini")
        self.press("Enter")
        self.see("1 - host=live │ 1 + host=staging", "2 port=1 │ 2 port=1")
        self.press("q", "?")
        self.see("Ctrl-R redo")
        self.press("G")
        self.see("→ moved")

    def test_layouts_follow_the_size_even_during_a_prompt(self):
        self.browse(size=(160, 50))
        self.find("game.ini")
        self.see("Preview", "+ host=staging")
        self.press("/", "p", "d")
        for width, height in ((1, 1), (7, 3), (40, 12)):
            self.tmux("resize-window", "-x", width, "-y", height)
        self.enter("b")
        self.see(">[x] add bin/game.pdb")
        self.assertNotIn("1 Old", self.screen())

    def test_names_are_text_on_any_terminal(self):
        self.tree("new", {"a\x1b[2J\n\u202e日.txt": b"x"})
        self.browse(TERM="no-such-terminal")
        self.see(r"a\x1b[2J\n\xe2\x80\xae日.txt")
        self.browse(TERM="vt100", LC_ALL="C")
        self.see(r"\xae\xe6\x97\xa5.txt", "old -> new")
        self.assertTrue(self.screen().isascii())
        self.press("C-c")
        self.see("[exit 0 restored]")
