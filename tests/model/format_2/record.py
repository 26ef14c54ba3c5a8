"""How these files were made, from synthetic callouts and a synthetic source of answers. They stand
for users' stored models, so they are never made again. Only release 0.2.0 can add one.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from stored_models import audited, cases, record, record_run

import demur

HERE = Path(__file__).parent
FEATURES = ["fault", "mileage", "year"]
# Per model, its settings and any columns beside those and the given ones.
MODELS = {
    "stars": ({"given": ["answer", "stars"]}, []),
    "share": ({"given": ["answer", "share"]}, []),
    "percent": ({"given": ["answer", "percent"]}, []),
    "logprob": ({"given": ["answer", "logprob"]}, []),
    "probabilities": ({"given": ["p_fixed", "p_other", "p_tow"]}, []),
    "one_probability": ({"given": ["answer", "p_tow"], "accuracy": 0.72}, []),
    "samples": ({"given": ["answer", "expert"]}, []),
    "vetted": ({"estimator": "vet-given", "given": ["answer", "logprob"], "holdout": 0.5}, []),
    "costs": ({"given": ["answer", "share"], "costs": {"defer": 1, "error": 4}}, []),
    "text": ({"estimator": "logistic", "evidence": "cross"}, ["note"]),
    "boosting": ({"estimator": "boosting", "evidence": "holdout"}, ["day"]),
    "forest": ({"estimator": demur.ForestClassifier(n_trees=6), "evidence": "cross"}, ["brand"]),
    "tcmnn": ({"estimator": "tcmnn", "evidence": "cross"}, []),
    "segments": ({"estimator": "logistic", "segment": "depot"}, ["depot"]),
    "timed": ({"estimator": "nb", "most_missed": {"tow": 0.4}}, ["day"]),
}


def answered(rows, seed):
    """With an answer that is right as often as its source says, in each form of saying so."""
    X, y = cases(rows, seed)
    random = np.random.default_rng(seed + 100)
    sure = random.uniform(0.4, 1, rows).round(3)
    answer = y.where(random.random(rows) < sure, np.where(y == "tow", "fixed", "tow"))
    rest = (1 - sure) / 2
    return X.assign(
        note=X["note"] + " " + X["fault"],
        depot=random.choice(["north", "south"], rows),
        answer=answer,
        stars=np.ceil((sure - 0.399) / 0.121).astype(int),
        share=sure,
        percent=(100 * sure).round().astype(int),
        logprob=np.log(sure).round(4),
        **{f"p_{name}": np.where(answer == name, sure, rest).round(4) for name in y.unique()},
    ), y


if __name__ == "__main__":
    new, _ = answered(24, seed=1)
    new.loc[0, "fault"] = "software"
    new.loc[1, "mileage"] = np.nan
    new.to_csv(HERE / "new.csv", index=False)
    X, y = answered(200, seed=2)
    X.assign(status=y).to_csv(HERE / "service.csv", index=False)
    X, y = answered(400, seed=0)
    for name, (settings, columns) in MODELS.items():
        if not (HERE / f"{name}.demur").exists():
            time = X["day"] if name == "timed" else None
            past = X[FEATURES + columns + settings.get("given", [])], y, None, time
            record(HERE, name, {"accuracy": 0.8} | settings, past, new)
            found = audited(demur.load(HERE / f"{name}.demur"), pd.read_csv(HERE / "service.csv"))
            (HERE / f"{name}.json").write_text(json.dumps(found) + "\n", encoding="utf-8")
    if not (HERE / "run.demur").exists():
        record_run(HERE)
