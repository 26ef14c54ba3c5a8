"""Deciding a table in parts, so that a cluster can share the work.

Chunks are those of `demur predict`, dealt to the parts in turn. They pass between the jobs of one
run as pickles, the one format that keeps every cell as it was read.
"""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from demur._core.files import PathLike, read_json, write_json
from demur.model.archive import read_model
from demur.progress import Progress
from demur.service.recording import AskedRate, Recorder, automatic_rate
from demur.settings.table import FileSettings
from demur.tables.io.later_files import settings_for
from demur.tables.io.writing import write_decisions

_RATE = "rate.json"


def split_table(
    model_path: PathLike,
    table: PathLike,
    parts: int,
    folder: Path,
    study: FileSettings,
    rate: AskedRate = None,
    volume: int | None = None,
) -> None:
    model, rows = read_model(model_path), 0
    for part in range(parts):
        (folder / str(part)).mkdir(parents=True, exist_ok=True)
    settings = settings_for(table, study, model.columns)
    for number, chunk in enumerate(model.preprocessor.chunks(table, settings)):
        pd.to_pickle(chunk, folder / str(number % parts) / f"{number:09}")
        rows += len(chunk)
    rate = automatic_rate(model.certificate, volume or rows) if rate == "auto" else rate
    write_json(folder / _RATE, rate)


def score_part(model: PathLike, chunks: Path, folder: Path, study: FileSettings) -> None:
    rate = read_json(chunks.parent / _RATE)
    recorder = Recorder(read_model(model), rate, settings=study.for_cells)
    progress = Progress("rows decided")
    folder.mkdir(parents=True, exist_ok=True)
    for chunk in sorted(chunks.glob("[0-9]*")):
        table = pd.read_pickle(chunk)
        decisions = recorder.decide(table.cells, conventions=table.conventions)
        pd.to_pickle((table, decisions), folder / chunk.name)
        progress.advance(len(table))


def join_parts(folders: Sequence[PathLike], output: PathLike) -> None:
    chunks = (chunk for folder in folders for chunk in Path(folder).glob("[0-9]*"))
    write_decisions(map(pd.read_pickle, sorted(chunks, key=lambda chunk: chunk.name)), output)
