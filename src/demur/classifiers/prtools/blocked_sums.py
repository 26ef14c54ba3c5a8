"""Sums over the lines of two matrices, a block at a time, kept in SIMD registers.

Numba vectorises a loop over memory, but then stores every partial sum, which is what is slow.
The functions here can be called from kernels only.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen

BLOCK_HEIGHT = 4
BLOCK_WIDTH = 16 if "+avx512f" in codegen.get_host_cpu_features() else 8

_VECTOR = ir.VectorType(ir.DoubleType(), BLOCK_WIDTH)
_FIRST_ELEMENT = ir.VectorType(ir.IntType(32), BLOCK_WIDTH)(None)
_FUSED = ("contract",)


def _block_sums(term: Callable[[Any, Any, Any], Any]) -> Any:
    """The function (a, b, depth, r, i, out) that fills a block of `out`. No bound is checked.

    For s < BLOCK_HEIGHT and t < BLOCK_WIDTH, out[s, i + t] is the sum of
    term(a[k, r + s], b[k, i + t]) over k < depth. All three are C-ordered matrices of doubles.
    """

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        a, b, depth, r, i, out = values

        def address(array: Any, *position: Any) -> Any:
            kind = signature.args[0]
            array = context.make_array(kind)(context, builder, array)
            return cgutils.get_item_pointer(context, builder, kind, array, position)

        def vector_at(array: Any, line: Any) -> Any:
            return builder.bitcast(address(array, line, i), _VECTOR.as_pointer())

        sums = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in range(BLOCK_HEIGHT)]
        with cgutils.for_range(builder, depth) as loop:
            line = builder.load(vector_at(b, loop.index), align=8, typ=_VECTOR)
            for s, total in enumerate(sums):
                number = builder.load(address(a, loop.index, builder.add(r, r.type(s))))
                first = builder.insert_element(_VECTOR(None), number, r.type(0))
                added = term(builder, builder.shuffle_vector(first, first, _FIRST_ELEMENT), line)
                builder.store(builder.fadd(builder.load(total), added, flags=_FUSED), total)
        for s, total in enumerate(sums):
            builder.store(builder.load(total), vector_at(out, r.type(s)), align=8)

    def typed(_: Any, a: Any, b: Any, depth: Any, r: Any, i: Any, out: Any) -> Any:
        matrix = types.float64[:, ::1]
        return types.void(matrix, matrix, types.intp, types.intp, types.intp, matrix), build

    return extending.intrinsic(typed)


def _product(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b, flags=_FUSED)


def _squared_difference(builder: Any, a: Any, b: Any) -> Any:
    difference = builder.fsub(a, b)
    return _product(builder, difference, difference)


sum_products = _block_sums(_product)
sum_squared_differences = _block_sums(_squared_difference)
