"""The browser as a terminal program: odd terminals, signals, slow links and shared review files."""
import fcntl
import itertools
import os
import random
import re
import select
import signal
import time
import unicodedata

from screen.rawpty import CURSOR_MOVE, FIRST_SCREEN, SCROLL, Pty, words
from screen.tmux import ScreenTest
from support import PROGRAM, ProgramTest, make_zip

OLD = {"alpha.txt": b"1\n", "beta.txt": b"2\n", "gamma.txt": b"3\n"}
NEW = {"alpha.txt": b"one\n", "beta.txt": b"two\n", "gamma.txt": b"three\n"}
ALTERNATE, NORMAL = b"\x1b[?1049h", b"\x1b[?1049l"
HIDE_CURSOR, SHOW_CURSOR = b"\x1b[?25l", b"\x1b[?25h"
KEYPAD_ON, KEYPAD_OFF = b"\x1b[?1h", b"\x1b[?1l"
META_ON = b"\x1b[?1034h"
COLOUR = re.compile(rb"\x1b\[(?:\d+;)*(?:[349][0-8]|10[0-7])(?:;\d+)*m")
CTRL_C, CTRL_Z, ESC = "\x03", "\x1a", "\x1b"


class PtyTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        for name in ("NO_COLOR", "ESCDELAY", "LINES", "COLUMNS", "COLORTERM"):
            self.env.pop(name, None)
        self.env["TERM"] = "xterm-256color"
        self.tree("old", OLD)
        self.tree("new", NEW)
        self.review = self.dir / "review"

    def start(self, **variables: str) -> Pty:
        pty = Pty([PROGRAM, "old", "new", "--review", "review"], self.dir,
                  {**self.env, **variables})
        self.addCleanup(pty.close)
        return pty

    def browse(self, **variables: str) -> Pty:
        pty = self.start(**variables)
        pty.see("3 Plan")
        pty.settle()
        return pty

    def finish(self, pty: Pty, keys: str = "q") -> str:
        """Ends the browser, and gives what it left on the shell's screen."""
        pty.write(keys)
        self.assertEqual(pty.event(), "exit 0")
        self.assert_restored(pty)
        return words(pty.sent.rpartition(NORMAL)[2])

    def assert_restored(self, pty: Pty) -> None:
        self.assertEqual(pty.modes(), pty.shell_modes)
        for on, off in ((ALTERNATE, NORMAL), (HIDE_CURSOR, SHOW_CURSOR), (KEYPAD_ON, KEYPAD_OFF)):
            self.assertGreaterEqual(pty.sent.rfind(off), pty.sent.rfind(on), on)

    def held(self, name: str = "review") -> list[str]:
        return re.findall(r"^exclude /(\S+)", (self.dir / name).read_text(), re.MULTILINE)


