"""`demur explain`: one row's decision, what holds it back, and the past cases most like it."""

from argparse import Namespace

import pandas as pd

from demur.certify.explaining.cells import holding_back
from demur.classifiers.neighbours.classifier import nearest_rows
from demur.commands.options import file_settings
from demur.commands.terminal import say, say_table
from demur.errors import InputError
from demur.model.archive import read_model
from demur.model.predictor import CertifiedModel, Judgement
from demur.settings.sources import Source, shown
from demur.settings.table import FileSettings
from demur.tables.io.raw import RawTable
from demur.tables.parsing.spelling import find_column, spelled

_MOST_CELLS = 5


def main(options: Namespace) -> int:
    model = read_model(options.model)
    settings = file_settings(options)
    row = _row(options.table, options.row, model, settings)
    similar = options.cases and _similar_cases(options, row, model, settings)
    decision = model.decide(row.cells, settings, conventions=row.conventions).iloc[0]
    outcome = "accepted" if decision["accepted"] else f"deferred ({decision['reason']})"
    judged = model.judge(row.cells, settings, row.conventions)
    threshold = model.needs(judged)[0]
    needs = "this model needs no minimum" if threshold < 0 else f"it must exceed {threshold:.4f}"
    say(
        f"Row {options.row}: {decision['prediction']}, {outcome}.",
        f"Reliability {decision['reliability']:.4f}" + (f"; {needs}." if threshold <= 1 else "."),
        f"Credibility {decision['credibility']:.4f}, confidence {decision['confidence']:.4f}.",
        "",
    )
    p_values = decision[model.p_columns].sort_values(ascending=False, kind="stable")
    say_table([["", "p-value"], *([name[2:], f"{p:.4f}"] for name, p in p_values.items())])
    if judged.routed and judged.routed.stages[0]:
        say("", "The first stage, whose p-values these are, was not sure enough to keep this case.")
    else:
        _say_cells(model, row.cells, judged)
    if similar:
        say("", "The most similar past cases (= is as in this row):")
        say_table(similar, text_columns=len(similar[0]))
    return 0


def _say_cells(model: CertifiedModel, row: pd.DataFrame, judged: Judgement) -> None:
    """A cell that the model objects to comes first, since no reliability makes up for it."""
    answer = model.answers(judged)[0]
    objection = judged.objections.prose[0]
    effects = {name: "defers the row" for name in model.columns if repr(name) in objection}
    for name, gain in holding_back(model, judged).items():
        effects.setdefault(name, f"+{gain:.3f}")
    if not effects:
        say("", f"No single cell holds back the answer {answer}.")
        return
    lines = [
        [name, _text(row[find_column(name, row, "a feature")].iloc[0]), effect]
        for name, effect in list(effects.items())[:_MOST_CELLS]
    ]
    say("", f"The cells that most hold back the answer {answer}:")
    say_table([["column", "cell", "gain with usual values"], *lines], text_columns=2)


def _row(table: Source, number: int, model: CertifiedModel, settings: FileSettings) -> RawTable:
    passed = 0
    for chunk in model.preprocessor.chunks(table, settings):
        if 0 <= number - passed < len(chunk):
            return chunk.with_cells(chunk.cells.iloc[[number - passed]])
        passed += len(chunk)
    raise InputError(
        f"There is no row {number}: {shown(table)} has {passed:,} data rows, counted from 0."
    )


def _similar_cases(
    options: Namespace, row: RawTable, model: CertifiedModel, settings: FileSettings
) -> list[list[str]]:
    """A column for this row and for each past case, and a line for each feature."""
    target = model.certificate.provenance.target
    features = model.preprocessor.columns
    whole = model.preprocessor.whole(options.cases, settings)
    past = whole.cells
    outcomes = past[find_column(target, past, "the outcome")]
    past = past[outcomes.notna() & (outcomes.astype(str).str.strip() != "")]
    if past.empty:
        raise InputError(f"No row of {shown(options.cases)} has an outcome in {target!r}.")
    query, _ = model.preprocessor.transform(row.cells, settings, row.conventions)
    reference, _ = model.preprocessor.transform(past, settings, whole.conventions)
    (positions,), (distances,) = nearest_rows(reference, query, min(options.count, len(past)))
    nearest = past.iloc[positions]
    lines = [
        ["", "this row", *(f"row {number}" for number in nearest.index)],
        [target, "", *map(str, outcomes[nearest.index])],
        ["distance", "", *(f"{distance:.2f}" for distance in distances)],
    ]
    for name in features:
        own, *others = (
            _text(cell)
            for cells in (row.cells, nearest)
            for cell in cells[find_column(name, cells, "a feature")]
        )
        lines.append([name, own, *("=" if other == own else other for other in others)])
    return lines


def _text(cell: object) -> str:
    return spelled(cell).strip() or "(empty)"
