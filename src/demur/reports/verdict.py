"""A certificate is put in plain words, for the terminal and the report alike."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from demur.catalogue import CATALOGUE, Output
from demur.errors import counted, listed
from demur.evidence.claims import Claim
from demur.model.advice import Advice
from demur.model.certificate import Certificate, Finding
from demur.model.provenance import Giveaway
from demur.reports import by_value, cascade
from demur.reports.text import percent
from demur.tables.parsing.verdicts import RIGHT, VERDICTS, WRONG

_MUCH_LESS = 0.05  # of all cases, beyond what the count of accepted rows leaves in doubt
_FEWEST_TELLING_ROWS = 5  # a smaller lead passes no sign test
UNTESTED = "It answers every case, but is not certified and accepts none: the search saw every row."


def target(certificate: Certificate) -> str:
    claims = (finding.claim for finding in certificate.findings)
    highest = max(claim.accuracy for claim in claims if claim.missed is None)
    return " to ".join(dict.fromkeys(percent(end, 3) for end in (certificate.accuracy, highest)))


def keeps_answers(method: str) -> bool:
    """Tell whether it only judges the given answers. A user's own estimator gives its own."""
    entry = CATALOGUE.get(method)
    return entry is not None and entry.needs_given and entry.output != Output.P_VALUES


def headline(certificate: Certificate) -> str:
    accuracy = f"{target(certificate)} accuracy"
    if not certificate.certified:
        return f"Not certified at {accuracy}: every case goes to a person."
    share = percent(certificate.tally.accepted_share)
    words = f"{share} of new cases can be decided automatically at {accuracy}"
    if answers := _vetted_answers(certificate):
        words = f"{share} of {answers} need no second look at {accuracy}"
    if certificate.provenance.unlabelled:
        words = f"Where cases are like the labelled ones, {words}"
    if missed := certificate.never_found:
        which = "class" if len(missed) == 1 else "classes"
        return f"{words}, but the model never finds the {which} {listed(missed, 5)}."
    return f"{words}."


def _vetted_answers(certificate: Certificate) -> str | None:
    """Name a source's answers, where the model only judges those."""
    given = certificate.provenance.given
    if certificate.settings.verdict:
        return f"the answers in {listed(given[:1])}"
    if not given or certificate.stages or not keeps_answers(certificate.provenance.method):
        return None
    return "the given answers"


def lead(certificate: Certificate) -> list[str]:
    """Tell what follows the headline: the promise and its terms, or else advice."""
    if not certificate.certified:
        return [*advice(certificate), *claim_sentences(certificate), *encoder_advice(certificate)]
    return [
        *promise(certificate),
        *claim_sentences(certificate),
        *by_value.sentences(certificate),
        *cost(certificate),
        *cascade.savings(certificate),
        *encoder_advice(certificate),
    ]


def encoder_advice(certificate: Certificate) -> list[str]:
    provenance = certificate.provenance
    is_learnt = provenance.telling_texts and provenance.training_rows
    if provenance.encoder or not is_learnt or certificate.tally.accepted_share > 0.98:
        return []
    return [
        f"The text in {listed(provenance.telling_texts, 3)} matters, so a sentence encoder may "
        "accept more. For English, try --encoder Xenova/all-MiniLM-L6-v2."
    ]


def evidence(certificate: Certificate) -> str:
    provenance = certificate.provenance
    if provenance.evidence == "cross":
        return (
            "The test is cross-fitted: each row was judged by a model trained on other rows, which "
            "is not exact, but kept its error rate in simulations."
        )
    if provenance.training_rows:
        return "The test is exact, on a hold-out that the model never saw."
    return "The test is exact, on all rows, as the model learnt nothing from them."


def tested(certificate: Certificate) -> str:
    """Tell what the rows of the evidence are called."""
    provenance = certificate.provenance
    return "hold-out" if provenance.evidence == "holdout" and provenance.training_rows else "tested"


