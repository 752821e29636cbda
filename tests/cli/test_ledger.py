"""The version ledger: a number never stands for two contents, and never goes down."""
import fcntl
import hashlib
import os
import random
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree
from typing import Callable

from faults import HOOKED_PROGRAM, STOPPED
from support import SOURCE, TIMEOUT_SECONDS, ProgramTest, read_tree, samples

PLATFORM = "Windows32"
FOLDER = f"root/{PLATFORM}"
LIST, OLD_LIST = "VersionNum/VersionMD5.xml", "VersionNum/VersionMD5-old.xml"
NUMBERS, SEAL = "VersionNum/VersionNum.xml", "VersionNum/VersionNum.assetbundle"
STEPS = ("md5", "number", "seal", "all")
Files = dict[str, bytes]


def md5(data: bytes) -> str:
    return hashlib.md5(data).digest().hex("-").upper()


def document(root: str, attribute: str, rows: dict[str, object]) -> bytes:
    lines = [f'  <File FileName="{name}" {attribute}="{value}" />\n' for name, value in rows.items()]
    return f"<{root}>\n{''.join(lines)}</{root}>".encode()


# As an editor script leaves a folder. Nothing shows whether `doubt` got its last bump.
INHERITED: Files = {
    "Assets.same": b"same", "Assets.doubt": b"later", "Assets.fresh": b"fresh",
    OLD_LIST: document("Files", "MD5", {"Assets.same": md5(b"same"), "Assets.gone": md5(b"gone"),
                                        "Assets.doubt": md5(b"earlier")}),
    LIST: document("Files", "MD5", {"Assets.same": md5(b"same"), "Assets.doubt": md5(b"later"),
                                    "Assets.fresh": md5(b"fresh")}),
    NUMBERS: document("VersionNum", "Num", {"Assets.gone": 3, "Assets.same": 7, "Assets.doubt": 4,
                                            "Assets.fresh": 1}),
}
CARRIED_ON = {"Assets.gone": 3, "Assets.same": 7, "Assets.doubt": 5, "Assets.fresh": 1}

SPELLINGS: dict[str, Callable[[bytes], bytes]] = {
    "as written": lambda text: text,
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "BOM": lambda text: b"\xef\xbb\xbf" + text,
    "UTF-16": lambda text: text.decode().encode("utf-16"),
    "lower-case XML names": lambda text: re.sub(rb"</?\w+| \w+=", lambda m: m[0].lower(), text),
    "lower-case MD5": lambda text: re.sub(rb'(?<=MD5=)"[^"]*', lambda m: m[0].lower(), text),
    "no dashes": lambda text: re.sub(rb'MD5="[^"]*', lambda m: m[0].replace(b"-", b""), text),
    "extra attributes": lambda text: text.replace(b" />", b' Size="12" Tag="a&amp;b" />'),
}


class LedgerTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.folder = self.dir / FOLDER

    def lay_out(self, files: Files) -> None:
        shutil.rmtree(self.dir / "root", ignore_errors=True)
        self.tree(FOLDER, files)

    def step(self, name: str, *options: str, status: int = 0) -> str:
        result = self.shipdiff("bundles", name, "root", "--platform", PLATFORM, *options,
                               status=status)
        return result.stdout + result.stderr

    def step_until(self, call: int, name: str, *options: str) -> int:
        """Ends the process before its `call`th write, if it makes so many. Gives the status."""
        if not HOOKED_PROGRAM.exists():
            self.skipTest("the program with the fault hook is not built")
        result = subprocess.run(
            [HOOKED_PROGRAM, "bundles", name, "root", "-j1", "--platform", PLATFORM, *options],
            cwd=self.dir, env={**self.env, "FAULT": "exit", "FAULT_AT": str(call)},
            timeout=TIMEOUT_SECONDS, capture_output=True, check=False)
        if result.returncode not in (0, STOPPED):
            self.assertEqual(result.returncode, 2, result.stderr)
            self.assertRegex(result.stderr, rb"run `bundles \w+` first")
        return result.returncode

    def column(self, path: str, attribute: str) -> dict[str, str]:
        rows = [{name.lower(): value for name, value in row.attrib.items()}
                for row in ElementTree.parse(self.folder / path).getroot()]
        return {row["filename"]: row[attribute] for row in rows if attribute in row}

    def numbers(self) -> dict[str, int]:
        return {name: int(text) for name, text in self.column(NUMBERS, "num").items()}

    def bundles(self) -> dict[str, str]:
        return {name: md5(data) for name, data in read_tree(self.folder).items()
                if isinstance(data, bytes) and not name.startswith("VersionNum/")}

    def assert_settled(self, *options: str) -> None:
        before = read_tree(self.folder)
        self.assertIn(SEAL, before)
        self.step("all", *options)
        self.assert_tree(FOLDER, before)

    def assert_refused(self, step: str, cause: str, *options: str) -> None:
        before = read_tree(self.folder)
        self.assertIn(cause, self.step(step, *options, status=2))
        self.assert_tree(FOLDER, before)


