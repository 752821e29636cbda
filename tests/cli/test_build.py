"""`build` in the folder form, and `apply` of what it wrote."""
import os
import signal
import subprocess
from hashlib import sha256

from faults import HOOKED_PROGRAM
from patching import PatchTest
from support import EMPTY_FOLDER, TIMEOUT_SECONDS, Executable, Link, make_zip, read_tree

OLD = {"game.xml": b"one", "sky/old.jpg": b"jpg", "same.dll": b"same"}
NEW = {"game.xml": b"two", "sky/cloud.png": b"png", "same.dll": b"same"}


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


class ScriptTest(PatchTest):
    def test_plain_vocabulary(self) -> None:
        self.build(OLD, NEW, "--old-version", "1.0", "--new-version", "1.1 <&>")
        script = self.script()
        self.assertEqual((script.tag, script.attrib), ("VersionCompare", {"Format": "1"}))
        self.assertEqual([child.tag for child in script], ["Version", "Resource", "UpdateActions"])
        self.assertEqual(self.element("Version").attrib, {"Old": "1.0", "New": "1.1 <&>"})
        self.assertEqual(self.element("Resource").attrib, {"Path": "./Resource/"})
        self.assertEqual([(action.tag, action.attrib) for action in self.element("FileActions")], [
            ("Add", {"From": "0.dat", "To": "sky/cloud.png", "NewHash": digest(b"png")}),
            ("Delete", {"Where": "sky/old.jpg", "OldHash": digest(b"jpg")}),
            ("Replace", {"From": "1.dat", "ToReplace": "game.xml", "OldHash": digest(b"one"),
                         "NewHash": digest(b"two")}),
        ])
        self.assertEqual(self.payloads(), {"0.dat": b"png", "1.dat": b"two"})

    def test_versions_default_to_the_names_of_the_trees(self) -> None:
        self.shipdiff("build", self.tree("v/1.0", OLD), f"{self.tree('v/1.1', NEW)}/", "-o", "patch")
        self.assertEqual(self.element("Version").attrib, {"Old": "1.0", "New": "1.1"})

    def test_a_move_is_an_add_and_a_delete(self) -> None:
        self.round_trip({"a": b"moved"}, {"z/b": b"moved"})
        self.assertEqual(self.file_actions(), [("Add", "z/b"), ("Delete", "a")])

    def test_a_delete_that_clears_the_way_comes_first(self) -> None:
        for gone, added in ("x", "x/a"), ("x/a", "x"), ("Logo.png", "logo.png"), ("Art/a", "art/a"):
            with self.subTest(gone=gone, added=added):
                self.round_trip({gone: b"1", "b": b"2"}, {added: b"3"})
                self.assertEqual(self.file_actions(), [("Delete", gone), ("Add", added), ("Delete", "b")])

    def test_the_rest_of_the_vocabulary(self) -> None:
        old = {"gone": EMPTY_FOLDER, "tool": b"sh"}
        new = {"made": EMPTY_FOLDER, "tool": Executable(b"sh"), "link": Link("tool"),
               "game": Executable(b"elf")}
        self.round_trip(old, new)
        self.assertEqual(self.element("Folder").attrib, {"To": "made"})
        self.assertEqual(self.element("DeleteFolder").attrib, {"Where": "gone"})
        self.assertEqual(self.element("Link").attrib, {"To": "link", "Target": "tool"})
        self.assertEqual(self.element("Mode").get("Executable"), "true")
        self.assertEqual(self.element("Add").get("Executable"), "true")
        self.assertEqual(list(self.payloads().values()), [b"elf"])

    def test_build_says_when_a_plain_updater_is_not_enough(self) -> None:
        self.assertNotIn("updater", self.build(OLD, NEW).stderr)
        self.assertIn("updater", self.build({}, {"link": Link("x")}).stderr)

    def test_only_names_that_xml_cannot_carry_are_encoded(self) -> None:
        for name, encoded in [("a\udcff", True), ("a\x01", True), ("a\nb", True), ("a\\b", True),
                              (" a", True), ("a ", True), ("a b%41<&\"é", False)]:
            with self.subTest(name=name):
                self.round_trip({}, {name: b"x"})
                add = self.element("Add")
                self.assertEqual(add.get("Encoded"), "true" if encoded else None)
                self.assertEqual(add.get("To") != name, encoded)

    def test_equal_payloads_are_stored_once(self) -> None:
        self.round_trip({"c": b"old"}, {"a": b"twin", "b": b"twin", "c": b"twin"})
        self.assertEqual(list(self.payloads().values()), [b"twin"])

    def test_a_plain_updater_reaches_the_same_files(self) -> None:
        old = {**OLD, "was-file": b"1", "was-folder/a": b"2", "from": b"moved", "p": b"P", "q": b"Q"}
        new = {**NEW, "was-file/a": b"3", "was-folder": b"4", "to/é &": b"moved", "p": b"Q", "q": b"P"}
        self.round_trip(old, new)
        self.assertEqual(self.plain_update(old), new)

    def test_equal_trees_give_a_patch_that_does_nothing(self) -> None:
        self.round_trip(OLD, OLD)
        self.assertEqual((self.file_actions(), self.payloads()), ([], {}))

    def test_times_and_other_mode_bits_decide_nothing(self) -> None:
        self.build(OLD, NEW)
        for side in "old", "new":
            os.utime(self.dir / side / "game.xml", (1, 1))
        (self.dir / "new/same.dll").chmod(0o600)
        self.shipdiff("build", "old", "new", "-o", "again", env={**self.env, "LC_ALL": "C"})
        self.assert_tree("again", read_tree(self.dir / "patch"))


