"""All binary decision trees up to a depth: the best one, and the set of all good ones."""

import vsframe
from vsframe_decision_tree.hypothesis import BinaryTree, Condition, Split
from vsframe_decision_tree.language import DecisionTree

__all__ = ["BinaryTree", "Condition", "DecisionTree", "Split"]


@vsframe.hookimpl
def vsframe_languages() -> dict[str, type[DecisionTree]]:
    return {"decision-tree": DecisionTree}
