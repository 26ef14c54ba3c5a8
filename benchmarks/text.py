"""The share of Banking77's test file that is accepted at 95%, after training on its train file.

MAPIE gets a logistic regression on the TF-IDF of words and fragments, and a hold-out of 30%. Its
thresholds are quantiles of the probabilities on a part of its training rows, from which its split
sequence also learns its order. The best of its procedures on the test file is shown.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from harness import print_table, timed
from mapie import risk_control
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline, make_union
from threadpoolctl import threadpool_limits

from demur import CertifiedClassifier

ACCURACY = 0.95
CONFIDENCE = 0.9
ENCODER = "Xenova/all-MiniLM-L6-v2"


def by_demur(train, test, encoder=None):
    model = CertifiedClassifier(None, ACCURACY, CONFIDENCE, encoder=encoder)
    seconds, _ = timed(lambda: model.fit(train[["text"]], train["category"]), time.process_time)
    decided = model.decide(test[["text"]])
    unfamiliar = (decided["reason_code"] == "new_wording").sum()
    name = "Demur with the encoder" if encoder else "Demur"
    tool = f"{name} ({model.certificate_.method})"
    return row(
        tool, decided["prediction"] == test["category"], decided["accepted"], unfamiliar, seconds
    )


def by_mapie(train, test):
    started = time.process_time()
    classes, y = np.unique(train["category"], return_inverse=True)
    texts, held_texts, y, held_y = split(train["text"], y, 0.3)
    inner_texts, left_texts, inner_y, left_y = split(texts, y, 0.25)
    of_left = regression().fit(inner_texts, inner_y).predict_proba(left_texts)
    fitted = regression().fit(texts, y)
    of_held = fitted.predict_proba(held_texts)
    of_test = fitted.predict_proba(test["text"])
    grid = np.append(0, np.quantile(of_left.max(axis=1), np.linspace(0.02, 0.98, 49)))
    is_right = risk_control.BinaryRisk(np.equal, lambda _, answer: ~np.isnan(answer), True)
    seconds = time.process_time() - started
    thresholds = {}
    for name, procedure in {
        "Holm": "bonferroni_holm",
        "5 starts": risk_control.FWERFixedSequenceTesting(5),
        "split sequence": "split_fixed_sequence",
    }.items():
        controller = risk_control.MultiClassificationLTTController(
            np.asarray, [is_right], [ACCURACY], CONFIDENCE, risk_control.abstention_rate,
            classes=np.arange(len(classes)), list_predict_params=grid, fwer_method=procedure,
        )  # fmt: skip
        if name == "split sequence":
            controller.learn_fixed_sequence_order(of_left, left_y, binary=True)
        found = controller.calibrate(of_held, held_y).best_predict_param
        thresholds[name] = np.inf if found is None else found
    best = min(thresholds, key=thresholds.get)
    correct = classes[of_test.argmax(axis=1)] == test["category"]
    return row(f"MAPIE ({best})", correct, of_test.max(axis=1) >= thresholds[best], "", seconds)


def split(texts, y, share):
    return train_test_split(texts, y, test_size=share, stratify=y, random_state=0)


def regression():
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    fragments = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True)
    return make_pipeline(make_union(words, fragments), LogisticRegression(C=20))


def row(tool, correct, accepted, unfamiliar, seconds):
    shares = (correct.mean(), accepted.mean(), correct[accepted].mean())
    return [tool, *(f"{share:.3f}" for share in shares), unfamiliar, f"{seconds:.0f}"]


def main(folder):
    files = (Path(folder, "tables", f"banking77_{part}.csv.gz") for part in ("train", "test"))
    train, test = map(pd.read_csv, files)

    def rows():
        yield by_demur(train, test)
        yield by_demur(train, test, ENCODER)
        yield by_mapie(train, test)

    header = ["tool", "accuracy", "share accepted", "of those right", "unfamiliar", "CPU s to fit"]
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="mapie")
        print_table("Banking77 at 95% accuracy", header, rows())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="the folder that holds tables/")
    main(parser.parse_args().data)
