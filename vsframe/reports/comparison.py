"""The report of `vsframe compare`, which the text, the JSON, the page and the figures all take."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from attrs import field, frozen

from vsframe.comparing.results import Bias, BiasMatrix, Comparison, Curve, RankedLearner
from vsframe.reports.provenance import Provenance, strip_language_directories

T = TypeVar("T")

_INEXACT_REASON = (
    "Rows that a search left unsettled count as abstained, and at most three splits run."
)


@frozen
class Omission:
    """The `figure` that `learner` lacks, at these training `sizes` if not at all of them."""

    learner: str
    figure: str
    reason: str
    sizes: tuple[int, ...] = ()


@frozen
class ComparisonReport:
    """A comparison in which learners that coincide appear once, and no name has a directory.

    Each mapping is by display name. `same_entries`, `same_accuracy_curves` and `same_curves` map a
    learner that is shown to those that it stands for.
    """

    comparison: Comparison
    title: str
    entries: Mapping[str, RankedLearner]
    same_entries: Mapping[str, tuple[str, ...]]
    simplest: str | None
    accuracy_curves: Mapping[str, RankedLearner]
    same_accuracy_curves: Mapping[str, tuple[str, ...]]
    curves: Mapping[str, Curve]
    same_curves: Mapping[str, tuple[str, ...]]
    biases: Mapping[str, Bias]
    unranked: Mapping[str, str]
    omissions: tuple[Omission, ...]
    provenance: Provenance = field(factory=Provenance)


@frozen
class MatrixReport:
    """A report for each language of targets. `labels` gives each learner's display name."""

    matrix: BiasMatrix
    targets: Mapping[str, ComparisonReport]
    labels: Mapping[str, str]
    undrawn: Mapping[str, str]
    provenance: Provenance = field(factory=Provenance)

    @property
    def first(self) -> ComparisonReport:
        return next(iter(self.targets.values()))


def build_comparison_report(
    comparison: Comparison, provenance: Provenance | None = None, title: str | None = None
) -> ComparisonReport:
    """Build the report of `comparison`. `title` defaults to the name of its table's file."""
    ranking, labels = comparison.ranking, _label_learners(comparison.curves)
    ranked = {labels[entry.learner]: entry for entry in ranking.entries}
    entries, same_entries = _merge_duplicates(
        ranked, {label: entry.same_as or entry.learner for label, entry in ranked.items()}
    )
    accuracy_curves, same_accuracy_curves = _merge_duplicates(
        ranked, {label: tuple(entry.curve.items()) for label, entry in ranked.items()}
    )
    all_curves = {labels[name]: curve for name, curve in comparison.curves.items() if curve.points}
    curves, same_curves = _merge_duplicates(all_curves, all_curves)
    return ComparisonReport(
        comparison=comparison,
        title=title or Path(comparison.name).name,
        entries=entries,
        same_entries=same_entries,
        simplest=ranking.simplest and labels[ranking.simplest],
        accuracy_curves=accuracy_curves,
        same_accuracy_curves=same_accuracy_curves,
        curves=curves,
        same_curves=same_curves,
        biases={labels[name]: bias for name, bias in comparison.biases.items()},
        unranked={labels[n]: _strip_directories(r) for n, r in ranking.unranked.items()},
        omissions=tuple(_iter_omissions(comparison, labels)),
        provenance=provenance or Provenance(),
    )


def build_matrix_report(matrix: BiasMatrix, provenance: Provenance | None = None) -> MatrixReport:
    """Build the report of `matrix`."""
    names = _label_learners({**matrix.comparisons, **matrix.undrawn})
    targets = {
        names[name]: build_comparison_report(comparison, title=f"{names[name]} targets")
        for name, comparison in matrix.comparisons.items()
    }
    undrawn = {names[n]: _strip_directories(reason) for n, reason in matrix.undrawn.items()}
    labels = _label_learners(matrix.first.curves)
    return MatrixReport(matrix, targets, labels, undrawn, provenance or Provenance())


def _label_learners(learners: Mapping[str, object]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for number, name in enumerate(learners, 1):
        label = strip_language_directories(name)
        labels[name] = f"{label} ({number})" if label in labels.values() else label
    return labels


def _strip_directories(message: str) -> str:
    return " ".join(map(strip_language_directories, message.split(" ")))


def _merge_duplicates(
    values: Mapping[str, T], keys: Mapping[str, object]
) -> tuple[dict[str, T], dict[str, tuple[str, ...]]]:
    """Return the first of `values` with each of `keys`, and the names that each stands for."""
    groups = defaultdict(list)
    for name, key in keys.items():
        groups[key].append(name)
    return (
        {first: values[first] for first, *_ in groups.values()},
        {first: tuple(others) for first, *others in groups.values() if others},
    )


def _iter_omissions(comparison: Comparison, labels: Mapping[str, str]) -> Iterator[Omission]:
    for name, curve in comparison.curves.items():
        sizes = defaultdict(list)
        if curve.points and (reason := comparison.biases[name].left_out):
            sizes["size or vote", reason].append(0)
        for point in curve.points:
            if not point.is_exact:
                sizes["exact shares", _INEXACT_REASON].append(point.examples)
            elif point.left_out:
                figure = "vote" if point.log2_size else "size or vote"
                sizes[figure, point.left_out].append(point.examples)
        for (figure, reason), omitted_sizes in sizes.items():
            reason = _strip_directories(reason)
            yield Omission(labels[name], figure, reason, tuple(omitted_sizes))
        is_refused = not curve.points and curve.problem == comparison.ranking.unranked.get(name)
        if curve.problem and not is_refused:
            figure = "complete curve" if curve.points else "curve"
            yield Omission(labels[name], figure, _strip_directories(curve.problem))
