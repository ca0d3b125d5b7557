"""Peers of the methods that work on distances."""


def fit_fastcluster_tree(X, linkage, metric="euclidean", **options):
    import fastcluster
    from scipy.spatial.distance import pdist

    distances = pdist(X, {"manhattan": "cityblock"}.get(metric, metric), **options)
    return {"heights": fastcluster.linkage(distances, linkage, preserve_input=False)[:, 2]}


def fit_fasterpam(X, k):
    import kmedoids
    from sklearn.metrics import pairwise_distances

    return {"cost": kmedoids.fasterpam(pairwise_distances(X), k).loss}


def fit_dtaidistance_tree(X, linkage):
    import fastcluster
    import numpy as np
    from dtaidistance import dtw

    distances = dtw.distance_matrix_fast(X, compact=True, use_pruning=True)
    return {"heights": fastcluster.linkage(np.asarray(distances), linkage)[:, 2]}


def fit_aeon_tree(X, linkage):
    import fastcluster
    import numpy as np
    from aeon.distances import dtw_pairwise_distance
    from scipy.spatial.distance import squareform

    distances = np.sqrt(squareform(dtw_pairwise_distance(X, n_jobs=-1)))
    return {"heights": fastcluster.linkage(distances, linkage)[:, 2]}
