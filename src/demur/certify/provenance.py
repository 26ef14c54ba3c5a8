"""What a certificate records of how its model was made."""

from dataclasses import asdict
from typing import Any

from demur import __version__
from demur._core.serialization import parts_of
from demur.certify.certification import Certification
from demur.certify.race import Learnt
from demur.classifiers.fitted.pseudo_fisher import PseudoFisher
from demur.classifiers.neighbours.search import Reference
from demur.model.certificate import Provenance, Row
from demur.model.costs import CostMatrix
from demur.model.predictor import CertifiedModel, Predictor
from demur.race.plan import Plan
from demur.settings.table import FileSettings


def provenance_of(
    work: Certification, learnt: Learnt, predictor: Predictor, plan: Plan, history: Row
) -> Provenance:
    cases = work.cases
    division = work.division
    preprocessor = learnt.preprocessor
    file_settings = work.table.model_dump(include=set(FileSettings.model_fields), exclude_none=True)
    origin: Row = {"reading": file_settings or None} | history
    return Provenance(
        method=plan.method,
        score=plan.ranker.score,
        target=cases.column("target") or work.table.target,
        group=cases.column("group") or work.table.group,
        id=cases.column("id"),
        time=cases.column("time"),
        is_time_found=work.survey.time is not None,
        given=preprocessor.given.schema.features if preprocessor.given else (),
        columns=tuple(
            {"name": column.name, "kind": column.kind, "reason": column.reason}
            for column in preprocessor.schema.columns
        ),
        giveaways=learnt.giveaways,
        evidence=work.scheme.evidence,
        holdout=division.share,
        segments=predictor.segments.names if predictor.segments else (),
        telling_texts=preprocessor.telling_texts,
        encoder=asdict(work.sentences) if work.sentences else None,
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
    asked = model.certificate.as_mapping()["settings"]
    settings = {name: value for name, value in asked.items() if value not in ([], {})}
    if not settings.get("costs") and model.ranker.costs is not None:  # format 1 kept the matrix
        trained = [model.classes[code] for code in model.trained]
        deferring = (model.certificate.tally.cost_per_case or {})["deferring_all"]
        settings["costs"] = CostMatrix(model.ranker.costs, deferring).as_setting(trained)
    return settings
