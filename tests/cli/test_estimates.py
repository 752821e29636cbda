"""An estimate is within a factor of two of the folder form, or says that it is unknown."""
import io
import random
import re
import zipfile
import zlib
from typing import Optional

from support import ProgramTest, Tree, make_zip
from test_tar_packages import make_tar

UNITS = {"B": 1, "KB": 1 << 10, "MB": 1 << 20}
RANDOM = random.Random(15)
WORDS = [RANDOM.randbytes(3).hex().encode() for _ in range(300)]
TEXTS = {f"text/{number}": b" ".join(RANDOM.choices(WORDS, k=600)) for number in range(60)}
EDITED = {**TEXTS, "text/7": TEXTS["text/7"] + b"!"}
NOISE = RANDOM.randbytes(50000)


def dated(seed: int, shuffles: bool = False) -> bytes:
    chance, out = random.Random(seed), io.BytesIO()
    numbers = chance.sample(range(1000), 1000) if shuffles else range(1000)
    with zipfile.ZipFile(out, "w") as archive:
        for number in numbers:
            time = [1 if shuffles else chance.randint(1, 12) for _ in range(5)]
            info = zipfile.ZipInfo(str(number), (2020, time[0], time[1], time[2], time[3], time[4]))
            archive.writestr(info, NOISE[number:number + 20])
    return out.getvalue()


def by_another_compressor(members: dict[str, bytes]) -> bytes:
    """Only runs of one byte are matched, as no level of zlib has it."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            info = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            info.compress_type, info.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
            with archive.open(info, "w") as member:
                compressor = zlib.compressobj(6, zlib.DEFLATED, -15, 2, zlib.Z_RLE)
                setattr(member, "_compressor", compressor)
                member.write(data)
    return out.getvalue()


def tarred(members: dict[str, bytes]) -> bytes:
    return make_tar(*((name, data, {}) for name, data in members.items()))


class Estimates(ProgramTest):
    def check(self, name: str, old: Tree, new: Tree) -> Optional[float]:
        """The estimate, if it is known. Else the patch must lie near the range that is given."""
        sides = self.tree(f"{name}/old", old), self.tree(f"{name}/new", new)
        total = self.shipdiff("diff", *sides, "--stat", status=1).stdout.split("; patch ")[-1]
        self.shipdiff("build", *sides, "-o", f"{name}/patch")
        real = sum(file.stat().st_size for file in (self.dir / name / "patch").rglob("*.*"))
        sizes = [float(number) * UNITS[unit]
                 for number, unit in re.findall(r"([\d.]+) (\w+)", total)]
        self.assertTrue(sizes[0] / 2 <= real <= sizes[-1] * 2, f"{name}: {real} for {total}")
        self.assertRegex(total, "^about " if len(sizes) == 1 else r"^unknown \(")
        return sizes[0] if len(sizes) == 1 else None

    def test_ordinary_changes_are_known(self) -> None:
        cases: dict[str, tuple[Tree, Tree]] = {
            "tiny": ({"a": b"1"}, {"a": b"2"}),
            "delete": ({"a": b"1", "b": b""}, {"b": b""}),
            "member": ({"p": make_zip(TEXTS)}, {"p": make_zip(EDITED)}),
            "noise": ({"p": make_zip(TEXTS)}, {"p": make_zip({**TEXTS, "n": NOISE})}),
            "stored": ({"p": make_zip(TEXTS)}, {"p": make_zip(EDITED, zipfile.ZIP_STORED)}),
            "tar": ({"p": tarred(TEXTS)}, {"p": tarred(EDITED)}),
            "one size": ({}, {str(number): NOISE[number:number + 9000] for number in range(9)}),
            "three copies": ({}, dict.fromkeys("abc", NOISE)),
        }
        for name, (old, new) in cases.items():
            with self.subTest(name):
                self.assertIsNotNone(self.check(name, old, new))

    def test_what_only_building_tells_is_not_guessed(self) -> None:
        cases = {
            "level": (make_zip(TEXTS), make_zip(TEXTS, level=1)),
            "compressor": (make_zip(TEXTS), by_another_compressor(TEXTS)),
            "compressor and edit": (make_zip(TEXTS), by_another_compressor(EDITED)),
            "dates": (dated(1), dated(2)),
            "order": (dated(1, True), dated(2, True)),
            "stub": (NOISE[:20000] + make_zip(TEXTS), NOISE[-20000:] + make_zip(TEXTS)),
            "copies": (make_zip(TEXTS), make_zip({**TEXTS, **dict.fromkeys("abcdefgh", NOISE)})),
        }
        for name, (old, new) in cases.items():
            with self.subTest(name):
                self.check(name, {"p": old}, {"p": new})
        self.check("loose copies", {}, dict.fromkeys("abcdefgh", NOISE))