def cost(certificate: Certificate) -> list[str]:
    if not (costs := certificate.tally.cost_per_case):
        return []
    return [
        f"Cost per tested case: {costs.model:.3g}, against {costs.deferring_all:.3g} for "
        f"deferring all and {costs.accepting_all:.3g} for accepting all."
    ]


def chance(share: float) -> str:
    """A simulation cannot show that anything is certain."""
    return percent(min(share, 0.999), 0)


def promise(certificate: Certificate) -> list[str]:
    tally = certificate.tally
    level = percent(certificate.settings.confidence_level, 3)
    claim = f"At least {percent(certificate.accuracy, 3)} of accepted cases are right"
    if len(certificate.findings) > 1:
        claim = "The certified claims below all hold together"
    lines = [
        f"{claim}, with {level} confidence, while new cases are like the past ones.",
        f"Of {tally.holdout_rows:,} {tested(certificate)} rows, {tally.accepted:,} were accepted "
        f"and {tally.errors:,} of those {'was' if tally.errors == 1 else 'were'} wrong.",
    ]
    if tally.accepted_share_interval:
        low, high = map(percent, tally.accepted_share_interval)
        lines[-1] += f" Expect to accept {low} to {high}."
    return lines


def claim_sentences(certificate: Certificate) -> list[str]:
    """Give a sentence for each claim with its evidence, unless the promise says it all."""
    lines = []
    never = [name for name in certificate.classes if name not in certificate.answers]
    if never and not certificate.settings.verdict:
        lines.append(f"The answer {listed(never, 5)} always goes to a person.")
    if len(certificate.findings) == 1:
        return lines
    return [*(_finding(certificate, finding) for finding in certificate.findings), *lines]


def claim_words(certificate: Certificate, claim: Claim) -> str:
    """A clause that states the claim."""
    column = certificate.settings.segment
    segments = certificate.provenance.segments
    return claim_clause(claim, certificate.classes, column, segments)


def claim_clause(
    claim: Claim, classes: Sequence[Any], column: str | None, segments: Sequence[str]
) -> str:
    is_on_verdicts = tuple(classes) == VERDICTS
    if is_on_verdicts and claim.missed == WRONG:
        words = f"at most {percent(1 - claim.accuracy, 3)} of the wrong answers are accepted"
    elif is_on_verdicts and claim.answers == (RIGHT,):
        words = f"at least {percent(claim.accuracy, 3)} of accepted answers are right"
    elif claim.missed is not None:
        cap = percent(1 - claim.accuracy, 3)
        name = listed([classes[claim.missed]])
        words = f"at most {cap} of the true {name} cases are accepted under another answer"
    else:
        is_one = claim.answers is not None and len(claim.answers) == 1
        which = f"{listed(classes[code] for code in claim.answers or ())} answers"
        words = f"at least {percent(claim.accuracy, 3)} of accepted {which if is_one else 'cases'}"
        words += " are right"
    if claim.value_limit:
        words += ", by count and by value"
    if not segments:
        return words
    return f"where {column!r} is {segments[claim.segment]!r}, {words}"


def _finding(certificate: Certificate, finding: Finding) -> str:
    words = claim_words(certificate, finding.claim)
    is_cap = finding.claim.missed is not None
    if finding.threshold is not None:
        errors = "were" if is_cap else "were wrong"
        counts = f"{finding.errors:,} of {finding.rows:,} in the test {errors}"
        counts += by_value.share_of_errors(finding.value_of_errors, finding.value)
        return f"{words[0].upper()}{words[1:]} ({counts})."
    deferred = "the other answers" if is_cap else "those cases"
    more = "" if is_cap else " More rows alone are unlikely to help."
    if finding.rows_needed:
        more = f" It would take a table of about {finding.rows_needed:,} rows."
    return f"Not shown, so {deferred} go to a person: {words}.{more}"


