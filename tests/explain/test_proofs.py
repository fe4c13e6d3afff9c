from itertools import combinations, product

import pytest
from attrs import evolve
from pysat.formula import IDPool
from pysat.solvers import Solver

import vsframe
from tests import brute
from tests.factories import for_each_case, iter_problems, make_long_table
from tests.languages import Prefixes
from vsframe import Dataset, Opaque, Schema, verify


@for_each_case
def test_explanations_agree_with_brute_force(case_name):
    labels = set()
    kinds = ["clean", "clean", "noisy", "clean", "negatives", "none"]
    for space, examples, concepts, rng in iter_problems(case_name, kinds, 14, max_count=10):
        if not (expected := brute.Space.from_examples(concepts, examples)).members:
            continue
        for index, x in enumerate(rng.sample(list(space.schema.instances()), 6)):
            cases = [x] if index else [(value, *x[1:]) for value in space.schema[0].values]

            def get_entailed_label(premises, cases=cases, concepts=concepts):
                results = set(map(brute.Space.from_examples(concepts, premises).label, cases))
                return results.pop() if len(results) == 1 else None

            explanation = space.explain(x if index else (None, *x[1:]))
            assert explanation.label == get_entailed_label(examples)
            assert verify(explanation, space.data)
            labels.add(explanation.label)
            if explanation.label is None:
                covering, excluding = (
                    brute.compute_extension(explanation.language, h)
                    for h in (explanation.covering, explanation.excluding)
                )
                assert {covering, excluding} <= expected.members
                assert explanation.covered in covering & set(cases)
                assert explanation.excluded in set(cases) - excluding
                continue
            premises = [examples[row - 1] for row in explanation.rows]
            assert get_entailed_label(premises) == explanation.label
            assert all(
                get_entailed_label(subset) is None
                for subset in combinations(premises, len(premises) - 1)
            )
    assert labels == {True, False, None}


def is_label_satisfiable(label, x, premises, schema, has_bias):
    """Asks a SAT solver, with a variable for the label of each instance.

    The bias is that of conjunctions: some values are required, or else nothing is covered.
    """
    name = IDPool().id
    with Solver() as solver:
        for y, required_label in [*premises, (x, label)]:
            solver.add_clause([name(y) if required_label else -name(y)])
        for y in schema.instances() if has_bias else ():
            exclusions = [name("nothing")] + [
                name(("requires", i, value))
                for i, attribute in enumerate(schema)
                for value in attribute.values
                if value != y[i]
            ]
            solver.add_clause([name(y), *exclusions])
            solver.append_formula([-name(y), -exclusion] for exclusion in exclusions)
        return solver.solve()


def test_a_sat_solver_confirms_the_entailment_and_that_it_needs_the_bias(examples):
    data = vsframe.read_table(examples / "enjoysport.csv", schema=examples / "enjoysport.toml")
    space, table, unseen_count = vsframe.learn(data), [example[:2] for example in data], 0
    for x in data.schema.instances():
        explanation = space.explain(x)
        if explanation.label is None:
            assert all(
                is_label_satisfiable(label, x, table, data.schema, True) for label in (True, False)
            )
            continue
        premises = [example[:2] for example in explanation.examples]
        assert is_label_satisfiable(explanation.label, x, premises, data.schema, True)
        assert not is_label_satisfiable(not explanation.label, x, premises, data.schema, True)
        for subset in combinations(premises, len(premises) - 1):
            assert is_label_satisfiable(not explanation.label, x, subset, data.schema, True)
        if x not in dict(table):
            unseen_count += 1
            assert is_label_satisfiable(not explanation.label, x, table, data.schema, False)
    assert unseen_count > 20


