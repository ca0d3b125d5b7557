"""Workers are shared between keys, and a job that exceeds its estimate does not block others."""

import pytest

from tests.faults.support import (
    API_KEYS_SETTING,
    FAST_KMEANS,
    INLINE_DATASET,
    get_auth_headers,
    get_job,
    make_two_group_table,
    remove_object_store,
    suspend_process,
    upload_array,
    wait_until_running,
)
from tests.stack import LONG_RUNNING_SPEC, Client, Stack, make_uniform_table, wait_until


@pytest.fixture(scope="module")
def keyed_stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("scheduling"), api_keys=API_KEYS_SETTING) as stack:
        yield stack


@pytest.fixture
def clients(keyed_stack):
    with (
        Client(keyed_stack.url, headers=get_auth_headers("one")) as one,
        Client(keyed_stack.url, headers=get_auth_headers("two")) as two,
    ):
        yield {"one": one, "two": two}


def test_job_of_another_key_does_not_wait_for_a_backlog_of_quick_jobs(keyed_stack, clients):
    one, two = clients.values()
    for _ in range(4):  # Loads the kernels, so that no job exceeds its time slice.
        one.run(INLINE_DATASET, FAST_KMEANS)
    with suspend_process(keyed_stack.find_process("quick")):
        backlog = [one.submit(INLINE_DATASET, FAST_KMEANS) for _ in range(30)]
        job = two.submit(INLINE_DATASET, FAST_KMEANS)
    start_time = two.wait(job)["started_at"]
    backlog = [one.wait(job) for job in backlog]
    assert all(job["status"] == "succeeded" for job in backlog)
    assert sum(job["started_at"] < start_time for job in backlog) <= 2


def test_keys_alternate_in_the_fit_queue(clients):
    datasets = {name: client.upload(make_uniform_table()) for name, client in clients.items()}
    jobs = {}
    for name, index in [("one", 0), ("one", 1), ("one", 2), ("two", 0), ("two", 1)]:
        jobs[name, index] = clients[name].submit(datasets[name], LONG_RUNNING_SPEC)
        if len(jobs) == 1:
            wait_until_running(clients[name], jobs[name, index])
    for name, index in [("one", 0), ("two", 0), ("one", 1), ("two", 1), ("one", 2)]:
        wait_until_running(clients[name], jobs[name, index])
        clients[name].post(jobs[name, index]["links"]["cancel"])


@pytest.mark.parametrize("key_name", ["one", "two"])
def test_jobs_that_exceed_their_estimates_do_not_block_a_quick_job(keyed_stack, clients, key_name):
    one = clients["one"]
    dataset = upload_array(one, make_two_group_table(100, 2))
    with remove_object_store(keyed_stack):  # These jobs now run indefinitely, without using CPU.
        slow_jobs = [one.submit(dataset, FAST_KMEANS) for _ in range(3)]
        wait_until(lambda: all(get_job(one, job)["started_at"] for job in slow_jobs[:2]))
        job = clients[key_name].submit(INLINE_DATASET, FAST_KMEANS)
        wait_until(lambda: clients[key_name].get_status(job) == "succeeded")
    for job in map(one.wait, slow_jobs):
        assert (job["status"], job["attempts"]) == ("succeeded", 1)
