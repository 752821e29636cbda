"""bundles fetch, against nginx and against a server that misbehaves."""
import email.utils
import fcntl
import hashlib
import itertools
import os
import random
import resource
import shutil
import signal
import subprocess
import threading
import time
from xml.sax.saxutils import quoteattr

from faults import HOOKED_PROGRAM, STOPPED
from servers import FaultyServer, Reply, free_port, self_signed, start_nginx, wait_for
from support import PROGRAM, TIMEOUT_SECONDS, Link, ProgramTest, read_tree

LIST = "VersionNum/VersionMD5.xml"
NUMBERS = "VersionNum/VersionNum.xml"
SEAL = "VersionNum/VersionNum.assetbundle"
BIG = random.Random(5).randbytes(200_000)
HALF = len(BIG) // 2


def md5(data):
    return hashlib.md5(data).hexdigest()


def published(bundles):
    """A platform folder with these bundles."""
    def listing(root, extra):
        rows = "".join(f'<File FileName={quoteattr(name)} MD5="{md5(data)}"{extra}/>\n'
                       for name, data in bundles.items())
        return f"<{root}>\n{rows}</{root}>\n".encode()
    numbers = listing("VersionNum", ' Num="1"')
    return {**bundles, LIST: listing("Files", ""), NUMBERS: numbers, SEAL: b"sealed " + numbers}


OLD = published({"same": b"same", "big": b"small as yet", "deep/gone": b"gone"})
NEW = published({"same": b"same", "big": BIG, "sub/added": b"added"})
PARTIAL = f".shipdiff/fetch/{md5(BIG)}"


class FetchTest(ProgramTest):
    url: str

    def setUp(self):
        super().setUp()
        self.env = {name: value for name, value in self.env.items()
                    if not name.lower().endswith("_proxy")}

    def fetch(self, *options, status=0):
        return self.shipdiff("bundles", "fetch", self.url, "game", *options, status=status)


class Nginx(FetchTest):
    def setUp(self):
        super().setUp()
        self.url = start_nginx(self, self.tree("nginx", {})) + "/Android"

    def publish(self, files):
        shutil.rmtree(self.dir / "nginx/www", ignore_errors=True)
        self.tree("nginx/www/Android", files)

    def bundle_requests(self):
        lines = (self.dir / "nginx/access.log").read_text().splitlines()
        return sorted(line for line in lines if "/VersionNum/" not in line)

    def test_makes_the_folder_and_escapes_names(self):
        names = ["a b", "100%41", "what?#", "新 A&B's", "x+y/;z", "%2e%2e/up"]
        files = published({"empty": b"", **{name: name.encode() for name in names}})
        self.publish(files)
        self.shipdiff("bundles", "fetch", self.url + "/?token=1", "new/game")
        self.assert_tree("new/game", files)

    def test_downloads_only_what_is_lacking_and_removes_only_what_was_listed(self):
        self.publish(NEW)
        self.tree("game", {**OLD, "save": b"mine"})
        self.assertIn("5 written, 1 removed; downloaded 2 bundles", self.fetch().stdout)
        self.assertIn("already up to date", self.fetch().stdout)
        self.assert_tree("game", {**NEW, "save": b"mine"})
        self.assertEqual(self.bundle_requests(),
                         ["200 200000 /Android/big", "200 5 /Android/sub/added"])

    def test_mends_a_bundle_that_its_list_calls_current(self):
        self.publish(NEW)
        self.tree("game", {**NEW, "same": b"SAME"})
        self.fetch()
        self.assert_tree("game", NEW)

    def test_the_same_bytes_are_not_downloaded_twice(self):
        files = published({"a": b"2", "b": b"1", "c": BIG, "d": BIG})
        self.publish(files)
        self.tree("game", published({"a": b"1", "b": b"2"}))
        self.assertIn("downloaded 1 bundle,", self.fetch().stdout)
        self.assert_tree("game", files)

    def test_a_bundle_and_a_folder_change_places(self):
        files = published({"a/b": b"3", "c": b"4"})
        self.publish(files)
        self.tree("game", published({"a": b"1", "c/d": b"2"}))
        self.fetch()
        self.assert_tree("game", files)

    def test_resumes(self):
        self.publish(NEW)
        self.tree("game", {**OLD, PARTIAL: BIG[:HALF]})
        self.fetch()
        self.assert_tree("game", NEW)
        self.assertIn(f"206 {HALF} /Android/big", self.bundle_requests())

    def test_a_whole_download_is_used_and_a_spoilt_one_costs_no_retry(self):
        self.publish(NEW)
        for partial, count in (BIG, 1), (b"spoilt", 2), (BIG[::-1], 2), (BIG + b"more", 2):
            shutil.rmtree(self.dir / "game", ignore_errors=True)
            self.tree("game", {**OLD, PARTIAL: partial})
            self.assertIn(f"downloaded {count} bundle", self.fetch("--retries", 0).stdout)
            self.assert_tree("game", NEW)


