"""Audits and renewals read the decisions with their latest outcomes."""

import numpy as np
import pandas as pd
from sqlalchemy import ColumnElement, Connection, func, select

from demur._core.arrays import Ints
from demur.ledger.batches import PLAIN_CASES, RECORDED
from demur.ledger.bulk import frames
from demur.ledger.columns import NONE_OF_THESE
from demur.ledger.ids import exact_hashes
from demur.ledger.outcomes import WITHDRAWN
from demur.ledger.schema import WITH_OUTCOMES, decisions, outcomes
from demur.model.predictor import CertifiedModel
from demur.tables.parsing.classes import match_classes
from demur.tables.parsing.spelling import MISSING, UNKNOWN
from demur.tables.records import salted

_ENTRIES = select(
    *decisions.c["number", "batch", "decided_at", "position", "case_id", "prediction"],
    *decisions.c["accepted", "in_sample", "segment", "value", "contents"],
    func.coalesce(decisions.c.unit, 0).label("unit"),
    *outcomes.c["kind", "outcome", "observed"],
).select_from(WITH_OUTCOMES)


def read_entries(
    connection: Connection, model: CertifiedModel, batches: pd.DataFrame, *rows: ColumnElement[bool]
) -> pd.DataFrame:
    """Give these decisions in order, by their number, in the codes of the `model`'s classes.

    - `time` is minus infinity for none. `step`, `file` and `is_sorted` are the batch's.
    - `id`, `group` and `contents` are hashes, and 0 for none. A recorded case without a `case_id`
      still has an `id`, since it arrived and was drawn for a check on its own.
    - `is_plain` marks cases that were decided only to be audited.
    - `truth` is MISSING while there is none, and `is_settled` once somebody has answered.
    - `is_trusted` marks outcomes that cannot be a copy of the decision.
    """
    parts = (_compact(part, model, batches) for part in frames(connection, _ENTRIES.where(*rows)))
    return pd.concat(parts).sort_values(["time", "place"])


def are_since_observed(entries: pd.DataFrame) -> pd.Series:
    """Mark the entries from the first moment or file that has an observed outcome."""
    return entries.groupby(["time", "file"])["is_observed"].transform("any").cummax()


def has_outcomes(connection: Connection, model_id: str, *rows: ColumnElement[bool]) -> bool:
    query = select(outcomes.c.number).join(decisions).where(decisions.c.model_id == model_id, *rows)
    return connection.scalar(query.limit(1)) is not None


def _compact(rows: pd.DataFrame, model: CertifiedModel, batches: pd.DataFrame) -> pd.DataFrame:
    places = rows["number"].to_numpy(np.int64)
    positions = batches.index.get_indexer(rows["batch"])
    of_batch = {name: batches[name].to_numpy()[positions] for name in ("step", "file", "is_sorted")}
    is_recorded, is_plain = (
        (batches["origin"] == origin).to_numpy()[positions] for origin in (RECORDED, PLAIN_CASES)
    )
    moments = rows["decided_at"].to_numpy("datetime64[us]")
    time = np.where(
        np.isnat(moments), rows["position"].astype(float), moments.astype(np.int64) / 1e6
    )
    ids = exact_hashes(rows["case_id"].to_numpy(object))
    accepted = rows["accepted"].to_numpy(bool)
    in_sample = rows["in_sample"].to_numpy(bool)
    is_observed = rows["observed"].eq(True).to_numpy()
    truth = np.where(rows["kind"] == NONE_OF_THESE, UNKNOWN, _codes(rows["outcome"], model))
    has_groups = model.certificate.provenance.group is not None
    columns = {
        "time": np.nan_to_num(time, nan=-np.inf),
        **of_batch,
        "is_own": (batches["model_id"] == model.model_id).to_numpy()[positions],
        "is_plain": is_plain,
        "case_id": pd.array(rows["case_id"], "str"),
        "id": np.where(is_recorded & (ids == 0), salted(places.view(np.uint64), "decision"), ids),
        "group": rows["unit"].to_numpy(np.int64).view(np.uint64) * np.uint64(has_groups),
        "contents": rows["contents"].to_numpy(np.int64).view(np.uint64),
        "prediction": _codes(rows["prediction"], model).astype(np.int16),
        "accepted": accepted,
        "in_sample": in_sample,
        "segment": rows["segment"].to_numpy(np.int16),
        "value": rows["value"].to_numpy(float, na_value=np.nan),
        "truth": truth.astype(np.int16),
        "is_settled": (rows["kind"].notna() & (rows["kind"] != WITHDRAWN)).to_numpy(),
        "is_observed": is_observed,
        "is_trusted": is_observed | (~is_plain & (in_sample | ~accepted)),
    }
    return pd.DataFrame(columns, index=pd.Index(places, name="place"))


def _codes(names: pd.Series, model: CertifiedModel) -> Ints:
    """A class that only another model or a user named is UNKNOWN, whatever its name."""
    codes = match_classes(names.astype("str"), list(map(str, model.classes)))
    return np.where((codes == MISSING) & names.notna(), UNKNOWN, codes)
