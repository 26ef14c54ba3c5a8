"""A study's report gives the answer in plain words, and then the evidence."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from demur._core.files import read_frame, read_json
from demur.config import Study
from demur.model.archive import read_certificate
from demur.reports import verdict
from demur.reports.explanation import slice_warnings
from demur.reports.pages.analysis_sections import compare_section, select_section
from demur.reports.pages.certify_section import certify_section
from demur.reports.publication import succession, withheld
from demur.reports.templates import render


def study_page(
    study: Study, files: Any, provenance: Mapping[str, Any]
) -> tuple[str, dict[str, Any]]:
    """The page, and the card that sums it up for the index and the terminal.

    `files` names the study's results, as the rule `study_report` does.
    """
    table = read_json(files["table"])
    sections = []
    if study.compare:
        summary, pairs, settings = (
            read_frame(files[name]) for name in ("compare", "compare_pairs", "compare_settings")
        )
        sections.append(compare_section(summary, pairs, settings, files["compare_figures"]))
    if study.select:
        frames = read_frame(files["select"]), read_frame(files["select_differences"])
        sections.append(select_section(*frames, files["select_figures"], not study.select.plugins))
    audit = read_json(files["audit"]) if files.get("audit") else {}
    card: dict[str, Any] = {
        "name": study.name,
        "title": study.title,
        "about": f"{table['rows']:,} rows, predicting {table['target']!r}",
        "answers": [section.answer for section in sections],
        "warnings": [],
        "status": audit.get("headline"),
        "alarm": audit.get("alarm"),
    }
    columns = table["columns"]
    certify = None
    if study.certify:
        certificate = read_certificate(files["model"])
        publication = read_json(files["publication"])
        card["answers"].insert(0, verdict.headline(certificate))
        explanation = read_json(files["explanation"])
        card["warnings"] = [
            *verdict.warnings(certificate),
            *slice_warnings(certificate, explanation),
            *withheld(certificate, publication),
        ]
        certify = certify_section(certificate, read_frame(files["validity"]), explanation)
        certify["lead"] += succession(certificate, publication)
        as_the_model_reads = {
            column.name: vars(column) for column in certificate.provenance.columns
        }
        columns = [as_the_model_reads.get(column["name"], column) for column in columns]
    card["answers"] = card["answers"] or [
        "No analysis is on: add compare, select or certify to the study."
    ]
    page = render(
        "study.html",
        **card,
        note=study.note,
        certify=certify,
        sections=sections,
        notices=table["notices"],
        columns=[
            ["column", "read as", "why"],
            *([c["name"], c["kind"], c["reason"]] for c in columns),
        ],
        provenance=_provenance_rows(provenance),
        settings=yaml.safe_dump(provenance["study"], allow_unicode=True, sort_keys=False),
    )
    return page, card


def _provenance_rows(provenance: Mapping[str, Any]) -> list[list[str]]:
    return [
        ["of", "was"],
        *(
            [Path(file).name, f"SHA-256 {checksum}"]
            for file, checksum in provenance["checksums"].items()
        ),
        ["seed", provenance["seed"]],
        [
            "versions",
            ", ".join(f"{name} {version}" for name, version in provenance["versions"].items()),
        ],
    ]
