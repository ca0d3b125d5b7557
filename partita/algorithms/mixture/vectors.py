"""The E-step's inner loops as explicit SIMD code, in single or double precision.

They are emitted as LLVM IR, because the auto-vectoriser does not keep a tile in registers. The two
matrix products are tiled as in Goto and van de Geijn (2008), without packing, which dominates the
time of BLAS on matrices this thin.

All arrays are C-ordered, and no index is checked against its bounds. The last axis of `features`,
`log_joint`, `weights` and `log_densities` indexes the rows. The first `n` rows are used, and `n`
must be a multiple of VECTOR_BYTES / itemsize.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target

from partita.algorithms.kernel import make_intrinsic

REGISTER_BYTES = 64 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 32
VECTOR_BYTES = 2 * REGISTER_BYTES  # Two independent instructions hide each other's latency.
TILE_COMPONENTS, TILE_FEATURES = 4, 3

_INDEX, _LANE_INDEX = ir.IntType(64), ir.IntType(32)
_FLAGS = ("contract",)  # numba adds `reassoc` to an instruction without flags.


@dataclass(frozen=True)
class _Precision:
    mantissa_bits: int
    exponent_bias: int
    exp_degree: int  # Of the Taylor series of exp.
    log_degree: int  # Of the Taylor series of artanh, which gives log.
    min_exp_argument: float  # Below it, exp returns 0, so that no product is subnormal.


_PRECISIONS = {32: _Precision(23, 127, 7, 11, -40.0), 64: _Precision(52, 1023, 11, 15, -200.0)}


@dataclass(frozen=True)
class _Vector:
    """An IR vector. Its operators emit instructions, and also accept a Python number."""

    builder: Any
    value: Any

    def __add__(self, other: _Vector | float) -> _Vector:
        return self._emit_operation(self.builder.fadd, other)

    def __sub__(self, other: _Vector | float) -> _Vector:
        return self._emit_operation(self.builder.fsub, other)

    def __mul__(self, other: _Vector | float) -> _Vector:
        return self._emit_operation(self.builder.fmul, other)

    def __truediv__(self, other: _Vector | float) -> _Vector:
        return self._emit_operation(self.builder.fdiv, other)

    def select_if_above(
        self, bound: _Vector | float, then: _Vector, otherwise: _Vector | float
    ) -> _Vector:
        """Return `then` in the lanes where this vector exceeds `bound`, which NaN never does."""
        is_above = self.builder.fcmp_ordered(">", self.value, self._convert_operand(bound))
        selected = self.builder.select(is_above, then.value, self._convert_operand(otherwise))
        return _Vector(self.builder, selected)

    def evaluate_polynomial(self, coefficients: Sequence[float]) -> _Vector:
        """Apply Estrin's scheme, to an even number of `coefficients` in ascending degree."""
        pairs = zip(coefficients[::2], coefficients[1::2], strict=True)
        terms, power = [self * high + low for low, high in pairs], self * self
        while len(terms) > 1:
            merged = [
                low + high * power for low, high in zip(terms[::2], terms[1::2], strict=False)
            ]
            terms, power = merged + terms[2 * len(merged) :], power * power
        return terms[0]

    def widen_to_double(self) -> _Vector:
        doubles = ir.VectorType(ir.DoubleType(), self.value.type.count)
        if self.value.type == doubles:
            return self
        return _Vector(self.builder, self.builder.fpext(self.value, doubles))

    def sum_lanes(self) -> Any:
        """Return the sum of the lanes, as a scalar in double precision."""
        total, count = self, self.value.type.count
        while count := count // 2:
            total = total._take_lanes(0, count) + total._take_lanes(count, count)
        return self.builder.extract_element(total.widen_to_double().value, _LANE_INDEX(0))

    def _take_lanes(self, first: int, count: int) -> _Vector:
        lanes = ir.VectorType(_LANE_INDEX, count)(list(range(first, first + count)))
        return _Vector(self.builder, self.builder.shuffle_vector(self.value, self.value, lanes))

    def _emit_operation(self, emit: Callable[..., Any], other: _Vector | float) -> _Vector:
        return _Vector(self.builder, emit(self.value, self._convert_operand(other), flags=_FLAGS))

    def _convert_operand(self, operand: _Vector | float) -> Any:
        if isinstance(operand, _Vector):
            return operand.value
        return self.value.type([float(operand)] * self.value.type.count)


