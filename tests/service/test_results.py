import csv
import io

import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import is_valid_linkage

from tests.stack import KMEANS, assert_problem
from tests.support import CUSTOMERS, DATA

PEOPLE = {
    "columns": ["name", "x", "label"],
    "rows": [
        ["=cmd()", -1.5, "@a"],
        ["o'brien (b)", -1.0, "b"],
        ["empty", None, "b"],
        ["-3", 9.0, "c"],
        ["+x", 9.5, "c"],
        ["e", 10.5, "c"],
    ],
}
BY_X = {"columns": {"use": ["x"], "id": "name"}}


@pytest.fixture(scope="module")
def tree(client):
    return client.run(PEOPLE, BY_X | {"method": {"name": "hierarchical", "k": 2}})


@pytest.fixture(scope="module")
def mixture(client):
    method = {"name": "gmm", "k": [2, 3], "models": ["EEE", "VVV"]}
    return client.run(client.upload("faithful.csv"), {"method": method})


def download_csv(client, job, name):
    response = client.get(f"/jobs/{job['id']}/{name}")
    assert response.headers["content-type"].startswith("text/csv")
    return list(csv.DictReader(io.StringIO(response.text)))


def test_every_row_has_label_or_reason(client, tree):
    assert client.get_labels(tree) == [1, 1, None, 0, 0, 0]
    (unclustered,) = tree["result"]["unclustered"]
    assert unclustered["rows"] == [2]
    reasons = [row["reason"] for row in download_csv(client, tree, "labels.csv")]
    assert reasons == ["", "", unclustered["reason"], "", "", ""]


def test_csv_escapes_formulas_but_not_numbers(client, tree):
    rows = download_csv(client, tree, "labels.csv?rows=true")
    assert [row["name"] for row in rows] == ["'=cmd()", "o'brien (b)", "empty", "-3", "'+x", "e"]
    assert (rows[0]["x"], rows[0]["label"], rows[0]["label_"]) == ("-1.5", "'@a", "1")


def test_parquet_keeps_text_unchanged(client, tree):
    frame = pl.read_parquet(client.get(f"/jobs/{tree['id']}/labels.parquet").content)
    assert frame.row(0)[:2] == ("=cmd()", 1)


def test_tree_formats_agree(client, tree):
    path = f"/jobs/{tree['id']}/tree"
    scipy_form, hclust = (
        client.request_json("GET", path),
        client.request_json("GET", f"{path}/hclust"),
    )
    assert is_valid_linkage(np.array(scipy_form["linkage"]))
    assert scipy_form["rows"] == [0, 1, 3, 4, 5]
    assert hclust["height"] == [merge[2] for merge in scipy_form["linkage"]]
    assert hclust["labels"] == ["=cmd()", "o'brien (b)", "-3", "+x", "e"]
    assert "'o''brien (b)'" in client.get(f"{path}.newick").text


def test_missing_result_part_returns_409(client, tree, mixture):
    for path in (
        f"{tree['id']}/probabilities",
        f"{mixture['id']}/tree",
        f"{mixture['id']}/tree.newick",
    ):
        assert_problem(client.get(f"/jobs/{path}"), 409, "not_applicable")


def test_probabilities_agree_with_labels_and_uncertainty(client, mixture):
    body = client.request_json("GET", f"/jobs/{mixture['id']}/probabilities")
    probabilities = np.array(body["probabilities"])
    assert probabilities.argmax(axis=1).tolist() == client.get_labels(mixture)
    assert body["uncertainty"] == pytest.approx(1 - probabilities.max(axis=1))
    assert (
        float(download_csv(client, mixture, "probabilities.csv")[0]["cluster_0"])
        == probabilities[0, 0]
    )


def test_centres_and_path_as_json_and_csv(client, mixture):
    result = mixture["result"]
    assert (
        client.request_json("GET", f"/jobs/{mixture['id']}/centres")["centres"] == result["centres"]
    )
    assert client.request_json("GET", f"/jobs/{mixture['id']}/path") == result["path"]
    assert [int(row["size"]) for row in download_csv(client, mixture, "centres.csv")] == result[
        "sizes"
    ]
    bics = [candidate["bic"] for candidate in result["path"]["candidates"]]
    assert [float(row["bic"]) for row in download_csv(client, mixture, "path.csv")] == bics


