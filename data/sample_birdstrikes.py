"""Print the largest sample of birdstrikes.csv with the class shares of Smirnov et al.'s table.

python data/sample_birdstrikes.py > data/birdstrikes-rebalanced-sample.csv
"""

import math
import random
import sys
from collections import Counter
from pathlib import Path

SEED = 0
# The rows of Fixed, Other and Required tow, matched to the kinds of damage in order of size.
PAPER_ROWS = {b"None": 3366, b"Minor": 1477, b"Substantial": 1077}


def sample(lines: list[bytes]) -> list[bytes]:
    """Each line draws a number, and each class keeps those with the least, in their order."""
    classes = [line.rstrip().rpartition(b",")[2] for line in lines]
    scale = min(rows / PAPER_ROWS[name] for name, rows in Counter(classes).items())
    # Python keeps the sequence of `random()` from version to version, but not that of `sample`.
    generator = random.Random(SEED)
    order = sorted(range(len(lines)), key=lambda _: generator.random())
    kept: list[int] = []
    for name, rows in PAPER_ROWS.items():
        kept += [row for row in order if classes[row] == name][: math.floor(scale * rows + 0.5)]
    return [lines[row] for row in sorted(kept)]


if __name__ == "__main__":
    header, *lines = Path(__file__).with_name("birdstrikes.csv").read_bytes().splitlines(True)
    sys.stdout.buffer.writelines([header, *sample(lines)])
