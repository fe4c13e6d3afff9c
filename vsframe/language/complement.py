"""`complement(L)`: the negation of each hypothesis of a language."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen

from vsframe.data.schema import Instance
from vsframe.errors import BadInput
from vsframe.language.capabilities import Capabilities, get_capabilities
from vsframe.language.description import describe_by_name
from vsframe.language.protocol import Language, describe, get_bias_description, hypothesis_to_json


@frozen(repr=False)
class Complement:
    """Covers exactly the instances that `operand` does not."""

    operand: Any

    def __repr__(self) -> str:
        return f"¬({self.operand!r})"


class ComplementLanguage:
    """The negative instances, not the positive ones, form a concept of another language."""

    def __init__(self, base: Language) -> None:
        self.base, self.schema = base, base.schema
        self.__doc__ = f"The concept is the complement of this: {get_bias_description(base)}"

    def most_general(self) -> list[Complement]:
        return _negate_all(self.base.most_specific())

    def most_specific(self) -> list[Complement]:
        return _negate_all(self.base.most_general())

    def covers(self, h: Complement, x: Instance) -> bool:
        return not self.base.covers(h.operand, x)

    def more_general_or_equal(self, a: Complement, b: Complement) -> bool:
        return self.base.more_general_or_equal(b.operand, a.operand)

    def min_generalizations(self, h: Complement, x: Instance) -> list[Complement]:
        return _negate_all(self.base.min_specializations(h.operand, x))

    def min_specializations(self, h: Complement, x: Instance) -> list[Complement]:
        return _negate_all(self.base.min_generalizations(h.operand, x))

    def describe(self, h: Complement) -> str:
        return f"¬({describe(self.base, h.operand)})"

    def describe_by_name(self, h: Complement) -> str:
        return f"¬({describe_by_name(self.base, h.operand)})"

    def parse(self, text: str) -> Complement:
        if not (parse_operand := get_capabilities(self.base).parse):
            raise BadInput(f"{type(self.base).__name__} has no parse method to read {text!r} with.")
        return Complement(parse_operand(_strip_negation(text)))

    def to_json(self, h: Complement) -> dict[str, Any]:
        return {"not": hypothesis_to_json(self.base, h.operand)}

    @cached_property
    def capabilities(self) -> Capabilities:
        """Each capability of the operand, with labels flipped and the order reversed."""
        base: Any = get_capabilities(self.base)
        adapters: dict[str, Callable[..., Any]] = {
            "parse": self.parse,
            "bind_examples": lambda data: ComplementLanguage(
                base.bind_examples(data.relabelled(~data.is_positive()))
            ),
            "hypotheses": lambda: map(Complement, base.hypotheses()),
            "complexity": lambda h: base.complexity(h.operand),
            "covers_many": lambda h, columns: (
                ~np.asarray(base.covers_many(h.operand, columns), bool)
            ),
            "fits_many": lambda h, xs, labels: base.fits_many(h.operand, xs, ~labels),
            "fits_incomplete": lambda h, x, label: base.fits_incomplete(h.operand, x, not label),
            "adjust_to_incomplete": lambda h, x, label: _negate_all(
                base.adjust_to_incomplete(h.operand, x, not label)
            ),
        }
        supported: dict[str, Any] = {name: f for name, f in adapters.items() if getattr(base, name)}
        return Capabilities(
            describe=self.describe,
            describe_by_name=self.describe_by_name,
            to_json=self.to_json,
            join=base.meet and (lambda a, b: Complement(base.meet(a.operand, b.operand))),
            meet=base.join and (lambda a, b: Complement(base.join(a.operand, b.operand))),
            count=base.count,
            hypothesis_strategy=None if base.hypothesis_strategy is None else self._create_strategy,
            keeps="S" if base.keeps == "G" else "G",
            interchangeable_values=base.interchangeable_values,
            size_unit=base.size_unit,
            has_operators=base.has_operators,
            **supported,
        )

    def _create_strategy(self) -> Any:
        strategy = get_capabilities(self.base).hypothesis_strategy
        return (strategy() if callable(strategy) else strategy).map(Complement)


def _negate_all(hypotheses: Iterable[Any]) -> list[Complement]:
    return list(map(Complement, hypotheses))


def _strip_negation(text: str) -> str:
    text = text.strip()
    if not text.startswith(("¬", "~")):
        raise BadInput(f"{text!r} is not a complement. Write it as ¬(...) or ~(...).")
    operand = text[1:].strip()
    return operand[1:-1] if operand[:1] + operand[-1:] == "()" else operand
