"""The views of compiled code, and the proof that only its stamps differ."""
import random
import struct
from typing import Any

from compiling import (NEW, OLD, archive, compile_object, every_kind, library, universal,
                       with_certificate, with_entitlements, with_wasm_build_id)
from support import ProgramTest, Tree, needs


def flip(data: bytes, at: int, mask: int = 1) -> bytes:
    return data[:at] + bytes([data[at] ^ mask]) + data[at + 1:]


def restamped() -> dict[str, tuple[bytes, bytes]]:
    """Pairs that differ in their stamps alone."""
    pe, mac, wasm = library("pe", OLD), library("macho", OLD), library("wasm", OLD)
    uuid = mac.index(struct.pack("<2I", 0x1b, 24)) + 8
    macs = [with_entitlements(mac[:uuid] + fill * 16 + mac[uuid + 16:], b"<key>sandbox</key>",
                              fill * 32) for fill in (b"\x11", b"\xee")]
    objects = {"game.o": compile_object("elf", OLD)}
    pairs = {
        "elf": [library("elf", OLD, "--build-id=0x" + fill * 20) for fill in ("11", "ee")],
        "elf-big": [library("elf-big", OLD, "--build-id=0x" + fill * 8) for fill in ("11", "ee")],
        "pe": [library("pe", OLD, f"/timestamp:{time}") for time in (0x11111111, 0x66666666)],
        "signed": [with_certificate(pe, b"one signer"), with_certificate(pe, b"another signer")],
        "macho": macs,
        "universal": [universal(library("macho-intel", OLD), side) for side in macs],
        "wasm": [with_wasm_build_id(wasm, fill * 16) for fill in (b"\x11", b"\xee")],
        "ar": [archive(objects, date) for date in (111111111111, 222222222222)],
    }
    return {name: (old, new) for name, (old, new) in pairs.items()}


@needs("clang")
@needs("lld")
class CodeTest(ProgramTest):
    def explain(self, old: Tree, new: Tree) -> dict[str, dict[str, Any]]:
        rows = self.diff_records(self.tree("old", old), self.tree("new", new), "--explain")
        return {row["path"]: row for row in rows}

    def views(self, old: Tree, new: Tree) -> dict[str, str]:
        patch = self.shipdiff("diff", self.tree("old", old), self.tree("new", new), "--patch",
                              status=1).stdout
        return {view.split()[0]: view + "\n" for view in ("\n" + patch).split("\nview a/")[1:]}

    def view(self, old: bytes, new: bytes) -> str:
        return self.views({"game": old}, {"game": new})["game"]


