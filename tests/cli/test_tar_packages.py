"""A tar inside a tree as a package, against GNU tar."""
import io
import os
import subprocess
import tarfile
from typing import Any

from packaged import HELD, NEW, OLD, Members, PackageTest
from support import Tree, read_tree

LONG = "d" * 90 + "/" + "n" * 90


def make_tar(*entries: tuple[str, bytes, dict[str, Any]], **options: Any) -> bytes:
    """For what GNU tar does not write on request. The third item sets fields of the header."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", **options) as archive:
        for name, data, fields in entries:
            info = tarfile.TarInfo(name)
            for field, value in {"size": len(data), **fields}.items():
                setattr(info, field, value)
            archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


def hard_link(name: str, target: str) -> tuple[str, bytes, dict[str, Any]]:
    return name, b"", {"type": tarfile.LNKTYPE, "linkname": target}


class TarTest(PackageTest):
    def tar(self, *arguments: str, given: bytes = b"") -> bytes:
        result = subprocess.run(["tar", "-f", "-", *arguments], input=given, cwd=self.dir / "files",
                                capture_output=True, check=True)
        self.assertEqual(result.stderr, b"")
        return result.stdout

    def pack(self, members: Members, form: str = "gnu", target: str = "empty") -> bytes:
        """With a long name, links of both kinds, a program and an empty folder."""
        self.fresh("files", {**members, LONG: b"long", "run": b"#!"})
        files = self.dir / "files"
        (files / "run").chmod(0o755)
        (files / "void").mkdir()
        (files / "soft").symlink_to(target)
        os.link(files / "run", files / "run too")
        return self.tar("-c", "--sort=name", f"--format={form}", ".")

    def extract(self, archive: bytes) -> Tree:
        self.fresh("files", {})
        self.tar("-x", given=archive)
        return read_tree(self.dir / "files")

    def test_each_format_of_gnu_tar(self) -> None:
        for form, target in ("ustar", "empty"), ("gnu", LONG), ("pax", LONG):
            with self.subTest(form):
                old, new, expected = (self.pack(files, form, target) for files in (OLD, NEW, HELD))
                held = self.held(old, new)
                self.assertEqual(self.extract(held), self.extract(expected))
                self.assertCountEqual(self.tar("-t", given=held).splitlines(),
                                      self.tar("-t", given=expected).splitlines())

    def test_long_names_and_targets_are_read(self) -> None:
        for form in "gnu", "pax":
            old = self.pack({}, form, LONG + "1")
            new = self.pack({LONG + "2": b""}, form, LONG + "2")
            self.assertEqual(self.changes(old, new), [f"A {LONG}2", "M soft"])

    def test_the_last_entry_of_a_name_counts(self) -> None:
        old = make_tar(("a.cfg", b"second", {}), *((f"./{name}", OLD[name], {}) for name in OLD))
        self.fresh("files", NEW)
        self.assertEqual(self.extract(self.held(old, self.tar("-c", *NEW, "a.cfg"))), HELD)

    def test_a_composed_member_loses_its_pax_size(self) -> None:
        def nest(members: Members, records: dict[str, str]) -> bytes:
            inner = make_tar(*((name, data, {}) for name, data in members.items()))
            fields = {"pax_headers": {"size": str(len(inner)), **records}}
            return make_tar(("in", inner, fields), ("z", b"z", {}), pax_headers={"comment": "v1"})
        for records in {}, {"path": LONG}:
            old, new = nest(OLD, records), nest({"n": b""}, records)
            held = self.shipped(old, new, "--exclude", "big.dat")
            self.assertIn(b"comment=v1", held)
            self.assertEqual(self.extract(held)["z"], b"z")
            inner = (self.dir / "files" / records.get("path", "in")).read_bytes()
            self.assertEqual(self.extract(inner), {"n": b"", "big.dat": OLD["big.dat"]})

    def test_a_hard_link_needs_its_target(self) -> None:
        old = make_tar(("a", b"1", {}))
        new = make_tar(("a", b"2", {}), ("b", b"3", {}), hard_link("c", "b"))
        said = self.build({"p": old}, {"p": new}, "--exclude", "b", status=2).stderr
        self.assertIn('"c" is a hard link to "b", which it would not hold', said)

    def test_a_first_name_that_looks_like_a_signature(self) -> None:
        old, new = (make_tar(("PACKAGES", data, {})) for data in (b"1", b"2"))
        self.assertEqual(self.changes(old, new), ["M PACKAGES"])

    def test_what_is_not_understood(self) -> None:
        tar = make_tar(("a", b"1234", {}))
        self.assert_plain(tar[:514], "ends within an entry")
        self.assert_plain(b"b" + tar[1:], "the header at byte 0 is wrong")
        self.assert_plain(tar + tar, "other data follows")
        self.assert_plain(make_tar(("../a", b"", {})), "the member name")
        self.assert_plain(make_tar(("/a", b"", {})), "the member name")
        self.assert_plain(make_tar(("a", b"", {"type": tarfile.FIFOTYPE})), "is not a file")
        self.assert_plain(make_tar(("a", b"", {"pax_headers": {"GNU.sparse.major": "1"}})),
                          "sparse")
        self.assert_plain(make_tar((LONG, b"", {})).replace(b" path=", b" path "), "pax record")
        self.assert_plain(make_tar(("a", b"1", {}), hard_link("b", "a"), ("a", b"2", {})),
                          "replaced after a hard link")
