"""scikit-learn's `predict` behind a bare FastAPI route: `python -m ... SOCKET_FD METHOD ROWS.npz`.

`/def` runs in a thread, and `/async-def` on the event loop. Neither authorises, logs or scales.
"""

import socket
import sys
from typing import Any

import numpy as np
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier


class Records(BaseModel):
    records: list[dict[str, Any]]


class PredictRequest(BaseModel):
    dataset: Records


def fit_estimator(method: str, X: np.ndarray, labels: np.ndarray) -> Any:
    k = labels.max() + 1
    if method == "hdbscan":  # scikit-learn's HDBSCAN has no predict.
        return KNeighborsClassifier(1).fit(X, labels)
    if method == "kmeans":
        return KMeans(k, n_init=1).fit(X)
    return GaussianMixture(k, covariance_type="full" if X.shape[1] < 64 else "diag").fit(X)


def serve_route(listener: socket.socket, estimator: Any, dtype: np.dtype) -> None:
    app = FastAPI()

    @app.post("/def")
    def predict(request: PredictRequest) -> dict[str, list[int]]:
        records = request.dataset.records
        X = np.array([list(record.values()) for record in records], dtype)
        return {"labels": estimator.predict(X.reshape(len(records), -1)).tolist()}

    @app.post("/async-def")
    async def predict_on_event_loop(request: PredictRequest) -> dict[str, list[int]]:
        return predict(request)

    config = uvicorn.Config(app, log_config=None, access_log=False, server_header=False, ws="none")
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    rows = np.load(sys.argv[3])
    fitted = fit_estimator(sys.argv[2], rows["X"], rows["labels"])
    serve_route(socket.socket(fileno=int(sys.argv[1])), fitted, rows["X"].dtype)
