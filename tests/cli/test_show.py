"""show lists from a patch what diff listed from the trees."""
import json
from typing import Any

from support import EMPTY_FOLDER, Executable, Link, ProgramTest, make_zip

OLD = {
    "game.ini": b"speed=1\n", "gone.txt": b"gone\n", "audio/a.ogg": b"a sound", "run": b"#!\n",
    "same.dll": b"same", "link": Link("a"), "was-file": b"file", "was-link": Link("x"),
    "old-folder": EMPTY_FOLDER, "becomes-folder": b"flat",
    "p.zip": make_zip({"a.txt": b"one\n", "b.txt": b"b", "same.txt": b"same"}),
    "repacked.zip": make_zip({"r": b"r" * 99}),
}
NEW = {
    "game.ini": b"speed=22\n", "sound/a.ogg": b"a sound", "run": Executable(b"#!\n"),
    "same.dll": b"same", "link": Link("b"), "was-file": Link("y"), "was-link": b"now a file",
    "new-folder": EMPTY_FOLDER, "becomes-folder/x": b"deep", "game.pdb": b"symbols",
    "user.cfg": b"mine", "added.zip": make_zip({"m": b"m"}),
    "p.zip": make_zip({"a.txt": b"two\n", "c/d.txt": b"d", "same.txt": b"same"}),
    "repacked.zip": make_zip({"r": b"r" * 99}, method=0),
}
RULES = ("--exclude", "*.pdb", "--force", "/same.dll", "--force", "/p.zip/same.txt",
         "--keep", "/user.cfg")


