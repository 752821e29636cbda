"""shipdiff log: the versions in which a path changed."""
import json

from support import Executable, ProgramTest, make_zip


def script(damage: int, name: str = "sword") -> bytes:
    lines = [f"{name}.level[{level}] = {level * 37 % 101}\n" for level in range(60)]
    return "".join([*lines, f"damage = {damage}\n"]).encode()


class LogTest(ProgramTest):
    def versions(self, *trees: dict) -> None:
        for number, tree in enumerate(trees, 1):
            self.tree(f"all/{number}", {"readme": b"hello", **tree})

    def log(self, path: str, *flags: str) -> list[str]:
        return self.shipdiff("log", "all", path, *flags).stdout.replace("\t", " ").splitlines()

    def test_a_file_is_followed_from_any_of_its_names(self) -> None:
        self.versions({}, {"a.lua": script(1)}, {"a.lua": script(1)}, {"lib/b.lua": script(1)},
                      {"lib/c.lua": script(2)}, {"lib/c.lua": Executable(script(2))}, {})
        for name in "a.lua", "lib/b.lua", "./lib//c.lua", "/a.lua":
            self.assertEqual(self.log(name), [
                "2 A a.lua", "4 R a.lua lib/b.lua", "5 M lib/b.lua lib/c.lua", "6 M lib/c.lua",
                "7 D lib/c.lua"])

    def test_members_are_followed_in_and_with_their_package(self) -> None:
        rest = {"bow.lua": script(0, "bow"), "axe.lua": script(0, "axe")}
        renamed = make_zip({"b.lua": script(2), **rest})
        self.versions({"p.zip": make_zip({"a.lua": script(1), **rest})}, {"p.zip": renamed},
                      {"q.zip": renamed}, {"r.zip": make_zip({"b.lua": script(3), **rest})})
        for name in "p.zip/a.lua", "q.zip/b.lua", "r.zip/b.lua":
            self.assertEqual(self.log(name), [
                "1 A p.zip/a.lua", "2 M p.zip/a.lua p.zip/b.lua", "3 R p.zip/b.lua q.zip/b.lua",
                "4 M q.zip/b.lua r.zip/b.lua"])
        edits = [line for line in self.log("r.zip/b.lua", "--patch") if line[1:7] == "damage"]
        self.assertEqual(edits, ["-damage = 1", "+damage = 2", "-damage = 2", "+damage = 3"])

    def test_a_folder_is_followed(self) -> None:
        self.versions({"a/x": script(1), "a/y": b"y"}, {"b/x": script(1), "b/y": b"y"},
                      {"b/x": script(2), "b/y": b"y", "other": b"news"})
        self.assertEqual(self.log("b/"), ["1 A a", "2 R a b", "3 M b"])
        patch = self.log("a", "--patch")
        self.assertIn("+damage = 2", patch)
        self.assertNotIn("+news", patch)

    def test_patch_and_json(self) -> None:
        self.versions({}, {"a": b"one\n"}, {"a": b"two\n", "b": b"other\n"}, {})
        shown = [line for line in self.log("a", "--patch")
                 if line.startswith(("version", "+", "-")) and line[:3] not in ("+++", "---")]
        self.assertEqual(shown, ["version 2 A a", "+one", "version 3 M a", "-one", "+two",
                                 "version 4 D a", "-two"])
        rows = [json.loads(line) for line in self.log("a", "--json")]
        self.assertEqual(rows[0]["sha256"][:8], "2c8b08da")
        self.assertEqual(rows[2],
                         {"version": "4", "previous": "3", "action": "delete", "path": "a"})

    def test_a_version_that_cannot_tell_is_named(self) -> None:
        self.versions({"p.zip": make_zip({"a": b"1"})}, {"p.zip": make_zip({"a": b"2"})})
        self.shipdiff("snapshot", "all/1", "-o", "all/1.5.snapshot")
        result = self.shipdiff("log", "all", "p.zip/a")
        self.assertEqual(result.stdout, "1\tA\tp.zip/a\n2\tM\tp.zip/a\n")
        self.assertIn("1.5.snapshot is passed over", result.stderr)

    def test_refusals(self) -> None:
        self.versions({}, {})
        for path, cause in ("none", "no version in all"), ("../1", "inside"), (".", "inside"):
            self.assertIn(cause, self.shipdiff("log", "all", path, status=2).stderr)
