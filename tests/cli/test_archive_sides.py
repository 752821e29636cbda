"""tar and 7z as sides, ARCHIVE/FOLDER, and two plain files."""
import bz2
import gzip
import io
import lzma
import os
import resource
import shutil
import struct
import subprocess
import tarfile
import zlib
from typing import Any

from patching import PatchTest, noise
from support import EMPTY_FOLDER, PROGRAM, Executable, Link, Tree, make_zip, needs

MIB = 1 << 20
OLD = {"game": Executable(b"1"), "d/a": b"one" * 500, "gone": b"x", "l": Link("game"), "none": b"",
       "data.pk3": make_zip({"m": b"1", "n": b"1"})}
NEW = {"game": Executable(b"2"), "d/a": noise(300_000), "e": EMPTY_FOLDER, "l": Link("d/a"),
       "none": b"", "data.pk3": make_zip({"m": b"2", "n": b"1"}), "d/地图" + "x" * 120: b"new"}


def zstd(data: bytes, *options: str) -> bytes:
    return subprocess.run(["zstd", *options], input=data, capture_output=True, check=True).stdout


COMPRESSORS = {"tar": bytes, "gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress,
               "zst": zstd}


def header(name: str, form: int = tarfile.GNU_FORMAT, **fields: Any) -> bytes:
    info = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    return info.tobuf(form, "utf-8")


def member(name: str, content: bytes = b"", **fields: Any) -> bytes:
    return header(name, size=len(content), **fields) + content + bytes(-len(content) % 512)


def tar(*members: bytes) -> bytes:
    return b"".join(members) + bytes(1024)


def flipped(data: bytes, at: int) -> bytes:
    changed = bytearray(data)
    changed[at] ^= 1
    return bytes(changed)


def cap_memory_and_time() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    if not any(runtime in PROGRAM.read_bytes() for runtime in (b"__asan_init", b"__tsan_init")):
        resource.setrlimit(resource.RLIMIT_DATA, (300 * MIB, 300 * MIB))


class ArchiveTest(PatchTest):
    def tar_of(self, tree: Tree) -> bytes:
        self.fresh("packed", tree)
        out = io.BytesIO()
        with tarfile.open(fileobj=out, mode="w") as archive:
            archive.add(self.dir / "packed", ".")
        return out.getvalue()

    def seven_of(self, tree: Tree, *options: str) -> bytes:
        self.fresh("packed", tree)
        (self.dir / "packed.7z").unlink(missing_ok=True)
        subprocess.run(["7zz", "a", "-snl", "-mx1", *options, "../packed.7z", "."], check=True,
                       cwd=self.dir / "packed", env=self.env, capture_output=True)
        return (self.dir / "packed.7z").read_bytes()

    def assert_holds(self, archive: bytes, tree: Tree, inner: str = "") -> None:
        self.tree(".", {"side": archive})
        self.fresh("expected", tree)
        for locale in "C", "C.UTF-8":
            self.shipdiff("diff", "side" + inner, "expected", env={**self.env, "LC_ALL": locale})

    def assert_refused(self, archive: bytes, cause: str, **run: Any) -> None:
        self.tree(".", {"side": archive, "other/a": b""})
        self.assertRegex(self.shipdiff("diff", "other", "side", status=2, **run).stderr,
                         f"side: cannot be unpacked: .*{cause}")

    def assert_serves_every_command(self, old: bytes, new: bytes, *inner: str) -> None:
        self.tree(".", {"a": old, "b": new})
        sides = [name + folder for name, folder in zip("ab", inner or ("", ""))]
        self.assertIn("M\tdata.pk3/m\n", self.shipdiff("diff", *sides, status=1).stdout)
        for form in [], ["--compact"]:
            shutil.rmtree(self.dir / "shipped", ignore_errors=True)
            self.shipdiff("build", *sides, "-o", "patch", "--overwrite", "--shipped", "shipped",
                          *form)
            self.assert_tree("shipped", NEW)
            self.apply(OLD)
            self.assert_tree("install", NEW)
            self.assertIn("data.pk3/m", self.shipdiff("show", "patch", "--old", sides[0]).stdout)
        self.shipdiff("snapshot", sides[1], "-o", "snapshot")
        self.shipdiff("diff", "snapshot", "install")


