"""Comparing a few large files from a cold cache."""
from cold import race_cold
from measure import Bench
from trees import LARGE_TITLE, large_files


def run(bench: Bench) -> None:
    race_cold(bench, f"{LARGE_TITLE}, one byte changed", bench.dataset(large_files), changed=1)
