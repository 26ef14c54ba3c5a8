"""Opening the hold-out, once: the threshold, the certificate, and what its one figure hides."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur.certified.choosing.costs import Tariff
from demur.certified.choosing.plan import Outlook
from demur.certified.model import CertifiedModel, Judgement
from demur.certified.scores import CALIBRATED, Calibration
from demur.settings.certify import Promise
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


def issue(
    model: CertifiedModel,
    chosen: Outlook,
    promise: Promise,
    judged: Judgement,
    labels: Labels,
    has_twin: Bools,
) -> CertifiedModel:
    """`model` with its thresholds, by how it `judged` the hold-out rows with these `labels`."""
    correct = judged.prediction == labels.y
    model = replace(
        model,
        thresholds=_thresholds(model, chosen, promise, judged, correct),
        calibration=_calibration(model, judged, labels.y),
    )
    accepted = model.accepts(judged)
    classes = _classes(model, judged.prediction, labels.y, accepted)
    tariff = promise.costs and Tariff.of(promise.costs, model.classes)
    certified = bool(np.isfinite(model.thresholds).any())
    certificate = {
        "certified": certified,
        "target_accuracy": promise.accuracy,
        "confidence_level": promise.confidence_level,
        "per_class": promise.per_class,
        "method": chosen.method,
        "score": chosen.ranker.score,
        "threshold": None if promise.per_class else _finite(model.thresholds[0]),
        "accepted_share": _share(accepted) or 0.0,
        "holdout_rows": len(labels),
        "accepted": int(accepted.sum()),
        "errors": int((accepted & ~correct).sum()),
        "accepted_accuracy": _share(correct[accepted]),
        "overall_accuracy": _share(correct),
        "unfamiliar": int((judged.objections != "").sum()),
        "classes": classes,
        "never_found": [c["class"] for c in classes if certified and c["rows"] and not c["right"]],
        "with_twin": _tally(has_twin, accepted, correct),
        "without_twin": _tally(~has_twin, accepted, correct),
        "cost_per_case": tariff and tariff.per_case(labels.y, judged.prediction, accepted),
        "assumes": _assumptions(labels),
    }
    return replace(model, certificate=certificate | model.certificate)


def twins(rows: Encoded, training: Encoded) -> Bools:
    """Which rows have the very features of some training row."""
    hashes = (
        pd.util.hash_pandas_object(pd.DataFrame(d.values), index=False) for d in (rows, training)
    )
    return np.isin(*hashes)


def _thresholds(
    model: CertifiedModel, chosen: Outlook, promise: Promise, judged: Judgement, correct: Bools
) -> Floats:
    thresholds = np.full(len(model.classes), np.inf)
    scopes = model.trained[:, None] if promise.per_class else [np.arange(len(model.classes))]
    for scope, planned in zip(scopes, chosen.walks, strict=True):
        rows = np.isin(judged.prediction, scope) & (judged.objections == "")
        tested = judged.reliability[rows], correct[rows]
        thresholds[scope] = planned.threshold(*tested, promise.accuracy)
    return thresholds


def _calibration(model: CertifiedModel, judged: Judgement, truth: Ints) -> Calibration | None:
    if model.ranker.output not in CALIBRATED:
        return None
    probabilities = model.per_class(judged.said.p_values, 0.0)
    return Calibration.of(probabilities, truth, model.certificate["mondrian"])


def _classes(
    model: CertifiedModel, prediction: Ints, truth: Ints, accepted: Bools
) -> list[dict[str, Any]]:
    """Per class: its rows, and apart from those the accepted rows that were given it as answer."""
    return [
        {
            "class": name,
            **_tally(truth == code, accepted, prediction == truth),
            "answered": int((accepted & (prediction == code)).sum()),
            "threshold": _finite(model.thresholds[code]),
        }
        for code, name in enumerate(model.classes)
    ]


def _tally(rows: Bools, accepted: Bools, correct: Bools) -> dict[str, int]:
    counted = {"rows": rows, "accepted": rows & accepted, "right": rows & accepted & correct}
    return {name: int(which.sum()) for name, which in counted.items()}


def _assumptions(labels: Labels) -> list[str]:
    if labels.groups is None:
        source = "Hold-out and future cases are independent draws from one source."
    else:
        source = (
            "Groups are independent draws from one source. One random row of each hold-out group "
            "was tested, so the promise is about a row of a new group."
        )
    drift = "The hold-out is the latest period, and nothing drifts after it."
    return [source] if labels.times is None else [source, drift]


def _share(flags: Bools) -> float | None:
    return float(flags.mean()) if len(flags) else None


def _finite(threshold: float) -> float | None:
    return float(threshold) if np.isfinite(threshold) else None