class OddTerminalTest(PtyTest):
    def test_an_unknown_type_falls_back_to_xterm(self) -> None:
        pty = self.browse(TERM="xterm-not-installed")
        self.assertIn(ALTERNATE, pty.sent)
        self.assertRegex(pty.sent, COLOUR)
        self.finish(pty)

    def test_a_dumb_terminal_is_refused_by_name(self) -> None:
        pty = self.start(TERM="dumb")
        self.assertEqual(pty.event(), "exit 2")
        self.assertIn("type dumb", words(pty.sent))
        self.assert_restored(pty)

    def test_usable_without_colour(self) -> None:
        for variables in ({"NO_COLOR": "1"}, {"TERM": "vt100"}):
            with self.subTest(variables):
                pty = self.browse(**variables)
                pty.press(ESC + "OB ")
                self.assertRegex(pty.screen(), r"> ?\[ \] replace beta.txt")
                pty.press("\r")
                self.assertIn("two", pty.screen())
                self.finish(pty, "qq")
                self.assertNotRegex(pty.sent, COLOUR)
                self.assertEqual(self.held(), ["beta.txt"])
                self.review.unlink()

    def test_only_ascii_without_a_utf8_locale(self) -> None:
        self.tree("new", {"a/é.txt": "naïve\n".encode()})
        for locale in ("C", "xx_XX.UTF-8"):
            with self.subTest(locale):
                pty = self.browse(LC_ALL=locale)
                self.assertIn(r"\xc3\xa9.txt", pty.screen())
                for keys in ("\r", "q?", "qw", "q/é"):
                    pty.press(keys)
                self.finish(pty, CTRL_C)
                self.assertTrue(pty.sent.isascii())

    def test_controls_in_names_and_files_are_text(self) -> None:
        controls = "\x1b]0;T\x07\u202e\x9b"
        self.tree("new", {f"a\n{controls}": f"say {controls}\n".encode()})
        pty = self.browse()
        self.assertIn(r"a\n\x1b]0;T", pty.screen())
        pty.press("\r")
        self.assertIn(r"say \x1b]0;T", pty.screen())
        pty.press("q w")
        self.finish(pty, CTRL_C)
        piped = [self.shipdiff("diff", "old", "new", *form, status=1).stdout
                 for form in ([], ["--stat"], ["--json"])]
        for output in (pty.sent.decode(), *piped):
            for raw in ("\x1b]", "\x07", "\u202e", "\x9b", "a\n\\"):
                self.assertNotIn(raw, output)

    def test_resizing_down_to_one_cell_in_every_view(self) -> None:
        pty = self.browse()
        for keys in ("", "\r", "q?", "qw", "q/gam"):
            pty.press(keys)
            before = pty.screen()
            for size in ((1, 1), (2, 30), (200, 1), (7, 3), (50, 10), (160, 50), (80, 24)):
                sent = len(pty.sent)
                pty.resize(*size)
                pty.wait_until(lambda: len(pty.sent) > sent, f"a redraw at {size}")
                pty.settle()
            self.assertEqual(pty.screen(), before)
        pty.press("ma\r ")
        self.assertEqual(self.held(), ["gamma.txt"])

    def test_the_meta_key_is_left_as_it_was(self) -> None:
        pty = self.browse()
        self.finish(pty)
        self.assertNotIn(META_ON, pty.sent)

    def test_esc_acts_without_another_key(self) -> None:
        pty = self.browse()
        pty.press("/x")
        pty.write(ESC)
        pty.wait_until(lambda: pty.sent.rfind(HIDE_CURSOR) > pty.sent.rfind(SHOW_CURSOR),
                       "the prompt to close")
        self.finish(pty)

    def test_escdelay_lets_an_arrow_arrive_in_pieces(self) -> None:
        pty = self.browse(ESCDELAY="600000")
        pty.press("/bta")
        for piece in (ESC, "O", "D", ESC, "O", "D"):
            pty.press(piece)
        pty.press("e\r ")
        self.assertEqual(self.held(), ["beta.txt"])

    def test_an_unknown_sequence_is_not_read_as_commands(self) -> None:
        pty = self.browse()
        self.assertEqual(pty.press(ESC + "[99;9f"), b"")
        self.assertFalse(self.review.exists())


class CellTest(ScreenTest):
    def test_wide_and_combining_characters_keep_the_columns(self) -> None:
        names = ["plain", "日本語", "e\u0301e\u0301e\u0301", "長" * 60, "x" + "長" * 60]
        self.tree("old", {f"{name}.txt": b"1" for name in names})
        self.tree("new", {f"{name}.txt": b"2" for name in names})
        self.start("old", "new")
        self.see("q quit", *(f"{name}.txt" for name in names[:3]))

        def cells(text: str) -> int:
            return sum((unicodedata.east_asian_width(point) == "W") + 1 for point in text
                       if not unicodedata.combining(point))
        rows = [line.partition("│")[0] for line in self.screen().splitlines() if "│" in line]
        self.assertGreaterEqual(len(rows), len(names))
        self.assertEqual({cells(row) for row in rows}, {39})


