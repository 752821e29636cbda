"""The tests of reading a feed, on WinHTTP."""
import unittest

import wine
import test_remote

CLIENT = wine.BUILD / "tests/cli/remote_client.exe"


class Remote(test_remote.Remote):
    client = [*wine.WINE, CLIENT]

    def setUp(self):
        wine.require(CLIENT)
        super().setUp()
        self.env.update(wine.WINE_ENV)

    @unittest.skip("Wine shows a symlink as the file that it leads to")
    def test_no_symlink_is_written_through(self):
        pass
