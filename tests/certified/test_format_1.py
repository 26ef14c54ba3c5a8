"""Models stored in format 1 must open, whole, in every later release."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import demur
from demur.cli import main
from demur.reports import verdict

FOLDER = Path(__file__).parent / "format_1"
NAMES = ["blend", "sst", "mct", "mcss", "views", "given", "merged", "tcmnn"]
RELEASED_KINDS = """
    assessment blend boosting c45-tree calibration categories certified-model column
    combined-system cycles dense encoder familiarity forest given given-base intake
    linear-discriminant linear-inputs logistic mct mct-meta member member-view merged-classes
    metric naive-bayes naive-bayes-frequencies naive-bayes-normals neighbours network
    numeric-model priors profile pseudo-fisher quadratic-discriminant race ranker reference
    schema sst sst-meta tcmnn topics tree-inputs tree-sum vetted viewed-member
"""


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_model_decides_as_it_did(name):
    model = demur.load(FOLDER / f"{name}.demur")
    expected = pd.read_csv(FOLDER / f"{name}.csv", keep_default_na=False)
    decided = model.decide(pd.read_csv(FOLDER / "new.csv", dtype=str))
    pd.testing.assert_frame_equal(decided[expected.columns], expected, check_dtype=False, rtol=1e-9)
    assert "at 60% accuracy" in verdict.headline(model.model_.certificate)


def test_a_model_of_the_command_reads_its_files_conventions_as_it_did(tmp_path):
    """Decimal commas, a unit, and dates of which only the model knows that the day is first."""
    files = FOLDER / "run.demur", FOLDER / "export.csv", "--output", tmp_path / "run.csv"
    main(["predict", *map(str, files)])
    decided, expected = (pd.read_csv(folder / "run.csv") for folder in (tmp_path, FOLDER))
    assert expected["accepted"].any()
    pd.testing.assert_frame_equal(decided[expected.columns], expected, rtol=1e-9)


def test_every_kind_of_the_release_is_in_some_stored_model():
    found = set()
    for file in FOLDER.glob("*.demur"):
        with zipfile.ZipFile(file) as archive:
            document = archive.read("demur.json").decode()
        found.update(re.findall(r'"kind": "([^"]+)", "fields"', document))
    # These two pass from one stage of a run to the next, and are in no model.
    assert set(RELEASED_KINDS.split()) - found == {"race", "assessment"}


def test_opening_a_model_imports_every_stored_class():
    sources = Path(demur.__file__).parent.rglob("*.py")
    stored = sum(file.read_text(encoding="utf-8").count("\n@stored(") for file in sources)
    program = "from demur.certified.storage import kinds; from demur._core import serialization;"
    program += "list(kinds.homes()); print(len(serialization._CLASSES))"
    known = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert int(known.stdout) == stored - 1  # a race is in no model


def test_a_model_of_every_kind_decides_without_the_libraries_that_fit_and_draw(tmp_path):
    new = pd.read_csv(FOLDER / "new.csv", dtype=str).assign(charge="7,5")
    new.to_csv(table := tmp_path / "new.txt", index=False)
    program = f"""
import sys
from pathlib import Path
sys.modules.update(dict.fromkeys(["sklearn", "scipy.stats", "matplotlib", "snakemake"]))
from demur.cli import main
for model in Path({str(FOLDER)!r}).glob("*.demur"):
    output = Path({str(tmp_path)!r}, model.stem + ".csv")
    assert not main(["predict", str(model), {str(table)!r}, "-o", str(output)])
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    rows = {file.stem: len(pd.read_csv(file)) for file in tmp_path.glob("*.csv")}
    assert rows == {model.stem: len(new) for model in FOLDER.glob("*.demur")}
