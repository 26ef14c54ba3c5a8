"""`demur serve`: a model's decisions over HTTP."""

import socket
from argparse import Namespace

from demur.commands.options import refuse_overwriting
from demur.commands.predict import recorder_for
from demur.errors import InputError
from demur.progress import log


def main(options: Namespace) -> int:
    try:
        import uvicorn

        from demur.service.http.serving import Endpoint, application
    except ModuleNotFoundError as error:
        raise InputError(f"Serving needs {error.name}: pip install 'demur[serve]'") from None
    refuse_overwriting(options.output, options.model)
    if options.spot_check == "auto" and options.volume is None:
        raise InputError("--spot-check auto needs --volume, the number of cases a month.")
    recorder = recorder_for(options)
    with _listener(options.host, options.port) as listener:
        app = application(Endpoint(recorder, options.output))
        host, port = listener.getsockname()[:2]
        address = f"[{host}]" if ":" in host else host
        log.info("serving %s at http://%s:%d", recorder.model.model_id, address, port)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
    return 0


def _listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener
