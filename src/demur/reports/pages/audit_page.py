"""An audit in plain words, for the terminal and as a page."""

from collections.abc import Mapping
from typing import Any

from demur.certified.certificate import Certificate
from demur.certified.monitoring.audit import BROKEN, FALSE_ALARM_RATE, Audit
from demur.reports.templates import render
from demur.reports.verdict import percent

_SAMPLES = {
    "all": "judged on all accepted rows",
    "spot checks": "judged on the spot checks",
    "bounds": "judged by bounds, as accepted rows lack checked outcomes",
}


def findings(audit: Audit, certificate: Certificate) -> list[str]:
    """The verdict, then a line each on acceptance, the data and the promise."""
    moved = [move["column"] or "the share accepted" for move in audit.moves]
    new = [f"{name} ({percent(share)} of rows)" for name, share in audit.new_categories.items()]
    return [
        _verdict(audit),
        f"Of {audit.rows:,} rows, {percent(audit.accepted_share)} are accepted; in the test, "
        f"{percent(certificate.tally.accepted_share)} were.",
        f"The data has moved in: {_some(moved)}." if moved else "No sign that the data has moved.",
        *([f"New categories in: {_some(new)}."] if new else []),
        _promise(audit, certificate),
        *audit.notices,
    ]


def move_rows(audit: Audit) -> list[list[str]]:
    """With a header."""
    return [["column", "rows that are", "before", "now"]] + [
        [move["column"] or "", move["rows"], percent(move["before"]), percent(move["now"])]
        for move in audit.moves
    ]


def promise_rows(audit: Audit) -> list[list[str]]:
    """With a header."""
    return [["answer", "promise", "accepted", "with outcome", "accuracy"]] + [
        [
            "all" if row["answer"] is None else str(row["answer"]),
            row["status"] if row["promised"] else f"none made ({_unpromised(row['status'])})",
            f"{row['rows']:,}",
            f"{row['right'] + row['wrong']:,}",
            _accuracy(row),
        ]
        for row in audit.promises
    ]


def audit_page(audit: Audit, certificate: Certificate, table_name: str) -> str:
    return render(
        "audit.html",
        title=f"Audit of {table_name}",
        findings=findings(audit, certificate),
        moves=move_rows(audit),
        promises=promise_rows(audit),
        false_alarms=percent(FALSE_ALARM_RATE),
    )


def _verdict(audit: Audit) -> str:
    broken = any(row["promised"] and row["status"] == BROKEN for row in audit.promises)
    causes = ["the promise is broken"] * broken + ["the data has moved"] * bool(audit.moves)
    if causes:
        return f"Alarm: {' and '.join(causes)}."
    return "No alarm."


def _promise(audit: Audit, certificate: Certificate) -> str:
    if audit.sample is None:
        if not audit.accepted_share:
            return "No row is accepted, so there is no promise to check."
        target = certificate.provenance.target
        return f"No row has an outcome in {target!r}, so the promise is not checked."
    overall = audit.promises[0]
    return (
        f"The promise of {percent(certificate.accuracy, 3)} accuracy: "
        f"{overall['status']} ({_accuracy(overall)} right), {_SAMPLES[audit.sample]}."
    )


def _accuracy(row: Mapping[str, Any]) -> str:
    if not row["rows"]:
        return percent(None)
    worst, best = row["right"] / row["rows"], 1 - row["wrong"] / row["rows"]
    is_complete = row["right"] + row["wrong"] == row["rows"]
    return percent(worst) if is_complete else f"{percent(worst)} to {percent(best)}"


def _unpromised(status: str) -> str:
    return {"kept": "above target", BROKEN: "below target"}.get(status, "unclear")


def _some(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
