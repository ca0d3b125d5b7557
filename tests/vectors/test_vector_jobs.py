import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import partita
from partita.errors import InvalidRequest, UnsuitableData
from tests.vectors.support import encode_frame, generate_embeddings, is_same_partition

X, GROUPS = generate_embeddings()
PRICES = np.random.default_rng(1).normal(0, 1000, len(X))
FRAME = pl.DataFrame({"id": [f"d{row}" for row in range(len(X))], "embedding": X, "price": PRICES})


def replace_vector(row, vector):
    vectors = X.tolist()
    vectors[row] = vector
    return {"id": FRAME["id"].to_list(), "embedding": vectors}


ENCODERS = {
    "json": lambda columns: json.dumps(columns).encode(),
    "parquet": lambda columns: encode_frame(columns, "write_parquet"),
    "csv": lambda columns: pd.DataFrame(columns).to_csv(index=False).encode(),
}


@pytest.mark.parametrize("method", ["kmeans", "hierarchical", "kmedoids", "gmm"])
def test_vector_is_used_alone_unscaled_and_under_one_name(method):
    fit = partita.cluster(FRAME, method, k=3)
    assert is_same_partition(fit.labels, GROUPS)
    assert (fit.spec.columns.use, fit.spec.prepare.scale) == (["embedding"], "none")
    assert [(each.name, each.length) for each in fit.result.columns] == [("embedding", 64)]
    assert [each.column for each in fit.result.left_out] == ["id", "price"]
    assert [len(centre["embedding"]) for centre in fit.result.centres] == [64] * 3
    assert fit.predict(FRAME).labels.tolist() == fit.labels.tolist()


def test_resolved_spec_gives_the_same_result():
    fit = partita.cluster(FRAME, "kmeans", k=3)
    assert partita.cluster(FRAME, **fit.spec.model_dump()).result == fit.result


@pytest.mark.parametrize("file_format", ENCODERS)
@pytest.mark.parametrize(
    ("vector", "message"),
    [
        ([0.5] * 63, r"length 64, but row 17 \(from 0\) has length 63"),
        ([np.nan] + [0.5] * 63, r"row 17 \(from 0\) has a NaN"),
        ([0.0] * 64, r"zero vector in row 17 "),
    ],
    ids=["length", "nan", "zero"],
)
def test_invalid_vector_is_reported_with_its_row(file_format, vector, message):
    content = ENCODERS[file_format](replace_vector(17, vector))
    options = {"k": 3, "metric": "cosine", "linkage": "average"}
    with pytest.raises(UnsuitableData, match=message):
        partita.cluster(content, "hierarchical", **options)
    fit = partita.cluster(content, "hierarchical", prepare={"missing": "drop"}, **options)
    assert np.flatnonzero(fit.labels < 0).tolist() == [17]
    prediction = fit.predict(content)
    assert prediction.labels.tolist() == fit.labels.tolist()
    assert [each.row for each in prediction.warnings if each.column == "embedding"] == [17]


@pytest.mark.parametrize("file_format", ENCODERS)
def test_row_without_a_vector_is_unlabelled(file_format):
    fit = partita.cluster(ENCODERS[file_format](replace_vector(4, None)), "kmeans", k=3)
    assert [(each.reason, each.rows) for each in fit.result.unclustered] == [("all_missing", [4])]


@pytest.mark.parametrize(
    "rows",
    [
        X[:2],
        X[:2].tolist(),
        [{"embedding": row} for row in X[:2].tolist()],
        [{f"embedding.{index}": value for index, value in enumerate(row)} for row in X[:2]],
    ],
    ids=["array", "rows", "records", "elements"],
)
def test_saved_model_predicts_new_vectors(rows, tmp_path):
    fit = partita.cluster(FRAME, "kmeans", k=3)
    fit.save(tmp_path / "model")
    assert partita.load_model(tmp_path / "model").predict(rows).labels.tolist() == [*fit.labels[:2]]


def test_predict_rejects_a_batch_of_another_length():
    with pytest.raises(UnsuitableData, match=r"length 32, as in row 0 .* had length 64"):
        partita.cluster(FRAME, "kmeans", k=3).predict([{"embedding": X[0, :32]}])


@pytest.mark.parametrize(
    ("table", "names"),
    [(FRAME, ["embedding.0", "embedding.63"]), (X, ["column_1", "column_64"])],
    ids=["list", "array"],
)
def test_named_elements_are_numeric_columns(table, names):
    fit = partita.cluster(table, "kmeans", k=3, columns={"use": names})
    expected = partita.cluster(X[:, [0, 63]], "kmeans", k=3)
    assert [column.name for column in fit.result.columns] == names
    assert fit.labels.tolist() == expected.labels.tolist() == fit.predict(table).labels.tolist()


def test_numeric_type_combines_the_elements_with_other_columns():
    columns = {"use": ["embedding", "price"]}
    with pytest.raises(InvalidRequest, match="clustered on alone"):
        partita.cluster(FRAME, "kmeans", k=3, columns=columns)
    columns["types"] = {"embedding": "numeric"}
    assert len(partita.cluster(FRAME, "kmeans", k=3, columns=columns).result.columns) == 65


def test_short_vector_beside_measurements_is_used_with_them():
    fit = partita.cluster(pl.DataFrame({"position": X[:, 2:4], "price": PRICES}), "kmeans", k=2)
    assert fit.spec.columns.use == ["position.0", "position.1", "price"]


def test_scaling_a_vector_is_rejected():
    with pytest.raises(InvalidRequest, match="never scaled"):
        partita.cluster(FRAME, "kmeans", k=3, prepare={"scale": "standard"})


def test_unused_vector_is_left_out_under_one_name():
    fit = partita.cluster(FRAME, "kmeans", k=2, columns={"use": ["price"]})
    assert [each.column for each in fit.result.left_out] == ["id", "embedding"]
