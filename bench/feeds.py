"""What the feed's cases share: a studio, nginx with its log, and a table of targets."""
import contextlib
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator, NamedTuple, Optional, Union

from measure import Bench, Command, Contender, Sample, remove_folder, run_once

KB, MB = 1 << 10, 1 << 20
NGINX_SETTINGS = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    log_format bytes '$bytes_sent';
    access_log access.log bytes;
    sendfile on;
    client_body_temp_path scratch; proxy_temp_path scratch; fastcgi_temp_path scratch;
    uwsgi_temp_path scratch; scgi_temp_path scratch;
    server {{ listen 127.0.0.1:{port}; root www; {extra} }}
}}
"""


class Cost(NamedTuple):
    requests: int
    sent: int  # bytes, with the headers
    sample: Sample


def call(*command: Union[str, Path]) -> None:
    run_once(Contender(" ".join(map(str, command)), command))


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def flip_byte(path: Path) -> None:
    with open(path, "r+b") as file:
        middle = path.stat().st_size // 2
        file.seek(middle)
        byte = file.read(1)[0]
        file.seek(middle)
        file.write(bytes([byte ^ 1]))


def heading(title: str) -> None:
    print(f"\n{title}\n\n| figure | measured | at most | |\n|---|--:|--:|---|", flush=True)


def row(figure: str, measured: float, most: Optional[float] = None) -> None:
    def shown(number: float) -> str:
        return f"{number:,}" if isinstance(number, int) else f"{number:.3f}"
    target = "|" if most is None else f"{shown(most)} | {'met' if measured <= most else 'MISSED'}"
    print(f"| {figure} | {shown(measured)} | {target} |", flush=True)


class Site:
    """A key, a feed under nginx's root, and installs, all in one scratch folder."""

    def __init__(self, bench: Bench) -> None:
        self.program = bench.program
        self.folder = bench.data / "feed"
        self.feed = self.folder / "www/feed"
        self.archive = self.folder / "www/build.tar.zst"

    def __enter__(self) -> "Site":
        remove_folder(self.folder)
        self.feed.parent.mkdir(parents=True)
        call("minisign", "-G", "-W", "-p", self.folder / "key.pub", "-s", self.folder / "key")
        return self

    def __exit__(self, *_: object) -> None:
        remove_folder(self.folder)

    def publish(self, build: Path, version: int) -> None:
        call(self.program, "publish", build, f"{self.feed}@{version}",
             "--sign", self.folder / "key")

    def patch_bytes(self) -> int:
        """Of the patch that the newest version was published with."""
        lines = (self.feed / "channels/stable").read_text().splitlines()
        return next(int(line.split()[4]) for line in lines if line.startswith("patch "))

    def pack(self, build: Path) -> int:
        """Sorting the names and leaving out times and owners makes the tar as small as it gets."""
        call("tar", "-C", build, "--sort=name", "--mtime=@0", "--owner=0", "--group=0",
             "--numeric-owner", "-I", "zstd -9 -T0", "-cf", self.archive, ".")
        return self.archive.stat().st_size

    @contextlib.contextmanager
    def serving(self, ranges: bool = True) -> Iterator[str]:
        """Gives the root's URL. Afterwards access.log has a line for each request."""
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        (self.folder / "access.log").unlink(missing_ok=True)
        (self.folder / "nginx.conf").write_text(
            NGINX_SETTINGS.format(port=port, extra="" if ranges else "max_ranges 0;"))
        with subprocess.Popen([shutil.which("nginx") or "/usr/sbin/nginx", "-p", self.folder,
                               "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                while not (self.folder / "nginx.pid").exists():
                    if nginx.poll() is not None:
                        sys.exit("nginx did not start")
                    time.sleep(0.01)
                yield f"http://127.0.0.1:{port}"
            finally:
                nginx.send_signal(signal.SIGQUIT)

    def update_command(self, url: str, install: str, *options: str) -> Command:
        return [self.program, "update", f"{url}/feed", self.folder / install,
                "--key", self.folder / "key.pub", *options]

    def update(self, install: str, *options: str, ranges: bool = True) -> Cost:
        with self.serving(ranges) as url:
            sample = run_once(Contender("update", self.update_command(url, install, *options)))
        sent = [int(line) for line in (self.folder / "access.log").read_text().split()]
        return Cost(len(sent), sum(sent), sample)

    def check(self, install: str, build: Path) -> None:
        call("diff", "-rq", "--no-dereference", "-x", ".shipdiff", build, self.folder / install)

    def checked_update(self, install: str, build: Path, *options: str, ranges: bool = True) -> Cost:
        cost = self.update(install, *options, ranges=ranges)
        self.check(install, build)
        return cost
