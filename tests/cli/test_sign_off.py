"""The sign-off: its reviewers and lists, moved folders, and the digests that tie it to a patch."""
import hashlib
import random
import re
from typing import Any

from support import (EMPTY_FOLDER, EmptyFolder, Executable, Link, ProgramTest, Tree, make_zip,
                     read_tree)

OLD: Tree = {
    "a.zip": make_zip({"held": b"1", "ships": b"1"}), "b": b"old", "becomes": b"file",
    "emptied/x": b"x", "filled": EMPTY_FOLDER, "forced": b"same", "from": b"moves",
    "gone": EMPTY_FOLDER, "held": b"1", "link": Link("b"), "mode": b"m", "same-not/f": b"",
    "same/run": Executable(b"!"), "save": b"mine", "z": b"1"}
NEW: Tree = {
    "a.zip": make_zip({"held": b"2", "ships": b"2"}), "b": b"new", "becomes/folder": b"f",
    "emptied": EMPTY_FOLDER, "filled/y": b"y", "forced": b"same", "to": b"moves", "twin": b"new",
    "held": b"2", "link": Link("z"), "mode": Executable(b"m"), "same-not/f": b"",
    "same/run": Executable(b"!"), "save": b"default", "save2": b"default", "z": b"2"}
RULES = "--exclude", "held", "--force", "forced", "--keep", "save*"
MARK = "\tby={}\tat=2026-03-0{}T10:00:00Z\n"


def tree_digest(tree: Tree) -> str:
    """As the manual defines it."""
    records = {}
    for path, content in tree.items():
        if isinstance(content, EmptyFolder):
            records[path + "/"] = "d -"
            continue
        kind, data = (("l", content.target.encode()) if isinstance(content, Link) else
                      ("x", content.data) if isinstance(content, Executable) else ("f", content))
        records[path] = f"{kind} {hashlib.sha256(data).hexdigest()}"
    text = "".join(f"{records[path]} {path}\0" for path in sorted(records))
    return hashlib.sha256(text.encode()).hexdigest()


def section(markdown: str, heading: str) -> list[list[str]]:
    table = re.search(rf"(?m)^## {heading}\n\n.*\n.*\n((?:\|.*\n)*)", markdown.replace("\\", ""))
    return [[cell.strip() for cell in row.split("|")[1:-1]]
            for row in (table[1] if table else "").splitlines()]


class SignOffTest(ProgramTest):
    def markdown(self, *arguments: Any) -> str:
        return self.shipdiff(*arguments, "--markdown", status=(0, 1, 3)).stdout

    def digests(self, *arguments: Any) -> dict[str, str]:
        return {name: value for name, value in section(self.markdown(*arguments), "Digests")}


class Digests(SignOffTest):
    def setUp(self) -> None:
        super().setUp()
        self.tree("old", OLD)
        self.tree("new", NEW)

    def test_a_patch_of_either_form_has_those_of_its_plan(self) -> None:
        signed = self.digests("diff", "old", "new", *RULES)
        self.assertRegex(signed["changes"], "^[0-9a-f]{64}$")
        self.assertEqual([signed["old tree"], signed["new tree"]],
                         [tree_digest(OLD), tree_digest(NEW)])
        unknown = dict.fromkeys(signed, "unknown")
        for form in ("--members", "--compact"):
            with self.subTest(form):
                patch = "patch" + form
                self.shipdiff("build", "old", "new", *RULES, form, "-o", patch)
                self.assertEqual(self.digests("show", patch),
                                 {**unknown, "changes": signed["changes"]})
                self.assertEqual(self.digests("show", patch, "--old", "old"),
                                 {**signed, "new tree": "unknown"})
                install = self.tree("install" + form, OLD)
                self.shipdiff("apply", patch, install)
                self.assertEqual(tree_digest(read_tree(install)), signed["target"])
                self.assertEqual(self.digests("show", patch, "--old", "new")["target"], "unknown")

    def test_other_decisions_or_content_give_other_digests(self) -> None:
        found = [self.digests("diff", "old", "new", *rules) for rules in (
            [], ["--exclude", "mode"], ["--exclude", "a.zip/held"], ["--exclude", "link"])]
        self.assertEqual(found[0]["target"], found[0]["new tree"])
        (self.dir / "new/z").write_bytes(b"3")
        found.append(self.digests("diff", "old", "new"))
        for name in ("changes", "target"):
            self.assertEqual(len({digests[name] for digests in found}), len(found))

    def test_a_folder_its_zip_and_its_snapshot_are_one_tree(self) -> None:
        expected = self.digests("diff", "old", "new")
        for side, tree in (("old", OLD), ("new", NEW)):
            (self.dir / f"{side}.zip").write_bytes(make_zip(tree))
            self.shipdiff("snapshot", side, "-o", f"{side}.xml")
        for suffix in (".zip", ".xml"):
            self.assertEqual(self.digests("diff", "old" + suffix, "new" + suffix), expected)

    def test_a_patch_states_them_once_a_reviewer_is_named(self) -> None:
        (self.dir / "review").write_text("reviewed /b\n")
        self.shipdiff("build", "old", "new", "--review", "review", "-o", "plain")
        self.assertNotIn("shipdiff:", (self.dir / "plain/update.xml").read_text())
        (self.dir / "review").write_text("exclude held\nreviewed /b" + MARK.format("ana", 1))
        self.shipdiff("build", "old", "new", "--review", "review", "-o", "patch")
        signed = self.digests("diff", "old", "new", "--review", "review")
        self.assertEqual(self.digests("show", "patch"), signed)
        (self.dir / "old/stray").write_bytes(b"")
        self.assertIn("the patch states another",
                      self.digests("show", "patch", "--old", "old")["old tree"])

    def test_a_plan_that_cannot_be_built_has_no_target(self) -> None:
        self.tree("1", {"x": b"file"})
        self.tree("2", {"x/y": b"inside"})
        (self.dir / "review").write_text("exclude /x\ninclude /x/y\n")
        found = self.digests("diff", "1", "2", "--review", "review")
        self.assertEqual([found["changes"], found["target"]], ["unknown", "unknown"])


