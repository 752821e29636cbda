"""The three outputs of diff."""
import json
import os
from typing import Any

from support import EMPTY_FOLDER, Executable, Link, ProgramTest, Tree, make_zip


class Diff(ProgramTest):
    def diff(self, old: Tree, new: Tree, *options: str, status: int = 1) -> str:
        self.tree("old", old)
        self.tree("new", new)
        return self.shipdiff("diff", "old", "new", *options, status=status).stdout

    def objects(self, old: Tree, new: Tree, *options: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.diff(old, new, "--json", *options).splitlines()]

    def test_equal_trees(self) -> None:
        self.assertEqual(self.diff({"a": b"1"}, {"a": b"1"}, status=0), "")

    def test_plain_has_a_letter_for_each_change(self) -> None:
        old = {"b": b"gone", "c": b"1", "d": b"x", "from": b"moved"}
        new = {"a": b"new", "c": b"2", "d": Executable(b"x"), "e": EMPTY_FOLDER, "to": b"moved",
               "é\n": b""}
        self.assertEqual(self.diff(old, new),
                         'A\ta\nD\tb\nM\tc\nM\td\nA\te\nR\tfrom\tto\nA\t"\\303\\251\\n"\n')

    def test_json_fields(self) -> None:
        old = {"d": Executable(b"x"), "from": b"moved"}
        new = {"d": b"x", "e": EMPTY_FOLDER, "l": Link("to"), "to": b"moved"}
        self.assertEqual(self.objects(old, new, "--exclude", "l"), [
            dict(action="mode", path="d", decision="include", type="file", old_size=1, new_size=1,
                 executable=False),
            dict(action="add", path="e", decision="include", type="folder"),
            dict(action="add", path="l", decision="exclude", type="link", new_size=2),
            {"from": "from", **dict(action="move", path="to", decision="include", type="file",
                                    old_size=5, new_size=5)}])

    def test_json_encodes_every_path_or_none(self) -> None:
        (move,) = self.objects({"100%": b"x"}, {os.fsdecode(b"\xff"): b"x"})
        self.assertEqual((move["from"], move["path"], move["encoded"]), ("100%25", "%FF", True))

    def test_a_package_comes_before_its_members(self) -> None:
        old, new = ({"p.pk3": make_zip({"in.zip": make_zip({"a": data})})} for data in (b"1", b"2"))
        self.assertEqual([(line["path"], line.get("package")) for line in self.objects(old, new)],
                         [("p.pk3", None), ("p.pk3/in.zip", "p.pk3"),
                          ("p.pk3/in.zip/a", "p.pk3/in.zip")])

    def test_repacked(self) -> None:
        (line,) = self.objects({"p": make_zip({"a": b"1", "b": b"2"})},
                               {"p": make_zip({"b": b"2", "a": b"1"})})
        self.assertEqual((line["action"], line["repacked"]), ("replace", True))

    def test_large_files_are_compared_to_the_byte(self) -> None:
        """They are compared in pieces of 8 MiB."""
        piece = 8 << 20
        edits = {"a-same": None, "b-first": 0, "c-seam": piece - 1, "d-last": piece}
        self.tree("old", dict.fromkeys(edits, b""))
        self.tree("new", dict.fromkeys(edits, b""))
        for name, at in edits.items():
            for side in "old", "new":
                os.truncate(self.dir / side / name, piece + 1)
            if at is not None:
                with open(self.dir / "new" / name, "r+b") as file:
                    os.pwrite(file.fileno(), b"x", at)
        for jobs in "1", "4":
            self.assertEqual(self.diff({}, {}, "--jobs", jobs),
                             "M\tb-first\nM\tc-seam\nM\td-last\n")

    def test_stat_marks_a_package_that_is_partly_held(self) -> None:
        old, new = ({"p": make_zip({"a": data, "b": data})} for data in (b"1", b"2"))
        self.assertIn(" p  (partly held)\n", self.diff(old, new, "--stat", "--exclude", "a"))

    def test_stat(self) -> None:
        text = self.diff({"a": b"1", "f": b"same"}, {"a": b"22", "b\033": b"333", "f": b"same"},
                         "--stat", "--exclude", "b*", "--force", "f")
        lines = [" ".join(line.split()) for line in text.splitlines()]
        self.assertEqual(lines[:4], ["replace 1 B 2 B a", "add - 3 B b\\x1b (held)",
                                     "replace 4 B 4 B f (forced)", ""])
        self.assertRegex(lines[4], r"^2 replaced; 1 held, 1 forced; patch about \d+ B$")
