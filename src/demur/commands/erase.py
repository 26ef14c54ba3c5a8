"""`demur erase` takes the cells of some cases out of a ledger."""

from argparse import Namespace

from demur.commands.terminal import say
from demur.errors import InputError
from demur.service.ledger import Ledger


def main(options: Namespace) -> int:
    if not options.case and not options.before:
        raise InputError("Name the cases to erase (--case), or a day (--before).")
    with Ledger(options.ledger, create=False) as ledger:
        erased = ledger.erase(options.case or (), before=options.before)
    say(f"Decisions whose cells were erased: {erased:,}.")
    return 0
