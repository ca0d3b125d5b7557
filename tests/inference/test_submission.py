"""What the table's summary shows cannot work is rejected by the plan, which reads no rows."""

import numpy as np
import pytest
from pydantic import ValidationError

from partita.errors import InvalidRequest, OverLimit, UnsuitableData
from partita.schemas.spec import Analysis
from partita.tables.plan import make_plan
from partita_workers.admission import admit_job
from tests.support import read_dataset

N = 600
RNG = np.random.default_rng(0)
COUNTS = np.arange(N) % 200.0
INFO = read_dataset({
    "x": RNG.uniform(1, 2, N),
    "z": RNG.uniform(1, 2, N),
    "counts": COUNTS,
    "one_fraction": np.where(np.arange(N) == 77, 77.5, COUNTS),
    "coded_counts": np.where(np.arange(N) % 50, COUNTS, -999.9),
    "negative": COUNTS - 1,
    "rating": np.arange(N) % 3,
    "region": RNG.choice(["north", "south", "west"], N),
    "member": RNG.choice(["no", "yes"], N),
    "constant": np.ones(N),
    "tiny_weight": np.full(N, 1 / N),
    "town": [f"town {index % 550}" for index in range(N)],
    "date": ["2020-01-01", "2021-01-01"] * (N // 2),
}).info  # fmt: skip


def build_spec(method, columns=None, **fields):
    columns = {"use": ["x", "z"]} | (columns or {})
    return Analysis.model_validate({"method": method, "columns": columns, **fields})


def build_regression(response, family):
    return {"name": "regression", "response": response, "family": family}


TINY_WEIGHTS = {"weight": "tiny_weight", "weight_type": "frequency"}


@pytest.mark.parametrize(
    ("method", "columns", "message"),
    [
        (build_regression("one_fraction", "poisson"), {}, "'one_fraction', which holds 77.5"),
        (build_regression("negative", "poisson"), {}, "counts .* which holds -1"),
        (build_regression("rating", "binomial"), {}, "0 and 1.* which holds 2"),
        (build_regression("region", "binomial"), {}, "which holds 'north'"),
        (build_regression("member", "gaussian"), {}, "which holds 'no'"),
        (build_regression("constant", "gaussian"), {}, "only one distinct value"),
        ({"name": "gmm", "covariates": ["constant"]}, {}, "covariate 'constant' is constant"),
        ({"name": "gmm", "covariates": ["date"]}, {}, "Remove it from the method's covariates"),
        ({"name": "mixed", "covariates": ["town"]}, {}, "expand to 549 terms"),
        ({"name": "gmm"}, TINY_WEIGHTS, "weights sum to 1,"),
        ({"name": "gmm"}, {"distal_outcomes": ["constant"]}, "'constant', which is constant"),
        ({"name": "gmm"}, {"distal_outcomes": ["date"]}, "has the type date"),
        ({"name": "gmm"}, {"distal_outcomes": ["town"]}, "more than 50 levels"),
        ({"name": "dbscan", "min_points": 601}, {}, "min_points is 601, but there are only 600"),
        ({"name": "hdbscan", "min_cluster_size": 601}, {}, "min_cluster_size is 601"),
        ({"name": "hdbscan"}, TINY_WEIGHTS, "weights sum to 1,"),
        (
            {"name": "kmedoids", "metric": "mahalanobis"},
            {"use": ["x", "constant"]},
            "'constant' is constant",
        ),
    ],
)
def test_infeasible_job_is_rejected_with_its_cause(method, columns, message):
    with pytest.raises(UnsuitableData, match=message):
        make_plan(build_spec(method, columns), INFO)


@pytest.mark.parametrize(
    ("response", "family"),
    [("counts", "poisson"), ("coded_counts", "poisson"), ("member", "binomial")],
)
def test_valid_response_is_accepted(response, family):
    columns = {"missing_codes": {"coded_counts": [-999.9]}}
    plan = make_plan(build_spec(build_regression(response, family), columns), INFO)
    assert plan.needed == ["x", "z", response]


@pytest.mark.parametrize("name", ["gmm", "kmeans"])
def test_initial_centres_outside_the_transforms_domain_are_rejected(name):
    method = {"name": name, "init": {"centres": [[1, 1], [2, -1]]}}
    with pytest.raises(UnsuitableData, match="-1 for column 'z'"):
        make_plan(build_spec(method, prepare={"transform": "log"}), INFO)


@pytest.mark.parametrize("name", ["kmeans", "auto"])
def test_inference_requires_a_mixture(name):
    with pytest.raises(ValidationError, match=f"inference requires a mixture .* not {name}"):
        build_spec({"name": name}, inference={})
    with pytest.raises(ValidationError, match="distal_outcomes requires a mixture"):
        build_spec({"name": name}, {"distal_outcomes": ["counts"]})


def test_an_outcome_cannot_be_clustered_on():
    with pytest.raises(InvalidRequest, match=r"also in columns\.distal_outcomes"):
        make_plan(build_spec({"name": "gmm"}, {"distal_outcomes": ["x"]}), INFO)


def test_a_resolved_spec_plans_to_itself():
    spec = make_plan(
        build_spec({"name": "gmm"}, {"distal_outcomes": ["rating", "region"]}), INFO
    ).spec
    assert (spec.columns.types["rating"], spec.columns.types["region"]) == ("numeric", "nominal")
    assert make_plan(spec, INFO).spec == spec


def test_the_estimate_counts_inference():
    plain, errors, tested = (
        admit_job(build_spec({"name": "gmm"}, inference=inference), INFO).estimate
        for inference in (None, {}, {"blrt_draws": 1000})
    )
    assert plain.seconds < errors.seconds < tested.seconds / 2
    assert plain.memory_bytes < errors.memory_bytes < tested.memory_bytes


def test_an_information_matrix_beyond_the_memory_limit_is_rejected():
    info = read_dataset(RNG.normal(size=(N, 150))).info
    spec = {"method": {"name": "gmm", "k": 3, "models": ["VVV"]}}
    admit_job(Analysis.model_validate(spec), info)
    with pytest.raises(OverLimit, match="with inference"):
        admit_job(Analysis.model_validate(spec | {"inference": {}}), info)
