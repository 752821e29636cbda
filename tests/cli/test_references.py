"""Warnings of broken references, of what lies in Unity bundles, and of changes that take back."""
import struct
from typing import Any, Sequence
from unittest import mock

from cli import test_unity_views
from cli.compiling import OLD, library
from screen.tmux import ScreenTest
from support import Link, ProgramTest, Tree, make_zip, needs, samples
from cli.test_godot import make_pack
from cli.test_unity_views import SPRITE, pointer, reference, text, typed_file, vector
from cli.test_unityfs import TEXT_ASSET, serialize, string, wrap

INDEX = 142
TYPES = {
    TEXT_ASSET: [text("m_Name"), text("m_Script")],
    INDEX: [text("m_Name"), vector("m_PreloadTable", pointer("data")),
            vector("m_Container", ("pair", "data", text("first"), ("int", "second")), "map")],
}


def unity(own: str, sprites: str = "a", uses: str = "", ids: Sequence[int] = (2,),
          paths: Sequence[str] = (), texts: Sequence[tuple[str, bytes]] = ()) -> bytes:
    """`own` and `uses` name CABs by two letters. The sprites' path ids count from 2."""
    index = string(b"index") + struct.pack("<i", len(ids)) + b"".join(reference(n, 1) for n in ids)
    index += struct.pack("<i", len(paths)) + b"".join(string(p.encode()) + bytes(4) for p in paths)
    objects = [(INDEX, index), *((SPRITE, string(name.encode())) for name in sprites),
               *((TEXT_ASSET, string(name.encode()) + string(data)) for name, data in texts)]
    with mock.patch.dict(test_unity_views.TYPES, TYPES):
        file = typed_file(objects).replace(b"CAB-99", f"cab-{uses or '99'}".encode())
    return wrap(file, stem=f"CAB-{own}".encode())


def remap(path: str) -> bytes:
    return f'[remap]\r\n\r\npath.s3tc="res://{path}"\r\n\0'.encode()


class AuditTest(ProgramTest):
    def warned(self, old: Any, new: Any, *held: str) -> list[str]:
        rules = [word for path in held for word in ("--exclude", f"/{path}")]
        run = self.shipdiff("diff", old, new, "--strict", *rules, status=(0, 1, 3))
        found = [line.removeprefix("shipdiff: warning: ") for line in run.stderr.splitlines()
                 if line.startswith("shipdiff: warning: ")]
        self.assertEqual(run.returncode == 3, bool(found))
        return found

    def warnings(self, old: Tree, new: Tree, *held: str) -> list[str]:
        self.runs = getattr(self, "runs", 0) + 1
        trees = self.tree(f"old{self.runs}", old), self.tree(f"new{self.runs}", new)
        return self.warned(*trees, *held)