@needs("zstd")
class TarTest(ArchiveTest):
    def test_every_compressor_serves_every_command(self) -> None:
        old, new = self.tar_of(OLD), self.tar_of(NEW)
        for name, compress in COMPRESSORS.items():
            with self.subTest(name):
                self.assert_serves_every_command(compress(old), compress(new))

    def test_streams_may_follow_each_other(self) -> None:
        whole = self.tar_of(NEW)
        for compress in COMPRESSORS.values():
            self.assert_holds(compress(whole[:100]) + compress(whole[100:]), NEW)

    def test_names_stay_bytes(self) -> None:
        tree = {"e\u0301": b"1", "\u00e9": b"2", "\udcff": b"3", "a\\b": b"4"}
        for form in tarfile.GNU_FORMAT, tarfile.PAX_FORMAT, tarfile.USTAR_FORMAT:
            link = header("l", form, type=tarfile.SYMTYPE, linkname="e\u0301")
            self.assert_holds(tar(link, *(member(*item, form=form) for item in tree.items())),
                              {**tree, "l": Link("e\u0301")})

    def test_it_holds_what_unpacking_leaves(self) -> None:
        self.assert_holds(tar(
            member("a", b"first", mode=0o755), header("./h", type=tarfile.LNKTYPE, linkname="./a"),
            header("hh", type=tarfile.LNKTYPE, linkname="h"), member("./a", b"last"),
            member("d//./b", b"b"), member("k", b"file"), header("k", type=tarfile.DIRTYPE),
            member(".shipdiff/state", b"ours"), member("z.zip", make_zip({"in": b""})),
        ), {"a": b"last", "h": Executable(b"first"), "hh": Executable(b"first"), "d/b": b"b",
            "k": EMPTY_FOLDER, "z.zip": make_zip({"in": b""})})

    def test_an_empty_tar_is_an_empty_tree(self) -> None:
        self.tree(".", {"a.tar.gz": gzip.compress(tar()), "empty": EMPTY_FOLDER})
        self.shipdiff("diff", "a.tar.gz", "empty")

    def test_sparse_files_and_the_oldest_form(self) -> None:
        self.tree("holes", {"z": b"after"})
        for name, data in ("middle", b"data"), ("hole", b""):
            with open(self.dir / "holes" / name, "wb") as file:
                file.truncate(3 * MIB)
                file.seek(MIB)
                file.write(data)
        for options in ["-SHgnu"], ["-SHpax"], ["-SzHpax"], ["-Hv7"]:
            subprocess.run(["tar", "-cf", "t", *options, "-C", "holes", "."], cwd=self.dir,
                           check=True)
            self.shipdiff("diff", "t", "holes")

    def test_setuid_earns_its_warning(self) -> None:
        self.tree(".", {"a": tar(member("x")), "b": tar(member("x"), member("s", mode=0o4755))})
        self.assertIn("s: a patch does not carry its setuid bit",
                      self.shipdiff("diff", "a", "b", status=1).stderr)

    def test_only_a_compressed_tar_needs_scratch_space(self) -> None:
        whole = tar(member("large", bytes(9 * MIB)))
        self.tree(".", {"a": whole, "b": zstd(whole)})
        self.env["TMPDIR"] = str(self.dir / "scratch")
        self.shipdiff("diff", "a", "a")
        self.assertIn("set TMPDIR", self.shipdiff("diff", "a", "b", status=2).stderr)
        self.tree("scratch", {})
        self.shipdiff("diff", "a", "b")
        self.assert_tree("scratch", {})

    def test_what_no_build_holds_is_refused(self) -> None:
        for members, cause in [
            (member("../a"), '"../a"'), (member("d/../../a"), '"d/../../a"'),
            (member("/etc/a"), "is absolute"), (member("a/" * 1001 + "a"), "member name"),
            (member("."), "no name"), (header("p", type=tarfile.FIFOTYPE), '"p" is a FIFO'),
            (header("c", type=tarfile.CHRTYPE), '"c" is a device'),
            (header("h", type=tarfile.LNKTYPE, linkname="h"), "no file before it"),
            (header("h", type=tarfile.LNKTYPE, linkname="/etc/passwd"), "is absolute"),
            (header("l", type=tarfile.SYMTYPE), "no symlink can have"),
            (header("l", type=tarfile.SYMTYPE, linkname="..") + member("l/a"), "both a file and"),
        ]:
            with self.subTest(cause):
                self.assert_refused(tar(members), cause)

    def test_damage_is_refused(self) -> None:
        whole = tar(member("a", noise(2000)), member("b", b"b"))
        for damaged in (whole[:400], whole[:1000], whole[:2560], whole[:2700], whole[:-1024],
                        flipped(whole, 0), flipped(whole, 2560),
                        whole[:2560] + bytes(512) + whole[3072:], whole + bytes(MIB) + whole):
            for compress in bytes, gzip.compress:
                with self.subTest(size=len(damaged), compress=compress):
                    self.assert_refused(compress(damaged), "damaged")

    def test_damage_anywhere_in_the_compressed_stream_is_refused(self) -> None:
        whole = tar(member("a", noise(200_000))) + bytes(MIB)
        for name in "gz", "bz2", "xz", "zst":
            packed = COMPRESSORS[name](whole)
            for number, damaged in enumerate([packed[:30], packed[:150_000], packed[:-1],
                                              flipped(packed, 150_000), flipped(packed, -3)]):
                with self.subTest(name, number=number):
                    self.assert_refused(damaged, "damaged")
        self.assert_refused(flipped(gzip.compress(whole), -7), "incorrect data check")

    def test_limits_hold_under_a_cap(self) -> None:
        too_large = "unpacks past the limit of 512 MiB"
        link = header("h", type=tarfile.LNKTYPE, linkname="a")
        sparse = {"GNU.sparse.size": str(1 << 40), "GNU.sparse.map": "0,0"}
        huge_dictionary = bytearray(lzma.compress(tar(member("a"))))
        huge_dictionary[16] = 39
        huge_dictionary[20:24] = struct.pack("<I", zlib.crc32(huge_dictionary[12:20]))
        for number, (archive, cause) in enumerate([
            (zstd(header("a", size=1 << 40)), too_large),
            (tar(header("a", tarfile.PAX_FORMAT, pax_headers=sparse)), too_large),
            (zstd(tar(member("a", bytes(MIB)), link * 600)), too_large),
            (zstd(tar(member("a"))) + zstd(bytes(8 * MIB)) * 100, too_large),
            (zstd(member("a") * 10_001) * 100, "more members than the limit"),
            (zstd(member("a" * 4000) * 1000) * 40, "limit of 128 MiB"),
            (zstd(tar(member("a")), "--long=31"), "too much memory"),
        ]):
            with self.subTest(number):
                self.assert_refused(archive, cause, preexec_fn=cap_memory_and_time)
        self.assert_refused(bytes(huge_dictionary[:-1]), "(too much memory|cut short)",
                            preexec_fn=cap_memory_and_time)


