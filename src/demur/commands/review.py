"""`demur predict --review`: a second file, with only the rows that need a person."""

import pickle
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import pandas as pd

from demur.commands.options import file_settings, refuse_overwriting
from demur.errors import InputError
from demur.model.predictor import CertifiedModel
from demur.progress import log
from demur.service.ledger import outcome_column
from demur.service.sheet import review_rows
from demur.settings.table import FileSettings
from demur.tables.io.raw import RawTable
from demur.tables.io.reading import iter_cells
from demur.tables.io.writing import write_decisions
from demur.tables.parsing.spelling import Distinct, find_column

Chunks = Iterator[tuple[RawTable, pd.DataFrame]]


def write_with_review(model: CertifiedModel, chunks: Chunks, options: Namespace) -> None:
    """The sheet's rows wait on disk until the decisions are written, so memory stays constant."""
    sheet = options.review
    target = outcome_column(model)
    sizes = list[int]()
    refuse_overwriting(sheet, options.model, options.table)
    if options.output and Path(options.output).resolve() == Path(sheet).resolve():
        raise InputError(f"--output and --review both name {sheet!r}. Name two files.")
    if Path(sheet).is_file() and _holds_outcomes(sheet, target):
        raise InputError(f"{sheet!r} already holds outcomes in {target!r}. Name another file.")

    with TemporaryFile() as waiting:

        def noted() -> Chunks:
            for chunk in chunks:
                rows = review_rows(model, *chunk, file_settings(options))
                pickle.dump(rows, waiting)
                sizes.append(len(rows[0]))
                yield chunk

        def for_review() -> Chunks:  # it starts once the sheet's name is known to be good
            write_decisions(noted(), options.output)
            waiting.seek(0)
            yield from (pickle.load(waiting) for _ in sizes)

        write_decisions(for_review(), sheet)
    log.info("%s row(s) to review are in %s. Fill in %r.", f"{sum(sizes):,}", sheet, target)


def _holds_outcomes(sheet: str, target: str) -> bool:
    """Tell whether it holds outcomes, as a sheet does on which a person has worked."""
    with suppress(InputError):
        for chunk in iter_cells(sheet, FileSettings(), [target]):
            outcomes = Distinct.of(chunk.cells[find_column(target, chunk.cells, "the outcome")])
            if not outcomes.gaps[outcomes.codes].all():
                return True
    return False