class Bundles(AuditTest):
    def test_a_shipped_bundle_needs_a_held_one(self) -> None:
        new = {"ui": unity("ui", uses="at"), "atlas": unity("at")}
        self.assertEqual(self.warnings({}, new, "atlas"), ["ui: needs atlas, which is held back"])
        self.assertEqual(self.warnings({}, new, "ui"), [])
        self.assertEqual(self.warnings({}, new), [])
        self.assertEqual(self.warnings(new, {}, "ui"),
                         ["ui: is held back, and needs atlas, which the patch deletes"])

    def test_an_object_that_one_version_has(self) -> None:
        old = {"ui": unity("ui", uses="at"), "atlas": unity("at")}
        new = {"ui": unity("ui", uses="at", ids=[2, 3]), "atlas": unity("at", "ab")}
        self.assertEqual(self.warnings(old, new, "atlas"),
                         ["ui: needs an object that only the held version of atlas has"])
        self.assertEqual(self.warnings(new, old, "ui"),
                         ["ui: is held back, and needs an object that the patch takes out of "
                          "atlas"])
        new["ui"] = unity("ui", "z", uses="at")
        self.assertEqual(self.warnings(old, new, "atlas"), [])

    def test_an_unchanged_bundle_needs_one_that_is_renamed(self) -> None:
        ui = unity("ui", uses="at")
        old, new = {"ui": ui, "abc": unity("at")}, {"ui": ui, "def": unity("at", "ab")}
        self.assertEqual(self.warnings(old, new, "def"), ["ui: needs def, which is held back"])
        self.assertEqual(self.warnings(old, new, "def", "abc"), [])

    def test_a_copy_in_another_folder_does_not_serve(self) -> None:
        new = {f"{folder}/{name}": data for folder in ("ios", "web") for name, data in
               (("ui", unity("ui", folder, uses="at")), ("atlas", unity("at", folder)))}
        self.assertEqual(self.warnings({}, new, "ios/atlas"),
                         ["ios/ui: needs ios/atlas, which is held back"])

    def test_junk(self) -> None:
        junk = unity("ui", paths=["assets/.svn/a.txt", "assets/.svn/b.txt", "assets/game.pdb"],
                     texts=[("Game.pdb", b"symbols")])
        self.assertEqual(self.warnings({}, {"x": junk}),
                         ["x: ships with assets/.svn, which is likely junk",
                          "x/TextAsset/Game.pdb: ships, but is likely junk"])
        self.assertEqual(self.warnings({}, {"x": junk}, "x"), [])
        self.assertEqual(self.warnings({"x": unity("ui", paths=["a/thumbs.db"])},
                                       {"x": unity("ui", "~", paths=["a/thumbs.db", "b"])}), [])

    def test_held_content_in_a_text_asset(self) -> None:
        new = {"ending.txt": b"the butler", "x": unity("ui", texts=[("story", b"the butler")])}
        self.assertEqual(self.warnings({}, new, "ending.txt"),
                         ["ending.txt: is held back, but the same content ships as "
                          "x/TextAsset/story"])
        self.assertEqual(self.warnings({}, new, "ending.txt", "x"), [])

    def test_a_real_prefab_needs_a_texture_of_another_bundle(self) -> None:
        def textures(path_id: int) -> bytes:
            file = serialize([(SPRITE, string(b"bg"))])
            file = file.replace(struct.pack("<i?", 19, False), struct.pack("<i?", 5, False), 1)
            file = file.replace(struct.pack("<qI", 1, 0), struct.pack("<qI", path_id, 0), 1)
            return wrap(file, stem=b"CAB-2f073a19a39432cd7065b95cddf8dd0b")
        prefab = (samples("bundles") / "u2019.4-lzma-ui-new.bundle").read_bytes()
        new = {"ui": prefab, "bg": textures(3831153904763887596)}
        self.assertEqual(self.warnings({}, new, "bg"), ["ui: needs bg, which is held back"])
        self.assertEqual(self.warnings({"bg": textures(7)}, new, "bg"),
                         ["ui: needs an object that only the held version of bg has"])


class Godot(AuditTest):
    def test_loose(self) -> None:
        new = {"game/art/a.png.import": remap(".godot/a.ctex"), "game/.godot/a.ctex": b"pixels"}
        self.assertEqual(self.warnings({}, new, "game/.godot/"),
                         ["game/art/a.png.import: needs game/.godot/a.ctex, which is held back"])
        self.assertEqual(self.warnings({"game/.godot/a.ctex": b"old"}, new, "game/.godot/"), [])
        already_broken = {"game/art/a.png.import": remap(".godot/a.ctex") + b"\n"}
        self.assertEqual(self.warnings(already_broken, new, "game/.godot/"), [])

    def test_in_a_pack(self) -> None:
        old, new = ({"g.pck": make_pack([("res://a.gd.remap", remap(name)),
                                         (f"res://{name}", name.encode())])} for name in "xy")
        self.assertEqual(self.warnings(old, new, "g.pck/y"),
                         ["g.pck/a.gd.remap: needs g.pck/y, which is held back"])
        self.assertEqual(self.warnings(old, new, "g.pck/a.gd.remap"),
                         ["g.pck/a.gd.remap: is held back, and needs g.pck/x, which the patch "
                          "deletes"])
        self.assertEqual(self.warnings(old, new, "g.pck"), [])


@needs("clang")
@needs("lld")
class Libraries(AuditTest):
    def test_pe_ignores_letter_case(self) -> None:
        game = library("pe", OLD)
        self.assertEqual(self.warnings({}, {"game.exe": game, "ENGINE.DLL": b"1"}, "ENGINE.DLL"),
                         ["game.exe: needs ENGINE.DLL, which is held back"])
        self.assertEqual(self.warnings({}, {"game.exe": game, "sdk/engine.dll": b"1"}, "sdk/"), [])

    def test_a_library_that_the_system_gave_before(self) -> None:
        game = library("pe", OLD)
        new = {"game.exe": game + b"2", "engine.dll": b"1"}
        self.assertEqual(self.warnings({"game.exe": game}, new, "engine.dll"), [])

    def test_elf_and_its_links(self) -> None:
        game = library("elf", OLD).replace(b"\0engine\0", b"\0e.so.1\0")
        new: Tree = {"bin/game": game, "lib/e.so.1": Link("e.so.1.2"), "lib/e.so.1.2": b"code"}
        self.assertEqual(self.warnings({}, new, "lib/"),
                         ["bin/game: needs lib/e.so.1, which is held back"])
        self.assertEqual(self.warnings({}, new, "lib/e.so.1.2"),
                         ["lib/e.so.1: needs lib/e.so.1.2, which is held back"])
        self.assertEqual(self.warnings(new, {}, "bin/"),
                         ["bin/game: is held back, and needs lib/e.so.1, which the patch deletes"])
        self.assertEqual(self.warnings({}, {"game": game, "E.so.1": b"code"}, "E.so.1"), [])


