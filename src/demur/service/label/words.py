"""A labelling is put in plain words, for the terminal and the pages alike."""

from collections.abc import Mapping
from math import floor
from typing import Any

from demur.reports.verdict import percent


def summary(certificate: Mapping[str, Any]) -> list[str]:
    return [headline(certificate), *claims(certificate), *remarks(certificate)]


def headline(certificate: Mapping[str, Any]) -> str:
    read = certificate["read"]
    rows = certificate["rows"]
    effort = f"people read {read:,} of the {rows:,} rows ({percent(read / rows)})"
    if certificate["certified"]:
        return f"The table is labelled as promised, and {effort}."
    if certificate["finished"]:
        return f"The promise cannot be kept, although {effort}."
    return f"The labelling is not finished: so far, {effort}."


def claims(certificate: Mapping[str, Any]) -> list[str]:
    level = percent(certificate["confidence_level"], 3)
    lines = []
    for claim in certificate["claims"]:
        share = percent(floor(round(10_000 * claim["supported"], 6)) / 10_000, 2)
        fact = f"At least {share} of all labels are right"
        if certificate["verdict"]:
            fact = f"At least {share} of all rows have the true verdict"
        if "class" in claim:
            fact = f"At least {share} of the rows that truly are {claim['class']!r} have that label"
        lines.append(f"{fact}, with {level} confidence.")
    return lines


def remarks(certificate: Mapping[str, Any]) -> list[str]:
    lines = []
    if certificate["verdict"]:
        lines.append("Only people called an answer wrong. Each unread one is labelled right.")
    if doubtful := certificate["doubtful_rows"]:
        lines.append(f"On {doubtful:,} of the rows nobody could tell, and they count as wrong.")
    if copies := certificate["rows"] - certificate["records"]:
        lines.append(
            f"Copies of another row: {copies:,}. They are assumed to have its label. If they may "
            "be different cases, start again with repeats set to natural."
        )
    if all("class" in claim for claim in certificate["claims"]):
        lines.append("Nothing is promised of the other labels.")
    if not certificate["finished"]:
        lines.append(outlook(certificate["expected_read"], certificate["read"], is_exact=False))
    return lines


def outlook(total: int | None, read: int, is_exact: bool) -> str:
    if total is None:
        return "It is too early to say how many remain."
    remaining = max(total - read, 0)
    if is_exact:
        return f"At most {remaining:,} remain."
    if remaining < 10:
        return "How many remain will show once the random checks are in."
    rounded = int(float(f"{remaining:.2g}"))
    return f"About {rounded:,} may remain, or several times that if the checks find errors."
