"""The ledger's verbs are the same in Python, in the commands, in the workflow and on the server."""

import datetime
import os
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sqlalchemy import Connection

from demur._core.files import PathLike
from demur.errors import InputError
from demur.ledger import cells, models
from demur.ledger.database import Database
from demur.ledger.deciding import Decider
from demur.ledger.importing.inputs import ImportOptions, InputTable, Table
from demur.ledger.importing.outcomes import add_outcomes
from demur.ledger.recording import Recorder
from demur.model.archive import read_model
from demur.model.predictor import CertifiedModel, decision_frame, decision_records
from demur.service.audit.audit import audit
from demur.service.audit.page import AuditReport
from demur.settings.sources import with_queries
from demur.settings.table import FileSettings
from demur.tables.io.raw import RawTable
from demur.tables.parsing.case import Case

if TYPE_CHECKING:
    from demur.service.renew.renewed import Renewed

Tables = Table | Sequence[Table]


class Ledger:
    """The record of a model in service: each decision, each outcome, and the model in force.

    Wherever a method takes a `model`, that is a fitted `CertifiedClassifier`, a model file, or the
    id of a model in the ledger. By default it is the one in force.

    Parameters
    ----------
    location : path or str
        A file, for SQLite, or a URL such as `postgresql://user@host/database`.
    create : bool
        Whether to begin a ledger where there is none.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn.datasets import load_breast_cancer
    >>> from demur import CertifiedClassifier
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> model = CertifiedClassifier("logistic", accuracy=0.9).fit(X[::2], y[::2])
    >>> with TemporaryDirectory() as folder, Ledger(f"{folder}/ledger.db") as ledger:
    ...     decided = ledger.decide(X[1::2], model, spot_check=1)
    ...     counts = ledger.add_outcomes(decided.assign(outcome=y))
    ...     audit = ledger.audit()
    >>> counts["added"], audit.alarm
    (284, False)
    """

    def __init__(self, location: PathLike | Database, create: bool = True) -> None:
        self.database = location if isinstance(location, Database) else Database(location, create)
        self.models = models.Models(keeps_files=self.database.is_lasting)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def decide(
        self,
        X: Any,
        model: Any = None,
        *,
        spot_check: float | None = None,
        id: str | None = None,
        date: datetime.date | str | None = None,
        significance: float | None = None,
        random_state: int | None = None,
    ) -> Any:
        """Decide and record a table, or one case as a dictionary, as `demur predict --ledger` does.

        Under one `random_state`, the same rows are the same decisions, and are recorded once.
        """
        if spot_check is not None and not 0 <= spot_check <= 1:
            raise InputError(f"spot_check is a share from 0 to 1, but it is {spot_check!r}.")
        certified = self.deciding(model)
        is_one_case = isinstance(X, Mapping)
        table = certified.preprocessor.layout.cells(Case(X).to_frame() if is_one_case else X)
        decider = Decider(certified, spot_check, id, significance=significance)
        salt = secrets.token_hex() if random_state is None else f"{random_state} {date}"
        recorder = Recorder(self.database, decider, "Python")
        moment = _moment(date) if date else None
        decisions = recorder.commit(recorder.decide(RawTable(table), salt, moment))
        return (
            decision_records(decisions)[0]
            if is_one_case
            else decision_frame(decisions, table.index)
        )

    def add_outcomes(
        self,
        outcomes: Tables,
        *,
        id: str | None = None,
        observed: bool = False,
        new_classes: Sequence[str] = (),
        skip_unmatched: bool = False,
        given_by: str | None = None,
        query: str | None = None,
        **settings: Any,
    ) -> Counter[str]:
        """Take in frames or tables as `demur outcomes` does, all or none, and give the counts."""
        reading = FileSettings.parse(settings)
        options = ImportOptions(id, None, observed, new_classes, skip_unmatched, given_by, reading)
        inputs = InputTable.each_of(_listed(outcomes, query))
        with self.database.writing() as connection:
            model = self.models.in_force(connection)
            return add_outcomes(connection, model, inputs, options)

    def audit(self, model: Any = None, *, by: str | None = None) -> AuditReport:
        """Tell whether the promise is kept and the data has moved, as `demur audit` does."""
        certified = self.model(model)
        with self.database.reading() as connection:
            return AuditReport.of(audit(connection, certified, by))

    def renew(
        self,
        past: Tables,
        model: Any = None,
        *,
        output: PathLike | None = None,
        force: bool = False,
        id: str | None = None,
        query: str | None = None,
        **settings: Any,
    ) -> "Renewed":
        """Make a new model as `demur renew` does. The result's `model_id` is None if it made none.

        The model is kept in the ledger, and written to any `output`: a new file, or a folder.
        """
        from demur.service.renew.renewal import Renewal  # which loads scikit-learn
        from demur.service.renew.renewed import check_writable, conclude

        path = check_writable(output) if output else None
        certified = self.model(model)
        with self.database.reading() as connection:
            renewal = Renewal.of(
                connection, certified, _listed(past, query), id, FileSettings.parse(settings)
            )
        return conclude(renewal, self.database, self.models, path, force)

    def promote(self, model: Any) -> str:
        """Put a model in force, or go back to an earlier one, and give its id."""
        with self.database.writing() as connection:
            model_id = self._model(connection, model).model_id
            models.promote(connection, model_id)
        return model_id

    def erase(self, cases: Sequence[Any] = (), *, before: datetime.date | str | None = None) -> int:
        """Erase the cells of these cases or decisions, and of all before a day. Count them."""
        with self.database.writing() as connection:
            erased = cells.erase_cases(connection, [cases] if isinstance(cases, str) else cases)
            erased += cells.erase_before(connection, _moment(before)) if before else 0
        self.database.flush()
        return erased

    def model(self, model: Any = None) -> CertifiedModel:
        """Give a model under the id that it has here. One that is new to the ledger is added."""
        with self.database.reading() if _is_id(model) else self.database.writing() as connection:
            return self._model(connection, model)

    def deciding(self, model: Any = None) -> CertifiedModel:
        """Work as `model` does, but put the model in force if none is."""
        with self.database.writing() as connection:
            certified = self._model(connection, model)
            if models.id_in_force(connection) is None:
                models.promote(connection, certified.model_id)
        return certified

    def _model(self, connection: Connection, model: Any) -> CertifiedModel:
        if model is None:
            return self.models.in_force(connection)
        if _is_id(model):
            return self.models.get(connection, os.fspath(model))
        if isinstance(model, str | os.PathLike):
            model = read_model(model)
        if not isinstance(certified := getattr(model, "model_", model), CertifiedModel):
            raise InputError(
                "A model is a fitted CertifiedClassifier, a model file, or a model's id."
            )
        return self.models.add(connection, certified)


def _is_id(model: Any) -> bool:
    return model is None or (isinstance(model, str | os.PathLike) and not Path(model).exists())


def _listed(tables: Tables, query: str | None) -> list[Table]:
    return with_queries(tables if isinstance(tables, list | tuple) else [tables], query)


def _moment(date: datetime.date | str) -> datetime.datetime:
    try:
        moment = datetime.datetime.fromisoformat(str(date))
    except ValueError:
        raise InputError(f"{date!r} is not a day such as 2026-01-31.") from None
    return moment.astimezone(datetime.UTC).replace(tzinfo=None) if moment.tzinfo else moment
