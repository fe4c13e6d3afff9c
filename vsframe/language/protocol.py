"""A language is six methods. Everything else that it offers is optional; see `Capabilities`."""

import inspect
from collections.abc import Callable, Hashable, Iterable
from enum import Enum
from typing import Any, Protocol, TypeVar

from vsframe.data.schema import Instance, Schema
from vsframe.errors import Unlistable
from vsframe.language.capabilities import get_capabilities

H = TypeVar("H", bound=Hashable)


class HypothesisLanguage(Protocol[H]):
    """A set of hypotheses about the instances of `schema`, ordered by generality.

    A hypothesis is any hashable value. Two that cover the same instances must be equal.
    """

    schema: Schema

    def most_general(self) -> Iterable[H]:
        """Return the maximal hypotheses."""

    def most_specific(self) -> Iterable[H]:
        """Return the minimal hypotheses."""

    def covers(self, h: H, x: Instance) -> bool:
        """Return whether the hypothesis `h` labels the instance `x` positive."""

    def more_general_or_equal(self, a: H, b: H) -> bool:
        """Return whether `a` covers every instance that `b` covers."""

    def min_generalizations(self, h: H, x: Instance) -> Iterable[H]:
        """Return the minimal hypotheses above `h` that cover `x`, which `h` does not cover."""

    def min_specializations(self, h: H, x: Instance) -> Iterable[H]:
        """Return the maximal hypotheses below `h` that exclude `x`, which `h` covers.

        Raise `Unlistable` if they cannot be listed.
        """


Language = HypothesisLanguage[Any]

CORE_METHODS = (
    "most_general",
    "most_specific",
    "covers",
    "more_general_or_equal",
    "min_generalizations",
    "min_specializations",
)


class CoreProtocolView:
    """The six methods of a language without its capabilities, to compute reference answers."""

    most_general: Callable[..., Any]
    most_specific: Callable[..., Any]
    covers: Callable[..., bool]
    more_general_or_equal: Callable[..., bool]
    min_generalizations: Callable[..., Any]
    min_specializations: Callable[..., Any]

    def __init__(self, language: Language) -> None:
        self.schema = language.schema
        for name in CORE_METHODS:
            setattr(self, name, getattr(language, name))


def describe(language: Language, h: Any) -> str:
    """Return the hypothesis `h` as text, in the notation of `language`."""
    return str((get_capabilities(language).describe or repr)(h))


def get_complexity(language: Language, h: Any) -> int:
    """Return the complexity of `h`, which is 0 if `language` does not define one."""
    complexity = get_capabilities(language).complexity
    return int(complexity(h)) if complexity else 0


def require_operators(language: Language, purpose: str) -> None:
    """Raise `Unlistable`, naming `purpose`, unless `language` has the order and the operators."""
    if not get_capabilities(language).has_operators:
        raise Unlistable(
            f"{purpose} needs minimal generalizations and specializations, which this language"
            " does not have on these attributes."
        )


def hypothesis_to_json(language: Language, h: Any) -> Any:
    own = get_capabilities(language).to_json
    return own(h) if own else describe(language, h)


def get_bias_description(language: object) -> str:
    """Return the first paragraph of the docstring of `language`, or of its factory."""
    return " ".join(inspect.cleandoc(language.__doc__ or "").split("\n\n")[0].split())


class Relation(Enum):
    """How one hypothesis compares with another in the generality order."""

    MORE_GENERAL = "more general"
    MORE_SPECIFIC = "more specific"
    EQUAL = "equal"
    INCOMPARABLE = "incomparable"


def relation(language: HypothesisLanguage[H], a: H, b: H) -> Relation:
    """Return how `a` compares with `b` in the generality order of `language`."""
    above, below = language.more_general_or_equal(a, b), language.more_general_or_equal(b, a)
    if above:
        return Relation.EQUAL if below else Relation.MORE_GENERAL
    return Relation.MORE_SPECIFIC if below else Relation.INCOMPARABLE
