import subprocess

import numpy as np
import pytest

from tests.stack import (
    KMEANS,
    LONG_RUNNING_SPEC,
    PARTITA,
    Client,
    Stack,
    assert_problem,
    build_environment,
    make_uniform_table,
    wait_until,
)
from tests.support import encode_as_csv

KEYS = {"one": "first-secret-0123456789", "two": "second-secret-0123456789"}
# Further keys of the owner "one".
ROTATED_SECRET, READ_SECRET, PREDICT_SECRET = (f"{n}-secret-0123456789" for n in ("a", "b", "c"))
EXTRA_KEYS = f"one:{ROTATED_SECRET},one/read:{READ_SECRET},one/predict:{PREDICT_SECRET}"


@pytest.fixture(scope="module")
def keyed_stack(tmp_path_factory):
    with Stack(
        tmp_path_factory.mktemp("keyed_stack"),
        api_keys=",".join(f"{name}:{secret}" for name, secret in KEYS.items()) + f",{EXTRA_KEYS}",
        allowed_origins="https://app.example",
        max_queue_per_key=2,
        max_bytes_per_key="3MB",
        max_upload="5MB",
        max_json="100kB",
        job_memory="2GB",
    ) as stack:
        yield stack


@pytest.fixture
def keyed_clients(keyed_stack):
    with (
        Client(keyed_stack.url, headers={"authorization": f"Bearer {KEYS['one']}"}) as one,
        Client(keyed_stack.url, headers={"x-api-key": KEYS["two"]}) as two,
    ):
        yield one, two
        for client in (one, two):
            for kind in ("jobs", "datasets"):
                for item in client.request_json("GET", f"/{kind}")["items"]:
                    client.delete(f"/{kind}/{item['id']}")


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "127.0.0.1.example"},
        {"origin": "https://elsewhere.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"host": "rebound.example", "sec-fetch-site": "same-origin"},
        {"x-forwarded-for": "203.0.113.5"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"},
    ],
)
def test_foreign_hosts_and_origins_are_rejected(client, headers):
    assert_problem(client.get("/jobs", headers=headers), 403)


def test_same_origin_requests_are_accepted(stack, client):
    assert client.get("/jobs", headers={"origin": stack.url}).is_success
    assert client.get("/jobs", headers={"host": "localhost:8000"}).is_success