def test_select_matches_new_fit_of_same_candidate(client, mixture):
    path = f"/jobs/{mixture['id']}/select"
    selected_job = client.wait(client.request_json("POST", path, json={"k": 2, "model": "EEE"}))
    (selected,) = (c for c in selected_job["result"]["path"]["candidates"] if c["selected"])
    assert (selected["k"], selected["model"], selected_job["parent"]) == (2, "EEE", mixture["id"])
    refitted_job = client.wait(client.request_json("POST", "/jobs", json=selected_job["spec"]))
    assert client.get_labels(refitted_job) == client.get_labels(selected_job)
    assert "2, 3" in assert_problem(client.post(path, json={"k": 7}), 422)
    assert "tree" in assert_problem(client.post(path, json={"height": 1}), 422)


def test_alternative_of_auto_is_reported_and_can_be_selected(client, mixture):
    job = client.run({"id": mixture["spec"]["dataset"]["id"]}, {})
    alternatives, path = job["result"]["model"]["auto"]["alternatives"], f"/jobs/{job['id']}/select"
    selected = client.wait(client.request_json("POST", path, json={"alternative_index": 1}))
    actual = selected["spec"]["method"]["name"], selected["result"]["sizes"], selected["parent"]
    assert actual == (alternatives[1]["method"], alternatives[1]["sizes"], job["id"])
    assert (
        "; ".join(map(str, alternatives[1]["sizes"]))
        in client.get(f"/jobs/{job['id']}/report").text
    )
    assert "entries" in assert_problem(client.post(path, json={"alternative_index": 3}), 422)
    assert "one of" in assert_problem(client.post(path, json={"alternative_index": 0, "k": 2}), 422)
    named_path = f"/jobs/{mixture['id']}/select"
    assert "auto" in assert_problem(client.post(named_path, json={"alternative_index": 0}), 422)


def test_selected_cut_can_be_cut_again(client, tree):
    cut = client.wait(
        client.request_json("POST", f"/jobs/{tree['id']}/select", json={"height": 0.6})
    )
    assert (cut["result"]["k"], cut["spec"]["method"]["height"]) == (3, 0.6)
    single_cluster = client.wait(
        client.request_json("POST", f"/jobs/{cut['id']}/select", json={"k": 1})
    )
    assert [c["k"] for c in single_cluster["result"]["path"]["candidates"]] == [1, 2, 3]


def test_model_predicts_after_dataset_is_deleted(client):
    dataset = client.upload("ruspini.csv")
    job = client.run(dataset, {"method": {"name": "kmeans", "k": 4}})
    assert client.delete(f"/datasets/{dataset['id']}").status_code == 204
    centre = job["result"]["centres"][2]
    records = [centre, {"x": 900, "y": 900}, {"x": None, "y": None}, {"x": centre["x"], "y": None}]
    predictions = client.request_json(
        "POST", job["links"]["predict"], json={"dataset": {"records": records}}
    )
    assert (predictions["labels"][0], predictions["labels"][2]) == (2, None)
    assert predictions["outlier_scores"][:3] == [0, 1, None]
    assert predictions["distances"][0][2] == pytest.approx(0, abs=1e-9)
    assert {"row": 3, "column": "y", "code": "missing_value"} in predictions["warnings"]
    assert_problem(client.get(job["links"]["profile"]), 409, "dataset_deleted")


def test_predict_error_names_missing_column(client, mixture):
    rows = {"dataset": {"records": [{"eruptions": 2, "Waiting": 50}]}}
    assert "'waiting'" in assert_problem(client.post(mixture["links"]["predict"], json=rows), 422)


def test_job_is_compared_with_column(client):
    dataset = client.upload("iris.csv")
    job = client.run(
        dataset, KMEANS | {"columns": {"truth": "Species"}, "prepare": {"scale": "none"}}
    )
    sides = {"a": {"dataset": dataset["id"], "column": "Species"}, "b": {"job": job["id"]}}
    comparison = client.request_json("POST", "/comparisons", json=sides)
    assert comparison["table"] == [[0, 50, 0], [48, 0, 2], [14, 0, 36]]
    assert job["result"]["truth"].items() <= comparison.items()
    assert (comparison["matched_by"], comparison["moved_count"]) == ("position", 16)


