"""The stage `divide` finds all that decides which rows train and which are tested."""

from dataclasses import replace

from demur.certify.certification import Certification, Request
from demur.evidence.class_list import with_answers_as_classes
from demur.evidence.schemes import HoldOut, Scheme
from demur.evidence.situation import scheme_named
from demur.evidence.survey import Survey
from demur.race.dating import drifting_date, with_time
from demur.tables.dataset import Dataset
from demur.tables.given import Given
from demur.tables.parsing.columns import Column
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import find_column


def divide(request: Request, imposed: Scheme | None = None) -> Certification:
    """Survey the cases. An `imposed` scheme is kept, whatever the promise and the dates."""
    cases = request.cases.with_later(request.settings.later_columns, request.table.given)
    request = replace(request, cases=cases)
    if not imposed and (valuation := request.valuation):  # a renewal has the deferred cases too
        valuation.check(cases, request.table)
    schema = cases.schema(request.table)
    given = Given.of(cases.cells, schema, list(map(str, cases.classes)))
    work = _surveyed(request, schema, given, time=None)
    if imposed:
        return replace(work, imposed=imposed)
    others = [find_column(name, cases.cells, "not_time") for name in request.settings.not_time]
    if cases.labels.times is not None or all(column.kind != "date" for column in schema.columns):
        return work
    # The rows outside a hold-out train under every scheme, so no promise changes the answer.
    holdout = scheme_named(HoldOut.name, request.settings)
    unencoded = request.settings.model_copy(update={"encoder": None})
    training = replace(work, imposed=holdout, settings=unencoded).training
    frozen = request.estimator if work.survey.situation.is_frozen else None
    date = drifting_date(training, others, frozen)
    return work if date is None else _surveyed(request, schema, given, date)


def resume(request: Request, survey: Survey) -> Certification:
    """Give what `divide` gave, from the survey that it left."""
    cases = _completed(request, survey.given, survey.time)
    return Certification(**vars(replace(request, cases=cases)), survey=survey)


def _surveyed(
    request: Request, schema: Schema, given: Given | None, time: Column | None
) -> Certification:
    cases = _completed(request, given, time)
    survey = Survey.of(
        cases, schema, given, request.table, request.settings, request.seed, request.estimator
    )
    return Certification(**vars(replace(request, cases=cases)), survey=replace(survey, time=time))


def _completed(request: Request, given: Given | None, time: Column | None) -> Dataset:
    """Add what the table shows and the settings do not say: more classes, and its time."""
    cases = with_answers_as_classes(request.cases, given) if given else request.cases
    if time is None:
        return cases
    # An outside estimator may look for the column, and a model needs some feature.
    stays = request.estimator is not None or len(cases.cells.columns) == 1
    return with_time(cases, time, request.table, stays)
