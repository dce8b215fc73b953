"""Dot products with, and sums of, eight scattered rows of a table: the inner loop of training.

Eight rows at once keep every operand in a vector register, which Numba's own vectoriser does not
manage. A table is float32, or uint32 from `pack_halves`, which halves the traffic from the cache.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from wordspectra.arrays import Array, Floats
from wordspectra.linalg.intrinsics import element_pointer
from wordspectra.runtime.jit import intrinsic, kernel

ROWS = 8
WIDTH_STEP = 16  # a table's rows have a multiple of this many entries: whole cache lines
PACKED_STEP = 2 * WIDTH_STEP  # and so packed vectors a multiple of this many components

_EIGHT = ir.VectorType(ir.FloatType(), ROWS)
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


def pack_halves(table: Floats) -> Array:
    """Two 16-bit floats (bfloat16) a word: components k and k + width / 2 are high and low."""
    packed = aligned_zeros(len(table), table.shape[1] // 2).view(np.uint32)
    _pack(table.view(np.uint32), packed)
    return packed


def unpack_halves(packed: Array) -> Floats:
    table = np.empty((len(packed), 2, packed.shape[1]), np.uint32)
    table[:, 0] = packed
    np.left_shift(packed, 16, out=table[:, 1])
    return table.reshape(len(packed), 2 * packed.shape[1]).view(np.float32)


@kernel
def _pack(table: Array, packed: Array) -> None:
    for row in range(len(table)):
        highs, lows = table[row], table[row, packed.shape[1] :]
        for k in range(packed.shape[1]):
            low = np.int64(lows[k]) + 0x8000 >> 16
            # The high one is read without masking, so it is rounded with the low one in place.
            magnitude = max((highs[k] & 0x7FFF_FFFF) + 0x8000 - low, 0) & 0x7FFF_0000
            packed[row, k] = (highs[k] & 0x8000_0000) | magnitude | low


def _mask(lanes: Iterable[int]) -> Any:
    lanes = list(lanes)
    return ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)


def _register(context: Any) -> Any:
    """As many floats as the processor's vector registers hold."""
    features = context.codegen().magic_tuple()[2]
    return ir.VectorType(ir.FloatType(), 16 if "+avx512f" in features else 8)


@contextmanager
def _along_rows(
    context: Any, builder: Any, signature: Any, values: Any
) -> Iterator[tuple[list[Any], Iterator[list[Any]]]]:
    """Loop along the rows. Yields the dense vector's addresses, and each row's lanes to match.

    Rows load lazily: taking one at a time is what keeps the registers from spilling.
    """
    table_type, picks_type, _, vector_type, _ = signature.args
    table, picks, first, vector, _ = values
    floats = _register(context)
    width = builder.extract_value(context.make_array(table_type)(context, builder, table).shape, 1)
    pick_type = context.get_data_type(picks_type.dtype)
    pick = element_pointer(context, builder, picks_type, picks, first, pick_type)
    picked = [builder.load(builder.gep(pick, [first.type(j)])) for j in range(ROWS)]
    offsets = [builder.mul(builder.zext(row, width.type), width) for row in picked]
    rows = [element_pointer(context, builder, table_type, table, at, floats) for at in offsets]
    dense = element_pointer(context, builder, vector_type, vector, first.type(0), floats)
    steps = builder.udiv(width, width.type(floats.count))
    packed = table_type.dtype == types.uint32

    def lanes(row: Any) -> list[Any]:
        high = builder.load(builder.gep(row, [loop.index]), align=4)
        shifts = _mask([16] * floats.count)
        low = builder.shl(builder.bitcast(high, shifts.type), shifts)
        return [high, builder.bitcast(low, floats)] if packed else [high]

    with cgutils.for_range(builder, steps) as loop:
        places = [loop.index, builder.add(loop.index, steps)] if packed else [loop.index]
        yield [builder.gep(dense, [place]) for place in places], map(lanes, rows)


def _multiply_add(builder: Any, total: Any, left: Any, right: Any) -> Any:
    return builder.fadd(total, builder.fmul(left, right, flags=_FUSED), flags=_FUSED)


@intrinsic
def dot_rows(_: Any, table: Any, picks: Any, first: Any, vector: Any, out: Any) -> Any:
    """out[first + j] = table[picks[first + j]] . vector, for j < ROWS."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floats = _register(context)
        totals = [cgutils.alloca_once_value(builder, floats(None)) for _ in range(ROWS)]
        with _along_rows(context, builder, signature, values) as (addresses, rows):
            dense = [builder.load(address, align=4) for address in addresses]
            for total, row in zip(totals, rows, strict=True):
                for left, right in zip(dense, row, strict=True):
                    builder.store(_multiply_add(builder, builder.load(total), left, right), total)
        # Add neighbouring lanes, then halves, until lane j holds the sum of vector j.
        sums = [builder.load(total) for total in totals]
        if floats.count > ROWS:
            parts = _mask(range(ROWS)), _mask(range(ROWS, 2 * ROWS))
            sums = [builder.fadd(*(builder.shuffle_vector(s, s, p) for p in parts)) for s in sums]
        neighbours = ([0, 2, 8, 10, 4, 6, 12, 14], [1, 3, 9, 11, 5, 7, 13, 15])
        halves = ([0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15])
        for masks in (neighbours, neighbours, halves):
            sums = [
                builder.fadd(*(builder.shuffle_vector(a, b, _mask(mask)) for mask in masks))
                for a, b in zip(sums[::2], sums[1::2], strict=True)
            ]
        target = element_pointer(context, builder, out, values[4], values[2], _EIGHT)
        builder.store(sums[0], target, align=4)
        return context.get_dummy_value()

    return types.void(table, picks, types.intp, vector, out), generate


@intrinsic
def add_rows(_: Any, table: Any, picks: Any, first: Any, vector: Any, scales: Any) -> Any:
    """vector += scales[first + j] * table[picks[first + j]], for j < ROWS."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = element_pointer(context, builder, scales, values[4], values[2], _EIGHT)
        loaded = builder.load(address, align=4)
        lanes = _register(context).count
        spread = [builder.shuffle_vector(loaded, loaded, _mask([j] * lanes)) for j in range(ROWS)]
        with _along_rows(context, builder, signature, values) as (addresses, rows):
            totals = [builder.load(address, align=4) for address in addresses]
            for scale, row in zip(spread, rows, strict=True):
                totals = [
                    _multiply_add(builder, total, scale, part)
                    for total, part in zip(totals, row, strict=True)
                ]
            for total, address in zip(totals, addresses, strict=True):
                builder.store(total, address, align=4)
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
        first_lane = builder.insert_element(floats(None), values[4], ir.IntType(32)(0))
        spread = builder.shuffle_vector(first_lane, first_lane, _mask([0] * floats.count))
        with cgutils.for_range(builder, builder.udiv(width, width.type(floats.count))) as loop:
            address = builder.gep(into, [loop.index])
            lanes = builder.load(builder.gep(added, [loop.index]), align=4)
            total = _multiply_add(builder, builder.load(address, align=4), spread, lanes)
            builder.store(total, address, align=4)
        return context.get_dummy_value()

    return types.void(target, types.intp, source, types.intp, types.float32), generate
