"""Zips as studios have them: names from Windows, and methods besides deflate."""
import io
import random
import struct
import subprocess
import zipfile
import zlib
from typing import NamedTuple

from support import ProgramTest, make_zip, needs, read_tree

DOS, UNIX, UTF8 = 0, 3, 0x800
NOISE = random.Random(1).randbytes(50_000)
# Only Deflate64's window reaches back over NOISE. "large" outgrows the pages that are kept of it.
OLD = {"d/a": b"one\n" * 500, "d/b": b"1" * 900, "far": NOISE * 3, "empty": b"", "gone": b"g" * 99}
NEW = {"d/a": b"two\n" * 500, "d/b": b"2" * 900, "far": NOISE * 4, "empty": b"",
       "large": random.Random(2).randbytes(400_000).hex().encode() * 2}
METHODS = {"Deflate64": 9, "BZip2": 12, "LZMA": 14, "LZMA:eos=off": 14, "XZ": 95, "zstd": 93}


class Record(NamedTuple):
    name: bytes
    content: bytes = b""
    host: int = DOS
    flags: int = 0
    extra: bytes = b""
    method: int = 0
    stored: bytes | None = None


def zip_of(*records: Record) -> bytes:
    body = directory = b""
    for r in records:
        stored = r.content if r.stored is None else r.stored
        shared = struct.pack("<HHHIIIIHH", 20, r.flags, r.method, 0x210000, zlib.crc32(r.content),
                             len(stored), len(r.content), len(r.name), len(r.extra))
        directory += (b"PK\1\2" + bytes([20, r.host]) + shared + bytes(10)
                      + struct.pack("<I", len(body)) + r.name + r.extra)
        body += b"PK\3\4" + shared + r.name + r.extra + stored
    return body + directory + b"PK\5\6" + struct.pack(
        "<IHHIIH", 0, len(records), len(records), len(directory), len(body), 0)


def unicode_path(made_for: bytes, name: str) -> bytes:
    field = b"\1" + struct.pack("<I", zlib.crc32(made_for)) + name.encode()
    return struct.pack("<HH", 0x7075, len(field)) + field


def zstd(content: bytes, *flags: str) -> bytes:
    return subprocess.run(["zstd", *flags], input=content, check=True, capture_output=True).stdout


def records_of(data: bytes) -> dict[bytes, int]:
    """Each stored name, with its method."""
    return {member.orig_filename.encode("utf-8" if member.flag_bits & UTF8 else "cp437"):
            member.compress_type for member in zipfile.ZipFile(io.BytesIO(data)).infolist()}


class ZipTest(ProgramTest):
    count = 0

    def unused(self) -> str:
        self.count += 1
        return f"t{self.count}"

    def file(self, data: bytes) -> str:
        name = self.unused()
        (self.dir / name).write_bytes(data)
        return name

    def updated(self, old, new, install, *options):
        """What the install holds after each form of the patch."""
        results = []
        for form in [], ["--members"], ["--compact"]:
            patch, folder = self.unused(), self.tree(self.unused(), install)
            self.shipdiff("build", old, new, "-o", patch, *form, *options)
            self.shipdiff("apply", patch, folder)
            results.append(read_tree(folder))
        self.assertTrue(results[0] == results[1] == results[2])
        return results[0]

    def composed(self, old: bytes, new: bytes, *options: str) -> bytes:
        trees = (self.tree(self.unused(), {"p": data}) for data in (old, new))
        return self.updated(*trees, {"p": old}, *options)["p"]

    def refusal(self, data: bytes, *options: str) -> str:
        return self.shipdiff("snapshot", self.file(data), "-o", self.unused(), *options,
                             status=2).stderr


