"""A job that got 202 ends in exactly one final state, whatever is killed."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.faults.servers import run_process
from tests.faults.support import wait_until_ready, wait_until_running
from tests.stack import (
    KMEANS,
    LONG_RUNNING_SPEC,
    PARTITA,
    Stack,
    assert_problem,
    build_environment,
    make_uniform_table,
    wait_until,
)
from tests.support import encode_as_csv

# A few seconds on `make_uniform_table()`.
SLOW_SPEC = {"method": {"name": "kmeans", "k": [20, 21], "n_starts": 40, "algorithm": "lloyd"}}


@pytest.fixture(scope="module")
def short_lease_stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("short-lease"), lease_seconds=2) as stack:
        yield stack


@pytest.fixture
def ready_stack(short_lease_stack):
    """The stack once it has recovered from the previous test, its client and a new dataset."""
    client = short_lease_stack.client
    wait_until_ready(client)
    return short_lease_stack, client, client.upload(make_uniform_table())


def test_job_fails_after_its_worker_dies_three_times(ready_stack):
    stack, client, dataset = ready_stack
    job = client.submit(dataset, LONG_RUNNING_SPEC)
    for attempt in (1, 2, 3):
        wait_until_running(client, job, attempt)
        stack.find_process("fit").children()[0].kill()
    job = client.wait(job)
    assert (job["status"], job["attempts"], job["error"]["code"]) == ("failed", 3, "worker_lost")


@pytest.mark.parametrize("is_resumed", [True, False])
def test_job_of_a_suspended_worker_is_retried(ready_stack, is_resumed):
    stack, client, dataset = ready_stack
    expected = client.run(dataset, SLOW_SPEC)["result"]
    job = client.submit(dataset, SLOW_SPEC)
    wait_until_running(client, job)
    (child,) = stack.find_process("fit").children()
    child.suspend()
    wait_until(lambda: client.get_status(job) == "queued")
    if is_resumed:
        stack.send_signal(child, signal.SIGCONT)
    job = client.wait(job)
    assert (job["attempts"], job["result"]) == (2, expected)


def test_lost_message_is_republished(ready_stack):
    stack, client, dataset = ready_stack
    blocking_job = client.submit(dataset, LONG_RUNNING_SPEC)
    wait_until_running(client, blocking_job)
    job = client.submit(dataset, SLOW_SPEC)
    with stack.connect_redis() as redis:
        assert redis.delete("partita.fit") == 1
    client.post(blocking_job["links"]["cancel"])
    assert client.wait(job)["status"] == "succeeded"


CLAIM_AND_IGNORE_CANCELLATION = """
import time
from partita_workers.lease import Lease
from partita_workers.store import attempts

with Lease(attempts.claim_job("fit", "unresponsive")):
    time.sleep(600)
"""


def test_process_exits_if_a_cancelled_job_reaches_no_checkpoint(ready_stack):
    stack, client, dataset = ready_stack
    blocking_job, job = (client.submit(dataset, LONG_RUNNING_SPEC) for _ in range(2))
    wait_until_running(client, blocking_job)
    environment = build_environment(redis_url=stack.get_redis_url())
    with run_process(
        [sys.executable, "-c", CLAIM_AND_IGNORE_CANCELLATION], env=environment
    ) as worker:
        wait_until_running(client, job)
        for cancelled_job in (job, blocking_job):
            client.post(cancelled_job["links"]["cancel"])
        assert worker.wait(60) == 1


CLAIM_AND_COMMIT_ON_INPUT = """
from partita_workers.store import attempts

attempt = attempts.claim_job("fit", "delayed")
check_reply = attempts.Attempt._check_reply

def pause_after_reservation(self, reply):
    attempts.Attempt._check_reply = check_reply
    print(attempt.token, flush=True)
    input()
    return check_reply(self, reply)

attempts.Attempt._check_reply = pause_after_reservation
for _ in range(2):  # A client repeats the call if it has lost the reply.
    try:
        attempt.commit_output({}, {"labels": bytes(3_500_000), "search": bytes(100_000)})
    except attempts.AttemptSuperseded:
        print("superseded")
