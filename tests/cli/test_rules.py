"""Rules from flags and from a review file, seen through diff."""
import json

from support import ProgramTest

PATHS = ["a.sym", "bin/b.sym", "bin/game", "bin/sub/é.ini"]


class Rules(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.tree("old", {"same": b"s", **{path: b"1" for path in PATHS}})
        self.tree("new", {"same": b"s", **{path: path.encode() for path in PATHS}})

    def decided(self, decision: str, *rules: str) -> list[str]:
        result = self.shipdiff("diff", "old", "new", "--json", *rules, status=(0, 1))
        self.assertEqual(result.stderr, "")
        lines = [json.loads(line) for line in result.stdout.splitlines()]
        self.assertEqual(result.returncode, any(line["decision"] != "exclude" for line in lines))
        return [line["path"] for line in lines if line["decision"] == decision]

    def test_patterns(self) -> None:
        for pattern, held in {"*.sym": PATHS[:2], "/*.sym": PATHS[:1], "./a.sym": PATHS[:1],
                              "bin/": PATHS[1:], "bin/**": PATHS[1:], "bin/**/game": PATHS[2:3],
                              "?.ini": PATHS[3:], "game/": [], "*": PATHS}.items():
            with self.subTest(pattern):
                self.assertEqual(self.decided("exclude", "--exclude", pattern), held)

    def test_the_review_file_comes_before_the_flags(self) -> None:
        (self.dir / "r").write_text("exclude *\n")
        self.assertEqual(self.decided("include", "--include", "game", "--review", "r"), ["bin/game"])

    def test_forcing_an_unchanged_file(self) -> None:
        result = self.shipdiff("diff", "old", "new", "--exclude=*", "--force=same", status=1)
        self.assertEqual(result.stdout, "M\tsame\n")

    def test_a_file_saved_on_windows(self) -> None:
        for encoding in ("utf-8-sig", "utf-16"):
            (self.dir / "r").write_bytes("Format 1\r\n\r\n EXCLUDE\té.ini \r\n".encode(encoding))
            self.assertEqual(self.decided("exclude", "--review", "r"), PATHS[3:])

    def test_a_reason_is_valid_json_whatever_its_bytes(self) -> None:
        for comment, reason in {b'"caf\xe9"': '"caf\\xe9"', b"one\n# two": "one\ntwo",
                                "a\u200db".encode(): "a\u200db"}.items():
            (self.dir / "r").write_bytes(b"# " + comment + b"\nexclude a.sym\n")
            result = self.shipdiff("diff", "old", "new", "--json", "--review", "r", status=1)
            self.assertEqual(json.loads(result.stdout.splitlines()[0])["reason"], reason)

    def test_an_anchored_rule_that_matches_nothing(self) -> None:
        result = self.shipdiff("diff", "old", "new", "--exclude", "new/a.sym", status=1)
        self.assertIn('warning: "exclude new/a.sym" matches nothing', result.stderr)

    def test_bad_rules_are_named(self) -> None:
        (self.dir / "r").write_text("\nskip a\n")
        (self.dir / "wide").write_bytes("exclude a".encode("utf-16-le"))
        for option, words in {"--review=r": 'r: line 2: unknown keyword "skip"',
                              "--review=wide": "wide: not a review file: it holds NUL bytes",
                              "--review=none": "none: cannot read",
                              "--force=bin\\game": "--force bin\\game: \\g is not"}.items():
            self.assertIn(words, self.shipdiff("diff", "old", "new", option, status=2).stderr)
