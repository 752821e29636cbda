"""Reading a feed's files, through remote_client, from a server that misbehaves and a folder."""
import hashlib
import random
import resource
import signal
import subprocess
import threading

from servers import FaultyServer, Reply
from support import PROGRAM, TIMEOUT_SECONDS, Link, ProgramTest

PACK = random.Random(17).randbytes(100_000)
HALF = len(PACK) // 2


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def path_of(data):
    return f"objects/{sha256(data)[:2]}/{sha256(data)}"


def parts(*ranges, of=PACK):
    return [word for start, end in ranges
            for word in (sha256(of), len(of), start, end - start, sha256(of[start:end]))]


def download(data):
    return f".shipdiff/downloads/{sha256(data)}"


NAME = path_of(PACK)
WHOLE = sha256(PACK), len(PACK)
RANGES = (50_000, 60_000), (10_000, 20_000), (20_000, 30_000), (10_000, 20_000), (99_000, 100_000)


class Remote(ProgramTest):
    client = [PROGRAM.parent / "tests/cli/remote_client"]

    def setUp(self):
        super().setUp()
        self.env = {name: value for name, value in self.env.items()
                    if not name.lower().endswith("_proxy")}
        self.server = FaultyServer(self)
        self.server.files = {NAME: PACK, "channels/stable": b"shipdiff channel\n"}
        self.feed = self.server.url
        self.install = self.tree("install", {})

    def run_client(self, status, words, retries=0, **options):
        result = subprocess.run([*self.client, self.feed, str(retries), *map(str, words)],
                                cwd=self.dir, env=self.env, capture_output=True, text=True,
                                timeout=TIMEOUT_SECONDS, check=False, **options)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout

    def assert_gets(self, expected, *words, **options):
        """Gives the bytes that were counted as progress."""
        counted = int(self.run_client(0, words, **options))
        self.assertEqual((self.dir / "got").read_bytes(), expected)
        self.assertEqual(list(self.install.iterdir()), [])
        return counted

    def assert_gets_ranges(self, **options):
        expected = b"".join(PACK[start:end] for start, end in RANGES)
        counted = self.assert_gets(expected, "parts", *parts(*RANGES), **options)
        self.assertEqual(counted, len(expected))

    def assert_fails(self, message, *words, **options):
        self.assertIn(message, self.run_client(2, words, **options))
        self.assertEqual((self.dir / "got").read_bytes(), b"")

    def test_a_channel_is_one_request_past_caches(self):
        self.assert_gets(b"shipdiff channel\n", "channel", "stable")
        self.assertEqual([head["Cache-Control"] for head in self.server.heads], ["no-cache"])
        self.assert_fails('it has no channel "beta"', "channel", "beta")
        self.server.faults["channels/stable"] = [Reply.endless]
        self.assert_fails("has more than 2.0 KB", "channel", "stable")

    def test_a_captive_portal(self):
        other = FaultyServer(self)
        other.faults["login"] = [Reply.portal] * 3
        for fault in (Reply.portal, lambda reply: reply.send(511),
                      lambda reply: reply.send(302, Location=f"{other.url}/login")):
            self.server.faults = {"channels/stable": [fault], NAME: [fault]}
            self.assert_fails("sign in with a browser", "channel", "stable")
            self.assert_fails("sign in with a browser", "kept", *WHOLE)
        self.assertEqual(list(self.install.iterdir()), [])

    def test_neighbours_share_a_request(self):
        self.assert_gets_ranges()
        self.assertEqual([head["Range"] for head in self.server.heads],
                         ["bytes=10000-29999", "bytes=50000-59999", "bytes=99000-"])

    def test_a_server_without_ranges_is_asked_once(self):
        self.server.faults[NAME] = [Reply.ignore_range]
        self.assert_gets_ranges()
        self.assertEqual(len(self.server.requests), 1)

    def test_tries_that_get_further_are_not_counted(self):
        for kind in "held", "kept":
            self.server.requests.clear()
            self.server.faults[NAME] = [lambda reply: reply.send_range(PACK, 20_000)] * 5
            self.assert_gets(PACK, kind, *WHOLE, retries=1)
            self.assertEqual(self.server.offsets(NAME), list(range(0, len(PACK), 20_000)))

    def test_tries_that_get_no_further_are(self):
        self.server.faults[NAME] = [Reply.cut] * 9
        self.assert_fails(NAME, "kept", *WHOLE, retries=1)
        self.assertEqual(self.server.offsets(NAME), [0, HALF, HALF])

    def test_the_next_run_resumes(self):
        self.server.faults[NAME] = [Reply.cut, Reply.portal]
        self.assert_fails(NAME, "kept", *WHOLE)
        self.assert_fails("a web page", "kept", *WHOLE)
        self.assert_gets(PACK, "kept", *WHOLE)
        self.assertEqual(self.server.offsets(NAME), [0, HALF, HALF])

    def test_what_an_earlier_run_left_is_checked(self):
        first, second = PACK[10_000:20_000], PACK[20_000:30_000]
        for left in first, first[:9], b"spoilt", first[::-1], first + b"more":
            for faults in [], [Reply.ignore_range] * 3:
                self.server.faults[NAME] = faults
                self.tree("install", {download(first): left, download(second): second[::-1]})
                self.assert_gets_ranges()

    def test_no_symlink_is_written_through(self):
        self.tree("outside", {"file": PACK[:9]})
        self.tree("install", {download(PACK): Link("../../../outside/file")})
        self.assert_gets(PACK, "kept", *WHOLE)
        self.assert_tree("outside", {"file": PACK[:9]})

    def test_wrong_bytes_are_asked_for_once_more_past_caches(self):
        self.server.faults[NAME] = [Reply.wrong_bytes] * 3
        self.assert_fails("holds a damaged copy", "kept", *WHOLE, retries=5)
        self.assertEqual(list(self.install.iterdir()), [])
        self.assert_gets(PACK, "held", *WHOLE, retries=5)
        self.assertEqual(["Cache-Control" in head for head in self.server.heads], [False, True] * 2)

    def test_nothing_is_read_past_the_stated_size(self):
        self.server.faults[NAME] = [Reply.endless, lambda reply: reply.send(200, b"x", 2**60)]
        self.assert_fails("holds a damaged copy", "held", *WHOLE)
        self.assert_fails("should have 100000", "held", *WHOLE)
        self.assert_fails("overlap or lie outside", "parts", *parts((0, 9), (8, 20)))

    def test_a_half_uploaded_feed(self):
        for files in {}, {NAME: b""}, {NAME: PACK[:HALF]}:
            self.server.files = files
            self.assert_fails("half uploaded", "kept", *WHOLE)
            self.assert_fails("half uploaded", "parts", *parts((HALF + 1, HALF + 9)))

    def test_a_folder(self):
        self.feed = "feed"
        self.assert_fails("feed: no such folder", "channel", "stable")
        self.tree("feed", {"channels/stable": b"text"})
        self.assert_gets(b"text", "channel", "stable")
        for content, message in (None, "half"), (PACK[:HALF], "half"), (PACK[::-1], "damaged"):
            if content:
                self.tree("feed", {NAME: content})
            self.assert_fails(message, "parts", *parts(*RANGES))
        self.tree("feed", {NAME: PACK})
        self.assert_gets_ranges()

    def test_four_objects_at_a_time(self):
        together = threading.Barrier(4, timeout=TIMEOUT_SECONDS)
        objects = [b"a", b"b", b"c", b"d"]
        self.server.files = {path_of(data): data for data in objects}
        self.server.faults = {name: [lambda reply: (together.wait(), reply.honest())]
                              for name in self.server.files}
        self.assert_gets(b"abcd", "parts",
                         *(word for data in objects for word in parts((0, 1), of=data)))

    def test_what_has_no_room_is_refused_before_any_request(self):
        self.assert_fails("No space left on device", "kept", sha256(PACK), 2**62)
        self.assertEqual(self.server.requests, [])

    def test_a_failed_write_keeps_what_has_come(self):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (HALF, HALF))
        self.assert_fails("install/.shipdiff/downloads: ", "kept", *WHOLE, preexec_fn=limit)
        self.assert_gets(PACK, "kept", *WHOLE)
        self.assertEqual(self.server.offsets(NAME), [0, HALF])
