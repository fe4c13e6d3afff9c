from itertools import count
from pathlib import Path

import pytest
from attrs import fields_dict
from hypothesis import strategies as st

import vsframe
from tests import brute
from tests.languages import MidSizedSets, Prefixes, TwoRuns, make_letter_attributes
from tests.laws import gallery
from tests.laws.factories import LAWS_BY_NAME, build_runner, find_first_failure, run_law
from tests.laws.gallery import LINE, REALS, WEATHER, WIDE, WORDS, Plain
from vsframe import BadInput, Categorical, Integer, Opaque, PluginError, Real, Schema, laws
from vsframe.language.capabilities import Capabilities
from vsframe.language.protocol import CORE_METHODS
from vsframe.language.spec import resolve_language
from vsframe.laws import Status
from vsframe.laws.order_properties import compute_order_properties
from vsframe.laws.runner import LawRunner
from vsframe_conjunctive import Conjunctive
from vsframe_disjunctive import Disjunctive
from vsframe_interval import Interval

ROOT = Path(__file__).parents[2]
SPECIAL_CHARACTERS = Schema(
    [
        Categorical("a, b", ["?", 'say "x", ⟨y⟩', " ∨ "]),
        Categorical("one", ["∅"]),
        Integer("n", 3, 3),
    ]
)
DEGENERATE_BOUNDS = Schema([Real("point", 1.5, 1.5), Real("up", min=0.0), Integer("down", max=-2)])


def get_order_properties(language):
    runner = build_runner(language)
    return compute_order_properties(runner.language, runner.samples)


@pytest.mark.parametrize(
    "language",
    [
        Conjunctive(SPECIAL_CHARACTERS),
        Interval(SPECIAL_CHARACTERS),
        Disjunctive(SPECIAL_CHARACTERS),
        Interval(DEGENERATE_BOUNDS),
    ],
    ids=["conjunctive", "interval", "disjunctive", "interval-edges"],
)
def test_built_in_languages_pass_on_edge_case_schemas(language):
    assert find_first_failure(language) is None
    assert run_law(language, "parse_undoes_describe").status is Status.PASSED


def test_a_small_language_is_checked_on_every_case():
    report = laws.check(Plain(WEATHER))
    concepts = brute.list_product_concepts(WEATHER, brute.list_values_or_any)
    assert (report.exhaustive, report.hypotheses) == (True, len(concepts))
    assert report["antisymmetric"].held == sum(a > b for a in concepts for b in concepts)
    assert report["specializations_sound"].held == sum(map(len, concepts))
    assert report["specializations_sound"].exhaustive
    assert not report["target_survives"].exhaustive


def test_sampled_hypotheses_form_strict_chains():
    transitive = run_law(Plain(WIDE), "transitive")
    assert transitive.held > 250
    assert not transitive.exhaustive


def test_a_law_that_checked_nothing_has_not_passed():
    report = laws.check(Prefixes(WORDS))
    assert report.ok
    assert report["generalizations_sound"].status is Status.PASSED
    assert report["generalizations_antichain"].status is Status.UNEXERCISED
    for name in ("specializations_complete", "covers_implies_order", "join_least", "solve_votes"):
        assert report[name].status is Status.INAPPLICABLE
        assert report[name].reason


def test_an_exception_fails_the_law_and_names_the_call_and_the_line():
    class Careless(Plain):
        def min_specializations(self, h, x):
            return [] if x[0] != "Rainy" else {}["oops"]

    failure = run_law(Careless(WEATHER), "specializations_sound").failure
    assert failure.message == "min_specializations(h, x) raised KeyError: 'oops'"
    assert failure.counterexample["x"].startswith("⟨Rainy")
    assert failure.look_at.startswith("min_specializations, in test_check.py, line")
    assert isinstance(failure.error, KeyError)


@pytest.mark.parametrize("answer", [None, [["?", "?", "?"]], 7], ids=str)
@pytest.mark.parametrize("method", ["most_general", "min_generalizations"])
def test_an_answer_of_the_wrong_type_is_a_failure(method, answer):
    language = Plain(WEATHER)
    setattr(language, method, lambda *arguments: answer)
    first = find_first_failure(language)
    assert first.message.startswith(method)
    assert "hashable" in first.look_at


def test_a_hypothesis_returned_without_its_list_is_pointed_out():
    class Bare(Plain):
        def min_generalizations(self, h, x):
            return super().min_generalizations(h, x)[0]

    assert "not a list of them" in find_first_failure(Bare(WEATHER)).look_at


