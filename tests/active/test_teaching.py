import random
from itertools import combinations

import pytest

import vsframe
from tests import brute
from tests.factories import for_each_case, get_case
from vsframe import Integer, Real, Schema


@for_each_case
def test_a_teaching_set_identifies_its_hypothesis_and_is_minimal(case_name):
    name, schema, concepts = get_case(case_name)
    space = vsframe.learn(schema, name)
    for h in [*random.Random(0).sample(list(space), 4), *space.S, *space.G][:6]:
        examples = [(x, label) for x, label, _ in vsframe.teaching_set(space.language, h)]
        assert brute.Space.from_examples(concepts, examples).members == {
            brute.compute_extension(space.language, h)
        }
        for subset in combinations(examples, len(examples) - 1):
            assert len(brute.Space.from_examples(concepts, subset).members) > 1


@pytest.mark.parametrize("bounds", [(0, 10), (None, None), (-(10**12), 10**12)])
def test_six_examples_teach_a_rectangle(bounds):
    schema = Schema([Integer("x", *bounds), Integer("y", *bounds)])
    language = vsframe.learn(schema, "interval").language
    h = language.parse("<4 <= x <= 6, 3 <= y <= 5>")
    data = vsframe.teaching_set(language, h)
    assert len(data) == 6
    assert list(vsframe.learn(data, "interval")) == [h]


def test_a_real_interval_has_no_teaching_set():
    language = vsframe.learn(Schema([Real("x")]), "interval").language
    with pytest.raises(vsframe.Unanswerable, match="No finite set"):
        vsframe.teaching_set(language, language.parse("<1 <= x <= 2>"))
