"""--sign and --key, against minisign in both directions."""
import base64
import os
import pty
import select
import shlex
import shutil
import subprocess
import termios
from typing import Any

from locked_keys import PASSWORD, encrypt
from patching import PatchTest, noise
from support import PROGRAM, TIMEOUT_SECONDS, make_zip, needs, read_tree

OLD = {"game": b"1", "gone": b"x", "data.zip": make_zip({"a": noise(300), "b": b"old"})}
NEW = {"game": b"2", "added": b"y", "data.zip": make_zip({"a": noise(300), "b": b"new"})}
SIGNATURE = "patch/update.xml.minisig"


@needs("minisign")
class SigningTest(PatchTest):
    def setUp(self) -> None:
        super().setUp()
        self.minisign("-G", "-W", "-p", "pub", "-s", "key")
        self.build(OLD, NEW, "--sign", "key")

    def minisign(self, *arguments: str, typed: str = "") -> str:
        return subprocess.run(["minisign", *arguments], cwd=self.dir, check=True, input=typed,
                              capture_output=True, encoding="utf-8", timeout=TIMEOUT_SECONDS).stdout

    def read(self, name: str) -> bytes:
        return (self.dir / name).read_bytes()

    def write(self, name: str, data: bytes) -> None:
        (self.dir / name).write_bytes(data)

    def secret_record(self) -> bytes:
        return base64.b64decode(self.read("key").splitlines()[1])

    def write_key(self, name: str, record: bytes) -> None:
        self.write(name, b"untrusted comment: test\n" + base64.b64encode(record) + b"\n")

    def assert_applies(self, key: str = "pub") -> None:
        self.fresh("install", OLD)
        self.shipdiff("apply", "patch", "install", "--key", key)
        self.assert_tree("install", NEW)

    def assert_refused(self, cause: str, key: str = "pub", install: Any = OLD) -> None:
        self.fresh("install", install)
        self.assertIn(cause,
                      self.shipdiff("apply", "patch", "install", "--key", key, status=2).stderr)
        self.assert_tree("install", install)


