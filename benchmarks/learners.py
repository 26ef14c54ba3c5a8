"""Whether a weighted blend or a richer reliability score ranks cases better than the plain blend.

Each figure is a cross-validated AUGRC over that of the plain blend, on up to 1,500 rows of a table.
Weights are learnt from the other folds. Nothing here was tuned.
"""

import argparse
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from harness import print_table
from outside_tables import TABLES, settings_of

from demur.catalogue import CATALOGUE
from demur.certify.certification import Request
from demur.certify.divide import divide
from demur.evidence.schemes import CrossFitted
from demur.race.candidates import Candidates
from demur.race.race import run_race
from demur.rejection.metrics import augrc
from demur.settings.certify import CertifySettings
from demur.settings.effort import EFFORTS
from demur.tables.dataset import load_dataset

MEMBERS = ("boosting", "forest", "logistic")
WEIGHTS = np.array([w for w in product(range(11), repeat=3) if sum(w) == 10]) / 10


def ratios(name, folder):
    settings = settings_of(name, folder)
    cases = load_dataset(settings)
    cases = cases.take(np.random.default_rng(77).permutation(len(cases))[:1500])
    training = divide(Request(cases, settings, CertifySettings(), 77), CrossFitted()).training
    methods = {n: replace(CATALOGUE[n], in_auto="finalist") for n in (*MEMBERS, "tcmnn")}
    candidates = Candidates(methods, {}, mondrian=False)
    race = run_race(training, candidates, EFFORTS["thorough"], CrossFitted())
    members = np.array([race.finalists[member].p_values for member in MEMBERS])
    rows = np.arange(len(race.truth))
    blend = members.mean(axis=0)
    answer = blend.argmax(axis=1)
    top = blend.max(axis=1)
    losses = -np.log(WEIGHTS @ members[:, rows, race.truth] + 1e-3)
    weighted = blend.copy()
    for fold in np.unique(race.folds):
        weights = WEIGHTS[losses[:, race.folds != fold].sum(axis=1).argmin()]
        weighted[race.folds == fold] = np.tensordot(weights, members[:, race.folds == fold], 1)
    p_value = race.finalists["tcmnn"].p_values[rows, answer]
    scored = {
        "weighted blend": (weighted.max(axis=1), weighted.argmax(axis=1)),
        "with disagreement": (top - members[:, rows, answer].std(axis=0) / 2, answer),
        "with TCMNN's p-value": (top / (1.001 - top) * p_value**0.5, answer),
    }
    plain = augrc(top, answer == race.truth)
    return {key: augrc(score, own == race.truth) / plain for key, (score, own) in scored.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="the folder that holds tables/")
    folder = parser.parse_args().data
    names = [name for name in TABLES if name not in ("iris", "mushroom")]  # too few errors
    table = pd.DataFrame({name: ratios(name, folder) for name in names})
    rows = [[key, f"{row.median():.3f}", (row < 1).sum()] for key, row in table.iterrows()]
    print_table("AUGRC over the plain blend's", ["", "median", f"wins of {len(names)}"], rows)
