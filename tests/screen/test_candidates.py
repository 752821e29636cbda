"""A release from its hotfix to its third candidate, by keyboard, with the gate tried at each step.

The game is live as 1.0. One hunk of 1.1-rc1 goes out early as 1.0a, while Ann and Bob review the
candidates. The later ones come from a branch that has lost that mend.
"""
import re
import shutil

from cli.test_references import remap, unity
from cli.test_sign_off import section
from screen.tmux import ScreenTest
from support import Tree, make_zip, read_tree, read_zip

ENDING = b"the butler did it\n"


def weapons(axe: int, bow: int) -> bytes:
    return (f'<weapons>\r\n<axe damage="{axe}"/>\r\n<staff damage="6"/>\r\n'
            f'<bow damage="{bow}"/>\r\n</weapons>\r\n').encode()


def pack(axe: int, bow: int) -> bytes:
    return make_zip({"map": b"forest\n", "weapons.xml": weapons(axe, bow)})


LIVE: Tree = {"game.ini": b"server=play\n", "pack.zip": pack(900, 5), "ui": unity("ui")}
RC1: Tree = {**LIVE, "game.ini": b"server=staging\n", "news.txt": b"one\n", "pack.zip": pack(90, 7)}
RC2: Tree = {**RC1, "game.ini": b"server=play2\n", "pack.zip": pack(900, 7), "ending.txt": ENDING,
             "atlas": unity("at"), "logo.ctex": b"pixels", "logo.import": remap("logo.ctex"),
             "ui": unity("ui", uses="at", texts=[("Game.pdb", b"symbols"), ("story", ENDING)])}
RC3: Tree = {**RC2, "pack.zip": pack(90, 7), "ui": unity("ui", uses="at")}


