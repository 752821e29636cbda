"""Drives the real program on a bare pty, where every byte, mode and signal can be seen.

Run as a script, this file is the shell: it leads the pty's session and runs the program as a job,
because the kernel stops no process group that lacks such a parent. It restores nothing itself.
"""
import contextlib
import fcntl
import itertools
import os
import re
import resource
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path
from typing import Any, Callable, Iterable, Mapping, Sequence

PATIENCE_SECONDS = 60
# The most bytes that the browser may send to this terminal.
FIRST_SCREEN, CURSOR_MOVE, SCROLL = 4096, 600, 900
CONTROL = re.compile(r"(?:\x1b(?:\[[0-?]*[ -/]*[@-~]|[()].|.)|[\0-\x1f])+")
REPEAT = re.compile(r"(.)\x1b\[(\d+)b")


def words(sent: bytes) -> str:
    """The text in some output, with one blank wherever there were blanks or controls."""
    text = REPEAT.sub(lambda run: run[1] * (1 + int(run[2])), sent.decode(errors="replace"))
    return " ".join(CONTROL.sub(" ", text).split())


class Pty:
    """One run of a program. `sent` holds all that it has written to the terminal."""

    def __init__(self, command: Sequence[Any], cwd: Path, env: Mapping[str, str]) -> None:
        self.master, self.slave = os.openpty()
        self.resize(80, 24)
        self.shell_modes = self.modes()
        self.sent = b""
        self.shell = subprocess.Popen(
            [sys.executable, "-ISB", __file__, *map(str, command)], cwd=cwd, env=env, bufsize=0,
            stdin=self.slave, stdout=self.slave, stderr=subprocess.PIPE, start_new_session=True)
        self.pid = int(self.event())

    def close(self) -> None:
        self.shell.terminate()
        self.shell.communicate()
        self.hang_up()
        os.close(self.slave)

    def hang_up(self) -> None:
        if self.master >= 0:
            os.close(self.master)
        self.master = -1

    def modes(self) -> list[Any]:
        return termios.tcgetattr(self.slave)

    def resize(self, columns: int, lines: int) -> None:
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def drain(self) -> None:
        while self.master >= 0 and select.select([self.master], [], [], 0)[0]:
            self.sent += os.read(self.master, 65536)

    def wait_until(self, condition: Callable[[], Any], what: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise AssertionError(f"waited in vain for {what}\n{words(self.sent)[-2000:]}")
            time.sleep(0.001)
            self.drain()
        self.drain()

    def see(self, text: str) -> None:
        self.wait_until(lambda: text in words(self.sent), repr(text))

    def event(self) -> str:
        """What the shell says next: "stopped", "exit N" or the name of a fatal signal."""
        reports = self.shell.stderr
        self.wait_until(lambda: select.select([reports], [], [], 0)[0], "the job to stop or end")
        return reports.readline().decode().strip()

    def activity(self) -> tuple[str, ...]:
        """The process's state, its threads, and how often it has gone to sleep."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return tuple(re.findall(r"^(?:State|Threads|voluntary_ctxt_switches):\s+(\w+)", status,
                                re.MULTILINE))

    def is_idle(self) -> bool:
        if select.select([self.slave], [], [], 0)[0]:
            return False
        before, size = self.activity(), len(self.sent)
        self.drain()
        return before[:2] == ("S", "1") and self.activity() == before and len(self.sent) == size

    def settle(self) -> None:
        """Waits until every key is read, and the program sleeps with no job running."""
        self.wait_until(self.is_idle, "the program to be idle")

    def write(self, keys: str) -> None:
        os.write(self.master, keys.encode())

    def press(self, keys: str) -> bytes:
        """Gives the whole answer to these keys."""
        start = len(self.sent)
        self.write(keys)
        self.settle()
        return self.sent[start:]

    def screen(self) -> str:
        """The words on the screen, as Ctrl-L sends them."""
        return words(self.press("\f"))

    def rows_in_sight(self) -> str:
        """What the panes list, less the cursors and their positions."""
        panes = re.findall(r"^.*\[[x ~]\]", self.screen())[0]
        return re.sub(r"\d+ of \d+|[> ─]", "", panes)

    def walk(self, keys: Iterable[str]) -> tuple[list[int], list[int]]:
        """The bytes sent for each move and for each scroll, until a key has no answer."""
        moves: list[int] = []
        scrolls: list[int] = []
        rows = self.rows_in_sight()
        for answer in itertools.takewhile(bool, map(self.press, keys)):
            earlier, rows = rows, self.rows_in_sight()
            (moves if rows == earlier else scrolls).append(len(answer))
        return moves, scrolls


def run_as_job(command: list[str]) -> None:
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Outliving a hangup keeps SIGHUP from the job, which must then notice by itself.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    job = os.fork()
    if job == 0:
        os.setpgid(0, 0)
        os.tcsetpgrp(0, os.getpid())
        for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
            signal.signal(number, signal.SIG_DFL)
        os.dup2(1, 2)
        os.execv(command[0], command)

    def abandon(*_: Any) -> None:
        with contextlib.suppress(ChildProcessError):
            if os.waitpid(job, os.WNOHANG)[0] == 0:
                os.kill(job, signal.SIGKILL)
                os.waitpid(job, 0)
        sys.exit()
    signal.signal(signal.SIGTERM, abandon)
    os.write(2, b"%d\n" % job)
    while os.WIFSTOPPED(status := os.waitpid(job, os.WUNTRACED)[1]):
        os.write(2, b"stopped\n")
    code = os.waitstatus_to_exitcode(status)
    os.write(2, (f"exit {code}\n" if code >= 0 else f"{signal.Signals(-code).name}\n").encode())
    time.sleep(10 * PATIENCE_SECONDS)


if __name__ == "__main__":
    run_as_job(sys.argv[1:])
