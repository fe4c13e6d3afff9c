import pytest

from vsframe.data.attributes import Categorical, Integer, Real
from vsframe.data.schema import Schema
from vsframe.errors import BadInput
from vsframe.io.schema_file import read_schema


def parse_schema(text, directory):
    (path := directory / "schema.toml").write_text(text, "utf-8-sig")
    return read_schema(path)


def test_every_kind_of_attribute(tmp_path):
    text = """[attributes]
    Sky = ["Sunny", "Rainy"]
    x = { min = 0, max = 10 }
    weight = { min = 0.0, max = 5, cost = 2 }
    height = { min = 0, max = inf }
    Sides = { values = [3, 4, 0], parents = { 3 = "polygon", 4 = "polygon" } }
    """
    assert parse_schema(text, tmp_path) == Schema(
        [
            Categorical("Sky", ["Sunny", "Rainy"]),
            Integer("x", 0, 10),
            Real("weight", 0.0, 5, cost=2),
            Real("height", 0),
            Categorical("Sides", [3, 4, 0], {3: "polygon", 4: "polygon"}),
        ]
    )


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("a = [Sunny]", "line 2"),
        ("", "declares no attributes"),
        ("a = []", "attribute a: a has no values"),
        ('a = "Sunny"', "neither values nor bounds"),
        ("a = { min = 0, mx = 3 }", "Did you mean 'max'"),
        ("a = { min = 3, max = 0 }", "Swap"),
        ('a = { min = "0" }', "cannot bound"),
        ("a = { min = 0, cost = -1 }", "cost"),
        ("a = { values = [1], min = 0 }", "not both"),
        ("a = [[1]]", "not a value"),
        ('a = { values = ["x"], parents = { y = "z" } }', "'y' is not a value"),
        ('a = { values = ["x"], parents = ["z"] }', "parents"),
        ("a = [1]\n[other]\nb = 1", "other must go below"),
    ],
)
def test_a_broken_schema_names_the_file_and_the_fault(entry, message, tmp_path):
    with pytest.raises(BadInput, match=rf"schema\.toml.*{message}"):
        parse_schema(f"[attributes]\n{entry}\n", tmp_path)
