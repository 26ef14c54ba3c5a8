import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from compared import SEED, compare, prepared_of

from demur import CertifiedClassifier, InputError, MCSSClassifier, SSTClassifier
from demur._core.checksums import demur_files, reached
from demur.catalogue import CATALOGUE, Limit, Method, with_ensembles
from demur.classifiers.naive_bayes import NaiveBayesClassifier
from demur.config import Config
from demur.methods.building import build
from demur.methods.compare.fitting import fit_base
from demur.methods.compare.folds import folds_of, plan_folds
from demur.methods.fingerprint import method_checksum
from demur.methods.select.runs import select_runs
from demur.race.candidates import Candidates
from demur.reports.labels import legend_label
from demur.settings.lineup import methods_named
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

ROOT = Path(__file__).parents[1]
NEW = {
    "name": "smooth",
    "estimator": "demur.classifiers.naive_bayes.NaiveBayesClassifier",
    "grid": [{"alpha": [5.0, 50.0]}],
    "notation": "Smooth NB",
    "analyses": ("compare", "select", "certify"),
    "in_auto": "screened",
}
Y = np.arange(120) % 2
X = pd.DataFrame(
    np.random.default_rng(0).normal(size=(120, 2)) + 2 * Y[:, None], columns=["a", "b"]
)


def study_of(**settings):
    study = {"name": "s", "data": "s.csv", "target": "y", **settings}
    return Config.parse({"studies": [study]}).studies[0]


def add(monkeypatch, method):
    for name, entry in with_ensembles(method):
        monkeypatch.setitem(CATALOGUE, name, entry)


def auto(rows=120, classes=2, given=None):
    data = Encoded.of(np.zeros((rows, 2)))
    data = data if given is None else replace(data, given=given)
    return Candidates.of("auto", data, Labels(np.arange(rows) % classes, classes), False)


def test_one_entry_makes_a_method_known_to_every_analysis(monkeypatch):
    analyses = {
        "compare": {"bases": ["smooth"]},
        "select": {"classifiers": ["smooth"], "generations": 0, "outer_folds": 2, "greedy": False},
        "certify": {"method": "sst-smooth"},
    }
    for name, settings in analyses.items():
        with pytest.raises(InputError, match=r"unknown .*smooth'"):
            study_of(**{name: settings})
    add(monkeypatch, Method(**NEW))
    study = study_of(**analyses)
    prepared = prepared_of(X, Y)

    _, scores, chosen = compare(prepared, study.compare.bases)
    assert set(scores) == set(study.compare.methods)
    assert set(chosen["smooth"]["value"]) <= {"5.0", "50.0"}
    assert legend_label(methods_named(scores)["sst-smooth"]) == "SST(Smooth NB:TCMNN)"
    assert select_runs(prepared, study.select, 0, [0])["space"]["classifiers"] == ["smooth"]
    model = CertifiedClassifier("sst-smooth", accuracy=0.6, random_state=0).fit(X, Y)
    assert model.certificate_["method"] == "sst-smooth"
    assert "smooth" in auto().names
    assert "smooth" in MCSSClassifier(["smooth"], generations=0).fit(X, Y).selected_.index


def test_a_pool_tunes_nothing_and_takes_its_caps_from_the_settings():
    settings = study_of(select={"pfsvc": {"max_rows": 77}}).select
    assert settings.estimator("nn").n_neighbors == 5
    assert settings.estimator("pfsvc").max_rows == 77
    with pytest.raises(InputError, match="unknown classifier 'forest'"):
        settings.estimator("forest")


@pytest.mark.parametrize(
    "section", [{"compare": {"bases": ["ldc"]}}, {"certify": {"method": "ldc"}}]
)
def test_the_papers_pool_is_for_the_selection_alone(section):
    with pytest.raises(InputError, match=r"unknown .*'ldc'"):
        study_of(**section)


def test_the_checksum_of_the_selection_covers_its_pool():
    assert "demur.classifiers.prtools.lmnc" in CATALOGUE["mcss"].modules


def test_one_entry_puts_a_method_on_the_reference_page():
    script = (
        "import runpy; from demur.catalogue import *; "
        f"CATALOGUE.update(with_ensembles(Method(**{NEW}))); "
        "runpy.run_path('docs/write_configuration.py', run_name='__main__')"
    )
    page = subprocess.check_output([sys.executable, "-Xutf8", "-c", script], cwd=ROOT).decode()
    keys = [line.split("`")[1] for line in page.splitlines() if "`smooth`" in line]
    assert keys == ["bases", "classifiers", "method"]


def test_the_help_and_validation_load_no_numeric_library():
    script = (
        "import sys, demur.cli, demur.config; "
        "assert not {'pandas', 'scipy', 'sklearn', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_editing_an_estimator_outdates_the_jobs_that_fit_it_and_no_others():
    def code_of(script):
        return reached([ROOT / "workflow" / "scripts" / f"{script}.py"], demur_files)

    files = {
        name: Path(sys.modules[resolve_name(method.estimator).__module__].__file__)
        for name, method in CATALOGUE.items()
        if method.estimator
    }
    assert not {files["c45"], files["mcss"]} & (code_of("fit_base") | code_of("score_ensembles"))
    nb, sst_nb, c45 = (method_checksum([CATALOGUE[name]]) for name in ("nb", "sst-nb", "c45"))
    assert nb == sst_nb != c45


def test_auto_leaves_out_what_is_past_its_limits(monkeypatch):
    assert not auto().left_out
    assert list(auto(classes=11).left_out) == list(auto(rows=10_001).left_out) == ["mcss"]
    assert all(CATALOGUE[name].in_auto == "finalist" for name in auto(rows=50_001).names)
    assert auto(given=np.zeros((120, 2))).names == ("given", "mct-given", "vet-given")
    add(monkeypatch, Method(**NEW, limits=(Limit("slow", rows=120),)))
    assert (auto(120).left_out, auto(121).left_out) == ({}, {"smooth": "slow"})


def test_sst_fits_a_tuned_base_sixteen_times_wherever_it_runs(monkeypatch):
    """Three values of alpha in five folds, and the best on all rows."""
    fits = []
    learn = NaiveBayesClassifier.learn
    monkeypatch.setattr(
        NaiveBayesClassifier, "learn", lambda *given: fits.append(1) or learn(*given)
    )
    prepared = prepared_of(X, Y)
    nb = build(CATALOGUE["nb"])
    data = Encoded.of(X.to_numpy())
    labels = prepared.labels
    (fold,) = folds_of(plan_folds(prepared, 3, 5, SEED), labels, [0])
    for run in (
        lambda: fit_base(nb, SEED, prepared, fold),
        lambda: SSTClassifier(nb).fit(X, Y),
        lambda: Candidates.of("sst-nb", data, labels, False).fit(["sst-nb"], data, labels, SEED),
        lambda: auto().fit(["sst-nb", "mct-nb"], data, labels, SEED),
    ):
        fits.clear()
        run()
        assert len(fits) == 16
