"""Measure how often a batch prediction reports drift, on generated tables with and without any.

Run `python -m benchmarks.drift --seed 1`. Every trial draws a new population and fits a new model.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.random import Generator

from partita.errors import UnsuitableData
from tests.drift.support import predict_batch, publish_job

GROUP_COUNT = 3
FITTED_ROW_COUNTS = (150, 1000, 5000)
BATCH_ROW_COUNTS = (5, 50, 1000, 30_000)
VECTOR_LENGTH = 48
NUMERIC_METHODS = (
    "kmeans",
    "gmm",
    "hdbscan",
    "dbscan",
    "hierarchical",
    "fuzzy",
    "genie",
    "kmedoids",
)


@dataclass(frozen=True)
class Population:
    """Groups of random shares, locations and spreads."""

    kind: str
    shares: np.ndarray  # (groups,)
    centres: np.ndarray  # (groups, d)
    axes: np.ndarray  # (groups, d, d)
    missing_rate: float

    @classmethod
    def draw(cls, kind: str, rng: Generator) -> Population:
        d = VECTOR_LENGTH if kind == "vector" else 4
        centres = rng.normal(size=(GROUP_COUNT, d)) * rng.uniform(1, 6) / np.sqrt(d)
        axes = rng.normal(size=(GROUP_COUNT, d, d)) / np.sqrt(d)
        missing_rate = rng.choice([0, 0.1]) if kind != "vector" else 0
        return cls(kind, rng.dirichlet([8] * GROUP_COUNT), centres, axes, missing_rate)

    def sample(self, n: int, rng: Generator, shares: np.ndarray | None = None) -> pl.DataFrame:
        groups = rng.choice(GROUP_COUNT, n, p=self.shares if shares is None else shares)
        X = rng.normal(size=(n, self.centres.shape[1]))
        for group in range(GROUP_COUNT):
            X[groups == group] = X[groups == group] @ self.axes[group] + self.centres[group]
        if self.kind == "vector":
            return pl.DataFrame({"embedding": X.astype(np.float32)})
        age = np.where(rng.random(n) < self.missing_rate, np.nan, 45 + 5 * X[:, 1])
        columns = {
            "spend": np.exp(4 + 0.4 * X[:, 0]).round(2),
            "age": pl.Series(age, nan_to_null=True),
            "visits": rng.poisson(np.exp(1 + 0.3 * X[:, 2])),
            "score": X[:, 3],
        }
        if self.kind == "mixed":
            columns["score"] = np.array(list("abcd"))[np.digitize(X[:, 3], [-1.5, 0, 1.5])]
        return pl.DataFrame(columns)


type Change = Callable[[pl.DataFrame, Generator], pl.DataFrame]


def change_rows(name: str, fraction: float, value: pl.Expr) -> Change:
    def apply(frame: pl.DataFrame, rng: Generator) -> pl.DataFrame:
        is_changed = pl.Series(rng.random(frame.height) < fraction)
        return frame.with_columns(pl.when(is_changed).then(value).otherwise(name).alias(name))

    return apply


def change_vectors(transform: Callable[[np.ndarray], np.ndarray]) -> Change:
    return lambda frame, _: pl.DataFrame({"embedding": transform(frame["embedding"].to_numpy())})


SCALAR_CHANGES: dict[str, Change] = {
    "spend in cents": change_rows("spend", 1, 100 * pl.col("spend")),
    "spend in cents in 5% of rows": change_rows("spend", 0.05, 100 * pl.col("spend")),
    "age shifted by 0.5 sd": change_rows("age", 1, pl.col("age") + 0.5 * pl.col("age").std()),
    "30% of visits missing": change_rows("visits", 0.3, pl.lit(None)),
}
CHANGES: dict[str, dict[str, Change]] = {
    "numeric": SCALAR_CHANGES,
    "mixed": SCALAR_CHANGES
    | {"a new level in 20% of rows": change_rows("score", 0.2, pl.lit("e"))},
    "vector": {
        "vector elements reordered": change_vectors(lambda X: X[:, ::-1].copy()),
        "vectors doubled": change_vectors(lambda X: 2 * X),
    },
}


def run_trial(rng: Generator) -> Iterator[tuple[str, int, bool]]:
    """Yield (scenario, row count, whether drift was reported) for one population and model."""
    kind = str(rng.choice(["numeric", "numeric", "mixed", "vector"]))
    names = {"numeric": NUMERIC_METHODS, "mixed": ("kprototypes", "mixed")}
    name = str(rng.choice(names.get(kind, NUMERIC_METHODS[:3])))
    method = {"name": name} | ({} if "dbscan" in name else {"k": GROUP_COUNT})
    if name == "gmm":
        method["models"] = ["VVI" if kind == "vector" else "VVV"]
    population = Population.draw(kind, rng)
    table = population.sample(int(rng.choice(FITTED_ROW_COUNTS)), rng)
    try:
        model = publish_job(table, {"method": method, "columns": {"use": table.columns}})
    except UnsuitableData:
        return

    def reports_drift(rows: pl.DataFrame) -> bool:
        return predict_batch(model, rows).result.drift.drifted

    for n in BATCH_ROW_COUNTS:
        rows = population.sample(n, rng)
        yield "none (false alarms)", n, reports_drift(rows)
        if n == BATCH_ROW_COUNTS[-1]:  # The fitted rows limit the power by then.
            continue
        for scenario, change in CHANGES[kind].items():
            yield scenario, n, reports_drift(change(rows, rng))
        shares = population.shares * (4, 1, 1)
        rows = population.sample(n, rng, shares / shares.sum())
        yield "one group's odds quadrupled", n, reports_drift(rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drift", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--trials", type=int, default=200)
    arguments = parser.parse_args()
    reports: dict[str, dict[int, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for trial in range(arguments.trials):
        for scenario, n, is_reported in run_trial(np.random.default_rng([arguments.seed, trial])):
            reports[scenario][n].append(is_reported)
    print("| Change | " + " | ".join(f"{n:,} rows" for n in BATCH_ROW_COUNTS) + " |")
    print("| --- " * (1 + len(BATCH_ROW_COUNTS)) + "|")
    for scenario, by_size in reports.items():
        counts = (by_size[n] for n in BATCH_ROW_COUNTS)
        cells = (f"{sum(each)} of {len(each)}" if each else "" for each in counts)
        print(f"| {scenario} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
