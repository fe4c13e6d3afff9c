from itertools import count, product

import pytest

import vsframe
from tests import brute
from tests.languages import KINDS
from tests.plugins.test_against_brute_force import check_space
from vsframe import BadInput, EnumeratedLanguage, Integer, Real, Schema, TooLarge

SCHEMA = Schema([Integer("x", 0, 5)])


class Arcs(EnumeratedLanguage):
    """Two to four neighbours on a ring. Each is listed twice; there are six tops and bottoms."""

    def hypotheses(self):
        return product(range(12), (2, 3, 4))

    def covers(self, h, x):
        return (x[0] - h[0]) % 6 < h[1]


ARCS = {frozenset(((i + j) % 6,) for j in range(n)) for i in range(6) for n in (2, 3, 4)}


@pytest.mark.parametrize("kind", KINDS)
def test_the_space_agrees_with_brute_force(kind):
    check_space(Arcs, SCHEMA, ARCS, kind, trial_count=25, max_count=4)


def test_the_first_of_equivalent_descriptions_is_canonical():
    language = Arcs(SCHEMA)
    assert vsframe.get_capabilities(language).hypotheses() == list(product(range(6), (2, 3, 4)))
    assert language.parse("(7, 2)") == (1, 2)
    assert {len(brute.compute_extension(language, h)) for h in language.most_general()} == {4}
    with pytest.raises(BadInput, match="not a hypothesis"):
        language.parse("(7, 9)")


def test_an_infinite_list_is_refused(monkeypatch):
    monkeypatch.setattr("vsframe.language.enumerated.MAX_HYPOTHESES", 20_000)

    class Infinite(Arcs):
        def hypotheses(self):
            return ((i, 2) for i in count())

    with pytest.raises(TooLarge, match="over 20,000 hypotheses"):
        _ = vsframe.learn(SCHEMA, Infinite).S


@pytest.mark.parametrize("attribute", [Real("x"), Integer("x", 0, 10**6)])
def test_a_list_needs_no_list_of_instances(attribute):
    data = vsframe.Dataset.from_rows([(0,), (8,), (3,)], [True, True, False], Schema([attribute]))
    space = vsframe.learn(data, Arcs)
    assert (sorted(space), space.size_unit) == ([(0, 3), (5, 4), (6, 3), (11, 4)], "descriptions")