class Names(ZipTest):
    def test_a_side_has_the_names_that_an_unzipper_makes(self) -> None:
        gbk = "地图".encode("gbk")
        for record, encoding, name in (
                (Record(b"././d/a", host=UNIX), None, "d/a"),
                (Record(b".\\d\\a"), None, "d/a"),
                (Record(b"d\\a", host=UNIX), None, "d\\a"),
                (Record("é\\a".encode(), flags=UTF8), "GBK", "é/a"),
                (Record(gbk, extra=unicode_path(gbk, "地\\图")), "CP437", "地/图"),
                (Record(b"renamed", extra=unicode_path(gbk, "地图")), None, "renamed"),
                (Record(gbk), "GBK", "地图"),
                (Record(b"\x84\\a"), "CP437", "ä/a"),
                (Record("表\\表示".encode("cp932")), "CP932", "表/表示"),
                (Record("表\\表示".encode("cp932")), "SHIFT_JIS", "表/表示")):
            with self.subTest(name=name, encoding=encoding):
                side = self.file(zip_of(Record(b"."), Record(b"./"), record._replace(content=b"x")))
                options = ["--encoding", encoding] if encoding else []
                same = self.tree(self.unused(), {name: b"x"})
                self.assertEqual(self.shipdiff("diff", side, same, *options).stderr, "")

    def test_without_an_encoding_bytes_stay_and_a_note_says_so(self) -> None:
        name = "d\\表".encode("cp932")
        side = self.file(zip_of(Record(name)))
        same = self.tree("same", {"d/\udc95\\": b""})
        self.assertRegex(self.shipdiff("diff", side, same, "--strict").stderr,
                         "without --encoding.*backslash may be a separator or half of a character")
        self.assertIn("--encoding", self.shipdiff("snapshot", side, "-o", "bytes").stderr)
        self.shipdiff("snapshot", side, "-o", "decoded", "--encoding", "CP932")
        self.shipdiff("diff", "decoded", self.tree("named", {"d/表": b""}))

    def test_show_reads_the_old_side_in_the_encoding(self) -> None:
        old, new = (self.file(zip_of(Record(b"\x84", content))) for content in (b"1", b"2"))
        self.shipdiff("build", old, new, "-o", "patch", "--encoding", "CP437")
        self.assertIn("is missing", self.shipdiff("show", "patch", "--old", old).stderr)
        self.assertEqual(
            self.shipdiff("show", "patch", "--old", old, "--encoding", "CP437").stderr, "")

    def test_refusals(self) -> None:
        for records, options, cause in (
                ([Record(b"..\\a")], [], '"../a"'),
                ([Record(b"\\a")], [], '"/a"'),
                ([Record(b".//a")], [], '"/a"'),
                ([Record(b"a", extra=unicode_path(b"a", "../a"))], [], '"../a"'),
                ([Record(b"a"), Record(b"./a")], [], "duplicate"),
                ([Record(b".", b"x")], [], "has content"),
                ([Record(b"a", flags=1)], [], "encrypted"),
                ([Record(b"a", method=98)], [], "method 98"),
                ([Record(b"a\x81")], ["--encoding", "GBK"], "not valid in GBK"),
                ([], ["--encoding", "Klingon"], "no known encoding"),
                ([], ["--encoding", "GBK//IGNORE"], "no known encoding")):
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(zip_of(*records), *options))

    def test_a_composed_zip_keeps_its_spelling(self) -> None:
        for first, spell in (([Record(b"./")], lambda name: b"./" + name.encode("cp932")),
                             ([], lambda name: name.replace("/", "\\").encode("cp932"))):
            def pack(held: bytes, shipped: bytes) -> bytes:
                inner = zip_of(*first, Record(spell("d/表"), held), Record(spell("d/b"), shipped))
                return zip_of(*first, Record(spell("示/in"), inner))
            self.assertEqual(self.composed(pack(b"1", b"1"), pack(b"2", b"2"), "--encoding",
                                           "CP932", "--exclude", "/p/示/in/d/表"), pack(b"1", b"2"))

    def test_a_forced_member_is_listed_under_its_stored_name(self) -> None:
        for side in "old", "new":
            self.tree(side, {"p": zip_of(Record(b"d\\a", b"a"), Record(b"d\\b", side.encode()))})
        self.shipdiff("build", "old", "new", "-o", "patch", "--members", "--force", "/p/d/a")
        self.assertRegex((self.dir / "patch/update.xml").read_text(), r'"d%5Ca"[^>]*Force')

    def test_in_a_tree_names_that_clash_once_unzipped_stay_as_stored(self) -> None:
        def pack(a: bytes, b: bytes) -> bytes:
            return zip_of(Record(b"d\\a", a), Record(b"d/a", b))
        self.assertEqual(self.composed(pack(b"1", b"1"), pack(b"2", b"2"), "--exclude", "/p/d/a"),
                         pack(b"2", b"1"))


