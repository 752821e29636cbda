"""Files that format 1 wrote, which every later release must read. Never make them again."""
import json

from support import EMPTY_FOLDER, SOURCE, Executable, Link, ProgramTest

FIXTURES = SOURCE / "tests/fixtures/format-1"
OLD = {"game": Executable(b"one"), "tool": b"tool", "gone/a": b"a", "was-empty": EMPTY_FOLDER,
       "latest": Link("gone/a"), "data.zip": (FIXTURES / "old.zip").read_bytes()}
NEW = {"game": Executable(b"two"), "tool": Executable(b"tool"), "odd\t%": b"odd",
       "saves": EMPTY_FOLDER, "latest": Link("game"), "repair": b"forced",
       "data.zip": (FIXTURES / "new.zip").read_bytes()}


class Format1(ProgramTest):
    def test_signed_patch_with_a_layout(self) -> None:
        self.tree("install", {**OLD, "repair": b"damaged"})
        self.shipdiff("apply", FIXTURES / "patch", "install", "--key", FIXTURES / "key.pub")
        self.assert_tree("install", NEW)

    def test_review_file(self) -> None:
        self.tree("old", OLD)
        self.tree("new", NEW)
        listed = self.shipdiff("diff", "old", "new", "--json", "--review", FIXTURES / "1.1.review",
                               status=1).stdout
        changes = {change["path"]: change for change in map(json.loads, listed.splitlines())}
        self.assertEqual({path: change["decision"] for path, change in changes.items()
                          if change["decision"] != "include"},
                         {"data.zip/added": "exclude", "data.zip/dropped": "exclude",
                          "tool": "exclude", "repair": "force"})
        self.assertEqual(changes["tool"]["reason"], "not ready")