@needs("7zz")
class SevenZipTest(ArchiveTest):
    def test_it_serves_every_command(self) -> None:
        self.assert_serves_every_command(self.seven_of(OLD), self.seven_of(NEW))

    def test_every_method_in_any_locale(self) -> None:
        for option in "-ms=off", "-m0=LZMA", "-m0=PPMd", "-m0=BZip2", "-m0=Copy", "-mf=BCJ2":
            with self.subTest(option):
                self.assert_holds(self.seven_of(NEW, option), NEW)

    def test_accents_are_composed(self) -> None:
        self.assert_holds(self.seven_of({"e\u0301": b"1"}), {"\u00e9": b"1"})

    def test_one_from_windows_states_no_modes(self) -> None:
        archive = self.seven_of({"game": b"1"}, "-mhc=off", "-m0=Copy")
        unix = struct.pack("<I", (self.dir / "packed/game").stat().st_mode << 16 | 0x8020)
        start = 32 + struct.unpack_from("<Q", archive, 12)[0]
        directory = archive[start:].replace(unix, struct.pack("<I", 0x20))
        place = archive[12:28] + struct.pack("<I", zlib.crc32(directory))
        windows = archive[:8] + struct.pack("<I", zlib.crc32(place)) + place + archive[32:start]
        self.tree(".", {"unix": archive, "windows": windows + directory,
                        "old/game": Executable(b"1")})
        self.shipdiff("diff", "old", "windows")
        self.shipdiff("diff", "old", "unix", status=1)

    def test_a_password_or_damage_is_refused(self) -> None:
        for options in ["-px"], ["-px", "-mhe"]:
            self.assert_refused(self.seven_of(OLD, *options), "needs a password")
        for method in "-m0=Copy", "-m0=LZMA2":
            whole = self.seven_of({"a": noise(9000)}, method)
            unfinished = whole[:8] + bytes(24) + whole[32:]
            for damaged in (whole[:20], whole[:5000], whole[:-1], unfinished,
                            *(flipped(whole, at) for at in (10, 5000, -5))):
                self.assert_refused(damaged, "damaged")

    def test_a_declared_size_past_the_limit_is_refused(self) -> None:
        archive = self.seven_of({"a": bytes(0x200000)}, "-mhc=off", "-m0=LZMA2")
        start = 32 + struct.unpack_from("<Q", archive, 12)[0]
        directory = archive[start:].replace(b"\xe0\0\0\x20", b"\xff" + struct.pack("<Q", 1 << 40))
        place = archive[12:20] + struct.pack("<QI", len(directory), zlib.crc32(directory))
        self.assert_refused(archive[:8] + struct.pack("<I", zlib.crc32(place)) + place +
                            archive[32:start] + directory, "unpacks past the limit",
                            preexec_fn=cap_memory_and_time)


