"""Textbook problems: Mitchell's chapter 2, and Rich and Knight's economy car."""

import math
from fractions import Fraction

import pytest

import vsframe
from vsframe import Dataset, Real, Relation, Schema, Verdict


def format_hypotheses(language, hypotheses):
    return {language.describe(h).strip("⟨⟩").replace(", ", " ") for h in hypotheses}


def parse_table(text):
    rows = [row.split() for row in text.split(";")]
    return Dataset.from_rows([row[:-1] for row in rows], [row[-1] == "+" for row in rows])


@pytest.fixture
def enjoysport(examples):
    return vsframe.read_table(examples / "enjoysport.csv", schema=examples / "enjoysport.toml")


def test_enjoysport_trace_matches_the_textbook(enjoysport):
    trace = vsframe.trace(enjoysport)
    assert [trace.start.size] + [step.size for step in trace] == [973, 64, 32, 28, 6]
    assert [format_hypotheses(trace.language, step.S) for step in trace] == [
        {"Sunny Warm Normal Strong Warm Same"},
        {"Sunny Warm ? Strong Warm Same"},
        {"Sunny Warm ? Strong Warm Same"},
        {"Sunny Warm ? Strong ? ?"},
    ]
    assert [format_hypotheses(trace.language, step.G) for step in trace] == [
        {"? ? ? ? ? ?"},
        {"? ? ? ? ? ?"},
        {"Sunny ? ? ? ? ?", "? Warm ? ? ? ?", "? ? ? ? ? Same"},
        {"Sunny ? ? ? ? ?", "? Warm ? ? ? ?"},
    ]


@pytest.mark.parametrize(("declared", "specializations"), [(True, 7), (False, 6)])
def test_enjoysport_with_and_without_its_schema(enjoysport, examples, declared, specializations):
    data = enjoysport if declared else vsframe.read_table(examples / "enjoysport.csv")
    space = vsframe.learn(data)
    assert format_hypotheses(space.language, space.S) == {"Sunny Warm ? Strong ? ?"}
    assert format_hypotheses(space.language, space.G) == {"Sunny ? ? ? ? ?", "? Warm ? ? ? ?"}
    assert space.size == len(vsframe.list_then_eliminate(data)) == 6
    assert {vsframe.find_s(data).hypothesis} == space.S
    actions = [change.action for change in vsframe.trace(data)[2].changes]
    assert (actions.count("added"), actions.count("turned down")) == (3, specializations - 3)


def test_trace_gives_the_reason_for_discarding_a_specialization(enjoysport):
    trace = vsframe.trace(enjoysport)
    normal_humidity = trace.language.parse("<?, ?, Normal, ?, ?, ?>")
    (change,) = (change for change in trace[2].changes if change.hypothesis == normal_humidity)
    assert "does not cover positive row 2" in change.reason


def test_enjoysport_in_reverse_and_its_negative_alone(enjoysport):
    trace = vsframe.trace(enjoysport.take([3, 2, 1, 0]))
    assert [(step.size, len(step.G)) for step in trace] == [(64, 1), (56, 3), (12, 2), (6, 2)]
    assert vsframe.learn(enjoysport.take([2])).size == 909


def test_enjoysport_votes(enjoysport, examples):
    space = vsframe.learn(enjoysport)
    new_instances = list(
        vsframe.read_instances(examples / "enjoysport-new.csv", space.schema, enjoysport.origin)
    )
    assert space.vote_many(new_instances) == [1, 0, Fraction(3, 6), Fraction(2, 6)]
    assert [verdict.label for verdict in space.classify_many(new_instances)] == [
        True,
        False,
        None,
        None,
    ]
    assert [space.majority(x).label for x in new_instances] == [True, False, None, False]


def test_enjoysport_with_two_more_negatives(enjoysport):
    space = vsframe.learn(enjoysport)
    for x in "Sunny Cold High Strong Warm Same", "Rainy Warm High Strong Cool Same":
        space = space.update(x.split(), False)
    assert (format_hypotheses(space.language, space.G), space.size) == ({"Sunny Warm ? ? ? ?"}, 2)


def test_enjoysport_without_bias(enjoysport):
    space = vsframe.learn(enjoysport, "disjunctive")
    x1, x2, x3, x4 = (space.language.enclose([x]) for x in enjoysport.instances)
    assert (space.S, space.G, space.size) == ({x1 | x2 | x4}, {~x3}, 2**92)
    unseen = set(space.schema.instances()) - set(enjoysport.instances)
    assert space.vote_many(unseen) == [Fraction(1, 2)] * 92


