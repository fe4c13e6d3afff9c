"""The hooks through which a package offers languages and factors."""

from collections.abc import Callable, Mapping

import pluggy

from vsframe.data.attributes import Attribute
from vsframe.language.factor import Factor
from vsframe.language.protocol import Language

Factory = Callable[..., Language]
"""Called as `factory(schema, **options)`. A language's class is usually its factory."""

FactorFactory = Callable[[Attribute], Factor]
"""Raises `BadInput` for an attribute that the factor does not accept."""

hookspec = pluggy.HookspecMarker("vsframe")
hookimpl = pluggy.HookimplMarker("vsframe")


@hookspec
def vsframe_languages() -> Mapping[str, Factory]:
    """Return the languages of this plugin, by the names that users will type."""
    raise NotImplementedError


@hookspec
def vsframe_factors() -> Mapping[str, FactorFactory]:
    """Return the factors of this plugin, by the names that `product(...)` takes."""
    raise NotImplementedError