class EndingTest(PtyTest):
    def test_ctrl_c_in_any_view(self) -> None:
        for keys in ("", "/x", "\r", "?", "w"):
            with self.subTest(keys):
                pty = self.browse()
                pty.press(keys)
                self.assertIn("shipdiff build", self.finish(pty, CTRL_C))

    def test_ctrl_z_and_resume(self) -> None:
        pty = self.browse()
        modes = pty.modes()
        for _ in range(2):
            pty.write(CTRL_Z)
            self.assertEqual(pty.event(), "stopped")
            self.assert_restored(pty)
            pty.sent = b""
            os.kill(pty.pid, signal.SIGCONT)
            pty.see("3 Plan")
            pty.settle()
            self.assertEqual(pty.modes(), modes)
            for sequence in (ALTERNATE, HIDE_CURSOR, KEYPAD_ON):
                self.assertIn(sequence, pty.sent)
        self.finish(pty, "j q")
        self.assertEqual(self.held(), ["beta.txt"])

    def test_a_resize_while_suspended_is_followed(self) -> None:
        pty = self.browse()
        pty.write(CTRL_Z)
        self.assertEqual(pty.event(), "stopped")
        pty.resize(160, 50)
        os.kill(pty.pid, signal.SIGCONT)
        pty.see("Preview")

    def test_signals(self) -> None:
        for name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGABRT", "SIGSEGV", "SIGXCPU", "SIGUSR1"):
            with self.subTest(name):
                pty = self.browse(ASAN_OPTIONS="handle_segv=0:handle_abort=0")
                pty.press(" ")
                os.kill(pty.pid, signal.Signals[name])
                self.assertEqual(pty.event(), "exit 2" if name in ("SIGTERM", "SIGHUP") else name)
                self.assert_restored(pty)
                self.assertEqual(self.held(), ["alpha.txt"])
                self.review.unlink()

    def test_a_fatal_error_is_said_on_the_restored_screen(self) -> None:
        (self.dir / "old").rename(self.dir / "gone")
        (self.dir / "old").write_bytes(b"neither a folder nor a package")
        pty = self.start()
        self.assertEqual(pty.event(), "exit 2")
        self.assert_restored(pty)
        self.assertIn("shipdiff: old", words(pty.sent.partition(NORMAL)[2]))

    def test_a_dropped_connection_ends_it_with_decisions_saved(self) -> None:
        for keys in (" ", " /x", " w"):
            with self.subTest(keys):
                pty = self.browse()
                pty.press(keys)
                pty.hang_up()
                self.assertEqual(pty.event(), "exit 2")
                self.assertEqual(self.held(), ["alpha.txt"])
                self.review.unlink()

    def start_endless_scan(self) -> Pty:
        for side in ("old", "new"):
            with open(self.dir / side / "huge.bin", "wb") as sparse:
                sparse.truncate(1 << 40)
        pty = self.start()
        pty.see("cancel")
        return pty

    def test_a_scan_can_be_cancelled(self) -> None:
        for key in ("q", CTRL_C):
            with self.subTest(key):
                self.assertIn("cancelled", self.finish(self.start_endless_scan(), key))

    def test_a_dropped_connection_ends_a_scan(self) -> None:
        pty = self.start_endless_scan()
        pty.hang_up()
        self.assertRegex(pty.event(), "exit [02]")


class WideTest(ScreenTest):
    def test_short_names_stay_whole_in_the_trees(self) -> None:
        self.tree("old", {"data/config/items/weapons.xml": b"1" * 2000})
        self.tree("new", {"data/config/items/weapons.xml": b"2" * 2000})
        self.start("old", "new", size=(132, 36))
        self.see("3 Plan", "q quit")
        self.assertRegex(self.screen(), r" weapons\.xml [^│\n]*│[^│\n]* weapons\.xml ")


