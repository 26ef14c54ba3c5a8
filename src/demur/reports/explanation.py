"""The weak slices, the columns relied on and the deferred cases' traits are put in words."""

from typing import Any

from demur.model.certificate import Certificate, Row
from demur.reports.verdict import percent

_MOST_NAMED = 3


def slice_warnings(certificate: Certificate, explanation: Row) -> list[str]:
    if not (weak := explanation["weak_slices"]):
        return []
    named = (
        f"where {where(row)}, {percent(row['right'] / row['accepted'])} of {row['accepted']:,} "
        f"accepted rows were right, against a target of {percent(row['target'], 3)}"
        for row in weak[:_MOST_NAMED]
    )
    more = f" The report lists all {len(weak):,}." if len(weak) > _MOST_NAMED else ""
    return [
        f"The promise is an average, and some cases fall clearly short of it: {'; '.join(named)}."
        f"{more} {_remedy(certificate, weak[0])}"
    ]


def _remedy(certificate: Certificate, row: Row) -> str:
    column = f"a column that holds bands of {row['column']!r}" if row["is_range"] else None
    column = column or repr(row["column"])
    if segment := certificate.settings.segment:
        column = f"a column that combines {segment!r} with {column}"
    return f"To make the promise hold there too, set segment (--segment) to {column}."


def where(row: Row) -> str:
    return f"{'the answer' if row['column'] is None else repr(row['column'])} is {row['value']}"


def explanation_section(explanation: Row) -> dict[str, Any]:
    """Each table has a header."""
    weak = [
        [
            where(row),
            f"{row['accepted']:,}",
            percent(row["right"] / row["accepted"]),
            percent(row["target"], 3),
        ]
        for row in explanation["weak_slices"]
    ]
    deferred = [
        [
            where(row),
            f"{row['rows']:,}",
            percent(row["deferred"] / row["rows"], 0),
            percent(row["elsewhere"], 0),
        ]
        for row in explanation["deferred"]
    ]
    return {
        "slices_tested": explanation["slices_tested"],
        "weak": [["where", "accepted", "right", "target"], *weak],
        "deferred": [["where", "rows", "deferred", "elsewhere"], *deferred],
        "importance": explanation["importance"] and _importance(explanation["importance"]),
    }


def _importance(found: Row) -> Row:
    largest = max((row["rise"] for row in found["columns"]), default=1)
    bars = [
        (row["column"], round(100 * row["rise"] / largest), percent(row["accuracy"], 0))
        for row in found["columns"]
    ]
    rows = {name: f"{found[name]:,}" for name in ("fitted_rows", "scored_rows")}
    return {"bars": bars, "accuracy": percent(found["accuracy"], 0), **rows}
