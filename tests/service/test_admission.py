"""The memory limit and the quota apply to predict and select, and to fits that do not fix k."""

import pytest

from tests.stack import Client, Stack, assert_problem, make_uniform_table

SECRET = "admission-secret-0123456789"
SINGLE_LINKAGE = {"name": "hierarchical", "linkage": "single"}


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    """A client of a stack that has 60 MB for a job beyond an idle worker's memory."""
    settings = {"api_keys": f"me:{SECRET}", "job_memory": "440MB", "max_bytes_per_key": "16MB"}
    with (
        Stack(tmp_path_factory.mktemp("admission"), **settings) as stack,
        Client(stack.url, headers={"x-api-key": SECRET}) as client,
    ):
        yield client


def test_predict_is_subject_to_memory_limit_and_quota(limited):
    spec = {"method": {"name": "kmeans", "k": 100, "n_starts": 1}}
    job = limited.run(limited.upload(make_uniform_table(300, 1)), spec)

    def predict(row_count):
        dataset = limited.upload(make_uniform_table(row_count, 1))
        return limited.post(job["links"]["predict"], json={"dataset": dataset})

    assert "batches" in assert_problem(predict(20_000), 422, "memory_limit")
    assert_problem(predict(8_800), 507, "quota_exceeded")
    assert len(predict(1_000).json()["distances"]) == 1_000


def test_number_of_clusters_is_subject_to_memory_limit(limited):
    dataset = limited.upload(make_uniform_table(2_000, 100))
    job = limited.run(dataset, {"method": SINGLE_LINKAGE | {"k": 2}})
    url = f"/jobs/{job['id']}/select"
    assert "2,000 clusters" in assert_problem(
        limited.post(url, json={"k": 2_000}), 422, "memory_limit"
    )
    for submitted in (
        limited.request_json("POST", url, json={"height": 0}),
        limited.submit(dataset, {"method": SINGLE_LINKAGE | {"height": 0}}),
    ):
        error = limited.wait(submitted)["error"]
        assert error["code"] == "memory_limit"
        assert "2,000 clusters" in error["detail"]
    assert limited.wait(limited.request_json("POST", url, json={"k": 50}))["result"]["k"] == 50