def advice(certificate: Certificate) -> list[str]:
    """Tell what to do where nothing was certified. All of it comes from cross-validation."""
    expected = certificate.advice
    shortfall = certificate.provenance.shortfall
    needed = expected.holdout_rows_needed
    lines = [shortfall] if shortfall else []
    if expected.chance >= 0.8:
        return [
            *lines,
            f"Cross-validation gave this target a {chance(expected.chance)} chance, "
            "but the hold-out did not bear it out. Certify again on new cases.",
        ]
    if likely := attainable(expected):
        lines.append(likely)
    elif not shortfall:
        lines.append("No accuracy of 50% or more looks attainable on this table.")
    if needed is None:
        # Cross-validation on too few rows or groups cannot tell that more would not help.
        hopeless = "More rows alone are unlikely to reach this target; more telling columns may."
        return lines if shortfall else [*lines, hopeless]
    tally = certificate.tally
    provenance = certificate.provenance
    rows = tally.readings[-1].rows if tally.readings else tally.holdout_rows
    more = int(float(f"{ceil((needed - rows) / (provenance.holdout or 1)):.2g}"))
    return [*lines, f"This target would likely take about {more:,} more {provenance.unit}."]


def attainable(advice: Advice) -> str | None:
    if advice.attainable_accuracy is None:
        return None
    (row,) = (row for row in advice.menu if row.accuracy == advice.attainable_accuracy)
    words = f"{percent(row.accuracy)} accuracy looks attainable"
    flag = evidence_flag(row.needs_evidence)
    return f"{words}{flag and f' with {flag}'}, for {percent(row.expected_share, 0)} of cases."


def warnings(certificate: Certificate) -> list[str]:
    lines = list(map(giveaway, certificate.provenance.giveaways))
    lines += [*cascade.warnings(certificate), *_below_forecast(certificate)]
    if certificate.certified and _is_no_better_than_majority(certificate):
        lines.append(baseline(certificate))
    if certificate.provenance.is_time_found:
        lines.append(found_time(certificate.provenance.time))
    if unlabelled := certificate.provenance.unlabelled:
        lines.append(
            f"The {unlabelled.rows:,} rows without a class differ from the others, in "
            f"{listed(unlabelled.columns, 5)}. Nothing is promised for cases like them, and "
            "the model defers those that it recognises. To cover them, fill in a random sample."
        )
    if certificate.provenance.repeats == "auto" and (twins := _many_twins(certificate)):
        lines.append(
            f"{twins:,} rows are identical or nearly identical to another. The promise holds "
            "whether or not they are copies. If you know, set repeats (--repeats) to natural or "
            "copies: it may accept more."
        )
    if earlier := certificate.provenance.earlier_attempts:
        lines.append(
            f"These rows were tried {counted(earlier, 'time')} before. Retrying until one passes "
            "weakens the certificate: choose once, from the menu of `demur plan`."
        )
    return lines


def _below_forecast(certificate: Certificate) -> list[str]:
    tally = certificate.tally
    expected = certificate.advice.expected_share
    _, most = tally.accepted_share_interval or (0, 1)
    if not certificate.certified or expected < most + _MUCH_LESS:
        return []
    cause = "Bad luck in the test can do that, and so can rows that differ from the others."
    if certificate.provenance.time:
        cause = "The latest rows, which were tested, may be harder than the earlier ones."
    return [
        f"The test went much worse than forecast: {percent(tally.accepted_share, 0)} of cases are "
        f"accepted, where {percent(expected, 0)} was expected. {cause} Rely on the lower figure, "
        "and expect the report's menu of other accuracies to be too hopeful as well."
    ]


def _many_twins(certificate: Certificate) -> int:
    twins = certificate.provenance.repeated_records
    return twins if twins > certificate.provenance.training_rows / 5 else 0


def found_time(column: str | None) -> str:
    return (
        f"The later rows by the date {column!r} are clearly harder, so it is taken as the time, "
        "and the latest rows test the promise. If the cases go on changing, the promise will not "
        "last: audit the model early. If that date does not tell when a case came, list it under "
        "not_time (--not-time)."
    )


