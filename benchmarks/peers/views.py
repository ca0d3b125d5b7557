"""Peers of the plots."""

import io
import sys


def draw_seaborn_clustermap(X, linkage):
    import fastcluster  # noqa: F401 - without it, seaborn silently uses SciPy.
    import matplotlib

    matplotlib.use("agg")
    import seaborn

    sys.setrecursionlimit(100_000)  # SciPy's dendrogram recurses.
    grid = seaborn.clustermap(X, method=linkage)
    grid.savefig(io.BytesIO(), format="png")
    matplotlib.pyplot.close(grid.figure)
    return {
        "rows": grid.dendrogram_row.linkage[:, 2],
        "columns": grid.dendrogram_col.linkage[:, 2],
    }
