"""`demur outcomes` takes files of outcomes into a ledger."""

from argparse import Namespace

from demur.commands.options import file_settings
from demur.commands.terminal import say
from demur.service.audit.words import counted
from demur.service.ledger import Ledger


def main(options: Namespace) -> int:
    with Ledger(options.ledger, create=False) as ledger:
        counts = ledger.add_outcomes(
            options.files,
            id=options.id,
            observed=options.observed,
            new_classes=options.new_class or (),
            skip_unmatched=options.skip_unmatched,
            given_by=options.given_by,
            **file_settings(options).model_dump(),
        )
    say(f"Outcomes added: {counts['added']:,}.", *counted(counts))
    return 0
