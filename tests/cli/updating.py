"""A feed, and an install that follows it."""
import re
import shutil
import subprocess
from typing import Any

from support import Content, ProgramTest, Tree, read_tree


class UpdateTest(ProgramTest):
    """The feed is www/feed, and the install is game."""

    def setUp(self) -> None:
        super().setUp()
        self.feed = self.dir / "www/feed"
        self.feed.parent.mkdir()
        self.make_key("studio")

    def make_key(self, name: str) -> None:
        subprocess.run(["minisign", "-G", "-W", "-p", f"{name}.pub", "-s", f"{name}.key"],
                       cwd=self.dir, check=True, capture_output=True)

    def publish(self, version: str, tree: Tree, *options: str) -> None:
        shutil.rmtree(self.dir / "build", ignore_errors=True)
        self.shipdiff("publish", self.tree("build", tree), f"{self.feed}@{version}",
                      "--sign", "studio.key", *options)

    def update(self, *options: Any, feed: Any = None, install: str = "game",
               status: int = 0) -> "subprocess.CompletedProcess[str]":
        return self.shipdiff("update", feed or self.feed, install, "--key", "studio.pub", *options,
                             status=status)

    def installed(self, install: str = "game") -> dict[str, Content]:
        return {path: content for path, content in read_tree(self.dir / install).items()
                if not re.match(r"\.shipdiff(/|$)", path)}
