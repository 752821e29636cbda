"""diff --since: only what differs from an earlier candidate."""
import json
from typing import Any

from support import ProgramTest, make_zip

OLD = {"same": b"0\n", "again": b"0\n", "undone": b"0\n",
       "p.zip": make_zip({"seen": b"0\n", "fresh": b"0\n"})}
RC1 = {"same": b"1\n", "again": b"1\n", "undone": b"1\n", "debug.txt": b"oops\n",
       "p.zip": make_zip({"seen": b"1\n", "fresh": b"0\n"})}
RC2 = {"same": b"1\n", "again": b"2\n", "undone": b"0\n",
       "p.zip": make_zip({"seen": b"1\n", "fresh": b"2\n"})}
LINES = "M\tagain\nD\tdebug.txt\nM\tp.zip\nM\tp.zip/fresh\nM\tundone\n"


class SinceTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        for name, tree in ("old", OLD), ("rc1", RC1), ("rc2", RC2):
            self.tree(f"all/{name}", tree)

    def diff(self, *flags: str, since: str = "all/rc1", status: int = 1) -> Any:
        return self.shipdiff("diff", "all/old", "all/rc2", "--since", since, *flags, status=status)

    def test_any_side_or_a_version_name_is_a_candidate(self) -> None:
        self.tree("all", {"first.zip": make_zip(RC1)})
        for since in "all/rc1", "rc1", "all/first.zip", "first":
            self.assertEqual(self.diff(since=since).stdout, LINES)
        self.shipdiff("snapshot", "all/rc1", "-o", "rc1.snapshot")
        self.assertEqual(self.diff(since="rc1.snapshot").stdout,
                         LINES.replace("M\tp.zip/fresh\n", ""))
        self.assertIn("--since: rc9", self.diff(since="rc9", status=2).stderr)

    def test_views_compare_with_the_candidate(self) -> None:
        patch = self.diff("--patch").stdout
        self.assertIn("+++ b/again\n@@ -1 +1 @@\n-1\n+2\n", patch)
        self.assertIn("+++ b/undone\n@@ -1 +1 @@\n-1\n+0\n", patch)
        self.assertNotIn("seen", patch)
        page = self.diff("--html").stdout
        self.assertIn("differs from rc1", page)
        self.assertIn("oops", page)
        self.assertIn("differs from rc1", self.diff("--stat", "--explain").stdout)

    def test_decisions_are_those_of_the_whole_patch(self) -> None:
        holds = "--exclude", "/again", "--exclude", "/undone"
        self.assertEqual(self.diff(*holds).stdout, LINES.replace("M\tagain\n", ""))
        rows = map(json.loads, self.diff("--json", *holds).stdout.splitlines())
        self.assertEqual([row["path"] for row in rows if row["decision"] == "exclude"], ["again"])

    def test_gates_count_everything(self) -> None:
        self.assertEqual(self.diff(since="rc2").stdout, "")
        self.tree("all/rc2", {"Thumbs.db": b"junk"})
        self.assertIn("Thumbs.db", self.diff("--strict", since="rc2", status=3).stderr)
