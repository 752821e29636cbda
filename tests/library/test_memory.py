"""Each allocation of a call fails in its turn, and the host and the install survive."""
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from installed import HERE, NEW, OLD, SANITIZERS, LibraryTest, configured
from support import SOURCE, Tree, read_tree

# Each of these many calls syncs the disk that it runs on.
if Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free > 16 << 20:
    IN_MEMORY = "/dev/shm"
else:
    IN_MEMORY = tempfile.gettempdir()


class MemoryTest(LibraryTest):
    def setUp(self) -> None:
        super().setUp()
        self.place = Path(tempfile.mkdtemp(prefix="shipdiff-test-", dir=IN_MEMORY))
        self.addCleanup(shutil.rmtree, self.place)
        shutil.copy(self.dir / "key.pub", self.place)
        self.run_program(*configured("CC"), *["-DUNDER_SANITIZER"] * bool(SANITIZERS), "-fPIC",
                         "-c", HERE / "failing_malloc.c")
        self.host = self.compile(HERE / "starved_host.c", "failing_malloc.o")

    def starve(self, call: str, how: str, jobs: int, start: Tree, end: Tree) -> None:
        """The folder `install` is as each call is to find it."""
        def visible() -> Tree:
            return {name: content for name, content in read_tree(install).items()
                    if not name.startswith((".shipdiff/backup/", *remembered))}

        install = self.place / "install"
        remembered = (".shipdiff/record", ".shipdiff/downloads") if call == "update" else ()
        with subprocess.Popen([self.host, call, how, str(jobs)], cwd=self.place, env=self.env,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=1,
                              stderr=subprocess.STDOUT, encoding="utf-8") as host:
            assert host.stdin and host.stdout
            failures, failed, found = 0, "1", end
            while failed == "1":
                if found == end or remembered:
                    shutil.rmtree(install, ignore_errors=True)
                    shutil.copytree(self.dir / "install", install, symlinks=True)
                host.stdin.write("\n")
                line = host.stdout.readline()
                where = f"{how}, allocation {failures + 1}: {line}"
                self.assertEqual(host.stdout.readline(), "ready\n", where)
                failed, status, leaked, message = line.split(" ", 3)
                found = visible()
                self.assertEqual(leaked, "0", where)
                self.assertIn(found, [end] if status == "0" else [start, end], where)
                if status != "0":
                    self.assertEqual((failed, status, message[:13]), ("1", "2", "out of memory"),
                                     where)
                failures += failed == "1"
            host.stdin.close()
            self.assertEqual((host.stdout.read(), host.wait()), ("", 0))
        self.assertGreater(failures, 20)

    def starve_apply(self, *form: str) -> None:
        self.shipdiff("build", "old", "new", "-o", self.place / "p", "--sign", "key.secret", *form)
        self.starve("p", "once", 1, OLD, NEW)
        self.starve("p", "lasting", 3, OLD, NEW)

    def test_the_folder_form(self) -> None:
        self.starve_apply("--members")

    def test_the_compact_form(self) -> None:
        self.starve_apply("--compact")

    def test_the_smallest_compact_form(self) -> None:
        self.starve_apply("--compact=max")

    def test_every_kind_of_expansion_on_several_threads(self) -> None:
        fixtures = SOURCE / "tests/fixtures/format-1/compact"
        shutil.rmtree(self.dir / "install")
        shutil.copytree(fixtures / "old", self.dir / "install", symlinks=True)
        self.shipdiff("build", fixtures / "old", fixtures / "new", "-o", self.place / "p",
                      "--compact", "--sign", "key.secret")
        self.starve("p", "once", 3, read_tree(fixtures / "old"), read_tree(fixtures / "new"))

    def test_an_update_by_pieces(self) -> None:
        self.publish("1", OLD)
        self.publish("2", NEW)
        (self.place / "feed").symlink_to(self.dir / "feed")
        self.starve("update", "lasting", 3, OLD, NEW)

    def test_an_update_by_a_chain(self) -> None:
        ballast = {"ballast": random.Random(0).randbytes(20_000)}
        self.publish("1", {**OLD, **ballast})
        self.shipdiff("update", "feed", "install", "--key", "key.pub")
        self.publish("2", {**OLD, **ballast, "game": NEW["game"]})
        self.publish("3", {**NEW, **ballast})
        shutil.copytree(self.dir / "install", self.dir / "copy")
        self.assertIn("in 2 patches",
                      self.shipdiff("update", "feed", "copy", "--key", "key.pub").stdout)
        (self.place / "feed").symlink_to(self.dir / "feed")
        self.starve("update", "once", 1, {**OLD, **ballast}, {**NEW, **ballast})

    def test_a_rollback(self) -> None:
        self.shipdiff("apply", "patch", "install", "--keep-backup")
        self.starve("rollback", "once", 1, NEW, OLD)
        self.starve("rollback", "lasting", 3, NEW, OLD)
