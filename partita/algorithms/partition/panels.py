"""Register-tiled SIMD routines on panels: `PANEL_ROWS` rows, stored with one row in each lane.

A panel is an array (words, PANEL_ROWS) of 32-bit words. A word is one float32 column, or two int16
columns, which x86 multiplies and adds in one instruction at twice the rate of float32. The tiling
follows Goto and van de Geijn (2008). It is emitted as LLVM IR, because the auto-vectoriser neither
keeps a tile in registers nor selects that instruction. No index is checked against its bounds.
"""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target

from partita.algorithms.kernel import make_intrinsic

PANEL_ROWS = 32
INTEGER_NORM = 32_000
MIN_SQUARED_NORM = 1e-37  # A shorter row is rounded to the integers 0.

# A tile is two vectors of rows by `_TILE_CENTRES` centres, which fills half of the registers.
_HAS_AVX512 = "+avx512bw" in cpu_target.target_context.codegen().magic_tuple()[2]
_LANES, _TILE_CENTRES = (16, 8) if _HAS_AVX512 else (8, 4)

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), _LANES), ir.VectorType(_INT32, _LANES)
_DOUBLES = ir.VectorType(ir.DoubleType(), _LANES)
_CONTRACT_FLAGS = ("contract",)


class _PanelBuilder:
    """Emits vector operations on the C-ordered arrays (..., PANEL_ROWS) among the arguments.

    A `row` is an index into the flattened leading axes.
    """

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.builder = builder
        self.arguments = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, values, strict=True)
        ]

    @contextmanager
    def loop(self, stop: Any, step: int = 1) -> Iterator[Any]:
        stop = _INT64(stop) if isinstance(stop, int) else stop
        with cgutils.for_range_slice(self.builder, _INT64(0), stop, _INT64(step)) as (index, _):
            yield index

    def add(self, a: Any, b: Any) -> Any:
        return self.builder.add(a, _INT64(b) if isinstance(b, int) else b)

    def clip_index(self, index: Any, stop: Any) -> Any:
        is_valid = self.builder.icmp_signed("<", index, stop)
        return self.builder.select(is_valid, index, self.add(stop, -1))

    def get_pointer(self, array: Any, row: Any, lane: Any) -> Any:
        row = _INT64(row) if isinstance(row, int) else row
        offset = self.add(self.builder.mul(row, _INT64(PANEL_ROWS)), lane)
        return self.builder.gep(array.data, [offset])

    def load_vector(self, array: Any, row: Any, lane: Any) -> Any:
        pointer = self.builder.bitcast(self.get_pointer(array, row, lane), _FLOATS.as_pointer())
        return self.builder.load(pointer, align=4)

    def store_vector(self, array: Any, row: Any, lane: Any, vector: Any) -> None:
        pointer = self.builder.bitcast(self.get_pointer(array, row, lane), vector.type.as_pointer())
        self.builder.store(vector, pointer, align=4)

    def broadcast_value(self, value: Any) -> Any:
        empty = ir.VectorType(value.type, _LANES)(ir.Undefined)
        first = self.builder.insert_element(empty, value, _INT32(0))
        return self.builder.shuffle_vector(first, first, _INTS(None))

    def broadcast_element(self, array: Any, row: Any, lane: Any) -> Any:
        return self.broadcast_value(self.builder.load(self.get_pointer(array, row, lane)))

    def prefetch(self, pointer: Any) -> None:
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[_INT32] * 3])
        module, address = self.builder.module, self.builder.bitcast(pointer, cgutils.voidptr_t)
        function = cgutils.get_or_insert_function(module, function_type, "llvm.prefetch.p0")
        self.builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])  # A read of data.

    def call_intrinsic(self, name: str, vector: Any) -> Any:
        function_type = ir.FunctionType(_FLOATS, [_FLOATS])
        name = f"llvm.{name}.v{_LANES}f32"
        function = cgutils.get_or_insert_function(self.builder.module, function_type, name)
        return self.builder.call(function, [vector])

    def add_float_products(self, total: Any, a: Any, b: Any) -> Any:
        product = self.builder.fmul(a, b, flags=_CONTRACT_FLAGS)
        return self.builder.fadd(total, product, flags=_CONTRACT_FLAGS)

    def add_integer_products(self, total: Any, a: Any, b: Any) -> Any:
        """Emit the pattern that LLVM selects as `pmaddwd`, or as `vpdpwssd` with VNNI."""
        builder = self.builder
        narrow, wide = (ir.VectorType(ir.IntType(bits), 2 * _LANES) for bits in (16, 32))
        products = builder.mul(*(builder.sext(builder.bitcast(x, narrow), wide) for x in (a, b)))
        even, odd = (
            builder.shuffle_vector(products, products, _INTS(list(range(first, 2 * _LANES, 2))))
            for first in (0, 1)
        )
        return builder.add(total, builder.add(even, odd))


