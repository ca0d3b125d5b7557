"""Explicit initial centres or labels, which a caller can give instead of a named `init`."""

from typing import Annotated, Any

from pydantic import Field, StrictInt

from partita.errors import UnsuitableData
from partita.schemas.base import Request
from partita.schemas.method import MAX_K
from partita.schemas.shape import Shape

_Centre = Annotated[list[float], Field(min_length=1, max_length=100_000)]
_Label = Annotated[StrictInt, Field(ge=0, le=2**31 - 1)]


class GivenCentres(Request):
    """Run once, from these centres."""

    centres: Annotated[list[_Centre], Field(min_length=1, max_length=MAX_K)]
    """One list per cluster, with a value for each used column, in the units of the input."""

    @property
    def k(self) -> int:
        return len(self.centres)

    def check_shape(self, shape: Shape) -> None:
        """Reject centres whose length is not the number of used columns."""
        for index, centre in enumerate(self.centres):
            if len(centre) != shape.d:
                raise UnsuitableData(
                    f"init.centres[{index}] has {len(centre)} values, but {shape.d} columns "
                    "are used. Give one value for each, in the order of `columns.use`."
                )


class GivenLabels(Request):
    """Run once, from this partition."""

    labels: Annotated[list[_Label], Field(min_length=1, max_length=100_000_000)]
    """One for each uploaded row. Each distinct number is a cluster, so they may start at 0 or 1."""

    @property
    def k(self) -> int:
        return len(set(self.labels))

    def check_shape(self, shape: Shape) -> None:
        """Reject labels whose count is not the number of rows."""
        if len(self.labels) != shape.n:
            raise UnsuitableData(
                f"init.labels has {len(self.labels)} labels, but the dataset has {shape.n} rows. "
                "Give one for each row."
            )


def get_init_tag(init: Any) -> str:
    """The discriminator of an `init` field, whose tags are `[name]`, `[centres]` and `[labels]`."""
    if isinstance(init, GivenLabels) or (isinstance(init, dict) and "labels" in init):
        return "[labels]"
    return "[centres]" if isinstance(init, GivenCentres | dict) else "[name]"
