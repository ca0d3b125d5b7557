"""Tables and bulky results are kept outside Redis, in the data directory or in an S3 bucket."""

import json
import re
import subprocess
import sys

import pytest

from tests.faults.servers import S3Server, run_process
from tests.faults.support import (
    FAST_KMEANS,
    INLINE_DATASET,
    encode_as_npy,
    get_job,
    list_stored_files,
    make_two_group_table,
    remove_object_store,
    suspend_process,
    upload_array,
    wait_until_ready,
)
from tests.models.support import publish_job
from tests.stack import (
    PARTITA,
    Stack,
    assert_problem,
    build_environment,
    require_program,
    wait_until,
)
from tests.support import ROOT

REDIS_MEMORY = 10_000_000
LARGE_SHAPE = (300_000, 10)  # 24 MB.
MEDIUM_TABLE = make_two_group_table(10_000, 4)  # Its table and its memberships each need an object.
FUZZY = {"method": {"name": "fuzzy", "k": 2, "n_starts": 1}}


@pytest.fixture(scope="module")
def small_redis_stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("objects"), redis_memory=REDIS_MEMORY) as stack:
        yield stack


def assert_table_larger_than_redis_is_clustered_and_deleted(client, count_stored_bytes):
    initial_bytes = count_stored_bytes()
    dataset = upload_array(client, make_two_group_table(*LARGE_SHAPE))
    assert count_stored_bytes() - initial_bytes > 2 * REDIS_MEMORY
    job = client.run(dataset, FAST_KMEANS)
    assert client.get_labels(job) == [0, 1] * (LARGE_SHAPE[0] // 2)

    assert client.delete(f"/datasets/{dataset['id']}").status_code == 204
    assert 0 < count_stored_bytes() - initial_bytes < 1_000_000  # What predict needs.
    columns = job["spec"]["columns"]["use"]
    new_rows = {"columns": columns, "rows": [[10.5] * len(columns), [0.5] * len(columns)]}
    predictions = client.request_json("POST", job["links"]["predict"], json={"dataset": new_rows})
    assert predictions["labels"] == [1, 0]
    assert client.delete(job["links"]["self"]).status_code == 204
    assert count_stored_bytes() == initial_bytes


def wait_until_blocked_on_store(client, job):
    wait_until(lambda: get_job(client, job)["progress"]["stage"] == "waiting for the object store")


def test_table_larger_than_redis_is_stored_in_the_data_directory(small_redis_stack):
    directory = small_redis_stack.data_directory / "tables"
    assert_table_larger_than_redis_is_clustered_and_deleted(
        small_redis_stack.client,
        lambda: sum(path.stat().st_size for path in list_stored_files(directory)),
    )


def test_s3_stores_tables_and_an_outage_loses_no_job(tmp_path_factory, monkeypatch):
    with S3Server(tmp_path_factory.mktemp("s3")) as s3:
        for name, value in s3.environment.items():
            monkeypatch.setenv(name, value)
        data_directory = tmp_path_factory.mktemp("s3-stack")
        with Stack(data_directory, store_url=s3.url, redis_memory=REDIS_MEMORY) as stack:
            client = stack.client
            assert_table_larger_than_redis_is_clustered_and_deleted(
                client, lambda: sum(s3.list_object_sizes().values())
            )
            assert not (data_directory / "tables").exists()

            dataset = upload_array(client, MEDIUM_TABLE)
            with suspend_process(s3.process):
                job = client.submit(dataset, FUZZY)
                response = client.post("/datasets", content=encode_as_npy(MEDIUM_TABLE))
                assert "object store" in assert_problem(response, 503, "unavailable")
                wait_until_blocked_on_store(client, job)
            job = client.wait(job)
            assert (job["status"], job["attempts"]) == ("succeeded", 1)
            assert client.get(job["links"]["probabilities"]).is_success
            assert "test-secret" not in stack.read_log()


def test_labels_and_tree_are_read_without_the_object_store(small_redis_stack):
    client = small_redis_stack.client
    spec = {"method": {"name": "hierarchical", "linkage": "single", "k": 2}}
    job = client.run(upload_array(client, MEDIUM_TABLE), spec)
    with remove_object_store(small_redis_stack):
        for part in ("labels", "centres", "path", "tree"):
            assert client.get(f"/jobs/{job['id']}/{part}").is_success


def test_worker_reads_only_the_columns_that_its_job_uses(small_redis_stack):
    client = small_redis_stack.client
    dataset = upload_array(client, MEDIUM_TABLE)
    columns = client.request_json("GET", f"/datasets/{dataset['id']}")["columns"]
    with small_redis_stack.connect_redis() as redis:
        offsets = json.loads(redis.hget(f"partita:dataset:{dataset['id']}", "offsets"))
    (path,) = list_stored_files(small_redis_stack.data_directory / "tables" / dataset["id"])
    path.write_bytes(path.read_bytes()[: offsets["1.f8"] + 100])

    client.run(dataset, FAST_KMEANS | {"columns": {"use": [columns[0]["name"]]}})
    job = client.wait(
        client.submit(dataset, FAST_KMEANS | {"columns": {"use": [columns[1]["name"]]}})
    )
    assert (job["status"], job["error"]["code"]) == ("failed", "object_missing")


def test_absent_store_rejects_uploads_and_delays_accepted_jobs(small_redis_stack):
    client, directory = small_redis_stack.client, small_redis_stack.data_directory / "tables"
    dataset, deleted_dataset = (upload_array(client, MEDIUM_TABLE) for _ in range(2))
    with small_redis_stack.connect_redis() as redis, remove_object_store(small_redis_stack):
        assert client.delete(f"/datasets/{deleted_dataset['id']}").status_code == 204
        usage = redis.hgetall("partita:usage:local")
        response = client.post("/datasets", content=encode_as_npy(MEDIUM_TABLE))
        assert "object store" in assert_problem(response, 503, "unavailable")
        assert redis.hgetall("partita:usage:local") == usage
        assert_problem(client.get("/readyz"), 503)
        job = client.submit(dataset, FUZZY)
        wait_until_blocked_on_store(client, job)
        assert not directory.exists()
    assert client.wait(job)["status"] == "succeeded"
    wait_until(lambda: not (directory / deleted_dataset["id"]).exists())


def test_expired_dataset_loses_its_object(small_redis_stack):
    dataset = small_redis_stack.client.upload(MEDIUM_TABLE[:100], ttl=1)
    directory = small_redis_stack.data_directory / "tables" / dataset["id"]
    wait_until(lambda: not directory.exists())
    assert_problem(small_redis_stack.client.get(f"/datasets/{dataset['id']}"), 404)


DELETE_AND_THEN_LOAD = """
import sys
import pytest
from partita_workers.errors import NotFound
from partita_workers.store import datasets

record = datasets.get_dataset("local", sys.argv[1])
datasets.delete_dataset("local", record.id)
with pytest.raises(NotFound):
    record.load()
"""


def test_dataset_deleted_during_a_read_is_not_reported_as_a_missing_object(small_redis_stack):
    dataset = upload_array(small_redis_stack.client, MEDIUM_TABLE)
    environment = build_environment(redis_url=small_redis_stack.get_redis_url())
    command = [sys.executable, "-c", DELETE_AND_THEN_LOAD, dataset["id"]]
    assert subprocess.run(command, env=environment).returncode == 0


UPLOAD_AND_DIE_BEFORE_COMMIT = """
import os
from partita_workers.store import datasets, objects, uploads
from tests.support import CUSTOMERS, read_dataset

uploads.UPLOAD_TIMEOUT_SECONDS = 1
write_object = objects.write_object

def write_and_exit(blob_id, *arguments):
    write_object(blob_id, *arguments)
    print(blob_id, flush=True)
    os._exit(0)

objects.write_object = write_and_exit
datasets.add_dataset("interrupted", read_dataset(CUSTOMERS), None)
"""


def test_upload_interrupted_by_a_crash_leaves_no_object_or_reservation(small_redis_stack):
    blob_id = subprocess.check_output(
        [sys.executable, "-c", UPLOAD_AND_DIE_BEFORE_COMMIT],
        env=build_environment(redis_url=small_redis_stack.get_redis_url()),
        cwd=ROOT,
        text=True,
    ).strip()
    assert blob_id
    wait_until(lambda: not (small_redis_stack.data_directory / "tables" / blob_id).exists())
    with small_redis_stack.connect_redis() as redis:
        assert not redis.exists("partita:usage:interrupted", f"partita:upload:{blob_id}")


def test_worker_with_only_the_redis_url_finds_the_data_directory(small_redis_stack):
    client = small_redis_stack.client
    dataset = upload_array(client, MEDIUM_TABLE)
    environment = build_environment(redis_url=small_redis_stack.get_redis_url())
    with (
        suspend_process(small_redis_stack.find_process("quick")),
        run_process([*PARTITA, "worker", "--queue", "quick"], env=environment),
    ):
        client.run(dataset, FAST_KMEANS)
    wait_until_ready(client)


@pytest.fixture
def small_disk(tmp_path_factory):
    directory = tmp_path_factory.mktemp("disk")
    command = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", directory]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("mounting a tmpfs requires root")
    yield directory
    subprocess.run(["umount", "--lazy", directory], check=True)


def test_full_disk_rejects_uploads_and_leaves_space_for_redis(small_disk):
    with Stack(small_disk) as stack:
        client, content = stack.client, encode_as_npy(make_two_group_table(60_000, 4))  # 1.9 MB.
        responses = [client.post("/datasets", content=content) for _ in range(5)]
        assert [response.status_code for response in responses] == [201, 201, 201, 507, 507]
        assert "free space" in assert_problem(responses[-1], 507, "storage_full")
        assert len(list((small_disk / "tables").iterdir())) == 3

        dataset = {"id": responses[0].json()["id"]}
        job = client.wait(client.submit(dataset, {"method": FUZZY["method"] | {"k": 6}}))
        assert (job["status"], job["error"]["code"]) == ("failed", "storage_full")
        client.run(INLINE_DATASET, FAST_KMEANS)
        assert client.delete(f"/datasets/{dataset['id']}").status_code == 204
        assert client.post("/datasets", content=content).status_code == 201


def test_documented_backup_restores_while_datasets_are_deleted(tmp_path_factory):
    require_program("redis-cli")
    manual = (ROOT / "docs" / "operations.md").read_text()
    commands = re.search(r"## Backup.*?```sh\n(.*?)```", manual, re.DOTALL)[1]
    variables = commands.splitlines()[0]
    before_copy, copy_command = commands.split("\ncp ", 1)
    directory = tmp_path_factory.mktemp("bk")

    def run_shell(script):
        subprocess.run(["sh", "-ec", script], cwd=directory, check=True, capture_output=True)

    with Stack(directory / "partita-data") as stack:
        client = stack.client
        dataset = upload_array(client, MEDIUM_TABLE)
        job = client.run(dataset, FUZZY)
        memberships = client.request_json("GET", job["links"]["probabilities"])
        publish_job(client, "model", job)
        model_file = client.get("/models/model/export").raise_for_status().content
        run_shell(before_copy)
        for path in ("/models/model", job["links"]["self"], f"/datasets/{dataset['id']}"):
            assert client.delete(path).status_code == 204
        run_shell(f"{variables}\ncp {copy_command}")
        wait_until(lambda: not list_stored_files(stack.data_directory / "tables"))
    with Stack(directory / "backup") as stack:
        assert stack.client.request_json("GET", job["links"]["probabilities"]) == memberships
        assert stack.client.get("/models/model/export").content == model_file
        assert stack.client.run(dataset, FUZZY)["result"] == job["result"]
