"""R's answers, requested over HTTP. Each case's `source` is the call that gave its answer."""

import json
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

from partita.algorithms.agreement import build_contingency_table, compute_adjusted_rand_index

FILES = sorted(Path(__file__).with_name("cases").glob("*.json"))
CASES = [case for file in FILES for case in json.loads(file.read_text())]


def test_case_files_are_present():
    assert len(FILES) == 13


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_case(client, case):
    spec = case["spec"] | ({"dataset": client.upload(case["data"])} if "data" in case else {})
    response = client.post("/jobs", json=spec)
    if "refused" in case:
        problem = response.json() if response.is_error else client.wait(response.json())["error"]
        assert problem["status"] == 422
        assert all(word in problem["detail"] for word in case["refused"])
        return
    assert response.status_code == 202, response.text
    job = client.wait(response.json())
    assert job["status"] == "succeeded", job["error"]
    assert case["expect"]
    for rule in case["expect"]:
        (check,) = (check for kind, check in CHECKS.items() if kind in rule)
        check(client, job, rule)


def is_close(actual, expected, rule):
    if isinstance(expected, dict):
        return all(is_close(actual[name], expected[name], rule) for name in expected)
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(
            map(is_close, actual, expected, [rule] * len(actual), strict=False)
        )
    if isinstance(expected, int | float) and actual is not None:
        return np.isclose(actual, expected, rule.get("rtol", 1e-6), rule.get("atol", 1e-9))
    return actual == expected


def satisfies_comparison(actual, comparison, expected, rule):
    if comparison == "equals":
        return is_close(
            *((sorted(actual), sorted(expected)) if rule.get("sorted") else (actual, expected)),
            rule,
        )
    return actual is not None and (
        actual >= expected if comparison == "at_least" else actual <= expected
    )


def check_field(client, job, rule):
    keys = [int(key) if key.isdigit() else key for key in rule["field"].split(".")]
    actual = reduce(lambda value, key: value[key], keys, job["result"])
    comparisons = rule.keys() & {"equals", "at_least", "at_most"}
    assert comparisons
    assert all(
        satisfies_comparison(actual, comparison, rule[comparison], rule)
        for comparison in comparisons
    ), (actual, rule)


def check_labels(client, job, rule):
    if "query" in rule:
        job = client.wait(
            client.request_json("POST", f"/jobs/{job['id']}/select", json=rule["query"])
        )
    label_pairs = np.array([client.get_labels(job), rule["labels"]], float)
    unlabelled = np.isnan(label_pairs)
    assert unlabelled[0].tolist() == unlabelled[1].tolist()
    a, b = label_pairs[:, ~unlabelled[0]].astype(int) + 1
    assert (
        compute_adjusted_rand_index(build_contingency_table(a, b, (a.max() + 1, b.max() + 1)))
        >= rule["min_ari"] - 1e-9
    )


def check_heights(client, job, rule):
    heights = [
        merge[2] for merge in client.request_json("GET", f"/jobs/{job['id']}/tree")["linkage"]
    ]
    assert is_close(sorted(heights), sorted(rule["heights"]), rule)


def check_path(client, job, rule):
    path = {
        (candidate["k"], candidate["model"]): candidate[rule["key"]]
        for candidate in job["result"]["path"]["candidates"]
    }
    path |= {(k, None): value for (k, _), value in path.items()}
    matches = [
        satisfies_comparison(
            path.get((cell["k"], cell.get("model"))), rule["compare"], cell["value"], rule
        )
        for cell in rule["path"]
    ]
    assert np.mean(matches) >= rule.get("share", 1) - 1e-9


def check_predict(client, job, rule):
    predictions = client.request_json(
        "POST", f"/jobs/{job['id']}/predict", json={"dataset": rule["predict"]}
    )
    assert predictions["labels"] == rule["equals"]


CHECKS = {
    "field": check_field,
    "labels": check_labels,
    "heights": check_heights,
    "path": check_path,
    "predict": check_predict,
}
