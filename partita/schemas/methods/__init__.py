"""Every method's spec, found by module name: `kmeans.py` holds the spec named `kmeans`."""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, TypeAliasType, Union

from pydantic import Field

from partita.schemas.method import MethodSpec, Model


def _load_spec(name: str) -> type[MethodSpec]:
    module = import_module(f"{__name__}.{name}")
    classes = (value for value in vars(module).values() if isinstance(value, type))
    return next(
        spec
        for spec in classes
        if issubclass(spec, MethodSpec) and spec.model_fields["name"].default == name
    )


SPECS = {module.name: _load_spec(module.name) for module in pkgutil.iter_modules(__path__)}

if TYPE_CHECKING:
    AnyMethod = MethodSpec
    AnyModel = Model
else:

    def _make_tagged_union(name, members, description):
        union = Union[tuple(dict.fromkeys(members))]  # noqa: UP007
        return TypeAliasType(
            name, Annotated[union, Field(discriminator="name", description=description)]
        )

    AnyMethod = _make_tagged_union("AnyMethod", SPECS.values(), "A method and its options.")
    # `auto` has no model of its own: its result is the winner's.
    _models = (spec.model_type for spec in SPECS.values() if spec.model_type is not Model)
    AnyModel = _make_tagged_union("AnyModel", _models, "What the method fitted.")