def test_an_endless_operator_is_not_waited_for():
    class Endless(Prefixes):
        def min_specializations(self, h, x):
            return (h + "c" * n for n in count(1))

    words = Schema([Opaque("word", strategy=st.sampled_from(["a", "b"]))])
    assert run_law(Endless(words), "specializations_sound").status is Status.UNEXERCISED


def test_counterexamples_are_shrunk_and_in_the_languages_notation():
    failure = run_law(gallery.CutsFromOneSide(REALS), "specializations_complete").failure
    assert failure.counterexample["h"] == "⟨?, ?⟩"
    assert failure.counterexample["x"] == "⟨0.0, 0.0⟩"
    examples = run_law(gallery.JumpsToTheTop(WEATHER), "target_survives").failure.counterexample
    assert examples["examples"].count("⟨") == 2


def test_real_instances_fall_on_and_beside_bounds():
    xs = {x for sample in LawRunner(Interval(REALS)).samples for x, _ in sample.instances}
    assert {-1.0, 2.5} <= xs
    assert any(0 < abs(a - b) < 1e-12 for a in xs for b in xs)
    assert all(-1 <= x <= 2.5 for x in xs)


def test_another_seed_gives_other_cases():
    first, second = (build_runner(Plain(WIDE), seed).samples[-1].instances for seed in (0, 1))
    assert first != second


def test_a_budget_stops_a_check():
    with pytest.raises(vsframe.BudgetSpent), vsframe.budget(0):
        laws.check(Plain(WEATHER))


def test_what_cannot_be_checked_is_refused():
    with pytest.raises(BadInput, match="strategy"):
        laws.check(Prefixes(Schema([Opaque("word")])))
    with pytest.raises(BadInput, match="not hashable"):
        laws.check(Prefixes(Schema([Opaque("word", strategy=st.lists(st.booleans()))])))
    with pytest.raises(BadInput, match="language object"):
        laws.check(Plain)
    with pytest.raises(PluginError, match="lacks schema, covers, most_general"):
        laws.check(object())


