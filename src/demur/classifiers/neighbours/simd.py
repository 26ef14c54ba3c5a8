"""A vector of single-precision numbers that Numba keeps in SIMD registers.

Numba vectorises loops over memory, but cannot hold a block of running sums in registers, which is
what makes a distance scan fast. LLVM lowers these operations to whatever the processor has.
The operations can be called from kernels only, and assume that no element is NaN.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Words = NDArray[np.uint32]

# Two registers' worth, so that four running sums and their operands all stay in registers.
WIDTH = 32 if "+avx512f" in codegen.get_host_cpu_features() else 16

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_CACHE_LINE = 64

intrinsic: Any = extending.intrinsic  # its own type forgets that the first argument is Numba's


def empty_vectors(n_rows: int) -> Singles:
    """An unfilled array of rows × WIDTH, placed so that no vector straddles a cache line."""
    raw = np.empty(n_rows * WIDTH * 4 + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return np.ndarray((n_rows, WIDTH), np.float32, raw, start)


class VectorType(types.Type):
    pass


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, _VECTOR)


_vector = VectorType(f"Vector{WIDTH}")


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    array = context.make_array(kind)(context, builder, array)
    start = cgutils.get_item_pointer(context, builder, kind, array, [row, row.type(0)])
    return builder.bitcast(start, _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of a C-ordered float32 array with WIDTH columns."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4, typ=_VECTOR)

    return _vector(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, row: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, _vector), build


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number in every element."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return _vector(types.float32), build


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest set bit."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.int64), build


@intrinsic
def popcount(_: Any, mask: Any) -> Any:
    """The number of set bits."""
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


def _pairwise(instructions: Callable[[Any, Any, Any], Any], result: Any = _vector) -> Any:
    @intrinsic
    def operation(_: Any, a: Any, b: Any) -> Any:
        return result(_vector, _vector), lambda _, builder, __, pair: instructions(builder, *pair)

    return operation


def _as_operator(symbol: Any, instruction: str) -> None:
    operation = _pairwise(lambda do, a, b: getattr(do, instruction)(a, b, flags=["contract"]))
    overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if a == b == _vector else None)


def _extreme(name: str) -> Any:
    def instructions(builder: Any, a: Any, b: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
        return builder.call(function, [a, b], fastmath=["nnan", "nsz"])

    return _pairwise(instructions)


def _differs(builder: Any, a: Any, b: Any) -> Any:
    # Adding -0.0 changes nothing, which lets LLVM make one masked addition of this and the sum.
    one, nothing = _VECTOR([1.0] * WIDTH), _VECTOR([-0.0] * WIDTH)
    return builder.select(builder.fcmp_ordered("!=", a, b), one, nothing)


def _at_most(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(WIDTH))
    return builder.zext(bits, ir.IntType(64))


_as_operator(operator.add, "fadd")
_as_operator(operator.sub, "fsub")
_as_operator(operator.mul, "fmul")
lesser, greater = _extreme("minnum"), _extreme("maxnum")
differs = _pairwise(_differs)
at_most = _pairwise(_at_most, types.int64)
"""A bit for each element."""
