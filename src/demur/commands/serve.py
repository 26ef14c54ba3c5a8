"""`demur serve` decides over HTTP, and with a ledger shows the review page and the status."""

import socket
from argparse import Namespace
from pathlib import Path

from demur.commands.outputs import refuse_overwriting
from demur.commands.predict import decider_for
from demur.errors import InputError
from demur.ledger.models import was_in_force
from demur.model.archive import read_model
from demur.model.predictor import CertifiedModel
from demur.progress import log
from demur.service.ledger import Ledger
from demur.tables.io.appending import mend

_SECONDS_TO_FINISH = 5  # for the requests under way, once the server is told to stop


def main(options: Namespace) -> int:
    try:
        import uvicorn

        from demur.service.http.access import Access, is_loopback
        from demur.service.http.deciding import Endpoint
        from demur.service.http.server import Server
    except ModuleNotFoundError as error:
        raise InputError(f"Serving needs {error.name}: pip install 'demur[serve]'") from None
    refuse_overwriting(options.output, options.model, options.ledger, options.tokens)
    if options.model is None and not options.ledger:
        raise InputError("Name a model, or a ledger (--ledger) that has one in force.")
    if options.spot_check == "auto" and options.volume is None:
        raise InputError("--spot-check auto needs --volume, the number of cases a month.")
    if not options.tokens and not is_loopback(options.host):
        raise InputError(
            f"Other machines could reach the server at {options.host!r}, so it needs a file of "
            "tokens (--tokens) for its callers and reviewers."
        )
    access = Access.read(options.tokens) if options.tokens else Access()
    with _listener(options.host, options.port) as listener:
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
        host, port = listener.getsockname()[:2]
        address = f"[{host}]" if ":" in host else host
        log.info("serving %s at http://%s:%d", model.model_id, address, port)
        if options.output:
            mend(options.output)
        config = uvicorn.Config(
            application, log_level="warning", timeout_graceful_shutdown=_SECONDS_TO_FINISH
        )
        uvicorn.Server(config).run([listener])
    return 0


def _in_force(ledger: Ledger, named: str | None) -> CertifiedModel:
    """A model that was never in force is promoted. So a restart never undoes a promotion."""
    model = ledger.model(named)
    with ledger.database.reading() as connection:
        is_new = not was_in_force(connection, model.model_id)
    if is_new:
        ledger.promote(model)
    return ledger.model()


def _listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener
