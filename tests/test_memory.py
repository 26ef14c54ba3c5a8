"""The commands rarely search for garbage, so a table that a cycle holds would stay in memory."""

import gc

import pandas as pd

from demur import CertifiedClassifier
from demur.config import Config
from demur.runner.preflight import check_config


def cells_left_in_cycles(work):
    work()  # imports and compiling leave cycles of their own
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        work()
        gc.collect()
        return sum(part.size for part in gc.garbage if type(part) in (pd.Series, pd.DataFrame))
    finally:
        gc.set_debug(0)
        gc.garbage.clear()


def test_the_checks_before_a_run_let_go_of_the_table(tmp_path, callouts):
    X, y = callouts(500, seed=0)
    X.assign(status=y).to_csv(tmp_path / "past.csv", index=False)
    study = {"name": "past", "data": "past.csv", "target": "status", "certify": {}}
    config = Config.parse({"studies": [study]})
    assert cells_left_in_cycles(lambda: check_config(config, tmp_path)) == 0


def test_fitting_and_deciding_let_go_of_the_table(callouts):
    X, y = callouts(500, seed=0)
    model = CertifiedClassifier("logistic", accuracy=0.9)
    assert cells_left_in_cycles(lambda: model.fit(X, y).decide(X)) == 0
