"""`update` over WinHTTP, from nginx, and from the stored feed of format 1."""
import random

from wine import WineTest

import test_feed_1
from servers import start_nginx
from support import Tree, needs
from updating import UpdateTest


@needs("minisign")
class WindowsUpdateTest(WineTest, UpdateTest):
    def test_pieces_a_patch_a_chain_and_a_repair(self) -> None:
        url = start_nginx(self, self.dir) + "/feed"
        command = ("update", url, "game", "--key", "studio.pub")
        noise = random.Random(0).randbytes(100_000)
        endings = {1: "B", 2: "in 1 patch", 4: "in 2 patches"}
        for number in range(1, 5):
            tree = {"data/é": noise + b"%d" % number, f"only/{number}": b"passing"}
            self.publish(str(number), tree)
            if number in endings:
                self.updater(*command, "--check", status=1)
                self.assertRegex(self.updater(*command).stdout, f"{endings[number]}$")
                self.assertEqual(self.installed(), tree)
        self.tree("game", {"data/é": b"damaged"})
        self.updater(*command, "--repair")
        self.assertEqual(self.installed(), tree)
        self.assertIn("already up to date (4)", self.updater(*command).stdout)


class Format1Test(WineTest, test_feed_1.Updates):
    def update(self, *options: str) -> str:
        return self.updater("update", test_feed_1.FEED, "install", "--key", test_feed_1.KEY,
                            *options).stdout

    def assert_updated(self, expected: Tree) -> None:
        self.assert_installed(expected, but_for_state=True)
