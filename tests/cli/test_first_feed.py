"""The slips of someone who runs a feed for the first time."""
import shlex

from support import make_zip, needs
from updating import UpdateTest


@needs("minisign")
class FirstFeedTest(UpdateTest):
    def publish_zip(self, name: str, top: str, version: str, *options: str, inside: str = "",
                    status: int = 0) -> str:
        self.tree(".", {name: make_zip({f"{top}/game.exe": version.encode(), f"{top}/a": b"a"})})
        return self.shipdiff("publish", name + inside, f"{self.feed}@{version}", "--sign",
                             "studio.key", *options, status=status).stderr

    def test_a_top_folder_that_is_named_by_version(self) -> None:
        for name, top in ("a.zip", "Game-1.0"), ("b1234.zip", "b1234"):
            self.assertIn(f"named after this version; to take what is in it, give {name}/{top}\n",
                          self.publish_zip(name, top, "1", "--strict", status=1))
        self.assertEqual(self.publish_zip("a.zip", "Game-1.0", "1", inside="/Game-1.0"), "")
        self.assertIn("give b.zip/Game-1.1\n",
                      self.publish_zip("b.zip", "Game-1.1", "2", "--strict", status=1))

    def test_a_top_folder_that_keeps_its_name(self) -> None:
        for version in "12":
            self.assertEqual(self.publish_zip("game.zip", "x64", version), "")
        self.assertIn("every file would move; to take what is in it, give game.zip/win\n",
                      self.publish_zip("game.zip", "win", "3"))

    def test_a_top_folder_is_spelled_as_it_is_typed(self) -> None:
        for number, top in enumerate(["Game 1.0", "Tom's Game 1.0", "Game-1.0(x64)"]):
            advice = self.publish_zip("a.zip", top, str(number), "--strict", status=1)
            self.assertEqual(shlex.split(advice.splitlines()[0].split(" give ")[1]),
                             [f"a.zip/{top}"])

    def test_a_name_in_a_code_page_is_said_to_stop_windows(self) -> None:
        archive = make_zip({"caf_.txt": b"a"}).replace(b"caf_", b"caf\x82")
        self.tree(".", {"a.zip": archive, "packaged/a.pk3": archive})
        for feed, build, stops in ("one@1", "a.zip", True), ("two@1", "packaged", False):
            said = self.shipdiff("publish", build, feed, "--sign", "studio.key").stderr
            self.assertEqual("players on Windows cannot install" in said, stops, said)

    def test_update_is_given_a_channel_after_an_at_sign(self) -> None:
        self.publish("1", {"a": b"1"})
        self.assertIn("give the feed without @, and a channel with --channel",
                      self.update(feed=f"{self.feed}@stable", status=2).stderr)
        self.assertIn("a URL begins with", self.update(feed="me@host/feed", status=2).stderr)

    def test_promoting_the_bad_release_itself_takes_nothing_back(self) -> None:
        for version in "12":
            self.publish(version, {"a": version.encode()})
        note = "shipdiff: stable had 2 already; to take that back, promote an earlier version\n"
        for version, said in ("2", note), ("stable", note), ("1", ""):
            self.assertEqual(self.shipdiff("promote", f"{self.feed}@{version}", "--channel",
                                           "stable", "--sign", "studio.key").stderr, said)

    def test_a_check_tells_damage_from_a_new_version(self) -> None:
        self.publish("1", {"a": b"1"})
        self.update()
        self.tree("game", {"a": b"junk"})
        self.assertEqual(self.update("--check", "--repair", status=1).stdout,
                         "game has 1, but needs repair\n")

    def test_a_mistyped_channel_is_called_new(self) -> None:
        self.publish("1", {"a": b"1"})
        for words, version, channel, said in [
                (["publish", "build"], "2", "bta", "the new channel bta"),
                (["publish", "build"], "3", "stable", "stable"),
                (["promote"], "1", "stabel", "the new channel stabel"),
                (["promote"], "1", "stable", "stable")]:
            result = self.shipdiff(*words, f"{self.feed}@{version}", "--channel", channel,
                                   "--sign", "studio.key")
            self.assertIn(f"@{version} to {said} (", result.stdout)

    def test_a_hotfix_holds_back_a_new_default_that_stays_the_players(self) -> None:
        self.publish("1", {"a": b"1", "user.ini": b"live"}, "--keep", "user.ini")
        self.update()
        self.tree("game", {"user.ini": b"mine"})
        self.publish("1a", {"a": b"2", "user.ini": b"staging"}, "--exclude", "*", "--include", "/a")
        for install, settings in ("game", b"mine"), ("fresh", b"live"):
            for options in [], ["--repair"]:
                self.update(*options, install=install)
                self.assertEqual(self.installed(install), {"a": b"2", "user.ini": settings})
