"""The tables that cases run on. Each generator describes a table, which a seed then makes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import ArrayLike

ROOT = Path(__file__).parent.parent


@dataclass(frozen=True)
class BenchmarkTable:
    frame: pl.DataFrame
    groups: np.ndarray | None = None
    """The planted group of each row, if there is one."""

    @cached_property
    def X(self) -> np.ndarray:
        if isinstance(self.frame.dtypes[0], pl.Array):
            return self.frame.to_series().to_numpy().astype(float)
        return self.frame.to_numpy(order="c")


@dataclass(frozen=True)
class TableGenerator:
    title: str
    generate: Callable[[Generator], BenchmarkTable]


def format_shape(n: int, d: int) -> str:
    for unit, letter in ((1_000_000, "M"), (1000, "k")):
        if n >= unit:
            return f"{n / unit:g}{letter} × {d}"
    return f"{n} × {d}"


def build_numeric_frame(X: ArrayLike) -> pl.DataFrame:
    return pl.DataFrame({f"x{j}": column for j, column in enumerate(np.transpose(X))})


def make_overlapping(n: int, d: int, k: int, separation: float = 5.0) -> TableGenerator:
    """Gaussian groups of unequal size and shape, with centres about `separation` sd apart."""

    def generate(rng: Generator) -> BenchmarkTable:
        groups = _sample_groups(rng, n, k)
        return BenchmarkTable(
            build_numeric_frame(_sample_gaussians(rng, groups, d, separation)), groups
        )

    return TableGenerator(f"{format_shape(n, d)} overlapping", generate)


def make_uniform(n: int, d: int) -> TableGenerator:
    """No structure at all: the worst case for bounds, trees and convergence."""
    return TableGenerator(
        f"{format_shape(n, d)} uniform",
        lambda rng: BenchmarkTable(build_numeric_frame(rng.random((n, d)))),
    )


def make_duplicates(n: int, d: int, k: int, copy_count: int = 20) -> TableGenerator:
    """Overlapping groups in which a row occurs `copy_count` times on average."""

    def generate(rng: Generator) -> BenchmarkTable:
        groups = _sample_groups(rng, n // copy_count, k)
        indices = rng.integers(len(groups), size=n)
        return BenchmarkTable(
            build_numeric_frame(_sample_gaussians(rng, groups, d, 5.0)[indices]), groups[indices]
        )

    return TableGenerator(f"{format_shape(n, d)} duplicates", generate)


def make_categorical(n: int, d: int, k: int, levels: int = 4) -> TableGenerator:
    """Latent classes of unequal size, in text columns c0, c1..."""

    def generate(rng: Generator) -> BenchmarkTable:
        groups = _sample_groups(rng, n, k)
        return BenchmarkTable(_sample_categories(rng, groups, d, levels), groups)

    return TableGenerator(f"{format_shape(n, d)} categorical", generate)


def make_mixed(n: int, numeric: int, nominal: int, k: int) -> TableGenerator:
    """Numbers x0, x1... and then categories c0, c1..., with the same groups."""

    def generate(rng: Generator) -> BenchmarkTable:
        groups = _sample_groups(rng, n, k)
        frame = build_numeric_frame(_sample_gaussians(rng, groups, numeric, 4.0))
        return BenchmarkTable(frame.hstack(_sample_categories(rng, groups, nominal, 4)), groups)

    return TableGenerator(f"{format_shape(n, numeric + nominal)} mixed", generate)


def make_embeddings(n: int, d: int, k: int, rank: int = 12) -> TableGenerator:
    """One float32 vector column of unit rows. Each group varies most in `rank` directions."""

    def generate(rng: Generator) -> BenchmarkTable:
        groups, X = _sample_groups(rng, n, k), rng.standard_normal((n, d), np.float32)
        for group, centre in enumerate(rng.normal(size=(k, d))):
            rows, axes = groups == group, rng.normal(size=(rank, d)) / np.sqrt(rank)
            X[rows] += 0.7 * centre + rng.normal(size=(rows.sum(), rank)) @ axes
        X /= np.sqrt(np.einsum("ij,ij->i", X, X))[:, None]
        return BenchmarkTable(pl.DataFrame({"embedding": X}), groups)

    return TableGenerator(f"{format_shape(n, d)} embeddings", generate)


def sample_photograph(n: int, d: int = 3) -> TableGenerator:
    """Real data: the colours of n of the 307,200 pixels of Matplotlib's sample portrait.

    With d over 3, a row goes on into the pixels to the right.
    """

    def generate(rng: Generator) -> BenchmarkTable:
        from matplotlib import cbook, image

        with cbook.get_sample_data("grace_hopper.jpg") as file:
            values = image.imread(file, "jpg").ravel().astype(float)
        runs = np.lib.stride_tricks.sliding_window_view(values, d)[::3]
        return BenchmarkTable(build_numeric_frame(runs[rng.choice(len(runs), n, replace=False)]))

    return TableGenerator(f"{format_shape(n, d)} photograph", generate)


def load_saved(name: str, *columns: str) -> TableGenerator:
    """Real data: the complete rows of a file in `tests/data`."""

    def generate(_: Generator) -> BenchmarkTable:
        frame = pl.read_csv(ROOT / "tests" / "data" / name, null_values="NA")
        return BenchmarkTable(frame.select(columns or pl.all()).drop_nulls())

    return TableGenerator(Path(name).stem, generate)


def _sample_groups(rng: Generator, n: int, k: int) -> np.ndarray:
    weights = np.geomspace(1, 5, k)
    return rng.choice(k, n, p=weights / weights.sum())


def _sample_gaussians(rng: Generator, groups: np.ndarray, d: int, separation: float) -> np.ndarray:
    k = groups.max() + 1
    # In few dimensions, many groups require a larger volume to keep the same separation.
    centres = rng.normal(size=(k, d)) * separation * k ** (1 / d) / np.sqrt(2 * d)
    X = rng.normal(size=(len(groups), d))
    for group, centre in enumerate(centres):
        rotation = np.linalg.qr(rng.normal(size=(d, d)))[0]
        rows = groups == group
        X[rows] = (X[rows] * rng.uniform(0.6, 1.4, d)) @ rotation + centre
    return X


def _sample_categories(rng: Generator, groups: np.ndarray, d: int, levels: int) -> pl.DataFrame:
    names = pl.Series([f"level{level}" for level in range(levels)])
    columns = {}
    for j in range(d):
        bounds = rng.dirichlet(np.ones(levels), groups.max() + 1).cumsum(axis=1)[:, :-1]
        columns[f"c{j}"] = names.gather((rng.random((len(groups), 1)) > bounds[groups]).sum(axis=1))
    return pl.DataFrame(columns)
