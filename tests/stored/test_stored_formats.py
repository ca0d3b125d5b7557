"""This release reads everything that any release has stored."""

import base64
import json
import lzma
from pathlib import Path

import pytest

import partita
from partita_workers.store.connection import FORMAT_VERSION
from tests.stack import Stack, assert_problem
from tests.stored.make import HISTORY_SPECS, NEW_ROWS, read_model_responses, read_responses
from tests.support import CUSTOMERS


def is_subset(expected, actual):
    """Return whether `actual` equals `expected`, except for fields that a later release added."""
    if isinstance(expected, dict):
        return all(
            name in actual and is_subset(value, actual[name]) for name, value in expected.items()
        )
    if isinstance(expected, list):
        return len(expected) == len(actual) and all(map(is_subset, expected, actual, strict=True))
    return expected == actual


def restore_store(stack, redis, version, prefix="format"):
    """Load the saved store of a format version. Return its responses by job id or name."""
    path = Path(__file__).with_name(f"{prefix}-{version}.json.xz")
    saved = json.loads(lzma.decompress(path.read_bytes()))
    for name, content in saved.get("objects", {}).items():
        object_path = stack.data_directory / "tables" / name
        object_path.parent.mkdir()
        object_path.write_bytes(base64.b64decode(content))
    for key, fields in saved["hashes"].items():
        redis.hset(key, mapping={name: base64.b64decode(value) for name, value in fields.items()})
    for key, members in saved["sorted_sets"].items():
        redis.zadd(key, members)
    return saved["answers"]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_stored_format_is_read_and_deleted_completely(tmp_path, version):
    with Stack(tmp_path) as stack, stack.connect_redis() as redis:
        client, responses = stack.client, restore_store(stack, redis, version)
        jobs = client.request_json("GET", "/jobs")["items"]
        assert {job["id"] for job in jobs} == responses.keys()
        for job in jobs:
            expected, name = responses[job["id"]], job["spec"]["method"]["name"]
            assert is_subset(expected, read_responses(client, job)), name
            assert client.get(job["links"]["profile"]).is_success, name
            if "k" in job["spec"]["method"] and (path := expected[""]["result"]["path"]):
                (selected,) = (entry for entry in path["candidates"] if entry["selected"])
                selection = {"k": selected["k"], "model": selected["model"]}
                child = client.request_json("POST", f"/jobs/{job['id']}/select", json=selection)
                assert client.get_labels(client.wait(child)) == expected["/labels"]["labels"], name

        job_key = f"partita:job:{jobs[0]['id']}"
        redis.hset(job_key, "format", FORMAT_VERSION + 1)
        assert_problem(client.get(f"/jobs/{jobs[0]['id']}"), 503, "newer_format")
        redis.hset(job_key, "format", version)

        for collection in ("/jobs", "/datasets"):
            for item in client.request_json("GET", collection)["items"]:
                assert client.delete(f"{collection}/{item['id']}").status_code == 204
        assert not redis.keys("partita:blob:*") + redis.keys("partita:usage:*")
        assert not list((tmp_path / "tables").iterdir())


@pytest.mark.parametrize("version", range(2, FORMAT_VERSION + 1))
def test_stored_models_predict_export_and_take_a_new_version(tmp_path, version):
    records = [dict(zip(NEW_ROWS["columns"], row, strict=True)) for row in NEW_ROWS["rows"]]
    with Stack(tmp_path) as stack, stack.connect_redis() as redis:
        client, responses = stack.client, restore_store(stack, redis, version, "models")
        for name, expected in responses.items():
            assert is_subset(expected, read_model_responses(client, name)), name
            (tmp_path / "model").write_bytes(client.get(f"/models/{name}/export?version=1").content)
            labels = partita.load_model(tmp_path / "model").predict(records).labels
            assert labels.tolist() == expected["1"]["/predict"]["labels"], name

        job = client.run(client.upload(CUSTOMERS), HISTORY_SPECS[0])
        model = client.request_json("PUT", "/models/history", json={"job": job["id"]})
        assert (model["version"], model["previous_version"]) == (4, 2)
        assert [cluster["label"] for cluster in model["clusters"]] == [0, 1, 4]

        paths = [job["links"]["self"], f"/datasets/{job['spec']['dataset']['id']}"]
        for path in (*paths, *(f"/models/{name}" for name in responses)):
            assert client.delete(path).status_code == 204
        assert not redis.keys("partita:blob:*") + redis.keys("partita:usage:*")


def test_job_queued_in_format_1_runs(tmp_path):
    with Stack(tmp_path) as stack, stack.connect_redis() as redis:
        responses = restore_store(stack, redis, 1)
        job_id, expected = next(
            (job_id, response)
            for job_id, response in responses.items()
            if response[""]["spec"]["method"]["name"] == "hierarchical"
        )
        # Return the record to the state in which format 1 submitted it, without its message.
        job_key = f"partita:job:{job_id}"
        transaction = redis.pipeline()
        transaction.hdel(job_key, "token", "worker", "started", "finished", "result", "parts")
        transaction.hset(job_key, mapping={"status": "queued", "attempts": 0})
        transaction.zadd(f"partita:waiting:{redis.hget(job_key, 'queue').decode()}", {job_id: 0})
        transaction.execute()
        job = stack.client.wait({"id": job_id, "status": "queued"})
        assert stack.client.get_labels(job) == expected["/labels"]["labels"]
