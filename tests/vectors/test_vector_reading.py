import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

from partita.errors import TooLarge, UnreadableFile
from partita.exports import encode_csv
from partita.schemas.datasets import ReadOptions
from partita.tables.limits import TableLimits
from partita.tables.read import read_file
from partita.tables.sources import read_table
from partita.tables.vectors import get_matrix
from partita_workers.store.datasets import deserialize_column, serialize_column
from tests.vectors.support import encode_frame, encode_npy, generate_embeddings

X, _ = generate_embeddings(12)
IDS = [f"d{row}" for row in range(len(X))]
RECORDS = [{"id": name, "embedding": row} for name, row in zip(IDS, X.tolist(), strict=True)]
ARRAYS = {"id": IDS, "embedding": X}
LISTS = {"id": IDS, "embedding": X.tolist()}
PANDAS_ARRAYS = pd.DataFrame({"id": IDS, "embedding": list(X)})
SOURCES = {
    "JSON records": json.dumps(RECORDS).encode(),
    "JSON columns": json.dumps(LISTS).encode(),
    "JSON Lines": "\n".join(map(json.dumps, RECORDS)).encode(),
    "Parquet arrays": encode_frame(ARRAYS, "write_parquet"),
    "Parquet lists": encode_frame(LISTS, "write_parquet"),
    "Arrow arrays": encode_frame(ARRAYS, "write_ipc"),
    "Arrow lists": encode_frame(LISTS, "write_ipc_stream"),
    "CSV": pd.DataFrame(LISTS).to_csv(index=False).encode(),
    "TSV": pd.DataFrame(LISTS).to_csv(index=False, sep="\t").encode(),
    "records": RECORDS,
    "records of arrays": [{"id": name, "embedding": row} for name, row in zip(IDS, X, strict=True)],
    "polars": pl.DataFrame(ARRAYS),
    "pandas arrays": PANDAS_ARRAYS,
    "pandas lists": pd.DataFrame(LISTS),
    "pandas as Parquet": PANDAS_ARRAYS.to_parquet(),
}


def read(table):
    return read_table(table, ReadOptions())


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_same_float32_column(source):
    dataset = read(SOURCES[source])
    summaries = [(each.name, each.type, each.length) for each in dataset.info.columns]
    assert summaries == [("id", "text", None), ("embedding", "vector", 64)]
    assert dataset.info.warnings == []
    stored = deserialize_column(serialize_column(dataset.frame["embedding"]), is_vector=True)
    np.testing.assert_array_equal(get_matrix(stored), X, strict=True)


def test_csv_with_numpy_notation_is_read():
    dataset = read(PANDAS_ARRAYS.to_csv(index=False).encode())
    np.testing.assert_allclose(get_matrix(dataset.frame["embedding"]), X, atol=1e-8)


def test_exported_csv_is_read_as_the_same_vectors():
    exported = read(encode_csv(read(SOURCES["polars"]).frame))
    np.testing.assert_array_equal(get_matrix(exported.frame["embedding"]).astype(np.float32), X)


@pytest.mark.parametrize("array", [X, X[:1], np.asfortranarray(X), X.astype(">f4"), X.astype("f8")])
def test_wide_array_is_one_vector_column(array):
    dataset = read(encode_npy(array))
    np.testing.assert_array_equal(get_matrix(dataset.frame["vector"]), X[: len(array)], strict=True)


@pytest.mark.parametrize(
    "content", [encode_npy(X), encode_frame({"v": X}, "write_ipc")], ids=["npy", "arrow"]
)
def test_float32_element_counts_four_bytes_against_the_limit(content):
    assert read_file(content, ReadOptions(), TableLimits(unpacked_bytes=X.nbytes)).info.rows == 12
    with pytest.raises(TooLarge):
        read_file(content, ReadOptions(), TableLimits(unpacked_bytes=X.nbytes - 1))


def test_stored_vectors_are_loaded_without_a_copy():
    content = serialize_column(pl.Series("v", np.ones((600_000, 2), np.float32)))
    matrix = get_matrix(deserialize_column(content, is_vector=True))
    assert np.shares_memory(matrix, np.frombuffer(content, np.uint8))


def test_null_vector_survives_the_store():
    column = read([{"embedding": None}, *RECORDS]).frame["embedding"]
    assert deserialize_column(serialize_column(column), is_vector=True).equals(column)


def test_first_vector_is_never_lost_as_a_header():
    content = pd.DataFrame({"v": X.tolist()}).to_csv(index=False, header=False).encode()
    with pytest.raises(UnreadableFile, match="header=false"):
        read(content)
    assert read_table(content, ReadOptions(header=False)).info.rows == len(X)


def test_float32_array_is_not_copied():
    assert np.shares_memory(get_matrix(read(X).frame["vector"]), X)


@pytest.mark.parametrize(
    "array",
    [
        X[:, :63],
        np.column_stack([X, np.arange(len(X), dtype=np.float32) % 3]),
        (100 * X).astype(int),
        X * np.logspace(0, 6, 64),
        np.where(X > 0.2, np.nan, X),
        np.abs(np.subtract.outer(np.arange(64.0), np.arange(64.0))),
    ],
    ids=[
        "narrow",
        "class column",
        "integers",
        "different units",
        "missing values",
        "distance matrix",
    ],
)
def test_array_of_measurements_keeps_its_columns(array):
    assert read(array).frame.width == array.shape[1]


def test_float64_elements_keep_every_digit():
    vectors = [[1e9 + 0.1, 0.2], [1e9 + 0.3, 0.4]]
    assert read([{"v": each} for each in vectors]).frame["v"].to_list() == vectors


def test_intervals_and_short_integer_lists_are_not_vectors():
    dataset = read([{"bin": "[0.5, 1.5]", "tags": [row, 7]} for row in range(10)])
    assert "vector" not in [column.type for column in dataset.info.columns]


def test_null_vector_is_missing_and_preview_is_short():
    info = read([{"embedding": None}, *RECORDS]).info
    assert (info.columns[0].missing, info.columns[0].stray) == (1, None)
    assert info.preview[0]["embedding"] is None
    assert info.preview[1]["embedding"].count(",") == 3
