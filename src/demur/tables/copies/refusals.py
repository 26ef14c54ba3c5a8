"""These messages refuse an oversampled table. `rows` are positions among its data rows."""

from demur._core.arrays import Ints
from demur.errors import InputError
from demur.tables.copies.interpolation import Interpolation

_REMEDY = (
    "Such rows are no independent cases, so a certificate from them would be false. Use the table "
    "from before the oversampling. If new cases will be like these, set repeats (--repeats) to "
    "natural."
)


def interpolated(found: Interpolation, rows: Ints) -> InputError:
    row, *ends = rows[list(found.example)] + 1
    about = float(f"{found.rows:.2g}")
    return InputError(
        f"About {about:,.0f} or more of the {len(rows):,} rows lie on the straight line between "
        f"two others of their class, as after oversampling by SMOTE: data row {row} lies between "
        f"rows {min(ends)} and {max(ends)}. {_REMEDY}"
    )


def clumped(example: int, rows: Ints) -> InputError:
    return InputError(
        f"The rows with the class of data row {rows[example] + 1} lie in small clumps, far nearer "
        "to each other than those of another class, as after oversampling by SMOTE or with noise. "
        f"{_REMEDY} If each clump has one source, name its column as group (--group)."
    )
