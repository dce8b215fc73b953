"""Dot products with, and sums of, scattered rows of a `fixed_point` table.

This is the inner loop of training. Products of words take half the instructions of those of floats,
and give the same sums on any processor. `picks` holds where each row starts, counted flat.
Sums have 32 bits, so the sizes of the words that rows are multiplied by must total under 2^16.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from wordspectra.linalg.intrinsics import (
    element_pointer,
    lane_numbers,
    prefetch_line,
    register_bits,
    spread,
)
from wordspectra.runtime.jit import intrinsic

ROWS = 16
BATCH = 64  # rows that stay in the first-level cache while the next are fetched
_ADDED_AT_ONCE = 8
_SUM, _FLOAT = ir.IntType(32), ir.FloatType()


class _Code:
    """Writes the code of a call whose arguments begin (table, picks, first)."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self._context, self._builder, self._types = context, builder, signature.args
        self._values, self.zero = values, values[2].type(0)
        self.words = ir.VectorType(ir.IntType(16), register_bits(context) // 16)
        self.sums = ir.VectorType(_SUM, self.words.count // 2)
        self._two_a_word = signature.args[0].dtype == types.uint16
        shape = context.make_array(signature.args[0])(context, builder, values[0]).shape
        width = builder.extract_value(shape, 1)
        self.registers_a_row = builder.udiv(width, width.type(self.words.count))

    def address(self, argument: int, index: Any, offset: int, to: Any) -> Any:
        array = self._types[argument], self._values[argument]
        at = self._builder.add(index, index.type(offset))
        return element_pointer(self._context, self._builder, *array, at, to)

    def row(self, pick: Any, offset: int) -> Any:
        start = self._builder.load(self.address(1, pick, offset, ir.IntType(64)))
        return self.address(0, start, 0, self.words)

    def load(self, row: Any, register: Any) -> Any:
        return self._builder.load(self._builder.gep(row, [register]), align=2)

    def parts(self, words: Any) -> list[Any]:
        """The components in some words: the high bytes, and then the low."""
        eights = ir.Constant(self.words, [8] * self.words.count)
        return [words, self._builder.shl(words, eights)] if self._two_a_word else [words]

    def places(self, vector: Any, register: Any) -> list[Any]:
        """Where each of `parts` belongs in a dense vector."""
        both = register, self._builder.add(register, self.registers_a_row)
        return [self._builder.gep(vector, [at]) for at in both[: 1 + self._two_a_word]]

    def totals(self, count: int) -> list[Any]:
        return [cgutils.alloca_once_value(self._builder, self.sums(None)) for _ in range(count)]

    def shuffled(self, two: Sequence[Any], lanes: Iterable[int]) -> Any:
        return self._builder.shuffle_vector(*two, lane_numbers(lanes))

    def accumulate(self, total: Any, left: Any, right: Any) -> None:
        """Multiply words, and add each two neighbours: LLVM knows this as one instruction."""
        builder, wide = self._builder, ir.VectorType(_SUM, self.words.count)
        products = builder.mul(builder.sext(left, wide), builder.sext(right, wide))
        even, odd = (self.shuffled([products] * 2, range(i, wide.count, 2)) for i in (0, 1))
        builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)


def _interleaved(count: int, run: int, group: int) -> list[list[int]]:
    """Lanes of two vectors in turn, `run` at a time: from the first half of each group, and from
    the second. With groups of 128 bits, that is the quickest shuffle."""
    return [
        [
            start + half + at + side + lane
            for start in range(0, count, group)
            for at in range(0, group // 2, run)
            for side in (0, count)
            for lane in range(run)
        ]
        for half in (0, group // 2)
    ]


@intrinsic
def dot_rows(_: Any, table: Any, picks: Any, first: Any, vector: Any, out: Any) -> Any:
    """out[j] = row j . vector, for ROWS picks from `first`. `vector` is of words."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code, first = _Code(context, builder, signature, values), values[2]
        dense, count = code.address(3, code.zero, 0, code.words), code.sums.count
        for group in range(0, ROWS, count):
            rows, totals = [code.row(first, group + j) for j in range(count)], code.totals(count)
            with cgutils.for_range(builder, code.registers_a_row) as loop:
                factors = [builder.load(at, align=2) for at in code.places(dense, loop.index)]
                for row, total in zip(rows, totals, strict=True):
                    parts = code.parts(code.load(row, loop.index))
                    for part, factor in zip(parts, factors, strict=True):
                        code.accumulate(total, part, factor)
            # Transpose and add, until lane j holds the sum of vector j.
            sums = [builder.load(total) for total in totals]
            while len(sums) > 1:
                run = count // len(sums)
                masks = _interleaved(count, run, max(2 * run, 4))
                sums = [
                    builder.add(*(code.shuffled(two, mask) for mask in masks))
                    for two in zip(sums[::2], sums[1::2], strict=True)
                ]
            floats = ir.VectorType(_FLOAT, count)
            target = code.address(4, first, group, floats)
            builder.store(builder.sitofp(sums[0], floats), target, align=4)
        return context.get_dummy_value()

    return types.void(table, picks, types.intp, vector, out), generate


@intrinsic
def add_rows(
    _: Any, table: Any, picks: Any, first: Any, count: Any, scales: Any, unit: Any, vector: Any
) -> Any:
    """vector += unit * scales[j] * row (first + j), for j < count, rounded up to a multiple of 8.

    `scales` are words. The rows one BATCH further on are fetched meanwhile.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code, (_, _, first, count, _, unit, _) = _Code(context, builder, signature, values), values
        floats = ir.VectorType(_FLOAT, code.words.count)
        dense, units = code.address(6, code.zero, 0, floats), spread(builder, unit, floats.count)
        masks = _interleaved(floats.count, 1, 8)
        in_order = np.argsort(np.concatenate(masks)[::2]).tolist()

        def add_two(at: Any, j: int, register: Any, totals: list[list[Any]]) -> None:
            two_scales = builder.load(code.address(4, at, j, _SUM), align=2)
            factor = builder.bitcast(spread(builder, two_scales, code.sums.count), code.words)
            pick = builder.add(first, at)
            rows = [code.load(code.row(pick, j + i), register) for i in (0, 1)]
            for i in (0, 1):
                prefetch_line(builder, builder.gep(code.row(pick, j + i + BATCH), [register]))
            for mask, own in zip(masks, totals, strict=True):
                for total, part in zip(own, code.parts(code.shuffled(rows, mask)), strict=True):
                    code.accumulate(total, part, factor)

        with cgutils.for_range(builder, code.registers_a_row) as loop:
            places = code.places(dense, loop.index)
            # Two sets of totals take turns, so that no product waits for the one before.
            turns = [[code.totals(len(places)) for _ in masks] for _ in range(2)]
            step = count.type(_ADDED_AT_ONCE)
            with cgutils.for_range_slice(builder, code.zero, count, step) as (at, _):
                for j in range(0, _ADDED_AT_ONCE, 2):
                    add_two(at, j, loop.index, turns[j // 2 % 2])
            for part, place in enumerate(places):
                halves = [
                    builder.add(*(builder.load(turn[half][part]) for turn in turns))
                    for half in (0, 1)
                ]
                added = builder.sitofp(code.shuffled(halves, in_order), floats)
                added = builder.fmul(added, units, flags=("contract",))
                total = builder.fadd(builder.load(place, align=4), added, flags=("contract",))
                builder.store(total, place, align=4)
        return context.get_dummy_value()

    return types.void(table, picks, types.intp, types.intp, scales, types.float32, vector), generate
