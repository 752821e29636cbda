"""Zip packages: member actions, decisions on members, and exact rebuilding."""
import hashlib
import io
import zipfile
from unittest import mock

from patching import PatchTest, actions, noise
from support import EMPTY_FOLDER, Executable, Link, make_zip, read_zip

OLD_MEMBERS = {"big.dat": noise(200_000), "a.xml": b"one\n" * 500, "gone.dat": b"gone"}
NEW_MEMBERS = {"maps/added.tga": b"added\n" * 500, "big.dat": noise(200_000), "a.xml": b"two\n" * 500}
OLD = {"data/ui.sgp": make_zip(OLD_MEMBERS)}
NEW = {"data/ui.sgp": make_zip(NEW_MEMBERS)}


class MemberTest(PatchTest):
    def test_only_changed_members_travel(self) -> None:
        self.round_trip(OLD, NEW)
        group = self.element("PackageActions")
        self.assertEqual(set(group.attrib), {"Package", "OldHash", "NewHash", "Layout", "LayoutHash"})
        self.assertEqual(group.get("Package"), "data/ui.sgp")
        self.assertEqual(actions(group),
                         [("Add", "maps/added.tga"), ("Delete", "gone.dat"), ("Replace", "a.xml")])
        self.assertLess(sum(map(len, self.payloads().values())), 8000)

    def test_a_member_delete_that_clears_the_way_comes_first(self) -> None:
        for gone, added in ("x", "x/a"), ("x/a", "x"), ("Logo.png", "logo.png"), ("Art/a", "art/a"):
            with self.subTest(gone=gone, added=added):
                self.round_trip({"p": make_zip({gone: b"1", "b": b"2", "c": b"old"})},
                                {"p": make_zip({added: b"3", "c": b"new"})})
                self.assertEqual(actions(self.element("PackageActions")),
                                 [("Delete", gone), ("Add", added), ("Delete", "b"), ("Replace", "c")])

    def test_a_layout_with_an_absurd_header_is_refused(self) -> None:
        self.build(OLD, NEW)
        group = self.element("PackageActions").attrib
        layout, script = self.dir / "patch/Resource" / group["Layout"], self.dir / "patch/update.xml"
        damaged = layout.read_bytes()[:16] + b"\xff" * 4 + layout.read_bytes()[20:]
        layout.write_bytes(damaged)
        script.write_text(script.read_text().replace(group["LayoutHash"],
                                                     hashlib.sha256(damaged).hexdigest()))
        result = self.shipdiff("apply", "patch", self.tree("install", OLD), status=2)
        self.assertIn("the layout is damaged", result.stderr)
        self.assert_tree("install", OLD)

    def test_a_plain_updater_reaches_the_same_members(self) -> None:
        for options in [], ["--no-recompress"]:
            with self.subTest(options=options):
                self.round_trip(OLD, NEW, *options)
                self.assertEqual(read_zip(self.plain_update(OLD)["data/ui.sgp"]), NEW_MEMBERS)

    def test_one_member_of_two_thousand_costs_under_4_kb_of_layout(self) -> None:
        members = {f"art/{n:04}.txt": b"member %d\n" % n * 20 for n in range(2000)}
        changed = b"a member of another length\n" * 50
        self.round_trip({"p.zip": make_zip(members)},
                        {"p.zip": make_zip({**members, "art/0700.txt": changed})})
        payloads = self.payloads()
        self.assertLess(len(payloads.pop(self.element("PackageActions").attrib["Layout"])), 4000)
        self.assertEqual(list(payloads.values()), [changed])

    def test_no_recompress_carries_the_stored_bytes(self) -> None:
        text = noise(20_000).hex().encode()
        old, new = {"p": make_zip({"a": b"old"})}, {"p": make_zip({"a": text})}
        sizes = []
        for options in [], ["--no-recompress"]:
            self.round_trip(old, new, "--members", *options)
            sizes.append(len(self.payloads()[self.element("PackageActions").attrib["Layout"]]))
        self.assertLess(sizes[0], 1000)
        self.assertGreater(sizes[1], 20_000)

    def test_a_package_ships_whole_where_that_is_much_smaller(self) -> None:
        old, new = {"p": make_zip({"a": b"0" * 100_000})}, {"p": make_zip({"a": b"1" * 100_000})}
        self.round_trip(old, new)
        self.assertEqual(self.file_actions(), [("Replace", "p")])
        self.round_trip(old, new, "--members")
        self.assertEqual(actions(self.element("PackageActions")), [("Replace", "a")])

    def test_a_package_inside_a_package_is_replaced_whole(self) -> None:
        old, new = {"p": make_zip(OLD)}, {"p": make_zip(NEW)}
        self.round_trip(old, new, "--members")
        self.assertEqual(actions(self.element("PackageActions")), [("Replace", "data/ui.sgp")])
        self.assertEqual(read_zip(self.plain_update(old)["p"]), NEW)

    def test_a_repacked_package_arrives_exactly(self) -> None:
        members = {"a": noise(3000).hex().encode(), "b": b"b" * 900}
        for name, repacked in [("level", make_zip(members, level=1)),
                               ("stored", make_zip(members, zipfile.ZIP_STORED)),
                               ("order", make_zip(dict(reversed(members.items())))),
                               ("stub", b"#!/bin/sh\n" + make_zip(members))]:
            with self.subTest(name):
                self.round_trip({"p": make_zip(members)}, {"p": repacked}, "--members")

    def test_folder_records_links_and_modes_arrive(self) -> None:
        old = {"d": EMPTY_FOLDER, "d/a": b"1", "gone": EMPTY_FOLDER, "tool": b"sh", "l": b"file"}
        new = {"d/a": b"1", "made": EMPTY_FOLDER, "tool": Executable(b"sh"), "l": Link("tool")}
        self.round_trip({"p": make_zip(old)}, {"p": make_zip(new)}, "--members")

    def test_zip64(self) -> None:
        with mock.patch.object(zipfile, "ZIP64_LIMIT", 10):
            old, new = make_zip(OLD_MEMBERS), make_zip(NEW_MEMBERS)
        self.assertIn(b"PK\x06\x06", new)
        self.round_trip({"p": old}, {"p": new})
        self.assertEqual(len(self.element("PackageActions")), 3)

    def test_a_package_that_is_not_understood_is_a_plain_file(self) -> None:
        good = make_zip({"name1": b"1" * 99, "name2": b"2" * 99})
        for name, odd in ("cut", good[:-30]), ("duplicate", good.replace(b"name2", b"name1")):
            with self.subTest(name):
                self.round_trip({"p": good}, {"p": odd}, "--members")
                self.assertEqual(self.file_actions(), [("Replace", "p")])

    def test_a_package_that_another_updater_rewrote_is_a_wrong_base(self) -> None:
        rewritten = {"data/ui.sgp": make_zip(OLD_MEMBERS, zipfile.ZIP_STORED)}
        self.build(OLD, NEW)
        self.assertRegex(self.refused(rewritten), r"(?s)data/ui\.sgp.*force")
        self.build(OLD, NEW, "--force", "/data/ui.sgp")
        self.assertEqual(self.apply(rewritten), NEW)


