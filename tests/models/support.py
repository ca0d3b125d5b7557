"""Tables of known groups, and the calls that the tests of published models share."""

import numpy as np
import polars as pl

CENTRES = {"a": (0, 0), "b": (20, 0), "c": (0, 20), "d": (20, 20), "far": (70, 70)}
COLUMNS = {"id": "customer", "use": ["x", "y"]}


def make_groups(sizes, seed=0):
    """Return a table with `sizes[name]` rows around each named centre, and a `group` column."""
    groups = np.repeat(list(sizes), list(sizes.values()))
    X = np.array([CENTRES[name] for name in groups]) + np.random.default_rng(seed).normal(
        size=(len(groups), 2)
    )
    ids = [f"c{seed}-{index}" for index in range(len(X))]
    return pl.DataFrame({"customer": ids, "x": X[:, 0], "y": X[:, 1], "group": groups})


def get_centre_records(*names):
    return [dict(zip("xy", CENTRES[name], strict=True)) for name in names]


def fit_groups(client, sizes, seed=0, method=None, **fields):
    spec = {"columns": COLUMNS, "method": method or {"name": "kmeans", "k": len(sizes)}}
    return client.run(client.upload(make_groups(sizes, seed).to_dict()), spec | fields)


def publish_job(client, name, job, **options):
    return client.request_json("PUT", f"/models/{name}", json={"job": job["id"]}, **options)


def predict_records(client, path, records, **params):
    body = {"dataset": {"records": records}}
    return client.request_json("POST", f"{path}/predict", json=body, params=params)


def find_predictor_process(stack):
    children = stack.find_process("api").children()
    return next(child for child in children if "predictor" in " ".join(child.cmdline()))
