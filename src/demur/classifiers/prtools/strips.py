"""Matrices cut into upright strips, each as wide as a SIMD vector.

Entry (i, j) is `strips[j // DOUBLES, i, j % DOUBLES]`, so a sum over i reads memory in order.
"""

import numpy as np

from demur._core.arrays import Floats
from demur._core.kernels import kernel
from demur._core.simd import DOUBLES, Vector, load, spread_double, store

HEIGHT = 4
"""So many vectors of sums stay in registers."""


@kernel
def empty_strips(lines: int, width: int) -> Floats:
    return np.empty((-(-width // DOUBLES), lines, DOUBLES))


@kernel
def strips_of(matrix: Floats, lines: int) -> Floats:
    """Of a C-ordered matrix of doubles. Zeros fill the last strip, and any further lines."""
    height, width = matrix.shape
    strips = empty_strips(lines, width)
    for strip in range(len(strips)):
        start = strip * DOUBLES
        for i in range(lines):
            is_whole = i < height and start + DOUBLES <= width
            store(strips, (strip, i), load(matrix, (i, start)) if is_whole else spread_double(0))
            if i < height and not is_whole:
                for lane in range(width - start):
                    strips[strip, i, lane] = matrix[i, start + lane]
    return strips


def as_strips(matrix: Floats) -> Floats:
    return strips_of(np.ascontiguousarray(matrix, np.float64), len(matrix))


@kernel(inline="always")
def whole_blocks(lines: int) -> int:
    return -(-lines // HEIGHT) * HEIGHT


@kernel(inline="always")
def upper_lines(strips: Floats, strip: int) -> int:
    """How many of the strip's lines reach the upper triangle."""
    return min((strip + 1) * DOUBLES, strips.shape[1])


@kernel(inline="always")
def entry(strips: Floats, i: int, j: int, further: int) -> Vector:
    """Entry (i, j + further) in every element of a vector. It must be in the strip of column j."""
    # Unsigned positions spare the check for negative ones.
    lane = np.uint64(j % DOUBLES + further)
    return spread_double(strips[np.uint64(j // DOUBLES), np.uint64(i), lane])
