"""Draws and shrinks instances and hypotheses with the Hypothesis library."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from random import Random
from typing import Any
from unittest import mock

import hypothesis
from attrs import frozen
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.internal.conjecture.providers import HypothesisProvider

from vsframe.data.attributes import AnythingBut, Attribute, Integer, Numeric, Opaque
from vsframe.data.schema import Instance, Schema
from vsframe.errors import BadInput, PluginError, VsframeError
from vsframe.language.capabilities import get_capabilities
from vsframe.laws.instrumented_language import InstrumentedLanguage

_NUMBER_RANGE = 1000  # the maximum distance of an unbounded number from 0 or from its one bound
_MAX_SHRINK_ATTEMPTS = 120


@frozen
class SampleSpec:
    """The input of one random-walk sample."""

    drawn_instances: list[Instance]
    neighbour_count: int
    seed: int
    drawn_hypotheses: tuple[Any, ...] = ()

    def build_instances(self, schema: Schema) -> list[Instance]:
        """Return the drawn instances, and `neighbour_count` mutations of them in `schema`."""
        random, xs = Random(self.seed), list(self.drawn_instances)
        for _ in range(self.neighbour_count):
            x, y, i = random.choice(xs), random.choice(xs), random.randrange(len(schema))
            xs.append((*x[:i], _perturb_value(schema[i], y[i], random), *x[i + 1 :]))
        return list(dict.fromkeys(xs))


def _perturb_value(attribute: Attribute, value: Any, random: Random) -> Any:
    """Return `value` or an adjacent number, since hypotheses take their bounds from values."""
    if not isinstance(attribute, Numeric) or isinstance(value, AnythingBut):
        return value
    step = random.choice((-1, 0, 1))
    if isinstance(attribute, Integer):
        adjacent = value + step
    else:
        adjacent = math.nextafter(value, step * math.inf) + 0.0 if step else value
    return attribute.to_value(adjacent) if attribute.admits(adjacent) else value


def build_value_strategy(attribute: Attribute) -> st.SearchStrategy[Any]:
    """Return the strategy for the values of `attribute`."""
    if isinstance(attribute, Opaque) and isinstance(attribute.strategy, st.SearchStrategy):
        return attribute.strategy.map(
            partial(_validate_hashable, BadInput, f"The strategy of {attribute.name}")
        )
    if isinstance(attribute, Numeric) and (attribute.declared or not attribute.values):
        return _build_number_strategy(attribute).map(attribute.to_value)
    if not attribute.values:
        raise BadInput(
            f"The laws cannot generate values of {attribute.name}. Give it a Hypothesis strategy,"
            f' as in Opaque("{attribute.name}", strategy=strategies.text("ab")).'
        )
    return st.sampled_from(attribute.values)


def _validate_hashable(error_type: type[VsframeError], source: str, value: Any) -> Any:
    try:
        hash(value)
    except TypeError:
        raise error_type(
            f"{source} gave {value!r}, which is not hashable."
            " Use a tuple for a list, and a frozenset for a set."
        ) from None
    return value


def _build_number_strategy(attribute: Numeric) -> st.SearchStrategy[Any]:
    """Draw from a few small integers, so that values repeat, from the bounds, or from the range."""
    low, high = attribute.min, attribute.max
    bounds = [bound for bound in (low, high) if bound is not None]
    low = min([0, *bounds]) - _NUMBER_RANGE if low is None else low
    high = max([0, *bounds]) + _NUMBER_RANGE if high is None else high
    middle = int(min(max(low, 0), high))
    number_type: type = int if isinstance(attribute, Integer) else float
    small_numbers = [
        number_type(middle + n) for n in (0, 1, 2, 3, -1, -2) if low <= middle + n <= high
    ]
    full_range: st.SearchStrategy[Any] = (
        st.integers(int(low), int(high))
        if number_type is int
        else st.floats(float(low), float(high)).map(lambda x: x + 0.0)  # never -0.0
    )
    pools = [
        st.sampled_from(pool) for pool in (small_numbers, list(map(number_type, bounds))) if pool
    ]
    return st.one_of(*pools, full_range)


def build_spec_strategy(schema: Schema) -> st.SearchStrategy[SampleSpec]:
    """Return the strategy for specs over `schema`."""
    instances = st.tuples(*map(build_value_strategy, schema))
    drawn = st.lists(instances, min_size=1, max_size=6)
    return st.builds(SampleSpec, drawn, st.integers(0, 4), st.integers(0, 2**16))


def draw_specs(schema: Schema, count: int, seed: int) -> list[SampleSpec]:
    """Return up to `count` specs over `schema`, which depend only on `seed`."""
    specs: list[SampleSpec] = []
    _run_hypothesis(specs.append, build_spec_strategy(schema), count, seed)
    return specs


def draw_hypotheses(language: InstrumentedLanguage, count: int, seed: int) -> list[Any]:
    """Return up to `count` distinct values of `language.hypothesis_strategy` for `seed`."""
    strategy = get_capabilities(language.wrapped).hypothesis_strategy
    if strategy is None:
        return []
    name = f"{type(language.wrapped).__name__}.hypothesis_strategy"
    drawn: list[Any] = []
    try:
        strategy = strategy() if callable(strategy) else strategy
        if not isinstance(strategy, st.SearchStrategy):
            raise PluginError(f"{name} must be a Hypothesis strategy, got {strategy!r}.")
        _run_hypothesis(drawn.append, strategy, count, seed)
    except VsframeError:
        raise
    except Exception as error:
        raise PluginError(f"{name} raised {type(error).__name__}: {error}") from error
    return list(dict.fromkeys(_validate_hashable(PluginError, name, h) for h in drawn))


class _SpecFailed(Exception):
    pass


class _ShrinkLimitReached(BaseException):
    """Not an `Exception`, so that it stops Hypothesis, which has no setting for shrink attempts."""


def shrink_spec(
    schema: Schema, count: int, seed: int, is_failing: Callable[[SampleSpec], bool]
) -> None:
    """Call `is_failing` on `draw_specs(schema, count, seed)`, and shrink the first that fails."""
    attempt_count = 0

    def test_spec(spec: SampleSpec) -> None:
        nonlocal attempt_count
        if attempt_count > _MAX_SHRINK_ATTEMPTS:
            raise _ShrinkLimitReached
        has_failed = is_failing(spec)
        attempt_count += has_failed or attempt_count > 0
        if has_failed:
            raise _SpecFailed

    with suppress(_SpecFailed, _ShrinkLimitReached, hypothesis.errors.Flaky):
        _run_hypothesis(test_spec, build_spec_strategy(schema), count, seed)


def _run_hypothesis(
    test: Callable[[Any], None], strategy: st.SearchStrategy[Any], count: int, seed: int
) -> None:
    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        phases=[Phase.generate, Phase.shrink],
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def run_test(value: Any) -> None:
        test(value)

    with disable_constant_injection():
        run_test()


def disable_constant_injection() -> AbstractContextManager[Any]:
    """Stop Hypothesis from drawing the literals of loaded modules, so that a seed fixes a report.

    Hypothesis has no public setting for this. If it renames the method, a user's check still runs,
    and tests/laws/test_strategies.py fails.
    """
    return mock.patch.object(HypothesisProvider, "_maybe_draw_constant", _draw_nothing, create=True)


def _draw_nothing(*arguments: Any, **options: Any) -> None:
    return None
