"""Peers of k-means and its relatives."""


def fit_sklearn_kmeans(X, k, starts):
    from sklearn.cluster import KMeans

    return {"labels": KMeans(k, n_init=starts).fit(X).labels_}


def fit_faiss_kmeans(X, k, starts):
    """It trains on at most 256 rows a centre, for 25 passes."""
    import faiss

    X = X.astype("float32")
    model = faiss.Kmeans(X.shape[1], k, nredo=starts, min_points_per_centroid=1)
    model.train(X)
    return {"labels": model.assign(X)[1]}


def fit_sklearn_minibatch(X, k, starts):
    from sklearn.cluster import MiniBatchKMeans

    return {"labels": MiniBatchKMeans(k, n_init=starts).fit(X).labels_}


def fit_constrained_kmeans(X, k, min_size, max_size):
    from k_means_constrained import KMeansConstrained

    return {"labels": KMeansConstrained(k, min_size, max_size, n_init=1).fit(X).labels_}


def fit_kmodes_prototypes(X, k, numeric, mismatch):
    from kmodes.kprototypes import KPrototypes

    model = KPrototypes(k, gamma=mismatch, n_init=10)
    return {"cost": model.fit(X, categorical=list(range(numeric, X.shape[1]))).cost_}


def fit_skfuzzy_cmeans(X, k):
    from skfuzzy.cluster import cmeans

    return {"cost": cmeans(X.T, k, 2, error=0.005, maxiter=1000)[4][-1]}


def fit_sklearn_biclusters(X, k, column_k):
    from sklearn.cluster import SpectralBiclustering

    return {"labels": SpectralBiclustering((k, column_k)).fit(X).row_labels_}


def fit_sklearn_spectral(X, k):
    from sklearn.cluster import SpectralClustering

    return {"labels": SpectralClustering(k, affinity="nearest_neighbors", n_jobs=-1).fit_predict(X)}
