import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from demur import InputError
from demur.config import Config

ROOT = Path(__file__).parent.parent
STUDY = {"name": "callouts", "data": "callouts.csv", "target": "status"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"certfy": {}}, "unknown key 'certfy'. Did you mean 'certify'?"),
        (
            {"certify": {"acuracy": 0.9}},
            "key 'certify': unknown key 'acuracy'. Did you mean 'accuracy'?",
        ),
        ({"certify": {"holdout": "half"}}, "key 'certify.holdout'"),
        ({"certify": {"method": {"name": "mine", "path": "mine.py:Mine"}}}, "no plug-in"),
        ({"certify": {"costs": {"defer": 1}}}, "'certify.costs.error' is missing"),
        ({"certify": {"costs": {"defer": 1, "error": 2, "errors": {True: {"a": 1}}}}}, "in quotes"),
        ({"name": "Papers"}, "taken"),
        ({"name": "../outside"}, "cannot name a folder"),
        ({"name": "a/b"}, "cannot name a folder"),
        ({"data": []}, "give the table's file"),
        ({"paper": "ruta"}, "needs 'select: {}'"),
        ({"score": "new.csv"}, "needs a model"),
        ({"score": ["a/new.csv", "b/new.csv"], "certify": {}}, "the same name"),
    ],
)
def test_a_fault_is_named_with_its_place(change, message):
    with pytest.raises(InputError, match=f"^Study .*{re.escape(message)}"):
        Config.parse({"studies": [STUDY | change]})


def test_names_must_differ_even_where_files_ignore_case():
    with pytest.raises(InputError, match="2 studies are named"):
        Config.parse({"studies": [STUDY, STUDY | {"name": "Callouts"}]})


def test_an_analysis_is_on_where_its_key_is_present():
    (study,) = Config.parse({"studies": [STUDY | {"compare": None, "select": False}]}).studies
    assert (bool(study.compare), study.select, study.certify) == (True, None, None)


def test_the_reference_page_is_current():
    command = [sys.executable, "-X", "utf8", ROOT / "docs" / "write_configuration.py"]
    page = subprocess.run(command, capture_output=True, check=True).stdout
    assert page == (ROOT / "docs" / "configuration.md").read_bytes(), "run `make reference`"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_the_docs_configs_are_valid(page):
    text = page.read_text(encoding="utf-8")
    for block in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        if "studies" in (given := yaml.safe_load(block)):
            assert Config.parse(given).studies
