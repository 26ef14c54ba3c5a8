"""A table past these sizes is refused before it can fill the memory."""

from demur.errors import InputError

MOST_COLUMNS = 20_000
MOST_CLASSES = 1_000
LONGEST_CELL = 131_072  # characters; also the `csv` module's own limit
LONGEST_LINE = 2**24
MOST_BYTES = 2**31  # of a table that is held whole, unpacked
MOST_SHEET_CELLS = 50_000_000


def check_limit(found: int, limit: int, what: str) -> None:
    if found > limit:
        raise InputError(f"it has more than {limit:,} {what}, which is the limit.")
