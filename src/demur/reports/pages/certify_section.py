"""A study's page says this about its certificate."""

from typing import Any

import pandas as pd

from demur.errors import counted
from demur.model.certificate import Certificate, Row
from demur.reports import cascade, verdict
from demur.reports.explanation import explanation_section
from demur.reports.lead import lead_blocks
from demur.reports.pages.axes import Axes
from demur.reports.verdict import percent

_MOST_CURVES = 30
_SHOWN = [0.01, 0.05, 0.1]


def certify_section(
    certificate: Certificate, validity: pd.DataFrame, explanation: Row
) -> dict[str, Any]:
    tally = certificate.tally
    provenance = certificate.provenance
    first, *others = certificate.findings
    share = tally.accepted_share
    unfamiliar = (
        f"The model deferred {counted(tally.unfamiliar, 'tested row')} as unfamiliar or unreadable."
    )
    return {
        "share": share,
        "automatic": percent(share),
        "deferred": percent(1 - share),
        "targets": verdict.target(certificate),
        "is_certified": certificate.certified,
        "is_frozen": not provenance.training_rows,
        "is_verdict": certificate.settings.verdict,
        "has_own_thresholds": bool(
            others or (first.claim.answers and not certificate.settings.verdict)
        ),
        "segment": provenance.segments and repr(certificate.settings.segment),
        "has_holdout": verdict.tested(certificate) == "hold-out",
        "method": provenance.method,
        "lead": lead_blocks(certificate),
        "explanation": explanation_section(explanation),
        "curve": _curve(certificate),
        "menu": verdict.menu_rows(certificate),
        "classes": verdict.class_rows(certificate),
        "stages": certificate.stages and cascade.stage_rows(certificate),
        "trade": cascade.trade_rows(certificate),
        "context": [verdict.baseline(certificate), *verdict.twin_accuracy(certificate), unfamiliar],
        "evidence": verdict.evidence(certificate),
        "assumes": certificate.assumes,
        "ranking": _ranking(certificate),
        "left_behind": [["method", "why"], *certificate.advice.left_behind.items()],
        "validity": _validity(validity),
        "contents": verdict.contents(certificate),
    }


def _curve(certificate: Certificate) -> dict[str, Any]:
    """The slider stops at each estimate and, apart from them, at the certified point."""
    target = certificate.accuracy
    curve = pd.DataFrame(certificate.advice.curve, columns=["rejection", "accuracy"])
    axes = Axes("handed to a person", "accuracy among accepted", min([target, *curve["accuracy"]]))

    def stop(rejection: float, accuracy: float, text: str) -> dict[str, Any]:
        words = text.format(percent(1 - rejection), percent(accuracy))
        return {"x": axes.x(rejection), "y": axes.y(accuracy), "text": words}

    estimate = "Estimate, not certified: {} decided automatically, about {} of them right."
    stops = [
        stop(*point, estimate) for point in zip(curve["rejection"], curve["accuracy"], strict=True)
    ]
    certified = None
    if certificate.certified:
        promised = "Certified: {} decided automatically, at least {} of them right."
        certified = stop(1 - certificate.tally.accepted_share, target, promised)
        certified["nudge"] = 8 if certificate.tally.accepted_share > 0.1 else -8
        stops = sorted([*stops, certified], key=lambda point: point["x"])
    return {
        "axes": axes,
        "line": axes.line(curve["rejection"], curve["accuracy"]),
        "target": axes.line([0, 1], [target, target]),
        "stops": stops or [stop(1, 1, "No row could be accepted.")],
        "certified": certified,
        "start": stops.index(certified) if certified else 0,
    }


def _ranking(certificate: Certificate) -> list[list[str]]:
    header = ["method", "score", "expected share", "chance", "accuracy on all", "AUGRC"]
    return [header] + [
        [
            row.method,
            row.score,
            percent(row.share),
            verdict.chance(row.chance),
            percent(row.accuracy),
            f"{row.augrc:.4f}",
        ]
        for row in certificate.advice.ranking
    ]


def _validity(validity: pd.DataFrame) -> dict[str, Any]:
    axes = Axes("significance ε", "rows whose true class has p ≤ ε")
    errors = validity.set_index("significance")
    overall, *classes = (
        axes.line(errors.index, errors[name]) for name in errors.columns[:_MOST_CURVES]
    )
    rows = [
        [name.removeprefix("error_") if place else "all", *map(percent, errors.loc[_SHOWN, name])]
        for place, name in enumerate(errors)
    ]
    return {
        "axes": axes,
        "line": overall,
        "classes": classes,
        "diagonal": axes.line([0, 1], [0, 1]),
        "rows": [["true class", *(f"ε = {percent(level)}" for level in _SHOWN)], *rows],
    }
