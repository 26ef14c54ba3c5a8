"""`certify` as a scikit-learn estimator."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from traceback import walk_stack
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Bunch, check_consistent_length
from sklearn.utils.validation import check_is_fitted, column_or_1d
from threadpoolctl import threadpool_limits

from demur._core.arrays import Floats
from demur._core.files import PathLike
from demur._core.seeds import seed_from
from demur._core.serialization import NotStorableError
from demur.certify.certification import Request
from demur.certify.divide import divide
from demur.certify.provenance import settings_of
from demur.certify.race import giveaways_of, leak_in
from demur.certify.run import certify
from demur.classifiers.base import TableEstimator, read_times
from demur.errors import InputError
from demur.model.archive import read_model, write_archive
from demur.model.learners import described, description_of
from demur.model.predictor import CertifiedModel, decision_records
from demur.reports import notebook, verdict
from demur.settings.certify import CertifySettings, Promise
from demur.settings.table import FileSettings, TableSettings
from demur.tables.dataset import Dataset, own_columns
from demur.tables.folds import Labels
from demur.tables.frames import Layout, as_series, is_series
from demur.tables.parsing.case import Case
from demur.tables.parsing.settling import contradictions
from demur.tables.parsing.spelling import find_column
from demur.tables.parsing.verdicts import VERDICTS, match_verdicts, read_verdicts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from demur.service.audit.page import AuditReport


class CertifiedClassifier(TableEstimator):
    """Decides the cases that it can at a certified accuracy, and defers the others.

    Parameters
    ----------
    estimator : classifier or str, optional
        Any classifier, or a method's name. By default the best of many, by cross-validation.
    accuracy : float or dict
        The least share of accepted cases that must be right; or one for each answer that may be
        accepted.
    confidence_level : float
        One minus the greatest chance of issuing a false certificate.
    per_class : bool
        Whether to make the promise for each predicted class.
    holdout : float, optional
        The share of rows that is set aside to test the promise. Setting it asks for a hold-out.
    never : list
        Answers that always go to a person.
    most_missed : dict, optional
        By class, the greatest share of its true cases that may be accepted under another answer.
    segment : str, optional
        The column of `X` within each of whose values the promise must hold.
    value : str, optional
        The column of `X` with each case's amount. Every claim then holds by its sum as well as by
        count, and cases that are too dear to vouch for go to a person.
    evidence : {"auto", "holdout", "cross"}
        Test on a hold-out, which is exact, or cross-fit so that every row trains and tests.
        `"auto"` cross-fits small tables.
    costs : dict, optional
        `{"defer": 1, "error": 5, "errors": {true class: {answer: cost}}}`.
    given : str or list of str, optional
        The columns of `X` with someone's answers: one alone or with its confidence, several
        samples, or probabilities. The model then says which answers need no second look.
    then : list of lists of str
        Further sources, each with its columns of `X` as for `given`. They are asked in order, for
        the cases that are still open, and one certificate covers the chain.
    verdict : bool
        Whether `y` says if the `given` answer was right. The answers may then be any text, and
        `predict` gives them back. `classes_` holds "right" and "wrong".
    repeats : {"auto", "natural", "copies"}
        Whether identical rows will recur in service. Under `"auto"` the promise holds either way.
    known_in_advance : list of str
        Columns that all but settle the target, and that really are known when a case is decided.
        Any other such column brings a warning.
    not_time : list of str
        Dates that do not tell when a case came, such as a date of birth. Any other date is taken
        as the time if its later rows are clearly harder.
    mondrian : bool
        Whether to make the p-values valid within each class.
    effort : {"quick", "normal", "thorough"}
        How much the choice of a method tries. It counts work, never the clock.
    encoder : str or path, optional
        A pretrained sentence encoder for free text: a name on the Hugging Face Hub, or a folder.
        It needs the extra `text`.
    random_state : int, optional
        Draws the hold-out and the folds. It is fixed by default, because each new draw is another
        attempt, and retrying until one passes weakens the certificate.

    Attributes
    ----------
    certificate_ : Bunch
        What `certificate.json` holds, by key or attribute.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> model = CertifiedClassifier("logistic", accuracy=0.9).fit(X, y)
    >>> model.certificate_["certified"]
    True
    >>> model.decide(X[:1])[["prediction", "accepted"]]
       prediction  accepted
    0           0      True
    """

    def __init__(
        self,
        estimator: Any = None,
        accuracy: float | Mapping[Any, float] = 0.95,
        confidence_level: float = 0.9,
        per_class: bool = False,
        holdout: float | None = None,
        *,
        never: Sequence[Any] = (),
        most_missed: Mapping[Any, float] | None = None,
        segment: str | None = None,
        value: str | None = None,
        evidence: str = "auto",
        costs: Mapping[str, Any] | None = None,
        given: str | Sequence[str] | None = None,
        then: Sequence[Sequence[str]] = (),
        verdict: bool = False,
        repeats: str = "auto",
        known_in_advance: Sequence[str] = (),
        not_time: Sequence[str] = (),
        mondrian: bool = False,
        effort: str = "normal",
        encoder: PathLike | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.estimator = estimator
        self.accuracy = accuracy
        self.confidence_level = confidence_level
        self.per_class = per_class
        self.holdout = holdout
        self.never = never
        self.most_missed = most_missed
        self.segment = segment
        self.value = value
        self.evidence = evidence
        self.costs = costs
        self.given = given
        self.then = then
        self.verdict = verdict
        self.repeats = repeats
        self.known_in_advance = known_in_advance
        self.not_time = not_time
        self.mondrian = mondrian
        self.effort = effort
        self.encoder = encoder
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, time: Any = None) -> Self:
        """Choose, fit and certify. No group straddles a split, and time runs forward."""
        asked = {name: getattr(self, name) for name in Promise.model_fields}
        asked = {name: value for name, value in asked.items() if value is not None}
        method = self.estimator if isinstance(self.estimator, str) else "auto"
        encoder = os.fspath(self.encoder) if isinstance(self.encoder, os.PathLike) else self.encoder
        how = {"method": method, "effort": self.effort, "encoder": encoder}
        settings = CertifySettings.parse(asked | how)
        outcomes = _verdicts(y) if settings.verdict else y
        table, layout, labels = self._training_rows(
            X, outcomes, groups, time, allow_unlabelled=True
        )
        if settings.verdict:
            labels = self._with_both_verdicts(labels)
        cells = layout.cells(table).reset_index(drop=True)
        notices = list[str]()
        table_settings = _table_settings(cells, layout, y, groups, self.given, settings.verdict)
        names = {} if groups is None else {"group": pd.Series(groups)}
        classes = self.classes_.tolist()
        own = own_columns(list(cells), classes, table_settings.given, notices)
        roles = dict.fromkeys(cells, "feature") | own
        cases = Dataset.of(cells, labels, classes, roles, names, notices).dated(read_times(time)[1])
        own_estimator = None if isinstance(self.estimator, str) else self.estimator
        seed = seed_from(self.random_state)
        request = Request(cases, table_settings, settings, seed, layout, own_estimator)
        if _is_fitted(own_estimator):
            notices.append(
                "The estimator is already fitted, and will be refitted. To certify it as it is, "
                "pass sklearn.frozen.FrozenEstimator(estimator)."
            )
        # As in the workflow: folds share the cores, and sums keep one order.
        with threadpool_limits(1, "blas"):
            work = divide(request)
            if work.survey.time:
                notices.append(verdict.found_time(work.survey.time.name))
            shortfall = work.check()
            sources = filter(None, [work.training.table.source, *work.later])
            unknown = (own.notice(work.cases.cells, work.cases.unlabelled) for own in sources)
            giveaways = giveaways_of(work)
            for notice in filter(None, [*notices, shortfall, *unknown, leak_in(work, giveaways)]):
                warnings.warn(notice, stacklevel=2)
            if len(work.cases.classes) > len(classes):
                self.classes_ = np.array(work.cases.classes)
            return self._holding(
                replace(certify(work, giveaways), learner=description_of(own_estimator))
            )

    def predict(self, X: Any) -> np.ndarray:
        """Give a class for every row, accepted or not. Under `verdict`, give the row's answer."""
        cells = self._cells(X)
        judged = self.model_.judge(cells)
        return self.classes_[judged.prediction] if judged.answers is None else judged.answers

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the share of all answers that are right, accepted or not."""
        if not self.verdict:
            return super().score(X, y, sample_weight)
        check_consistent_length(self._cells(X), y)
        is_right = _verdicts(y).eq(True)
        return float(np.average(is_right, weights=sample_weight))

    def predict_proba(self, X: Any) -> Floats:
        """Give probabilities, rows × `classes_`, that sum to 1. They are the method's own, and are
        not certified.

        A method with p-values gives those, scaled, with its answer first. Under `costs`, `given`
        or `then`, `predict` may give another class than the most probable.
        """
        cells = self._cells(X)
        model = self.model_
        probabilities = np.zeros((len(cells), len(self.classes_)))
        assessment = model.judge(cells).assessment
        trained = model.trained
        probabilities[:, trained] = model.ranker.probabilities(assessment, len(trained))
        return probabilities

    def decide(
        self,
        X: Any,
        significance: float | None = None,
        *,
        decimal: str | None = None,
        date_order: str | None = None,
    ) -> Any:
        """The columns that `demur predict` adds; with `significance`, the prediction set too.
        For one case as a dictionary, they are a dictionary of plain values.

        No row's decision depends on the other rows. A text such as 1,234 or 01/02/2024 is read as
        `decimal` or `date_order` says, or else as in training, or else it defers its row.
        """
        check_is_fitted(self)
        settings = _cell_settings(decimal, date_order)
        if not isinstance(X, Mapping):
            cells = self._cells(X)
            for notice in contradictions(self.model_.preprocessor.all_read, cells, settings):
                warnings.warn(notice, stacklevel=2)
            return self.model_.decide(cells, settings, significance)
        case = Case(X)
        is_named = self.model_.preprocessor.layout.has_own_names and case.has_names
        cells = case if is_named else self._cells(case.to_frame())
        return decision_records(self.model_.decisions(cells, settings, significance))[0]

    def audit(
        self,
        X: Any,
        y: Any = None,
        *,
        id: str | None = None,
        time: str | None = None,
        by: str | None = None,
        observed: bool = False,
    ) -> "AuditReport":
        """Tell what `demur audit` finds. `X` holds cases, with or without their decisions.

        `y` holds their outcomes, and may have gaps. They are `observed` if they come for every
        case. `id` and `time` name columns of `X`. The result prints as sentences, and has `alarm`,
        `claims`, `moves`, `as_mapping()` and `page()`.
        """
        from demur.ledger.columns import outcome_column
        from demur.ledger.importing.inputs import ImportOptions
        from demur.service.files import Files

        cells = self._cells(X).reset_index(drop=True)
        if y is not None:
            check_consistent_length(cells, y)
            cells[outcome_column(self.model_)] = np.ravel(np.asarray(y, object))
        return Files(self.model_, [cells], options=ImportOptions(id, time, observed)).audit(by=by)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw accuracy against the share handed to a person, with the certified point."""
        check_is_fitted(self)
        return notebook.plot(self.model_.certificate, ax)

    def save(self, path: PathLike) -> None:
        """Write the model and its certificate to one file of plain data."""
        check_is_fitted(self)
        try:
            write_archive(path, self.model_)
        except NotStorableError:
            raise InputError(
                f"Cannot save a model over {self.estimator!r}: a model file holds plain data and "
                "no code, so only Demur's own estimators fit in it. Use one of those, or a "
                "method's name such as 'boosting', 'forest' or 'logistic'."
            ) from None

    def __getstate__(self) -> dict[str, Any]:
        """MLflow's flavor for scikit-learn serves `predict`, and so loses the deferrals."""
        callers = ((f.f_globals.get("__name__"), f.f_code.co_name) for f, _ in walk_stack(None))
        if ("mlflow.sklearn", "save_model") in callers:
            warnings.warn(
                "A model of mlflow.sklearn answers every row, even those that must go to a person. "
                "Use demur.mlflow.log_model, whose model gives the decisions.",
                stacklevel=2,
            )
        return super().__getstate__()

    @property
    def _repr_html_(self) -> Callable[[], str]:
        usual = super()._repr_html_  # which raises if scikit-learn is set to display text
        return partial(notebook.view, self.model_.certificate) if hasattr(self, "model_") else usual

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        html = {"text/html": self._repr_html_()} if hasattr(self, "_repr_html_") else {}
        return {"text/plain": repr(self), **html}

    def _with_both_verdicts(self, labels: Labels) -> Labels:
        """A table may show only one. An outside estimator knows them as true and false."""
        codes = np.append(match_verdicts(pd.Series(self.classes_)), -1)[labels.y]
        self.classes_ = np.array(VERDICTS, object)
        return replace(labels, y=codes, n_classes=len(VERDICTS), names=np.array([True, False]))

    def _holding(self, model: CertifiedModel) -> Self:
        self.model_ = model
        self.certificate_ = Bunch(**model.certificate.as_mapping())
        return self

    def _cells(self, X: Any) -> pd.DataFrame:
        """Named columns are matched by name, and others by position."""
        check_is_fitted(self)
        layout = self.model_.preprocessor.layout
        return layout.cells(self._checked(X, layout))


