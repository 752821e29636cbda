"""bundles pack: which bundles it writes, under which names, and what it refuses."""
import os
import random
import resource
import shutil

from support import Link, ProgramTest, read_tree, samples

RESOURCES = "game/Assets/Resources"


def bundle(stem: str) -> str:
    return f"Assets.Resources.{stem}.assetbundle"


class PackTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.folder = self.dir / "out/Android"

    def pack(self, *options, source=RESOURCES, root="out", **run):
        return self.shipdiff("bundles", "pack", root, "--platform", "Android", "--from", source,
                             *options, **run)

    def names(self):
        return sorted(path.name for path in self.folder.glob("*") if "draft" in path.name
                      or (path.is_file() and path.suffix == ".assetbundle"))

    def identities(self):
        found = {name: (self.folder / name).stat() for name in self.names()}
        return {name: (status.st_ino, status.st_mtime_ns) for name, status in found.items()}

    def assert_refused(self, *words, options=(), **where):
        before = self.identities()
        message = self.pack(*options, status=2, **where).stderr
        for word in words:
            self.assertIn(word, message)
        self.assertEqual(self.identities(), before)

    def test_names_run_from_the_assets_folder(self):
        self.tree(RESOURCES, {"Pet/Empty.png": b"", "a.b.txt": b"1", "v1.2/LICENSE": b"2",
                              "猫 & <dog>.txt": b"3"})
        expected = [bundle(stem) for stem in ("Pet.Empty", "a.b", "v1.2.LICENSE", "猫 & <dog>")]
        for source, cwd in [(RESOURCES, "."), (RESOURCES + "//", "."), ("game", "."),
                            ("game/Assets", "."), (".", RESOURCES), ("..", RESOURCES + "/Pet")]:
            with self.subTest(source):
                self.pack(source=source, root=self.dir / "out", cwd=self.dir / cwd)
                self.assertEqual(self.names(), expected)

    def test_the_projects_assets_folder_wins_over_others(self):
        self.tree("Assets/game", {"Assets/Kit/Assets/a.txt": b"1", "ProjectSettings/x": b""})
        self.pack(source="Assets/game/Assets/Kit/Assets")
        self.assertEqual(self.names(), ["Assets.Kit.Assets.a.assetbundle"])

    def test_without_assets_names_run_from_the_folders_own(self):
        self.tree("data/tables", {"en/items.csv": b"1"})
        self.pack(source="data/tables/")
        self.assertEqual(self.names(), ["tables.en.items.assetbundle"])

    def test_skips_what_unity_ignores_and_follows_symlinks(self):
        self.tree("shared", {"b.txt": b"2"})
        self.tree(RESOURCES, {"a.txt": b"1", "a.txt.meta": b"", "B.META": b"", ".DS_Store": b"",
                              ".git/x": b"", "Samples~/x.txt": b"", "a.txt~": b"", "c.tmp": b"",
                              "linked": Link("../../../shared")})
        self.pack()
        self.assertEqual(self.names(), [bundle("a"), bundle("linked.b")])

    def test_excludes_are_gitignore_patterns(self):
        stems = ["a", "raw.a", "ui.a", "ui.deep.raw.b", "ui.raw"]
        self.tree(RESOURCES, {"a.txt": b"", "raw/a.psd": b"", "ui/a.txt": b"",
                              "ui/deep/raw/b.psd": b"", "ui/raw": b""})
        for pattern, gone in {"*.psd": {"raw.a", "ui.deep.raw.b"}, "/a.txt": {"a"},
                              "a.txt": {"a", "ui.a"}, "raw/": {"raw.a", "ui.deep.raw.b"},
                              "ui/**/raw": {"ui.deep.raw.b", "ui.raw"}, "**/a.txt": {"a", "ui.a"},
                              "ui/**": set(stems[2:]), "deep/raw": set()}.items():
            with self.subTest(pattern):
                shutil.rmtree(self.folder, ignore_errors=True)
                self.pack("--exclude", pattern)
                self.assertEqual(self.names(), [bundle(s) for s in stems if s not in gone])

    def test_rewrites_only_what_changed_and_reports_it(self):
        self.tree(RESOURCES, {"same.txt": b"1", "edit.txt": b"2", "gone.txt": b"3"})
        self.tree("out/Android", {"Assets.Other.x.assetbundle": b"from elsewhere"})
        self.pack()
        before = self.identities()
        self.tree(RESOURCES, {"same.txt": b"1", "edit.txt": b"4", "new.txt": b"5"})
        (self.dir / RESOURCES / "gone.txt").unlink()
        output = self.pack().stdout
        for line in [f"rewrote {bundle('edit')}", f"added {bundle('new')}",
                     f"kept {bundle('gone')}",
                     "1 added, 1 rewritten, 1 unchanged, 1 without a resource"]:
            self.assertIn(line, output)
        after = self.identities()
        self.assertEqual([name for name in before if after[name] != before[name]], [bundle("edit")])

    def test_bytes_depend_on_neither_place_nor_threads(self):
        files = {"noise.bin": random.Random(1).randbytes(300_000), "empty.txt": b""}
        self.tree(RESOURCES, files)
        self.tree("elsewhere/Assets/Resources", files)
        self.pack("--jobs", "1")
        self.pack("--jobs", "4", source="elsewhere/Assets/Resources", root="again")
        self.assertEqual(read_tree(self.dir / "again"), read_tree(self.dir / "out"))
        self.assertIn("2 unchanged", self.pack().stdout)

    def test_unity_picks_the_profile(self):
        self.tree(RESOURCES, {"a.txt": b"1"})
        for options, start in [((), b"\x075.x.x\x002019.4.24f1\0"),
                               (("--unity", "2022.3.10f1"), b"\x085.x.x\x002022.3.10f1\0"),
                               (("--unity", "2017.4"), b"\x065.x.x\x002017.4.0f1\0")]:
            self.pack(*options)
            written = (self.folder / bundle("a")).read_bytes()
            self.assertEqual(written[:11 + len(start)], b"UnityFS\0\0\0\0" + start)
        self.assert_refused("cannot load UnityFS", options=("--unity", "4.7"))

    def test_refuses_resources_that_can_have_no_bundle(self):
        for files, words in [({"b.png": b"", "b.txt": b""}, ("b.png", "b.txt", bundle("b"))),
                             ({"b/c.txt": b"", "b.c.txt": b""}, ("both become",)),
                             ({"É.txt": b"", "é.txt": b""}, ("letter case",)),
                             ({"b\x01.txt": b""}, ("cannot carry",)),
                             ({os.fsdecode(b"\xff.txt"): b""}, ("cannot carry",)),
                             ({"b\\c.txt": b""}, ("cannot carry",)),
                             ({"b" * 240: b""}, ("longer than",)),
                             ({"b": Link("nowhere")}, ("leads nowhere",)),
                             ({"b": Link(".")}, ("holds it",)),
                             ({"b": Link("../../../out")}, ("overlaps",))]:
            with self.subTest(words):
                shutil.rmtree(self.dir / "game", ignore_errors=True)
                self.tree(RESOURCES, {"a.txt": b"1", **files})
                self.assert_refused(*words)

    def test_refuses_a_fifo(self):
        os.mkfifo(self.tree(RESOURCES, {"a.txt": b"1"}) / "pipe")
        self.assert_refused("pipe: not a regular file")

    def test_a_full_disk_leaves_every_bundle_and_no_draft(self):
        self.tree(RESOURCES, {"a.txt": b"1", "b.bin": b"2"})
        self.pack()
        self.tree(RESOURCES, {"a.txt": b"3", "b.bin": random.Random(1).randbytes(100_000)})
        self.assert_refused(bundle("b"), "too large", preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (50_000, 50_000)))

    def test_the_drafts_of_a_killed_pack_go_with_the_next(self):
        self.tree(RESOURCES, {"a.txt": b"1"})
        self.tree("out/Android", {".shipdiff-draft-1/.shipdiff-draft-2": b"x",
                                  ".shipdiff-draft-3": b"x"})
        self.pack()
        self.assertEqual(self.names(), [bundle("a")])

    def test_refuses_a_file_past_the_limit(self):
        os.truncate(self.tree(RESOURCES, {"a.txt": b"", "film.mp4": b""}) / "film.mp4", 1 << 31)
        self.assert_refused("film.mp4", "2047 MiB")

    def test_refuses_a_folder_that_is_missing_or_overlaps(self):
        self.tree(RESOURCES, {"a.txt": b"1"})
        self.assert_refused("nothing", source="nothing")
        self.assert_refused("not a folder", source=RESOURCES + "/a.txt")
        self.assert_refused("overlaps", root=RESOURCES + "/new/out")
        self.assert_tree(RESOURCES, {"a.txt": b"1"})
        self.tree("out/Android/raw", {"a.txt": b"1"})
        self.assert_refused("overlaps", source="out/Android/raw")

    def test_refuses_a_bundle_that_differs_in_letter_case(self):
        folder = self.tree(RESOURCES, {"Logo.png": b"1"})
        self.pack()
        (folder / "Logo.png").rename(folder / "logo.png")
        self.assert_refused(bundle("Logo"), bundle("logo"))

    def test_does_not_overwrite_what_it_does_not_understand(self):
        self.tree(RESOURCES, {"b.txt": b"1"})
        self.pack()
        whole = (self.folder / bundle("b")).read_bytes()
        self.tree(RESOURCES, {"a.txt": b"2"})
        for content in (b"", b"no bundle", whole[:-20]):
            self.tree("out/Android", {bundle("b"): content})
            self.assert_refused(bundle("b"), "not overwritten")

    def test_overwrites_an_editors_bundle_only_if_it_holds_one_text_asset(self):
        real = samples("bundles")
        self.tree(RESOURCES, {"a.txt": b"1", "b.txt": b"2"})
        for name in ("u2022.3-lz4hc-6blocks-texture", "u2022.3-lz4hc-13texts-old",
                     "u2017.4-lzma-manifest", "u5.3-web6-lzma-scene"):
            self.tree("out/Android", {bundle("b"): (real / f"{name}.bundle").read_bytes()})
            self.assert_refused(bundle("b"), "not overwritten")
        self.tree("out/Android", {bundle("b"): (real / "u2019.3-lz4hc-text.bundle").read_bytes()})
        self.assertIn(f"rewrote {bundle('b')}", self.pack().stdout)
