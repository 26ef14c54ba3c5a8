"""`demur predict` writes every row of a table, with the model's decision beside it."""

import datetime
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from demur._core.threads import one_ahead
from demur.commands.options import file_settings
from demur.commands.outputs import check_holds_no_work, refuse_overwriting
from demur.errors import InputError
from demur.ledger.columns import case_columns, column_named, outcome_column
from demur.ledger.deciding import Decider, automatic_rate
from demur.ledger.ids import DECISION_ID
from demur.model.archive import read_model
from demur.model.predictor import CertifiedModel, decision_frame
from demur.model.reasons import ASK_NEXT, PROSE
from demur.progress import Progress, log
from demur.reports.verdict import percent
from demur.service.sheet import Chunks, write_with_sheet
from demur.settings.sources import Query
from demur.tables.io.places import lasting_name
from demur.tables.io.raw import RawTable
from demur.tables.io.reading import iter_cells
from demur.tables.io.writing import write_decisions

Decided = Iterator[tuple[RawTable, dict[str, np.ndarray]]]


def main(options: Namespace) -> int:
    if options.model is None and not options.ledger:
        raise InputError("Name the model and the table: demur predict MODEL TABLE")
    inputs = options.model, options.table, options.ledger
    refuse_overwriting(options.output, *inputs)
    refuse_overwriting(options.review, *inputs)
    if (
        options.output
        and options.review
        and Path(options.output).resolve() == Path(options.review).resolve()
    ):
        raise InputError(f"--output and --review both name {options.review!r}. Name two files.")
    codes: Counter[str] = Counter()
    with (_with_ledger if options.ledger else _without_ledger)(options) as (model, decided):
        chunks = _as_frames(model, decided, options, codes)
        if options.review:
            rows = write_with_sheet(model, chunks, options.output, options.review)
            log.info(
                "Rows to review in %s: %s. Fill in %r.",
                options.review,
                f"{rows:,}",
                outcome_column(model),
            )
        else:
            write_decisions(chunks, options.output)
    log.info("%s", _tally(codes))
    return 0


def decider_for(model: CertifiedModel, options: Namespace) -> Decider:
    settings = file_settings(options)
    rate = options.spot_check
    if not model.certificate.certified:
        why = model.certificate.provenance.shortfall or ""
        log.warning(f"warning: this model is not certified, so it accepts nothing. {why}".strip())
    if rate == "auto":
        volume = options.volume or sum(map(len, iter_cells(options.table, settings, model.columns)))
        rate = automatic_rate(model.certificate, volume)
    return Decider(model, rate, options.id, settings, options.significance)


@contextmanager
def _without_ledger(options: Namespace) -> Iterator[tuple[CertifiedModel, Decided]]:
    model = read_model(options.model)
    _check_outputs(model, options)
    decider = decider_for(model, options)

    def decide(chunk: RawTable) -> dict[str, np.ndarray]:
        decisions = decider.decisions(chunk.cells, chunk.conventions)
        if options.review:  # by which the sheet finds its way back
            decisions[DECISION_ID] = decider.ids(
                chunk, f"{options.date} {chunk.cells.index[:1].tolist()}"
            )
        return decisions

    chunks = _chunks(model, options)
    yield model, ((chunk, decide(chunk)) for chunk in chunks)


@contextmanager
def _with_ledger(options: Namespace) -> Iterator[tuple[CertifiedModel, Decided]]:
    from demur.ledger.bulk import now  # SQLAlchemy takes long to import
    from demur.ledger.models import id_in_force
    from demur.ledger.recording import Recorder, Uncommitted
    from demur.service.ledger import Ledger

    with Ledger(options.ledger, create=Path(options.model or "").is_file()) as ledger:
        model = ledger.deciding(options.model)
        _check_outputs(model, options)
        recorder = Recorder(
            ledger.database, decider_for(model, options), lasting_name(options.table)
        )
        moment = datetime.datetime.fromisoformat(options.date) if options.date else now()

        def decide(chunk: RawTable) -> tuple[RawTable, Uncommitted]:
            """A run that is repeated on the same day, as after a crash, records nothing twice."""
            salt = f"{moment:%F} {chunk.cells.index[:1].tolist()}"
            return chunk, recorder.decide(chunk, salt, moment)

        chunks = _chunks(model, options)
        uncommitted = one_ahead(map(decide, chunks))
        yield model, one_ahead((chunk, recorder.commit(own)) for chunk, own in uncommitted)
        with ledger.database.reading() as connection:
            in_force = id_in_force(connection)
    if recorder.repeats:
        log.info(
            "Rows that the ledger already had, and that keep their decision_id: %s.",
            f"{recorder.repeats:,}",
        )
    if in_force != model.model_id:
        log.info(
            "Audits are about the model in force, %s. To change that, promote %s.",
            in_force,
            model.model_id,
        )
    if options.spot_check is None:
        log.info("Without --spot-check, only observed outcomes can show that the promise is kept.")


def _chunks(model: CertifiedModel, options: Namespace) -> Iterator[RawTable]:
    """A `decision_id` depends on its row's place, which must not be left to a database."""
    table = options.table
    has_ids = bool(options.ledger or options.review)
    is_ordered = has_ids and isinstance(table, Query) and not table.states_order
    return model.preprocessor.chunks(table, file_settings(options), is_ordered)


def _check_outputs(model: CertifiedModel, options: Namespace) -> None:
    check_holds_no_work(
        options.output, outcome_column(model), options.table, file_settings(options)
    )
    check_holds_no_work(options.review, outcome_column(model))


def _as_frames(
    model: CertifiedModel, decided: Decided, options: Namespace, codes: Counter[str]
) -> Chunks:
    progress = Progress("rows decided")
    for chunk, columns in decided:
        if options.date:
            columns["decided_at"] = np.full(len(chunk), options.date, object)
        decisions = decision_frame(columns, chunk.cells.index)
        codes.update(decisions["reason_code"].value_counts().to_dict())
        progress.advance(len(chunk))
        yield _without_decisions(model, chunk) if model.cascade else chunk, decisions


def _without_decisions(model: CertifiedModel, chunk: RawTable) -> RawTable:
    """A cascade's cases come back with their earlier decisions, which the new ones replace."""
    outcomes = column_named(chunk.cells, outcome_column(model))
    kept = {*case_columns(model, chunk.cells), None if outcomes is None else outcomes.name}
    return replace(chunk, cells=chunk.cells[[name for name in chunk.cells if name in kept]])


def _tally(codes: Counter[str]) -> str:
    rows = codes.total()
    accepted = codes[""]
    counts = {
        kind: sum(count for code, count in codes.items() if PROSE[code].startswith(kind))
        for kind in ("unfamiliar", "unreadable")
    }
    odd = [f"{count:,} {kind}" for kind, count in counts.items() if count]
    waiting = codes[ASK_NEXT]
    words = (
        f"{accepted:,} of {rows:,} rows accepted ({percent(accepted / max(rows, 1))}), "
        f"{rows - accepted - waiting:,} deferred"
    )
    words += f", of which {' and '.join(odd)}." if odd else "."
    if waiting:
        words += (
            f" The other {waiting:,} have the reason_code {ASK_NEXT}: fill in the next source's "
            "answers, and decide them again."
        )
    return words
