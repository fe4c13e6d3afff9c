import csv
import pickle
from itertools import islice, product

import pytest

import vsframe
from tests import brute
from tests.languages import make_letter_attributes
from tests.more_languages import list_normal_forms
from tests.plugins.formula_oracle import count_min_literals
from vsframe import BadInput, BudgetSpent, Categorical, Dataset, Real, Schema, TooLarge, Verdict
from vsframe.runtime.timeout import count_steps
from vsframe_normal_forms import KCNF, KDNF, terms, unions

SCHEMA = Schema(make_letter_attributes(3, 3, 2))


def read_monks(shared, name):
    with (shared / "datasets" / f"monks-{name}.csv").open() as file:
        rows = [{key: int(cell) for key, cell in row.items()} for row in csv.DictReader(file)]
    labels = [row.pop("class") == 1 for row in rows]
    return Dataset.from_rows(rows, labels)


@pytest.mark.parametrize(
    ("problem", "target"),
    [
        (1, "a5 = 1 ∨ (a1 = 1 ∧ a2 = 1) ∨ (a1 = 2 ∧ a2 = 2) ∨ (a1 = 3 ∧ a2 = 3)"),
        (3, "(a2 ≠ 3 ∧ a5 ≠ 4) ∨ (a4 = 1 ∧ a5 = 3)"),
    ],
)
def test_the_published_monks_concepts_are_found(shared, problem, target):
    space = vsframe.learn(read_monks(shared, f"{problem}-test"), "k-dnf")
    assert space.has_converged
    assert list(map(repr, space.G)) == [target]


def test_unanimous_labels_are_the_targets(shared):
    space, test = (
        vsframe.learn(read_monks(shared, "1-train"), "k-dnf"),
        read_monks(shared, "1-test"),
    )
    decided = [
        (verdict.label, example.label)
        for verdict, example in zip(space.classify_many(test), test, strict=True)
        if verdict is not Verdict.UNDECIDED
    ]
    assert len(decided) > 124  # more than were seen
    assert all(label == expected for label, expected in decided)


def test_huge_space_refuses_its_size_and_iterates_its_boundary(shared):
    space = vsframe.learn(read_monks(shared, "1-train"), "k-dnf", k=3)
    with pytest.raises(TooLarge):
        _ = space.size
    with pytest.raises(BudgetSpent), vsframe.budget(0.01):
        len(space.S)
    first = list(islice(space.S, 20))  # the timeout left no partial state
    assert len(set(first)) == 20
    assert all(h in space.S for h in first)


@pytest.mark.parametrize("is_over_limit", [True, False])
def test_only_a_space_above_the_limit_is_refused(monkeypatch, is_over_limit):
    schema = Schema(make_letter_attributes(2, 2, 2))
    count = len(list_normal_forms("k-dnf", schema, 2))
    monkeypatch.setattr(unions, "MAX_LISTED", 10 if is_over_limit else count)
    constraints = vsframe.learn(schema, "k-dnf").solution.constraints
    assert unions.exceeds_enumeration_limit(constraints) == is_over_limit


@pytest.mark.parametrize("max_table_bits", [2**20, 0])
@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (KDNF, "a0 = a | a0 = b", "a0 ≠ c"),
        (KDNF, "a1=a&a2!=a|a0=c", "a0 = c ∨ (a1 = a ∧ a2 = b)"),
        (KDNF, "a0 = a & (a1 = b | a2 = a)", "(a0 = a ∧ a1 = b) ∨ (a0 = a ∧ a2 = a)"),
        (KCNF, "a0 = a & (a1 = b | a2 = a)", "a0 = a ∧ (a1 = b ∨ a2 = a)"),
        (KCNF, "a2 = a | a2 = b", "everything"),
        (KCNF, "a2 = a & a2 = b", "nothing"),
    ],
)
def test_formulas_are_minimized(monkeypatch, max_table_bits, language, text, expected):
    monkeypatch.setattr(terms, "MAX_TRUTH_TABLE_BITS", max_table_bits)
    assert repr(language(SCHEMA).parse(text)) == expected


@pytest.mark.parametrize(
    "text",
    ["", "a0", "a0 = z", "a9 = a", "(a0 = a", "a0 = a)", "a0 = a &", 'a0 = "', "(" * 2000],
    ids=lambda text: text[:10],
)
def test_a_bad_formula_is_bad_input(text):
    with pytest.raises(BadInput):
        KDNF(SCHEMA).parse(text)


@pytest.mark.parametrize("max_table_bits", [2**20, 0])
def test_a_formula_outside_the_language_is_refused(monkeypatch, max_table_bits):
    monkeypatch.setattr(terms, "MAX_TRUTH_TABLE_BITS", max_table_bits)
    with pytest.raises(BadInput, match="No 2-DNF"):
        KDNF(SCHEMA).parse("a0 = a & a1 = a & a2 = a")


