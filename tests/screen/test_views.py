"""The inspector on a viewer's lines and on long ones, and cosmetic changes in the panes."""
import os

from screen.tmux import ScreenTest
from support import Executable


class ViewsTest(ScreenTest):
    def browse(self, old: dict, new: dict, *options: str) -> None:
        self.start(self.tree("old", old).name, self.tree("new", new).name, "--review", "review",
                   *options)
        self.see("3 Plan", "q quit")

    def test_a_long_line_wraps_and_keeps_its_start(self) -> None:
        line = b"damage_table = " + b"0, " * 30 + b"%s\n"
        self.browse({"a": line % b"seven"}, {"a": line % b"eight"})
        self.press("Enter")
        self.see("- damage_table = ", "seven", "eight")
        self.press("l")
        self.see("-<, 0, 0,")
        self.press("h")
        self.see("- damage_table = ", "seven")

    def test_a_viewers_lines_are_folded_until_more_is_asked_for(self) -> None:
        self.tree("config", {"shipdiff/viewers": b"*.lvl tail -n +2"})
        text = b"\0\n" + b"".join(b"entity %d\n" % number for number in range(100))
        self.browse({"a.lvl": text},
                    {"a.lvl": text.replace(b"y 20", b"y twenty").replace(b"y 80", b"y eighty")})
        self.press("Enter")
        self.see("entity 19 - entity 20 + entity twenty", "entity 23 @ … entity 77")
        self.press(".")
        self.see("entity 23 entity 24")
        self.press(".", "/")
        self.enter("entity 50")
        self.see("entity 49 entity 50 entity 51")
        self.press("x")
        self.see("30 0a 65 6e")

    def test_the_path_of_a_change_is_in_sight_below_wrapped_lines(self) -> None:
        notes = b"".join(b'    "note%d": "%s",\n' % (n, b"word " * 20) for n in range(9))
        text = b'{\n  "sword": {\n' + notes + b'    "damage": %d\n  }\n}\n'
        self.browse({"a.json": text % 12}, {"a.json": text % 14})
        self.press("Enter")
        self.see("x hex", '@ sword.damage 12 - "damage": 12')

    def test_go_to_a_line(self) -> None:
        text = b"".join(b"row%d\n" % number for number in range(1, 200))
        self.browse({"a": b"x" + text}, {"a": text})
        self.press("Enter")
        self.see("+ row1")
        self.press(":")
        self.enter("150")
        self.see("150 row150")
        self.press(":")
        self.enter("end")
        self.see("A line is a number")

    def test_moving_on_stops_a_slow_viewer(self) -> None:
        self.tree("tools", {"slow": Executable(b"#!/bin/sh\necho $$ >pid.new; mv pid.new pid\n"
                                               b"exec sleep 600\n")})
        self.tree("config", {"shipdiff/viewers": b"a tools/slow"})
        self.browse({"a": b"1\n", "b": b"one\n"}, {"a": b"2\n", "b": b"two\n"})
        self.press("Enter")
        self.wait_until((self.dir / "pid").exists, "the viewer")
        self.see("comparing")
        self.press("J")
        self.see("+ two")
        with self.assertRaises(ProcessLookupError):
            os.kill(int((self.dir / "pid").read_text()), 0)

    def test_a_fault_in_the_viewers_file_is_told_and_the_rest_works(self) -> None:
        self.tree("config", {"shipdiff/viewers": b"*.lvl"})
        self.browse({"a": b"one\n"}, {"a": b"two\n"})
        self.see("viewers:1: a command must follow")
        self.press("Enter")
        self.see("+ two")

    def test_the_stated_encoding_reaches_the_inspector(self) -> None:
        self.browse({"a": "名=勇者\n".encode("gbk")}, {"a": "名=魔王\n".encode("gbk")},
                    "--encoding", "GBK")
        self.press("Enter")
        self.see("- 名=勇者", "+ 名=魔王")

    def test_a_thousand_cosmetic_changes_are_reviewed_in_one_step(self) -> None:
        old = {f"d{number % 7}/f{number}": b"%d\n" % number for number in range(1000)}
        new = {name: text.replace(b"\n", b"\r\n") for name, text in old.items()}
        self.browse({**old, "d0/edit": b"a\n"}, {**new, "d0/edit": b"b\r\n"})
        self.see("1000 cosmetic", "d0/f0 cosmetic", "f0 ≈")
        self.press("&")
        self.enter("cosmetic")
        self.see("1 of 1000")
        self.press("v", "G", "r")
        self.see("1000/1001 reviewed")
        self.press("&")
        self.enter("unreviewed")
        self.see("1 of 1 ", "d0/edit is")
