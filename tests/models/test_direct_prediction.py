"""Predict for a few rows, which the API's predictor process answers without the queue."""

import gzip
import threading
from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest

from partita_service.predictor.cache import BoundedCache
from partita_service.predictor.process import MAX_ROW_COUNT
from partita_service.predictor.protocol import MAX_BODY_BYTES
from tests.models.support import (
    find_predictor_process,
    fit_groups,
    get_centre_records,
    predict_records,
    publish_job,
)
from tests.stack import assert_problem, suspend_processes


@pytest.fixture(scope="module")
def job(client):
    job = fit_groups(client, {"a": 300, "b": 200, "c": 100})
    publish_job(client, "direct", job)
    return job


@pytest.fixture(params=["job", "model"])
def path(request, job):
    return "/models/direct" if request.param == "model" else f"/jobs/{job['id']}"


def test_few_rows_need_no_worker_and_are_not_stored(stack, client, path):
    workers = [stack.find_process(role) for role in ("fit", "quick")]
    records = [{"customer": "never-stored", "x": 20, "y": 0}, {"x": "0", "y": " 20.0"}]
    with suspend_processes(workers):
        for count in (1, 2):  # The plain reader, and then the general one.
            assert predict_records(client, path, records[:count])["labels"] == [1, 2][:count]
    files = [file for file in stack.data_directory.rglob("*") if file.is_file()]
    assert any(b"partita:model:local:direct" in file.read_bytes() for file in files)
    assert not any(b"never-stored" in file.read_bytes() for file in files)


def test_ids_are_returned_as_sent(client, path):
    ids = ["007", "12", 12, None, "=1+1"]
    records = [{"customer": id_, "x": 0, "y": 0} for id_ in ids]
    assert predict_records(client, path, records)["ids"] == ids
    assert predict_records(client, path, [*records, {"x": "n/a", "y": 0}])["ids"] == [*ids, None]
    assert predict_records(client, path, get_centre_records("a"))["ids"] is None
    rows = {"columns": ["y", "customer", "x"], "rows": [[20, "r1", 0]]}
    dataset = client.upload({"y": [20], "customer": ["007"], "x": [0]})
    for source, expected_id in ((rows, "r1"), (dataset, "007")):
        reply = client.request_json("POST", f"{path}/predict", json={"dataset": source})
        assert (reply["labels"], reply["ids"]) == ([2], [expected_id])


def test_job_uses_its_latest_names_and_stops_predicting_when_deleted(client):
    job = fit_groups(client, {"a": 20, "b": 10})
    path, records = f"/jobs/{job['id']}", get_centre_records("a", "b")
    assert predict_records(client, path, records)["cluster_names"] == [None, None]
    client.request_json("PATCH", path, json={"cluster_names": {"1": "Lapsed"}})
    assert predict_records(client, path, records)["cluster_names"] == [None, "Lapsed"]
    client.delete(path).raise_for_status()
    response = client.post(f"{path}/predict", json={"dataset": {"records": records}})
    assert_problem(response, 404, "job_not_found")


def test_no_reply_is_older_than_a_publish_that_has_returned(client, job):
    records, is_done = get_centre_records("a"), threading.Event()
    published_versions = [publish_job(client, "fresh", job)["version"]]

    def predict_until_done():
        while not is_done.is_set():
            min_version = published_versions[-1]
            assert predict_records(client, "/models/fresh", records)["version"] >= min_version
        return predict_records(client, "/models/fresh", records)["version"]

    with ThreadPoolExecutor(2) as threads:
        readers = [threads.submit(predict_until_done) for _ in range(2)]
        try:
            for _ in range(4):
                published_versions.append(publish_job(client, "fresh", job)["version"])
        finally:
            is_done.set()
    assert [reader.result() for reader in readers] == [5, 5]


def test_large_chunked_and_gzipped_bodies_give_the_same_labels(client, path):
    records = get_centre_records("c", "a")
    many = predict_records(client, path, records * (MAX_ROW_COUNT // 2 + 1))["labels"]
    assert many == [2, 0] * (MAX_ROW_COUNT // 2 + 1)
    small = orjson.dumps({"dataset": {"records": records}})
    for body in (small, small + b" " * MAX_BODY_BYTES):
        for content in (body, iter([body[:9], body[9:]]), gzip.compress(body)):
            assert client.request_json("POST", f"{path}/predict", content=content)["labels"] == [
                2,
                0,
            ]


@pytest.mark.parametrize(
    ("query", "content", "code"),
    [
        ("", b"", "invalid_json"),
        ("", b'{"records": []}', "invalid_request"),
        ("", b'{"dataset": {"records": [{"x": 1}]}}', "missing_column"),
        ("", b'{"dataset": {"columns": ["x", "y"], "rows": [[1]]}}', "unreadable_file"),
        ("?versoin=1", b'{"dataset": {"records": [{"x": 1, "y": 1}]}}', "invalid_request"),
        ("?version=0", b'{"dataset": {"records": [{"x": 1, "y": 1}]}}', "invalid_request"),
    ],
)
def test_invalid_request_is_a_problem(client, path, query, content, code):
    assert_problem(client.post(f"{path}/predict{query}", content=content), 422, code)


def test_metrics_name_the_route(client, job):
    predict_records(client, "/models/direct", get_centre_records("a"))
    assert 'route="/models/{name}/predict",status="200"' in client.get("/metrics").text


def test_frozen_predictor_blocks_no_other_route_and_is_replaced_when_killed(stack, client, job):
    records = get_centre_records("b")
    predict_records(client, "/models/direct", records)
    process = find_predictor_process(stack)
    process.suspend()
    with ThreadPoolExecutor(20) as threads:
        try:
            replies = [
                threads.submit(predict_records, client, "/models/direct", records)
                for _ in range(20)
            ]
            assert fit_groups(client, {"a": 20, "b": 10})["result"]["sizes"] == [20, 10]
            assert not any(reply.done() for reply in replies)
        finally:
            process.kill()
    assert [reply.result()["labels"] for reply in replies] == [[1]] * 20
    assert find_predictor_process(stack).pid != process.pid


def test_cache_evicts_the_least_recently_used_and_declines_what_cannot_fit():
    cache = BoundedCache(10)
    for key in (b"a", b"b"):
        cache.load(key, 4, key.decode)
    assert cache.get(b"a") == "a"
    cache.load(b"c", 4, lambda: "c")
    assert cache.load(b"d", 11, lambda: "d") is None
    assert cache.load(b"a", 4, lambda: "loaded again") == "a"
    assert [cache.get(key) for key in (b"a", b"b", b"c", b"d")] == ["a", None, "c", None]
