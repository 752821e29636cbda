"""`update` from nginx: over TLS, behind a cache, and with all that goes wrong on the way."""
import os
import random
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

from disks import mount
from faults import HOOKED_PROGRAM, STOPPED
from servers import PLAIN_SERVER, FaultyServer, certify, start_nginx, wait_for
from support import PROGRAM, Content, needs
from updating import UpdateTest

NOISE = random.Random(0).randbytes(300_000)

TLS_SERVER = """server { listen 127.0.0.1:PORT ssl; root www;
    ssl_certificate %(name)s.pem; ssl_certificate_key %(name)s.secret; %(more)s }"""
# Like many a CDN, nginx ignores a request's no-cache unless it is told otherwise.
CACHE = """proxy_cache_path cache keys_zone=cache:1m use_temp_path=off;
    server { listen 127.0.0.1:PORT; location / {
        proxy_pass %s; proxy_cache cache; proxy_cache_valid any 1h; proxy_force_ranges on; %s } }"""
HEEDS_NO_CACHE = "proxy_cache_bypass $http_pragma;"
IGNORES_QUERIES = "proxy_cache_key $uri;"


def version(number: int) -> dict[str, Content]:
    return {"data": NOISE[:50_000], "game": NOISE[-3000 * number:], f"only/{number}": b"passing"}


@needs("minisign")
class HostedTest(UpdateTest):
    def setUp(self) -> None:
        super().setUp()
        self.env = {name: value for name, value in self.env.items()
                    if not name.lower().endswith("_proxy")}
        self.channel = self.feed / "channels/stable"
        self.publish("1", version(1))

    def serve(self, settings: str = PLAIN_SERVER) -> str:
        """Starts an nginx in a folder of its own, and gives the feed's URL there."""
        self.prefix = self.dir / f"nginx-{len(list(self.dir.glob('nginx-*')))}"
        self.prefix.mkdir()
        for file in self.dir / "www", *self.dir.glob("*.pem"), *self.dir.glob("*.secret"):
            (self.prefix / file.name).symlink_to(file)
        return start_nginx(self, self.prefix, settings) + "/feed"

    def objects(self) -> set[Path]:
        return set(self.feed.glob("objects/*/*"))

    def assert_refused(self, url: str, cause: str, *options: Any) -> None:
        before = self.installed()
        told = self.update(*options, feed=url, status=2).stderr
        self.assertRegex(told, cause)
        self.assertEqual(len(told.splitlines()), 1, told)
        self.assertEqual(self.installed(), before)

    def assert_reaches(self, number: int, url: str, *options: Any) -> None:
        self.assertEqual(self.update(*options, feed=url).stderr, "")
        self.assertEqual(self.installed(), version(number))


class TlsTest(HostedTest):
    """tests/windows/test_https.py runs these on WinHTTP."""

    wrong_name = "subject name"

    def setUp(self) -> None:
        super().setUp()
        self.tree("game", {"mine": b"save"})
        certify(self.dir, "root")
        certify(self.dir, "middle", "root")
        certify(self.dir, "server", "middle", "localhost")

    def serve_tls(self, name: str = "server", more: str = "") -> str:
        url = self.serve(TLS_SERVER % {"name": name, "more": more})
        return url.replace("http://127.0.0.1", "https://localhost")

    def assert_distrusted(self, url: str, cause: str, *options: str) -> None:
        self.assert_refused(url, cause, "--header", "X-Token: secret", *options)
        self.assertNotIn("/feed", (self.prefix / "access.log").read_text())

    def test_a_private_authority(self) -> None:
        (self.dir / "game/mine").unlink()
        certify(self.dir, "other")
        both = b"# saved on Windows\n".join((self.dir / name).read_bytes()
                                            for name in ("other.pem", "root.pem"))
        (self.dir / "both").write_bytes(b"\xEF\xBB\xBF" + both.replace(b"\n", b"\r\n"))
        url = self.serve_tls()
        self.assert_reaches(1, url, "--ca-file", "root.pem")
        for number in 2, 3, 4:
            self.publish(str(number), version(number))
        # They are downloaded side by side, each on a connection of its own.
        self.assertIn("in 3 patches", self.update("--ca-file", "both", feed=url).stdout)
        self.assertEqual(self.installed(), version(4))

    def test_no_authority_or_another(self) -> None:
        url = self.serve_tls()
        self.assert_distrusted(url, "certificate for its name that this system's")
        self.assert_distrusted(url, "studio.pub: holds no certificate", "--ca-file", "studio.pub")
        certify(self.dir, "other")
        self.assert_distrusted(url, "the authorities in other.pem", "--ca-file", "other.pem")
        certify(self.dir, "root")
        self.assert_distrusted(url, "the authorities in root.pem", "--ca-file", "root.pem")

    def test_a_certificate_for_another_name(self) -> None:
        certify(self.dir, "elsewhere", "root", "feed.example")
        url = self.serve_tls("elsewhere")
        self.assert_distrusted(url, self.wrong_name, "--ca-file", "root.pem")

    def test_a_certificate_that_a_server_issued(self) -> None:
        certify(self.dir, "elsewhere", "root", "feed.example")
        certify(self.dir, "forged", "elsewhere", "localhost")
        self.assert_distrusted(self.serve_tls("forged"), "certificate for its name",
                               "--ca-file", "root.pem")

    def test_a_header_is_not_sent_on(self) -> None:
        (self.dir / "game/mine").unlink()
        other = self.serve_tls(more="if ($http_x_token) { return 400; }").removesuffix("/feed")
        url = self.serve_tls(more='if ($http_x_token != "secret") { return 401; } '
                                  "location /feed/objects { return 302 %s$uri; }" % other)
        self.assert_refused(url, "wants a valid password or token", "--ca-file", "root.pem")
        self.assert_reaches(1, url, "--ca-file", "root.pem", "--header", "X-Token: secret")


