"""Prometheus metrics: this process's requests, and the deployment's counters from Redis."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from redis.exceptions import RedisError
from starlette.routing import BaseRoute

from partita_workers.store import maintenance

STORE_BUCKET_COUNT = 13  # The store's bucket i counts durations up to 4**i ms.

_registry = CollectorRegistry()
_request_count = Counter(
    "partita_http_requests",
    "Requests handled by this API process.",
    ["method", "route", "status"],
    registry=_registry,
)
_request_seconds = Histogram(
    "partita_http_request_seconds",
    "Request duration in this API process, including long polling.",
    ["method", "route"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300),
    registry=_registry,
)


def observe_request(method: str, route: BaseRoute | None, status: int, seconds: float) -> None:
    """Record a request under its route's template, so that ids create no new time series."""
    counter, histogram = _get_series(method, getattr(route, "path", "other"), status)
    counter.inc()
    histogram.observe(seconds)


@cache
def _get_series(method: str, template: str, status: int) -> tuple[Counter, Histogram]:
    return _request_count.labels(method, template, status), _request_seconds.labels(
        method, template
    )


def render_metrics() -> bytes:
    return generate_latest(StoreCollector()) + generate_latest(_registry)


class StoreCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        try:
            stats = maintenance.get_store_stats()
        except RedisError:  # The request metrics must stay available during an outage.
            stats = None
        yield GaugeMetricFamily("partita_redis_up", "1 if Redis responds.", int(stats is not None))
        if stats:
            yield from _build_gauges(stats)
            yield from _build_job_metrics(stats.counters)


def _build_gauges(stats: maintenance.StoreStats) -> Iterator[Metric]:
    for name, description, count_by_queue in (
        ("queue_depth", "Queued jobs.", stats.waiting_counts),
        ("workers", "Registered workers.", stats.worker_counts),
    ):
        gauge = GaugeMetricFamily(f"partita_{name}", description, labels=["queue"])
        for queue, count in count_by_queue.items():
            gauge.add_metric([queue], count)
        yield gauge
    yield GaugeMetricFamily("partita_running_jobs", "Running jobs.", stats.running_count)
    yield GaugeMetricFamily("partita_redis_used_bytes", "Redis's used_memory.", stats.used_bytes)
    yield GaugeMetricFamily("partita_redis_max_bytes", "Redis's maxmemory.", stats.max_bytes)


def _build_job_metrics(counters: dict[tuple[str, ...], int]) -> Iterator[Metric]:
    counts: dict[str, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for (name, method, status_or_bucket), count in sorted(counters.items()):
        counts[name][method][status_or_bucket] = count
    finished = CounterMetricFamily("partita_jobs", "Finished jobs.", labels=["method", "status"])
    for method, count_by_status in counts["ended"].items():
        for status, count in count_by_status.items():
            finished.add_metric([method, status], count)
    lost = CounterMetricFamily("partita_lost_attempts", "Expired leases.", labels=["method"])
    for method, lost_counts in counts["lost"].items():
        lost.add_metric([method], lost_counts["attempt"])
    yield from (finished, lost)
    yield _build_histogram("wait", "Time from submission to the last attempt.", counts["wait"])
    yield _build_histogram("run", "Duration of the last attempt.", counts["run"])


def _build_histogram(
    name: str, description: str, counts_by_method: dict[str, dict[str, int]]
) -> Metric:
    histogram = HistogramMetricFamily(f"partita_{name}_seconds", description, labels=["method"])
    upper_bounds = [str(4**bucket / 1000) for bucket in range(STORE_BUCKET_COUNT)]
    for method, counts in counts_by_method.items():
        cumulative = accumulate(counts.get(str(bucket), 0) for bucket in range(STORE_BUCKET_COUNT))
        total = sum(count for bucket, count in counts.items() if bucket != "sum")
        buckets = [*zip(upper_bounds, cumulative, strict=True), ("+Inf", total)]
        histogram.add_metric([method], buckets, counts["sum"] / 1000)
    return histogram
