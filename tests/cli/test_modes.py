"""Builds that state no modes leave the install's executable bit alone, and others do not."""
import io
import json
import zipfile

from patching import PatchTest, noise
from support import Executable, make_zip

FORMS = ((), ("--compact",))


def windows_zip(files, unix=()) -> bytes:
    """A zip in which only the names in `unix` have a mode, which is 644."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            info.create_system = 3 if name in unix else 0
            info.external_attr = 0o100644 << 16 if name in unix else 0x20
            archive.writestr(info, data)
    return out.getvalue()


def executable(files):
    return {name: Executable(data) for name, data in files.items()}


class ModeTest(PatchTest):
    def build_zips(self, old: bytes, new: bytes, *options):
        self.tree(".", {"old.zip": old, "new.zip": new})
        return self.shipdiff("build", "old.zip", "new.zip", "-o", "patch", "--overwrite", *options)

    def test_the_bit_of_the_install_stays(self) -> None:
        big = noise(200_000)
        old = {"game.sh": b"1", "forced": b"f", "a.jar": make_zip({"big": big, "x": b"1"}),
               "from/run": b"moved", "twin": b"t1"}
        new = {"game.sh": b"2", "forced": b"f", "a.jar": make_zip({"big": big, "x": b"2"}),
               "to/start": b"moved", "twin": b"2"}
        for form in FORMS:
            with self.subTest(form=form):
                self.build_zips(windows_zip(old), windows_zip(new), "--force", "forced", *form)
                if not form:
                    self.element("PackageActions")
                self.assertEqual(self.apply(executable(old)), executable(new))
                self.assertEqual(self.apply(old), new)

    def test_a_repeated_apply_leaves_a_bit_that_was_set_since(self) -> None:
        new = {"game.sh": b"2", "added": b"a"}
        for form in FORMS:
            with self.subTest(form=form):
                self.build_zips(windows_zip({"game.sh": b"1"}), windows_zip(new), *form)
                self.fresh("install", executable(new))
                applied = self.shipdiff("apply", "patch", "install")
                self.assertIn("already up to date", applied.stdout)
                self.assert_tree("install", executable(new))

    def test_equal_files_that_move_each_keep_their_own_bit(self) -> None:
        old, new = ({f"{folder}/{name}": b"same" for name in "abc"} for folder in "xy")
        for form in FORMS:
            with self.subTest(form=form):
                self.build_zips(windows_zip(old), windows_zip(new), *form)
                self.assertEqual(self.apply({**old, "x/b": Executable(b"same")}),
                                 {**new, "y/b": Executable(b"same")})

    def test_a_mode_that_either_side_states_holds(self) -> None:
        old, new = ({name: data + name.encode() for name in ("neither", "old", "new", "both")}
                    for data in (b"1", b"2"))
        for form in FORMS:
            with self.subTest(form=form):
                self.build_zips(windows_zip(old, ("old", "both")),
                                windows_zip(new, ("new", "both")), *form)
                self.assertEqual(self.apply(executable(old)),
                                 {**new, "neither": Executable(new["neither"])})

    def test_an_executable_that_becomes_plain_loses_the_bit(self) -> None:
        old, new = executable({"edited": b"1", "same": b"s"}), {"edited": b"2", "same": b"s"}
        for form in FORMS:
            with self.subTest(form=form):
                self.build_zips(make_zip(old), make_zip(new), *form)
                self.assertEqual(self.apply(old), new)

    def test_only_a_script_that_needs_it_has_the_namespace(self) -> None:
        self.build_zips(make_zip({"a": b"1"}), make_zip({"a": b"2"}))
        self.assertNotIn("shipdiff", (self.dir / "patch/update.xml").read_text())
        self.build_zips(windows_zip({"a": b"1"}), windows_zip({"a": b"2"}))
        self.assertEqual(self.element("Replace").get("{urn:shipdiff:extension}KeepMode"), "true")
        self.assertEqual(self.plain_update(executable({"a": b"1"})), executable({"a": b"2"}))

    def test_show_tells_of_no_change_to_the_bit(self) -> None:
        self.build_zips(windows_zip({"a": b"1"}), windows_zip({"a": b"2"}))
        self.fresh("install", executable({"a": b"1"}))
        shown = self.shipdiff("show", "patch", "--old", "install", "--json").stdout
        self.assertEqual([row.get("executable") for row in map(json.loads, shown.splitlines())],
                         [None])

    def test_a_shipped_snapshot_states_no_modes_either(self) -> None:
        self.tree(".", {f"{n}.zip": windows_zip({"a": b"a%d" % n, "held": b"h%d" % n})
                        for n in (1, 2, 3)})
        self.shipdiff("snapshot", "1.zip", "-o", "1.xml")
        first = self.shipdiff("build", "1.xml", "2.zip", "-o", "first", "--exclude", "held",
                              "--shipped", "2.xml")
        self.assertNotIn("states no modes", first.stderr)
        self.shipdiff("build", "2.xml", "3.zip", "-o", "patch")
        self.assertEqual(self.apply(executable({"a": b"a2", "held": b"h1"})),
                         executable({"a": b"a3", "held": b"h3"}))

    def test_a_shipped_folder_is_said_to_state_modes(self) -> None:
        built = self.build_zips(windows_zip({"a": b"1"}), windows_zip({"a": b"2"}),
                                "--shipped", "s")
        self.assertIn("new.zip states no modes, but the folder s does", built.stderr)
