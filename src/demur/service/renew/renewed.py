"""A renewal ends in one transaction: its sample is spent and its model kept, or neither."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from demur._core.files import PathLike
from demur.errors import InputError
from demur.ledger.database import Database, DatabaseError
from demur.ledger.models import Models
from demur.ledger.renewals import check_none_since, enter_sample, enter_tested
from demur.model.archive import write_archive
from demur.service.audit.words import headline
from demur.service.renew.renewal import Attempt, Forecast, Renewal
from demur.service.renew.words import outlook, result


@dataclass(frozen=True, repr=False)
class Renewed:
    in_force: str
    model_id: str | None
    """This names the new model, if one was certified."""
    model: str | None
    """This is its file, if one was written."""
    tested: bool
    summary: list[str]
    forecast: Forecast

    def __repr__(self) -> str:
        return "\n".join(self.summary)

    def as_mapping(self) -> dict[str, Any]:
        return asdict(self)


def check_writable(output: PathLike) -> Path:
    """An output that cannot be written must not cost a sample."""
    path = Path(output)
    if os.path.lexists(path) and not path.is_dir():
        raise InputError(f"{str(path)!r} exists, and may be in force. Name a new file.")
    folders = path.absolute(), *path.absolute().parents
    TemporaryFile(dir=next(folder for folder in folders if folder.exists())).close()
    return path


def conclude(
    renewal: Renewal, database: Database, models: Models, output: Path | None, force: bool
) -> Renewed:
    """Test the new model if that is worth a sample. Nobody learns the result before it is kept."""
    forecast = renewal.forecast
    summary = [headline(renewal.audit), *outlook(forecast, force)]
    model_id = file = None
    if is_tested := forecast.goes_ahead(force):
        attempt = renewal.attempt()
        model_id, file = _commit(renewal, attempt, database, models, output)
        summary += result(attempt)
        if model_id:
            summary.append(f"Model:  {file or model_id} (the model in force is unchanged)")
    return Renewed(
        renewal.model.model_id,
        model_id,
        file.as_posix() if file else None,
        is_tested,
        summary,
        forecast,
    )


def _commit(
    renewal: Renewal, attempt: Attempt, database: Database, models: Models, output: Path | None
) -> tuple[str | None, Path | None]:
    """The file comes first. Should no commit follow, the same rows give the same model again."""
    model_id = file = None
    try:
        with database.writing() as connection:
            check_none_since(connection, renewal.used_rows)
            if attempt.is_kept:
                model = models.add(connection, attempt.model)
                model_id = model.model_id
            name, keys = renewal.sample
            number = enter_sample(connection, name, keys, renewal.model.model_id, model_id)
            enter_tested(connection, number, attempt.tested)
            if model_id and output:
                file = output / f"{model_id}.demur" if output.is_dir() else output
                write_archive(file, model)
    except DatabaseError:
        if file:
            file.unlink(missing_ok=True)
        raise
    return model_id, file
