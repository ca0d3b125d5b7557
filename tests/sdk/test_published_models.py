"""The SDK's calls for published models."""

import pytest
from partita_client import Problem

from partita import load_model
from tests.models.support import COLUMNS, get_centre_records, make_groups


def test_publish_predict_refit_roll_back_export_and_delete(partita, tmp_path):
    def fit_groups(sizes):
        return partita.cluster(make_groups(sizes), "kmeans", k=2, columns=COLUMNS)

    job = partita.update_job(fit_groups({"a": 60, "b": 40}), cluster_names={0: "Loyal"})
    assert partita.publish_model("sdk", job).version == 1
    second = partita.publish_model("sdk", fit_groups({"far": 60, "a": 40}))
    assert [each.change for each in second.cluster_changes] == ["stayed", "appeared", "disappeared"]

    table = make_groups({"a": 1, "far": 1})
    for rows in (table, table.to_dicts()):
        reply = partita.predict_with_model("sdk", rows)
        assert (reply.labels, reply.cluster_names, reply.version) == ([0, 2], ["Loyal", None], 2)
        assert reply.ids == table["customer"].to_list()

    assert partita.roll_back_model("sdk", 1).current_version == 1
    assert partita.get_model("sdk", 2).clusters == second.clusters
    assert partita.predict_with_model("sdk", get_centre_records("far"), version=2).labels == [2]
    assert ("sdk", 1) in [(model.name, model.version) for model in partita.list_models()]
    (tmp_path / "model").write_bytes(partita.export_model("sdk", 2))
    assert load_model(tmp_path / "model").predict(table).labels.tolist() == [0, 2]

    partita.delete_model("sdk", 2)
    assert partita.get_model("sdk").versions == [1]
    partita.delete_model("sdk")
    with pytest.raises(Problem, match="no model 'sdk'"):
        partita.get_model("sdk")


def test_batch_predict_list_and_cascade(partita):
    dataset = partita.upload(make_groups({"a": 60, "b": 40}))
    fit = partita.cluster(dataset, "kmeans", k=2, columns=COLUMNS, metadata={"sdk": "fit"})
    partita.publish_model("sdk-batch", fit)
    assert [job.id for job in partita.list_jobs(metadata={"sdk": "fit"})] == [fit.id]
    partita.delete(dataset, cascade=True)
    assert partita.list_jobs(metadata={"sdk": "fit"}) == []

    table = make_groups({"a": 3, "b": 2}, seed=1)
    for rows in (table, table.to_dicts()):
        job = partita.batch_predict("sdk-batch", rows, version=1, metadata={"sdk": "batch"})
        assert (job.result.labels, job.result.drift.drifted) == ([0, 0, 0, 1, 1], False)
    assert [each.id for each in partita.list_jobs(metadata={"sdk": "batch"}, limit=1)] == [job.id]
    assert partita.get_callback_secret().startswith("whsec_")