def test_a_disjunctive_concept_empties_the_conjunctive_space():
    data = parse_table("Sunny Warm +; Cloudy Warm +; Rainy Warm -")
    space = vsframe.learn(data)
    assert (space.is_empty, space.emptied_at, space.size, space.S, space.G) == (
        True,
        3,
        0,
        set(),
        set(),
    )
    assert vsframe.find_s(data).contradicted == (3,)


def test_economy_car_matches_the_textbook(examples):
    data = vsframe.read_table(examples / "economy-car.csv")
    assert [step.size for step in vsframe.trace(data)] == [32, 30, 6, 5, 1, 1, 0]
    spaces = [vsframe.learn(data.take(slice(rows))) for rows in range(1, 8)]
    assert [space.has_converged for space in spaces] == [False] * 4 + [True, True, False]
    assert format_hypotheses(spaces[4].language, spaces[4].G) == {"Japan ? ? ? Economy"}
    assert spaces[6].emptied_at == 7


def test_boundaries_when_negatives_come_first():
    trace = vsframe.trace(
        parse_table("small red brick -; large white ball +; large blue cube -; small blue ball +")
    )
    assert [step.size for step in trace] == [41, 7, 6, 1]
    assert format_hypotheses(trace.language, trace[-1].S) == {"? ? ball"}
    rows = "big red circle -; small red triangle -; small red circle +; big blue circle -"
    trace = vsframe.trace(parse_table(rows + "; small blue circle +"))
    assert [(step.size, len(step.G)) for step in trace] == [
        (20, 3),
        (14, 3),
        (2, 1),
        (2, 1),
        (1, 1),
    ]
    assert format_hypotheses(trace.language, trace[-1].S) == {"small ? circle"}


def test_playtennis_has_the_known_version_space(examples, shared):
    for path in examples / "playtennis.csv", shared / "datasets/weather.nominal.arff":
        assert vsframe.learn(vsframe.read_table(path)).emptied_at == 4


def test_rectangles_match_the_textbook(examples):
    data = vsframe.read_table(examples / "rectangles.csv")
    space = vsframe.learn(data, "interval")
    assert format_hypotheses(space.language, space.S) == {"4 ≤ x ≤ 6 3 ≤ y ≤ 5"}
    assert format_hypotheses(space.language, space.G) == {
        "3 ≤ x ≤ 8 2 ≤ y ≤ 7",
        "2 ≤ x ≤ 8 2 ≤ y ≤ 5",
    }
    assert space.size == 42
    votes = space.vote_many([(7, 4), (4, 6), (4, 2), (5, 2), (6, 2)])
    assert [vote * 42 for vote in votes] == [28, 24, 21, 21, 21]
    real_data = Dataset.from_rows(
        data.instances, data.is_positive(), Schema([Real("x"), Real("y")])
    )
    space = vsframe.learn(real_data, "interval")
    assert format_hypotheses(space.language, space.G) == {
        "2 < x < 9 1 < y < 8",
        "1 < x < 9 1 < y < 6",
    }
    assert space.size == math.inf


def test_generality_relations_match_the_textbook(enjoysport):
    language = vsframe.learn(enjoysport).language
    h1, h2, h3 = map(
        language.parse, ["Sunny,?,?,Strong,?,?", "Sunny,?,?,?,?,?", "Sunny,?,?,?,Cool,?"]
    )
    pairs = (h2, h1), (h3, h2), (h1, h1), (h1, h3)
    assert [vsframe.relation(language, a, b) for a, b in pairs] == list(Relation)


def test_intervals_separate_setosa(shared):
    data = vsframe.read_table(shared / "datasets/iris.arff", positive="Iris-setosa")
    verdicts = vsframe.learn(data, "interval").classify_many(data)
    assert verdicts == [Verdict.POSITIVE] * 50 + [Verdict.NEGATIVE] * 100


def test_the_unbiased_language_on_mushroom(shared):
    data = vsframe.read_table(shared / "datasets/mushroom.csv", positive="e", missing="value")
    space = vsframe.learn(data.take(slice(8000)), "disjunctive")
    assert space.log2_size == data.schema.size - 8000 > 10**14
    assert set(space.vote_many(data.take(slice(8000, None)))) == {Fraction(1, 2)}
    with pytest.raises(vsframe.TooLarge):
        _ = space.size