class _Emitter:
    """Emits loops and vector operations in the precision of one of an intrinsic's arguments."""

    def __init__(self, size: int, arguments: Sequence[Any], precision_index: int = 0) -> None:
        context, builder, signature, values = arguments
        self.builder, dtype = builder, signature.args[precision_index].dtype
        self.lane_count, self._precision = 8 * size // dtype.bitwidth, _PRECISIONS[dtype.bitwidth]
        self._floats = ir.VectorType(context.get_value_type(dtype), self.lane_count)
        self._integers = ir.VectorType(ir.IntType(dtype.bitwidth), self.lane_count)
        self.arguments = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, values, strict=True)
        ]

    @contextmanager
    def loop(self, stop: Any, step: int = 1) -> Iterator[Any]:
        with cgutils.for_range_slice(self.builder, _INDEX(0), stop, _INDEX(step)) as (index, _):
            yield index

    def get_length(self, array: Any, axis: int = 0) -> Any:
        return self.builder.extract_value(array.shape, axis)

    def clamp_tile(self, first: Any, size: int, stop: Any) -> list[tuple[Any, Any]]:
        """Return a tile's indices, with stop - 1 for those out of range, and which are in range."""
        builder, last = self.builder, self.builder.sub(stop, _INDEX(1))
        indices = [builder.add(first, _INDEX(offset)) for offset in range(size)]
        flags = [builder.icmp_signed("<", index, stop) for index in indices]
        return [
            (builder.select(flag, i, last), flag) for i, flag in zip(indices, flags, strict=True)
        ]

    def get_pointer(self, array: Any, *index: Any) -> Any:
        offset = index[-1]
        if len(index) == 2:
            offset = self.builder.add(self.builder.mul(index[0], self.get_length(array, 1)), offset)
        return self.builder.gep(array.data, [offset])

    def get_vector_pointer(self, array: Any, *index: Any) -> Any:
        return self.builder.bitcast(self.get_pointer(array, *index), self._floats.as_pointer())

    def allocate_variable(self, value: float = 0.0) -> Any:
        """Return a pointer to a vector of `value`, which LLVM keeps in registers."""
        return cgutils.alloca_once_value(self.builder, self._floats([value] * self.lane_count))

    def load(self, pointer: Any) -> _Vector:
        return _Vector(self.builder, self.builder.load(pointer, align=4))

    def load_doubles(self, scalar_pointer: Any, count: Any) -> _Vector:
        """Load and convert a vector of float64. Lanes from `count` on are 0, and are not read."""
        builder, size = self.builder, self.lane_count
        doubles, lanes = ir.VectorType(ir.DoubleType(), size), ir.VectorType(_LANE_INDEX, size)
        counts = self._repeat_scalar(builder.trunc(count, _LANE_INDEX))
        mask = builder.icmp_signed("<", lanes(list(range(size))), counts)
        arguments = [scalar_pointer, _LANE_INDEX(8), mask, doubles(None)]
        function = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(doubles, [argument.type for argument in arguments]),
            f"llvm.masked.load.v{size}f64.p0",
        )
        value = builder.call(function, arguments)
        return _Vector(builder, builder.fptrunc(value, self._floats))

    def store(self, pointer: Any, vector: _Vector) -> None:
        self.builder.store(vector.value, pointer, align=4)

    def accumulate(self, pointer: Any, vector: _Vector) -> None:
        self.store(pointer, self.load(pointer) + vector)

    def accumulate_lanes(self, scalar_pointer: Any, vector: _Vector) -> None:
        total = self.builder.fadd(
            self.builder.load(scalar_pointer), vector.sum_lanes(), flags=_FLAGS
        )
        self.builder.store(total, scalar_pointer)

    def broadcast(self, scalar_pointer: Any) -> _Vector:
        return _Vector(self.builder, self._repeat_scalar(self.builder.load(scalar_pointer)))

    def compute_exp(self, x: _Vector) -> tuple[_Vector, _Vector]:
        """Return e^x for x ≤ 0, and x clamped to a finite value. Unlike libm's, it vectorises."""
        precision, builder = self._precision, self.builder
        clamped = x.select_if_above(precision.min_exp_argument, x, precision.min_exp_argument)
        # Adding this rounds to an integer, whose biased value is then in the lowest bits.
        shifter = 2.0**precision.mantissa_bits + precision.exponent_bias
        shifted = x * (1 / math.log(2)) + shifter
        remainder = x - (shifted - shifter) * math.log(2)
        coefficients = [1 / math.factorial(power) for power in range(precision.exp_degree + 1)]
        bits = builder.bitcast(shifted.value, self._integers)
        power = self._reinterpret_bits(
            builder.shl(bits, self._fill_integers(precision.mantissa_bits))
        )
        result = remainder.evaluate_polynomial(coefficients) * power
        return x.select_if_above(precision.min_exp_argument, result, 0.0), clamped

    def compute_log(self, x: _Vector) -> _Vector:
        """Return log x for x ≥ 1, from its exponent and its mantissa in [√½, √2)."""
        precision, builder = self._precision, self.builder
        shift, unit = self._fill_integers(precision.mantissa_bits), 1 << precision.mantissa_bits
        root_half_bits = int((precision.exponent_bias - 2 + math.sqrt(2)) * unit)
        bits = builder.bitcast(x.value, self._integers)
        exponent = builder.lshr(builder.sub(bits, self._fill_integers(root_half_bits)), shift)
        mantissa = self._reinterpret_bits(builder.sub(bits, builder.shl(exponent, shift)))
        unit_bits = self._fill_integers((precision.exponent_bias + precision.mantissa_bits) * unit)
        float_exponent = self._reinterpret_bits(builder.or_(exponent, unit_bits)) - unit
        s = (mantissa - 1) / (mantissa + 1)
        coefficients = [2 / power for power in range(1, precision.log_degree + 1, 2)]
        return (s * s).evaluate_polynomial(coefficients) * s + float_exponent * math.log(2)

    def _repeat_scalar(self, scalar: Any) -> Any:
        undefined = ir.VectorType(scalar.type, self.lane_count)(ir.Undefined)
        first = self.builder.insert_element(undefined, scalar, _LANE_INDEX(0))
        lanes = ir.VectorType(_LANE_INDEX, self.lane_count)(None)
        return self.builder.shuffle_vector(first, first, lanes)

    def _fill_integers(self, value: int) -> Any:
        return self._integers([value] * self.lane_count)

    def _reinterpret_bits(self, bits: Any) -> _Vector:
        return _Vector(self.builder, self.builder.bitcast(bits, self._floats))


