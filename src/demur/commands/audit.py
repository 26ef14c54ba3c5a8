"""`demur audit`: whether new rows still look like the old, and the promise is kept on them."""

import json
from argparse import Namespace

from demur._core.files import write_text
from demur.commands.options import CHECK_FAILED, file_settings, refuse_overwriting
from demur.commands.terminal import say, say_table
from demur.model.archive import read_model
from demur.service.audit.audit import audit
from demur.service.audit.page import AuditReport
from demur.service.audit.words import answer_rows, findings, move_rows, period_rows
from demur.service.ledger import Ledger

_MOST_LINES = 12


def main(options: Namespace) -> int:
    files = options.decided, options.outcomes or []
    refuse_overwriting(options.output, options.model, *files[0], *files[1])
    model = read_model(options.model)
    settings = file_settings(options)
    ledger = Ledger(model, *files, options.id, options.time, settings)
    found = AuditReport.of(audit(ledger, options.by))
    as_json = json.dumps(found.as_mapping(), indent=2) + "\n"
    if options.output:
        write_text(options.output, as_json if options.output.endswith(".json") else found.page())
    if options.json:
        print(as_json, end="")
    else:
        _say(found, has_periods=bool(options.by) or len(found.periods) > 1)
    return CHECK_FAILED if found.alarm else 0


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
