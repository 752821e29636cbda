"""Running the Windows updater under Wine. Linux's shipdiff builds the patches."""
import atexit
import contextlib
import fcntl
import functools
import os
import shutil
import subprocess
import sys
import time
import unittest
from pathlib import Path
from typing import Any, Iterator, Union

sys.path.append(str(Path(__file__).resolve().parent.parent / "cli"))

from patching import PatchTest  # noqa: E402
from support import SOURCE, TIMEOUT_SECONDS, Content, Executable, Tree, read_tree  # noqa: E402

BUILD = Path(os.environ.get("SHIPDIFF_WINDOWS", SOURCE / "_build-windows")).resolve()
UPDATER = BUILD / "shipdiff-update.exe"
HOOKED_UPDATER = BUILD / "tests/faults/shipdiff-update.exe"
BYSTANDER = BUILD / "tests/windows/bystander.exe"

PREFIX = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "shipdiff/wine"
WINE_ENV = {"WINEPREFIX": str(PREFIX), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree=;mshtml=",
            "LC_ALL": "C.UTF-8", "DISPLAY": ""}
# With random addresses, about one start in 6,000 finds the heap on a page that Wine needs, and ends
# silently with status 1.
WINE = ["setarch", "-R", "wine"]
FORMS = {"folder": "--members", "compact": "--compact", "max": "--compact=max"}


def start_keeper(quiet: dict[str, Any]) -> bool:
    """Starts a shell that stays, and waits until it has run a command or has ended."""
    answer = PREFIX / "drive_c/answer"
    answer.unlink(missing_ok=True)
    keeper = subprocess.Popen([*WINE, "cmd", "/k", r"echo >C:\answer"], stdin=subprocess.PIPE,
                              **quiet)
    atexit.register(keeper.communicate, b"exit\n")
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not answer.exists() and keeper.poll() is None and time.monotonic() < deadline:
        time.sleep(0.05)
    return answer.exists()


@functools.cache
def start_wine() -> None:
    """Makes the prefix if need be, and keeps Wine's server up for as long as this process lives.

    The first program starts Wine's services, which would hold its pipes open: so it gets none.
    """
    quiet: dict[str, Any] = dict(env={**os.environ, **WINE_ENV}, stdout=subprocess.DEVNULL,
                                 stderr=subprocess.DEVNULL)
    PREFIX.mkdir(parents=True, exist_ok=True)
    with open(PREFIX.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (PREFIX / "complete").exists():
            subprocess.run([*WINE, "wineboot", "--update"], check=True, **quiet)
            (PREFIX / "complete").touch()
        # A program that meets the server while that is shutting down fails.
        if not any(start_keeper(quiet) for _ in range(3)):
            raise RuntimeError("Wine does not start")


def require(*programs: Path) -> None:
    if not shutil.which("wine"):
        raise unittest.SkipTest("Wine is not installed")
    for program in programs:
        if not program.exists():
            raise unittest.SkipTest(f"scripts/check-windows has not built {program}")
    start_wine()


def dos_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def under_wine(program: Path, *arguments: Any) -> list[str]:
    """Each Path becomes what Windows calls it."""
    return [*WINE, *(dos_path(word) if isinstance(word, Path) else str(word)
                     for word in (program, *arguments))]


def without_modes(tree: Tree) -> dict[str, Content]:
    """Wine makes the execute bit up, from the name's ending."""
    return {path: content.data if isinstance(content, Executable) else content
            for path, content in tree.items()}


class WineTest(PatchTest):
    def setUp(self) -> None:
        require(UPDATER, BYSTANDER)
        super().setUp()
        self.env.update(WINE_ENV)
        self.install = self.dir / "install"

    def updater(self, *arguments: Any, status: Union[int, tuple[int, ...]] = 0,
                program: Path = UPDATER, **env: Any) -> "subprocess.CompletedProcess[str]":
        result = subprocess.run(under_wine(program, *arguments), cwd=self.dir, check=False,
                                env={**self.env, **{key: str(env[key]) for key in env}},
                                stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                                timeout=TIMEOUT_SECONDS)
        self.assertIn(result.returncode, status if isinstance(status, tuple) else (status,),
                      f"{arguments}\n{result.stderr}")
        return result

    def prepare(self, old: Tree, new: Tree, *options: Any) -> None:
        """Builds `patch`, and installs the old tree."""
        for file in filter(Path.is_file, self.dir.glob("patch*")):
            file.unlink()
        self.build(old, new, *options)
        self.fresh("install", old)

    def assert_installed(self, expected: Tree, but_for_state: bool = False) -> None:
        def digest(tree: Tree) -> dict[str, Any]:
            return {path: (len(data), hash(data), data[:40]) if isinstance(data, bytes) else data
                    for path, data in without_modes(tree).items()
                    if not (but_for_state and path.startswith(".shipdiff/"))}

        self.assertEqual(digest(read_tree(self.install)), digest(expected))

    @contextlib.contextmanager
    def running(self, *arguments: Any, program: Path = BYSTANDER, status: int = 0,
                **env: Any) -> Iterator[None]:
        """The program has said that it is ready, and goes on when its input ends."""
        with subprocess.Popen(under_wine(program, *arguments), cwd=self.dir, text=True,
                              env={**self.env, **{key: str(env[key]) for key in env}},
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            assert process.stdout
            self.assertEqual(process.stdout.readline(), "ready\n")
            yield
            _, told = process.communicate(timeout=TIMEOUT_SECONDS)
        self.assertEqual(process.returncode, status, told)
