"""The `Law` record, and the outcomes and assertions with which a law is written."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import frozen

from vsframe.data.schema import Instance

Examples = tuple[tuple[Instance, bool], ...]
WeightedExamples = tuple[tuple[Instance, bool, float], ...]


class PreconditionNotMet(Exception):
    """The premise of the law is false in this case."""


class CallLimitExceeded(Exception):
    """This case needs more calls of the language than a check allows for one."""


class LawNotApplicable(Exception):
    """The law cannot be tested on this language. The message is the reason."""


class NoIndependentSource(Exception):
    """This case compared an operator only with its own results. The message is the warning."""


class LawViolation(Exception):
    """The law fails. `witnesses` are the values, besides the case, that `message` names."""

    def __init__(self, message: str, **witnesses: Any) -> None:
        super().__init__(message)
        self.witnesses = witnesses


@frozen
class InstanceWitness:
    """Marks a value of a counterexample as an instance. Unmarked values are hypotheses."""

    instance: Instance


@frozen
class ExamplesWitness:
    """Marks a value of a counterexample as a training set."""

    examples: Examples | WeightedExamples


@frozen
class ValueWitness:
    """Marks a value of a counterexample as a number or a label."""

    value: float | bool


def assume(premise: object) -> None:
    """Discard the case unless `premise` is true."""
    if not premise:
        raise PreconditionNotMet


def require(conclusion: object, message: str, **witnesses: Any) -> None:
    """Fail with `message` and `witnesses` unless `conclusion` is true."""
    if not conclusion:
        raise LawViolation(message, **witnesses)


@frozen
class Cases:
    """The `arguments` of a law in one sample. `is_complete` if none was left out by sampling."""

    arguments: Sequence[tuple[Any, ...]]
    is_complete: bool


@frozen
class Domain:
    """What a law quantifies over.

    `generate(sample)` returns the cases, and `bind(*case)` names the values of one for a
    counterexample. With `has_examples`, the last value of each case is a training set.
    """

    generate: Callable[..., Cases]
    bind: Callable[..., Mapping[str, Any]]
    has_examples: bool = False


@frozen
class Law:
    """A property of a language: `check(sample, *case)` raises nothing for any case of `over`.

    It applies to a language that has all of `methods` and, unless `needs` is empty, at least one
    of the capabilities in `needs`. `look_at` tells the author where a failure usually originates.
    With `limits_steps`, a case is discarded once its searches have passed too many checkpoints.
    """

    name: str
    statement: str
    look_at: str
    needs: tuple[str, ...]
    over: Domain
    check: Callable[..., None]
    methods: tuple[str, ...]
    limits_steps: bool = False

    def __repr__(self) -> str:
        return f"<Law {self.name}>"


def define_law(
    name: str,
    over: Domain,
    look_at: str,
    *,
    methods: tuple[str, ...],
    needs: tuple[str, ...] = (),
    limits_steps: bool = False,
) -> Callable[[Callable[..., None]], Law]:
    """Return a decorator that makes a `Law` of a function whose docstring is the statement.

    `name`, `over`, `look_at`, `methods`, `needs` and `limits_steps` become its fields.
    """

    def build_law(check: Callable[..., None]) -> Law:
        statement = " ".join((check.__doc__ or "").split())
        return Law(name, statement, look_at, needs, over, check, methods, limits_steps)

    return build_law