class DecisionTest(PatchTest):
    def test_held_members_compose_in_the_new_order_with_deletes_last(self) -> None:
        self.build(OLD, NEW, "--exclude", "gone.dat", "--exclude", "a.xml", "--shipped", "shipped")
        install = self.apply(OLD)
        self.assert_tree("shipped", install)
        self.assertEqual(list(read_zip(install["data/ui.sgp"]).items()),
                         list({**NEW_MEMBERS, **OLD_MEMBERS}.items()))

    def test_a_composed_package_keeps_each_members_stored_form(self) -> None:
        new = {"data/ui.sgp": make_zip(NEW_MEMBERS, zipfile.ZIP_STORED)}
        self.build(OLD, new, "--exclude", "a.xml")
        with zipfile.ZipFile(io.BytesIO(self.apply(OLD)["data/ui.sgp"])) as archive:
            self.assertEqual(archive.getinfo("a.xml").compress_type, zipfile.ZIP_DEFLATED)
            self.assertEqual(archive.getinfo("maps/added.tga").compress_type, zipfile.ZIP_STORED)

    def test_with_every_change_held_the_old_package_stays(self) -> None:
        self.round_trip(OLD, NEW, "--exclude", "/data/ui.sgp/*", target=OLD)
        self.assertEqual(self.payloads(), {})

    def test_a_held_member_of_an_added_package_is_in_no_payload(self) -> None:
        self.build({}, {"p": make_zip({"a": b"1", "cheats.lua": b"secret"}, zipfile.ZIP_STORED)},
                   "--exclude", "*.lua")
        self.assertEqual(read_zip(self.apply({})["p"]), {"a": b"1"})
        self.assertNotIn(b"secret", b"".join(self.payloads().values()))

    def test_rules_reach_into_nested_packages(self) -> None:
        old = {"p": make_zip(OLD)}
        self.build(old, {"p": make_zip(NEW)}, "--exclude", "/p", "--include", "/p/data/ui.sgp/a.xml")
        inner = read_zip(read_zip(self.apply(old)["p"])["data/ui.sgp"])
        self.assertEqual(inner, {**OLD_MEMBERS, "a.xml": NEW_MEMBERS["a.xml"]})

    def test_a_forced_member_is_listed_but_its_package_is_still_checked(self) -> None:
        result = self.build(OLD, OLD, "--force", "/data/ui.sgp/a.xml")
        self.assertIn("data/ui.sgp", result.stderr)
        self.assertEqual(actions(self.element("PackageActions")), [("Replace", "a.xml")])
        self.assertEqual(self.apply(OLD), OLD)
        self.refused({"data/ui.sgp": make_zip({**OLD_MEMBERS, "a.xml": b"damaged"})})


