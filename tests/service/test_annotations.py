"""`PATCH /jobs/{id}`, metadata, and cluster names in the exports."""

import io
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from tests.stack import KMEANS, LONG_RUNNING_SPEC, assert_problem, make_uniform_table, wait_until

NAMES = {"0": '=SUM(1,"2")', "2": "<b>Höhe</b> & $x^2$"}


def patch_job(client, job, **fields):
    return client.request_json("PATCH", f"/jobs/{job['id']}", json=fields)


def list_job_ids(client, *entries, **filters):
    page = client.request_json("GET", "/jobs", params={"metadata": entries} | filters)
    return [item["id"] for item in page["items"]]


def read_csv(client, job, name):
    return pl.read_csv(client.get(f"/jobs/{job['id']}/{name}").content)


@pytest.fixture(scope="module")
def named_job(client, customers):
    job = client.run(customers, {"method": {"name": "fuzzy", "k": 3}})
    return patch_job(client, job, cluster_names=NAMES)


def test_patch_merges_entries_and_null_removes_them(client, customers):
    job = client.run(customers, KMEANS | {"metadata": {"a": "1", "b": "2"}})
    patch_job(client, job, title="Q3", cluster_names={"0": "Loyal", "1": "New"})
    patched = patch_job(
        client, job, cluster_names={"1": None, "2": "Lapsed"}, metadata={"a": None, "c": "3"}
    )
    assert patched == client.request_json("GET", job["links"]["self"])
    assert (patched["title"], patched["cluster_names"]) == ("Q3", {"0": "Loyal", "2": "Lapsed"})
    assert patched["metadata"] == patched["spec"]["metadata"] == {"b": "2", "c": "3"}
    assert patched["result"] == job["result"]
    cleared = patch_job(client, job, title=None, cluster_names=None, metadata=None)
    assert (cleared["title"], cleared["cluster_names"], cleared["metadata"]) == (None, {}, {})


def test_concurrent_patches_all_apply(client, customers):
    job = client.run(customers, KMEANS)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda key: patch_job(client, job, metadata={key: "x"}), "abcdefgh"))
    assert sorted(patch_job(client, job)["metadata"]) == list("abcdefgh")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"cluster_names": {"3": "a"}}, "labels are 0, 1, 2"),
        ({"cluster_names": {"first": "a"}}, "must be a label"),
        ({"cluster_names": {"0": "a\r\nb"}}, "one line of text"),
        ({"cluster_names": {"0": "  "}}, "not blank"),
        ({"cluster_names": {"0": "a" * 81}}, "80"),
        ({"metadata": {"a:b": "c"}}, "A key must not"),
        ({"metadata": {"a": 1}}, "metadata.a"),
        ({"metadata": {str(key): "x" for key in range(17)}}, "limit is 16"),
        ({"name": "a"}, "Unknown field"),
        ({"ttl": 0}, "ttl"),
    ],
)
def test_invalid_patch_names_the_cause_and_changes_nothing(client, named_job, fields, expected):
    response = client.patch(named_job["links"]["self"], json=fields | {"title": "Changed"})
    assert expected in assert_problem(response, 422, "invalid_request")
    assert client.request_json("GET", named_job["links"]["self"]) == named_job


def test_unfinished_job_takes_metadata_and_ttl_but_no_names(client):
    job = client.submit(client.upload(make_uniform_table(2000)), LONG_RUNNING_SPEC)
    response = client.patch(job["links"]["self"], json={"cluster_names": {"0": "a"}})
    patched = patch_job(client, job, metadata={"stage": "early"}, ttl=500)
    cancelled = client.request_json("POST", job["links"]["cancel"])
    assert_problem(response, 409, "no_result")
    assert patched["expires_at"] is None
    assert cancelled["expires_at"]
    assert cancelled["spec"]["ttl"] == 500
    assert list_job_ids(client, "stage:early") == [job["id"]]


def test_ttl_can_be_removed_and_shortened(client, customers):
    job = client.run(customers, KMEANS | {"ttl": 1000, "metadata": {"ttl": "test"}})
    kept = patch_job(client, job, ttl=None)
    assert (kept["expires_at"], kept["spec"]["ttl"]) == (None, None)
    assert patch_job(client, job, ttl=1)["expires_at"] < job["expires_at"]
    wait_until(lambda: client.get(job["links"]["self"]).status_code == 404)
    assert list_job_ids(client, "ttl:test") == []


def test_list_filters_by_every_metadata_entry(client, customers):
    first, second, third = (
        client.run(customers, spec | {"metadata": {"team": team, "url": "a=b:c"}})["id"]
        for spec, team in [(KMEANS, "growth"), ({}, "growth"), (KMEANS, "risk")]
    )
    assert list_job_ids(client, "team:growth") == [second, first]
    assert list_job_ids(client, "url:a=b:c", "team:risk", status="succeeded") == [third]
    assert list_job_ids(client, "team:risk", "team:growth") == []
    assert list_job_ids(client, "team:risk", dataset=client.upload({"x": [1, 2]})["id"]) == []
    page = client.request_json("GET", "/jobs?metadata=team:growth&limit=1")
    assert list_job_ids(client, "team:growth", cursor=page["next_cursor"]) == [first]

    patch_job(client, {"id": first}, metadata={"team": "risk"})
    assert list_job_ids(client, "team:growth") == [second]
    assert list_job_ids(client, "team:risk") == [third, first]
    assert "key:value" in assert_problem(client.get("/jobs?metadata=team"), 422)


