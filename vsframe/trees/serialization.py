"""A tree as a versioned JSON document. Its nodes are listed breadth-first, without nesting.

Version 2 adds a node's `equals` and `label`, `held_out_count`, and date and text attributes.
A date threshold is saved as its number, which is exact.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from vsframe.data.attributes import Numeric, is_number
from vsframe.data.column import Array
from vsframe.data.schema import Schema
from vsframe.errors import BadInput
from vsframe.io.files import FilePath, read_document, translate_decode_errors, write_document
from vsframe.io.serialization import (
    origin_from_json,
    origin_to_json,
    schema_from_json,
    schema_to_json,
    value_from_json,
    value_to_json,
)
from vsframe.trees.encoding import get_categories
from vsframe.trees.nodes import EVERY_BRANCH, UNSET, Nodes, compute_offsets
from vsframe.trees.rule_pruning import RuleList
from vsframe.trees.rules import Condition, Rule

if TYPE_CHECKING:
    from vsframe.trees.tree import Tree

KIND = "vsframe-tree"


def save_tree(tree: "Tree", path: FilePath) -> None:
    body = {
        "settings": dict(tree.settings),
        "origin": origin_to_json(tree.origin),
        "schema": schema_to_json(tree.schema),
        "classes": value_to_json(list(tree.classes)),
        "positive": value_to_json(tree.positive),
        "why_leaf": tree.why_leaf,
        "held_out_count": tree.held_out_count,
        "nodes": _nodes_to_json(tree.nodes, tree.schema, tree.classes),
    }
    if tree.rule_list:
        body["rules"] = list(map(_rule_to_json, tree.rule_list.rules))
        body["measured"] = list(tree.rule_list.measured)
    write_document(path, KIND, body, decode=_decode_tree_fields)


def read_tree_fields(path: FilePath) -> dict[str, Any]:
    """Return the arguments of `Tree` that the file at `path` holds."""
    saved = read_document(path, KIND)
    with translate_decode_errors(path):
        return _decode_tree_fields(saved)


def _decode_tree_fields(saved: Mapping[str, Any]) -> dict[str, Any]:
    schema, classes = schema_from_json(saved["schema"]), value_from_json(saved["classes"])
    _require_valid(len(set(classes)) == len(classes), "a class is listed twice")
    return {
        "schema": schema,
        "origin": origin_from_json(saved["origin"]),
        "classes": tuple(classes),
        "settings": dict(saved["settings"]),
        "nodes": _nodes_from_json(saved["nodes"], schema, classes),
        "why_leaf": saved["why_leaf"],
        "rule_list": _rule_list_from_json(saved, schema, classes) if "rules" in saved else None,
        "positive": value_from_json(saved.get("positive")),
        "held_out_count": int(saved.get("held_out_count", 0)),
    }


def _nodes_to_json(
    nodes: Nodes, schema: Schema, classes: Sequence[Hashable]
) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = [{"counts": counts} for counts in nodes.counts.tolist()]
    for n in np.flatnonzero(nodes.child_count).tolist():
        attribute = schema[nodes.attribute[n]]
        records[n]["attribute"] = attribute.name
        if nodes.threshold[n] is not None:
            records[n]["threshold"] = value_to_json(nodes.threshold[n])
        if nodes.category[n] != UNSET:
            records[n]["equals"] = value_to_json(get_categories(attribute)[nodes.category[n]])
        if nodes.fallback[n, -1] != EVERY_BRANCH:
            records[n]["fallback"] = int(nodes.fallback[n, -1])
    for n in np.flatnonzero(nodes.label != UNSET).tolist():
        records[n]["label"] = value_to_json(classes[nodes.label[n]])
    return records


def _nodes_from_json(
    records: Sequence[Mapping[str, Any]], schema: Schema, classes: list[Hashable]
) -> Nodes:
    """Kernels do not check bounds, so every index that they follow is validated here."""
    counts = _parse_weights([record["counts"] for record in records], len(classes))
    nodes, indices = Nodes.create_leaves(counts), {name: a for a, name in enumerate(schema.names)}
    categories = [None if isinstance(a, Numeric) else get_categories(a) for a in schema]
    for n, record in enumerate(records):
        if "label" in record:
            nodes.label[n] = classes.index(value_from_json(record["label"]))
        if "attribute" not in record:
            continue
        a = nodes.attribute[n] = indices[record["attribute"]]
        if (values := categories[a]) is None:
            nodes.child_count[n], nodes.threshold[n] = 2, _parse_threshold(record["threshold"])
        elif "equals" in record:
            nodes.child_count[n] = 2
            nodes.category[n] = values.index(value_from_json(record["equals"]))
        else:
            nodes.child_count[n] = len(values)
        fallback = record.get("fallback", EVERY_BRANCH)
        is_branch = fallback in range(EVERY_BRANCH, nodes.child_count[n])
        _require_valid(is_branch, f"node {n} has no branch {fallback!r} as a fallback")
        nodes.fallback[n] = fallback
    offsets = 1 + compute_offsets(nodes.child_count)
    is_tree = offsets[-1] == len(nodes) and (offsets[:-1] > np.arange(len(nodes))).all()
    _require_valid(is_tree, "its nodes do not form a tree")
    nodes.first_child[:], weight = offsets[:-1], nodes.weight
    parents = np.flatnonzero(nodes.child_count)
    is_consistent = np.allclose(nodes.sum_children(weight, parents), weight[parents], atol=0)
    _require_valid(weight[0] > 0 and is_consistent, "its counts do not add up")
    return nodes


def _rule_to_json(rule: Rule) -> dict[str, Any]:
    conditions = [
        [name, operator, value_to_json(+value if operator in ("<=", ">") else value)]
        for name, operator, value in rule.conditions
    ]
    return {"if": conditions, "then": value_to_json(rule.label), "counts": rule.counts}


def _rule_list_from_json(
    saved: Mapping[str, Any], schema: Schema, classes: list[Hashable]
) -> RuleList:
    rules = tuple(_rule_from_json(rule, schema, classes) for rule in saved["rules"])
    _require_valid(not rules[-1].conditions, "the last rule is not a default rule")
    return RuleList(rules, tuple(_parse_weights([saved["measured"]], len(schema))[0].tolist()))


def _rule_from_json(saved: Mapping[str, Any], schema: Schema, classes: list[Hashable]) -> Rule:
    conditions = []
    for name, operator, value in saved["if"]:
        if isinstance(attribute := schema[name], Numeric):
            operators, value = ("<=", ">"), attribute.to_value(_parse_threshold(value))
        else:
            operators, value = ("=", "!="), value_from_json(value)
        _require_valid(operator in operators, f"{operator!r} is not an operator for {name}")
        conditions.append(Condition(name, operator, value))
    label = classes[classes.index(value_from_json(saved["then"]))]
    counts = _parse_weights([saved["counts"]], len(classes))[0]
    return Rule(tuple(conditions), label, tuple(counts.tolist()))


def _parse_threshold(saved: Any) -> Any:
    value = value_from_json(saved)
    is_valid = is_number(value) and float(value) == float(value)
    _require_valid(is_valid, f"the threshold {value!r} is not a number")
    return value


def _parse_weights(lists: list[Any], length: int) -> Array:
    weights = np.array(lists, float)
    is_valid = weights.shape[1:] == (length,) and np.isfinite(weights).all() and weights.min() >= 0
    _require_valid(is_valid, f"it has counts that are not {length} non-negative numbers")
    return weights


def _require_valid(condition: Any, message: str) -> None:
    if not condition:
        raise BadInput(message)
