import pytest

from demur.config import Config, Study
from demur.errors import InputError
from demur.runner.preflight import check_config
from demur.settings.lineup import base_of, methods_named


def study_of(compare, **keys):
    return Study.parse({"name": "s", "data": "t.csv", "target": "y", "compare": compare, **keys})


@pytest.mark.parametrize("compare", [None, {"bases": "nb"}, {"bases": ["given", "nb"]}])
def test_a_study_with_given_answers_has_their_three_methods_once(compare):
    study = study_of(compare, given="expert")
    methods = [method for method in study.compare.methods if method.endswith("given")]
    assert methods == ["given", "mct-given", "sst-given"]
    assert Study.parse(study.model_dump(exclude_unset=True)) == study


def test_options_add_their_methods_after_the_papers_ten():
    paper, more = (study_of(dict.fromkeys(["sst_all", "mondrian"], on)) for on in (False, True))
    twins = [f"mondrian-{m}" for m in ("tcmnn", "sst-nb", "sst-nn", "sst-c45", "sst-all")]
    assert len(paper.compare.methods) == 10
    assert sorted(more.compare.methods[11:]) == sorted(twins)
    assert more.compare.methods[:11] == [*paper.compare.methods, "sst-all"]


@pytest.mark.parametrize(
    ("compare", "message"),
    [
        ({"bases": ["given"]}, "needs its column"),
        ({"bases": ["nb"], "sst_all": True}, "two or more bases"),
        ({"seeds": [1, 2, 1]}, "a seed twice"),
        ({"scores": ["margn"]}, "Did you mean 'margin'"),
        ({"scores": ["margin-forest"]}, "unknown base 'forest'"),
        ({"scores": ["mine.py:gap"]}, "needs a name"),
        ({"scores": [{"name": "sst", "path": "a.b"}]}, "is taken"),
        ({"scores": [{"name": "gap", "path": "a.b", "bases": ["c4"]}]}, "unknown base 'c4'"),
        ({"scores": [{"name": "nb", "file": "a.csv"}]}, "2 methods are named 'nb'"),
        ({"ensembles": ["stack"]}, "unknown ensemble"),
        ({"ensembles": ["mct"], "pairs": [["sst-nb", "nb"]]}, "unknown method 'sst-nb'"),
        ({"pairs": [["nb", "nb"]]}, "paired with itself"),
        ({"seeds": [-1]}, "greater than or equal to 0"),
        ({"bases": [{"name": "Given", "path": "a.B"}]}, "is taken"),
    ],
)
def test_options_that_cannot_work_are_refused(compare, message):
    with pytest.raises(InputError, match=message):
        study_of(compare)


@pytest.mark.parametrize(
    ("compare", "message"),
    [
        ({"bases": [{"name": "own", "path": "sklearn.linear_model.Ridge"}]}, "not a regressor"),
        ({"strangeness": [{"name": "own", "path": "math.sqrt"}]}, "cannot be called"),
        ({"scores": [{"name": "own", "path": "math.sqrt"}]}, r"as score\(train, test\)"),
        ({"scores": [{"name": "own", "file": "absent.csv"}]}, "no file 'absent.csv' to import"),
    ],
)
def test_a_plugin_that_imports_but_cannot_work_is_found_before_any_job(compare, message, tmp_path):
    with pytest.raises(InputError, match=message):
        check_config(Config(studies=[study_of(compare)]), tmp_path)


def test_ensembles_and_scores_go_on_every_base_or_on_the_one_named():
    own = [{"name": "gap", "path": "a.b", "bases": "given"}, {"name": "deep", "file": "deep.csv"}]
    compare = {"bases": ["nb"], "ensembles": ["sst-nb"], "scores": ["margin", "lac-nb", *own]}
    study = study_of(compare | {"pairs": [["deep", "gap-given"]]}, given="expert")
    scores = ["margin-nb", "margin-given", "lac-nb", "gap-given", "deep"]
    assert study.compare.methods == ["nb", "given", "tcmnn", "sst-nb", *scores]
    assert Study.parse(study.model_dump(exclude_unset=True)) == study
    from_names = methods_named(study.compare.methods).values()
    assert [(m.label, base_of(m)) for m in from_names] == [
        (m.label, base_of(m)) for m in study.compare.lineup
    ]
