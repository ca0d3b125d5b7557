"""Average linkage on distances that SciPy's `pdist` does not give."""

import numpy as np

EARTH_KILOMETRES = 6371.0


def fit_haversine_tree(X):
    from sklearn.metrics.pairwise import haversine_distances

    return {
        "heights": fit_precomputed_tree(haversine_distances(np.radians(X)))["heights"]
        * EARTH_KILOMETRES
    }


def fit_precomputed_tree(X):
    import fastcluster
    from scipy.spatial.distance import squareform

    distances = squareform(X[:, : len(X)], checks=False)  # The warm-up has only the first rows.
    return {"heights": fastcluster.linkage(distances, "average", preserve_input=False)[:, 2]}
