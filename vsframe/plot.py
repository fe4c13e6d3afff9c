"""Pictures of spaces, trees and comparisons. They need the `plot` extra.

Each function returns a `Picture`, which shows itself in a notebook and has `save("name.svg")` and
`save("name.png")`.
"""

from collections.abc import Sequence

from vsframe import trees
from vsframe.algorithms.trace import Trace
from vsframe.comparing import BiasMatrix, Comparison
from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput
from vsframe.render.figures.comparison import plot_curves, plot_matrix
from vsframe.render.figures.learn import plot_learn_report
from vsframe.render.figures.picture import Picture, require_libraries
from vsframe.render.figures.ranking import plot_accuracy, plot_complexity
from vsframe.render.figures.sizes import plot_sizes
from vsframe.render.figures.tree import (
    MAX_NODES,
    plot_accuracy_by_size,
    plot_entropy,
    plot_tree,
)
from vsframe.reports.comparison import build_comparison_report, build_matrix_report
from vsframe.reports.hasse import MAX_MEMBERS
from vsframe.reports.learn import LearnRequest, build_learn_report
from vsframe.reports.plane import check_planar
from vsframe.runtime.timeout import DEFAULT_TIMEOUT_SECONDS, use_timeout
from vsframe.space.version_space import VersionSpace

__all__ = [
    "Picture",
    "accuracy",
    "accuracy_by_size",
    "complexity",
    "curves",
    "entropy",
    "hasse",
    "matrix",
    "plane",
    "sizes",
    "tree",
]

_MAX_LIMIT = 500  # a layout cannot be interrupted, and a larger one could not be read


def hasse(
    space: VersionSpace,
    *,
    limit: int = MAX_MEMBERS,
    seconds: float | None = DEFAULT_TIMEOUT_SECONDS,
) -> Picture:
    """Draw the Hasse diagram of `space`: all its members, or past `limit` only S and G.

    `seconds` is the timeout for each part, such as the size, or `None`.
    """
    _check_arguments(space, VersionSpace, "vsframe.learn", limit)
    request = LearnRequest(figures=frozenset(["diagram"]), diagram_limit=limit)
    with use_timeout(seconds):
        return plot_learn_report(build_learn_report(space, request))


def plane(space: VersionSpace, *, seconds: float | None = DEFAULT_TIMEOUT_SECONDS) -> Picture:
    """Draw the examples, S and G, and the vote of a `space` over two numeric attributes.

    `seconds` is the timeout for each part, such as the vote, or `None`.
    """
    _check_arguments(space, VersionSpace, "vsframe.learn")
    check_planar(space)
    with use_timeout(seconds):
        return plot_learn_report(
            build_learn_report(space, LearnRequest(figures=frozenset(["plane"])))
        )


def sizes(trace: Trace) -> Picture:
    """Chart the size of the space after each row of `trace`."""
    _check_arguments(trace, Trace, "vsframe.trace")
    return plot_sizes([trace.start, *trace])


def tree(tree: trees.Tree, *, limit: int = MAX_NODES) -> Picture:
    """Draw `tree`, or as much of its top as fits in `limit` nodes."""
    _check_arguments(tree, trees.Tree, "vsframe.trees.grow", limit)
    return plot_tree(tree, limit)


def accuracy_by_size(tree: trees.Tree, **tables: Dataset) -> Picture:
    """Chart the accuracy on each of the named `tables` as `tree` gains its tests."""
    _check_arguments(tree, trees.Tree, "vsframe.trees.grow")
    if not tables:
        raise BadInput("Name the tables to score, as in accuracy_by_size(tree, train=a, test=b).")
    return plot_accuracy_by_size(trees.accuracy_by_size(tree, 40, **tables))


def entropy(counts: Sequence[float] | None = None) -> Picture:
    """Chart the entropy of two classes. `counts`, such as `[9, 5]`, marks one set on it."""
    if counts is not None and (len(counts) != 2 or not any(counts)):
        raise BadInput("Give the numbers of positive and negative examples, as in [9, 5].")
    return plot_entropy(None if counts is None else list(counts))


def curves(comparison: Comparison) -> Picture:
    """Chart each learner of `comparison`: right, wrong, abstained and empty, by training size."""
    _check_arguments(comparison, Comparison, "vsframe.compare")
    return plot_curves(build_comparison_report(comparison))


def accuracy(comparison: Comparison) -> Picture:
    """Plot the learners of `comparison` together: held-out accuracy against the training size."""
    _check_arguments(comparison, Comparison, "vsframe.compare")
    return plot_accuracy(build_comparison_report(comparison))


def complexity(comparison: Comparison) -> Picture:
    """Plot the learners of `comparison` together: held-out accuracy against complexity."""
    _check_arguments(comparison, Comparison, "vsframe.compare")
    return plot_complexity(build_comparison_report(comparison))


def matrix(matrix: BiasMatrix) -> Picture:
    """Chart `matrix`: each learner's accuracy on each language of targets."""
    _check_arguments(matrix, BiasMatrix, "vsframe.compare_targets")
    return plot_matrix(build_matrix_report(matrix))


def _check_arguments(argument: object, kind: type, factory_name: str, limit: int = 1) -> None:
    require_libraries()
    if not isinstance(argument, kind):
        raise BadInput(
            f"This picture is of a {kind.__name__}, not a {type(argument).__name__}."
            f" Make one with {factory_name}."
        )
    if not 1 <= limit <= _MAX_LIMIT:
        raise BadInput(f"limit must be from 1 to {_MAX_LIMIT}, got {limit:,}.")
