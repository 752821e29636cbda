"""What the other tests take for granted of support.py."""
import signal
import subprocess
import sys

from support import SOURCE, TIMEOUT_SECONDS, ProgramTest

CATCHABLE = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}


def deafen() -> None:
    for number in CATCHABLE:
        signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, CATCHABLE)


class SupportTest(ProgramTest):
    def test_children_get_every_signal_however_the_tests_were_started(self) -> None:
        test = "import support, subprocess; subprocess.run(['cat', '/proc/self/status'])"
        status = subprocess.run([sys.executable, "-Bc", test], cwd=SOURCE / "tests", check=True,
                                preexec_fn=deafen, capture_output=True, text=True,
                                timeout=TIMEOUT_SECONDS).stdout
        fields = dict(line.split(":", 1) for line in status.splitlines())
        for name in "SigIgn", "SigBlk":
            mask = int(fields[name], 16)
            self.assertEqual([number for number in CATCHABLE if mask >> number - 1 & 1], [], name)

    def test_an_exit_status_cannot_go_unchecked(self) -> None:
        self.shipdiff("diff", "absent", "too", status=(1, 2))
        for status in 0, (0, 1), (), None:
            with self.subTest(status), self.assertRaises(AssertionError):
                self.shipdiff("diff", "absent", "too", status=status)
