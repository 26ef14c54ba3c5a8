import logging
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn.tree import DecisionTreeClassifier

from demur import CertifiedClassifier, load
from demur.ledger.deciding import Decider, automatic_rate
from demur.ledger.spot_checks import case_keys, spot_draws
from demur.settings.table import FileSettings
from demur.tables.io.appending import append_decisions, mend
from demur.tables.io.writing import write_decisions
from demur.tables.records import draws

RELEASED = sorted((Path(__file__).parents[1] / "model" / "format_1").glob("*.demur"))[0]


def test_the_id_is_made_from_what_decides(certified, callouts, tmp_path):
    model = certified.model_
    certified.save(tmp_path / "model.demur")
    loaded = load(tmp_path / "model.demur").model_
    assert re.fullmatch("m[0-9a-f]{12}", model.model_id)
    assert model.model_id == loaded.model_id == replace(loaded).model_id
    trees = (DecisionTreeClassifier(max_depth=depth, random_state=0) for depth in (1, 1, 3))
    one, again, other = (
        CertifiedClassifier(tree, 0.7).fit(*callouts(200, 0)).model_.model_id for tree in trees
    )
    assert one == again != other


def test_a_released_file_keeps_its_id(tmp_path):
    load(RELEASED).save(tmp_path / "again.demur")
    ids = {load(file).model_.model_id for file in (RELEASED, tmp_path / "again.demur")}
    assert ids == {"mef962372530e"}


@pytest.mark.parametrize("id", [None, "case"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_a_case_is_marked_alike_in_any_batch(certified, callouts, tmp_path, id, suffix):
    X, decider = callouts(300, 1)[0].assign(case=range(300)), Decider(certified.model_, 0.3, id)
    marks = decider.decide(X)["spot_check"]
    others, file = X[::-2].iloc[:, ::-1].assign(note="x"), tmp_path / f"others.{suffix}"
    write_decisions([(others, pd.DataFrame())], file)
    cells = certified.model_.preprocessor.whole(file, FileSettings()).cells
    assert decider.decide(cells)["spot_check"].tolist() == marks[::-2].tolist()
    alone = [decider.decide(X[n : n + 1])["spot_check"].item() for n in range(10)]
    assert alone == marks[:10].tolist()


def test_spot_checks_are_a_random_share_of_accepted_rows(certified, callouts):
    X = callouts(20_000, 1)[0].assign(case=range(20_000))
    decided = Decider(certified.model_, 0.1, "case").decide(X)
    assert not decided["spot_check"][~decided["accepted"]].any()
    assert decided["spot_check"][decided["accepted"]].mean() == pytest.approx(0.1, abs=0.01)
    keys = case_keys(certified.model_, X, id="case")
    for other in (spot_draws(keys, 1), draws(keys, 0, "holdout"), draws(keys, 0, "fair")):
        assert abs(pearsonr(spot_draws(keys, 0), other).statistic) < 0.03


def test_identical_rows_are_marked_together_unless_named(certified, callouts, caplog):
    X = callouts(50, 1)[0]
    twins = X[certified.decide(X)["accepted"]].iloc[np.zeros(200, int)].assign(case=range(200))
    assert Decider(certified.model_, 0.5, "case").decide(twins)["spot_check"].nunique() == 2
    assert "--id" not in caplog.text
    assert Decider(certified.model_, 0.5).decide(twins)["spot_check"].nunique() == 1
    assert "--id" in caplog.text


@pytest.mark.parametrize("volume", [2_000, 50_000, 10**7])
def test_the_automatic_rate_gives_enough_checks(certified, volume, caplog):
    caplog.set_level(logging.INFO, "demur")
    rate = automatic_rate(certified.model_.certificate, volume)
    assert 75 <= rate * volume * certified.certificate_.accepted_share < 150
    assert re.search(r"a fall from 90% to 80% in [1-6] month", caplog.text)
    assert automatic_rate(certified.model_.certificate, 10) == 1


def test_rows_are_appended_whole_or_not_at_all(tmp_path, monkeypatch):
    file, rows = tmp_path / "decided.csv", (pd.DataFrame({"a": ["=x"]}), pd.DataFrame({"b": [1]}))
    file.write_text("a,b\nedited,0\n")
    append_decisions(*rows, file)
    with pytest.raises(FileExistsError, match="other columns"):
        append_decisions(*reversed(rows), file)
    monkeypatch.setattr("os.fsync", lambda _: Path(tmp_path, "full", "disk").touch())
    with pytest.raises(FileNotFoundError):
        append_decisions(*rows, file)
    assert file.read_text() == "a,b\nedited,0\n'=x,1\n"


def test_a_row_that_was_cut_at_any_byte_is_set_aside(tmp_path):
    whole = b'a,b\n"one\nline, ""more""",1\n'
    last = b'"two\nlines",2\n'
    for kept in range(1, len(last)):
        (file := tmp_path / f"{kept}.csv").write_bytes(whole + last[:kept])
        mend(file)
        assert file.read_bytes() == whole
        assert file.with_suffix(".csv.cut").read_bytes() == last[:kept] + b"\n"
