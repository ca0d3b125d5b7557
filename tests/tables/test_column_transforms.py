import numpy as np
import polars as pl
import pytest
from pydantic import ValidationError

from partita.errors import InvalidRequest, UnsuitableData
from partita.schemas.spec import Analysis
from partita.tables.plan import make_plan
from tests.support import read_dataset, run_job, run_predict

RNG = np.random.default_rng(0)
GROUPS = np.repeat([0, 1], [120, 80])
TABLE = pl.DataFrame(
    {
        "income": np.exp(RNG.normal(9 + 3 * GROUPS, 0.5)),
        "balance": RNG.normal(4 * GROUPS - 2),
        "visits": RNG.gamma(2 + 6 * GROUPS),
    }
)
COLUMNS = TABLE.to_dict()


def make_spec(transform, method="kmeans", **prepare):
    return {"method": {"name": method, "k": 2}, "prepare": {"transform": transform, **prepare}}


def test_transform_of_one_column_equals_transforming_the_table():
    actual = run_job(COLUMNS, make_spec({"income": "log"}))
    logs = TABLE.with_columns(pl.col("income").log()).to_dict()
    expected = run_job(logs, make_spec("none"))
    assert actual.labels.tolist() == expected.labels.tolist()
    assert actual.result.metrics.within_ss == pytest.approx(expected.result.metrics.within_ss)
    assert [column.lambda_ for column in actual.result.columns] == [0, None, None]
    assert np.log(actual.result.centres[0]["income"]) == pytest.approx(
        expected.result.centres[0]["income"]
    )
    assert run_predict(actual, COLUMNS)["labels"].tolist() == actual.labels.tolist()


def test_wildcard_and_lambda_apply_to_the_other_columns():
    spec = make_spec({"*": "box_cox", "income": "log", "balance": "none"}, **{"lambda": 0.5})
    assert [column.lambda_ for column in run_job(COLUMNS, spec).result.columns] == [0, None, 0.5]


@pytest.mark.parametrize("method", ["gmm", "auto"])
def test_resolved_spec_keeps_the_transforms_and_gives_the_same_result(method):
    first = run_job(COLUMNS, make_spec({"income": "log"}, method))
    assert first.spec.prepare.transform == {"income": "log"}
    second = run_job(COLUMNS, first.spec.model_dump(mode="json"))
    assert first.labels.tolist() == second.labels.tolist() == GROUPS.tolist()


@pytest.mark.parametrize(
    ("transform", "error", "message"),
    [
        ({"incme": "log"}, InvalidRequest, "not a column.*'income'"),
        ({"balance": "log"}, UnsuitableData, "minimum of column 'balance'"),
        ({"kind": "log"}, InvalidRequest, "'kind', which is binary"),
        ({"visits": "log"}, InvalidRequest, "'visits', which is the response"),
    ],
)
def test_entry_that_cannot_apply_is_rejected_at_submission(transform, error, message):
    spec = make_spec(transform) | {"method": {"name": "regression", "response": "visits"}}
    info = read_dataset(COLUMNS | {"kind": ["a", "b"] * 100}).info
    with pytest.raises(error, match=message):
        make_plan(Analysis.model_validate(spec), info)


def test_unknown_name_gives_one_error_for_its_column():
    with pytest.raises(ValidationError) as raised:
        Analysis.model_validate(make_spec({"income": "sqrt"}))
    assert [error["loc"][-1] for error in raised.value.errors()] == ["income"]
