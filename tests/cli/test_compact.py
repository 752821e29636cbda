"""build --compact at both levels: what a patch costs, what it may use as a base, and its refusals."""
import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

from compacting import LEVELS, CompactTest, edited, make_gzip, make_png, prose
from patching import noise
from support import EMPTY_FOLDER, Executable, Link, make_zip

# Each is far more than a patch that finds its base may cost.
A, B, C = (noise(40_000, seed) for seed in (1, 2, 3))
TEXT = prose(100_000)
SMALL = 1000

OLD = {"game": Executable(A), "audio/a.ogg": B, "gone": b"gone", "run": b"#!\n", "link": Link("a"),
       "ui.zip": make_zip({"a.txt": TEXT, "b.txt": b"b"}), "was-empty": EMPTY_FOLDER}
NEW = {"game": Executable(edited(A)), "sound/a.ogg": B, "added": b"added", "link": Link("b"),
       "run": Executable(b"#!\n"), "ui.zip": make_zip({"a.txt": edited(TEXT), "c.txt": b"c"}),
       "saves": EMPTY_FOLDER}
WRAPPERS = {"zip": lambda data: make_zip({"same": C, "text": data}), "png": make_png, "gz": make_gzip}


class Sizes:
    def test_renamed_and_changed_files_find_their_bases(self) -> None:
        self.assert_costs_under(SMALL, {"c1m1.wad": A, "js/app-3f9a.js": B, "other": C},
                                {"maps/e1m1.wad": edited(A), "main-77c0.js": edited(B), "other": C})

    def test_a_file_joined_from_two(self) -> None:
        self.assert_costs_under(SMALL, {"a": A, "b": B}, {"both": B[99:] + A[:-99]})

    def test_moves_swaps_and_copies(self) -> None:
        cases = {"move": ({"a": A}, {"deep/b": A}),
                 "swap": ({"a": A, "b": B}, {"a": B, "b": A}),
                 "copies of a moved file": ({"a": A}, {"b": A, "c": Executable(A)}),
                 "copy of an unchanged file": ({"a": A}, {"a": A, "b": A})}
        for name, (old, new) in cases.items():
            with self.subTest(name):
                self.assert_costs_under(400, old, new)

    def test_equal_new_files_are_stored_once(self) -> None:
        self.assert_costs_under(len(A) + SMALL, {}, {"a": A, "b": A, "c/d": A})

    def test_changes_inside_renamed_compressed_files(self) -> None:
        for kind, wrap in WRAPPERS.items():
            with self.subTest(kind):
                self.assert_costs_under(SMALL, {f"a-1.0.{kind}": wrap(TEXT)},
                                        {f"a-1.1.{kind}": wrap(edited(TEXT))})

    def test_a_png_in_a_zip(self) -> None:
        old, new = ({"p.pk3": make_zip({"a.png": make_png(data)})} for data in (TEXT, edited(TEXT)))
        self.assert_costs_under(SMALL, old, new)

    def test_a_unity_bundle(self) -> None:
        trees = []
        for data in TEXT, edited(TEXT):
            self.tree("Assets", {"a.txt": data})
            self.shipdiff("bundles", "pack", "out", "--platform", "Mac", "--from", "Assets")
            trees.append({"a.bundle": (self.dir / "out/Mac/Assets.a.assetbundle").read_bytes()})
        self.assertLess(len(trees[0]["a.bundle"]), len(TEXT))
        self.assert_costs_under(SMALL, *trees)

    def test_long_nearly_equal_and_repeated_runs(self) -> None:
        size = 1 << 20
        for name, unit in (("zeros", b"\0"), ("short", b"abc"), ("long", noise(4096))):
            with self.subTest(name):
                old = unit * (size // len(unit))
                new = bytearray(b"start" + old + old[:size // 2])
                new[::100_003] = noise(len(new[::100_003]))
                self.assert_costs_under(2 * SMALL, {"a": old}, {"a": bytes(new)})

    def test_a_table_whose_every_entry_shifts(self) -> None:
        old = noise(200_000)
        new = bytearray(old)
        new[::16] = bytes((byte + 8) % 256 for byte in old[::16])
        self.assert_costs_under(len(old) // 50, {"a": old}, {"a": bytes(new)})

    def test_what_only_looks_compressed(self) -> None:
        old = {f"a.{kind}": wrap(TEXT[:5000]) for kind, wrap in WRAPPERS.items()}
        new = {f"{name}.{damage}": data for name, good in old.items() for damage, data in {
            "cut": good[:-9], "head": good[:12], "tail": good + b"tail", "twice": good * 2,
            "altered": good[:-300] + b"??" + good[-298:]}.items()}
        self.round_trip(old, new)
        self.round_trip(new, old)

    def test_nothing_and_empty_files(self) -> None:
        for old, new in (({}, {}), ({"a": A}, {}), ({"a": A, "b": b""}, {"a": b"", "b": b"b"})):
            self.assert_costs_under(400, old, new)


class LongLiterals(CompactTest):
    def test_halves_that_are_packed_at_once_read_as_one_stream(self) -> None:
        half = 1_100_000
        self.assert_costs_under(half * 3 // 2, {}, {"new": prose(half) + noise(half + 1, 4)})
        self.assert_costs_under(2 * half + SMALL, {}, {"new": noise(2 * half, 5)})


class Bases:
    def test_a_forced_file_is_never_a_base(self) -> None:
        new = {"a": edited(A), "like-a": A[9:], "was-a": A}
        self.build({"a": A}, new, "--force", "/a")
        for install in {"a": B}, {}:
            self.assertEqual(self.apply(install), new)

    def test_a_forced_delete_is_never_a_base(self) -> None:
        new = {"like-a": A[9:], "was-a": A}
        self.build({"a": A}, new, "--force", "/a")
        self.assertEqual(self.apply({"a": B}), new)

    def test_a_player_owned_file_is_never_a_base(self) -> None:
        added = {"copy": A, "similar": edited(A)}
        for name, owned in (("same", {"save": A}), ("changed", {"save": A[9:]}), ("gone", {})):
            with self.subTest(name):
                self.build({"save": A}, {**owned, **added}, "--keep", "/save")
                self.assertEqual(self.apply({"save": B}), {"save": B, **added})

    def test_a_forced_file_repairs_an_updated_install(self) -> None:
        new = {"a": edited(A), "b": B, "c": A[9:]}
        self.build({"a": A, "b": B}, new, "--force", "/b")
        self.assertEqual(self.apply({**new, "b": b"damaged"}), new)

    def test_a_kept_file_is_added_to_an_updated_install(self) -> None:
        new = {"a": edited(A), "save": A[9:]}
        self.build({"a": A}, new, "--keep", "/save")
        self.assertEqual(self.apply({"a": new["a"]}), new)

    def test_a_wrong_base_is_named(self) -> None:
        old = {"changed.bin": A, "renamed.bin": B, "copied.bin": C}
        self.build(old, {"changed.bin": edited(A), "new-name": edited(B), "copied.bin": C, "copy": C})
        for name, data in old.items():
            others = {other: old[other] for other in old if other != name}
            for install in {**others, name: data[:-1] + bytes([data[-1] ^ 1])}, \
                    {**others, name: Link("changed.bin")}, others:
                with self.subTest(name, present=name in install):
                    message = self.refused(install)
                    self.assertEqual([path for path in old if path in message], [name])

    def test_a_snapshot_has_no_bases(self) -> None:
        self.tree("old", OLD)
        self.tree("new", NEW)
        self.shipdiff("snapshot", "old", "-o", "snapshot")
        self.assertIn("whole", self.shipdiff("build", "snapshot", "new", "-o", "patch",
                                             self.level).stderr)
        self.assertEqual(self.apply(OLD), NEW)
        self.assertIn("game", self.refused({**OLD, "game": Executable(B)}))


class Commands:
    def test_the_players_zlib_compresses_differently_from_format_1s(self) -> None:
        player = self.with_other_zlib()
        for kind, wrap in WRAPPERS.items():
            with self.subTest(kind):
                old, new = ({f"a.{kind}": wrap(data)} for data in (TEXT, edited(TEXT)))
                self.build(old, new, "--format", "1")
                self.fresh("install", old)
                result = self.shipdiff("apply", "patch", "install", env=player, status=2)
                self.assertRegex(result.stderr, f"a.{kind}.*--no-recompress")
                self.assert_tree("install", old)
                self.build(old, new, "--format", "1", "--no-recompress")
                self.shipdiff("apply", "patch", "install", env=player)
                self.assert_tree("install", new)

    def test_no_recompress_still_spares_unchanged_members(self) -> None:
        old, new = ({name: make_zip({"same": TEXT, "text": name.encode() * 9})} for name in "ab")
        self.assert_costs_under(SMALL, old, new, "--no-recompress")

    def test_every_truncation_and_altered_byte_changes_nothing(self) -> None:
        old = {"a": A[:300], "gone": b"gone"}
        self.build(old, {"a": edited(A[:300]), "b": b"added"})
        self.fresh("install", old)
        good = self.patch()
        damaged = {"longer": good + b"\0", **{f"cut at {at}": good[:at] for at in range(len(good))}}
        for at, byte in enumerate(good):
            damaged[f"altered at {at}"] = good[:at] + bytes([byte ^ 1 << at % 8]) + good[at + 1:]

        def attempt(name: str) -> None:
            install = self.tree(f"install {name}", old)
            (self.dir / name).write_bytes(damaged[name])
            self.assertIn(name, self.shipdiff("apply", name, install, status=2).stderr)
            self.assert_tree(install, old)

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(attempt, damaged))

    def test_the_bytes_do_not_depend_on_jobs(self) -> None:
        old = {**OLD, **{f"{number}.gz": make_gzip(prose(50_000, number)) for number in range(8)}}
        new = {**NEW, **{f"{number}.txt": edited(prose(50_000, number)) for number in range(9)}}
        self.build(old, new, "--jobs", 1)
        for jobs in 2, 7:
            self.shipdiff("build", "old", "new", "-o", jobs, self.level, "--jobs", jobs)
            self.assertTrue((self.dir / str(jobs)).read_bytes() == self.patch(), f"--jobs {jobs}")
            self.fresh("install", old)
            self.shipdiff("apply", "patch", "install", "--jobs", jobs)
            self.assert_tree("install", new)

    def test_dry_run_repeat_and_rollback(self) -> None:
        self.build(OLD, NEW)
        self.fresh("install", OLD)
        self.shipdiff("apply", "patch", "install", "--dry-run")
        self.assert_tree("install", OLD)
        for _ in range(2):
            self.shipdiff("apply", "patch", "install", "--keep-backup")
        self.shipdiff("rollback", "install")
        self.assert_tree("install", OLD)

    def test_show_lists_the_changed_files(self) -> None:
        def files(*arguments: str, status: int = 0) -> list[tuple[str, str, str]]:
            output = self.shipdiff(*arguments, "--json", status=status).stdout
            lines = map(json.loads, output.splitlines())
            return [(line["action"], line["path"], line.get("from")) for line in lines
                    if "package" not in line]

        self.build(OLD, NEW)
        expected = files("diff", "old", "new", status=1)
        self.assertIn(("move", "sound/a.ogg", "audio/a.ogg"), expected)
        self.assertEqual(files("show", "patch"), expected)
        self.assertEqual(files("show", "patch", "--old", "old"), expected)
        self.assertRegex(self.shipdiff("show", "patch", "--stat").stdout,
                         rf"old -> new: .* patch {len(self.patch())}\b")

    def test_signing(self) -> None:
        if not shutil.which("minisign"):
            self.skipTest("minisign is not installed")

        def minisign(*arguments: str) -> None:
            subprocess.run(["minisign", *arguments], cwd=self.dir, check=True, capture_output=True)

        minisign("-G", "-W", "-p", "pub", "-s", "key")
        self.build(OLD, NEW, "--sign", "key")
        minisign("-V", "-p", "pub", "-m", "patch")
        self.shipdiff("build", "old", "new", "-o", "other", self.level, "--exclude", "/added")
        self.fresh("install", OLD)
        for cause in "not signed", "does not match its signature":
            result = self.shipdiff("apply", "other", "install", "--key", "pub", status=2)
            self.assertIn(f"other: {cause}", result.stderr)
            self.assert_tree("install", OLD)
            shutil.copy(self.dir / "patch.minisig", self.dir / "other.minisig")
        self.shipdiff("apply", "patch", "install", "--key", "pub")
        self.assert_tree("install", NEW)
        self.shipdiff("build", "old", "new", "-o", "patch", self.level, "--overwrite")
        self.assertFalse((self.dir / "patch.minisig").exists())

    def test_overwrite_replaces_a_patch_of_either_form_and_nothing_else(self) -> None:
        self.build(OLD, NEW)
        first, build = self.patch(), ("build", "old", "new", "-o")
        self.assertIn("--overwrite", self.shipdiff(*build, "patch", self.level, status=2).stderr)
        self.shipdiff(*build, "patch", self.level, "--overwrite", "--new-version", "2")
        self.assertNotEqual(self.patch(), first)
        self.shipdiff(*build, "patch", "--overwrite")
        self.assertEqual(self.script().tag, "VersionCompare")
        self.shipdiff(*build, "patch", self.level, "--overwrite")
        self.assertEqual(self.patch(), first)
        (self.dir / "notes").write_bytes(b"not a patch")
        self.shipdiff(*build, "notes", self.level, "--overwrite", status=2)
        self.assertEqual((self.dir / "notes").read_bytes(), b"not a patch")
        self.assertEqual(sorted(os.listdir(self.dir)), ["new", "notes", "old", "patch"])


for form, level in LEVELS.items():
    for tests in Sizes, Bases, Commands:
        globals()[form + tests.__name__] = type(form + tests.__name__, (tests, CompactTest),
                                                {"level": level})
