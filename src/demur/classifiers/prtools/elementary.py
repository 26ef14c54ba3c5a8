"""exp, log and σ for kernels. A loop over these vectorises, unlike one over the library's.

They are right to a few units in the last place. Their callers must not let LLVM reassociate.
"""

import numpy as np

from demur._core.kernels import kernel

# ln 2 in two parts, of which the first has exact multiples.
_LN2 = 0.6931471803691238
_LN2_REST = 1.9082149292705877e-10
# A sum with this is rounded to a whole number, which its lowest bits then hold.
_WHOLE = 1.5 * 2**52
_WHOLE_BITS, _ROOT_HALF_BITS = np.array([_WHOLE, 0.5**0.5]).view(np.int64).tolist()


@kernel(inline="always")
def exp(x: float) -> float:
    """For x up to 600."""
    above, below = _exp_as_fraction(max(x, -746.0))
    return above / below


@kernel(inline="always")
def sigmoid(z: float) -> float:
    above, below = _exp_as_fraction(-min(max(z, -40.0), 40.0))
    return below / (below + above)


@kernel(inline="always")
def _exp_as_fraction(x: float) -> tuple[float, float]:
    """2ⁿ times Padé's approximant at x − n ln 2. Both parts are times 2⁶⁴, against underflow."""
    rounded = np.float64(x * (1 / (_LN2 + _LN2_REST)) + _WHOLE)
    n = rounded - _WHOLE
    r = x - n * _LN2 - n * _LN2_REST
    square = r * r
    even = 1 + square * (5 / 44 + square * (1 / 792 + square * (1 / 665280)))
    odd = r * (1 / 2 + square * (1 / 66 + square * (1 / 15840)))
    power = np.int64((rounded.view(np.int64) + 1023 + 64) << 52).view(np.float64)
    return (even + odd) * power, (even - odd) * 2.0**64


@kernel(inline="always")
def log(x: float) -> float:
    """For x = 2ⁿ m from 1e-307 up: n ln 2 + 2 artanh((m − 1) / (m + 1)), with m near 1."""
    bits = np.float64(x).view(np.int64)
    n = (bits - _ROOT_HALF_BITS) >> 52
    m = np.int64(bits - (n << 52)).view(np.float64)
    s = (m - 1) / (m + 1)
    series = 0.0
    for power in range(19, 0, -2):
        series = series * (s * s) + 2 / power
    return (np.int64(n + _WHOLE_BITS).view(np.float64) - _WHOLE) * (_LN2 + _LN2_REST) + s * series
