"""Vector columns through the client, the store and the workers."""

import io

import numpy as np
import pandas as pd
import polars as pl

from tests.service.test_docs import extract_code_blocks
from tests.vectors.support import generate_embeddings, is_same_partition

X, GROUPS = generate_embeddings(240)
SUBJECTS = ["refund", "password", "parcel"]


def test_topics_tutorial_names_a_new_text(stack, capsys):
    def encode(texts):
        groups = [next(i for i, word in enumerate(SUBJECTS) if word in text) for text in texts]
        return X[[3 * (row // 3) + group for row, group in enumerate(groups)]]

    texts = [f"Question {row} about my {SUBJECTS[group]}" for row, group in enumerate(GROUPS)]
    scope = {"pl": pl, "encode": encode, "tickets": pl.DataFrame({"id": range(240), "text": texts})}
    script = "".join(extract_code_blocks("docs/topics.md", "python")[1:])  # All but the model.
    exec(script.replace("http://127.0.0.1:8000", stack.url), scope)
    scope["partita"].close()
    assert scope["tickets"]["topic"].to_list() == [SUBJECTS[group] for group in GROUPS]
    assert capsys.readouterr().out.endswith("\nparcel\n")


def test_pandas_list_column_is_clustered_predicted_and_exported(partita, stack):
    job = partita.cluster(pd.DataFrame({"embedding": list(X)}), "kmeans", k=3)
    assert is_same_partition(np.array(job.result.labels), GROUPS)
    assert partita.predict(job, [{"embedding": X[0]}]).labels == job.result.labels[:1]
    for path, row_count in (("labels.csv?rows=true", 240), ("centres.csv", 3)):
        frame = pl.read_csv(io.BytesIO(stack.client.get(f"/jobs/{job.id}/{path}").content))
        assert frame["embedding"].str.count_matches(",").to_list() == [63] * row_count


def test_elements_of_a_stored_vector_can_be_named(partita):
    frame, names = pl.DataFrame({"embedding": X}), ["embedding.0", "embedding.2"]
    job = partita.cluster(frame, "kmeans", k=3, columns={"use": names})
    assert [column.name for column in job.result.columns] == names
    assert partita.predict(job, frame).labels == job.result.labels
