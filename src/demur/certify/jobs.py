"""Each stage is a job of the workflow. This module says which files it reads and writes.

Jobs hand on archives of plain data, as a model file is. `files` are a job's named inputs.
"""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from demur._core.files import PathLike, read_json, write_frame, write_json
from demur._core.serialization import parts_of
from demur.certify.attempts import count_others, record, table_of, withdraw
from demur.certify.certification import Certification, Request
from demur.certify.divide import divide, resume
from demur.certify.explain import explanation
from demur.certify.plan import planner_of
from demur.certify.provenance import Origin
from demur.certify.race import Learnt, fit, giveaways_of, leak_in, race
from demur.certify.test import certified_model
from demur.errors import InputError
from demur.evidence.situation import scheme_named
from demur.methods.prepare import load_prepared_dataset
from demur.model.archive import read_archive, read_model, write_archive
from demur.progress import step
from demur.race.curves import validity
from demur.race.menu import Menu
from demur.settings.certify import CertifySettings
from demur.settings.table import TableSettings
from demur.tables.encoding.text.sentences import SentenceEncoder
from demur.tables.records import keys_of

Files = Mapping[str, PathLike]


def read_request(files: Files, settings: Mapping[str, Any], seed: int) -> Request:
    """Read the prepared `cases` and `table`."""
    cases = load_prepared_dataset(files["cases"], files["table"])
    table = TableSettings(**read_json(files["table"])["settings"])
    return Request(cases, table, CertifySettings(**settings), seed)


def run_divide(request: Request, survey_to: PathLike, situation_to: PathLike) -> None:
    """The situation has a small file of its own, from which the workflow tells the scheme."""
    survey = divide(request).survey
    write_archive(survey_to, survey)
    write_json(situation_to, asdict(survey.situation))


def run_race(
    request: Request, files: Files, scheme: str, race_to: PathLike, finalists_to: PathLike
) -> None:
    """Every finalist is fitted, since which one wins depends on the promise."""
    work = resume(request, read_archive(files["survey"]))
    work = replace(work, imposed=scheme_named(scheme, request.settings))
    giveaways = giveaways_of(work)
    if leak := leak_in(work, giveaways):
        raise InputError(leak)
    learnt = race(work, giveaways)
    write_archive(finalists_to, fit(work, learnt.race, learnt.race.finalists))
    encoder = work.sentences
    write_archive(race_to, (learnt, encoder and replace(encoder), encoder and encoder.memory))


def run_plan(request: Request, files: Files, plan_to: PathLike) -> None:
    write_archive(plan_to, planner_of(*_raced(request, files)).plan())


def run_test(
    request: Request,
    files: Files,
    attempt: str,
    menu: str,
    model_to: PathLike,
    certificate_to: PathLike,
) -> None:
    """A run that chooses from a cross-fitted `menu` takes that attempt's place."""
    work, learnt = _raced(request, files)
    plan, advice = read_archive(files["plan"])
    step("testing the promise")
    if not work.scheme.has_holdout:
        withdraw(menu)
    classifier = read_archive(files["finalists"])[plan.method]
    model = certified_model(work, learnt, classifier, plan, advice, **_history(work, attempt))
    write_archive(model_to, model)
    write_json(certificate_to, model.certificate.as_mapping())


def run_explain(
    request: Request, files: Files, explanation_to: PathLike, validity_to: PathLike
) -> None:
    work, learnt = _raced(request, files)
    plan, _ = read_archive(files["plan"])
    model = replace(read_model(files["model"]), preprocessor=learnt.preprocessor)  # with its texts
    write_json(explanation_to, explanation(work, learnt, model, plan))
    trained = [work.cases.classes[code] for code in learnt.trained]
    write_frame(validity_to, validity(learnt.race, plan.method, trained, work.settings.mondrian))


def run_menu(request: Request, files: Files, menu: str) -> tuple[Certification, Menu | None]:
    """A frozen source has no menu. A cross-fitted one shows the outcome, and so is an attempt."""
    if "race" not in files:
        return resume(request, read_archive(files["survey"])), None
    work, learnt = _raced(request, files)
    if not work.scheme.has_holdout:
        record(menu)
        _history(work, menu)
    return work, Menu.of(planner_of(work, learnt), learnt.giveaways)


def _raced(request: Request, files: Files) -> tuple[Certification, Learnt]:
    """Any sentence encoder comes back with the texts that the race encoded."""
    work = resume(request, read_archive(files["survey"]))
    learnt, sentences, memory = read_archive(files["race"])
    for part in (sentences, *parts_of(learnt.preprocessor)):
        if isinstance(part, SentenceEncoder):
            part.recalling(memory)
    return replace(work, recalled=sentences), learnt


def _history(work: Certification, attempt: str) -> Origin:
    rows = keys_of(work.survey.contents, str(work.cases.column("target")))
    return Origin(earlier_attempts=count_others(attempt, rows), table=table_of(attempt))
