"""`demur predict`: every row of a table, with the model's decision beside it."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from demur.commands.options import file_settings, refuse_overwriting
from demur.commands.review import write_with_review
from demur.ledger.recording import Recorder, automatic_rate
from demur.model.archive import read_model
from demur.model.reasons import PROSE
from demur.progress import Progress, log
from demur.reports.verdict import percent
from demur.tables.io.raw import RawTable
from demur.tables.io.reading import iter_cells
from demur.tables.io.writing import write_decisions


def main(options: Namespace) -> int:
    refuse_overwriting(options.output, options.model, options.table)
    recorder = recorder_for(options)
    model = recorder.model
    settings = file_settings(options)
    outcomes: Counter[str] = Counter()
    progress = Progress("rows decided")

    def decided() -> Iterator[tuple[RawTable, pd.DataFrame]]:
        for chunk in model.preprocessor.chunks(options.table, settings):
            decisions = recorder.decide(chunk.cells, options.date, chunk.conventions)
            outcomes.update(decisions["reason_code"].value_counts().to_dict())
            progress.advance(len(chunk))
            yield chunk, decisions

    if options.review:
        write_with_review(model, decided(), options)
    else:
        write_decisions(decided(), options.output)
    log.info("%s", _tally(outcomes))
    return 0


def recorder_for(options: Namespace) -> Recorder:
    model = read_model(options.model)
    settings = file_settings(options)
    rate = options.spot_check
    if not model.certificate.certified:
        why = model.certificate.provenance.shortfall or ""
        log.warning(f"warning: this model is not certified, so it accepts nothing. {why}".strip())
    if rate == "auto":
        volume = options.volume or sum(map(len, iter_cells(options.table, settings, model.columns)))
        rate = automatic_rate(model.certificate, volume)
    return Recorder(model, rate, options.id, settings, options.significance)


def _tally(codes: Counter[str]) -> str:
    rows = codes.total()
    accepted = codes[""]
    counts = {
        kind: sum(count for code, count in codes.items() if PROSE[code].startswith(kind))
        for kind in ("unfamiliar", "unreadable")
    }
    odd = [f"{count:,} {kind}" for kind, count in counts.items() if count]
    return (
        f"{accepted:,} of {rows:,} rows accepted ({percent(accepted / max(rows, 1))}), "
        f"{rows - accepted:,} deferred" + (f", of which {' and '.join(odd)}." if odd else ".")
    )
