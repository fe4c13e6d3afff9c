"""A wrapper around the language under test that counts calls and attributes exceptions."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from itertools import islice
from typing import Any

from attrs import asdict, evolve

from vsframe.algorithms.candidate_elimination import (
    BoundaryDirection,
    get_general_direction,
    get_specific_direction,
)
from vsframe.data.attributes import Numeric
from vsframe.data.schema import Instance, Schema
from vsframe.errors import BadInput, BudgetSpent, PluginError, TooLarge, Unlistable
from vsframe.language.capabilities import Capabilities, get_capabilities
from vsframe.language.enumerated import EnumeratedLanguage
from vsframe.language.protocol import CORE_METHODS, Language
from vsframe.language.spec import validate_language
from vsframe.laws.law import CallLimitExceeded

MAX_INSTANCES = 2048
"""The largest schema whose instances are listed."""

MAX_OPERATOR_RESULTS = 2048
"""The maximum number of hypotheses taken from one call of an operator."""

MAX_LISTED_HYPOTHESES = 20_000
"""The maximum number taken from `hypotheses()`."""

MethodCall = tuple[str, tuple[Any, ...]]


class LanguageMethodError(Exception):
    """`method(*arguments)` of the language raised the `__cause__` of this exception."""

    def __init__(self, method: str, arguments: tuple[Any, ...]) -> None:
        self.method, self.arguments = method, arguments


class InstrumentedLanguage:
    """The methods and capabilities of `wrapped`, each routed through `call_method`.

    Limits are in calls and never in seconds, so that every machine gives the same report.
    """

    def __init__(self, wrapped: Language) -> None:
        _validate_language(wrapped)
        self.wrapped, self.schema = wrapped, wrapped.schema
        capabilities, defaults = get_capabilities(wrapped), asdict(Capabilities())
        offered = asdict(capabilities, recurse=False, filter=lambda f, v: v != defaults[f.name])
        core = {name: getattr(wrapped, name, None) for name in _list_usable_methods(wrapped)}
        self._members = {
            name: value for name, value in (core | offered).items() if value is not None
        }
        forwarded: dict[str, Any] = {
            name: partial(self.call_method, name) for name in offered if callable(offered[name])
        }
        self.capabilities = evolve(capabilities, **forwarded)
        self.up, self.down = get_specific_direction(self), get_general_direction(self)
        self.call_count, self.call_limit = 0, math.inf
        self.active_call: MethodCall | None = None
        self.timeout_message = ""  # set once a call has failed to return
        self.scalar_operator: str | None = None  # appears to return a hypothesis, not a list
        self._extreme_types: dict[str, type] = {}
        self._results: dict[tuple[Any, ...], tuple[Any, ...]] = {}
        self._texts: dict[Any, str] = {}

    def most_general(self) -> tuple[Any, ...]:
        return self._call_cached("most_general")

    def most_specific(self) -> tuple[Any, ...]:
        return self._call_cached("most_specific")

    def covers(self, h: Any, x: Instance) -> bool:
        self.count_calls(1)
        return bool(self.call_method("covers", h, x))

    def more_general_or_equal(self, a: Any, b: Any) -> bool:
        self.count_calls(1)
        return bool(self.call_method("more_general_or_equal", a, b))

    def min_generalizations(self, h: Any, x: Instance) -> tuple[Any, ...]:
        return self._call_cached("min_generalizations", h, x)

    def min_specializations(self, h: Any, x: Instance) -> tuple[Any, ...]:
        return self._call_cached("min_specializations", h, x)

    def has_member(self, name: str) -> bool:
        """Return whether the language has the core method or the capability `name`."""
        return name in self._members

    def call_method(
        self, name: str, *arguments: Any, consume: Callable[[Any], Any] | None = None
    ) -> Any:
        """Return `name(*arguments)` of the language, passed through `consume` if given.

        `consume` runs inside the call, so that an exception from a generator is attributed too.
        """
        self.active_call = name, arguments
        try:
            result = self._members[name](*arguments)
            return result if consume is None else consume(result)
        except BudgetSpent:
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, Unlistable) and not self._is_required(name):
                raise
            if isinstance(error, TooLarge) and name == "adjust_to_incomplete":
                raise CallLimitExceeded from error
            raise LanguageMethodError(name, arguments) from error
        finally:
            self.active_call = None

    def _is_required(self, name: str) -> bool:
        """Return whether learning is impossible if method `name` raises `Unlistable`."""
        if name in ("most_specific", "min_generalizations"):
            has_solver = self.has_member("solve") or self.has_member("minimize_errors")
            return self.capabilities.keeps != "G" and not has_solver
        return name in ("covers", "more_general_or_equal")

    def count_calls(self, count: int) -> None:
        """Add `count` to `call_count`, and raise `CallLimitExceeded` past `call_limit`."""
        self.call_count += count
        if self.call_count > self.call_limit:
            raise CallLimitExceeded

    @contextmanager
    def suspend_call_count(self) -> Iterator[None]:
        """Charge no law for the calls in this block, which fills a cache that all laws share."""
        saved, self.call_limit = (self.call_count, self.call_limit), math.inf
        try:
            yield
        finally:
            self.call_count, self.call_limit = saved

    def _call_cached(self, name: str, *arguments: Any) -> tuple[Any, ...]:
        key = (name, *arguments)
        if (results := self._results.get(key)) is None:
            collect = self._collect_operator_results if arguments else self._collect_extremes
            consume = partial(collect, name, *arguments[:1])
            results = self._results[key] = self.call_method(name, *arguments, consume=consume)
        self.count_calls(1 + len(results))
        if len(results) > MAX_OPERATOR_RESULTS:
            raise CallLimitExceeded
        return results

    def _collect_extremes(self, name: str, returned: Iterable[Any]) -> tuple[Any, ...]:
        results = take_hypotheses(returned)
        if len(results) > 1 and (type(returned) is str or type(results[0]) is not type(returned)):
            self._extreme_types[name] = type(returned)
        return results

    def find_method_returning_scalar(self) -> str | None:
        """Return `most_general` or `most_specific` if its result has the type of a hypothesis."""
        types = {type(h) for results in self._results.values() for h in results}
        return next((name for name, cls in self._extreme_types.items() if cls in types), None)

    def _collect_operator_results(
        self, name: str, h: Any, returned: Iterable[Any]
    ) -> tuple[Any, ...]:
        results, cls = take_hypotheses(returned), type(h)
        if type(returned) is cls and results and (cls is str or type(results[0]) is not cls):
            self.scalar_operator = name
        if len(results) > MAX_OPERATOR_RESULTS and (duplicates := find_duplicates(results)):
            # Keep one duplicate, so that the antichain law reports an operator that cycles.
            return (*dict.fromkeys(results), duplicates[0])
        return results

    def is_operator_defined(self, direction: BoundaryDirection, h: Any, x: Instance) -> bool:
        """Return whether the operator of `direction` may be called on `h` and `x`."""
        return self.covers(h, x) != direction.trigger_label

    @cached_property
    def instances(self) -> list[Instance] | None:
        """Every instance, or `None` if there are more than `MAX_INSTANCES`."""
        return list(self.schema.instances()) if self.schema.size <= MAX_INSTANCES else None

    @cached_property
    def listing(self) -> Counter[Any]:
        """How often `hypotheses()` yields each hypothesis, up to `MAX_LISTED_HYPOTHESES`."""
        consume = partial(take_hypotheses, max_count=MAX_LISTED_HYPOTHESES)
        return Counter(self.call_method("hypotheses", consume=consume))

    @cached_property
    def has_gaps(self) -> bool:
        """Whether hypotheses may differ only between the numbers that a table contained."""
        return any(isinstance(a, Numeric) and a.values and not a.declared for a in self.schema)

    def format_hypothesis(self, h: Any) -> str:
        """Return `h` in the language's notation, even if `describe` or `hash` raises."""
        with suppress(Exception):
            if (text := self._texts.get(h)) is None:
                text = self._texts[h] = str((self.capabilities.describe or deterministic_repr)(h))
            return text
        with suppress(Exception):
            return deterministic_repr(h)
        return f"<a {type(h).__name__} whose repr raises>"

    def sort_hypotheses(self, hypotheses: Iterable[Any]) -> list[Any]:
        """Return `hypotheses` by length of text, in an order independent of their hashes."""
        return sorted(hypotheses, key=lambda h: (len(text := self.format_hypothesis(h)), text))