def _define_copy(
    _: Any, source: Any, first_column: Any, count: Any, target: Any, first_row: Any, n: Any
) -> Any:
    """Copy `count` columns of the float64 source (c, ·) or (·,) to target, from `first_row` on.

    Each of those rows is padded with zeros to length `n`.
    """

    def emit_code(*arguments: Any) -> None:
        code = _Emitter(VECTOR_BYTES, arguments, precision_index=3)
        (matrix, first_column, count, target, first_row, n), builder = code.arguments, code.builder
        is_matrix = source.ndim == 2
        with (
            code.loop(code.get_length(matrix) if is_matrix else _INDEX(1)) as index,
            code.loop(n, code.lane_count) as row,
        ):
            indices = [index] * is_matrix + [builder.add(first_column, row)]
            vector = code.load_doubles(code.get_pointer(matrix, *indices), builder.sub(count, row))
            code.store(code.get_vector_pointer(target, builder.add(first_row, index), row), vector)

    index = types.int64
    return types.void(source, index, index, target, index, index), emit_code


def _define_products(_: Any, features: Any, pairs: Any, first_row: Any, n: Any) -> Any:
    """Fill features, from `first_row` on, with the products of its rows 1 + pairs (p, 2)."""

    def emit_code(*arguments: Any) -> None:
        code = _Emitter(VECTOR_BYTES, arguments)
        (features, pairs, first_row, n), builder = code.arguments, code.builder
        with code.loop(code.get_length(pairs)) as pair:
            a, b = (
                builder.add(builder.load(code.get_pointer(pairs, pair, _INDEX(side))), _INDEX(1))
                for side in range(2)
            )
            with code.loop(n, code.lane_count) as row:
                x, y = (code.load(code.get_vector_pointer(features, i, row)) for i in (a, b))
                target = code.get_vector_pointer(features, builder.add(first_row, pair), row)
                code.store(target, x * y)

    return types.void(features, pairs, types.int64, types.int64), emit_code


def _define_log_joint(
    _: Any, coefficients: Any, feature_count: Any, features: Any, n: Any, log_joint: Any
) -> Any:
    """Set log_joint (c, n) = coefficients (c, f) @ features (f, n), over `feature_count` ≤ f."""

    def emit_code(*arguments: Any) -> None:
        code = _Emitter(VECTOR_BYTES, arguments)
        coefficients, feature_count, features, n, log_joint = code.arguments
        count = code.get_length(coefficients)
        with code.loop(count, TILE_COMPONENTS) as first:
            components = [index for index, _ in code.clamp_tile(first, TILE_COMPONENTS, count)]
            with code.loop(n, code.lane_count) as row:
                tile = [(c, code.allocate_variable()) for c in components]
                with code.loop(feature_count) as f:
                    x = code.load(code.get_vector_pointer(features, f, row))
                    for c, total in tile:
                        code.accumulate(
                            total, x * code.broadcast(code.get_pointer(coefficients, c, f))
                        )
                for c, total in tile:
                    code.store(code.get_vector_pointer(log_joint, c, row), code.load(total))

    return types.void(coefficients, types.int64, features, types.int64, log_joint), emit_code


