"""Results are written whole or not at all."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]

_PARTIAL = ".partial-"


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same extension, which takes `path`'s place if the block
    succeeds.

    A link stays a link and a file keeps its permissions. A pipe or device is written into.
    """
    path = Path(path)
    if path.exists() and not path.is_file():
        with TemporaryDirectory() as folder:
            yield (scratch := Path(folder, path.name))
            with scratch.open("rb") as written, path.open("wb") as stream:
                shutil.copyfileobj(written, stream)
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f"{_PARTIAL}{os.getpid()}-{path.name}")
    try:
        yield scratch
        with scratch.open("rb") as written:  # a network disk may only now say that it is full
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def remove_partial_files(folder: Path) -> None:
    """Remove the scratch files of writers that were killed."""
    for scratch in folder.rglob(f"{_PARTIAL}[0-9]*-*"):
        scratch.unlink(missing_ok=True)


def parts_in(folder: Path) -> list[Path]:
    """List the files of a table that is a folder, with part 10 after part 9.

    As for Spark, a name that begins with `_` or `.` is no part, unless it is a partition's.
    """
    parts = []
    for path in sorted(folder.iterdir(), key=_numbers_in_order):
        if not re.match(r"\.|_[^=]*$", path.name):
            parts += parts_in(path) if path.is_dir() else [path]
    return parts


def _numbers_in_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.name), path.name


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: PathLike, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: PathLike) -> Any:
    return json.loads(Path(path).read_bytes())


def write_frame(path: PathLike, frame: "pd.DataFrame") -> None:
    """Write a result table without its index, as Parquet or CSV by the extension."""
    with replacing(path) as scratch:
        if scratch.suffix == ".parquet":
            frame.to_parquet(scratch, index=False)
        else:
            frame.to_csv(scratch, index=False, lineterminator="\n")


def read_frame(path: PathLike, text: Iterable[str] = ()) -> "pd.DataFrame":
    """Read what `write_frame` wrote. Only an empty cell is missing, so a class may be `None`.

    The columns named in `text` stay text, even where they look like numbers.
    """
    import pandas as pd

    if Path(path).suffix == ".parquet":
        return pd.read_parquet(path)
    return pd.read_csv(
        path,
        dtype=dict.fromkeys(text, str),
        keep_default_na=False,
        na_values=[""],
    )