class StepsTest(LedgerTest):
    def test_added_changed_removed_and_returned(self) -> None:
        self.lay_out({"a": b"1", "sub/b": b"2", "a.meta": b"", "notes.xml": b""})
        self.assertIn("added sub/b as 1", self.step("all"))
        self.assertEqual(self.column(LIST, "md5"), {"a": md5(b"1"), "sub/b": md5(b"2")})
        first_list = (self.folder / LIST).read_bytes()
        (self.folder / "a").unlink()
        self.tree(FOLDER, {"sub/b": b"3"})
        report = self.step("all")
        self.assertIn("bumped sub/b from 1 to 2", report)
        self.assertIn("removed a", report)
        self.assertEqual(self.numbers(), {"a": 1, "sub/b": 2})
        self.assertEqual((self.folder / OLD_LIST).read_bytes(), first_list)
        self.tree(FOLDER, {"a": b"other", "sub/b": b"2"})
        self.step("all")
        self.assertEqual(self.numbers(), {"a": 2, "sub/b": 3})
        self.assert_settled()

    def test_number_and_seal_refuse_an_outdated_list(self) -> None:
        for change in (lambda: self.tree(FOLDER, {"a": b"2"}), lambda: self.tree(FOLDER, {"b": b""}),
                       lambda: (self.folder / "a").unlink(), lambda: (self.folder / LIST).unlink()):
            self.lay_out({"a": b"1"})
            self.step("all")
            change()
            self.assert_refused("number", "bundles md5")
            self.assert_refused("seal", "bundles md5")

    def test_seal_refuses_outdated_numbers(self) -> None:
        self.lay_out({"a": b"1"})
        for content in (b"1", b"2"):
            self.tree(FOLDER, {"a": content})
            self.step("md5")
            self.assert_refused("seal", "bundles number")
            self.step("number")

    def test_a_locked_folder_is_refused(self) -> None:
        self.lay_out({"a": b"1"})
        self.tree("Assets", {"b.txt": b"b"})
        lock = os.open(self.folder, os.O_RDONLY)
        self.addCleanup(os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_EX)
        for step in STEPS:
            self.assert_refused(step, "another")
        self.assert_refused("pack", "another", "--from", "Assets")
        fcntl.flock(lock, fcntl.LOCK_UN)
        self.step("all")

    def test_a_damaged_ledger_is_never_an_empty_one(self) -> None:
        for path in (LIST, OLD_LIST, NUMBERS):
            text = INHERITED[path]
            for damaged in (b"", text[:-4], b"\0" * len(text), b"<html></html>",
                            text.replace(b"Assets.same", b"Assets.doubt"),
                            text.replace(b"Assets.same", b"../same"),
                            re.sub(rb'(MD5|Num)="', rb'\1="x', text),
                            re.sub(rb' (MD5|Num)="[^"]*"', b"", text),
                            text.replace(b">", b' Format="2">', 1)):
                with self.subTest(path=path, damaged=damaged):
                    self.lay_out({**INHERITED, path: damaged})
                    self.assert_refused("all", path)

    def test_what_clients_could_not_use(self) -> None:
        highest = {**INHERITED, NUMBERS: INHERITED[NUMBERS].replace(b'"4"', b'"2147483647"')}
        for files, step, cause in [
                ({"a": b"1", "A": b"2"}, "number", "A and a differ only in letter case"),
                (highest, "number", "Assets.doubt: its number cannot go higher"),
                ({"a\x01": b"1"}, "md5", "cannot carry this name"),
                ({"versionnum/VersionNum.xml": b""}, "all", "rename it to VersionNum,"),
                ({"VersionNum/Versionnum.xml": b""}, "all", "rename it to VersionNum.xml,")]:
            with self.subTest(cause):
                self.lay_out(files)
                if step == "number":
                    self.step("md5")
                self.assert_refused(step, cause)

    def test_an_unknown_platform_stops_the_known_one_too(self) -> None:
        self.lay_out({"a": b"1"})
        self.assert_refused("all", "Amiga: no such platform; there are Windows32, Windows64",
                            "--platform", "Amiga")

    def test_lost_numbers_do_not_start_again_at_1(self) -> None:
        self.lay_out({"a": b"1"})
        self.step("all")
        (self.folder / NUMBERS).unlink()
        self.assert_refused("all", NUMBERS)

    def test_bundles_from_the_editor(self) -> None:
        built = {path.name: path.read_bytes() for path in samples("bundles").glob("*.bundle")}
        self.lay_out(built)
        for step in STEPS[:3]:
            self.step(step)
        self.assertEqual(self.column(LIST, "md5"), {name: md5(built[name]) for name in built})
        built["u2019.4-lzma-ui-old.bundle"] = built["u2019.4-lzma-ui-new.bundle"]
        self.tree(FOLDER, built)
        self.step("all")
        self.assertEqual(self.numbers(),
                         {**dict.fromkeys(built, 1), "u2019.4-lzma-ui-old.bundle": 2})
        self.assertEqual(self.bundles(), {name: md5(built[name]) for name in built})
        self.assert_settled()

    def test_format_1_is_carried_on(self) -> None:
        ledger = read_tree(SOURCE / "tests/fixtures/ledger-1")
        self.lay_out({**ledger, "Assets.same": b"same", "Assets.doubt": b"edited",
                      "Assets.fresh": b"fresh", "Assets.gone": b"gone"})
        self.step("all")
        self.assertEqual(self.numbers(), {**CARRIED_ON, "Assets.doubt": 6, "Assets.gone": 4})


