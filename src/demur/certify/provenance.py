"""What a certificate records of how its model was made."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from demur import __version__
from demur._core.serialization import parts_of
from demur.classifiers.fitted.given import with_score
from demur.classifiers.fitted.pseudo_fisher import PseudoFisher
from demur.classifiers.neighbours.search import Reference
from demur.model.certificate import Provenance
from demur.model.costs import CostMatrix
from demur.model.predictor import CertifiedModel, Predictor
from demur.race.plan import Plan
from demur.settings.table import FileSettings

if TYPE_CHECKING:
    from demur.certify.certification import Certification


def provenance_of(
    work: "Certification", predictor: Predictor, plan: Plan, history: Any
) -> Provenance:
    cases, training, sampling = work.cases, work.training, work.division.sampling
    given, unlabelled, scheme = work.preprocessor.given, None, work.scheme
    if propensity := predictor.propensity:
        sources = np.unique(with_score(work.encoded).source[propensity.columns])
        columns = [work.schema_with_score.features[feature] for feature in sources]
        unlabelled = {"rows": cases.unlabelled_rows, "columns": columns}
    reading = work.table.model_dump(include=set(FileSettings.model_fields), exclude_none=True)
    return Provenance(
        method=plan.method,
        score=plan.ranker.score,
        target=cases.column("target") or work.table.target,
        group=cases.column("group") or work.table.group,
        id=cases.column("id"),
        time=cases.column("time"),
        is_time_found=work.found_time is not None,
        given=given.schema.features if given else (),
        columns=tuple(
            {"name": column.name, "kind": column.kind, "reason": column.reason}
            for column in training.schema.columns
        ),
        giveaways=tuple(work.giveaways),
        evidence=scheme.name,
        holdout=work.division.share,
        segments=predictor.segments.names if predictor.segments else (),
        telling_texts=work.preprocessor.telling_texts,
        encoder=asdict(work.sentences) if work.sentences else None,
        unit=work.division.unit,
        training_rows=len(training) if scheme.learns else 0,
        repeated_records=int((~sampling.is_original).sum()),
        repeats=sampling.repeats,
        unlabelled=unlabelled,
        holds_training_rows=any(
            isinstance(part, Reference | PseudoFisher) for part in parts_of(predictor.classifier)
        ),
        shortfall=scheme.shortfall(work.division, work.settings),
        seed=work.seed,
        demur_version=__version__,
        **{"reading": reading or None} | history,
    )


def settings_of(model: CertifiedModel) -> dict[str, Any]:
    """Those of `certify` that the model was asked for."""
    asked = model.certificate.as_mapping()["settings"]
    settings = {name: value for name, value in asked.items() if value not in ([], {})}
    if not settings.get("costs") and model.ranker.costs is not None:  # format 1 kept the matrix
        trained = [model.classes[code] for code in model.trained]
        deferring = (model.certificate.tally.cost_per_case or {})["deferring_all"]
        settings["costs"] = CostMatrix(model.ranker.costs, deferring).as_setting(trained)
    return settings