def _define_pack_floats(
    _: Any, X: Any, rows: Any, origin: Any, inverse_unit: Any, floats: Any, norms: Any
) -> Any:
    """Write (X[rows] − origin) × inverse_unit to the panel `floats`, and its squared `norms`.

    It uses the first `PANEL_ROWS` of `rows`, and pads with the last.
    """

    def emit_code(context: Any, builder: Any, signature: Any, values: Any) -> None:
        panels = _PanelBuilder(context, builder, signature, values)
        X, rows, origin, inverse_unit, floats, norms = panels.arguments
        with panels.loop(PANEL_ROWS, _LANES) as first:
            indices = (panels.clip_index(panels.add(first, i), rows.nitems) for i in range(_LANES))
            lane_rows = [builder.load(builder.gep(rows.data, [index])) for index in indices]
            total = cgutils.alloca_once_value(builder, _DOUBLES(None))
            with panels.loop(origin.nitems) as column:
                vector = ir.VectorType(context.get_data_type(signature.args[0].dtype), _LANES)(None)
                for lane, row in enumerate(lane_rows):
                    pointer = cgutils.get_item_pointer(
                        context, builder, signature.args[0], X, [row, column]
                    )
                    vector = builder.insert_element(vector, builder.load(pointer), _INT32(lane))
                # Over `_LANES` columns, it prefetches those columns of each of the next rows.
                lane = builder.urem(column, _INT64(_LANES))
                index = panels.clip_index(builder.add(panels.add(first, _LANES), lane), rows.nitems)
                position = [
                    builder.load(builder.gep(rows.data, [index])),
                    builder.sub(column, lane),
                ]
                panels.prefetch(
                    cgutils.get_item_pointer(context, builder, signature.args[0], X, position)
                )
                vector = builder.fpext(vector, _DOUBLES)
                vector = builder.fsub(vector, panels.broadcast_element(origin, 0, column))
                vector = builder.fmul(vector, panels.broadcast_value(inverse_unit))
                builder.store(panels.add_float_products(builder.load(total), vector, vector), total)
                panels.store_vector(floats, column, first, builder.fptrunc(vector, _FLOATS))
            panels.store_vector(norms, 0, first, builder.fptrunc(builder.load(total), _FLOATS))

    return types.void(X, rows, origin, types.float64, floats, norms), emit_code


def _define_round_to_integers(_: Any, floats: Any, norms: Any, words: Any, scales: Any) -> Any:
    """Scale each row of the panel `floats` to `INTEGER_NORM`, and round it into the panel `words`.

    `norms` are squared. `scales` (PANEL_ROWS,) receives the value of the integer 1. If there is an
    odd number of columns, `floats` must have one more that is 0.
    """

    def emit_code(*arguments: Any) -> None:
        panels = _PanelBuilder(*arguments)
        builder, (floats, norms, words, scales) = panels.builder, panels.arguments
        with panels.loop(PANEL_ROWS, _LANES) as first:
            squares = panels.load_vector(norms, 0, first)
            lengths = panels.call_intrinsic("sqrt", squares)
            integer_norms = _FLOATS([float(INTEGER_NORM)] * _LANES)
            panels.store_vector(scales, 0, first, builder.fdiv(lengths, integer_norms))
            is_nonzero = builder.fcmp_ordered(">", squares, _FLOATS([MIN_SQUARED_NORM] * _LANES))
            factors = builder.fdiv(integer_norms, lengths)
            factors = builder.select(is_nonzero, factors, _FLOATS(None))
            with panels.loop(builder.extract_value(words.shape, 0)) as word:
                # The sum's unit in the last place is 1, so its low bits are the rounded product.
                low, high = (
                    panels.add_float_products(
                        _FLOATS([1.5 * 2**23] * _LANES),
                        panels.load_vector(floats, panels.add(panels.add(word, word), half), first),
                        factors,
                    )
                    for half in (0, 1)
                )
                low = builder.and_(builder.bitcast(low, _INTS), _INTS([0xFFFF] * _LANES))
                high = builder.shl(builder.bitcast(high, _INTS), _INTS([16] * _LANES))
                panels.store_vector(words, word, first, builder.or_(low, high))

    return types.void(floats, norms, words, scales), emit_code


