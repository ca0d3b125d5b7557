"""`import partita`: the same results as the service, with no effect on the host process."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import partita
from partita.library.runtime import open_run
from partita.schemas.methods import SPECS
from tests.support import CUSTOMERS, DATA, ROOT

IRIS = pl.read_csv(DATA / "iris.csv").select(pl.selectors.numeric())


@pytest.mark.parametrize("name", SPECS)
def test_library_matches_service_and_saved_model_matches_fitted(name, client, customers, tmp_path):
    example = SPECS[name].example
    clustering, job = partita.cluster(CUSTOMERS, **example), client.run(customers, example)
    labels = [None if label == -2 else label for label in clustering.labels.tolist()]
    assert labels == client.get_labels(job)
    assert clustering.result.sizes == job["result"]["sizes"]

    path = tmp_path / "model.partita"
    if clustering.spec.method.assignment_rule is None or clustering.spec.method.clusters_columns():
        with pytest.raises(partita.NotApplicable):
            clustering.save(path)
        return
    clustering.save(path)
    model = partita.load_model(path)
    expected, actual = clustering.predict(CUSTOMERS), model.predict(CUSTOMERS)
    np.testing.assert_equal(vars(actual), vars(expected))
    assert (model.spec, model.result) == (clustering.spec, clustering.result)


@pytest.mark.parametrize(
    "table",
    [
        IRIS.write_csv().encode(),
        pd.DataFrame(IRIS.to_dict(as_series=False)),
        IRIS.to_numpy(),
        IRIS.to_dicts(),
        [list(row) for row in IRIS.rows()],
    ],
    ids=["bytes", "pandas", "numpy", "records", "rows"],
)
def test_every_table_type_gives_the_same_labels(table):
    clustering = partita.cluster(table, "kmeans", k=np.int64(3))
    np.testing.assert_equal(clustering.labels, partita.cluster(IRIS, "kmeans", k=3).labels)
    np.testing.assert_equal(clustering.predict(table).labels, clustering.labels)


def test_invalid_option_raises_engine_error_without_http_status():
    with pytest.raises(partita.InvalidRequest, match="Did you mean 'n_starts'") as raised:
        partita.cluster(IRIS, "kmeans", k=3, nstarts=5)
    assert not hasattr(raised.value, "status")


def test_damaged_or_newer_model_file_is_rejected(tmp_path):
    path = tmp_path / "model.partita"
    partita.cluster(IRIS, "kmeans", k=3).save(path)
    content = path.read_bytes()
    for damaged in (b"", content[:200], content[:99] + bytes(40) + content[139:], b"a,b\n1,2"):
        path.write_bytes(damaged)
        with pytest.raises(partita.UnreadableFile, match="not a Partita model"):
            partita.load_model(path)
    manifest = json.dumps({"format": "partita-model", "version": 99}).encode()
    with path.open("wb") as file:
        np.savez(file, manifest=np.frombuffer(manifest, np.uint8))
    with pytest.raises(partita.UnreadableFile, match="format version 99"):
        partita.load_model(path)


def test_progress_bar_is_drawn_only_on_request_when_stderr_is_not_a_terminal(capsys):
    partita.cluster(IRIS, "kmeans", k=range(2, 6))
    assert capsys.readouterr().err == ""
    partita.cluster(IRIS, "kmeans", k=range(2, 6), progress=True)
    assert "0/1" in capsys.readouterr().err


def get_blas_thread_counts():
    return {
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    }


def test_blas_limit_is_restored_after_overlapping_calls():
    with threadpool_limits(2), ThreadPoolExecutor(1) as executor:
        second_call = open_run(0, 1, False)
        with open_run(0, 1, False):
            executor.submit(second_call.__enter__).result()
            assert get_blas_thread_counts() == {1}
        executor.submit(second_call.__exit__, None, None, None).result()
        assert get_blas_thread_counts() == {2}


HOST_SCRIPT = """
import logging, os, sys, threading, warnings
import numba, polars, psutil, scipy.linalg, threadpoolctl

def get_host_state():
    return (
        dict(os.environ),
        {name: value for name, value in vars(numba.config).items() if name.isupper()},
        (logging.root.level, list(logging.root.handlers)),
        threading.enumerate(),
        psutil.Process().children(),
        threadpoolctl.threadpool_info(),
    )

state = get_host_state()
import partita
clustering = partita.cluster(sys.argv[1], "kmeans", k=range(2, 5), threads=3, progress=True)
assert len(clustering.predict(sys.argv[1]).labels) == 400
assert get_host_state() == state
assert not {"celery", "redis", "fastapi", "partita_workers", "partita_service"} & set(sys.modules)
"""


def test_host_process_is_unchanged_and_server_limits_are_ignored():
    limits = {"PARTITA_JOB_MEMORY": "1", "PARTITA_MAX_UNPACKED": "1", "OPENBLAS_NUM_THREADS": "2"}
    command = [sys.executable, "-c", HOST_SCRIPT, CUSTOMERS]
    process = subprocess.run(command, env=os.environ | limits, cwd=ROOT, capture_output=True)
    assert process.returncode == 0, process.stderr.decode()


def test_importing_the_dependencies_leaves_no_environment_variable():
    script = "import os, partita; before = dict(os.environ); partita.cluster; "
    script += "print(sorted(os.environ.items() - before.items()))"
    environment = {"PYTHONPATH": str(ROOT), "PATH": os.defpath}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"[]\n"
