"""`POST /models/{name}/batch-predict`, with a model whose labels have a gap."""

import io
import json

import numpy as np
import polars as pl
import pytest

from tests.models.support import fit_groups, make_groups, predict_records, publish_job
from tests.stack import assert_problem, suspend_processes
from tests.support import encode_as_csv

PATH = "/models/batch/batch-predict"
ROWS = make_groups({"far": 40, "a": 30, "c": 20}, seed=7)
LABELS = {"a": 0, "c": 2, "far": 3}


def run_batch(client, rows, query="", **fields):
    body = {"dataset": client.upload(rows.to_dict())} | fields
    job = client.request_json("POST", f"{PATH}?wait=55{query}", json=body)
    assert job["status"] == "succeeded", job["error"]
    return job


def read_csv(client, job, name):
    return pl.read_csv(client.get(f"/jobs/{job['id']}/{name}").content)


def compare_jobs(client, a, b):
    sides = {"a": {"job": a["id"]}, "b": {"job": b["id"]}}
    return client.request_json("POST", "/comparisons", json=sides)


@pytest.fixture(scope="module")
def first_job(client):
    """The job of version 1. In version 2, cluster 1 is gone and cluster 3 is new."""
    job = fit_groups(client, {"a": 90, "b": 60, "c": 30})
    client.patch(job["links"]["self"], json={"cluster_names": {"0": "Loyal", "2": "=Rare"}})
    publish_job(client, "batch", job)
    method = {"name": "gmm", "k": 3}
    publish_job(client, "batch", fit_groups(client, {"far": 80, "a": 60, "c": 40}, 1, method))
    return job


@pytest.fixture(scope="module")
def batch(client, first_job):
    return run_batch(client, ROWS, "&include=labels", metadata={"day": "monday"})


def test_job_has_the_labels_and_names_of_the_model(client, batch):
    result, expected = batch["result"], [LABELS[group] for group in ROWS["group"]]
    assert result["labels"] == client.get_labels(batch) == expected
    assert predict_records(client, "/models/batch", ROWS.to_dicts())["labels"] == expected
    assert (result["cluster_labels"], result["sizes"]) == ([0, 2, 3], [30, 20, 40])
    assert (result["fitted_labels"], result["warnings"]) == ([1, 2, 0], [])
    assert (batch["model"]["name"], batch["model"]["version"]) == ("batch", 2)
    assert batch["cluster_names"] == {"0": "Loyal", "2": "=Rare"}
    shares = result["drift"]["shares"]["clusters"]
    assert [each["fitted_share"] for each in shares] == pytest.approx([3 / 9, 2 / 9, 4 / 9])
    listed = client.request_json("GET", "/jobs?metadata=day:monday")["items"]
    assert [job["id"] for job in listed] == [batch["id"]]


def test_exports_have_ids_labels_and_names(client, batch):
    labels = read_csv(client, batch, "labels.csv")
    assert labels.columns == ["customer", "label", "outlier_score", "cluster_name"]
    assert labels["customer"].equals(ROWS["customer"])
    expected = {0: "Loyal", 2: "'=Rare", 3: None}
    for name, label in [("labels", "label"), ("centres", "label"), ("profile", "cluster")]:
        table = read_csv(client, batch, f"{name}.csv")
        assert dict(table.select(label, "cluster_name").iter_rows()) == expected
    probabilities = read_csv(client, batch, "probabilities.csv")
    assert probabilities["cluster_3"].round().to_list() == [1] * 40 + [0] * 50
    assert probabilities["uncertainty"].max() < 0.01


def test_profile_rules_and_report_describe_the_new_rows(client, batch):
    path = batch["links"]["self"]
    clusters = client.request_json("GET", f"{path}/profile")["clusters"]
    actual = [(each["label"], each["name"], each["size"]) for each in clusters]
    assert actual == [(0, "Loyal", 30), (2, "=Rare", 20), (3, None, 40)]
    assert clusters[2]["typical"][0]["id"] in ROWS["customer"][:40]
    rules = client.request_json("GET", f"{path}/rules")["rules"]
    assert {rule["label"] for rule in rules} == {0, 2, 3}
    assert "2: =Rare" in client.get(f"{path}/report").text


def test_names_are_patched_by_label(client, first_job):
    path = run_batch(client, ROWS)["links"]["self"]
    assert client.patch(path, json={"cluster_names": {"3": "New"}}).is_success
    detail = assert_problem(client.patch(path, json={"cluster_names": {"1": "Gone"}}), 422)
    assert "labels are 0, 2, 3" in detail


