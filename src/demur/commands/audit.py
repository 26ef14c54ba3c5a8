"""`demur audit`: whether new rows still look like the old, and the promise is kept on them."""

from argparse import Namespace
from pathlib import Path

from demur._core.files import write_text
from demur.certified.monitoring.audit import audit
from demur.certified.storage.archive import read_model
from demur.commands.options import CHECK_FAILED, file_settings, refuse_overwriting
from demur.commands.terminal import say, say_table
from demur.reports.pages.audit_page import audit_page, findings, move_rows, promise_rows

_MOST_LINES = 12


def main(options: Namespace) -> int:
    refuse_overwriting(options.output, options.model, options.table)
    model, settings = read_model(options.model), file_settings(options)
    found = audit(model, model.preprocessor.whole(options.table, settings), settings)
    if options.output:
        write_text(options.output, audit_page(found, model.certificate, Path(options.table).name))
    say(*findings(found, model.certificate))
    for rows in (move_rows(found), promise_rows(found)):
        if len(rows) > 1:
            say("")
            say_table(rows[:_MOST_LINES], text_columns=2)
    return CHECK_FAILED if found.alarm else 0
