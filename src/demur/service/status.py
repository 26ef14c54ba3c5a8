"""The status page is an audit, with the queue, the cases that went wrong, and the model's dates."""

from sqlalchemy import Connection, func, select

from demur.ledger.schema import (
    IS_WAITING,
    decisions,
    models,
    promotions,
    renewals,
    tested,
)
from demur.model.predictor import CertifiedModel
from demur.reports.explanation import where
from demur.reports.verdict import percent
from demur.service.audit.audit import audit
from demur.service.audit.mistakes import Mistakes
from demur.service.audit.page import AuditReport


def status_page(connection: Connection, model: CertifiedModel) -> str:
    found = AuditReport.of(audit(connection, model))
    mistakes = Mistakes.of(connection, model, found.checked) if found.checked else None
    traits = [
        [
            where(row),
            f"{row['rows']:,}",
            percent(row["deferred"] / row["rows"]),
            percent(row["elsewhere"]),
        ]
        for row in (mistakes.traits if mistakes else [])
    ]
    return found.page(
        "status.html",
        title="Status",
        oldest=connection.scalar(select(func.min(decisions.c.decided_at)).where(IS_WAITING)),
        mistakes=mistakes,
        traits=[["where", "checked", "wrong", "elsewhere"], *traits],
        facts=_facts(connection, model),
        successor=_successor(connection, model),
    )


def _facts(connection: Connection, model: CertifiedModel) -> dict[str, str]:
    added = connection.scalar(select(models.c.added_at).where(models.c.model_id == model.model_id))
    promoted = connection.scalar(select(func.max(promotions.c.promoted_at)))
    return {
        "Id": model.model_id,
        "In the ledger since": f"{added:%Y-%m-%d}",
        "In force since": f"{promoted:%Y-%m-%d %H:%M} UTC",
        "Tested on": f"{model.certificate.tally.holdout_rows:,} {_tested_cases(connection, model)}",
    }


def _tested_cases(connection: Connection, model: CertifiedModel) -> str:
    span = func.min(decisions.c.decided_at), func.max(decisions.c.decided_at)
    query = select(*span).select_from(tested.join(decisions).join(renewals))
    first, last = connection.execute(query.where(renewals.c.new_model_id == model.model_id)).one()
    if first:
        return f"cases that were decided from {first:%Y-%m-%d} to {last:%Y-%m-%d}"
    if period := model.certificate.provenance.period:
        return f"past cases from {' to '.join(period)}"
    return "past cases, for which no dates were named"


def _successor(connection: Connection, model: CertifiedModel) -> str | None:
    """Give the model's latest renewal, unless that was in force and has been taken back."""
    query = select(renewals.c.new_model_id).where(
        renewals.c.model_id == model.model_id,
        renewals.c.new_model_id.not_in(select(promotions.c.model_id)),
    )
    return connection.scalar(query.order_by(renewals.c.number.desc()).limit(1))
