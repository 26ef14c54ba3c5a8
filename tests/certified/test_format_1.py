"""Models stored in format 1 must open, whole, in every later release."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import demur
from demur.reports import verdict

FOLDER = Path(__file__).parent / "format_1"
NAMES = ["blend", "sst", "mct", "mcss", "views", "given"]


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_model_decides_as_it_did(name):
    model = demur.load(FOLDER / f"{name}.demur")
    expected = pd.read_csv(FOLDER / f"{name}.csv", keep_default_na=False)
    decided = model.decide(pd.read_csv(FOLDER / "new.csv", dtype=str))
    pd.testing.assert_frame_equal(decided, expected, check_dtype=False, rtol=1e-9)
    assert "at 60% accuracy" in verdict.headline(model.certificate_)


def test_opening_a_model_imports_every_stored_class():
    sources = Path(demur.__file__).parent.rglob("*.py")
    stored = sum(file.read_text(encoding="utf-8").count("\n@stored(") for file in sources)
    program = "from demur.certified.storage import kinds; from demur._core import serialization;"
    program += "print(len(serialization._CLASSES))"
    known = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert int(known.stdout) == stored - 1  # a race is in no model
