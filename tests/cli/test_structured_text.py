"""The views of JSON, XML, and minified scripts and style sheets."""
import json
import random
from typing import Any, Optional
from xml.etree import ElementTree

from support import ProgramTest

Pairs = dict[str, tuple[str, str]]

ITEMS = {"title": "two words", "weapons": [{"damage": 12, "rare": True}, {"damage": -7.5}],
         "a.b": None}
SHOP = ('<shop>\n  <item id="axe" cost="5 g"/>\n  <item id="bow" cost="9"/>\n'
        '  <note>Sold <b>as</b> <i>is</i></note>\n  <row>1</row>\n  <row>2</row>\n</shop>\n')


class Viewing(ProgramTest):
    def write(self, pairs: Pairs) -> None:
        for side, name in enumerate(("old", "new")):
            self.tree(name, {path: pair[side].encode() for path, pair in pairs.items()})

    def field(self, name: str, pairs: Pairs) -> dict[str, Any]:
        self.write(pairs)
        return {row["path"]: row.get(name) for row in self.diff_records("old", "new", "--explain")}

    def patch(self, name: str, old: str, new: str) -> str:
        self.write({name: (old, new)})
        return self.shipdiff("diff", "old", "new", "--patch", status=1).stdout

    def assert_proofs(self, ending: str, cases: list[tuple[str, str, Optional[str]]]) -> None:
        found = self.field("cosmetic", {f"{i}{ending}": case[:2] for i, case in enumerate(cases)})
        self.assertEqual([(*case[:2], found[f"{i}{ending}"]) for i, case in enumerate(cases)],
                         cases)


def changed_lines(patch: str) -> list[str]:
    return [line[0] + line[1:].strip() for line in patch.splitlines()
            if line[0] in "+-" and line[:3] not in ("+++", "---")]


def with_other_letter(rng: random.Random, text: str, letters: str) -> str:
    at = rng.randrange(len(text))
    return text[:at] + rng.choice(letters.replace(text[at], "")) + text[at + 1:]


class JsonTest(Viewing):
    def test_an_edit_in_one_line_is_shown_under_its_path(self) -> None:
        old = json.dumps(ITEMS)
        patch = self.patch("items.json", old, old.replace("12", "14"))
        self.assertIn("@@ weapons[0].damage\n", patch)
        self.assertEqual(changed_lines(patch), ['-"damage": 12', '+"damage": 14'])

    def test_new_indentation_does_not_drown_an_edit(self) -> None:
        patch = self.patch("items.json", json.dumps(ITEMS, indent=2),
                           json.dumps({**ITEMS, "a.b": 1}, indent=8))
        self.assertIn('summary: ["a.b"]\n', patch)
        self.assertEqual(changed_lines(patch), ['-"a.b": null', '+"a.b": 1'])

    def test_files_as_people_save_them(self) -> None:
        self.assertEqual(self.field("summary", {
            "BOM.JSON": ('\ufeff{"a":1}\r\n', '\ufeff{"a":2}\r\n'),
            "no ending": ('{"a":[1,2]}', '{"a":[1,3]}'),
            "loose.jsonc": ('{/* c */"a":NaN,}', '{/* c */"a":1,}'),
            "log.jsonl": ('{"a":1}\n{"a":2}\n', '{"a":1}\n{"a":3}\n'),
        }), {"BOM.JSON": "a", "no ending": "a[1]", "loose.jsonc": "a", "log.jsonl": "[1].a"})

    def test_a_malformed_file_is_text_with_the_cause(self) -> None:
        patch = self.patch("a.json", '{"a":1,\n"b":2}\n', '{"a":1\n"b":2}\n')
        self.assertIn("The new JSON file is not shown: line 2: a comma is missing", patch)
        self.assertEqual(changed_lines(patch), ['-{"a":1,', '+{"a":1'])

    def test_deep_nesting_is_refused(self) -> None:
        self.assertIn("nested too deeply", self.patch("a.json", "[]", "[" * 513 + "]" * 513))

    def test_only_white_space_between_tokens_is_formatting(self) -> None:
        self.assert_proofs(".json", [
            ('{"a":[1,2]}', '{\r\n\t"a" : [ 1, 2 ]\r\n}\r\n', "formatting"),
            ('{"a":"x y"}', '{"a":"x  y"}', None),
            ('{"a":1,"b":2}', '{"b":2,"a":1}', None),
            ("[1.0]", "[1.00]", None),
            ("[12]", "[1 2]", None),
            ('["A"]', '["\\u0041"]', None),
            ("[1]", "[1,]", None),
            ("[1]", "[1] // c", None),
            ("[1]", "\ufeff[ 1]", None),
            ("[1,2]\n[3]\n", "[1, 2]\n[3]\n", "formatting"),
            ("[1,2]\n[3]\n", "[1,\n2]\n[3]\n", None),
        ])

    def test_one_meaningful_byte_is_never_cosmetic(self) -> None:
        rng = random.Random(1)
        old = json.dumps(ITEMS)
        pairs = {}
        while len(pairs) < 200:
            new = with_other_letter(rng, json.dumps(ITEMS, indent=rng.choice([None, 1])),
                                    ' \t\n"1e,:]\\')
            try:
                if json.loads(new) == ITEMS:
                    continue
            except ValueError:
                pass
            pairs[f"{len(pairs)}.json"] = (old, new)
        self.assertEqual(self.field("cosmetic", pairs), dict.fromkeys(pairs))


