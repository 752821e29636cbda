"""Waveforms in the inspector."""
from cli.media import tone, wav
from screen.tmux import ScreenTest


class SoundTest(ScreenTest):
    def test_the_difference_marks_only_the_changed_time(self) -> None:
        self.tree("old", {"a.wav": wav(tone(2))})
        self.tree("new", {"a.wav": wav(tone(1) + tone(0.5, -0.25) + tone(0.5))})
        self.start("old", "new", "--review", "review", NO_COLOR="1", LC_ALL="C")
        self.see("3 Plan", "q quit")
        self.press("Enter")
        self.see("differs from 1 s to 1.5 s", "Old 0 to 2 s", "New 0 to 2 s",
                 "." * 38 + "X" * 20 + "." * 18)
