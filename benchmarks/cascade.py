"""A cascade against its dear source alone, on language models' recorded answers to MMLU.

    python benchmarks/cascade.py --data FOLDER

The folder's answers/mmlu.csv.gz is from Zellinger and Thomson (2025), and MMLU from Hendrycks et
al. Each draw certifies on 600 random rows, and decides the other 931. A certificate counts as false
if it is wrong on the whole table, from which the checks were drawn.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from demur import CertifiedClassifier

ACCURACY = 0.9
CHECKS = 600
DRAWS = 40
CHAINS = [["large"], ["small", "large"], ["small", "medium", "large"]]


def measure(table, chain, seed):
    sources = [[name, f"{name}_logprob"] for name in chain]
    X = table[[column for source in sources for column in source]]
    checked, others = np.split(np.random.default_rng(seed).permutation(len(table)), [CHECKS])
    model = CertifiedClassifier(accuracy=ACCURACY, given=sources[0], then=sources[1:])
    model.fit(X.iloc[checked], table["truth"].iloc[checked])
    decided = model.decide(X)
    is_right = (decided["prediction"] == table["truth"])[decided["accepted"]]
    is_saved = decided.assign(stage=decided.get("stage", 1))["stage"] < len(chain)
    return {
        "share": decided["accepted"].iloc[others].mean(),
        "accuracy": is_right.loc[is_right.index.isin(others)].mean(),
        "calls saved": is_saved.iloc[others].mean(),
        "false": is_right.mean() < ACCURACY,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    table = pd.read_csv(parser.parse_args().data / "answers" / "mmlu.csv.gz")
    means = {
        ", then ".join(chain): pd.DataFrame(measure(table, chain, s) for s in range(DRAWS)).mean()
        for chain in CHAINS
    }
    print(pd.DataFrame(means).T.round(3))
