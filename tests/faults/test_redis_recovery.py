"""Recovery from a torn append-only file (AOF) and from a failover."""

import pytest

from partita_workers.store.aof import EXEC_COMMAND, truncate_incomplete_transaction
from tests.faults.servers import find_free_ports, run_process, run_redis
from tests.faults.support import FAST_KMEANS, INLINE_DATASET, wait_until_ready
from tests.models.support import predict_records, publish_job
from tests.stack import (
    PARTITA,
    Stack,
    assert_problem,
    build_environment,
    require_program,
    wait_until,
)


def find_aof(redis_directory):
    paths = (redis_directory / "appendonlydir").glob("*.incr.aof")
    return max(paths, key=lambda path: int(path.name.split(".")[2]))


def tear_transaction(redis_directory, marker):
    """Cut the AOF within the last command of the first transaction that contains `marker`."""
    content = find_aof(redis_directory).read_bytes()
    find_aof(redis_directory).write_bytes(
        content[: content.index(EXEC_COMMAND, content.index(marker)) - 4]
    )


def write_transaction(client, name):
    client.pipeline().set(f"{name}-first", 1).set(f"{name}-second", 1).execute()


def test_job_with_a_torn_submission_stays_absent_after_two_restarts(tmp_path):
    with Stack(tmp_path) as stack:
        complete_job = stack.client.run(INLINE_DATASET, FAST_KMEANS)
        torn_job = stack.client.submit(INLINE_DATASET, FAST_KMEANS)
    tear_transaction(tmp_path / "redis", torn_job["id"].encode())
    for _ in range(2):
        with Stack(tmp_path) as stack:
            jobs = stack.client.request_json("GET", "/jobs")["items"]
            assert [job["id"] for job in jobs] == [complete_job["id"]]
            assert_problem(stack.client.get(torn_job["links"]["self"]), 404)


@pytest.mark.parametrize("zero_count", [0, 4096])  # A file system may extend the file with zeros.
def test_truncation_removes_only_the_torn_transaction(tmp_path, zero_count):
    with run_redis(tmp_path) as client:
        write_transaction(client, "kept")
        write_transaction(client, "torn")
    tear_transaction(tmp_path, b"torn")
    with find_aof(tmp_path).open("ab") as file:
        file.write(bytes(zero_count))
    truncate_incomplete_transaction(require_program("redis-server", "valkey-server"), tmp_path)
    with run_redis(tmp_path) as client:
        write_transaction(client, "later")
    with run_redis(tmp_path) as client:
        assert {key.split(b"-")[0] for key in client.scan_iter()} == {b"kept", b"later"}


def test_damage_before_a_complete_transaction_is_not_truncated(tmp_path):
    with run_redis(tmp_path) as client:
        for name in ("damaged", "kept", "torn"):
            write_transaction(client, name)
    tear_transaction(tmp_path, b"torn")
    content = find_aof(tmp_path).read_bytes().replace(b"damaged-first\r\n", b"damaged")
    find_aof(tmp_path).write_bytes(content)
    truncate_incomplete_transaction(require_program("redis-server", "valkey-server"), tmp_path)
    assert find_aof(tmp_path).read_bytes() == content


def test_aof_of_an_external_redis_is_rewritten_after_its_restart(tmp_path):
    with run_redis(tmp_path) as client:
        write_transaction(client, "torn")
    tear_transaction(tmp_path, b"torn")
    environment = build_environment(redis_url=f"unix://{tmp_path}/redis.sock")
    with (
        run_redis(tmp_path) as client,
        run_process([*PARTITA, "api", "--port", "0"], env=environment),
    ):
        wait_until(lambda: client.exists("partita:reaper"))
        wait_until(lambda: not client.info("persistence")["aof_rewrite_in_progress"])
    with run_redis(tmp_path) as client:
        assert client.exists("partita:reaper")
        assert not client.keys("torn*")


def test_service_reconnects_to_the_new_primary_after_a_failover(tmp_path):
    old_port, new_port = find_free_ports(2)
    address = tmp_path / "primary.sock"  # Repointed at a failover, as a DNS name would be.
    address.symlink_to(tmp_path / "old" / "redis.sock")
    with (
        run_redis(tmp_path / "old", old_port) as old_primary,
        run_redis(tmp_path / "new", new_port) as new_primary,
        Stack(tmp_path / "data", redis_url=f"unix://{address}") as stack,
    ):
        client = stack.client
        new_primary.replicaof("127.0.0.1", old_port)
        earlier_job = client.run(INLINE_DATASET, FAST_KMEANS)
        publish_job(client, "model", earlier_job)
        assert predict_records(client, "/models/model", [{"x": 0}])["version"] == 1
        wait_until(lambda: new_primary.info("replication")["master_link_status"] == "up")
        wait_until(lambda: new_primary.exists("partita:model:local:model"))

        new_primary.replicaof("no", "one")
        old_primary.replicaof("127.0.0.1", find_free_ports(1)[0])  # Read-only, and now stale.
        assert_problem(client.get("/readyz"), 503)
        assert_problem(client.post("/jobs", json={"dataset": INLINE_DATASET} | FAST_KMEANS), 503)

        address.unlink()
        address.symlink_to(tmp_path / "new" / "redis.sock")
        wait_until_ready(client)
        job = client.run(INLINE_DATASET, FAST_KMEANS)
        assert client.get_labels(job) == client.get_labels(earlier_job)
        assert new_primary.exists(f"partita:job:{job['id']}")
        publish_job(client, "model", job)  # The old primary still has version 1 as the current one.
        assert predict_records(client, "/models/model", [{"x": 0}])["version"] == 2
