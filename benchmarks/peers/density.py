"""Peers of the geometric trees and of the density methods."""


def fit_fastcluster_vector(X, linkage):
    import fastcluster

    return {"heights": fastcluster.linkage_vector(X, linkage)[:, 2]}


def fit_quitefastmst_tree(X, min_points=1):
    """Only the spanning tree: it neither builds the merge tree nor chooses clusters."""
    import quitefastmst

    return {"heights": quitefastmst.mst_euclid(X, M=min_points - 1)[0]}


def fit_fast_hdbscan_labels(X, size, min_points):
    from fast_hdbscan import HDBSCAN

    # Its count leaves the row itself out.
    return {"labels": HDBSCAN(min_cluster_size=size, min_samples=min_points - 1).fit(X).labels_}


def fit_sklearn_dbscan(X, eps):
    from sklearn.cluster import DBSCAN

    return {"labels": DBSCAN(eps, n_jobs=-1).fit(X).labels_}
