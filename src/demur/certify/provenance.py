"""This module gathers what a certificate records of how its model was made."""

from dataclasses import replace
from typing import Any, TypedDict

from demur import __version__
from demur._core.serialization import parts_of
from demur.certify.certification import Certification
from demur.certify.race import Learnt
from demur.classifiers.fitted.pseudo_fisher import PseudoFisher
from demur.classifiers.neighbours.search import Reference
from demur.model.costs import CostMatrix
from demur.model.predictor import CertifiedModel, Predictor
from demur.model.provenance import ColumnKind, Lineage, Provenance
from demur.race.plan import Plan
from demur.settings.table import FileSettings


class Origin(TypedDict, total=False):
    """Only the caller can know these fields of a provenance."""

    earlier_attempts: int
    table: str
    lineage: Lineage
    reading: FileSettings


def provenance_of(
    work: Certification, learnt: Learnt, predictor: Predictor, plan: Plan, origin: Origin
) -> Provenance:
    cases = work.cases
    division = work.division
    preprocessor = learnt.preprocessor
    file_settings = work.table.model_dump(include=set(FileSettings.model_fields))
    origin = Origin(reading=FileSettings(**file_settings)) | origin
    return Provenance(
        method=plan.method,
        score=plan.ranker.score,
        target=cases.column("target") or work.table.target,
        group=cases.column("group") or work.table.group,
        id=cases.column("id"),
        time=cases.column("time"),
        period=cases.period(division.tested),
        is_time_found=work.survey.time is not None,
        given=preprocessor.given.schema.features if preprocessor.given else (),
        columns=tuple(
            ColumnKind(column.name, column.kind, column.reason)
            for column in preprocessor.schema.columns
        ),
        giveaways=learnt.giveaways,
        evidence=work.scheme.evidence,
        holdout=division.share,
        segments=predictor.segments.names if predictor.segments else (),
        telling_texts=preprocessor.telling_texts,
        encoder=replace(work.sentences) if work.sentences else None,  # without its texts
        unit=division.unit,
        training_rows=len(division.rest) if work.scheme.learns else 0,
        repeated_records=int((~division.sampling.is_original).sum()),
        repeats=division.sampling.repeats,
        unlabelled=learnt.unlabelled,
        holds_training_rows=any(
            isinstance(part, Reference | PseudoFisher) for part in parts_of(predictor.classifier)
        ),
        shortfall=work.scheme.shortfall(division, work.settings),
        seed=work.seed,
        demur_version=__version__,
        **origin,
    )


def settings_of(model: CertifiedModel) -> dict[str, Any]:
    """Give the settings of `certify` that the model was asked for."""
    asked = model.certificate.settings.for_certificate
    settings = {name: value for name, value in asked.items() if value not in ([], {})}
    if model.cascade:  # by name, as numbers would count the columns of one table alone
        settings["then"] = [list(source.schema.features) for source in model.cascade.sources]
    matrix = model.ranker.costs
    cost = model.certificate.tally.cost_per_case
    if cost and matrix is not None and not settings["costs"]:  # format 1 kept only the matrix
        trained = [model.classes[code] for code in model.trained]
        settings["costs"] = CostMatrix(matrix, cost.deferring_all).as_setting(trained)
    return settings
