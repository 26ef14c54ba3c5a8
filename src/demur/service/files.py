"""Decided files are taken into a ledger, and audits and renewals go on from there."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from demur.ledger.database import Database
from demur.ledger.importing import renewal_files
from demur.ledger.importing.decided import add_decided
from demur.ledger.importing.inputs import ImportOptions, InputTable, Table
from demur.ledger.importing.outcomes import add_outcomes
from demur.model.predictor import CertifiedModel
from demur.service.audit.page import AuditReport
from demur.service.ledger import Ledger
from demur.settings.sources import STANDARD_INPUT


@dataclass(frozen=True)
class Files:
    model: Any
    """This is the model that made the decisions, as a `Ledger` takes it."""
    decided: Sequence[Table] = ()
    outcomes: Sequence[Table] = ()
    options: ImportOptions = field(default_factory=ImportOptions)

    def audit(self, location: str | None = None, by: str | None = None) -> AuditReport:
        with _opened(location, bool(self.decided)) as ledger:
            model, counts = self._take_in(ledger, keeps_cells=location is not None)
            return ledger.audit(model, by=by).after_import(counts)

    @contextmanager
    def for_renewal(self, location: str | None = None) -> Iterator[tuple[Ledger, CertifiedModel]]:
        """Without a ledger that lasts, the rows that were used are noted in `.renewals`."""
        with _opened(location, bool(self.decided)) as ledger:
            model, _ = self._take_in(ledger, keeps_cells=True)
            try:
                yield ledger, model
            finally:
                if location is None:
                    with ledger.database.reading() as connection:
                        renewal_files.write_back(connection, self._folders)

    @property
    def _folders(self) -> list[Path]:
        files = (self.model, *self.decided)
        return renewal_files.folders_beside(
            f for f in files if isinstance(f, str | os.PathLike) and f != STANDARD_INPUT
        )

    def _take_in(self, ledger: Ledger, keeps_cells: bool) -> tuple[CertifiedModel, Counter[str]]:
        """Take in all files or none."""
        if not self.decided and not self.outcomes:
            return ledger.model(self.model), Counter()
        model = ledger.deciding(self.model)
        with ledger.database.writing() as connection:
            inputs = InputTable.each_of(self.decided)
            counts = add_decided(connection, model, inputs, self.options, keeps_cells)
            counts += add_outcomes(
                connection, model, InputTable.each_of(self.outcomes), self.options
            )
            renewal_files.take_in(connection, self._folders)
        return model, counts


@contextmanager
def _opened(location: str | None, create: bool) -> Iterator[Ledger]:
    with ExitStack() as stack:
        if location is None:
            folder = stack.enter_context(TemporaryDirectory())
            database = Database(Path(folder, "ledger.db"), is_lasting=False)
            yield stack.enter_context(Ledger(database))
        else:
            yield stack.enter_context(Ledger(location, create))
