"""A numba SIMD type: `LANES` float64 values that a kernel holds in vector registers.

LLVM auto-vectorises long loops, but not the short ones of a tree search. The type supports
`+ - * /`, `min` and `max`, with another vector or a float. `<` and `!=` return a mask, one bit per
lane.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from partita.algorithms.kernel import make_intrinsic
from partita.arrays import Floats, Mask

LANES = 16

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_CONTRACT_FLAGS = ("contract",)
_Emitter = Callable[[Any, Any, Any], Any]


def split_into_lanes(columns: Floats | Mask) -> Floats:
    """Return `columns` (d, b) as contiguous blocks (⌈b / LANES⌉, d, LANES), padded with zeros."""
    d, b = columns.shape
    padded = np.zeros((d, -(-b // LANES) * LANES))
    padded[:, :b] = columns
    return np.ascontiguousarray(padded.reshape(d, -1, LANES).transpose(1, 0, 2))


class _Lanes(types.Type):  # type: ignore[misc]
    """The numba type of a vector of `LANES` float64 values."""


_lanes = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _broadcast_to_vector(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _emit_select(builder: Any, *values: Any) -> Any:
    a, b, if_less, otherwise = (_broadcast_to_vector(builder, value) for value in values)
    return builder.select(builder.fcmp_ordered("<", a, b), if_less, otherwise)


def _emit_lanes_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Emit a vector pointer to the element of array `values[0]` at index tuple `values[1]`."""
    view = context.make_array(signature.args[0])(context, builder, values[0])
    position = cgutils.unpack_tuple(builder, values[1])
    first = cgutils.get_item_pointer(context, builder, signature.args[0], view, position)
    return builder.bitcast(first, _VECTOR.as_pointer())


def _register_operator(function: Any, result: Any, emit_code: _Emitter) -> None:
    """Overload the binary `function` for two vectors, or a vector and a float."""
    operands = [(_lanes, _lanes), (_lanes, types.float64), (types.float64, _lanes)]
    type_callable(function)(lambda _: lambda a, b: result if (a, b) in operands else None)
    for pair in operands:
        lower_builtin(function, *pair)(
            lambda _, builder, __, values: emit_code(
                builder, *(_broadcast_to_vector(builder, v) for v in values)
            )
        )


def _make_comparison_emitter(symbol: str) -> _Emitter:
    def emit_code(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(symbol, a, b), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return emit_code


_register_operator(
    operator.add, _lanes, lambda builder, a, b: builder.fadd(a, b, flags=_CONTRACT_FLAGS)
)
_register_operator(
    operator.sub, _lanes, lambda builder, a, b: builder.fsub(a, b, flags=_CONTRACT_FLAGS)
)
_register_operator(
    operator.mul, _lanes, lambda builder, a, b: builder.fmul(a, b, flags=_CONTRACT_FLAGS)
)
_register_operator(operator.truediv, _lanes, lambda builder, a, b: builder.fdiv(a, b))
_register_operator(min, _lanes, lambda builder, a, b: _emit_select(builder, a, b, a, b))
_register_operator(max, _lanes, lambda builder, a, b: _emit_select(builder, b, a, a, b))
_register_operator(operator.lt, types.int64, _make_comparison_emitter("<"))
_register_operator(operator.ne, types.int64, _make_comparison_emitter("!="))


def _define_load(_: Any, array: Any, index: Any) -> Any:
    """Load `LANES` values from `array[index]` along the last axis, with no bounds check."""

    def emit_code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_emit_lanes_pointer(context, builder, signature, values), align=8)

    return _lanes(array, types.UniTuple(types.int64, array.ndim)), emit_code


def _define_store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Store `lanes` at `array[index]` along the last axis, with no bounds check."""

    def emit_code(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _emit_lanes_pointer(context, builder, signature, values), align=8)

    return types.void(array, types.UniTuple(types.int64, array.ndim), _lanes), emit_code


def _define_select(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Compute `then if a < b else otherwise` in each lane."""
    signature = _lanes(a, b, then, otherwise)
    return signature, lambda _, builder, __, values: _emit_select(builder, *values)


def _define_zeros(_: Any) -> Any:
    """Return a vector of zeros."""
    return _lanes(), lambda *_: _VECTOR(None)


def _define_get_lane(_: Any, lanes: Any, position: Any) -> Any:
    """Return the value in lane `position`."""
    signature = types.float64(_lanes, types.int64)
    return signature, lambda _, builder, __, values: builder.extract_element(*values)


def _emit_unary_call(builder: Any, name: str, vector: Any) -> Any:
    function_type = ir.FunctionType(_VECTOR, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, function_type, f"{name}.v{LANES}f64")
    return builder.call(function, [vector])


def _define_sqrt(_: Any, lanes: Any) -> Any:
    """Return the square root of each lane."""
    return _lanes(_lanes), lambda _, builder, __, v: _emit_unary_call(builder, "llvm.sqrt", *v)


def _define_abs(_: Any, lanes: Any) -> Any:
    """Return the absolute value of each lane."""
    return _lanes(_lanes), lambda _, builder, __, v: _emit_unary_call(builder, "llvm.fabs", *v)


def _define_min_lane(_: Any, lanes: Any) -> Any:
    """Return the minimum over the lanes, none of which may be NaN."""

    def emit_code(_: Any, builder: Any, __: Any, values: Any) -> Any:
        vector, width = values[0], LANES
        while width := width // 2:
            index_type = ir.VectorType(ir.IntType(32), width)
            low, high = (
                builder.shuffle_vector(vector, vector, index_type(list(range(i, i + width))))
                for i in (0, width)
            )
            vector = builder.select(builder.fcmp_ordered("<", low, high), low, high)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float64(_lanes), emit_code