class ShowTest(ProgramTest):
    def build(self, old: Any, new: Any, *rules: str) -> None:
        self.tree("1.0", old)
        self.tree("1.1", new)
        self.shipdiff("build", "1.0", "1.1", "-o", "patch", *rules)

    def lines(self, *arguments: str) -> list[dict[str, Any]]:
        status = 1 if arguments[0] == "diff" else 0
        output = self.shipdiff(*arguments, "--json", status=status).stdout
        lines = map(json.loads, output.splitlines())
        return [line for line in lines if line.get("decision") != "exclude"]

    def test_it_lists_what_diff_listed(self) -> None:
        self.build(OLD, NEW, *RULES)
        listed = self.shipdiff("diff", "1.0", "1.1", *RULES, status=1).stdout
        self.assertIn("R\taudio/a.ogg\tsound/a.ogg\n", listed)
        self.assertEqual(self.shipdiff("show", "patch").stdout, listed)
        self.assertEqual(self.lines("show", "patch", "--old", "1.0"),
                         self.lines("diff", "1.0", "1.1", *RULES))

    def test_unknown_sizes_are_not_zero(self) -> None:
        self.build(OLD, NEW)
        lines = {line["path"]: line for line in self.lines("show", "patch")}
        for path in ("game.ini", "gone.txt", "run", "p.zip", "p.zip/a.txt"):
            self.assertNotIn("old_size", lines[path])
        self.assertNotIn("new_size", lines["run"])
        self.assertEqual(lines["game.ini"]["new_size"], 9)
        self.assertEqual(lines["sound/a.ogg"]["old_size"], 7)
        self.assertRegex(self.shipdiff("show", "patch", "--stat").stdout, r"delete +\? +- +gone")

    def test_the_total_is_the_real_size(self) -> None:
        self.build({"z": b""}, {"z": b"", "a": b"twice", "b": b"twice"})
        size = sum(f.stat().st_size for f in (self.dir / "patch").rglob("*") if f.is_file())
        self.assertRegex(self.shipdiff("show", "patch", "--stat").stdout,
                         rf"1\.0 -> 1\.1: 2 added; patch {size}\b")

    def test_the_old_tree_tells_what_is_inside_packages(self) -> None:
        old = {"moves.zip": make_zip({"a": b"moved"}), "whole.zip": make_zip({"m": b"1", "s": b""})}
        new = {"moves.zip": make_zip({"b": b"moved"}), "whole.zip": make_zip({"m": b"2", "s": b""})}
        self.build(old, new, "--force", "/whole.zip")
        (self.dir / "old.zip").write_bytes(make_zip(old))
        self.assertEqual(self.shipdiff("show", "patch").stdout,
                         "M\tmoves.zip\nD\tmoves.zip/a\nA\tmoves.zip/b\nM\twhole.zip\n")
        for base in ("1.0", "old.zip"):
            self.assertEqual(self.lines("show", "patch", "--old", base),
                             self.lines("diff", "1.0", "1.1", "--force", "/whole.zip"))

    def test_a_wrong_base_is_named_and_not_used(self) -> None:
        self.build({"a": b"1", "b": b"2", "c": b"3"}, {"a": b"4", "b": b"5", "c": b"6", "d": b"7"})
        self.tree("other", {"a": b"1", "b": b"tampered", "d": b"in the way"})
        self.assertEqual(self.shipdiff("show", "patch", "--old", "other").stderr.splitlines(), [
            f"shipdiff: {path} does not match the patch's base: in other it {fault}"
            for path, fault in (("d", "is already there, with other content"),
                                ("b", "has other content"), ("c", "is missing"))])
        sizes = [line.get("old_size") for line in self.lines("show", "patch", "--old", "other")]
        self.assertEqual(sizes, [1, None, None, None])

    def test_a_script_typed_by_hand(self) -> None:
        self.tree("patch", {"resource/0.dat": b"new", "update.xml": b"""<Versioncompare>
            <Version old="1" New="2"/><Resource Path="./resource/"/><Updateactions>
            <Fileactions><Add from="0.dat" to=" a\\b "/><Delete where="c"/></Fileactions>
            <Packageactions package="p.sgp"><Replace from="0.dat" toreplace="m"/>
            <Delete where="n"/></Packageactions></Updateactions></Versioncompare>"""})
        self.tree("old", {"c": b"other", "p.sgp": b"no package"})
        listed = "A\ta/b\nD\tc\nM\tp.sgp\nM\tp.sgp/m\nD\tp.sgp/n\n"
        self.assertEqual(self.shipdiff("show", "patch").stdout, listed)
        result = self.shipdiff("show", "patch", "--old", "old")
        self.assertEqual(result.stdout, listed)
        self.assertIn("in old it is not a readable package", result.stderr)

    def test_a_review_file_explains_but_does_not_decide(self) -> None:
        self.build({"a": b"1", "b": b"1"}, {"a": b"2", "b": b"1"}, "--force", "/b")
        (self.dir / "review").write_text("exclude /a\n# a repair\nforce /b\n")
        self.assertEqual([(line["decision"], line.get("reason"))
                          for line in self.lines("show", "patch", "--review", "review")],
                         [("include", None), ("force", "a repair")])

    def test_the_sign_off_counts_marks_and_warns_only_of_what_it_can_know(self) -> None:
        self.build({**dict.fromkeys("abcdefgh", b"1"), "x": b"", "y": b"", "z": b""},
                   {**dict.fromkeys("abcdefgh", b"1"), "game.pdb": b"1"})
        (self.dir / "review").write_text("exclude /held\nreviewed /x\n")
        result = self.shipdiff("show", "patch", "--review", "review", "--markdown")
        self.assertIn("- Reviewed: 1 of 4\n- Warnings: 1\n", result.stdout)
        self.assertIn("game.pdb: ships, but is likely junk", result.stderr)

    def test_an_empty_patch(self) -> None:
        self.build({"a": b"1"}, {"a": b"1"})
        self.assertIn("no changes", self.shipdiff("show", "patch", "--stat").stdout)

    def test_a_damaged_payload_is_trouble(self) -> None:
        self.build({"a": b"1"}, {"a": b"2"})
        (self.dir / "patch/Resource/0.dat").write_bytes(b"3")
        self.assertIn("0.dat: damaged", self.shipdiff("show", "patch", status=2).stderr)
        self.assertIn("not a patch", self.shipdiff("show", "1.0", status=2).stderr)
