import subprocess
import sys
from pathlib import Path

import pytest

from demur import read_table

DATA = Path(__file__).parents[2] / "data"
WHOLE = DATA / "birdstrikes.csv"
SAMPLE = DATA / "birdstrikes-rebalanced-sample.csv"


def test_the_script_makes_the_bundled_sample():
    made = subprocess.check_output([sys.executable, DATA / "sample_birdstrikes.py"])
    assert made == SAMPLE.read_bytes()


def test_the_sample_holds_unchanged_lines_in_their_order():
    whole = iter(WHOLE.read_bytes().splitlines())
    assert all(line in whole for line in SAMPLE.read_bytes().splitlines())


def test_the_sample_is_the_largest_with_the_shares_of_the_paper():
    whole, sample = (read_table(file)["damage"].value_counts() for file in (WHOLE, SAMPLE))
    assert sample["Substantial"] == whole["Substantial"]
    shares = sample[["None", "Minor", "Substantial"]] / sample.sum()
    assert list(shares) == pytest.approx([3366 / 5920, 1477 / 5920, 1077 / 5920], abs=0.0005)
