"""Sums of scattered rows of a float32 table.

Eight rows at once keep every operand in a vector register, which Numba's own vectoriser does not
manage.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from wordspectra.arrays import Floats
from wordspectra.linalg.intrinsics import element_pointer, register_bits, spread
from wordspectra.runtime.jit import intrinsic

ROWS = 8
WIDTH_STEP = 16  # a table's rows have a multiple of this many entries: whole cache lines

_FUSED = ("contract",)


def padded_width(width: int, step: int = WIDTH_STEP) -> int:
    return width + -width % step


def aligned_zeros(height: int, width: int) -> Floats:
    """float32 that starts on a cache line, which NumPy does not promise: no load then spans two."""
    buffer = np.zeros(height * width + 16, np.float32)
    return buffer[-buffer.ctypes.data % 64 // 4 :][: height * width].reshape(height, width)


def as_table(matrix: Floats) -> Floats:
    """A float32 copy in C order, with zero columns added up to a width that tables may have."""
    table = aligned_zeros(len(matrix), padded_width(matrix.shape[1]))
    table[:, : matrix.shape[1]] = matrix
    return table


def _register(context: Any) -> Any:
    return ir.VectorType(ir.FloatType(), register_bits(context) // 32)


def _add_products(builder: Any, target: Any, width: Any, terms: list[tuple[Any, Any]]) -> None:
    """Add each (scale, row) of `terms` to the row `target`."""
    lanes = target.type.pointee.count
    scales = [spread(builder, scale, lanes) for scale, _ in terms]
    with cgutils.for_range(builder, builder.udiv(width, width.type(lanes))) as loop:
        address = builder.gep(target, [loop.index])
        total = builder.load(address, align=4)
        for scale, (_, row) in zip(scales, terms, strict=True):
            part = builder.load(builder.gep(row, [loop.index]), align=4)
            total = builder.fadd(total, builder.fmul(scale, part, flags=_FUSED), flags=_FUSED)
        builder.store(total, address, align=4)


@intrinsic
def add_rows(_: Any, table: Any, picks: Any, first: Any, vector: Any, scales: Any) -> Any:
    """vector += scales[first + j] * table[picks[first + j]], for j < ROWS."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def address(argument: int, index: Any, to: Any) -> Any:
            array = signature.args[argument], values[argument]
            return element_pointer(context, builder, *array, index, to)

        floats, pick_type = _register(context), context.get_data_type(picks.dtype)
        shape = context.make_array(table)(context, builder, values[0]).shape
        width, terms = builder.extract_value(shape, 1), []
        for at in (builder.add(values[2], width.type(j)) for j in range(ROWS)):
            row = builder.zext(builder.load(address(1, at, pick_type)), width.type)
            scale = builder.load(address(4, at, floats.element))
            terms.append((scale, address(0, builder.mul(row, width), floats)))
        _add_products(builder, address(3, width.type(0), floats), width, terms)
        return context.get_dummy_value()

    return types.void(table, picks, types.intp, vector, scales), generate


@intrinsic
def add_scaled(
    _: Any, target: Any, target_row: Any, source: Any, source_row: Any, scale: Any
) -> Any:
    """target[target_row] += scale * source[source_row]. A flat array is a table of one row."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floats = _register(context)
        shape = context.make_array(target)(context, builder, values[0]).shape
        width = builder.extract_value(shape, target.ndim - 1)
        into, added = (
            element_pointer(context, builder, kind, array, builder.mul(row, width), floats)
            for kind, array, row in ((target, *values[:2]), (source, *values[2:4]))
        )
        _add_products(builder, into, width, [(values[4], added)])
        return context.get_dummy_value()

    return types.void(target, types.intp, source, types.intp, types.float32), generate
