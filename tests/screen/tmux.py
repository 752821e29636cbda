"""Drives the real program in a tmux server of the test's own. It waits for text, never for time.

After keys and after text it also waits until the program rests, so that on a busy machine no test
reads half a screen or the one before, and no key reaches another screen than it was meant for.
"""
import contextlib
import os
import re
import select
import subprocess
import time
from pathlib import Path
from typing import Any, Callable

from support import PROGRAM, ProgramTest, needs

PATIENCE_SECONDS = 60
CANCELLING_KEYS = "q", "Escape", "C-c"
# The shell outlives the program, to show how it ended and what it left of the terminal.
WRAPPER = ('trap : INT; before=$(stty -g); "$@"; status=$?; '
           '[ "$before" = "$(stty -g)" ] && mode=restored; echo "[exit $status $mode]"; exec cat')


def living_processes(leader: int) -> list[Path]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if os.getsid(int(name)) == leader:
                process = Path("/proc", name)
                if (process / "stat").read_bytes().rpartition(b")")[2].split()[0] != b"Z":
                    found.append(process)
    return found


def sleepers(leader: int) -> list[list[bytes]] | None:
    """Each thread of a session, and how often it has gone to sleep; None if one is awake."""
    try:
        threads = [re.findall(rb"^(?:State|Pid|voluntary_ctxt_switches):\s+(\w+)",
                              (task / "status").read_bytes(), re.MULTILINE)
                   for process in living_processes(leader) for task in (process / "task").iterdir()]
    except OSError:
        return None
    return threads if all(state == b"S" for state, *_ in threads) else None


def deliver_input(terminal: str) -> None:
    """Asking a terminal for input makes the kernel hand on the keys that it still has."""
    descriptor = os.open(terminal, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    select.select([descriptor], [], [], 0)
    os.close(descriptor)


@needs("tmux")
class ScreenTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.env.pop("TMUX", None)
        self.env.pop("NO_COLOR", None)
        self.servers = 0

    def tmux(self, *arguments: Any) -> str:
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.dir / f"tmux{self.servers}"]
        return subprocess.run([str(word) for word in (*command, *arguments)], cwd=self.dir,
                              env=self.env, check=True, stdout=subprocess.PIPE,
                              encoding="utf-8").stdout

    def start(self, *arguments: Any, size: tuple[int, int] = (80, 24), **variables: str) -> None:
        self.start_command(PROGRAM, *arguments, size=size, **variables)

    def start_command(self, *command: Any, size: tuple[int, int], **variables: str) -> None:
        self.servers += 1
        pane, self.terminal = self.tmux(
            "new-session", "-d", "-P", "-F", "#{pane_pid} #{pane_tty}", "-x", size[0], "-y", size[1],
            "sh", "-c", WRAPPER, "sh",
            "env", *(f"{name}={value}" for name, value in variables.items()), *command).split()
        self.leader = int(pane)
        # A browser that loses its terminal still saves, into the folder that is about to go.
        self.addCleanup(self.wait_until, lambda: not living_processes(int(pane)), "the program's end")
        self.addCleanup(subprocess.run, ["tmux", "-S", self.dir / f"tmux{self.servers}",
                                         "kill-server"], check=False, stderr=subprocess.DEVNULL)
        self.addCleanup(self.assert_no_crash, self.dir / f"tmux{self.servers}")

    def assert_no_crash(self, socket: Path) -> None:
        """For tests that do not wait for the end. The program's own statuses are 0 to 3."""
        last = subprocess.run(["tmux", "-S", socket, "capture-pane", "-p", "-J"], check=False,
                              capture_output=True, encoding="utf-8", errors="replace").stdout
        self.assertNotRegex(last, r"\[exit (?![0-3] )\d")

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p", "-J")

    def press(self, *keys: str) -> None:
        """Types these keys ahead, but for those that would cancel what the others began."""
        cuts = [i for i, key in enumerate(keys) if i > 0 and key in CANCELLING_KEYS]
        for start, end in zip([0, *cuts], [*cuts, len(keys)]):
            self.tmux("send-keys", *keys[start:end])
            self.settle()

    def enter(self, text: str) -> None:
        self.tmux("send-keys", "-l", "--", text)
        self.press("Enter")

    def wait_until(self, condition: Callable[[], Any], what: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                self.fail(f"waited in vain for {what}\n{self.screen()}")
            time.sleep(0.01)

    def settle(self) -> None:
        def rests() -> bool:
            deliver_input(self.terminal)
            before = sleepers(self.leader)
            return before is not None and sleepers(self.leader) == before
        self.wait_until(rests, "the program to rest")

    def see(self, *texts: str) -> None:
        """Waits until the screen shows all of these. Runs of blanks count as one."""
        def shown() -> bool:
            screen = " ".join(self.screen().split())
            return all(text in screen for text in texts)
        self.wait_until(shown, repr(texts))
        self.settle()

    def expect_rules(self, *expected: str) -> None:
        """Waits until the file `review` holds just these lines, fingerprints aside."""
        def rules() -> tuple[str, ...]:
            review = self.dir / "review"
            lines = review.read_text().splitlines() if review.exists() else []
            return tuple(line.split("\t")[0] for line in lines if line and line != "format 1")
        self.wait_until(lambda: rules() == expected, repr(expected))

    def find(self, path: str) -> None:
        self.press("/")
        self.enter(path)
        self.see(f"{path} is ")

    def quit(self) -> None:
        self.press("q")
        self.see("[exit 0 restored]")
