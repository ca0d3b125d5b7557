"""The process in which a Python peer is timed. It runs in the peers' environment."""

import importlib
import json
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import time_fastest_run


def load_table(path):
    frame = pl.read_ipc(path)
    if isinstance(frame.dtypes[0], pl.Array):
        return frame.to_series().to_numpy(writable=True)
    if all(dtype.is_numeric() for dtype in frame.dtypes):
        return np.array(frame.to_numpy(), dtype=float, order="C")
    import pandas

    return pandas.DataFrame(frame.to_dict(as_series=False))


def main(request):
    module = importlib.import_module(f"benchmarks.peers.{Path(request['file']).stem}")
    function = getattr(module, request["name"])
    rows = sample = request["rows"]
    if request["warm_up_rows"]:
        rows = load_table(rows)
        sample = rows[: request["warm_up_rows"]]
    np.random.seed(request["seed"])  # noqa: NPY002 - most peers draw from the global generator.
    with suppress(Exception):  # A sample may be too small to fit; a real error is raised below.
        function(sample, **request["options"])
    seconds, answer = time_fastest_run(lambda: function(rows, **request["options"]))
    answer = answer() if callable(answer) else answer or {}
    serializable = {name: np.asarray(value).tolist() for name, value in answer.items()}
    Path(request["reply"]).write_text(json.dumps([seconds, serializable]))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
