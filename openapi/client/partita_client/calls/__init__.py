"""The client's methods, written once as coroutines. `client.py` wraps them as blocking calls."""

from .jobs import JobCalls
from .published import ModelCalls
from .results import ResultCalls


class Calls(JobCalls, ResultCalls, ModelCalls):
    """A `table` is a path, bytes, a pandas or polars frame, a NumPy array, a list of records or
    of rows, an uploaded dataset, or `{"id": ...}`. A `job` is a job or its id."""