def test_values_that_look_like_notation_read_back():
    values = ["<=50K", "(0, 1]", "a & b", "wow!", 'say "∧"', "", " x", "nothing", "!=", 7]
    language = KDNF(Schema([Categorical("a!", values), Categorical("x = y", ["p", "q"])]))
    for x in language.schema.instances():
        (h,) = language.min_generalizations(language.parse("nothing"), x)
        assert brute.compute_extension(language, language.parse(repr(h))) == {x}


def test_json_lists_terms_or_clauses():
    text = "a0 != a & a1 = b"
    assert KDNF(SCHEMA).to_json(KDNF(SCHEMA).parse(text)) == {
        "terms": [{"a0": {"!=": "a"}, "a1": "b"}]
    }
    assert KCNF(SCHEMA).to_json(KCNF(SCHEMA).parse(text)) == {
        "clauses": [{"a0": {"!=": "a"}}, {"a1": "b"}]
    }


@pytest.mark.parametrize(
    ("schema", "k", "message"),
    [
        (Schema(make_letter_attributes(*[2] * 20)), 10, "Lower k"),
        (Schema([Real("x")]), 2, "list of the values"),
        (SCHEMA, 0, "whole number"),
        (SCHEMA, "two", "whole number"),
    ],
)
def test_unusable_schema_or_k_is_refused(schema, k, message):
    with pytest.raises(BadInput, match=message):
        vsframe.learn(schema, "k-cnf", k=k)


def test_missing_and_new_values_are_classified():
    rows = [("a", "p"), ("a", "q"), ("b", "p")]
    space = vsframe.learn(Dataset.from_rows(rows, [True, True, False]), "k-dnf", k=1)
    instances = [("a", None), (None, "p"), ("a", "new"), ("new", "p")]
    assert [verdict.label for verdict in space.classify_many(instances)] == [True, None, True, None]


@pytest.mark.parametrize("name", ["k-cnf", "k-dnf"])
def test_complexity_is_the_fewest_literals_of_any_equivalent_formula(name):
    schema = Schema(make_letter_attributes(3, 2, 2))
    expected = count_min_literals(name, schema, 2)
    space = vsframe.learn(schema, name)
    for h in islice(space.members(), 0, None, 3):
        literal_count = repr(h).count("=") + repr(h).count("≠")
        extension = brute.compute_extension(space.language, h)
        assert space.language.complexity(h) == literal_count == expected[extension]


def test_equivalent_formulas_are_equal_on_a_large_schema():
    language = KCNF(Schema(make_letter_attributes(*[3] * 40)))
    chain = " & ".join(f"(a{i} != a | a{i + 1} = a)" for i in range(39))
    h = language.parse(chain)
    assert {language.parse(f"{chain} & (a0 != a | a39 = a)"), language.parse(repr(h))} == {h}
    assert vsframe.relation(language, language.parse("a0 != a | a39 = a"), h).name == "MORE_GENERAL"
    assert language.complexity(h) == 78
    assert pickle.loads(pickle.dumps(h)) == h


@pytest.mark.parametrize(
    ("table", "positive", "name"),
    [("mushroom.csv", "p", "k-dnf"), ("soybean.arff", "phytophthora-rot", "k-cnf")],
)
def test_wide_tables_with_incomplete_rows_have_members_and_labels(shared, table, positive, name):
    data = vsframe.read_table(shared / "datasets" / table, positive=positive)
    space = vsframe.learn(data, name)
    h = next(iter(space.S if name == "k-cnf" else space.G))
    assert all(space.language.covers(h, x) == label for x, label, _ in data.complete())
    for verdict, (x, label, _) in zip(space.classify_many(data), data, strict=True):
        assert verdict.label == label or (None in x and verdict.label is None)
    with pytest.raises(TooLarge):
        _ = space.size


def test_best_3_dnf_of_tic_tac_toe_is_its_eight_lines(shared):
    data = vsframe.read_table(shared / "datasets" / "tic-tac-toe.csv", positive="positive")
    with count_steps():
        fit = vsframe.find_best(data, "k-dnf", k=3, penalty=1, timeout=0.4)
    lines = fit.language.to_json(fit.hypothesis)["terms"]
    assert fit.error_count == 0
    squares = sorted("".join(str(data.schema.index(name)) for name in line) for line in lines)
    assert squares == ["012", "036", "048", "147", "246", "258", "345", "678"]


@pytest.mark.parametrize("name", ["k-cnf", "k-dnf"])
def test_value_outside_the_schema_equals_no_other(name):
    rows = list(product("abc", "pq"))
    data = Dataset.from_rows(rows, [x != "a" and y == "p" for x, y in rows])
    fit = vsframe.find_best(data, name)
    assert repr(fit.hypothesis) == "1 ≠ a ∧ 2 = p"
    instances, expected = [("new", "p"), ("new", "q"), ("b", "new")], [True, False, False]
    assert fit.predict(instances) == expected
    assert [fit.language.covers(fit.hypothesis, x) for x in instances] == expected
