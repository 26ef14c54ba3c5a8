"""Kernels call LAPACK's Cholesky solver here. Numba's `np.linalg` has only the slower LU solver."""

from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import get_cython_function_address

from demur._core.arrays import Floats
from demur._core.kernels import kernel

# A kernel that calls it by name can be cached, unlike one that holds its address.
add_symbol("demur_dposv", get_cython_function_address("scipy.linalg.cython_lapack", "dposv"))
_dposv: Any = types.ExternalFunction("demur_dposv", types.void(*[types.voidptr] * 8))
_LOWER = ord("L")  # in Fortran's order, which is the upper triangle in C's


@kernel
def solve_with_ridge(upper: Floats, ridge: float, vector: Floats) -> Floats:
    """Give (A + ridge·I)⁻¹ vector, or zeros where that matrix is not positive definite.

    A is symmetric, and only its upper triangle is read. Columns beyond the square are ignored.
    """
    factor = upper.copy()
    for i in range(len(factor)):
        factor[i, i] += ridge
    solution = vector.copy()
    triangle = np.full(1, _LOWER, np.uint8)
    size = np.full(1, len(factor), np.int32)
    stride = np.full(1, factor.shape[1], np.int32)
    sides = np.ones(1, np.int32)
    failure = np.zeros(1, np.int32)
    _dposv(
        triangle.ctypes,
        size.ctypes,
        sides.ctypes,
        factor.ctypes,
        stride.ctypes,
        solution.ctypes,
        size.ctypes,
        failure.ctypes,
    )
    return np.zeros(len(vector)) if failure[0] else solution
