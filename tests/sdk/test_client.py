"""The client against a running stack."""

import asyncio
import io
import json
import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from partita_client import AsyncPartita, JobFailed, Partita, Problem, models
from partita_client.generated.api.answers import get_plot_svg
from partita_client.generated.api.datasets import create_dataset, list_datasets
from partita_client.generated.api.jobs import create_job
from partita_client.generated.api.service import list_methods
from partita_client.generated.types import File

from tests.sdk.samples import assert_contains
from tests.stack import Stack
from tests.support import CUSTOMERS, DATA, ROOT

IRIS = DATA / "iris.csv"
MEASUREMENTS = pl.read_csv(IRIS).select(pl.col(pl.Float64))


@pytest.fixture(scope="module")
def job(partita):
    return partita.cluster(IRIS, "kmeans", k=range(2, 5), criterion="calinski_harabasz")


@pytest.mark.parametrize(
    "table",
    [
        str(IRIS),
        IRIS.read_bytes(),
        MEASUREMENTS,
        pd.read_csv(IRIS),
        pd.DataFrame(MEASUREMENTS.to_numpy()),
        MEASUREMENTS.to_numpy(),
        MEASUREMENTS.to_dicts(),
        MEASUREMENTS.rows(),
    ],
    ids=["name", "bytes", "polars", "pandas", "pandas unnamed", "numpy", "records", "rows"],
)
def test_every_table_type_gives_the_same_labels(partita, job, table):
    actual = partita.cluster(table, "kmeans", k=np.int64(3))
    assert actual.result.sizes == [62, 50, 38]
    assert actual.result.labels == job.result.labels == partita.labels(job.id)


def test_pandas_frame_keeps_named_index_missing_values_and_last_row(partita):
    names = pd.Index(["a", "b", "c", "d", "e", "Total"], name="shop")
    frame = pd.DataFrame({"x": [1, 2, np.nan, 4, 5, 12], "y": [1, 2, 3, 4, 5, 15]}, names)
    columns = {"id": "shop", "use": ["x", "y"]}
    job = partita.cluster(frame, "kmeans", k=2, columns=columns, prepare={"missing": "drop"})
    assert job.result.labels == [0, 0, None, 0, 0, 1]
    assert pl.read_csv(partita.download(job, "labels.csv"))["shop"].to_list() == list(names)


def test_method_accepts_dict_or_model_and_dataset_is_reusable(partita):
    dataset = partita.upload(IRIS, ttl=600)
    options = {"seed": 7, "prepare": {"scale": "none"}}
    by_dict = partita.cluster(dataset, {"name": "kmeans", "k": 2}, k=3, **options)
    by_model = partita.wait(partita.submit({"id": dataset.id}, models.KMeans(k=3), **options).id)
    assert by_dict.spec == by_model.spec == partita.job(by_dict).spec
    assert (by_dict.spec.seed, by_dict.spec.method.k) == (7, 3)
    assert partita.compare(by_dict, by_model).ari == 1
    species = {"dataset": dataset.id, "column": dataset.columns[-1].name}
    assert partita.compare(species, by_dict).ari == pytest.approx(0.7302, abs=1e-4)


def test_read_options_reach_the_service(partita):
    job = partita.cluster(b"x\n1.5\n2.5\nlost\n9.5\n", "kmeans", k=2, read={"missing": "lost"})
    assert job.result.labels == [0, 0, None, 1]


def test_predict_reproduces_fitted_labels_and_deletes_its_upload(partita, job):
    before = list_datasets.sync(client=partita.api, limit=1).items
    predicted = partita.predict(job, MEASUREMENTS[:, ::-1])
    assert predicted.labels == job.result.labels == np.argmin(predicted.distances, 1).tolist()
    assert list_datasets.sync(client=partita.api, limit=1).items == before


def test_nan_in_a_record_is_a_missing_value(partita, job):
    column = MEASUREMENTS.columns[0]
    predicted = partita.predict(job, [MEASUREMENTS.row(0, named=True) | {column: float("nan")}])
    assert [(each.row, each.column) for each in predicted.warnings] == [(0, column)]


def test_select_profile_plot_and_download(partita, job):
    selected = partita.select(job, k=2)
    assert (selected.parent, set(selected.result.labels)) == (job.id, {0, 1})
    assert [cluster.size for cluster in partita.profile(selected).clusters] == selected.result.sizes
    assert b"<svg" in partita.plot(job, "path")
    assert partita.plot(job, "scatter", "png").startswith(b"\x89PNG")
    assert partita.download(job, "report").lower().startswith(b"<!doctype html")
    labelled_rows = pl.read_parquet(partita.download(job, "labels.parquet", rows=True))
    assert labelled_rows.select(MEASUREMENTS.columns).equals(MEASUREMENTS)


def test_download_merges_the_query_string_of_its_path_with_keywords(partita, job):
    with_rows = partita.download(job, "labels.csv", rows=True)
    without_rows = partita.download(job, "labels.csv")
    assert partita.download(job, "labels.csv?rows=true") == with_rows != without_rows
    assert partita.download(job, "labels.csv?rows=true", rows=False) == without_rows
    plot = partita.download(job, "plots/scatter.svg?width=600", height=500)
    assert plot == partita.plot(job, "scatter", width=600, height=500)


