"""Where hypotheses come from, and what a report says when no source is independent."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from hypothesis.internal.conjecture.providers import HypothesisProvider

from tests.conftest import ROOT
from tests.languages import Prefixes
from tests.laws import gallery
from tests.laws.factories import run_law
from tests.laws.gallery import WEATHER, WORDS, Plain
from vsframe import Date, PluginError, Schema, laws
from vsframe.laws import Status
from vsframe.laws.strategies import disable_constant_injection, draw_specs

DEPENDENT_LAWS = ["generalizations_minimal", "generalizations_complete"]


class NoSpecializations(Plain):
    example_schema = WEATHER
    min_specializations = Prefixes.min_specializations


@pytest.mark.parametrize(
    ("language", "schema"),
    [
        (gallery.BoundingBoxes, gallery.BoundingBoxes.example_schema),
        (gallery.NoSharedVariables, gallery.NoSharedVariables.example_schema),
        (NoSpecializations, WEATHER),
    ],
)
@pytest.mark.parametrize("law", DEPENDENT_LAWS)
def test_an_operator_compared_only_with_itself_has_not_passed(language, schema, law):
    language = language(schema)
    language.hypothesis_strategy = None
    result = run_law(language, law)
    assert result.status is Status.UNEXERCISED
    assert "hypothesis_strategy" in result.warning


def test_every_output_shows_the_warning(run):
    expected = f"Never exercised: {', '.join(DEPENDENT_LAWS)}. min_generalizations was"
    report = laws.check(NoSpecializations(WEATHER))
    assert report.ok
    assert f"WARNING: {expected}" in str(report)
    assert f"WARNING: {expected}" in report._repr_html_().partition("<details")[0]
    reference = f"{__file__}:NoSpecializations"
    assert run("check", reference).stdout.split("\n\n")[-2].startswith(f"WARNING: {expected}")
    assert json.loads(run("check", reference, "--json").stdout)["warnings"] == report.warnings
    tests = {param.id: param.values[0] for param in laws.each_law(NoSpecializations).args[1]}
    with pytest.warns(UserWarning, match="own results"), pytest.raises(pytest.skip.Exception):
        tests["generalizations_minimal"].check()


def test_a_strategy_or_a_listing_is_an_independent_source():
    class Listed(NoSpecializations):
        def hypotheses(self):
            return gallery.list_conjunctions(self.schema)

    class Drawn(NoSpecializations):
        def hypothesis_strategy(self):
            return st.sampled_from(gallery.list_conjunctions(self.schema))

    for language in (Listed, Drawn):
        statuses = {run_law(language(WEATHER), law).status for law in DEPENDENT_LAWS}
        assert statuses == {Status.PASSED}


def test_a_sample_is_not_exhaustive_if_no_source_reaches_every_hypothesis():
    language = gallery.SolverOnly(WEATHER)
    language.hypothesis_strategy = st.just(("Sunny", "?", "?"))
    report = laws.check(language)
    assert (report.failures, report.exhaustive) == ([], False)


def test_an_inverting_solver_fails_without_operators_or_a_strategy():
    language = gallery.InvertsEveryVerdict(WEATHER)
    language.hypothesis_strategy = None
    assert run_law(language, "training_labels_kept").status is Status.FAILED


def test_a_strategy_of_extremes_is_not_an_independent_source():
    language = Prefixes(WORDS)
    language.hypothesis_strategy = st.sampled_from(["", None])
    assert run_law(language, "generalizations_minimal").status is Status.UNEXERCISED


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (["a"], r"must be a Hypothesis strategy, got \['a'\]"),
        (st.just(0).map(lambda n: 1 / n), "raised ZeroDivisionError"),
        (st.just([]), "not hashable"),
    ],
    ids=["type", "exception", "unhashable"],
)
def test_a_faulty_strategy_is_named(strategy, message):
    language = Prefixes(WORDS)
    language.hypothesis_strategy = strategy
    with pytest.raises(PluginError, match=f"Prefixes.hypothesis_strategy .*{message}"):
        laws.check(language)


def test_the_patched_hypothesis_method_still_controls_constant_injection(monkeypatch):
    """If this fails, Hypothesis has changed the internal that `disable_constant_injection` uses."""

    def draw_integers():
        values = []

        @seed(0)
        @settings(max_examples=5)
        @given(st.integers())
        def record_value(value):
            values.append(value)

        record_value()
        return values

    constant = 987_654_321
    # setattr raises if the method no longer exists.
    monkeypatch.setattr(HypothesisProvider, "_maybe_draw_constant", lambda *_, **__: constant)
    assert constant in draw_integers()
    with disable_constant_injection():
        assert constant not in draw_integers()


def test_one_seed_gives_one_report_in_any_process(tmp_path):
    code = (
        "import {}; from tests.laws.factories import *; from tests.laws.gallery import *;"
        "runner = build_runner(ListsInTheOrderSeen(REALS));"
        "print([runner.run_law(law) for law in laws.LAWS[:7]])"
    )
    path = os.pathsep.join([str(ROOT), str(ROOT / "plugins")])
    outputs = [
        subprocess.check_output(
            [sys.executable, "-c", code.format(module)],
            cwd=tmp_path,
            env=os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": path},
        )
        for hash_seed, module in [("1", "os"), ("2", "vsframe.trees")]
    ]
    assert outputs[0] == outputs[1]
    assert b"FAILED" in outputs[0]
    assert not list(tmp_path.iterdir())


def test_drawn_dates_have_the_type_that_a_table_gives():
    schema = Schema([Date("day", "2026-01-01", "2026-01-14")])
    days = [x[0] for spec in draw_specs(schema, 20, 0) for x in spec.build_instances(schema)]
    assert {day.to_python().month for day in days} == {1}
