import json
from collections import namedtuple
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vsframe.data.attributes import AnythingBut, Categorical, Integer, Opaque, Real
from vsframe.data.dataset import Dataset
from vsframe.data.schema import Schema
from vsframe.errors import BadInput
from vsframe.io.read_table import read_table
from vsframe.io.serialization import value_from_json, value_to_json
from vsframe.space.serialization import SavedSpace, load_space, save_space

VERSION_1_PATH = Path(__file__).parent / "format-1.json"


def test_a_version_1_file_loads():
    """The file must stay exactly as version 1 wrote it."""
    data, language, options, _ = load_space(VERSION_1_PATH)
    assert (language, options, data.positive) == ("conjunctive", {"k": 2}, "Yes")
    assert data.schema == Schema(
        [
            Categorical("Shape", ["square", "circle"], {"square": "polygon"}, cost=2),
            Integer("x", 0, 10),
            Real("weight", values=(1.5, 2.0), declared=False),
            Categorical("Wind", ["Strong", AnythingBut("Strong")], declared=False),
            Opaque("tags"),
        ]
    )
    assert list(data) == [
        (("square", 3, 1.5, "Strong", frozenset({"a", "b"})), True, 1),
        (("circle", None, 2.0, "Strong", ("c", 1)), False, 3),
    ]
    assert (data.origin.target, data.origin.classes) == ("Play", ("No", "Yes"))


@pytest.mark.parametrize("name", ["labor.arff", "soybean.arff", "zoo.csv"])
def test_a_real_table_round_trips(name, shared, tmp_path):
    data = read_table(shared / "datasets" / name)
    save_space(tmp_path / "saved.json", SavedSpace(data, "interval", {"bounds": (1, 2)}, {}))
    restored, *language, _ = load_space(tmp_path / "saved.json")
    assert language == ["interval", {"bounds": (1, 2)}]
    assert (restored.schema, restored.origin, restored.positive) == (
        data.schema,
        data.origin,
        data.positive,
    )
    assert list(restored.instances) == list(data.instances)
    assert restored.labels.tolist() == data.labels.tolist()
    assert restored.labels.values.tolist() == data.labels.values.tolist()


def test_an_empty_dataset_round_trips(tmp_path):
    data = Dataset.from_rows([], [], Schema([Categorical("a", ["x", "y"])]))
    save_space(tmp_path / "saved.json", SavedSpace(data, "conjunctive", {}, {}))
    restored = load_space(tmp_path / "saved.json")[0]
    assert (restored.schema, list(restored)) == (data.schema, [])


ATOMS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.text(),
    st.binary(),
) | st.one_of(st.fractions(), st.dates(), st.datetimes())


@given(st.recursive(ATOMS, lambda v: st.tuples(v, v) | st.frozensets(v, max_size=3), max_leaves=6))
def test_values_round_trip(value):
    restored = value_from_json(json.loads(json.dumps(value_to_json(value), allow_nan=False)))
    assert (restored, type(restored)) == (value, type(value))


@pytest.mark.parametrize("value", [object(), namedtuple("Point", "x y")(1, Fraction(1, 2)), len])
def test_an_unserializable_value_is_refused_and_nothing_is_written(value, tmp_path):
    data = Dataset.from_rows([(value,)], [True], Schema([Opaque("thing")]))
    with pytest.raises(BadInput, match="Cannot save"):
        save_space(tmp_path / "saved.json", SavedSpace(data, "mine", {}, {}))
    assert not list(tmp_path.iterdir())


def iter_json_locations(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in list(keys):
        yield node, key
        yield from iter_json_locations(node[key])


def test_a_corrupt_file_gives_an_error_or_a_usable_dataset(tmp_path):
    document, path = json.loads(VERSION_1_PATH.read_text()), tmp_path / "saved.json"
    for node, key in iter_json_locations(document):
        original = node[key]
        for node[key] in (None, "x", -1.5, [], [[]], {"x": 1}):
            path.write_text(json.dumps(document))
            with suppress(BadInput):
                data = load_space(path)[0]
                assert len({example.x for example in data}) == len(data)
                hash((data.schema, data.origin, data.positive))
        node[key] = original


def test_version_1_keeps_tolerate_among_the_options(tmp_path):
    document = json.loads(VERSION_1_PATH.read_text())
    document["options"]["tolerate"] = 1
    (tmp_path / "space.json").write_text(json.dumps(document))
    saved = load_space(tmp_path / "space.json")
    assert (saved.settings, saved.options) == ({"tolerate": 1}, {"k": 2})
