"""Tables and shortcuts for the tests of `auto`."""

import numpy as np

from tests.support import run_job


def run_auto(data, threads=1, **spec):
    return run_job(data, spec, threads)


def name_columns(X):
    return {f"x{index}": values for index, values in enumerate(X.T)}


def cluster_with_truth(data, classes, columns=None, **spec):
    """Return the result of `auto`, compared with `classes`."""
    table = name_columns(data) if isinstance(data, np.ndarray) else data
    columns = (columns or {}) | {"truth": "truth"}
    return run_auto(table | {"truth": classes}, columns=columns, **spec).result


def make_blobs(rng, n, d=3):
    classes = rng.integers(3, size=n)
    return 6 * np.eye(d)[classes] + rng.normal(size=(n, d)), classes


def make_unrelated_categories(rng, n):
    return {"colour": rng.choice(list("abcd"), n), "flag": rng.choice(["y", "n"], n)}


def get_warning_codes(result):
    return [warning.code for warning in result.warnings]
