"""The Windows updater under Wine beside the Linux one, on the pairs of the case `compact`."""
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from case_compact import chosen_pairs
from measure import Bench, Contender, remove_folder

UPDATER = Path(__file__).resolve().parent.parent / "_build-windows/shipdiff-update.exe"


@contextmanager
def wine(prefix: Path) -> Iterator[list[str]]:
    """Gives the command for the updater. Wine's server and services are up meanwhile."""
    command = ["env", f"WINEPREFIX={prefix}", "WINEDEBUG=-all", "LC_ALL=C.UTF-8", "DISPLAY=",
               "WINEDLLOVERRIDES=mscoree=;mshtml=", "setarch", "-R", "wine"]
    prefix.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile() as log:
        subprocess.run([*command, "wineboot"], stdout=log, stderr=log, check=True)
        with subprocess.Popen([*command, "cmd"], stdin=subprocess.PIPE, stdout=log,
                              stderr=log) as keeper:
            yield [*command, f"Z:{UPDATER}"]
            keeper.communicate(b"exit\n")


def race(bench: Bench, windows: list[str], pair: Path, level: str) -> None:
    patch, install = bench.data / "windows.patch", bench.data / "windows-install"
    subprocess.run([bench.program, "build", "-q", pair / "old", pair / "new", "-o", patch, level,
                    "--overwrite"], check=True)

    def reset() -> None:
        remove_folder(install)
        shutil.copytree(pair / "old", install)
        os.sync()

    def is_new(_: bytes) -> bool:
        return subprocess.run(["diff", "-rq", pair / "new", install], check=False).returncode == 0

    linux = bench.program.with_name("shipdiff-update")
    bench.race(f"{pair.name}, {level}", [
        Contender("shipdiff-update.exe", [*windows, "apply", f"Z:{patch}", f"Z:{install}"],
                  prepare=reset),
        Contender("shipdiff-update", [linux, "apply", patch, install], prepare=reset),
    ], check=is_new)
    remove_folder(install)
    patch.unlink()


def run(bench: Bench) -> None:
    if not UPDATER.exists() or not shutil.which("wine"):
        print("\nwindows: skipped; scripts/check-windows builds the updater and installs Wine",
              file=sys.stderr)
        return
    with wine(bench.data / "wine") as windows:
        bench.race("starting alone", [
            Contender("shipdiff-update.exe", [*windows, "--version"]),
            Contender("shipdiff-update", [bench.program.with_name("shipdiff-update"), "--version"]),
        ], check=lambda output: b"shipdiff" in output)
        for pair in chosen_pairs(bench):
            if not any(path.is_symlink() for path in pair.rglob("*")):
                for level in "--compact", "--compact=max":
                    race(bench, windows, pair, level)