class TakingBack(AuditTest):
    def versions(self, *trees: Tree) -> None:
        for name, tree in zip(("1.0", "1.0a", "1.1"), trees):
            self.tree(f"r/{name}", {"same": b"same", **tree})

    def test_a_hotfix_that_was_not_merged(self) -> None:
        self.versions({"w": b"bug", "x": b"1"}, {"w": b"mend", "x": b"2"}, {"w": b"bug", "x": b"3"})
        self.assertEqual(self.warned("r/1.0a", "r/1.1"),
                         ["w: takes back what 1.0a brought: it is again as in 1.0"])
        self.assertEqual(self.warned("r/1.0a", "r/1.1", "w"), [])
        self.assertEqual(self.warned("r/1.0", "r/1.1"), [])
        self.assertEqual(self.warned("r/1.1", "r/1.0"), [])

    def test_lines_among_other_edits(self) -> None:
        first, mended = b"axe 900\nbow 5\n", b"axe 90\nbow 5\n"
        self.versions({"lost": first, "merged": first}, {"lost": mended, "merged": mended},
                      {"lost": b"axe 900\r\nbow 6\r\n", "merged": b"axe 90\nbow 6\n"})
        self.assertEqual(self.warned("r/1.0a", "r/1.1"),
                         ["lost: takes back what 1.0a brought: those lines are again as in 1.0"])

    def test_members_and_deletes(self) -> None:
        self.versions({"p.zip": make_zip({"w": b"bug"}), "old/x": b"1"},
                      {"p.zip": make_zip({"w": b"mend"}), "old/x": b"1", "fix": b"2"},
                      {"p.zip": make_zip({"w": b"bug", "more": b"3"})})
        self.assertEqual(self.warned("r/1.0a", "r/1.1"),
                         ["fix: takes back what 1.0a brought: it is absent, as in 1.0",
                          "p.zip/w: takes back what 1.0a brought: it is again as in 1.0"])

    def test_archives_and_snapshots(self) -> None:
        self.tree("r", {"v2.zip": make_zip({"w": b"mend"}), "v3.zip": make_zip({"w": b"mend"}),
                        "v4.zip": make_zip({"w": b"bug"}), "v0.zip": b"PK\3\4 damaged"})
        self.shipdiff("snapshot", "r/v4.zip", "-o", "r/v1.xml")
        self.assertEqual(self.warned("r/v3.zip", "r/v4.zip"),
                         ["w: takes back what v2 brought: it is again as in v1"])

    def test_neighbours_that_are_no_versions(self) -> None:
        for name, content in (("backup", b"bug"), ("live", b"mend"), ("next", b"bug")):
            self.tree(name, {"w": content})
        self.assertEqual(self.warned("live", "next"), [])


class Browser(ScreenTest):
    def test_one_key_ships_what_is_missing_and_one_undoes_it(self) -> None:
        self.tree("old", {})
        self.tree("new", {"a-ui": unity("ui", uses="at"), "held/atlas": unity("at", uses="sh"),
                          "held/shaders": unity("sh"), "held/other": unity("ot"),
                          "z-map": unity("ma", uses="ot")})
        (self.dir / "review").write_text("format 1\nexclude /held/\n")
        self.start("old", "new", "--review", "review")
        self.see("2 warnings")
        self.press("!")
        self.see("a-ui: needs held/atlas, which is held back. m ships what is missing.")
        self.press("C-l")
        self.see("needs held/atlas, which is held back m ships it")
        self.press("w")
        self.see("m ships what is missing. warning: a-ui: needs")
        self.press("q")
        self.see("2 warnings")
        self.press("m")
        self.see("held/atlas and 1 more now ship.", "1 warning")
        self.expect_rules("exclude /held/", "include /held/atlas", "include /held/shaders")
        self.press("m")
        self.see("Nothing is missing here.")
        self.press("u")
        self.expect_rules("exclude /held/")
        self.see("2 warnings")
        self.quit()