class InheritedTest(LedgerTest):
    def carry_on(self, files: Files, expected: dict[str, int], edited: str) -> None:
        self.lay_out(files)
        self.step("all")
        self.assertEqual(self.numbers(), expected)
        self.assert_settled()
        # The edit comes before any step has seen the folder.
        self.lay_out({**files, edited: b"edited"})
        self.step("all")
        self.assertEqual(self.numbers(), {**expected, edited: expected[edited] + 1})

    def carry_on_in_every_spelling(self, files: Files, expected: dict[str, int],
                                   edited: str) -> None:
        for spelling, respell in SPELLINGS.items():
            with self.subTest(spelling):
                self.carry_on({path: respell(data) if path.endswith(".xml") else data
                               for path, data in files.items()}, expected, edited)
                if spelling == "extra attributes":
                    self.assertEqual(self.column(NUMBERS, "tag"), dict.fromkeys(expected, "a&b"))
                    self.assertEqual(self.column(LIST, "tag"), dict.fromkeys(self.bundles(), "a&b"))
        with self.subTest("lower-case file names"):
            self.carry_on({path: data.replace(b'"Assets.', b'"assets.') if path.endswith(".xml")
                           else data for path, data in files.items()},
                          {name if name in files else name.replace("Assets.", "assets."): number
                           for name, number in expected.items()}, edited)
        with self.subTest("sub-folders"):
            self.carry_on({path.replace("Assets.", "Assets/"):
                           data.replace(b'"Assets.', b'"Assets/') for path, data in files.items()},
                          {name.replace("Assets.", "Assets/"): number
                           for name, number in expected.items()},
                          edited.replace("Assets.", "Assets/"))

    def test_a_script_s_ledger(self) -> None:
        self.carry_on_in_every_spelling(INHERITED, CARRIED_ON, "Assets.same")

    def test_the_sample_ledger(self) -> None:
        numbers = {"Removed": 1, "Text.Readme": 1, "Config.TestConfig": 3, "新 A&B's": 1}
        self.carry_on_in_every_spelling(
            read_tree(samples("ledger") / PLATFORM),
            {f"Assets.Resources.{name}.assetbundle": number for name, number in numbers.items()},
            "Assets.Resources.Text.Readme.assetbundle")

    def test_the_empty_sample_ledger(self) -> None:
        self.lay_out({**read_tree(samples("ledger") / "Empty"), "a": b"a"})
        self.step("all")
        self.assertEqual(self.numbers(), {"a": 1})

    def test_backslashes_stay_as_clients_know_them(self) -> None:
        self.lay_out({path.replace("Assets.", "Assets/"): data.replace(b'"Assets.', b'"Assets\\')
                      for path, data in INHERITED.items()})
        self.step("all")
        self.assertEqual(self.numbers(),
                         {name.replace(".", "\\"): number for name, number in CARRIED_ON.items()})

    def test_killed_at_every_write(self) -> None:
        for call in range(1, 200):
            self.lay_out({**INHERITED, "Assets.same": b"edited", "Assets.gone": b"back"})
            status = self.step_until(call, "all")
            if status != STOPPED:
                self.assertEqual(status, 0)
                break
            self.step("all")
            self.assertEqual(self.numbers(), {**CARRIED_ON, "Assets.same": 8, "Assets.gone": 4},
                             f"killed at call {call}")
            self.assertEqual({path for path in read_tree(self.folder) if "Assets." not in path},
                             {LIST, OLD_LIST, NUMBERS, SEAL})
        self.assertTrue(4 < call < 199, call)


