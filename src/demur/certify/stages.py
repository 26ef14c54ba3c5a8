"""The two stages of `certify` in the workflow. The first does not depend on the promise."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from demur._core.files import PathLike, read_json, write_frame, write_json
from demur.certify.attempts import history, record, withdraw
from demur.certify.certification import Certification
from demur.certify.explaining.explanation import explanation
from demur.errors import InputError
from demur.methods.prepare import load_prepared_dataset
from demur.model.archive import read_archive, write_archive
from demur.progress import log
from demur.race.curves import validity
from demur.race.race import Race
from demur.settings.certify import CertifySettings
from demur.settings.table import TableSettings


def load_certification(
    cases_path: PathLike, table_path: PathLike, settings: Mapping[str, Any], seed: int
) -> Certification:
    cases, table = load_prepared_dataset(cases_path, table_path), read_json(table_path)["settings"]
    work = Certification(cases, TableSettings(**table), CertifySettings(**settings), seed)
    work = work.completed()
    if leak := work.leak():
        raise InputError(leak)
    return work


def race_and_fit(work: Certification, finalists_path: PathLike) -> None:
    """Every finalist is fitted, since which one wins depends on the promise."""
    race = work.race()
    write_archive(finalists_path, (race, work.fit(race.finalists, race), *kept_of(work)))


def kept_of(work: Certification) -> tuple[Any, ...]:
    """The kind of evidence, and any sentence encoder with the texts that it has encoded."""
    encoder = work.sentences
    return _kind(work), encoder and replace(encoder), encoder and encoder.memory


def resumed(
    work: Certification, path: Path, key: str
) -> tuple[Certification, Race, dict[str, Any]]:
    """With the race's own encoder and the texts that it encoded, the race, and its finalists.

    A new accuracy or `evidence` can ask for the other kind. That race is then run, and kept
    under the `key` of all that it depends on.
    """
    race, fitted, source, sentences, encoded = read_archive(path)
    work = replace(work, recalled=sentences and sentences.recalling(encoded))
    if source == _kind(work):
        return work, race, fitted
    other = path.with_stem(f"{path.stem}-{key}-{_kind(work)}")
    if not other.exists():
        for outdated in path.parent.glob(f"{path.stem}-*"):
            outdated.unlink()
        race_and_fit(work, other)
    return resumed(work, other, key)


def _kind(work: Certification) -> str:
    return f"{work.scheme.name}-in-time" if work.found_time else work.scheme.name


def note_menu(work: Certification, menu: str) -> None:
    """A cross-fitted menu shows the outcome, and so is an attempt."""
    if not work.scheme.has_holdout:
        record(menu)
        history(menu, work.records.keys(str(work.cases.column("target"))))


def choose_and_certify(
    work: Certification, finalists: Path, key: str, attempt: str, menu: str, folder: Path
) -> None:
    work, race, classifiers = resumed(work, finalists, key)
    if not work.scheme.has_holdout:
        withdraw(menu)
    planner = work.planner(race)
    plan, advice = planner.plan()
    log.info("testing %s", plan.method)
    earlier = history(attempt, work.records.keys(str(work.cases.column("target"))))
    model = work.certify(classifiers[plan.method], planner, plan, advice, **earlier)
    write_archive(folder / "candidate.demur", model)
    write_json(folder / "certificate.json", model.certificate.as_mapping())
    write_json(folder / "explanation.json", explanation(work, model, planner, plan))
    trained = [work.cases.classes[code] for code in work.training.trained]
    mondrian = work.settings.mondrian
    write_frame(folder / "validity.csv", validity(race, plan.method, trained, mondrian))
