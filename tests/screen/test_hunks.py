"""Holding hunks back in the inspector, and what is then built."""
import random
import re
import shutil

from screen.tmux import ScreenTest
from support import make_zip, read_tree, read_zip

OLD = b"speed=1\n-\narmour=1\n-\nsecret=0\n"
NEW = b"speed=2\n-\narmour=2\n-\nsecret=1\n"
# The mark, Python's name for the encoding, and words that it can spell.
ENCODINGS = [(b"", "utf-8", "größe😀"), (b"\xef\xbb\xbf", "utf-8", "größe"),
             (b"\xff\xfe", "utf-16-le", "ਊ上😀"), (b"\xfe\xff", "utf-16-be", "ਊ上😀")]


def random_case(chance: random.Random, encoding: tuple[bytes, str, str]) -> tuple:
    """Gives the old, the new and the wanted bytes, and by hunk whether it ships."""
    mark, codec, word = encoding
    old_end = chance.choice(["\n", "\r\n", "\r"])
    new_end = chance.choice([old_end, old_end, "\n", "\r\n"])
    ships = [True, False] + [chance.random() < 0.5 for _ in range(chance.randrange(4))]
    chance.shuffle(ships)
    sides: list[list[str]] = [[], [], []]
    for hunk, shipped in enumerate(ships):
        # No two lines are alike, so that there is only one way to find the hunks.
        counts = chance.choice([(0, 1), (1, 0), (1, 1), (2, 1), (1, 3)])
        old, new = ([f"{name} {hunk} {line} {word}" for line in range(count)]
                    for name, count in zip(("old", "new"), counts))
        same = [f"same {hunk} {line} {word}" for line in range(chance.randint(hunk > 0, 9))]
        for side, lines in zip(sides, (old, new, new if shipped else old)):
            side += same + lines
    last = chance.choice(["", "last"])
    return (*(mark + ("".join(line + end for line in side) + last).encode(codec)
              for side, end in zip(sides, (old_end, new_end, old_end))), ships)


def random_lines(chance: random.Random, encoding: tuple[bytes, str, str]) -> tuple:
    """The same for one hunk that is decided by line. Either side may lack the last end."""
    mark, codec, word = encoding
    old_end, new_end = (chance.choice(["\n", "\r\n", "\r"]) for _ in range(2))
    ships = [True, False] + [chance.random() < 0.5 for _ in range(chance.randrange(6))]
    chance.shuffle(ships)
    closed = {name: chance.random() < 0.5 for name in ("old", "new")}

    def spell(names: list[str], end: str) -> bytes:
        lines = ["same", *(f"{name} {line} {word}" for line, name in enumerate(names))]
        return mark + (end.join(lines) + end * closed[names[-1]]).encode(codec)
    return (spell(["old"] * len(ships), old_end), spell(["new"] * len(ships), new_end),
            spell(["new" if shipped else "old" for shipped in ships], old_end), ships)


