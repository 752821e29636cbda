"""The screen of `bundles browse`: the preview, and the steps on keys."""
import shutil

from screen.tmux import ScreenTest
from support import read_tree

NUMBERS = "root/Android/VersionNum/VersionNum.xml"


class BundlesTest(ScreenTest):
    def seal(self, platform: str, bundles: dict[str, bytes]) -> None:
        self.tree(f"root/{platform}", bundles)
        self.shipdiff("bundles", "all", "root", "--platform", platform)

    def step(self, key: str, report: str, *afterwards: str) -> None:
        self.press(key)
        self.see(report, "q back")
        self.press("q")
        self.see("Platforms in root", *afterwards)

    def test_the_preview_writes_nothing_and_the_steps_do_what_it_said(self) -> None:
        self.seal("Android", {"edited": b"1", "kept": b"2", "dropped": b"3"})
        self.seal("WebGL", {"web": b"4"})
        self.tree("root/Android", {"edited": b"5", "fresh": b"6"})
        (self.dir / "root/Android/dropped").unlink()
        before = read_tree(self.dir / "root")
        shutil.copytree(self.dir / "root", self.dir / "twin")
        self.start("bundles", "browse", "root")
        self.see("> Android 3 bundles 1 new 1 to bump due: md5, number, seal",
                 "WebGL 1 bundle sealed", "Windows32 no folder", "~ bump 1 → 2 edited",
                 "+ new 1 fresh", "- gone 1 dropped", "same 1 kept",
                 "p pack m md5 n number s seal a all")
        self.step("n", "no longer matches", "due: md5, number, seal")
        self.assert_tree("root", before)
        self.step("m", "md5: changed edited", "due: number, seal")
        self.step("n", "bumped edited from 1 to 2", "3 bundles due: seal", "same 2 edited")
        self.step("s", "seal: wrote", "3 bundles sealed")
        self.quit()
        self.see("Android: number: bumped edited from 1 to 2")
        self.shipdiff("bundles", "all", "twin", "--platform", "Android")
        self.assert_tree("root", read_tree(self.dir / "twin"))

    def test_a_first_pack_with_the_options_of_the_command(self) -> None:
        self.tree("Assets", {"a.txt": b"a", "b.psd": b"b"})
        options = ("--from", "Assets", "--exclude", "*.psd", "--unity", "2022.3")
        self.start("bundles", "browse", "root", *options)
        self.see("> Windows32 no folder")
        self.press("j")
        self.step("a", "Done.", "> Windows64 1 bundle sealed", "Assets.a.assetbundle")
        self.quit()
        self.shipdiff("bundles", "all", "twin", "--platform", "Windows64", *options)
        self.assert_tree("root", read_tree(self.dir / "twin"))

    def test_any_folder_is_a_platform_and_keys_change_what_it_remembers(self) -> None:
        self.tree("root/StandaloneWindows64", {"a": b"1", "a.manifest": b"2"})
        self.start("bundles", "browse", "root")
        self.see("> StandaloneWindows64 2 bundles 2 new due: md5, number, seal", "x leaves them")
        self.press("x")
        self.enter("")
        self.see("md5: 1 bundle")
        self.press("q", "u")
        self.enter("2022.3")
        self.see("remember Unity 2022.3")
        self.press("q")
        self.see("1 bundle sealed", "For Unity 2022.3. Left out: *.manifest")
        self.quit()

    def test_pack_asks_for_the_resources(self) -> None:
        self.tree("Assets", {"a.txt": b"a"})
        self.tree("root", {})
        self.start("bundles", "browse", "root")
        self.see("No resources to pack")
        self.press("p")
        self.enter("Asset")
        self.see("Not finished.", "No such file")
        self.press("q", "f")
        self.enter("s")
        self.step("p", "Done.", "1 bundle 1 new due: md5", "Resources: Assets")
        self.quit()

    def test_a_damaged_ledger_is_named_and_the_others_still_show(self) -> None:
        self.seal("Android", {"a": b"a"})
        self.seal("WebGL", {"b": b"b"})
        whole = (self.dir / NUMBERS).read_bytes()
        (self.dir / NUMBERS).write_bytes(whole[:-9])
        self.start("bundles", "browse", "root")
        self.see("Android cannot be read", "damaged", NUMBERS, "WebGL 1 bundle sealed")
        (self.dir / NUMBERS).write_bytes(whole)
        self.press("R")
        self.see("Android 1 bundle sealed")
        self.quit()

    def test_a_long_list_scrolls_at_any_size(self) -> None:
        self.seal("Mac", {f"新{i:02}": b"" for i in range(50)})
        self.start("bundles", "browse", "root")
        self.see("1 of 50")
        self.press("Tab", "G")
        self.see("50 of 50", "> same 1 新")
        for width, height in ((1, 1), (20, 5), (80, 24)):
            self.tmux("resize-window", "-x", width, "-y", height)
            self.press("k")
        self.see("47 of 50")
        self.press("?")
        self.see("number: bump what changed")
        self.press("q")
        self.quit()

    def test_refusals_before_the_screen_opens(self) -> None:
        self.tree("root", {"file": b""})
        for line, cause in (("root", "needs a terminal"), ("nowhere", "nowhere: No such file"),
                            ("root/file", "Not a directory"), ("root --unity x.y", "x.y")):
            self.assertIn(cause, self.shipdiff("bundles", "browse", *line.split(), status=2).stderr)