@pytest.mark.parametrize("command", ["api", "serve"])
def test_non_loopback_address_requires_api_keys(tmp_path, command):
    process = subprocess.run(
        [*PARTITA, command, "--host", "0.0.0.0", "--port", "0"],
        env=build_environment(),
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert process.returncode == 1
    assert "PARTITA_API_KEYS" in process.stderr


@pytest.mark.parametrize(
    ("api_keys", "expected"),
    [
        ("me:hunter2", "16 characters"),
        ("me/write:hunter2-0123456789", "'read' or 'predict'"),
        ("me:hunter2-0123456789,you:hunter2-0123456789", "distinct secrets"),
    ],
)
def test_invalid_api_keys_are_rejected_and_not_printed(api_keys, expected):
    process = subprocess.run(
        [*PARTITA, "api"], env=build_environment(api_keys=api_keys), capture_output=True, text=True
    )
    assert expected in process.stderr
    assert "hunter2" not in process.stderr


def test_only_health_checks_and_docs_are_public(keyed_stack):
    anonymous = keyed_stack.client
    for path in ("/jobs", "/datasets", "/metrics", "/methods"):
        assert_problem(anonymous.get(path), 401)
    assert_problem(anonymous.get("/jobs", headers={"authorization": "Bearer wrong-secret"}), 401)
    assert all(anonymous.get(path).is_success for path in ("/healthz", "/readyz", "/docs"))
    assert not any(secret in keyed_stack.read_log() for secret in [*KEYS.values(), "wrong-secret"])


def test_allowed_origin_gets_cors_headers(keyed_clients):
    response = keyed_clients[0].get("/jobs", headers={"origin": "https://app.example"})
    assert response.headers["access-control-allow-origin"] == "https://app.example"


def test_key_cannot_access_resources_of_another_key(keyed_clients):
    one, two = keyed_clients
    dataset = one.upload("iris.csv")
    same_key = {"idempotency-key": "shared"}
    job = one.wait(
        one.request_json("POST", "/jobs", json={"dataset": dataset} | KMEANS, headers=same_key)
    )
    second_dataset = two.upload("iris.csv")
    second_job = two.wait(
        two.request_json(
            "POST", "/jobs", json={"dataset": second_dataset} | KMEANS, headers=same_key
        )
    )
    path, column = f"/jobs/{job['id']}", {"dataset": dataset["id"], "column": "Species"}
    for method, url, body in [
        *(("GET", path + part, None) for part in ("", "/labels", "/events", "/report", "/tree")),
        ("DELETE", path, None),
        ("POST", f"{path}/cancel", None),
        ("POST", f"{path}/select", {"k": 3}),
        ("POST", f"{path}/predict", {"dataset": second_dataset}),
        ("POST", second_job["links"]["predict"], {"dataset": dataset}),
        ("POST", "/comparisons", {"a": {"job": second_job["id"]}, "b": {"job": job["id"]}}),
        ("POST", "/comparisons", {"a": {"job": second_job["id"]}, "b": column}),
        ("POST", "/jobs", {"dataset": dataset}),
        ("GET", f"/jobs?dataset={dataset['id']}", None),
        ("GET", f"/datasets/{dataset['id']}", None),
        ("DELETE", f"/datasets/{dataset['id']}", None),
    ]:
        assert_problem(two.request(method, url, json=body), 404)
    assert [each["id"] for each in two.request_json("GET", "/jobs")["items"]] == [second_job["id"]]
    assert [each["id"] for each in two.request_json("GET", "/datasets")["items"]] == [
        second_dataset["id"]
    ]


def test_two_secrets_of_one_name_share_data(keyed_stack, keyed_clients):
    path = f"/datasets/{keyed_clients[0].upload('iris.csv')['id']}"
    assert keyed_stack.client.delete(path, headers={"x-api-key": ROTATED_SECRET}).is_success
    assert_problem(keyed_clients[0].get(path), 404)


def test_scoped_key_is_limited_to_its_operations(keyed_stack, keyed_clients):
    document = keyed_stack.client.request_json("GET", "/openapi.json")
    operations = {
        (method.upper(), path)
        for path, methods in document["paths"].items()
        for method in methods
        if path not in ("/healthz", "/readyz")
    }

    def find_allowed_operations(secret):
        headers = {"x-api-key": secret}
        return {
            (method, path)
            for method, path in operations
            if keyed_stack.client.request(method, path, headers=headers).status_code != 403
        }

    reads = {(method, path) for method, path in operations if method == "GET"}
    reads.remove(("GET", "/callbacks/secret"))
    assert find_allowed_operations(READ_SECRET) == reads | {("POST", "/comparisons")}
    assert find_allowed_operations(PREDICT_SECRET) == {
        ("POST", "/jobs/{job_id}/predict"),
        ("POST", "/models/{name}/predict"),
    }

    job = keyed_clients[0].run(keyed_clients[0].upload("ruspini.csv"), KMEANS)
    with Client(keyed_stack.url, headers={"x-api-key": PREDICT_SECRET}) as predictor:
        body = {"dataset": {"records": job["result"]["centres"]}}
        assert predictor.request_json("POST", job["links"]["predict"], json=body)["labels"] == [
            0,
            1,
            2,
        ]
        assert "predict" in assert_problem(predictor.get("/jobs"), 403, "forbidden_scope")


def test_queue_limit_is_per_key(keyed_clients):
    one, two = keyed_clients
    dataset = one.upload(make_uniform_table())
    first, _ = one.submit(dataset, LONG_RUNNING_SPEC), one.submit(dataset, LONG_RUNNING_SPEC)
    rejected = one.post("/jobs", json={"dataset": dataset} | KMEANS)
    assert "PARTITA_MAX_QUEUE_PER_KEY" in assert_problem(rejected, 429)
    assert "retry-after" in rejected.headers
    two.run(two.upload("iris.csv"), KMEANS)
    one.post(first["links"]["cancel"])
    one.run(dataset, KMEANS)


def test_byte_quota_is_per_key_and_freed_by_delete(keyed_clients):
    one, two = keyed_clients
    first, _ = one.upload(make_uniform_table()), one.upload(make_uniform_table())
    assert_problem(
        one.post("/datasets", content=encode_as_csv(make_uniform_table())), 507, "quota_exceeded"
    )
    two.upload(make_uniform_table())
    one.delete(f"/datasets/{first['id']}")
    one.upload(make_uniform_table())


def test_byte_quota_counts_reserved_results_and_cancelled_jobs(keyed_stack, keyed_clients):
    one, _ = keyed_clients
    dataset = one.upload(make_uniform_table())
    large_spec = {"dataset": dataset, "method": {"name": "fuzzy", "k": 20}}
    assert_problem(one.post("/jobs", json=large_spec), 507, "quota_exceeded")
    with keyed_stack.connect_redis() as redis:
        before = int(redis.hget("partita:usage:one", "bytes"))
        job = one.submit(
            dataset, LONG_RUNNING_SPEC | {"columns": {"missing_codes": {"*": ["?" * 90] * 99}}}
        )
        one.post(job["links"]["cancel"])
        assert 9000 < int(redis.hget("partita:usage:one", "bytes")) - before < 15_000
        one.delete(job["links"]["self"])
        assert int(redis.hget("partita:usage:one", "bytes")) == before
        assert not redis.exists("partita:usage:*")


def test_body_limit_applies_without_content_length(keyed_clients):
    one, _ = keyed_clients
    for path, setting in (("/datasets", "PARTITA_MAX_UPLOAD"), ("/jobs", "PARTITA_MAX_JSON")):
        chunked_body = (b"1,2\n" * 25_000 for _ in range(60))
        assert setting in assert_problem(one.post(path, content=chunked_body), 413)
    assert "PARTITA_MAX_UPLOAD" in assert_problem(
        one.post("/datasets", files={"file": b"1" * 6_000_000}), 413
    )


def test_job_over_memory_limit_is_rejected_with_hint(keyed_clients):
    one, _ = keyed_clients
    dataset = one.upload(np.random.default_rng(0).random(300_000).round(6))
    spec = {"dataset": dataset, "method": {"name": "hierarchical", "linkage": "average", "k": 3}}
    detail = assert_problem(one.post("/jobs", json=spec), 422, "memory_limit")
    assert "ward" in detail.lower()
    assert "sample" in detail


def test_delete_removes_every_redis_key(keyed_stack, keyed_clients):
    def get_redis_keys():
        with keyed_stack.connect_redis() as redis:
            names = {name.decode() for name in redis.keys("partita:*")}
        permanent_prefixes = (
            "partita:metrics",
            "partita:reaper",
            "partita:served",
            "partita:store_url",
            "partita:workers",
        )
        return {name for name in names if not name.startswith(permanent_prefixes)}

    one, _ = keyed_clients
    dataset = one.upload(make_uniform_table())
    finished = one.wait(
        one.request_json(
            "POST", "/jobs", json={"dataset": dataset} | KMEANS, headers={"idempotency-key": "k"}
        )
    )
    one.request_json(
        "POST",
        finished["links"]["predict"],
        json={
            "dataset": {
                "rows": make_uniform_table(2).tolist(),
                "columns": [f"x{j}" for j in range(8)],
            }
        },
    )
    running = one.submit(dataset, LONG_RUNNING_SPEC)
    wait_until(lambda: one.get_status(running) == "running")
    assert get_redis_keys()
    for path in (finished["links"]["self"], running["links"]["self"], f"/datasets/{dataset['id']}"):
        assert one.delete(path).status_code == 204
    assert get_redis_keys() == set()