class CacheTest(HostedTest):
    def setUp(self) -> None:
        super().setUp()
        self.origin = self.serve()

    def cache(self, habit: str = "") -> str:
        """Gives its URL, once it holds what a fresh install fetches."""
        url = self.serve(CACHE % (self.origin.removesuffix("/feed"), habit))
        shutil.rmtree(self.dir / "earlier", ignore_errors=True)
        self.shipdiff("update", url, "earlier", "--key", "studio.pub", status=(0, 2))
        return url

    def test_a_cache_spares_the_origin_all_but_the_channel(self) -> None:
        log = self.prefix / "access.log"
        url = self.cache(HEEDS_NO_CACHE)
        self.assert_reaches(1, url)
        self.publish("2", version(2))
        self.assert_reaches(2, url)
        asked = [line.split()[2] for line in log.read_text().splitlines() if "objects" in line]
        self.assertCountEqual(asked, set(asked))

    def test_a_stale_channel(self) -> None:
        stale, deaf = self.cache(), self.cache(IGNORES_QUERIES)
        self.publish("2", version(2))
        self.assert_reaches(1, stale)
        self.assert_reaches(2, self.origin)
        self.assert_reaches(2, stale)
        self.assert_refused(deaf, "older than one that game has seen.*cache or mirror is stale")

    def test_a_stale_channel_whose_version_is_pruned(self) -> None:
        self.tree("game", {"mine": b"save"})
        stale, deaf = (self.serve(CACHE % (self.origin.removesuffix("/feed"), habit))
                       for habit in ("", IGNORES_QUERIES))
        for url in stale, deaf:
            self.update("--check", feed=url, install="absent", status=1)
        self.publish("2", version(2))
        self.shipdiff("prune", self.feed, "--last", 1, "--sign", "studio.key")
        self.assert_refused(deaf, "not on the server.*cache")
        (self.dir / "game/mine").unlink()
        self.assert_reaches(2, stale)

    def test_a_kept_404_or_half_a_file(self) -> None:
        pack = max(self.objects(), key=lambda path: path.stat().st_size)
        for file in self.channel, pack:
            whole = file.read_bytes()
            for spoil in file.unlink, lambda: file.write_bytes(whole[:len(whole) // 2]):
                spoil()
                stale, deaf = self.cache(), self.cache(IGNORES_QUERIES)
                file.write_bytes(whole)
                shutil.rmtree(self.dir / "game", ignore_errors=True)
                self.tree("game", {})
                self.assert_refused(deaf, f"{file.name}: .*(uploaded|no channel)")
                self.assert_reaches(1, stale)


class TroubleTest(HostedTest):
    def setUp(self) -> None:
        super().setUp()
        self.url = self.serve()
        self.assert_reaches(1, self.url)
        self.older, self.old_objects = self.channel.read_bytes(), self.objects()
        self.publish("2", version(2))

    def test_a_half_uploaded_feed(self) -> None:
        new = {path: path.read_bytes() for path in self.objects() - self.old_objects}
        for path in new:
            path.unlink()
        self.assert_refused(self.url, "not on the server.*half uploaded")
        for path, whole in new.items():
            path.write_bytes(whole[:-1])
        self.assert_refused(self.url, "should have.*half uploaded")
        for path, whole in new.items():
            path.write_bytes(whole)
        self.assert_reaches(2, self.url)

    def test_another_channels_file(self) -> None:
        self.publish("3", version(3), "--channel", "beta")
        shutil.copy(self.feed / "channels/beta", self.channel)
        self.assert_refused(self.url, "channels/stable: is the file of channel beta")

    def test_an_older_signed_file(self) -> None:
        self.assert_reaches(2, self.url)
        self.channel.write_bytes(self.older)
        self.assert_refused(self.url, "channels/stable: is older than one that game has seen")

    def test_a_wrong_key(self) -> None:
        self.make_key("other")
        shutil.copy(self.dir / "other.pub", self.dir / "studio.pub")
        self.assert_refused(self.url, "channels/stable: is signed with another key")

    def test_a_captive_portal(self) -> None:
        self.tree("www", {"login.html": b"<!DOCTYPE html>" + b"<p>Sign in" * 1000})
        for place, answer in (("/feed", "return 302 /login.html"), ("/feed", "return 511"),
                              ("/feed/objects", "rewrite ^ /login.html")):
            url = self.serve(PLAIN_SERVER.replace("}", "location %s { %s; } }" % (place, answer)))
            self.assert_refused(url, "sign in with a browser")

    def test_a_full_disk(self) -> None:
        """Space is freed step by step, so that it runs out at each stage of the update."""
        game = (self.dir / "game").rename(self.dir / "start").with_name("game")
        game.mkdir()
        mount(self, "mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", game)
        shutil.copytree(self.dir / "start", game, dirs_exist_ok=True)
        ballast = game / ".shipdiff/record/ballast"
        ballast.write_bytes(bytes(shutil.disk_usage(game).free))
        for refusals in range(100):
            result = self.shipdiff("update", self.url, "game", "--key", "studio.pub", status=(0, 2))
            if result.returncode == 0:
                break
            self.assertRegex(result.stderr, "No space left on device|needs at least .* free space")
            self.assertEqual(self.installed(), version(1))
            ballast.write_bytes(bytes(ballast.stat().st_size - 4096))
        self.assertGreater(refusals, 2)
        self.assertEqual(self.installed(), version(2))


class ResumingTest(HostedTest):
    def setUp(self) -> None:
        super().setUp()
        self.update()
        self.large = {**version(2), "large": NOISE}
        self.publish("2", self.large)

    def test_killed_at_any_write_it_fetches_only_what_it_lacks(self) -> None:
        url, start = self.serve(), (self.dir / "game").rename(self.dir / "start")
        (start / ".shipdiff/record/version").unlink()
        log, totals = self.prefix / "access.log", []
        for call in range(1, 1000, 1 if os.environ.get("SHIPDIFF_EVERY_CALL") else 5):
            shutil.rmtree(self.dir / "game", ignore_errors=True)
            shutil.copytree(start, self.dir / "game")
            killed = subprocess.run(
                [HOOKED_PROGRAM, "update", url + "?killed", "game", "--key", "studio.pub"],
                cwd=self.dir, env={**self.env, "FAULT": "exit", "FAULT_AT": str(call)},
                check=False, capture_output=True)
            if killed.returncode != STOPPED:
                break
            held = sum(path.stat().st_size for path in self.dir.glob("game/.shipdiff/downloads/*"))
            self.shipdiff("recover", "game")
            is_old = self.installed() == version(1)
            self.assertTrue(is_old or self.installed() == self.large, call)
            self.update(feed=f"{url}?after-{call}")
            self.assertEqual(self.installed(), self.large, call)
            if is_old:
                totals.append((call, held))
        self.assertEqual(killed.returncode, 0, killed.stderr)
        self.update(feed=url)  # by whose reply nginx has logged all earlier ones
        lines = [line.split() for line in log.read_text().splitlines()]
        sent = {call: sum(int(size) for _, size, name in lines if name.endswith(f"?after-{call}"))
                for call, _ in totals}
        self.assertGreater(max(held for _, held in totals), 200_000)
        for call, held in totals:
            self.assertEqual(held + sent[call], sent[1], call)

    def test_sigkill_in_the_middle_of_a_download(self) -> None:
        server = FaultyServer(self)
        server.files = {str(path.relative_to(self.feed)): path.read_bytes()
                        for path in (self.channel, *self.objects())}
        name = self.channel.read_text().split("\npatch 1 2 ")[1].split()[0]
        patch = f"objects/{name[:2]}/{name}"
        half = len(server.files[patch]) // 2
        server.faults[patch] = [lambda reply: reply.fall_silent()]
        download = self.dir / "game/.shipdiff/downloads" / name
        with subprocess.Popen([PROGRAM, "update", server.url, "game", "--key", "studio.pub"],
                              cwd=self.dir, env=self.env) as update:
            try:
                wait_for(lambda: download.exists() and download.stat().st_size == half)
            finally:
                update.kill()
        self.assertEqual(self.installed(), version(1))
        self.update(feed=server.url)
        self.assertEqual(self.installed(), self.large)
        self.assertEqual(server.offsets(patch), [0, half])

    def test_the_rate_is_kept_to(self) -> None:
        url, start = self.serve(), time.monotonic()
        self.update("--limit-rate", "500K", feed=url, install="fresh")
        self.assertGreater(time.monotonic() - start, 0.5)
        self.assertEqual(self.installed("fresh"), self.large)
