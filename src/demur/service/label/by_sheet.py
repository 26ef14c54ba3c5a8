"""A few rounds of spreadsheets give the answers."""

from itertools import count
from pathlib import Path

import pandas as pd

from demur.ledger.columns import CANNOT_TELL, column_named
from demur.ledger.ids import DECISION_ID
from demur.ledger.importing.inputs import ImportOptions, InputTable, decision_id_column
from demur.ledger.importing.outcomes import OutcomeImport
from demur.service.label.job import Job
from demur.service.label.state import State
from demur.settings.table import FileSettings
from demur.tables.io.reading import read_cells
from demur.tables.io.writing import write_decisions
from demur.tables.parsing.spelling import as_text


def exchange(job: Job, sheet: Path) -> State:
    """Take in the sheet's answers, and put the rows that are needed next in its place."""
    target = job.task.backlog.settings.target
    is_verdict = job.task.backlog.settings.verdict
    listed = None
    if sheet.exists():
        (given,) = InputTable.each_of([sheet])
        with job.database.writing() as connection, given.naming():
            importing = OutcomeImport.into(connection, ImportOptions(), target, is_verdict)
            importing.add_file(given, FileSettings())
        filled = read_cells([sheet], FileSettings(), [target]).cells
        listed = decision_id_column(filled)
        if is_verdict and (verdicts := column_named(filled, target)) is not None:
            job.note_spellings(as_text(verdicts))
    state = job.advance()
    ids = state.waiting[[DECISION_ID]]
    if listed is not None and set(listed) == set(ids[DECISION_ID]):
        return state
    if sheet.exists():  # people may have written notes in it
        names = (sheet.with_stem(f"{sheet.stem}-{number}") for number in count(1))
        sheet.rename(next(name for name in names if not name.exists()))
    if not state.is_done:
        cells = job.task.backlog.shown(state.waiting["record"].to_numpy())
        cells.insert(0, target, pd.Series(index=cells.index, dtype="str"))
        write_decisions([(cells, ids)], sheet, choices=[*state.classes, f"({CANNOT_TELL})"])
    return state
