"""A table past these sizes is refused before it can fill the memory."""

from demur.errors import InputError

MOST_COLUMNS = 20_000
"""A table may have so many columns."""
MOST_CLASSES = 1_000
"""A target may have so many classes."""
LONGEST_CELL = 131_072  # also the `csv` module's own limit
"""A cell of a CSV file may have so many characters."""
LONGEST_LINE = 2**24
"""A line may have so many characters."""
MOST_BYTES = 2**31
"""A training file or workbook may have so many bytes when unpacked, and twice that in memory."""
MOST_SHEET_CELLS = 50_000_000
"""The used rectangle of an xlsx sheet, or a JSON Lines file, may have so many cells."""


def check_limit(found: int, limit: int, what: str) -> None:
    if found > limit:
        raise InputError(f"it has more than {limit:,} {what}, which is the limit.")
