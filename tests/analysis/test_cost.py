import pytest

from partita.schemas.cost import GAP_DRAW_COUNT, estimate_analysis_seconds
from partita.schemas.shape import ColumnShape, Shape
from partita.schemas.spec import Analysis

SHAPE = Shape(2000, tuple(ColumnShape(f"x{index}", "numeric") for index in range(6)))


@pytest.mark.parametrize(
    ("options", "fields", "search_count"),
    [
        ({"k": [2, 3, 4], "criterion": "gap"}, {}, GAP_DRAW_COUNT),
        ({"k": 3}, {"stability": {"draws": 200}}, 200),
    ],
)
def test_estimate_counts_every_repeated_search(options, fields, search_count):
    spec = Analysis.model_validate({"method": {"name": "kmeans"} | options} | fields)
    search_seconds = spec.method.estimate_seconds(SHAPE)
    assert estimate_analysis_seconds(spec, SHAPE) > search_count * search_seconds > 0
