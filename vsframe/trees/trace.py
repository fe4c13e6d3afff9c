"""Each node's table of gains, as a student computes it by hand."""

import math

import numpy as np
from attrs import frozen

from vsframe.data.column import Array
from vsframe.data.schema import Schema
from vsframe.trees.batch import NodeBatch
from vsframe.trees.measures import entropy
from vsframe.trees.nodes import LEAF, Nodes
from vsframe.trees.rules import Condition, extend_path, get_branch_conditions
from vsframe.trees.split_statistics import GAIN, HIGH, LOW, SPLIT
from vsframe.trees.splitter import BestSplits, Splitter

MAX_STEPS = 200
"""The number of nodes that a trace records."""


@frozen
class Branch:
    """The class `counts` and `impurity` of the rows whose known or imputed value matches."""

    condition: Condition
    counts: tuple[float, ...]
    impurity: float

    @property
    def entropy(self) -> float:
        return entropy(self.counts)


@frozen
class Candidate:
    """An attribute's best split at a node. `score` is `None` if the criterion excludes it."""

    attribute: str
    branches: tuple[Branch, ...]
    gain: float
    split_information: float
    score: float | None

    @property
    def gain_ratio(self) -> float:
        return self.gain / self.split_information


@frozen
class Step:
    """The choice among `candidates` at the node that `path` leads to, before any pruning."""

    path: tuple[Condition, ...]
    counts: tuple[float, ...]
    candidates: tuple[Candidate, ...]
    chosen: str | None
    impurity: float

    @property
    def entropy(self) -> float:
        return entropy(self.counts)


@frozen
class Trace:
    """The `steps` in breadth-first order, and the number of later ones `omitted`.

    `impurity_name` names the measure in each `impurity`, whose decrease is the gain.
    """

    steps: tuple[Step, ...]
    omitted: int
    impurity_name: str = "entropy"


class Tracer:
    """Records the batches of a `TreeBuilder`."""

    def __init__(self, splitter: Splitter, schema: Schema) -> None:
        self.splitter, self.schema = splitter, schema
        self.steps: list[Step] = []
        self.node_count = 0
        self.paths: dict[int, tuple[Condition, ...]] = {0: ()}

    def get_trace(self) -> Trace:
        omitted = self.node_count - len(self.steps)
        return Trace(tuple(self.steps), omitted, self.splitter.impurity.name)

    def record_batch(self, batch: NodeBatch, best_splits: BestSplits, nodes: Nodes) -> None:
        self.node_count += len(batch)
        if not (step_count := min(len(batch), MAX_STEPS - len(self.steps))):
            return
        candidates: list[list[Candidate]] = [[] for _ in range(step_count)]
        for a in range(len(self.schema)):
            counts = self.splitter.count_branches(batch, best_splits.statistics, step_count, a)
            is_usable = ~np.isnan(best_splits.statistics[a, GAIN, :step_count])
            for i in np.flatnonzero(is_usable).tolist():
                candidates[i].append(self._describe_candidate(best_splits, a, i, counts[i]))
        for i in range(step_count):
            path, a = self.paths[batch.ids[i]], nodes.attribute[i]
            chosen = None if a == LEAF else self.schema[a].name
            node_counts = tuple(batch.counts[i].tolist())
            impurity = self.splitter.impurity.function(node_counts)
            self.steps.append(Step(path, node_counts, tuple(candidates[i]), chosen, impurity))
            branches = next((c.branches for c in candidates[i] if c.attribute == chosen), ())
            for child, branch in enumerate(branches, nodes.first_child[i]):
                self.paths[child] = extend_path(path, branch.condition)

    def _describe_candidate(
        self, best_splits: BestSplits, a: int, node: int, branch_counts: Array
    ) -> Candidate:
        threshold = None
        if (numbers := best_splits.numbers[a]) is not None:
            ranks = best_splits.statistics[a, [LOW, HIGH], node].astype(int)
            (threshold,) = self.splitter.compute_thresholds(a, numbers[ranks[None]])
        conditions = get_branch_conditions(self.schema[a], threshold)
        branches = tuple(
            Branch(condition, tuple(counts), self.splitter.impurity.function(counts))
            for condition, counts in zip(conditions, branch_counts.tolist(), strict=True)
        )
        gain, split = best_splits.statistics[a, [GAIN, SPLIT], node].tolist()
        score = float(best_splits.scores[a, node])
        name = self.schema[a].name
        return Candidate(name, branches, gain, split, None if math.isnan(score) else score)
