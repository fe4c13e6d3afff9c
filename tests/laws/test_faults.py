"""Mistakes that a new author makes, and the diagnostics for each."""

import signal
from itertools import cycle

import pytest

from tests.laws.factories import build_runner, find_first_failure, run_law
from tests.laws.gallery import WEATHER, Plain
from vsframe import (
    BadInput,
    BudgetSpent,
    Categorical,
    EnumeratedLanguage,
    Integer,
    PluginError,
    Unlistable,
    laws,
)
from vsframe.language.spec import resolve_language
from vsframe.laws import watchdog
from vsframe.laws.schemas import SCHEMAS, build_on_default_schemas
from vsframe_disjunctive import Disjunctive


class ThreeAttributes(Plain):
    def min_specializations(self, h, x):
        steps = super().min_specializations(h, x)
        return [g for g in steps if g is None or g[3:] == h[3:]] or [None]


class LooksInAnyColumn(Plain):
    def __init__(self, schema):
        if not all(isinstance(attribute, Categorical) for attribute in schema):
            raise BadInput("Names only.")
        self.schema = schema

    def covers(self, h, x):
        return h is not None and all(c == "?" or c in x for c in h)


class AddsUp(EnumeratedLanguage):
    def __init__(self, schema):
        if not all(isinstance(attribute, Integer) for attribute in schema):
            raise BadInput("Whole numbers only.")
        super().__init__(schema)

    def hypotheses(self):
        return range(-2, 9)

    def covers(self, h, x):
        return sum(x) >= h


@pytest.mark.parametrize(
    ("language", "schema"),
    [(ThreeAttributes, "bits"), (LooksInAnyColumn, "taxonomy"), (AddsUp, "counts")],
)
def test_a_default_schema_shows_a_fault_that_needs_its_shape(language, schema):
    assert find_first_failure(language(SCHEMAS[schema]))


def test_a_language_of_bits_finds_a_default_schema():
    class Bits(Plain):
        def __init__(self, schema):
            if any(set(attribute.values) != {0, 1} for attribute in schema):
                raise BadInput("Bits only.")
            self.schema = schema

    built, _ = build_on_default_schemas(resolve_language(Bits))
    assert list(built) == ["bits"]


def test_an_operator_that_repeats_itself_for_ever_fails():
    class Cycles(Plain):
        def min_specializations(self, h, x):
            return cycle(super().min_specializations(h, x))

    assert find_first_failure(Cycles(WEATHER)).law == "specializations_antichain"


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="Windows has no timer signals")
@pytest.mark.parametrize("method", ["min_generalizations", "covers", "describe"])
def test_an_endless_loop_stops_the_check_and_is_named(monkeypatch, method):
    def loop_forever(self, *arguments):
        while True:
            arguments = arguments[::-1]

    monkeypatch.setattr(watchdog, "CALL_TIMEOUT_SECONDS", 0.05)
    spinning = type("Spinning", (Plain,), {method: loop_forever})
    message = rf"(?s)one call of {method} .* at loop_forever, in test_faults.py"
    with pytest.raises(BudgetSpent, match=message):
        laws.check(spinning(WEATHER))
    with pytest.raises(BudgetSpent, match=message):
        laws.check_all(spinning)
    assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)


def test_many_quick_calls_are_no_endless_loop(monkeypatch):
    class Slow(Plain):
        def covers(self, h, x):
            return sum(range(2000)) and super().covers(h, x)

    monkeypatch.setattr(watchdog, "CALL_TIMEOUT_SECONDS", 0.2)
    assert laws.check(Slow(WEATHER)).ok


@pytest.mark.parametrize("error", [Unlistable("Too many."), SystemExit(0)], ids=repr)
def test_a_language_that_cannot_generalize_fails(error):
    class GivesUp(Plain):
        def min_generalizations(self, h, x):
            raise error

    failure = find_first_failure(GivesUp(WEATHER))
    assert (failure.law, failure.error) == ("generalizations_sound", error)


def test_a_top_returned_without_its_list_is_pointed_out():
    class Bare(Plain):
        def most_general(self):
            return super().most_general()[0]

    assert find_first_failure(Bare(WEATHER)).look_at.startswith(
        "most_general: it seems to return a"
    )


def test_a_wrong_signature_is_not_blamed_on_hashing():
    class Forgets(Plain):
        def describe(self):
            return "h"

    assert find_first_failure(Forgets(WEATHER)).look_at == "describe: its parameters"


@pytest.mark.parametrize("method", ["covers", "more_general_or_equal"])
def test_an_answer_that_changes_is_not_repeatable(method):
    language, answers = Plain(WEATHER), cycle([True, False, False, True, False])
    setattr(language, method, lambda *arguments: next(answers))
    assert run_law(language, "repeatable").failure.message.startswith(method)


def test_a_failing_pytest_test_names_the_language_and_its_schema():
    mark = laws.each_law(Plain(WEATHER), ThreeAttributes(SCHEMAS["bits"]))
    test = next(param.values[0] for param in mark.args[1] if param.id == "specializations_complete")
    with pytest.raises(AssertionError, match="ThreeAttributes on the attributes a, b, c, d"):
        test.check()


def test_a_constant_column_of_numbers_can_be_sampled():
    language = Disjunctive(SCHEMAS["table"])
    assert not build_runner(language).samples[0].is_exhaustive
    assert find_first_failure(language) is None


def test_the_second_value_of_a_constant_column_is_explained():
    class Sorts(Plain):
        def __init__(self, schema):
            self.schema, self.values = schema, [sorted(a.values) for a in schema]

    assert "column with one value" in find_first_failure(AddsUp(SCHEMAS["counts"])).message
    with pytest.raises(PluginError, match="column with one value"):
        laws.check_all(Sorts)
