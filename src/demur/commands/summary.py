"""The last lines of `demur run`."""

import shlex
from pathlib import Path

from demur._core.checksums import file_checksum
from demur._core.files import read_json
from demur.commands.terminal import say
from demur.config import Config, Study
from demur.errors import named
from demur.model.archive import read_certificate
from demur.model.certificate import Certificate
from demur.reports import verdict
from demur.reports.lead import lead_blocks
from demur.reports.publication import succession
from demur.settings.downloads import Download, is_url
from demur.settings.sources import Query

_MOST_LISTED = 6
_LEFT_OUT = {
    "identifier": "Demur left out {}, whose values only name a row. To learn from such a column, "
    "pass it to --numeric, --categorical or --text.",
    "constant": "Demur left out {}, whose values never change.",
    "empty": "Demur left out {}, whose cells are empty.",
}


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
    """Give the answer, the promise, what needs attention, and the next command."""
    card = read_json(results / "answer.json")
    attention = [
        *card["warnings"],
        *_left_out(read_json(results / "prepared" / "table.json")["columns"]),
    ]
    selected = []
    if study.select and not study.select.plugins:
        selected = [f"The best system is {results / 'select' / 'model.demur'}.", verdict.UNTESTED]
    report = f"Report: {results / 'report.html'}"
    say("", f"== {study.title} ==")
    if study.certify is None:
        say(*card["answers"], *selected, *_as_list("Needs attention:", attention), "", report)
        return True
    certificate = read_certificate(results / "certify" / "candidate.demur")
    publication = read_json(results / "certify" / "publication.json")
    say(verdict.headline(certificate))
    for block in lead_blocks(certificate):
        say(*([block] if isinstance(block, str) else _as_list(block.title, block.sentences)))
    say(*succession(certificate, publication), *card["answers"][1:], *selected)
    say(*_as_list("Needs attention:", attention), "", report)
    model = results / "model.demur"
    if publication["published"]:
        say(f"Model:  {model}")
    elif publication["earlier"]:
        say(f"Model:  {model} (the earlier one, which stays in force)")
    say(f"Next:   {_next_command(certificate, publication['published'], model)}")
    return bool(publication["is_enough"])


def _next_command(certificate: Certificate, is_published: bool, model: Path) -> str:
    if certificate.certified and is_published:
        return f"demur predict {shlex.quote(str(model))} NEW_CASES.csv --output decided.csv"
    return "demur plan, with the same options, shows what other accuracies and more rows would give"


def _left_out(columns: list[dict[str, str]]) -> list[str]:
    """Name the columns that Demur itself left out of the features, by their kind."""
    return [
        words.format(named("column", names))
        for kind, words in _LEFT_OUT.items()
        if (names := [column["name"] for column in columns if column["kind"] == kind])
    ]


def _as_list(title: str, sentences: list[str]) -> list[str]:
    lines = [f"  - {sentence}" for sentence in sentences[:_MOST_LISTED]]
    if more := len(sentences[_MOST_LISTED:]):
        lines.append(f"  The report has {more:,} more.")
    return ["", title, *lines] if lines else []
