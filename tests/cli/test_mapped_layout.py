"""--members on packages that format 1 does not open: a Layout with a map of the old members."""
import io
import tarfile

from patching import PatchTest, noise
from support import SOURCE, read_tree

CONTAINERS = SOURCE / "tests/fixtures/format-1/containers"
MAPPED = b"SDLAYOT\2"


def make_tar(members: dict[str, bytes]) -> bytes:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


OLD = {"p.tar": make_tar({"big": noise(200_000), "edited": b"one", "gone": b"gone"})}
NEW = {"p.tar": make_tar({"added": b"added", "big": noise(200_000), "edited": b"two"})}


class MappedLayoutTest(PatchTest):
    def test_only_members_asks_for_it(self) -> None:
        self.round_trip(OLD, NEW)
        self.assertEqual(self.file_actions(), [("Replace", "p.tar")])
        self.assertIn("must know Layout format 2", self.build(OLD, NEW, "--members").stderr)
        self.assertLess(sum(map(len, self.payloads().values())), 1000)
        self.assertEqual(self.apply(OLD), NEW)
        shown = self.shipdiff("show", "patch", "--old", "old")
        self.assertEqual((shown.stdout, shown.stderr),
                         ("M\tp.tar\nA\tp.tar/added\nM\tp.tar/edited\nD\tp.tar/gone\n", ""))

    def test_a_held_member(self) -> None:
        self.build(OLD, NEW, "--members", "--exclude", "/p.tar/edited", "--shipped", "shipped")
        installed = self.apply(OLD)
        self.assertEqual(installed, read_tree(self.dir / "shipped"))
        with tarfile.open(self.dir / "install/p.tar") as archive:
            self.assertEqual(archive.getnames(), ["added", "big", "edited"])
            self.assertEqual(archive.extractfile("edited").read(), b"one")

    def test_every_kind_of_container_is_rebuilt(self) -> None:
        self.round_trip(read_tree(CONTAINERS / "old"), read_tree(CONTAINERS / "new"), "--members")
        payloads = self.payloads()
        mapped = {action.attrib["Package"] for action in self.script().iter("PackageActions")
                  if payloads[action.attrib["Layout"]].startswith(MAPPED)}
        self.assertLessEqual({"plain.tar", "app.asar", "godot-3.pck", "godot-embedded.x86_64",
                              "dot.zip", "deflate64.zip"}, mapped)

    def test_the_stored_sample_applies(self) -> None:
        self.tree("install", OLD)
        self.shipdiff("apply", SOURCE / "tests/fixtures/layout-2", "install")
        self.assert_tree("install", NEW)
