import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vsframe import Categorical, Dataset, Integer, Schema
from vsframe.errors import BadInput

EXAMPLES = st.lists(
    st.tuples(
        st.tuples(st.sampled_from([1, 2, 2.5, None]), st.sampled_from(["a", "b", None])),
        st.booleans(),
    ),
    max_size=8,
)


@given(EXAMPLES, st.integers(0, 8))
def test_appending_equals_building_at_once(examples, inspected_index):
    examples = [((1, "a"), True), *examples]
    versions = [Dataset.from_rows([(1, "a")], [True])]
    for index, example in enumerate(examples[1:]):
        versions.append(versions[-1].appended(*example))
        versions[-2].appended((9, "z"), False)  # a branch must not affect the others
        if index == inspected_index:
            versions[-1] = pickle.loads(pickle.dumps(versions[-1]))
    for count, data in enumerate(versions, 1):
        expected = Dataset.from_rows(*zip(*examples[:count], strict=True))
        assert (len(data), list(data), data.schema) == (count, list(expected), expected.schema)


def test_a_loop_of_appends_concatenates_once(monkeypatch):
    calls, concat = [], Dataset.concat
    monkeypatch.setattr(Dataset, "concat", lambda *pair: calls.append(1) or concat(*pair))
    data = Dataset.from_rows([(0.5,)], [True])
    for number in range(2000):
        data = data.appended((number / 7,), False)
    assert (len(data.schema[0].values), len(calls)) == (2001, 1)


def test_appending_refuses_a_value_outside_a_declared_attribute_at_once():
    data = Dataset.from_rows([], [], Schema([Integer("n", 0, 3)]))
    with pytest.raises(BadInput, match="4 is not a value of n"):
        data.appended((4,), True)


def test_weights_follow_their_rows():
    weighted = Dataset.from_rows([(1,), (2,), (3,)], [True, False, True], weights=[2, 0, 0.5])
    unweighted = Dataset.from_rows([(4,)], [False])
    combined = unweighted.concat(weighted.take([2, 0])).appended((5,), True)
    assert combined.weights.tolist() == [1, 0.5, 2, 1]
    assert (unweighted.weights, unweighted.get_weights().tolist()) == (None, [1])


@pytest.mark.parametrize("weights", [[1], [1, -1], [1, float("nan")], ["a", "b"]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(BadInput, match="weights must"):
        Dataset.from_rows([(1,), (2,)], [True, False], weights=weights)


def test_a_value_may_have_several_parents():
    parents = {"square": ["rhombus", "rectangle"], "rhombus": "shape", "rectangle": ["shape"]}
    attribute = Categorical("form", ["square", "dot"], parents)
    assert attribute.has_multiple_parents
    assert attribute.get_ancestors("square") == ["square", "rhombus", "rectangle", "shape"]
    assert attribute.lineage("rectangle") == ["rectangle", "shape"]
    with pytest.raises(BadInput, match="its own ancestor"):
        Categorical("form", ["square"], parents | {"shape": ["rectangle"]})
