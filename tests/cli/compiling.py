"""Small libraries for Linux, Windows, macOS and the web, as clang and lld make them."""
import functools
import struct
import subprocess
import tempfile
from pathlib import Path

OLD = """
API int play_sound(int);
API const char *greeting(void) { return "Welcome to Ravenhold 1.4.2"; }
API int damage(int level) { return level + 0x1234567; }
API int heal(int level) { return play_sound(level) + 1; }
"""
NEW = """
API int play_sound(int);
API int unlock_trophy(int);
API const char *greeting(void) { return "Welcome to Ravenhold 1.5.0"; }
API int damage(int level) { return level + 0x1234567; }
API int heal(int level) { return play_sound(level) + unlock_trophy(level); }
"""
ENGINE = """
API int play_sound(int n) { return n; }
API int unlock_trophy(int n) { return -n; }
#ifdef __APPLE__
API void bind(void) __asm__("dyld_stub_binder");
API void bind(void) {}
#endif
"""

MAC = "-flavor darwin -dylib -platform_version macos 11.0 11.0 -install_name {name} -o {name} -arch"
# Clang's target, lld's words, and what a library that links to "engine" names.
KINDS = {
    "elf": ("x86_64-linux-gnu", "-flavor gnu -shared -soname {name} -o {name}", "engine"),
    "elf-arm": ("aarch64-linux-gnu", "-flavor gnu -shared -soname {name} -o {name}", "engine"),
    "elf-big": ("powerpc-linux-gnu", "-flavor gnu -shared -soname {name} -o {name}", "engine"),
    "pe": ("x86_64-windows-msvc", "-flavor link /dll /noentry /timestamp:1 /out:{name}.dll",
           "engine.lib"),
    "pe-32": ("i686-windows-msvc", "-flavor link /dll /noentry /timestamp:1 /out:{name}.dll",
              "engine.lib"),
    "macho": ("arm64-apple-macos11", MAC + " arm64", "engine"),
    "macho-intel": ("x86_64-apple-macos11", MAC + " x86_64", "engine"),
    "wasm": ("wasm32", "-flavor wasm --no-entry --export-dynamic --allow-undefined -o {name}", ""),
}


@functools.lru_cache(maxsize=None)
def compile_object(kind: str, source: str, language: str = "c") -> bytes:
    api = "__declspec(dllexport)" if kind.startswith("pe") else \
        '__attribute__((visibility("default")))'
    position = [] if kind.startswith(("pe", "wasm")) else ["-fPIC"]
    stable = ["-mno-incremental-linker-compatible"] if kind.startswith("pe") else []
    return subprocess.run(["clang", "-target", KINDS[kind][0], "-O1", "-c", "-x", language, "-",
                           "-o", "-", f"-DAPI={api}", *position, *stable],
                          input=source.encode(), stdout=subprocess.PIPE, check=True).stdout


@functools.lru_cache(maxsize=None)
def library(kind: str, source: str, *options: str, version: str = "", language: str = "c") -> bytes:
    """It links to another library, "engine". `version` goes into a resource of Windows."""
    _, words, engine = KINDS[kind]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "engine.o").write_bytes(compile_object(kind, ENGINE))
        (folder / "game.o").write_bytes(compile_object(kind, source, language))
        (folder / "version.res").write_bytes(version_resource(version or "0.0.0.0"))
        inputs = filter(None, (*options, engine, version and "version.res"))
        for command in ([*words.format(name="engine").split(), "engine.o"],
                        [*words.format(name="game").split(), "game.o", *inputs]):
            subprocess.run(["lld", *command], cwd=folder, check=True)
        return (folder / ("game.dll" if kind.startswith("pe") else "game")).read_bytes()


def version_block(key: str, value: bytes, *children: bytes) -> bytes:
    body = key.encode("utf-16-le") + b"\0\0"
    for part in (value, *children):
        body += bytes(-(6 + len(body)) % 4) + part
    return struct.pack("<3H", 6 + len(body), len(value), 0) + body


def version_resource(version: str) -> bytes:
    """A .res file."""
    a, b, c, d = map(int, version.split("."))
    fixed = struct.pack("<2I8H28x", 0xfeef04bd, 0x10000, *(b, a, d, c) * 2)
    product = version_block("ProductName", f"Räven {a}\0".encode("utf-16-le"))
    data = version_block("VS_VERSION_INFO", fixed, version_block(
        "StringFileInfo", b"", version_block("040904b0", b"", product)))

    def header(size: int, kind: int, number: int) -> bytes:
        return struct.pack("<2I4H16x", size, 32, 0xffff, kind, 0xffff, number)
    return header(0, 0, 0) + header(len(data), 16, 1) + data + bytes(-len(data) % 4)


def universal(*slices: bytes) -> bytes:
    head, body = struct.pack(">2I", 0xcafebabe, len(slices)), b""
    for data in slices:
        head += struct.pack(">5I", *struct.unpack_from("<2I", data, 4), 64 + len(body),
                            len(data), 0)
        body += data
    return head.ljust(64, b"\0") + body


def archive(members: dict[str, bytes], date: int = 0, bsd: bool = False) -> bytes:
    """All names are stored as long ones."""
    def member(name: str, data: bytes) -> bytes:
        header = f"{name:16}{date:<12}0     0     644     {len(data):<10}`\n"
        return header.encode() + data + b"\n" * (len(data) % 2)
    if bsd:
        return b"!<arch>\n" + b"".join(member(f"#1/{len(name)}", name.encode() + data)
                                       for name, data in members.items())
    names = "".join(f"{name}/\n" for name in members)
    return b"!<arch>\n" + member("//", names.encode()) + b"".join(
        member(f"/{names.index(name)}", data) for name, data in members.items())


def with_wasm_build_id(module: bytes, build_id: bytes) -> bytes:
    content = b"\x08build_id" + bytes([len(build_id)]) + build_id
    return module + bytes([0, len(content)]) + content


def with_certificate(program: bytes, certificate: bytes) -> bytes:
    """For a PE file of 64 bits."""
    signed = bytearray(program)
    entry = struct.unpack_from("<I", program, 0x3c)[0] + 24 + 112 + 4 * 8
    struct.pack_into("<2I", signed, entry, len(program), 8 + len(certificate))
    return bytes(signed) + struct.pack("<I2H", 8 + len(certificate), 0x200, 2) + certificate


def with_entitlements(program: bytes, entitlements: bytes, hashes: bytes) -> bytes:
    """Puts these in place of the signature that ends a Mach-O file for arm64."""
    start = program.rindex(b"\xfa\xde\x0c\xc0")
    directory = struct.pack(">2I", 0xfade0c02, 8 + len(hashes)) + hashes
    grants = struct.pack(">2I", 0xfade7171, 8 + len(entitlements)) + entitlements
    signature = struct.pack(">7I", 0xfade0cc0, 28 + len(directory + grants), 2, 0, 28, 5,
                            28 + len(directory)) + directory + grants
    return (program[:start] + signature).ljust(len(program), b"\0")


def every_kind(source: str) -> dict[str, bytes]:
    files = {kind: library(kind, source) for kind in KINDS}
    files["universal"] = universal(files["macho-intel"], files["macho"])
    for kind in "elf", "pe", "macho", "wasm":
        files[f"ar-{kind}"] = archive({"game.o": compile_object(kind, source)}, bsd=kind == "macho")
    return files
