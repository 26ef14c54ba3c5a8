"""`demur renew` makes a new model from what came back in service, if that is a gain."""

from argparse import Namespace

from demur.commands.options import CHECK_FAILED, file_settings
from demur.commands.service_files import files_of
from demur.commands.terminal import say
from demur.errors import InputError
from demur.service.renew.renewed import check_writable


def main(options: Namespace) -> int:
    if options.output:
        check_writable(options.output)
    elif not options.ledger:
        raise InputError("Without a ledger to keep the new model, name its file (--output).")
    settings = file_settings(options)
    with files_of(options, settings.for_cells).for_renewal(options.ledger) as (ledger, model):
        asked = {"output": options.output, "force": options.force, "id": options.id}
        renewed = ledger.renew(options.past, model, **asked, **settings.model_dump())
    say(*renewed.summary)
    if renewed.model_id and options.ledger:
        say(f"To put it in force: demur promote {renewed.model_id} --ledger LEDGER")
    return 0 if renewed.model_id else CHECK_FAILED
