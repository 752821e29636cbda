"""Runs the benchmarks, and prints Markdown tables.

The case NAME is the function `run(bench)` of bench/case_NAME.py.
"""
import argparse
import importlib
import platform
from pathlib import Path

from measure import CORES, Bench


def main() -> None:
    cases = sorted(file.stem.removeprefix("case_") for file in Path(__file__).parent.glob("case_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True, help="where generated inputs are kept")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(cases)}")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in cases:
            parser.error(f"there is no case {name}; there are: {', '.join(cases)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")

    bench = Bench(arguments.program.resolve(), arguments.data.resolve(), arguments.runs)
    print(f"{platform.machine()}, {CORES} cores, warm cache unless stated, best of {bench.runs}")
    for name in arguments.names or cases:
        importlib.import_module(f"case_{name}").run(bench)


if __name__ == "__main__":
    main()
