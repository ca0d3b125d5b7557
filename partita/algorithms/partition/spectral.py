"""Spectral clustering (Ng, Jordan and Weiss, 2002) of a nearest-neighbour graph.

k-means clusters the unit-length rows of the lowest eigenvectors of the symmetric normalised
Laplacian. Each connected component is solved separately, because Lanczos iteration can miss
repeated eigenvalues.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh, splu

from partita.algorithms.distances import MetricSpace
from partita.algorithms.partition.kmeans import fit_kmeans
from partita.algorithms.partition.objective import build_too_few_rows_error
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.index import KDTreeIndex
from partita.algorithms.spatial.spanning import Edges, connect_components
from partita.arrays import Floats, Ints, Labels

MAX_DENSE_SOLVER_NODES = 200
MAX_RELATIVE_BANDWIDTH = 0.06  # Over the node count. Up to this, sparse LU is cheap.
SPECTRAL_SHIFT = 1e-6  # Makes the Laplacian invertible, for shift-invert mode.
NEGLIGIBLE_CUT_WEIGHT = 0.2
DEFAULT_EIGENPAIR_COUNT = 10  # Non-zero eigenvalues that `estimate_k` considers.


@dataclass(frozen=True)
class Spectrum:
    """The lowest eigenpairs of the Laplacian. Each component's zero eigenpair is implicit."""

    points: Floats  # (n, d)
    component_labels: Labels  # (n,)
    degree_fractions: Floats  # (n,): each node's degree over the total of its component.
    nonzero_eigenvalues: Floats  # (count,), ascending.
    eigenvectors: Floats  # (n, count)
    zero_tolerance: float  # Eigenvalues below this are practically 0.

    @property
    def component_count(self) -> int:
        """The number of connected components."""
        return int(self.component_labels.max()) + 1

    @property
    def eigenvalues(self) -> Floats:
        """All computed eigenvalues, ascending, including a 0 for each component."""
        return np.concatenate([np.zeros(self.component_count), self.nonzero_eigenvalues])

    def estimate_k(self) -> int:
        """Return the k, from 2, with the largest ratio of eigenvalue k + 1 to eigenvalue k."""
        regularised = self.eigenvalues + self.zero_tolerance
        ratios = regularised[2:] / regularised[1:-1]
        return 2 + int(ratios.argmax()) if len(ratios) else len(regularised)

    def compute_labels(self, k: int, n_starts: int, run: RunContext) -> Labels:
        """Return the labels (n,) of k clusters, using `n_starts` starts of k-means."""
        n, component_count = len(self.points), self.component_count
        if k > n:
            raise build_too_few_rows_error(k)
        if k == component_count:
            return self.component_labels
        if k < component_count:
            return self._merge_components(k, run)
        embedding = np.zeros((n, k))
        embedding[np.arange(n), self.component_labels] = np.sqrt(self.degree_fractions)
        embedding[:, component_count:] = self.eigenvectors[:, : k - component_count]
        embedding /= np.linalg.norm(embedding, axis=1, keepdims=True)
        return fit_kmeans(embedding, np.ones(n), k, run, n_starts).labels

    def _merge_components(self, k: int, run: RunContext) -> Labels:
        """Return the labels (n,) after merging the components by single linkage until k remain."""
        index = KDTreeIndex(MetricSpace(self.points), run)
        components = self.component_labels[index.rows].astype(np.int64)
        first, second, lengths = connect_components(index, components.copy(), run).sort_by_length()
        tree = Edges(components[first], components[second], lengths).to_tree()
        return tree.cut(k)[self.component_labels].astype(np.int32)


def compute_spectrum(
    points: Floats, graph: sparse.csr_array, max_k: int | None, run: RunContext
) -> Spectrum:
    """Return the eigenpairs of `graph` (n, n) for k up to `max_k`, or else for `estimate_k`."""
    n = len(points)
    if n == 1:
        return Spectrum(points, np.zeros(1, np.int32), np.ones(1), np.zeros(0), np.zeros((1, 0)), 1)
    component_count, components = connected_components(graph, directed=False)
    count = DEFAULT_EIGENPAIR_COUNT if max_k is None else max(max_k + 1 - component_count, 1)
    degrees = graph.sum(axis=1)
    scaling = sparse.diags_array(degrees**-0.5)
    affinity = sparse.csr_array(scaling @ graph @ scaling)

    eigenpairs: list[tuple[float, Ints, Floats]] = []
    for component in range(component_count):
        run.report_progress("fitting", component, component_count)
        nodes = np.flatnonzero(components == component)
        rng = run.make_rng("part", component)
        values, vectors = _compute_lowest_eigenpairs(affinity[nodes][:, nodes], count + 1, rng)
        eigenpairs += [(values[i], nodes, vectors[:, i]) for i in np.argsort(values)[1:]]
    eigenpairs = sorted(eigenpairs, key=lambda pair: pair[0])[:count]
    eigenvectors = np.zeros((n, len(eigenpairs)))
    for column, (_, nodes, vector) in enumerate(eigenpairs):
        eigenvectors[nodes, column] = vector
    return Spectrum(
        points,
        components.astype(np.int32),
        degree_fractions=degrees / np.bincount(components, degrees)[components],
        nonzero_eigenvalues=np.maximum([pair[0] for pair in eigenpairs], 0),
        eigenvectors=eigenvectors,
        zero_tolerance=NEGLIGIBLE_CUT_WEIGHT / graph.nnz,
    )


def _compute_lowest_eigenpairs(
    affinity: sparse.csr_array, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the lowest eigenvalues (count,) and eigenvectors (n, count) of I − `affinity` (n, n).

    Lanczos iteration converges slowly on a graph of low bandwidth, but such a graph is cheap to
    factorise, so it is solved in shift-invert mode.
    """
    n = affinity.shape[0]
    if n <= max(MAX_DENSE_SOLVER_NODES, 5 * count):
        return eigh(np.eye(n) - affinity.toarray(), subset_by_index=(0, min(count, n) - 1))
    initial_vector = rng.random(n)
    if _compute_mean_bandwidth(affinity) > MAX_RELATIVE_BANDWIDTH * n:
        try:
            values, vectors = eigsh(
                affinity,
                count,
                which="LA",
                v0=initial_vector,
                ncv=min(n, 2 * count + 20),
                tol=1e-9,
                maxiter=300,
            )
        except ArpackError:
            pass
        else:
            return 1 - values, vectors
    shifted = sparse.csc_array((1 + SPECTRAL_SHIFT) * sparse.eye_array(n) - affinity)
    factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    inverse = LinearOperator((n, n), factors.solve, dtype=float)
    values, vectors = eigsh(inverse, count, v0=initial_vector, tol=1e-9)
    return 1 / values - SPECTRAL_SHIFT, vectors


def _compute_mean_bandwidth(graph: sparse.csr_array) -> float:
    """Return the mean row bandwidth of `graph` in reverse Cuthill-McKee order."""
    positions = np.argsort(reverse_cuthill_mckee(graph, symmetric_mode=True))
    first_neighbours = np.minimum.reduceat(positions[graph.indices], graph.indptr[:-1])
    return float((positions - first_neighbours).mean())
