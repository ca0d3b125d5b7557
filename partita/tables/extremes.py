"""Find the few values of a column that are isolated far outside the range of the others."""

from itertools import product

import numpy as np

from partita.arrays import Floats
from partita.tables.moments import is_constant

# An extreme value is more than this many inlier ranges from the nearest inlier. Beyond about two,
# k-means gains more from giving it a cluster than from separating the groups among the inliers.
MIN_GAP_RATIO = 2
_MAX_EXTREME_COUNT = 5  # At each end of a column.
_MIN_ROWS_PER_EXTREME = 20
_MIN_GROUP_SIZE = 3  # So many close values are a small cluster, and are not isolated.
_SAMPLE_SIZE = 1000


def find_inlier_range(
    values: Floats, weights: Floats | None, low: float, high: float
) -> tuple[float, float]:
    """Return the range of `values` without its isolated extremes. [low, high] is the full range."""
    max_count = min(_MAX_EXTREME_COUNT, len(values) // _MIN_ROWS_PER_EXTREME)
    if not max_count:
        return low, high
    # The trimmed range of a sample lies inside the inlier range, which rules out most columns.
    sample = np.sort(values[:: max(len(values) // _SAMPLE_SIZE, 1)])
    inner_low, inner_high = float(sample[max_count]), float(sample[-1 - max_count])
    if max(inner_low - low, high - inner_high) <= MIN_GAP_RATIO * (inner_high - inner_low):
        return low, high

    # The outer values of each end, from the outside inwards.
    partitioned = np.partition(values, [max_count, len(values) - 1 - max_count])
    lowest = sorted(partitioned[: max_count + 1].tolist())
    highest = sorted(partitioned[-1 - max_count :].tolist(), reverse=True)
    for low_count, high_count in sorted(
        product(range(max_count + 1), repeat=2), key=sum, reverse=True
    ):
        start, stop = lowest[low_count], highest[high_count]
        if (
            not is_constant(start, stop)
            and _are_isolated(lowest[:low_count], start, stop - start)
            and _are_isolated(highest[:high_count], stop, stop - start)
            and (
                weights is None
                or (weights[(values < start) | (values > stop)] < _MIN_GROUP_SIZE).all()
            )
        ):
            return start, stop
    return low, high


def _are_isolated(outer: list[float], nearest_inlier: float, inlier_range: float) -> bool:
    """Whether the sorted values `outer` are all far from the inliers, and form no group."""
    if outer and abs(outer[-1] - nearest_inlier) <= MIN_GAP_RATIO * inlier_range:
        return False
    pairs = zip(outer, outer[_MIN_GROUP_SIZE - 1 :], strict=False)
    return all(abs(first - last) > inlier_range for first, last in pairs)
