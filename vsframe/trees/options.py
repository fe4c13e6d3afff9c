"""The options of `grow`. `id3` and `c45` are two presets of them."""

import math
from collections.abc import Callable, Collection, Mapping
from numbers import Integral
from typing import Any

from attrs import evolve, field, fields_dict, frozen

from vsframe.data.attributes import is_number
from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput, did_you_mean, format_option, some_of
from vsframe.trees.criteria import CRITERIA, Criterion
from vsframe.trees.pruning import PRUNERS, PRUNERS_WITHOUT_VALIDATION, Pruner

UNKNOWN_STRATEGIES = ("fractional", "common", "class")

Validator = Callable[[Any, Any, Any], None]


def _make_choice_validator(choices: Collection[str], *, or_function: bool = False) -> Validator:
    def validate_option(_: Any, option: Any, value: Any) -> None:
        if not (or_function and callable(value)):
            _require_choice(option.name, value, choices)

    return validate_option


def _require_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise BadInput(
            f"A tree has no {name} {value!r}.{did_you_mean(value, choices)}"
            f" Choose from {some_of(choices, 20)}."
        )


def _make_number_validator(expected: str, is_valid: Callable[[Any], bool]) -> Validator:
    def validate_option(_: Any, option: Any, value: Any) -> None:
        if value is None or (option.name == "validation" and isinstance(value, Dataset)):
            return
        if not (is_number(value) and is_valid(value)):
            raise BadInput(f"{format_option(option.name)} must be {expected}; got {value!r}.")

    return validate_option


def _validate_costs(_: Any, option: Any, costs: Any) -> None:
    if not isinstance(costs, Mapping):
        raise BadInput(f"costs must map names to costs, as in {{'Wind': 2}}; got {costs!r}.")
    for name, cost in costs.items():
        if not (is_number(cost) and 0 <= cost < math.inf):
            raise BadInput(f"The cost of {name} must be a number, 0 or more; got {cost!r}.")


_validate_count = _make_number_validator(
    "an integer, 0 or more", lambda n: n >= 0 and isinstance(n, Integral)
)
_validate_fraction = _make_number_validator("a number between 0 and 1", lambda n: 0 < n < 1)
_validate_min_cases = _make_number_validator("a number, 1 or more", lambda n: 1 <= n < math.inf)
_validate_confidence = _make_number_validator("a number above 0, up to 0.5", lambda n: 0 < n <= 0.5)
_validate_exponent = _make_number_validator("a number from 0 to 1", lambda n: 0 <= n <= 1)


@frozen(kw_only=True)
class Options:
    """The keyword arguments of `grow`.

    Attributes:
        method: The preset. With "c45" a threshold is a training value, its gain is reduced by
            the bits that name it, and subtrees that correct no training error are collapsed.
            With "id3" a threshold is a midpoint.
        criterion: A name in `CRITERIA`, or a function from `Candidates` to scores.
        prune: A name in `PRUNERS`, or a function from the nodes and a context to fewer nodes.
        unknown: The treatment of a missing value: "fractional", "common" or "class".
        min_cases: The weight that at least two branches of a split must each have.
        max_depth: The maximum number of splits on a path.
        significance: Do not split where the p-value of the χ² test is above this.
        confidence: The confidence factor of error and rule pruning. Lower prunes more.
        raising: Whether error pruning may replace a node by its largest branch.
        validation: The rows to prune by: a `Dataset`, or the fraction to hold out.
        costs: The cost of measuring each attribute, by name.
        cost_weight: The exponent w of the "nunez" criterion.
        seed: The seed for choosing the held-out rows.
    """

    method: str
    criterion: str | Criterion = field(validator=_make_choice_validator(CRITERIA, or_function=True))
    prune: str | Pruner = field(validator=_make_choice_validator(PRUNERS, or_function=True))
    unknown: str = field(validator=_make_choice_validator(UNKNOWN_STRATEGIES))
    min_cases: float = field(validator=_validate_min_cases)
    max_depth: int | None = field(default=None, validator=_validate_count)
    significance: float | None = field(default=None, validator=_validate_fraction)
    confidence: float = field(default=0.25, validator=_validate_confidence)
    raising: bool = True
    validation: float | Dataset | None = field(default=None, validator=_validate_fraction)
    costs: Mapping[str, float] = field(factory=dict, validator=_validate_costs)
    cost_weight: float = field(default=1, validator=_validate_exponent)
    seed: int = field(default=0, validator=_validate_count)

    @classmethod
    def of(cls, method: str, **changes: Any) -> "Options":
        """Return the preset `method` with these `changes`. `None` keeps the preset's value."""
        _require_choice("method", method, METHODS)
        for name in changes:
            _require_choice("option", name, fields_dict(cls))
        options = evolve(METHODS[method], **{k: v for k, v in changes.items() if v is not None})
        if options.validation is not None and options.prune in PRUNERS_WITHOUT_VALIDATION:
            raise BadInput(
                f"{format_option('prune', options.prune)} uses no validation rows. Give"
                f" {format_option('prune', 'reduced-error')} or {format_option('prune', 'rules')},"
                f" or leave out {format_option('validation')}."
            )
        return options

    def names(self) -> dict[str, str]:
        """Return the names of the method, criterion, pruner and treatment of missing values."""
        parts = {key: getattr(self, key) for key in ("method", "criterion", "prune", "unknown")}
        return {key: getattr(part, "__name__", str(part)) for key, part in parts.items()}

    @property
    def is_c45(self) -> bool:
        return self.method == "c45"

    @property
    def criterion_function(self) -> Criterion:
        return CRITERIA[self.criterion] if isinstance(self.criterion, str) else self.criterion

    @property
    def prune_function(self) -> Pruner:
        return PRUNERS[self.prune] if isinstance(self.prune, str) else self.prune


METHODS = {
    "c45": Options(
        method="c45", criterion="gain-ratio", prune="error", unknown="fractional", min_cases=2
    ),
    "id3": Options(method="id3", criterion="gain", prune="none", unknown="common", min_cases=1),
}
