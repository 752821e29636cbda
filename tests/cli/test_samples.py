"""Zips from many real writers come through exactly, as packages or as plain files."""
from patching import PatchTest
from support import make_zip, samples

PLAIN = make_zip({"test.txt": b"another text\n", "extra": b"x" * 300})


class SampleZipTest(PatchTest):
    def setUp(self) -> None:
        self.zips = {file.name: file.read_bytes() for file in sorted(samples("zips").glob("*.zip"))}
        self.assertTrue(self.zips)
        super().setUp()

    def test_each_as_the_old_side(self) -> None:
        self.round_trip(self.zips, dict.fromkeys(self.zips, PLAIN), "--members")

    def test_each_as_the_new_side(self) -> None:
        for options in [], ["--members"], ["--members", "--no-recompress"]:
            with self.subTest(options=options):
                self.round_trip(dict.fromkeys(self.zips, PLAIN), self.zips, *options)

    def test_each_against_every_other(self) -> None:
        pairs = [(old, new) for old in self.zips for new in self.zips if old != new]
        self.round_trip({f"{old}/{new}": self.zips[old] for old, new in pairs},
                        {f"{old}/{new}": self.zips[new] for old, new in pairs}, "--members")

    def test_each_inside_a_package(self) -> None:
        plain, real = {"p": make_zip(dict.fromkeys(self.zips, PLAIN))}, {"p": make_zip(self.zips)}
        self.round_trip(plain, real, "--members")
        self.round_trip(real, plain, "--members")

    def test_ordinary_ones_are_opened(self) -> None:
        self.build(dict.fromkeys(self.zips, PLAIN), self.zips, "--members")
        opened = {group.get("Package") for group in self.script().iter("PackageActions")}
        self.assertLessEqual({"go-test.zip", "go-test-prefix.zip", "go-dd.zip", "go-zip64.zip",
                              "go-unix.zip", "go-winxp.zip", "go-utf8-7zip.zip"}, opened)
        self.assertNotIn("yauzl-traditional-encryption-and-compression.zip", opened)
