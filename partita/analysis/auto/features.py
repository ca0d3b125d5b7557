"""The ranker's inputs: each proposal's measures, and how it compares with the other proposals."""

from dataclasses import dataclass

import numpy as np

from partita.algorithms.kernel import compact_kernel
from partita.analysis.auto.geometry import Geometry
from partita.analysis.auto.marginals import bin_columns
from partita.analysis.auto.measures import measure_columns, measure_geometry, measure_sizes
from partita.analysis.auto.mixture_evidence import describe_mixture_evidence
from partita.analysis.auto.proposals import MIXTURE_METHODS, Proposal
from partita.analysis.auto.sample import Sample
from partita.analysis.auto.views import MAX_SPATIAL_COLUMNS
from partita.arrays import Floats, Ints, Labels

type Features = dict[str, Floats]  # Each has one value per proposal.

AGREEMENT_ROWS = 600
MAX_BINNED_COLUMNS = 40
# Measures with no absolute scale. The ranker sees their distance from the best proposal's.
RELATIVE_MEASURES = (
    "spherical_likelihood", "tied_likelihood", "full_likelihood", "calinski_harabasz",
    "shared_information",
)  # fmt: skip
# Measures that are also compared with the best proposal's, and with the best at the next k.
COMPARED_MEASURES = (
    "silhouette",
    "max_conductance",
    "min_separation",
    "min_axis_score",
    "min_depth",
    "gap_ratio",
)
METHOD_GROUPS = {
    "is_mixture": MIXTURE_METHODS,
    "is_kmeans": ("kmeans",),
    "is_spectral": ("spectral",),
    "is_ward": ("hierarchical",),
}


@dataclass(frozen=True)
class ProposalComparison:
    features: Features
    agreements: Floats  # (p, p): the adjusted Rand index of each pair of proposals.


