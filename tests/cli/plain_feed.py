"""A reader of feeds that knows only shipdiff-feed(5): a second opinion on the page and the program.

It shares no code with either, so change it only to follow the page. A feed that departs from the
page raises ValueError.
"""
import hashlib
import io
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

FILE, SYMLINK, FOLDER, EXECUTABLE, NO_MODE, OWNED, TINY = 0, 1, 2, 4, 8, 16, 32
HAD_FILE, HAD_FOLDER, WAS_OWNED = 1, 2, 4
MASK = 2**64 - 1


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"the feed departs from its manual: {what}")


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def unzstd(data: bytes) -> bytes:
    return subprocess.run(["zstd", "-d"], input=data, capture_output=True, check=True).stdout


def splitmix64() -> Iterator[int]:
    state = 0
    while True:
        z = state = (state + 0x9e3779b97f4a7c15) & MASK
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9 & MASK
        z = (z ^ z >> 27) * 0x94d049bb133111eb & MASK
        yield z ^ z >> 31


WEIGHTS = [weight for _, weight in zip(range(256), splitmix64())]


def cut(data: bytes) -> list[int]:
    """The sizes of the pieces of a file."""
    sizes, size, total = [], 0, 0
    for byte in data:
        total = (WEIGHTS[byte] + 2 * total) & MASK
        size += 1
        if size >= 16 << 10 and total < MASK // 49152 or size == 256 << 10:
            sizes.append(size)
            size = 0
    return sizes + [size] if size else sizes


class Packed(io.BytesIO):
    """The content of a listing, or of retired paths."""

    def __init__(self, data: bytes, magic: bytes):
        require(data[:17] == magic + b"\1", "the first 17 bytes")
        require(data[21] & 0xe0, "the frame states its size")
        super().__init__(unzstd(data[17:]))

    def byte(self) -> int:
        return self.read(1)[0]

    def number(self) -> int:
        byte = self.byte()
        return byte if byte < 128 else byte - 128 + (self.number() << 7)

    def text(self) -> str:
        return bytes(iter(self.byte, 0)).decode()


@dataclass
class Block:
    pack: str
    start: int
    stored_size: int
    data: bytes


@dataclass
class Entry:
    flags: int
    target: str = ""
    sizes: list[int] = field(default_factory=list)
    blocks: list[int] = field(default_factory=list)
    pieces: list[bytes] = field(default_factory=list)

    @property
    def data(self) -> bytes:
        return b"".join(self.pieces)


def fields_of(text: bytes) -> list[list[str]]:
    require(text.endswith(b"\n"), "the last line ends")
    return [line.split(" ") for line in text.decode("ascii").split("\n")[:-1]]


@dataclass
class Feed:
    folder: Path
    public_key: Path

    def object(self, name: str, size: str) -> bytes:
        data = (self.folder / "objects" / name[:2] / name).read_bytes()
        require((sha256(data).hex(), len(data)) == (name, int(size)), "an object's reference")
        return data

    def channel(self, name: str, scratch: Path) -> dict[str, list[str]]:
        """The values of each signed line, by keyword and in the file's order."""
        lines = (self.folder / "channels" / name).read_bytes().splitlines(keepends=True)
        signed = b"".join(lines[:-4])
        (scratch / "fields").write_bytes(signed)
        (scratch / "fields.minisig").write_bytes(b"".join(lines[-4:]))
        comment = subprocess.run(["minisign", "-VHQ", "-p", self.public_key, "-m", "fields"],
                                 cwd=scratch, capture_output=True, check=True).stdout
        require(comment == b"shipdiff channel\n", "the trusted comment")
        return {keyword: values for keyword, *values in fields_of(signed)}

    def catalog(self, *reference: str) -> list[list[str]]:
        return fields_of(self.object(*reference))

    def retired(self, *reference: str) -> dict[str, int]:
        content = Packed(self.object(*reference), b"shipdiff retired")
        paths = [(content.text(), content.byte()) for _ in range(content.number())]
        require(paths == sorted(paths) and not content.read(), "the order and end of the paths")
        return dict(paths)

    def listing(self, *reference: str) -> tuple[dict[str, Entry], list[Block]]:
        """Each entry with its bytes, and the blocks that they came from."""
        content = Packed(self.object(*reference), b"shipdiff listing")
        blocks = [block for _ in range(content.number()) for block in self.read_pack(content)]
        paths = [content.text() for _ in range(content.number())]
        require(paths == sorted(set(paths)), "the order of the paths")
        entries = {path: read_entry(content) for path in paths}
        files = [entry for entry in entries.values() if entry.flags & 3 == FILE]
        for file in files:
            file.sizes = [content.number() for _ in range(content.number())]
        read_places(content, files, blocks)
        check_hashes(content, files)
        require(not content.read(), "nothing follows the seventh part")
        return entries, blocks

    def read_pack(self, content: Packed) -> Iterator[Block]:
        name = content.read(32).hex()
        pack, end = self.object(name, str(content.number())), 0
        for _ in range(content.number()):
            start = end + content.number()
            end = start + content.number()
            data = unzstd(pack[start:end])
            require(len(data) == content.number(), "a block's unpacked size")
            require(sha256(pack[start:end]) == content.read(32), "a block's hash")
            yield Block(name, start, end - start, data)


def read_entry(content: Packed) -> Entry:
    flags = content.byte()
    return Entry(flags, content.text() if flags & 3 == SYMLINK else "")


def read_places(content: Packed, files: list[Entry], blocks: list[Block]) -> None:
    block = offset = 0
    for file in files:
        for size in file.sizes:
            if place := content.number():
                block, offset = place - 1, content.number()
            require(offset + size <= len(blocks[block].data), "a piece lies in its block")
            file.blocks.append(block)
            file.pieces.append(blocks[block].data[offset:offset + size])
            offset += size


def check_hashes(content: Packed, files: list[Entry]) -> None:
    tiny: dict[int, bytes] = {}
    for file in files:
        if file.flags & TINY:
            block, = file.blocks
            tiny[block] = tiny.get(block, b"") + sha256(file.data)
            continue
        require(content.read(32) == sha256(file.data), "a file's hash")
        for piece in file.pieces if len(file.pieces) > 1 else []:
            require(content.read(8) == sha256(piece)[:8], "a piece's hash")
    for block in sorted(tiny):
        require(content.read(32) == sha256(tiny[block]), "the hash of a block's tiny files")
