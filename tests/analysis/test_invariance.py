"""Changes to a table that must change no partition, whatever the method."""

import numpy as np
import pytest

from partita.schemas.methods import SPECS
from tests.support import run_job

# Block clustering also groups the columns, and a regression has a response.
METHOD_NAMES = [name for name in SPECS if name not in ("block", "regression")]


def make_table(seed):
    rng = np.random.default_rng(seed)
    group = np.repeat([0, 1, 2], [55, 40, 25])
    numbers = 9 * np.eye(3)[group] + rng.normal(size=(120, 3))
    answers = np.where(rng.random((6, 120)) < 0.95, group, rng.integers(3, size=(6, 120)))
    return {f"x{j}": column for j, column in enumerate(numbers.T)} | {
        f"q{j}": np.array(list("abc"))[column] for j, column in enumerate(answers)
    }


def fit_labels(name, data, **columns):
    method = {"name": name} | ({"k": 3} if "k" in SPECS[name].model_fields else {})
    spec = {"method": method, "prepare": {"scale": "standard"}, "columns": columns}
    return run_job(data, spec).labels.tolist()


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("name", METHOD_NAMES)
def test_renaming_levels_reordering_shifting_and_rescaling(name, seed):
    original = make_table(seed)
    changed = dict(reversed(original.items())) | {
        "x0": original["x0"] * 1000 + 1e6,
        "x2": original["x2"] / 64,
        "q1": [{"a": "zebra", "b": "None", "c": "apple"}[level] for level in original["q1"]],
    }
    assert fit_labels(name, changed) == fit_labels(name, original)


@pytest.mark.parametrize("name", [name for name in METHOD_NAMES if SPECS[name].takes_weights])
def test_weights_equal_duplicate_rows(name):
    original, counts = make_table(3), np.random.default_rng(3).integers(1, 3, 120)
    repeated = {column: np.repeat(values, counts) for column, values in original.items()}
    weighted = fit_labels(name, original | {"count": counts}, weight="count")
    assert np.repeat(weighted, counts).tolist() == fit_labels(name, repeated)