@for_each_case
def test_a_sat_solver_confirms_proofs_in_every_language(case_name):
    """Here the bias is a clause: the target is one of the language's concepts."""
    for space, _, concepts, rng in iter_problems(case_name, ["clean"], 2, max_count=12):
        name, instances = IDPool().id, list(space.schema.instances())
        with Solver() as solver:
            solver.add_clause([-name("bias"), *map(name, concepts)])
            for c, x in product(concepts, instances):
                solver.add_clause([-name(c), name(x) if x in c else -name(x)])
            for x in rng.sample(instances, 6):
                if (explanation := space.explain(x)).label is not None:
                    assumptions = [
                        name(y) if label else -name(y) for y, label, _ in explanation.examples
                    ]
                    assumptions.append(-name(x) if explanation.label else name(x))
                    assert not solver.solve([name("bias"), *assumptions])
                    assert solver.solve(assumptions) == all(
                        x != y for y, _, _ in explanation.examples
                    )


def test_verify_rejects_invalid_explanations(examples):
    data = vsframe.read_table(examples / "enjoysport.csv", schema=examples / "enjoysport.toml")
    space, x = vsframe.learn(data), ("Rainy", "Cold", "Normal", "Weak", "Warm", "Same")
    proof, other = space.explain(x), ("Sunny", "Warm", "Normal", "Weak", "Warm", "Same")
    refutation, disagreement = proof.cases[x], space.explain(other)
    start, positive, assumed_step = refutation.steps
    negative = assumed_step.refuted[0][1]

    def replace_steps(*steps):
        return evolve(proof, cases={x: evolve(refutation, steps=steps)})

    assert verify(proof, data)
    assert verify(disagreement, data)
    assert not verify(proof, data.take([0, 1, 3]))
    for invalid_explanation in [
        evolve(proof, label=True),
        evolve(proof, instance=other),
        evolve(proof, instance=other, cases={other: refutation}),
        evolve(proof, examples=proof.examples[:1]),
        evolve(proof, examples=proof.examples[1:]),
        replace_steps(),
        replace_steps(start, positive),
        replace_steps(start, assumed_step),
        replace_steps(start, evolve(positive, bounds=())),
        replace_steps(start, evolve(positive, refuted=((positive.bounds[0], negative),))),
        replace_steps(start, evolve(positive, refuted=((positive.bounds[0], next(iter(data))),))),
        evolve(disagreement, covering=disagreement.excluding),
        evolve(disagreement, excluding=disagreement.covering),
        evolve(disagreement, covering=next(iter(space.language.most_general()))),
        evolve(disagreement, instance=x),
    ]:
        assert not verify(invalid_explanation, data)


def test_an_explanation_respects_new_values():
    data = Dataset.from_rows([("a",), ("b",)], [False, False])
    explanation = vsframe.learn(data).explain(("c",))
    assert (explanation.label, explanation.covering) == (None, ("c",))
    assert verify(explanation, data)


def test_proofs_need_no_list_of_specializations():
    words = [("carpet",), ("cargo",), ("cat",)]
    data = Dataset.from_rows(words, [True, True, False], Schema([Opaque("word")]))
    space = vsframe.learn(data, Prefixes)
    results = [space.explain((word,)) for word in ("card", "cab")]
    assert [(explanation.label, explanation.rows) for explanation in results] == [
        (True, (1, 2)),
        (False, (1, 3)),
    ]
    assert all(verify(explanation, data) for explanation in results)


def test_a_missing_numeric_value_is_refused_with_a_reason():
    data = Dataset.from_rows([(1.5, 1.5), (3.5, 1.5)], [True, False])
    with pytest.raises(vsframe.Unanswerable, match="Fill in some"):
        vsframe.learn(data, "interval").explain((9.0, None))


def test_a_proof_from_a_long_table_verifies_on_its_own_rows():
    data, _ = make_long_table(100_000, 0)
    space = vsframe.learn(data)
    for x in [(1,) * 20, (0,) + (1,) * 19]:
        with vsframe.budget(20):
            proof = space.explain(x)
        assert proof.label == all(x[:3])
        assert verify(proof, data.take([row - 1 for row in proof.rows]))


def test_verify_raises_for_an_explanation_without_a_refutation():
    data = Dataset.from_rows([("a",), ("b",), ("c",)], [True, True, False])
    conflict, proof = vsframe.learn(data).conflict(), vsframe.learn(data.take([0])).explain(("a",))
    for claim in (evolve(conflict, refutation=None), evolve(proof, cases={})):
        with pytest.raises(vsframe.Unanswerable, match="no refutation"):
            verify(claim, data)
