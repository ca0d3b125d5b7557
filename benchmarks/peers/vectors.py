"""Peers on embeddings."""


def fit_evoc(X):
    from evoc import EVoC

    return {"labels": EVoC().fit_predict(X)}
