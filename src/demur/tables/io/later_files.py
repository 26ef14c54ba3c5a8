"""Only some of a study's settings hold for a file that comes after its table."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

from demur.errors import InputError
from demur.settings.sources import Query, Source
from demur.settings.table import FileSettings
from demur.tables.io.places import path_of
from demur.tables.io.reading import iter_cells
from demur.tables.io.text import detect_encoding
from demur.tables.parsing.spelling import fold

_LAYOUT = ("separator", "header", "sheet", "encoding")


def settings_for(source: Source, study: FileSettings, needed: Sequence[str]) -> FileSettings:
    """Keep as many settings as still find the `needed` columns, since another program may have
    saved the file.
    """
    if isinstance(source, Query):
        return study.for_cells
    stated = {key: value for key in _LAYOUT if (value := getattr(study, key)) is not None}
    with suppress(InputError, OSError):
        if "encoding" in stated and detect_encoding(path_of(source)).startswith("utf"):
            del stated["encoding"]
    for count in range(len(stated), -1, -1) if stated else ():
        for kept in combinations(stated.items(), count):
            settings = study.for_cells.model_copy(update=dict(kept))
            with suppress(InputError):
                names = next(iter_cells(source, settings, needed, rows_per_chunk=100)).cells.columns
                if set(map(fold, needed)) <= set(map(fold, names)):
                    return settings
    return study.for_cells.model_copy(update=stated)