def _define_feature_sums(_: Any, responsibilities: Any, features: Any, n: Any, sums: Any) -> Any:
    """Add responsibilities (≥ c, n) @ features (f, n).T to the float64 sums (c, f)."""

    def emit_code(*arguments: Any) -> None:
        code = _Emitter(REGISTER_BYTES, arguments)
        (responsibilities, features, n, sums), builder = code.arguments, code.builder
        count, feature_count = code.get_length(sums), code.get_length(sums, 1)
        with (
            code.loop(count, TILE_COMPONENTS) as first_component,
            code.loop(feature_count, TILE_FEATURES) as first_feature,
        ):
            indices = product(
                code.clamp_tile(first_component, TILE_COMPONENTS, count),
                code.clamp_tile(first_feature, TILE_FEATURES, feature_count),
            )
            tile = [(*pair, code.allocate_variable()) for pair in indices]
            with code.loop(n, code.lane_count) as row:
                for (c, _), (f, _), total in tile:
                    weight = code.load(code.get_vector_pointer(responsibilities, c, row))
                    code.accumulate(
                        total, weight * code.load(code.get_vector_pointer(features, f, row))
                    )
            for (c, is_component), (f, is_feature), total in tile:
                with builder.if_then(builder.and_(is_component, is_feature), likely=True):
                    code.accumulate_lanes(code.get_pointer(sums, c, f), code.load(total))

    return types.void(responsibilities, features, types.int64, sums), emit_code


def _define_softmax(
    _: Any, log_joint: Any, weights: Any, n: Any, log_densities: Any, log_totals: Any
) -> Any:
    """Overwrite one mixture's log_joint (k, n) with responsibilities times the weights (n,).

    Fills log_densities (n,), and adds to the float64 log_totals (3,) of `SufficientStatistics`.
    """

    def emit_code(*arguments: Any) -> None:
        code = _Emitter(VECTOR_BYTES, arguments)
        log_joint, weights, n, log_densities, log_totals = code.arguments
        k, zeros = code.get_length(log_joint), ir.VectorType(ir.DoubleType(), code.lane_count)(None)
        # Only log L decides convergence, so only it is always summed in double precision.
        totals = [cgutils.alloca_once_value(code.builder, zeros)]
        totals += [code.allocate_variable(), code.allocate_variable()]
        with code.loop(n, code.lane_count) as row:
            running_maximum = code.allocate_variable(-math.inf)
            with code.loop(k) as c:
                x, bound = (
                    code.load(code.get_vector_pointer(log_joint, c, row)),
                    code.load(running_maximum),
                )
                code.store(running_maximum, x.select_if_above(bound, x, bound))
            maximum = code.load(running_maximum)
            normaliser, log_ratio_sum = code.allocate_variable(), code.allocate_variable()
            with code.loop(k) as c:
                pointer = code.get_vector_pointer(log_joint, c, row)
                ratio, log_ratio = code.compute_exp(code.load(pointer) - maximum)
                code.store(pointer, ratio)
                code.accumulate(normaliser, ratio)
                code.accumulate(log_ratio_sum, ratio * log_ratio)
            weight = code.load(code.get_vector_pointer(weights, row))
            factor = weight / code.load(normaliser)
            log_normaliser = code.compute_log(code.load(normaliser))
            code.store(code.get_vector_pointer(log_densities, row), maximum + log_normaliser)
            code.accumulate(totals[0], (weight * (maximum + log_normaliser)).widen_to_double())
            code.accumulate(totals[1], weight * log_normaliser * -1)
            code.accumulate(totals[2], weight * log_normaliser - factor * code.load(log_ratio_sum))
            with code.loop(k) as c:
                pointer = code.get_vector_pointer(log_joint, c, row)
                code.store(pointer, code.load(pointer) * factor)
        for index, total in enumerate(totals):
            code.accumulate_lanes(code.get_pointer(log_totals, _INDEX(index)), code.load(total))

    return types.void(log_joint, weights, types.int64, log_densities, log_totals), emit_code


copy_padded = make_intrinsic(_define_copy)
fill_products = make_intrinsic(_define_products)
compute_log_joint = make_intrinsic(_define_log_joint)
accumulate_feature_sums = make_intrinsic(_define_feature_sums)
apply_softmax = make_intrinsic(_define_softmax)