def _define_add_square(_: Any, total: Any, value: Any) -> Any:
    """Return the float `total + value * value`, rounded as in a lane: the sum is not reordered."""

    def emit_code(_: Any, builder: Any, __: Any, values: Any) -> Any:
        square = builder.fmul(values[1], values[1], flags=_CONTRACT_FLAGS)
        return builder.fadd(values[0], square, flags=_CONTRACT_FLAGS)

    return types.float64(types.float64, types.float64), emit_code


def _emit_row_pointer(context: Any, builder: Any, array_type: Any, array: Any, row: Any) -> Any:
    view = context.make_array(array_type)(context, builder, array)
    position = [row, *[row.type(0)] * (array_type.ndim - 1)]
    return cgutils.get_item_pointer(context, builder, array_type, view, position)


def _emit_load(builder: Any, pointer: Any, index: Any, *, is_vector: bool) -> Any:
    """Load entry `index` of an array of vectors, or broadcast that of an array of floats."""
    pointer = builder.bitcast(pointer, (_VECTOR if is_vector else ir.DoubleType()).as_pointer())
    return _broadcast_to_vector(builder, builder.load(builder.gep(pointer, [index]), align=8))


def _emit_square_sum(builder: Any, count: Any, emit_term: Callable[[Any], Any]) -> Any:
    """Emit the sum of `emit_term(j)` squared for j in range(count), where count is positive.

    Unlike a numba loop it is not unrolled, so it compiles faster, and runs faster for few terms.
    """
    entry, body = builder.block, builder.append_basic_block()
    builder.branch(body)
    builder.position_at_end(body)
    index, total = builder.phi(count.type), builder.phi(_VECTOR)
    term = emit_term(index)
    square = builder.fmul(term, term, flags=_CONTRACT_FLAGS)
    next_total = builder.fadd(total, square, flags=_CONTRACT_FLAGS)
    next_index, end = builder.add(index, count.type(1)), builder.append_basic_block()
    for phi, first, following in (
        (index, count.type(0), next_index),
        (total, _VECTOR(None), next_total),
    ):
        phi.add_incoming(first, entry)
        phi.add_incoming(following, body)
    branch = builder.cbranch(builder.icmp_signed("<", next_index, count), body, end)
    # LLVM requires a loop's metadata to begin with a reference to itself.
    loop = builder.module.add_metadata([body.name])
    loop.operands = (loop, builder.module.add_metadata(["llvm.loop.unroll.disable"]))
    branch.set_metadata("llvm.loop", loop)
    builder.position_at_end(end)
    return next_total


def _define_point_squares(_: Any, blocks: Any, block: Any, points: Any, point: Any, d: Any) -> Any:
    """Return the squared distances from `points[point, :d]` to the lanes of `blocks[block, :d]`."""

    def emit_code(context: Any, builder: Any, __: Any, values: Any) -> Any:
        lanes = _emit_row_pointer(context, builder, blocks, *values[:2])
        scalars = _emit_row_pointer(context, builder, points, *values[2:4])

        def emit_difference(j: Any) -> Any:
            a = _emit_load(builder, lanes, j, is_vector=True)
            return builder.fsub(a, _emit_load(builder, scalars, j, is_vector=False))

        return _emit_square_sum(builder, values[4], emit_difference)

    return _lanes(blocks, types.int64, points, types.int64, types.int64), emit_code


def _define_box_squares(_: Any, block: Any, box_min: Any, box_max: Any, node: Any, d: Any) -> Any:
    """Return the squared distances from the box of `node` to the lanes of `block[:d]`."""

    def emit_code(context: Any, builder: Any, __: Any, values: Any) -> Any:
        lanes = _emit_row_pointer(context, builder, block, values[0], values[3].type(0))
        corners = [_emit_row_pointer(context, builder, box_min, v, values[3]) for v in values[1:3]]

        def emit_difference(j: Any) -> Any:
            x = _emit_load(builder, lanes, j, is_vector=True)
            low, high = (_emit_load(builder, corner, j, is_vector=False) for corner in corners)
            clamped = _emit_select(builder, high, x, high, x)
            return builder.fsub(_emit_select(builder, clamped, low, low, clamped), x)

        return _emit_square_sum(builder, values[4], emit_difference)

    return _lanes(block, box_min, box_max, types.int64, types.int64), emit_code


def _define_first_set_bit(_: Any, bits: Any) -> Any:
    """Return the index of the lowest set bit."""
    signature = types.int64(types.int64)
    return signature, lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


def _define_count_bits(_: Any, bits: Any) -> Any:
    """Return the number of set bits."""
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


load_lanes, store_lanes, get_lane = (
    make_intrinsic(_define_load),
    make_intrinsic(_define_store),
    make_intrinsic(_define_get_lane),
)
make_zero_lanes, select_if_less = make_intrinsic(_define_zeros), make_intrinsic(_define_select)
sqrt_lanes, abs_lanes = make_intrinsic(_define_sqrt), make_intrinsic(_define_abs)
find_min_lane, add_square = make_intrinsic(_define_min_lane), make_intrinsic(_define_add_square)
sum_point_squares, sum_box_squares = (
    make_intrinsic(_define_point_squares),
    make_intrinsic(_define_box_squares),
)
find_first_set_bit, count_bits = (
    make_intrinsic(_define_first_set_bit),
    make_intrinsic(_define_count_bits),
)
