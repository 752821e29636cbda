"""The browser as the tool of a real `git difftool --dir-diff`."""
import subprocess

from screen.tmux import ScreenTest
from support import PROGRAM, Link, needs


@needs("git")
class DifftoolTest(ScreenTest):
    def setUp(self) -> None:
        super().setUp()
        self.env = {name: value for name, value in self.env.items() if not name.startswith("GIT_")}
        self.env.update(GIT_CONFIG_GLOBAL="/dev/null", GIT_CONFIG_NOSYSTEM="1",
                        TMPDIR=str(self.tree("scratch", {})))
        self.tree("work", {"game.ini": b"host=first\n", "alias": Link("game.ini")})
        self.git("init")
        self.commit()
        (self.dir / "work/alias").unlink()
        self.tree("work", {"game.ini": b"host=second\n", "maps/a": b"a", "alias": Link("maps")})
        self.commit()
        self.tree("work", {"game.ini": b"host=third\n"})

    def git(self, *arguments: str) -> None:
        subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid",
                        *arguments], cwd=self.dir / "work", env=self.env, check=True,
                       capture_output=True)

    def commit(self) -> None:
        self.git("add", ".")
        self.git("commit", "-m", "test")

    def difftool(self, *arguments: str) -> None:
        self.start_command("git", "-C", "work", "difftool", "--dir-diff", "-x", PROGRAM, *arguments,
                           size=(140, 30))

    def assert_no_litter(self) -> None:
        self.assertNotIn("shipdiff build", self.screen())
        self.assertEqual(list(self.dir.glob("state/**/*.review*")), [])
        self.assertEqual(list((self.dir / "scratch").iterdir()), [])
        self.assertEqual((self.dir / "work/game.ini").read_bytes(), b"host=third\n")

    def test_against_the_work_tree(self) -> None:
        self.difftool("--no-symlinks")
        self.see("[x] replace game.ini", "host=second", "host=third")
        self.press("Space")
        self.see("1 held")
        self.quit()
        self.see("no decision is kept")
        self.assert_no_litter()

    def test_between_two_commits(self) -> None:
        self.difftool("--no-symlinks", "HEAD~", "HEAD")
        self.see("replace alias", "replace game.ini", "add maps/a")
        self.quit()
        self.assert_no_litter()

    def test_links_to_the_work_tree_are_refused_with_the_remedy(self) -> None:
        self.difftool()
        self.see("add --no-symlinks to git difftool", "[exit 2 restored]")
        self.assert_no_litter()