@pytest.mark.parametrize(
    ("language", "lattice", "distributive"),
    [
        (Plain(WEATHER), True, False),
        (Disjunctive(Schema(make_letter_attributes(2, 2))), True, True),
        (Disjunctive(WEATHER), True, True),
        (TwoRuns(LINE), False, False),
        (MidSizedSets(LINE), False, False),
        (Prefixes(WORDS), None, None),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_kind_of_order(language, lattice, distributive):
    results = get_order_properties(language)
    assert [trait.holds for trait in results] == [lattice, distributive]
    assert bool(results[0].witness) == (lattice is False)


@pytest.mark.parametrize("language", [Conjunctive(WEATHER), Interval(REALS)], ids=["all", "sample"])
def test_the_witness_is_not_distributive(language):
    a, b, c = map(language.parse, get_order_properties(language)[1].witness.values())
    join, meet = language.join, language.meet
    assert meet(a, join(b, c)) != join(meet(a, b), meet(a, c))


def test_a_sampled_language_is_shown_to_be_no_lattice():
    class Arcs(TwoRuns):
        def __init__(self):
            self.schema = Schema([Integer("hour", 0, 39)])
            arcs = {
                frozenset(((i + n) % 40,) for n in range(k)) for i in range(40) for k in range(41)
            }
            self.concepts = sorted(arcs, key=len)

        def min_generalizations(self, h, x):
            results = []
            for c in self.concepts:
                if x in c and c > h and not any(other < c for other in results):
                    results.append(c)
            return results

        def most_general(self):
            return self.concepts[-1:]

        def most_specific(self):
            return self.concepts[:1]

        min_specializations = Prefixes.min_specializations

    runner = build_runner(Arcs())
    lattice, _ = compute_order_properties(runner.language, runner.samples)
    assert not runner.samples[0].is_exhaustive
    assert lattice.holds is False
    assert lattice.witness["bounds"].count("{") == 2


def test_the_decorator_makes_a_test_that_fails_passes_or_skips_for_each_law():
    mark = laws.each_law(gallery.AssumesTwoValues(WEATHER))
    tests = {param.id: param.values[0] for param in mark.args[1]}
    assert list(tests) == [law.name for law in laws.LAWS]
    tests["transitive"].check()
    with pytest.raises(AssertionError, match="misses a way to exclude x"):
        tests["specializations_complete"].check()
    with pytest.raises(pytest.skip.Exception, match="does not apply"):
        tests["join_least"].check()


def test_every_requirement_of_a_law_is_a_method_or_a_capability():
    assert {name for law in laws.LAWS for name in law.needs} <= set(fields_dict(Capabilities))
    assert {name for law in laws.LAWS for name in law.methods} == set(CORE_METHODS)


def test_every_capability_has_a_law_or_is_documented_as_unchecked():
    page = (ROOT / "docs" / "laws.md").read_text(encoding="utf-8")
    limitations = page.partition("## What they cannot see")[2]
    checked = {name for law in laws.LAWS for name in law.needs} | {"rise", "hypothesis_strategy"}
    assert [
        n for n in fields_dict(Capabilities).keys() - checked if f"`{n}`" not in limitations
    ] == []


def test_a_law_does_not_apply_without_the_methods_that_it_declares():
    class OptimizerOnly:
        schema, covers = WEATHER, Plain.covers
        hypothesis_strategy = st.sampled_from(gallery.list_conjunctions(WEATHER))

        def minimize_errors(self, search):
            search.offer(None)

        def describe(self, h):
            return "constant"

    runner = build_runner(OptimizerOnly())
    results = {
        law.name: runner.run_law(law, shrink=False)
        for law in laws.LAWS
        if "minimize_errors" not in law.needs
    }
    applicable = {
        name: r.status for name, r in results.items() if r.status is not Status.INAPPLICABLE
    }
    assert applicable == {"repeatable": Status.PASSED, "describe_distinct": Status.FAILED}
    assert results["transitive"].reason == "the language has no more_general_or_equal"


def test_an_optimizer_may_stop_without_a_proof():
    class Heuristic(gallery.OptimizerOnly):
        def minimize_errors(self, search):
            search.offer(None)

    assert find_first_failure(Heuristic(WEATHER)) is None
    assert run_law(Heuristic(WEATHER), "lower_bound_sound").status is Status.PASSED


def test_an_endless_search_is_stopped_by_the_step_limit():
    class Endless(gallery.OptimizerOnly):
        def minimize_errors(self, search):
            while True:
                vsframe.checkpoint()

    assert run_law(Endless(WEATHER), "best_fit_optimal").status is Status.UNEXERCISED


def test_an_optimizer_without_another_source_of_hypotheses_gets_a_warning():
    language = gallery.OptimizerOnly(WEATHER)
    language.hypothesis_strategy = None
    assert "hypothesis_strategy" in run_law(language, "best_fit_optimal").warning


def test_a_search_in_a_large_language_is_compared_with_the_generic_search():
    assert run_law(gallery.TriesOnlyTheExtremes(WIDE), "best_fit_optimal").failure


def test_a_counterexample_shows_the_weights_and_the_penalty():
    failure = run_law(gallery.IgnoresWeights(WEATHER), "best_fit_optimal").failure
    assert "(weight " in failure.counterexample["examples"]
    assert float(failure.counterexample["penalty"]) >= 0


def test_complexity_may_fall_in_a_language_that_is_not_searched_by_its_operators():
    class Optimized(gallery.CountsWildcardsAsComplexity):
        minimize_errors = gallery.OptimizerOnly.minimize_errors

    assert run_law(Optimized(WEATHER), "complexity_monotone").status is Status.INAPPLICABLE


def test_a_composed_language_without_operators_passes():
    runner = build_runner(resolve_language("complement(rule-set)").build(REALS))
    results = {law.name: runner.run_law(law) for law in laws.LAWS}
    assert [result for result in results.values() if result.failure or result.warning] == []
    assert results["lower_bound_sound"].status is Status.PASSED
    assert results["training_labels_kept"].status is Status.PASSED
    assert results["bottoms_extreme"].status is Status.INAPPLICABLE


def test_capabilities_declared_as_a_record_are_checked():
    language = Plain(WEATHER)
    language.capabilities = Capabilities(count=lambda: 5)
    assert "count() is 5" in run_law(language, "count_agrees").failure.message


def test_a_result_does_not_depend_on_the_laws_that_ran_before():
    runner = build_runner(Plain(WIDE))
    runner.run_law(LAWS_BY_NAME["boundaries_exact"])
    name = "example_order_irrelevant"
    assert runner.run_law(LAWS_BY_NAME[name]) == run_law(Plain(WIDE), name)


def test_every_capability_is_in_the_protocol_reference():
    page = (ROOT / "docs" / "protocol.md").read_text(encoding="utf-8")
    assert [name for name in fields_dict(Capabilities) if f"`{name}" not in page] == []


def test_the_table_of_laws_is_current():
    page = (ROOT / "docs" / "laws.md").read_text(encoding="utf-8")
    assert [law for law in laws.LAWS if f"| `{law.name}` | {law.statement} |" not in page] == []
