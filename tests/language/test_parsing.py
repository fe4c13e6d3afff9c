"""Conjunctions as students type them, and as vsframe prints them by name."""

import pytest

import vsframe
from vsframe import ANY, EMPTY, Categorical, Integer, Schema
from vsframe.language.description import describe_by_name

WEATHER = Schema([Categorical("Sky", ["Sunny", "Rainy"]), Categorical("Wind", ["Strong", "Weak"])])


def build_language(schema, name="conjunctive"):
    return vsframe.learn(schema, name).language


@pytest.mark.parametrize(
    "text",
    [
        "(sunny, ?)",
        "[ 'SUNNY', '?' ]",
        "Sunny,?",
        "〈Sunny, ?〉",
        "Sky = Sunny",
        "sky=sunny & wind=?",
    ],
)
def test_informal_spellings_give_the_same_hypothesis(text):
    assert build_language(WEATHER).parse(text) == ("Sunny", ANY)


@pytest.mark.parametrize("text", ["<Ø, Ø>", "(ϕ, ϕ)", "<Sunny, Φ>", "φ", "∅", "['phi', 'phi']"])
def test_informal_spellings_of_the_empty_hypothesis(text):
    assert build_language(WEATHER).parse(text) is EMPTY


def test_a_value_takes_precedence_over_an_informal_spelling():
    language = build_language(
        Schema([Categorical("a", ["Ø", "(x)"]), Categorical("b", ["ab", "AB", "(y)"])])
    )
    assert language.parse("<Ø, AB>") == ("Ø", "AB")
    assert language.parse("(x), (y)") == language.parse("((x), (y))") == ("(x)", "(y)")
    with pytest.raises(vsframe.BadInput, match="not one of"):
        language.parse("<Ø, Ab>")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Sky = Snowy", "not one of"),
        ("Sky = Sunny ∧ Sky = Rainy", "two terms"),
        ("Sea = Warm", "Give 2"),
    ],
)
def test_a_bad_term_is_refused(text, message):
    with pytest.raises(vsframe.BadInput, match=message):
        build_language(WEATHER).parse(text)


@pytest.mark.parametrize("name", ["conjunctive", "interval", "value-set", "rule"])
def test_every_hypothesis_is_read_back_from_its_named_form(name):
    attributes = (
        Categorical("x y", ["a", "b, c", "?"]),
        Integer("x", min=0, max=2),
        Integer("X", min=0, max=1),
    )
    space = vsframe.learn(Schema(attributes), name)
    hypotheses = list(space)
    assert [
        space.language.parse(describe_by_name(space.language, h)) for h in hypotheses
    ] == hypotheses
