"""Publish, refit, roll back, export and delete, over HTTP."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

import partita
from partita.schemas.methods import SPECS
from tests.models.support import fit_groups, get_centre_records, predict_records, publish_job
from tests.stack import assert_problem
from tests.support import CUSTOMERS

THREE_GROUPS = {"a": 300, "b": 200, "c": 100}


@pytest.fixture(scope="module")
def job(client):
    return fit_groups(client, THREE_GROUPS)


def test_refit_keeps_numbers_and_names_and_rollback_restores_the_version(client, tmp_path):
    first_job = fit_groups(client, THREE_GROUPS)
    names = {"cluster_names": {"0": "Loyal", "1": "Lapsed", "2": "New"}}
    client.request_json("PATCH", f"/jobs/{first_job['id']}", json=names)
    first = publish_job(client, "refit", first_job)
    assert (first["version"], first["cluster_changes"]) == (1, [])

    second_job = fit_groups(client, {"far": 400, "c": 250, "a": 50}, 1, {"name": "gmm", "k": 3})
    client.request_json(
        "PATCH", f"/jobs/{second_job['id']}", json={"cluster_names": {"1": "Young"}}
    )
    second = publish_job(client, "refit", second_job)
    assert [tuple(each.values())[:4] for each in second["clusters"]] == [
        (0, "Loyal", 2, 50),
        (2, "Young", 1, 250),
        (3, None, 0, 400),
    ]
    assert [tuple(change.values()) for change in second["cluster_changes"]] == [
        ("stayed", [0], [0]),
        ("stayed", [2], [2]),
        ("appeared", [], [3]),
        ("disappeared", [1], []),
    ]
    records = get_centre_records("a", "c", "far")
    reply = predict_records(client, "/models/refit", records)
    assert (reply["version"], reply["labels"], reply["cluster_labels"]) == (2, [0, 2, 3], [0, 2, 3])
    assert reply["cluster_names"] == ["Loyal", "Young", None]
    assert np.allclose(reply["probabilities"], np.eye(3))

    (tmp_path / "model").write_bytes(client.get("/models/refit/export").content)
    exported = partita.load_model(tmp_path / "model")
    offline = exported.predict(records)
    assert (offline.labels.tolist(), offline.cluster_names) == ([0, 2, 3], reply["cluster_names"])
    assert [cluster.model_dump() for cluster in exported.clusters] == second["clusters"]

    restored = client.request_json("PUT", "/models/refit", json={"version": 1})
    assert restored == first | {"versions": [1, 2]}
    assert predict_records(client, "/models/refit", records)["version"] == 1
    assert predict_records(client, "/models/refit", records, version=2) == reply
    body = {"dataset": client.upload({"x": [70], "y": [70]})}
    assert client.post("/models/refit/predict?version=2", json=body).json()["labels"] == [3]
    assert client.request_json("GET", "/models/refit?version=2") == second | {"current_version": 1}

    # Number 3 was used by the version that was rolled back.
    third = publish_job(client, "refit", fit_groups(client, THREE_GROUPS | {"d": 500}, 2))
    assert (third["version"], third["previous_version"]) == (3, 1)
    assert [cluster["label"] for cluster in third["clusters"]] == [0, 1, 2, 4]


def test_model_outlives_its_job_and_dataset(client):
    job = fit_groups(client, THREE_GROUPS, ttl=3600)
    client.delete(f"/datasets/{job['spec']['dataset']['id']}").raise_for_status()
    assert publish_job(client, "alone", job)["spec"]["ttl"] is None
    client.delete(f"/jobs/{job['id']}").raise_for_status()
    assert predict_records(client, "/models/alone", get_centre_records(*"cab"))["labels"] == [
        2,
        0,
        1,
    ]
    refit = publish_job(client, "alone", fit_groups(client, {"a": 50, "b": 100, "c": 200}, 1))
    assert [cluster["job_label"] for cluster in refit["clusters"]] == [2, 1, 0]


@pytest.mark.parametrize("name", [name for name, spec in SPECS.items() if spec.assignment_rule])
def test_every_path_gives_the_labels_of_the_batch(client, customers, tmp_path, name):
    job = client.run(customers, SPECS[name].example)
    publish_job(client, name, job)
    changes = publish_job(client, name, job)["cluster_changes"]
    assert {each["change"] for each in changes} == {"stayed"}
    batch = client.request_json("POST", job["links"]["predict"], json={"dataset": customers})
    stored = client.request_json("POST", f"/models/{name}/predict", json={"dataset": customers})
    assert stored == batch | {"version": 2}
    records = pl.read_csv(CUSTOMERS).to_dicts()
    assert predict_records(client, f"/models/{name}", records)["labels"] == batch["labels"]
    for index in range(0, len(records), 80):
        for path in (f"/models/{name}", f"/jobs/{job['id']}"):
            reply = predict_records(client, path, [records[index]])
            assert reply["labels"] == [batch["labels"][index]]
            assert reply["outlier_scores"][0] == pytest.approx(
                batch["outlier_scores"][index], abs=0.02
            )
    (tmp_path / "model").write_bytes(client.get(f"/models/{name}/export").content)
    assert (
        partita.load_model(tmp_path / "model").predict(CUSTOMERS).labels.tolist() == batch["labels"]
    )


def test_concurrent_publishes_give_distinct_versions(client, job):
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(lambda _: publish_job(client, "concurrent", job), range(4)))
    assert sorted(reply["version"] for reply in replies) == [1, 2, 3, 4]
    assert {reply["previous_version"] for reply in replies} == {None, 1, 2, 3}
    assert all([each["label"] for each in reply["clusters"]] == [0, 1, 2] for reply in replies)


def test_repeated_idempotency_key_publishes_once(client, job):
    headers = {"idempotency-key": "quarter-1"}
    with ThreadPoolExecutor(3) as threads:
        replies = threads.map(lambda _: publish_job(client, "once", job, headers=headers), range(3))
    assert [reply["versions"] for reply in replies] == [[1]] * 3
    response = client.put("/models/other", json={"job": job["id"]}, headers=headers)
    assert_problem(response, 409, "idempotency_conflict")


def test_deleted_version_and_model_are_gone_and_the_name_starts_again(client, job):
    for _ in range(2):
        publish_job(client, "deleted", job)
    body = {"dataset": {"records": get_centre_records("a")}}
    assert client.post("/models/deleted/predict?version=1", json=body).is_success
    assert_problem(client.delete("/models/deleted?version=2"), 409, "version_in_use")
    assert client.delete("/models/deleted?version=1").status_code == 204
    assert_problem(client.post("/models/deleted/predict?version=1", json=body), 404)
    assert_problem(client.put("/models/deleted", json={"version": 1}), 404, "model_not_found")
    assert client.request_json("GET", "/models/deleted")["versions"] == [2]

    assert client.delete("/models/deleted").status_code == 204
    for response in (
        client.get("/models/deleted"),
        client.get("/models/deleted/export"),
        client.delete("/models/deleted"),
        client.post("/models/deleted/predict", json=body),
    ):
        assert_problem(response, 404, "model_not_found")
    assert publish_job(client, "deleted", fit_groups(client, {"b": 90, "a": 10}))["version"] == 1
    assert client.post("/models/deleted/predict", json=body).json()["labels"] == [1]


def test_models_are_listed_newest_first_in_pages(client, job):
    for name in ("page-1", "page-2", "page-3", "page-1"):
        publish_job(client, name, job)
    page = client.request_json("GET", "/models?limit=2")
    assert [item["name"] for item in page["items"]] == ["page-3", "page-2"]
    item = client.request_json("GET", f"/models?cursor={page['next_cursor']}")["items"][0]
    assert (item["name"], item["version"], item["method"], item["k"]) == ("page-1", 2, "kmeans", 3)


def test_invalid_publish_is_rejected_and_creates_nothing(client, customers, job):
    by_columns = client.run(
        customers,
        {
            "columns": {"use": ["age", "income", "spend"]},
            "method": {"name": "hierarchical", "axis": "columns", "k": 2},
        },
    )
    for body, status, code in (
        ({}, 422, "invalid_request"),
        ({"job": job["id"], "version": 1}, 422, "invalid_request"),
        ({"job": "absent"}, 404, "job_not_found"),
        ({"job": by_columns["id"]}, 409, "not_applicable"),
        ({"version": 1}, 404, "model_not_found"),
    ):
        assert_problem(client.put("/models/invalid", json=body), status, code)
    assert_problem(client.get("/models/invalid"), 404)
    assert "name" in assert_problem(client.put("/models/a:b", json={"job": job["id"]}), 422)