class HunkTest(ScreenTest):
    def inspect(self, old: dict, new: dict, path: str, *options: str) -> None:
        self.tree("old", old)
        self.tree("new", new)
        self.start("old", "new", "--review", "review", *options, NO_COLOR="1")
        self.see("3 Plan", "q quit")
        self.find(path)
        self.press("Enter")

    def leave(self) -> None:
        self.press("q")
        self.see("3 Plan")
        self.quit()

    def applied(self, *options: str) -> dict:
        """What players have after the patch, which is also what --shipped wrote."""
        for name in ("patch", "install", "shipped"):
            shutil.rmtree(self.dir / name, ignore_errors=True)
        shutil.copytree(self.dir / "old", self.dir / "install")
        self.shipdiff("build", "old", "new", "--review", "review", "-o", "patch",
                      "--shipped", "shipped", *options)
        self.shipdiff("apply", "patch", "install")
        result = read_tree(self.dir / "install")
        self.assertEqual(result, read_tree(self.dir / "shipped"))
        return result

    def test_one_hunk_is_held_and_undone(self) -> None:
        self.inspect({"a.ini": OLD}, {"a.ini": NEW}, "a.ini")
        self.see("in 3 places", "s hunk")
        self.press("]", "]", "s")
        self.see("Hunk 3 is held back: the patch has 2 of 3 hunks.", "[~] a.ini",
                 "5!- secret=0 │ 5!+ secret=1", "3 - armour=1 │ 3 + armour=2")
        reversed_sign = re.compile(r"[\[;]7m(\x1b\[\d+m)*-")
        styled = self.tmux("capture-pane", "-p", "-e").split("\n")
        self.assertEqual(["secret" in row for row in styled if reversed_sign.search(row)], [True])
        self.expect_rules("hunks /a.ini")
        self.press("u")
        self.see("[x] a.ini", "5 - secret=0")
        self.expect_rules()
        self.press("s", "s")
        self.see("Hunk 3 is in: the patch has 3 of 3 hunks.")
        self.expect_rules()
        self.press("s", "q", "3")
        self.see("2 of 3 hunks", "1 held")
        self.quit()
        self.assertEqual(self.applied(), {"a.ini": NEW.replace(b"secret=1", b"secret=0")})

    def test_one_hunk_ships_from_a_held_file_and_keeps_its_reason(self) -> None:
        (self.dir / "review").write_text("exclude *\n# not yet\nexclude /a.ini\n")
        self.inspect({"a.ini": OLD, "b": b"1"}, {"a.ini": NEW, "b": b"2"}, "a.ini")
        self.see("in 3 places")
        self.press("]", "s")
        self.see("Hunk 2 is in: the patch has 1 of 3 hunks.", "1!- speed=1", "3 - armour=1")
        self.expect_rules("exclude *", "# not yet", "hunks /a.ini")
        self.press("s")
        self.expect_rules("exclude *", "# not yet", "exclude /a.ini")
        self.press("s")
        self.leave()
        self.assertEqual(self.applied(),
                         {"a.ini": OLD.replace(b"armour=1", b"armour=2"), "b": b"1"})

    def test_a_line_ships_without_the_changed_ones_next_to_it(self) -> None:
        old = b"speed=1\narmour=1\nsecret=0\n-\nlevel=1\n"
        new = b"speed=2\narmour=2\nsecret=1\n-\nlevel=2\nboss=1\n"
        self.inspect({"a.ini": old}, {"a.ini": new}, "a.ini")
        self.see("in 2 places")
        self.press("s")
        self.see("the patch has 1 of 2 hunks. L goes line by line.", "2!- armour=1")
        self.press("L", "]", "s")
        self.see("Hunk 2 is in: the patch has 2 of 4 hunks.", "1!- speed=1", "2 - armour=1",
                 "3!- secret=0")
        self.press("]", "]", "s")
        self.see("Hunk 4 is held back: the patch has 1 of 4 hunks.", "5!+ level=2", "6!+ boss=1")
        self.leave()
        self.assertEqual(self.applied(), {"a.ini": old.replace(b"armour=1", b"armour=2")})

        self.inspect({}, {}, "a.ini")
        self.see("1!- speed=1", "2 - armour=1", "3!- secret=0")
        self.press("L", "s")
        self.see("Hunk 1 is in: the patch has 1 of 3 hunks.", "1 - speed=1", "2 - armour=1")
        self.press("L", "s")
        self.see("Hunk 1 is held back: the patch has 0 of 2 hunks.")
        self.expect_rules("exclude /a.ini")

    def test_uneven_hunks_do_not_go_line_by_line(self) -> None:
        self.inspect({"a": b"1\n2\n"}, {"a": b"3\n4\n5\n"}, "a")
        self.see("+3 -2 lines")
        self.press("L")
        self.see("No hunk here has several lines, and as many on each side.")

    def test_a_minified_config_is_cut_into_fragments(self) -> None:
        old = {"a.json": b'{"hp":1,"name":"a,b","drops":[1,2],"x":0}',
               "b.xml": b'<w><gun id="a" hit="1" far="5" near="1"/><bow id="b"/></w>'}
        new = {"a.json": b'{"hp":2,"name":"a,b","drops":[1,2,3],"x":0}',
               "b.xml": b'<w><gun id="a" hit="2" far="5" near="2"/><bow id="b"/></w>'}
        self.inspect(old, new, "a.json")
        self.see('+ "hp": 2')
        self.press("s")
        self.see("the file's own text", '+ "hp":2', "+ ,3")
        self.press("s")
        self.see('!+ "hp":2', "1 of 2 hunks")
        self.press("J")
        self.see("[x] b.xml", "hit")
        self.press("s", "]", "s")
        self.see('!+ near="2"/>')
        self.leave()
        wanted = {"a.json": old["a.json"].replace(b"2]", b"2,3]"),
                  "b.xml": old["b.xml"].replace(b'hit="1"', b'hit="2"')}
        self.assertEqual(self.applied(), wanted)

    def test_the_fragments_of_a_minified_config_go_one_by_one(self) -> None:
        self.inspect({"a.json": b'{"hp":1,"mp":1,"xp":1}'}, {"a.json": b'{"hp":2,"mp":2,"xp":2}'},
                     "a.json")
        self.see('+ "hp": 2')
        self.press("L")
        self.see("the file's own text, not reformatted. L again goes line by line.")
        self.press("L", "]", "s")
        self.see('!+ ,"mp":2', "2 of 3 hunks")
        self.leave()
        self.assertEqual(self.applied(), {"a.json": b'{"hp":2,"mp":1,"xp":2}'})

    def test_a_choice_that_breaks_the_syntax_is_said_to(self) -> None:
        lines = ["{", '"a": 1,', '"b": 2', "}"]
        wrapped = ["{", '"all": {', *lines[1:], "}"]
        self.inspect(*({"a.json": "\n".join(side).encode() + b"\n"} for side in (lines, wrapped)),
                     "a.json")
        self.see('+ "all": {')
        self.press("s")
        self.see("with 1 of 2 hunks it is no valid JSON file")
        self.press("q")
        self.see("1 warning")
        self.quit()
        said = self.shipdiff("diff", "old", "new", "--review", "review", "--strict", status=3)
        self.assertIn("a.json: ships 1 of 2 hunks, and is then no valid JSON file", said.stderr)

    def test_what_has_no_hunks_says_why(self) -> None:
        self.inspect({"a": b"\0a", "c": OLD},
                     {"a": b"\0b", "b": b"new\n", "c": NEW.decode().encode("utf-16")}, "a")
        self.see("differs at 0x1")
        self.press("s")
        self.see("Only text of up to 16 MiB has hunks")
        self.press("J")
        self.see("+ new")
        self.press("s")
        self.see("Only a text file that both sides have")
        self.press("J")
        self.see("+ speed=2")
        self.press("s")
        self.see("(no BOM, UTF-16LE) do not mix")
        self.leave()
        self.expect_rules()

    def test_hunks_against_a_candidate_cannot_be_held(self) -> None:
        self.tree("rc1", {"a.ini": NEW.replace(b"secret=1", b"secret=7")})
        self.inspect({"a.ini": OLD}, {"a.ini": NEW}, "a.ini", "--since", "rc1")
        self.see("- secret=7")
        self.press("s")
        self.see("against the candidate")
        self.press("S")
        self.see("- secret=0")
        self.press("s")
        self.see("1!- speed=1")

    def check_any_choice(self, seed: int, encodings: list, *options: str) -> None:
        chance = random.Random(seed)
        cases = {f"f{i:02}.txt": random_case(chance, encoding)
                 for i, encoding in enumerate(encodings)}
        cases |= {f"p.zip/m{i:02}.txt": random_case(chance, encoding)
                  for i, encoding in enumerate(encodings)}

        def files(side: int, packed: bool) -> dict:
            return {path.split("/")[-1]: case[side] for path, case in cases.items()
                    if ("/" in path) == packed}
        old, new = ({**files(side, False), "p.zip": make_zip(files(side, True))} for side in (0, 1))
        self.inspect(old, new, "f00.txt", *options)
        for path, (*_, ships) in cases.items():
            self.see(f"[x] {path}", "─┬─ New")
            from_held = chance.random() < 0.5
            keys = ["Space"] * from_held
            for shipped in ships:
                keys += ["s"] * (shipped == from_held) + ["]"]
            self.press(*keys)
            self.see(f"[~] {path}", "No change after this")
            self.press("J")
        self.leave()
        records = {row["path"]: row.get("hunks_shipped")
                   for row in self.diff_records("old", "new", "--review", "review", *options)}
        self.assertEqual(records,
                         {"p.zip": None} | {path: sum(case[3]) for path, case in cases.items()})
        for form in ((), ("--compact",)):
            with self.subTest(form=form):
                result = self.applied(*form, *options)
                self.assertEqual(read_zip(result.pop("p.zip")), files(2, True))
                self.assertEqual(result, files(2, False))

    def test_any_choice_gives_the_old_text_plus_those_hunks(self) -> None:
        self.check_any_choice(15, ENCODINGS * 3)

    def test_any_choice_of_lines_gives_the_old_text_plus_those_lines(self) -> None:
        chance = random.Random(17)
        cases = {f"f{i}": random_lines(chance, encoding)
                 for i, encoding in enumerate(ENCODINGS * 2)}
        old, new, wanted = ({path: case[side] for path, case in cases.items()} for side in range(3))
        self.inspect(old, new, "f0")
        for path, (*_, ships) in cases.items():
            self.see(f"[x] {path}", "─┬─ New")
            self.press("L", *(key for shipped in ships for key in ["s"] * (not shipped) + ["]"]))
            self.see(f"[~] {path}", "No change after this")
            self.press("J")
        self.leave()
        for form in ((), ("--compact",)):
            self.assertEqual(self.applied(*form), wanted)

    def test_and_so_in_a_stated_encoding(self) -> None:
        self.check_any_choice(16, [(b"", "shift_jis", "表ソ能")] * 3, "--encoding", "SHIFT_JIS")
