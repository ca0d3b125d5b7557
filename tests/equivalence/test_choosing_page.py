"""Each row of "Coming from R or scikit-learn" in docs/choosing.md gives the saved answers."""

import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import partita
from partita.algorithms.run import RunContext
from partita.analysis.pipeline import select_candidate
from partita.schemas.queries import Selection
from partita.tables.plan import make_plan
from tests.graph import support
from tests.support import DATA, ROOT, read_dataset, run_job

SAVED = Path(__file__).with_name("saved")


def read_documented_calls():
    """Return the `method` and the `prepare` that the page gives for each call."""
    specs = {}
    for line in (ROOT / "docs" / "choosing.md").read_text().splitlines():
        spans = re.findall("`([^`]+)`", line)
        if '| `{"name"' in line:
            method, prepare, *_ = [json.loads(each) for each in spans if each[0] == "{"] + [{}]
            calls = [each for each in spans if each[0] != "{" and not re.match(r"\w+ = ", each)]
            specs |= dict.fromkeys(calls, (method, {"scale": "none"} | prepare))
    return specs


def read_saved_answers():
    answers = {}
    for name in ("r.csv", "python.csv"):
        for call, _, field, values in pl.read_csv(SAVED / name, infer_schema=False).iter_rows():
            answers.setdefault(call, {})[field] = np.array(values.split(), float)
    # make.R did not run these two packages. Their answers are among the reference cases.
    cases = {
        case["name"]: case["expect"]
        for name in ("mixed.json", "selection.json")
        for case in json.loads((ROOT / "tests" / "reference" / "cases" / name).read_text())
    }
    return answers | {
        "clustMD::clustMD": {"labels": np.array(cases["mixed-survey600-ordinal"][-1]["labels"])},
        "clustvarsel::clustvarsel(x, 1:5)": {"columns": cases["selection-noise300"][0]["equals"]},
    }


def read_input(call):
    inputs = pl.read_csv(SAVED / "inputs.csv").iter_rows()
    file, columns = next(each for pattern, *each in inputs if re.search(pattern, call))
    return pl.read_csv(DATA / file).select(columns.split()).rename({"yn": "y"}, strict=False)


def compute_ari(first, second):
    return support.compute_ari(np.add(first, 1), np.add(second, 1))  # Noise is -1.


def get_loss(result):
    if hasattr(result.model, "log_likelihood"):
        return -result.model.log_likelihood
    return getattr(result.model, "cost", result.metrics.within_ss)


def list_splits(linkage):
    """Encode each inner branch of the unrooted tree as a bit mask of the side without leaf 0."""
    masks = [1 << leaf for leaf in range(len(linkage) + 1)]
    for left, right in linkage[:, :2].astype(int):
        masks.append(masks[left] | masks[right])
    sides = {masks[-1] ^ mask if mask & 1 else mask for mask in masks}
    return sorted(side for side in sides if 1 < side.bit_count() < len(linkage))


SPECS, ANSWERS = read_documented_calls(), read_saved_answers()
# These stop at a worse value of the same objective, so their labels differ.
LOCAL_OPTIMA = ("cluster::clara(x, 3)", 'mclust::Mclust(x, 3, "EEE")')
# `modal` differs from pdfCluster in its graph and its allocation: see docs/methods/density.md.
MIN_ARIS = {"pdfCluster::pdfCluster(x)": 0.9}


def test_every_saved_call_is_on_the_page():
    assert set(SPECS) == set(ANSWERS) - {"outputs"}


@pytest.mark.parametrize("call", SPECS)
def test_documented_spec_gives_the_saved_answer(call):
    method, prepare = SPECS[call]
    clustering = partita.cluster(read_input(call), method, prepare=prepare)
    result, expected = clustering.result, dict(ANSWERS[call])
    if "loss" in expected:
        ratio = get_loss(result) / expected.pop("loss")[0]
        assert 0.97 < ratio < 0.999 if call in LOCAL_OPTIMA else 0.999 < ratio < 1 + 1e-7
    if (labels := expected.pop("labels", None)) is not None and call not in LOCAL_OPTIMA:
        actual_labels = clustering.labels[clustering.labels != -2]
        assert compute_ari(actual_labels, labels) >= MIN_ARIS.get(call, 0.95)
    if "heights" in expected:
        assert np.sort(clustering.linkage[:, 2]) == pytest.approx(expected.pop("heights"))
    if "splits" in expected:
        assert list_splits(clustering.linkage) == expected.pop("splits").astype(int).tolist()
    if "columns" in expected:
        assert sorted(result.model.selected_columns) == expected.pop("columns")
    for field, (value,) in expected.items():
        assert getattr(result.model, field) == pytest.approx(value)


def test_outputs_of_a_tree_match_r():
    expected = ANSWERS["outputs"]
    spec = {
        "method": {"name": "hierarchical", "k": 3},
        "columns": {"truth": "class"},
        "prepare": {"scale": "standard"},
        "stability": {"draws": 500},
    }
    outcome, dataset = run_job("diabetes.csv", spec), read_dataset("diabetes.csv")
    assert compute_ari(outcome.labels, expected["labels"]) == 1
    assert outcome.result.metrics.silhouette == pytest.approx(expected["silhouette"][0])
    assert outcome.result.truth.ari == pytest.approx(expected["ari"][0])
    jaccards = sorted(cluster.jaccard for cluster in outcome.result.stability.clusters)
    assert jaccards == pytest.approx(expected["jaccard"], abs=0.04)  # Each has an SE near 0.01.
    plan = make_plan(outcome.spec.model_copy(update={"stability": None}), dataset.info)
    selected = select_candidate(plan, dataset.frame, outcome.search, Selection(k=5), RunContext())
    assert compute_ari(selected.labels, expected["labels_at_5"]) == 1


def test_probabilities_and_predictions_of_a_mixture_match_r():
    expected, x = ANSWERS["outputs"], read_input("outputs")
    clustering = partita.cluster(x, "gmm", k=3, models=["VVV"], tol=1e-12)
    assert clustering.probabilities.max(axis=1) == pytest.approx(expected["max_z"], abs=1e-3)
    predicted = clustering.predict(x.head(20) * 1.1).probabilities
    assert predicted.max(axis=1) == pytest.approx(expected["predicted_max_z"], abs=1e-3)
