"""What a benchmark case is given: generated data that is kept, and timing beside peers."""
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, Sequence, Union

SCALE = float(os.environ.get("BENCH_SCALE") or 1)
CORES = len(os.sched_getaffinity(0))
Command = Sequence[Union[str, Path]]


def scaled(amount: int) -> int:
    return max(1, round(amount * SCALE))


def remove_folder(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


@dataclass(frozen=True)
class Contender:
    label: str
    command: Command
    status: int = 0
    prepare: Optional[Callable[[], None]] = None  # before each run, not timed
    check: Optional[Callable[[bytes], bool]] = None  # of its output, in place of the race's


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_kib: int
    output: bytes


def run_once(contender: Contender) -> Sample:
    """GNU time reads the peak: a direct child of Python would start from Python's own."""
    if contender.prepare:
        contender.prepare()
    with tempfile.NamedTemporaryFile("r") as peak:
        command = ["/usr/bin/time", "--quiet", "-f", "%M", "-o", peak.name, *contender.command]
        start = time.perf_counter()
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        seconds = time.perf_counter() - start
        if result.returncode != contender.status:
            sys.stderr.buffer.write(result.stderr)
            sys.exit(f"{contender.label} exited with {result.returncode}, not {contender.status}")
        return Sample(seconds, int(peak.read()), result.stdout)


@dataclass(frozen=True)
class Bench:
    program: Path
    data: Path
    runs: int

    def dataset(self, generate: Callable[[Path], None]) -> Path:
        """A folder named after `generate`, which fills it the first time only."""
        folder = (self.data if SCALE == 1 else self.data / f"scale-{SCALE}") / generate.__name__
        if not folder.exists():
            print(f"generating {folder}", file=sys.stderr)
            partial = folder.with_suffix(".partial")
            remove_folder(partial)
            partial.mkdir(parents=True)
            generate(partial)
            os.sync()  # or writing back would compete with the timed runs
            partial.rename(folder)
        return folder

    def race(self, title: str, contenders: Sequence[Contender],
             check: Callable[[bytes], bool], warm_up: bool = True) -> None:
        """Prints each contender's best time and highest peak, with ratios to the last one.

        `check` sees each one's output from the first round, which with `warm_up` is not timed. They
        take turns, so that a busy moment does not fall on one alone.
        """
        def checked(contender: Contender) -> Sample:
            sample = run_once(contender)
            if not (contender.check or check)(sample.output):
                sys.exit(f"{contender.label} gave a wrong answer")
            return sample

        first = [checked(contender) for contender in contenders]
        rounds = [] if warm_up else [first]
        while len(rounds) < self.runs:
            rounds.append([run_once(contender) for contender in contenders])
        peer_seconds = min(samples[-1].seconds for samples in rounds)

        print(f"\n{title}\n\n| command | time | ratio | peak memory |\n|---|--:|--:|--:|")
        for contender, samples in zip(contenders, zip(*rounds)):
            seconds = min(sample.seconds for sample in samples)
            peak_mib = max(sample.peak_kib for sample in samples) / 1024
            print(f"| `{contender.label}` | {seconds:.3f} s | {seconds / peer_seconds:.2f} "
                  f"| {peak_mib:.1f} MiB |", flush=True)
