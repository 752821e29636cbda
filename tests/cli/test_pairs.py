"""Deletes and adds that are one file, as --explain and --patch show them."""
import random
import subprocess

from support import ProgramTest, make_zip, needs, samples


def prose(seed: int, lines: int = 60) -> bytes:
    rng = random.Random(seed)
    return b"".join(rng.randbytes(20).hex().encode() + b"\n" for _ in range(lines))


def edited(text: bytes) -> bytes:
    return text + b"one more line\n"


class PairsTest(ProgramTest):
    def pairs(self, old: dict, new: dict) -> dict[str, str]:
        """From each paired delete to its add. Explaining must change no other field."""
        self.tree("old", old)
        self.tree("new", new)
        return self.pairs_of("old", "new")

    def pairs_of(self, *sides: object) -> dict[str, str]:
        rows = self.diff_records(*sides, "--explain")
        explaining = "pair", "summary", "cosmetic"
        self.assertEqual([{key: row[key] for key in row if key not in explaining}
                          for row in rows], self.diff_records(*sides))
        others = {row["path"]: row["pair"] for row in rows if "pair" in row}
        self.assertEqual(others, {other: path for path, other in others.items()})
        self.assertFalse([row for row in rows if "pair" in row and "cosmetic" in row])
        return {row["path"]: row["pair"] for row in rows
                if "pair" in row and row["action"] == "delete"}

    def patch(self, *options: str) -> str:
        return self.shipdiff("diff", "old", "new", "--patch", *options, status=1).stdout

    def test_names_that_differ_in_a_version_or_a_hash(self) -> None:
        names = {"core-3.9.8.jar": "core-3.10.0-rc1.jar", "libz.so.1": "libz.so.2",
                 "app.3f9a1c2e.js": "app.77b0d4e1.js", "sdk-1.2/notes": "sdk-1.3/notes"}
        self.assertEqual(self.pairs({name: b"old " + name.encode() for name in names},
                                    {name: b"new " + name.encode() for name in names.values()}),
                         names)

    def test_names_that_leave_doubt(self) -> None:
        old = ["level2.map", "a-1.0.jar", "a-2.0.jar", "3f9a1c2e5b.bundle", "notes-1.0.txt"]
        new = ["level3.map", "a-3.0.jar", "77b0d4e1c9.bundle", "notes-1.2.txt"]
        stays = {"notes-1.1.txt": b"one of a series"}
        self.assertEqual(self.pairs({**stays, **{name: name.encode() for name in old}},
                                    {**stays, **{name: name.encode() for name in new}}), {})

    def test_similar_content(self) -> None:
        self.assertEqual(self.pairs({"a": prose(1), "b": prose(2), "c": prose(3)},
                                    {"x/p": edited(prose(2)), "q": edited(prose(1)),
                                     "r": prose(4)}),
                         {"a": "q", "b": "x/p"})

    def test_two_equally_good_adds_leave_the_delete_alone(self) -> None:
        self.assertEqual(self.pairs({"a": prose(1)},
                                    {"b": prose(1) + b"b\n", "c": prose(1) + b"c\n"}), {})

    def test_a_licence_or_a_template_makes_no_pair(self) -> None:
        licence = b"/*\n" + prose(1) + b"*/\n"
        stays = {"stays.mat": prose(2) + prose(3, 5)}
        self.assertEqual(
            self.pairs({**stays, "a.c": licence + prose(4, 5), "a.mat": prose(2) + prose(5, 5)},
                       {**stays, "b.c": licence + prose(6, 5),
                        "b.mat": prose(2) + prose(7, 5)}), {})

    def test_a_renamed_series_needs_less_likeness_than_one_file(self) -> None:
        old = {f"map{n}": prose(n, 20) + prose(10 + n, 40) for n in range(1, 5)}
        new = {f"level{n}": prose(n, 20) + prose(20 + n, 40) for n in range(1, 4)}
        self.assertEqual(
            self.pairs({**old, "lone": prose(9, 20) + prose(30, 40)},
                       {**new, "level4": prose(31), "other": prose(9, 20) + prose(32, 40)}),
            {f"map{n}": f"level{n}" for n in range(1, 4)})

    def test_many_files_named_by_hash_pair_rightly(self) -> None:
        rng = random.Random(1)
        names = {f"{rng.randbytes(8).hex()}.js": f"{rng.randbytes(8).hex()}.js" for _ in range(300)}
        self.assertEqual(
            self.pairs({name: prose(0, 5) + prose(n, 20) for n, name in enumerate(names, 1)},
                       {name: prose(0, 5) + edited(prose(n, 20))
                        for n, name in enumerate(names.values(), 1)}), names)

    def test_members_pair_only_within_their_package(self) -> None:
        self.assertEqual(
            self.pairs({"a.zip": make_zip({"one": prose(1), "two": prose(2)})},
                       {"a.zip": make_zip({"uno": edited(prose(1))}), "dos": edited(prose(2))}),
            {"a.zip/one": "a.zip/uno"})

    def test_a_pair_is_not_cosmetic(self) -> None:
        self.assertEqual(self.pairs({"a-1.0.txt": b"a\nb\n"}, {"a-1.1.txt": b"a\r\nb\r\n"}),
                         {"a-1.0.txt": "a-1.1.txt"})

    def test_a_snapshot_pairs_by_name(self) -> None:
        self.tree("old", {"a-1.0.txt": b"old\n", "b": prose(1)})
        self.tree("new", {"a-1.1.txt": b"new\n", "c": edited(prose(1))})
        self.shipdiff("snapshot", "old", "-o", "old.snapshot")
        self.assertEqual(self.pairs_of("old.snapshot", "new"), {"a-1.0.txt": "a-1.1.txt"})

    def test_plain_lines_name_the_other_end_only_when_explained(self) -> None:
        self.pairs({"a": prose(1)}, {"b": edited(prose(1))})
        self.assertEqual(self.shipdiff("diff", "old", "new", status=1).stdout, "D\ta\nA\tb\n")
        self.assertRegex(self.shipdiff("diff", "old", "new", "--explain", status=1).stdout,
                         r"\AD\ta\t\+1 .* \(now b\)\nA\tb\t\+1 .* \(was a\)\n\Z")

    @needs("git")
    def test_git_applies_a_pair_as_a_rename(self) -> None:
        new = {"b": edited(prose(1))}
        self.pairs({"a": prose(1)}, new)
        patch = self.patch()
        self.assertIn("rename from a\nrename to b\n", patch)
        subprocess.run(["git", "apply"], input=patch.encode(), cwd=self.dir / "old", check=True)
        self.assert_tree("old", new)

    def test_the_patch_of_a_pair_with_one_end_held_is_the_other_end(self) -> None:
        self.pairs({"a-1.0": b"old\n"}, {"a-1.1": b"new\n"})
        patch = self.patch("--exclude", "a-1.0")
        self.assertIn("new file mode", patch)
        self.assertNotIn("a-1.0", patch)

    def test_the_patch_of_packages_has_the_members_that_differ(self) -> None:
        self.pairs({"a-1.0.jar": make_zip({"same": b"s\n", "edited": b"old\n", "gone": b"g\n"})},
                   {"a-1.1.jar": make_zip({"same": b"s\n", "edited": b"new\n", "fresh": b"f\n"})})
        patch = self.patch()
        for text in ("1 member changed, 1 added, 1 deleted", "--- a/a-1.0.jar/edited\n",
                     "+++ b/a-1.1.jar/edited\n", "-old\n+new\n", "+f\n", "-g\n"):
            self.assertIn(text, patch)
        self.assertNotIn("same", patch)

    def test_real_bundles_named_by_hash(self) -> None:
        root = samples("engines/yooasset")
        self.assertEqual(self.pairs_of(root / "old", root / "new"),
                         {"6441e3ecf47d042198f0bed2f4426858.bundle":
                          "7474b8bad945e10c974ad0dfa344eb1f.bundle"})
