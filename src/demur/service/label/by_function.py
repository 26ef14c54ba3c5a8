"""A function gives the answers. It may stand for a person, or for an expensive model."""

import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
import pandas as pd

from demur._core.files import PathLike
from demur._core.seeds import seed_from
from demur.errors import InputError
from demur.ledger import labelling
from demur.ledger.bulk import now
from demur.ledger.columns import CANNOT_TELL
from demur.ledger.database import Database
from demur.ledger.models import user_name
from demur.ledger.outcomes import CLASS, add_new_classes, enter_outcomes, known_classes
from demur.service.label.backlog import Backlog
from demur.service.label.job import Job
from demur.service.label.result import Labelling
from demur.service.label.task import Task
from demur.settings.label import LabelSettings
from demur.settings.table import TableSettings
from demur.tables.frames import Layout
from demur.tables.io.raw import RawTable
from demur.tables.parsing.classes import match_classes
from demur.tables.parsing.spelling import as_text, spelled
from demur.tables.parsing.verdicts import named_verdicts, spellings_in

_ROWS_OF_A_CALL = 200
_TARGET = "demur_label"


def label(
    X: Any,
    ask: Callable[[Any], Any],
    accuracy: float | None = None,
    *,
    most_missed: Mapping[Any, float] | None = None,
    given: str | Sequence[str] = (),
    verdict: bool = False,
    y: Any = None,
    classes: Sequence[Any] = (),
    id: str | None = None,
    confidence_level: float = 0.9,
    repeats: str = "auto",
    ledger: PathLike | None = None,
    random_state: int | None = 0,
) -> Labelling:
    """Label every row of `X` at a stated accuracy, and `ask` for as few as possible.

    The result has `labels`, `checked`, `labelled_by` and `fair_sample`, each aligned with `X`. It
    also has the `certificate`, and gives a report with `page()`.

    If `ask` raises an error, that gets the result so far as `labelling`. The answers stay in a
    ledger, which the error names, and a call with that `ledger` goes on from there.

    Parameters
    ----------
    X : table, or a list of texts
    ask : callable
        It gets up to 200 rows of `X`, as a pandas object under their own index. It returns their
        classes, with a missing value where it cannot tell.
    accuracy : float
        The least share of all labels that must be right. Without any other claim it is 0.95.
    most_missed : dict
        By class, the greatest share of its true rows that may end with another label.
    given : str or list of str
        The columns with someone's answers, as for `CertifiedClassifier`.
    verdict : bool
        Whether `ask` says if each `given` answer, which may be any text, is right. An answer that
        nobody reads is labelled right.
    y : array-like
        The labels that people have already given, with a missing value for each other row.
    classes : list
        The classes, where the given columns do not show them. `ask` may always add one.
    id : str
        A column that only names a case.
    repeats : {"auto", "natural"}
        Under `natural`, identical rows are different cases and are not asked just once.
    ledger : path or str
        Where the answers are kept. By default that is a temporary file.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> X, y = load_digits(return_X_y=True, as_frame=True)
    >>> result = label(X, lambda rows: y[rows.index], accuracy=0.9)
    >>> result.certificate["certified"], bool(result.checked.mean() < 0.4)
    (True, True)
    """
    layout = Layout.of(X)
    cells = layout.cells(X)
    rows = cells.iloc[:, 0] if layout.flat else cells
    rows = X if isinstance(X, pd.Series | pd.DataFrame) else rows
    known = pd.Series([] if y is None else list(y), dtype=object)
    if y is not None and len(known) != len(cells):
        raise InputError(f"X has {len(cells):,} rows, but y has {len(known):,} labels.")
    caps = {spelled(name): share for name, share in (most_missed or {}).items()}
    claims = {"accuracy": accuracy, "most_missed": caps, "confidence_level": confidence_level}
    promise = LabelSettings.parse(claims | {"repeats": repeats, "seed": seed_from(random_state)})
    texts = list(layout.names) if layout.flat and not pd.api.types.is_numeric_dtype(rows) else []
    columns = {"target": _TARGET, "given": given, "id": id, "text": texts}
    settings = TableSettings.parse(columns | {"verdict": verdict})
    table = RawTable(cells.reset_index(drop=True).assign(**{_TARGET: known}))
    task = Task(Backlog.of(table, settings, promise), promise, list(map(spelled, classes)))
    task.check()
    answers = task.backlog.given_answers
    values = [
        *([] if answers is None else answers.unique()),
        *(most_missed or {}),
        *known,
        *classes,
    ]

    location = ledger or Path(mkdtemp(prefix="demur-"), "labelling.db")
    with closing(Database(location)) as database:
        job = Job(task, database)
        job.begin()
        _enter(job, pd.DataFrame(), values)
        try:
            _work(job, rows, ask)
        except BaseException as error:
            error.labelling = _result(job, rows.index)  # type: ignore[attr-defined]
            error.add_note(f"The answers so far are kept. Go on with ledger={database.name!r}.")
            raise
        result = _result(job, rows.index)
    if not ledger:
        shutil.rmtree(Path(location).parent)
    return result