class ViewTest(CodeTest):
    def test_every_kind_names_the_function_import_and_string(self) -> None:
        views = self.views(every_kind(OLD), every_kind(NEW))
        self.assertEqual(set(views), set(every_kind(OLD)))
        for kind, view in views.items():
            with self.subTest(kind):
                self.assertRegex(view, r"summary: 1\.4\.2 became 1\.5\.0, ")
                self.assertIn(", 1 import added", view)
                self.assertRegex(view, r"\n\+.*import _?unlock_trophy")
                self.assertRegex(view, r'\n-.*string "Welcome to Ravenhold 1\.4\.2"\n')
                self.assertRegex(view, r'\n\+.*string "Welcome to Ravenhold 1\.5\.0"\n')
                self.assertNotIn("damage", view)
                if kind != "pe-32":  # nothing there gives a function's size
                    self.assertRegex(view, r"\n\+.*function heal: \d+ bytes\n")

    def test_a_constant_changes_a_function_of_the_same_size(self) -> None:
        for kind in "elf", "macho-intel", "wasm":
            with self.subTest(kind):
                source = OLD + "__attribute__((used)) static void inner(void) {}"
                view = self.view(library(kind, source), library(kind, source.replace("67", "68")))
                self.assertIn("summary: 1 function changed (damage)\n", view)
                self.assertRegex(view, r"\+function damage: \d+ bytes, 1 changed\n")

    def test_needed_libraries_and_exports(self) -> None:
        alone = "API int damage(int level) { return level; }"
        view = self.view(library("pe", alone), library("pe", OLD))
        for line in "needs engine.dll", "import play_sound (engine.dll)", "export heal":
            self.assertIn(f"\n+{line}\n", view)
        view = self.view(library("elf", OLD), library("elf", alone, "--as-needed"))
        self.assertIn("\n-needs engine\n", view)
        self.assertIn("summary: 1 dependency removed, 1 function changed, 2 removed, ", view)
        self.assertIn("@@ exports\n-export greeting\n-export heal\n@@ functions\n", view)

    def test_a_version_resource(self) -> None:
        view = self.view(library("pe", OLD, version="1.2.3.4"),
                         library("pe", OLD, version="2.0.0.7"))
        self.assertIn("summary: version 1.2.3.4 became 2.0.0.7", view)
        self.assertIn("\n+ProductName: Räven 2\n", view)

    def test_names_are_demangled(self) -> None:
        source = "namespace boss { API int roar(int n) { return n%s; } }"
        old, new = (library("elf", source % end, language="c++") for end in ("", " * n + 3"))
        self.assertIn("\n+function boss::roar(int): ", self.view(old, new))

    def test_a_build_id_in_many_paths_is_shown_once(self) -> None:
        source = "".join(f'API const char {name}[] = "/ci/job-ID/{name}.c";' for name in "abcd")
        old, new = (library("elf", source.replace("ID", job)) for job in ("20240101", "20240315"))
        view = self.view(old, new)
        self.assertEqual(view.count('\n+string "/ci/job-20240315/'), 1)
        self.assertIn("\n+20240101 became 20240315 in 3 more strings\n", view)
        self.assertIn("summary: 4 strings changed\n", view)

    def test_an_added_file_is_described(self) -> None:
        rows = self.explain({}, {"game": library("pe", OLD, version="1.2.3.4")})
        self.assertEqual(rows["game"]["summary"],
                         "64-bit PE library for x86-64, version 1.2.3.4, 1 dependency, 3 exports")

    def test_a_file_that_is_cut_short_is_shown_as_bytes(self) -> None:
        whole = every_kind(OLD)
        views = self.views(whole, {kind: data[:len(data) * 2 // 3] for kind, data in whole.items()})
        for kind in whole:
            with self.subTest(kind):
                self.assertIn("cut short", views[kind])
                self.assertNotIn("@@ functions", views[kind])


class StampTest(CodeTest):
    def test_only_stamps(self) -> None:
        old, new = ({name: pair[side] for name, pair in restamped().items()} for side in (0, 1))
        rows = self.explain(old, new)
        self.assertEqual({name: row.get("cosmetic") for name, row in rows.items()},
                         dict.fromkeys(old, "stamp"))

    def test_entitlements_are_no_stamp(self) -> None:
        old = restamped()["macho"][0]
        new = old.replace(b"sandbox", b"network")
        self.assertNotIn("cosmetic", self.explain({"game": old}, {"game": new})["game"])
        self.assertIn("<key>network</key>", self.view(old, new))

    def test_one_meaningful_byte_is_never_cosmetic(self) -> None:
        """Any byte that is neither zero nor in a stamp, while the stamps differ too."""
        rng = random.Random(14)
        old, new = {}, {}
        for kind, (before, after) in restamped().items():
            spared = spared_offsets(kind, before, after)
            offsets = [at for at, byte in enumerate(after) if byte and at not in spared]
            for at in rng.sample(offsets, 60):
                old[f"{kind}-{at}"] = before
                new[f"{kind}-{at}"] = flip(after, at, 1 << rng.randrange(8))
        rows = self.explain(old, new)
        self.assertEqual(set(rows), set(old))
        self.assertEqual([name for name, row in rows.items() if "cosmetic" in row], [])
        self.assertEqual([name for name, row in rows.items() if not row["summary"]], [])


def spared_offsets(kind: str, before: bytes, after: bytes) -> set[int]:
    """Where the stamps of a pair from `restamped` are, found without the program."""
    spared = {at for at, (a, b) in enumerate(zip(before, after)) if a != b}
    if after.startswith(b"MZ"):
        header = struct.unpack_from("<I", after, 0x3c)[0]
        certificate, size = struct.unpack_from("<2I", after, header + 168)
        spared |= {*range(header + 8, header + 12), *range(header + 168, header + 176),
                   *range(certificate, certificate + size)}
    if kind in ("macho", "universal"):
        spared |= set(range(after.rindex(b"\xfa\xde\x0c\xc0"), after.rindex(b"\xfa\xde\x71\x71")))
        uuid = after.index(struct.pack("<2I", 0x1b, 24)) + 8
        spared |= set(range(uuid, uuid + 16))
    return spared
