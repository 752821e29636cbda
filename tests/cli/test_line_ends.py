"""Line ends that changed throughout cost a compact patch almost nothing."""
import io
import random
import zipfile

from compacting import CompactTest, prose

SCRIPTS = {f"{n}.lua": prose(6000, n).replace(b" ", b"\n") for n in range(20)}
WITH_CRLF = {name: text.replace(b"\n", b"\r\n") for name, text in SCRIPTS.items()}


def zipped(files: dict[str, bytes], method: int) -> dict[str, bytes]:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return {"scripts.zip": out.getvalue()}


class LineEnds(CompactTest):
    def test_to_crlf(self) -> None:
        self.assert_costs_under(1000, SCRIPTS, WITH_CRLF)

    def test_to_lf(self) -> None:
        self.assert_costs_under(1000, WITH_CRLF, SCRIPTS)

    def test_without_recompressing(self) -> None:
        self.assert_costs_under(1000, SCRIPTS, WITH_CRLF, "--no-recompress")

    def test_deflated_members(self) -> None:
        self.assert_costs_under(1000, zipped(SCRIPTS, zipfile.ZIP_DEFLATED),
                                zipped(WITH_CRLF, zipfile.ZIP_DEFLATED))

    def test_stored_members(self) -> None:
        self.assert_costs_under(1000, zipped(WITH_CRLF, zipfile.ZIP_STORED),
                                zipped(SCRIPTS, zipfile.ZIP_STORED))

    def test_a_few_bare_ends(self) -> None:
        text = b"".join(SCRIPTS.values())
        mixed = b"".join(line + (b"\r\n" if n % 1000 else b"\n")
                         for n, line in enumerate(text.split(b"\n")))
        self.assert_costs_under(400, {"a": text}, {"a": mixed})

    def test_any_mixture_comes_back(self) -> None:
        """The long ones have a CR at the end of every chunk that is read."""
        rng = random.Random(1)

        def mixtures() -> dict[str, bytes]:
            pieces = [b"\r\n"] * 12 + [b"\r", b"\n", b"a", b"\r\r\n"]
            return {str(n): b"".join(rng.choices(pieces, k=n)) for n in range(60)}

        self.round_trip({**mixtures(), "long": b"a" + b"\r\n" * 200_000},
                        {**mixtures(), "long": b"\r" + b"\r\n" * 300_000 + b"\r",
                         "crs": b"\r\n" + b"\r" * 600_000})
