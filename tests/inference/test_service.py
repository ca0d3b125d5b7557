import pytest

from tests.stack import assert_problem

SPEC = {
    "columns": {"use": ["income", "spend"], "distal_outcomes": ["region", "visits"]},
    "method": {"name": "gmm", "k": [2, 3], "models": ["VVI"], "covariates": ["age"]},
    "inference": {"blrt_draws": 19},
}


def test_job_and_its_selection_report_inference(client, customers):
    job = client.run(customers, SPEC)
    assert job["result"]["inference"]["distal_outcomes"][-1]["p_value"] < 1e-6
    assert client.run(customers, job["spec"])["result"] == job["result"]
    assert "blrt_p_value" in client.get(f"/jobs/{job['id']}/path.csv").text
    selected = client.wait(client.request_json("POST", f"/jobs/{job['id']}/select", json={"k": 2}))
    assert [c["blrt_p_value"] for c in selected["result"]["path"]["candidates"]] == [0.05, 0.05]
    errors = selected["result"]["inference"]["standard_errors"]["weights"]
    assert errors[0] == pytest.approx(errors[1])
    assert len(selected["result"]["inference"]["distal_outcomes"][-1]["means"]) == 2


def test_poisson_response_with_a_fraction_is_rejected_at_submission(client):
    rows = [[index % 7, 2.5 if index == 30 else index] for index in range(100)]
    spec = {
        "dataset": {"rows": rows, "columns": ["x", "y"]},
        "method": {"name": "regression", "response": "y", "family": "poisson"},
        "columns": {"use": ["x"]},
    }
    response = client.post("/jobs", json=spec)
    assert_problem(response, 422)
    assert "'y', which holds 2.5" in response.json()["detail"]
