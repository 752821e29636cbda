"""The sign-off as a page."""
import base64
import html
import json
import os
import re
import struct
import subprocess
from typing import Any

from support import TIMEOUT_SECONDS, ProgramTest, make_zip, needs

HOSTILE = "<img src=x onerror=alert(1)>&amp;<script>"

# The page's policy forbids scripts, so a second page, which holds it in a frame, reports on it.
PROBE = """<iframe src="page.html" width="1200" height="2000"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, all = query => [...page.querySelectorAll(query)];
  const script = page.createElement("script");
  script.textContent = "window.ran = true";
  const found = {
    tags: all("body script, body b, img:not([src^='data:'])").length,
    pictures: all("img").map(image => image.naturalWidth + "x" + image.naturalHeight),
    tops: new Set(all("img").map(image => image.getBoundingClientRect().top)).size,
    paths: all(".path").map(path => path.textContent),
    words: all("del, ins").map(word => word.textContent),
  };
  const fold = page.querySelector("details.change");
  fold.querySelector("summary").click();
  const shows = () => fold.querySelector("table").checkVisibility(), before = shows();
  page.querySelector("label").click();
  page.body.append(script);
  document.querySelector("pre").textContent = JSON.stringify(
    {...found, shown: [before, shows()], ran: frames[0].ran === true});
};
</script>"""


def tga(width: int, height: int, first: bytes = b"\0\0\0") -> bytes:
    return struct.pack("<2xB9xHHBB", 2, width, height, 24, 32) + first + b"\x80" * (
        3 * width * height - 3)


def text_of(page: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", page))


class HtmlTest(ProgramTest):
    def page(self, old: Any, new: Any, *options: str) -> str:
        return self.shipdiff("diff", self.tree("old", old), self.tree("new", new), "--html",
                             *options, status=1).stdout

    def test_it_says_all_that_the_markdown_does(self) -> None:
        (self.dir / "review").write_text("# not ready\nexclude /held\n")
        options = "--review", "review", "--force", "forced", "--keep", "save"
        page = self.page({"held": b"1", "forced": b"1", "ends": b"a\n", "Case": b"1"},
                         {"held": b"2", "forced": b"2", "ends": b"a\r\n", "case": b"3",
                          "save": b""}, *options)
        markdown = self.shipdiff("diff", "old", "new", "--markdown", *options, status=1).stdout
        self.assertIn("not ready", markdown)
        for piece in re.split(r"(?m)\|[-:|]+$|\||^#+ |^- |\n", markdown.replace("\\", "")):
            self.assertIn(piece.strip(), text_of(page))
        self.assertIn("ends only line ends differ cosmetic: line-ends", text_of(page))

    def test_text_stays_text_and_the_bytes_are_always_the_same(self) -> None:
        name = HOSTILE + "\u202e\x1b\udcff"
        page = self.page({name: b"a\n", "t": b"x\n"},
                         {name: b"b\n", "t": b"</table><b>\x1b\xe2\x80\xae\xff\n"}, "-j1")
        self.assertIn(HOSTILE + r"\xe2\x80\xae\x1b\xff", text_of(page))
        self.assertNotRegex(page, "<script|<img|<b>|[\0\x1b\u202e\udcff]")
        again = self.shipdiff("diff", "old", "new", "--html", "-j4", status=1)
        self.assertEqual(page, again.stdout)

    def test_views_are_bounded_and_say_so(self) -> None:
        page = self.page(
            {"many": b"a\n" * 1000, "long": "é ".encode() * 9000 + b"old\n", "raw": b"\0\1",
             "p.tga": tga(1000, 250)},
            {"many": b"b\n" * 1000, "long": "é ".encode() * 9000 + b"new\n", "raw": b"\0\2",
             "p.tga": tga(1000, 250, b"\1\1\1")})
        for words in ("Left out: 600 more changed lines", "bytes left out]", "é <ins>new</ins>",
                      "1000×250, reduced", "1 of 250000 pixels", "00 <ins>02</ins>"):
            self.assertIn(words, page)
        self.assertNotIn("\\xa9", page)
        sizes = [struct.unpack(">II", base64.b64decode(data)[16:24])
                 for data in re.findall(r'base64,([^"]*)"', page)]
        self.assertEqual(sizes, [(384, 96)] * 3)

    def test_a_full_page_still_lists_every_change(self) -> None:
        page = self.page({}, {f"{i:03}": b"%d" % i + (b"&" * 590 + b"\n") * 40 for i in range(360)})
        self.assertEqual(page.count('class="path"'), 360)
        self.assertIn(f"the last {page.count('the page is full')} are left out", page)
        self.assertLess(len(page), 33 << 20)

    def test_a_waveform_is_measured_in_time(self) -> None:
        def sound(sample: bytes) -> bytes:
            return struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", 8036, b"WAVEfmt ", 16, 1, 1, 8000, 8000,
                               1, 8, b"data", 8000) + sample * 4000

        page = self.page({"s.wav": sound(b"\x70\x90")}, {"s.wav": sound(b"\x10\xf0")})
        self.assertEqual(re.findall("<figcaption>([^<]*)", page),
                         [f"{panel}: 0 to 1 s" for panel in ("Old", "New", "Difference")])

    def test_a_pair_is_one_change(self) -> None:
        rest = b"".join(b"line %d\n" % i for i in range(100))
        page = self.page({"lib-1.0.jar": make_zip({"m": b"v 1\n", "rest": rest})},
                         {"lib-1.1.jar": make_zip({"m": b"v 2\n", "rest": rest})})
        self.assertEqual(re.findall('class="path">([^<]*)', page),
                         ["lib-1.0.jar → lib-1.1.jar", "lib-1.1.jar/m"])
        self.assertIn("v <ins>2</ins>", page)

    def test_a_patch_is_shown_too(self) -> None:
        self.shipdiff("build", self.tree("old", {"a": b"v 1\n"}), self.tree("new", {"a": b"v 2\n"}),
                      "-o", "patch")
        for option, words in (("--html", "v <ins>2</ins>"), ("--patch", "-v 1\n+v 2\n"),
                              ("--explain", "+1 -1 lines")):
            self.assertIn(words, self.shipdiff("show", "patch", option, "--old", "old").stdout)
        self.assertIn("--old", text_of(self.shipdiff("show", "patch", "--html").stdout))

    @needs("chromium")
    def test_in_chromium(self) -> None:
        (self.dir / "page.html").write_text(self.page(
            {HOSTILE: b"speed=10\n", "p.tga": tga(8, 4)},
            {HOSTILE: b"speed=12\n<b>\n", "p.tga": tga(8, 6)}), encoding="utf-8")
        (self.dir / "probe.html").write_text(PROBE)
        result = subprocess.run(
            ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
             "--disable-background-networking", "--disable-component-update", "--disable-sync",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files",
             *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={self.dir / 'profile'}",
             "--dump-dom", (self.dir / "probe.html").as_uri()],
            env=self.env, capture_output=True, encoding="utf-8", timeout=2 * TIMEOUT_SECONDS,
            check=True)
        found = html.unescape(re.findall("<pre>(.*)</pre>", result.stdout)[0])
        self.assertEqual(json.loads(found), {
            "tags": 0, "pictures": ["8x4", "8x6", "8x6"], "tops": 1, "paths": [HOSTILE, "p.tga"],
            "words": ["10", "12"], "shown": [False, True], "ran": False})
