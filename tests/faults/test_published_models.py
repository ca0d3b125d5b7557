"""Models belong to their key, count against its quota, and survive what jobs do."""

import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.faults.support import (
    API_KEYS_SETTING,
    get_auth_headers,
    list_stored_files,
    remove_object_store,
    wait_until_ready,
)
from tests.models.support import (
    find_predictor_process,
    fit_groups,
    get_centre_records,
    predict_records,
    publish_job,
)
from tests.stack import Client, Stack, assert_problem, wait_until

QUOTA_BYTES = 3_000_000
SMALL_GROUPS = {"a": 20, "b": 10}
# The model holds every row, which is enough for an object.
LARGE_GROUPS, WARD = {"a": 6000, "b": 4000}, {"name": "hierarchical", "k": 2}
BODY = {"dataset": {"records": get_centre_records("b")}}


@pytest.fixture(scope="module")
def keyed_stack(tmp_path_factory):
    settings = {"api_keys": API_KEYS_SETTING, "max_bytes_per_key": QUOTA_BYTES}
    with Stack(tmp_path_factory.mktemp("models"), lease_seconds=2, **settings) as stack:
        yield stack


@pytest.fixture
def client(keyed_stack):
    """A client of key "one". Afterwards, deleting its data must free every byte."""
    with Client(keyed_stack.url, headers=get_auth_headers("one")) as client:
        yield client
        wait_until_ready(client)
        for collection, field in (("/models", "name"), ("/jobs", "id"), ("/datasets", "id")):
            for item in client.request_json("GET", collection)["items"]:
                assert client.delete(f"{collection}/{item[field]}").status_code == 204
    with keyed_stack.connect_redis() as redis:
        kinds = {key.split(b":")[1] for key in redis.keys("partita:*")}
    assert not kinds & {b"usage", b"blob", b"upload", b"model", b"models", b"model_version"}
    wait_until(lambda: not list_stored_files(keyed_stack.data_directory / "tables"))


def get_used_bytes(stack):
    with stack.connect_redis() as redis:
        return int(redis.hget("partita:usage:one", "bytes"))


def test_loaded_model_and_job_are_invisible_to_another_key(keyed_stack, client):
    job = fit_groups(client, SMALL_GROUPS)
    publish_job(client, "shared-name", job)
    for path in ("/models/shared-name/predict", job["links"]["predict"]):
        assert client.request_json("POST", path, json=BODY)["labels"] == [1]
    with Client(keyed_stack.url, headers=get_auth_headers("two")) as other:
        for method, path, body in (
            ("POST", "/models/shared-name/predict", BODY),
            ("POST", job["links"]["predict"], BODY),
            ("GET", "/models/shared-name", None),
            ("GET", "/models/shared-name/export", None),
            ("PUT", "/models/shared-name", {"version": 1}),
            ("PUT", "/models/shared-name", {"job": job["id"]}),
            ("DELETE", "/models/shared-name", None),
        ):
            assert_problem(other.request(method, path, json=body), 404)
        assert other.request_json("GET", "/models")["items"] == []

        other_job = fit_groups(other, {"b": 20, "a": 10})
        assert publish_job(other, "shared-name", other_job)["version"] == 1
        for each, label in ((other, 0), (client, 1)):
            assert each.post("/models/shared-name/predict", json=BODY).json()["labels"] == [label]
        dataset_path = f"/datasets/{other_job['spec']['dataset']['id']}"
        for path in ("/models/shared-name", other_job["links"]["self"], dataset_path):
            other.delete(path).raise_for_status()


def test_versions_count_against_the_quota(keyed_stack, client):
    job = fit_groups(client, LARGE_GROUPS, method=WARD)
    initial_bytes, sizes = get_used_bytes(keyed_stack), []
    while (response := client.put("/models/large", json={"job": job["id"]})).is_success:
        sizes.append(response.json()["size_bytes"])
    assert_problem(response, 507, "quota_exceeded")
    assert get_used_bytes(keyed_stack) == initial_bytes + sum(sizes) > QUOTA_BYTES - 2 * sizes[0]
    assert client.post("/models/large/predict", json=BODY).json()["version"] == len(sizes)
    client.delete("/models/large?version=1").raise_for_status()
    assert publish_job(client, "large", job)["version"] == len(sizes) + 1


