import threading

import numpy as np
import pytest

from partita.algorithms.run import RunCancelled, RunContext
from partita_workers.store.codec import deserialize_value, serialize_value


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_nested_loops_keep_their_order(threads):
    run = RunContext(threads=threads)
    rows = run.map_distributed("rows", lambda i: run.map(lambda j: (i, j), range(7)), range(20))
    assert rows == [[(i, j) for j in range(7)] for i in range(20)]


def test_error_of_lowest_index_is_raised():
    def raise_from_index_3(index):
        if index >= 3:
            raise ValueError(index)

    with pytest.raises(ValueError, match=r"^3$"):
        RunContext(threads=4).map(raise_from_index_3, range(50))


def test_cancelled_run_starts_no_more_items():
    cancellation, started = threading.Event(), []
    with pytest.raises(RunCancelled):
        RunContext(cancellation=cancellation).map(
            lambda index: (started.append(index), cancellation.set()), range(9)
        )
    assert started == [0]


def test_only_the_outermost_loop_reports():
    reports = []
    run = RunContext(on_progress=lambda *report: reports.append(report))
    run.map_distributed("outer", lambda _: run.map_distributed("inner", str, range(3)), range(2))
    assert reports == [("outer", 0, 2), ("outer", 1, 2), ("outer", 2, 2)]


def test_serialization_round_trips_nested_arrays():
    matrix = np.arange(6, dtype=np.int32).reshape(2, 3).T
    actual = deserialize_value(
        serialize_value({"a": [matrix, np.float64(np.inf)], "root": np.empty((0, 2)), "b": None})
    )
    assert np.array_equal(actual["a"][0], matrix)
    assert (actual["a"][0].dtype, actual["a"][0].flags.writeable) == (np.int32, True)
    assert (actual["a"][1], actual["root"].shape, actual["b"]) == (np.inf, (0, 2), None)
