"""The man pages and --help against the program. unit/keys_test.c does the same for the keys."""
import re
import subprocess

from support import SOURCE, ProgramTest, needs

MAIN, BUNDLES = "shipdiff.1", "shipdiff-bundles.1"


def page(name: str) -> str:
    return (SOURCE / "man" / name).read_text()


def flags_in(source: str) -> set[str]:
    return {f"-{flag}" for flag in re.findall(r"\bFl (-[a-z][a-z-]*|[a-z])\b", source)}


def described_flags(source: str) -> set[str]:
    return flags_in("\n".join(re.findall(r"(?m)^\.It Fl .*", source)))


class ManualTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        names = re.findall(r"\n  ((?:bundles )?\w+) [A-Z]", self.shipdiff("--help").stdout)
        self.helps = {name: self.shipdiff(*name.split(), "--help").stdout for name in names}

    def flags_of(self, *commands: str) -> set[str]:
        rows = [row for name in commands for row in re.findall(
            r"(?m)^ +(?:(-\w), )?(--[a-z-]+)", self.helps[name].split("\nOptions:\n")[1])]
        return {flag for row in rows for flag in row if flag}

    @needs("mandoc")
    def test_the_pages_are_clean(self) -> None:
        pages = sorted(path.name for path in (SOURCE / "man").glob("*.[1357]"))
        result = subprocess.run(["mandoc", "-Tlint", *pages], cwd=SOURCE / "man", text=True,
                                capture_output=True, check=False)
        # These two tell of the machine's clock and its other manuals, not of the pages.
        findings = re.sub(r".*(date in the future|referenced manual not found).*\n", "",
                          result.stdout)
        self.assertEqual(findings, "")
        self.assertLessEqual(result.returncode, 2, result.stderr)

    def test_every_command_has_help_with_an_example(self) -> None:
        self.assertEqual(len(self.helps), 20)
        for name, text in self.helps.items():
            with self.subTest(name):
                self.assertRegex(text, f"\nExample:\n  shipdiff {'' if name == 'browse' else name}")
                self.assertLess(max(map(len, text.splitlines())), 80)

    def test_the_pages_describe_just_the_real_commands(self) -> None:
        def described(name: str) -> list[str]:
            description = page(name).split("\n.Sh DESCRIPTION\n")[1].split("\n.Sh ")[0]
            return re.findall(r"(?m)^\.It Cm (\w+)$", description)
        self.assertEqual([name for name in described(MAIN) if name != "bundles"]
                         + [f"bundles {name}" for name in described(BUNDLES)], list(self.helps))

    def test_the_pages_describe_just_the_real_flags(self) -> None:
        bundles = [name for name in self.helps if name.startswith("bundles ")]
        others = [name for name in self.helps if name not in bundles]
        everywhere = self.flags_of("recover") & self.flags_of("diff")
        self.assertEqual(described_flags(page(MAIN)), self.flags_of(*others))
        self.assertEqual(described_flags(page(BUNDLES)) | everywhere, self.flags_of(*bundles))
        for path in (SOURCE / "man").glob("*.[1357]"):
            # One is git's, and the other is no option of a command.
            mentioned = flags_in(path.read_text()) - {"--no-symlinks", "--complete"}
            self.assertLessEqual(mentioned, self.flags_of(*self.helps), path.name)

    def test_each_synopsis_shows_only_flags_of_its_commands(self) -> None:
        for name in MAIN, BUNDLES:
            synopsis = page(name).split("\n.Sh SYNOPSIS")[1].split("\n.Sh ")[0]
            for form in synopsis.split("\n.Nm")[1:]:
                words = " ".join(re.findall(r"\bCm (.*)", form)).replace("| ", "").split()
                group = words.pop(0) + " " if words[0] == "bundles" else ""
                for word in words:
                    self.assertLessEqual(flags_in(form), self.flags_of(group + word), form)

    def test_each_group_of_options_goes_to_its_own_commands(self) -> None:
        for option, takers in {
            "--include": "browse, diff, build, publish",
            "--sign": "browse, build, publish, promote, prune",
            "--json": "diff, show, log",
            "--since": "browse, diff",
            "--members": "browse, build",
            "--output": "browse, build, snapshot",
            "--dry-run": "apply",
            "--progress": "apply, recover, rollback, update, bundles fetch",
            "--old": "show",
            "--platform": "bundles pack, bundles md5, bundles number, bundles seal, bundles all",
            "--from": "bundles pack, bundles all, bundles browse",
            "--unity": "bundles pack, bundles seal, bundles all, bundles browse",
            "--retries": "update, bundles fetch",
        }.items():
            with self.subTest(option):
                self.assertEqual([name for name in self.helps if option in self.flags_of(name)],
                                 takers.split(", "))
