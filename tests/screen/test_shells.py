"""The commands at a shell's prompt: completion in bash and zsh, progress, and quoting."""
import os
import socket
import subprocess
import unittest
from typing import Any

from screen.tmux import ScreenTest
from support import PROGRAM, SOURCE, needs

BASH_COMPLETION = "/usr/share/bash-completion/bash_completion"
# What is typed after "shipdiff ", with ^ for Tab, and the arguments that this becomes.
COMPLETIONS = {
    "rollb^": "rollback",
    "bun^se^": "bundles|seal",
    "diff --mark^": "diff|--markdown",
    "diff --dry^": "diff|--dry",
    "diff my^": "diff|my build",
    "my^": "my build",
    "recover x my^": "recover|x|my",
    "diff --review not^": "diff|--review|notes.review",
    "diff --review=not^": "diff|--review=notes.review",
    "diff --jobs not^": "diff|--jobs|not",
    "build --compact=^": "build|--compact=max",
    "build --compact my^": "build|--compact|my build",
    "bundles all --platform And^": "bundles|all|--platform|Android",
    "bundles fetch http://host/a my^": "bundles|fetch|http://host/a|my build",
    "diff -- --mark^": "diff|--|--mark",
}


class ShellsTest(ScreenTest):
    def setUp(self) -> None:
        super().setUp()
        self.tree("my build", {"a": b"1"})
        self.tree(".", {"notes.review": b""})
        self.env.update(PATH=f"{PROGRAM.parent}:{self.env['PATH']}", HOME=str(self.dir),
                        COMPLETIONS=str(SOURCE / "completions"))

    def check_completions(self, shell: list[Any], loading: str) -> None:
        self.start_command(*shell, size=(100, 50))
        self.enter(f'{loading}; show() {{ n=$1; shift 2; IFS="|"; echo "$n<${{*%/}}>"; IFS=" "; }}')
        for number, (typed, expected) in enumerate(COMPLETIONS.items()):
            self.tmux("send-keys", "-l", "shipdiff " + typed.replace("^", "\t"))
            self.press("C-a")
            self.enter(f"show {number} ")
            self.see(f"{number}<{expected}>")
        self.enter("exit")

    @unittest.skipUnless(os.path.exists(BASH_COMPLETION), "bash-completion is not installed")
    def test_bash_completes(self) -> None:
        self.check_completions(["bash", "--norc"],
                               f'. {BASH_COMPLETION}; . "$COMPLETIONS/shipdiff.bash"')

    @needs("zsh")
    def test_zsh_completes(self) -> None:
        self.check_completions(["zsh", "-f"], 'bindkey -e; fpath+=("$COMPLETIONS"); '
                                              'autoload compinit; compinit -uD')

    def test_long_work_shows_progress_and_ctrl_c_clears_it(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as silent:
            self.start("bundles", "fetch", f"http://127.0.0.1:{silent.getsockname()[1]}", "player")
            self.wait_until(lambda: self.screen().strip(), "the progress line")
            progress = self.screen().strip()
            self.assertNotIn("shipdiff:", progress)
            self.press("C-c")
            self.see("cancelled", "[exit 2 restored]")
        self.assertNotIn(progress, self.screen())

    def test_build_warns_of_decisions_that_only_the_browser_has(self) -> None:
        self.tree("new", {"a": b"2"})
        self.start("my build", "new")
        self.see("3 Plan", "q quit")
        self.press("Space")
        self.quit()
        refused = self.shipdiff("build", "my build", "new", "-o", "patch", "--strict", status=1)
        self.assertIn("the browser has saved 1 decision for these trees", refused.stderr)
        self.assertFalse((self.dir / "patch").exists())

    def test_the_printed_command_replays_with_any_names(self) -> None:
        old, new = "it's $old", os.fsdecode(b"new\t\xff")
        self.tree(old, {"a": b"1", "b": b"1"})
        self.tree(new, {"a": b"2", "b": b"2"})
        self.start(old, new, "--review", "review", "-o", "patch", "--new-version", "2")
        self.see("3 Plan", "q quit")
        self.press("Space")
        self.quit()
        command, = [line for line in self.screen().splitlines() if line.startswith("shipdiff build")]
        subprocess.run(["bash", "-c", command], cwd=self.dir, env=self.env, check=True,
                       capture_output=True)
        self.assertEqual(self.shipdiff("show", "patch").stdout, "M\tb\n")
