"""`demur renew`: a new model from what came back in service, if it is a gain."""

import os
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from demur.commands.options import CHECK_FAILED, file_settings
from demur.commands.terminal import say
from demur.errors import InputError
from demur.model.archive import write_archive
from demur.service.renew.renewal import Renewal
from demur.service.renew.words import outlook, result


def main(options: Namespace) -> int:
    output = Path(options.output)
    if os.path.lexists(output):
        raise InputError(f"{options.output!r} exists, and may be in force. Name a new file.")
    with TemporaryFile(dir=next(folder for folder in output.absolute().parents if folder.exists())):
        pass  # an output that cannot be written must not cost a sample
    files = options.model, options.decided, options.past, options.outcomes or []
    renewal = Renewal.of(*files, options.id, options.time, file_settings(options))
    return 0 if renew(renewal, lambda _: output, options.force)["model"] else CHECK_FAILED


def renew(renewal: Renewal, path_for: Callable[[str], Path], force: bool) -> dict[str, Any]:
    """Say what is done, and tell it as JSON. `path_for` places a model by its id."""
    forecast = renewal.forecast
    path = None
    say(*(lines := outlook(forecast, force)))
    if is_tested := forecast.goes_ahead(force):
        attempt = renewal.attempt()
        ending = result(attempt)
        if attempt.is_kept:
            write_archive(path := path_for(attempt.model.model_id), attempt.model)
            ending.append(f"Model:  {path} (the model in force is unchanged)")
        say("", *ending)
        lines += ending
    done = {"model": path and path.as_posix(), "tested": is_tested, "summary": lines}
    return {"in_force": renewal.model.model_id, **done, "forecast": asdict(forecast)}
