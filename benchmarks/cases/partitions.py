"""k-means and its relatives."""

import numpy as np

from benchmarks import data, fits
from benchmarks.case import Case
from benchmarks.peer import Peer


def make_kmeans_case(name, k, small, large, libraries=("scikit-learn",), **options):
    functions = {"scikit-learn": "fit_sklearn_kmeans", "faiss": "fit_faiss_kmeans"}
    return Case(
        f"k-means, {name}k={k}, 10 starts",
        method={"name": "kmeans", "k": k, "n_starts": 10},
        small=small,
        large=large,
        peers=[
            Peer(each, f"partitions.py:{functions[each]}", k=k, starts=10) for each in libraries
        ],
        fit=fits.compare_within_ss(),
        **options,
    )


def make_classic_case(algorithm, name_in_r):
    """Each side runs ten random starts to their end, so the fits differ by chance."""
    return Case(
        f"k-means, {algorithm}, k=8, 10 starts",
        method={"name": "kmeans", "k": 8, "algorithm": algorithm},
        small=data.make_overlapping(5000, 12, k=8),
        large=data.make_overlapping(100_000, 12, k=8),
        peers=[Peer("R kmeans", "partitions.R:fit_classic", k=8, algorithm=name_in_r)],
        fit=fits.compare_within_ss(1e-4),
    )


def make_checkerboard(n, d, k, column_k):
    def generate(rng):
        rows, columns = rng.integers(k, size=n), rng.integers(column_k, size=d)
        X = rng.normal(size=(k, column_k))[rows][:, columns] + 2 * rng.normal(size=(n, d))
        return data.BenchmarkTable(data.build_numeric_frame(X), rows)

    return data.TableGenerator(f"{data.format_shape(n, d)} checkerboard", generate)


def make_rings(n):
    def generate(rng):
        groups, angles = rng.integers(3, size=n), rng.uniform(0, 2 * np.pi, n)
        X = (1 + groups[:, None]) * np.column_stack([np.cos(angles), np.sin(angles)])
        return data.BenchmarkTable(
            data.build_numeric_frame(X + rng.normal(0, 0.08, (n, 2))), groups
        )

    return data.TableGenerator(f"{data.format_shape(n, 2)} rings", generate)


def compute_manhattan_cost(table, labels):
    clusters = (table.X[labels == label] for label in np.unique(labels))
    return sum(float(np.abs(rows - np.median(rows, axis=0)).sum()) for rows in clusters)


def compare_gaps(_, job, peer_result):
    """Each side draws its own null tables, so the gaps differ by chance."""
    gaps = [candidate["gap"] for candidate in job.result["path"]["candidates"]]
    error = np.max(np.abs(gaps - peer_result["gaps"]) / peer_result["errors"])
    return fits.Verdict(error <= 2, f"gaps within {error:.2f} standard errors")


