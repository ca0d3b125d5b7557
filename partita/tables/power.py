"""The power transforms of Box and Cox (1964) and Yeo and Johnson (2000)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from partita.arrays import Floats
from partita.schemas.columns import MAX_POWER
from partita.tables.moments import compute_mean_and_sd, is_constant

_MAX_EXPONENT = 300  # The square of exp(300) is finite.


@dataclass(frozen=True)
class Power:
    """Box-Cox, which is the logarithm at a power of 0; or with `signed`, Yeo-Johnson."""

    power: float
    signed: bool = False
    # Omit the constant term: where x^power is tiny, (x^power - 1) / power rounds to one value for
    # all rows. `forward` then returns the transform minus `offset`. The name is a stored key.
    bare: bool = False

    @classmethod
    def from_range(cls, power: float, signed: bool, low: float, high: float) -> Self:
        if signed and low < 0:
            return cls(power, signed)
        logs = np.log1p([low, high]) if signed else np.log([low, high])
        return cls(power, signed, bare=bool((power * logs).max() < -10))

    @property
    def offset(self) -> float:
        return -1 / self.power if self.bare else 0.0

    def forward(self, x: Floats) -> Floats:
        """Transform x. The result is not finite outside the domain or on overflow."""
        with np.errstate(all="ignore"):
            if not self.signed:
                return _apply_power(np.log(np.where(x > 0, x, np.nan)), self.power, self.bare)
            logs = np.log1p(np.abs(x))
            result = _apply_power(logs, self.power, self.bare)
            is_negative = x < 0
            result[is_negative] = (
                -_apply_power(logs[is_negative], 2 - self.power, False) - self.offset
            )
            return result

    def inverse(self, y: Floats) -> Floats:
        """Invert the transform. The result is not finite where y is outside its range."""
        with np.errstate(all="ignore"):
            logs = _invert_power(y, self.power, self.bare)
            if not self.signed:
                return np.exp(logs)
            mirrored = _invert_power(-y - self.offset, 2 - self.power, False)
            return np.where(y + self.offset < 0, -np.expm1(mirrored), np.expm1(logs))


def _apply_power(logs: Floats, power: float, bare: bool) -> Floats:
    """Return (x^power - 1) / power from `logs` = log x. With `bare`, omit the constant term."""
    if abs(power) < 1e-100:
        return logs.copy()
    return np.asarray((np.exp if bare else np.expm1)(power * logs) / power)


def _invert_power(y: Floats, power: float, bare: bool) -> Floats:
    """Return log x from `y`, the result of `_apply_power`."""
    if abs(power) < 1e-100:
        return y
    return np.asarray((np.log if bare else np.log1p)(power * y) / power)


def estimate_lambda(
    values: Floats, weights: Floats | None, signed: bool, low: float, high: float
) -> float:
    """Return the bounded power that maximises the normal likelihood of the transformed values."""
    from scipy.optimize import minimize_scalar  # The API process imports this module too.

    if is_constant(low, high):
        return 1.0
    logs = np.sign(values) * np.log1p(np.abs(values)) if signed else np.log(values)
    mean_log = float(np.average(logs, weights=weights))

    def compute_deviance(power: float) -> float:
        transformed = Power.from_range(power, signed, low, high).forward(values)
        min_value, max_value = float(transformed.min()), float(transformed.max())
        if not (np.isfinite([min_value, max_value]).all() and min_value < max_value):
            return 1e6 + abs(power - 1)
        sd = compute_mean_and_sd(transformed, weights, min_value, max_value)[1]
        return float(np.log(sd)) - (power - 1) * mean_log

    bound = min(MAX_POWER, _MAX_EXPONENT / float(np.abs(logs).max()))
    optimum = minimize_scalar(
        compute_deviance, bounds=(-bound, bound), method="bounded", options={"xatol": 1e-7}
    )
    return round(float(optimum.x), 6)
