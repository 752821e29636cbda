"""What a long review file adds to a comparison."""
import random
from pathlib import Path

from measure import Bench, Contender, scaled
from trees import (FILES, FILES_PER_FOLDER, FOLDERS, file_name, folder_name, has_lines, is_changed,
                   rewritten_files, small_trees)

FIFTH = scaled(2000)
RULES = 5 * FIFTH


def write_rules(review: Path) -> set[int]:
    """Returns the files that they exclude. The globs match none, which gives no early way out."""
    rng = random.Random(7)
    excluded = rng.sample(range(FILES), 3 * FIFTH)
    patterns = [file_name(number) for number in excluded[:FIFTH]]
    patterns += [f"/{folder_name(number // FILES_PER_FOLDER)}/{file_name(number)}"
                 for number in excluded[FIFTH:]]
    for number in range(FIFTH):
        folder = folder_name(rng.randrange(FOLDERS))
        globs = [f"/{folder}/*.bak{number}", f"/{folder}/draft{number}_*",
                 f"/{Path(folder).parent}/**/cache{number}/", f"/area*/set*/debug{number}-?.dat"]
        patterns += [f"*.ext{number}", globs[number % len(globs)]]
    rng.shuffle(patterns)
    review.write_text("".join(f"exclude {pattern}\n" for pattern in patterns))
    return set(excluded)


def run(bench: Bench) -> None:
    root, review = bench.dataset(small_trees), bench.data / "rules.review"
    excluded = write_rules(review)
    for new, changed in ((root / "new", set(filter(is_changed, range(FILES)))),
                         (bench.dataset(rewritten_files), set(range(FILES)))):
        command = [bench.program, "diff", root / "old", new]
        bench.race(f"{FILES:,} small files, {len(changed):,} changed", [
            Contender(f"shipdiff diff, {RULES:,} rules", [*command, "--review", review], status=1,
                      check=has_lines(len(changed - excluded))),
            Contender("shipdiff diff", command, status=1),
        ], check=has_lines(len(changed)))
