"""200 players update from nginx at once, while a version is published."""
import os
import shutil
import signal
import subprocess
from typing import Any

from faults import HOOKED_PROGRAM
from servers import wait_for
from support import PROGRAM, TIMEOUT_SECONDS
from test_hosting import HostedTest, version

PLAYERS = 200


class CrowdTest(HostedTest):
    def start(self, *command: Any, **env: str) -> "subprocess.Popen[str]":
        process = subprocess.Popen(command, cwd=self.dir, env={**self.env, **env}, text=True,
                                   stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def start_player(self, number: int, url: str) -> "subprocess.Popen[str]":
        """It has nothing, version 1 or version 2. The rate keeps it busy while others start."""
        if number % 3:
            shutil.copytree(self.dir / f"at-{number % 3}", self.dir / f"player-{number}")
        return self.start(PROGRAM.parent / "shipdiff-update", "update", url, f"player-{number}",
                          "--key", "studio.pub", "--limit-rate", "40K" if number % 3 == 0 else "4K")

    def publish_up_to_the_channel(self) -> "subprocess.Popen[str]":
        """It is stopped with all its objects in the feed, just before it renames the channel."""
        def publish(feed: Any, **env: str) -> "subprocess.Popen[str]":
            return self.start(HOOKED_PROGRAM, "publish", "3", f"{feed}@3", "--sign", "studio.key",
                              "--jobs=1", **env)

        self.tree("3", version(3))
        shutil.copytree(self.feed, self.dir / "trial")
        self.assertEqual(publish("trial", FAULT_LOG="calls").wait(), 0)
        calls = (self.dir / "calls").read_text().splitlines()
        at = next(n for n, call in enumerate(calls, 1) if call.endswith("channels/stable"))
        publisher = publish(self.feed, FAULT="SIGSTOP", FAULT_AT=str(at))
        self.assertTrue(os.WIFSTOPPED(os.waitpid(publisher.pid, os.WUNTRACED)[1]))
        return publisher

    def test_all_end_on_a_published_version(self) -> None:
        url = self.serve()
        self.update(install="at-1")
        self.publish("2", version(2))
        self.update(install="at-2")
        publisher = self.publish_up_to_the_channel()
        players = [self.start_player(number, url) for number in range(PLAYERS // 2)]
        wait_for(lambda: "channels/stable" in (self.prefix / "access.log").read_text())
        publisher.send_signal(signal.SIGCONT)
        players += [self.start_player(number, url) for number in range(PLAYERS // 2, PLAYERS - 1)]
        self.assertEqual(publisher.wait(TIMEOUT_SECONDS), 0)
        players.append(self.start_player(PLAYERS - 1, url))
        published, reached = [version(2), version(3)], set()
        for number, player in enumerate(players):
            told = player.communicate(timeout=5 * TIMEOUT_SECONDS)[1]
            self.assertEqual((player.returncode, told), (0, ""), number)
            reached.add(published.index(self.installed(f"player-{number}")))
        self.assertEqual(reached, {0, 1})
