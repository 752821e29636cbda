"""What is said of a change that no viewer knows."""
import random
import re

from support import ProgramTest, make_zip

NOISE = b"\0" + random.Random(1).randbytes(200_000)


class BytesTest(ProgramTest):
    def summaries(self, pairs: dict[str, tuple[bytes, bytes]]) -> dict[str, str]:
        for side, name in enumerate(("old", "new")):
            self.tree(name, {path: pair[side] for path, pair in pairs.items()})
        return {record["path"]: record["summary"]
                for record in self.diff_records("old", "new", "--explain")}

    def test_an_insertion_does_not_make_the_rest_differ(self) -> None:
        flipped = bytes(byte ^ 255 for byte in NOISE[9000:9012])
        edited = NOISE[:100] + b"\1\2\3\4" + NOISE[100:9000] + flipped + NOISE[9012:]
        long = random.Random(2).randbytes(5 << 20)
        cases = {
            "12 bytes changed, 4 inserted, in 2 places": edited,
            "1 byte changed, 4 inserted":
                NOISE[:99] + b"\1\2\3\4" + NOISE[99:102] + b"?" + NOISE[103:],
            "70000 bytes removed": NOISE[:5] + NOISE[70_005:],
            "3 bytes inserted": NOISE + b"end",
            "1 byte changed": NOISE[:-3] + bytes([NOISE[-3] ^ 1]) + NOISE[-2:],
            f"{len(long)} bytes inserted": NOISE[:50] + long + NOISE[50:],
        }
        found = self.summaries({**{words: (NOISE, new) for words, new in cases.items()},
                                "p.zip": (make_zip({"m": NOISE}), make_zip({"m": edited}))})
        self.assertEqual(found, {**{words: words for words in cases}, "p.zip": "1 member changed",
                                 "p.zip/m": "12 bytes changed, 4 inserted, in 2 places"})

    def test_the_counts_add_up_for_random_edits(self) -> None:
        pairs, touched = {}, {}
        for seed in range(60):
            chance = random.Random(seed)
            new = bytearray(NOISE[:20_000])
            touched[str(seed)] = 0
            for _ in range(chance.randint(1, 12)):
                at, cut = chance.randrange(1, len(new)), chance.choice((0, 1, 7, 300))
                put = chance.randbytes(chance.choice((2, 9, 500)))
                new[at:at + cut] = put
                touched[str(seed)] += cut + len(put) + 32
            pairs[str(seed)] = NOISE[:20_000], bytes(new)
        for name, summary in self.summaries(pairs).items():
            counts = {verb: int(count) for count, verb in
                      re.findall(r"(\d+) (?:bytes? )?(changed|inserted|removed)", summary)}
            self.assertEqual(counts.get("inserted", 0) - counts.get("removed", 0),
                             len(pairs[name][1]) - 20_000, name)
            self.assertLessEqual(sum(counts.values()), touched[name], name)

    def test_a_very_large_file_gets_its_sizes(self) -> None:
        self.assertEqual(self.summaries({"a": (bytes(33 << 20), bytes(33 << 20) + b"12")}),
                         {"a": "+2 bytes"})

    def test_the_patch_has_the_first_differences(self) -> None:
        old = bytes(16) + bytes(range(64, 112)) + b"\0v1"
        self.tree("old", {"a": old, "b": NOISE})
        self.tree("new", {"a": old[:18] + b"xy" + old[18:-1] + b"2", "b": b"\0" + NOISE[::-1]})
        first, second = self.shipdiff("diff", "old", "new", "--patch", status=1).stdout.split(
            "view a/b b/b\n")
        self.assertEqual([" ".join(line.split()) for line in first.splitlines()[4:]], [
            "@@ bytes",
            "-00000010 40 41 42 43 44 45 46 47 48 49 4a 4b 4c 4d |@A BCDEFGHIJKLM|",
            "+00000010 40 41 78 79 42 43 44 45 46 47 48 49 4a 4b 4c 4d |@AxyBCDEFGHIJKLM|",
            "-0000003e 6e 6f 00 76 31 |no.v1|",
            "+00000040 6e 6f 00 76 32 |no.v2|"])
        self.assertIn("@@ the first bytes that differ\n", second)
        self.assertLess(len(second.splitlines()), 25)
