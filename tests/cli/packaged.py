"""What is asked of every package format that only the studio opens."""
from cli.patching import PatchTest, noise
from support import Tree

Members = dict[str, bytes]
OLD = {"big.dat": noise(20_001), "empty": b"", "a.cfg": b"one", "gone.dat": b"gone"}
NEW = {"maps/e1.bsp": b"added", "big.dat": OLD["big.dat"], "empty": b"", "a.cfg": b"second"}
HOLDS = ("--exclude", "/p/a.cfg", "--exclude", "gone.dat")
HELD = {**NEW, "a.cfg": b"one", "gone.dat": b"gone"}


class PackageTest(PatchTest):
    """The package is the file `p`."""

    def changes(self, old: bytes, new: bytes) -> list[str]:
        """Of its members, without folders."""
        self.fresh("old", {"p": old})
        self.fresh("new", {"p": new})
        result = self.shipdiff("diff", "old", "new", status=1)
        self.assertNotIn("plain file", result.stderr)
        return [line.replace("\tp/", " ") for line in result.stdout.splitlines()
                if "\tp/" in line and not line.endswith("/")]

    def shipped(self, old: bytes, new: bytes, *options: str) -> bytes:
        """What the player gets, which must be the same by every form of patch."""
        install: Tree = {"p": old}
        self.build(install, {"p": new}, *options)
        self.shipdiff("build", "old", "new", "-o", "compact", "--compact", *options)
        self.fresh("install", install)
        self.shipdiff("apply", "compact", "install")
        (self.dir / "compact").unlink()
        result = (self.dir / "install/p").read_bytes()
        self.assertEqual(self.apply(install), {"p": result})
        self.build(install, {"p": new}, "--members", *options)
        self.assertEqual(self.apply(install), {"p": result})
        return result

    def held(self, old: bytes, new: bytes) -> bytes:
        """Takes packages of OLD and NEW through diff and apply. Returns that of HELD."""
        self.assertEqual(self.changes(old, new), ["M a.cfg", "D gone.dat", "A maps/e1.bsp"])
        self.assertEqual(self.shipped(old, new), new)
        return self.shipped(old, new, *HOLDS)

    def assert_plain(self, package: bytes, cause: str) -> None:
        with self.subTest(cause):
            said = self.build({"p": b"old"}, {"p": package}).stderr
            self.assertRegex(said, f"p: taken as a plain file: .*{cause}")
            self.assertIn(package, self.payloads().values())