def meaning(xml: str) -> Optional[list[Any]]:
    """What another parser makes of a shop, in whose root alone white space is layout."""
    try:
        root = ElementTree.fromstring(xml)
    except ElementTree.ParseError:
        return None
    between = [(root.text or "").strip()]
    for child in root:
        between.append((child.tail or "").strip())
        child.tail = None
    return [root.tag, between, [ElementTree.tostring(child) for child in root]]


class XmlTest(Viewing):
    FLAT = SHOP.replace("\n  ", "").replace("\n", "")

    def test_a_path_goes_by_key_or_position(self) -> None:
        self.assertEqual(self.field("summary", {
            "key.xml": (self.FLAT, self.FLAT.replace('"9"', '"8"')),
            "position.svg": (self.FLAT, self.FLAT.replace(">2<", ">3<")),
        }), {"key.xml": '/shop/item[@id="bow"]/@cost', "position.svg": "/shop/row[2]"})

    def test_new_indentation_does_not_drown_an_edit(self) -> None:
        patch = self.patch("shop.xml", SHOP, self.FLAT.replace('"9"', '"8"'))
        self.assertEqual(changed_lines(patch), ['-@cost="9"', '+@cost="8"'])

    def test_a_malformed_file_is_text_with_the_cause(self) -> None:
        self.assertIn("line 1: an end tag does not match its start tag",
                      self.patch("a.xml", "<a><b/></a>", "<a><b></a>"))

    def test_only_layout_is_formatting(self) -> None:
        self.assert_proofs(".xml", [
            (SHOP, self.FLAT, "formatting"),
            ('<a b="1"/>', '<a\n  b = "1" />\n', "formatting"),
            ('<a b="1"/>', '<a b="1 "/>', None),
            ('<a b="1"/>', "<a b='1'/>", None),
            ("<a>x</a>", "<a> x</a>", None),
            ("<a></a>", "<a> </a>", None),
            ("<a><b>x</b> <b>y</b></a>", "<a><b>x</b><b>y</b></a>", None),
            ("<a>x<b><c/></b></a>", "<a>x<b> <c/></b></a>", None),
            ('<a xml:space="preserve"><b/></a>', '<a xml:space="preserve"> <b/></a>', None),
            ("<a><![CDATA[x]]></a>", "<a><![CDATA[ x]]></a>", None),
            ("<a><!--x--></a>", "<a><!-- x--></a>", None),
            ("<!DOCTYPE a [ ]><a><b/></a>", "<!DOCTYPE a [ ]><a> <b/></a>", None),
        ])

    def test_one_meaningful_byte_is_never_cosmetic(self) -> None:
        rng = random.Random(2)
        pairs = {}
        while len(pairs) < 200:
            new = with_other_letter(rng, rng.choice([SHOP, self.FLAT]), ' \t\n"x</')
            if meaning(new) != meaning(SHOP):
                pairs[f"{len(pairs)}.xml"] = (SHOP, new)
        self.assertEqual(self.field("cosmetic", pairs), dict.fromkeys(pairs))


def script(name: str, order: Any = range(30)) -> str:
    return "".join(f"function module{i}({name}){{"
                   + "".join(f"step{i}_{k}({name},{k});" for k in range(8)) + "}" for i in order)


class MinifiedTest(Viewing):
    STYLE = "".join(f".c{i}{{color:red;background:url(a;b{i}.png)}}" for i in range(9))

    def test_an_edit_is_one_statement(self) -> None:
        old = script("a") + 'x=/[/};]/.test("};")?`${{a:1}.a};`:1;'
        patch = self.patch("game.js", old, old.replace("step7_3(a,3)", "step7_3(a,4)"))
        self.assertEqual(changed_lines(patch), ["-step7_3(a,3);", "+step7_3(a,4);"])

    def test_renamed_variables_are_counted_and_another_variable_is_shown(self) -> None:
        patch = self.patch("game.js", script("a"), script("b").replace("step7_3(b", "step7_3(c"))
        self.assertIn("summary: +1 -1 lines; short names renamed in 269 lines\n", patch)
        self.assertEqual(changed_lines(patch), [
            "-step7_3(a,3);", "+step7_3(c,3);",
            "+(Not shown: 269 lines that only rename short variables.)"])

    def test_moved_modules_are_counted_and_an_edit_in_one_is_shown(self) -> None:
        new = script("a", reversed(range(30))).replace("step7_7(a,7)", "step7_7(a,9)")
        patch = self.patch("game.js", script("a"), new)
        self.assertRegex(patch, r"summary: .*\d+ blocks moved\n")
        self.assertIn("+step7_7(a,9);", changed_lines(patch))
        self.assertLess(len(changed_lines(patch)), 12)

    def test_a_style_is_shown_under_its_selector(self) -> None:
        patch = self.patch("a.css", self.STYLE, self.STYLE.replace("4{color:red", "4{color:tan"))
        self.assertIn("summary: .c4\n", patch)
        self.assertEqual(changed_lines(patch), ["-color:red;", "+color:tan;"])

    def test_an_open_string_is_text_with_the_cause(self) -> None:
        self.assertIn("is not closed", self.patch("a.js", script("a"), script("a") + '"'))

    def test_no_byte_is_cosmetic(self) -> None:
        rng = random.Random(3)
        pairs = {f"{i}{ending}": (old, with_other_letter(rng, old, ' b;"/}'))
                 for ending, old in ((".js", script("a", range(3))), (".css", self.STYLE))
                 for i in range(40)}
        self.assertEqual(self.field("cosmetic", pairs), dict.fromkeys(pairs))
