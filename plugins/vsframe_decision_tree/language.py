"""The language of binary decision trees of bounded depth."""

import copy
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

import vsframe
from vsframe import BadInput, Dataset, FitSearch, Instance, Instances, Schema, TooLarge
from vsframe_decision_tree.encoding import Encoding, check_attributes
from vsframe_decision_tree.hypothesis import (
    Array,
    BinaryTree,
    Split,
    count_leaves,
    find_fitting_rows,
    iter_reachable_labels,
)
from vsframe_decision_tree.notation import format_tree, parse_tree, tree_to_json
from vsframe_decision_tree.optimizer import Optimizer
from vsframe_decision_tree.problem import Problem, have_same_cells
from vsframe_decision_tree.relaxation import Relaxation
from vsframe_decision_tree.solver import TreeSolver

if TYPE_CHECKING:
    from vsframe.trees import Tree

MAX_DEPTH = 8


class DecisionTree:
    """The concept is a binary decision tree with at most max_depth tests on any path.

    A test is `attribute = value` on a category, and `attribute ≤ value` on a number or date. No
    test is decided by its path, and each leaf has either label. Complexity is the number of leaves.

    Args:
        max_depth: The most tests on a path, from 0 to 8.
        min_leaf_rows: The training rows that must be known to reach each leaf.
        quantiles: The number of equal-frequency bins for each number, or `None` for every cut.
    """

    size_unit = "descriptions"
    interchangeable_values = True

    def __init__(
        self,
        schema: Schema,
        max_depth: int = 3,
        min_leaf_rows: int = 0,
        quantiles: int | None = None,
    ) -> None:
        self.max_depth = _validate_integer("max_depth", max_depth, 0)
        self.min_leaf_rows = _validate_integer("min_leaf_rows", min_leaf_rows, 0)
        self.quantiles = None if quantiles is None else _validate_integer("quantiles", quantiles, 2)
        if max_depth > MAX_DEPTH:
            raise TooLarge(
                f"max_depth={max_depth} would exhaust memory: the subproblems multiply with each"
                f" level. Set max_depth to {MAX_DEPTH} or less, or grow a greedy tree."
            )
        self.schema, self._listed_schema = schema.unlisted(), schema
        self._examples = Instances.of([], schema)
        self._cached: tuple[Dataset, float, Relaxation] | None = None
        check_attributes(schema)

    def bind_examples(self, data: Dataset) -> Self:
        """Return the language whose thresholds and `min_leaf_rows` refer to the rows of `data`."""
        bound = copy.copy(self)  # without the caches, as `__getstate__` omits them
        has_weight = data.get_weights() > 0
        bound._examples = data.instances if has_weight.all() else data.instances.take(has_weight)
        return bound

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "_cached": None}
        state.pop("encoding", None)
        return state

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding(self._listed_schema, self._examples, self.quantiles)

    def covers(self, h: BinaryTree, x: Instance) -> bool:
        return self.fits_incomplete(h, x, True)

    def fits_incomplete(self, h: BinaryTree, x: Instance, label: bool) -> bool:
        return label in iter_reachable_labels(h, x)

    def fits_many(self, h: BinaryTree, instances: Instances, labels: Array) -> Array:
        return find_fitting_rows(h, instances, labels)

    def complexity(self, h: BinaryTree) -> int:
        return count_leaves(h)

    def describe(self, h: BinaryTree) -> str:
        return format_tree(self.schema, h)

    def parse(self, text: str) -> BinaryTree:
        tree = parse_tree(self.schema, self.encoding.test_indices, text)
        if not self.admits_tree(tree):
            raise BadInput(
                f"{text!r} has a test that its path decides, or breaks max_depth={self.max_depth}"
                f" or min_leaf_rows={self.min_leaf_rows}."
            )
        return tree

    def to_json(self, h: BinaryTree) -> Any:
        return tree_to_json(self.schema, h)

    def admits_tree(self, h: BinaryTree) -> bool:
        """Return whether `h` is a hypothesis of this language."""
        encoding = self.encoding
        codes = encoding.encode_instances(
            self._examples.take(slice(None if self.min_leaf_rows else 0))
        )

        def admits_node(node: BinaryTree, depth: int, domain: int, rows: Array) -> bool:
            if not isinstance(node, Split):
                is_root = depth == self.max_depth
                return isinstance(node, bool) and (is_root or len(rows) >= self.min_leaf_rows)
            test = encoding.test_indices.get(node.condition)
            if test is None or depth == 0 or not encoding.find_undecided_tests(domain)[test]:
                return False
            bins = codes[node.condition.attribute_index, rows]
            return all(
                admits_node(
                    branch,
                    depth - 1,
                    domain & encoding.get_literal_mask(literal),
                    rows[encoding.match_literal(literal, bins)],
                )
                for literal, branch in enumerate(node[1:], 2 * test)
            )

        return admits_node(h, self.max_depth, encoding.root_domain, np.arange(codes.shape[1]))

    def hypothesis_strategy(self) -> Any:
        """Return a Hypothesis strategy for the laws to draw trees from."""
        from hypothesis import strategies as st  # slow to import

        encoding = self.encoding

        def draw_tree(draw: st.DrawFn, depth: int, domain: int) -> BinaryTree:
            tests = np.flatnonzero(encoding.find_undecided_tests(domain)).tolist()
            if not (depth and tests and draw(st.booleans())):
                return draw(st.booleans())
            test = draw(st.sampled_from(tests))
            domains = (domain & encoding.get_literal_mask(2 * test + branch) for branch in (0, 1))
            branches = [draw_tree(draw, depth - 1, branch_domain) for branch_domain in domains]
            return Split(encoding.get_condition(test), *branches)

        trees = st.composite(draw_tree)(self.max_depth, encoding.root_domain)
        return trees.filter(self.admits_tree)

    def to_tree(self, h: BinaryTree, data: Dataset, method: str = "given") -> "Tree":
        """Return `h` as a `vsframe.trees.Tree`, which prints, draws, predicts and saves.

        Args:
            data: The rows to count at each node. They also give the names of the two classes.
            method: The name to record as `tree.settings["method"]`.
        """
        trees = vsframe.trees
        if len(data.labels.values) != 2 or data.positive not in data.labels.values.tolist():
            data = trees.against_the_rest(data)
        names = {label == data.positive: label for label in data.labels.values.tolist()}

        def convert_node(node: BinaryTree) -> Any:
            if not isinstance(node, Split):
                return trees.Leaf(names[node])
            index, value, is_threshold = node.condition
            operator: Literal["<=", "="] = "<=" if is_threshold else "="
            return trees.BinarySplit(
                self.schema.names[index], operator, value, *map(convert_node, node[1:])
            )

        return trees.build_tree(convert_node(h), data, method=method)

    def minimize_errors(self, search: FitSearch) -> None:
        Optimizer(self.get_relaxation(search.data, search.penalty), search).run_search()

    def solve_bounded(self, data: Dataset, max_objective: float, penalty: float) -> TreeSolver:
        return TreeSolver(self, data, max_objective, penalty)

    def get_relaxation(self, data: Dataset, penalty: float) -> Relaxation:
        """Return the search for `data` and `penalty`. The last one is kept, with its optima."""
        if (cached := self._cached) and cached[1] == penalty and _have_same_rows(cached[0], data):
            return cached[2]
        problem = Problem(
            self.encoding, data, penalty, self.max_depth, self.min_leaf_rows, self._examples
        )
        self._cached = data, penalty, (relaxation := Relaxation(problem))
        return relaxation


def _have_same_rows(a: Dataset, b: Dataset) -> bool:
    return (
        have_same_cells(a.instances, b.instances)
        and np.array_equal(a.get_weights(), b.get_weights())
        and np.array_equal(a.is_positive(), b.is_positive())
    )


def _validate_integer(name: str, value: Any, minimum: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise BadInput(f"{name} must be an integer of {minimum} or more, got {value!r}.")
    return int(value)