class SlowLinkTest(PtyTest):
    def setUp(self) -> None:
        super().setUp()
        chance = random.Random(1)
        parts = "ancient bridge corridor diffuse emissive fortress glowing hangar lava".split()

        def name(count: int) -> str:
            return "_".join(chance.sample(parts, count))

        def files(folder: str) -> dict[str, bytes]:
            return {f"{folder}/{name(chance.randint(2, 7))}.dat":
                    chance.randbytes(chance.randint(1, 3000)) for _ in range(6)}
        old, new = {}, {}
        for _ in range(3):
            loose = files(f"{name(2)}/textures/{name(2)}")
            members = files(f"models/{name(3)}")
            package = f"data/{name(3)}.pk3"
            old |= {**loose, **files(name(1)), package: make_zip(members)}
            new |= {path: data + b"+" for path, data in loose.items()} | files(name(2))
            new[package] = make_zip({path: data + b"+" for path, data in members.items()})
        self.tree("old", old)
        self.tree("new", new)

    def test_first_screen(self) -> None:
        self.assertLessEqual(len(self.browse().sent), FIRST_SCREEN)

    def test_moving_and_scrolling_in_each_pane(self) -> None:
        pty = self.browse()
        for pane in "321":
            pty.press(pane + "g")
            for key in "jk":
                moves, scrolls = pty.walk(itertools.repeat(key))
                with self.subTest(pane=pane, key=key):
                    self.assertGreater(len(moves + scrolls), 60)
                    self.assertLessEqual(max(moves), CURSOR_MOVE)
                    self.assertLessEqual(max(scrolls), SCROLL)

    def test_the_marks_in_the_key_bar_fit_the_limits(self) -> None:
        self.review.write_text("reviewed /data\n")
        pty = self.browse()
        self.assertIn("X reject", words(pty.sent))
        self.assertLessEqual(len(pty.sent), FIRST_SCREEN)
        pty.press("jg")
        moves, scrolls = pty.walk("j" * 20)
        self.assertLessEqual(max(moves), CURSOR_MOVE)
        self.assertLessEqual(max(scrolls), SCROLL)

    def test_an_idle_browser_neither_sends_nor_wakes(self) -> None:
        pty = self.browse()
        pty.press("j ")
        before = pty.sent, pty.activity()
        time.sleep(0.5)
        pty.drain()
        self.assertEqual((pty.sent, pty.activity()), before)


class SharedReviewTest(PtyTest):
    def test_two_browsers_keep_both_sets_of_decisions(self) -> None:
        first, second, third = self.browse(), self.browse(), self.browse()
        first.press(" ")
        self.assertIn("review.2", words(second.press("j ")))
        third.press("G ")
        self.assertNotIn("review.2", words(second.press("j ")))
        self.assertIn("--review review.2", self.finish(second))
        self.assertNotIn("review.2", self.finish(first))
        self.assertEqual(self.held(), ["alpha.txt"])
        self.assertEqual(self.held("review.2"), ["beta.txt", "gamma.txt"])
        self.assertEqual(self.held("review.3"), ["gamma.txt"])
        self.assertEqual(sorted(os.listdir(self.dir)),
                         ["new", "old", "review", "review.2", "review.3"])

    def test_browsers_that_save_at_the_same_moment(self) -> None:
        browsers = [self.browse() for _ in OLD]
        for row, pty in enumerate(browsers):
            pty.write("j" * row + " q")
        for pty in browsers:
            self.assertEqual(pty.event(), "exit 0")
        self.assertEqual(sorted(self.held(path.name) for path in self.dir.glob("review*")),
                         [[name] for name in OLD])

    def test_an_edit_from_outside_stays(self) -> None:
        for edit in ("exclude /gamma.txt\n", "<<<<<<< HEAD\n", ""):
            with self.subTest(edit):
                self.review.write_text("# why\nexclude /beta.txt\n")
                pty = self.browse()
                self.review.write_text(edit)
                pty.press(" ")
                self.assertIn("review was changed from outside", self.finish(pty))
                self.assertEqual(self.review.read_text(), edit)
                self.assertEqual(self.held("review.2"), ["beta.txt", "alpha.txt"])
                self.assertIn("# why\n", (self.dir / "review.2").read_text())
                (self.dir / "review.2").unlink()

    def test_an_edit_after_the_last_decision_loses_nothing(self) -> None:
        pty = self.browse()
        pty.press(" ")
        self.review.write_text("")
        self.assertIn("--review review.2", self.finish(pty))
        self.assertEqual(self.held("review.2"), ["alpha.txt"])

    def test_an_edit_with_no_decision_made_is_mentioned(self) -> None:
        pty = self.browse()
        self.review.write_text("exclude /beta.txt\n")
        self.assertIn("its rules are not those that were shown", self.finish(pty))
        self.assertEqual(self.held(), ["beta.txt"])

    def test_the_same_bytes_written_again_are_no_edit(self) -> None:
        self.review.write_bytes(b"\xef\xbb\xbfEXCLUDE /beta.txt\r\n")
        pty = self.browse()
        (self.dir / "checkout").write_bytes(self.review.read_bytes())
        (self.dir / "checkout").rename(self.review)
        self.finish(pty, " q")
        self.assertEqual(self.held(), ["beta.txt", "alpha.txt"])


