"""Where a compact patch finds an output's bytes: in its old file, its pair, or earlier output."""
from compacting import CompactTest
from patching import noise

TABLE = noise(20_000, 1)
VIDEO = noise(4 << 20, 2)  # far more than is searched for the sake of the table
SKIN = noise(100_000, 3)


def poked(data: bytes, step: int) -> bytes:
    result = bytearray(data)
    for at in range(0, len(result), step):
        result[at] ^= 1
    return bytes(result)


class MatchingTest(CompactTest):
    def test_a_large_deleted_file_does_not_hide_the_old_one(self) -> None:
        self.assert_costs_under(1000, {"intro.mp4": VIDEO, "items.bin": TABLE},
                                {"items.bin": poked(TABLE, 20)})

    def test_nor_does_it_hide_the_pair(self) -> None:
        self.assert_costs_under(1000, {"intro.mp4": VIDEO, "items-1.0.bin": TABLE},
                                {"items-1.1.bin": poked(TABLE, 20)})

    def test_a_new_file_is_made_from_an_earlier_one(self) -> None:
        between = noise(7 << 20, 4)
        new = {"a.tex": SKIN, "b.mp4": between, "c.tex": poked(SKIN, 30_000)}
        self.assert_costs_under(len(SKIN) + len(between) + 1000, {}, new)

    def test_the_earlier_one_may_be_installed_already(self) -> None:
        new = {"a.tex": SKIN, "b.tex": poked(SKIN, 30_000)}
        self.build({}, new)
        self.assertEqual(self.apply({"a.tex": SKIN}), new)
