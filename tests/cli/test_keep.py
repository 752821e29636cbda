"""Player-owned files: added where absent, and never replaced or deleted."""
from patching import PatchTest
from support import EMPTY_FOLDER, Executable, Link, make_zip

OLD = {"game": b"1", "user/changed": b"old", "user/same": b"same", "user/dropped": b"dropped"}
NEW = {"game": b"2", "user/changed": b"new", "user/same": b"same", "user/added": Executable(b"added")}
KEEP = ("--keep", "/user")


class KeepTest(PatchTest):
    def decisions(self, *rules: str) -> dict[str, str]:
        return {line["path"]: line["decision"] for line in self.diff_records("old", "new", *rules)}

    def test_what_is_there_stays_and_what_is_absent_is_added(self) -> None:
        target = {**NEW, **OLD, "game": b"2"}
        self.round_trip(OLD, NEW, *KEEP, "--shipped", "shipped", target=target)
        self.assert_tree("shipped", target)
        self.assertIn("already up to date", self.shipdiff("apply", "patch", "install").stdout)
        self.assertEqual(self.apply({"game": b"1"}), NEW)

    def test_whatever_the_player_put_there_stays(self) -> None:
        self.build(OLD, NEW, *KEEP)
        mine = {"user/changed": b"mine", "user/same": Link("nowhere"), "user/added/save": b"mine",
                "user/dropped": EMPTY_FOLDER}
        self.assertEqual(self.apply({"game": b"1", **mine}), {"game": b"2", **mine})

    def test_links_and_empty_folders(self) -> None:
        new = {"user/latest": Link("a"), "user/saves": EMPTY_FOLDER}
        self.round_trip({}, new, *KEEP)
        mine = {"user/latest": Link("b"), "user/saves": Link("../elsewhere")}
        self.assertEqual(self.apply(mine), mine)

    def test_a_file_stays_where_the_new_tree_has_a_link(self) -> None:
        old = {"user/a": b"file"}
        self.round_trip(old, {"user/a": Link("b")}, *KEEP, "--shipped", "shipped", target=old)
        self.assert_tree("shipped", old)

    def test_a_rollback_takes_back_only_what_the_player_left_as_it_came(self) -> None:
        self.build({}, {"user/edited": b"1", "user/left": b"2", "user/link": Link("left")}, *KEEP)
        self.shipdiff("apply", "patch", self.tree("install", {}), "--keep-backup")
        self.tree("install", {"user/edited": b"mine"})
        self.shipdiff("rollback", "install")
        self.assert_tree("install", {"user/edited": b"mine"})

    def test_it_is_no_included_change(self) -> None:
        self.build(OLD, NEW)
        self.assertEqual(self.shipdiff("diff", "old", "new", *KEEP, status=1).stdout, "M\tgame\n")
        self.assertEqual(self.shipdiff("diff", "old", "new", *KEEP, "--exclude", "game").stdout, "")
        self.assertEqual(self.decisions(*KEEP),
                         {**dict.fromkeys({*OLD, *NEW}, "keep"), "game": "include"})
        stat = self.shipdiff("diff", "old", "new", *KEEP, "--stat", status=1).stdout
        self.assertIn("user/dropped  (player-owned)", stat)
        self.assertIn("4 player-owned", stat)

    def test_only_the_exact_path_cancels_it(self) -> None:
        self.build(OLD, NEW)
        for kind in "include", "exclude", "force":
            for pattern, decision in [("*", "keep"), ("changed", "keep"), ("/user/*", "keep"),
                                      ("/user", "keep"), ("/user/changed", kind)]:
                with self.subTest(kind=kind, pattern=pattern):
                    found = self.decisions("--keep", "chan*", f"--{kind}", pattern)
                    self.assertEqual(found["user/changed"], decision)

    def test_it_matches_no_member(self) -> None:
        self.round_trip({"p.zip": make_zip({"a.ini": b"old"})}, {"p.zip": make_zip({"a.ini": b"new"})},
                        "--keep", "*.ini")

    def test_a_package_is_kept_whole(self) -> None:
        old, new = {"p.zip": make_zip({"a": b"old"})}, {"p.zip": make_zip({"a": b"new"})}
        self.round_trip(old, new, "--keep", "p.zip", target=old)
        self.assertEqual(self.apply({}), new)
        result = self.build(old, new, "--keep", "p.zip", "--exclude", "/p.zip/a", status=2)
        self.assertIn("p.zip/a cannot be held back", result.stderr)

    def test_it_is_no_end_of_a_move(self) -> None:
        self.round_trip({"user/a": b"text"}, {"b": b"text"}, *KEEP,
                        target={"user/a": b"text", "b": b"text"})

    def test_one_in_the_way_stops_the_write(self) -> None:
        result = self.build({"x/save": b"1"}, {"x": b"2"}, "--keep", "save", status=2)
        self.assertIn("x cannot be added while x/save is player-owned", result.stderr)
