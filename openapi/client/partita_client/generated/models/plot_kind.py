from typing import Literal, cast

PlotKind = Literal[
    "contours",
    "curves",
    "dendrogram",
    "density",
    "heatmap",
    "items",
    "path",
    "profile",
    "scatter",
    "silhouette",
    "uncertainty",
]


def check_plot_kind(value: str) -> PlotKind:
    """Accept any value, since a later service may have more."""
    return cast(PlotKind, value)
