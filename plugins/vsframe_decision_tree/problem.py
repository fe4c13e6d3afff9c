"""One optimization problem: encoded rows, with integer weights so that comparisons are exact."""

import copy
import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from vsframe import Dataset, Instances, checkpoint, is_counting_steps, jit
from vsframe_decision_tree.encoding import MISSING, Encoding
from vsframe_decision_tree.hypothesis import Array, BinaryTree, count_leaves, find_fitting_rows

K = TypeVar("K")
V = TypeVar("V")

NEGATIVE, POSITIVE, ROW_COUNT = range(3)
"""The channels of `Problem.sum_branches`."""

INFINITY = 2**60
_MAX_COST = 2**57
_MAX_DENOMINATOR = 10**6
_RELATIVE_TOLERANCE = 1e-12
_MAX_INTERPRETED_STEPS = 100_000
_STEPS_PER_MILLISECOND = 2**20
_MAX_SMALL_PATHS = 40_000
_MAX_SMALL_CELLS = 2000
_REPLICA_COUNT = 4  # of a histogram, so that consecutive updates do not wait for each other
_MAX_CACHE_BYTES = 2**27


class Region(NamedTuple):
    """A node's domain, and the rows that are known to reach it, in order of signed weight."""

    domain: int
    rows: Array
    parent: "Region | None" = None
    literal: int = -1


class Costs(NamedTuple):
    """The cost of a tree is `error * weighted errors + leaf * leaves`."""

    error: int
    leaf: int


class BoundedCache(dict[K, V]):
    """A dictionary that is emptied when its entries, of about `entry_bytes` each, reach 128 MB."""

    def __init__(self, entry_bytes: int) -> None:
        super().__init__()
        self.entry_bytes = entry_bytes

    def __setitem__(self, key: K, value: V) -> None:
        if len(self) * self.entry_bytes >= _MAX_CACHE_BYTES:
            self.clear()
        super().__setitem__(key, value)


