"""Decision trees: a complete hypothesis space, searched with a preference for short trees."""

from vsframe.trees.criteria import CRITERIA, Candidates
from vsframe.trees.evaluation import Evaluation, accuracy_by_size, cross_validate, evaluate
from vsframe.trees.fit import grow
from vsframe.trees.inputs import against_the_rest
from vsframe.trees.measures import (
    compute_gini_impurity,
    compute_majority_error,
    entropy,
    gain_ratio,
    information_gain,
    split_information,
)
from vsframe.trees.options import METHODS, Options
from vsframe.trees.pruning import PRUNERS
from vsframe.trees.rules import Condition, Rule
from vsframe.trees.structure import BinarySplit, Leaf, build_tree
from vsframe.trees.trace import Step, Trace
from vsframe.trees.tree import Node, Tree, load

__all__ = [
    "CRITERIA",
    "METHODS",
    "PRUNERS",
    "BinarySplit",
    "Candidates",
    "Condition",
    "Evaluation",
    "Leaf",
    "Node",
    "Options",
    "Rule",
    "Step",
    "Trace",
    "Tree",
    "accuracy_by_size",
    "against_the_rest",
    "build_tree",
    "compute_gini_impurity",
    "compute_majority_error",
    "cross_validate",
    "entropy",
    "evaluate",
    "gain_ratio",
    "grow",
    "information_gain",
    "load",
    "split_information",
]
