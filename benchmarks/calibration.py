"""Check a mixture's inference by simulation: `python -m benchmarks.calibration [PATTERN...]`.

Each scenario draws fresh samples from a known two-class population and fits them. The first table
compares the reported standard errors with the spread of the estimates, and the second gives the
rejection rates of the tests.
"""

import argparse
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

import partita
from partita.errors import UnsuitableData
from partita.schemas.inference import InferenceResult
from partita.schemas.results import Result

type Columns = dict[str, np.ndarray]

PLANTED_DIFFERENCE = 1.0  # In the outcome `planted`; the outcome `null` has none.
LEVEL = 0.05
BLRT_DRAW_COUNT = 39


def compute_class_probabilities(covariate: np.ndarray) -> np.ndarray:
    return np.asarray(expit(-1 + 0.8 * covariate))


def centre_within_classes(covariate: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Subtract from each row's standard normal `covariate` the population mean of its class."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(30)
    p = compute_class_probabilities(nodes)
    means = [np.average(nodes, weights=weights * factors) for factors in (p, 1 - p)]
    return np.asarray(covariate - np.where(classes, *means))


def draw_items(classes: np.ndarray, rng: np.random.Generator, count: int = 6) -> Columns:
    probabilities = np.where(classes, 0.75, 0.25)
    answers = rng.random((count, len(classes))) < probabilities
    return {f"q{index}": values.astype(float) for index, values in enumerate(answers)}


def draw_points(classes: np.ndarray, rng: np.random.Generator) -> Columns:
    points = rng.normal(size=(len(classes), 2)) @ [[1, 0.4], [0, 1]] + classes[:, None] * [3, -1]
    return {"x0": points[:, 0], "x1": 50 + 10 * points[:, 1]}


def draw_mixed_columns(classes: np.ndarray, rng: np.random.Generator) -> Columns:
    numbers = rng.normal(size=(3, len(classes))) + classes * np.array([[2], [2], [1]])
    rating = np.digitize(numbers[2], [-0.5, 0.5, 1.3]).astype(float)
    return {"x0": numbers[0], "x1": numbers[1], "rating": rating} | draw_items(classes, rng, 2)


def draw_lines(classes: np.ndarray, rng: np.random.Generator) -> Columns:
    x = rng.uniform(0, 4, len(classes))
    return {"x": x, "y": np.where(classes, 5 - x, 1 + x) + rng.normal(0, 0.6, len(classes))}


def draw_counts(classes: np.ndarray, rng: np.random.Generator) -> Columns:
    x = rng.uniform(0, 4, len(classes))
    return {"x": x, "y": rng.poisson(np.exp(np.where(classes, 3 - 0.3 * x, 0.5 + 0.2 * x)))}


@dataclass(frozen=True)
class Scenario:
    name: str
    method: dict[str, Any]
    draw_columns: Callable[[np.ndarray, np.random.Generator], Columns]
    types: dict[str, str] = field(default_factory=dict)
    missing_fraction: float = 0.0
    is_weighted: bool = False  # If so, the rows with the higher `covariate` are oversampled.

    def fit_sample(self, n: int, seed: int, k: int = 2, draw_count: int | None = None) -> Result:
        """Fit a fresh sample. The class with the lower `planted` mean is the larger."""
        rng = np.random.default_rng(seed)
        covariate, weights = rng.normal(size=2 * n), np.ones(2 * n)
        if self.is_weighted:
            weights = np.where(covariate > 0, 1.0, 4.0)
        rows = np.flatnonzero(rng.random(2 * n) < 1 / weights)[:n]
        covariate = covariate[rows]
        classes = rng.random(len(rows)) < compute_class_probabilities(covariate)
        columns = self.draw_columns(classes, rng)
        use = [name for name in columns if name != "y"]
        for name in use[1:] if self.missing_fraction else ():
            columns[name][rng.random(len(rows)) < self.missing_fraction] = np.nan
        # Within a class, the outcomes depend on the covariate, as a vote does on party.
        covariate_effect = centre_within_classes(covariate, classes)
        columns |= {
            "covariate": covariate,
            "weight": weights[rows],
            "planted": PLANTED_DIFFERENCE * classes + covariate_effect + rng.normal(size=len(rows)),
            "null": covariate_effect + rng.normal(size=len(rows)),
        }
        roles = {"use": use, "types": self.types, "distal_outcomes": ["planted", "null"]}
        if self.is_weighted:
            roles |= {"weight": "weight", "weight_type": "sampling"}
        return partita.cluster(
            pl.DataFrame(columns).fill_nan(None), self.method, k=k, n_starts=3, columns=roles,
            inference={"blrt_draws": draw_count}, seed=seed, threads=1, progress=False,
        ).result  # fmt: skip


_COVARIATES = {"covariates": ["covariate"]}
_MIXED_TYPES = {"rating": "ordinal", "q0": "binary", "q1": "binary"}
SCENARIOS = [
    Scenario("lca", {"name": "lca"}, draw_items),
    Scenario(
        "lca, covariate, missing", {"name": "lca"} | _COVARIATES, draw_items, missing_fraction=0.1
    ),
    Scenario("lca, sampling weights", {"name": "lca"}, draw_items, is_weighted=True),
    Scenario("gmm EEE", {"name": "gmm", "models": ["EEE"]}, draw_points),
    Scenario(
        "gmm VVV, covariate, missing",
        {"name": "gmm", "models": ["VVV"]} | _COVARIATES,
        draw_points,
        missing_fraction=0.2,
    ),
    Scenario(
        "gmm VEV, sampling weights",
        {"name": "gmm", "models": ["VEV"]},
        draw_points,
        is_weighted=True,
    ),
    Scenario(
        "mixed VVI, missing",
        {"name": "mixed", "models": ["VVI"]},
        draw_mixed_columns,
        _MIXED_TYPES,
        missing_fraction=0.1,
    ),
    Scenario(
        "mixed VVI, covariate, sampling weights",
        {"name": "mixed", "models": ["VVI"]} | _COVARIATES,
        draw_mixed_columns,
        _MIXED_TYPES,
        is_weighted=True,
    ),
    Scenario("regression", {"name": "regression", "response": "y"}, draw_lines),
    Scenario(
        "regression, Poisson",
        {"name": "regression", "response": "y", "family": "poisson"},
        draw_counts,
    ),
]


@dataclass(frozen=True)
class Calibration:
    """Over the samples of one scenario."""

    error_ratios: np.ndarray  # Per parameter: the RMS standard error over the estimates' sd.
    coverage: float  # Of the mean estimate, by the 95% intervals of all parameters.
    mean_difference: float  # In `planted`.
    outcome_error_ratios: np.ndarray  # Per class, for the mean of `planted`.
    outcome_rejection_rate: float  # For `null`.
    dependence_warning_rate: float


def measure_calibration(scenario: Scenario, n: int, sample_count: int) -> Calibration:
    results = [scenario.fit_sample(n, seed) for seed in range(sample_count)]
    inferences: list[InferenceResult] = [r.inference for r in results if r.inference]
    estimates, errors, lower, upper = (
        np.array([[getattr(p, name) for p in each.parameters] for each in inferences], float)
        for name in ("estimate", "standard_error", "lower", "upper")
    )
    means = np.array([each.distal_outcomes[0].means for each in inferences], float)
    mean_errors = np.array([each.distal_outcomes[0].standard_errors for each in inferences], float)
    centres = estimates.mean(axis=0)
    return Calibration(
        np.sqrt(np.nanmean(errors**2, axis=0)) / estimates.std(axis=0, ddof=1),
        float(np.mean((lower <= centres) & (centres <= upper))),
        float(np.mean(means[:, 1] - means[:, 0])),
        np.sqrt(np.mean(mean_errors**2, axis=0)) / means.std(axis=0, ddof=1),
        float(np.mean([(each.distal_outcomes[1].p_value or 0) <= LEVEL for each in inferences])),
        float(np.mean([any(w.code == "local_dependence" for w in r.warnings) for r in results])),
    )


def collect_blrt_p_values(scenario: Scenario, n: int, sample_count: int, k: int = 3) -> np.ndarray:
    """Return the p-values of k against k - 1; NaN where k failed. With k = 3 the null holds."""
    p_values = np.full(sample_count, np.nan)
    for seed in range(sample_count):
        with suppress(UnsuitableData):
            path = scenario.fit_sample(n, seed, k, BLRT_DRAW_COUNT).path
            p_values[seed] = path and path.candidates[0].blrt_p_value
    return p_values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=[""], help="parts of scenario names")
    parser.add_argument("--rows", type=int, default=600)
    parser.add_argument("--samples", type=int, default=400, help="for the standard errors")
    parser.add_argument("--tests", type=int, default=200, help="samples for the bootstrap test")
    arguments = parser.parse_args()
    scenarios = [each for each in SCENARIOS if any(p in each.name for p in arguments.patterns)]
    print(
        "| Scenario | Error / spread | Coverage | Outcome difference | Its error / spread "
        "| Outcome test | Dependence warning |\n| --- | --- | --- | --- | --- | --- | --- |"
    )
    for scenario in scenarios if arguments.samples else ():
        measured = measure_calibration(scenario, arguments.rows, arguments.samples)
        ratios, outcome_ratios = measured.error_ratios, measured.outcome_error_ratios
        print(
            f"| {scenario.name} | {ratios.min():.2f}-{ratios.max():.2f} | {measured.coverage:.1%} "
            f"| {measured.mean_difference:.2f} "
            f"| {outcome_ratios.min():.2f}-{outcome_ratios.max():.2f} "
            f"| {measured.outcome_rejection_rate:.1%} | {measured.dependence_warning_rate:.1%} |",
            flush=True,
        )
    print("\n| Scenario | Tests | p ≤ 0.05 | p ≤ 0.25 | p ≤ 0.5 |\n| --- | --- | --- | --- | --- |")
    for scenario in scenarios if arguments.tests else ():
        p_values = collect_blrt_p_values(scenario, arguments.rows, arguments.tests)
        p_values = p_values[~np.isnan(p_values)]
        rates = " | ".join(f"{np.mean(p_values <= level):.1%}" for level in (LEVEL, 0.25, 0.5))
        print(f"| {scenario.name} | {len(p_values)} | {rates} |", flush=True)


if __name__ == "__main__":
    main()
