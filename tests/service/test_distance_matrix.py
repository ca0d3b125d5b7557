"""A distance matrix is stored as one block, and every route still reads it by column name."""

import numpy as np
import polars as pl
from scipy.spatial.distance import cdist

import partita

METHOD = {"name": "hierarchical", "metric": "precomputed", "k": 3}


def test_a_stored_matrix_is_fitted_cut_predicted_and_profiled(client):
    points = np.random.default_rng(0).normal(size=(67, 2))
    names = [f"p{index}" for index in range(len(points))]
    frame = pl.DataFrame(cdist(points, points), names).insert_column(0, pl.Series("name", names))
    content = frame.write_csv().encode()
    dataset = {"id": client.request_json("POST", "/datasets", content=content)["id"]}
    job = client.run(dataset, {"method": METHOD})
    path, labels = f"/jobs/{job['id']}", client.get_labels(job)
    assert labels == partita.cluster(frame, METHOD).labels.tolist()

    predictions = client.request_json("POST", f"{path}/predict", json={"dataset": dataset})
    assert (predictions["labels"], predictions["ids"]) == (labels, names)
    selected = client.wait(client.request_json("POST", f"{path}/select", json={"k": 2}))
    assert client.get_labels(selected) == partita.cluster(frame, METHOD, k=2).labels.tolist()
    assert len(client.request_json("GET", f"{path}/profile")["clusters"]) == 3
