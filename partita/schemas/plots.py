"""The parameters of a plot."""

from typing import Annotated, Literal

from pydantic import Field

from partita.schemas.base import Request
from partita.schemas.trees import TreeAxis

MAX_ANNOTATION_COLUMNS = 12
MAX_PIXELS = 20_000


ImageFormat = Literal["svg", "png"]
PixelCount = Annotated[int, Field(ge=200, le=MAX_PIXELS)]


class PlotOptions(Request):
    """A plot rejects a parameter that does not apply to its kind."""

    x: str | None = None
    """For `scatter`: the column of the horizontal axis. Any column of the table."""
    y: str | None = None
    """For `scatter`: the column of the vertical axis. Without it, each cluster is a strip."""
    marker_column: str | None = None
    """For `scatter` and `contours`: the column whose levels set the shapes of the markers."""
    annotation_columns: Annotated[list[str], Field(max_length=MAX_ANNOTATION_COLUMNS)] = []
    """For `heatmap`: columns to draw as bars beside the rows. Repeat the parameter, or separate
    the names with commas."""
    annotation_dataset: Annotated[str, Field(max_length=64)] | None = None
    """For `heatmap`: the id of a dataset with one row for each used column, such as a sample
    sheet. Its columns become bars above the columns: those in `annotation_columns`, or all."""
    axis: TreeAxis | None = None
    """For `dendrogram`: `columns` selects the column tree of a job with `axis: both`."""
    width: PixelCount | None = None
    """The width of the image in pixels. By default 1,200, or more if the names require it."""
    height: PixelCount | None = None
    """The height of the image in pixels. By default it depends on the content."""
