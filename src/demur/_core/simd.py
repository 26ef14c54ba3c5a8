"""Numba keeps these vectors of single- or double-precision numbers in SIMD registers.

Numba vectorises loops over memory, but cannot hold a block of running sums in registers, which is
what makes distances fast. LLVM lowers them to whatever the processor has.
The operations can be called from kernels only, and assume that no element is NaN.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen, errors
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Words = NDArray[np.uint32]
Vector = Any

# Two registers' worth, so that four running sums and their operands all stay in registers.
WIDTH = 32 if "+avx512f" in codegen.get_host_cpu_features() else 16
DOUBLES = WIDTH // 2

_CACHE_LINE = 64

intrinsic: Any = extending.intrinsic  # its own type forgets that the first argument is Numba's


def empty_vectors(n_rows: int) -> Singles:
    """Give an unfilled array of rows × WIDTH, placed so that no vector straddles a cache line."""
    raw = np.empty(n_rows * WIDTH * 4 + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return np.ndarray((n_rows, WIDTH), np.float32, raw, start)


class VectorType(types.Type):
    def __init__(self, number: Any) -> None:
        self.number = number
        self.length = WIDTH * 32 // number.bitwidth
        super().__init__(f"Vector({number} x {self.length})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        element = manager.lookup(kind.number).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.length))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, at = signature.args[:2]
    zero = context.get_constant(types.intp, 0)
    indices = cgutils.unpack_tuple(builder, values[1]) if at != types.intp else [values[1]]
    array = context.make_array(kind)(context, builder, values[0])
    position = indices + [zero] * (kind.ndim - len(indices))
    start = cgutils.get_item_pointer(context, builder, kind, array, position)
    return builder.bitcast(start, context.get_value_type(VectorType(kind.dtype)).as_pointer())


def _position(array: Any, at: Any) -> Any:
    if array.layout != "C":
        raise errors.TypingError("Vectors need a C-ordered array.")
    return types.UniTuple(types.intp, len(at)) if isinstance(at, types.BaseTuple) else types.intp


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """Load a vector from a position in a C-ordered array.

    Missing indices are 0, and no bound is checked.
    """

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.get_value_type(signature.return_type)
        return builder.load(_address(context, builder, signature, values), align=4, typ=kind)

    return VectorType(array.dtype)(array, _position(array, at)), build


@intrinsic
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, _position(array, at), VectorType(array.dtype)), build


def _spreading(kind: VectorType) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        empty = context.get_value_type(kind)(None)
        first = builder.insert_element(empty, values[0], ir.IntType(32)(0))
        firsts = ir.VectorType(ir.IntType(32), kind.length)(None)
        return builder.shuffle_vector(first, first, firsts)

    return intrinsic(lambda _, number: (kind(kind.number), build))


spread, spread_double = (_spreading(VectorType(n)) for n in (types.float32, types.float64))
"""These put the number in every element."""


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """Give the position of the lowest set bit."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.int64), build


@intrinsic
def popcount(_: Any, mask: Any) -> Any:
    """Give the number of set bits."""
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def root(_: Any, vector: Any) -> Any:
    return vector(vector), lambda _, builder, __, values: _call(builder, "sqrt", *values)


@intrinsic
def square(_: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.fmul(values[0], values[0], flags=["contract"])

    return vector(vector), build


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    """Call one of LLVM's own functions."""
    kind = vectors[0].type
    name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, vectors, fastmath=["nnan", "nsz"])


def _pairwise(instructions: Callable[[Any, Any, Any], Any], result: Any = None) -> Any:
    @intrinsic
    def operation(_: Any, a: Any, b: Any) -> Any:
        return (result or a)(a, a), lambda _, builder, __, pair: instructions(builder, *pair)

    return operation


def _as_operator(symbol: Any, instruction: str) -> None:
    operation = _pairwise(lambda do, a, b: getattr(do, instruction)(a, b, flags=["contract"]))

    @overload(symbol)
    def of_vectors(a: Any, b: Any) -> Any:
        def apply(a: Any, b: Any) -> Any:
            return operation(a, b)

        return apply if a == b and isinstance(a, VectorType) else None


def _extreme(name: str) -> Any:
    return _pairwise(lambda builder, a, b: _call(builder, name, a, b))


def _differs(builder: Any, a: Any, b: Any) -> Any:
    # Adding -0.0 changes nothing, which lets LLVM make one masked addition of this and the sum.
    one = a.type([1.0] * a.type.count)
    nothing = a.type([-0.0] * a.type.count)
    return builder.select(builder.fcmp_ordered("!=", a, b), one, nothing)


def _at_most(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(a.type.count))
    return builder.zext(bits, ir.IntType(64))


_as_operator(operator.add, "fadd")
_as_operator(operator.sub, "fsub")
_as_operator(operator.mul, "fmul")
lesser = _extreme("minnum")
greater = _extreme("maxnum")
differs = _pairwise(_differs)
at_most = _pairwise(_at_most, types.int64)
"""This gives a bit for each element."""
