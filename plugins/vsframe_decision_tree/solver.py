"""The version space of all trees within a bound on the objective."""

import math
import random
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from vsframe import (
    Alternatives,
    BadInput,
    BoundedErrorSolver,
    BudgetSpent,
    Dataset,
    EmptySpace,
    Instances,
    TooLarge,
    budget,
    checkpoint,
    is_counting_steps,
    track_task,
)
from vsframe_decision_tree.graph import Graph
from vsframe_decision_tree.hypothesis import Array, BinaryTree
from vsframe_decision_tree.optimizer import iter_limits
from vsframe_decision_tree.predictions import count_positive_votes, find_best_trees
from vsframe_decision_tree.relaxation import Relaxation
from vsframe_decision_tree.unranking import Unranker

if TYPE_CHECKING:
    from vsframe_decision_tree.language import DecisionTree

_MIN_TURN_SECONDS = 0.2
_SEARCH_SECONDS = 0.005  # about the least that a search for one instance takes


class TreeSolver(BoundedErrorSolver[BinaryTree]):
    """The trees of `language` whose objective on `data` is at most `max_objective`."""

    def __init__(
        self, language: "DecisionTree", data: Dataset, max_objective: float, penalty: float
    ) -> None:
        super().__init__(cast(Any, language), data, max_objective, penalty)
        self._trees = language

    def __contains__(self, h: BinaryTree) -> bool:
        return self._trees.admits_tree(h) and super().__contains__(h)

    @cached_property
    def size(self) -> int:
        return sum(self._graph.counts.values())

    def count_by_objective(self) -> dict[float, int]:
        """Return the number of members that have each objective, in increasing order."""
        scale = self._relaxation.problem.scale
        return {cost / scale: count for cost, count in self._graph.counts.items()}

    def members(self) -> Iterator[BinaryTree]:
        """Yield the members in order of objective, and then of leaves. The first needs no count."""
        previous_limit = -1
        for graph in self._iter_graphs(self._limit, keeps_best=False):
            unranker = Unranker(graph)
            for cost, count in graph.counts.items():
                for rank in range(count if cost > previous_limit else 0):
                    checkpoint()
                    yield unranker.build_member(cost, rank)
            previous_limit = graph.root.budget

    def sample_members(self, count: int, seed: int = 0) -> list[BinaryTree]:
        """Return `count` members, drawn uniformly and with replacement, reproducibly by `seed`."""
        if isinstance(count, bool) or not isinstance(count, int | np.integer) or count < 0:
            raise BadInput(f"count must be an integer of 0 or more, got {count!r}.")
        self._require_members()
        counts, unranker, generator = self._graph.counts, Unranker(self._graph), random.Random(seed)
        costs, starts = list(counts), list(accumulate(counts.values(), initial=0))
        ranks = [generator.randrange(self.size) for _ in range(count)]
        trees: dict[int, BinaryTree] = {}
        with track_task("Sampling trees"):
            for rank in sorted(ranks):  # close ranks share their subproblems
                checkpoint(len(trees) / count)
                index = bisect_right(starts, rank) - 1
                trees[rank] = unranker.build_member(costs[index], rank - starts[index])
        return [trees[rank] for rank in ranks]

    def compute_attribute_shares(self) -> dict[str, Fraction]:
        """Return, by attribute name, the share of the members that test it."""
        self._require_members()
        names, costs, shares = self.language.schema.names, self._graph.costs, {}
        with track_task("Counting the trees without each attribute"):
            for index, name in enumerate(names):
                checkpoint(index / len(names))
                graph = Graph(self._relaxation, self._limit, costs, excluded_attribute=index)
                shares[name] = 1 - Fraction(sum(graph.counts.values()), self.size)
        return shares

    def split_votes(self, instances: Instances) -> Sequence[Fraction]:
        graph, codes = self._graph, self._trees.encoding.encode_instances(instances)
        with track_task("Counting votes"):
            return [Fraction(count, self.size) for count in count_positive_votes(graph, codes)]

    def votes(self, instances: Instances) -> list[Fraction | None]:
        if instances.is_complete().all():  # finding the unanimous ones first would save nothing
            return list(self.split_votes(instances))
        return super().votes(instances)

    def verdicts(self, instances: Instances) -> Array:
        if "_graph" in vars(self) and instances.is_complete().all():  # then votes are the fastest
            votes = self.split_votes(instances)
            return np.array([(vote == 1) - (vote == 0) for vote in votes], np.int8)
        return super().verdicts(instances)

    def find_alternatives(self, alternatives: Alternatives) -> None:
        """Settle all instances together, in graphs of rising slack.

        When few are left and the graphs are slow, a search for each instance may be faster. The two
        methods then take turns of equal length.
        """
        problem = self._relaxation.problem
        codes = problem.encoding.encode_instances(alternatives.instances)
        forced_errors = problem.sum_equal_rows(codes)[1][::-1]
        bounds = (forced_errors + problem.objective_costs.leaf) / problem.scale
        np.maximum(alternatives.lower, bounds, out=alternatives.lower)
        for leaf in (False, True):
            alternatives.offer(leaf, self.compute_objective(leaf))
        limit = problem.to_limit(alternatives.max_objective + self.tolerance)
        graphs = self._iter_graphs(limit, keeps_best=True)
        try:
            while not alternatives.get_settled_mask().all():
                start_time = time.monotonic()
                _settle_alternatives(next(graphs), codes, alternatives)
                seconds = time.monotonic() - start_time
                open_count = int((~alternatives.get_settled_mask()).sum())
                if (
                    seconds > _MIN_TURN_SECONDS + open_count * _SEARCH_SECONDS
                    and not is_counting_steps()
                ):
                    with suppress(BudgetSpent), budget(seconds):
                        super().find_alternatives(alternatives)
        except TooLarge:
            super().find_alternatives(alternatives)

    @cached_property
    def _relaxation(self) -> Relaxation:
        return self._trees.get_relaxation(self.data, self.penalty)

    @cached_property
    def _limit(self) -> int:
        return self._relaxation.problem.to_limit(self.max_objective + self.tolerance)

    @cached_property
    def _graph(self) -> Graph:
        with track_task("Counting the space"):
            return Graph(self._relaxation, self._limit, self._relaxation.problem.objective_costs)

    def _iter_graphs(self, highest: int, keeps_best: bool) -> Iterator[Graph]:
        """Yield graphs of ranking costs, with limits that rise from the optimum to `highest`."""
        problem, lowest = self._relaxation.problem, highest + 1
        with track_task("Searching the trees"):
            for depth in range(problem.max_depth + 1):
                limit = min(lowest, highest)
                lowest = min(lowest, self._relaxation.solve_node(problem.root, depth, limit).cost)
        # Overshooting a slack costs little when the space's own slack caps it.
        growth = 3 if keeps_best and self.max_objective < math.inf else 1.5
        for limit in iter_limits(problem, lowest, highest, growth):
            with track_task("Searching the trees"):
                graph = Graph(self._relaxation, limit, problem.ranking_costs, keeps_best=keeps_best)
            yield graph

    def _require_members(self) -> None:
        if not self.size:
            raise EmptySpace("No decision-tree hypothesis is within the bound on the objective.")


def _settle_alternatives(graph: Graph, codes: Array, alternatives: Alternatives) -> None:
    """Give each open entry its best tree in `graph`, or else a bound beyond the graph's limit."""
    labels, indices = np.nonzero(~alternatives.get_settled_mask())
    with track_task("Searching the trees"):
        trees, costs = find_best_trees(graph, codes[:, indices], labels)
    objectives = [graph.problem.to_objective(cost) for cost in costs]
    for tree, objective in dict(zip(trees, objectives, strict=True)).items():
        if tree is not None:
            checkpoint()
            alternatives.offer(tree, objective)
    np.maximum.at(alternatives.lower, (labels, indices), objectives)
