"""Figure 1 of Smirnov et al.: how single-stacking typicalness classifies an instance."""

from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from demur.reports.style import BLACK, new_figure

_DATA = "white"
_CLASSIFIER = "#D6EAF8"
_HALF_WIDTH = 0.39
_HALF_HEIGHT = 0.24

# What each box is, its symbol, and its colour.
_STEPS = (
    ("Instance", r"$\mathbf{x}$", _DATA),
    ("Base classifier", r"$B$", _CLASSIFIER),
    ("Meta instance", r"$\langle \mathbf{x}, b_1, \ldots, b_{|Y|} \rangle$", _DATA),
    ("Meta classifier", r"$M$", _CLASSIFIER),
    ("Class p-values", r"$\langle p_1, \ldots, p_{|Y|} \rangle$", _DATA),
)


def sst_diagram() -> Figure:
    figure = new_figure(height=1.7)
    panel = figure.add_subplot(xlim=(-0.45, 4.45), ylim=(-0.62, 0.55), aspect="equal")
    panel.set_axis_off()
    for place, step in enumerate(_STEPS):
        _box(panel, place, *step)
    for left, right in pairwise(range(len(_STEPS))):
        _arrow(panel, (left + _HALF_WIDTH, 0), (right - _HALF_WIDTH, 0))
    panel.plot([0, 0, 2], [_HALF_HEIGHT, 0.48, 0.48], color=BLACK, linewidth=1)
    _arrow(panel, (2, 0.48), (2, _HALF_HEIGHT))
    notes = {
        1: "Any classifier: gives the\nclass distribution $b$",
        3: "A typicalness classifier, trained\non $B$'s out-of-fold distributions",
    }
    for place, note in notes.items():
        panel.text(place, -0.32, note, ha="center", va="top", fontsize=8, parse_math=True)
    return figure


def _box(panel: Axes, place: int, name: str, symbol: str, colour: str) -> None:
    corner = (place - _HALF_WIDTH, -_HALF_HEIGHT)
    size = (2 * _HALF_WIDTH, 2 * _HALF_HEIGHT)
    rounding = 0.07 if colour == _CLASSIFIER else 0.001
    shape = f"round,pad=0,rounding_size={rounding}"
    panel.add_patch(FancyBboxPatch(corner, *size, boxstyle=shape, fc=colour, ec=BLACK, lw=1))
    panel.text(place, 0.1, name, ha="center", va="center", fontsize=8.5)
    panel.text(place, -0.09, symbol, ha="center", va="center", fontsize=9.5, parse_math=True)


def _arrow(panel: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    look = {"arrowstyle": "-|>", "color": BLACK, "linewidth": 1, "shrinkA": 0, "shrinkB": 0}
    panel.annotate("", end, start, arrowprops=look)
