"""Properties that every method must satisfy over HTTP."""

import json

import numpy as np
import pytest

from partita.schemas.methods import SPECS
from partita_workers.resources import Job
from tests.stack import assert_problem
from tests.support import CUSTOMERS, run_job

every_method = pytest.mark.parametrize("name", SPECS)
METHODS_WITHOUT_K = ("condorcet", "dbscan", "modal")


@pytest.fixture(scope="module")
def example(client, customers):
    examples = {
        method["name"]: method["example"]
        for method in client.request_json("GET", "/methods")["items"]
    }
    jobs = {}

    def run_example(name):
        if name not in jobs:
            jobs[name] = client.run(customers, examples[name])
        return jobs[name]

    return run_example


@every_method
def test_labels_are_ordered_by_decreasing_size_and_sizes_sum_to_n(client, example, name):
    job = example(name)
    Job.model_validate(job)
    result, labels = job["result"], client.get_labels(job)
    assert result["sizes"] == [labels.count(label) for label in range(result["k"])]
    assert result["sizes"] == sorted(result["sizes"], reverse=True)
    assert sum(result["sizes"]) + result["noise"] == result["n"] == len(labels) - labels.count(None)


@every_method
def test_resolved_spec_gives_same_labels_on_one_thread(client, example, name):
    job = example(name)
    spec = {field: value for field, value in job["spec"].items() if field != "dataset"}
    assert run_job(CUSTOMERS, spec, threads=1).labels.tolist() == client.get_labels(job)


@every_method
def test_stored_model_predicts_fitted_labels(client, customers, example, name):
    job = example(name)
    response = client.post(f"/jobs/{job['id']}/predict", json={"dataset": customers})
    if SPECS[job["spec"]["method"]["name"]].assignment_rule is None:
        assert response.status_code == 409
    else:
        assert response.json()["labels"] == client.get_labels(job)


@every_method
def test_selected_candidate_is_restored_from_storage(client, example, name):
    job = example(name)
    path = job["result"]["path"]
    url = f"/jobs/{job['id']}/select"
    if name in METHODS_WITHOUT_K:
        assert_problem(client.post(url, json={"k": 2}), 422, "invalid_request")
        return
    (winner,) = ({"k": c["k"], "model": c["model"]} for c in path["candidates"] if c["selected"])
    selected_job = client.wait(client.request_json("POST", url, json=winner))
    assert client.get_labels(selected_job) == client.get_labels(job)


@every_method
def test_report_and_profile_are_generated(client, example, name):
    job = example(name)
    assert "<svg" in client.get(job["links"]["report"]).text.replace("image/svg", "<svg")
    assert (
        len(client.request_json("GET", job["links"]["profile"])["clusters"]) == job["result"]["k"]
    )


@every_method
def test_reserved_bytes_approximate_stored_result_size(stack, example, name):
    with stack.connect_redis() as redis:
        reserved_bytes, parts = redis.hmget(
            f"partita:job:{example(name)['id']}", "reserved", "parts"
        )
    sizes = json.loads(parts)
    stored_bytes = sum(size for part, size in sizes.items() if part not in ("search", "ids"))
    assert int(reserved_bytes) / 5 < stored_bytes < int(reserved_bytes) * 1.3 + 5000


@every_method
def test_stability_is_measured(client, customers, name):
    result = client.run(customers, SPECS[name].example | {"stability": {"draws": 2}})["result"]
    assert result["stability"]["draws"] == 2
    assert len(result["stability"]["clusters"]) == result["k"]


