"""Which old files a compact patch needs, and what its manifest says of costs and trees."""
import re

from compacting import CompactTest, edited, prose
from patching import noise

LEVEL = noise(60_000)


class UnchangedBaseTest(CompactTest):
    OLD = {"level1.bin": LEVEL, **{f"other{n}.bin": noise(60_000 + n, n) for n in range(1, 5)}}
    NEW = {**OLD, "level2.bin": edited(LEVEL)}

    def test_an_edited_copy_is_made_from_its_original(self) -> None:
        self.assert_costs_under(1000, self.OLD, self.NEW)
        self.assertIn("level1.bin: is not the old file", self.refused({**self.OLD, "level1.bin": b"x"}))
        self.assertEqual(self.apply({"level1.bin": LEVEL})["level2.bin"], edited(LEVEL))
        self.assertEqual(self.shipdiff("show", "patch", "--old", "old").stderr, "")
        (self.dir / "old/level1.bin").unlink()
        self.assertIn("level1.bin does not match", self.shipdiff("show", "patch", "--old", "old").stderr)

    def test_a_file_that_players_may_lack_is_no_base(self) -> None:
        for options in ("--keep", "level1.bin"), ("--exclude", "level1.bin"), ("--format", "1"):
            self.build(self.OLD, self.NEW, *options)
            self.assertEqual(self.apply({"level1.bin": b"mine"})["level2.bin"], edited(LEVEL))

    def test_a_small_gain_makes_no_base(self) -> None:
        added = LEVEL[:3000] + noise(57_000, 9)
        self.build(self.OLD, {**self.OLD, "level2.bin": added})
        self.assertEqual(self.apply({}), {"level2.bin": added})

    def test_what_a_changed_file_supplies_is_not_sought_elsewhere(self) -> None:
        self.build({"a.bin": LEVEL, "b.bin": LEVEL + b"!"}, {"a.bin": LEVEL, "c.bin": edited(LEVEL)})
        self.assertEqual(self.apply({"b.bin": LEVEL + b"!"}), {"c.bin": edited(LEVEL)})


class CostTest(CompactTest):
    OLD = {"big": noise(900_000, 1), "moved": noise(500_000, 2)}
    NEW = {"big": edited(OLD["big"]), "there": OLD["moved"], "random": noise(40_000, 3),
           "text": prose(60_000), "zeros": bytes(700_000)}

    def costs(self) -> dict[str, str]:
        section = self.shipdiff("show", "patch", "--markdown").stdout.split("Heaviest changes")[1]
        rows = [line.split("|") for line in section.split("#")[0].splitlines() if "|" in line][2:]
        return {re.findall(r"\w+", row[2])[-1]: row[3].strip() for row in rows}

    def test_each_file_has_its_real_share(self) -> None:
        for self.level in "--compact", "--compact=max":
            self.build(self.OLD, self.NEW)
            costs = {name: float(text.split()[0]) * {"B": 1, "KB": 1024}[text.split()[1]]
                     for name, text in self.costs().items()}
            self.assertAlmostEqual(costs["random"], 40_000, delta=1500)
            self.assertAlmostEqual(costs["text"], len(self.patch()) - 40_000, delta=2000)
            for name in "big", "there", "zeros":
                self.assertLess(costs[name], 1000, name)

    def test_format_1_does_not_pretend_to_know(self) -> None:
        self.build(self.OLD, self.NEW, "--format", "1")
        costs = self.costs()
        self.assertRegex(costs["big"], "^unknown")
        self.assertRegex(costs["there"], r"^\d+ B$")


class DigestTest(CompactTest):
    def test_a_patch_states_its_trees_if_a_reviewer_is_named(self) -> None:
        def digests(*command: str) -> list[str]:
            return re.findall("[0-9a-f]{64}", self.shipdiff(*command, "--markdown", status=(0, 1)).stdout)

        self.build({"a": b"1", "b": b"b"}, {"a": b"2", "b": b"b"})
        self.assertEqual(len(digests("show", "patch")), 1)
        (self.dir / "review").write_text("reviewed /a\tby=qa\n")
        self.build({"a": b"1", "b": b"b"}, {"a": b"2", "b": b"b"}, "--review", "review")
        self.assertEqual(digests("show", "patch"), digests("diff", "old", "new"))
