"""Runs one unittest file and reports in TAP, for `make check`.

Usage: SHIPDIFF=_build/shipdiff python3 -B tests/tap.py FILE [CLASS[.METHOD]...]
"""
import importlib
import sys
import unittest
from pathlib import Path


class TapResult(unittest.TestResult):
    """One line for each test, however many of its subtests fail."""

    def __init__(self) -> None:
        super().__init__()
        self.lines = 0

    def report(self, test: unittest.TestCase) -> None:
        problems = self.errors + self.failures
        self.lines += 1
        skip = f" # SKIP {self.skipped[0][1]}" if self.skipped and not problems else ""
        print(f"{'not ok' if problems else 'ok'} {self.lines} - {test.id()}{skip}")
        for culprit, trace in problems:
            for line in [str(culprit), *trace.splitlines()]:
                print("#", line)
        self.errors, self.failures, self.skipped = [], [], []

    def report_fixtures(self) -> None:
        """A class or module set-up fails or skips outside any test."""
        pending = self.errors + self.skipped
        if pending:
            self.report(pending[0][0])

    def startTest(self, test: unittest.TestCase) -> None:
        self.report_fixtures()
        super().startTest(test)

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        self.report(test)


def main(file: Path, names: list[str]) -> None:
    sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    sys.path.insert(0, str(file.parent))
    module = importlib.import_module(file.stem)
    loader = unittest.defaultTestLoader
    suite = loader.loadTestsFromNames(names, module) if names else loader.loadTestsFromModule(module)
    result = TapResult()
    suite.run(result)
    result.report_fixtures()
    print(f"1..{result.lines}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
