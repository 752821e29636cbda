"""A feed in the browser: its versions and channels, and publishing from the write screen."""
import base64
import re
import shutil
import subprocess

from cli.locked_keys import PASSWORD, encrypt
from screen.tmux import ScreenTest
from support import make_zip, needs


def build(number: int) -> dict[str, bytes]:
    text = b"version %d\n" % number
    return {"game": text, "notes": text * 2, "ui.pk3": make_zip({"menu.lua": text * 40})}


@needs("minisign")
class FeedTest(ScreenTest):
    def setUp(self) -> None:
        super().setUp()
        subprocess.run(["minisign", "-G", "-W", "-p", "pub", "-s", "key"], cwd=self.dir,
                       check=True, capture_output=True)
        for number in range(3):
            self.tree(f"1.{number}", build(number))
        self.publish("1.0")

    def publish(self, version: str, *options: str) -> None:
        self.shipdiff("publish", version, f"feed@{version}", "--sign", "key", *options)

    def open_publisher(self) -> None:
        self.see("3 Plan")
        self.press("w")
        self.see("Write the patch")
        self.press("p")
        self.see("Publish to a feed")

    def set_field(self, key: str, text: str) -> None:
        self.press(key, "C-u")
        self.enter(text)

    def confirm(self) -> None:
        self.press("Enter")
        self.see("Publish?")
        self.press("y")

    def test_versions_channels_and_history(self) -> None:
        self.publish("1.1")
        self.publish("1.2", "--channel", "beta")
        self.shipdiff("promote", "feed@1.1", "--channel", "qa", "--sign", "key")
        self.start("feed")
        self.see("Versions and channels in feed", "old 1.1", "new 1.2", "3 files")
        rows = self.screen().splitlines()[1:4]
        self.assertRegex(rows[1], r"\d{4}-\d\d-\d\d  qa, stable *$")
        self.assertRegex(rows[2], r"\d  beta *$")
        self.press("Enter")
        self.see("3 Plan")
        self.find("menu.lua")
        self.press("H")
        self.see("History of ui.pk3/menu.lua", "2 changes in 3 versions.")
        self.press("Enter")
        self.see("version 1", "version 2")

    def test_the_only_version_opens(self) -> None:
        self.start("browse", "feed")
        self.see("This is the only version", "stable")
        self.press("Space", "o", "Enter")
        self.see("3 Plan")

    def test_what_is_held_back_is_not_published(self) -> None:
        self.start("browse", "feed@stable", "1.1", "--sign", "key", "--exclude", "notes")
        self.open_publisher()
        self.see("Players on stable will go from 1.0 to 1.1.", "the 1 change held back")
        self.confirm()
        self.see("The version is published", "published feed@1.1 on the channel stable")
        self.tree("target", {**build(1), "notes": build(0)["notes"]})
        self.shipdiff("diff", "feed@stable", "target")
        self.press("q", "q")
        self.see("3 Plan")
        self.quit()
        self.see("this command publishes the version")
        command = re.search(r"^shipdiff (publish 1.1 feed@1.1 --channel stable .*)", self.screen(),
                            re.MULTILINE)
        assert command, self.screen()
        shutil.rmtree(self.dir / "feed")
        self.publish("1.0")
        self.shipdiff(*command[1].split())
        self.shipdiff("diff", "feed@stable", "target")

    def test_a_channel_that_moves_before_the_answer_is_refused(self) -> None:
        self.start("browse", "feed@stable", "1.2", "--sign", "key")
        self.open_publisher()
        self.press("Enter")
        self.see("Publish?")
        self.publish("1.1")
        self.press("y")
        self.see("channel stable now has version 1.1", "publish again from feed@1.1")
        self.shipdiff("diff", "feed@1.2", "1.2", status=2)

    def test_a_release_is_taken_back_from_the_list(self) -> None:
        self.publish("1.1")
        self.shipdiff("promote", "feed@1.1", "--channel", "beta", "--sign", "key")
        self.start("feed")
        self.see("p promote", "beta, stable")
        self.press("p")
        self.see("The channel stable is at 1.1 already")
        self.press("q", "k", "p")
        self.see("Players on stable will go back from 1.1 to 1.0.", "beta stays at 1.1")
        self.set_field("s", "key")
        self.press("Enter")
        self.see("Promote?")
        self.press("y")
        self.see("The version is promoted", "The patch from 1.1 has")
        self.press("q")
        self.see("Versions and channels")
        self.assertRegex(self.screen(), r"1\.0 .*\d  stable *\n.*1\.1 .*\d  beta *\n")
        self.quit()
        self.see("promoted feed@1.0 on the channel stable")
        self.shipdiff("diff", "feed@stable", "1.0")

    def test_what_was_the_players_is_shown_so_until_a_key_says_otherwise(self) -> None:
        self.publish("1.1", "--keep", "notes")
        self.start("browse", "feed@stable", "1.2", "--review", "review")
        self.see("[P]", "as published")
        self.press("j")
        self.see("notes belongs to the player")
        self.press("p")
        self.expect_rules("include /notes")

    def test_what_stays_the_players_depends_on_the_channel(self) -> None:
        self.shipdiff("promote", "feed@1.0", "--channel", "beta", "--sign", "key")
        self.publish("1.1", "--keep", "notes")
        self.shipdiff("promote", "feed@1.0", "--channel", "stable", "--sign", "key")
        self.start("browse", "feed@beta", "1.2", "--sign", "key")
        self.open_publisher()
        self.set_field("c", "stable")
        self.see("Players on stable will go")
        self.confirm()
        self.see("notes is player-owned on channel stable", "publish again from feed@stable")
        self.shipdiff("diff", "feed@1.2", "1.2", status=2)
        for old, is_change in ("stable", False), ("1.0", False), ("beta", True):
            lines = self.shipdiff("diff", f"feed@{old}", "1.2", status=1).stdout
            self.assertEqual("notes" in lines, is_change, old)

    def test_an_archive_proposes_its_name_without_the_extension(self) -> None:
        self.tree(".", {"game-1.1.zip": make_zip(build(1))})
        self.start("feed@stable", "game-1.1.zip", "--sign", "key")
        self.open_publisher()
        self.see("Version game-1.1 c Channel")

    def test_a_version_that_looks_like_a_channel_needs_its_channel_confirmed(self) -> None:
        self.start("browse", "feed@stable", "1.1", "--sign", "key")
        self.open_publisher()
        self.set_field("v", "beta")
        self.see("The version beta looks like a channel")
        self.press("Enter")
        self.see("Nothing was published.")
        self.shipdiff("diff", "feed@stable", "1.0")
        self.press("c", "Enter")
        self.see("Players on stable will go from 1.0 to beta.")
        self.confirm()
        self.see("published feed@beta on the channel stable")

    def test_old_must_be_the_version_of_the_channel(self) -> None:
        self.publish("1.1")
        self.start("browse", "feed@1.0", "1.2", "--sign", "key")
        self.open_publisher()
        self.see("The channel stable is at 1.1, but this review starts from feed@1.0.")
        self.press("Enter")
        self.see("Nothing was published.")
        self.shipdiff("diff", "feed@stable", "1.1")
        self.set_field("c", "beta")
        self.see("The channel beta is new")
        self.confirm()
        self.see("The version is published")
        self.shipdiff("diff", "feed@beta", "1.2")

    def test_a_new_feed_with_an_encrypted_key(self) -> None:
        record = base64.b64decode((self.dir / "key").read_bytes().splitlines()[1])
        locked = base64.b64encode(encrypt(record, PASSWORD))
        self.tree(".", {"locked": b"untrusted comment: test\n" + locked + b"\n"})
        self.start("browse", "1.0", "1.1")
        self.open_publisher()
        self.set_field("f", "other")
        self.set_field("v", "First")
        self.press("Enter")
        self.see("s chooses the secret key")
        self.set_field("s", "locked")
        for password, outcome in ("guess", "wrong"), (PASSWORD, "The version is published"):
            self.confirm()
            self.see("The key's password: (not shown)")
            self.enter(password)
            self.see(outcome)
        self.shipdiff("diff", "other@First", "1.1")

    def test_the_gates_of_the_review_hold(self) -> None:
        self.start("browse", "feed@stable", "1.1", "--sign", "key", "--require-review")
        self.see("3 Plan")
        self.press("w")
        self.see("Write the patch")
        self.press("p")
        self.see("nothing is written until all is reviewed")
        self.assertNotIn("Publish to a feed", self.screen())
