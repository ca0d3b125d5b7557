"""Save a store with a job or a model of every method, as this release writes it.

    python -m tests.stored.make jobs|models

Run each once for a new format version, and never replace the file of a released one.
"""

import base64
import json
import lzma
import sys
import tempfile
from pathlib import Path

from partita.schemas.methods import SPECS
from partita_workers.store.connection import FORMAT_VERSION
from tests.stack import Stack, wait_until
from tests.support import CUSTOMERS

NEW_ROWS = {
    "columns": ["age", "income", "spend", "visits", "region", "member", "plan"],
    "rows": [
        [58, 42_000, 900.0, 6, "rural", "no", "basic"],
        [41, 68_000, 2600.0, 14, "suburban", "yes", "plus"],
        [29, 55_000, 4300.0, 30, "urban", "yes", "premium"],
    ],
}
# Large enough for a shared id column and for result parts in an object. "1.10" is source text.
OBJECT_TABLE = {
    "id": [f"row-{index:040}" for index in range(2000)],
    "x": [f"{index % 3 * 10 + index % 5}.10" for index in range(2000)],
}
OBJECT_SPEC = {"method": {"name": "fuzzy", "k": 5}, "columns": {"id": "id"}}
# The merge and the split leave a gap in the labels of the third version.
HISTORY_SPECS = [
    {"columns": {"use": NEW_ROWS["columns"][:4]}, "method": {"name": name, "k": k}}
    for name, k in (("kmeans", 3), ("kmeans", 2), ("gmm", 3))
]


def read_model_responses(client, name):
    """Return what each version of a stored model describes and predicts."""
    path, responses = f"/models/{name}", {}
    for version in client.request_json("GET", path)["versions"]:
        query, body = {"version": version}, {"dataset": NEW_ROWS}
        reply = client.request_json("POST", f"{path}/predict", params=query, json=body)
        responses[str(version)] = {
            "": client.request_json("GET", path, params=query),
            "/predict": {field: reply[field] for field in ("labels", "cluster_names")},
        }
    return responses


def read_responses(client, job):
    """Return, by path, the responses that a stored job gives without a new fit."""
    job_path, responses = f"/jobs/{job['id']}", {}
    for path in ("", "/labels", "/tree", "/probabilities"):
        if (response := client.get(job_path + path)).is_success:
            responses[path] = response.json()
    if job["spec"]["columns"]["id"]:
        responses["/labels.csv"] = client.get(f"{job_path}/labels.csv").text
    if (response := client.post(f"{job_path}/predict", json={"dataset": NEW_ROWS})).is_success:
        responses["/predict"] = response.json()["labels"]
    return responses


def encode_base64(content):
    return base64.b64encode(content).decode()


def dump_store(stack):
    """Return the store field by field, because an RDB file does not load in every Redis."""
    directory = stack.data_directory / "tables"
    with stack.connect_redis() as redis:
        wait_until(lambda: not redis.exists("partita:garbage"))
        return {
            "hashes": {
                key.decode(): {
                    name.decode(): encode_base64(value)
                    for name, value in redis.hgetall(key).items()
                }
                for key in redis.scan_iter("partita:*", _type="hash")
            },
            "sorted_sets": {
                key.decode(): {
                    member.decode(): score
                    for member, score in redis.zrange(key, 0, -1, withscores=True)
                }
                for key in redis.scan_iter("partita:*", _type="zset")
                if b":workers:" not in key
            },
            "objects": {
                str(path.relative_to(directory)): encode_base64(path.read_bytes())
                for path in directory.glob("*/*")
            },
        }


def create_jobs(client):
    dataset = client.upload(CUSTOMERS)
    jobs = [client.run(dataset, spec.example) for spec in SPECS.values()]
    jobs.append(client.run(client.upload(OBJECT_TABLE), OBJECT_SPEC))
    return {job["id"]: read_responses(client, job) for job in jobs}


def create_models(client):
    """Publish each method's example, and a model with a history. Only the models remain."""
    dataset = client.upload(CUSTOMERS)
    specs = [(name, spec.example) for name, spec in SPECS.items() if spec.assignment_rule]
    for name, spec in specs + [("history", spec) for spec in HISTORY_SPECS]:
        job = client.run(dataset, spec)
        client.request_json("PATCH", job["links"]["self"], json={"cluster_names": {"0": name}})
        client.request_json("PUT", f"/models/{name}", json={"job": job["id"]})
        client.delete(job["links"]["self"]).raise_for_status()
    client.delete(f"/datasets/{dataset['id']}").raise_for_status()
    client.request_json("PUT", "/models/history", json={"version": 2})
    return {name: read_model_responses(client, name) for name in [*dict(specs), "history"]}


if __name__ == "__main__":
    prefix, create = {"jobs": ("format", create_jobs), "models": ("models", create_models)}[
        sys.argv[1]
    ]
    with tempfile.TemporaryDirectory() as data_directory, Stack(Path(data_directory)) as stack:
        saved = {"answers": create(stack.client)} | dump_store(stack)
    with Path(__file__).with_name(f"{prefix}-{FORMAT_VERSION}.json.xz").open("xb") as file:
        file.write(lzma.compress(json.dumps(saved).encode()))