class Lists(SignOffTest):
    def test_reviewers_and_what_is_not_accepted(self) -> None:
        names = "fine", "fine2", "bad", "bad-held", "outdated", "typed", "unseen"
        self.tree("old", {**dict.fromkeys(names, b"1"), "p.zip": make_zip({"m": b"1"})})
        self.tree("new", {**dict.fromkeys(names, b"2"), "p.zip": make_zip({"m": b"2"})})
        (self.dir / "review").write_text(
            "reviewed /fine" + MARK.format("ana", 2) + "reviewed /fine2" + MARK.format("ana", 1) +
            "# crashes\nreject /bad" + MARK.format("<bo>", 3) +
            "reject /bad-held" + MARK.format("<bo>", 3) + "exclude /bad-held\nreviewed /typed\n" +
            f"reviewed /outdated\tsha256={'0' * 64}" + MARK.format("ana", 4))
        text = self.markdown("diff", "old", "new", "--review", "review")
        day = "2026-03-0{}T10:00:00Z".format
        self.assertEqual(section(text, "Reviewers"), [
            ["(not named)", "", "", "1", "0", "0"], ["<bo>", day(3), day(3), "0", "2", "0"],
            ["ana", day(1), day(4), "2", "0", "1"]])
        self.assertEqual(section(text, "Rejected"), [
            ["replace", "bad", "<bo>", day(3), "crashes **(still ships)**"],
            ["replace", "bad-held", "<bo>", day(3), ""]])
        self.assertEqual(section(text, "Stale"),
                         [["replace", "outdated", "ana", day(4), "**(reviewed)**"]])
        self.assertEqual([path for _, path in section(text, "Not reviewed")],
                         ["bad", "outdated", "p.zip/m", "unseen"])
        page = self.shipdiff("diff", "old", "new", "--review", "review", "--html", status=3).stdout
        self.assertIn("<td>&lt;bo&gt;", page)

    def test_a_pair_is_accounted_for(self) -> None:
        lines = random.Random(1).randbytes(2000).hex("\n", 20).encode()
        self.tree("old", {"a.txt": lines})
        self.tree("new", {"b.txt": lines + b"\nmore\n"})
        self.assertIn("1 added, 1 deleted\n- Renamed and edited: 1, ",
                      self.markdown("diff", "old", "new"))

    def test_a_moved_folder_is_one_line(self) -> None:
        files = {"a": b"a", "deep/b": b"bb", "deep/c": b"ccc"}
        self.tree("old", {**{f"art/v1/{name}": data for name, data in files.items()},
                          "art/v1/edited": b"1", "stays/d": b"d", "stays/e": b"e", "stays/f": b""})
        self.tree("new", {**{f"art/v2/{name}": data for name, data in files.items()},
                          "art/v2/edited": b"2", "out/d": b"d", "out/e": b"e", "stays/f": b""})
        stat = self.shipdiff("diff", "old", "new", "--stat", status=1).stdout.splitlines()
        self.assertEqual([" ".join(line.split()) for line in stat[:-2]], [
            "delete 1 B - art/v1/edited", "move 6 B 6 B art/v1/ -> art/v2/ (3 files)",
            "add - 1 B art/v2/edited", "move 1 B 1 B stays/d -> out/d",
            "move 1 B 1 B stays/e -> out/e"])
        self.assertIn("5 moved", stat[-1])
        for options in (["--markdown", "--explain"], ["--html"]):
            text = self.shipdiff("diff", "old", "new", *options, status=1).stdout
            self.assertEqual(text.count("3 files"), 3)
            self.assertNotIn("deep", text)
        self.assertEqual(len(self.diff_records("old", "new")), 7)