def giveaway(found: Giveaway) -> str:
    columns = found.columns
    named = " and ".join(map(repr, columns))
    finding = (
        f"The column {named} gives the target away: alone it is"
        if len(columns) == 1
        else f"The columns {named} give the target away: together they are"
    )
    return (
        f"{finding} right on {percent(found.accuracy)} of rows. Ignore any column that is not "
        "known when a case is decided, and train again."
    )


def _is_no_better_than_majority(certificate: Certificate) -> bool:
    tally = certificate.tally
    if certificate.settings.verdict:  # the model gives no answers of its own
        return False
    gained = ((tally.overall_accuracy or 0) - (tally.majority_accuracy or 0)) * tally.holdout_rows
    return tally.holdout_rows > 0 and round(gained) < _FEWEST_TELLING_ROWS


def baseline(certificate: Certificate) -> str:
    if certificate.settings.verdict:
        tally = certificate.tally
        right = tally.classes[RIGHT].rows / max(tally.holdout_rows, 1)
        return f"With nothing deferred, {percent(right)} of the tested answers would be right."
    is_no_more = _is_no_better_than_majority(certificate)
    words = (
        f"Always answering {str(certificate.tally.majority_class)!r} would be right on "
        f"{percent(certificate.tally.majority_accuracy)} of the tested rows; the model, deferring "
        f"nothing, on {percent(certificate.tally.overall_accuracy)}."
    )
    return f"{words} Its answers are no better than that majority rule." if is_no_more else words


def twin_accuracy(certificate: Certificate) -> list[str]:
    twins = certificate.tally.with_twin
    others = certificate.tally.without_twin
    if not twins.accepted:
        return []
    if not others.accepted:
        return ["Every accepted row is identical to a row that the model learnt from."]
    return [
        f"The model had learnt from a row identical to {twins.accepted:,} of the accepted rows. It "
        f"was right on {percent(twins.right / twins.accepted)} of those, and on "
        f"{percent(others.right / others.accepted)} of the others."
    ]


def menu_rows(certificate: Certificate) -> list[list[str]]:
    """The first row is the header."""
    is_forecast = tested(certificate) == "hold-out"
    rows = [["accuracy", "expected share automated", "chance of certifying"]] + [
        [
            percent(row.accuracy, 3),
            percent(row.expected_share, 0),
            chance(row.chance) if is_forecast else ("none", "certain")[int(row.chance)],
        ]
        for row in certificate.advice.menu
    ]
    return with_flags(rows, [evidence_flag(r.needs_evidence) for r in certificate.advice.menu])


def evidence_flag(evidence: str | None) -> str:
    return f"--evidence {evidence}" if evidence else ""


def with_flags(rows: list[list[str]], flags: list[str]) -> list[list[str]]:
    """A menu, with a column for what to ask for if any accuracy needs that."""
    if not any(flags):
        return rows
    return [[*row, flag] for row, flag in zip(rows, ["only with", *flags], strict=True)]


def class_rows(certificate: Certificate) -> list[list[str]]:
    """The first row is the header."""
    if certificate.settings.verdict:
        counts = certificate.tally.classes
        rows = [[str(row.name), f"{row.rows:,}", f"{row.accepted:,}"] for row in counts]
        return [["verdict", f"{tested(certificate)} rows", "accepted"], *rows]
    header = [
        "class",
        f"{tested(certificate)} rows",
        "accepted",
        "of those right",
        "given as answer",
        "right as answer",
    ]
    return [header] + [
        [
            str(row.name),
            *(f"{count:,}" for count in (row.rows, row.accepted, row.right, row.answered)),
            percent(row.right / row.answered if row.answered else None),
        ]
        for row in certificate.tally.classes
    ]


def contents(certificate: Certificate) -> str:
    if certificate.provenance.holds_training_rows:
        return (
            f"The model file holds the features and classes of its training rows, since "
            f"{certificate.provenance.method} needs them. Guard it as you guard the table."
        )
    return (
        "The model file holds no training rows, only fitted values, and the categories and words "
        "that at least three rows had."
    )
