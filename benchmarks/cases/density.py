"""Trees that are built in a spatial index, and the density methods."""

from benchmarks import data, fits
from benchmarks.case import Case
from benchmarks.peer import Peer


def make_groups(n, d):
    return data.make_overlapping(n, d, k=8)


def make_tree_case(linkage, large, small=None, **options):
    peer = Peer("fastcluster", "density.py:fit_fastcluster_vector", linkage=linkage)
    if linkage == "single":
        peer = Peer("quitefastmst", "density.py:fit_quitefastmst_tree")
    return Case(
        f"{linkage} linkage",
        method={"name": "hierarchical", "linkage": linkage, "k": 8},
        small=small,
        large=large,
        peers=[peer],
        fit=fits.require_same_tree(),
        **options,
    )


def make_hdbscan_case(name, peer, fit, **options):
    method = {"name": "hdbscan", "min_cluster_size": 200, "min_points": 10}
    return Case(name, method=method, peers=[peer], fit=fit, **options)


def make_dbscan_case(eps, **sizes):
    return Case(
        f"DBSCAN, eps={eps}",
        method={"name": "dbscan", "eps": eps},
        peers=[
            Peer("scikit-learn", "density.py:fit_sklearn_dbscan", eps=eps),
            Peer("R dbscan", "density.R:fit_r_dbscan", eps=eps),
        ],
        fit=fits.require_same_labels(
            0.99
        ),  # A border row within eps of two clusters may join either.
        **sizes,
    )


SPANNING_TREE = Peer("quitefastmst", "density.py:fit_quitefastmst_tree", min_points=10)
# In 3 columns, a job over HTTP also writes a result of 13 to 21 MB.
SPANNING_TARGETS = {"target": 1, "library_target": 2}

CASES = [
    make_tree_case(
        "ward", make_groups(100_000, 3), make_groups(3000, 3), target=100, headline=True
    ),
    make_tree_case("ward", make_groups(45_000, 10), target=15, headline=True),
    make_tree_case("ward", data.make_uniform(10_000, 50)),
    make_tree_case("ward", data.make_duplicates(30_000, 3, k=8)),
    make_tree_case("centroid", make_groups(30_000, 3), make_groups(3000, 3)),
    make_tree_case("median", make_groups(20_000, 10), make_groups(3000, 10)),
    make_tree_case(
        "single", make_groups(200_000, 3), make_groups(5000, 3), **SPANNING_TARGETS, headline=True
    ),
    make_tree_case("single", make_groups(45_000, 10)),
    make_tree_case("single", data.make_uniform(15_000, 50)),
    make_hdbscan_case(
        "HDBSCAN's tree",
        SPANNING_TREE,
        fits.require_same_tree(),
        large=make_groups(200_000, 3),
        **SPANNING_TARGETS,
        headline=True,
    ),
    make_hdbscan_case(
        "HDBSCAN's tree", SPANNING_TREE, fits.require_same_tree(), large=make_groups(15_000, 50)
    ),
    make_hdbscan_case(
        "HDBSCAN",
        Peer("fast_hdbscan", "density.py:fit_fast_hdbscan_labels", size=200, min_points=10),
        fits.require_same_labels(0.99),
        small=make_groups(5000, 3),
        large=make_groups(200_000, 3),
        headline=True,
    ),
    make_dbscan_case(0.3, small=make_groups(5000, 3), large=make_groups(200_000, 3)),
    make_dbscan_case(8, large=make_groups(15_000, 50)),
    Case("DBSCAN, eps suggested", method={"name": "dbscan"}, large=make_groups(200_000, 3)),
    Case(
        "modal",
        method={"name": "modal"},
        small=data.make_overlapping(400, 3, k=4),
        large=data.make_overlapping(2000, 3, k=4),
        peers=[Peer("R pdfCluster", "density.R:fit_pdfcluster")],
        fit=fits.compare_ari(),
    ),
    *(
        Case(
            f"density linkage, {density}",
            method={"name": "density_linkage", "density": density},
            small=make_groups(3000, 3),
            large=make_groups(50_000, 3),
        )
        for density in ("knn", "uniform", "wong")
    ),
    *(
        Case(
            name.capitalize(),
            method={"name": name, "k": 8},
            small=make_groups(5000, 3),
            large=make_groups(200_000, 3),
        )
        for name in ("genie", "lumbermark")
    ),
]
