"""From a dataset to a tree: hold out validation rows, grow, prune."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import evolve

from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.schema import Schema
from vsframe.errors import BadInput, format_option
from vsframe.runtime.progress import track_task
from vsframe.trees.builder import StopReason, TreeBuilder
from vsframe.trees.encoding import EncodedDataset, encode_column, get_classes
from vsframe.trees.inputs import check_compatible, check_dataset, drop_zero_weight_rows
from vsframe.trees.nodes import Nodes
from vsframe.trees.options import Options
from vsframe.trees.pruning import PruningContext, collapse_subtrees, prune_by_reduced_error
from vsframe.trees.rule_pruning import prune_rules
from vsframe.trees.splitter import Splitter
from vsframe.trees.trace import Tracer
from vsframe.trees.tree import Tree


def grow(data: Dataset, method: str = "c45", *, trace: bool = False, **options: Any) -> Tree:
    """Grow and prune a decision tree.

    Args:
        data: The training rows. A row with weight w counts as w rows.
        method: "c45", which matches Weka's J48, or "id3".
        trace: Whether to keep each node's table of gains, as `tree.trace`.
        **options: Fields of `Options`, each of which overrides the method's choice.
    """
    chosen = Options.of(method, **options)
    check_dataset(data)
    data = drop_zero_weight_rows(data)
    schema = _apply_costs(data.schema.unlisted(), chosen.costs)
    training, validation = _split_validation(data, chosen)
    table = EncodedDataset.from_dataset(training)
    splitter = Splitter(table, chosen, np.array([attribute.cost for attribute in schema], float))
    tracer = Tracer(splitter, schema)
    builder = TreeBuilder(splitter, tracer.record_batch if trace else None)
    nodes = builder.build_nodes()

    with track_task("Pruning the tree"):
        grown = collapse_subtrees(nodes) if chosen.is_c45 else nodes.cut(nodes.child_count == 0)
        nodes = chosen.prune_function(grown, PruningContext(schema, table, validation, chosen))
    if not isinstance(nodes, Nodes):
        raise BadInput(
            f"The pruner {chosen.names()['prune']} must return the nodes, or the result of"
            f" nodes.cut; got a {type(nodes).__name__}."
        )
    tree = Tree(
        schema,
        data.origin,
        table.classes,
        chosen.names(),
        nodes,
        trace=tracer.get_trace() if trace else None,
        positive=data.positive,
        held_out_count=len(data) - len(training),
    )
    if chosen.prune == "rules":
        rule_list = prune_rules(
            tree.rules(), tree.classes, schema, training, validation, chosen.confidence
        )
        tree = evolve(tree, rule_list=rule_list)
    if len(nodes) == 1:
        reason = builder.stop_reason or (
            StopReason.COLLAPSED if len(grown) == 1 else StopReason.PRUNED
        )
        tree = evolve(tree, why_leaf=_explain_single_leaf(reason, chosen, table, len(grown)))
    return tree


def shuffle_within_classes(data: Dataset, seed: int) -> Array:
    """Return the row indices of `data`, grouped by class and shuffled within each by `seed`."""
    shuffled = np.random.default_rng(seed).permutation(len(data))
    labels = encode_column(data.labels, get_classes(data), -1)
    return shuffled[np.argsort(labels[shuffled], kind="stable")]


def _split_validation(data: Dataset, options: Options) -> tuple[Dataset, Dataset | None]:
    """Return the rows to grow from, and the rows to prune by."""
    if isinstance(options.validation, Dataset):
        check_compatible(options.validation, data.schema)
        return data, options.validation
    if options.validation is None and options.prune_function is not prune_by_reduced_error:
        return data, None
    fraction = options.validation or 1 / 3
    is_held_out = np.zeros(len(data), bool)
    quotas = np.round(np.arange(len(data) + 1) * fraction)
    is_held_out[shuffle_within_classes(data, options.seed)] = np.diff(quotas)
    if is_held_out.all() or not is_held_out.any():
        raise BadInput(
            f"{fraction:.0%} of the {len(data)} rows cannot be held out for validation."
            f" Add rows, or change {format_option('validation')} or {format_option('prune')}."
        )
    return data.take(~is_held_out), data.take(is_held_out)


def _apply_costs(schema: Schema, costs: Mapping[str, float]) -> Schema:
    attributes = list(schema)
    for name, cost in costs.items():
        attributes[schema.index(name)] = evolve(schema[name], cost=cost)
    return Schema(attributes)


def _explain_single_leaf(
    reason: StopReason, options: Options, table: EncodedDataset, grown_size: int
) -> str:
    use_id3, min_cases = format_option("method", "id3"), f"{options.min_cases:g}"
    relax = f"Try {format_option('min_cases', 1)}, or {use_id3}."
    explanation = {
        StopReason.PURE: "Every row has the same class. A tree needs rows of another class.",
        StopReason.TOO_FEW_CASES: (
            f"There are too few rows to give two branches {min_cases} each."
            f" Add rows, or lower {format_option('min_cases')}."
        ),
        StopReason.MAX_DEPTH: f"The depth is limited to 0. Raise {format_option('max_depth')}.",
        StopReason.CONSTANT_ATTRIBUTES: (
            "Every attribute is constant. A tree needs a column whose values differ."
        ),
        StopReason.NO_USABLE_SPLIT: (
            f"No attribute gives two branches at least {min_cases} rows each, with enough gain"
            f" for a threshold. {relax}"
        ),
        StopReason.NO_GAIN: (
            "No single attribute has a gain that the criterion accepts."
            f" {use_id3} splits even at zero gain."
        ),
        StopReason.MANY_VALUED: (
            "C4.5 excludes an attribute with 3 or more values for every 10 rows, and no other can"
            f" split these rows. Add rows, or try {use_id3}."
        ),
        StopReason.INSIGNIFICANT: (
            f"The best split is not significant by the χ² test at {options.significance}."
            f" Raise {format_option('significance')}, or add rows."
        ),
        StopReason.COLLAPSED: (
            f"The splits get no more training rows right than the majority class does. {relax}"
        ),
        StopReason.PRUNED: (
            f"Pruning reduced {grown_size:,} nodes to one, which is estimated to be as accurate."
            f" {format_option('prune', 'none')} keeps them."
        ),
    }[reason]
    if (total_weight := table.weights.sum()) < len(table.weights):
        explanation += (
            f" A weight of 1 counts as one row, and the {len(table.weights):,} weights sum to only"
            f" {total_weight:g}: scale them up if they are proportions."
        )
    return explanation