class ZipTest(ArchiveTest):
    def test_a_drive_is_absolute_in_a_zip_from_windows(self) -> None:
        whole = bytearray(make_zip({"C:\\x": b"x"}))
        whole[whole.index(b"PK\1\2") + 5] = 0
        self.assert_refused(bytes(whole), '"C:/x" is absolute')

    def test_it_is_refused_for_the_same_causes(self) -> None:
        whole = make_zip({"a": b"content"})
        record = whole.index(b"PK\1\2")
        huge = whole[:record + 24] + struct.pack("<I", 1 << 31) + whole[record + 28:]
        for archive, cause in [(make_zip({"../a": b""}), '"../a"'), (whole[:-30], "damaged"),
                               (flipped(flipped(whole, 6), record + 8), "encrypted"),
                               (huge, "unpacks past the limit")]:
            with self.subTest(cause):
                self.assert_refused(archive, cause, preexec_fn=cap_memory_and_time)


def beneath(folder: str, tree: Tree) -> Tree:
    return {f"{folder}/{name}": content for name, content in tree.items()}


class FolderInArchiveTest(ArchiveTest):
    def test_it_serves_every_command(self) -> None:
        old = {**beneath("x/1.0", OLD), "x/1.0/.shipdiff/a": b"", "x/other": b"", "y": b""}
        self.assert_serves_every_command(make_zip(old), self.tar_of(beneath("1.1", NEW)),
                                         "/x/1.0", "/./1.1/")

    def test_a_missing_one_is_told_what_is_there(self) -> None:
        self.tree(".", {"p.zip": make_zip({"g/bin/a": b"", "g/data/a": b"", "g/f": b""})})
        for side, message in [("p.zip/x", 'no folder "x"; the folders there are g\n'),
                              ("p.zip/g/x/y", "the folders there are g/bin, g/data\n"),
                              ("p.zip/g/f", '"f" is no folder'),
                              ("p.zip/..", 'no folder ".."'),
                              ("p.zip/g/bin/x", "there are only files")]:
            self.assertIn(message, self.shipdiff("diff", side, "p.zip", status=2).stderr)

    def test_only_top_folders_that_differ_earn_the_warning(self) -> None:
        self.tree(".", {"a": make_zip({"v1/f": b"1", "__MACOSX/f": b""}), "d/v3/f": b"3",
                        "b": self.tar_of({"v2/f": b"2"}), "c": make_zip({"v1/f": b"2"}),
                        "e": make_zip({"v2/f": b"2", "g": b""})})
        self.assertIn("give a/v1 and b/v2\n", self.shipdiff("diff", "a", "b", status=1).stderr)
        self.assertIn("give a/v1 and d/v3\n", self.shipdiff("diff", "a", "d/", status=1).stderr)
        for sides in ("a", "c"), ("a", "e"), ("a/v1", "b/v2"):
            self.assertNotIn("top folder", self.shipdiff("diff", *sides, status=1).stderr)

    def test_a_top_folder_on_one_side_earns_the_warning(self) -> None:
        self.tree(".", {"a": make_zip({"v1/f": b"1", "v1/d/g": b""}), "flat/f": b"2",
                        "flat/d/g": b"", "other/f": b"2", "other/h": b"",
                        "b": make_zip({"d/g": b"1"})})
        for sides in ("a", "flat"), ("flat", "a"):
            self.assertIn("only one side has a top folder around its files; to take what is in "
                          "it, give a/v1\n", self.shipdiff("diff", *sides, status=1).stderr)
        for sides in ("a/v1", "flat"), ("other", "a"), ("flat", "b"):
            self.assertNotIn("top folder", self.shipdiff("diff", *sides, status=1).stderr)

    def test_the_archive_is_never_written_to(self) -> None:
        tree = {"p.zip": make_zip({"d/a": b""})}
        self.tree(".", tree)
        for command in (["snapshot", "p.zip/d"], ["build", "p.zip/d", "p.zip/d", "--overwrite"]):
            for output in "p.zip", "p.zip/out", "p.zip/d/out":
                self.shipdiff(*command, "-o", output, status=2)
        self.assert_tree(".", tree)