def _work(job: Job, rows: pd.Series | pd.DataFrame, ask: Callable[[Any], Any]) -> None:
    while not (state := job.advance(most=max(_ROWS_OF_A_CALL, len(rows) // 100))).is_done:
        for start in range(0, len(state.waiting), _ROWS_OF_A_CALL):
            waiting = state.waiting.iloc[start : start + _ROWS_OF_A_CALL]
            asked = rows.iloc[job.task.backlog.first_rows[waiting["record"]]]
            _enter(job, waiting, _in_order(ask(asked.copy()), asked.index))


def _in_order(answers: Any, index: pd.Index) -> list[Any]:
    if isinstance(answers, Mapping):
        answers = pd.Series(answers, dtype=object)
    if isinstance(answers, str) or np.ndim(answers) != 1 or len(answers) != len(index):
        raise InputError(f"ask must return one class for each of the {len(index)} rows it gets.")
    if isinstance(answers, pd.Series) and index.is_unique and set(answers.index) == set(index):
        answers = answers.loc[index]
    return list(answers)


def _enter(job: Job, waiting: pd.DataFrame, values: list[Any]) -> None:
    """Note how the caller writes each class, and enter the answers for any `waiting` records."""
    column = pd.Series(values, dtype=object, name="the answers of ask")
    is_verdict = job.task.backlog.settings.verdict
    names = named_verdicts(column) if is_verdict else as_text(column)
    with job.database.writing() as connection:
        if len(waiting):
            add_new_classes(connection, names.unique())
        classes = known_classes(connection)
        codes = match_classes(names, classes)
        seen = {
            classes[code]: value for code, value in zip(codes, values, strict=True) if code >= 0
        }
        own = spellings_in(column) if is_verdict else _plain(seen.items())
        class_values = labelling.noted(connection, "class_values") | own
        labelling.note(connection, class_values=class_values)
        if len(waiting):
            given = {
                "decision": waiting["number"].to_numpy(),
                "kind": np.where(codes >= 0, CLASS, CANNOT_TELL),
                "outcome": np.array([*classes, None], object)[codes.clip(-1)],
            }
            who = {"observed": False, "given_by": user_name(), "given_at": now()}
            enter_outcomes(connection, pd.DataFrame(given | who))


def _plain(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    values = {
        name: value.item() if isinstance(value, np.generic) else value for name, value in pairs
    }
    return {name: own if isinstance(own, int | float) else name for name, own in values.items()}


def _result(job: Job, index: pd.Index) -> Labelling:
    found = Labelling.of(job, job.state())
    class_values = job.spellings()
    labels = found.labels.map(lambda name: class_values.get(name, name))
    return Labelling(
        labels.rename("label").set_axis(index),
        found.checked.set_axis(index),
        found.labelled_by.set_axis(index),
        found.fair_sample.set_axis(index),
        found.certificate | {"target": "label"},
    )
