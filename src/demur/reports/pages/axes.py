"""Coordinates for the charts that pages draw as SVG."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import floor


@dataclass(frozen=True)
class Axes:
    """Shares from 0 to 1 across, and from a round number below `lowest` to 1 upwards."""

    x_label: str
    y_label: str
    lowest: float = 0.0

    width = 460
    height = 320
    left = 64
    right = 440
    top = 12
    bottom = 272

    def x(self, share: float) -> float:
        return round(self.left + share * (self.right - self.left), 1)

    def y(self, share: float) -> float:
        foot = self._y_values[0]
        return round(self.bottom - max(share - foot, 0) / (1 - foot) * (self.bottom - self.top), 1)

    def line(self, across: Iterable[float], up: Iterable[float]) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in zip(across, up, strict=True))

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        return [(self.x(step / 5), f"{20 * step}%") for step in range(6)]

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        return [(self.y(share), f"{round(100 * share, 1):g}%") for share in self._y_values]

    @property
    def _y_values(self) -> list[float]:
        span = 1 - self.lowest
        step = next(step for step in (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2) if span <= 6 * step)
        steps = min(floor(span / step) + 1, round(1 / step))
        return [1 - step * below for below in range(steps, -1, -1)]
