"""The browser with a snapshot as a side."""
from screen.tmux import ScreenTest

OLD = {"game.ini": b"host=live\n", "vo/a.txt": b"spoken line\n"}
NEW = {"game.ini": b"host=staging\n", "voice/a.txt": b"spoken line\n"}


class SnapshotSideTest(ScreenTest):
    def setUp(self) -> None:
        super().setUp()
        self.shipdiff("snapshot", self.tree("old", OLD), "-o", "old.snap")
        self.tree("new", NEW)

    def test_missing_bytes_are_explained_and_the_patch_applies(self) -> None:
        self.start("old.snap", "new", "-o", "patch", size=(140, 30))
        self.see("3 Plan", "No bytes on the old side")
        self.find("voice/a.txt")
        self.see("spoken line")
        self.press("w", "Enter")
        self.see("The patch is written")
        self.shipdiff("apply", "patch", "old")
        self.assert_tree("old", NEW)

    def test_no_patch_is_written_to_a_snapshot(self) -> None:
        self.start("new", "old.snap", "-o", "patch", size=(140, 30))
        self.see("3 Plan", "No bytes on the new side")
        self.press("w", "Enter")
        self.see("a snapshot holds no bytes to ship")
        self.assertFalse((self.dir / "patch").exists())
