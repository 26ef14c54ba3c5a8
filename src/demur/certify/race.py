"""The stage `race` learns all that the training rows can teach, whatever is promised."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Ints
from demur._core.serialization import stored
from demur.certify.certification import Certification
from demur.classifiers.fitted.given import with_score
from demur.evidence.class_list import self_made_answers
from demur.model.familiarity import Familiarity
from demur.model.profile import Profile
from demur.model.propensity import Propensity, alike_categories
from demur.model.provenance import Giveaway, Unlabelled
from demur.progress import step
from demur.race.candidates import Candidates
from demur.race.giveaways import find_giveaways, leak_notice
from demur.race.race import Race, run_race
from demur.settings.effort import EFFORTS
from demur.tables.encoding.encoded import Encoded
from demur.tables.parsing.columns import Column
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import find_column
from demur.tables.preprocessor import Preprocessor


@stored("learnt")
@dataclass(frozen=True)
class Learnt:
    """The later stages need only this and the fitted finalists, and read no training row."""

    race: Race
    preprocessor: Preprocessor
    familiarity: Familiarity
    propensity: Propensity | None
    trained: Ints
    """These classes have training rows."""
    excluded: Bools
    """These cases are deferred if they are tested, however familiar they are."""
    questions: Profile
    """An audit will ask these. No row is counted yet."""
    folded: Encoded | None
    """These are the cross-validated rows, where those are the evidence."""
    giveaways: tuple[Giveaway, ...]
    unlabelled: Unlabelled | None


def giveaways_of(work: Certification) -> tuple[Giveaway, ...]:
    named = pd.DataFrame(columns=[*work.cases.cells, *filter(None, [work.cases.column("time")])])
    known = [
        find_column(name, named, "known_in_advance") for name in work.settings.known_in_advance
    ]
    if work.table.given and work.survey.situation.is_frozen:
        return ()
    return tuple(find_giveaways(work.training, known))


def leak_in(work: Certification, giveaways: Iterable[Giveaway]) -> str | None:
    """Say why the commands must stop, if a column gives the target away."""
    return leak_notice(giveaways, [*work.training.schema.features, *work.table.given])


def race(work: Certification, giveaways: tuple[Giveaway, ...] = ()) -> Learnt:
    candidates = candidates_of(work)
    result = run_race(work.training, candidates, EFFORTS[work.settings.effort], work.scheme)
    return learnt_beside(work, result, giveaways)


def learnt_beside(
    work: Certification, result: Race, giveaways: tuple[Giveaway, ...] = ()
) -> Learnt:
    """Fit the parts of a model that are the same whichever method wins."""
    cases = work.cases
    preprocessor, encoded = work.preprocessed
    if work.sentences:  # once, for the test, the audit's profile and the explanation
        cells = cases.cells.iloc[work.division.tested]
        tested = preprocessor.schema.parse(cells, work.table, cases.conventions)
        for name in preprocessor.schema.text:
            work.sentences.remember(tested.features[name])
    schema = _with_score(preprocessor)
    unlabelled = None
    if cases.unlabelled_rows:
        unlabelled = preprocessor.transform(cases.unlabelled, work.table, cases.conventions)[0]
    familiarity = _familiarity(work, unlabelled)
    propensity = _propensity(work, unlabelled, schema)
    excluded = np.zeros(len(cases), bool)
    if preprocessor.given:
        excluded = self_made_answers(cases, preprocessor.given, work.division.sampling)
    folded = encoded.take(np.searchsorted(work.division.rest, result.rows))
    if not work.scheme.has_holdout:  # as `predict` would defer them
        cells = cases.cells.iloc[result.rows]
        _, problems = preprocessor.transform(cells, work.table, cases.conventions)
        excluded[result.rows] |= problems != ""
        if propensity:
            excluded[result.rows] |= propensity.excludes(with_score(folded))
    if not work.scheme.learns:  # these rows are tested as they are, so no fold's rule applies
        objections = familiarity.reasons(folded, preprocessor.schema.features)
        result = replace(result, familiar=~objections.any)
    scored = with_score(encoded)
    differences = None
    if propensity:
        columns = [schema.features[n] for n in np.unique(scored.source[propensity.columns])]
        differences = Unlabelled(cases.unlabelled_rows, tuple(columns))
    return Learnt(
        race=result,
        preprocessor=preprocessor,
        familiarity=familiarity,
        propensity=propensity,
        trained=work.training.trained,
        excluded=excluded,
        questions=Profile.asking(scored, schema),
        folded=None if work.scheme.is_exact else replace(folded, origin=None),
        giveaways=giveaways,
        unlabelled=differences,
    )


def candidates_of(work: Certification) -> Candidates:
    situation = work.survey.situation
    name = "given" if situation.is_frozen else work.settings.method
    method = name if work.estimator is None else work.estimator
    found = Candidates.of(
        method, work.preprocessed[1], work.training.labels, work.settings.mondrian
    )
    is_safe = work.scheme.is_exact or situation.can_cross_fit_p_values
    return found if is_safe or method != "auto" else found.without_typicalness()


def fit(work: Certification, result: Race, names: Iterable[str]) -> dict[str, Any]:
    """Fit these methods on all training rows."""
    step(f"learning from {len(work.training):,} rows")
    candidates = replace(candidates_of(work), fixed=result.choices)
    return candidates.fit(names, work.preprocessed[1], work.training.labels, work.seed)


def _with_score(preprocessor: Preprocessor) -> Schema:
    """Give the features, and then any source's score under the name of its last column."""
    given = preprocessor.given
    score = [Column(given.schema.features[-1], "number", "given")] if given else []
    return Schema((*preprocessor.schema.columns, *score))


def _familiarity(work: Certification, unlabelled: Encoded | None) -> Familiarity:
    """A frozen source did not learn from the checked rows, so the others count as much."""
    data = work.preprocessed[1]
    splits = work.training.splits()
    if work.survey.situation.is_frozen and unlabelled is not None:
        values = np.vstack([data.values, unlabelled.values])
        splits.append((np.arange(len(data)), np.arange(len(data), len(values))))
        data = replace(data, values=values, origin=None, given=None)
    return Familiarity.fit(data, splits)


def _propensity(
    work: Certification, unlabelled: Encoded | None, schema: Schema
) -> Propensity | None:
    if unlabelled is None:
        return None
    labelled = with_score(work.preprocessed[1])
    alike = alike_categories(work.cases, work.training.schema)
    odds = len(work.cases) / work.cases.unlabelled_rows
    return Propensity.fit(labelled, with_score(unlabelled), schema, alike, odds, work.seed)
