"""Trees as one line of text: `if Sky = Sunny then yes else (if Wind ≤ 3 then yes else no)`."""

from collections.abc import Iterable
from typing import Any

from vsframe import BadInput, Schema, notation
from vsframe_decision_tree.hypothesis import BinaryTree, Condition, Split

_LABELS = {False: "no", True: "yes"}


def format_tree(schema: Schema, tree: BinaryTree, is_nested: bool = False) -> str:
    if not isinstance(tree, Split):
        return _LABELS[tree]
    if_true, if_false = (format_tree(schema, branch, is_nested=True) for branch in tree[1:])
    text = f"{_format_head(schema, tree.condition)}{if_true} else {if_false}"
    return f"({text})" if is_nested else text


def parse_tree(schema: Schema, conditions: Iterable[Condition], text: str) -> BinaryTree:
    """Return the tree that `format_tree` writes as `text`, with tests from `conditions`."""
    heads = {_format_head(schema, condition): condition for condition in conditions}

    def consume_prefix(rest: str, prefixes: Iterable[str], expected: str) -> tuple[str, str]:
        if not (prefix := max(filter(rest.startswith, prefixes), key=len, default="")):
            raise BadInput(f"{text!r} is not a tree: expected {expected} at {rest[:40]!r}.")
        return prefix, rest.removeprefix(prefix)

    def parse_split(rest: str) -> tuple[Split, str]:
        head, rest = consume_prefix(rest, heads, "'if TEST then', with a test of this language")
        if_true, rest = parse_branch(rest)
        if_false, rest = parse_branch(consume_prefix(rest, [" else "], "'else'")[1])
        return Split(heads[head], if_true, if_false), rest

    def parse_branch(rest: str) -> tuple[BinaryTree, str]:
        token, rest = consume_prefix(rest, ["(", *_LABELS.values()], "yes, no or '('")
        if token != "(":
            return token == _LABELS[True], rest
        split, rest = parse_split(rest)
        return split, consume_prefix(rest, [")"], "')'")[1]

    tree, rest = (parse_split if text.strip().startswith("if ") else parse_branch)(text.strip())
    if rest:
        raise BadInput(f"{text!r} is not a tree: unexpected {rest[:40]!r} at its end.")
    return tree


def tree_to_json(schema: Schema, tree: BinaryTree) -> Any:
    """Return a leaf as its label, and a split as an object. Dates become ISO text."""
    if not isinstance(tree, Split):
        return tree
    index, value, is_threshold = tree.condition
    return {
        "attribute": schema.names[index],
        "operator": "<=" if is_threshold else "=",
        "value": value if type(value) in (bool, int, float) else str(value),
        "if_true": tree_to_json(schema, tree.if_true),
        "if_false": tree_to_json(schema, tree.if_false),
    }


def _format_head(schema: Schema, condition: Condition) -> str:
    name, value = map(notation.quote, (schema.names[condition.attribute_index], condition.value))
    test = f"≤ {value.removesuffix('.0')}" if condition.is_threshold else f"= {value}"
    return f"if {name} {test} then "
