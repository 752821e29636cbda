"""Compact patches that each format wrote, which every later release must apply."""
from compacting import LEVELS
from support import SOURCE, ProgramTest, read_tree

FIXTURES = SOURCE / "tests/fixtures/format-1/compact"
FORMAT_2 = SOURCE / "tests/fixtures/format-2"


class Format1(ProgramTest):
    def test_each_level(self) -> None:
        for form in LEVELS:
            with self.subTest(form):
                install = self.tree(form, read_tree(FIXTURES / "old"))
                self.shipdiff("apply", FIXTURES / f"{form}.patch", install)
                self.assert_tree(install, read_tree(FIXTURES / "new"))


class Format2(ProgramTest):
    """tests/make-format-2-fixtures says what is in them."""

    def setUp(self) -> None:
        super().setUp()
        self.old, self.new = read_tree(FORMAT_2 / "old"), read_tree(FORMAT_2 / "new")

    def test_each_level(self) -> None:
        for form in LEVELS:
            with self.subTest(form):
                install = self.tree(form, self.old)
                self.shipdiff("apply", FORMAT_2 / f"{form}.patch", install)
                self.assert_tree(install, self.new)

    def test_unchanged_bases_and_required_files_are_checked(self) -> None:
        for form in LEVELS:
            for name in "level1.bin", "version":
                with self.subTest(form=form, name=name):
                    install = self.tree(form + name, {**self.old, name: b"other"})
                    said = self.shipdiff("apply", FORMAT_2 / f"{form}.patch", install, status=1)
                    self.assertIn(f"{name}: is not the old file", said.stderr)
                    self.assert_tree(install, {**self.old, name: b"other"})

    def test_show_lists_every_change(self) -> None:
        changed = [name for name in sorted({*self.old, *self.new})
                   if self.old.get(name) != self.new.get(name)]
        for form in LEVELS:
            with self.subTest(form):
                patch = FORMAT_2 / f"{form}.patch"
                shown = self.shipdiff("show", patch).stdout.splitlines()
                self.assertCountEqual([line.split("\t")[-1] for line in shown],
                                      [*changed, "version"])
                self.assertEqual(shown[-1], "requires\tversion")
                inside = self.shipdiff("show", patch, "--old", FORMAT_2 / "old", "--strict").stdout
                self.assertIn("M\tdata.zip/deflated\n", inside)
                self.assertIn("M\tlzma.bundle/CAB.resS\n", inside)
