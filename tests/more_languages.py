"""Small cases for the taxonomy, value-set and normal form languages, as in `tests.languages`."""

from itertools import combinations_with_replacement

from tests import brute
from tests.languages import make_letter_attributes, make_product_case
from vsframe import Categorical, Schema

# "round" has one child, and "shape" has every value: neither is a concept of its own.
SHAPE = Categorical(
    "shape",
    ["square", "kite", "triangle", "circle", "blob"],
    {
        "square": "quadrilateral",
        "kite": "quadrilateral",
        "quadrilateral": "polygon",
        "triangle": "polygon",
        "circle": "round",
        "polygon": "shape",
        "round": "shape",
        "blob": "shape",
    },
)
COLOUR = Categorical("colour", ["red", "orange", "blue"], {"red": "warm", "orange": "warm"})


def list_groups_or_values(attribute):
    groups = [
        [value for value in attribute.values if group in attribute.lineage(value)]
        for group in attribute.parents.values()
    ]
    return brute.list_values_or_any(attribute) + groups


def list_value_sets(attribute):
    return brute.list_subsets(attribute.values)


def list_normal_forms(name, schema, k):
    """The concepts of "k-dnf" or "k-cnf", each from its own definition. Literals are = and ≠."""
    instances = frozenset(schema.instances())
    literals = [
        frozenset(x for x in instances if (x[i] == value) == sign)
        for i, attribute in enumerate(schema)
        for value in attribute.values
        for sign in (True, False)
    ]
    inner, outer, concepts = frozenset.intersection, frozenset.union, {frozenset()}
    if name == "k-cnf":
        inner, outer, concepts = outer, inner, {instances}
    for part in {inner(*chosen) for chosen in combinations_with_replacement(literals, k)}:
        concepts |= {outer(concept, part) for concept in concepts}
    return concepts


def make_normal_form_case(name, *sizes):
    schema = Schema(make_letter_attributes(*sizes))
    return name, schema, list_normal_forms(name, schema, 2)


# Each is a language, a schema, and that language's concepts.
CASES = {
    "taxonomy": make_product_case(
        "taxonomy", [SHAPE, COLOUR, *make_letter_attributes(2, 1)], list_groups_or_values
    ),
    "value-set": make_product_case(
        "value-set", make_letter_attributes(4, 1, 3, 2), list_value_sets
    ),
    "k-cnf": make_normal_form_case("k-cnf", 2, 1, 2, 2),
    "k-dnf": make_normal_form_case("k-dnf", 2, 2, 2),
}