class DecisionTest(PatchTest):
    def test_a_hotfix_ships_only_what_is_included(self) -> None:
        target = {**OLD, "game.xml": b"two"}
        self.round_trip(OLD, NEW, "--exclude", "*", "--include", "/game.xml", "--shipped", "shipped",
                        target=target)
        self.assert_tree("shipped", target)
        self.assertEqual(self.file_actions(), [("Replace", "game.xml")])

    def test_held_changes_without_shipped_earn_advice(self) -> None:
        self.assertIn("--shipped", self.build(OLD, NEW, "--exclude", "*.png").stderr)
        self.assertNotIn("--shipped", self.build(OLD, NEW).stderr)

    def test_a_forced_file_repairs_an_install(self) -> None:
        self.build(OLD, NEW, "--force", "/same.dll", "--force", "/sky/old.jpg")
        for damage in b"damaged", Link("game.xml"):
            with self.subTest(damage=damage):
                self.assertEqual(self.apply({**OLD, "same.dll": damage, "sky/old.jpg": b"?"}), NEW)
        self.assertEqual(self.apply({"game.xml": b"one"}), NEW)

    def test_decisions_that_collide_stop_the_write(self) -> None:
        result = self.build({"x/held": b"1"}, {"x": b"2"}, "--exclude", "/x/held", status=2)
        self.assertIn("x/held", result.stderr)
        self.assertEqual(sorted(os.listdir(self.dir)), ["new", "old"])


class OverwriteTest(PatchTest):
    def test_an_earlier_patch_is_replaced_only_on_request(self) -> None:
        self.build(OLD, NEW)
        first = read_tree(self.dir / "patch")
        second = ["build", "old", "new", "-o", "patch", "--exclude", "*.png"]
        self.assertIn("--overwrite", self.shipdiff(*second, status=2).stderr)
        self.assert_tree("patch", first)
        self.shipdiff(*second, "--overwrite")
        self.assertEqual(list(self.payloads().values()), [b"two"])
        self.assertEqual(sorted(os.listdir(self.dir)), ["new", "old", "patch"])

    def test_nothing_but_a_patch_is_replaced(self) -> None:
        self.build(OLD, NEW)
        precious = {"folder/notes.txt": b"mine", "file": b"mine"}
        self.tree("mine", precious)
        for output in "mine/folder", "mine/file":
            self.shipdiff("build", "old", "new", "-o", output, "--overwrite", status=2)
            self.shipdiff("build", "old", "new", "-o", "other", "--shipped", output, "--overwrite",
                          status=2)
        self.assert_tree("mine", precious)