class Problem:
    """The trees of at most `max_depth` over `encoding`, scored on `data` with `penalty` per leaf.

    Each leaf must hold `min_leaf_rows` of `reference`, whichever rows `data` has. Weights are
    multiplied by `scale`, and are negative for negative rows. `objective_costs` is the objective in
    those units. `ranking_costs` orders trees by objective and then by leaves, and gives the
    objective when it is divided by its `error`, rounding down.
    """

    def __init__(
        self,
        encoding: Encoding,
        data: Dataset,
        penalty: float,
        max_depth: int,
        min_leaf_rows: int,
        reference: Instances,
    ) -> None:
        self.encoding, self.max_depth, self.min_leaf_rows = encoding, max_depth, min_leaf_rows
        self._data = data
        weights, max_leaves = data.get_weights(), 2**max_depth
        max_objective = float(weights.sum()) + penalty * max_leaves
        self.scale = _choose_scale(
            [*np.unique(weights).tolist(), penalty],
            _MAX_COST / (max_leaves + 1) / (max_objective or 1),
        )
        self.objective_costs = Costs(1, round(penalty * self.scale))
        self.ranking_costs = Costs(max_leaves + 1, self.objective_costs.leaf * (max_leaves + 1) + 1)
        self.codes = encoding.encode_instances(data.instances)
        self.weights = np.rint(weights * self.scale).astype(np.int64)
        self.weights[~data.is_positive()] *= -1
        is_reference = min_leaf_rows > 0 and have_same_cells(reference, data.instances)
        self.row_counts = np.full(len(data), is_reference, np.int64)
        if min_leaf_rows and not is_reference:
            self.codes = np.hstack([self.codes, encoding.encode_instances(reference)])
            self.weights = np.append(self.weights, np.zeros(len(reference), np.int64))
            self.row_counts = np.append(self.row_counts, np.ones(len(reference), np.int64))
        self.total_weight = int(np.abs(self.weights).sum())
        self.root = Region(encoding.root_domain, np.argsort(self.weights, kind="stable"))
        path_count = (2 * encoding.test_count) ** max_depth
        self._is_small = path_count <= _MAX_SMALL_PATHS and self.codes.size <= _MAX_SMALL_CELLS
        self._sums: BoundedCache[int, Array] = BoundedCache(50 * encoding.test_count + 300)

    @cached_property
    def incomplete_rows(self) -> Array:
        return np.flatnonzero(self.codes.min(axis=0) == MISSING)

    def prepare_kernel(self, kernel: jit.Kernel[..., Any], step_count: int) -> Callable[..., Any]:
        """Return the function to call for `step_count` steps of `kernel`.

        One long call is compiled first. A small problem never starts a compile by its total time.
        """
        if kernel.compiled is None and step_count > _MAX_INTERPRETED_STEPS:
            kernel.compile()
        if kernel.compiled is None and self._is_small:
            return np.errstate(over="ignore")(kernel.python_function)
        return kernel

    def impute_rows(self) -> "Problem":
        """Return a copy in which each missing cell has the most common bin of its row's label."""
        imputed = copy.copy(self)
        imputed.codes, imputed.incomplete_rows = self.codes.copy(), self.incomplete_rows[:0]
        imputed._sums = BoundedCache(self._sums.entry_bytes)
        for codes in imputed.codes:
            for has_label in (self.weights > 0, self.weights <= 0):
                frequencies = np.bincount(codes[has_label] + 1, minlength=2)[1:]
                codes[has_label & (codes == MISSING)] = frequencies.argmax()
        return imputed

    def compute_ranking_cost(self, tree: BinaryTree) -> int:
        is_wrong = ~find_fitting_rows(tree, self._data.instances, self._data.is_positive())
        errors = int(np.abs(self.weights[np.flatnonzero(is_wrong)]).sum())
        return errors * self.ranking_costs.error + count_leaves(tree) * self.ranking_costs.leaf

    def to_limit(self, max_objective: float) -> int:
        """Return the greatest ranking cost of a tree whose objective is at most `max_objective`."""
        units = min(max_objective * self.scale * (1 + _RELATIVE_TOLERANCE), self._max_units)
        return (math.floor(max(units, -1)) + 1) * self.ranking_costs.error - 1

    def to_objective(self, ranking_cost: int) -> float:
        return ranking_cost // self.ranking_costs.error / self.scale

    @property
    def _max_units(self) -> int:
        return int(self.total_weight + self.objective_costs.leaf * 2**self.max_depth)

    def restrict_region(self, region: Region, literal: int) -> Region:
        """Return the child of `region` for `literal`, without the rows that lack the value."""
        encoding = self.encoding
        codes = self.codes[encoding.test_attributes[literal // 2]].take(region.rows)
        rows = region.rows[encoding.match_literal(literal, codes)]
        return Region(region.domain & encoding.get_literal_mask(literal), rows, region, literal)

    def sum_labels(self, region: Region) -> tuple[int, int]:
        """Return the weights of the negative and of the positive rows of `region`."""
        weights = self.weights.take(region.rows)
        total, signed = int(np.abs(weights).sum()), int(weights.sum())
        return (total - signed) // 2, (total + signed) // 2

    def sum_branches(self, region: Region) -> Array:
        """Return the totals of the children of `region`, indexed by test, branch and channel."""
        if (sums := self._sums.get(region.domain)) is not None:
            return sums
        parent = region.parent
        if parent and 2 * len(region.rows) > len(parent.rows) and not len(self.incomplete_rows):
            sibling = self.restrict_region(parent, region.literal ^ 1)
            sums = self.sum_branches(parent) - self.sum_branches(sibling)
        else:
            encoding = self.encoding
            sums = np.zeros((encoding.test_count, 2, 3), np.int64)
            self.prepare_kernel(_sum_branches, len(region.rows) * len(self.codes) + 10 * len(sums))(
                self.codes,
                self.weights.take(region.rows),
                self.row_counts.take(region.rows),
                region.rows,
                encoding.test_starts,
                encoding.is_ordered,
                np.zeros((len(sums) + 1, 3, _REPLICA_COUNT), np.int64),
                sums,
            )
        self._sums[region.domain] = sums
        return np.asarray(sums)

    def sum_equal_rows(self, codes: Array) -> tuple[Array, Array]:
        """Return the weight of each label in each group of complete rows that no test separates.

        The second array has those weights for the group of each instance in `codes`.
        """
        cells = np.ascontiguousarray(np.hstack([self.codes, codes]).T)
        keys, groups = np.unique(
            cells.view(f"V{cells.itemsize * len(codes)}")[:, 0], return_inverse=True
        )
        weights, sums = np.abs(self.weights), np.zeros((2, len(keys)), np.int64)
        weights[self.incomplete_rows] = 0
        np.add.at(sums, ((self.weights > 0).astype(int), groups[: len(weights)]), weights)
        return sums, sums[:, groups[len(weights) :]]

    def find_repeated_tests(self, region: Region, is_candidate: Array) -> Array:
        """Flag each threshold that splits the weight of `region` as the preceding one does."""
        true_weights = self.sum_branches(region)[:, 0, :2].sum(axis=1)
        is_repeated = self.encoding.follows_threshold.copy()
        is_repeated[1:] &= is_candidate[:-1] & (true_weights[1:] == true_weights[:-1])
        return np.asarray(is_repeated)

    def find_allowed_tests(self, region: Region) -> Array:
        """Return, for each test, whether it may split `region`."""
        is_allowed = self.encoding.find_undecided_tests(region.domain)
        if self.min_leaf_rows:
            is_allowed &= (
                self.sum_branches(region)[..., ROW_COUNT].min(axis=1) >= self.min_leaf_rows
            )
        return is_allowed


def have_same_cells(a: Instances, b: Instances) -> bool:
    """Return whether `a` and `b` are the same rows of one table."""
    return all(
        first.values is second.values and np.array_equal(first.codes, second.codes)
        for first, second in zip(a.columns, b.columns, strict=True)
    )


def report_work(step_count: int) -> None:
    """Call `checkpoint`, and where limits count its calls, about once for each millisecond."""
    for _ in range(1 + step_count // _STEPS_PER_MILLISECOND if is_counting_steps() else 1):
        checkpoint()


def define_kernel(function: Any) -> jit.Kernel[..., Any]:
    """Return a kernel that allocates no arrays."""
    return jit.Kernel(function, allocates=False)


def _choose_scale(values: list[float], max_scale: float) -> float:
    """Return the common denominator of `values`, or a power of two if it exceeds `max_scale`."""
    scale = 1
    for value in values:
        fraction = Fraction(value).limit_denominator(_MAX_DENOMINATOR)
        scale = math.lcm(scale, fraction.denominator)
        if scale > min(max_scale, _MAX_DENOMINATOR) or not math.isclose(
            fraction, value, rel_tol=1e-14
        ):
            return 2.0 ** math.floor(math.log2(min(max_scale, 1e300)))
    return scale


@define_kernel
def _sum_branches(
    codes: Array,
    weights: Array,
    row_counts: Array,
    rows: Array,
    test_starts: Array,
    is_ordered: Array,
    histogram: Array,
    sums: Array,
) -> None:
    for attribute in range(len(codes)):
        start = test_starts[attribute]
        test_count = test_starts[attribute + 1] - start
        for index in range(len(rows)):
            code, replica = codes[attribute, np.uint64(rows[index])], index & (_REPLICA_COUNT - 1)
            if code >= 0:
                histogram[code, int(weights[index] > 0), replica] += abs(weights[index])
                histogram[code, ROW_COUNT, replica] += row_counts[index]
        for channel in range(3):
            total = true_side = 0
            for code in range(test_count + 1):
                for replica in range(1, _REPLICA_COUNT):
                    histogram[code, channel, 0] += histogram[code, channel, replica]
                    histogram[code, channel, replica] = 0
                total += histogram[code, channel, 0]
            for code in range(test_count):
                true_side = histogram[code, channel, 0] + (
                    true_side if is_ordered[attribute] else 0
                )
                sums[start + code, 0, channel] = true_side
                sums[start + code, 1, channel] = total - true_side
            for code in range(test_count + 1):
                histogram[code, channel, 0] = 0