def _validate_language(language: Language) -> None:
    if isinstance(language, str | type):
        raise BadInput(
            f"language must be a language object, as in MyLanguage(schema); got {language!r}."
            " check_all takes a name or a class."
        )
    name = type(language).__name__
    validate_language(language, name)
    if not isinstance(language.schema, Schema):
        raise PluginError(f"{name}.schema must be a vsframe.Schema, got {language.schema!r}.")


def _list_usable_methods(language: Language) -> tuple[str, ...]:
    """A wrapper or a long list defines all six methods, even where vsframe never calls them."""
    if get_capabilities(language).has_operators:
        return CORE_METHODS
    has_order = isinstance(language, EnumeratedLanguage) and language.has_order
    return ("covers", "more_general_or_equal") if has_order else ("covers",)


def find_duplicates(hypotheses: Iterable[Any]) -> list[Any]:
    """Return the `hypotheses` that occur more than once."""
    return [h for h, count in Counter(hypotheses).items() if count > 1]


def deterministic_repr(value: Any) -> str:
    """Return `repr(value)`, with the members of sets in the same order in every process."""
    if type(value) is frozenset and value:
        return f"{{{', '.join(sorted(map(deterministic_repr, value)))}}}"
    if type(value) is tuple and len(value) > 1:
        return f"({', '.join(map(deterministic_repr, value))})"
    return repr(value)


def take_hypotheses(
    hypotheses: Iterable[Any], max_count: int = MAX_OPERATOR_RESULTS
) -> tuple[Any, ...]:
    """Return at most `max_count` + 1 of `hypotheses`, which may be endless, if all are hashable."""
    results = tuple(islice(hypotheses, max_count + 1))
    hash(results)
    return results