def make_edge_case_tables():
    rng = np.random.default_rng(5)
    blobs = rng.normal(size=(60, 2)) + np.repeat([[0, 0], [8, 8]], 30, axis=0)
    x, y = blobs.T
    incomplete = np.where(rng.random((60, 3)) < 0.4, np.nan, np.c_[blobs, x + rng.normal(size=60)])
    incomplete[:3] = np.nan
    points = rng.normal(size=(12, 2))
    return {
        "one row": blobs[:1],
        "two rows": blobs[[0, -1]],
        "three rows": blobs[[0, 1, -1]],
        "two distinct rows": np.tile(blobs[[0, -1]], (15, 1)),
        "all equal": np.full((20, 2), 3.5),
        "huge offset": blobs + 1.7e12,
        "tiny units": blobs * 1e-12,
        "squares overflow": blobs * 1e200,
        "squares underflow": blobs * 1e-200,
        "one extreme value": np.r_[blobs, [[1e15, 0]]],
        "constant column": np.c_[blobs, np.full(60, 0.1)],
        "collinear": np.c_[blobs, x + y],
        "discrete": rng.integers(3, size=(60, 4)).astype(float),
        "lattice of ties": np.mgrid[:7, :7].reshape(2, -1).T * 1.5,
        "deep chain": np.c_[1.02 ** np.arange(300.0), np.zeros(300) + np.arange(300) % 2 * 0.01],
        "zero row": np.r_[blobs, [[0, 0]]],
        "missing values and empty rows": incomplete,
        "no column in common": np.where(np.arange(120).reshape(60, 2) % 4 % 3 == 0, blobs, np.nan),
        "distance matrix": np.linalg.norm(points[:, None] - points, axis=2),
        "more columns than rows": rng.normal(size=(8, 40)),
        "a thousand categories": {
            f"x{j}": rng.choice(list("abc"), 40).tolist() for j in range(1000)
        },
        "mixed with rare levels": {"x0": x, "x1": y, "x2": ["a"] * 30 + ["b"] * 29 + ["c"]},
    }


@pytest.fixture(scope="module")
def edge_case_datasets(client):
    tables = make_edge_case_tables()
    datasets = {
        table_name: client.upload(table, header=True) for table_name, table in tables.items()
    }
    return {
        table_name: client.request_json("GET", f"/datasets/{each['id']}")
        for table_name, each in datasets.items()
    }


@every_method
def test_edge_case_tables_give_result_or_422(client, edge_case_datasets, name):
    failures = []
    for table_name, dataset in edge_case_datasets.items():
        has_k = "k" in SPECS[name].model_fields
        for options in [{}, {"k": 1}, {"k": 2}, {"k": min(dataset["rows"], 60)}][: 1 + 3 * has_k]:
            method = {"name": name} | options | ({"response": "x0"} if name == "regression" else {})
            response = client.post(
                "/jobs", json={"dataset": {"id": dataset["id"]}, "method": method}
            )
            job = (
                client.wait(response.json()) if response.is_success else {"error": response.json()}
            )
            if job["error"]:
                if job["error"]["status"] != 422:
                    failures.append((table_name, options, job["error"]["detail"]))
                continue
            try:  # NaN is sent as null, which the schema allows only where it means something.
                result = Job.model_validate(job).result
                assert sum(result.sizes) + result.noise == result.n
                assert client.get(job["links"]["profile"]).status_code == 200
            except (ValueError, AssertionError) as error:
                failures.append((table_name, options, str(error)[:300]))
    assert not failures


@pytest.mark.parametrize("name", [name for name in SPECS if name not in ("regression", "block")])
def test_partition_is_translation_invariant(client, edge_case_datasets, name):
    centred = client.upload(make_edge_case_tables()["huge offset"] - 1.7e12)
    method = {"name": name} | ({"k": 2} if "k" in SPECS[name].model_fields else {})
    spec = {"method": method, "columns": {"use": ["x0", "x1"]}}
    without_offset, with_offset = (
        client.post("/jobs", json=spec | {"dataset": {"id": dataset["id"]}})
        for dataset in (centred, edge_case_datasets["huge offset"])
    )
    assert without_offset.status_code == with_offset.status_code
    if without_offset.is_success:
        assert client.get_labels(client.wait(without_offset.json())) == client.get_labels(
            client.wait(with_offset.json())
        )