class CandidatesTest(ScreenTest):
    def browse(self, user: str, old: str, new: str, *options: str) -> None:
        self.start(f"all/{old}", f"all/{new}", "--review", "review", *options, SHIPDIFF_USER=user)
        self.see("3 Plan", "q quit")

    def on(self, path: str, *keys: str) -> None:
        self.find(path)
        self.press(*keys)

    def gate(self, old: str, new: str, *options: str, status: int) -> str:
        """Runs the two commands of docs/recipes.md, and gives what the build said."""
        words = f"all/{old}", f"all/{new}", "--review", "review", "--strict", *options
        self.sign_off = self.shipdiff("diff", *words, "--markdown",
                                      status=3 if status else 1).stdout
        said = self.shipdiff("build", *words, "--compact", "-o", "patch", status=status).stderr
        self.assertEqual((self.dir / "patch").exists(), status == 0)
        return said

    def stopped(self, old: str, new: str, *causes: str, options: tuple[str, ...] = ()) -> None:
        said = self.gate(old, new, *options, status=1)
        for cause in causes:
            self.assertIn(cause, said)

    def nobody_has_looked(self) -> None:
        (self.dir / "review").write_text("format 1\n")
        self.stopped("1.0", "1.1-rc1", "news.txt: would ship, but is not reviewed",
                     options=("--require-review",))

    def two_review_and_one_rejects(self) -> None:
        self.browse("Ann", "1.0", "1.1-rc1", "--require-review")
        self.see("3 to review")
        self.on("news.txt", "r")
        self.see("(2 left)")
        self.press("r")
        self.see("(1 left)", ">[x] replace game.ini")
        self.quit()
        self.browse("Bob", "1.0", "1.1-rc1")
        self.on("game.ini", "Enter")
        self.see("+ server=staging")
        self.press("X", "#")
        self.enter("staging server")
        self.press("q")
        self.see("1 rejected", "game.ini is rejected, yet in the patch.")
        self.quit()
        self.stopped("1.0", "1.1-rc1",
                     "game.ini: would ship, but was rejected by Bob: staging server")

    def one_hunk_goes_out_early(self) -> None:
        self.start("all/1.0", "all/1.1-rc1", "--review", "hotfix.review", "-o", "all/hotfix",
                   "--new-version", "1.0a", SHIPDIFF_USER="Ann")
        self.see("3 Plan", "q quit")
        self.press("-", "C-u")
        self.enter("*")
        self.on("pack.zip/weapons.xml", "Enter")
        self.see('<axe damage="90"/>', "s hunk")
        self.press("s")
        self.see("Hunk 1 is in: the patch has 1 of 2 hunks.")
        self.press("q", "w")
        self.see("Shipped tree all/shipped-1.0a", "1 of 2 hunks", "some hunks held")
        self.press("Enter")
        self.see("wrote the shipped tree all/shipped-1.0a")
        self.press("C-c")
        self.see("[exit 0 restored]", "--shipped all/shipped-1.0a-2")
        shutil.copytree(self.dir / "all/1.0", self.dir / "install")
        self.shipdiff("apply", "all/hotfix", "install")
        shutil.rmtree(self.dir / "all/hotfix")
        (self.dir / "all/shipped-1.0a").rename(self.dir / "all/1.0a")
        installed = read_tree(self.dir / "install")
        self.assertEqual(installed, read_tree(self.dir / "all/1.0a"))
        self.assertEqual(read_zip(installed["pack.zip"])["weapons.xml"], weapons(90, 5))
        self.assertEqual({**installed, "pack.zip": b""}, {**LIVE, "pack.zip": b""})

    def the_hotfix_outdates_a_mark(self) -> None:
        """Both the new side and the mark are as they were: only the old side has moved."""
        self.stopped("1.0a", "1.1-rc1", "weapons.xml: stale: it changed after it was reviewed",
                     "1 warning under --strict", options=("--exclude", "game.ini"))

    def the_second_candidate_is_worse(self) -> None:
        self.browse("Bob", "1.0a", "1.1-rc2", "--since", "1.1-rc1")
        self.see("Only what differs from 1.1-rc1", "add atlas")
        self.assertNotRegex(self.screen(), "add +news")
        for path in "atlas", "ending.txt", "logo.ctex":
            self.on(path, "Space")
            self.see(f"[ ] add {path}")
        self.quit()
        self.stopped("1.0a", "1.1-rc2", "7 warnings under --strict",
                     "pack.zip/weapons.xml: takes back what 1.0a brought",
                     "ui: needs atlas, which is held back",
                     "logo.import: needs logo.ctex, which is held back",
                     "ui/TextAsset/Game.pdb: ships, but is likely junk",
                     "ending.txt: is held back, but the same content ships as ui/TextAsset/story")

    def the_third_is_signed_off(self) -> None:
        self.stopped("1.0a", "1.1-rc3", "ui: needs atlas", "logo.import: needs logo.ctex")
        self.browse("Bob", "1.0a", "1.1-rc3", "--require-review")
        for path, warnings in ("atlas", "4 warnings"), ("logo.ctex", "3 warnings"):
            self.see(warnings)
            self.on(path, "m")
            self.see(f"{path} now ships")
        self.see("(6 left)")
        self.on("atlas", *"rrrrrr")
        self.see("Nothing is left to review")
        self.quit()
        self.gate("1.0a", "1.1-rc3", "--require-review", status=0)
        self.assertEqual(sorted(set(re.findall("Ann|Bob", self.sign_off))), ["Ann", "Bob"])
        shown = self.shipdiff("show", "patch", "--old", "all/1.0a", "--markdown").stdout
        signed, built = (dict(section(text, "Digests")) for text in (self.sign_off, shown))
        self.assertRegex(signed["changes"], "^[0-9a-f]{64}$")
        self.assertEqual({**built, "new tree": ""}, {**signed, "new tree": ""})
        self.shipdiff("apply", "patch", "install")
        self.assert_tree("install", {path: RC3[path] for path in RC3 if path != "ending.txt"})

    def test_from_the_first_candidate_to_the_release(self) -> None:
        for name, tree in ("1.0", LIVE), ("1.1-rc1", RC1), ("1.1-rc2", RC2), ("1.1-rc3", RC3):
            self.tree(f"all/{name}", tree)
        self.nobody_has_looked()
        self.two_review_and_one_rejects()
        self.one_hunk_goes_out_early()
        self.the_hotfix_outdates_a_mark()
        self.the_second_candidate_is_worse()
        self.the_third_is_signed_off()