def test_full_redis_rejects_a_publish_and_allows_the_rest(keyed_stack, client):
    job = fit_groups(client, SMALL_GROUPS)
    for _ in range(2):
        publish_job(client, "full", job)
    with keyed_stack.connect_redis() as redis:
        max_memory = redis.config_get("maxmemory")["maxmemory"]
        redis.config_set("maxmemory", 1)
        try:
            assert_problem(client.put("/models/full", json={"job": job["id"]}), 507, "storage_full")
            assert client.request_json("PUT", "/models/full", json={"version": 1})["versions"] == [
                1,
                2,
            ]
            assert client.post("/models/full/predict", json=BODY).json()["version"] == 1
            assert client.delete("/models/full").status_code == 204
        finally:
            redis.config_set("maxmemory", max_memory)


def test_object_store_outage_is_a_503_and_changes_nothing(keyed_stack, client):
    job = fit_groups(client, LARGE_GROUPS, method=WARD)
    model = publish_job(client, "outage", job)
    with remove_object_store(keyed_stack):
        assert_problem(client.put("/models/outage", json={"job": job["id"]}), 503)
        assert_problem(client.post("/models/outage/predict", json=BODY), 503)
        assert client.request_json("GET", "/models/outage") == model
    assert client.post("/models/outage/predict", json=BODY).json()["labels"] == [1]


def test_publish_whose_worker_is_killed_gives_one_version(keyed_stack, client):
    job = fit_groups(client, SMALL_GROUPS)
    worker = keyed_stack.find_process("quick")
    with ThreadPoolExecutor(1) as threads, keyed_stack.connect_redis() as redis:
        for process in (processes := [worker, *worker.children()]):
            process.suspend()
        try:
            reply = threads.submit(publish_job, client, "retried", job)
            wait_until(lambda: redis.zcard("partita:waiting:quick"))
        finally:
            for process in processes:
                process.kill()
    assert reply.result()["versions"] == [1]


def test_loaded_model_is_not_served_while_redis_is_down(keyed_stack, client):
    publish_job(client, "restart", fit_groups(client, SMALL_GROUPS))
    assert client.post("/models/restart/predict", json=BODY).is_success
    supervisor = psutil.Process(keyed_stack.process.pid)
    supervisor.suspend()
    try:
        (redis := keyed_stack.find_process("redis")).kill()
        wait_until(lambda: redis.status() == psutil.STATUS_ZOMBIE)
        assert_problem(client.post("/models/restart/predict", json=BODY), 503)
    finally:
        supervisor.resume()
    wait_until_ready(client)
    assert client.post("/models/restart/predict", json=BODY).json()["labels"] == [1]


def test_models_survive_killing_every_process_and_predict_without_a_cache(tmp_path):
    with Stack(tmp_path) as stack:
        client = stack.client
        publish_job(client, "durable", fit_groups(client, LARGE_GROUPS, method=WARD))
        publish_job(client, "durable", fit_groups(client, {"b": 20, "far": 10}))
        model = client.request_json("PUT", "/models/durable", json={"version": 1})
        records = get_centre_records("b", "far")
        expected = [predict_records(client, "/models/durable", records, version=v) for v in (1, 2)]
        predictor, supervisor = find_predictor_process(stack), psutil.Process(stack.process.pid)
        for process in {supervisor, *supervisor.children(recursive=True)} - {predictor}:
            stack.send_signal(process, signal.SIGKILL)
        wait_until(lambda: not predictor.is_running() or predictor.status() == psutil.STATUS_ZOMBIE)
    with Stack(tmp_path, model_cache=1) as stack:  # Every request then goes to the queue.
        client = stack.client
        assert client.request_json("GET", "/models/durable") == model
        actual = [predict_records(client, "/models/durable", records, version=v) for v in (1, 2)]
        assert actual == expected
