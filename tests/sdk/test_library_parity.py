"""The SDK and the library take the same tables and keywords. `test_encoding` compares cells."""

import datetime
import inspect
import itertools
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from partita_client import Partita, Problem, models
from partita_client.arguments import build_spec
from partita_client.encoding import encode_json

import partita as library
from partita.library.arguments import split_keywords
from partita.schemas.methods import SPECS
from partita.schemas.spec import Analysis, Stability
from tests.sdk.samples import DOCUMENT
from tests.support import DATA

IRIS = DATA / "iris.csv"
FRAME = pl.read_csv(IRIS).select(pl.col(pl.Float64))
WITH_TOKEN = [("lost", *FRAME.row(0)[1:]), *FRAME.rows()[1:]]
TABLES = {
    "path": (IRIS, None),
    "string": (str(IRIS), None),
    "bytes": (IRIS.read_bytes().replace(b",", b"|"), {"delimiter": "|"}),
    "polars": (FRAME, None),
    "pandas": (pd.read_csv(IRIS).rename_axis("flower"), None),
    "array": (FRAME.to_numpy(), None),
    "structured array": (FRAME.to_numpy(structured=True), None),
    "masked array": (np.ma.masked_greater(FRAME.to_numpy(), 7.5), None),
    "object array": (np.array(WITH_TOKEN, object), {"missing": "lost"}),
    "records": (FRAME.to_dicts(), None),
    "records with read": (FRAME.to_dicts(), {"missing": "5.1"}),
    "rows": (FRAME.rows(), None),
    "rows with read": (WITH_TOKEN, {"missing": "lost"}),
    "array rows": (list(FRAME.to_numpy()), None),
    "records source": ({"records": FRAME.to_dicts()}, None),
    "rows source": ({"rows": FRAME.rows(), "columns": FRAME.columns}, None),
    "rows source with read": ({"rows": WITH_TOKEN, "columns": FRAME.columns}, {"missing": "lost"}),
}
VALUES = [
    None,
    "text",
    range(2, 5),
    (2, np.int64(3)),
    {"a": 1}.keys(),
    np.arange(4.0).reshape(2, 2),
    np.float32(0.5),
    np.datetime64("2026-01-02", "ns"),
    pd.Index(["x", "y"]),
    pl.Series([2, 3]),
    {0: {"use": ("x",)}},
    Decimal("3"),
    Decimal("0.5"),
    datetime.timedelta(hours=1),
    datetime.date(2026, 1, 2),
    models.ClusterRange(max_=4),
    Stability(draws=5),
]
METHODS = [None, "kmeans", {"name": "kmeans", "k": 2}, models.KMeans(k=2), SPECS["kmeans"](k=2)]
KEYWORDS = {
    "dataset",
    "misspelt",
    *DOCUMENT["components"]["schemas"]["JobSpec"]["properties"],
    *(name for spec in (Analysis, *SPECS.values()) for name in spec.model_fields),
} - {"method"}


def test_cluster_has_the_same_parameters_apart_from_where_it_runs():
    sdk_names, library_names = (
        inspect.signature(function).parameters.keys()
        for function in (Partita.cluster, library.cluster)
    )
    assert sdk_names ^ library_names == {"self", "idempotency_key", "threads"}


def test_every_keyword_gives_the_same_spec():
    for keyword, method, value in itertools.product(KEYWORDS, METHODS, VALUES):
        sent = json.loads(encode_json(build_spec(method, {keyword: value})))
        assert split_keywords(method, {keyword: value}) == sent, (keyword, method, value)


@pytest.mark.parametrize(("table", "read"), TABLES.values(), ids=TABLES)
def test_table_gives_the_same_result_and_predictions(partita, table, read):
    keywords = {"k": range(2, 5), "seed": np.int64(1), "ttl": datetime.timedelta(hours=1)}
    job = partita.cluster(table, "kmeans", read=read, **keywords)
    clustering = library.cluster(table, "kmeans", read=read, **keywords)
    assert job.result.labels == clustering.labels.tolist()
    assert job.result.centres == clustering.result.centres
    assert job.spec.to_dict().items() >= clustering.spec.model_dump(mode="json").items()
    predicted_labels = clustering.predict(table, read=read).labels.tolist()
    assert partita.predict(job, table, read=read).labels == predicted_labels


@pytest.mark.parametrize(
    ("table", "keywords"),
    [
        ([], {}),
        ([1.5, 2.5, 9.5], {}),
        (tuple(FRAME.rows()), {}),
        (FRAME.to_dict(as_series=False), {}),
        (FRAME.lazy(), {}),
        (pd.Series([1.5, 2.5, 9.5]), {}),
        (FRAME, {"eps": np.nan}),
        (FRAME, {"eps": np.inf}),
        (FRAME, {"dataset": {"id": "other"}}),
        (FRAME, {"read": {"delimeter": ";"}}),
    ],
)
def test_both_reject_the_same_arguments(partita, table, keywords):
    with pytest.raises(library.InvalidRequest):
        library.cluster(table, "dbscan", **keywords)
    with pytest.raises((Problem, TypeError, ValueError)):
        partita.cluster(table, "dbscan", **keywords)
