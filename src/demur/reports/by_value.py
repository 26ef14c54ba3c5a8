"""What a certificate says by value is put in plain words."""

from collections.abc import Sequence

from demur.model.certificate import Certificate
from demur.model.valuation import amount
from demur.reports.text import percent

_MOST_LIMITS = 10


def sentences(certificate: Certificate) -> list[str]:
    if not (tally := certificate.tally.value):
        return []
    holds = "The promise holds" if len(certificate.findings) == 1 else "Each claim holds"
    segments = certificate.provenance.segments
    dear = limit_words(tally.column, tally.limits, certificate.settings.segment, segments)
    of_cases = tally.rows_above_limit / certificate.tally.holdout_rows
    return [
        f"{holds} by count and by the sum of {tally.column!r}. In the test, "
        f"{percent(tally.accepted_share)} of the value was decided automatically, and "
        f"{percent(tally.accepted_accuracy)} of that was right.",
        f"{dear} In the test, those were {percent(of_cases)} "
        f"of the cases and {percent(tally.above_limit / (tally.total or 1))} of the value.",
    ]


def share_of_errors(errors: float | None, total: float | None) -> str:
    """Give the words to follow a count of errors."""
    return f", with {percent(errors / total)} of the value" if errors and total else ""


def limit_words(
    column: str, limits: Sequence[float], segment: str | None, segments: Sequence[str]
) -> str:
    """Say from what amount a case goes to a person."""
    words = f"A case goes to a person if its {column!r} is above"
    if len(set(limits)) == 1:
        return f"{words} {amount(limits[0])}."
    if len(limits) > _MOST_LIMITS:
        span = f"{amount(min(limits))} to {amount(max(limits))}"
        return f"{words} the limit for its {segment!r}, which runs from {span}."
    pairs = zip(limits, segments, strict=True)
    each = "; ".join(f"{amount(limit)} for {name!r}" for limit, name in pairs)
    return f"{words} the limit for its {segment!r}: {each}."
