"""Quotas and Redis's memory limit hold for uploads, id columns and results."""

import numpy as np
import pytest

from tests.faults.servers import run_redis
from tests.faults.support import (
    API_KEYS_SETTING,
    FAST_KMEANS,
    encode_as_npy,
    get_auth_headers,
    list_stored_files,
    make_two_group_table,
    suspend_process,
    upload_array,
)
from tests.stack import Client, Stack, assert_problem

QUOTA_BYTES = 3_000_000
ROW_COUNT = 5000
ID_SPEC = FAST_KMEANS | {"columns": {"id": "id", "use": ["x"]}}


@pytest.fixture(scope="module", params=["directory", "redis"])
def quota_stack(request, tmp_path_factory):
    """A stack with a small quota, which stores its tables in a directory or in Redis."""
    directory = tmp_path_factory.mktemp("quota")
    settings = {"api_keys": API_KEYS_SETTING, "max_bytes_per_key": QUOTA_BYTES}
    if request.param == "directory":
        with Stack(directory, **settings) as stack:
            yield stack
    else:
        redis_url = f"unix://{directory}/redis.sock"
        with run_redis(directory), Stack(directory, redis_url=redis_url, **settings) as stack:
            yield stack


@pytest.fixture
def client(quota_stack):
    """A client of key "one". Afterwards, deleting its data must free every byte."""
    with Client(quota_stack.url, headers=get_auth_headers("one")) as client:
        yield client
        for collection in ("/jobs", "/datasets"):
            for item in client.request_json("GET", collection)["items"]:
                assert client.delete(f"{collection}/{item['id']}").status_code == 204
    with quota_stack.connect_redis() as redis:
        kinds = {key.split(b":")[1] for key in redis.keys("partita:*")}
    assert not kinds & {b"usage", b"blob", b"ids", b"upload"}
    assert not list_stored_files(quota_stack.data_directory / "tables")


def get_used_bytes(stack):
    with stack.connect_redis() as redis:
        return int(redis.hget("partita:usage:one", "bytes") or 0)


def make_table_with_ids(id_length):
    ids = [f"row-{index}".ljust(id_length, "x") for index in range(ROW_COUNT)]
    return {"id": ids, "x": make_two_group_table(ROW_COUNT, 1)[:, 0].round(3)}


def test_jobs_share_one_copy_of_an_id_column_which_outlives_the_dataset(quota_stack, client):
    table = make_table_with_ids(200)  # 1 MB.
    dataset = client.upload(table)
    with suspend_process(quota_stack.find_process("quick")):  # The first two then run concurrently.
        jobs = [client.submit(dataset, ID_SPEC) for _ in range(8)]
    jobs = [client.wait(job) for job in jobs]
    assert [job["error"] for job in jobs] == [None] * 8
    assert 2_000_000 < get_used_bytes(quota_stack) < QUOTA_BYTES

    for path in [f"/datasets/{dataset['id']}", *(job["links"]["self"] for job in jobs[:-1])]:
        assert client.delete(path).status_code == 204
    lines = client.get(f"/jobs/{jobs[-1]['id']}/labels.csv").text.splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == table["id"]


def test_result_that_exceeds_its_estimate_and_the_quota_fails_its_job(quota_stack, client):
    dataset = client.upload(make_table_with_ids(400))  # The job's copy of the ids cannot fit.
    dataset_bytes = get_used_bytes(quota_stack)
    error = client.wait(client.submit(dataset, ID_SPEC))["error"]
    assert (error["status"], error["code"]) == (507, "quota_exceeded")
    assert get_used_bytes(quota_stack) - dataset_bytes < 10_000


def test_unestimated_id_column_cannot_exceed_the_memory_of_redis(quota_stack, client):
    dataset = client.upload(make_table_with_ids(200))
    with quota_stack.connect_redis() as redis:
        max_memory = redis.config_get("maxmemory")["maxmemory"]
        with suspend_process(quota_stack.find_process("quick")):
            job = client.submit(dataset, ID_SPEC)
            redis.config_set("maxmemory", 1)
        error = client.wait(job)["error"]
        redis.config_set("maxmemory", max_memory)
    has_object_store = (quota_stack.data_directory / "tables").exists()
    assert (error and error["code"]) == (None if has_object_store else "storage_full")


def test_upload_over_the_quota_is_rejected_before_it_is_written(quota_stack, client):
    content = encode_as_npy(make_two_group_table(100_000, 4))
    directory = quota_stack.data_directory / "tables"
    modified_time = directory.exists() and directory.stat().st_mtime_ns
    with quota_stack.connect_redis() as redis:
        initial_bytes = redis.info("stats")["total_net_input_bytes"]
        assert_problem(client.post("/datasets", content=content), 507, "quota_exceeded")
        assert redis.info("stats")["total_net_input_bytes"] - initial_bytes < 100_000
    assert (directory.exists() and directory.stat().st_mtime_ns) == modified_time


def test_listing_jobs_and_reading_labels_do_not_read_results(quota_stack, client):
    dataset = upload_array(client, np.random.default_rng(0).random((120, 200)))
    job = client.run(dataset, {"method": FAST_KMEANS["method"] | {"k": 40}})
    result_bytes = len(client.get(job["links"]["self"]).content)
    with quota_stack.connect_redis() as redis:
        initial_bytes = redis.info("stats")["total_net_output_bytes"]
        for path in ("/jobs", job["links"]["labels"], f"/jobs/{job['id']}/events"):
            assert client.get(path).is_success
        assert redis.info("stats")["total_net_output_bytes"] - initial_bytes < result_bytes / 2
