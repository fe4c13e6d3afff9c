import pytest

import vsframe
from vsframe import Categorical, Dataset, Schema
from vsframe.algorithms.hasse import build_hasse_diagram

SCHEMA = Schema([Categorical("a", ["x", "y", "z"]), Categorical("b", [0, 1])])


@pytest.mark.parametrize("name", ["conjunctive", "disjunctive", "value-set", "k-dnf"])
def test_edges_are_the_covers_of_set_inclusion(name):
    space = vsframe.learn(Dataset.from_rows([("x", 0)], [False], SCHEMA), name)
    language = space.language
    sets = {h: {x for x in SCHEMA.instances() if language.covers(h, x)} for h in space}
    covers = {
        (a, b)
        for a in sets
        for b in sets
        if sets[a] < sets[b] and not any(sets[a] < between < sets[b] for between in sets.values())
    }
    order = build_hasse_diagram(language, space)
    assert set(order.edges) == covers
    assert (set(order.minimal), set(order.maximal)) == (set(space.S), set(space.G))
    for h, level in order.levels.items():
        assert level == max((order.levels[a] + 1 for a, b in covers if b == h), default=0)


def test_no_hypotheses_give_an_empty_diagram():
    assert build_hasse_diagram(vsframe.learn(SCHEMA).language, []).edges == ()