def compare_proposals(
    sample: Sample, geometries: list[Geometry], proposals: list[Proposal]
) -> ProposalComparison:
    """Measure `proposals` in each of `geometries`. Equal partitions are measured once."""
    indices: dict[bytes, int] = {}
    inverse = np.array([indices.setdefault(_encode_partition(p), len(indices)) for p in proposals])
    unique = [proposals[index] for index in np.unique(inverse, return_index=True)[1]]
    columns = sample.get_column_indices(sample.columns.numbers + sample.columns.categories)
    codes = bin_columns(sample.table, columns[:: -(-len(columns) // MAX_BINNED_COLUMNS)])

    def measure_proposal(proposal: Proposal) -> dict[str, float]:
        labels, k = proposal.labels, proposal.k
        by_view = [measure_geometry(labels, k, geometry) for geometry in geometries]
        means = {name: sum(each[name] for each in by_view) / len(by_view) for name in by_view[0]}
        return means | measure_sizes(labels, k) | measure_columns(labels, k, codes)

    sample.run.report_progress("measuring", 0, 1)
    rows = []
    for proposal in unique:
        sample.run.raise_if_cancelled()
        rows.append(measure_proposal(proposal))
    features = {name: np.array([row[name] for row in rows])[inverse] for name in rows[0]}
    heads = np.array([proposal.labels[:AGREEMENT_ROWS] for proposal in unique])
    agreements = _compute_agreements(heads, np.array([p.k for p in unique]))[inverse][:, inverse]
    features |= _compare_measures(features, np.array([proposal.k for proposal in proposals]))
    features |= _describe_methods(sample, proposals) | _describe_agreements(proposals, agreements)
    features |= describe_mixture_evidence(proposals, agreements)
    context = {
        "log_row_count": np.log(sample.n),
        "log_column_count": np.log(len(columns)),
        "log_dimension": np.log(geometries[0].dimension),
        "is_spatial": len(columns) <= MAX_SPATIAL_COLUMNS,
        "category_fraction": len(sample.columns.categories) / len(columns),
    }
    features |= {name: np.full(len(proposals), float(value)) for name, value in context.items()}
    return ProposalComparison(features, agreements)


def _encode_partition(proposal: Proposal) -> bytes:
    """Return bytes that are equal for partitions that differ only in their numbering."""
    first_rows = np.empty(proposal.k, np.int32)
    first_rows[proposal.labels[::-1]] = np.arange(len(proposal.labels))[::-1]
    return first_rows[proposal.labels].tobytes()


def _compare_measures(features: Features, ks: Ints) -> Features:
    unique_ks, k_indices = np.unique(ks, return_inverse=True)
    compared = {}
    for name in (*RELATIVE_MEASURES, *COMPARED_MEASURES):
        values = -features[name] if name == "max_conductance" else features[name]
        if name in RELATIVE_MEASURES:
            values = (values - values.max()) / max(values.max() - np.median(values), 0.02)
            compared[name] = values = np.arcsinh(2 * values)
        else:
            compared[f"{name}_below_best"] = values - values.max()
        best_by_k = np.array([values[ks == k].max() for k in unique_ks])
        compared[f"{name}_below_best_at_k"] = values - best_by_k[k_indices]
        compared[f"{name}_above_next_k"] = -np.diff(best_by_k, append=best_by_k[-1])[k_indices]
    return compared


def _describe_methods(sample: Sample, proposals: list[Proposal]) -> Features:
    names = np.array([proposal.trial.method_name for proposal in proposals])
    features = {name: np.isin(names, group).astype(float) for name, group in METHOD_GROUPS.items()}
    column_count = len(sample.columns.numbers) + len(sample.columns.categories)
    rows = []
    for proposal in proposals:
        trial, model = proposal.trial, proposal.candidate.model or ""
        assert trial.search is not None
        bic_deficit = 0.0
        if "bic" in proposal.candidate.scores:
            fitted = [each for each in trial.search.candidates if not each.reason]
            best_bic = max(each.scores.get("bic", -np.inf) for each in fitted)
            bic_deficit = (best_bic - proposal.candidate.scores["bic"]) / sample.n
        rows.append(
            {
                "bic_deficit": np.log1p(20 * bic_deficit),
                "has_covariances": len(model) == 3 and model[2] != "I",
                "has_varying_volume": model.startswith("V"),
                "is_measured_view": trial.view.is_measured,
                "column_fraction": trial.plan.shape.d / column_count,
            }
        )
    return features | {name: np.array([row[name] for row in rows], float) for name in rows[0]}


def _describe_agreements(proposals: list[Proposal], agreements: Floats) -> Features:
    """Compare each proposal with the closest proposal of every other method."""
    names = np.array([proposal.trial.method_name for proposal in proposals])
    ks = np.array([proposal.k for proposal in proposals])
    same_k_agreements = agreements * (ks[:, None] == ks)
    methods = np.unique(names)
    is_other = names[:, None] != methods
    best, best_at_k = (
        np.column_stack([matrix[:, names == method].max(axis=1) for method in methods]) * is_other
        for matrix in (agreements, same_k_agreements)
    )
    other_count = max(len(methods) - 1, 1)
    return {
        "mean_agreement": best.sum(axis=1) / other_count,
        "mean_agreement_at_k": best_at_k.sum(axis=1) / other_count,
        "max_agreement_at_k": best_at_k.max(axis=1),
        "centrality": agreements.mean(axis=1),
    }


def _compute_agreements(labels: Labels, ks: Ints) -> Floats:
    """Return the adjusted Rand index (p, p) of each pair of rows of `labels` (p, n)."""
    count, n = labels.shape
    shared_pairs = np.zeros((count, count))  # Pairs of rows that both partitions keep together.
    _count_shared_pairs(labels, ks, np.empty(ks.max() ** 2, np.int32), shared_pairs)
    own_pairs = shared_pairs.diagonal()
    expected = np.outer(own_pairs, own_pairs) / (n * (n - 1) / 2)
    spans = np.add.outer(own_pairs, own_pairs) / 2 - expected
    agreements = np.ones((count, count))
    np.divide(shared_pairs - expected, spans, out=agreements, where=spans > 0)
    return agreements


@compact_kernel
def _count_shared_pairs(labels: Labels, ks: Ints, cells: Labels, shared_pairs: Floats) -> None:
    """Fill `shared_pairs` (p, p) for `labels` (p, n). `cells` (max(ks)²,) is a scratch buffer."""
    count, n = labels.shape
    for a in range(count):
        for b in range(a + 1):
            for cell in range(ks[a] * ks[b]):
                cells[cell] = 0
            pair_count = 0
            for row in range(n):
                cell = labels[a, row] * ks[b] + labels[b, row]
                pair_count += cells[cell]
                cells[cell] += 1
            shared_pairs[a, b] = shared_pairs[b, a] = pair_count
