"""The ledger holds its models, and knows which of them is in force."""

import getpass
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, select

from demur._core.serialization import NotStorableError, digest
from demur.errors import InputError, did_you_mean
from demur.ledger.bulk import next_number, now
from demur.ledger.outcomes import add_classes
from demur.ledger.schema import labelling, models, promotions
from demur.model.archive import read_model, write_archive
from demur.model.certificate import short_id
from demur.model.predictor import CertifiedModel
from demur.tables.parsing.spelling import fold

_IN_FORCE = select(promotions.c.model_id).order_by(promotions.c.number.desc()).limit(1)


class Models:
    """This keeps the models that it has opened, as opening one takes long."""

    def __init__(self, keeps_files: bool = True) -> None:
        self._keeps_files = keeps_files
        self._opened: dict[str, CertifiedModel] = {}

    def add(self, connection: Connection, model: CertifiedModel) -> CertifiedModel:
        """Give the model under the id that it has in this ledger."""
        is_open = self._opened.get(model.model_id) is model
        if is_open and _is_known(connection, model.model_id):
            return model
        _check_target(connection, model)
        checksum = _checksum(model)
        query = select(models.c.checksum).where(models.c.model_id == model.model_id)
        known = connection.scalar(query)
        if known is None:
            self._store(connection, model, checksum)
        elif known != checksum and not self._is_stored_as(connection, model.model_id, checksum):
            return self.add(connection, model.named(short_id(checksum)))
        self._opened[model.model_id] = model
        return model

    def get(self, connection: Connection, model_id: str) -> CertifiedModel:
        if model_id not in self._opened:
            file = connection.scalar(select(models.c.file).where(models.c.model_id == model_id))
            if file is None:
                raise _absence(connection, model_id)
            with TemporaryDirectory() as folder:
                Path(folder, model_id).write_bytes(file)
                self._opened[model_id] = read_model(Path(folder, model_id))
        return self._opened[model_id]

    def in_force(self, connection: Connection) -> CertifiedModel:
        if (model_id := id_in_force(connection)) is None:
            raise InputError("No model is in force in this ledger. Name one, or promote one.")
        return self.get(connection, model_id)

    def _is_stored_as(self, connection: Connection, model_id: str, checksum: str) -> bool:
        """Another release may sum up the same content otherwise, so the model is summed anew."""
        with suppress(InputError):
            return _checksum(self.get(connection, model_id)) == checksum
        return False

    def _store(self, connection: Connection, model: CertifiedModel, checksum: str) -> None:
        file = None
        if self._keeps_files:
            with TemporaryDirectory() as folder, suppress(NotStorableError):
                write_archive(Path(folder, "model"), model)
                file = Path(folder, "model").read_bytes()
        note_model(connection, model.model_id)
        values = {"target": model.certificate.provenance.target, "checksum": checksum, "file": file}
        connection.execute(models.update().where(models.c.model_id == model.model_id), values)
        add_classes(connection, map(str, model.classes))


def id_in_force(connection: Connection) -> str | None:
    return connection.scalar(_IN_FORCE)


def was_in_force(connection: Connection, model_id: str) -> bool:
    query = select(promotions.c.number).where(promotions.c.model_id == model_id).limit(1)
    return connection.scalar(query) is not None


def promote(connection: Connection, model_id: str) -> None:
    if id_in_force(connection) != model_id:
        values = {"model_id": model_id, "promoted_at": now(), "promoted_by": user_name()}
        connection.execute(
            promotions.insert().values(number=next_number(connection, promotions)), values
        )


def note_model(connection: Connection, model_id: str) -> None:
    """Enter a model of which only the id may be known, as from a decided file."""
    if not _is_known(connection, model_id):
        connection.execute(models.insert().values(model_id=model_id, added_at=now()))


def user_name() -> str:
    with suppress(KeyError, OSError):  # a container's user may have none
        return getpass.getuser()
    return "unknown"


def _is_known(connection: Connection, model_id: str) -> bool:
    query = select(models.c.model_id).where(models.c.model_id == model_id)
    return connection.scalar(query) is not None


def _checksum(model: CertifiedModel) -> str:
    """Sum up all that decides and all that is claimed, whatever id the file states."""
    return digest([replace(model).model_id, model.certificate.findings])


def _check_target(connection: Connection, model: CertifiedModel) -> None:
    if connection.scalar(select(labelling.c.checksum)):
        raise InputError("This ledger is that of a labelling. Give the model one of its own.")
    target = model.certificate.provenance.target
    known = connection.scalar(select(models.c.target).where(models.c.target.is_not(None)).limit(1))
    if known is not None and fold(known) != fold(target):
        raise InputError(
            f"This ledger is about {known!r}, but the model predicts {target!r}. Give each target "
            "a ledger of its own."
        )


def _absence(connection: Connection, model_id: str) -> InputError:
    known = list(connection.scalars(select(models.c.model_id)))
    if model_id in known:
        return InputError(
            f"The ledger holds no copy of the model {model_id}. Name the model itself."
        )
    hint = did_you_mean(model_id, known) if known else ""
    return InputError(f"There is no model file {model_id!r}, and no such id in the ledger.{hint}")