def _define_scores(is_integer: bool) -> Callable[..., Any]:
    def emit_tile(panels: _PanelBuilder, first_lane: Any, first_centre: Any) -> None:
        builder = panels.builder
        row_words, row_scales, centre_words, centre_scales, centre_norms, _, scores = (
            panels.arguments
        )
        add_products = panels.add_integer_products if is_integer else panels.add_float_products
        zeros = (_INTS if is_integer else _FLOATS)(None)
        word_count = builder.extract_value(row_words.shape, 0)
        first_word = builder.mul(builder.udiv(first_centre, _INT64(PANEL_ROWS)), word_count)
        centre_lane = builder.urem(first_centre, _INT64(PANEL_ROWS))
        lanes = first_lane, panels.add(first_lane, _LANES)
        tile = [
            (offset, lane, cgutils.alloca_once_value(builder, zeros))
            for offset, lane in itertools.product(range(_TILE_CENTRES), lanes)
        ]
        with panels.loop(word_count) as word:
            centre_word = panels.add(first_word, word)
            for offset, lane, total in tile:
                a = panels.load_vector(row_words, word, lane)
                b = panels.broadcast_element(
                    centre_words, centre_word, panels.add(centre_lane, offset)
                )
                builder.store(add_products(builder.load(total), a, b), total)
        for offset, lane, total in tile:
            products, centre = builder.load(total), panels.add(first_centre, offset)
            if is_integer:
                products = builder.sitofp(products, _FLOATS)
                products = builder.fmul(products, panels.load_vector(row_scales, 0, lane))
                products = builder.fmul(
                    products, panels.broadcast_element(centre_scales, 0, centre)
                )
            norms = panels.broadcast_element(centre_norms, 0, centre)
            score = panels.add_float_products(norms, products, _FLOATS([-2.0] * _LANES))
            panels.store_vector(scores, centre, lane, score)

    def define(
        _: Any,
        row_words: Any,
        row_scales: Any,
        centre_words: Any,
        centre_scales: Any,
        centre_norms: Any,
        k: Any,
        scores: Any,
    ) -> Any:
        """Set `scores[c, x]` to |c|² − 2 x·c, for the first `k` centres c, padded to a tile.

        The rows are one panel, and the centres are consecutive panels. The norms are squared.
        """

        def emit_code(*arguments: Any) -> None:
            panels = _PanelBuilder(*arguments)
            with (
                panels.loop(panels.arguments[5], _TILE_CENTRES) as first_centre,
                panels.loop(PANEL_ROWS, 2 * _LANES) as first_lane,
            ):
                emit_tile(panels, first_lane, first_centre)

        arrays = row_words, row_scales, centre_words, centre_scales, centre_norms
        return types.void(*arrays, types.int64, scores), emit_code

    define.__qualname__ += f"[{is_integer}]"  # The kernel cache identifies an intrinsic by this.
    return define


def _define_select_lowest_two(_: Any, scores: Any, k: Any, minima: Any, labels: Any) -> Any:
    """Write each lane's two lowest of `scores[:k]`, and their indices, to two (2, PANEL_ROWS).

    A tie keeps the lower index. NaN is ignored.
    """

    def emit_code(*arguments: Any) -> None:
        panels = _PanelBuilder(*arguments)
        builder, (scores, k, minima, labels) = panels.builder, panels.arguments
        initial_values = _FLOATS([float("inf")] * _LANES), _INTS(None)
        with panels.loop(PANEL_ROWS, 2 * _LANES) as first_lane:
            ranks = [
                (lane, rank, [cgutils.alloca_once_value(builder, each) for each in initial_values])
                for lane in (first_lane, panels.add(first_lane, _LANES))
                for rank in (0, 1)
            ]
            with panels.loop(k) as centre:
                label = panels.broadcast_value(builder.trunc(centre, _INT32))
                entry = []
                for lane, rank, pointers in ranks:  # An insertion sort in each lane.
                    if rank == 0:
                        entry = [panels.load_vector(scores, centre, lane), label]
                    stored = [builder.load(pointer) for pointer in pointers]
                    is_lower = builder.fcmp_ordered("<", entry[0], stored[0])
                    for index, pointer in enumerate(pointers):
                        new, old = entry[index], stored[index]
                        builder.store(builder.select(is_lower, new, old), pointer)
                        entry[index] = builder.select(is_lower, old, new)
            for lane, rank, pointers in ranks:
                for array, pointer in zip((minima, labels), pointers, strict=True):
                    panels.store_vector(array, rank, lane, builder.load(pointer))

    return types.void(scores, types.int64, minima, labels), emit_code


pack_floats = make_intrinsic(_define_pack_floats)
round_to_integers = make_intrinsic(_define_round_to_integers)
compute_float_scores = make_intrinsic(_define_scores(is_integer=False))
compute_integer_scores = make_intrinsic(_define_scores(is_integer=True))
select_lowest_two = make_intrinsic(_define_select_lowest_two)
