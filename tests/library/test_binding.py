"""The C# binding, under Mono."""
import shutil
import unittest

from installed import HERE, NEW, OLD, SANITIZERS, LibraryTest
from support import SOURCE, needs

FOLDER = "游戏 é😀"


@needs("mcs")
@unittest.skipIf(SANITIZERS, "Mono cannot load a library that needs a sanitizer's runtime")
class BindingTest(LibraryTest):
    def test_a_launcher_in_c_sharp(self) -> None:
        self.tree(FOLDER, OLD)
        self.publish("3", {**NEW, "later": b"3"}, "--channel", "beta")
        self.run_program("mcs", "-warnaserror", "-langversion:6", "-out:host.exe",
                         HERE / "BindingHost.cs", SOURCE / "src/player/api/Shipdiff.cs")
        updated = f"Updated: Updated {FOLDER} "
        expected = [self.shipdiff("--version").stdout.strip(), "Error: absent.pub: ",
                    "Error: .*cancelled", "Error: .*cancelled", "thrown: by a handler",
                    f"Available: Would update {FOLDER} ", updated, "Check Stage Commit$",
                    "Current: ", "Updated: Rolled back ", f"Refused: {FOLDER}", updated,
                    f"Available: {FOLDER} can be updated to 3$", updated, "Current: ", "disposed"]
        lines = self.run_program("mono", "host.exe", FOLDER).splitlines()
        self.assertEqual(len(lines), len(expected), lines)
        for line, pattern in zip(lines, expected):
            self.assertRegex(line, f"^{pattern}")
        shutil.rmtree(self.dir / FOLDER / ".shipdiff")
        self.assert_tree(FOLDER, {**NEW, "later": b"3"})
