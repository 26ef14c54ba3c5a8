"""A caller's frame, array, texts or sparse matrix is turned into cells, and back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from demur._core.serialization import stored
from demur.errors import InputError, listed, named
from demur.tables.parsing.case import Rows, names_of
from demur.tables.parsing.spelling import places_of

Table: TypeAlias = pd.DataFrame | np.ndarray

WIDEST_SPARSE = 256
"""A wider sparse matrix is summed into so many columns, for distances and familiarity."""
SPARSE_ROW = "(sparse row)"
"""This is the cell that holds such a row whole, for an outside estimator."""
UNNAMED_INDEX = "__index_level_"
"""Arrow's names for a pandas index begin with this."""
_Table = TypeVar("_Table", bound=Table)
_ENTRY = np.dtype([("column", np.int64), ("value", np.float64)])
_WITHOUT_NAMES = ("numpy", "list", "scipy")


@stored("layout")
@dataclass(frozen=True)
class Layout:
    """This tells what a table looked like in training. Frames are matched to it by name, arrays by
    position.

    >>> layout = Layout.of(pd.DataFrame({10: [1], 20: [2]}))
    >>> layout.own(layout.cells(pd.DataFrame({20: [4], 30: [5], 10: [3]})))
       10  20
    0   3   4
    """

    labels: tuple[Any, ...]
    """These are the caller's names of the columns, or else their positions."""
    width: int
    library: str = "pandas"
    flat: bool = False
    """It was one series or list of texts."""

    @classmethod
    def of(cls, X: Any, table: Any = None) -> "Layout":
        """`table` is `as_table(X)`, where that is at hand."""
        table = as_table(X) if table is None else table
        library = _library(X)
        width = table.shape[1]
        if library in _WITHOUT_NAMES:
            labels = tuple(range(min(width, WIDEST_SPARSE) if library == "scipy" else width))
        else:
            labels = tuple(map(_plain, table.columns.tolist()))
        return cls(labels, width, library, _is_texts(X))

    @classmethod
    def named(cls, names: tuple[str, ...]) -> "Layout":
        """Give the layout of a file's columns, which are numbered from 1 if it has no header."""
        numbered = cls(tuple(range(len(names))), len(names), "numpy")
        return numbered if numbered.names == names else cls(names, len(names))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Name the cells' columns. Mere positions count from 1, as in a file without a header."""
        if _are_positions(self.labels):
            return tuple(str(position + 1) for position in self.labels)
        return tuple(map(str, self.labels))

    @cached_property
    def _header(self) -> pd.Index:
        return pd.Index(self.names)

    @cached_property
    def _own_header(self) -> pd.Index:
        return pd.Index(self.labels)

    @property
    def is_folded(self) -> bool:
        return self.width > len(self.labels)

    @cached_property
    def has_own_names(self) -> bool:
        """Tell whether the cells' names are the caller's, so that no case needs renaming."""
        return self.labels == self.names and self.library not in _WITHOUT_NAMES and not self.flat

    def goes_by_name(self, table: Any) -> bool:
        if not isinstance(table, pd.DataFrame) or (self.flat and table.shape[1] == 1):
            return False
        if self.library in _WITHOUT_NAMES:
            return set(self.names) <= set(table.columns)
        return not _are_positions(table.columns) or int in map(type, self.labels)

    def cells(self, X: Any) -> pd.DataFrame:
        """Give the table under training's names. It keeps its order and its other columns."""
        table = as_table(X)
        if self.library == "scipy":
            return self._sparse_cells(table)
        if not self.goes_by_name(table) or table.columns.equals(self._own_header):
            frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table)
            return frame.set_axis(self._header, axis=1)
        names = [str(_plain(label)) for label in table.columns.tolist()]
        known = dict(zip(map(str, self.labels), self.names, strict=True))
        is_numbered = set(self.names) <= set(table.columns) and not set(known) <= set(names)
        if _are_positions(self.labels) and self.library not in _WITHOUT_NAMES and not is_numbered:
            names = [known.get(name, f"other {name}") for name in names]
        return table.set_axis(names, axis=1)

    def arranged(self, cells: _Table) -> _Table:
        """Give training's columns, in its order. An array has them by position."""
        if isinstance(cells, np.ndarray) or cells.columns.equals(self._header):
            return cells
        positions = self.positions(cells)
        if missing := [label for label, n in zip(self.labels, positions, strict=True) if n < 0]:
            raise InputError(f"The table lacks {named('column', missing)}, which it needs.")
        return cells.iloc[:, positions]

    def positions(self, cells: Rows) -> list[int]:
        """Find training's columns among the cells, under any spelling. One that they lack is
        at -1.
        """
        if (names := tuple(names_of(cells))) == self.names:
            return list(range(len(self.names)))
        own = set(self.names)
        found = places_of(self.names, names, own)
        if len(own) < len(self.names) or any(len(each) > 1 for each in found):
            pairs = zip(self.names, found, strict=True)
            twice = {name for name, each in pairs if len(each) > 1 or self.names.count(name) > 1}
            raise InputError(
                f"Several columns are named {listed(sorted(twice))}, and cannot be told apart. "
                "Name each differently."
            )
        return [each[0] if each else -1 for each in found]

    def own(self, cells: pd.DataFrame, kept: Any = None) -> Any:
        """Give the cells in the caller's form of training, and only the columns at any `kept`."""
        kept = range(len(self.labels)) if kept is None else kept
        if self.library == "scipy":
            matrix = self._sparse_matrix(cells[SPARSE_ROW])
            return matrix if len(kept) == len(self.labels) else matrix[:, kept]
        positions = self.positions(cells)
        kept = [column for column in kept if positions[column] >= 0]
        frame = cells.iloc[:, [positions[column] for column in kept]]
        frame = frame.set_axis(pd.Index([self.labels[column] for column in kept]), axis=1)
        if self.library in _WITHOUT_NAMES:
            array = frame.to_numpy()
            return array[:, 0].tolist() if self.flat else array
        if self.library == "pandas":
            return frame.iloc[:, 0] if self.flat else frame
        arrow = pa.Table.from_pandas(frame.rename(columns=str), preserve_index=False)
        other = _narwhals().from_arrow(arrow, backend=self.library)
        return (other[:, 0] if self.flat else other).to_native()

    def _sparse_cells(self, table: Any) -> pd.DataFrame:
        from scipy.sparse import csr_array

        matrix = csr_array(table, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        entries = np.empty(matrix.nnz, _ENTRY)
        entries["column"] = matrix.indices
        entries["value"] = matrix.data
        folded = csr_array(
            (matrix.data, matrix.indices % WIDEST_SPARSE, matrix.indptr),
            shape=(matrix.shape[0], len(self.labels)),
        )
        rows = [row.tobytes() for row in np.split(entries, matrix.indptr[1:-1])]
        return pd.DataFrame(folded.toarray(), columns=self.names).assign(**{SPARSE_ROW: rows})

    def _sparse_matrix(self, rows: pd.Series) -> Any:
        from scipy.sparse import csr_matrix

        entries = np.frombuffer(b"".join(rows), _ENTRY)
        starts = np.cumsum([0, *map(len, rows)]) // _ENTRY.itemsize
        parts = entries["value"].copy(), entries["column"].copy(), starts
        return csr_matrix(parts, shape=(len(rows), self.width))


def as_table(X: Any, accept_sparse: bool = True) -> Any:
    """Give a pandas frame, a two-dimensional array, or a sparse matrix."""
    if isinstance(X, pd.DataFrame):
        return _without_string_views(X)
    nw = _narwhals()
    if _is_bare_arrow(X):
        X = pa.chunked_array(X)
        X = pa.Table.from_struct_array(X) if pa.types.is_struct(X.type) else X
    if _is_texts(X):
        if _library(X) in _WITHOUT_NAMES:
            return np.array(X, dtype=object)[:, None]
        return as_table(nw.from_native(X, series_only=True).to_frame().to_native())
    if _library(X) not in _WITHOUT_NAMES and not is_series(X):
        frame = nw.from_native(X)
        eager = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
        table = eager.to_arrow()
        table = table.drop_columns([n for n in table.column_names if n.startswith(UNNAMED_INDEX)])
        return table.to_pandas(integer_object_nulls=True, ignore_metadata=True)
    from sklearn.utils.validation import check_array

    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # else one text cell would turn every number into text
    sparse = "csr" if accept_sparse else False
    return check_array(X, sparse, dtype=None, ensure_all_finite=False, input_name="X")


def is_series(X: Any) -> bool:
    return isinstance(X, pd.Series | pa.Array) or _narwhals().dependencies.is_into_series(X)


def as_series(column: Any) -> pd.Series:
    """Give one column of any library. Gaps do not turn its whole numbers into fractions."""
    if isinstance(column, pd.Series) or not _speaks_arrow(column):
        return pd.Series(column)
    return pa.chunked_array(column).to_pandas(integer_object_nulls=True)


def without_sparse_rows(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.drop(columns=SPARSE_ROW) if SPARSE_ROW in cells else cells


def _narwhals() -> Any:
    """Import it late, since a file's cells never need it."""
    import narwhals.stable.v2

    return narwhals.stable.v2


def _speaks_arrow(X: Any) -> bool:
    return hasattr(X, "__arrow_c_stream__") or hasattr(X, "__arrow_c_array__")


def _is_bare_arrow(X: Any) -> bool:
    """Tell whether it is known only by Arrow's interface, as a record batch or a stream is."""
    return (
        _speaks_arrow(X) and _narwhals().from_native(X, pass_through=True, allow_series=True) is X
    )


def _is_string_view(kind: Any) -> bool:
    return isinstance(kind, pd.ArrowDtype) and pa.types.is_string_view(kind.pyarrow_dtype)


def _without_string_views(frame: pd.DataFrame) -> pd.DataFrame:
    """pandas can hold them, but cannot select their rows."""
    views = [n for n, kind in enumerate(frame.dtypes.tolist()) if _is_string_view(kind)]
    frame = frame.copy(deep=False) if views else frame
    for position in views:
        texts = pa.array(frame.iloc[:, position]).cast(pa.large_string())
        frame.isetitem(position, pd.array(texts, dtype="str"))
    return frame


def _library(X: Any) -> str:
    if isinstance(X, np.ndarray | pd.DataFrame):
        return "numpy" if isinstance(X, np.ndarray) else "pandas"
    if hasattr(X, "tocsr"):
        return "scipy"
    nw = _narwhals()
    wrapped = nw.from_native(X, pass_through=True, allow_series=True)
    is_query = isinstance(wrapped, nw.LazyFrame) and not wrapped.implementation.is_polars()
    if is_query or _is_bare_arrow(X):
        return "pyarrow"
    return str(wrapped.implementation) if hasattr(wrapped, "implementation") else "list"


def _is_texts(X: Any) -> bool:
    """Tell whether it is one column of texts, as a vectorizer takes them."""
    if isinstance(X, list | tuple):
        return pd.api.types.infer_dtype(pd.Series(X, dtype=object).dropna()) == "string"
    is_flat = is_series(X) or getattr(X, "ndim", 0) == 1
    return is_flat and not hasattr(X, "tocsr") and _is_texts(np.asarray(X, object).tolist())


def _are_positions(labels: Any) -> bool:
    return all(type(label) is int and label == n for n, label in enumerate(labels))


def _plain(label: Any) -> Any:
    """Give the label as a model file can hold it."""
    if type(label) in (str, int):
        return label
    if isinstance(label, tuple):
        return tuple(map(_plain, label))
    label = label.item() if isinstance(label, np.generic) else label
    return label if isinstance(label, str | int | float) else str(label)
