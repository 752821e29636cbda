"""Writing a compact patch from the browser, and looking at one."""
import shlex

from screen.tmux import ScreenTest

OLD = {"game": b"one" * 99, "game.ini": b"host=live\n", "audio/a.ogg": b"a sound"}
NEW = {"game": b"two" * 99, "game.ini": b"host=staging\n", "sound/a.ogg": b"a sound"}


class CompactTest(ScreenTest):
    def setUp(self) -> None:
        super().setUp()
        self.tree("old", OLD)
        self.tree("new", NEW)

    def test_the_write_screen_writes_what_its_replay_command_does(self) -> None:
        for level, name, keys, form in (("--compact", "fast", (), "compact"),
                                        ("--compact=max", "small", ("c",), "compact, max")):
            patch = self.dir / name
            self.start("old", "new", "--review", f"{name}.review", "--compact", "-o", name)
            self.see("3 Plan", "q quit")
            self.find("game.ini")
            self.press("Space", "w", *keys)
            self.see("[ ] replace game.ini", f"Form {form} ")
            self.press("Enter")
            self.see("The patch is written")
            self.press("q")
            self.quit()

            written = patch.read_bytes()
            patch.unlink()
            replay = shlex.split(next(line for line in self.screen().splitlines()
                                      if line.startswith("shipdiff build")))
            self.assertIn(level, replay)
            self.shipdiff(*replay[1:])
            self.assertEqual(patch.read_bytes(), written)
            install = self.tree(f"{name}-install", OLD)
            self.shipdiff("apply", patch, install)
            self.assert_tree(install, {**NEW, "game.ini": OLD["game.ini"]})

    def test_the_write_screen_has_the_format_and_required_files(self) -> None:
        for side in "old", "new":
            (self.dir / side / "engine").write_bytes(b"1")
        self.start("old", "new", "-o", "patch")
        self.see("3 Plan", "q quit")
        self.press("w", "c", "f", "r")
        self.enter("engine")
        self.see("Format 1,", "Requires engine", "--require needs compact format 2")
        self.press("f")
        self.see("Format 2,")
        self.press("Enter")
        self.see("The patch is written")
        self.press("q")
        self.quit()
        self.assertIn("--require engine", self.screen())
        self.assertIn("requires\tengine", self.shipdiff("show", "patch").stdout)

    def test_a_compact_form_is_measured_before_it_is_written(self) -> None:
        (self.dir / "new/game").write_bytes(bytes(3_000_000))
        self.shipdiff("build", "old", "new", "-o", "same", "--compact")
        self.start("old", "new", "-o", "patch")
        self.see("3 Plan", "q quit")
        self.press("w")
        self.see("Size about 2.9 MB")
        self.press("c")
        self.see(f"Size {(self.dir / 'same').stat().st_size} B")
        self.press("Escape")
        self.see("3 Plan")
        self.assertNotRegex(self.screen(), r"(about|~) ?2.9 MB")

    def test_show_decodes_a_file_to_compare_it(self) -> None:
        self.shipdiff("build", "old", "new", "-o", "patch", "--compact")
        self.start("show", "patch", "--old", "old")
        self.see("q quit")
        self.press("/")
        self.enter("game.ini")
        self.press("Enter")
        self.see("host=live", "host=staging")
