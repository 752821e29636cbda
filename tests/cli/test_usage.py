"""The command line itself: options, help, and what is said about a slip."""
import re

from support import SOURCE, ProgramTest


class Usage(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.tree("old", {"a": b"1"})
        self.tree("new", {"a": b"2"})

    def test_help_has_examples_and_the_manual_has_every_option(self) -> None:
        manual = (SOURCE / "man/shipdiff.1").read_text()
        for command in ("browse", "diff", "build", "apply", "snapshot"):
            self.assertIn(f"\n  {command} ", self.shipdiff("--help").stdout)
            text = self.shipdiff(command, "--help").stdout
            self.assertIn("Example:\n  shipdiff ", text)
            self.assertLess(max(map(len, text.splitlines())), 80)
            for option in re.findall(r" -(-[a-z-]+)", text):
                self.assertIn(f"Fl {option}", manual)
            self.assertRegex(self.shipdiff(command, "--version").stdout, r"\Ashipdiff \d[\d.]+\n\Z")

    def test_the_bundles_manual_has_every_option(self) -> None:
        manual = (SOURCE / "man/shipdiff-bundles.1").read_text()
        commands = re.findall(r"\n  bundles (\w+) ", self.shipdiff("--help").stdout)
        self.assertIn("browse", commands)
        for command in commands:
            text = self.shipdiff("bundles", command, "--help").stdout
            self.assertIn(f"\n.It Cm {command}\n", manual)
            self.assertLess(max(map(len, text.splitlines())), 80)
            for option in re.findall(r" -(-[a-z-]+)", text):
                self.assertRegex(manual, rf"\n\..*Fl (.* , )?{option}\b")

    def test_each_group_of_options_goes_to_its_own_commands(self) -> None:
        commands = re.findall(r"\n  ((?:bundles )?\w+) [A-Z]", self.shipdiff("--help").stdout)
        helps = {name: self.shipdiff(*name.split(), "--help").stdout for name in commands}
        for option, takers in {
            "--include": "browse, diff, build",
            "--json": "diff, show",
            "--members": "browse, build",
            "--output": "browse, build, snapshot",
            "--dry-run": "apply",
            "--old": "show",
            "--platform": "bundles pack, bundles md5, bundles number, bundles seal, bundles all",
            "--from": "bundles pack, bundles all, bundles browse",
            "--unity": "bundles pack, bundles seal, bundles all, bundles browse",
            "--retries": "bundles fetch",
        }.items():
            with self.subTest(option):
                self.assertCountEqual([name for name, text in helps.items()
                                       if re.search(rf"\n +(-\w, )?{option} ", text)],
                                      takers.split(", "))

    def test_options_stand_anywhere_in_either_form(self) -> None:
        for line in ("diff old new --exclude a", "diff --exclude=a old new",
                     "--jobs 2 diff old --exclude a -j1 -- new"):
            self.assertEqual(self.shipdiff(*line.split()).stdout, "")

    def test_two_dashes_end_the_options(self) -> None:
        self.tree("--json", {"a": b"2"})
        self.assertEqual(self.shipdiff("diff", "--", "old", "--json", status=1).stdout, "M\ta\n")

    def test_a_slip_gets_one_helpful_line(self) -> None:
        for line, words in {
            "": "--help",
            "biuld old new -o p": "did you mean build?",
            "diff old new --excl a": "did you mean --exclude?",
            "build old new -overwrite": "did you mean --overwrite?",
            "diff old": "NEW is missing",
            "diff old new --exclude a b": "in quotes",
            "diff old new --exclude --json": "--exclude needs a value",
            "diff old new --json=yes": "takes no value",
            "diff old new --json --stat": "cannot be combined",
            "diff old new --review a --review b": "given twice",
            "diff old new --jobs 0": "a number from 1",
            "diff old new -o p": "an option of build",
            "diff old nwe": "nwe",
            "build old new": "-o PATCH",
            "old new": "shipdiff diff",
            "diff old new --\033[2J": "--\\x1b[2J",
        }.items():
            with self.subTest(line):
                result = self.shipdiff(*line.split(), status=2)
                self.assertRegex(result.stderr, r"\Ashipdiff: .*\n\Z")
                self.assertIn(words, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_a_full_disk_under_stdout_is_trouble(self) -> None:
        with open("/dev/full", "wb") as full:
            for line in ("diff old new", "diff old new --json", "--help"):
                result = self.shipdiff(*line.split(), status=2, stdout=full)
                self.assertIn("standard output: cannot write: No space left", result.stderr)