class Signatures(SigningTest):
    def test_minisign_verifies_ours_and_writes_the_same_bytes(self) -> None:
        self.assert_applies()
        comment = self.minisign("-V", "-Q", "-p", "pub", "-m", "patch/update.xml").rstrip("\n")
        self.assertEqual(comment, "shipdiff patch\told:old\tnew:new")
        self.minisign("-S", "-s", "key", "-m", "patch/update.xml", "-t", comment, "-x", "theirs")
        self.assertEqual(self.read(SIGNATURE), self.read("theirs"))

    def test_we_verify_those_of_minisign(self) -> None:
        for options in ([], ["-l"], ["-c", "any words", "-t", "others"]):
            with self.subTest(options):
                self.build(OLD, NEW)
                self.minisign("-S", "-s", "key", "-m", "patch/update.xml", *options)
                self.assert_applies()
                self.write("patch/update.xml", self.read("patch/update.xml") + b"\n")
                self.assert_refused("changed after signing")

    def test_a_legacy_signature_covers_all_of_a_script_up_to_its_limit(self) -> None:
        script = self.read("patch/update.xml").ljust(200_000)
        self.write("patch/update.xml", script)
        self.minisign("-S", "-l", "-s", "key", "-m", "patch/update.xml")
        self.assert_applies()
        self.write("patch/update.xml", script[:-1] + b"\n")
        self.assert_refused("changed after signing")
        self.write("patch/update.xml", script.ljust((64 << 20) + 1))
        self.assert_refused("limit of 64 MB for a legacy signature")

    def test_base64_is_ascii(self) -> None:
        line = base64.b64encode(b"Ed" + b"\xff" * 40)
        for damaged in (line.replace(b"/", b"\xff", 1), line.replace(b"/", b"/\0", 1)):
            self.write("damaged", damaged)
            self.assertIn("base64 line is missing or damaged", self.shipdiff(
                "apply", "patch", "old", "--key", "damaged", status=2).stderr)

    def test_a_signature_has_one_spelling(self) -> None:
        order = 2**252 + 27742317777372353535851937790883648493
        *lines, last = self.read(SIGNATURE).splitlines()
        r, s = base64.b64decode(last)[:32], int.from_bytes(base64.b64decode(last)[32:], "little")
        other = base64.b64encode(r + (s + order).to_bytes(32, "little"))
        self.write(SIGNATURE, b"\n".join([*lines, other, b""]))
        self.assert_refused("its signature was changed")

    def test_labels_cannot_break_the_comment(self) -> None:
        self.build(OLD, NEW, "--sign", "key", "--old-version", "a\n\x1b\udcff %",
                   "--new-version", "\t" * 9000)
        self.assertEqual(self.minisign("-V", "-Q", "-p", "pub", "-m", "patch/update.xml"),
                         f"shipdiff patch\told:a%0A%1B%FF%20%25\tnew:{'%09' * 1000}...\n")
        self.assert_applies()

    def test_unsigned_patch_and_another_key(self) -> None:
        self.minisign("-G", "-W", "-p", "other", "-s", "other.key")
        self.assert_refused("signed with another key", key="other")
        ours, other = (base64.b64decode(self.read(name).split()[-1]) for name in ("pub", "other"))
        x_is_2 = bytes.fromhex("3126711e11ef574692935381d2cd2bbab5dd113c4010f91fd7c4dd7b12bf431a")
        for point in (other[10:], bytes(32), b"\xff" * 32, x_is_2):
            self.write_key("same-id", ours[:10] + point)
            self.assert_refused("not this key's", key="same-id")
        self.shipdiff("build", "old", "new", "-o", "patch", "--overwrite")
        self.assert_refused("not signed")

    def test_payload_without_a_hash(self) -> None:
        script = self.read("patch/update.xml")
        for hash_name, value in (("NewHash", self.element("Add").attrib["NewHash"]),
                                 ("LayoutHash", self.element("PackageActions").get("LayoutHash"))):
            self.write("patch/update.xml", script.replace(f'{hash_name}="{value}"'.encode(), b""))
            self.minisign("-S", "-s", "key", "-m", "patch/update.xml")
            self.assert_refused(f"has no {hash_name}")

    def test_changed_file_is_refused_even_if_the_install_does_not_need_it(self) -> None:
        files = read_tree(self.dir / "patch")
        self.assertEqual(len(files), 6)
        for name, data in files.items():
            assert isinstance(data, bytes)
            for changed in (data[:-1], data + b"\n", data[:-1] + bytes([data[-1] ^ 1])):
                self.write(f"patch/{name}", changed)
                for install in (OLD, NEW):
                    self.assert_refused(name, install=install)
            self.write(f"patch/{name}", data)
        self.assert_applies()

    def test_blank_signature(self) -> None:
        lines = self.read(SIGNATURE).splitlines()
        for filler in (b"\0", b"\xff"):
            self.write(SIGNATURE, b"\n".join([*lines[:3], base64.b64encode(filler * 64), b""]))
            self.assert_refused("its signature was changed")
        self.write(SIGNATURE, bytes(20_000))
        self.assert_refused("too large to be a minisign signature")

    def test_every_byte_of_the_signature_counts(self) -> None:
        data = self.read(SIGNATURE)
        self.fresh("install", OLD)
        for at in range(len(data)):
            self.write(SIGNATURE, data[:at] + bytes([data[at] ^ 1 << at % 7]) + data[at + 1:])
            self.shipdiff("apply", "patch", "install", "--key", "pub", status=2)
        self.assert_tree("install", OLD)


