"""`demur serve` decides over HTTP, and with a ledger shows the review page and the status."""

from argparse import Namespace
from pathlib import Path

from demur.commands.listening import access_for, listener_for, server_for, url_of
from demur.commands.outputs import refuse_overwriting
from demur.commands.predict import decider_for
from demur.errors import InputError
from demur.ledger.models import was_in_force
from demur.model.archive import read_model
from demur.model.predictor import CertifiedModel
from demur.progress import log
from demur.service.ledger import Ledger
from demur.tables.io.appending import mend


def main(options: Namespace) -> int:
    access = access_for(options)
    from demur.service.http.deciding import Endpoint
    from demur.service.http.server import Server

    refuse_overwriting(options.output, options.model, options.ledger, options.tokens)
    if options.model is None and not options.ledger:
        raise InputError("Name a model, or a ledger (--ledger) that has one in force.")
    if options.spot_check == "auto" and options.volume is None:
        raise InputError("--spot-check auto needs --volume, the number of cases a month.")
    with listener_for(options) as listener:
        ledger = (
            Ledger(options.ledger, Path(options.model or "").is_file()) if options.ledger else None
        )
        model = _in_force(ledger, options.model) if ledger else read_model(options.model)

        def endpoint_for(model: CertifiedModel) -> Endpoint:
            database = ledger.database if ledger else None
            return Endpoint(
                decider_for(model, options), database, options.output, options.keep or ()
            )

        application = Server(model, endpoint_for, ledger, access).application()
        log.info("serving %s at %s", model.model_id, url_of(listener))
        if options.output:
            mend(options.output)
        server_for(application).run([listener])
    return 0


def _in_force(ledger: Ledger, named: str | None) -> CertifiedModel:
    """A model that was never in force is promoted. So a restart never undoes a promotion."""
    model = ledger.model(named)
    with ledger.database.reading() as connection:
        is_new = not was_in_force(connection, model.model_id)
    if is_new:
        ledger.promote(model)
    return ledger.model()
