"""Migrations bring the JSON of a model that an earlier release stored up to today's format.

A stored class may gain a field whose default decides as before. Any other change of its fields
needs a step here.
"""

from copy import deepcopy
from typing import Any

from demur.catalogue import names_for

FORMAT_VERSION = 3

Document = dict[str, Any]

# Format 2 kept no range. It took every number above 1 for a percentage, and so must its models.
_SCALES_OF_FORMAT_2: dict[str, Document] = {
    "share": {"unit": 100, "shares_below": 1.0001},
    "percent": {"unit": 100, "shares_below": 1},
    "log": {"highest": 0, "is_log": True},
}
_KINDS_OF_FORMAT_3 = {
    "tally": {
        "classes": "class-counts",
        "with_twin": "counts",
        "without_twin": "counts",
        "cost_per_case": "cost-per-case",
        "readings": "reading-counts",
    },
    "advice": {"menu": "menu-entry", "ranking": "finalist"},
    "provenance": {
        "columns": "column-kind",
        "giveaways": "giveaway",
        "unlabelled": "unlabelled",
        "encoder": "sentence-encoder",
        "reading": "file-settings",
        "lineage": "lineage",
    },
}


def migrated(content: Document, version: int) -> Document:
    for step in _STEPS[version - 1 :]:
        content = step(content)
    return content


def _from_format_1(content: Document) -> Document:
    model = dict(content["fields"])
    reading = dict(model.pop("intake")["fields"])
    model |= {name: reading.pop(name) for name in ("familiarity", "trained")}
    model["preprocessor"] = _of_kind("preprocessor", reading)
    if model["classifier"]["kind"] == "vetted":
        model["classifier"] = _of_kind("verifier", model["classifier"]["fields"])
        model["ranker"] = _of_kind("ranker", model["ranker"]["fields"] | {"output": "verifier"})
    old = model["certificate"]["dict"]
    model["certificate"] = _certificate_from_format_1(old)
    profile = model.pop("profile")
    accepted = {"accepted": old["accepted"]}
    model["profiles"] = [_of_kind("profile", profile["fields"] | accepted)] if profile else []
    return _of_kind(content["kind"], model | {"propensity": None, "segments": None})


def _certificate_from_format_1(old: Document) -> Document:
    def part(kind: str, names: str) -> Document:
        return _of_kind(kind, {name: old[name] for name in names.split()})

    def finding(answers: Any, threshold: float | None, rows: int, errors: int) -> Document:
        claim = _of_kind("claim", {"accuracy": old["target_accuracy"], "answers": answers})
        counts = {"rows": rows, "errors": errors}
        return _of_kind("finding", {"claim": claim, "threshold": threshold, **counts})

    by_class = [
        finding([code], row["threshold"], row["answered"], row["answered"] - row["right"])
        for code, row in enumerate(row["dict"] for row in old["classes"])
    ]
    overall = finding(None, old["threshold"], old["accepted"], old["errors"])
    kept = ("confidence_level", "per_class", "holdout", "mondrian")
    method = old["method"] if old["method"] in names_for("certify") else "auto"  # or a class's name
    settings = {"accuracy": old["target_accuracy"], "method": method}
    parts = {
        "settings": {"dict": settings | {name: old[name] for name in kept}},
        "findings": by_class if old["per_class"] else [overall],
        "assumes": old["assumes"],
        "tally": part(
            "tally",
            "holdout_rows accepted errors accepted_share accepted_accuracy overall_accuracy "
            "majority_class majority_accuracy unfamiliar classes with_twin without_twin "
            "cost_per_case",
        ),
        "advice": part(
            "advice",
            "expected_share chance attainable_accuracy holdout_rows_needed menu ranking "
            "left_behind",
        ),
        "provenance": part(
            "provenance",
            "method score target group given columns giveaways unit training_rows repeated_records "
            "holds_training_rows shortfall earlier_attempts seed demur_version holdout",
        ),
    }
    return _of_kind("certificate", parts)


def _from_format_2(content: Any) -> Any:
    if not isinstance(content, dict):  # a race, which holds no given columns
        return content
    content = deepcopy(content)
    preprocessor = content["fields"]["preprocessor"]["fields"]
    preprocessor.pop("parses", None)  # which was true of every stored model
    if given := preprocessor["given"]:
        fields = given["fields"]
        if fields.get("scale") or fields["about"]:
            scale = _SCALES_OF_FORMAT_2.get(fields.get("scale"), {})
            fields["scale"] = _of_kind("scale", scale | {"tail": None})
    _name_the_certificates_parts(content["fields"]["certificate"]["fields"])
    return content


def _name_the_certificates_parts(certificate: Document) -> None:
    """Give a kind to each part that format 2 kept as a plain dictionary."""
    for counts in certificate["tally"]["fields"]["classes"]:
        counts["dict"]["name"] = counts["dict"].pop("class")
    for owner, kinds in _KINDS_OF_FORMAT_3.items():
        fields = certificate[owner]["fields"]
        fields |= {name: _named(kinds[name], fields[name]) for name in kinds.keys() & fields}
    provenance = certificate["provenance"]["fields"]
    provenance["reading"] = provenance.get("reading") or _of_kind("file-settings", {})
    settings = certificate["settings"]["dict"]
    settings["costs"] = _named("costs", settings.get("costs"))
    certificate["settings"] = _of_kind("certify-settings", settings)


def _named(kind: str, value: Any) -> Any:
    if isinstance(value, list):
        return [_named(kind, item) for item in value]
    return value and _of_kind(kind, value["dict"])


def _of_kind(kind: str, fields: Document) -> Document:
    return {"kind": kind, "fields": fields}


_STEPS = (_from_format_1, _from_format_2)
