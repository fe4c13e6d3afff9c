"""`product(...)`: a product language that chooses a registered factor for each attribute."""

from collections.abc import Mapping, Sequence

from vsframe.data.attributes import Attribute
from vsframe.data.schema import Schema
from vsframe.errors import BadInput, did_you_mean, some_of
from vsframe.language.factor import Factor
from vsframe.language.product import ProductLanguage
from vsframe.language.registry import get_registry


def create_factor(name: str, attribute: Attribute) -> Factor:
    """Return the factor that a plugin has registered as `name`, on `attribute`."""
    return get_registry().factors[_check_factor_name(name)](attribute)


def _check_factor_name(name: object) -> str:
    factors = get_registry().factors
    if not isinstance(name, str) or name not in factors:
        raise BadInput(
            f"No factor named {name!r} is installed.{did_you_mean(name, factors)}"
            f" Use one of {some_of(factors, 30)}."
        )
    return name


class FactorProduct(ProductLanguage):
    """The concept puts one constraint on each attribute, of the kind chosen for that attribute.

    `columns` maps attribute names to factor names. Any other attribute gets the first of `factors`
    that accepts it.
    """

    def __init__(
        self, schema: Schema, factors: Sequence[str] = (), columns: Mapping[str, str] | None = None
    ) -> None:
        self._defaults, self._columns = list(map(_check_factor_name, factors)), columns or {}
        for name in self._columns:
            schema.index(name)  # raises for an unknown attribute
        super().__init__(schema)
        self.interchangeable_values = all(f.interchangeable_values for f in self.factors)

    def factor(self, attribute: Attribute) -> Factor:
        if attribute.name in self._columns:
            return create_factor(self._columns[attribute.name], attribute)
        error = BadInput(
            f"The product has no factor for {attribute.name}. Name one for it, or give a default"
            f" first, as in product({next(iter(get_registry().factors), 'FACTOR')}, ...)."
        )
        for name in self._defaults:
            try:
                return create_factor(name, attribute)
            except BadInput as refusal:
                error = refusal
        raise error