def load(path: PathLike) -> CertifiedClassifier:
    """A model from `CertifiedClassifier.save` or `demur run`. Opening it runs no code.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from tempfile import TemporaryDirectory
    >>> X, y = load_iris(return_X_y=True)
    >>> with TemporaryDirectory() as folder:
    ...     CertifiedClassifier("logistic", accuracy=0.8).fit(X, y).save(f"{folder}/model.demur")
    ...     model = load(f"{folder}/model.demur")
    >>> model.predict(X[:2]).tolist()
    [0, 0]
    """
    model = read_model(path)
    settings = settings_of(model)
    method = settings.pop("method")
    seed = model.certificate.provenance.seed
    estimator = described(model.learner) if method == "auto" else method
    loaded = CertifiedClassifier(estimator, **settings, random_state=seed)
    loaded.classes_ = np.array(model.classes)
    loaded._name_features(model.preprocessor.layout)
    if source := model.preprocessor.given:
        names = source.schema.features
        loaded.given = names[0] if len(names) == 1 else list(names)
    return loaded._holding(model)


@cache
def _cell_settings(decimal: str | None, date_order: str | None) -> FileSettings:
    return FileSettings.parse({"decimal": decimal, "date_order": date_order})


def _verdicts(y: Any) -> pd.Series:
    """Give true where the answer was right, false where wrong, and None for no verdict."""
    column = as_series(y) if is_series(y) else pd.Series(column_or_1d(np.asarray(y, object)))
    codes = read_verdicts(column.rename(column.name or "y"))
    if (codes < 0).all():
        raise InputError("y has no row with a verdict.")
    return pd.Series(np.array([True, False, None])[codes])


def _is_fitted(estimator: Any) -> bool:
    if estimator is None or isinstance(estimator, FrozenEstimator):
        return False
    return hasattr(estimator, "classes_")


def _table_settings(
    cells: pd.DataFrame, layout: Layout, y: Any, groups: Any, given: Any, is_verdict: bool
) -> TableSettings:
    """A named series lends its name, by which `demur audit` later finds that column."""
    target, group = (getattr(column, "name", None) for column in (y, groups))
    target = None if target == "" else target  # as polars leaves a series unnamed
    settings: dict[str, Any] = {
        "target": "class" if target is None else str(target),
        "group": group and str(group),
        "verdict": is_verdict,
    }
    names = [given] if isinstance(given, str | int) else given or ()
    if names:
        settings["given"] = [find_column(str(name), cells, "given") for name in names]
    if layout.flat and cells.iloc[:, 0].nunique() > len(cells) / 2:  # however short, no identifiers
        settings["text"] = list(layout.names)
    return TableSettings.parse(settings)
