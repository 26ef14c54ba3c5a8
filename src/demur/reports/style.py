"""Every figure is colour-blind safe, readable in grey, and saved the same each time."""

from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from demur._core.files import PathLike, replacing

# Okabe and Ito's palette. Pair a colour with a dash or marker, so that grey prints keep it apart.
BLACK = "#000000"
ORANGE = "#E69F00"
SKY = "#56B4E9"
GREEN = "#009E73"
BLUE = "#0072B2"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
GREY = "#8C8C8C"
PAGE_WIDTH_INCHES = 7.0

_FOR_PRINT: dict[Any, Any] = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor"], "#262626"),
    **dict.fromkeys(["xtick.color", "ytick.color"], "#262626"),
    **dict.fromkeys(["font.size", "axes.titlesize"], 9.6),
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 8.8),
    **dict.fromkeys(["axes.linewidth", "xtick.major.width", "ytick.major.width"], 1.0),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size", "lines.markersize"], 4.8),
    "axes.axisbelow": True,
    "grid.color": "#CCCCCC",
    "lines.linewidth": 1.2,
    "lines.solid_capstyle": "round",
    "patch.linewidth": 0.8,
    "patch.edgecolor": "white",
    "patch.force_edgecolor": True,
}
_UNDATED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def new_figure(width: float = PAGE_WIDTH_INCHES, height: float = 4.0) -> Figure:
    """A figure in which text is never parsed as mathematics, as a class may be named `$5`."""
    mpl.rcParams.update(_FOR_PRINT)
    mpl.rcParams.update(
        {
            "font.sans-serif": ["DejaVu Sans"],
            "text.parse_math": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "pdf.fonttype": 42,
            "savefig.dpi": 200,
            "svg.hashsalt": "demur",
        }
    )
    return Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: Figure, paths: Iterable[PathLike]) -> None:
    for path in paths:
        with replacing(path) as scratch:
            figure.savefig(scratch, metadata=_UNDATED.get(scratch.suffix))
