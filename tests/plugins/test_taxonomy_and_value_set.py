import pytest

import vsframe
from tests.more_languages import CASES, COLOUR, SHAPE
from vsframe import ANY, EMPTY, BadInput, Dataset, Schema
from vsframe.solvers.chains.solver import Chained
from vsframe_taxonomy import Taxonomy
from vsframe_value_set import ValueSet

SCHEMA = Schema([SHAPE, COLOUR])


@pytest.mark.parametrize("name", ["taxonomy", "value-set"])
def test_both_languages_use_the_chain_solver(name):
    _, schema, concepts = CASES[name]
    space = vsframe.learn(schema, name)
    assert space.language.count() == len(concepts)
    assert isinstance(space.update(next(schema.instances()), True).solution, Chained)


def test_a_group_is_described_by_its_lowest_name():
    assert Taxonomy(SCHEMA).parse("<round, warm>") == ("circle", "warm")
    assert Taxonomy(SCHEMA).parse("<shape, blue>") == (ANY, "blue")


def test_values_generalize_to_their_ancestors():
    data = Dataset.from_rows([("square", "red"), ("triangle", "orange")], [True, True], SCHEMA)
    assert set(vsframe.learn(data, "taxonomy").S) == {("polygon", "warm")}


def test_value_sets_as_text_and_json():
    language = ValueSet(SCHEMA)
    h = language.parse("<{kite, square}, {red, blue, orange}>")
    assert language.describe(h) == "⟨{square, kite}, ?⟩"
    assert language.to_json(h) == {"shape": ["square", "kite"]}
    assert language.parse("<{}, red>") is EMPTY
    with pytest.raises(BadInput, match="Did you mean 'square'"):
        language.parse("<{sqare}, ?>")


def test_the_set_of_seen_values_differs_from_any():
    data = Dataset.from_rows([("a",), ("b",)], [True, True])
    assert vsframe.learn(data, "value-set").classify(("c",)).label is None
    assert vsframe.learn(data, "taxonomy").classify(("c",)).label is True


def test_a_tuple_is_one_value():
    data = Dataset.from_rows([((1, 2),), ((3, 4),), ((5, 6),)], [True, False, False])
    assert set(vsframe.learn(data, "value-set").G) == {(frozenset({(1, 2)}),)}
