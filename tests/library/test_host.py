"""The installed library, from programs in C."""
import re
import shlex
import shutil
import unittest

from installed import HERE, NEW, OLD, SANITIZERS, LibraryTest
from support import SOURCE, read_tree

UPDATED = "0 0 [Updated install (old to new): 3 written, 1 removed] []\n"
CHECK, STAGE, COMMIT = 1, 2, 3


class HostTest(LibraryTest):
    def host(self, *words: str) -> str:
        return self.run_program(self.compile(HERE / "host.c"), "install", *words)

    def symbols(self, which: str) -> set[str]:
        return set(re.findall(r"(?m) (\w+)(?:@.*)?$",
                              self.run_program("nm", "-D", which, self.library)))

    def test_it_exports_just_what_the_header_and_the_manual_have(self) -> None:
        header = (SOURCE / "src/player/api/shipdiff.h").read_text()
        declared = set(re.findall(r"\b(shipdiff_\w+)\(", header)) - {"shipdiff_progress"}
        self.assertEqual(self.symbols("--defined-only"), declared)
        for name in "man/libshipdiff.3", "src/player/api/Shipdiff.cs":
            words = set(re.findall(r"\w+", (SOURCE / name).read_text()))
            self.assertLessEqual(declared, words, name)

    @unittest.skipIf(SANITIZERS, "instrumented code that is never called stays in the library")
    def test_it_has_no_means_to_abort_print_or_change_the_process(self) -> None:
        barred = ("abort|__assert_fail|_?exit|raise|kill|(__)?v?f?printf(_chk)?|f?puts|perror|"
                  "std(out|err)|signal|sigaction|setlocale|umask|f?chdir|setenv|setrlimit(64)?|"
                  "fork|xmlCleanupParser|xmlMemSetup")
        self.assertEqual([name for name in self.symbols("--undefined-only")
                          if re.fullmatch(barred, name)], [])

    def test_it_needs_none_of_the_studios_libraries(self) -> None:
        needed = re.findall(r"NEEDED.*", self.run_program("readelf", "-d", self.library))
        self.assertIn("libzstd", str(needed))
        self.assertNotRegex(str(needed), "curl|curses|jansson|divsufsort|stb")

    def test_each_call_gives_its_commands_status_and_words(self) -> None:
        self.assertEqual(
            self.host("dry-run", "apply=patch", "rollback", "dry-run=off", "keep-backup",
                      "apply=patch", "apply=patch", "recover", "apply"),
            UPDATED.replace("0 0 [Updated", "0 2 [Would update")
            + "2 4 [] [only an apply can be a dry run]\n" + UPDATED
            + "0 1 [install is already up to date (old to new)] []\n"
            + "0 1 [install has no interrupted update] []\n2 4 [] [no patch was given]\n")
        self.assertRegex(self.host("rollback", "rollback"), r"\A0 0 \[Rolled back .*\n1 3 \[\] \[i")
        self.assert_tree("install", OLD)

    def test_a_refusal_names_the_file(self) -> None:
        self.tree("install", {"game": b"modded"})
        self.assertRegex(self.host("apply=patch"), r"\A1 3 \[\] \[.*\n.*game")

    def test_a_key_is_a_file_or_its_text(self) -> None:
        self.run_program("minisign", "-G", "-W", "-p", "other.pub", "-s", "other.secret")
        other = (self.dir / "other.pub").read_text()
        for key in f"key={other}", "key-file=other.pub", "key=", "key=nonsense", "key-file=":
            self.assertRegex(self.host(key, "apply=patch"), r"\A2 4 \[\] \[.+\]\n\Z", key)
        self.assert_tree("install", OLD)
        bare = (self.dir / "key.pub").read_text().split()[-1]
        self.assertEqual(self.host("key-file=other.pub", f"key={bare}", "apply=patch"), UPDATED)
        self.assert_tree("install", NEW)

    def test_another_thread_cancels_it_up_to_the_commit(self) -> None:
        for phase in CHECK, STAGE:
            self.assertRegex(self.host(f"cancel={phase}", "apply=patch"), r"\A2 4 .*cancelled\]\n")
            self.assert_tree("install", OLD)
        calls = self.host(f"cancel={STAGE}", "apply=patch", f"cancel={COMMIT}", "apply=patch")
        self.assertEqual(calls.splitlines(True)[1], UPDATED)
        self.assert_tree("install", NEW)

    def test_a_cancel_at_the_last_counts_before_the_commit_is_in_time(self) -> None:
        cancelled = r"\A2 4 .*cancelled\]\n"
        self.assertRegex(self.host("late", f"cancel={STAGE}", "apply=patch"), cancelled)
        self.assert_tree("install", OLD)
        self.assertEqual(self.host("keep-backup", "apply=patch"), UPDATED)
        backup = {path: content for path, content in read_tree(self.dir / "install").items()
                  if path.startswith(".shipdiff/backup/")}
        self.assertIn(".shipdiff/backup/journal.xml", backup)
        self.assertRegex(self.host("late", f"cancel={CHECK}", "rollback"), cancelled)
        self.assert_tree("install", {**NEW, **backup})

    def test_two_installs_are_updated_at_once(self) -> None:
        self.tree("second", OLD)
        self.assertEqual(self.host("both=second"), UPDATED + UPDATED.replace("install", "second"))
        self.assert_tree("install", NEW)
        self.assert_tree("second", NEW)

    def test_the_hosts_settings_stay(self) -> None:
        xml = shlex.split(self.run_program("pkg-config", "--cflags", "--libs", "libxml-2.0"))
        self.tree("broken", {"update.xml": b"<?xml version='1.0' encoding='GBK'?><a>\x81<"})
        printed = self.run_program(self.compile(HERE / "settled_host.c", *xml),
                                   "patch", "broken", "patch")
        self.assertRegex(printed, r"\A2 .*File too large.*\n2 .*malformed XML.*\n0 \n\Z")
        self.assert_tree("install", NEW)

    def test_the_example_launcher(self) -> None:
        launcher = self.compile(SOURCE / "examples/launcher.c")
        self.assertIn("try again later", self.run_program(launcher, "install", "key.pub", "none"))
        self.publish("1", OLD)
        self.publish("2", NEW)
        self.assertIn("Updating: 100%\nUpdated install",
                      self.run_program(launcher, "install", "key.pub", "feed"))
        shutil.rmtree(self.dir / "install/.shipdiff")
        self.assert_tree("install", NEW)
        self.assertIn("cannot be started", self.run_program(launcher, "none", "key.pub", status=2))
