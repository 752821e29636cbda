"""What does not ship as it was meant: rules that cannot reach, special bits, hard links."""
import io
import os
import struct
import warnings
import zipfile

from patching import PatchTest
from support import make_zip
from test_engine_packages import make_pak, make_pck
from test_unityfs import bundle, text

CHEATS = {"a.txt": b"a", "src/cheats.gd": b"god mode"}


def zip_of(*members: tuple[str, int], method: int = zipfile.ZIP_STORED) -> bytes:
    """Members by name and mode; a name may come twice."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name, mode in members:
            info = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            info.external_attr = (0o100000 | mode) << 16
            archive.writestr(info, name, method)
    return out.getvalue()


def encrypted(data: bytes) -> bytes:
    """The zip with its first member marked as encrypted."""
    flags = data.index(b"PK\1\2") + 8
    return data[:flags] + struct.pack("<H", 1) + data[flags + 2:]


def nested(depth: int) -> bytes:
    return make_zip({"in.zip": nested(depth - 1)} if depth > 1 else CHEATS)


LOCKED = encrypted(make_zip(CHEATS))


class SaidTest(PatchTest):
    def said(self, *arguments) -> tuple[list[str], list[str]]:
        """The warnings and notes. Checks that diff, build, the sign-off and --strict agree."""
        diff = self.shipdiff("diff", *arguments, "--strict", "--markdown", status=(1, 3))
        build = self.shipdiff("build", *arguments, "--strict", "-o", "p", "--overwrite",
                              status=(0, 1))
        found = []
        for run in diff, build:
            lines = [line.removeprefix("shipdiff: ") for line in run.stderr.splitlines()]
            warned = [line[len("warning: "):] for line in lines if line.startswith("warning: ")]
            found.append((warned, [line for line in lines if not line.startswith("warning: ")
                                   and ("unopened" in line or "hard link" in line)]))
        self.assertEqual(found[0], found[1])
        self.assertEqual((diff.returncode, build.returncode), (3, 1) if found[0][0] else (1, 0))
        for heading, lines in zip(("Warnings", "Notes"), found[0]):
            section = diff.stdout.partition(f"## {heading}\n")[2].partition("\n## ")[0]
            self.assertEqual(section.replace("\\", "").rstrip().split("\n- ")[1:],
                             [line.replace("\\", "") for line in lines])
        return found[0]

    def compared(self, old, new, *rules) -> tuple[list[str], list[str]]:
        self.fresh("old", old)
        self.fresh("new", new)
        return self.said("old", "new", *rules)


class ReachTest(SaidTest):
    def test_a_name_in_the_directory_is_a_warning_whatever_the_cause(self) -> None:
        twice = [("a", 0o644), ("a", 0o644), ("src/cheats.gd", 0o644)]
        causes = {
            "encrypted": LOCKED,
            "duplicate": zip_of(*twice),
            "method": make_zip(CHEATS).replace(b"\x14\0\0\0\x08\0", b"\x14\0\0\0\x62\0"),
            "unsafe name": zip_of(("../a", 0o644), twice[2]),
            "damaged": make_zip(CHEATS).replace(b"a.txt", b"b.txt", 1),
            "pak": make_pak({"../a": b"a", **CHEATS}),
            "pck 1": make_pck({"../a": b"a", **CHEATS}, 1),
            "pck 2": make_pck({"../a": b"a", **CHEATS}, 2),
        }
        for cause, package in causes.items():
            for old in {}, {"g": make_zip({"a.txt": b"old"})}:
                with self.subTest(cause=cause, added=not old):
                    self.assertEqual(
                        self.compared(old, {"g": package}, "--exclude", "cheats.gd"),
                        (['g: ships unopened, so "exclude cheats.gd" cannot hold back its '
                          'src/cheats.gd'], []))

    def test_inside_other_packages(self) -> None:
        for package, path in ((make_zip({"in.zip": LOCKED}), "g/in.zip"),
                              (nested(9), "g" + "/in.zip" * 8)):
            found, notes = self.compared({}, {"g": package}, "--exclude", "cheats.gd")
            self.assertEqual(([line.split(":")[0] for line in found], notes), ([path], []))

    def test_against_a_snapshot(self) -> None:
        self.tree("old", {"g": make_zip({})})
        self.tree("new", {"g": LOCKED})
        self.shipdiff("snapshot", "old", "-o", "list")
        self.assertRegex(self.said("list", "new", "--exclude", "*.gd")[0][0], "^g: ships unopened")

    def test_each_kind_of_pattern(self) -> None:
        for pattern, warned, noted in (
                ("*.gd", 1, 0), ("src/", 1, 0), ("**/src/*.gd", 1, 0), ("/d/**/cheats.gd", 1, 0),
                ("/*/*/src", 1, 0), ("/d/g/absent", 1, 0), ("/d/g/", 1, 0), ("g/", 1, 0),
                ("cheats.gd/", 0, 1), ("*.pdb", 0, 1), ("/d/*.txt", 0, 0), ("/e/*", 0, 0)):
            with self.subTest(pattern=pattern):
                found = self.compared({}, {"d/g": LOCKED, "d/x.txt": b"1", "e/y": b"2"},
                                      "--exclude", pattern)
                self.assertEqual(tuple(map(len, found)), (warned, noted), found)
                self.assertTrue(all("ships unopened" in line for line in found[0]), found)

    def test_without_a_directory_it_is_a_note(self) -> None:
        self.assertEqual(
            self.compared({}, {"g": make_zip(CHEATS)[:-30]}, "--exclude", "*.gd", "--exclude", "b"),
            ([], ['g: ships unopened, so "exclude *.gd" and 1 more cannot reach into it']))

    def test_a_path_through_an_unknown_format(self) -> None:
        self.assertEqual(self.compared({}, {"g": b"opaque"}, "--exclude", "g/cheats.gd"),
                         (['g: ships unopened, so "exclude g/cheats.gd" cannot reach into it'], []))

    def test_silence_where_the_rule_would_hold_nothing_back(self) -> None:
        new, rule = {"g": LOCKED, "x": b"x"}, ("--exclude", "cheats.gd")
        self.assertEqual(self.compared({"g": LOCKED}, new, *rule), ([], []))
        for later in ("--exclude", "/g"), ("--include", "/g"), ("--keep", "/g"):
            self.assertEqual(self.compared({}, new, *rule, *later), ([], []), later)
        self.assertEqual(self.compared({}, new, *rule, "--include", "*.gd")[0], [])

    def test_a_changed_object_of_a_bundle(self) -> None:
        old, new = ({"b": bundle([text("cheats", data), text("same", b"s")])}
                    for data in (b"1", b"2"))
        self.assertEqual(self.compared(old, new, "--exclude", "cheats"),
                         (['b: ships whole, as a Unity bundle does, so "exclude cheats" cannot '
                           'hold back its TextAsset/cheats'], []))
        self.assertEqual(self.compared(old, new, "--exclude", "same", "--exclude", "x"), ([], []))


class LossTest(SaidTest):
    MODES = {"both": 0o6755, "group": 0o2755, "held": 0o4755, "plain": 0o1755, "same": 0o4755,
             "user": 0o4755}

    def test_special_bits_of_files_that_ship(self) -> None:
        self.tree("old", {"same": b"same"}).joinpath("same").chmod(0o4755)
        for name, mode in self.MODES.items():
            self.tree("new", {name: name.encode()}).joinpath(name).chmod(mode)
        self.tree(".", {"new.zip": zip_of(*self.MODES.items())})
        for new in "new", "new.zip":
            self.assertEqual(
                [line.split(";")[0] for line in self.said("old", new, "--exclude", "held")[0]],
                ["both: a patch does not carry its setuid and setgid bits",
                 "group: a patch does not carry its setgid bit",
                 "user: a patch does not carry its setuid bit"])

    def test_a_member_keeps_its_bits_in_its_package(self) -> None:
        self.assertEqual(self.compared({}, {"p.zip": zip_of(("user", 0o4755))}), ([], []))

    def test_hard_links_within_the_tree(self) -> None:
        self.tree("old", {"a": b"a"})
        new = self.tree("new", {"a": b"a", "c": b"c"})
        os.link(new / "c", self.dir / "outside")
        self.assertEqual(self.said("old", "new"), ([], []))
        os.link(new / "a", new / "b")
        self.assertEqual(self.said("old", "new"),
                         ([], ["b: is a hard link to a, and players get separate copies"]))
        self.assertEqual(self.said("old", "new", "--exclude", "b"), ([], []))
        os.link(new / "c", new / "d")
        self.assertRegex(self.said("old", "new")[1][0], "^b: .*; 3 hard links ship in all$")
