"""Dot products with, and sums of, scattered rows of a `fixed_point` table.

This is the inner loop of training. Products of words take half the instructions of those of floats,
and give the same sums on any processor. `picks` holds where each row starts, counted flat.
A vector's length says how many components there are. Its buffer goes on to the end of a row's.
Sums have 32 bits, so the sizes of the words that rows are multiplied by must total under 2^16.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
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
_LINE_BITS = 512
_SUM, _FLOAT = ir.IntType(32), ir.FloatType()


class _Code:
    """Writes the code of a call whose arguments begin (table, picks, first, vector).

    It takes `bits` of a row at a time, which LLVM splits if the registers are narrower.
    """

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any, bits: int) -> None:
        self._context, self._builder, self._types = context, builder, signature.args
        self._values, self.zero = values, values[2].type(0)
        self.words = ir.VectorType(ir.IntType(16), bits // 16)
        self.sums = ir.VectorType(_SUM, self.words.count // 2)

    def _registers(self, argument: int, axis: int) -> Any:
        """How many it takes to hold that axis of an array as words."""
        builder, kind, number = self._builder, self._types[argument], self.zero.type
        array = self._context.make_array(kind)(self._context, builder, self._values[argument])
        padded = builder.add(builder.extract_value(array.shape, axis), number(self.words.count - 1))
        return builder.udiv(padded, number(self.words.count))

    def along_rows(self, vector: Any) -> Iterator[tuple[Any, list[Any]]]:
        """The bodies of two loops: over the registers with two components a word, and the rest.

        Gives each one's register, and where its `parts` belong in the vector.
        """
        builder, in_row = self._builder, self._registers(0, 1)
        spare = builder.sub(self._registers(3, 0), in_row)
        split = builder.select(builder.icmp_signed(">", spare, self.zero), spare, self.zero)
        for first, last, parts in ((self.zero, split, 2), (split, in_row, 1)):
            with cgutils.for_range_slice(builder, first, last, first.type(1)) as (register, _):
                both = register, builder.add(register, in_row)
                yield register, [builder.gep(vector, [at]) for at in both[:parts]]

    def address(self, argument: int, index: Any, offset: int, to: Any) -> Any:
        array = self._types[argument], self._values[argument]
        at = self._builder.add(index, index.type(offset))
        return element_pointer(self._context, self._builder, *array, at, to)

    def row(self, pick: Any, offset: int) -> Any:
        start = self._builder.load(self.address(1, pick, offset, ir.IntType(64)))
        return self.address(0, start, 0, self.words)

    def load(self, row: Any, register: Any) -> Any:
        return self._builder.load(self._builder.gep(row, [register]), align=2)

    def parts(self, words: Any, count: int) -> list[Any]:
        """The components in some words: the high bytes, and then any low ones."""
        eights = ir.Constant(self.words, [8] * self.words.count)
        return [words, self._builder.shl(words, eights)][:count]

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
        code, first = _Code(context, builder, signature, values, register_bits(context)), values[2]
        dense, count = code.address(3, code.zero, 0, code.words), code.sums.count
        for group in range(0, ROWS, count):
            rows, totals = [code.row(first, group + j) for j in range(count)], code.totals(count)
            for register, places in code.along_rows(dense):
                factors = [builder.load(place, align=2) for place in places]
                for row, total in zip(rows, totals, strict=True):
                    parts = code.parts(code.load(row, register), len(places))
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
    _: Any, table: Any, picks: Any, first: Any, vector: Any, count: Any, scales: Any, unit: Any
) -> Any:
    """vector += unit * scales[j] * row (first + j), for j < count, rounded up to a multiple of 8.

    `scales` are words. The rows one BATCH further on are fetched meanwhile.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code = _Code(context, builder, signature, values, _LINE_BITS)
        _, _, first, _, count, _, unit = values
        floats = ir.VectorType(_FLOAT, code.words.count)
        dense, units = code.address(3, code.zero, 0, floats), spread(builder, unit, floats.count)
        masks = _interleaved(floats.count, 1, 8)
        in_order = np.argsort(np.concatenate(masks)[::2]).tolist()
        # Where registers are many, two sets of totals take turns, so that no product waits.
        sets, at_once = (2, 8) if register_bits(context) == _LINE_BITS else (1, 2)

        def add_two(at: Any, j: int, register: Any, totals: list[list[Any]]) -> None:
            two_scales = builder.load(code.address(5, at, j, _SUM), align=2)
            factor = builder.bitcast(spread(builder, two_scales, code.sums.count), code.words)
            pick = builder.add(first, at)
            rows = [code.load(code.row(pick, j + i), register) for i in (0, 1)]
            for i in (0, 1):
                prefetch_line(builder, builder.gep(code.row(pick, j + i + BATCH), [register]))
            for mask, own in zip(masks, totals, strict=True):
                parts = code.parts(code.shuffled(rows, mask), len(own))
                for total, part in zip(own, parts, strict=True):
                    code.accumulate(total, part, factor)

        for register, places in code.along_rows(dense):
            turns = [[code.totals(len(places)) for _ in masks] for _ in range(sets)]
            with cgutils.for_range_slice(builder, code.zero, count, count.type(at_once)) as (at, _):
                for j in range(0, at_once, 2):
                    add_two(at, j, register, turns[j // 2 % sets])
            for part, place in enumerate(places):
                halves = [
                    reduce(builder.add, (builder.load(turn[half][part]) for turn in turns))
                    for half in (0, 1)
                ]
                added = builder.sitofp(code.shuffled(halves, in_order), floats)
                added = builder.fmul(added, units, flags=("contract",))
                total = builder.fadd(builder.load(place, align=4), added, flags=("contract",))
                builder.store(total, place, align=4)
        return context.get_dummy_value()

    return types.void(table, picks, types.intp, vector, types.intp, scales, types.float32), generate
