"""Web servers on 127.0.0.1 for the tests of downloads: nginx, and one that misbehaves on demand."""
import gzip
import http.server
import shutil
import socket
import ssl
import subprocess
import threading
import time
import unittest
import urllib.parse
from pathlib import Path
from typing import Callable, Optional

from support import TIMEOUT_SECONDS

NGINX_SETTINGS = """
daemon off;
master_process off; # one process, which keeps the user who started it
pid nginx.pid;
events { worker_connections 1000; }
http {
    log_format short '$status $body_bytes_sent $request_uri';
    access_log access.log short;
    log_not_found off;
    client_body_temp_path scratch; proxy_temp_path scratch; fastcgi_temp_path scratch;
    uwsgi_temp_path scratch; scgi_temp_path scratch;
    %s
}
"""
PLAIN_SERVER = "server { listen 127.0.0.1:PORT; root www; }"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.01)


def start_nginx(test: unittest.TestCase, prefix: Path, settings: str = PLAIN_SERVER) -> str:
    """Serves prefix/www until the test ends, and gives its URL. Its port replaces PORT."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not program:
        raise unittest.SkipTest("nginx is not installed")
    port = free_port()
    (prefix / "nginx.conf").write_text(NGINX_SETTINGS % settings.replace("PORT", str(port)))
    nginx = subprocess.Popen([program, "-p", prefix, "-c", "nginx.conf", "-e", "stderr"])
    test.addCleanup(nginx.wait)
    test.addCleanup(nginx.kill)
    # It writes this file once it listens.
    wait_for(lambda: (prefix / "nginx.pid").exists() or nginx.poll() is not None)
    test.assertIsNone(nginx.poll())
    return f"http://127.0.0.1:{port}"


def certify(folder: Path, name: str, issuer: Optional[str] = None, host: str = "") -> None:
    """Writes NAME.pem, with its issuers after it, and NAME.secret. Without a host it can issue."""
    if not shutil.which("openssl"):
        raise unittest.SkipTest("openssl is not installed")
    (folder / "openssl.cnf").write_text("[req]\ndistinguished_name = none\n[none]\n")
    extensions = (["-addext", f"subjectAltName=DNS:{host}", "-addext", "basicConstraints=CA:FALSE"]
                  if host else
                  ["-addext", "keyUsage=keyCertSign", "-addext", "basicConstraints=CA:TRUE"])
    signing = ["-CA", f"{issuer}.pem", "-CAkey", f"{issuer}.secret"] if issuer else []
    # RSA, as Wine 8 refuses the rare ECDSA signature in which a number starts with a zero byte.
    subprocess.run(["openssl", "req", "-config", "openssl.cnf", "-x509", "-newkey", "rsa:2048",
                    "-nodes", "-subj", f"/CN={name}", *extensions, *signing,
                    "-keyout", f"{name}.secret", "-out", f"{name}.pem"],
                   cwd=folder, check=True, capture_output=True)
    if issuer:
        with open(folder / f"{name}.pem", "ab") as chain:
            chain.write((folder / f"{issuer}.pem").read_bytes())


class Reply(http.server.BaseHTTPRequestHandler):
    """The methods without arguments are faults, or the want of one."""
    server: "FaultyServer"

    def do_GET(self) -> None:
        self.name = urllib.parse.unquote(urllib.parse.urlsplit(self.path).path[1:])
        first, last = self.headers.get("Range", "bytes=0-")[len("bytes="):].split("-")
        self.offset, self.end = int(first), int(last) + 1 if last else None
        self.server.heads.append(dict(self.headers))
        self.server.requests.append((self.name, self.offset))
        faults = self.server.faults.get(self.name)
        try:
            (faults.pop(0) if faults else Reply.honest)(self)
        except ConnectionError:
            pass

    def log_message(self, *_: object) -> None:
        pass

    def send(self, status: int, body: bytes = b"", length: Optional[int] = None,
             **headers: str) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body) if length is None else length))
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def honest(self) -> None:
        data = self.server.files.get(self.name)
        if data is None:
            self.send(404, b"not found")
        elif "Range" not in self.headers:
            self.send(200, data)
        elif self.offset >= len(data):
            self.send(416, b"bad range")
        else:
            self.send_range(data)

    def send_range(self, data: bytes, most: Optional[int] = None) -> None:
        """The connection is cut after `most` bytes."""
        part = data[self.offset:self.end]
        if "Range" in self.headers:
            self.send(206, part[:most], len(part), Content_Range="bytes "
                      f"{self.offset}-{self.offset + len(part) - 1}/{len(data)}")
        else:
            self.send(200, part[:most], len(part))

    def portal(self) -> None:
        self.send(200, b"<!DOCTYPE html><title>Sign in</title>", Content_Type="text/html")

    def cut(self) -> None:
        data = self.server.files[self.name]
        self.send(200, data[:len(data) // 2], len(data))

    def ignore_range(self) -> None:
        self.send(200, self.server.files[self.name])

    def wrong_bytes(self) -> None:
        self.send(200, self.server.files[self.name][::-1])

    def compress_if_allowed(self) -> None:
        """A request without Accept-Encoding allows any coding."""
        if "gzip" in self.headers.get("Accept-Encoding", "gzip"):
            self.send(200, gzip.compress(self.server.files[self.name]), Content_Encoding="gzip")
        else:
            self.honest()

    def silence(self) -> None:
        self.server.closing.wait()

    def fall_silent(self) -> None:
        self.cut()
        self.silence()

    def endless(self) -> None:
        self.send_response(200)
        self.end_headers()
        while True:
            self.wfile.write(b" " * 2**20)


def self_signed(folder: Path) -> ssl.SSLContext:
    """For a server with a new certificate, which nobody vouches for."""
    if not shutil.which("openssl"):
        raise unittest.SkipTest("openssl is not installed")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem",
                    "-out", "certificate.pem"], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    return context


class FaultyServer(http.server.ThreadingHTTPServer):
    """Serves `files`. Each request for a name uses up one of its `faults`."""

    def __init__(self, test: unittest.TestCase, tls: Optional[ssl.SSLContext] = None) -> None:
        super().__init__(("127.0.0.1", 0), Reply)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}"
        self.connections = 0
        self.files: dict[str, bytes] = {}
        self.faults: dict[str, list[Callable[[Reply], None]]] = {}
        self.requests: list[tuple[str, int]] = []
        self.heads: list[dict[str, str]] = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        test.addCleanup(self.server_close)
        test.addCleanup(self.shutdown)
        test.addCleanup(self.closing.set)

    def get_request(self) -> tuple[socket.socket, object]:
        self.connections += 1
        return super().get_request()

    def offsets(self, name: str) -> list[int]:
        return [offset for asked, offset in self.requests if asked == name]