class Faults(FetchTest):
    def setUp(self):
        super().setUp()
        self.server = FaultyServer(self)
        self.server.files = dict(NEW)
        self.url = self.server.url
        self.game = self.tree("game", OLD)

    def installed(self):
        return {path: content for path, content in read_tree(self.game).items()
                if not path.startswith(".shipdiff/fetch/")}

    def assert_fails(self, words, *options, status=2):
        before = self.installed()
        message = self.fetch("--retries", 0, *options, status=status).stderr
        self.assertIn(words, message)
        self.assertEqual(self.installed(), before)
        return message

    def assert_survives(self, faults, offsets):
        self.server.faults["big"] = faults
        self.fetch("--retries", len(faults), "--stall", 1)
        self.assert_tree("game", NEW)
        self.assertEqual(self.server.offsets("big"), offsets)

    def test_a_cut_connection_is_resumed(self):
        self.assert_survives([Reply.cut], [0, HALF])

    def test_the_next_run_resumes(self):
        self.server.faults["big"] = [Reply.cut]
        self.assert_fails("/big: ")
        self.assert_survives([], [0, HALF])

    def test_an_ignored_range(self):
        self.assert_survives([Reply.cut, Reply.ignore_range], [0, HALF])

    def test_wrong_bytes(self):
        self.server.faults["big"] = [Reply.wrong_bytes]
        self.assert_fails("/big: its MD5 is not")
        self.assert_survives([Reply.wrong_bytes], [0, 0, 0])

    def test_a_busy_server(self):
        self.assert_survives([lambda reply: reply.send(503, b"later")], [0, 0])

    def test_silence(self):
        self.server.faults["big"] = [Reply.silence]
        self.assert_fails("/big: the server sent nothing for 1 s", "--stall", 1)
        self.assert_survives([Reply.fall_silent], [0, 0, HALF])

    def test_a_missing_file_is_not_asked_for_again(self):
        for name in "big", LIST:
            del self.server.files[name]
            self.assert_fails(f"/{name}: not on the server (HTTP status 404)", "--retries", 3)
        self.assertEqual(self.server.offsets("big"), [0])

    def test_other_statuses_are_no_file(self):
        for status in 204, 206, 302, 401:
            self.server.faults[NUMBERS] = [lambda reply: reply.send(status)]
            self.assert_fails(f"HTTP status {status}")

    def test_numbers_that_the_server_lacks_go(self):
        del self.server.files[NUMBERS], self.server.files[SEAL]
        self.fetch()
        self.assert_tree("game", self.server.files)

    def republish_at(self, name, files):
        def republish(reply):
            self.server.files = files
            reply.honest()
        self.server.faults[name] = [republish]

    def test_republished_meanwhile(self):
        newer = published({"big": BIG[::-1]})
        self.republish_at("big", newer)
        self.fetch("--retries", 1)
        self.assert_tree("game", newer)

    def test_republished_with_every_download_intact(self):
        self.republish_at("big", published({"big": BIG, "sub/added": b"added"}))
        self.assert_fails("changed during the fetch")

    def test_republished_between_two_runs(self):
        self.tree("game", {PARTIAL: BIG[:HALF]})
        self.server.files = published({"big": BIG[::-1]})
        self.fetch()
        self.assert_tree("game", self.server.files)
        self.assertEqual(self.server.offsets("big"), [0])

    def test_numbers_that_disagree(self):
        self.server.files[NUMBERS] = OLD[NUMBERS]
        self.assert_fails("disagrees with VersionMD5.xml about big")

    def test_redirects(self):
        target = self.tree("elsewhere", {"big": BIG}) / "big"
        self.server.faults["big"] = [lambda reply: reply.send(302, Location=target.as_uri())]
        self.assert_fails("only http and https")
        self.server.files["moved"] = BIG
        self.assert_survives([lambda reply: reply.send(302, b"moved", Location="/moved")], [0, 0])

    def test_tries_that_get_further_are_not_counted(self):
        self.server.faults["big"] = [lambda reply: reply.send_range(BIG, 40_000)] * 5
        self.fetch("--retries", 1)
        self.assert_tree("game", NEW)
        self.assertEqual(self.server.offsets("big"), list(range(0, len(BIG), 40_000)))

    def test_retry_after_is_waited_for(self):
        times = []
        self.server.faults["big"] = [
            lambda reply: (times.append(time.monotonic()), reply.send(429, Retry_After="1")),
            lambda reply: (times.append(time.monotonic()), reply.honest())]
        self.fetch()
        self.assertGreaterEqual(times[1] - times[0], 1)

    def test_a_long_retry_after_ends_the_fetch(self):
        for value, minutes in ("7230", 120), (
                email.utils.formatdate(time.time() + 86400 * 70 + 50, usegmt=True), 1440 * 70):
            self.server.faults["big"] = [lambda reply: reply.send(503, Retry_After=value)]
            self.assert_fails(f"try again in {minutes} minutes", "--retries", 5)

    def test_403_is_a_missing_file(self):
        self.server.faults = {name: [lambda reply: reply.send(403)] * 2 for name in (NUMBERS, SEAL)}
        self.fetch()
        self.assert_tree("game", {name: NEW[name] for name in NEW.keys() - {NUMBERS, SEAL}})
        self.server.faults[LIST] = [lambda reply: reply.send(403)]
        self.assert_fails("or access is denied (HTTP status 403)")

    def test_a_stale_seal(self):
        seals = []
        for content in b"first", b"second":
            self.tree("cdn/Android", {"bundle": content})
            self.shipdiff("bundles", "all", "cdn", "--platform", "Android")
            self.server.files = read_tree(self.dir / "cdn/Android")
            seals.append(self.server.files[SEAL])
        self.server.faults[SEAL] = [lambda reply: reply.send(200, seals[0])] * 9
        self.assert_fails("VersionNum.assetbundle: holds other numbers")
        self.server.faults[SEAL] = [lambda reply: reply.send(200, seals["?" in reply.path])] * 9
        self.fetch("--retries", 0)
        self.assertEqual(self.installed()[SEAL], seals[1])

    def test_a_bundle_that_was_republished_meanwhile_is_downloaded_once(self):
        self.republish_at("big", published({"big": BIG[::-1]}))
        self.fetch()
        self.assert_tree("game", self.server.files)
        self.assertEqual(self.server.offsets("big"), [0])

    def test_a_bundle_that_is_ahead_of_its_list_is_kept_for_the_next_run(self):
        self.server.files["big"] = BIG[::-1]
        self.assert_fails("/big: its MD5 is not", "--retries", 2)
        self.server.files = published({"big": BIG[::-1]})
        self.fetch()
        self.assert_tree("game", self.server.files)
        self.assertEqual(self.server.offsets("big"), [0, 0])

    def test_headers_and_the_password_go_to_one_host(self):
        other = FaultyServer(self)
        other.files["big"] = BIG
        self.server.faults = {
            "big": [lambda reply: reply.send(302, Location=f"{other.url}/big")],
            "sub/added": [lambda reply: reply.send(307, Location="added")]}
        self.url = self.url.replace("//", "//me:p%40ss@")
        self.fetch("--header", "X-Token: secret", "--header=X-Beta: 1")
        self.assert_tree("game", NEW)
        names = "X-Token", "X-Beta", "Authorization"
        for server, values in ((self.server, ("secret", "1", "Basic bWU6cEBzcw==")),
                               (other, (None, None, None))):
            self.assertEqual({tuple(map(head.get, names)) for head in server.heads}, {values})

    def test_malformed_options(self):
        for header in "secret", "A b: secret", "A: secret\r\nB: c", "Range: secret", "A: ":
            self.assertNotIn("secret", self.assert_fails("--header: ", "--header", header))
        for rate in "0", "fast", "1kk", "k", "9" * 30:
            self.assert_fails("--limit-rate takes", "--limit-rate", rate)
        self.assert_fails("absent.pem: cannot read", "--ca-file", "absent.pem")
        self.assertEqual(self.server.requests, [])

    def test_the_rate_holds_for_all_connections_together(self):
        self.server.files = published({"a": BIG, "b": BIG[::-1]})
        start = time.monotonic()
        self.fetch("--limit-rate", "0.5M")
        self.assertGreater(time.monotonic() - start, 0.7)
        self.assert_tree("game", self.server.files)

    def test_a_private_authority_and_no_way_back_to_http(self):
        secure = FaultyServer(self, self_signed(self.dir))
        secure.files, self.url = dict(NEW), secure.url
        secure.faults["big"] = [lambda reply: reply.send(302, Location=f"{self.server.url}/big")]
        self.assert_fails("from https only https", "--ca-file", "certificate.pem")
        self.fetch("--ca-file", "certificate.pem")
        self.assert_tree("game", NEW)

    def test_without_libcurl_the_program_starts_and_says_what_it_lacks(self):
        unloadable = self.tree("lib", {"libcurl.so.4": b"", "libcurl-gnutls.so.4": b""})
        self.env["LD_LIBRARY_PATH"] = str(unloadable)
        self.assert_fails("downloading needs libcurl.so.4")

    def test_only_web_urls(self):
        self.url = self.tree("elsewhere", NEW).as_uri()
        self.assert_fails("must begin with http:// or https://")

    def test_a_malformed_url_is_named_unless_it_may_hold_a_secret(self):
        for self.url, words in [("http://127.0.0.1:port/", "http://127.0.0.1:port/: not a URL"),
                                ("http://me:secret@127.0.0.1:port/", "not a URL"),
                                ("127.0.0.1/?token=secret", "must begin with http://")]:
            self.assertNotIn("secret", self.assert_fails(words))

    def test_a_certificate_that_nobody_vouches_for_is_refused_at_once(self):
        secure = FaultyServer(self, self_signed(self.dir))
        secure.files, self.url = dict(NEW), secure.url
        message = self.assert_fails("ca-certificates vouch for", "--retries", 3)
        self.assertIn(f"{self.url}/{LIST}: ", message)
        self.assertEqual((secure.connections, secure.requests), (1, []))

    def test_a_server_that_would_compress(self):
        self.server.faults = {name: [Reply.compress_if_allowed] for name in NEW}
        self.fetch("--retries", 0)
        self.assert_tree("game", NEW)

    def test_a_proxy_is_used_unless_no_proxy_names_the_server(self):
        origin = FaultyServer(self)
        self.url = origin.url
        self.env.update(http_proxy=self.server.url, no_proxy="127.0.0.1")
        self.assert_fails("not on the server")
        del self.env["no_proxy"]
        self.fetch()
        self.assert_tree("game", NEW)
        self.assertEqual(origin.requests, [(LIST, 0)])

    def test_a_file_in_the_place_of_the_downloads(self):
        self.tree("game", {".shipdiff/fetch": b"mine"})
        self.assert_fails("game/.shipdiff/fetch: Not a directory")

    def test_no_server_makes_no_folder_and_shows_no_password(self):
        url = f"http://me:secret@127.0.0.1:{free_port()}/"
        result = self.shipdiff("bundles", "fetch", url, "other", "--retries", 0, status=2)
        self.assertNotIn("secret", result.stderr)
        self.assertFalse((self.dir / "other").exists())

    def test_replies_that_are_too_large(self):
        self.server.faults[LIST] = [Reply.endless]
        self.assert_fails("larger than the limit of 64 MiB")
        self.server.faults["big"] = [lambda reply: reply.send(200, b"x", 2**60)]
        self.assert_fails("larger than the free space")

    def test_a_full_disk_keeps_what_has_come(self):
        result = self.shipdiff("bundles", "fetch", self.url, "game", status=2, preexec_fn=lambda:
                               resource.setrlimit(resource.RLIMIT_FSIZE, (HALF, HALF)))
        self.assertIn("game/big: ", result.stderr)
        self.assertEqual(self.installed(), OLD)
        self.assert_survives([], [0, HALF])

    def test_damaged_lists(self):
        for name in LIST, NUMBERS:
            for damaged in b"", NEW[name][:-9], b"<html/>":
                self.server.files = {**NEW, name: damaged}
                self.assert_fails(f"{self.url}/{name}")
        self.server.files = NEW
        self.tree("game", {LIST: OLD[LIST][:-9]})
        self.assert_fails(f"game/{LIST}")

    def test_names_stay_in_the_folder(self):
        for name in "../out", "..\\out", f"{self.dir}/out", ".shipdiff/out", SEAL, "same/out":
            self.server.files = published({"same": b"same", name: b"out"})
            self.assert_fails(LIST)
        self.assertFalse((self.dir / "out").exists())

    def test_no_symlink_is_followed(self):
        self.tree("outside", {"file": b"mine"})
        self.tree("game", {"sub": Link("../outside")})
        self.assert_fails("leads through the symlink sub", status=1)
        (self.game / "sub").unlink()
        (self.game / "big").unlink()
        self.tree("game", {"big": Link("../outside/file"), PARTIAL: Link("../../../outside/file")})
        self.fetch()
        self.assert_tree("game", NEW)
        self.assert_tree("outside", {"file": b"mine"})

    def test_takes_the_lock_of_apply(self):
        folder = os.open(self.game, os.O_RDONLY)
        self.addCleanup(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX)
        self.assert_fails("locked by another update")

    def test_four_at_a_time(self):
        together = threading.Barrier(4, timeout=TIMEOUT_SECONDS)
        self.server.files = published({name: name.encode() for name in "abcd"})
        self.server.faults = {name: [lambda reply: (together.wait(), reply.honest())]
                              for name in "abcd"}
        self.fetch("--retries", 0)
        self.assert_tree("game", self.server.files)

    def test_ctrl_c_keeps_the_old_bundles_and_the_download(self):
        self.server.faults["big"] = [Reply.fall_silent]
        partial = self.game / PARTIAL
        with subprocess.Popen([PROGRAM, "bundles", "fetch", self.url, self.game], env=self.env,
                              stderr=subprocess.PIPE) as process:
            wait_for(lambda: partial.exists() and partial.stat().st_size == HALF)
            process.send_signal(signal.SIGINT)
            self.assertIn(b"cancelled", process.communicate(timeout=TIMEOUT_SECONDS)[1])
        self.assertEqual(process.returncode, 2)
        self.assertEqual(self.installed(), OLD)
        self.assert_survives([], [0, HALF])

    def test_stopped_at_any_write_it_recovers_wholly_old_or_wholly_new(self):
        outcomes = []
        for call in itertools.count(1):
            shutil.rmtree(self.game)
            self.tree("game", OLD)
            result = subprocess.run(
                [HOOKED_PROGRAM, "bundles", "fetch", self.url, self.game, "-q", "--jobs=1"],
                env={**self.env, "FAULT": "exit", "FAULT_AT": str(call)}, check=False,
                timeout=TIMEOUT_SECONDS)
            if result.returncode == 0:
                break
            self.assertEqual(result.returncode, STOPPED)
            self.shipdiff("recover", "game")
            found = {path: content for path, content in read_tree(self.game).items()
                     if not path.startswith(".shipdiff/")}
            self.assertIn(found, (OLD, NEW), call)
            outcomes.append(found == NEW)
        self.assertEqual([is_new for is_new, _ in itertools.groupby(outcomes)], [False, True])
