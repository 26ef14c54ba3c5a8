"""These sentences tell what became of a new model, and of the one that was in force."""

from collections.abc import Mapping
from typing import Any

from demur.model.certificate import Certificate
from demur.reports.verdict import percent


def withheld(certificate: Certificate, publication: Mapping[str, Any]) -> list[str]:
    if publication["published"]:
        return []
    why = "is not certified"
    if not publication["is_enough"]:
        share, least = map(percent, (certificate.tally.accepted_share, publication["least_share"]))
        why = f"accepts {share}, below the least share of {least}"
    if not (earlier := publication["earlier"]):
        return [f"Not published: the new model {why}."]
    return [
        f"Not published: the new model {why}. The earlier model stays in use: {earlier['model']}.",
        _check_in_force(publication["check"]),
    ]


def _check_in_force(check: Mapping[str, Any]) -> str:
    if "obstacle" in check:
        return f"The earlier model cannot be checked on this table. {check['obstacle']}"
    if check["unseen"] == 0:
        return "This table has no row that the earlier model never saw, so none speaks against it."
    rows = "The rows of this table, some of which the earlier model may have seen,"
    if check["unseen"]:
        rows = f"The {check['unseen']:,} rows that the earlier model never saw"
    counts = f"it accepts {check['rows']:,}, and is wrong on {check['wrong']:,}"
    if check["status"] == "broken":
        return f"{rows} speak against it: {counts}. Its promise is broken, so stop using it."
    return f"{rows} do not speak against it: {counts}."


def succession(certificate: Certificate, publication: Mapping[str, Any]) -> list[str]:
    if not (earlier := publication["earlier"]):
        return []
    return [
        f"The earlier model, {earlier['model']}, accepted {percent(earlier['accepted_share'])} at "
        f"{percent(earlier['target_accuracy'], 3)} accuracy; this one accepts "
        f"{percent(certificate.tally.accepted_share)}."
    ]
