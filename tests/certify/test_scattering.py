"""The race in many jobs writes the bytes of the race in one."""

from itertools import product
from pathlib import Path

import pytest

from demur.certify import scattering, stages
from demur.methods.prepare import prepare
from demur.race.candidates import Candidates
from demur.settings.table import TableSettings

LEARNERS = ["boosting", "forest", "logistic"]


@pytest.mark.parametrize(
    ("settings", "given", "scattered", "fits_left"),
    [
        ({"evidence": "holdout", "effort": "quick"}, [], LEARNERS, 0),
        ({"evidence": "cross"}, [], LEARNERS, None),
        ({"evidence": "holdout"}, ["expert"], ["given", "mct-given", "vet-given"], None),
        ({"method": "sst-nb", "evidence": "cross"}, [], ["sst-nb"], 4),
    ],
)
def test_the_finalists_have_the_same_bytes(
    callouts, tmp_path, monkeypatch, settings, given, scattered, fits_left
):
    monkeypatch.chdir(tmp_path)
    X, y = callouts(400, seed=0)
    X.assign(y=y, expert=X["fault"].map(y.groupby(X["fault"]).first())).to_csv("t.csv", index=False)
    prepare(TableSettings(data="t.csv", target="y", given=given), "cases.parquet", "table.json")

    def work():
        return stages.load_certification("cases.parquet", "table.json", settings, 0)

    stages.race_and_fit(work(), "whole.zip")
    scattering.start(work(), scattered, "course", "rows")
    folds = {pair: "{1}-{0}".format(*pair) for pair in product([0, 1], scattered)}
    first = list(folds.values())[: len(scattered)]
    for (fold, name), file in folds.items():
        scattering.fit_fold("course", first if fold else [], name, fold, file)
    for name in scattered:
        scattering.fit_finalist("course", "rows", first, name, name)
    fits, fit = [], Candidates.fit_family
    monkeypatch.setattr(Candidates, "fit_family", lambda *given: fits.append(1) or fit(*given))
    scattering.gather("course", "rows", folds.values(), scattered, "gathered.zip")
    assert Path("gathered.zip").read_bytes() == Path("whole.zip").read_bytes()
    assert fits_left in (None, len(fits))
