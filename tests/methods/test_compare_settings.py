import pytest

from demur.config import Config, Study
from demur.errors import InputError
from demur.runner.preflight import check_config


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
    ],
)
def test_a_plugin_that_imports_but_cannot_work_is_found_before_any_job(compare, message, tmp_path):
    with pytest.raises(InputError, match=message):
        check_config(Config(studies=[study_of(compare)]), tmp_path)