class SideTest(PatchTest):
    def test_a_package_stands_for_its_unpacked_contents(self) -> None:
        old = {**OLD, "gone": EMPTY_FOLDER, "tool": b"sh"}
        new = {**NEW, "made": EMPTY_FOLDER, "tool": Executable(b"sh"), "link": Link("tool")}
        self.tree(".", {"old.zip": make_zip(old), "new.zip": make_zip(new)})
        self.tree("old", old)
        self.tree("new", new)
        for sides in ("old.zip", "new.zip"), ("old", "new.zip"), ("old.zip", "new"):
            with self.subTest(sides=sides):
                self.shipdiff("build", *sides, "-o", "patch", "--overwrite")
                self.assertEqual(self.apply(old), new)

    def test_a_member_without_a_unix_mode_keeps_the_old_one(self) -> None:
        with zipfile.ZipFile(self.dir / "new.zip", "w") as archive:
            from_windows = zipfile.ZipInfo("game")
            from_windows.create_system, from_windows.external_attr = 0, 0x20
            archive.writestr(from_windows, b"two")
        old = {"game": Executable(b"one")}
        self.shipdiff("build", self.tree("old", old), "new.zip", "-o", "patch")
        self.assertEqual(self.apply(old), {"game": Executable(b"two")})

    def test_the_state_folder_is_ignored_only_at_the_root_of_a_side(self) -> None:
        state = {".shipdiff": EMPTY_FOLDER, ".shipdiff/journal": b"1"}
        new = {".shipdiffs": b"2", "d/.shipdiff/a": b"3", "p": make_zip(state)}
        self.tree(".", {"old.zip": make_zip({".shipdiff/gone": b""}),
                        "new.zip": make_zip({**state, **new})})
        self.shipdiff("build", "old.zip", "new.zip", "-o", "patch")
        self.assertEqual(self.apply({}), new)
        self.assertEqual(self.shipdiff("diff", "new.zip", "install").stdout, "")

    def test_a_package_that_starts_with_a_list_is_a_package(self) -> None:
        self.tree("old", {})
        for text in b'<ShipdiffSnapshot Format="1" Name="a"/>', b"<Files/>":
            with self.subTest(text):
                self.tree(".", {"new.zip": make_zip({"a": text}, zipfile.ZIP_STORED)})
                self.shipdiff("build", "old", "new.zip", "-o", "patch", "--overwrite")
                self.assertEqual(self.apply({}), {"a": text})
