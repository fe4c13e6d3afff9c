"""The result of `vsframe tree`: a tree, its rules and its scores."""

from collections.abc import Iterator, Mapping

from attrs import frozen

from vsframe.data.dataset import Dataset
from vsframe.language.spec import get_option_defaults
from vsframe.reports.provenance import Provenance
from vsframe.space.best_fit import BestFit
from vsframe.trees import Evaluation, Rule, Tree, accuracy_by_size, evaluate

_SIZE_CURVE_POINTS = 20


@frozen
class Score:
    """The `evaluation` of the model that predicts: the rule list if there is one, else the tree.

    With a rule list, `tree_evaluation` is that of the tree as grown, on the same rows.
    """

    title: str
    evaluation: Evaluation
    is_weighted: bool
    tree_evaluation: Evaluation | None = None


@frozen
class Optimality:
    """How a searched tree compares with all trees of at most `max_depth`, as `BestFit` gives it.

    `incomplete_row_count` rows lack a value, and count as right if any completion is.
    """

    max_depth: int
    error_count: float
    penalty: float
    objective: float
    lower_bound: float
    is_optimal: bool
    incomplete_row_count: int


@frozen
class TreeReport:
    """Everything that the text, JSON, page and figures of a tree show.

    Attributes:
        rules: The rules that predict, or `None` if they were not requested.
        scores: By the keys "train", "test" and "cv", for those that were computed.
        size_curve: Records of `accuracy_by_size` for the tree as grown, if they were requested.
    """

    tree: Tree
    depth: int
    expected_cost: float
    rules: tuple[Rule, ...] | None
    scores: Mapping[str, Score]
    size_curve: tuple[Mapping[str, float], ...]
    provenance: Provenance
    optimality: Optimality | None = None


def build_tree_report(
    tree: Tree,
    training: Dataset | None = None,
    test: Dataset | None = None,
    *,
    cross_validation: tuple[int, Evaluation] | None = None,
    best_fit: BestFit | None = None,
    provenance: Provenance | None = None,
    include_rules: bool = False,
    include_size_curve: bool = False,
) -> TreeReport:
    """Score `tree` on the `training` and `test` rows, where they are given.

    Args:
        cross_validation: The number of folds, and the result over `training`.
        best_fit: The search that found `tree`, if it was not grown greedily.
        provenance: The files and options behind the tree.
        include_rules: Whether to list a rule for each leaf. A rule list is always included.
        include_size_curve: Whether to score the tree at several sizes.
    """
    scores, tables = {}, {}
    for key, title, data in (("train", "Training", training), ("test", "Test", test)):
        if data is not None:
            tables[title], is_weighted = data, data.weights is not None
            as_grown = evaluate(tree.truncated(tree.size), data) if tree.rule_list else None
            scores[key] = Score(title, evaluate(tree, data), is_weighted, as_grown)
    if cross_validation:
        fold_count, evaluation = cross_validation
        title = f"{fold_count}-fold cross-validation"
        scores["cv"] = Score(title, evaluation, scores["train"].is_weighted)
    has_curve = include_size_curve and tree.size > 1
    return TreeReport(
        tree,
        tree.depth,
        tree.expected_cost,
        tuple(tree.rules()) if include_rules or tree.rule_list else None,
        scores,
        tuple(accuracy_by_size(tree, _SIZE_CURVE_POINTS, **tables)) if has_curve else (),
        provenance or Provenance(),
        _summarize_search(best_fit) if best_fit else None,
    )


def _summarize_search(fit: BestFit) -> Optimality:
    options = {**get_option_defaults(fit.spec.factory), **fit.spec.options}
    return Optimality(
        options["max_depth"],
        fit.error_count,
        fit.penalty,
        fit.objective,
        fit.lower_bound,
        fit.is_optimal,
        int((~fit.data.instances.is_complete()).sum()),
    )


def iter_row_notes(tree: Tree, training: Dataset) -> Iterator[str]:
    """Yield a sentence for each group of `training` rows that did not grow `tree`."""
    if zero_count := int((training.get_weights() == 0).sum()):
        yield f"Left out {zero_count:,} of {len(training):,} rows, whose weight is 0."
    if tree.held_out_count:
        yield (
            f"Held out {tree.held_out_count:,} of {len(training):,} rows for pruning. They did not"
            " grow the tree, and the training score includes them."
        )
