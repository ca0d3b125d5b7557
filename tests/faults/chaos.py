"""Kill and suspend a stack's processes and remove its object store under load; check every job.

python -m tests.faults.chaos --jobs 3000 --faults 60 --seed 1
"""

import argparse
import random
import re
import signal
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import httpx
import psutil

from tests.faults.support import remove_object_store
from tests.stack import Stack, make_uniform_table, wait_until
from tests.support import encode_as_csv

LEASE_SECONDS = 2
CLIENT_COUNT = 4
TIMEOUT_SECONDS = 600
UPLOAD_INTERVAL = 5  # Every fifth job runs on a dataset of its own, which is uploaded under load.
PUBLISH_INTERVAL = 10  # Every tenth job is published, to a model that is named after its workload.
FAILURE_COUNTERS = (
    "lost",
    "ended twice",
    "wrong",
    "wrong models",
    "leaked objects",
    "leaked bytes",
)

TARGETS = ["fit child", "quick child", "fit", "quick", "api", "redis", "object store"]
SMALL_SPECS = [
    {"method": {"name": "kmeans", "k": 4}},
    {"method": {"name": "hierarchical", "linkage": "ward", "k": 3}},
    {"method": {"name": "kmeans", "k": {"min": 2, "max": 4}}},
]
LARGE_SPEC = {"method": {"name": "kmeans", "k": [20, 21], "n_starts": 20, "algorithm": "lloyd"}}
# Its memberships and its id column are large enough to be stored as objects.
OBJECT_SPEC = {"method": {"name": "fuzzy", "k": 5, "n_starts": 1}, "columns": {"id": "id"}}


def request_with_retry(client, method, path, **options):
    """Return the response to a request, retrying after a connection error or a 503."""

    def send_request():
        with suppress(httpx.TransportError):
            response = client.request(method, path, **options)
            if response.status_code != 503:
                assert response.is_success or method == "DELETE", response.text
                return response
        return None

    return wait_until(send_request, TIMEOUT_SECONDS)


def wait_for_final_state(client, job):
    def get_if_finished():
        path = f"/jobs/{job['id']}?wait=20&include=labels"
        state = request_with_retry(client, "GET", path).json()
        return state if state["finished_at"] else None

    return wait_until(get_if_finished, TIMEOUT_SECONDS)


def run_job(client, table, spec, idempotency_key, dataset=None):
    """Run `spec` on `dataset`, or else on a new upload of `table`, and return its final state."""
    headers = {"idempotency-key": idempotency_key}
    if dataset is None:
        response = request_with_retry(client, "POST", "/datasets", content=table, headers=headers)
        dataset = {"id": response.json()["id"]}
    body = spec | {"dataset": dataset}
    job = request_with_retry(client, "POST", "/jobs", json=body, headers=headers).json()
    return wait_for_final_state(client, job)


def read_output(client, job):
    """Return a job's result and labels, with the parts that are in the object store."""
    if "probabilities" not in job["links"]:
        return job["result"], None
    path = f"/jobs/{job['id']}/probabilities.csv"
    return job["result"], request_with_retry(client, "GET", path).text


def publish_job(client, name, job):
    """Return the version that the job became, and whether the model then predicts as it does."""
    path, headers = f"/models/{name}", {"idempotency-key": job["id"]}
    model = request_with_retry(client, "PUT", path, json={"job": job["id"]}, headers=headers).json()
    body = {"dataset": {"records": [{column["name"]: 0.5 for column in model["columns"]}]}}
    reply = request_with_retry(client, "POST", f"{path}/predict", json=body).json()
    expected = request_with_retry(client, "POST", job["links"]["predict"], json=body).json()
    return model["version"], reply["version"] >= model["version"] and reply["labels"] == expected[
        "labels"
    ]


def count_wrong_models(client, publications):
    """Count the models that predicted wrongly, or whose versions are not one for each publish."""
    return sum(
        not all(is_correct for _, is_correct in outcomes)
        or sorted(version for version, _ in outcomes)
        != request_with_retry(client, "GET", f"/models/{name}").json()["versions"]
        for name, outcomes in publications.items()
        if outcomes
    )


def inject_fault(stack, target, rng):
    """Inject one fault and describe it. A suspension may last longer than a lease."""
    is_suspension = rng.random() < 0.4
    duration_seconds, child_fraction = rng.uniform(0.2, 2 * LEASE_SECONDS), rng.random()
    if target == "object store":
        with remove_object_store(stack):
            time.sleep(duration_seconds)
        return "removed object store"

    def find_target_process():
        with suppress(psutil.Error):
            parent = stack.find_process(target.split()[0])
            candidates = parent.children() if parent and "child" in target else [parent]
            return candidates[int(child_fraction * len(candidates))] if candidates else None

    process = wait_until(find_target_process)
    stack.send_signal(process, signal.SIGSTOP if is_suspension else signal.SIGKILL)
    if is_suspension:
        time.sleep(duration_seconds)
        stack.send_signal(process, signal.SIGCONT)
    return f"{'suspended' if is_suspension else 'killed'} {target}"