class SlowSaveTest(PtyTest):
    """The first save waits for the folder's lock, and a second decision waits for the first save."""

    def decide_twice(self, **variables: str) -> Pty:
        pty = self.browse(**variables)
        self.folder = os.open(self.dir, os.O_RDONLY)
        self.addCleanup(os.close, self.folder)
        fcntl.flock(self.folder, fcntl.LOCK_EX)
        pty.write(" j \f")
        pty.see("beta.txt is held back")
        return pty

    def unlock(self) -> None:
        fcntl.flock(self.folder, fcntl.LOCK_UN)

    def test_every_way_out_saves_both_first(self) -> None:
        for way, event in (("q", "exit 0"), (CTRL_C, "exit 0"), (CTRL_Z, "stopped"),
                           (signal.SIGTERM, "exit 2"), (signal.SIGHUP, "exit 2")):
            with self.subTest(way):
                self.review.unlink(missing_ok=True)
                pty = self.decide_twice()
                if isinstance(way, str):
                    pty.write(way)
                else:
                    os.kill(pty.pid, way)
                self.unlock()
                self.assertEqual(pty.event(), event)
                self.assertEqual(self.held(), ["alpha.txt", "beta.txt"])

    def test_both_are_saved_before_the_diff_tool_runs(self) -> None:
        pty = self.decide_twice(SHIPDIFF_DIFFTOOL="sh -c 'cp review seen; echo copied'")
        pty.write("d")
        self.unlock()
        pty.see("copied")
        self.assertEqual(self.held("seen"), ["alpha.txt", "beta.txt"])

    def test_a_signal_just_before_the_diff_tool_ends_the_browser_instead(self) -> None:
        for number, event in ((signal.SIGINT, "exit 0"), (signal.SIGTERM, "exit 2")):
            with self.subTest(number):
                self.review.unlink(missing_ok=True)
                pty = self.decide_twice(SHIPDIFF_DIFFTOOL="sh -c 'touch ran'")
                pty.write("d")
                pty.wait_until(lambda: not select.select([pty.slave], [], [], 0)[0], "the key's turn")
                os.kill(pty.pid, number)
                self.unlock()
                self.assertEqual(pty.event(), event)
                self.assertFalse((self.dir / "ran").exists())
                self.assertEqual(self.held(), ["alpha.txt", "beta.txt"])


class FailedSaveTest(PtyTest):
    def test_the_lines_are_listed_even_when_a_signal_ends_it(self) -> None:
        pty = self.browse()
        self.review.mkdir()
        pty.press(" #too early\rjr")
        os.kill(pty.pid, signal.SIGTERM)
        self.assertEqual(pty.event(), "exit 2")
        said = words(pty.sent.rpartition(NORMAL)[2])
        for line in ("# too early", "exclude /alpha.txt", "reviewed /beta.txt"):
            self.assertIn(f"not saved: {line} ", said)

    def test_the_next_decision_saves_the_earlier_one_too(self) -> None:
        pty = self.browse()
        self.review.mkdir()
        self.assertIn("NOT SAVED", words(pty.press(" ")))
        self.review.rmdir()
        pty.press("j ")
        self.assertNotIn("NOT SAVED", pty.screen())
        self.assertEqual(self.held(), ["alpha.txt", "beta.txt"])
