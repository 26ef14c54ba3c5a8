"""These sentences and tables tell what each stage of a cascade does."""

from demur.model.cascade import StageCounts
from demur.model.certificate import Certificate
from demur.reports.text import percent


def savings(certificate: Certificate) -> list[str]:
    if not (certificate.stages and certificate.certified):
        return []
    first, *later = certificate.stages
    alone = percent(first.accepted / first.asked, 0)
    calls = (
        f"{percent(stage.asked / first.asked, 0)} need an answer from {_name(stage)}"
        for stage in later
    )
    return [f"{alone} of the cases are decided by {_name(first)} alone, and {' and '.join(calls)}."]


def warnings(certificate: Certificate) -> list[str]:
    return [
        f"The table has no answer from {_name(stage)} for {stage.unanswered:,} of the tested rows "
        "that needed one, so they count as wrong. Fill them in, and write 'no answer' where the "
        "source gave none."
        for stage in certificate.stages
        if stage.unanswered
    ]


def stage_rows(certificate: Certificate) -> list[list[str]]:
    """The first row is the header."""
    return [["stage", "source", "asked about", "accepted", "of those right"]] + [
        [str(number), _name(stage), *(f"{n:,}" for n in (stage.asked, stage.accepted, stage.right))]
        for number, stage in enumerate(certificate.stages, start=1)
    ]


def trade_rows(certificate: Certificate) -> list[list[str]]:
    """The first row is the header."""
    return [["calls saved", "expected share automated", "choice"]] + [
        [percent(row.kept), percent(row.expected_share), "chosen" if row.is_chosen else ""]
        for row in certificate.advice.trade
    ]


def _name(stage: StageCounts) -> str:
    return repr(stage.source[0]) if stage.source else "Demur's own model"
