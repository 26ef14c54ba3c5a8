"""`demur promote` puts a model in force, or goes back to an earlier one."""

from argparse import Namespace
from pathlib import Path

from demur.commands.terminal import say
from demur.ledger.models import id_in_force
from demur.reports.verdict import headline
from demur.service.ledger import Ledger


def main(options: Namespace) -> int:
    with Ledger(options.ledger, create=Path(options.model).is_file()) as ledger:
        with ledger.database.reading() as connection:
            before = id_in_force(connection)
        model = ledger.model(ledger.promote(options.model))
    say(f"The model {model.model_id} is in force. {headline(model.certificate)}")
    if before not in (None, model.model_id):
        say(f"To go back: demur promote {before} --ledger LEDGER")
    return 0
