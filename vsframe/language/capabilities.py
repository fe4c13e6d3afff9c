"""What a language offers beyond the protocol's methods, resolved into one typed record."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from attrs import fields, frozen

from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.language.chains import Chain
from vsframe.language.factor import Factor

SizeUnit = Literal["concepts", "descriptions"]


@frozen(kw_only=True)
class Capabilities:
    """A language's optional methods and settings. `None` selects the generic implementation.

    docs/protocol.md defines each field. A language that wraps another, or whose capabilities depend
    on its schema, has this record as its attribute `capabilities`.
    """

    describe: Callable[[Any], str] | None = None
    describe_by_name: Callable[[Any], str] | None = None
    parse: Callable[[str], Any] | None = None
    cells: Callable[[Any], Sequence[str]] | None = None
    to_json: Callable[[Any], Any] | None = None
    join: Callable[[Any, Any], Any] | None = None
    meet: Callable[[Any, Any], Any] | None = None
    hypotheses: Callable[[], Iterable[Any]] | None = None
    count: Callable[[], int | float] | None = None
    enclose: Callable[[Instances], Any] | None = None
    chains: Callable[[Any], Sequence[Chain]] | None = None
    rise: Callable[[Any, Sequence[Any]], Any] | None = None
    bind_examples: Callable[[Dataset], Any] | None = None
    solve: Callable[[Dataset], Any] | None = None
    solve_bounded: Callable[[Dataset, float, float], Any] | None = None
    covers_many: Callable[[Any, Sequence[Array]], Array] | None = None
    fits_many: Callable[[Any, Instances, Array], Array] | None = None
    fits_incomplete: Callable[[Any, Instance, bool], bool] | None = None
    adjust_to_incomplete: Callable[[Any, Instance, bool], Iterable[Any]] | None = None
    complexity: Callable[[Any], int] | None = None
    minimize_errors: Callable[..., Any] | None = None
    immediate_generalizations: Callable[[Any], Iterable[Any]] | None = None
    hypothesis_strategy: Any = None
    keeps: Literal["S", "G"] = "S"
    interchangeable_values: bool = False
    solves_incomplete_rows: bool = False
    size_unit: SizeUnit = "concepts"
    # These are derived, and not set by a language's author.
    has_operators: bool = True
    factors: Sequence[Factor] | None = None


OPERATOR_NAMES = (
    "most_general",
    "most_specific",
    "more_general_or_equal",
    "min_generalizations",
    "min_specializations",
)
OPTIONAL_NAMES = tuple(
    field.name for field in fields(Capabilities) if field.name not in ("has_operators", "factors")
)


def get_capabilities(language: object) -> Capabilities:
    """Return the record that `language` declares, or else the one that its attributes give."""
    declared = getattr(language, "capabilities", None)
    return declared if isinstance(declared, Capabilities) else inspect_capabilities(language)


def inspect_capabilities(language: object) -> Capabilities:
    """Build the record from the attributes of `language` that are named like its fields."""
    values = {name: getattr(language, name, None) for name in OPTIONAL_NAMES}
    values["has_operators"] = all(getattr(language, name, None) for name in OPERATOR_NAMES)
    return Capabilities(**{name: value for name, value in values.items() if value is not None})
