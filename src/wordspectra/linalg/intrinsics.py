"""Machine operations that Numba has no spelling for. LLVM lowers each on any processor."""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from wordspectra.runtime.jit import intrinsic


def element_pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any, to: Any) -> Any:
    """The address of element `index` of a C-ordered array, counted flat, as a pointer to `to`."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), to.as_pointer())


def register_bits(context: Any) -> int:
    """The size of the processor's vector registers. LLVM splits those that are too wide for it."""
    return 512 if "+avx512bw" in context.codegen().magic_tuple()[2] else 256


def lane_numbers(lanes: Iterable[int]) -> Any:
    lanes = list(lanes)
    return ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)


def spread(builder: Any, value: Any, count: int) -> Any:
    """A vector with `value` in every lane."""
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, lane_numbers([0] * count))


def prefetch_line(builder: Any, address: Any) -> None:
    pointer, flag = builder.bitcast(address, ir.IntType(8).as_pointer()), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [pointer, flag(0), flag(3), flag(1)])  # read, keep close, data


@intrinsic
def leading_bytes(_: Any, data: Any, index: Any, length: Any) -> Any:
    """The first min(length, 8) bytes from data[index] as one integer. It reads all eight."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word, (array, start, count) = ir.IntType(64), values
        loaded = builder.load(element_pointer(context, builder, data, array, start, word), align=1)
        wanted = builder.select(builder.icmp_signed("<", count, word(8)), count, word(8))
        return builder.shl(loaded, builder.sub(word(64), builder.mul(wanted, word(8))))

    return types.uint64(data, types.intp, types.intp), generate


@intrinsic
def equal_bits(_: Any, data: Any, index: Any, byte: Any) -> Any:
    """Bit i is set where data[index + i] is `byte`. It reads 64 bytes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, (array, start, wanted) = ir.VectorType(ir.IntType(8), 64), values
        loaded = builder.load(element_pointer(context, builder, data, array, start, lanes), align=1)
        everywhere = spread(builder, wanted, 64)
        return builder.bitcast(builder.icmp_unsigned("==", loaded, everywhere), ir.IntType(64))

    return types.uint64(data, types.intp, types.uint8), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to load the cache line of element `index`, counted flat."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        prefetch_line(
            builder, element_pointer(context, builder, array, values[0], values[1], ir.IntType(8))
        )
        return context.get_dummy_value()

    return types.void(array, types.intp), generate


@intrinsic
def lowest_set_bit(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.intp(types.uint64), generate
