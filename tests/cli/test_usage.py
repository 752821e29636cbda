"""The command line itself: options, and what is said about a slip."""
import shlex

from support import ProgramTest


class Usage(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.tree("old", {"a": b"1"})
        self.tree("new", {"a": b"2"})

    def test_version(self) -> None:
        for line in "--version", "apply --version":
            self.assertRegex(self.shipdiff(*line.split()).stdout, r"\Ashipdiff \d[\d.]+\n\Z")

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
            "fetch a b": "did you mean bundles fetch?",
            "bundle all cdn": "did you mean bundles?",
            "brwose old new": "did you mean browse?",
            "odl new": "did you mean old?",
            "launch": "no such command or folder; see shipdiff --help",
            "bundles": "must be followed by one of: pack, md5,",
            "bundles pcak": "pcak: no such command",
            "bundles md5 old": "needs --platform NAME",
            "bundles pack old --platform IOS": "needs --from RESOURCES",
            "bundles pack old --platform PS2 --from new": "PS2: no such platform",
            "diff old ''": "NEW is an empty argument",
            "browse ''": "RELEASES is an empty argument",
            "recover old new": "one argument too many: new",
            "build old new": "-o PATCH",
            "old new": "shipdiff diff",
            "feed@stable new": "the browser needs a terminal",
            "diff old new --\033[2J": "--\\x1b[2J",
        }.items():
            with self.subTest(line):
                result = self.shipdiff(*shlex.split(line), status=2)
                self.assertRegex(result.stderr, r"\Ashipdiff: .*\n\Z")
                self.assertIn(words, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_a_mistyped_path_gets_the_nearest_real_one(self) -> None:
        self.tree("builds", {"1.0/a": b"1", "1.1/a": b"2", "rules.review": b"", "studio.pub": b""})
        self.shipdiff("build", "old", "new", "-o", "patch")
        for line, meant in {
            "diff old nwe": "new",
            "diff OLD new": "old",
            "diff biulds/1.0 new": "builds",
            "diff builds/1,1/ new": "builds/1.1",
            "diff old new --review builds/rule.review": "builds/rules.review",
            "build old new -o bulds/patch": "builds",
            "build old new -o p --sign builds/studio.pb": "builds/studio.pub",
            "apply pach old": "patch",
            "apply patch odl": "old",
            "show patch --old odl": "old",
            "rollback odl": "old",
            "snapshot nwe -o file": "new",
            "bundles pack cdn --platform IOS --from nwe": "new",
            "diff builds/1.2 new": None,
            "diff elsewhere new": None,
        }.items():
            with self.subTest(line):
                message = self.shipdiff(*line.split(), status=2).stderr
                self.assertEqual(message.partition("; did you mean ")[2], f"{meant}?\n" if meant else "")

    def test_a_full_disk_under_stdout_is_trouble(self) -> None:
        with open("/dev/full", "wb") as full:
            for line in ("diff old new", "diff old new --json", "--help"):
                result = self.shipdiff(*line.split(), status=2, stdout=full)
                self.assertIn("standard output: cannot write: No space left", result.stderr)
