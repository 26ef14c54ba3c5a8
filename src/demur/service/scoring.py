"""A table is decided in parts, so that a cluster can share the work.

Chunks are those of `demur predict`, dealt to the parts in turn. They pass between the jobs of one
run as pickles, the one format that keeps every cell as it was read. Each job writes them into one
zip file, since object storage has no folders.
"""

import json
import pickle
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any
from zipfile import ZipFile

from demur._core.files import PathLike, replacing
from demur.ledger.deciding import AskedRate, Decider, automatic_rate
from demur.model.archive import read_model
from demur.progress import Progress
from demur.settings.table import FileSettings
from demur.tables.io.later_files import settings_for
from demur.tables.io.writing import write_decisions

_RATE = "rate.json"


def split_table(
    model_path: PathLike,
    table: PathLike,
    chunks_to: PathLike,
    study: FileSettings,
    rate: AskedRate = None,
    volume: int | None = None,
) -> None:
    model = read_model(model_path)
    rows = 0
    settings = settings_for(table, study, model.columns)
    with _new_archive(chunks_to) as chunks:
        for number, chunk in enumerate(model.preprocessor.chunks(table, settings)):
            _add(chunks, f"{number:09}", chunk)
            rows += len(chunk)
        rate = automatic_rate(model.certificate, volume or rows) if rate == "auto" else rate
        chunks.writestr(_RATE, json.dumps(rate))


def score_part(
    model: PathLike, chunks_path: PathLike, share: slice, decided_to: PathLike, study: FileSettings
) -> None:
    """The `share` picks this part's chunks."""
    progress = Progress("rows decided")
    with ZipFile(chunks_path) as chunks, _new_archive(decided_to) as decided:
        rate = json.loads(chunks.read(_RATE))
        decider = Decider(read_model(model), rate, settings=study.for_cells)
        for name in [name for name in chunks.namelist() if name != _RATE][share]:
            table = _read(chunks, name)
            decisions = decider.decide(table.cells, conventions=table.conventions)
            _add(decided, name, (table, decisions))
            progress.advance(len(table))


def join_parts(paths: Sequence[PathLike], output: PathLike) -> None:
    with ExitStack() as opened:
        parts = [opened.enter_context(ZipFile(path)) for path in paths]
        holders = {name: part for part in parts for name in part.namelist()}
        write_decisions((_read(holders[name], name) for name in sorted(holders)), output)


@contextmanager
def _new_archive(path: PathLike) -> Iterator[ZipFile]:
    with replacing(path) as scratch, ZipFile(scratch, "w") as archive:
        yield archive


def _add(archive: ZipFile, name: str, chunk: Any) -> None:
    with archive.open(name, "w", force_zip64=True) as file:
        file.write(pickle.dumps(chunk))


def _read(archive: ZipFile, name: str) -> Any:
    return pickle.loads(archive.read(name))
