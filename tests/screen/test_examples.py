"""The examples of the README, the recipes and the manual, run as they stand on the demo game."""
import re
import shutil
import subprocess
from pathlib import Path

from cli.servers import start_nginx
from screen.tmux import ScreenTest
from support import PROGRAM, SOURCE, needs, read_tree, read_zip

README_FEED, README_PATCH = "From a build to every player", "One patch, without a feed"


def shell_blocks(page: str, heading: str) -> str:
    section = (SOURCE / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return "".join(re.findall(r"^```sh\n(.*?)^```", section, re.MULTILINE | re.DOTALL))


def manual_examples(page: str) -> str:
    section = (SOURCE / page).read_text().split("\n.Sh EXAMPLES\n")[1].split("\n.Sh ")[0]
    blocks = re.findall(r"^\.Bd .*?\n(.*?)^\.Ed", section, re.MULTILINE | re.DOTALL)
    return "".join(blocks).replace("\\(aq", "'").replace("\\e", "\\")


class ExamplesTest(ScreenTest):
    def setUp(self) -> None:
        super().setUp()
        subprocess.run([SOURCE / "scripts/make-demo", self.dir], check=True)
        self.old, self.new = read_tree(self.dir / "1.0"), read_tree(self.dir / "1.1")
        self.env.update(PATH=f"{PROGRAM.parent}:{self.env['PATH']}", HOME=str(self.dir))

    def begin(self, script: str) -> None:
        """Any status but 0 ends the script, except that a bare diff may find changes."""
        script = re.sub(r"(?m)^(shipdiff diff [^|#\n]*)(#.*)?$", r"\1 || [ $? = 1 ]", script)
        self.start_command("sh", "-ec", script, size=(100, 50))

    def run_recipe(self, heading: str) -> None:
        self.begin(shell_blocks("docs/recipes.md", heading))
        self.see("[exit 0 restored]")

    def hold_the_first_change(self) -> None:
        self.see("3 Plan", "q quit")
        self.press("Space")
        self.see("bin/game.exe is held back")
        self.quit()

    def left_to_review(self) -> int:
        count = re.search(r"(\d+) (?:to review|left\))", self.screen())
        return int(count[1]) if count else 0

    def review_everything(self) -> None:
        self.wait_until(self.left_to_review, "a browser with changes to review")
        self.settle()
        while left := self.left_to_review():
            self.press("r")
            self.wait_until(lambda: self.left_to_review() < left, "the mark")
        self.press("q")

    def without_new_program(self) -> dict:
        return {**self.new, "bin/game.exe": self.old["bin/game.exe"]}

    def serve(self, folder: str) -> str:
        (self.dir / "www").symlink_to(folder)
        return start_nginx(self, self.dir)

    def serve_a_site(self) -> None:
        (self.dir / "cdn").mkdir()
        url = self.serve("cdn")
        self.env.update(CDN=url, SITE="cdn/site", FEED=f"{url}/site")

    @needs("minisign")
    def test_readme_feed(self) -> None:
        self.begin(shell_blocks("README", README_FEED))
        self.hold_the_first_change()
        shutil.rmtree(self.dir / "game/.shipdiff")
        self.assert_tree("game", self.without_new_program())
        self.shipdiff("update", "feed", "game", "--key", "studio.pub")
        self.shipdiff("diff", "1.0", "game")

    def test_readme_patch(self) -> None:
        self.begin(shell_blocks("README", README_PATCH))
        self.hold_the_first_change()
        self.assert_tree("install", self.without_new_program())

    @needs("minisign")
    @needs("rsync")
    def test_readme_with_no_decision_and_then_every_recipe_in_the_same_folder(self) -> None:
        self.serve_a_site()
        headings = re.findall(r"(?m)^## (.*)", (SOURCE / "docs/recipes.md").read_text())
        self.begin(shell_blocks("README", README_FEED) + "read -r _\n"
                   + shell_blocks("README", README_PATCH) + "read -r _\n"
                   + "".join(shell_blocks("docs/recipes.md", heading) for heading in headings))
        for last_words in "Promoted feed@1.0", "Updated install":
            self.see("3 Plan", "q quit")
            self.press("q")
            self.see(last_words)
            self.press("Enter")
        self.review_everything()
        self.review_everything()
        self.see("[exit 0 restored]")
        self.assert_tree("install", self.new)
        self.assert_tree("damaged", self.new)

    @needs("minisign")
    @needs("rsync")
    def test_feed(self) -> None:
        self.serve_a_site()
        self.begin(shell_blocks("docs/recipes.md", "Run a feed"))
        self.review_everything()
        self.see("(1.1 to 1.0a)", "Pruned 1 version", "[exit 0 restored]")
        pack = "packs/forest.pk3"
        self.assertEqual(self.shipdiff("diff", "1.0", "customer", status=1).stdout,
                         f"M\t{pack}\nM\t{pack}/weapons.xml\n")
        self.assertEqual(self.shipdiff("diff", "tester", "1.1", status=1).stdout,
                         f"A\tbin/game.pdb\nM\tconfig/game.ini\nM\t{pack}\nA\t{pack}/cheats.lua\n")
        self.assertEqual(read_tree(self.dir / "cdn/site"), read_tree(self.dir / "releases"))

    def test_manual(self) -> None:
        self.tree("games/game", self.old)
        self.begin(manual_examples("man/shipdiff.1"))
        self.hold_the_first_change()
        self.assert_tree("games/game", self.without_new_program())

    def test_bundles_manual(self) -> None:
        self.tree("game/Assets/Resources", {"a.txt": b"a", "b.psd": b"b"})
        self.begin(manual_examples("man/shipdiff-bundles.1"))
        self.see("[exit 0 restored]")
        self.assertCountEqual([path.relative_to(self.dir) for path in self.dir.glob("out/*/A*")],
                              [Path("out", platform, "Assets.Resources.a.assetbundle")
                               for platform in ("Android", "IOS")])

    @needs("minisign")
    def test_help(self) -> None:
        for name, tree in (("game-1.0", self.old), ("game-1.1", self.new), ("games/game", self.old),
                           ("Assets/Resources", {"a.txt": b"a"})):
            self.tree(name, tree)
        subprocess.run(["minisign", "-G", "-W", "-p", "studio.pub", "-s", "studio.key"],
                       cwd=self.dir, check=True, capture_output=True)
        examples = re.findall(r"\n  (shipdiff .*)", self.shipdiff("--help").stdout)
        self.begin("\n".join(examples).replace("https://example.com/bundles", self.serve("cdn")))
        self.see("3 Plan", "q quit")
        self.press("q")
        for screen in "read-only", "Android":
            self.see(screen, "q quit")
            self.press("q")
        self.see("Updated bundles", "[exit 0 restored]")

    def test_hotfix(self) -> None:
        self.run_recipe("Cut a hotfix as a patch")
        pack, member = "packs/forest.pk3", "weapons.xml"
        self.shipdiff("apply", "hotfix", "1.0")
        fixed = read_tree(self.dir / "1.0")
        self.assertEqual({**fixed, pack: b""}, {**self.old, pack: b""})
        self.assertEqual(read_zip(fixed[pack]),
                         {**read_zip(self.old[pack]), member: read_zip(self.new[pack])[member]})
        self.shipdiff("apply", "next", "1.0")
        self.assert_tree("1.0", self.new)

    def test_gate(self) -> None:
        recipe = shell_blocks("docs/recipes.md", "Gate a release in CI")
        self.begin(recipe)
        self.see("to review", "q quit")
        self.press("q")
        self.see("is not reviewed", "[exit 1 restored]")
        self.begin(recipe)
        self.review_everything()
        self.see("[exit 0 restored]")
        digests = re.findall(r"\b[0-9a-f]{64}\b", (self.dir / "patch.md").read_text())
        self.assertEqual(len(digests), 4)  # of the changes, and of three trees
        for digest in digests:
            self.assertIn(digest, (self.dir / "sign-off.md").read_text())
        self.assertIn("points at the staging server", (self.dir / "sign-off.md").read_text())
        (self.dir / "1.1.patch").unlink()
        self.tree("1.1", {"Thumbs.db": b"junk"})
        self.begin(recipe)
        self.review_everything()
        self.see("Thumbs.db", "[exit 1 restored]")
        self.assertFalse((self.dir / "1.1.patch").exists())

    def test_repair(self) -> None:
        self.run_recipe("Repair an install without a feed")
        self.see("M bin/anticheat.dll", "D music/theme.ogg")
        self.assert_tree("damaged", self.new)

    def test_unity(self) -> None:
        self.env["CDN"] = self.serve("cdn")
        self.run_recipe("Release Unity bundles")
        self.assertIn('Num="2"', (self.dir / "player/VersionNum/VersionNum.xml").read_text())

    @needs("minisign")
    def test_launcher(self) -> None:
        self.run_recipe("Call the updater from a launcher")
        self.see("Rolled back the update of my-game (1.0 to 1.1)")
        self.assertFalse((self.dir / "update.patch").exists())
        self.shipdiff("diff", "1.0", "my-game")
