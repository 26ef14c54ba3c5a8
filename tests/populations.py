"""Synthetic populations. Each gives some rows, and for each row the true chance of every class."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax


def drawn(chances, random, luck=None):
    """A class for each row. Rows that share their `luck` tend to share their errors."""
    luck = random.random(len(chances)) if luck is None else luck
    order = np.argsort(-chances.to_numpy(), axis=1)
    ranked = np.take_along_axis(chances.to_numpy(), order, axis=1)
    place = (ranked.cumsum(axis=1)[:, :-1] < luck[:, None]).sum(axis=1)
    return chances.columns.to_numpy()[order[np.arange(len(order)), place]]


def yes_or_no(chance):
    return pd.DataFrame({"no": 1 - chance, "yes": chance})


def normal(rows, columns, random):
    return pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")


def rare_class(rows, random):
    """One row in eight is a yes, by the sum of five columns, which trees learn slowly."""
    X = normal(rows, 5, random)
    return X, yes_or_no(expit(X.sum(axis=1).to_numpy() * 2 / 5**0.5 - 3))


def many_weak_columns(rows, random):
    """Each fit is far from the truth, and from any other fit."""
    X = normal(rows, 30, random)
    return X, yes_or_no(expit(X.sum(axis=1).to_numpy() * 3 / 30**0.5))


def interactions(rows, random):
    X = normal(rows, 6, random)
    return X, yes_or_no(expit((3 * X["x0"] * X["x1"] + 2 * X["x2"]).to_numpy()))


def many_classes(rows, random):
    """Thirty clusters, of which the k-th has a share in proportion to 1 / k."""
    centres = np.random.default_rng(0).normal(size=(30, 6)) * 1.5
    shares = 1 / np.arange(1, 31)
    X = normal(rows, 6, random) + centres[random.choice(30, rows, p=shares / shares.sum())]
    distances = np.square(X.to_numpy()[:, None] - centres).sum(axis=2)
    return X, pd.DataFrame(softmax(np.log(shares) - distances / 2, axis=1)).add_prefix("c")


def text(rows, random):
    """Eight words from a long-tailed vocabulary, each of which leans to one class."""
    fixed = np.random.default_rng(0)
    words = np.array(["".join(fixed.choice(list("abdeiklmnorstu"), 6)) for _ in range(400)])
    leanings = fixed.normal(size=400) * 1.2
    shares = 1 / np.arange(5, 405)
    picks = random.choice(400, (rows, 8), p=shares / shares.sum())
    X = pd.DataFrame({"note": list(map(" ".join, words[picks]))})
    return X, yes_or_no(expit(leanings[picks].sum(axis=1)))


def _answers(rows, random, classes):
    """A source that is right as often as it says. Class k has a share in proportion to 1 / k."""
    shares = 1 / np.arange(1, classes + 1)
    shares /= shares.sum()
    answer = random.choice(classes, rows, p=shares)
    confidence = random.beta(6, 1.7, rows)
    chances = np.outer((1 - confidence) / (1 - shares[answer]), shares)
    chances[np.arange(rows), answer] = confidence
    chances = pd.DataFrame(chances).add_prefix("topic ")
    return pd.DataFrame({"answer": chances.columns[answer], "confidence": confidence}), chances


def answers(rows, random):
    X, chances = _answers(rows, random, classes=4)
    return X.assign(length=random.normal(size=rows)), chances


def answers_of_400_classes(rows, random):
    return _answers(rows, random, classes=400)


def drifting(rows, random, start=0.0, end=1.0):
    """The boundary turns by a radian in two years. The rows are in the order of their `date`."""
    time = np.sort(random.uniform(start, end, rows))
    X = normal(rows, 2, random)
    chance = expit(4 * (np.cos(time) * X["x0"] + np.sin(time) * X["x1"]).to_numpy())
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta((time * 730).round(), "D")
    return X.assign(date=days.strftime("%Y-%m-%d")), yes_or_no(chance)


def _chained(first_is_yes, confidence, differs, later_is_right, later_confidence):
    """Two sources answer yes or no. `later_is_right` is a chance."""
    later_is_yes = first_is_yes ^ differs
    X = pd.DataFrame(
        {
            "answer": np.where(first_is_yes, "yes", "no"),
            "confidence": confidence,
            "later": np.where(later_is_yes, "yes", "no"),
            "later_confidence": later_confidence,
        }
    )
    return X, yes_or_no(np.where(later_is_yes, later_is_right, 1 - later_is_right))


def chained_answers(rows, random):
    """The later source fails where the first does: mostly with it, and no less surely."""
    ease = random.random(rows)
    differs = random.random(rows) < 0.4 * (1 - ease) ** 3
    insight = random.random(rows)
    later_is_right = 1 - 0.75 * (1 - ease) ** 1.5 * (1 - 0.8 * insight)
    return _chained(random.random(rows) < 0.5, ease, differs, later_is_right, insight)


def chained_flat_answers(rows, random):
    """Each source errs on 10.1% at any confidence, and on half of the rows where they differ."""
    differs = random.random(rows) < 0.05
    later_is_right = np.where(differs, 0.5, 0.92)
    first_is_yes = random.random(rows) < 0.5
    return _chained(first_is_yes, random.random(rows), differs, later_is_right, random.random(rows))


def chained_features(rows, random):
    """A feature tells what the first source of `chained_answers` does."""
    X, chances = chained_answers(rows, random)
    x = X.pop("confidence") * np.where(X.pop("answer") == "yes", 1, -1)
    return X.assign(x=x), chances


def _free_form(chance, random, **columns):
    """Each answer is a text of its own."""
    answers = [f"reply {number:x}" for number in random.integers(2**40, size=len(chance))]
    X = pd.DataFrame({"answer": answers, **columns})
    return X, pd.DataFrame({"right": chance, "wrong": 1 - chance})


def free_form(rows, random):
    """A source is right as often as it says, but for one topic on which it is surely wrong."""
    confidence = random.beta(6, 1.3, rows)
    topic = random.choice(["art", "law", "sums"], rows, p=[0.45, 0.4, 0.15])
    chance = np.where(topic == "sums", 0.01, confidence)
    return _free_form(chance, random, logprob=np.log(confidence), topic=topic)


def free_form_just_short(rows, random):
    """The score says nothing, and the answers are right a little under 85% of the time."""
    return _free_form(np.full(rows, 0.848), random, logprob=-random.exponential(size=rows))


def free_form_samples(rows, random):
    """The easier the question, the more often three further samples repeat the answer."""
    X, chances = _free_form(random.beta(3, 0.8, rows), random)
    for number in range(3):
        agrees = random.random(rows) < chances["right"]
        X[f"sample_{number}"] = X["answer"].where(agrees, f"another {number}")
    return X, chances