def test_columns_with_the_same_levels_are_compared_by_name(client):
    before = ["gold", "silver"] * 10
    after = ["silver", "gold"] * 6 + before[12:]
    dataset = client.upload({"before": before, "after": after})["id"]
    sides = {
        "a": {"dataset": dataset, "column": "before"},
        "b": {"dataset": dataset, "column": "after"},
    }
    comparison = client.request_json("POST", "/comparisons", json=sides)
    assert comparison["label_matching"] == "identity"
    assert [move["id"] for move in comparison["moved"]] == [str(row) for row in range(12)]
    optimal = client.request_json(
        "POST", "/comparisons", json=sides | {"label_matching": "optimal"}
    )
    assert (optimal["label_matching"], optimal["moved_count"]) == ("optimal", 8)


def test_rows_match_by_position_only_in_the_same_table_or_on_request(client):
    table, other_table = np.random.default_rng(0).normal(size=(2, 40, 2))
    first, copy, other = (
        {"job": client.run(client.upload(rows), KMEANS)["id"]}
        for rows in (table, table, other_table)
    )
    assert client.request_json("POST", "/comparisons", json={"a": first, "b": copy})["ari"] == 1
    sides = {"a": first, "b": other}
    assert "row_matching" in assert_problem(client.post("/comparisons", json=sides), 422)
    comparison = client.request_json(
        "POST", "/comparisons", json=sides | {"row_matching": "position"}
    )
    assert (comparison["matched_by"], comparison["n"]) == ("position", 40)


def test_comparison_matches_rows_by_id(client, customers):
    next_month = pl.read_csv(CUSTOMERS).slice(10).reverse()
    spec = KMEANS | {"columns": {"use": ["spend", "visits"], "id": "customer"}}
    first = client.run(customers, spec)
    lowest_spender = next_month.sort("spend")["customer"][0]
    moved = pl.col("customer") == lowest_spender
    next_month = next_month.with_columns(
        spend=pl.when(moved).then(4300.0).otherwise("spend"),
        visits=pl.when(moved).then(30).otherwise("visits"),
    )
    second = client.run(client.upload(next_month.to_dict()), spec)
    sides = {"a": {"job": first["id"]}, "b": {"job": second["id"]}}
    comparison = client.request_json("POST", "/comparisons", json=sides)
    assert (comparison["matched_by"], comparison["n"], comparison["only_in_a"]) == ("id", 390, 10)
    assert {"id": lowest_spender, "a": "0", "b": "2"} in comparison["moved"]
    assert comparison["ari"] > 0.95


def test_views_have_correct_media_types(client, mixture):
    for name, media_type, prefix in [
        ("plots/path.svg", "image/svg+xml", b"<"),
        ("plots/scatter.png", "image/png", b"\x89PNG"),
        ("report", "text/html", b"<!"),
        ("profile", "application/json", b"{"),
        ("profile.csv", "text/csv", b""),
    ]:
        response = client.get(f"/jobs/{mixture['id']}/{name}")
        assert response.headers["content-type"].startswith(media_type), response.text
        assert response.content.startswith(prefix)


def test_raw_and_multipart_uploads_are_equivalent(client):
    content = (DATA / "iris.csv").read_bytes()
    raw = client.post("/datasets", content=content)
    form = client.request_json("POST", "/datasets", files={"file": content})
    assert (raw.status_code, raw.json()["rows"]) == (201, 150)
    assert raw.json()["columns"] == form["columns"]
    assert client.request_json("GET", raw.headers["location"]) == raw.json()
    assert "'delimiter'" in assert_problem(
        client.post("/datasets?delimeter=;", content=content), 422
    )
    assert_problem(client.post("/datasets", content=b""), 422)


def test_multi_chunk_table_round_trips(client):
    X = np.random.default_rng(1).normal(size=(400_000, 3))
    job = client.run(client.upload(X), {"method": {"name": "kmeans", "k": 2, "n_starts": 1}})
    frame = pl.read_parquet(client.get(f"/jobs/{job['id']}/labels.parquet?rows=true").content)
    assert np.array_equal(frame.drop("label").to_numpy(), X)
    assert frame["label"].to_list() == client.get_labels(job)
    assert job["result"]["metrics"]["sampled_rows"] == 2000
