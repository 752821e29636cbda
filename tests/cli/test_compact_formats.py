"""Compact patches that format 1 wrote, which every later release must apply."""
from compacting import LEVELS
from support import SOURCE, ProgramTest, read_tree

FIXTURES = SOURCE / "tests/fixtures/format-1/compact"


class Format1(ProgramTest):
    def test_each_level(self) -> None:
        for form in LEVELS:
            with self.subTest(form):
                install = self.tree(form, read_tree(FIXTURES / "old"))
                self.shipdiff("apply", FIXTURES / f"{form}.patch", install)
                self.assert_tree(install, read_tree(FIXTURES / "new"))
