"""A new table may speak against the model that stays in force."""

from typing import Any

import numpy as np

from demur._core.files import PathLike, read_json
from demur.certify.attempts import rows_of
from demur.errors import InputError
from demur.evidence.evidence import Evidence
from demur.evidence.sampling import Sampling
from demur.methods.prepare import load_prepared_dataset
from demur.model.archive import read_model
from demur.model.certificate import Certificate
from demur.rejection.martingales import alarm_level
from demur.service.audit.verdicts import BROKEN, claims_made
from demur.settings.table import TableSettings
from demur.tables.parsing.classes import match_classes
from demur.tables.records import keys_of


def check_on_unseen_rows(
    model_path: PathLike, cases_path: PathLike, table_path: PathLike
) -> dict[str, Any]:
    """Give the number of `unseen` cases, and the verdict on those; or the `obstacle` to one.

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
        rows = np.flatnonzero(~np.isin(keys_of(records.contents, provenance.target), seen))
        conventions = model.preprocessor.conventions_in(cases.arriving, cases.conventions)
        judged = model.judge(cases.arriving.iloc[rows], settings, conventions)
    except InputError as error:
        return {"obstacle": str(error)}
    codes = match_classes(list(cases.classes), list(map(str, model.classes)))
    sampling = Sampling.of(records, cases.traits, provenance.repeats, provenance.seed).take(rows)
    evidence = judged.evidence(codes[cases.labels.y[rows]], sampling)
    return verdict_on(evidence, model.certificate) | {"unseen": len(rows) if len(seen) else None}


def verdict_on(evidence: Evidence, certificate: Certificate) -> dict[str, Any]:
    """Take one look at a fixed sample. The `rows` are those accepted, whatever the claims."""
    accepted = evidence.accepted(certificate.thresholds)
    claims = claims_made(certificate)
    level = alarm_level(len(claims))
    broken = [
        n for n, provenance in claims.items() if evidence.refutes(provenance.claim, accepted, level)
    ]
    rows, wrong = evidence.by_case(accepted).count(accepted, accepted & ~evidence.correct)
    status = BROKEN if broken else "not broken"
    return {"status": status, "broken_claims": broken, "rows": rows, "wrong": wrong}
