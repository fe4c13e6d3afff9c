"""The result of `vsframe classify`, from a space or from a saved tree."""

from collections.abc import Hashable, Sequence
from fractions import Fraction

from attrs import evolve, frozen

from vsframe.algorithms.verdict import Estimate, Verdict
from vsframe.data.column import Array
from vsframe.data.instances import Instances
from vsframe.errors import BudgetSpent, Unanswerable
from vsframe.language.capabilities import SizeUnit
from vsframe.reports.summary import Omissions
from vsframe.runtime.timeout import Tier, limit_time
from vsframe.space.best_fit import Margins
from vsframe.space.problem import Rows
from vsframe.space.version_space import VersionSpace

Vote = Fraction | Estimate | None


@frozen(eq=False)
class Predictions:
    """`is_proven` is false where a verdict is undecided only because its search timed out.

    If some votes are estimates or `None`, `vote_error` is why. A space with a slack also has
    `margins`, and the label of its best hypothesis in `best_labels`.
    """

    verdicts: Sequence[Verdict]
    is_proven: Array
    votes: Sequence[Vote]
    vote_error: Unanswerable | None
    size_unit: SizeUnit
    best_labels: Sequence[bool] | None = None
    margins: Margins | None = None


@frozen(eq=False)
class ClassPredictions:
    """A tree's answers. `probabilities` has a row for each instance and a column for each class."""

    classes: Sequence[Hashable]
    positive: Hashable
    class_indices: Array
    probabilities: Array


def prove_labels(space: VersionSpace, instances: Instances) -> tuple[list[Verdict], Array]:
    """Return the verdicts of `space` on `instances`, and which were proven within the timeout."""
    with limit_time(Tier.FALLBACK if space.error_bound else Tier.REQUIRED):
        return space.prove_labels(instances)


def compute_predictions(space: VersionSpace, xs: Rows, seed: int = 0) -> Predictions:
    """Label `xs` by `space`, with votes as from `compute_votes` and, with a slack, margins."""
    instances = space.instances(xs)
    predictions = compute_votes(space, instances, seed)
    if not space.has_slack:
        return predictions
    best_labels, margins = space.best.predict(instances), space.best.bound_margins(instances)
    return evolve(predictions, best_labels=best_labels, margins=margins)


def compute_votes(space: VersionSpace, xs: Rows, seed: int = 0) -> Predictions:
    """Label `xs` by `space`. Votes that time out are estimated by sampling with `seed`."""
    instances = space.instances(xs)
    verdicts, is_proven = prove_labels(space, instances)
    unanimous_votes = {Verdict.POSITIVE: Fraction(1), Verdict.NEGATIVE: Fraction(0)}
    votes: list[Vote] = list(map(unanimous_votes.get, verdicts))
    indices = [index for index, vote in enumerate(votes) if vote is None and is_proven[index]]
    undecided, omitted = instances.take(indices), Omissions()
    split_votes: Sequence[Vote] | None
    split_votes = omitted.compute_part("votes", lambda: space.votes_where_known(undecided))
    if isinstance(omitted.get("votes"), BudgetSpent):
        split_votes = omitted.compute_part(
            "estimate", lambda: space.estimate_votes(undecided, seed)
        )
    for index, vote in zip(indices, split_votes or (), strict=False):
        votes[index] = vote
    return Predictions(verdicts, is_proven, votes, omitted.get("votes"), space.size_unit)
