"""A fitted tree: its structure, its rules and its predictions."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from attrs import Factory, evolve, frozen

from vsframe.data.column import Array, to_object_array
from vsframe.data.schema import Schema
from vsframe.data.source_metadata import SourceMetadata
from vsframe.errors import BadInput
from vsframe.io.files import FilePath
from vsframe.runtime.display import format_result
from vsframe.runtime.progress import track_task
from vsframe.trees.inputs import SelectedColumns, select_columns, to_instances
from vsframe.trees.nodes import Nodes, select_most_probable
from vsframe.trees.prediction import Predictor
from vsframe.trees.rule_pruning import RuleList
from vsframe.trees.rules import Condition, Rule, extend_path, get_branch_conditions
from vsframe.trees.serialization import read_tree_fields, save_tree
from vsframe.trees.trace import Trace


@frozen
class Node:
    """One node of a tree.

    Attributes:
        number: Its index in breadth-first order.
        parent: Its parent's `number`, or `None` at the root.
        depth: The number of splits above it.
        condition: The condition on the branch that leads to it, or `None` at the root.
        attribute: The name of the attribute that it tests, or `None` at a leaf.
        counts: The training weight of each of the tree's classes.
        label: The class that it predicts, or would predict as a leaf.
        correct: The training weight of the class `label`.
    """

    number: int
    parent: int | None
    depth: int
    condition: Condition | None
    attribute: str | None
    counts: tuple[float, ...]
    label: Hashable
    correct: float = Factory(lambda node: max(node.counts), takes_self=True)

    @property
    def is_leaf(self) -> bool:
        return self.attribute is None

    @property
    def weight(self) -> float:
        return sum(self.counts)

    @property
    def errors(self) -> float:
        """The training weight of the classes other than `label`."""
        return self.weight - self.correct


@frozen(eq=False, repr=False)
class Tree:
    """A decision tree, from `grow`, `build_tree` or `load`.

    Attributes:
        settings: The names of its method, criterion, pruner and treatment of missing values.
        why_leaf: If it is a single leaf, the reason and the option that would change that.
        rule_list: After rule post-pruning, the rules that predict. `nodes` stay as grown.
        trace: The tables of gains, after `grow(..., trace=True)`.
        positive: The training table's positive label.
        held_out_count: The number of rows that `grow` held out for validation.
    """

    schema: Schema
    origin: SourceMetadata
    classes: tuple[Hashable, ...]
    settings: Mapping[str, str]
    nodes: Nodes
    why_leaf: str | None = None
    rule_list: RuleList | None = None
    trace: Trace | None = None
    positive: Hashable = None
    held_out_count: int = 0

    def __repr__(self) -> str:
        return f"<Tree for {self.origin.target}: {self.size:,} nodes, {self.leaves:,} leaves>"

    def _repr_html_(self) -> str:
        return format_result(self)

    def __str__(self) -> str:
        return format_result(self, "text/plain")

    @property
    def size(self) -> int:
        """The number of nodes, leaves included."""
        return len(self.nodes)

    @property
    def leaves(self) -> int:
        return int((self.nodes.child_count == 0).sum())

    @property
    def depth(self) -> int:
        """The number of splits on the longest path."""
        return sum(1 for _ in self.nodes.iter_levels()) - 1

    @property
    def root(self) -> Node:
        return next(self.walk())

    def walk(self) -> Iterator[Node]:
        """Yield the nodes in preorder, as the tree is printed."""
        nodes, labels = self.nodes, self._predictor.labels
        stack: list[tuple[int, int | None, int, Condition | None]] = [(0, None, 0, None)]
        while stack:
            n, parent, depth, condition = stack.pop()
            name = None
            if nodes.child_count[n]:
                attribute = self.schema[nodes.attribute[n]]
                branches = get_branch_conditions(attribute, nodes.threshold[n], nodes.category[n])
                children = enumerate(branches, int(nodes.first_child[n]))
                stack += [(child, n, depth + 1, branch) for child, branch in children][::-1]
                name = attribute.name
            counts, c = tuple(nodes.counts[n].tolist()), labels[n]
            yield Node(n, parent, depth, condition, name, counts, self.classes[c], counts[c])

    def rules(self) -> list[Rule]:
        """Return the rules that it predicts by: one for each leaf, or else the post-pruned list."""
        if self.rule_list:
            return list(self.rule_list.rules)
        rules: list[Rule] = []
        paths: list[tuple[Condition, ...]] = [()]
        for node in self.walk():
            if node.condition:
                paths[node.depth :] = [extend_path(paths[node.depth - 1], node.condition)]
            if node.is_leaf:
                rules.append(Rule(paths[-1], node.label, node.counts, node.correct))
        return rules

    def probabilities(self, instances: Any) -> Array:
        """Return, for each row, the probability of each of `classes`.

        `instances` are a data frame, an array, a `Dataset` or rows. A row with a category that has
        no branch gets the class proportions of the node that tests it.
        """
        with track_task("Classifying"):
            if self.rule_list:
                rows, prior = to_instances(instances, self.schema, self.origin), self.root.counts
                return self.rule_list.predict_probabilities(rows, self.schema, prior)
            return self._predictor.predict_probabilities(self._select_tested_columns(instances))

    def predict(self, instances: Any) -> list[Any]:
        """Return the class of each row of `instances`. Ties go to the first of `classes`."""
        labels: list[Any] = to_object_array(self.classes).take(self.answers(instances)).tolist()
        return labels

    def answers(self, instances: Any) -> Array:
        """Return the predictions for `instances` as indices in `classes`."""
        if self.rule_list:
            return select_most_probable(self.probabilities(instances))
        with track_task("Classifying"):
            return self._predictor.predict_class_indices(self._select_tested_columns(instances))

    @property
    def expected_cost(self) -> float:
        """The mean cost of classifying a training row. Each attribute is charged at most once."""
        measured = self.rule_list.measured if self.rule_list else self._compute_measured_fractions()
        return float(np.dot(measured, [attribute.cost for attribute in self.schema]))

    def truncated(self, tests: int) -> "Tree":
        """Return the tree with only its first `tests` splits, in breadth-first order."""
        if tests < 0:
            raise BadInput(f"tests must be 0 or more; got {tests}.")
        nodes = self.nodes.cut(np.cumsum(self.nodes.child_count > 0) > tests)
        return evolve(self, nodes=nodes, rule_list=None, trace=None)

    def save(self, path: FilePath) -> None:
        """Write the tree to `path` as JSON, for `load` and `vsframe classify`."""
        save_tree(self, path)

    def _compute_measured_fractions(self) -> Array:
        """Return, for each attribute, the fraction of the training weight whose path tests it."""
        nodes, node_fractions = self.nodes, self.nodes.weight / self.root.weight
        fractions = np.zeros(len(self.schema))
        tested, columns = np.unique(nodes.attribute, return_inverse=True)
        is_tested_above = np.zeros((1, len(tested)), bool)  # a row for each node of the level
        for level in nodes.iter_levels():
            is_internal = nodes.child_count[level] > 0
            parents, is_tested_above = level[is_internal], is_tested_above[is_internal]
            own_tests = np.arange(len(parents)), columns[parents]
            first_tests = node_fractions[parents] * ~is_tested_above[own_tests]
            np.add.at(fractions, nodes.attribute[parents], first_tests)
            is_tested_above[own_tests] = True
            is_tested_above = np.repeat(is_tested_above, nodes.child_count[parents], axis=0)
        return fractions

    def _select_tested_columns(self, instances: Any) -> SelectedColumns:
        tested = list(self._predictor.nodes_by_attribute)
        return select_columns(instances, self.schema, self.origin, tested)

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor.from_nodes(self.nodes, self.schema)


def load(path: FilePath) -> Tree:
    """Return the tree that `Tree.save` or `vsframe tree --save` wrote to `path`."""
    return Tree(**read_tree_fields(path))
