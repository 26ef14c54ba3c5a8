"""Synthetic free-form answers, with their verdicts."""

import numpy as np
import populations

ASKED = {"given": ["answer", "logprob"], "verdict": True}
FLAGS = "--target", "correct", "--given", "answer", "--given", "logprob", "--verdict"
MARKUP = '<img src=x onerror="document.title=1"></blockquote><b>'
ODD = ["=1+1", MARKUP, "True", "no", "wrong", "007", "None", "two\nlines", "so long " * 900, ""]


def replies(rows, seed):
    """The first answers are odd, and the source is sure of them."""
    random = np.random.default_rng(seed)
    X, chances = populations.free_form(rows, random)
    X.loc[: len(ODD) - 1, ["answer", "topic"]] = [[answer, "art"] for answer in ODD]
    X.loc[: len(ODD) - 1, "logprob"] = -random.random(len(ODD)) / 100
    return X, (chances["right"] > random.random(rows)).rename("correct")
