"""`vsframe tree --method optimal`: the best tree of the decision-tree language."""

from collections.abc import Iterable, Mapping
from typing import Any

import click
from attrs import evolve, frozen
from click.core import ParameterSource

from vsframe.cli.output import print_diagnostic
from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput
from vsframe.language.spec import LanguageSpec, resolve_language
from vsframe.runtime.timeout import get_timeout
from vsframe.space.api import find_best
from vsframe.space.best_fit import BestFit
from vsframe.space.error_bound import Penalty
from vsframe.trees import Evaluation, Tree
from vsframe.trees.evaluation import cross_validate_learner
from vsframe.trees.inputs import check_dataset

METHOD = "optimal"
_LANGUAGE = "decision-tree"


@frozen
class OptimalLearner:
    spec: LanguageSpec
    penalty: Penalty

    @classmethod
    def from_options(
        cls, max_depth: int | None, penalty: Penalty | None, options: Mapping[str, Any]
    ) -> "OptimalLearner":
        if max_depth is not None and "max_depth" in options:
            raise BadInput("Give either --max-depth or --option max_depth, not both.")
        depth = {} if max_depth is None else {"max_depth": max_depth}
        return cls(resolve_language(_LANGUAGE, {**options, **depth}), penalty or 0)

    def fit_tree(self, data: Dataset) -> tuple[Tree, BestFit]:
        """Return the best tree for `data` within the ambient timeout, and the search's result."""
        check_dataset(data)
        if data.positive is None and len(data.labels.values) <= 2:  # either class will do
            data = evolve(data, positive=data.labels.values.item(0))
        fit = find_best(data, self.spec, penalty=self.penalty, timeout=get_timeout())
        language: Any = fit.language
        return language.to_tree(fit.hypothesis, fit.data, METHOD), fit

    def cross_validate(self, data: Dataset, folds: int, seed: int) -> Evaluation:
        proofs = []

        def fit_fold(training: Dataset) -> Tree:
            tree, fit = self.fit_tree(training)
            proofs.append(fit.is_optimal)
            return tree

        evaluation = cross_validate_learner(data, fit_fold, folds, seed)
        if not all(proofs):
            print_diagnostic(
                f"In {proofs.count(False)} of {folds} folds the tree is the best found within"
                " --budget, and not proven optimal."
            )
        return evaluation


def reject_options(names: Iterable[str], method: str) -> None:
    """Raise if the user gave one of the parameters `names`, which `method` would ignore."""
    context = click.get_current_context()
    for parameter in context.command.params:
        if (name := parameter.name) and name in names:
            if context.get_parameter_source(name) is not ParameterSource.DEFAULT:
                flags = "/".join(parameter.opts + parameter.secondary_opts)
                raise BadInput(f"{flags} does not apply to --method {method}.")
            context.params[name] = None  # so that the provenance omits it