def test_selection_inherits_metadata_but_not_names(client, customers):
    job = client.run(customers, {"method": {"name": "kmeans", "k": [2, 3]}})
    patch_job(client, job, metadata={"run": "7"}, cluster_names={"0": "Loyal"}, title="Q3")
    child = client.request_json("POST", f"/jobs/{job['id']}/select?wait=55", json={"k": 2})
    assert (child["metadata"], child["cluster_names"], child["title"]) == ({"run": "7"}, {}, None)


@pytest.mark.parametrize(
    ("name", "label_column"),
    [("labels.csv", "label"), ("centres.csv", "label"), ("profile.csv", "cluster")],
)
def test_csv_exports_have_names_that_are_not_formulas(client, named_job, name, label_column):
    table = read_csv(client, named_job, name)
    actual = dict(table.select(label_column, "cluster_name").iter_rows())
    assert actual == {0: "'" + NAMES["0"], 1: None, 2: NAMES["2"]}


def test_probabilities_csv_names_the_cluster_of_each_row(client, named_job):
    expected = read_csv(client, named_job, "labels.csv")["cluster_name"]
    assert read_csv(client, named_job, "probabilities.csv")["cluster_name"].equals(expected)


def test_parquet_and_json_exports_hold_names_unchanged(client, named_job):
    path = named_job["links"]["self"]
    table = pl.read_parquet(io.BytesIO(client.get(f"{path}/labels.parquet?rows=true").content))
    assert set(table["cluster_name"]) == {*NAMES.values(), None}
    for part in ("labels", "centres", "probabilities"):
        assert client.request_json("GET", f"{path}/{part}")["cluster_names"] == NAMES
    clusters = client.request_json("GET", f"{path}/profile")["clusters"]
    assert [cluster["name"] for cluster in clusters] == [NAMES["0"], None, NAMES["2"]]
    sides = {key: {"job": named_job["id"]} for key in "ab"}
    assert client.request_json("POST", "/comparisons", json=sides)["cluster_names_b"] == NAMES


def test_views_show_a_new_name_and_title_at_once(client, customers):
    job = client.run(customers, KMEANS)
    path = job["links"]["self"]
    for name, previous in (("Loyal", "Lapsed"), ("Lapsed", "Loyal")):
        patch_job(client, job, cluster_names={"0": name}, title=f"{name} & co")
        for part in ("plots/scatter.svg", "rules", "report"):
            text = client.get(f"{path}/{part}").text
            assert (name in text, previous in text) == (True, False), part
        assert f"<h1>{name} &amp; co</h1>" in text


def test_unnamed_job_has_no_name_column(client, customers):
    assert "cluster_name" not in read_csv(client, client.run(customers, KMEANS), "labels.csv")


def test_event_source_is_told_not_to_reconnect_after_end(client, named_job):
    path = f"/jobs/{named_job['id']}/events"
    fields = dict(line.split(": ", 1) for line in client.get(path).text.splitlines() if line)
    assert fields["event"] == "end"
    reconnection = client.get(path, headers={"last-event-id": fields["id"]})
    assert (reconnection.status_code, reconnection.content) == (204, b"")


def test_cascade_deletes_a_dataset_with_its_finished_and_unfinished_jobs(client, customers):
    dataset, kept = client.upload(make_uniform_table(2000)), client.run(customers, KMEANS)
    finished = client.run(dataset, {"method": {"name": "kmeans", "k": [2, 3]}})
    selection = client.request_json("POST", f"/jobs/{finished['id']}/select", json={"k": 2})
    unfinished = [client.submit(dataset, LONG_RUNNING_SPEC) for _ in range(201)]
    path = f"/datasets/{dataset['id']}"
    assert "cascade=true" in assert_problem(client.delete(path), 409, "dataset_in_use")
    assert client.delete(f"{path}?cascade=true").status_code == 204
    assert client.get(path).status_code == 404
    remaining = set(list_job_ids(client, limit=500))
    assert kept["id"] in remaining
    assert remaining.isdisjoint(job["id"] for job in (finished, selection, *unfinished))


def test_cascade_deletes_a_dataset_that_came_with_its_job(client):
    job = client.run({"columns": ["x"], "rows": [[1], [2], [8], [9]]}, KMEANS)
    path = f"/datasets/{job['spec']['dataset']['id']}"
    assert client.delete(f"{path}?cascade=true").status_code == 204
    assert {client.get(each).status_code for each in (path, job["links"]["self"])} == {404}