class HistoryTest(LedgerTest):
    PACK = ("--from", "Assets")

    def observe(self, numbered: bool) -> None:
        """`numbered` says that the numbers claim to describe the bundles as they are."""
        numbers = self.numbers() if (self.folder / NUMBERS).exists() else {}
        for name, highest in self.highest.items():
            self.assertGreaterEqual(numbers.get(name, 0), highest, name)
        # A number that a killed step has just given out counts too.
        given = {name for name in numbers if numbers[name] != self.highest.get(name)}
        for name, content in self.bundles().items():
            if numbered or name in given:
                self.assertEqual(self.meanings.setdefault((name, numbers[name]), content), content,
                                 f"number {numbers[name]} of {name}")
        self.highest = numbers

    def live(self, chance: random.Random) -> None:
        inherited = chance.random() < 0.5
        self.lay_out(INHERITED if inherited else {})
        shutil.rmtree(self.dir / "Assets", ignore_errors=True)
        self.tree("Assets", {"always.txt": b"always"})
        self.highest = self.numbers() if inherited else {}
        self.meanings = {("Assets.same", 7): md5(b"same"), ("Assets.fresh", 1): md5(b"fresh"),
                         ("Assets.doubt", 4): "not known",
                         ("Assets.gone", 3): "not known"} if inherited else {}
        paths = [f"{FOLDER}/{name}" for name in (*CARRIED_ON, "sub/x")] + ["Assets/text.txt"]
        for _ in range(40):
            roll, path = chance.random(), chance.choice(paths)
            if roll < 0.3:
                self.tree(".", {path: chance.choice((b"same", b"later", b"gone", b""))})
            elif roll < 0.42:
                (self.dir / path).unlink(missing_ok=True)
            else:
                step = chance.choice((*STEPS, "md5", "pack"))
                packs = step == "pack" or (step == "all" and chance.random() < 0.5)
                call = chance.randint(1, 20) if chance.random() < 0.4 else 10**6
                status = self.step_until(call, step, *(self.PACK if packs else ()))
                self.assertTrue(status != 2 or step in ("number", "seal"), step)
                self.observe(status == 0 and step in ("number", "seal", "all"))
        self.step("all", *self.PACK)
        self.observe(True)
        self.assertEqual(self.column(LIST, "md5"), self.bundles())
        self.assert_settled(*self.PACK)

    def test_random_histories(self) -> None:
        first = int(os.environ.get("SHIPDIFF_SEED", 1))
        for seed in range(first, first + int(os.environ.get("SHIPDIFF_SEEDS", 12))):
            with self.subTest(seed=seed):
                self.live(random.Random(seed))
