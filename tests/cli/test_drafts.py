"""What a killed command leaves beside its output goes with the next, and a live draft stays."""
import fcntl
import os
import signal
import subprocess
import time

from patching import PatchTest, noise
from support import PROGRAM, TIMEOUT_SECONDS

DRAFT = ".shipdiff-draft-0123456789abcde"


class DraftTest(PatchTest):
    def setUp(self) -> None:
        super().setUp()
        self.tree("old", {"a": b"1"})
        self.tree("new", {"a": b"2"})

    def drafts(self, folder: str = ".") -> list[str]:
        return sorted(path.name for path in (self.dir / folder).glob(".shipdiff-draft-*"))

    def stopped_build(self) -> "subprocess.Popen[bytes]":
        """A build that is stopped in the middle of writing `slow`."""
        self.tree("large", {"a": noise(200_000).hex().encode()})
        build = subprocess.Popen([PROGRAM, "build", "old", "large", "-o", "slow", "--compact=max",
                                  "-q", "-j1"], cwd=self.dir, env=self.env)
        self.addCleanup(build.wait)
        self.addCleanup(build.kill)
        while True:
            build.send_signal(signal.SIGSTOP)
            self.assertTrue(os.WIFSTOPPED(os.waitpid(build.pid, os.WUNTRACED)[1]), "it has ended")
            if any(self.dir.glob(".shipdiff-draft-*/new")):
                return build
            build.send_signal(signal.SIGCONT)
            time.sleep(0.001)

    def test_a_killed_build_is_cleared_up_after(self) -> None:
        build = self.stopped_build()
        build.kill()
        build.wait()
        self.assertEqual(len(self.drafts()), 1)
        self.shipdiff("build", "old", "new", "-o", "patch")
        self.assertEqual(self.drafts(), [])

    def test_a_live_build_is_left_to_finish(self) -> None:
        build = self.stopped_build()
        self.shipdiff("build", "old", "new", "-o", "patch")
        self.shipdiff("snapshot", "old", "-o", "list")
        build.send_signal(signal.SIGCONT)
        self.assertEqual(build.wait(TIMEOUT_SECONDS), 0)
        self.assertEqual(self.drafts(), [])
        self.shipdiff("apply", "slow", "old")

    def test_every_output_clears_every_kind_of_draft(self) -> None:
        build = ("build", "old", "new", "-o")
        for command in ((*build, "out/p"), (*build, "out/p", "--compact"),
                        (*build, "patch", "--shipped", "out/s"),
                        ("snapshot", "old", "-o", "out/l")):
            with self.subTest(command=command):
                self.fresh("out", {f"{DRAFT}0/Resource/0.dat": b"x", f"{DRAFT}1": b"x",
                                   f"{DRAFT}1.minisig": b"x", f"{DRAFT}2": b"live", ".other": b"x"})
                (self.dir / "out" / f"{DRAFT}0" / "link").symlink_to(self.dir / "old")
                with open(self.dir / "out" / f"{DRAFT}2") as live:
                    fcntl.flock(live, fcntl.LOCK_EX)
                    self.shipdiff(*command)
                self.assertEqual(self.drafts("out"), [f"{DRAFT}2"])
                self.assertTrue((self.dir / "out/.other").exists())
                self.assert_tree("old", {"a": b"1"})
