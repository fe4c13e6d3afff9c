"""The results of a comparison."""

from collections.abc import Mapping
from typing import Any

from attrs import asdict, field, frozen

from vsframe.runtime.display import format_result

Record = dict[str, Any]

SHARES = ("right", "wrong", "abstained", "empty")
"""The outcomes of the held-out rows, as shares that add up to 1."""

VOTES = ("vote_right", "vote_wrong", "vote_tied")
"""The same rows under the majority vote. With `empty` they add up to 1."""


@frozen
class Mean:
    """A mean over the random splits, with its 95% confidence interval if there are several."""

    value: float
    low: float | None = None
    high: float | None = None


@frozen
class Point:
    """One learner's means at the training size `examples`.

    `log2_size` is over the splits whose space is not empty, and may be `math.inf`. It and the
    votes are `None` for a learner without one space, and where `left_out` says why they are
    omitted. `vote_tied` includes the rows that lack too many values to have a vote. `seconds` is
    the mean time to learn and to label the held-out rows, and is ignored by `==`. `best_right` is
    the accuracy by which the learner is ranked: for a language, that of its best hypothesis.
    Unless `is_exact`, `abstained` includes rows that a search did not settle within its steps,
    and only the first three splits ran.
    """

    examples: int
    right: Mean
    wrong: Mean
    abstained: Mean
    empty: Mean
    vote_right: Mean | None = None
    vote_wrong: Mean | None = None
    vote_tied: Mean | None = None
    log2_size: Mean | None = None
    seconds: float = field(default=0.0, eq=False)
    left_out: str | None = None
    best_right: Mean | None = None
    is_exact: bool = True

    def record(self) -> Record:
        """Return a flat dict, in which a mean such as `right` has `right_low` and `right_high`."""
        record: Record = {"examples": self.examples}
        for name in (*SHARES, *VOTES, "log2_size", "best_right"):
            mean = getattr(self, name)
            values = (mean.value, mean.low, mean.high) if mean else (None,) * 3
            record.update(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))
        return {
            **record,
            "seconds": self.seconds,
            "left_out": self.left_out,
            "is_exact": self.is_exact,
        }


@frozen
class Curve:
    """A learning curve. If it lacks training sizes or splits, `problem` says why."""

    points: tuple[Point, ...]
    problem: str | None = None

    def at(self, examples: int) -> Point | None:
        return next((point for point in self.points if point.examples == examples), None)


@frozen
class Bias:
    """What a learner assumes, and how many of the 2^`log2_concepts` concepts it can express.

    Counts may be `math.inf`. `hypotheses` is `None` if only its logarithm can be held, and both
    are if `left_out` says why. `sample_bound` is Haussler's, where that applies.
    """

    assumption: str
    hypotheses: int | float | None = None
    log2_hypotheses: int | float | None = None
    log2_concepts: int | float | None = None
    sample_bound: int | None = None
    left_out: str | None = None


@frozen(kw_only=True)
class RankedLearner:
    """One learner's held-out accuracy at the largest training size, and what explains it.

    `complexity` is the mean number of tests in a rule or leaves in a tree, if it is known.
    `p_value` is that of the paired test against the leader, and `is_tied` means that it is 0.05 or
    more. `same_as` names an earlier entry with the same predictions and complexity. `curve` has
    the accuracy at each training size.

    For a language, `training_error` is the least that any hypothesis was found to have.
    `is_training_error_optimal` says that this is proven on every split, and `is_optimal` says so of
    the hypotheses that were scored; both are `None` for other learners. With a slack, `unanimous`
    is the share of held-out rows on which the space agrees, and `unanimous_right` the share of
    those that are right. Unless `is_unanimous_exact`, some rows timed out and count as undecided.
    """

    learner: str
    accuracy: Mean
    complexity: float | None
    p_value: float
    is_tied: bool
    training_error: float
    is_training_error_optimal: bool | None = None
    is_optimal: bool | None = None
    unanimous: float | None = None
    unanimous_right: float | None = None
    is_unanimous_exact: bool | None = None
    same_as: str | None
    curve: Mapping[int, Mean]

    @property
    def gap(self) -> float:
        """The held-out error less `training_error`: the cost of overfitting."""
        return 1 - self.accuracy.value - self.training_error

    def record(self) -> Record:
        """Return a flat dict without the curve, in which the accuracy has `low` and `high`."""
        record = asdict(self, filter=lambda attribute, _: attribute.name != "curve")
        accuracy = record["accuracy"]
        return {**record, "accuracy": accuracy.pop("value"), **accuracy, "gap": self.gap}