"""


@pytest.mark.parametrize("fault", ["none", "redis_full", "job_cancelled"])
def test_large_result_is_committed_atomically(tmp_path, fault):
    with Stack(tmp_path, lease_seconds=100) as stack, stack.connect_redis() as redis:
        client = stack.client
        dataset = client.upload(make_uniform_table())
        blocking_job, job = (client.submit(dataset, LONG_RUNNING_SPEC) for _ in range(2))
        wait_until_running(client, blocking_job)
        with subprocess.Popen(
            [sys.executable, "-c", CLAIM_AND_COMMIT_ON_INPUT],
            env=build_environment(redis_url=stack.get_redis_url()),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as worker:
            token = worker.stdout.readline().strip()
            if fault == "job_cancelled":
                client.post(job["links"]["cancel"])
            if fault == "redis_full":
                redis.config_set("maxmemory", 1)
            rejection_count = worker.communicate("\n")[0].count("superseded")
        redis.config_set("maxmemory", 0)
        client.post(blocking_job["links"]["cancel"])
        is_committed = fault != "job_cancelled"
        expected = (4, 1) if is_committed else (0, 2)
        assert (redis.hlen(f"partita:blob:{token}"), rejection_count) == expected
        wait_until(lambda: (tmp_path / "tables" / token).exists() == is_committed)


def test_api_returns_503_while_redis_is_down_and_then_recovers(ready_stack):
    stack, client, dataset = ready_stack
    job = client.submit(dataset, SLOW_SPEC)
    supervisor = psutil.Process(stack.process.pid)
    supervisor.suspend()
    try:
        stack.find_process("redis").kill()
        for response in (client.get(job["links"]["self"]), client.get("/readyz")):
            assert_problem(response, 503)
            assert response.headers["retry-after"]
        assert client.get("/healthz").is_success
    finally:
        supervisor.resume()
    wait_until(lambda: client.get("/readyz").is_success)
    assert client.wait(job)["status"] == "succeeded"


def test_full_redis_rejects_new_jobs_and_finishes_accepted_jobs(ready_stack):
    stack, client, dataset = ready_stack
    job = client.submit(dataset, SLOW_SPEC)
    wait_until_running(client, job)
    with stack.connect_redis() as redis:
        max_memory = redis.config_get("maxmemory")["maxmemory"]
        redis.config_set("maxmemory", redis.info("memory")["used_memory"] // 2)
        try:
            assert_problem(
                client.post("/jobs", json={"dataset": dataset} | KMEANS), 507, "storage_full"
            )
            for table in (make_uniform_table(10), make_uniform_table(200_000)):
                assert_problem(
                    client.post("/datasets", content=encode_as_csv(table)), 507, "storage_full"
                )
            assert len(client.get_labels(client.wait(job))) == 20_000
            assert client.delete(job["links"]["self"]).status_code == 204
            assert redis.info("stats")["evicted_keys"] == 0
        finally:
            redis.config_set("maxmemory", max_memory)
    client.run(dataset, KMEANS)


def test_retry_and_small_prediction_succeed_when_redis_is_full(ready_stack):
    stack, client, dataset = ready_stack
    small_dataset = client.upload(make_uniform_table()[:100])
    finished_job, job = client.run(dataset, KMEANS), client.submit(dataset, SLOW_SPEC)
    wait_until_running(client, job)
    with stack.connect_redis() as redis:
        max_memory = redis.config_get("maxmemory")["maxmemory"]
        redis.config_set("maxmemory", 1)
        try:
            stack.find_process("fit").kill()
            job = client.wait(job)
            assert (job["status"], job["attempts"]) == ("succeeded", 2)
            path = finished_job["links"]["predict"]
            prediction = client.request_json("POST", path, json={"dataset": small_dataset})
            assert prediction["labels"] == client.get_labels(finished_job)[:100]
            # A large response reserves memory, as a new job does.
            assert_problem(client.post(path, json={"dataset": dataset}), 507, "storage_full")
        finally:
            redis.config_set("maxmemory", max_memory)


def test_queued_select_protects_its_parent_and_queued_predict_is_not_listed(ready_stack):
    stack, client, dataset = ready_stack
    parent = client.run(dataset, {"method": {"name": "kmeans", "k": [2, 3], "n_starts": 1}})
    parent_path, request_options = (
        parent["links"]["self"],
        {"json": {"k": 2}, "headers": {"idempotency-key": "a"}},
    )
    (worker := stack.find_process("quick")).suspend()
    with ThreadPoolExecutor() as threads, stack.connect_redis() as redis:
        try:
            child = client.request_json("POST", f"{parent_path}/select", **request_options)
            prediction = threads.submit(
                client.post, f"{parent_path}/predict", json={"dataset": dataset}
            )
            wait_until(lambda: redis.zcard("partita:waiting:quick") == 2)
            listed_jobs = client.request_json("GET", "/jobs", params={"dataset": dataset["id"]})[
                "items"
            ]
            assert_problem(client.delete(parent_path), 409, "job_in_use")
        finally:
            worker.resume()
        assert prediction.result().is_success
    assert [job["id"] for job in listed_jobs] == [child["id"], parent["id"]]
    assert client.wait(child)["result"]["k"] == 2
    assert client.delete(parent_path).status_code == 204
    assert (
        client.request_json("POST", f"{parent_path}/select", **request_options)["id"] == child["id"]
    )


@pytest.mark.parametrize("role", ["api", "quick"])
def test_killed_process_is_restarted(ready_stack, role):
    stack, _, dataset = ready_stack
    process = stack.find_process(role)
    process.kill()
    wait_until(lambda: stack.find_process(role) not in (None, process))

    wait_until_ready(stack.client)
    stack.client.run(dataset, KMEANS)


def test_data_directory_in_use_is_rejected(short_lease_stack):
    command = [
        *PARTITA,
        "serve",
        "--port",
        "0",
        "--data-dir",
        str(short_lease_stack.data_directory),
    ]
    second = subprocess.run(
        command, env=build_environment(), capture_output=True, text=True, timeout=120
    )
    assert second.returncode == 1
    assert "in use" in second.stderr


def test_killing_every_process_loses_no_job(tmp_path):
    with Stack(tmp_path, lease_seconds=2) as stack:
        client = stack.client
        dataset = client.upload(make_uniform_table())
        finished_job = client.run(dataset, SLOW_SPEC)
        labels = client.get_labels(finished_job)
        unfinished = [client.submit(dataset, SLOW_SPEC) for _ in range(2)]
        wait_until_running(client, unfinished[0])
        supervisor = psutil.Process(stack.process.pid)
        for process in [supervisor, *supervisor.children(recursive=True)]:
            stack.send_signal(process, signal.SIGKILL)
    with Stack(tmp_path, lease_seconds=2) as stack:
        assert stack.client.request_json("GET", finished_job["links"]["self"]) == finished_job
        for job in [finished_job, *unfinished]:
            assert stack.client.get_labels(stack.client.wait(job)) == labels


def test_sigterm_finishes_or_requeues_a_running_job(tmp_path):
    def terminate_during_job(spec, drain_seconds):
        with Stack(tmp_path, drain_seconds=drain_seconds) as stack:
            job = stack.client.submit(stack.client.upload(make_uniform_table()), spec)
            wait_until_running(stack.client, job)
            children = psutil.Process(stack.process.pid).children(recursive=True)
            stack.process.terminate()
            assert stack.process.wait(120) == 0
            assert not psutil.wait_procs(children, timeout=10)[1]
            return job, stack.read_log()

    finished, log = terminate_during_job(SLOW_SPEC, 100)
    assert any(finished["id"] in line and "job succeeded" in line for line in log.splitlines())
    requeued_job, _ = terminate_during_job(LONG_RUNNING_SPEC, 0)
    with Stack(tmp_path) as stack:
        wait_until_running(stack.client, requeued_job, attempt=1)
