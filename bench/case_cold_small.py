"""Comparing many small files from a cold cache."""
from cold import race_cold
from measure import Bench
from trees import CHANGED, SMALL_TITLE, small_trees


def run(bench: Bench) -> None:
    race_cold(bench, SMALL_TITLE, bench.dataset(small_trees), CHANGED)
