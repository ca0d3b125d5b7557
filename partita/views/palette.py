"""The colours that the plots and the report share."""

TEXT_COLOUR, MUTED_COLOUR, GRID_COLOUR, GREY = "#1f2933", "#616e7c", "#e4e7eb", "#b4bcc4"
LOW_COLOUR, MIDDLE_COLOUR, HIGH_COLOUR = "#2f6db5", "#f7f7f5", "#c8452f"

# The first six remain distinguishable under the common kinds of colour blindness.
_CLUSTER_COLOURS = (
    *("#2a6fbb", "#e8892b", "#1a9e77", "#c9457d", "#56b4e9", "#6b4c9a"),
    *("#c7b300", "#8c564b", "#d1342f", "#0f5c63", "#f29ac2", "#86b83f"),
)
COLOUR_COUNT = len(_CLUSTER_COLOURS)

DIVERGING_COLOURS: tuple[str, ...] = (
    "#1c4587",
    "#4a8fca",
    "#b5d5e9",
    MIDDLE_COLOUR,
    "#f8c3a2",
    "#dc6a48",
    "#9c1b1f",
)
SEQUENTIAL_COLOURS: tuple[str, ...] = (
    "#fcfbe3",
    "#c9e6b9",
    "#6cc0bd",
    "#2f86b8",
    "#27479a",
    "#101f54",
)
# Lighter than the clusters' colours, so that an annotation is not taken for a cluster.
ANNOTATION_COLOURS = (
    *("#7fcdbb", "#fb8072", "#8da0cb", "#f5d547", "#bc80bd", "#a6d854"),
    *("#3d405b", "#fdb462", "#a6cee3", "#b08968", "#fccde5", "#5f8d4e"),
)


def get_colour(label: int) -> str:
    return GREY if label < 0 else _CLUSTER_COLOURS[label % COLOUR_COUNT]
