"""The last lines of `demur run`."""

from collections import defaultdict
from pathlib import Path

from demur._core.checksums import file_checksum
from demur._core.files import read_json
from demur.commands.terminal import say, say_table
from demur.config import Config, Study
from demur.errors import listed
from demur.model.archive import read_certificate
from demur.reports import verdict
from demur.reports.lead import ClaimList, lead_blocks
from demur.reports.publication import succession
from demur.settings.downloads import Download, is_url
from demur.settings.sources import Query
from demur.tables.parsing.columns import FEATURE_KINDS

_MOST_CLAIMS = 30
_MOST_NAMES = 30


def summarise(config: Config, folder: Path) -> bool:
    """Print each study's answer, and tell whether every model accepts its least share.

    How the models fare in service comes last, and an alarm last of all.
    """
    current = [study for study in config.studies if _is_current(study, config.seed, folder)]
    published = [_summarise(study, folder / "results" / study.name) for study in current]
    if len(current) > 1:
        say("", f"All results: {folder / 'results' / 'index.html'}")
    statuses = [
        (read_json(audit), f" ({study.name})" if len(current) > 1 else "")
        for study in current
        if study.service
        and (audit := folder / "results" / study.name / "service" / "audit.json").exists()
    ]
    for found, about in sorted(statuses, key=lambda status: status[0]["alarm"]):
        say("", found["headline"] + about)
    return all(published)


def _is_current(study: Study, seed: int, folder: Path) -> bool:
    """Where Snakemake was asked for less than everything, an answer may be missing or old."""
    provenance = folder / "results" / study.name / "provenance.json"
    if not all((folder / q.snapshot).exists() for q in study.sources if isinstance(q, Query)):
        return False
    checksums = {
        name: Download.parse(name).checksum
        if is_url(name)
        else file_checksum(folder / getattr(source, "snapshot", name))
        for name, source in zip(study.data, study.sources, strict=True)
    }
    now = {"checksums": checksums, "seed": seed, "study": study.on_record}
    return provenance.exists() and now.items() <= read_json(provenance).items()


def _summarise(study: Study, results: Path) -> bool:
    card = read_json(results / "answer.json")
    say("", f"== {study.title} ==")
    say(*_left_out(read_json(results / "prepared" / "table.json")["columns"]))
    selected = []
    if study.select and not study.select.plugins:
        selected = [f"The best system is {results / 'select' / 'model.demur'}.", verdict.UNTESTED]
    if study.certify is None:
        say(*card["answers"], *selected, f"Report: {results / 'report.html'}")
        return True
    certificate = read_certificate(results / "certify" / "candidate.demur")
    publication = read_json(results / "certify" / "publication.json")
    say(f"Method: {certificate.provenance.method}. The menu of accuracies:")
    say_table(verdict.menu_rows(certificate), text_columns=0)
    if certificate.certified:
        say("")
        say_table(verdict.class_rows(certificate))
        say("", verdict.baseline(certificate), verdict.twin_accuracy(certificate))
    say(*card["answers"][1:], *selected, *(f"Warning: {warning}" for warning in card["warnings"]))
    say("", verdict.headline(certificate))
    for block in lead_blocks(certificate):
        say(*([block] if isinstance(block, str) else _claim_lines(block)))
    say(*succession(certificate, publication), f"Report: {results / 'report.html'}")
    if publication["published"]:
        say(f"Model:  {results / 'model.demur'}")
    elif publication["earlier"]:
        say(f"Model:  {results / 'model.demur'} (the earlier one, which stays in force)")
    return bool(publication["is_enough"])


def _left_out(columns: list[dict[str, str]]) -> list[str]:
    """List the columns that no model learns from, by their reason."""
    names = defaultdict(list)
    for column in columns:
        if column["kind"] not in (*FEATURE_KINDS, "given"):
            names[f"{column['kind']}: {column['reason']}"].append(column["name"])
    lines = [f"  - {listed(own, _MOST_NAMES)} ({why})" for why, own in names.items()]
    if any(column["kind"] == "identifier" for column in columns):
        lines.append("  To learn from an identifier, list it under numeric, categorical or text.")
    return ["Columns left out of the features:", *lines] if lines else []


def _claim_lines(claims: ClaimList) -> list[str]:
    lines = [f"  - {sentence}" for sentence in claims.sentences[:_MOST_CLAIMS]]
    if more := len(claims.sentences[_MOST_CLAIMS:]):
        lines.append(f"  The report has {more:,} more.")
    return [claims.title, *lines]
