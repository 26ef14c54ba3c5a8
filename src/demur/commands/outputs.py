"""No command overwrites its own input, or a file that holds people's work."""

from pathlib import Path

import pandas as pd

from demur._core.files import PathLike
from demur.errors import InputError, listed
from demur.settings.sources import Query, Source
from demur.settings.table import FileSettings
from demur.tables.io.reading import iter_cells
from demur.tables.io.writing import added_columns
from demur.tables.parsing.spelling import fold
from demur.tables.records import name_hashes

_AUDITS = b"<!doctype html>", b'{\n  "alarm"'


def refuse_overwriting(output: str | None, *inputs: Source | None) -> None:
    if not output:
        return
    files = (table.file if isinstance(table, Query) else table for table in inputs)
    paths = [Path(file).resolve() for file in files if file]
    if Path(output).resolve() in paths:
        raise InputError(f"The output {output!r} would overwrite an input. Name another file.")
    if set(Path(output).resolve().parents).intersection(paths):
        raise InputError(f"The output {output!r} would become part of the table. Put it elsewhere.")


def check_audit_output(output: str | None) -> None:
    if (start := _start_of(output)) and not start.startswith(_AUDITS):
        raise InputError(f"{output!r} exists, and is no audit. Name another file.")


def check_holds_no_work(
    output: PathLike | None,
    target: str,
    table: Source | None = None,
    settings: FileSettings | None = None,
) -> None:
    """Outcomes are nobody's work if they are just those of the `table` that is decided again."""
    if output is None or b"\n" not in _start_of(output):
        return
    try:
        names = list(next(iter_cells(output, expected=[target], rows_per_chunk=1000)).cells)
    except InputError:
        raise InputError(
            f"{str(output)!r} exists, and is no decided file. Name another file."
        ) from None
    own = added_columns(names, ())
    written_in = names[min(map(names.index, own), default=len(names)) :]
    watched = [name for name in written_in if name not in own]
    watched += [name for name in names if fold(name) in (fold(target), "outcome")]
    by_row = not isinstance(table, Query)  # whose rows may come in another order this time
    filled = _filled(output, watched, None, by_row)
    given = _filled(table, watched, settings, by_row) if filled and table else {}
    if changed := [
        name
        for name in dict.fromkeys(watched)
        if filled.get(fold(name)) not in (None, given.get(fold(name)))
    ]:
        raise InputError(
            f"{str(output)!r} already holds outcomes or notes in {listed(changed)}. Move it, or "
            "name another file."
        )


def _start_of(path: PathLike | None) -> bytes:
    if path is None or not Path(path).is_file():
        return b""
    with Path(path).open("rb") as file:
        return file.read(2**20)


def _filled(
    path: Source, names: list[str], settings: FileSettings | None, by_row: bool
) -> dict[str, int]:
    """Sum up the cells of each of these columns that has any."""
    wanted = set(map(fold, names))
    sums: dict[str, int] = {}
    for chunk in iter_cells(path, settings, names) if names else ():
        for name in (name for name in chunk.cells if fold(name) in wanted):
            column = chunk.cells[name]
            hashes = pd.Series(name_hashes(column), column.index)
            if hashes.any():
                total = pd.util.hash_pandas_object(hashes[hashes != 0], index=by_row).sum()
                sums[fold(name)] = (sums.get(fold(name), 0) + int(total)) % 2**64
    return sums
