"""Which old files a compact patch needs, and what its manifest says of costs and trees."""
import re
from itertools import combinations
from typing import Callable

from compacting import LEVELS, CompactTest, edited, make_gzip, make_png, prose
from patching import noise

LEVEL = noise(60_000)


class UnchangedBaseTest(CompactTest):
    OLD = {"level1.bin": LEVEL, **{f"other{n}.bin": noise(60_000 + n, n) for n in range(1, 5)}}
    NEW = {**OLD, "level2.bin": edited(LEVEL)}

    def test_an_edited_copy_is_made_from_its_original(self) -> None:
        self.assert_costs_under(1000, self.OLD, self.NEW)
        self.assertIn("level1.bin: is not the old file",
                      self.refused({**self.OLD, "level1.bin": b"x"}))
        self.assertEqual(self.apply({"level1.bin": LEVEL})["level2.bin"], edited(LEVEL))
        self.assertEqual(self.shipdiff("show", "patch", "--old", "old").stderr, "")
        (self.dir / "old/level1.bin").unlink()
        self.assertIn("level1.bin does not match",
                      self.shipdiff("show", "patch", "--old", "old").stderr)

    def test_a_file_that_players_may_lack_is_no_base(self) -> None:
        for options in ("--keep", "level1.bin"), ("--exclude", "level1.bin"), ("--format", "1"):
            self.build(self.OLD, self.NEW, *options)
            self.assertEqual(self.apply({"level1.bin": b"mine"})["level2.bin"], edited(LEVEL))

    def test_a_small_gain_makes_no_base(self) -> None:
        added = LEVEL[:3000] + noise(57_000, 9)
        self.build(self.OLD, {**self.OLD, "level2.bin": added})
        self.assertEqual(self.apply({}), {"level2.bin": added})

    def test_what_a_changed_file_supplies_is_not_sought_elsewhere(self) -> None:
        self.build({"a.bin": LEVEL, "b.bin": LEVEL + b"!"},
                   {"a.bin": LEVEL, "c.bin": edited(LEVEL)})
        self.assertEqual(self.apply({"b.bin": LEVEL + b"!"}), {"c.bin": edited(LEVEL)})


class DeletedBaseTest(CompactTest):
    def test_a_missing_file_that_only_chance_ties_to_an_output_is_not_needed(self) -> None:
        licence = prose(2000)
        game = licence + LEVEL
        old = {"a.wmv": noise(9000, 1), "game": game, "h.gz": make_gzip(prose(9000, 2)),
               "shares": noise(5000, 3) + bytes(5000) + b"the same 40 bytes are in the new game..",
               "z.lua": licence + noise(100, 4)}
        new = {"game": edited(game) + bytes(5000) + old["shares"][-40:]}
        for self.level in LEVELS.values():
            self.assert_costs_under(1000, old, new)
            self.assertEqual(self.apply({"game": game}), new)

    def test_a_deleted_file_that_an_output_comes_from_stays_a_base(self) -> None:
        old = {"a.gz": make_gzip(prose(9000, 1)), "b.gz": make_gzip(prose(60_000, 2)),
               "c": noise(900, 3), "d": LEVEL}
        new = {"x.gz": make_gzip(edited(prose(60_000, 2))), "y": edited(LEVEL)}
        self.assert_costs_under(1200, old, new)
        self.assertEqual(self.apply({name: old[name] for name in ("b.gz", "d")}), new)
        self.assertIn("b.gz: is missing", self.refused({"d": LEVEL}))


class PartlyUpdatedTest(CompactTest):
    def test_only_the_bases_of_what_is_missing_are_needed(self) -> None:
        def tree(change: Callable[[bytes], bytes]) -> dict[str, bytes]:
            return {"a": change(noise(9000, 1)),
                    "b.gz": make_gzip(make_gzip(change(prose(9000, 2)))),
                    "c.png": make_png(change(prose(9000, 3))), "d": change(noise(9000, 4))}

        old, new = tree(bytes), tree(lambda data: data[:4000] + noise(8, data[0]) + data[4008:])
        self.build(old, new)
        for done in *combinations(new, 1), *combinations(new, 3):
            self.assertEqual(self.apply({**old, **{name: new[name] for name in done}}), new, done)

    def test_an_output_whose_base_is_gone_is_refused(self) -> None:
        new = {"a": noise(9000, 1), "b": edited(LEVEL)}
        self.build({"a": LEVEL}, new)
        self.assertIn("a: is missing or already new", self.refused({"a": new["a"]}))
        self.shipdiff("apply", "patch", "install", "--dry-run", status=1)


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
            sign_off = self.shipdiff(*command, "--markdown", status=(0, 1)).stdout
            return re.findall("[0-9a-f]{64}", sign_off)

        self.build({"a": b"1", "b": b"b"}, {"a": b"2", "b": b"b"})
        self.assertEqual(len(digests("show", "patch")), 1)
        (self.dir / "review").write_text("reviewed /a\tby=qa\n")
        self.build({"a": b"1", "b": b"b"}, {"a": b"2", "b": b"b"}, "--review", "review")
        self.assertEqual(digests("show", "patch"), digests("diff", "old", "new"))
