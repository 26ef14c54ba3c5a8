"""The flags of `audit` and `renew` name a ledger, files to take in, or both."""

from argparse import Namespace

from demur.commands.options import file_settings
from demur.errors import InputError
from demur.ledger.importing.inputs import ImportOptions
from demur.model.archive import read_certificate
from demur.service.files import Files
from demur.settings.table import FileSettings


def files_of(options: Namespace, settings: FileSettings | None = None) -> Files:
    if not options.ledger:
        if not options.decided:
            raise InputError("Name a ledger (--ledger), or a model and its decided files.")
        read_certificate(options.model)
    importing = ImportOptions(
        id=options.id,
        time=options.time,
        observed=options.observed,
        new_classes=options.new_class or (),
        skip_unmatched=options.skip_unmatched,
        settings=settings or file_settings(options),
    )
    return Files(options.model, options.decided, options.outcomes or (), importing)