CASES = [
    make_kmeans_case(
        "",
        15,
        data.make_overlapping(5000, 12, k=15),
        data.make_overlapping(400_000, 12, k=15),
        target=20,
        headline=True,
    ),
    make_kmeans_case(  # The peer converges in a few iterations.
        "separated, ",
        15,
        None,
        data.make_overlapping(400_000, 12, k=15, separation=12),
        target=20,
        headline=True,
    ),
    make_kmeans_case("noise, ", 15, None, data.make_uniform(400_000, 12), target=20),
    make_kmeans_case("duplicates, ", 15, None, data.make_duplicates(400_000, 12, k=15), target=20),
    make_kmeans_case(
        "colours, ", 16, data.sample_photograph(5000), data.sample_photograph(300_000)
    ),
    make_kmeans_case(
        "many columns, ",
        50,
        data.make_overlapping(3000, 128, k=50, separation=10),
        data.make_overlapping(50_000, 128, k=50, separation=10),
        libraries=("scikit-learn", "faiss"),
        headline=True,
    ),
    make_classic_case("hartigan_wong", "Hartigan-Wong"),
    make_classic_case("lloyd", "Lloyd"),
    make_classic_case("macqueen", "MacQueen"),
    Case(
        "k-means, minibatch, k=8, 10 starts",
        method={"name": "kmeans", "k": 8, "algorithm": "minibatch"},
        large=data.make_overlapping(400_000, 12, k=8),
        peers=[Peer("scikit-learn", "partitions.py:fit_sklearn_minibatch", k=8, starts=10)],
        fit=fits.compare_within_ss(),
    ),
    Case(
        "k-means, size limits, k=8",
        method={"name": "kmeans", "k": 8, "min_cluster_size": 115, "max_cluster_size": 135},
        small=data.make_overlapping(1000, 2, k=8),
        peers=[
            Peer(
                "k-means-constrained, one start",
                "partitions.py:fit_constrained_kmeans",
                k=8,
                min_size=115,
                max_size=135,
            )
        ],
        fit=fits.compare_within_ss(),
    ),
    Case(
        "k-means, size limits, k=50",  # The peer's default of 10 starts takes many minutes.
        method={"name": "kmeans", "k": 50, "min_cluster_size": 900, "max_cluster_size": 1100},
        large=data.make_overlapping(50_000, 2, k=50),
        peers=[
            Peer(
                "k-means-constrained, one start",
                "partitions.py:fit_constrained_kmeans",
                k=50,
                min_size=900,
                max_size=1100,
            )
        ],
        fit=fits.compare_within_ss(),
        target=10,
        headline=True,
    ),
    Case(
        "k-means, k 1-8 by gap, 10 starts",  # Above 2,000 rows we sample, and the peer does not.
        method={"name": "kmeans", "k": {"min": 1, "max": 8}, "criterion": "gap"},
        small=data.make_overlapping(150, 4, k=4),
        large=data.make_overlapping(2000, 4, k=4),
        peers=[Peer("R clusGap", "partitions.R:fit_gap", max_k=8)],
        fit=compare_gaps,
        target=10,
        headline=True,
    ),
    Case(
        "k-medoids, k=200",
        method={"name": "kmedoids", "k": 200},
        large=data.make_overlapping(11_000, 9, k=200),
        peers=[Peer("kmedoids", "distances.py:fit_fasterpam", k=200)],
        fit=fits.compare_score("cost", "lower", 1e-3),  # Both end at a seed's local optimum.
        headline=True,
    ),
    Case(
        "k-medians, k=6, 10 starts",
        method={"name": "kmedians", "k": 6},
        small=data.make_overlapping(1000, 8, k=6),
        large=data.make_overlapping(30_000, 8, k=6),
        peers=[Peer("R flexclust", "partitions.R:fit_medians", k=6)],
        fit=fits.compare_labels_by("cost", compute_manhattan_cost, "lower"),
    ),
    Case(
        "k-prototypes, k=5, 10 starts",
        method={"name": "kprototypes", "k": 5, "category_weight": 2},
        small=data.make_mixed(200, 5, 4, k=5),
        large=data.make_mixed(3000, 5, 4, k=5),
        peers=[Peer("kmodes", "partitions.py:fit_kmodes_prototypes", k=5, numeric=5, mismatch=2)],
        fit=fits.compare_score("cost", "lower"),
    ),
    Case(
        "fuzzy c-means, k=6",
        method={"name": "fuzzy", "k": 6, "fuzziness": 2},
        small=data.make_overlapping(3000, 5, k=6),
        large=data.make_overlapping(200_000, 5, k=6),
        peers=[
            Peer("R e1071, one start", "partitions.R:fit_fuzzy", k=6),
            Peer("scikit-fuzzy, one start", "partitions.py:fit_skfuzzy_cmeans", k=6),
        ],
        fit=fits.compare_score("cost", "lower"),
    ),
    Case(
        "block, 5 × 4",
        method={"name": "block", "k": 5, "column_k": 4},
        small=make_checkerboard(300, 60, 5, 4),
        large=make_checkerboard(20_000, 200, 5, 4),
        peers=[Peer("scikit-learn", "partitions.py:fit_sklearn_biclusters", k=5, column_k=4)],
        fit=fits.compare_ari(),
    ),
    Case(
        "spectral, k=3",
        method={"name": "spectral", "k": 3},
        small=make_rings(2000),
        large=make_rings(100_000),
        peers=[Peer("scikit-learn", "partitions.py:fit_sklearn_spectral", k=3)],
        fit=fits.compare_ari(),
    ),
    Case(
        "Condorcet",  # The peer is exact, and can take hours on a few dozen rows.
        method={"name": "condorcet"},
        small=data.make_categorical(13, 7, k=3, levels=3),
        peers=[Peer("R amap", "partitions.R:fit_condorcet")],
        fit=fits.compare_score("criterion", "higher"),
    ),
    Case(
        "Condorcet, no peer at this size",
        method={"name": "condorcet"},
        large=data.make_categorical(200_000, 12, k=5),
    ),
]
