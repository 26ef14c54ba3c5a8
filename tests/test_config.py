import json
import re
from pathlib import Path

import pytest
import yaml
from snakemake.exceptions import WorkflowError
from snakemake.utils import validate

from demur import InputError
from demur.config import Config
from demur.runner.schema import config_schema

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


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_the_docs_configs_are_valid(page):
    text = page.read_text(encoding="utf-8")
    for block in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        if "studies" in (given := yaml.safe_load(block)):
            assert Config.parse(given).studies


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sead": 1}, "Did you mean 'seed'?"),
        ({"seed": 1, "Seed": 2}, "Did you mean 'seed'?"),
        ({"scatter_megabyte": 1}, "Did you mean 'scatter_megabytes'?"),
        ({"accuracy": 0.9}, "belongs within a study"),
        ({"by_study": {"calouts": {}}}, "Did you mean 'callouts'?"),
        ({"by_study": {"callouts": 1}}, "settings by name"),
        ({"by_study": {"callouts": {"certify": {"acuracy": 0.9}}}}, "Did you mean 'accuracy'?"),
    ],
)
def test_a_top_level_key_that_was_meant_for_demur_is_caught(keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Config.parse({"studies": [STUDY]} | keys)


def test_other_top_level_keys_are_someone_elses():
    theirs = {"samples": ["a"], "study": 1, "species": "cat", "stages": 2}
    assert Config.parse({"studies": [STUDY]} | theirs) == Config.parse({"studies": [STUDY]})


def test_by_study_changes_one_setting_of_one_study():
    first = STUDY | {"certify": {"method": "nb", "accuracy": 0.8}}
    changes = {"callouts": {"certify": {"accuracy": 0.9}}}
    config = Config.parse({"studies": [first, first | {"name": "other"}], "by_study": changes})
    promises = [(study.certify.method, study.certify.accuracy) for study in config.studies]
    assert promises == [("nb", 0.9), ("nb", 0.8)]


SCHEMA = ROOT / "workflow" / "schemas" / "config.schema.json"
SHORT_FORMS = {
    "target": 5,
    "ignore": "id",
    "compare": {"bases": "nb", "seeds": 1},
    "select": False,
    "certify": None,
}


def test_the_schema_is_current():
    assert json.loads(SCHEMA.read_bytes()) == config_schema(), "run `make reference`"


def test_the_schema_admits_valid_configs_and_validating_changes_none():
    pages = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    texts = [(ROOT / "config.yaml").read_text(), *re.findall(r"```yaml\n(.*?)```", pages, re.S)]
    configs = [config for config in map(yaml.safe_load, texts) if "studies" in config]
    for config in [*configs, {"studies": [STUDY | SHORT_FORMS], "samples": []}]:
        before = Config.parse(config).model_dump()
        validate(config, str(SCHEMA))
        assert Config.parse(config).model_dump() == before


@pytest.mark.parametrize(
    "change", [{"certfy": {}}, {"certify": {"accuracy": 95}}, {"compare": {"folds": 1}}]
)
def test_the_schema_refuses_a_fault(change):
    with pytest.raises(WorkflowError, match="ValidationError"):
        validate({"studies": [STUDY | change]}, str(SCHEMA))