def count_leaks(stack):
    """Delete every model, job and dataset, and count the objects and the quota that remain."""
    for collection, field in (("/models", "name"), ("/jobs", "id"), ("/datasets", "id")):
        while items := request_with_retry(stack.client, "GET", collection).json()["items"]:
            for item in items:
                request_with_retry(stack.client, "DELETE", f"{collection}/{item[field]}")
    with stack.connect_redis() as redis:
        wait_until(lambda: not redis.keys("partita:upload:*"), TIMEOUT_SECONDS)
        # Bring forward the second deletion of each interrupted write.
        for entry in redis.zrange("partita:garbage", 0, -1):
            redis.zadd("partita:garbage", {entry: 0}, xx=True)
        wait_until(lambda: not redis.exists("partita:garbage"))
        return {
            "leaked objects": len(list((stack.data_directory / "tables").iterdir()))
            + len(redis.keys("partita:blob:*")),
            "leaked bytes": int(redis.hget("partita:usage:local", "bytes") or 0),
        }


def build_workloads():
    """Return (table as CSV, spec) pairs, and their relative frequencies."""
    small_table = encode_as_csv(make_uniform_table(500, 4))
    x, y = make_uniform_table(2000, 2).T
    id_table = encode_as_csv({"id": [f"row-{index:040}" for index in range(2000)], "x": x, "y": y})
    workloads = [(small_table, spec | {"seed": seed}) for spec in SMALL_SPECS for seed in range(4)]
    workloads += [(id_table, OBJECT_SPEC), (encode_as_csv(make_uniform_table()), LARGE_SPEC)]
    return workloads, [1] * (len(workloads) - 2) + [3, 0.4]


def run_chaos(data_directory, job_count, fault_count, seed):
    """Return counts of the faults and outcomes. Those in `FAILURE_COUNTERS` must be 0."""
    rng = random.Random(seed)
    workloads, frequencies = build_workloads()
    workload_indices = rng.choices(range(len(workloads)), frequencies, k=job_count)
    with (
        Stack(data_directory, lease_seconds=LEASE_SECONDS) as stack,
        ThreadPoolExecutor(CLIENT_COUNT) as executor,
    ):
        client = stack.client
        reference_jobs = [
            run_job(client, *workload, f"reference-{index}")
            for index, workload in enumerate(workloads)
        ]
        assert all(job["status"] == "succeeded" for job in reference_jobs)
        expected_outputs = [read_output(client, job) for job in reference_jobs]
        permits, publications = threading.Semaphore(0), {i: [] for i in range(len(workloads))}

        def run_permitted_job(job_index):
            permits.acquire()
            index = workload_indices[job_index]
            dataset = reference_jobs[index]["spec"]["dataset"]
            is_upload = job_index % UPLOAD_INTERVAL == 0
            job = run_job(client, *workloads[index], str(job_index), None if is_upload else dataset)
            if job_index % PUBLISH_INTERVAL == 1 and job["status"] == "succeeded":
                publications[index].append(publish_job(client, index, job))
            return job

        futures = [executor.submit(run_permitted_job, index) for index in range(job_count)]
        fault_counts, targets = Counter(), cycle(rng.sample(TARGETS, len(TARGETS)))
        try:
            for fault_index in range(fault_count):  # Each fault hits a batch that has just started.
                start = job_count * fault_index // fault_count
                stop = job_count * (fault_index + 1) // fault_count
                wait_until(
                    lambda start=start: sum(f.done() for f in futures) > start - CLIENT_COUNT,
                    TIMEOUT_SECONDS,
                )
                permits.release(stop - start)
                time.sleep(rng.uniform(0, 0.2))
                fault_counts[inject_fault(stack, next(targets), rng)] += 1
        finally:
            permits.release(job_count)
        first_states = [future.result() for future in futures]

        final_states = [wait_for_final_state(client, job) for job in first_states]
        metrics = request_with_retry(client, "GET", "/metrics").text
        counts = re.findall(r'^partita_jobs_total(?!.*"publish")\S* (\S+)$', metrics, re.M)
        ended_count = sum(map(float, counts))
        changed_count = sum(a != b for a, b in zip(first_states, final_states, strict=True))
        outcome_counts = {
            "jobs": len({job["id"] for job in final_states}),
            "run again": sum(job["attempts"] > 1 for job in final_states),
            "lost": sum(job["status"] != "succeeded" for job in final_states),
            "ended twice": int(ended_count) - job_count - len(reference_jobs) + changed_count,
            "wrong models": count_wrong_models(client, publications),
            "wrong": sum(
                read_output(client, job) != expected_outputs[index]
                for job, index in zip(final_states, workload_indices, strict=True)
            ),
        }
        return dict(sorted(fault_counts.items())) | outcome_counts | count_leaks(stack)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in (("--jobs", 3000), ("--faults", 60), ("--seed", 1)):
        parser.add_argument(option, type=int, default=default)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        report = run_chaos(Path(directory), arguments.jobs, arguments.faults, arguments.seed)
    for name, count in report.items():
        print(f"{count:6} {name}")
    raise SystemExit(any(report[name] for name in FAILURE_COUNTERS))
