"""A SIMD vector of float32 values as a numba type, and its intrinsics.

LLVM's auto-vectorizer fails on loops with a dozen accumulators, so the hot loops use explicit vector
operations. LLVM lowers them to the processor's instruction set: AVX-512, AVX2 or NEON.

Kernels index flat arrays: row r of a matrix from `allocate_padded` starts at `r * width`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

from wordscope.core.utils.arrays import Array, Floats

# With 16 lanes and no AVX-512, the accumulators would spill. numba keys its cache on the same CPU
# features, so it never loads a kernel that was compiled for the other width.
_CPU_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _CPU_FEATURES else 8
CACHE_LINE_FLOATS = 16
_IR_INT = ir.IntType(32)
_IR_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FASTMATH_FLAGS = ("contract", "reassoc", "arcp", "nsz")


def allocate_padded(row_count: int, column_count: int, dtype: type[np.generic] = np.float32) -> Array:
    """Return an aligned zero matrix whose width is `column_count` rounded up to a multiple of `LANES`."""
    width = -(-column_count // LANES) * LANES
    buffer = np.zeros(row_count * width + CACHE_LINE_FLOATS, dtype)
    offset = -buffer.ctypes.data // buffer.itemsize % CACHE_LINE_FLOATS
    return buffer[offset : offset + row_count * width].reshape(row_count, width)


def copy_padded(matrix: Floats) -> Floats:
    """Return a float32 copy of `matrix` with the layout of `allocate_padded`."""
    copy = allocate_padded(*matrix.shape)
    copy[:, : matrix.shape[1]] = matrix
    return copy


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="SimdVector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _IR_VECTOR)


_VECTOR = _VectorType()


def _define_intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)  # type: ignore[no-any-return]


def _emit_address(context: Any, builder: Any, signature: Any, args: Any, pointee: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


def _emit_shuffle(builder: Any, first: Any, second: Any, mask: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_IR_INT, len(mask)), mask))


@_define_intrinsic
def load_vector(typing: Any, array: Any, index: Any) -> Any:
    """Return `array[index : index + LANES]` as a vector."""

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_emit_address(context, builder, signature, args, _IR_VECTOR), align=4)

    return _VECTOR(array, index), emit_ir


@_define_intrinsic
def load_int8_vector(typing: Any, array: Any, index: Any) -> Any:
    """Return the int8 values `array[index : index + LANES]` as a float32 vector."""

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _emit_address(context, builder, signature, args, ir.VectorType(ir.IntType(8), LANES))
        return builder.sitofp(builder.load(address, align=1), _IR_VECTOR)

    return _VECTOR(array, index), emit_ir


@_define_intrinsic
def store_vector(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write `vector` to `array[index : index + LANES]`."""

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _emit_address(context, builder, signature, args, _IR_VECTOR), align=4)

    return types.void(array, index, vector), emit_ir


def _define_prefetch(for_write: bool) -> Callable[..., Any]:
    """Return an intrinsic that prefetches the cache line of `array[index]`; `index` may be out of bounds."""

    @_define_intrinsic
    def prefetch_line(typing: Any, array: Any, index: Any) -> Any:
        def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> None:
            address = _emit_address(context, builder, signature, args, ir.IntType(8))
            function_type = ir.FunctionType(ir.VoidType(), [address.type, _IR_INT, _IR_INT, _IR_INT])
            function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
            builder.call(function, [address, _IR_INT(int(for_write)), _IR_INT(3), _IR_INT(1)])

        return types.void(array, index), emit_ir

    return prefetch_line


prefetch_for_read = _define_prefetch(for_write=False)
# This also acquires exclusive ownership of the line, so that the store does not stall on other cores.
prefetch_for_write = _define_prefetch(for_write=True)


@_define_intrinsic
def broadcast_scalar(typing: Any, value: Any) -> Any:
    """Return a vector with `value` in every lane."""

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        scalar = context.cast(builder, args[0], signature.args[0], types.float32)
        vector = builder.insert_element(ir.Constant(_IR_VECTOR, None), scalar, _IR_INT(0))
        return _emit_shuffle(builder, vector, vector, [0] * LANES)

    return _VECTOR(value), emit_ir


def _emit_horizontal_sums(builder: Any, vectors: list[Any]) -> Any:
    indices = np.arange(2 * LANES)
    # Shuffles are cheapest within groups of four lanes, so each group is summed before the groups are.
    within_groups = indices.reshape(2, -1, 2, 2).transpose(3, 1, 0, 2).reshape(2, -1)
    between_groups = indices.reshape(-1, 2, 4).transpose(1, 0, 2).reshape(2, -1)
    for masks in [within_groups] * 2 + [between_groups] * (LANES // 8):
        if len(vectors) % 2:
            vectors.append(vectors[-1])
        vectors = [
            builder.fadd(*(_emit_shuffle(builder, first, second, mask) for mask in masks.tolist()))
            for first, second in zip(vectors[::2], vectors[1::2], strict=True)
        ]
    return vectors[0]


@_define_intrinsic
def reduce_sums(typing: Any, vectors: Any) -> Any:
    """Return a vector whose lane i is the sum of `vectors[i]`; the remaining lanes repeat those sums."""

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _emit_horizontal_sums(builder, cgutils.unpack_tuple(builder, args[0]))

    return _VECTOR(vectors), emit_ir


@_define_intrinsic
def reduce_sum(typing: Any, vector: Any) -> Any:
    """Return the sum of the lanes of `vector`."""

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function_type = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _IR_VECTOR])
        function = cgutils.get_or_insert_function(
            builder.module, function_type, f"llvm.vector.reduce.fadd.v{LANES}f32"
        )
        return builder.call(function, [ir.FloatType()(0), args[0]], fastmath=_FASTMATH_FLAGS)

    return types.float32(vector), emit_ir


@_define_intrinsic
def clip_vector(typing: Any, vector: Any, minimum: Any, maximum: Any) -> Any:
    """Return `vector` clipped lane by lane to the vectors `minimum` and `maximum`."""

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        clipped = builder.select(builder.fcmp_ordered("<", args[0], args[1]), args[1], args[0])
        return builder.select(builder.fcmp_ordered(">", clipped, args[2]), args[2], clipped)

    return _VECTOR(vector, minimum, maximum), emit_ir


@_define_intrinsic
def compare_greater(typing: Any, vector: Any, threshold: Any) -> Any:
    """Return an integer whose bit i is set if lane i of `vector` exceeds lane i of `threshold`."""

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered(">", *args), ir.IntType(LANES))
        return builder.zext(mask, ir.IntType(64))

    return types.int64(vector, threshold), emit_ir


def _define_operator(operation: Callable[[Any, Any], Any], opcode: str) -> None:
    @_define_intrinsic
    def apply_opcode(typing: Any, left: Any, right: Any) -> Any:
        def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, opcode)(*args, flags=_FASTMATH_FLAGS)

        return _VECTOR(left, right), emit_ir

    # numba requires the two signatures to be equal, annotations included, so both are lambdas.
    overload(operation, jit_options={"forceinline": True})(
        lambda left, right: (
            (lambda left, right: apply_opcode(left, right)) if left == right == _VECTOR else None
        )
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.iadd, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
