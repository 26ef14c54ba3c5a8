"""`demur plan` says this of a promise, before anything is tested."""

from demur.certify.certification import Certification
from demur.evidence.schemes import Scheme
from demur.race.menu import GROWTHS, Menu, Prospects
from demur.reports import by_value, verdict
from demur.reports.text import aligned
from demur.reports.verdict import percent

_MORE_ROWS = [f"{growth} times the rows" for growth in GROWTHS]
_FORECAST = "The hold-out is unopened: these are forecasts from the other rows."
_OUTCOME = (
    "The test is cross-fitted, so for these rows the menu is the outcome itself. You may choose "
    "one accuracy from it, also the highest. Trying other seeds, methods or claims until one "
    "passes weakens the certificate."
)
_UNSPENT = "No attempt was spent. Choose once: `demur run` with these options reuses this work."
_SPENT = (
    "`demur run` with these options and any one accuracy reuses this work. With other options it "
    "counts as a second attempt."
)


def menu_lines(work: Certification, menu: Menu) -> list[str]:
    scheme = work.scheme
    advice = menu.advice
    header = ["accuracy", "these rows", *_MORE_ROWS]
    rows = [[percent(level, 3), *_cells(each, scheme)] for level, each in menu.by_accuracy.items()]
    warnings = list(map(verdict.giveaway, menu.giveaways))
    if work.survey.time:
        warnings.append(verdict.found_time(work.survey.time.name))
    flags = [verdict.evidence_flag(menu.needs.get(level)) for level in menu.by_accuracy]
    return [
        f"Method: {menu.method}. Share of cases decided automatically (chance of certifying):",
        *aligned(verdict.with_flags([header, *rows], flags), text_columns=0),
        "More rows are taken to leave the model no better, and to be tested in the same way.",
        _FORECAST if scheme.has_holdout else _OUTCOME,
        *(f"Warning: {warning}" for warning in warnings),
        *_claim_lines(work, menu),
        *_value_lines(work, menu),
        "",
        _as_asked(menu.asked, scheme),
        *filter(None, [work.check(), verdict.attainable(advice)]),
        _UNSPENT if scheme.has_holdout else _SPENT,
    ]


def blind_lines(work: Certification) -> list[str]:
    """Where every row is the hold-out, only their number can be looked at."""
    rows = max(work.division.independent_rows, 1)
    now, *later = (percent(work.settings.budget ** (1 / (g * rows)), 2) for g in (1, *GROWTHS))
    grown = "; ".join(f"{rows}, {most}" for rows, most in zip(_MORE_ROWS, later, strict=True))
    return [
        "The method learns nothing from the table, so every row is the hold-out, and a menu would "
        "open it.",
        f"Without any error, {rows:,} {work.division.unit} could show {now} accuracy; {grown}.",
        "For a menu, add --holdout 0.7 to plan and to run: the menu then comes from the other 30%.",
    ]


def _as_asked(prospects: Prospects, scheme: Scheme) -> str:
    share, chance = prospects[0]
    later = _cells(prospects, scheme)[1:]
    now = (
        f"expect {percent(share, 0)} of cases to be decided automatically; the chance of "
        f"certifying is {verdict.chance(chance)}"
    )
    if not scheme.has_holdout:
        now = f"a run will certify {percent(share, 0) + ' of cases' if chance else 'nothing'}"
    grown = (f" With {rows}: {cell}." for rows, cell in zip(_MORE_ROWS, later, strict=True))
    return f"As asked, {now}.{''.join(grown)}"


def _cells(prospects: Prospects, scheme: Scheme) -> list[str]:
    cells = [f"{percent(share, 0)} ({verdict.chance(chance)})" for share, chance in prospects]
    if not scheme.has_holdout:
        share, passes = prospects[0]
        cells[0] = f"{percent(share, 0)} (certain)" if passes else "none"
    return cells


def _value_lines(work: Certification, menu: Menu) -> list[str]:
    if not (valuation := work.valuation):
        return []
    segments = work.targets.segments.names if work.targets.segments else ()
    dear = by_value.limit_words(
        valuation.column, menu.value_limits, work.settings.segment, segments
    )
    return [
        "",
        f"Every claim is by count and by value, and each accuracy has its own limit. {dear}",
    ]


def _claim_lines(work: Certification, menu: Menu) -> list[str]:
    if len(menu.claims) == 1:
        return []
    segments = work.targets.segments
    lines = ["", "Each claim, and the share of all cases under it:"]
    for claim, prospects in menu.claims.items():
        words = verdict.claim_clause(
            claim, work.cases.classes, work.settings.segment, segments.names if segments else ()
        )
        now, *later = _cells(prospects, work.scheme)
        grown = (f"{rows} {cell}" for rows, cell in zip(_MORE_ROWS, later, strict=True))
        lines += [f"  {words[0].upper()}{words[1:]}:", f"    {', '.join([now, *grown])}"]
    return lines
