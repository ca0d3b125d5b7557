"""Check that Partita's fit is at least as good as the peer's. A ratio counts only if it is."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from benchmarks.bench import FinishedJob
from benchmarks.data import BenchmarkTable
from benchmarks.peer import PeerResult


class Verdict(NamedTuple):
    is_fit_acceptable: bool
    text: str


FitCheck = Callable[[BenchmarkTable, FinishedJob, PeerResult], Verdict]
Direction = Literal["higher", "lower"]


def compare_values(
    name: str, partita_result: float, peer_result: float, better: Direction, tolerance: float
) -> Verdict:
    """`tolerance` is relative to the peer's number."""
    gain = (partita_result - peer_result) * (1 if better == "higher" else -1)
    return Verdict(
        gain >= -tolerance * abs(peer_result),
        f"{name} {partita_result:.7g} against {peer_result:.7g}",
    )


def compare_score(name: str, better: Direction, tolerance: float = 1e-6) -> FitCheck:
    """A number of our `result.model` or `result.metrics`, against the peer's of the same name."""

    def check_fit(
        _: BenchmarkTable, partita_result: FinishedJob, peer_result: PeerResult
    ) -> Verdict:
        value = (partita_result.result["metrics"] | partita_result.result["model"])[name]
        return compare_values(
            name.replace("_", " "), value, float(peer_result[name]), better, tolerance
        )

    return check_fit


def compare_labels_by(
    name: str,
    measure: Callable[[BenchmarkTable, np.ndarray], float],
    better: Direction,
    tolerance: float = 1e-6,
) -> FitCheck:
    """Apply one `measure` to our labels and to the peer's `labels`."""

    def check_fit(
        table: BenchmarkTable, partita_result: FinishedJob, peer_result: PeerResult
    ) -> Verdict:
        values = (
            measure(table, partita_result.labels),
            measure(table, peer_result["labels"].astype(int)),
        )
        return compare_values(name, *values, better, tolerance)

    return check_fit


def compare_within_ss(tolerance: float = 1e-6) -> FitCheck:
    def measure(table: BenchmarkTable, labels: np.ndarray) -> float:
        clusters = (table.X[labels == label] for label in np.unique(labels))
        return sum(float(np.square(rows - rows.mean(axis=0)).sum()) for rows in clusters)

    return compare_labels_by("within SS", measure, "lower", tolerance)


def compare_ari(tolerance: float = 0.01) -> FitCheck:
    """For methods that share no objective: how well each side finds the planted groups."""
    return compare_labels_by(
        "ARI", lambda table, labels: compute_ari(table.groups, labels), "higher", tolerance
    )


def require_same_labels(min_ari: float = 1.0) -> FitCheck:
    def check_fit(
        _: BenchmarkTable, partita_result: FinishedJob, peer_result: PeerResult
    ) -> Verdict:
        index = compute_ari(partita_result.labels, peer_result["labels"])
        text = "same labels" if index == 1 else f"ARI {index:.4f} with the peer's labels"
        return Verdict(index >= min_ari, text)

    return check_fit


def require_same_tree(tolerance: float = 1e-7) -> FitCheck:
    """Every merge is at one of the peer's `heights`, which may come in any order."""

    def check_fit(
        _: BenchmarkTable, partita_result: FinishedJob, peer_result: PeerResult
    ) -> Verdict:
        heights = np.sort(np.array(partita_result.get("tree")["linkage"])[:, 2])
        same = np.isclose(heights, np.sort(peer_result["heights"]), tolerance, 1e-12 * heights[-1])
        return Verdict(same.all(), "same tree" if same.all() else f"{np.sum(~same)} heights differ")

    return check_fit


def compute_ari(a: np.ndarray, b: np.ndarray) -> float:
    """The adjusted Rand index, computed independently of the code under test."""

    def count_pairs(*labellings: np.ndarray) -> int:
        counts = np.unique(np.column_stack(labellings), axis=0, return_counts=True)[1]
        return int((counts * (counts - 1) // 2).sum())

    a_pairs, b_pairs = count_pairs(a), count_pairs(b)
    expected = a_pairs * b_pairs / (len(a) * (len(a) - 1) // 2)
    maximum = (a_pairs + b_pairs) / 2
    return 1.0 if maximum == expected else (count_pairs(a, b) - expected) / (maximum - expected)
