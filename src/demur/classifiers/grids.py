"""These grids go on beyond their usual candidates, as far as a table's size allows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

Value = TypeVar("Value")
Grids = Mapping[str, Sequence[Any]]
"""These are all the values that each setting could take."""

AUTO = "auto"


def is_auto(setting: Any) -> bool:
    return isinstance(setting, str) and setting == AUTO


def climbed(start: Value, further: Sequence[Value], loss: Callable[[Value], float]) -> Value:
    """Go on through the further values for as long as each is better than the last.

    >>> climbed(10, [100, 1000, 10_000], lambda value: abs(value - 200))
    100
    """
    for value in further:
        if not loss(value) < loss(start):
            break
        start = value
    return start


def edge_of(value: Any, grid: Sequence[Any]) -> str | None:
    """Tell at which end of three or more numbers a choice lies. No count lies below 1.

    >>> [edge_of(k, [1, 3, 5]) for k in (1, 3, 5)], edge_of(0.1, [0.1, 1, 10])
    ([None, None, 'highest'], 'lowest')
    """
    if not all(type(each) in (int, float) for each in grid) or len(set(grid)) < 3:
        return None
    if value == max(grid):
        return "highest"
    is_least_count = isinstance(value, int) and value == 1
    return "lowest" if value == min(grid) and not is_least_count else None