@frozen
class Ranking:
    """The learners by held-out accuracy over `repeats` splits, best first.

    `beats_majority` is whether the paired test tells the leader from the majority class.
    `simplest` is the learner of least complexity among those tied with the leader; if the leader
    beats the majority class, it must too. `rules` are those that it finds on all the rows, if it
    has any. `unranked` says why any other learner has no entry.
    """

    entries: tuple[RankedLearner, ...]
    repeats: int
    majority_accuracy: Mean
    beats_majority: bool
    simplest: str | None
    unranked: Mapping[str, str]
    rules: tuple[str, ...] = ()

    def get_entry(self, learner: str) -> RankedLearner | None:
        """Return the entry of the `learner` of that name, if it is ranked."""
        return next((entry for entry in self.entries if entry.learner == learner), None)

    def records(self) -> list[Record]:
        """Return a record for each entry, best first, ready for a data frame."""
        return [entry.record() for entry in self.entries]


@frozen(repr=False)
class Comparison:
    """The ranking, and each learner's curve and bias, on the table or the targets called `name`.

    If the workers failed, `interruption` says how, and the figures are of the finished trials.
    """

    name: str
    sizes: tuple[int, ...]
    held_out: int
    repeats: int
    seed: int
    epsilon: float
    delta: float
    curves: Mapping[str, Curve]
    biases: Mapping[str, Bias]
    ranking: Ranking
    interruption: str | None = None

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.curves)} learners on {self.name}>"

    def _repr_html_(self) -> str:
        return format_result(self)

    def records(self) -> list[Record]:
        """Return a record for each learner and training size, ready for a data frame."""
        return [
            {"learner": name, **point.record()}
            for name, curve in self.curves.items()
            for point in curve.points
        ]

    def bias_records(self) -> list[Record]:
        """Return a record of each learner's bias."""
        return [{"learner": name, **asdict(bias)} for name, bias in self.biases.items()]

    @property
    def problems(self) -> dict[str, str]:
        """The reason for each curve that is incomplete, by learner."""
        return {name: curve.problem for name, curve in self.curves.items() if curve.problem}


@frozen(repr=False)
class BiasMatrix:
    """Which bias learns which: a comparison for each language that targets were drawn from.

    `undrawn` says why any other language gave no targets. `noise` is the probability that a
    training label was flipped; held-out labels never are.
    """

    comparisons: Mapping[str, Comparison]
    noise: float
    undrawn: Mapping[str, str]

    def __repr__(self) -> str:
        return f"<BiasMatrix of {len(self.comparisons)} targets by {len(self.learners)} learners>"

    def _repr_html_(self) -> str:
        return format_result(self)

    @property
    def first(self) -> Comparison:
        """All the comparisons have the sizes, settings and biases of this one."""
        return next(iter(self.comparisons.values()))

    @property
    def learners(self) -> tuple[str, ...]:
        return tuple(self.first.curves)

    def cell(self, target: str, learner: str) -> Point | None:
        """Return the point of `learner` on `target` at the largest training size, if any."""
        comparison = self.comparisons[target]
        return comparison.curves[learner].at(comparison.sizes[-1])

    def records(self) -> list[Record]:
        """Return a record for each target language, learner and training size."""
        return [
            {"target": target, **record}
            for target, comparison in self.comparisons.items()
            for record in comparison.records()
        ]