class OutputTest(PatchTest):
    COMMAND = [HOOKED_PROGRAM, "build", "-j1", "old", "new", "-o", "out/patch", "--shipped", "out/tree"]

    def setUp(self) -> None:
        super().setUp()
        self.tree("old", {**OLD, "p.zip": make_zip({"m": b"1"})})
        self.tree("new", {**NEW, "p.zip": make_zip({"m": b"2"}), "link": Link("sky")})
        self.tree("out", {})

    def test_places_that_cannot_be_used(self) -> None:
        for places, message in [
            (["-o", "out/a", "--shipped", "out/a"], "need separate places"),
            (["-o", "out/a", "--shipped", "new/a"], "lies inside new, which is being compared"),
            (["-o", "out/missing/a"], "out/missing.*No such file"),
            (["-o", "out/" + "a" * 300], "File name too long"),
        ]:
            with self.subTest(message):
                self.assertRegex(self.shipdiff("build", "old", "new", *places, status=2).stderr, message)
                self.assert_tree("out", {})

    def test_a_full_disk_at_any_write_leaves_all_as_it_was(self) -> None:
        def build(form: list[str], **fault: str) -> "subprocess.CompletedProcess[str]":
            self.fresh("out", earlier)
            return subprocess.run([*self.COMMAND, "--overwrite", *form], cwd=self.dir, check=False,
                                  env={**self.env, **fault}, capture_output=True, text=True,
                                  timeout=TIMEOUT_SECONDS)

        self.shipdiff("build", "new", "old", "-o", "out/patch")
        earlier = read_tree(self.dir / "out")
        for form in [], ["--compact"]:
            log = self.dir / f"calls{len(form)}"
            self.assertEqual(build(form, FAULT_LOG=str(log)).returncode, 0)
            calls = [line.split("\t")[0] for line in log.read_text().splitlines()]
            self.assertIn("write", calls)
            # The removals come last, and only clear the earlier patch away.
            for at in range(1, calls.index("remove") + 1):
                with self.subTest(form=form, at=at, call=calls[at - 1]):
                    result = build(form, FAULT="ENOSPC", FAULT_AT=str(at))
                    self.assertEqual(result.returncode, 2)
                    self.assertIn("No space left", result.stderr)
                    self.assert_tree("out", earlier)

    def test_what_appears_during_the_build_is_not_replaced(self) -> None:
        for place in "patch", "tree":
            self.fresh("out", {})
            with subprocess.Popen(self.COMMAND, cwd=self.dir, stderr=subprocess.PIPE, text=True,
                                  env={**self.env, "FAULT": "SIGSTOP", "FAULT_AT": "1"}) as process:
                try:
                    os.waitpid(process.pid, os.WUNTRACED)
                    self.tree("out", {f"{place}/notes": b"mine"})
                finally:
                    process.send_signal(signal.SIGCONT)
                self.assertIn("already exists", process.communicate(timeout=TIMEOUT_SECONDS)[1])
            self.assertEqual(process.returncode, 2)
            self.assert_tree("out", {f"{place}/notes": b"mine"})


class InstallTest(PatchTest):
    def test_a_wrong_base_is_refused_with_every_mismatch_named(self) -> None:
        self.build(OLD, NEW)
        message = self.refused({"game.xml": b"onE", "sky/old.jpg": b"?", "sky/cloud.png": b"?"})
        for path in "game.xml", "sky/old.jpg", "sky/cloud.png":
            self.assertIn(path, message)

    def test_a_half_updated_install_is_completed(self) -> None:
        self.build(OLD, NEW)
        self.assertEqual(self.apply({**OLD, "game.xml": b"two"}), NEW)

    def test_a_save_in_a_deleted_folder_stays(self) -> None:
        self.build({"dlc/map": b"1"}, {})
        self.assertEqual(self.apply({"dlc/map": b"1", "dlc/save": b"2"}), {"dlc/save": b"2"})