def test_rejected_request_raises_problem_with_code_and_remedy(partita):
    with pytest.raises(Problem, match="Did you mean 'n_starts'") as raised:
        partita.cluster(IRIS, "kmeans", n_start=3)
    assert (raised.value.status, raised.value.code) == (422, "invalid_request")


def test_failed_job_raises_picklable_error(partita):
    with pytest.raises(JobFailed, match="distinct") as raised:
        partita.cluster([[0.5, 1.5], [2.5, 7.5]] * 10, "kmeans", k=3)
    error = pickle.loads(pickle.dumps(raised.value))
    assert partita.job(error.job_id).error.detail == error.detail


def test_wait_timeout_cancel_and_delete(partita):
    rows = np.random.default_rng(0).random((20_000, 5))
    job = partita.submit(rows, "kmeans", k=range(2, 60), stability={"draws": 1000})
    with pytest.raises(TimeoutError, match=job.id):
        partita.wait(job, 0)
    assert partita.cancel(job).status == "cancelled"
    with pytest.raises(JobFailed, match="cancelled"):
        partita.wait(job)
    partita.delete(job)
    with pytest.raises(Problem, match="job_not_found"):
        partita.job(job)


def test_async_client_matches_sync_client(stack, job):
    async def run_jobs():
        async with AsyncPartita(stack.url, trust_env=False) as partita:
            jobs = await asyncio.gather(
                *(partita.cluster(table, "kmeans", k=3) for table in (IRIS, MEASUREMENTS))
            )
            predicted = await partita.predict(jobs[0], IRIS)
            assert (await list_methods.asyncio(client=partita.api)).items
        return [each.result.labels for each in jobs] + [predicted.labels]

    assert asyncio.run(run_jobs()) == [job.result.labels] * 3


def test_sync_and_async_clients_have_the_same_methods():
    def get_public_names(client):
        return {name for name in dir(client) if not name.startswith("_")}

    assert get_public_names(Partita) ^ get_public_names(AsyncPartita) == {"close", "aclose"}


def test_api_key_is_sent_by_handwritten_and_generated_clients(tmp_path):
    key = "a-secret-for-this-test"
    with Stack(tmp_path, api_keys=f"me:{key}") as stack:
        with Partita(stack.url, key, trust_env=False) as partita:
            dataset = partita.upload(IRIS)
            assert list_datasets.sync(client=partita.api).items == [dataset]
        with Partita(stack.url, trust_env=False) as anonymous, pytest.raises(Problem) as raised:
            anonymous.upload(IRIS)
    assert raised.value.status == 401


def test_generated_operations_upload_run_and_plot(partita):
    dataset = create_dataset.sync(client=partita.api, body=File(io.BytesIO(IRIS.read_bytes())))
    spec = models.JobSpec(dataset=models.DatasetRef(dataset.id), method=models.KMeans(k=3))
    job = partita.wait(create_job.sync(client=partita.api, body=spec))
    assert isinstance(job.result.model, models.KMeansModel)
    assert b"<svg" in get_plot_svg.sync(job.id, "scatter", client=partita.api).payload.read()
    assert get_plot_svg.sync("gone", "scatter", client=partita.api).code == "job_not_found"


def load_published_examples():
    document = json.loads((ROOT / "openapi" / "openapi.json").read_text())
    body = document["paths"]["/jobs"]["post"]["requestBody"]["content"]["application/json"]
    return [pytest.param(each["value"], id=name) for name, each in body["examples"].items()]


@pytest.mark.parametrize("example", load_published_examples())
def test_published_example_runs_and_job_round_trips(partita, client, customers, example):
    spec = models.JobSpec.from_dict(example | {"dataset": customers})
    job = partita.wait(create_job.sync(client=partita.api, body=spec))
    expected = client.request_json("GET", f"/jobs/{job.id}", params={"include": "labels"})
    assert job.spec.to_dict() == expected["spec"]
    assert_contains(job.result.to_dict(), expected["result"])
    assert not isinstance(job.result.model, models.UnknownModel)


def run_python(code, cwd):
    setup = f"import sys; sys.path.insert(0, {str(ROOT / 'openapi' / 'client')!r})\n"
    process = subprocess.run([sys.executable, "-c", setup + code], cwd=cwd, capture_output=True)
    assert process.returncode == 0, process.stderr.decode()
    return process.stdout.decode()


def test_import_loads_no_server_frame_library_or_unused_model(tmp_path):
    loaded = run_python("import partita_client; print(*sys.modules)", tmp_path).split()
    assert not {
        "partita",
        "partita_workers",
        "partita_service",
        "pydantic",
        "numpy",
        "pandas",
        "polars",
    } & set(loaded)
    assert "tqdm" not in loaded
    assert len([name for name in loaded if ".models." in name]) < 10


def test_sdk_documentation_examples_run(stack, tmp_path):
    (tmp_path / "examples").symlink_to(CUSTOMERS.parent)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "sdk.md").read_text(), re.DOTALL)
    run_python("\n".join(blocks).replace("http://127.0.0.1:8000", stack.url), tmp_path)
    assert (tmp_path / "report.html").stat().st_size > 10_000
