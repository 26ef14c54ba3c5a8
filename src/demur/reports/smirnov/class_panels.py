"""A figure has one panel for all rows, and one for each class."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from demur.reports.labels import shortened
from demur.reports.style import PAGE_WIDTH_INCHES, new_figure

MOST_CLASSES = 29
_CHARACTERS_ACROSS = 84
_LEGEND_CHARACTERS_ACROSS = 115


@dataclass(frozen=True)
class ClassPanels:
    figure: Figure
    overall: Axes
    by_class: dict[str, Axes]

    @classmethod
    def of(cls, title: str, classes: Mapping[str, int], x_label: str) -> "ClassPanels":
        """`classes` has each one's rows. Of too many, the most frequent get a panel."""
        frequent = sorted(classes, key=lambda name: -classes[name])[:MOST_CLASSES]
        shown = [name for name in classes if name in frequent and classes[name]]
        panels = 1 + len(shown)
        columns = 2 if panels in (2, 4) else 3 if panels <= 9 else 4 if panels <= 16 else 5
        rows = ceil(panels / columns)
        figure = new_figure(height=1.1 + rows * (0.35 + 0.6 * PAGE_WIDTH_INCHES / columns))
        if len(shown) < len(classes):
            title += f" (the {len(shown)} most frequent of {len(classes)} classes)"
        set_title(figure, title)

        axes = [figure.add_subplot(rows, columns, place + 1) for place in range(panels)]
        headings = [("All rows", sum(classes.values())), *((name, classes[name]) for name in shown)]
        for place, (panel, heading) in enumerate(zip(axes, headings, strict=True)):
            panel.set_title(
                _heading(*heading, width=_CHARACTERS_ACROSS // columns),
                loc="left",
                fontsize=9 if columns <= 3 else 7,
            )
            panel.set(xlim=(0, 1), xlabel=x_label if place >= panels - columns else "")
            if columns > 3:
                panel.locator_params(nbins=3)
                panel.tick_params(labelsize=6.5, length=2.5, pad=2)
                for label in (panel.xaxis.label, panel.yaxis.label):
                    label.set_fontsize(7)
        return cls(figure, axes[0], dict(zip(shown, axes[1:], strict=True)))

    def add_legend(self, note: str = "") -> None:
        """Below the panels, of what the first one shows."""
        handles, labels = self.overall.get_legend_handles_labels()
        fitting = max(1, _LEGEND_CHARACTERS_ACROSS // (max(map(len, labels)) + 9))
        rows = ceil(len(labels) / fitting)
        self.figure.set_figheight(
            self.figure.get_figheight() + 0.18 * (rows + len(note.splitlines()))
        )
        self.figure.legend(
            handles,
            labels,
            loc="outside lower center",
            ncols=ceil(len(labels) / rows),
            handlelength=3.2,
            fontsize=8,
            title=note,
            title_fontsize=8,
        )


def set_title(figure: Figure, title: str) -> None:
    figure.suptitle(textwrap.fill(title, _CHARACTERS_ACROSS), fontsize=10, fontweight="bold")


def _heading(name: str, rows: int, width: int) -> str:
    count = f"(n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{rows:,})"
    return textwrap.fill(f"{shortened(name, 2 * width - 4)} {count}", width)