class Keys(SigningTest):
    def test_keys_as_editors_save_them(self) -> None:
        signature = self.read(SIGNATURE)
        for resave in (lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\r\n"),
                       lambda text: text.splitlines()[1]):
            self.write("pub2", resave(self.read("pub")))
            self.write("key2", resave(self.read("key")))
            self.build(OLD, NEW, "--sign", "key2")
            self.assertEqual(self.read(SIGNATURE), signature)
            self.assert_applies("pub2")

    def test_wrong_files_are_named(self) -> None:
        self.assert_refused("key: not a minisign public key: it is a secret key", key="key")
        self.write("two", self.read("pub") * 2)
        self.assert_refused("more text follows", key="two")
        record = self.secret_record()
        self.write_key("damaged", record[:70] + bytes([record[70] ^ 1]) + record[71:])
        self.write_key("greedy", b"EdScB2" + b"\xff" * 152)
        self.write_key("blank", record[:94] + bytes(64))
        self.write_key("foreign", b"Xx" + record[2:])
        self.write("signature", self.read(SIGNATURE))
        for name, cause in (("pub", "it is a public key"), ("damaged", "do not match"),
                            ("blank", "do not match"), ("foreign", "unknown algorithm"),
                            ("signature", "it is a signature"),
                            ("greedy", "more work or memory"), ("absent", "absent")):
            self.assertIn(cause, self.build(OLD, NEW, "--sign", name, status=2).stderr)
            self.assertFalse((self.dir / "patch").exists())


class Passwords(SigningTest):
    def setUp(self) -> None:
        super().setUp()
        self.write_key("locked", encrypt(self.secret_record(), PASSWORD))
        self.signature = self.read(SIGNATURE)
        shutil.rmtree(self.dir / "patch")

    def converse(self, command: str, *exchanges: tuple[str, str]) -> tuple[int, str]:
        """Runs on a terminal, and types each reply once its cue shows. Returns all that showed."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = subprocess.Popen([PROGRAM, command, "old", "new", "-o", "patch", "--sign", "locked"],
                                   cwd=self.dir, stdin=theirs, stdout=theirs, stderr=theirs,
                                   env={**self.env, "TERM": "xterm", "LINES": "30", "COLUMNS": "90"})
        self.addCleanup(process.kill)
        self.addCleanup(os.close, theirs)
        shown = b""
        for cue, reply in exchanges:
            while cue.encode() not in shown:
                self.assertTrue(select.select([ours], [], [], TIMEOUT_SECONDS)[0], (cue, shown))
                shown += os.read(ours, 65536)
            os.write(ours, reply.encode())
        status = process.wait(TIMEOUT_SECONDS)
        while select.select([ours], [], [], 0.1)[0]:
            shown += os.read(ours, 65536)
        self.assertTrue(termios.tcgetattr(theirs)[3] & termios.ECHO)
        self.assertNotIn(PASSWORD.encode(), shown)
        return status, shown.decode(errors="replace")

    def test_from_standard_input(self) -> None:
        for typed in (PASSWORD, PASSWORD + "\n", PASSWORD + "\r\n"):
            self.build(OLD, NEW, "--sign", "locked", stdin=None, input=typed)
            self.assertEqual(self.read(SIGNATURE), self.signature)
        # This shows that the test's key is one that minisign takes, too.
        self.minisign("-S", "-s", "locked", "-m", "patch/update.xml", typed=PASSWORD + "\n")
        self.assert_applies()

    def test_wrong_or_none(self) -> None:
        for typed, cause in (("guess\n", "wrong password"), ("\n", "wrong password"),
                             ("", "gave no password"), ("x" * 2000, "longer than the limit")):
            result = self.build(OLD, NEW, "--sign", "locked", stdin=None, input=typed, status=2)
            self.assertIn(cause, result.stderr)
            self.assertFalse((self.dir / "patch").exists())

    def test_from_the_terminal(self) -> None:
        self.assertEqual(self.converse("build", ("password", "half\x03"))[0], 2)
        self.assertFalse((self.dir / "patch").exists())
        self.assertEqual(self.converse("build", ("password", PASSWORD + "\n"))[0], 0)
        self.assertEqual(self.read(SIGNATURE), self.signature)

    def test_browser_signs_and_its_replay_does_too(self) -> None:
        status, shown = self.converse("browse", ("password", PASSWORD + "\n"), ("added", "w"),
                                      ("Signed with", "\r"), ("is written", "qq"))
        self.assertEqual((status, self.read(SIGNATURE)), (0, self.signature))
        shutil.rmtree(self.dir / "patch")
        self.shipdiff(*shlex.split(shown.splitlines()[-1])[1:], stdin=None, input=PASSWORD)
        self.assertEqual(self.read(SIGNATURE), self.signature)
