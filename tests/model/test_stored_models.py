"""Models that a release stored must open, whole, in every later release."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from stored_models import audited

import demur
from demur.cli import main
from demur.model.archive import read_certificate
from demur.reports import verdict

FORMAT_1 = Path(__file__).parent / "format_1"
FORMAT_2 = Path(__file__).parent / "format_2"
EACH_FORMAT = pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2], ids=lambda path: path.name)
RELEASED_KINDS = """
    assessment blend boosting c45-tree calibration categories certified-model column
    combined-system cycles dense encoder familiarity forest given given-base intake
    linear-discriminant linear-inputs logistic mct mct-meta member member-view merged-classes
    metric naive-bayes naive-bayes-frequencies naive-bayes-normals neighbours network
    numeric-model priors profile pseudo-fisher quadratic-discriminant race ranker reference
    schema sst sst-meta tcmnn topics tree-inputs tree-sum vetted viewed-member
"""


def each_model(*folders):
    """Those that were fitted in Python."""
    files = [file for folder in folders for file in sorted(folder.glob("*.demur"))]
    files = [file for file in files if file.stem != "run"]
    return pytest.mark.parametrize("file", files, ids=lambda f: f"{f.parent.name}-{f.stem}")


@each_model(FORMAT_1, FORMAT_2)
def test_a_stored_model_decides_as_it_did(file):
    model = demur.load(file)
    expected = pd.read_csv(file.with_suffix(".csv"), keep_default_na=False)
    decided = model.decide(pd.read_csv(file.with_name("new.csv"), dtype=str))
    pd.testing.assert_frame_equal(decided[expected.columns], expected, check_dtype=False, rtol=1e-9)
    assert f"{model.accuracy:.0%} accuracy" in verdict.headline(model.model_.certificate)


@each_model(FORMAT_2)
def test_a_stored_model_is_audited_as_it_was(file):
    expected = json.loads(file.with_suffix(".json").read_text(encoding="utf-8"))
    assert audited(demur.load(file), pd.read_csv(FORMAT_2 / "service.csv")) == expected


def untagged(stored):
    """The plain JSON of a stored value, whatever its kinds."""
    if isinstance(stored, list):
        return list(map(untagged, stored))
    if not isinstance(stored, dict):
        return stored
    return {key: untagged(item) for key, item in stored.get("fields", stored.get("dict")).items()}


def document_of(file):
    with zipfile.ZipFile(file) as archive:
        return json.loads(archive.read("demur.json"))


def assert_holds(now, before):
    """A later release may add keys at any depth."""
    if isinstance(before, dict):
        for key, item in before.items():
            assert_holds(now[key], item)
    elif isinstance(before, list):
        for pair in zip(now, before, strict=True):
            assert_holds(*pair)
    else:
        assert now == before


@each_model(FORMAT_1, FORMAT_2)
def test_a_stored_certificate_keeps_every_key_and_value(file):
    before = untagged(document_of(file)["content"]["fields"]["certificate"])
    if "tally" in before:
        parts = before["tally"] | before["advice"] | before["provenance"]
        before = parts | {"settings": before["settings"]}
        del before["curve"]
    assert_holds(read_certificate(file).as_mapping(), before)


def test_the_rarer_parts_of_a_certificate_of_format_2_open_and_are_saved_again(tmp_path):
    counts = {"past_rows": 400, "service_rows": 9, "tested_rows": 8, "without_outcome": 1}
    parts = {
        "unlabelled": {"rows": 12, "columns": ["fault"]},
        "encoder": {"source": "some/encoder", "revision": "abc", "checksum": "def"},
        "reading": {"sheet": "2", "decimal": ","},
        "lineage": {"ancestors": ["m0123456789ab"], **counts, "sample": "0f"},
    }
    giveaway = {"columns": ["fault"], "accuracy": 0.99, "removed": 0.97}
    document = document_of(old := shutil.copy(FORMAT_2 / "costs.demur", tmp_path))
    provenance = document["content"]["fields"]["certificate"]["fields"]["provenance"]["fields"]
    provenance |= {name: {"dict": part} for name, part in parts.items()}
    provenance["giveaways"] = [{"dict": giveaway}]
    with zipfile.ZipFile(FORMAT_2 / "costs.demur") as source, zipfile.ZipFile(old, "w") as edited:
        edited.writestr("demur.json", json.dumps(document))
        for name in set(source.namelist()) - {"demur.json"}:
            edited.writestr(name, source.read(name))
    demur.load(old).save(tmp_path / "new.demur")
    assert_holds(demur.load(tmp_path / "new.demur").certificate_, parts | {"giveaways": [giveaway]})


@EACH_FORMAT
def test_a_model_of_the_command_reads_its_files_conventions_as_it_did(folder, tmp_path):
    """Decimal commas, a unit, and dates of which only the model knows that the day is first."""
    files = folder / "run.demur", folder / "export.csv", "--output", tmp_path / "run.csv"
    main(["predict", *map(str, files)])
    decided, expected = (pd.read_csv(each / "run.csv") for each in (tmp_path, folder))
    assert expected["accepted"].any()
    pd.testing.assert_frame_equal(decided[expected.columns], expected, rtol=1e-9)


def test_every_kind_of_the_release_is_in_some_stored_model():
    found = set()
    for file in FORMAT_1.glob("*.demur"):
        with zipfile.ZipFile(file) as archive:
            document = archive.read("demur.json").decode()
        found.update(re.findall(r'"kind": "([^"]+)", "fields"', document))
    # These two pass from one stage of a run to the next, and are in no model.
    assert set(RELEASED_KINDS.split()) - found == {"race", "assessment"}


def test_opening_a_model_imports_every_stored_class():
    sources = Path(demur.__file__).parent.rglob("*.py")
    texts = (file.read_text(encoding="utf-8") for file in sources)
    stored = {name for text in texts for name in re.findall(r'\n@stored\(\s*"([\w-]+)"', text)}
    program = "from demur.model import kinds; from demur._core import serialization;"
    program += "list(kinds.homes()); print(*serialization._CLASSES)"
    known = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    between_jobs = {"survey", "situation", "race", "learnt", "plan", "planned-test", "expectation"}
    assert stored - set(known.stdout.decode().split()) == between_jobs


@EACH_FORMAT
def test_a_model_of_every_kind_decides_without_the_libraries_that_fit_and_draw(folder, tmp_path):
    new = pd.read_csv(folder / "new.csv", dtype=str).assign(charge="7,5")
    new.to_csv(table := tmp_path / "new.txt", index=False)
    program = f"""
import sys
from pathlib import Path
sys.modules.update(dict.fromkeys(["sklearn", "scipy.stats", "matplotlib", "snakemake"]))
from demur.cli import main
for model in Path({str(folder)!r}).glob("*.demur"):
    output = Path({str(tmp_path)!r}, model.stem + ".csv")
    assert not main(["predict", str(model), {str(table)!r}, "-o", str(output)])
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    rows = {file.stem: len(pd.read_csv(file)) for file in tmp_path.glob("*.csv")}
    assert rows == {model.stem: len(new) for model in folder.glob("*.demur")}