@needs("7z")
@needs("zstd")
class Methods(ZipTest):
    def pack(self, files: dict[str, bytes], method: str) -> bytes:
        if method == "zstd":
            return zip_of(*(Record(name.encode(), content, method=93,
                                   stored=zstd(content[:9]) + zstd(content[9:]))
                            for name, content in files.items()))
        folder = self.tree(self.unused(), files)
        subprocess.run(["7z", "a", "-mx=1", f"-mm={method}", f"{folder}.zip", "."], cwd=folder,
                       check=True, capture_output=True)
        data = folder.with_suffix(".zip").read_bytes()
        self.assertIn(METHODS[method], records_of(data).values())
        return data

    def test_as_sides_and_with_a_held_member(self) -> None:
        for method, number in METHODS.items():
            with self.subTest(method):
                old, new = self.pack(OLD, method), self.pack(NEW, method)
                self.assertTrue(self.updated(self.file(old), self.file(new), OLD) == NEW)
                composed = self.composed(old, new, "--exclude", "/p/d/a")
                self.assertEqual([records_of(composed)[name] for name in (b"d/a", b"d/b")],
                                 [number, number])
                target = {**NEW, "d/a": OLD["d/a"]}
                self.shipdiff("diff", self.file(composed), self.tree(self.unused(), target))
                if method != "zstd":  # which Debian 12's first 7z lacks
                    out = self.unused()
                    subprocess.run(["7z", "x", f"-o{out}", self.file(composed)], cwd=self.dir,
                                   check=True, capture_output=True)
                    self.assert_tree(out, target)

    def test_a_composed_zip_inside_one_is_deflated(self) -> None:
        old, new = (make_zip({"in": make_zip({"a": v * 999, "b": v}, zipfile.ZIP_STORED)},
                             zipfile.ZIP_LZMA) for v in (b"1", b"2"))
        outer = zipfile.ZipFile(io.BytesIO(self.composed(old, new, "--exclude", "/p/in/b")))
        self.assertEqual(outer.getinfo("in").extract_version, 20)
        inner = zipfile.ZipFile(io.BytesIO(outer.read("in")))
        self.assertEqual((inner.read("a"), inner.read("b")), (b"2" * 999, b"1"))

    def test_damage_and_limits(self) -> None:
        content = NOISE[:999].hex().encode()
        for method in METHODS:
            good = self.pack({"a": content}, method)
            record = good.rindex(b"PK\1\2")
            stored_size, = struct.unpack_from("<I", good, record + 20)
            for at, value, cause in ((record + 16, 1, "CRC is wrong"),
                                     (record + 20, stored_size // 2, "damaged"),
                                     (record + 24, len(content) - 9, "damaged"),
                                     (record + 24, len(content) + 9, "damaged"),
                                     (record + 24, 1 << 30, "unpacks past the limit"),
                                     (record // 2, 0, "damaged")):
                with self.subTest(method=method, at=at - record, cause=cause):
                    bad = good[:at] + struct.pack("<I", value) + good[at + 4:]
                    self.assertIn(cause, self.refusal(bad))

    def test_a_dictionary_past_the_limit(self) -> None:
        wide = Record(b"a", NOISE, method=93, stored=zstd(NOISE, "--long=30"))
        self.assertIn("limit of 256 MiB", self.refusal(zip_of(wide)))
