"""`demur audit` tells whether the promise is kept, and whether the data has moved."""

import json
from argparse import Namespace

from demur._core.files import write_text
from demur.commands.options import CHECK_FAILED, DATA_MOVED
from demur.commands.outputs import check_audit_output
from demur.commands.service_files import files_of
from demur.commands.terminal import say, say_table
from demur.errors import InputError
from demur.service.audit.page import AuditReport
from demur.service.audit.words import answer_rows, findings, move_rows, period_rows

_MOST_LINES = 12


def main(options: Namespace) -> int:
    check_audit_output(options.output)
    found = files_of(options).audit(options.ledger, options.by)
    if not options.ledger and not found.periods:
        if found.counts["other_models"]:
            raise InputError(
                f"The model {found.model_id} made none of these decisions. Name the one that did."
            )
        raise InputError("The table has no rows to audit.")
    as_json = json.dumps(found.as_mapping(), indent=2) + "\n"
    if options.output:
        write_text(options.output, as_json if options.output.endswith(".json") else found.page())
    if options.json:
        print(as_json, end="")
    else:
        _say(found, has_periods=bool(options.by) or len(found.periods) > 1)
    if found.alarm:
        return CHECK_FAILED
    return DATA_MOVED if found.moved else 0


def _say(found: AuditReport, has_periods: bool) -> None:
    say(*findings(found))
    tables = [
        (move_rows(found)[: _MOST_LINES + 1], 2),
        (period_rows(found) if has_periods else [], 1),
        (answer_rows(found)[: _MOST_LINES + 1], 1),
    ]
    for rows, text_columns in tables:
        if len(rows) > 1:
            say("")
            say_table(rows, text_columns)
