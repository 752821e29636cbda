"""The tests of TLS, on WinHTTP."""
import subprocess
from typing import Any

from wine import WineTest

import test_hosting


class TlsTest(WineTest, test_hosting.TlsTest):
    wrong_name = "another name's certificate"

    def update(self, *options: Any, feed: Any = None, install: str = "game",
               status: int = 0) -> "subprocess.CompletedProcess[str]":
        return self.updater("update", feed, install, "--key", "studio.pub", *options, status=status)