def test_wrong_unit_is_named_in_an_uploaded_file(client, first_job):
    file = encode_as_csv(ROWS.with_columns(pl.col("x") * 100).rename({"customer": "key"}).to_dict())
    form = {"files": {"file": file}, "data": {"spec": json.dumps({"id_column": "key"})}}
    job = client.request_json("POST", f"{PATH}/upload?wait=55", **form)
    [warning] = [each for each in job["result"]["warnings"] if each["code"] == "drift"]
    assert "In 'x'" in warning["message"]
    assert "In 'y'" not in warning["message"]
    assert read_csv(client, job, "labels.csv").columns[0] == "key"
    client.delete(job["links"]["self"])
    assert client.get(f"/datasets/{job['spec']['dataset']['id']}").status_code == 404


def test_comparison_within_one_model_lists_those_who_changed_segment(client, first_job):
    before = make_groups({"a": 10, "c": 10}, seed=3)
    swapped = [*range(10, 16), *range(6, 10), *range(6), *range(16, 20)]
    after = before.select("customer").hstack(before[swapped].select("x", "y"))
    comparison = compare_jobs(
        client, run_batch(client, before, "&version=1"), run_batch(client, after)
    )
    assert comparison["label_matching"] == "identity"
    expected = before["customer"][[*range(6), *range(10, 16)]]
    assert [move["id"] for move in comparison["moved"]] == expected.to_list()
    assert (comparison["moved"][0]["a"], comparison["moved"][0]["b"]) == ("0", "2")


def test_published_job_shares_labels_only_with_a_version_that_kept_them(client, first_job):
    rows = make_groups({"a": 90, "b": 60, "c": 30})
    for version, expected in [(1, "identity"), (2, "optimal")]:
        job = run_batch(client, rows, f"&version={version}")
        assert compare_jobs(client, first_job, job)["label_matching"] == expected


def test_bad_requests_are_rejected_at_submission(client, batch):
    body = {"dataset": {"records": [{"x": 1, "Y": 2}]}}
    assert "Did you mean 'Y'" in assert_problem(client.post(PATH, json=body), 422, "missing_column")
    assert_problem(client.post(f"{PATH}?version=9", json=body), 404, "model_not_found")
    path = batch["links"]["self"]
    for response in (
        client.post(f"{path}/select", json={"k": 2}),
        client.post(f"{path}/predict", json=body),
        client.put("/models/other", json={"job": batch["id"]}),
        client.get(f"{path}/path"),
    ):
        assert "batch prediction" in assert_problem(response, 409, "not_applicable")


def test_idempotency_key_returns_the_same_job(client, first_job):
    options = {"json": {"dataset": {"records": ROWS[:3].to_dicts()}}}
    options["headers"] = {"idempotency-key": "batch-1"}
    assert len({client.request_json("POST", PATH, **options)["id"] for _ in range(2)}) == 1
    assert_problem(client.post(f"{PATH}?version=1", **options), 409, "idempotency_conflict")


def test_queued_job_holds_its_model_and_a_finished_one_outlives_it(stack, client, first_job):
    publish_job(client, "held", first_job)
    quick_worker = stack.find_process("quick")
    with suspend_processes([quick_worker, *quick_worker.children()]):
        body = {"dataset": {"records": ROWS.to_dicts()}}
        job = client.request_json("POST", "/models/held/batch-predict", json=body)
        assert_problem(client.delete("/models/held"), 409, "model_in_use")
    assert client.wait(job)["status"] == "succeeded"
    assert client.delete("/models/held").status_code == 204
    assert "Loyal" in client.get(f"/jobs/{job['id']}/plots/scatter.svg").text


def test_absent_column_gives_the_same_problem_for_one_row_and_for_a_batch(client, first_job):
    name = client.request_json("GET", "/models/batch")["columns"][0]["name"]
    body = {"dataset": {"records": ROWS.rename({name: name.upper()}).to_dicts()}}
    batch_detail, direct_detail = (
        assert_problem(client.post(path, json=body), 422, "missing_column")
        for path in (PATH, "/models/batch/predict")
    )
    assert batch_detail == direct_detail
    assert batch_detail.endswith(f"Did you mean {name.upper()!r}?")


def test_stored_vectors_are_read_at_an_unaligned_offset(client):
    """The source text of the ids, which has any length, precedes the vectors in the object."""
    groups = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 16)) + 9 * groups[:, None]
    records = [{"id": f"{row}.10", "embedding": X[row].tolist()} for row in range(200)]
    file = io.BytesIO()
    pl.DataFrame(records).write_ndjson(file)
    dataset = {"id": client.request_json("POST", "/datasets", content=file.getvalue())["id"]}
    job = client.run(dataset, {"columns": {"id": "id"}, "method": {"name": "kmeans", "k": 2}})
    publish_job(client, "vectors", job)
    body = {"dataset": dataset}
    batch = client.request_json("POST", "/models/vectors/batch-predict?wait=55", json=body)
    assert client.get_labels(batch) == groups.tolist()
