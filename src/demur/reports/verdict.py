"""A certificate in plain words, for the terminal and the report alike."""

from collections.abc import Mapping
from math import ceil
from typing import Any

from demur.errors import listed

Certificate = Mapping[str, Any]


def percent(share: float | None, digits: int = 1) -> str:
    """A share that never rounds to none or all unless it is.

    >>> percent(0.95), percent(0.9996), percent(0.0001), percent(None)
    ('95%', '>99.9%', '<0.1%', '–')
    """
    if share is None or share != share:
        return "–"
    least = 10.0**-digits
    if 0 < share * 100 < least or 0 < 100 - share * 100 < least:
        return f"<{least:g}%" if share < 0.5 else f">{100 - least:g}%"
    return f"{round(share * 100, digits):g}%"


def headline(certificate: Certificate) -> str:
    target = percent(certificate["target_accuracy"], 3)
    if not certificate["certified"]:
        return f"Not certified at {target} accuracy: every case goes to a person."
    share = percent(certificate["accepted_share"])
    words = f"{share} of new cases can be decided automatically at {target} accuracy"
    if certificate["given"] and certificate["method"] != "sst-given":
        source = listed(certificate["given"], 3)
        words = f"{share} of the answers in {source} need no second look at {target} accuracy"
    if missed := certificate["never_found"]:
        which = "class" if len(missed) == 1 else "classes"
        return f"{words}, but the model never finds the {which} {listed(missed, 5)}."
    return f"{words}."


def lead(certificate: Certificate) -> list[str]:
    """What follows the headline: the promise and its terms, or else advice."""
    if not certificate["certified"]:
        return advice(certificate)
    return [
        promise(certificate),
        *cost(certificate),
        "Assumed: " + " ".join(certificate["assumes"]),
    ]


def cost(certificate: Certificate) -> list[str]:
    if not (costs := certificate["cost_per_case"]):
        return []
    return [
        f"Cost per hold-out case: {costs['model']:.3g}, against {costs['deferring_all']:.3g} for "
        f"deferring all and {costs['accepting_all']:.3g} for accepting all."
    ]


def chance(share: float) -> str:
    """A rehearsal cannot show that anything is certain."""
    return percent(min(share, 0.999), 0)


def promise(certificate: Certificate) -> str:
    scope = "In each certified class, at" if certificate["per_class"] else "At"
    return (
        f"{scope} least {percent(certificate['target_accuracy'], 3)} of accepted cases are right, "
        f"with {percent(certificate['confidence_level'], 3)} confidence. Of "
        f"{certificate['holdout_rows']:,} hold-out rows, {certificate['accepted']:,} were accepted "
        f"and {certificate['errors']:,} of those were wrong."
    )


def advice(certificate: Certificate) -> list[str]:
    """What to do where nothing was certified. All of it comes from cross-validation."""
    attainable, needed = certificate["attainable_accuracy"], certificate["holdout_rows_needed"]
    lines = [certificate["shortfall"]] if certificate["shortfall"] else []
    if attainable is not None and attainable >= certificate["target_accuracy"]:
        return [
            *lines,
            f"Cross-validation gave this target a {chance(certificate['chance'])} chance, "
            "but the hold-out did not bear it out. Certify again on new cases.",
        ]
    if attainable is not None:
        share = next(
            row["expected_share"] for row in certificate["menu"] if row["accuracy"] == attainable
        )
        lines.append(
            f"{percent(attainable)} accuracy looks attainable, for {percent(share, 0)} of cases."
        )
    elif not certificate["shortfall"]:
        lines.append("No accuracy of 50% or more looks attainable on this table.")
    if needed is None:
        # Cross-validation on too few rows or groups cannot tell that more would not help.
        hopeless = "More rows alone are unlikely to reach this target; more telling columns may."
        return lines if certificate["shortfall"] else [*lines, hopeless]
    more = ceil((needed - certificate["holdout_rows"]) / certificate["holdout"])
    rounded = int(float(f"{more:.2g}"))
    return [*lines, f"This target would likely take about {rounded:,} more {certificate['unit']}."]


def warnings(certificate: Certificate) -> list[str]:
    lines = [_giveaway(**found) for found in certificate["giveaways"]]
    if certificate["certified"] and certificate["per_class"]:
        deferred = [row["class"] for row in certificate["classes"] if row["threshold"] is None]
        if deferred:
            lines.append(f"Not certified, so always deferred: the answer {listed(deferred, 5)}.")
    if earlier := certificate["earlier_attempts"]:
        lines.append(
            f"This table was tried with other settings {earlier} time(s) before. Retrying until "
            "one attempt passes weakens the certificate: choose once, from the menu."
        )
    return lines


def _giveaway(columns: list[str], accuracy: float) -> str:
    named = " and ".join(map(repr, columns))
    finding = (
        f"The column {named} gives the target away: alone it is"
        if len(columns) == 1
        else f"The columns {named} give the target away: together they are"
    )
    return (
        f"{finding} right on {percent(accuracy)} of rows. Ignore any column that is not known when "
        "a case is decided, and train again."
    )


def baseline(certificate: Certificate) -> str:
    return (
        f"Always answering {str(certificate['majority_class'])!r} would be right on "
        f"{percent(certificate['majority_accuracy'])} of the hold-out; the model, deferring "
        f"nothing, on {percent(certificate['overall_accuracy'])}."
    )


def twin_accuracy(certificate: Certificate) -> str:
    def part(tally: Mapping[str, int]) -> str:
        if not tally["accepted"]:
            return "none accepted"
        return f"{percent(tally['right'] / tally['accepted'])} of {tally['accepted']:,} right"

    return (
        f"Accepted rows with an identical training row: {part(certificate['with_twin'])}; "
        f"without one: {part(certificate['without_twin'])}."
    )


def menu_rows(certificate: Certificate) -> list[list[str]]:
    """With a header."""
    return [["accuracy", "expected share automated", "chance of certifying"]] + [
        [percent(row["accuracy"], 3), percent(row["expected_share"], 0), chance(row["chance"])]
        for row in certificate["menu"]
    ]


def class_rows(certificate: Certificate) -> list[list[str]]:
    """With a header."""
    header = [
        "class",
        "hold-out rows",
        "accepted",
        "of those right",
        "given as answer",
        "right as answer",
    ]
    return [header] + [
        [
            str(row["class"]),
            *(f"{row[count]:,}" for count in ("rows", "accepted", "right", "answered")),
            percent(row["right"] / row["answered"] if row["answered"] else None),
        ]
        for row in certificate["classes"]
    ]


def contents(certificate: Certificate) -> str:
    if certificate["holds_training_rows"]:
        return (
            f"The model file holds the features and classes of its training rows, since "
            f"{certificate['method']} needs them. Guard it as you guard the table."
        )
    return (
        "The model file holds no training rows, only fitted values, the names of categories and "
        "the recurring words of any free text."
    )


def withheld(certificate: Certificate, publication: Mapping[str, Any]) -> list[str]:
    if publication["published"]:
        return []
    stays = " The earlier model stays in use." if publication["earlier"] else ""
    return [
        f"Not published: the new model accepts {percent(certificate['accepted_share'])}, below "
        f"the least share of {percent(publication['least_share'])}.{stays}"
    ]


def succession(certificate: Certificate, publication: Mapping[str, Any]) -> list[str]:
    if not (earlier := publication["earlier"]):
        return []
    return [
        f"The earlier model, {earlier['model']}, accepted {percent(earlier['accepted_share'])} at "
        f"{percent(earlier['target_accuracy'], 3)} accuracy; this one accepts "
        f"{percent(certificate['accepted_share'])}."
    ]
