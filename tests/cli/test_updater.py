"""shipdiff-update beside shipdiff, and --progress=json in both."""
import itertools
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from patching import PatchTest, noise
from support import PROGRAM, SOURCE, TIMEOUT_SECONDS

UPDATER = PROGRAM.with_name("shipdiff-update")
OLD, NEW = {"a": noise(5000), "b": b"gone"}, {"a": noise(6000, 1), "c": b"new"}


class UpdaterTest(PatchTest):
    def setUp(self) -> None:
        super().setUp()
        self.build(OLD, NEW)

    def run_program(self, program: Path, *words: str) -> tuple[int, bytes, bytes]:
        result = subprocess.run([program, *words], cwd=self.dir, env=self.env, check=False,
                                capture_output=True, timeout=TIMEOUT_SECONDS)
        return result.returncode, result.stdout, result.stderr

    def records(self, program: Path, status: int, *words: str) -> list[dict[str, Any]]:
        got, printed, said = self.run_program(program, *words, "--progress=json")
        self.assertEqual(got, status, said)
        records = [json.loads(line) for line in printed.decode("utf-8").splitlines()]
        *progress, last = map(list, records)
        self.assertEqual(progress, [["phase", "done", "total"]] * len(progress))
        self.assertEqual(last, ["result", "message"])
        return records

    def test_both_programs_say_and_do_the_same(self) -> None:
        def transcript(program: Path) -> list[tuple[int, bytes, bytes]]:
            self.fresh("install", OLD)
            self.fresh("modded", {"a": b"other"})
            told = [self.run_program(program, *line.split()) for line in (
                "apply patch install --dry-run", "apply patch install --keep-backup -j2",
                "apply patch install", "recover install", "rollback install", "rollback install",
                "apply patch modded", "apply pach install", "apply patch install --key none",
                "recover install --dry-run", "apply patch install -q")]
            self.assert_tree("install", NEW)
            return told
        told = transcript(UPDATER)
        self.assertEqual([status for status, _, _ in told], [0, 0, 0, 0, 0, 1, 1, 2, 2, 2, 0])
        self.assertEqual(told, transcript(PROGRAM))

    def test_the_updater_knows_only_its_own_words(self) -> None:
        for line, words in {
            "": "give a command; see shipdiff-update --help",
            "aply patch old": "aply: no such command; did you mean apply?",
            "diff old new": "diff: no such command; see shipdiff-update --help",
            "bundles fetch a b": "bundles: no such command; see shipdiff-update --help",
            "apply patch": "INSTALL is missing; see shipdiff-update apply --help",
            "apply patch old --strict": "unknown option --strict; see shipdiff-update --help",
            "apply patch old --progress=xml": '--progress takes json, not "xml"',
        }.items():
            self.assertEqual(self.run_program(UPDATER, *line.split()),
                             (2, b"", f"shipdiff: {words}\n".encode()))

    def test_its_manual_describes_just_its_flags(self) -> None:
        helped = "".join(self.run_program(UPDATER, name, "--help")[1].decode().split("Options:")[1]
                         for name in ("apply", "update"))
        items = re.findall(r"(?m)^\.It Fl .*", (SOURCE / "man/shipdiff-update.1").read_text())
        self.assertEqual(set(re.findall(r"Fl -([a-z-]+)", "\n".join(items))),
                         set(re.findall(r"--([a-z-]+)", helped)))

    def test_every_phase_is_told_however_short(self) -> None:
        for program in PROGRAM, UPDATER:
            self.fresh("install", OLD)
            records = self.records(program, 0, "apply", "patch", "install", "--quiet")[:-1]
            phases = [(phase, [(record["done"], record["total"]) for record in group])
                      for phase, group in itertools.groupby(records, lambda row: row["phase"])]
            self.assertEqual([phase for phase, _ in phases], ["check", "stage", "commit"])
            self.assertEqual(phases[1][1][-1], (6003, 6003))
            for _, counts in phases:
                self.assertEqual(counts, sorted(counts))
                self.assertTrue(all(done <= total for done, total in counts), counts)

    def test_a_commit_is_told_just_when_there_is_one(self) -> None:
        def phases(status: int, line: str) -> list[str]:
            told = (row["phase"] for row in self.records(UPDATER, status, *line.split())[:-1])
            return [phase for phase, _ in itertools.groupby(told)]
        self.fresh("install", OLD)
        phases(0, "apply patch install --keep-backup")
        self.assertEqual(phases(0, "rollback install"), ["check", "commit"])
        for payload in (self.dir / "patch/Resource").iterdir():
            payload.write_bytes(bytes(payload.stat().st_size))
        self.assertEqual(phases(2, "apply patch install"), ["check", "stage"])
        self.assert_tree("install", OLD)

    def test_the_last_line_has_the_result(self) -> None:
        for program in PROGRAM, UPDATER:
            self.fresh("install", OLD)
            for line, status, result, words in (
                ("apply patch install --dry-run", 0, "available", "Would update install"),
                ("apply patch install --keep-backup", 0, "updated", "Updated install"),
                ("apply patch install --dry-run", 0, "current", "already up to date"),
                ("recover install", 0, "current", "no interrupted update"),
                ("rollback install", 0, "updated", "Rolled back"),
                ("rollback install", 1, "refused", "install"),
                ("apply none install", 2, "error", "No such file"),
                ("apply patch", 2, "error", "INSTALL is missing"),
                ("apply --bogus patch install", 2, "error", "unknown option --bogus"),
            ):
                last = self.records(program, status, *line.split())[-1]
                self.assertEqual(last["result"], result, line)
                self.assertIn(words, last["message"])

    def test_any_name_gives_valid_json_in_any_locale(self) -> None:
        name = os.fsdecode(b'"\\\n\x01\xff\xe2\x80\xa8\xc3\xa9')
        self.build({name: b"1"}, {name: b"2"})
        self.fresh("install", {name: b"3"})
        self.env["LC_ALL"] = "C"
        last = self.records(UPDATER, 1, "apply", "patch", "install")[-1]
        self.assertIn('"\\\\n\\x01\\xff\\xe2\\x80\\xa8é', last["message"].splitlines()[1])