class PlainFilesTest(PatchTest):
    def test_both_go_by_the_new_name(self) -> None:
        for old, new in (b"", Executable(b"2")), (gzip.compress(b"1"), gzip.compress(b"2")):
            self.fresh("files", {"game.old": old, "game": new})
            sides = "files/game.old", "files/game"
            self.assertEqual(self.shipdiff("diff", *sides, status=1).stdout, "M\tgame\n")
            self.shipdiff("diff", sides[0], sides[0])
            for form in [], ["--compact"]:
                self.shipdiff("build", *sides, "-o", "patch", "--overwrite", *form)
                self.assertEqual(self.apply({"game": old}), {"game": new})

    def test_one_is_compared_only_with_another(self) -> None:
        self.tree(".", {"file": b"1", "folder/file": b"1", "zip": make_zip({"file": b"1"})})
        for sides in ("file", "folder"), ("zip", "file"):
            self.assertIn("a plain file is compared only with another",
                          self.shipdiff("diff", *sides, status=2).stderr)

    def test_neither_is_written_to(self) -> None:
        self.tree(".", {"a": b"1", "b": b"2"})
        for options in ["-o", "a"], ["-o", "b", "--compact"], ["-o", "p", "--shipped", "b"]:
            self.shipdiff("build", "a", "b", "--overwrite", *options, status=2)
        self.assertEqual(sorted(os.listdir(self.dir)), ["a", "b"])
        self.assert_tree(".", {"a": b"1", "b": b"2"})
