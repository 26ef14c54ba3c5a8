"""Whether a new table speaks against the model that stays in force."""

from typing import Any

import numpy as np

from demur._core.files import PathLike, read_json
from demur.certified.evidence.sampling import Sampling
from demur.certified.monitoring.audit import BROKEN, verdicts
from demur.certified.storage.archive import read_model
from demur.certified.storage.attempts import rows_of
from demur.errors import InputError
from demur.methods.prepare import load_prepared_dataset
from demur.settings.table import TableSettings
from demur.tables.parsing.classes import match_classes


def check_on_unseen_rows(
    model_path: PathLike, cases_path: PathLike, table_path: PathLike
) -> dict[str, Any]:
    """The number of `unseen` cases, and the audit's verdict on those; or the `obstacle` to one.

    Where the ledger lacks the model's own table, `unseen` is None and all cases are judged.
    """
    cases = load_prepared_dataset(cases_path, table_path)
    settings = TableSettings(**read_json(table_path)["settings"])
    try:
        model = read_model(model_path)
        provenance = model.certificate.provenance
        if provenance.target != cases.column("target"):
            raise InputError(f"It predicts another column, {provenance.target!r}.")
        records = cases.records(settings, model.preprocessor.schema)
        seen = rows_of(provenance.table)
        rows = np.flatnonzero(~np.isin(records.keys(provenance.target), seen))
        judged = model.judge(cases.cells.iloc[rows], settings)
    except InputError as error:
        return {"obstacle": str(error)}
    codes = match_classes(list(cases.classes), list(map(str, model.classes)))
    sampling = Sampling.of(records, cases.traits, provenance.repeats, provenance.seed).take(rows)
    found = verdicts(model, judged.evidence(codes[cases.labels.y[rows]], sampling))
    worst = min((v for v in found if v["promised"]), key=lambda v: v["status"] != BROKEN)
    return worst | {"unseen": len(rows) if len(seen) else None}
